"""Files as earlier releases stored them, by scripted participants. The samples must never be edited."""

import json
import platform
import shutil
from contextlib import nullcontext
from pathlib import Path

import pandas as pd
import pytest
from helpers import KEYS_FOR_EVERYTHING, ROOT, Scripted, answering, knows, sit
from visitor import arrival_of, entries_of, parsed, reception_of

import catwarp
from catwarp.experiment import machine, study
from catwarp.experiment.web.entries import Joining

pytestmark = pytest.mark.filterwarnings("ignore::catwarp.CatwarpWarning")


@pytest.fixture(autouse=True)
def samples(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "tests" / "samples" / "format-1", tmp_path / "lab"))
    monkeypatch.setenv("CATWARP_HOME", "machine")
    monkeypatch.setattr(platform, "node", lambda: "booth")


def test_designs_and_a_calibration():
    assert [len(catwarp.load_design(f"{name}.toml").items) for name in ("short", "template", "grid")] == [4, 9, 64]
    assert machine.recall("calibration")["width_cm"] == 28


@pytest.mark.parametrize("folder", ["data", "exported"])
def test_a_finished_session_opens_whole(folder):
    data, stored = catwarp.read_data(folder), pd.read_csv("data/north/participant-P001-north.csv")
    assert set(data.trials) == set(stored)
    assert (
        data.trials[["item", "response", "rt"]].to_numpy().tolist()
        == stored[["item", "response", "rt"]].to_numpy().tolist()
    )
    assert list(data.excluded.participant) == ["P002-north"]


def test_an_interrupted_study_goes_on_where_it_stopped(monkeypatch):
    monkeypatch.setattr(study, "calibrated_screen", lambda *_: lambda design: nullcontext(Scripted(knows(design))))
    before = Path("data/north/participant-P002-north.csv").read_text()
    session = catwarp.run_next("study.toml", resume=True, robot=True)
    assert (session.status, session.trials) == ("finished", 8)
    assert session.path.read_text().startswith(before)
    findings = catwarp.check_data("data").findings
    assert findings[["fault", "participant"]].to_numpy().tolist() == [["software", "P002-north"]]  # it saw two versions
    assert catwarp.read_data("data").participants.strategy[0] == 'By size: "große" squares,\nmostly'


def test_a_session_with_drawn_items_and_every_kind_of_phase_resumes(tmp_path):
    lab = shutil.copytree(ROOT / "tests" / "samples" / "draws-and-phases", tmp_path / "later")
    for name, trials_done, keys in [("gratings", 9, KEYS_FOR_EVERYTHING[0]), ("dots", 24, "123" * 300)]:
        before = (lab / name / "participant-p1.csv").read_text()
        session = sit(lab / f"{name}.toml", lab / name, answering(keys, trials_done), seed=None, resume=True)
        assert session.status == "finished" and session.path.read_text().startswith(before)
        assert len(catwarp.read_data(lab / name).trials) == session.trials > trials_done


def test_an_online_session_goes_on_from_its_log_and_results_of_jatos_unpack(tmp_path):
    lab = shutil.copytree(ROOT / "tests" / "samples" / "online", tmp_path / "web")
    table = lab / "data" / "online" / "participant-P001-online.csv"
    before = table.read_text()
    reception = reception_of(lab / "study.toml", lab / "data")
    (session,) = reception.register.sessions
    assert table.read_text() == before
    reception.save(session, parsed(entries_of(session.design, session.place.seed)))
    assert table.read_text().startswith(before) and len(pd.read_csv(table)) == 8

    result = catwarp.unpack(lab / "study.toml", lab / "jatos_results.txt", robot=True)
    assert (result.problems, list(result.sessions.trials)) == ([], [8])
    assert list(catwarp.read_data(lab / "data").participants.strategy.fillna("")) == ["", "By size"]


def test_sessions_with_forms_checks_and_planned_phases_go_on(tmp_path):
    lab = shutil.copytree(ROOT / "tests" / "samples" / "forms-and-paradigms", tmp_path / "later")
    before = (lab / "lab" / "participant-p1.csv").read_text()
    screen = answering("12", forms=[{"hand": [1]}])
    session = sit(lab / "design.toml", lab / "lab", screen, seed=None, resume=True)
    assert (session.status, session.trials) == ("finished", 28) and session.path.read_text().startswith(before)
    (person,) = catwarp.read_data(lab / "lab").participants.itertuples()
    assert (person.check, person.comprehension_tries, person.attention_checks, person.hand) == (2, 2, 2, "rechts")

    (online,) = reception_of(lab / "design.toml", lab / "online").register.sessions
    assert (online.n_trials, online.record.impossible, online.record.forms[0].passed) == (16, "", True)


def test_people_with_several_tasks_go_on_in_the_lab_and_online(tmp_path, monkeypatch):
    lab = shutil.copytree(ROOT / "tests" / "samples" / "tasks-and-sessions", tmp_path / "later")
    monkeypatch.setattr(study, "calibrated_screen", lambda *_: lambda design: nullcontext(Scripted(knows(design))))
    table = lab / "data" / "north" / "participant-P001-north.task2.csv"
    before = table.read_text()
    assert catwarp.run_next(lab / "study.toml", booth="north", resume=True, robot=True).path == table
    assert table.read_text().startswith(before)
    catwarp.run_next(lab / "study.toml", participant="P001", anyway=True, robot=True)

    reception = reception_of(lab / "study.toml", lab / "data")
    admission = reception.join(Joining(arrival=(arrival := arrival_of("ann"))), "address")
    session = reception.register.by_secret[arrival.secret]
    reception.save(session, parsed(entries_of(session.design, admission["order_seed"])))
    assert catwarp.unpack(lab / "study.toml", lab / "jatos_results.txt", robot=True).problems == []
    data = catwarp.read_data(lab / "data")
    assert (data.n_people, list(data.participants.trials)) == (3, [8] * 9)


def test_a_mapping_and_what_it_imported():
    assert list(catwarp.import_data("other.txt", "mapping.toml").trials.response) == ["A", "B"]
    assert list(catwarp.read_data("imported").trials.participant) == ["007", "007"]


def test_a_simulation_and_its_fits():
    assert list(catwarp.report("simulated", fits="fits").tables["comparison"].model) == ["gcm-nw"]


def test_results_with_checksums_and_fits_that_name_their_version(tmp_path):
    lab = shutil.copytree(ROOT / "tests" / "samples" / "results-2", tmp_path / "later")
    page = catwarp.report(lab / "simulated", fits=lab / "fits").html
    assert "The fits were made with catwarp 0.3.0." in page and "L-BFGS-B" in page
    catwarp.simulate_participants(lab / "short.toml", "gcm", n=2, out=lab / "simulated")
    assert len(catwarp.read_data(lab / "simulated").participants) == 2
    assert not (lab / "simulated" / "earlier-results").exists()


@pytest.mark.parametrize("command", ["fit", "infer"])
def test_estimates_predict_and_simulate(command):
    samples = ROOT / "tests" / "samples"
    result = catwarp.load_fit(samples / "estimates-1" / command, samples / "results-2" / "simulated")
    (stored, *_) = json.loads((samples / "estimates-1" / command / "estimates.json").read_text())["models"]["gcm-nw"][
        "people"
    ]
    assert result.predict().p_A[0] == pytest.approx(stored["values"]["bias_A"])  # the first trial has only the bias
    assert len(result.simulate(n=3).participants) == 3
