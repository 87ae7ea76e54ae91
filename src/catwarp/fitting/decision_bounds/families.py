"""The families of decision bound, and the best bound of each for some responses.

A point is a stimulus, with a value on each dimension. A term is a product of dimensions: () is the constant, (0,) the
first dimension, and (0, 1) the first times the second.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations, combinations_with_replacement, product
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import ndtr

from catwarp.fitting.decision_bounds.probit import climb
from catwarp.fitting.objective import information_criteria

Term = tuple[int, ...]
Factor = tuple[Term, ...]
Criterion = Literal["bic", "aic"]

GUESS = "guess"
BIASED_GUESS = "biased_guess"
RULE = "rule"
CONJUNCTION = "conjunction"
LINEAR = "linear"
QUADRATIC = "quadratic"
CONSTANT: Term = ()
# A conjunction has several peaks. Each criterion starts this many SDs from the mean, on the side that it shuts out.
STARTING_CRITERIA = ((0.5, 0.5), (0.0, 1.5), (1.5, 0.0))
STARTING_SLOPE = 2.0
STEPS_IN_HEAT, FINALISTS = 8, 4  # every start climbs a little, and the highest go on
MAX_STEPS = 150
TIE = 1e-3  # in an information criterion


class Family(NamedTuple):
    name: str
    kind: str
    forms: list[tuple[Factor, ...]]  # only a conjunction of three or more dimensions has several: one for each pair

    @property
    def is_guessing(self) -> bool:
        return self.kind in (GUESS, BIASED_GUESS)


def families_for(dimensions: Sequence[str]) -> list[Family]:
    """The simplest first."""
    singles = [(i,) for i in range(len(dimensions))]
    products = list(combinations_with_replacement(range(len(dimensions)), 2))
    rules = [(CONSTANT, single) for single in singles]
    families = [Family(GUESS, GUESS, [()]), Family(BIASED_GUESS, BIASED_GUESS, [((CONSTANT,),)])]
    families += [Family(f"{RULE}_{name}", RULE, [(rule,)]) for name, rule in zip(dimensions, rules, strict=True)]
    if len(dimensions) > 1:
        families.append(Family(LINEAR, LINEAR, [((CONSTANT, *singles),)]))
        families.append(Family(CONJUNCTION, CONJUNCTION, list(combinations(rules, 2))))
    return [*families, Family(QUADRATIC, QUADRATIC, [((CONSTANT, *singles, *products),)])]


def columns_of(factor: Factor, points: np.ndarray) -> np.ndarray:
    """(point, term)"""
    return np.column_stack([points[:, list(term)].prod(axis=1) for term in factor])


def standardised(points: np.ndarray, by: np.ndarray | None = None) -> np.ndarray:
    """In SDs from the mean of `by`, or else of these points. Fits then do not depend on the units."""
    by = points if by is None else by
    varies = np.ptp(by, axis=0) > 0
    return np.where(varies, points - by.mean(axis=0), 0) / np.where(varies, by.std(axis=0), 1)


class Bound(NamedTuple):
    """The chance of `response` is Π Φ(z). Each factor's z is its weights times its terms of a standardised point."""

    factors: tuple[Factor, ...]
    weights: tuple[np.ndarray, ...]
    response: int = 1

    def z(self, points: np.ndarray) -> list[np.ndarray]:
        return [columns_of(factor, points) @ own for factor, own in zip(self.factors, self.weights, strict=True)]

    def p_second(self, points: np.ndarray) -> np.ndarray:
        """The chance of the second category at each standardised point."""
        if not self.factors:
            return np.full(len(points), 0.5)
        p = ndtr(self.z(points)).prod(axis=0)
        return p if self.response == 1 else 1 - p

    def consistency(self, points: np.ndarray) -> float:
        """How often it gives the response that it favours."""
        p = self.p_second(points)
        return float(np.maximum(p, 1 - p).mean())


class Peak(NamedTuple):
    bound: Bound
    log_likelihood: float


class BoundFit(NamedTuple):
    family: Family
    bound: Bound
    n_parameters: int  # those that these stimuli can tell apart
    measures: dict[str, float]  # log_likelihood, aic, bic and n_responses


def fit_families(families: Sequence[Family], points: np.ndarray, responses: np.ndarray) -> list[BoundFit]:
    """`points` are standardised, and `responses` are 0 or 1."""
    fits = []
    for family in families:
        bound, log_likelihood = max((_best_bound(form, points, responses) for form in family.forms), key=_height)
        n_parameters = sum(int(np.linalg.matrix_rank(columns_of(factor, points))) for factor in bound.factors)
        measures = information_criteria(log_likelihood, n_parameters, len(responses))
        fits.append(BoundFit(family, bound, n_parameters, measures))
    return fits


def best_of(fits: Sequence[BoundFit], criterion: Criterion) -> BoundFit:
    """A tie goes to the simpler family."""
    lowest = min(fit.measures[criterion] for fit in fits)
    return next(fit for fit in fits if fit.measures[criterion] <= lowest + TIE)


def _best_bound(factors: tuple[Factor, ...], points: np.ndarray, responses: np.ndarray) -> Peak:
    if not factors:
        return Peak(Bound((), ()), len(responses) * np.log(0.5))
    columns = np.hstack([columns_of(factor, points) for factor in factors])
    factor_of_column = np.repeat(range(len(factors)), [len(factor) for factor in factors])

    def climbed(start: Bound, steps: int) -> Peak:
        is_yes = responses == start.response
        weights, log_likelihood = climb(columns, factor_of_column, is_yes, np.concatenate(start.weights), steps)
        by_factor = tuple(weights[factor_of_column == factor] for factor in range(len(factors)))
        return Peak(Bound(factors, by_factor, start.response), log_likelihood)

    if len(factors) == 1:  # a probit regression has one peak
        return climbed(Bound(factors, (np.zeros(columns.shape[1]),)), MAX_STEPS)
    heat = sorted((climbed(start, STEPS_IN_HEAT) for start in _conjunctions(factors)), key=_height, reverse=True)
    return max((climbed(peak.bound, MAX_STEPS) for peak in heat[:FINALISTS]), key=_height)


def _conjunctions(factors: tuple[Factor, ...]) -> Iterator[Bound]:
    """Either response, in each corner."""
    for response, signs, criteria in product((0, 1), product((-1, 1), repeat=2), STARTING_CRITERIA):
        weights = STARTING_SLOPE * np.column_stack([criteria, signs])
        yield Bound(factors, tuple(weights), response)


def _height(peak: Peak) -> float:
    return peak.log_likelihood
