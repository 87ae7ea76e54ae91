"""Markers through a function, a pseudo-terminal, and LSL in a network of its own."""

import json
import os
import subprocess
import sys
import threading

import pandas as pd
import pytest
from helpers import SHORT, answering, design_from, notes, said, sit

import catwarp
from catwarp import CatwarpError

KEYS = "ab-b"
NAMES = [
    *["check", "stimulus/A", "response/A", "feedback/correct", "stimulus/A", "response/B", "feedback/wrong"],
    *["stimulus/B", "feedback/too slow", "stimulus/B", "response/B", "feedback/correct"],
]
CODES = [1, 11, 51, 101, 11, 52, 102, 12, 103, 12, 52, 101]


@pytest.fixture
def design(tmp_path):
    phase = {"kind": "training", "order": "as listed", "timing": {"deadline": 1}}
    return design_from(SHORT, tmp_path).changed(phases=[phase])


def faults(result):
    return json.loads(result.path.with_suffix(".json").read_text())["runs"][0].get("marker_faults", [])


def test_a_function_gets_each_event_with_its_trial(design, tmp_path):
    sent = []
    result = sit(design, tmp_path / "data", answering(KEYS), markers=sent.append)
    assert [(each.name, each.code) for each in sent] == list(zip(NAMES, CODES, strict=True))
    assert [each.trial for each in sent] == [0, 1, 1, 1, 2, 2, 2, 3, 3, 4, 4, 4]
    assert faults(result) == []
    assert "markers" not in set(catwarp.check_data(tmp_path / "data").findings.fault)


@pytest.mark.parametrize("pulse", [0, 0.002])
def test_a_serial_port_gets_a_byte_for_each(design, tmp_path, pulse):
    ours, theirs = os.openpty()
    design = design.changed(markers={"to": f"serial:{os.ttyname(theirs)}", "pulse": pulse})
    sit(design, tmp_path / "data", answering(KEYS))
    expected = [byte for code in CODES for byte in ([code, 0] if pulse else [code])]
    received = b""
    while len(received) < len(expected):
        received += os.read(ours, 100)
    assert list(received) == expected
    os.close(ours)
    os.close(theirs)


def test_a_port_that_is_unplugged_costs_no_trial_and_is_reported(design, tmp_path):
    ours, theirs = os.openpty()

    def unplug(kind):
        if kind == "present" and screen.presented == 2:
            os.close(ours)

    screen = answering(KEYS, on_event=unplug)
    with notes() as texts:
        result = sit(design, tmp_path / "data", screen, markers=f"serial:{os.ttyname(theirs)}")
    os.close(theirs)
    assert (result.status, len(pd.read_csv(result.path))) == ("finished", 4)
    (fault,) = faults(result)
    assert fault["trial"] in (2, 3) and said(texts, "serial:")  # the last marker of trial 2 may still be on its way
    assert "markers" in set(catwarp.check_data(tmp_path / "data").findings.fault)


def test_a_function_that_hangs_holds_up_neither_the_session_nor_another_device(design, tmp_path):
    released, sent = threading.Event(), []
    with notes() as texts:
        devices = [lambda marker: marker.trial == 2 and released.wait(), sent.append]
        result = sit(design, tmp_path / "data", answering(KEYS), markers=devices)
    released.set()
    assert (result.status, [each.code for each in sent]) == ("finished", CODES)
    assert [fault["trial"] for fault in faults(result)] == [2] and said(texts, "took over")


@pytest.mark.parametrize(
    ("device", "message"),
    [
        ("serial:{folder}/no-port", "cannot be opened"),
        ("{folder}/absent.py:send", "There is no file"),
        ("{folder}/tracker.py:sned", "has no function sned"),
        ("{folder}/tracker.py:send", "no tracker"),
        ("COM3", "not a device"),
        ("lsl", r"pip install .*markers"),
    ],
)
def test_a_missing_device_is_found_before_anyone_is_seated(design, tmp_path, monkeypatch, device, message):
    monkeypatch.setitem(sys.modules, "pylsl", None)
    (tmp_path / "tracker.py").write_text("def send(marker):\n    raise OSError('no tracker')")
    with pytest.raises(CatwarpError, match=message):
        sit(design, tmp_path / "data", None, markers=device.format(folder=tmp_path))
    assert not list(tmp_path.rglob("participant*"))


def test_a_file_of_markers_can_import_what_lies_beside_it(design, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "my_eye_tracker.py").write_text("codes = []")
    (tmp_path / "m.py").write_text("from my_eye_tracker import codes\ndef send(marker):\n    codes.append(marker.code)")
    sit(design.changed(markers={"to": "m.py:send"}), tmp_path / "data", answering(KEYS))
    assert sys.modules["my_eye_tracker"].codes == CODES


def test_none_runs_a_design_without_its_devices(design, tmp_path):
    design = design.changed(markers={"to": f"serial:{tmp_path}/no-port"})
    assert sit(design, tmp_path / "data", answering(KEYS), markers="none").status == "finished"


RECORDER = """
import json, sys, threading, time
import pylsl
from helpers import answering, sit
from catwarp import CatwarpError, load_design

phase = {"kind": "training", "order": "as listed", "timing": {"deadline": 1}}
design = load_design("design.toml").changed(phases=[phase])
try:
    sit(design.changed(markers={"to": "lsl:unheard", "wait": 0.3}), "data", None)
except CatwarpError as error:
    refusal = str(error)

samples, sent = [], []
def record():
    inlet = pylsl.StreamInlet(pylsl.resolve_byprop("name", "catwarp", timeout=60)[0])
    while len(samples) < 12:
        samples.append(inlet.pull_sample(timeout=60))
recorder = threading.Thread(target=record)
recorder.start()
screen = answering("ab-b")
screen.on_event = lambda _: screen.pages[-1].startswith("Thank") and recorder.join()
sit(design, "data", screen, markers=["lsl", sent.append])
offset = pylsl.local_clock() - time.perf_counter()
errors = [stamp - offset - marker.time for (_, stamp), marker in zip(samples, sent)]
print(json.dumps({"refusal": refusal, "samples": [sample for sample, _ in samples], "errors": errors}))
"""


@pytest.mark.slow
def test_lsl_waits_for_a_recorder_and_sends_each_marker_as_one_value_with_its_moment(design, tmp_path):
    """liblsl listens on every interface whatever it is told, so it runs where there is only loopback."""
    if subprocess.run(["unshare", "-rn", "true"], capture_output=True).returncode:
        pytest.skip("This computer allows no network namespace")
    (tmp_path / "lsl.cfg").write_text("[multicast]\nResolveScope = machine\n")
    (tmp_path / "recorder.py").write_text(RECORDER)
    environment = os.environ | {"LSLAPICFG": str(tmp_path / "lsl.cfg"), "PYTHONPATH": os.pathsep.join(sys.path)}
    command = ["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$0" recorder.py', sys.executable]
    ended = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=200)
    assert ended.returncode == 0, ended.stderr
    found = json.loads(ended.stdout)
    assert "No program records the LSL stream unheard" in found["refusal"]
    assert sum(found["samples"], []) == NAMES  # as EEGLAB reads them: the nth value is the nth event
    assert pd.Series(found["errors"]).abs().median() < 0.001
