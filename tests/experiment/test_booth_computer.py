"""What a booth's computer remembers, and the script that assistants start on it."""

import os
import platform
import shutil
import subprocess
import sys
import uuid

import machineid
import pytest
from helpers import ROOT

from catwarp.experiment import machine


@pytest.fixture
def become(monkeypatch):
    """All of these computers share one home folder."""

    def computer(host_name, machine_id):
        monkeypatch.setattr(platform, "node", lambda: host_name)
        monkeypatch.setattr(machineid, "id", lambda: machine_id)

    return computer


def width():
    return machine.recall("calibration").get("width_cm")


def test_a_computer_keeps_its_memory_under_a_new_name_and_never_gets_anothers(become):
    become("dhcp-1", "north")
    machine.remember("calibration", {"width_cm": 30})
    become("dhcp-2", "north")
    assert width() == 30
    become("dhcp-1", "south")
    assert width() is None
    machine.remember("calibration", {"width_cm": 50})
    widths = []
    for computer in ("dhcp-1", "north"), ("dhcp-1", "south"), ("dhcp-3", "south"), ("dhcp-3", "east"):
        become(*computer)
        widths.append(width())
    assert widths == [30, 50, 50, None]


def test_memories_without_an_id_are_taken_over_and_clones_keep_their_own(become, tmp_path, monkeypatch):
    monkeypatch.setenv("CATWARP_HOME", str(tmp_path))
    shutil.copytree(ROOT / "tests" / "samples" / "format-1" / "machine" / "booth", tmp_path / "booth")
    (tmp_path / "clone").mkdir()
    (tmp_path / "clone" / "calibration.json").write_text('{"format": 1, "width_cm": 50}')
    widths = []
    for host_name in "booth", "renamed", "clone", "booth":
        become(host_name, "one disk")
        widths.append(width())
    assert widths == [28, 28, 50, 28]


@pytest.mark.skipif(sys.platform == "darwin", reason="A Mac's ID cannot be cloned")
def test_a_clone_under_a_new_name_does_not_take_the_originals_booth(become, monkeypatch):
    become("booth-a", "one disk")
    monkeypatch.setattr(uuid, "getnode", lambda: 0x001122334455)
    machine.remember("calibration", {"width_cm": 30})
    become("booth-b", "one disk")
    assert width() == 30
    monkeypatch.setattr(uuid, "getnode", lambda: 0x001122334466)
    assert width() is None


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="It needs a pseudo-terminal")
def test_a_double_click_finds_catwarp_in_the_venv_and_its_window_stays_open(tmp_path):
    def double_click():
        ours, theirs = os.openpty()
        os.write(ours, b"\n")
        python_without_packages = [sys.executable, "-I", "-S"]
        ended = subprocess.run(
            [*python_without_packages, script, "--help"], stdin=theirs, capture_output=True, text=True
        )
        os.close(ours)
        os.close(theirs)
        assert ended.stdout.endswith("Press Enter to close.")
        return ended.returncode, ended.stdout

    script = shutil.copytree(ROOT / "experiment", tmp_path / "experiment") / "run.py"
    status, output = double_click()
    assert (status, "Install it as its README says" in output) == (2, True)
    (tmp_path / ".venv").symlink_to(sys.prefix)
    status, output = double_click()
    assert (status, "Run this booth's next participant" in output) == (0, True)
