"""Gabors, dots, words and every kind of phase in a real PsychoPy window, judged by its pixels."""

import json

import numpy as np
import pixels
import pytest
from as_recorded import (
    WORD_LISTS,
    assert_dots_as_recorded,
    assert_gabors_as_recorded,
    assert_rows_of_every_phase,
    assert_words_as_recorded,
    dark_lines,
    has_word_list,
)
from helpers import EVERY_PHASE
from robot import HEIGHT, WIDTH, Square, saved, start

from catwarp.design.design_file import design_path

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("window")]


def written(home, text):
    (home / "design.toml").write_text(text, "utf-8")
    return home / "design.toml"


def test_gabors_have_the_recorded_frequency_and_orientation(display, tmp_path):
    text = design_path("ashby-integration").read_text().partition("[timing]")[0].replace("count = 150", "count = 3")
    corners = [[0.5, 0], [0.5, 90], [3, 0], [3, 45], [3, 90]]
    items = "items = [" + ", ".join(f"{{ levels = {levels} }}" for levels in corners) + "]\n"
    rest = '[timing]\nblank = 0.3\n[colours]\nbackground = "#808080"\n[[phases]]\nkind = "test"'
    with start(display, tmp_path, written(tmp_path, items + text + rest)) as robot:
        robot.pages("d", "k")
        seen = [robot.answer_pixels(pixels.has_gabor, "d") for _ in range(11)]
        status, output = robot.leave()
    assert status == 0, output
    trials, _ = saved(tmp_path)
    assert_gabors_as_recorded(seen, trials)


def test_dots_stand_where_the_record_says(display, tmp_path):
    text = design_path("posner-keele").read_text().partition("[timing]")[0].replace("count = 4", "count = 1")
    design = written(tmp_path, text + '[timing]\nblank = 0.3\n[[phases]]\nkind = "test"\nitems = ["old", "prototype"]')
    with start(display, tmp_path, design) as robot:
        robot.pages("1", "2", "3")
        seen = [pixels.blots(robot.answer_pixels(pixels.has_dots, "2")) for _ in range(6)]
        status, output = robot.leave()
    assert status == 0, output
    trials, _ = saved(tmp_path)
    assert_dots_as_recorded(seen, trials)


def test_words_come_in_the_recorded_order(display, tmp_path):
    with start(display, tmp_path, written(tmp_path, WORD_LISTS)) as robot:
        robot.pages("a", "b")
        seen = [dark_lines(robot.answer_pixels(has_word_list, "a")) for _ in range(6)]
        status, output = robot.leave()
    assert status == 0, output
    trials, record = saved(tmp_path)
    assert_words_as_recorded(seen, trials, record)


LOG = """
import json, pathlib
def note(marker):
    with pathlib.Path(__file__).with_name("markers.txt").open("a") as file:
        print(json.dumps(marker._asdict()), file=file)
"""


def is_yellow_page(picture):
    return picture[0, 0].tolist() == [0, 0, 128] and picture[:, :, 0].any()


def test_every_kind_of_phase_with_its_timeline_colours_keys_and_markers(display, tmp_path):
    (tmp_path / "log.py").write_text(LOG)
    with start(display, tmp_path, written(tmp_path, EVERY_PHASE)) as robot:
        robot.pixels(pixels.of_size(3))
        robot.press("slash")  # nobody answers in observation
        robot.pixels(pixels.of_size(7))
        robot.pixels(lambda picture: not pixels.size_with_caption(picture))
        robot.pages("Shift_L", "slash", *"123")
        robot.pixels(pixels.is_cross)
        robot.square()
        robot.wait_until(lambda seen: not isinstance(seen, Square))
        robot.press("Shift_L")  # after the stimulus has gone
        robot.read()
        robot.press("4", "2")  # the scale ends at 3
        robot.pixels(pixels.is_cross)  # and this trial gets no answer
        for key in "4567":
            robot.answer_pixels(is_yellow_page, key)
        rated = [robot.answer_pixels(pixels.of_size(size), key) for size, key in [(3, "7"), (7, "KP_1")]]
        robot.pages("Left", "Return")
        judged = [
            robot.answer_pixels(pixels.of_size(size), key) for size, key in [(3, "Left"), (5, "Return"), (7, "Return")]
        ]
        status, output = robot.leave()
    assert status == 0, output
    assert (rated[0][0, 0].tolist(), rated[0][HEIGHT // 2, WIDTH // 2].tolist()) == ([0, 0, 128], [255, 255, 0])
    assert judged[0][0, 0].tolist() == [255, 255, 255]

    trials, _ = saved(tmp_path)
    assert_rows_of_every_phase(trials)
    answered = trials.iloc[2]
    assert 0.95 < answered.stimulus_duration < answered.rt
    assert answered.fixation_before > 0.95
    assert answered.feedback_delay > answered.confidence_rt + 0.25

    markers = [json.loads(line) for line in (tmp_path / "markers.txt").read_text().splitlines()]
    assert [each["code"] for each in markers] == [
        *[1, 11, 12],
        *[11, 51, 132, 101, 12, 103],
        *[11, 117, 12, 111],
        *[11, 121, 10, 122, 12, 122],
    ]
    stimulus, response, _, feedback = (each["time"] for each in markers if each["trial"] == 3)
    assert (response - stimulus, feedback - response) == pytest.approx((answered.rt, answered.feedback_delay), abs=1e-4)
    onsets = np.array([each["time"] for each in markers if each["name"].startswith("stimulus")])
    assert np.diff(onsets) == pytest.approx(np.diff(trials.onset), abs=1e-4)
