"""Arithmetic that the processor can do on several numbers at once, for the inner loops of compiled learners."""

import math

import numpy as np
from numba import njit

from catwarp.models.compiler import OPTIONS

LN2_HIGH, LN2_LOW = 0.693145751953125, 1.4286068203094173e-06  # ln 2 in two parts; the first multiplies exactly
TAYLOR = tuple(1 / math.factorial(n) for n in range(12, -1, -1))


@njit(fastmath={"contract"}, forceinline=True, **OPTIONS)
def exp(x: float) -> float:
    """For x ≤ 0, to 15 digits and never below e^−700. A call to `math.exp` would keep a loop to one at a time."""
    x = max(x, -700.0)
    twos = np.int32(x * (1 / math.log(2)) - 0.5)
    rest, series = x - twos * LN2_HIGH - twos * LN2_LOW, 0.0
    for coefficient in TAYLOR:
        series = series * rest + coefficient
    return series * np.int64((twos + 1023) << 52).view(np.float64)


@njit(fastmath=True, **OPTIONS)
def smallest(values: np.ndarray) -> float:
    least = 1e300
    for place in range(len(values)):
        least = values[place] if values[place] < least else least
    return least


@njit(fastmath={"reassoc", "nsz"}, **OPTIONS)
def sum_where(values: np.ndarray, labels: np.ndarray, label: int) -> float:
    total = 0.0
    for place in range(len(values)):
        total += values[place] * (labels[place] == label)
    return total
