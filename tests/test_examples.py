"""The scripts in the root folders, and the manual's examples."""

import re
import runpy
import shlex
import sys
from pathlib import Path

import pytest
from helpers import ROOT, SHORT, Scripted, design_from, knows, sit
from repeated import write_study

import catwarp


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


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.DOTALL)


@pytest.mark.slow
def test_the_tutorial_runs_and_says_the_same_in_python(cli):
    printed = ""
    for line in "".join(examples("tutorial.md", "sh")).replace("\\\n", "").splitlines():
        _, command, *arguments = shlex.split(line, comments=True)
        if command == "run":  # the window has its own tests
            sit(arguments[0], Path(arguments[-1]), Scripted(knows(arguments[0])))
        elif command != "calibrate":
            status, output = cli(command, *arguments)
            assert status == 0, output
            printed += output
    assert all(quoted.strip() in printed for quoted in examples("tutorial.md", "text"))
    assert re.search(r"You need about 1\d people", printed)
    names = {}
    exec("".join(examples("tutorial.md", "python")), names)
    assert names["report"].answer in printed


@pytest.mark.slow
def test_the_manuals_compiled_model_predicts_what_the_plain_one_does(tmp_path):
    trials = catwarp.simulate_participants("aha-goldstone-1", "gcm", n=1, seed=1).trials
    expected = catwarp.predict(trials, ROOT / "simulate" / "my_model.py").p_B
    plain, compiled = examples("guides/own-model.md", "python")
    for name, code in ("plain", plain), ("compiled", compiled):
        (tmp_path / f"{name}.py").write_text(code)
        assert list(catwarp.predict(trials, tmp_path / f"{name}.py").p_B) == pytest.approx(list(expected))
    assert catwarp.check_model(tmp_path / "compiled.py").passed.all()


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::catwarp.CatwarpWarning")
def test_the_manuals_reward_learner_and_its_uses_of_a_fit_run(cli):
    Path("reward.py").write_text(examples("reference/learner.md", "python")[0])
    assert cli("models reward.py --check")[0] == 0
    cli("simulate shj-1 -m reward.py -n 2 --seed 1 --out data")
    assert catwarp.predict("data", "reward.py", latents=True).filter(like="expected_").abs().max().min() > 0.9
    cli("fit data -m gcm --out fits")
    for line in examples("guides/predict.md", "sh")[0].splitlines():
        assert cli(*shlex.split(line, comments=True)[1:])[0] == 0
    names = {}
    exec("".join(examples("guides/predict.md", "python")), names)
    assert (len(names["between"]), names["table"].shape) == (6, (1000, 3))


def test_the_manuals_design_study_and_table_can_be_read(cli):
    Path("design.toml").write_text(examples("guides/design.md", "toml")[0])
    assert len(catwarp.load_design("design.toml").item_set.trained) == 4
    Path("study.toml").write_text(examples("guides/lab.md", "toml")[0])
    assert len(catwarp.study_status("study.toml").cells) == 4
    Path("table.csv").write_text(examples("reference/data-files.md", "text")[0])
    assert list(catwarp.read_data("table.csv", "aha-goldstone-1").trials.correct) == [1, 0]


@pytest.mark.slow
@pytest.mark.parametrize(("number", "n_cells", "n_tasks"), [(0, 4, 2), (1, 6, 6), (2, 2, 2)])
def test_the_manuals_studies_with_several_tasks_can_be_rehearsed(cli, number, n_cells, n_tasks):
    text = examples("guides/repeated.md", "toml")[number].replace(', "south"', "")
    study = write_study(Path(), re.sub(r"participants = \d+", f"participants = {n_cells}", text), long=SHORT)
    assert len(catwarp.study_status(study).cells) == n_cells
    assert cli("simulate study.toml -m gcm --seed 1 --out rehearsal")[0] == 0
    data = catwarp.read_data("rehearsal")
    assert (data.n_people, len(data.participants)) == (n_cells, n_cells * n_tasks)
    assert catwarp.predict(data, "gcm").p_A.notna().all()


def test_the_manuals_online_study_can_be_packed(cli):
    Path("study.toml").write_text(examples("guides/online.md", "toml")[0])
    assert cli("pack study.toml --out study.jzip") == (0, "Wrote study.jzip\n")


def test_the_manuals_stimuli_timeline_and_markers_can_be_sat(tmp_path):
    squares, gabors, words, timeline = examples("guides/design.md", "toml")
    timed = squares.partition("[[phases]]")[0] + timeline + examples("guides/markers.md", "toml")[0]
    for number, text in enumerate([gabors, words, timed]):
        design = design_from(text, tmp_path)
        assert sit(design, tmp_path / str(number), Scripted(knows(design)), markers="none").status == "finished"


@pytest.mark.parametrize("page", ["guides/paradigms.md", "guides/whole-study.md"])
def test_the_manuals_paradigms_and_forms_can_be_sat(page, tmp_path):
    squares = examples("guides/design.md", "toml")[0].partition("[[phases]]")[0]
    forms = [{"age": "20", "hand": [0], "effort": [1]}, {"how_many": "2"}]
    design = design_from(squares + "".join(examples(page, "toml")), tmp_path)
    screen = Scripted(lambda *_: screen.views[-1].keys[0], forms=forms)
    assert sit(design, tmp_path, screen).status == "finished"


@pytest.mark.slow
def test_the_manuals_bounds_and_its_own_effect_run(cli):
    simulate, bounds = examples("guides/describe.md", "sh")[1].replace("catwarp ", "").splitlines()
    assert cli(simulate)[0] == cli(bounds, "-n 0")[0] == 0
    Path("two-four.toml").write_text(examples("reference/effects.md", "toml")[0])
    status, printed = cli("effects -m sustain --effect two-four.toml --out mine")
    assert status == 0 and "sustain shows 1 of 1 effect: two-four." in printed
