"""Arithmetic for the inner loops of compiled learners.

Most is written so that the processor can do it on several numbers at once. docs/performance.md says what this gains.
"""

import math

import numpy as np
from numba import njit

from catwarp.models.compiler import OPTIONS, helper

CEILING = 1e12  # large learning rates diverge; weights are kept within this, so that the numbers stay finite
LN2_HIGH = 0.693145751953125  # ln 2 in two parts, of which this one multiplies exactly
LN2_LOW = 1.4286068203094173e-06
TAYLOR = tuple((1 / math.factorial(n), 1 / math.factorial(n + 1)) for n in range(12, -1, -2))  # even and odd terms
ROUNDER = 1.5 * 2**52 + 1023  # adding this rounds a float to a whole n, and leaves n + 1023 in its last bits


@njit(fastmath={"contract"}, forceinline=True, **OPTIONS)
def exp(x: float) -> float:
    """For x ≤ 0, to 15 digits and never below e^−700. A call to `math.exp` would keep a loop to one at a time.

    e^x = 2^n · e^rest, where n is a whole number and the rest is small enough for a short Taylor series.
    """
    x = max(x, -700.0)
    rounded = np.float64(x * (1 / math.log(2)) + ROUNDER)
    n = rounded - ROUNDER
    rest = x - n * LN2_HIGH - n * LN2_LOW
    even = odd = 0.0  # summed apart, so that neither waits for the other
    for even_coefficient, odd_coefficient in TAYLOR:
        even = even * rest**2 + even_coefficient
        odd = odd * rest**2 + odd_coefficient
    two_to_the_n = np.int64(rounded.view(np.int64) << 52).view(np.float64)  # written straight into a float's exponent
    return (even + rest * odd) * two_to_the_n


@njit(**OPTIONS)
def smallest(values: np.ndarray) -> float:
    """Of values of 0 or more. Their bits sort as they do, and only whole numbers are compared several at once."""
    bits = values.view(np.int64)
    least = np.float64(1e300).view(np.int64)
    for place in range(len(bits)):
        least = min(least, bits[place])
    return np.int64(least).view(np.float64)


@njit(fastmath={"reassoc", "nsz"}, **OPTIONS)
def dot(first: np.ndarray, second: np.ndarray) -> float:
    summed = 0.0
    for place in range(len(first)):
        summed += first[place] * second[place]
    return summed


@njit(fastmath={"reassoc", "nsz"}, **OPTIONS)
def sum_where(values: np.ndarray, labels: np.ndarray, label: int) -> float:
    summed = 0.0
    for place in range(len(values)):
        summed += values[place] if labels[place] == label else 0.0
    return summed


@helper
def within(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


@helper
def softmax(values: np.ndarray) -> None:
    """In place, and never exactly 0."""
    largest = -np.inf
    for value in values:
        largest = max(largest, value)
    total = 0.0
    for place in range(len(values)):
        values[place] = math.exp(max(values[place] - largest, -100.0))
        total += values[place]
    for place in range(len(values)):
        values[place] /= total
