"""What stimuli are made of. The window and the figures can each paint these, and know nothing else of a stimulus.

The origin is the middle of the stimulus. Lengths are in centimetres, or in pixels for a screen.
"""

from pathlib import Path
from typing import NamedTuple


class Rectangle(NamedTuple):
    left: float
    bottom: float
    width: float
    height: float
    shade: float = 1.0  # 0 is white, 1 is black


class Picture(NamedTuple):
    file: Path
    longer_side: float


Shape = Rectangle | Picture
