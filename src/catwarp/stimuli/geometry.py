"""The square and its line as filled rectangles, for the screen and the figures alike."""

from typing import NamedTuple


class Look(NamedTuple):
    """One stimulus. Lengths are in centimetres."""

    square_size: float  # outer edge, strokes included
    line_position: float  # from the left, as a share of the width
    line_length: float  # as a share of the height
    shade: float  # of the inside: 0 is white, 1 is black
    stroke: float


class Rectangle(NamedTuple):
    left: float
    bottom: float
    width: float
    height: float
    shade: float = 1.0


FEATURES = Look._fields[:4]


def rectangles(look: Look) -> list[Rectangle]:
    """What to paint, in order, around the origin. Some drivers cap the width of real lines."""
    size, stroke = look.square_size, look.stroke
    edge, length = -size / 2, size * look.line_length
    return [
        Rectangle(edge, edge, size, size),
        Rectangle(edge + stroke, edge + stroke, size - 2 * stroke, size - 2 * stroke, look.shade),
        Rectangle(edge + size * look.line_position - stroke / 2, -length / 2, stroke, length),
    ]


def in_pixels(look: Look, pixels_per_cm: float) -> list[Rectangle]:
    """The same on whole pixels, so that every stroke is equally thick."""
    snapped = look._replace(
        square_size=2 * round(look.square_size * pixels_per_cm / 2), stroke=max(1, round(look.stroke * pixels_per_cm))
    )
    return [
        Rectangle(round(part.left), round(part.bottom), round(part.width), round(part.height), part.shade)
        for part in rectangles(snapped)
    ]
