"""What a session needs of a screen and keyboard. `lab/trial_screen.py` provides it with PsychoPy."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

from catwarp.data.records import ScreenRecord


class Stopped(BaseException):
    """The session ends early. Its argument says how: quit, terminated or declined."""


class Press(NamedTuple):
    """A response with its timing. The fields are columns of the trial table."""

    key: str
    rt: float
    onset: float
    feedback_before: float | None
    blank_before: float
    dropped_frames: int
    interrupted: int


class Screen(Protocol):
    """Every method raises `Stopped` if Escape is pressed and confirmed."""

    description: ScreenRecord

    def page(self, text: str, keys: Sequence[str], seconds: float = ...) -> str:
        """Show text until one of `keys` is pressed, and return it."""

    def present(self, item: int) -> Press:
        """Let the feedback and the blank run out, then show the item until it is answered."""

    def acknowledge(self, feedback: str) -> None:
        """Replace the item at once with the feedback, or with the blank. Does not wait."""

    def take_text(self, prompt: str, text: str, keep: Callable[[str], None]) -> None:
        """Let the participant type on from `text`, and pass every change to `keep`."""
