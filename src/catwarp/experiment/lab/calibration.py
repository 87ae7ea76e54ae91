"""How wide this screen really is, and whether it keeps time."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import Any, NotRequired, TypedDict

from catwarp.data.checks.timing_faults import NO_VSYNC
from catwarp.data.records import now
from catwarp.data.session_record import ScreenRecord
from catwarp.design.design import Design
from catwarp.design.presentation.pages import Page
from catwarp.errors import CatwarpError, check_range
from catwarp.experiment import machine
from catwarp.experiment.lab.psychopy_import import import_psychopy
from catwarp.experiment.lab.readiness import check_images_and_letters, check_room
from catwarp.experiment.lab.refresh import Refresh, measure_refresh
from catwarp.experiment.screen import Screen, Stopped

CARD_CM = (8.56, 5.398)  # ISO/IEC 7810 ID-1
PLAUSIBLE_WIDTH_CM = (10, 250)
FRAMES_TESTED = 300
MOST_DROPPED = 3  # of those frames
KEYS_TESTED = {"space": "the space bar", "y": "Y", "n": "N"}  # which every session needs
KEY_SECONDS = 20


class Calibration(TypedDict):
    """What `calibrate` measured. It is a plain dict, which has `width_cm` unless only the self-test was run."""

    screen: int
    pixels: list[int]
    date: str
    refresh_hz: float
    vsync: bool
    frames: int
    dropped_frames: int
    keyboard: str
    problems: list[str]
    width_cm: NotRequired[float]


def calibrate(*, ruler_cm: float | None = None, test_only: bool = False, screen: int = 1) -> Calibration:
    """Test this screen's timing, let the user match a rectangle to a bank card, and store the screen's width.

    Args:
        ruler_cm: Match this length on a ruler in place of a bank card.
        test_only: Test the timing, ask for three keys to test the keyboard, and store nothing.
        screen: Which monitor, counted from 1. Sessions then use it too.

    Returns:
        A dict with `screen`, `pixels`, `date`, `refresh_hz`, `vsync`, `frames`, `dropped_frames`, `keyboard` and
        `width_cm`. Its list of `problems` is empty if the computer is fit for sessions.

    Example:
        >>> calibration = catwarp.calibrate(ruler_cm=20)
        >>> width_cm, problems = calibration["width_cm"], calibration["problems"]
    """
    if test_only and ruler_cm is not None:
        raise CatwarpError("--test-only measures no length. Leave out --ruler-cm.")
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

    with open_window(screen) as window:
        refresh = measure_refresh(window.flip, FRAMES_TESTED)
        calibration = Calibration(
            screen=screen,
            pixels=window.pixels,
            date=now(),
            refresh_hz=refresh.hz,
            vsync=refresh.vsync,
            frames=FRAMES_TESTED,
            dropped_frames=refresh.dropped_frames,
            keyboard=BACKEND,
            problems=_timing_problems(refresh),
        )
        if test_only:
            calibration["problems"] += _keyboard_problems(window.ask)
            return calibration
        try:
            matched_pixels = window.match_rectangle(thing, thing_height / thing_width)
        except Stopped:
            raise CatwarpError("Calibration was cancelled, and nothing was stored.") from None
    calibration["width_cm"] = round(window.width * thing_width / matched_pixels, 2)
    check_range("The matched screen's width in cm", calibration["width_cm"], *PLAUSIBLE_WIDTH_CM)
    machine.remember("calibration", dict(calibration))
    return calibration


def _timing_problems(refresh: Refresh) -> list[str]:
    if not refresh.vsync:
        return [NO_VSYNC]
    if refresh.dropped_frames > MOST_DROPPED:
        return [f"{refresh.dropped_frames} of {FRAMES_TESTED} frames were late. Close other programs, and try again."]
    return []


def _keyboard_problems(ask: Callable[[Page], str]) -> list[str]:
    for key, label in KEYS_TESTED.items():
        if ask(Page(f"To test the keyboard, press {label}.", [key, "escape"], seconds=KEY_SECONDS)) != key:
            return [f"no press of {label} arrived. Check the keyboard, and on macOS the Input Monitoring permission."]
    return []


def calibrated_screen(
    width_cm: float | None, screen: int | None = None, tasks: Sequence[Design] = (), sitting: ExitStack | None = None
) -> Callable[[Design], AbstractContextManager[Screen]]:
    """A function that opens the real window for a design. The width and screen are the calibration's, unless given.

    The designs of a person's `tasks` are all checked before the first. Given a `sitting`, the window stays open from
    one design to the next, until that ends.
    """
    kept: list[Callable[[Design], Screen]] = []

    @contextmanager
    def open_screen(design: Design) -> Iterator[Screen]:
        with ExitStack() as own:
            if not (kept and sitting):
                kept[:] = [(sitting or own).enter_context(_open_window(width_cm, screen, [design, *tasks]))]
            yield kept[0](design)

    return open_screen


@contextmanager
def _open_window(
    width_cm: float | None, screen: int | None, designs: Sequence[Design]
) -> Iterator[Callable[[Design], Screen]]:
    stored = {}
    if width_cm is None:
        stored = _stored_calibration(screen)
        width_cm = stored.get("width_cm", 0)
    if screen is None:
        screen = machine.recall("calibration").get("screen", 1)
    check_range("The screen's width in cm", width_cm, *PLAUSIBLE_WIDTH_CM)
    for design in designs:
        check_images_and_letters(design)
    import_psychopy()
    from catwarp.experiment.lab.keyboard import BACKEND
    from catwarp.experiment.lab.trial_screen import TrialScreen
    from catwarp.experiment.lab.window import open_window

    with open_window(screen, designs[0].wording, designs[0].colours) as window:
        if stored and stored.get("pixels") != window.pixels:
            raise CatwarpError(
                f"The screen was calibrated at {stored.get('pixels')} pixels but now has {window.pixels},"
                " so sizes would be wrong. Restore the resolution, or run `catwarp calibrate`."
            )
        description = ScreenRecord(
            pixels=window.pixels,
            width_cm=width_cm,
            calibrated=stored.get("date"),
            refresh_hz=window.refresh.hz,
            vsync=window.refresh.vsync,
            keyboard=BACKEND,
            number=screen,
        )
        for design in designs:
            check_room(design, description)

        def screen_for(design: Design) -> Screen:
            window.use(design.wording, design.colours)
            return TrialScreen(window, design, description)

        yield screen_for


def _stored_calibration(screen: int | None) -> dict[str, Any]:
    stored = machine.recall("calibration")
    if not stored:
        raise CatwarpError("This screen is not calibrated. Run `catwarp calibrate`, or give --screen-width-cm.")
    if screen not in (None, stored.get("screen", 1)):
        raise CatwarpError(
            f"The calibration is for screen {stored.get('screen', 1)}. Run `catwarp calibrate --screen {screen}`, or"
            " give --screen-width-cm."
        )
    return stored
