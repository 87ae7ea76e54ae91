"""The `Screen` that a person sees in the lab, with the timing of each trial."""

import math
import time
from collections.abc import Callable, Sequence

from catwarp.data.records import ScreenRecord
from catwarp.design.design import Design
from catwarp.design.presentation import feedback_text, item_shapes, response_keys
from catwarp.experiment.lab.keyboard import BACKEND
from catwarp.experiment.lab.text_entry import TextEntry
from catwarp.experiment.lab.window import Window
from catwarp.experiment.screen import Press


class TrialScreen:
    def __init__(self, window: Window, design: Design, width_cm: float, calibrated: str | None) -> None:
        self.window = window
        self.timing = design.timing
        self.keys = response_keys(design)
        self.description = ScreenRecord(
            pixels=window.pixels,
            width_cm=width_cm,
            calibrated=calibrated,
            refresh_hz=round(1 / window.frame_seconds, 1),
            keyboard=BACKEND,
        )
        # All is prepared beforehand, so that no trial waits for it.
        self.stimuli = [window.shapes(shapes) for shapes in item_shapes(design, window.width / width_cm)]
        texts = [feedback_text(design, name, is_correct) for name in design.categories for is_correct in (False, True)]
        self.messages = {text: window.words(text) for text in texts if text}

        self.started = time.perf_counter()
        self.feedback_since: float | None = None
        self.blank_since: float | None = None
        self.dropped_frames = 0  # since the last response

    def page(self, text: str, keys: Sequence[str], seconds: float = math.inf) -> str:
        self._end_feedback()
        self.blank_since = None
        draw = self.window.words(text)
        while True:
            key = self.window.ask(draw, [*keys, "escape"], seconds)
            if key != "escape" or "escape" in keys:
                return key
            self._confirm_quit()

    def present(self, item: int) -> Press:
        feedback_before = self._end_feedback()
        draw = self.stimuli[item]
        interrupted = 0
        while True:
            blank_since = self.blank_since or self.window.flip()
            due = blank_since + self.timing.blank
            draw()
            escaped = self._hold(due)
            if escaped:
                self.window.win.clearBuffer()
                self._confirm_quit()
                continue
            onset = self.window.reveal()
            self._count_lateness(due, onset)
            key = self.window.wait_for([*self.keys, "escape"], draw)
            if key and key.name != "escape":
                break
            interrupted = 1
            self._confirm_quit()
        press = Press(
            key=key.name,
            rt=key.rt,
            onset=onset - self.started,
            feedback_before=feedback_before,
            blank_before=onset - blank_since,
            dropped_frames=self.dropped_frames,
            interrupted=interrupted,
        )
        self.dropped_frames = 0
        self.blank_since = None
        return press

    def acknowledge(self, feedback: str) -> None:
        if feedback:
            self.messages[feedback]()
            self.feedback_since = self.window.flip()
        else:
            self.blank_since = self.window.flip()

    def take_text(self, prompt: str, text: str, keep: Callable[[str], None]) -> None:
        self._end_feedback()
        TextEntry(self.window, text, keep).run(prompt)

    def _end_feedback(self) -> float | None:
        """Let any feedback run out. Returns how long it showed."""
        if self.feedback_since is None:
            return None
        due = self.feedback_since + self.timing.feedback
        escaped = self._hold(due)
        self.blank_since = self.window.flip()
        shown_for = self.blank_since - self.feedback_since
        self.feedback_since = None
        self._count_lateness(due, self.blank_since)
        if escaped:
            self._confirm_quit()
        return shown_for

    def _hold(self, until: float) -> bool:
        """Wait for the last half frame before `until`. Returns whether Escape was pressed meanwhile."""
        escaped = False
        while (seconds_left := until - self.window.frame_seconds / 2 - time.perf_counter()) > 0:
            has_time_for_keys = seconds_left > 0.02
            if has_time_for_keys and any(key.name == "escape" for key in self.window.keyboard.presses()):
                escaped = True
            time.sleep(0.001 if seconds_left > 0.002 else 0)
        return escaped

    def _count_lateness(self, due: float, shown: float) -> None:
        self.dropped_frames += max(0, round((shown - due) / self.window.frame_seconds))

    def _confirm_quit(self) -> None:
        self.window.confirm_quit()
        self.blank_since = None
