"""What the window and the browser must both show and record."""

import numpy as np
import pixels
import pytest
from robot import PIXELS_PER_CM

WORD_LISTS = """
categories = ["A", "B"]
cues = ["x", "y", "z"]
items = [{ cues = ["x", "y"], category = "A" }, { cues = ["x", "y", "z"], category = "B" }]
stimuli = { words = ["mm", "mmmm", "mmmmmm"], shuffle_words = true }
timing.blank = 0.3
phases = [{ kind = "test", blocks = 3 }]
"""


def dark_lines(picture):
    return pixels.lines_of(picture[:, :, 1] < 128)


def has_word_list(picture):
    return len(dark_lines(picture)) > 1


def assert_squares_as_recorded(seen, trials, within_cm):
    assert [square.levels for square in seen] == list(zip(trials.square_size, trials.line_position, strict=True))
    for square, size, line in zip(seen, trials.square_size, trials.line_position, strict=True):
        cm = 7.5 - (size - 1) * 5.5 / 7
        errors = (square.width_cm - cm, square.height_cm - cm, (square.line - line / 9) * cm, square.off_centre_cm)
        assert np.abs(errors).max() < within_cm


def assert_gabors_as_recorded(seen, trials):
    frequency, degrees = np.transpose([pixels.gabor(picture) for picture in seen])
    assert frequency == pytest.approx(trials.spatial_frequency, rel=0.02)
    assert pixels.degrees_apart(degrees, trials.orientation).max() < 1
    x, y = pixels.centimetres(seen[0])
    energy = (seen[trials.spatial_frequency.argmax()][:, :, 1] - 128.0) ** 2
    assert np.sqrt(np.average(x**2 + y**2, weights=energy)) == pytest.approx(8 / 6, rel=0.03)  # the window's SD


def assert_dots_as_recorded(seen, trials):
    for blots, recorded in zip(seen, trials.filter(like="dot").to_numpy().reshape(6, 9, 2), strict=True):
        distances = np.linalg.norm(recorded[:, None] - blots[None, :, :2], axis=2)
        assert distances.min(axis=1).max() < 0.1
        assert 2 * np.sqrt(blots[:, 2] / np.pi) == pytest.approx(0.25, abs=0.03)


def assert_words_as_recorded(seen, trials, record):
    width_of_m = 0.974 * 0.8 * PIXELS_PER_CM  # in DejaVu Sans
    assert [" + ".join("m" * round(line.shape[1] / width_of_m) for line in each) for each in seen] == list(trials.words)
    assert set(trials.words[trials.z == 0].iloc[0].split(" + ")) == {record["words"]["x"], record["words"]["y"]}


def assert_rows_of_every_phase(trials):
    columns = ["response", "correct", "feedback", "timed_out", "confidence", "typicality", "recognition", "old"]
    assert trials[columns].to_csv(header=False, index=False, float_format="%g").split() == [
        *[",,A,0,,,,", ",,B,0,,,,"],
        *["A,1,A,0,2,,,", ",0,,1,,,,"],
        *[",,,0,,7,,", ",,,0,,1,,"],
        *[",,,0,,,old,1", ",,,0,,,new,0", ",,,0,,,new,1"],
    ]
