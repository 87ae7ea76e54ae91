"""The PsychoPy window. Sizes are worked out in real pixels and drawn in units of the window's height."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from psychopy import logging, visual
from pyglet.window import key as symbols

from catwarp.design.design import Design
from catwarp.design.design_parts import Text
from catwarp.errors import CatwarpError
from catwarp.experiment.lab.fonts import font_for
from catwarp.experiment.lab.keyboard import BACKEND, Key, Keyboard
from catwarp.experiment.screen import Press, Stopped
from catwarp.stimuli.geometry import Rectangle, in_pixels

LETTER_HEIGHT = 0.035
MAX_CHARACTERS = 5000
QUIT_QUESTION = "Stop the session?\n\nPress Y to stop, or N to go on."
Draw = Callable[[], None]


@contextmanager
def open_window(text: Text | None = None) -> Iterator["Window"]:
    logging.console.setLevel(logging.ERROR)
    keyboard = Keyboard()
    try:
        # The size is only a wish: a full-screen window takes the screen's.
        win = visual.Window(fullscr=True, color="white", units="height", allowGUI=False, checkTiming=False)
    except Exception as error:
        raise CatwarpError(f"PsychoPy cannot open a window ({error}). Check the graphics driver.") from error
    try:
        yield Window(win, keyboard, text or Text())
    finally:
        win.close()


class Window:
    """Text, rectangles and waiting."""

    def __init__(self, win: Any, keyboard: Keyboard, text: Text) -> None:
        self.win, self.keyboard, self.text = win, keyboard, text
        win.mouseVisible = False
        self.pixels = [int(side) for side in win.size]
        self.box = visual.Rect(win, lineColor=None, lineWidth=0, interpolate=False, autoLog=False)
        self.frame = float(np.median(self._frame_intervals(20)))

    def _frame_intervals(self, count: int) -> np.ndarray:
        return np.diff([self.flip() for _ in range(count + 1)])

    def self_test(self) -> dict[str, Any]:
        intervals = self._frame_intervals(300)
        return {
            "refresh_hz": round(1 / float(np.median(intervals)), 1),
            "frames": len(intervals),
            "dropped_frames": int(np.sum(intervals > 1.5 * np.median(intervals))),
            "keyboard": BACKEND,
        }

    def flip(self) -> float:
        self.win.flip()
        return time.perf_counter()

    def words(self, text: str, y: float = 0, room: float = 0.9) -> Draw:
        """Text that shrinks until it fits in `room`, a share of the window's height."""
        height, (font, _) = LETTER_HEIGHT, font_for(text, self.text.font)
        while True:
            look = {"font": font, "languageStyle": self.text.direction, "color": "black", "autoLog": False}
            width = min(1.2, 0.9 * self.pixels[0] / self.pixels[1])
            stim = visual.TextStim(self.win, text, pos=(0, y), height=height, wrapWidth=width, **look)
            if stim.boundingBox[1] <= room * self.win.clientSize[1] or height < 0.01:
                return stim.draw
            height *= 0.85

    def paint(self, parts: Sequence[Rectangle]) -> None:
        # With an odd number of pixels the centre is in the middle of one.
        shift_x, shift_y = (side % 2 / 2 for side in self.pixels)
        for left, bottom, width, height, shade in parts:
            self.box.size = np.array([width, height]) / self.pixels[1]
            self.box.pos = np.array([left + width / 2 + shift_x, bottom + height / 2 + shift_y]) / self.pixels[1]
            self.box.fillColor = [1 - 2 * shade] * 3
            self.box.draw()

    def reveal(self) -> float:
        """Flip, and time key presses from that moment."""
        self.win.callOnFlip(self.keyboard.start_clock)
        return self.flip()

    def wait_for(self, keys: Sequence[str], draw: Draw, seconds: float = math.inf) -> Key | None:
        """The first of `keys` to go down after `reveal`."""
        painted = start = time.perf_counter()
        while time.perf_counter() - start < seconds:
            for key in self.keyboard.presses():
                if key.name in keys and key.rt >= 0:
                    return key
            if time.perf_counter() - painted > 0.25:  # in case another window has passed over this one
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
        steps, width = {"right": 1, "left": -1, "up": 10, "down": -10}, self.pixels[0] // 5
        text = f"Make the rectangle as wide as {thing}.\nUp and down: large steps. Left and right: small steps.\n"
        prompt = self.words(text + "Enter stores it; Escape cancels.", y=0.38, room=0.2)

        def draw() -> None:
            prompt()
            height = round(width * aspect)
            self.paint([Rectangle(-(width // 2), -(height // 2), width, height)])

        self.keyboard.start_clock()
        while True:
            draw()
            self.flip()
            for key in self.keyboard.presses():
                if key.rt >= 0 and key.name == "escape":
                    raise Stopped("quit")
                if key.rt >= 0 and key.name in ("return", "enter"):
                    return width
                width = int(np.clip(width + steps.get(key.name, 0) * (key.rt >= 0), 20, self.pixels[0]))
            time.sleep(0.01)


class TrialScreen:
    """The `Screen` that a person sees."""

    def __init__(self, window: Window, design: Design, width_cm: float, calibrated: str | None) -> None:
        self.window, self.design, self.pixels_per_cm = window, design, window.pixels[0] / width_cm
        self.description = {"pixels": window.pixels, "width_cm": width_cm, "calibrated": calibrated}
        self.description |= {"refresh_hz": round(1 / window.frame, 1), "keyboard": BACKEND}
        self.stimuli = [self._prepared(item) for item in range(len(design.items))]
        self.messages = {text: window.words(text) for pair in design.feedback_texts.values() for text in pair if text}
        self.messages[""] = lambda: None
        self.started = time.perf_counter()
        self.feedback_since: float | None = None
        self.blank_since: float | None = None
        self.dropped = 0

    def _prepared(self, item: int) -> Draw:
        stimulus = self.design.stimulus(item)
        if not isinstance(stimulus, Path):
            parts = in_pixels(stimulus, self.pixels_per_cm)
            return lambda: self.window.paint(parts)
        image = visual.ImageStim(self.window.win, str(stimulus), units="height", interpolate=True, autoLog=False)
        longer_side = self.design.stimuli.image_size_cm * self.pixels_per_cm / self.window.pixels[1]
        image.size = image.size * longer_side / max(image.size)
        return image.draw

    def _hold(self, until: float) -> bool:
        """Wait for the last half frame before `until`. Returns whether Escape was pressed meanwhile."""
        escaped = False
        while (left := until - self.window.frame / 2 - time.perf_counter()) > 0:
            if left > 0.02:
                escaped |= any(key.name == "escape" for key in self.window.keyboard.presses())
            time.sleep(0.001 if left > 0.002 else 0)
        return escaped

    def _count_lateness(self, due: float, shown: float) -> None:
        self.dropped += max(0, round((shown - due) / self.window.frame))

    def _end_feedback(self) -> float | None:
        """Returns how long the feedback showed."""
        if self.feedback_since is None:
            return None
        since, due = self.feedback_since, self.feedback_since + self.design.timing.feedback
        escaped = self._hold(due)
        self.feedback_since, self.blank_since = None, self.window.flip()
        self._count_lateness(due, self.blank_since)
        shown_for = self.blank_since - since
        if escaped:
            self._confirm_quit()
        return shown_for

    def _confirm_quit(self) -> None:
        self.window.confirm_quit()
        self.blank_since = None

    def page(self, text: str, keys: Sequence[str], seconds: float = math.inf) -> str:
        self._end_feedback()
        draw, self.blank_since = self.window.words(text), None
        while (key := self.window.ask(draw, [*keys, "escape"], seconds)) == "escape" and key not in keys:
            self._confirm_quit()
        return key

    def present(self, item: int) -> Press:
        feedback_before, interrupted, draw = self._end_feedback(), 0, self.stimuli[item]
        while True:
            since = self.blank_since or self.window.flip()
            due = since + self.design.timing.blank
            draw()
            if self._hold(due):
                self.window.win.clearBuffer()
            else:
                onset = self.window.reveal()
                self._count_lateness(due, onset)
                key = self.window.wait_for([*self.design.response_keys, "escape"], draw)
                if key and key.name != "escape":
                    dropped, self.dropped, self.blank_since = self.dropped, 0, None
                    return Press(*key, onset - self.started, feedback_before, onset - since, dropped, interrupted)
                interrupted = 1
            self._confirm_quit()

    def acknowledge(self, feedback: str) -> None:
        self.messages[feedback]()
        if feedback:
            self.feedback_since = self.window.flip()
        else:
            self.blank_since = self.window.flip()

    def take_text(self, prompt: str, text: str, keep: Callable[[str], None]) -> None:
        """Text comes from the window system, which knows layouts and dead keys; the keyboard knows only keys."""
        self._end_feedback()
        question, events = self.window.words(prompt, y=0.35, room=0.25), list[str]()

        def on_key_press(symbol: int, modifiers: int) -> None:
            if symbol in (symbols.RETURN, symbols.NUM_ENTER) and modifiers & symbols.MOD_CTRL:
                events.append("finish")
            elif symbol == symbols.ESCAPE:
                events.append("escape")

        def on_text_motion(motion: int) -> None:
            events.extend(["erase"] * (motion == symbols.MOTION_BACKSPACE))

        self.window.flip()  # so that the last response is not typed
        handle = self.window.win.winHandle
        handle.push_handlers(on_text=events.extend, on_key_press=on_key_press, on_text_motion=on_text_motion)
        try:
            event, shown, answer = "", None, question
            while event != "finish":
                if text != shown:
                    keep(text)
                    shown, answer = text, self.window.words(text + "|", y=-0.13, room=0.65)
                question()
                answer()
                self.window.flip()
                time.sleep(0.01)
                while events and (event := events.pop(0)) != "finish":
                    if event == "escape":
                        keep(text)
                        self._confirm_quit()
                        self.window.flip()
                        events.clear()
                    elif event == "erase":
                        text = text[:-1]
                    elif len(text) < MAX_CHARACTERS:
                        text += event.replace("\r", "\n")
            keep(text)
        finally:
            handle.pop_handlers()
