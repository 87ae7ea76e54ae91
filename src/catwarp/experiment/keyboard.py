"""Key presses with the time at which they went down."""

import os
import socket
import subprocess
import sys
from functools import cache
from typing import NamedTuple

from psychopy import logging
from psychopy.hardware import keyboard

from catwarp.errors import CatwarpError

# PsychoPy's default, ptb, crashes on Linux for anyone who is not root.
BACKEND = "iohub" if sys.platform == "linux" else "ptb"


class Key(NamedTuple):
    name: str
    rt: float


@cache
def _start_iohub() -> subprocess.Popen[bytes]:
    """Start iohub's server. Returns its guard, which must stay referenced while this process lives."""
    from psychopy.iohub import launchHubServer
    from psychopy.iohub.devices import Computer

    with socket.socket(type=socket.SOCK_DGRAM) as probe:  # on the usual port, another server might answer
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    terminal = os.dup(1)
    with open(os.devnull, "wb") as nowhere:  # the server inherits this, and warns of monitors that it does not use
        os.dup2(nowhere.fileno(), 1)
    try:
        launchHubServer(Keyboard={"use_keymap": "psychopy"}, udp_port=port)
    finally:
        os.dup2(terminal, 1)
        os.close(terminal)
    # After SIGKILL the server would hang about for ever. The guard's input closes however we die.
    guard = ["sh", "-c", 'read _; kill -9 "$0" 2>/dev/null', str(Computer.iohub_process_id)]
    return subprocess.Popen(guard, stdin=subprocess.PIPE, start_new_session=True)


class Keyboard:
    def __init__(self) -> None:
        if BACKEND == "iohub":
            _start_iohub()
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
