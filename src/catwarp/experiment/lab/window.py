"""The PsychoPy window: flipping it, showing pages, and waiting for keys and clicks."""

import math
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyglet
from psychopy import logging, visual

from catwarp.design.presentation.languages import in_language
from catwarp.design.presentation.pages import BACK, NEXT, Button, Page
from catwarp.design.presentation.session_pages import stop_page
from catwarp.design.presentation.text import Text
from catwarp.design.presentation.timeline import Colours
from catwarp.errors import CatwarpError
from catwarp.experiment.lab.controls import ButtonRows, Control, Mouse
from catwarp.experiment.lab.key_names import KeyPress
from catwarp.experiment.lab.keyboard import Key, Keyboard, open_keyboard
from catwarp.experiment.lab.lettering import start_qt
from catwarp.experiment.lab.painter import Draw, Painter, together
from catwarp.experiment.lab.refresh import measure_refresh
from catwarp.experiment.screen import Stopped
from catwarp.stimuli.shapes import BUTTON_ROOM, Rectangle

REPAINT_SECONDS = 0.25  # in case another window has passed over this one
ARROW_STEPS = {"right": 1, "left": -1, "up": 10, "down": -10}  # in pixels
DOUBLE_TAP_SECONDS = 0.5  # for which a new page ignores clicks, and the keys that turn pages
PROGRESS_BAR = 0.008  # its thickness, as a share of the window's height


@contextmanager
def open_window(screen: int, text: Text | None = None, colours: Colours | None = None) -> Iterator["LabWindow"]:
    """Open a full-screen window with its keyboard. Screens are counted from 1."""
    logging.console.setLevel(logging.ERROR)
    start_qt()
    _check_screen(screen)
    keyboard = open_keyboard()
    try:
        win = visual.Window(fullscr=True, screen=screen - 1, units="height", allowGUI=False, checkTiming=False)
    except Exception as error:
        raise CatwarpError(f"PsychoPy cannot open a window ({error}). Check the graphics driver.") from error
    try:
        keyboard.watch(win.winHandle)
        yield LabWindow(win, keyboard, Painter(win, text or in_language(Text(), "en"), (colours or Colours()).palette))
    finally:
        win.close()


def _check_screen(number: int) -> None:
    """Refuse a screen that does not exist. PsychoPy would fall back to the first."""
    screens = pyglet.canvas.get_display().get_screens()
    if 1 <= number <= len(screens):
        return
    found = ", ".join(f"{place} ({each.width}×{each.height})" for place, each in enumerate(screens, start=1))
    raise CatwarpError(f"There is no screen {number}. Connect it, or give --screen one of these: {found}.")


class Illustration(NamedTuple):
    """Examples above a page's words."""

    height: int  # in pixels
    paint: Callable[[int], None]  # around this height


