"""Random numbers that depend only on what they are for.

Each is a pure function of (seed, participant, purpose, trial, draw), so resuming a session, the size of
a batch and the number of workers never change a result. Any change to these numbers would stop stored sessions from
resuming. The generator is Philox4x32-10 (Salmon, Moraes, Dror & Shaw, 2011); NumPy has only its 64-bit form, which
numba cannot call.
"""

import secrets

import numpy as np

from catwarp.computing.jit import cached_njit
from catwarp.errors import check_range

# The purposes. A new one goes at the end.
ORDER, RESPONSES, FEEDBACK, LEARNER, ROSTER = range(5)
ITEMS, PROTOTYPES, WORDS, LINES, JITTER, SPLITTING, CATEGORY_ORDER, RESAMPLING = range(5, 13)
REPEATS = 13
WITHHOLDING, QUERIES, COMPLETIONS, ATTENTION = range(14, 18)
TASK_ORDER, TASK_ITEMS = range(18, 20)
MAX_SEED = 10**15 - 1  # a spreadsheet keeps 15 digits

LOW_HALF = 0xFFFFFFFF


@cached_njit(inline="always")
def philox(key: int, counter: tuple[int, int, int, int]) -> tuple[int, int, int, int]:
    """Four random 32-bit words. A product may wrap round, which leaves its 64 bits as they should be."""
    key_low = key & LOW_HALF
    key_high = (key >> 32) & LOW_HALF
    a, b, c, d = counter
    for _ in range(10):
        product_a = 0xD2511F53 * (a & LOW_HALF)
        product_c = 0xCD9E8D57 * (c & LOW_HALF)
        a = ((product_c >> 32) & LOW_HALF) ^ b ^ key_low
        b = product_c & LOW_HALF
        c = ((product_a >> 32) & LOW_HALF) ^ d ^ key_high
        d = product_a & LOW_HALF
        key_low = (key_low + 0x9E3779B9) & LOW_HALF
        key_high = (key_high + 0xBB67AE85) & LOW_HALF
    return a, b, c, d


@cached_njit(inline="always")
def uniform(seed: int, participant: int, purpose: int, trial: int, draw: int) -> float:
    """A number strictly between 0 and 1."""
    words = philox(seed, (participant, purpose, trial, draw))
    bits_52 = (words[0] << 20) | (words[1] >> 12)
    return (bits_52 + 0.5) * 2.0**-52


@cached_njit()
def uniform_table(seed: int, participant: int, purpose: int, trials: np.ndarray, draws: np.ndarray) -> np.ndarray:
    """One participant's uniform numbers for these trials and draws, as (trial, draw)."""
    numbers = np.empty((len(trials), len(draws)))
    for row in range(len(trials)):
        for column in range(len(draws)):
            numbers[row, column] = uniform(seed, participant, purpose, trials[row], draws[column])
    return numbers


@cached_njit()
def _uniforms(
    seed: int, purpose: int, participant_numbers: np.ndarray, trials_done: np.ndarray, length: int
) -> np.ndarray:
    """A uniform number for each participant's next `length` trials, as (participant, trial)."""
    size = len(participant_numbers) * length
    participant = np.empty(size, np.int64)
    trial = np.empty(size, np.int64)
    for row in range(len(participant_numbers)):
        for place in range(length):
            participant[row * length + place] = participant_numbers[row]
            trial[row * length + place] = trials_done[row] + place + 1
    numbers = np.empty(size)
    for n in range(size):  # one flat loop lets the processor do several at once
        numbers[n] = uniform(seed, participant[n], purpose, trial[n], 0)
    return numbers.reshape(len(participant_numbers), length)


@cached_njit()
def shuffled(
    pool: np.ndarray, shuffles: int, seed: int, purpose: int, participant_numbers: np.ndarray, trials_done: np.ndarray
) -> np.ndarray:
    """For each participant, `shuffles` fresh orders of `pool`, end to end (Fisher–Yates, inside out)."""
    numbers = _uniforms(seed, purpose, participant_numbers, trials_done, shuffles * len(pool))
    order = np.empty(numbers.shape, np.int64)
    for row in range(len(participant_numbers)):
        for start in range(0, shuffles * len(pool), len(pool)):
            for place in range(len(pool)):
                other = int(numbers[row, start + place] * (place + 1))
                order[row, start + place] = order[row, start + other]
                order[row, start + other] = pool[place]
    return order


@cached_njit()
def sampled(
    chances: np.ndarray, seed: int, purpose: int, participant_numbers: np.ndarray, trials_done: np.ndarray
) -> np.ndarray:
    """One category for each participant and trial, from `chances` of shape (participant, trial, category)."""
    n_participants, n_trials, n_categories = chances.shape
    remainder = _uniforms(seed, purpose, participant_numbers, trials_done, n_trials)
    choice = np.zeros(remainder.shape, np.int64)
    for category in range(n_categories - 1):  # the choice is the number of cumulative chances that the number passes
        for row in range(n_participants):
            for trial in range(n_trials):
                remainder[row, trial] -= chances[row, trial, category]
                choice[row, trial] += 1 if remainder[row, trial] >= 0 else 0
    return choice


def seed_of_task(seed: int, purpose: int, position: int) -> int:
    """A seed for one of a person's tasks, counted from 1. The first keeps the person's own."""
    return seed if position == 1 else int(MAX_SEED * uniform(seed, 0, purpose, position, 0))


def order_seed(seed: int, position: int) -> int:
    """The seed of all that differs from trial to trial. So a later task can have the same items in a fresh order."""
    return seed_of_task(seed, TASK_ORDER, position)


def fresh_seeds(random: np.random.Generator, count: int) -> np.ndarray:
    return random.integers(MAX_SEED, size=count)


def checked_seed(seed: int | None) -> int:
    """The given seed, or a fresh one."""
    if seed is None:
        return secrets.randbelow(10**9)
    check_range("The seed", seed, 0, MAX_SEED)
    return int(seed)
