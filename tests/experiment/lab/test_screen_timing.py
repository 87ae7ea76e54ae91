"""Vsync and dropped frames, from the measurement to `calibrate` and the daily check."""

import math
import signal
import time

import pixels
import pytest
from helpers import SHORT, answering, design_from, sit
from robot import Robot, saved, start

import catwarp
from catwarp.experiment.lab.refresh import measure_refresh

# Xvfb has no vsync, so this waits for one at 20 Hz. It drops every nth frame.
WITH_VSYNC = """
import time
from catwarp.experiment.lab.psychopy_import import import_psychopy
import_psychopy()
from psychopy import visual
from catwarp.experiment.lab import calibration
calibration.FRAMES_TESTED, calibration.KEY_SECONDS = 20, {seconds}
flip, flips = visual.Window.flip, []
def flip_on_time(window, *more, **options):
    flips.append(flip(window, *more, **options))
    time.sleep(-time.perf_counter() % 0.05 + (0.05 if len(flips) % {nth} == 0 else 0))
visual.Window.flip = flip_on_time
from catwarp.cli import main
main()
"""


class Monitor:
    """On a clock of its own."""

    def __init__(self, hz, has_vsync, drawing):
        self.hz, self.has_vsync, self.drawing, self.now = hz, has_vsync, drawing, 0.0

    def sleep(self, seconds):
        self.now += seconds + 0.0002

    def flip(self):
        self.now += self.drawing
        if self.has_vsync:
            self.now = math.ceil(self.now * self.hz) / self.hz
        return self.now


@pytest.mark.parametrize(
    ("hz", "has_vsync", "drawing"),
    [(60, True, 0.002), (360, True, 0.001), (3239, False, 1 / 3239), (60, False, 1 / 60)],
)
def test_vsync_is_told_from_a_computer_that_merely_draws_at_that_rate(monkeypatch, hz, has_vsync, drawing):
    monitor = Monitor(hz, has_vsync, drawing)
    monkeypatch.setattr(time, "sleep", monitor.sleep)
    refresh = measure_refresh(monitor.flip, 20)
    assert (refresh.hz, refresh.vsync, refresh.dropped_frames) == (hz, has_vsync, 0)
    # At 75 Hz, half a second is 37.5 frames, so a blank that lasts 38 has dropped none.
    assert [refresh.frames_late(frames / hz) for frames in (-0.5, 0.51, 0.98, 3.02)] == [0, 0, 1, 3]


@pytest.mark.slow
@pytest.mark.xdist_group("window")
def test_the_self_test_passes_only_with_steady_frames_and_keys_that_arrive(display, tmp_path):
    def self_test(**how):
        return Robot(display, tmp_path, "calibrate", "--test-only", program=("-c", WITH_VSYNC.format(**how)))

    with self_test(seconds=60, nth=1000) as robot:
        robot.pages("space", "y", "n")
        status, output = robot.finish()
    assert (status, "vsync: True" in output, "PROBLEM" in output) == (0, True, False), output
    with self_test(seconds=0.1, nth=5) as robot:
        status, output = robot.finish()
    assert (status, output.count("PROBLEM")) == (1, 2), output
    assert "frames were late" in output and "no press of the space bar arrived" in output
    assert not list(tmp_path.rglob("calibration.json"))


@pytest.mark.slow
@pytest.mark.xdist_group("window")
def test_a_stimulus_that_stays_too_long_drops_frames_and_a_blank_of_no_time_drops_none(display, tmp_path):
    phases = 'phases = [{ kind = "observation", timing = { blank = 0, stimulus = 0.6 } }]'
    design_from(SHORT.partition("phases")[0] + phases, tmp_path)
    program = ("-c", WITH_VSYNC.format(seconds=0, nth=1000))
    with start(display, tmp_path, tmp_path / "design.toml", program=program) as robot:
        robot.pixels(pixels.size_with_caption)
        robot.process.send_signal(signal.SIGSTOP)
        time.sleep(1.2)
        robot.process.send_signal(signal.SIGCONT)
        robot.leave()
    trials, record = saved(tmp_path)
    assert (trials.dropped_frames.max() >= 10, trials.dropped_frames[1:].min()) == (True, 0)
    assert record["runs"][0]["screen"]["vsync"] is True


@pytest.mark.parametrize(
    ("screen", "late_trials", "detail"),
    [
        ({"refresh_hz": 60, "vsync": True}, 2, ""),
        ({"refresh_hz": 60, "vsync": True}, 3, "dropped 6 frames, in 3 of 40 trials"),
        ({"refresh_hz": 60, "vsync": False}, 0, "no vsync"),
        ({"refresh_hz": 3239}, 40, "no vsync"),  # as catwarp 0.2 recorded it
        ({"refresh_hz": 240}, 0, ""),
    ],
)
def test_the_check_finds_a_lack_of_vsync_and_more_than_a_few_dropped_frames(tmp_path, screen, late_trials, detail):
    person = answering("ab" * 20)
    person.description = person.description | screen
    present = person.present
    person.present = lambda *view: present(*view)._replace(dropped_frames=2 * (person.presented <= late_trials))
    design = design_from(SHORT, tmp_path).changed(phases=[{"kind": "test", "blocks": 10}])
    sit(design, tmp_path / "data", person)
    findings = catwarp.check_data(tmp_path / "data").findings
    assert [detail in found for found in findings.detail] == ([True] if detail else [])
    assert catwarp.check_data(tmp_path / "data", accept="timing").findings.settled.all()
