"""How wide this screen really is, and whether it keeps time."""

import importlib.util
import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any
from unittest.mock import patch

from catwarp.design.design import Design
from catwarp.errors import CatwarpError, check_range
from catwarp.experiment import machine
from catwarp.experiment.lab.fonts import font_for
from catwarp.experiment.screen import Screen, Stopped
from catwarp.experiment.session import now

CARD_CM = (8.56, 5.398)  # ISO/IEC 7810 ID-1
PLAUSIBLE_WIDTH_CM = (10, 250)


def _display() -> ModuleType:
    if importlib.util.find_spec("psychopy") is None:
        raise CatwarpError('PsychoPy is not installed. In the catwarp folder, run: pip install ".[lab]"')
    if sys.platform == "linux" and not os.environ.get("DISPLAY"):
        raise CatwarpError("There is no display (DISPLAY is not set). Run this on the booth's own desktop.")
    try:
        with _writable_home():
            from catwarp.experiment.lab import display
    except Exception as error:  # importing PsychoPy already opens the display
        raise CatwarpError(
            f"PsychoPy cannot use the display ({error}). Run this on the booth's own desktop, "
            "with the system packages that the README lists."
        ) from error
    return display


@contextmanager
def _writable_home() -> Iterator[None]:
    """Importing PsychoPy makes its settings folder in the home folder. If that cannot be, it gets a temporary one."""
    home = Path(os.environ.get("HOME", "/nonexistent"))
    settings = home / ".psychopy3"
    if os.name == "nt" or os.access(settings if os.path.exists(settings) else home, os.W_OK):
        yield
        return
    if os.path.exists(home / ".Xauthority"):  # the display's key stays in the real home
        os.environ.setdefault("XAUTHORITY", str(home / ".Xauthority"))
    with patch.dict(os.environ, HOME=tempfile.mkdtemp(prefix="catwarp-psychopy-")):
        yield


def calibrated_screen(width_cm: float | None) -> Callable[[Design], AbstractContextManager[Screen]]:
    """Opens the real window, at this width or else the stored one."""

    @contextmanager
    def open_screen(design: Design) -> Iterator[Screen]:
        stored = machine.recall("calibration") if width_cm is None else {}
        if width_cm is None and not stored:
            raise CatwarpError("This screen is not calibrated. Run `catwarp calibrate`, or give --screen-width-cm.")
        width = stored.get("width_cm", 0) if width_cm is None else width_cm
        check_range("The screen's width in cm", width, *PLAUSIBLE_WIDTH_CM)
        for item in design.items:
            if item.image:
                _check_image(design.folder / item.image)
        _check_letters(design)
        display = _display()
        with display.open_window(design.text) as window:
            if stored and stored.get("pixels") != window.pixels:
                raise CatwarpError(
                    f"The screen was calibrated at {stored.get('pixels')} pixels but now has {window.pixels},"
                    " so sizes would be wrong. Restore the resolution, or run `catwarp calibrate`."
                )
            room = width * min(window.pixels) / window.pixels[0]
            if design.largest_cm > room:
                raise CatwarpError(
                    f"A screen {width:g} cm wide has room for {room:.1f} cm, but the largest stimulus is "
                    f"{design.largest_cm:g} cm. Check the width, or use a larger screen."
                )
            yield display.TrialScreen(window, design, width, stored.get("date"))

    return open_screen


def _check_letters(design: Design) -> None:
    pages = [page for phase in design.phases for page in phase.instructions]
    for text in [*pages, *design.categories, *design.text.model_dump().values()]:
        if lacking := font_for(text, design.text.font)[1]:
            raise CatwarpError(f"No installed font has {lacking[:10]} of {text[:30]!r}. Install one, such as Noto.")


def _check_image(path: Path) -> None:
    from PIL import Image

    try:
        with Image.open(path) as image:
            image.load()
    except (OSError, Image.DecompressionBombError):
        raise CatwarpError(f"{path} cannot be read as an image. Save it as PNG or JPEG.") from None


def calibrate(*, ruler_cm: float | None = None, test_only: bool = False) -> dict[str, Any]:
    """Match a rectangle to a bank card, or to `ruler_cm` on a ruler, and store this screen's width.

    Returns the calibration with a self-test: refresh rate, dropped frames and keyboard backend.
    """
    if ruler_cm is not None:
        check_range("The length on the ruler", ruler_cm, 5, 50)
    display = _display()
    with display.open_window() as window:
        result = {"pixels": window.pixels, "date": now()} | window.self_test()
        if test_only:
            return result
        target = (ruler_cm, 1.0) if ruler_cm else CARD_CM
        thing = f"{ruler_cm:g} cm on a ruler" if ruler_cm else "a bank card held against the screen"
        try:
            matched = window.match_rectangle(thing, target[1] / target[0])
        except Stopped:
            raise CatwarpError("Calibration was cancelled, and nothing was stored.") from None
    result["width_cm"] = round(result["pixels"][0] * target[0] / matched, 2)
    check_range("The matched screen's width in cm", result["width_cm"], *PLAUSIBLE_WIDTH_CM)
    machine.remember("calibration", result)
    return result
