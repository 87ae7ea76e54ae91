"""The PsychoPy window. Sizes are worked out in real pixels and drawn in units of the window's height."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
from psychopy import logging, visual

from catwarp.design.design import Text
from catwarp.errors import CatwarpError
from catwarp.experiment.lab.fonts import font_for
from catwarp.experiment.lab.keyboard import Key, Keyboard
from catwarp.experiment.screen import Stopped
from catwarp.stimuli.shapes import Picture, Rectangle, Shape

LETTER_HEIGHT = 0.035
REPAINT_SECONDS = 0.25  # in case another window has passed over this one
QUIT_QUESTION = "Stop the session?\n\nPress Y to stop, or N to go on."
ARROW_STEPS = {"right": 1, "left": -1, "up": 10, "down": -10}  # in pixels

Draw = Callable[[], None]  # draws something for the next flip


@contextmanager
def open_window(text: Text | None = None) -> Iterator["Window"]:
    logging.console.setLevel(logging.ERROR)
    keyboard = Keyboard()
    try:
        win = visual.Window(fullscr=True, color="white", units="height", allowGUI=False, checkTiming=False)
    except Exception as error:
        raise CatwarpError(f"PsychoPy cannot open a window ({error}). Check the graphics driver.") from error
    try:
        yield Window(win, keyboard, text or Text())
    finally:
        win.close()


class Window:
    """Text, shapes and waiting."""

    def __init__(self, win: Any, keyboard: Keyboard, text: Text) -> None:
        win.mouseVisible = False
        self.win = win
        self.keyboard = keyboard
        self.text = text
        self.width, self.height = (int(side) for side in win.size)  # in pixels
        self.box = visual.Rect(win, lineColor=None, lineWidth=0, interpolate=False, autoLog=False)
        self.frame_seconds = float(np.median(self.frame_intervals(20)))

    @property
    def pixels(self) -> list[int]:
        return [self.width, self.height]

    def frame_intervals(self, count: int) -> np.ndarray:
        return np.diff([self.flip() for _ in range(count + 1)])

    def flip(self) -> float:
        self.win.flip()
        return time.perf_counter()

    def reveal(self) -> float:
        """Flip, and time key presses from that moment."""
        self.win.callOnFlip(self.keyboard.start_clock)
        return self.flip()

    def words(self, text: str, y: float = 0, room: float = 0.9) -> Draw:
        """Text that shrinks until it fits in `room`, a share of the window's height."""
        font, _ = font_for(text, self.text.font)
        letter_height = LETTER_HEIGHT
        while True:
            stimulus = visual.TextStim(
                self.win,
                text,
                pos=(0, y),
                height=letter_height,
                wrapWidth=min(1.2, 0.9 * self.width / self.height),
                font=font,
                languageStyle=self.text.direction,
                color="black",
                autoLog=False,
            )
            if stimulus.boundingBox[1] <= room * self.win.clientSize[1] or letter_height < 0.01:
                return stimulus.draw
            letter_height *= 0.85

    def shapes(self, shapes: Sequence[Shape]) -> Draw:
        """For shapes in pixels. Pictures are loaded now, so that drawing them is quick."""
        parts = [self._prepared(shape) for shape in shapes]

        def draw() -> None:
            for part in parts:
                part()

        return draw

    def _prepared(self, shape: Shape) -> Draw:
        if isinstance(shape, Picture):
            image = visual.ImageStim(self.win, str(shape.file), units="height", interpolate=True, autoLog=False)
            image.size = image.size * (shape.longer_side / self.height) / max(image.size)
            return image.draw
        return partial(self._paint, shape)

    def _paint(self, rectangle: Rectangle) -> None:
        # With an odd number of pixels the window's centre is in the middle of one.
        x = rectangle.left + rectangle.width / 2 + self.width % 2 / 2
        y = rectangle.bottom + rectangle.height / 2 + self.height % 2 / 2
        self.box.size = np.array([rectangle.width, rectangle.height]) / self.height
        self.box.pos = np.array([x, y]) / self.height
        self.box.fillColor = [1 - 2 * rectangle.shade] * 3
        self.box.draw()

    def wait_for(self, keys: Sequence[str], draw: Draw, seconds: float = math.inf) -> Key | None:
        """The first of `keys` to go down after `reveal`."""
        start = painted = time.perf_counter()
        while time.perf_counter() - start < seconds:
            for key in self.keyboard.presses():
                if key.name in keys and key.rt >= 0:
                    return key
            if time.perf_counter() - painted > REPAINT_SECONDS:
                draw()
                painted = self.flip()
            time.sleep(0.001)
        return None

    def ask(self, draw: Draw, keys: Sequence[str], seconds: float = math.inf) -> str:
        draw()
        self.reveal()
        key = self.wait_for(keys, draw, seconds)
        return key.name if key else ""

    def confirm_quit(self) -> None:
        if self.ask(self.words(QUIT_QUESTION), ["y", "n"]) == "y":
            raise Stopped("quit")

    def match_rectangle(self, thing: str, aspect: float) -> int:
        """The width in pixels to which the user adjusts a rectangle."""
        prompt = self.words(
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
            self._paint(Rectangle(-(width // 2), -(height // 2), width, height))
            self.flip()
            for key in self.keyboard.presses():
                if key.rt < 0:
                    continue
                if key.name == "escape":
                    raise Stopped("quit")
                if key.name in ("return", "enter"):
                    return width
                width = int(np.clip(width + ARROW_STEPS.get(key.name, 0), 20, self.width))
            time.sleep(0.01)
