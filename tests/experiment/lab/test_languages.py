"""Other scripts, other keyboards and other screens."""

import os
import subprocess

import numpy as np
import pixels
import pytest
from helpers import SHORT
from robot import DOUBLE_TAP_SECONDS, WIDTH, Robot, saved, start, virtual_screen

from catwarp.experiment.lab.lettering import lettering

# X11 numbers keys by their place, which is given here by its label on a US keyboard.
PLACES = {"1": 10, "2": 11, "q": 24, "y": 29, "a": 38, "semicolon": 47, "z": 52, "b": 56, "n": 57, "beside z": 94}
WITH_BACKEND = """
from catwarp.experiment.lab.psychopy_import import import_psychopy
import_psychopy()
from catwarp.experiment.lab import keyboard
keyboard.BACKEND = "{}"
from catwarp.cli import main
main()
"""
NAMES_OF_CODES = """
from catwarp.experiment.lab.psychopy_import import import_psychopy
import_psychopy()
from psychopy.hardware import keyboard
keyboard.KeyboardDevice._backend = "ptb"
for keyboard.keyNames, codes in (keyboard.keyNamesWin, [0xA0, 0xA1]), (keyboard.keyNamesMac, [0xE1, 0xE5, 0x39]):
    print(*(keyboard.KeyPress(code, 0).name for code in codes))
"""


def in_a_window(test):
    return pytest.mark.slow(pytest.mark.xdist_group("window")(test))


def lines(text, width=300, right_to_left=False):
    return pixels.lines_of(lettering(text, "DejaVu Sans", 24, width, right_to_left) > 100)


@pytest.mark.parametrize(("long", "short"), [("ם" * 14, "ם" * 8), ("م" * 20, "م" * 10), ("m" * 11, "m" * 5)])
def test_a_wrapped_paragraph_starts_on_its_top_line(long, short):
    top, bottom = lines(f"{long} {short}")
    assert top.shape[1] > 1.4 * bottom.shape[1]


def test_hebrew_starts_at_the_right():
    (line,) = lines("ל יייייי")  # only the first letter rises above the others
    assert np.flatnonzero(line[0]).min() > 0.7 * line.shape[1]


def test_text_left_in_english_is_not_turned_round():
    scale = "1 = guessing, 5 = certain"
    assert np.array_equal(*(lines(scale, 600, right_to_left)[0] for right_to_left in (False, True)))
    mixed = "mmm ל"
    assert not np.array_equal(*(lines(mixed, 600, right_to_left)[0] for right_to_left in (False, True)))


def test_arabic_letters_join():
    (line,) = lines("ممممم")
    assert line.any(axis=0).all()


def test_chinese_wraps_without_spaces():
    wrapped = lines("国" * 40)
    assert [round(line.shape[1] / 24) for line in wrapped] == [12, 12, 12, 4]


@in_a_window
def test_long_instructions_in_any_script_stay_on_the_screen(tmp_path):
    pages = ["国" * 900, "ם" * 30 + " " + "ם" * 55]
    (tmp_path / "d.toml").write_text(SHORT.replace('"Learn."', f'["{pages[0]}", "{pages[1]}"]'), "utf-8")
    seen = []
    with virtual_screen() as display, start(display, tmp_path, tmp_path / "d.toml") as robot:
        for _ in pages:
            robot.read()
            seen.append(np.asarray(robot.picture())[:, :, 1] < 128)
            robot.press_place(65, after=DOUBLE_TAP_SECONDS)
    chinese, hebrew = (pixels.lines_of(is_ink) for is_ink in seen)
    assert not seen[0][[0, -1]].any() and max(line.shape[1] for line in chinese) < 0.92 * WIDTH
    letter = len(chinese[0])
    assert sum(line.shape[1] for line in chinese[:-1]) / letter > 800
    assert hebrew[0].shape[1] < hebrew[1].shape[1]


@in_a_window
@pytest.mark.parametrize(
    ("backend", "layout", "keys", "places", "yes"),
    [
        ("iohub", "ru", "a,b", ["a", "b"], "y"),
        ("iohub", "gr", "a,b", ["a", "b"], "y"),
        ("iohub", "fr", "a,2", ["q", "2"], "y"),  # A is where the US has Q, and a digit would need Shift
        ("iohub", "de", "z,ö", ["y", "semicolon"], "z"),
        ("ptb", "de", "z,less", ["y", "beside z"], "z"),  # as on Windows and macOS
    ],
)
def test_a_participant_can_answer_and_quit_under_any_layout(tmp_path, backend, layout, keys, places, yes):
    if backend == "ptb" and os.geteuid():
        pytest.skip("On Linux, ptb crashes for anyone who is not root")
    (tmp_path / "d.toml").write_text(SHORT)
    first, second = (PLACES[place] for place in places)
    with virtual_screen() as display:
        subprocess.run(["setxkbmap", "-display", display, layout], check=True)
        with start(
            display, tmp_path, tmp_path / "d.toml", "--keys", keys, program=("-c", WITH_BACKEND.format(backend))
        ) as robot:
            robot.read()
            robot.press_place(65, after=DOUBLE_TAP_SECONDS)  # the space bar
            for place in first, second:
                robot.read()
                robot.press_place(place)
            for place in second, first:
                square = robot.square()
                robot.press_place(place, after=0.1)
                robot.wait_until(lambda seen, square=square: seen != square)
            for answer in "n", yes:
                robot.square()
                robot.press_place(9, after=0.1)  # Escape
                robot.read()
                robot.press_place(PLACES[answer], after=DOUBLE_TAP_SECONDS)
            status, output = robot.finish()
    trials, record = saved(tmp_path)
    assert (status, record["status"]) == (1, "quit"), output
    assert record["runs"][0]["screen"]["keyboard"] == backend
    assert (list(trials.response), list(trials.key)) == (["B", "A"], keys.split(",")[::-1])


@in_a_window
def test_the_shift_keys_have_their_own_names_on_windows_and_macos(display, tmp_path):
    """The codes are Windows's VK_LSHIFT and VK_RSHIFT, and USB's for the two Shift keys and Caps Lock."""
    with Robot(display, tmp_path, program=("-c", NAMES_OF_CODES)) as robot:
        assert "lshift rshift\nlshift rshift capslock\n" in robot.finish()[1]


@in_a_window
def test_a_session_opens_on_the_screen_that_is_asked_for_or_not_at_all(tmp_path):
    (tmp_path / "d.toml").write_text(SHORT)
    with virtual_screen(1824, 768) as display:
        for monitor in ["*left", "800/200x600/150+0+0", "screen"], ["right", "1024/280x768/210+800+0", "none"]:
            subprocess.run(["xrandr", "-display", display, "--setmonitor", *monitor], check=True)
        with start(display, tmp_path, tmp_path / "d.toml", "--screen", 3) as robot:
            status, output = robot.finish()
        assert (status, "There is no screen 3" in output) == (2, True), output
        with start(display, tmp_path, tmp_path / "d.toml", "--screen", 2) as robot:
            robot.monitor = (800, 0, 1824, 768)
            robot.xdotool("mousemove", 1300, 20)  # without a window manager, keys go to the pointer
            robot.pages("space", "a", "b")
            square = robot.answer(lambda _: "a")
    trials, record = saved(tmp_path)
    assert square.width_cm == pytest.approx([7, 3][trials.square_size[0] - 1], abs=0.1)
    assert record["runs"][0]["screen"]["pixels"] == [1024, 768]
