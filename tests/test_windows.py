"""Faults that only Windows shows. `scripts/test-windows.sh` runs those that need it."""

import ctypes
import os
import sys
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest
from helpers import ROOT, SHORT, Scripted, design_from, knows, sit, visible

import catwarp

on_windows = pytest.mark.skipif(sys.platform != "win32", reason="scripts/test-windows.sh runs this under Wine")


@contextmanager
def held(path):
    """As Excel holds a file: others may read it, but not write, rename or delete it."""
    generic_read, share_read, open_existing = 0x80000000, 1, 3
    kernel = ctypes.WinDLL("kernel32")
    kernel.CreateFileW.restype = ctypes.c_void_p
    handle = ctypes.c_void_p(kernel.CreateFileW(str(path), generic_read, share_read, None, open_existing, 0, None))
    assert handle.value != ctypes.c_void_p(-1).value
    try:
        yield
    finally:
        kernel.CloseHandle(handle)


@on_windows
def test_a_result_that_is_open_in_excel_is_named_and_costs_no_other(simulated_data, cli):
    before = visible(Path("data"))
    with held("data/grids.csv"):
        status, output = cli("simulate shj-1 -m gcm -n 1 --out data")
    assert (status, "grids.csv" in output, "close it" in output, "draft" in output) == (2, True, True, False)
    assert visible(Path("data")) == before


@on_windows
def test_a_scanner_that_holds_the_record_for_a_moment_does_not_stop_the_session(tmp_path):
    design = design_from(SHORT, tmp_path).changed(text={"strategy": "How?"})

    def scan(event):
        if event == "type":
            hold = held(tmp_path / "participant-p1.json")
            hold.__enter__()
            threading.Timer(0.2, hold.__exit__, [None] * 3).start()

    screen = Scripted(knows(design), typed="size", on_event=scan)
    assert sit(design, tmp_path, screen).status == "finished"
    assert not any("experimenter" in page for page in screen.pages)


def test_a_folder_that_refuses_a_file_is_asked_only_once(tmp_path, monkeypatch):
    """On Windows, `tempfile` takes a refusal for a clash of names, and tries two thousand million others."""
    real, tries = os.open, []

    def refuse(path, *arguments, **options):
        if Path(path).is_relative_to(tmp_path):
            tries.append(path)
            raise PermissionError(13, "Access is denied") if len(tries) < 50 else OSError(5, "Gave up")
        return real(path, *arguments, **options)

    monkeypatch.setattr(os, "open", refuse)
    with pytest.raises(catwarp.CatwarpError, match="Cannot write in .* Access is denied"):
        catwarp.simulate_participants("shj-1", "gcm", n=1, out=tmp_path)
    assert len(tries) == 1


def test_every_file_of_an_export_has_unix_line_ends(simulated_data):
    files = visible(catwarp.export_data("data", out="osf"))
    assert Path("materials/contents.json") in files and not any(b"\r" in content for content in files.values())


def test_a_lab_gets_no_editable_install():
    lines = (ROOT / "requirements.txt").read_text("utf-8").splitlines()
    assert [line for line in lines if not line.startswith("#")] == [".[lab]"]