class LabWindow:
    def __init__(self, win: Any, keyboard: Keyboard, painter: Painter) -> None:
        self.win = win
        self.keyboard = keyboard
        self.mouse = Mouse(win)
        self.painter = painter
        self.width, self.height = painter.width, painter.height  # in pixels
        self.has_mouse = False  # whether the session counts on one, so that pages show their buttons
        self.progress: float | None = None
        self._revealed = 0.0
        self._presses: deque[KeyPress] = deque()
        self.refresh = measure_refresh(self.flip, 20)
        self.frame_seconds = self.refresh.frame_seconds

    @property
    def pixels(self) -> list[int]:
        return [self.width, self.height]

    def use(self, text: Text, colours: Colours) -> None:
        """Show whatever follows with a design's words and colours."""
        self.painter = Painter(self.win, text, colours.palette)

    def flip(self) -> float:
        if self.progress is not None:
            thickness = round(PROGRESS_BAR * self.height)
            track = Rectangle(-(self.width // 2), self.height // 2 - thickness, self.width, thickness, 0.1)
            self.painter.paint([track, track._replace(width=round(self.progress * self.width), shade=0.45)])
        self.win.flip()
        return time.perf_counter()

    def reveal(self) -> float:
        """Flip, and time key presses and clicks from that moment."""
        self.win.callOnFlip(self.keyboard.start_clock)
        self._revealed = self.flip()
        self._presses.clear()
        return self._revealed

    def wait_for(
        self, keys: Sequence[str], draw: Draw, until: float = math.inf, controls: Sequence[Control] = ()
    ) -> Key | None:
        """The first of `keys` to go down after `reveal`, or be clicked. `until` is on the clock of `flip`."""
        painted = time.perf_counter()
        while True:
            now = time.perf_counter()  # before asking, so that even after a stall the keys are asked once more
            for click in self.clicks_on(controls):
                return click
            self._presses.extend(self.keyboard.presses())
            while self._presses:
                press = self._presses.popleft()
                if press.rt >= 0 and (name := press.name_among(keys)):
                    return Key(name, press.rt)
            if now >= until:
                return None
            if now - painted > REPAINT_SECONDS and until - now > REPAINT_SECONDS:
                draw()
                painted = self.flip()
            time.sleep(0.001)

    def clicks_on(self, controls: Sequence[Control]) -> list[Key]:
        clicks = [click for click in self.mouse.clicks() if click.moment >= self._revealed] if controls else []
        return [
            Key(control.key, click.moment - self._revealed, clicked=True)
            for click in clicks
            for control in controls
            if control.contains(click.x, click.y)
        ]

    def wait_for_deliberate(
        self,
        keys: Sequence[str],
        draw: Draw,
        until: float = math.inf,
        controls: Sequence[Control] = (),
        guards_all: bool = False,
    ) -> str:
        """The same for a page, on which the second half of a double tap or click is passed over. It may return ""."""
        self.mouse.show(bool(controls) and self.has_mouse)
        page_turners = keys if guards_all else ("space", "return", *self.painter.text.yes_and_no)
        while key := self.wait_for(keys, draw, until, controls):
            if key.rt >= DOUBLE_TAP_SECONDS or not (key.clicked or key.name in page_turners):
                return key.name
        return ""

    def ask(self, page: Page, illustration: Illustration | None = None) -> str:
        """Show a page until one of its keys is pressed. It returns "" once its end has shown for its seconds."""
        # Without a mouse, the button for going back is still the only sign that one can.
        shown = [button for button in page.buttons if self.has_mouse or button.key == BACK]
        headroom = illustration.height if illustration else 0
        screenfuls, middle = self.painter.screenfuls(page, headroom, BUTTON_ROOM if shown else 0)
        if illustration:
            screenfuls[0] = together(screenfuls[0], partial(illustration.paint, round(middle)))
        ways_out = (self.painter.text.yes_and_no[1], "escape", BACK)  # which need no reading to the end
        read_on = [Button(NEXT, self.painter.text.button_labels.next)] if self.has_mouse else []
        place = 0
        while True:
            steps = {"up": -1} if place and "up" not in page.keys else {}
            if place == len(screenfuls) - 1:
                key = self._show(screenfuls[place], [*page.keys, *steps], shown, page)
            else:
                steps[NEXT] = 1
                keys = [*(key for key in page.keys if key in ways_out), *steps]
                buttons = [button for button in shown if button.key in ways_out] + read_on
                key = self._show(screenfuls[place], keys, buttons, page._replace(seconds=math.inf))
            if key not in steps:
                return key
            place += steps[key]

    def _show(self, words: Draw, keys: Sequence[str], buttons: Sequence[Button], page: Page) -> str:
        rows = ButtonRows(self.painter, buttons)
        draw = together(words, rows.draw)
        draw()
        return self.wait_for_deliberate(keys, draw, self.reveal() + page.seconds, rows.controls, page.takes_trial_keys)

    def ask_unless_stopped(self, page: Page, illustration: Illustration | None = None) -> str:
        """The same, but Escape asks whether to stop, unless it is one of the page's keys."""
        while True:
            key = self.ask(page._replace(keys=[*page.keys, "escape"]), illustration)
            if key != "escape" or "escape" in page.keys:
                return key
            self.confirm_quit()

    def confirm_quit(self) -> None:
        page = stop_page(self.painter.text)
        if self.ask(page) == page.keys[0]:
            raise Stopped("quit")

    def question_frame(self, heading: str, hint: str) -> Draw:
        """The words above and below a question's answer."""
        return together(self.painter.words(heading, y=0.36, room=0.23), self.painter.words(hint, y=-0.365, room=0.085))

    def match_rectangle(self, thing: str, aspect: float) -> int:
        """The width in pixels to which the user adjusts a rectangle."""
        prompt = self.painter.words(
            f"Make the rectangle as wide as {thing}.\nUp and down: large steps. Left and right: small steps.\n"
            "Enter stores it; Escape cancels.",
            y=0.38,
            room=0.2,
        )
        width = self.width // 5
        self.keyboard.start_clock()
        while True:
            height = round(width * aspect)
            prompt()
            self.painter.paint([Rectangle(-(width // 2), -(height // 2), width, height)])
            self.flip()
            for press in self.keyboard.presses():
                if press.rt < 0:
                    continue
                if press.label == "escape":
                    raise Stopped("quit")
                if press.label == "return":
                    return width
                width = int(np.clip(width + ARROW_STEPS.get(press.label, 0), 20, self.width))
            time.sleep(0.01)
