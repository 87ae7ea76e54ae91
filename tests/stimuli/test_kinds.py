"""Each kind of stimulus, against shapes worked out by hand."""

import pytest

from catwarp import CatwarpError
from catwarp.stimuli import KINDS, StimulusSettings
from catwarp.stimuli.images import Images
from catwarp.stimuli.kind import Look
from catwarp.stimuli.shapes import Picture, Rectangle
from catwarp.stimuli.squares import Squares

SETTINGS = StimulusSettings(square_size=[8, 4], line_position=[0.25, 0.75], stroke_cm=0.5, image_size_cm=6)
SMALL_WITH_LINE_LEFT = Look({"square_size": 4, "line_position": 0.25})


def test_a_square_is_an_outline_its_inside_and_a_line():
    squares = Squares(SETTINGS)
    assert [part for shape in squares.shapes(SMALL_WITH_LINE_LEFT) for part in shape.filled()] == [
        Rectangle(-2, -2, 4, 4, shade=1),
        Rectangle(-1.5, -1.5, 3, 3, shade=0),
        Rectangle(-1.25, -2, 0.5, 4, shade=1),
    ]
    assert squares.description == (
        "outline squares of 4 to 8 cm with a vertical line (its position 25 to 75% of the width from the left)"
    )


@pytest.mark.parametrize("pixels_per_cm", [0.9, 10.3, 36.57])
def test_on_a_screen_every_stroke_of_a_square_is_equally_thick(pixels_per_cm):
    outline, inside, line = Squares(SETTINGS).shapes_in_pixels(SMALL_WITH_LINE_LEFT, pixels_per_cm)
    left = inside.left - outline.left
    right = outline.width - inside.width - left
    assert left == right == line.width >= 1
    assert outline.width == pytest.approx(4 * pixels_per_cm, abs=1)


def test_an_image_has_the_set_size_and_must_exist(tmp_path):
    look = Look({}, image=tmp_path / "cat.png")
    with pytest.raises(CatwarpError, match="There is no image .*cat.png"):
        Images(SETTINGS).shapes(look)
    look.image.touch()
    assert Images(SETTINGS).shapes_in_pixels(look, pixels_per_cm=10) == [Picture(look.image, 60)]


def test_no_two_kinds_share_a_feature_and_each_feature_is_a_setting():
    features = [feature for kind in KINDS for feature in kind.features]
    assert len(set(features)) == len(features)
    assert set(features) <= set(StimulusSettings.model_fields)
