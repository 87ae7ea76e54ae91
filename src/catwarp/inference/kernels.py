"""The inner loops of reweighting. They take most of a sampler's time, so they are compiled, and in single precision.

A point's log weight under a draw is the sum of the draw's `factors` (draw, term) times its `terms` (term, point).
"""

import numpy as np
from numba import njit

from catwarp.plumbing.jit import cached_njit

NEGLIGIBLE = -40  # a log weight. The product of two such weights still fits in single precision
LEAST_QUICK_SUM = np.exp(NEGLIGIBLE + 15)  # far more than all negligible weights together
LEAST_COVER = np.exp(-10)  # weights sum to about 1, unless the points come nowhere near the population
BLOCK = 512  # points, whose terms stay in the processor's fastest memory while all draws use them
TERMS_AT_ONCE = 6  # their number must be a multiple of this
OPTIONS = {"fastmath": True, "error_model": "numpy"}
single = np.float32
# Fast maths rounds as the compiler likes. A function that stays apart exists in several copies, and which of them runs
# depends on what was in numba's cache. So these become part of their callers.
inner = njit(forceinline=True, **OPTIONS)


@inner
def _weight(log_weight: np.float32) -> np.float32:
    """e^x to four digits, as 2^n times a short series; or 0 if it is negligible."""
    twos = min(max(log_weight, single(NEGLIGIBLE)), single(-NEGLIGIBLE)) * single(1.442695)
    n = np.floor(twos)
    rest = twos - n
    series = single(1) + rest * (single(0.695121) + rest * (single(0.227634) + rest * single(0.077075)))
    weight = np.int32(single(series).view(np.int32) + np.int32(np.int32(n) << np.int32(23))).view(single)
    return weight if log_weight > single(NEGLIGIBLE) else single(0)


@inner
def _fill_log_weights(factors: np.ndarray, terms: np.ndarray, start: int, log_weights: np.ndarray) -> None:
    """Under one draw, of the points from `start` on."""
    log_weights[:] = 0
    for first in range(0, len(factors), TERMS_AT_ONCE):
        for point in range(len(log_weights)):
            total = log_weights[point]
            for term in range(TERMS_AT_ONCE):
                row, column = np.uint64(first + term), np.uint64(start + point)  # unsigned, so never from the end
                total += factors[row] * terms[row, column]
            log_weights[point] = total


@cached_njit(**OPTIONS)
def log_mean_likelihood(
    factors: np.ndarray, terms: np.ndarray, likelihood: np.ndarray, log_likelihood: np.ndarray
) -> np.ndarray:
    """For each draw. The points' likelihoods are relative to the highest."""
    of_likelihood, of_weights, of_squares = _quick_sums(factors, terms, likelihood)
    log_sums = np.empty(len(factors))
    log_weights = np.empty(len(likelihood), single)
    for draw in range(len(factors)):
        if of_likelihood[draw] > LEAST_QUICK_SUM:
            log_sums[draw] = np.log(of_likelihood[draw])
        else:  # the person is far from this population, and what the quick sums neglect is all that there is
            _fill_log_weights(factors[draw], terms, 0, log_weights)
            log_sums[draw] = _make_weights(log_weights + log_likelihood)
    of_weights += LEAST_COVER
    return log_sums - np.log(of_weights) + log_discount(of_squares / of_weights**2)


@cached_njit(fastmath=False, error_model="numpy")  # it stays apart, because Python calls it too
def log_discount(concentration: np.ndarray) -> np.ndarray:
    """For a population whose weight rests on one or two points. `concentration` is 1 over their effective number.

    Many points were put where the person fits well, so a lone one flatters the population, and chains would seek out
    such places. With 20 effective points, this takes only 0.0025 from the log-likelihood.
    """
    return np.log(np.maximum(1 - concentration**2, LEAST_COVER))


@inner
def _quick_sums(factors: np.ndarray, terms: np.ndarray, likelihood: np.ndarray) -> np.ndarray:
    """(sum, draw): of weight times likelihood, of the weights, and of their squares. Negligible ones are left out."""
    sums = np.zeros((3, len(factors)))
    for start in range(0, len(likelihood), BLOCK):
        in_block = likelihood[start : start + BLOCK]
        log_weights = np.empty(len(in_block), single)
        for draw in range(len(factors)):
            _fill_log_weights(factors[draw], terms, start, log_weights)
            of_likelihood = of_weights = of_squares = single(0)
            for point in range(len(in_block)):
                weight = _weight(log_weights[point])
                of_likelihood += weight * in_block[point]
                of_weights += weight
                of_squares += weight * weight
            sums[0, draw] += of_likelihood
            sums[1, draw] += of_weights
            sums[2, draw] += of_squares
    return sums


@inner
def _make_weights(values: np.ndarray) -> float:
    """Turn log weights into weights that sum to 1, in place. Returns the logarithm of what they summed to."""
    largest = _largest(values)
    total = single(0)
    for point in range(len(values)):
        values[point] = _weight(values[point] - largest)
        total += values[point]
    for point in range(len(values)):
        values[point] /= total
    return largest + np.log(total)


@inner
def _largest(values: np.ndarray) -> np.float32:
    """Only whole numbers are compared several at once. Floats' bits sort as they do, if negative ones' are flipped."""
    bits = values.view(np.int32)
    largest = np.int32(-(2**31))
    for point in range(len(bits)):
        largest = max(largest, np.int32(bits[point] ^ 0x7FFFFFFF if bits[point] < 0 else bits[point]))
    return np.int32(largest ^ 0x7FFFFFFF if largest < 0 else largest).view(single)


@cached_njit(**OPTIONS)
def normalised_weights(factors: np.ndarray, terms: np.ndarray) -> np.ndarray:
    """(draw, point)"""
    weights = np.empty((len(factors), terms.shape[1]), single)
    for draw in range(len(factors)):
        _fill_log_weights(factors[draw], terms, 0, weights[draw])
        _make_weights(weights[draw])
    return weights


@cached_njit(**OPTIONS)
def one_point_each(weights: np.ndarray, uniform: np.ndarray) -> np.ndarray:
    """For each row of weights, a point that is drawn by them."""
    chosen = np.zeros(len(weights), np.int64)
    for draw in range(len(weights)):
        left, start = uniform[draw], 0
        while start + BLOCK < weights.shape[1]:
            in_block = _sum(weights[draw, start : start + BLOCK])
            if in_block >= left:
                break
            left, start = left - in_block, start + BLOCK
        for point in range(start, weights.shape[1]):
            chosen[draw] = point
            left -= weights[draw, point]
            if left <= 0:
                break
        while weights[draw, chosen[draw]] == 0:  # only if rounding has carried it past the last point that counts
            chosen[draw] -= 1
    return chosen


@inner
def _sum(values: np.ndarray) -> np.float32:
    total = single(0)
    for point in range(len(values)):
        total += values[point]
    return total
