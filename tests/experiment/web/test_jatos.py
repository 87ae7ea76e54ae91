"""Packing an archive for JATOS, and unpacking its results."""

import json
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from helpers import SHORT, visible
from visitor import arrival_of, entries_of, right, wrong

import catwarp
from catwarp.data.records import now
from catwarp.design.study.study_file import load_study
from catwarp.experiment.web.client_files import client_files

STUDY = """
seed = 5
participants = 4
conditions = [{ name = "one", design = "short.toml", keys = [["a", "b"], ["b", "a"]] }]
exclude.missed_criterion = true
online.consent = "May we?"
"""


@pytest.fixture(autouse=True)
def packed(cli):
    Path("short.toml").write_text(SHORT)
    Path("study.toml").write_text(STUDY)
    assert cli("pack study.toml --out study.jzip") == (0, "Wrote study.jzip\n")


def contents(name="study.jzip"):
    with zipfile.ZipFile(name) as archive:
        return {name.partition("/")[2] or "jas": archive.read(name) for name in archive.namelist()}


def parcels(name, cell=0, choose=right, **more):
    """A session's, with one entry in each."""
    offered = json.loads(contents()["places.json"])["cells"][cell]
    place = {"cell": offered["name"], "version": offered["version"], "seed": offered["tickets"][0]["seed"]}
    envelope = {"catwarp": "entries", "format": 1, "host": "JATOS", "arrival": arrival_of(name, **more).model_dump()}
    typed = {"kind": "text", "text": '}{"catwarp":"entries"\n名', "pastes": 0}
    entries = entries_of(
        load_study("study.toml").cells[cell].tasks[0].design, place["seed"], choose, after_trials=[typed]
    )
    return [
        json.dumps(envelope | {"place": place, "page_loaded": 1, "entries": [entry]}, ensure_ascii=False)
        for entry in entries
    ]


def unpack(cli, *texts):
    Path("results.txt").write_text("".join(texts), "utf-8")
    return cli("unpack study.toml results.txt --robot")


def test_the_archive_is_one_folder_and_one_jas_file_with_the_servers_client(cli):
    with zipfile.ZipFile("study.jzip") as archive:
        tops = {name.partition("/")[0] for name in archive.namelist()}
    files = contents()
    jas = json.loads(files["jas"])
    study = jas["data"]
    assert (jas["version"], tops) == ("3", {study["dirName"], study["dirName"] + ".jas"})
    (component,) = study["componentList"]
    assert (component["reloadable"], component["active"]) == (True, True)
    assert b'<script src="jatos.js"></script>' in files[component["htmlFilePath"]]
    assert study["batchList"][0]["allowedWorkerTypes"] == ["Jatos", "GeneralMultiple"]
    assert [
        name for name, content in client_files(catwarp.load_design("short.toml")).items() if files[name] != content
    ] == ["index.html"]
    assert not any(name.endswith("jatos.js") for name in files)  # JATOS answers every such path itself

    before = Path("study.jzip").read_bytes()
    status, output = cli("pack study.toml --out study.jzip")
    assert (status, "exists" in output, Path("study.jzip").read_bytes()) == (2, True, before)
    cli("pack study.toml --out again.jzip")
    assert json.loads(contents("again.jzip")["jas"])["data"]["uuid"] != study["uuid"]


@pytest.mark.parametrize("form", ["text", "lines", "zip", "folder"])
def test_every_form_of_export_gives_each_trial_once(cli, form):
    first, second = parcels("first"), parcels("second", cell=1)
    visits = [first[:5] + first[4:6], second, first]  # a lost reply, another person, and a reload
    if form in ("text", "lines"):
        separator = "" if form == "text" else "\r\n"
        Path("results").write_text(separator.join(sum(visits, [])), "utf-8-sig")
    else:
        with zipfile.ZipFile("results.jrzip", "w") as archive:
            archive.writestr("metadata.json", "{}")
            for number, visit in enumerate(visits):
                archive.writestr(f"study_result_{number}/comp{'-_'[number % 2]}result_1/data.txt", "".join(visit))
            archive.extractall("results")
    status, output = cli("unpack study.toml --robot", "results.jrzip" if form == "zip" else "results")
    assert (status, output.splitlines()[-1]) == (0, "Sessions: 2. Problems: 0.")
    data = catwarp.read_data("data")
    assert list(data.trials.trial) == [*range(1, 9)] * 2
    assert set(data.participants.strategy) == {'}{"catwarp":"entries"\n名'}
    assert list(catwarp.study_status("study.toml").cells.done) == [1, 1]
    assert cli("check data")[0] == 0


