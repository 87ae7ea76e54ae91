"""Random numbers that depend only on what they are for.

Each is a pure function of (seed, participant, stream, trial, draw), so resuming a session, the size of
a batch and the number of workers never change a result. The generator is Philox4x32-10 (Salmon, Moraes,
Dror & Shaw, 2011).
"""

import secrets

import numpy as np

from catwarp.errors import check_range
from catwarp.plumbing.jit import cached_njit

ORDER, RESPONSES, FEEDBACK, LEARNER, ROSTER = range(5)
LARGEST_SEED = 10**15 - 1  # a spreadsheet keeps 15 digits

_LOW, _HALF = np.uint64(0xFFFFFFFF), np.uint64(32)


@cached_njit(inline="always")
def philox(key: int, counter: tuple[int, int, int, int]) -> tuple[np.uint64, ...]:
    k0, k1 = np.uint64(key) & _LOW, np.uint64(key) >> _HALF
    a, b, c, d = np.uint64(counter[0]), np.uint64(counter[1]), np.uint64(counter[2]), np.uint64(counter[3])
    for _ in range(10):
        first, second = np.uint64(0xD2511F53) * a, np.uint64(0xCD9E8D57) * c
        a, b, c, d = (second >> _HALF) ^ b ^ k0, second & _LOW, (first >> _HALF) ^ d ^ k1, first & _LOW
        k0, k1 = (k0 + np.uint64(0x9E3779B9)) & _LOW, (k1 + np.uint64(0xBB67AE85)) & _LOW
    return a, b, c, d


@cached_njit(inline="always")
def uniform(seed: int, participant: int, stream: int, trial: int, draw: int) -> float:
    """A number strictly between 0 and 1."""
    words = philox(seed, (participant, stream, trial, draw))
    return (np.int64((words[0] << np.uint64(20)) | (words[1] >> np.uint64(12))) + 0.5) * 2.0**-52


@cached_njit()
def _uniforms(seed: int, stream: int, cohort: np.ndarray, trials_done: np.ndarray, length: int) -> np.ndarray:
    """A number for each participant's next `length` trials. One flat loop lets the processor do several at once."""
    counters, u = np.empty((2, len(cohort) * length), np.int64), np.empty(len(cohort) * length)
    for row in range(len(cohort)):
        for place in range(length):
            counters[0, row * length + place] = cohort[row]
            counters[1, row * length + place] = trials_done[row] + place + 1
    for n in range(len(u)):
        u[n] = uniform(seed, counters[0, n], stream, counters[1, n], 0)
    return u.reshape(len(cohort), length)


@cached_njit()
def shuffled(
    pool: np.ndarray, shuffles: int, seed: int, stream: int, cohort: np.ndarray, trials_done: np.ndarray
) -> np.ndarray:
    """For each participant, `shuffles` fresh orders of `pool`, end to end (Fisher-Yates, inside out)."""
    u = _uniforms(seed, stream, cohort, trials_done, shuffles * len(pool))
    order = np.empty(u.shape, np.int64)
    for row in range(len(cohort)):
        for start in range(0, order.shape[1], len(pool)):
            for place in range(len(pool)):
                other = int(u[row, start + place] * (place + 1))
                order[row, start + place] = order[row, start + other]
                order[row, start + other] = pool[place]
    return order


@cached_njit()
def sampled(chances: np.ndarray, seed: int, stream: int, cohort: np.ndarray, trials_done: np.ndarray) -> np.ndarray:
    """One category for each participant and trial, from `chances` of shape (participant, trial, category)."""
    left = _uniforms(seed, stream, cohort, trials_done, chances.shape[1])
    choice = np.zeros(left.shape, np.int64)
    for k in range(chances.shape[2] - 1):
        for row in range(chances.shape[0]):
            for place in range(chances.shape[1]):
                left[row, place] -= chances[row, place, k]
                choice[row, place] += left[row, place] >= 0
    return choice


def checked_seed(seed: int | None) -> int:
    """The given seed, or a fresh one."""
    if seed is None:
        return secrets.randbelow(10**9)
    check_range("The seed", seed, 0, LARGEST_SEED)
    return int(seed)
