"""Chooses a font that can draw a text. On Linux the window would silently draw boxes for missing letters."""

import sys
from contextlib import suppress
from functools import cache


@cache
def _installed() -> dict[str, frozenset[int]]:
    """Each family's characters."""
    from matplotlib.font_manager import findSystemFonts
    from matplotlib.ft2font import FT2Font

    families = {}
    for path in sorted(findSystemFonts()):
        with suppress(OSError, RuntimeError):  # not a font that can be drawn at any size
            font = FT2Font(path)
            if font.style_name in ("Regular", "Book", "Roman", "Medium") and font.family_name not in families:
                families[font.family_name] = frozenset(font.get_charmap())
    return families


def font_for(text: str, preferred: str) -> tuple[str, str]:
    """The family that lacks the fewest of the text's characters, and those that it lacks."""
    needed = {ord(each) for each in text if ord(each) > 255 and each.isprintable()}
    if not needed or sys.platform != "linux" or not _installed():
        return preferred, ""
    family = min(_installed(), key=lambda name: (len(needed - _installed()[name]), name != preferred))
    return family, "".join(map(chr, sorted(needed - _installed()[family])))
