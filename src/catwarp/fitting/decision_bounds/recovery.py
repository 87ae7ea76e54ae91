"""How often each family is found again, in simulated participants who see the stimuli of real runs."""

from collections.abc import Sequence

import numpy as np

from catwarp.fitting.decision_bounds.families import (
    BIASED_GUESS,
    CONJUNCTION,
    GUESS,
    Bound,
    Family,
    columns_of,
)
from catwarp.fitting.decision_bounds.probit import normal_cdf
from catwarp.fitting.decision_bounds.search import Criterion, Stimuli, best_of, fit_families

USUAL_CONSISTENCY = 0.85  # where nobody follows a bound
BIASES = 0.6, 0.8  # how often a biased guesser gives the favoured response
SHARES_PASSING = 0.3, 0.7  # of the stimuli, on the far side of a bound
SHARES_PASSING_EACH = 0.5, 0.75  # the same for each criterion of a conjunction
STEEPNESSES = np.geomspace(0.05, 200, 60)


def winners(
    true: Family,
    families: Sequence[Family],
    stimuli: Sequence[Stimuli],
    consistencies: Sequence[float],
    criterion: Criterion,
    seed: int,
    n: int,
) -> list[str]:
    """The best family for each of `n` participants of the true one. `stimuli` are those of real runs."""
    random = np.random.default_rng([seed, families.index(true)])
    found = []
    for _ in range(n):
        seen = stimuli[int(random.integers(len(stimuli)))]
        consistency = consistencies[int(random.integers(len(consistencies)))]
        p = _chances(true, seen.points, consistency, random)
        responses = (random.random(len(p)) < p).astype(np.int64)
        found.append(best_of(fit_families(families, seen, responses), criterion).family.name)
    return found


def _chances(family: Family, points: np.ndarray, consistency: float, random: np.random.Generator) -> np.ndarray:
    """Of the second category, for one participant."""
    if family.kind == GUESS:
        return np.full(len(points), 0.5)
    if family.kind == BIASED_GUESS:
        bias = random.uniform(*BIASES)
        return np.full(len(points), random.choice([bias, 1 - bias]))
    z = np.array(_placed_at_random(family, points, random).z(points))
    steepened = STEEPNESSES[:, None, None] * z
    p = normal_cdf(steepened.ravel()).reshape(steepened.shape).prod(axis=1)  # (steepness, point)
    consistencies = np.maximum(p, 1 - p).mean(axis=1)
    # A very noisy conjunction is merely a bias, and so looks consistent again. Only the steeper ones will do.
    noisiest = consistencies.argmin()
    chosen = p[noisiest + np.abs(consistencies[noisiest:] - consistency).argmin()]
    return chosen if random.random() < 0.5 else 1 - chosen


def _placed_at_random(family: Family, points: np.ndarray, random: np.random.Generator) -> Bound:
    factors = family.forms[random.integers(len(family.forms))]
    weights = []
    for _, *terms in factors:  # the first term is the constant
        direction = random.normal(size=len(terms))
        direction /= np.linalg.norm(direction)
        passing = random.uniform(*(SHARES_PASSING_EACH if family.kind == CONJUNCTION else SHARES_PASSING))
        cut = _cut(columns_of(tuple(terms), points) @ direction, passing)
        weights.append(np.array([-cut, *direction]))
    return Bound(factors, tuple(weights))


def _cut(values: np.ndarray, passing: float) -> float:
    """Midway between two values, so that about this share lies above it and none lies on it."""
    distinct, counts = np.unique(values.round(9), return_counts=True)
    if len(distinct) == 1:
        return float(distinct[0])
    shares_above = 1 - counts.cumsum()[:-1] / len(values)
    place = np.abs(shares_above - passing).argmin()
    return float(distinct[place : place + 2].mean())
