"""Key presses with the time at which they went down."""

import sys
from typing import NamedTuple

from psychopy import logging
from psychopy.hardware import keyboard

from catwarp.errors import CatwarpError

# PsychoPy's default, ptb, crashes on Linux for anyone who is not root.
BACKEND = "iohub" if sys.platform == "linux" else "ptb"


class Key(NamedTuple):
    name: str
    rt: float


class Keyboard:
    def __init__(self) -> None:
        self.device = keyboard.Keyboard(backend=BACKEND)
        if self.device.getBackend() != BACKEND:  # PsychoPy falls back to a broken one with only a warning
            raise CatwarpError(f"PsychoPy's {BACKEND} keyboard did not start. Install what the README lists.")
        self.seen: set[tuple[str, float]] = set()

    def start_clock(self) -> None:
        """Call on the flip. Presses from before it get a negative time, and so never count."""
        self.device.clock.reset()

    def presses(self) -> list[Key]:
        """New presses, oldest first, each once."""
        # Asking for keys that are down misses a quick tap; asking for released ones misses a held key.
        found = self.device.getKeys(waitRelease=False) + self.device.getKeys(waitRelease=True)
        fresh = []
        for key in sorted(found, key=lambda key: key.tDown):
            # iohub reports a release whose press it cannot find as a press without a time.
            if key.rt is not None and (key.name, key.tDown) not in self.seen:
                self.seen.add((key.name, key.tDown))
                fresh.append(Key(str(key.name).lower().removeprefix("num_"), key.tDown - self._onset()))
        return fresh

    def _onset(self) -> float:
        return self.device.clock.getLastResetTime() - logging.defaultClock.getLastResetTime()