def test_a_later_export_adds_only_what_is_new(cli):
    early, late = parcels("early"), parcels("late")
    unpack(cli, *early[:4], *late)
    roster = catwarp.study_status("study.toml").roster.set_index("recruitment_id")
    assert (roster.reason["early"], roster.state["late"]) == ("abandoned", "done")
    assert unpack(cli, *early, *late)[0] == 0
    whole = visible("data")
    assert unpack(cli, *early[:2], *late)[0] == 0
    assert visible("data") == whole
    assert catwarp.study_status("study.toml").cells.done.sum() == catwarp.read_data("data").n_people == 2


def test_someone_who_is_still_at_work_keeps_their_place(cli):
    this_minute = pd.Timestamp(now()).tz_convert("UTC").strftime("%Y-%m-%dT%H:%M")
    unpack(cli, *(text.replace("2026-01-01T12:00", this_minute) for text in parcels("busy")[:4]))
    assert catwarp.study_status("study.toml").cells.unfinished.sum() == 1


@pytest.mark.parametrize(
    ("spoil", "problem", "trials"),
    [
        (lambda texts: texts[:3] + texts[4:], "entry 4 is missing", 2),
        (lambda texts: [*texts[:3], texts[3][:-30]], "are damaged", 2),
        (lambda texts: [*texts, '{"catwarp":"entries","format":2}'], "newer catwarp", 8),
        (lambda texts: [*texts, '{"catwarp":"entries","format":' + "1" * 5000 + "}"], "are damaged", 8),
        (lambda texts: [text.replace('"trial": 5', '"trial": 6') for text in texts], "after trial 4, trial 6 came", 4),
    ],
)
def test_a_fault_in_one_session_is_reported_and_costs_no_other(cli, spoil, problem, trials):
    status, output = unpack(cli, *spoil(parcels("spoilt")), *parcels("sound", cell=1))
    assert (status, problem in output, output.count("PROBLEM")) == (1, True, 1)
    assert sorted(len(pd.read_csv(table)) for table in Path("data").rglob("*.csv")) == [trials, 8]


def test_trials_that_ran_twice_are_reported_and_never_mixed(cli):
    first = parcels("forgetful")
    again = [
        text.replace('"rt": 0.8', '"rt": 0.9').replace('"page_loaded": 1', '"page_loaded": 2') for text in first[3:]
    ]
    status, output = unpack(cli, *again, *first[:6])
    assert (status, "trials 3 to 5 ran twice" in output) == (1, True)
    assert list(pd.read_csv(next(Path("data").rglob("*.csv"))).rt) == [0.8] * 2 + [0.9] * 6


@pytest.mark.parametrize(
    ("file", "before", "after"), [("short.toml", "[7, 3]", "[3, 7]"), ("study.toml", "May", "Can")]
)
def test_results_are_not_read_with_another_version_of_the_design_or_consent(cli, file, before, after):
    texts = parcels("someone")
    Path(file).write_text(Path(file).read_text().replace(before, after))
    status, output = unpack(cli, *texts)
    assert (status, "another version of the design" in output, visible("data")) == (1, True, {})


def test_practice_is_kept_apart_and_one_person_in_two_sessions_is_found(cli):
    unpack(cli, *parcels("practice", practice=""), *parcels("twice"), *parcels("TWICE", cell=1))
    assert len(list(Path("data/practice").glob("*.csv"))) == 1
    assert list(catwarp.check_data("data").findings.fault) == ["same person"]
    with pytest.warns(catwarp.CatwarpWarning, match="have one recruitment ID, but are analysed as different people"):
        catwarp.read_data("data")


def test_packing_again_fills_the_places_of_those_who_were_excluded(cli):
    unpack(cli, *parcels("a"), *parcels("b"), *parcels("c", cell=1), *parcels("d", cell=1, choose=wrong))
    cli("pack study.toml --data data --out more.jzip")
    assert [cell["wanted"] for cell in json.loads(contents("more.jzip")["places.json"])["cells"]] == [0, 1]
    unpack(cli, *parcels("e", cell=1))
    assert "every place of study is filled" in cli("pack study.toml --data data --out most.jzip")[1]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("unpack study.toml study.jzip", "holds no results"),
        ("unpack study.toml short.toml", "holds no results"),
        ("unpack study.toml missing.jrzip", "There is no file"),
        ("unpack study.toml cut.zip", "not a whole ZIP"),
        ("unpack cut.zip study.toml", "cut.zip"),
        ("unpack short.toml study.jzip", "Give --data"),
        ("pack study.toml --out folder", "such as study.jzip"),
    ],
)
def test_a_mistake_is_named(cli, command, message):
    Path("cut.zip").write_bytes(Path("study.jzip").read_bytes()[:500])
    status, output = cli(command)
    assert (status, message in output, Path("data").exists()) == (2, True, False)
