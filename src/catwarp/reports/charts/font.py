"""The font of charts: the Latin and Greek letters of DejaVu Sans, which is also matplotlib's.

The file is small enough to go into each PDF whole. It was cut from matplotlib's copy by

    pyftsubset DejaVuSans.ttf --unicodes=20-7e,a0-ac,ae-17f,391-3c9,2013-2014,2018-201e,2026,2032,2212
        --no-hinting --layout-features= --drop-tables+=GSUB,GPOS,GDEF,MATH,kern,FFTM --notdef-outline
"""

import textwrap
import unicodedata
from functools import cache
from pathlib import Path
from typing import NamedTuple

from fontTools.ttLib import TTFont

FILE = Path(__file__).parent / "dejavu" / "DejaVuSans.ttf"

# As shares of the font's size.
ASCENT = 0.76
DESCENT = 0.24
HEIGHT_OF_DIGITS = 0.73
LINE_HEIGHT = 1.2


class Glyph(NamedTuple):
    number: int
    width: float  # as a share of the font's size


@cache
def glyphs() -> dict[str, Glyph]:
    """By their letters."""
    with TTFont(FILE) as font:
        size = font["head"].unitsPerEm
        return {
            chr(code): Glyph(font.getGlyphID(name), font["hmtx"][name][0] / size)
            for code, name in font.getBestCmap().items()
        }


def width_of(text: str, size: float) -> float:
    """Of its longest line."""
    return size * max(sum(map(_letter_width, line)) for line in text.split("\n"))


@cache
def _letter_width(letter: str) -> float:
    """A letter that the font lacks gets a generous guess."""
    if letter in glyphs():
        return glyphs()[letter].width
    return 1.0 if unicodedata.east_asian_width(letter) in "WF" else 0.7


def height_of(text: str, size: float) -> float:
    return size * (1 + LINE_HEIGHT * text.count("\n")) if text else 0


def wrapped(text: str, size: float, room: float) -> str:
    """With more line breaks, if it is wider than there is room for."""
    lines = text.split("\n")
    letters = max(map(len, lines))
    while width_of(text, size) > room and letters > 1:
        letters -= 1
        text = "\n".join(textwrap.fill(line, letters) for line in lines)
    return text
