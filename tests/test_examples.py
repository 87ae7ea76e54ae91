"""The scripts in the root folders, and the tutorial."""

import re
import runpy
import shlex
import sys
from pathlib import Path

import pandas as pd
import pytest
from helpers import ROOT


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.* did not converge")
def test_the_example_scripts_run(cli, monkeypatch):
    cli("simulate aha-goldstone-1 -m gcm-isw -n 2 --seed 1 --out data")
    monkeypatch.setattr(sys, "argv", ["script", "data"])
    scripts = {
        "stimuli/draw_sheet.py": "stimuli.pdf",
        "simulate/run_my_model.py": "results/mine/grids.csv",
        "analysis/analyse.py": "results/report/comparison.csv",
    }
    for script, result in scripts.items():
        runpy.run_path(ROOT / script)
        assert Path(result).stat().st_size > 100


def tutorial(language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / "tutorial.md").read_text("utf-8"), re.DOTALL)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.* did not converge", "ignore:.* too small to tell")
def test_the_tutorial_runs_both_ways_to_the_same_fits(cli):
    for line in "".join(tutorial("sh")).replace("\\\n", "").splitlines():
        status, output = cli(*shlex.split(line, comments=True)[1:])
        assert status == 0, output
    names = {}
    exec("".join(tutorial("python")), names)
    assert list(names["fits"].tables["fits"].aic) == pytest.approx(list(pd.read_csv("results/fits/fits.csv").aic))
