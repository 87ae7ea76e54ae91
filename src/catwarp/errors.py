"""What catwarp raises when the user can put things right."""

from collections.abc import Iterable
from difflib import get_close_matches


class CatwarpError(Exception):
    """A mistake in the input. The message names the value, the cause and the remedy."""


class CatwarpWarning(UserWarning):
    """The work went on, but the user should know how."""


def unknown(kind: str, name: object, valid: Iterable[str]) -> str:
    """A message for a name that does not exist, with the nearest and the valid ones."""
    names = list(valid)
    by_case = {each.casefold(): each for each in names}
    nearest = get_close_matches(str(name).casefold(), by_case, n=1)
    hint = f" Did you mean {by_case[nearest[0]]!r}?" if nearest else ""
    listed = ", ".join(names[:20]) + (", …" if len(names) > 20 else "")
    return f"Unknown {kind} {str(name)[:60]!r}.{hint} Choose from: {listed or '(none)'}."


def check_range(name: str, value: float, low: float, high: float) -> None:
    if not low <= value <= high:
        raise CatwarpError(f"{name} is {value}, but must be from {low:,} to {high:,}.")
