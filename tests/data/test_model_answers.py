"""Up to catwarp 0.2, a training phase that left out `model_answers` had "best", and its records say so.

That release wrote the files in written-by-0.2, for scripted participants. They must never be edited.
"""

import json
import shutil
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pytest
from helpers import Scripted, knows, sit
from visitor import entries_of, parsed, reception_of

import catwarp
from catwarp.experiment import study
from catwarp.experiment.web.online_study import load_online_study


@pytest.fixture(autouse=True)
def lab(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path(__file__).parent / "written-by-0.2", tmp_path / "lab"))
    monkeypatch.setattr(study, "calibrated_screen", lambda *_: lambda design: nullcontext(Scripted(knows(design))))


def edit_design(old, new):
    Path("short.toml").write_text(Path("short.toml").read_text().replace(old, new))


def test_a_study_goes_on_in_the_lab_online_and_through_jatos_and_is_analysed_as_one():
    assert catwarp.run_next("study.toml", booth="north", resume=True, robot=True).trials == 8
    assert catwarp.run_next("study.toml", robot=True).path.name == "participant-P003-north.csv"
    reception = reception_of(Path("study.toml"), Path("data"))
    (session,) = reception.register.sessions
    reception.save(session, parsed(entries_of(session.design, session.place.seed)))
    assert catwarp.unpack("study.toml", "jatos_results.txt", robot=True).problems == []

    records = [json.loads(path.read_text()) for path in Path("data").rglob("*.json")]
    assert sorted(each["design"]["phases"][0]["model_answers"] for each in records) == ["best"] * 3 + ["sampled"] * 2
    for design in None, "short.toml":
        data = catwarp.read_data("data", design)
        assert (len(data.trials), list(data.designs), data.notes) == (5 * 8, ["short"], [])
    assert set(catwarp.report("data").tables["conditions"].n) == {5}
    assert len(catwarp.read_data(catwarp.export_data("data", out="osf")).trials) == 5 * 8
    assert catwarp.study_status("study.toml").cells.done.sum() == 5
    assert set(catwarp.check_data("data").findings.fault) == {"software"}


@pytest.mark.parametrize("given", ["", "best", "sampled"])
def test_an_online_study_keeps_its_checksum(given):
    if given:
        edit_design("blocks = 5,", f'blocks = 5, model_answers = "{given}",')
    assert load_online_study("study.toml").revision == json.loads(Path("revisions.json").read_text())[given]


def test_a_change_that_people_would_notice_is_still_refused():
    edit_design("blocks = 5,", "blocks = 6,")
    with pytest.raises(catwarp.CatwarpError, match="design has changed"):
        catwarp.run_next("study.toml", booth="north", resume=True, robot=True)
    with pytest.raises(catwarp.CatwarpError, match="have changed since"):
        reception_of(Path("study.toml"), Path("data"))
    with pytest.raises(catwarp.CatwarpError, match="recorded with another design"):
        catwarp.read_data("data", "short.toml")


def test_an_old_simulation_stays_one_of_best_answers_beside_new_people_but_not_beside_a_new_simulation():
    sit("short.toml", Path("new"), Scripted(knows("short.toml")))
    data = catwarp.read_data(["new", "simulated/trials.csv"], "short.toml")
    assert data.designs["short"].phases[0].model_answers == "best" and data.n_people == 3
    catwarp.simulate_participants("short.toml", "alcove", n=2, seed=1, out="later")
    with pytest.raises(catwarp.CatwarpError, match="Analyse them apart"):
        catwarp.read_data(["simulated/trials.csv", "later"])


@pytest.mark.parametrize("given", [[{}, {}], [{"model_answers": "best"}] * 2, [{}, {"model_answers": "best"}]])
def test_simulated_participants_lie_on_their_own_models_curve(given):
    phases = [{"kind": "training", "blocks": 2} | each for each in given]
    design = catwarp.load_design("medin-schaffer-5-4").changed(phases=phases)
    trials = catwarp.simulate_participants(design, "gcm", {"c": 2}, n=150, seed=1).trials
    curves = catwarp.report(trials, "gcm", {"c": 2}, design=design).tables["learning_curves"]
    assert list(curves.gcm) == pytest.approx(list(curves.correct), abs=3 * np.sqrt(0.25 / (150 * 9)))

    p_right = trials.p_A.where(trials.category == "A", trials.p_B).groupby(trials.block).mean()
    of_people = catwarp.report(trials.assign(source="human"), "gcm", {"c": 2}, design=design).tables["learning_curves"]
    assert list(of_people.gcm) == pytest.approx(list(p_right))
    assert (curves.correct.iloc[-1] > p_right.iloc[-1] + 0.1) == bool(given[-1])
