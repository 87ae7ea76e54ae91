"""How wide this screen really is, and whether it keeps time and can show a design."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path
from typing import NotRequired, TypedDict

import numpy as np
from PIL import Image

from catwarp.data.records import now
from catwarp.design.design import Design
from catwarp.design.presentation import stimulus_kind
from catwarp.errors import CatwarpError, check_range
from catwarp.experiment import machine
from catwarp.experiment.lab.fonts import font_for
from catwarp.experiment.lab.psychopy_import import import_psychopy
from catwarp.experiment.screen import Screen, Stopped

CARD_CM = (8.56, 5.398)  # ISO/IEC 7810 ID-1
PLAUSIBLE_WIDTH_CM = (10, 250)
FRAMES_TESTED = 300


class Calibration(TypedDict):
    """What `calibrate` measured. It is a plain dict, which has `width_cm` unless only the self-test was run."""

    pixels: list[int]
    date: str
    refresh_hz: float
    frames: int
    dropped_frames: int
    keyboard: str
    width_cm: NotRequired[float]


def calibrate(*, ruler_cm: float | None = None, test_only: bool = False) -> Calibration:
    """Test this screen's timing, let the user match a rectangle to a bank card, and store the screen's width.

    Args:
        ruler_cm: Match this length on a ruler in place of a bank card.
        test_only: Run the test of timing alone, and store nothing.

    Returns:
        A dict with `pixels`, `date`, `refresh_hz`, `frames`, `dropped_frames`, `keyboard` and `width_cm`.

    Example:
        >>> catwarp.calibrate(ruler_cm=20)["width_cm"]  # doctest: +SKIP
        52.7
    """
    if ruler_cm is None:
        thing = "a bank card held against the screen"
        thing_width, thing_height = CARD_CM
    else:
        check_range("The length on the ruler", ruler_cm, 5, 50)
        thing = f"{ruler_cm:g} cm on a ruler"
        thing_width, thing_height = ruler_cm, 1.0
    import_psychopy()
    from catwarp.experiment.lab.keyboard import BACKEND
    from catwarp.experiment.lab.window import open_window

    with open_window() as window:
        intervals = window.frame_intervals(FRAMES_TESTED)
        usual_interval = float(np.median(intervals))
        calibration = Calibration(
            pixels=window.pixels,
            date=now(),
            refresh_hz=round(1 / usual_interval, 1),
            frames=len(intervals),
            dropped_frames=int(np.sum(intervals > 1.5 * usual_interval)),
            keyboard=BACKEND,
        )
        if test_only:
            return calibration
        try:
            matched_pixels = window.match_rectangle(thing, thing_height / thing_width)
        except Stopped:
            raise CatwarpError("Calibration was cancelled, and nothing was stored.") from None
    calibration["width_cm"] = round(window.width * thing_width / matched_pixels, 2)
    check_range("The matched screen's width in cm", calibration["width_cm"], *PLAUSIBLE_WIDTH_CM)
    machine.remember("calibration", dict(calibration))
    return calibration


def calibrated_screen(width_cm: float | None) -> Callable[[Design], AbstractContextManager[Screen]]:
    """What opens the real window for a design, at this width or else the stored one."""
    return partial(_open_screen, width_cm)


@contextmanager
def _open_screen(width_cm: float | None, design: Design) -> Iterator[Screen]:
    stored = {}
    if width_cm is None:
        stored = machine.recall("calibration")
        if not stored:
            raise CatwarpError("This screen is not calibrated. Run `catwarp calibrate`, or give --screen-width-cm.")
        width_cm = stored.get("width_cm", 0)
    check_range("The screen's width in cm", width_cm, *PLAUSIBLE_WIDTH_CM)
    for item in design.items:
        if item.image:
            _check_image(design.folder / item.image)
    _check_letters(design)
    import_psychopy()
    from catwarp.experiment.lab.trial_screen import TrialScreen
    from catwarp.experiment.lab.window import open_window

    with open_window(design.text) as window:
        if stored and stored.get("pixels") != window.pixels:
            raise CatwarpError(
                f"The screen was calibrated at {stored.get('pixels')} pixels but now has {window.pixels},"
                " so sizes would be wrong. Restore the resolution, or run `catwarp calibrate`."
            )
        room_cm = width_cm * min(window.pixels) / window.width
        largest_cm = stimulus_kind(design).largest_cm
        if largest_cm > room_cm:
            raise CatwarpError(
                f"A screen {width_cm:g} cm wide has room for {room_cm:.1f} cm, but the largest stimulus is "
                f"{largest_cm:g} cm. Check the width, or use a larger screen."
            )
        yield TrialScreen(window, design, width_cm, stored.get("date"))


def _check_letters(design: Design) -> None:
    pages = [page for phase in design.phases for page in phase.instructions]
    for text in [*pages, *design.categories, *design.text.model_dump().values()]:
        _, lacking = font_for(text, design.text.font)
        if lacking:
            raise CatwarpError(f"No installed font has {lacking[:10]} of {text[:30]!r}. Install one, such as Noto.")


def _check_image(path: Path) -> None:
    try:
        with Image.open(path) as image:
            image.load()
    except (OSError, Image.DecompressionBombError):
        raise CatwarpError(f"{path} cannot be read as an image. Save it as PNG or JPEG.") from None
