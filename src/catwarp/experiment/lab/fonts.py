"""Chooses a font that can draw a text. On Linux the window would silently draw boxes for missing letters."""

import sys

from catwarp.plumbing.fonts import installed_fonts


def font_for(text: str, preferred: str) -> tuple[str, str]:
    """The family that lacks the fewest of the text's characters, and those that it lacks."""
    needed = {ord(each) for each in text if ord(each) > 255 and each.isprintable()}
    if not needed or sys.platform != "linux" or not installed_fonts():
        return preferred, ""
    lacking = {family: needed - font.characters for family, font in installed_fonts().items()}
    family = min(lacking, key=lambda name: (len(lacking[name]), name != preferred))
    return family, "".join(map(chr, sorted(lacking[family])))
