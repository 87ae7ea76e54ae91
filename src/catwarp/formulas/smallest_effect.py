"""Whether the data rule out the smallest effect that would be of interest."""

import re
from collections.abc import Collection, Mapping

import numpy as np

from catwarp.errors import CatwarpError, unknown
from catwarp.files.tables.cells import NUMBER

RULED_OUT, NOT_RULED_OUT = "ruled out", "not ruled out"


def smallest_effects(given: Mapping[str, object] | None, outcomes: Collection[str]) -> dict[str, float]:
    """Check a user's smallest effect of interest for each outcome. Its sign does not matter."""
    found = {}
    for name, value in (given or {}).items():
        if name not in outcomes:
            raise CatwarpError(
                f"--smallest-effect must be about what a formula explains. {unknown('outcome', name, outcomes)}"
            )
        text = str(value).replace(",", ".")
        if not re.fullmatch(NUMBER, text) or not 0 < abs(float(text)) < np.inf:
            raise CatwarpError(f"The smallest effect {name}={value} must be a number other than 0.")
        found[name] = abs(float(text))
    return found


def equivalence(low: float, high: float, smallest: float | None) -> str:
    """Whether an interval lies between minus and plus the smallest effect. It is empty if there is none."""
    if smallest is None:
        return ""
    return RULED_OUT if -smallest < low and high < smallest else NOT_RULED_OUT
