"""The command line, the examples and the package as a new user meets them."""

import io
import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
import zipfile
from contextlib import redirect_stdout
from pathlib import Path

import pandas as pd
import pytest
from helpers import ROOT

import catwarp


def test_help_imports_nothing_heavy():
    trace = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "catwarp", "--help"], capture_output=True, text=True
    )
    assert "replicate" in trace.stdout
    assert not re.search(r"\| +(numpy|pandas|numba|matplotlib|pydantic|psychopy)\n", trace.stderr)


def test_every_public_name_exists_and_is_in_the_manual():
    manual = (ROOT / "docs" / "python.md").read_text("utf-8")
    assert all(getattr(catwarp, name).__doc__ and f"`{name}" in manual for name in catwarp.__all__)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("aha-goldstone-1 -m gcm-iws", "Did you mean 'gcm-isw'"),
        ("aha-goldstone-1 -m gcm -p lambda=1", "Unknown parameter 'lambda'"),
        ("aha-goldstone-1 -m gcm -p c=-1", "must be above 0"),
        ("aha-goldstone-1 -m gcm -p c=nan", "out of range"),
        ("aha-goldstone-1 -m gcm -p c=0,5", "decimals with a point"),
        ("aha-goldstone-1 -m gcm -p c", "not NAME=VALUE"),
        ("aha-goldstone-1 -m gcm -p w=1,1,1", "needs 2 values"),
        ("aha-goldstone-1 -m gcm -n 0", "must be from 1"),
        ("aha-goldstone-1 -m gcm --seed -1", "must be from 0"),
        ("aha-goldstone-1 -m mine.py", "no model file"),
        ("mine.toml -m gcm", "no file mine.toml"),
    ],
)
def test_a_mistake_gets_one_line(cli, arguments, message):
    status, output = cli("simulate --out s", arguments)
    assert (status, output.count("\n")) == (2, 1)
    assert message in output


def test_a_name_that_the_terminal_cannot_show_does_not_end_a_command(tmp_path):
    command = [sys.executable, "-m", "catwarp", "designs", "--copy", "größe.toml"]
    printed = subprocess.check_output(command, cwd=tmp_path, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert rb"gr\xf6\xdfe.toml" in printed


def test_a_command_runs_in_an_editors_console_which_is_not_a_file(cli):
    with redirect_stdout(io.StringIO()) as console:
        assert cli("designs")[0] == 0
    assert "aha-goldstone-1" in console.getvalue()


def test_results_replace_their_own_files_and_never_the_users(cli):
    simulate = "simulate shj-1 -m gcm -n 2 --out"
    assert cli(simulate, "s")[0] == cli(simulate, "s --no-trials")[0] == 0
    assert not Path("s/trials.csv").exists()
    Path("s/trials.csv").write_text("mine")
    assert "did not write it" in cli(simulate, "s")[1]
    assert "did not write it" in cli("predict s -m gcm --out s/trials.csv")[1]
    assert Path("s/trials.csv").read_text() == "mine"


def test_simulated_files_agree_with_each_other(cli):
    cli("simulate aha-goldstone-2 -m gcm-sw -n 5 --seed 3 --out s")
    trials, grids, people = (pd.read_csv(f"s/{name}.csv") for name in ("trials", "grids", "participants"))
    means = trials.query("phase == 'test'").groupby(["square_size", "line_position"]).p_B.mean()
    assert list(grids.p_B) == pytest.approx(list(means))
    assert list(people.blocks) == list(trials.query("phase == 'training'").groupby("participant").block.max())
    assert set(trials.source) == set(grids.source) == set(people.source) == {"gcm-sw"}


def test_designs_and_models_are_listed_copied_and_previewed(cli):
    assert "Shepard, Hovland & Jenkins" in cli("designs")[1]
    assert re.search(r"combination +0.5 ", cli("models")[1])
    assert cli("designs --copy mine.toml --preview look")[0] == 0
    assert Path("look/figures/stimuli.pdf").is_file()
    assert "exists" in cli("designs shj-1 --copy mine.toml")[1]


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


@pytest.mark.filterwarnings("ignore:.* did not converge", "ignore:.* too small to tell")
def test_the_tutorial_runs_both_ways_to_the_same_fits(cli):
    for line in "".join(tutorial("sh")).replace("\\\n", "").splitlines():
        status, output = cli(*shlex.split(line, comments=True)[1:])
        assert status == 0, output
    names = {}
    exec("".join(tutorial("python")), names)
    assert list(names["fits"].tables["fits"].aic) == pytest.approx(list(pd.read_csv("results/fits/fits.csv").aic))


def test_the_wheel_has_every_file_of_the_package(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        packed = set(wheel.namelist())
    files = [path for path in (ROOT / "src").rglob("*") if path.is_file() and "__pycache__" not in path.parts]
    assert {path.relative_to(ROOT / "src").as_posix() for path in files} <= packed


@pytest.mark.parametrize(("version", "message"), [("3.13", "too new for PsychoPy"), ("3.10", "needs 3.11 or later")])
def test_the_set_up_script_names_an_unsuitable_python(tmp_path, version, message):
    shutil.copytree(ROOT / "scripts", tmp_path / "scripts")
    (tmp_path / "python").write_text(f"#!/bin/sh\necho {version}\n")
    (tmp_path / "python").chmod(0o755)
    environment = os.environ | {"PYTHON": str(tmp_path / "python")}
    done = subprocess.run(["bash", "scripts/test.sh"], cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert (done.returncode, message in done.stderr) == (2, True)
    assert not (tmp_path / ".venv").exists()
