"""Shows how far long work has come."""

import sys
from collections.abc import Iterable, Iterator
from typing import TypeVar

from rich.console import Console
from rich.progress import track

Step = TypeVar("Step")
QUIET_SECONDS = 5  # work that is over by then prints nothing in a log


def with_progress(steps: Iterable[Step], total: int, label: str) -> Iterator[Step]:
    """A bar on a terminal; in a log, a line for each tenth."""
    console = Console(stderr=True)
    if console.is_terminal or console.is_jupyter:
        yield from track(steps, label, total, console=console, transient=True)
        return
    started = console.get_time()
    for done, step in enumerate(steps, start=1):
        yield step
        completes_a_tenth = 10 * done // total > 10 * (done - 1) // total
        if completes_a_tenth and console.get_time() - started > QUIET_SECONDS:
            print(f"{label}: {done} of {total}", file=sys.stderr, flush=True)
