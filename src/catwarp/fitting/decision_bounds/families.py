"""The families of decision bound, and what a bound predicts.

A point is a stimulus, with a value on each dimension. A term is a product of dimensions: () is the constant, (0,) the
first dimension, and (0, 1) the first times the second.
"""

from collections.abc import Sequence
from itertools import combinations, combinations_with_replacement
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

Term = tuple[int, ...]
Factor = tuple[Term, ...]
Form = tuple[Factor, ...]

GUESS = "guess"
BIASED_GUESS = "biased_guess"
RULE = "rule"
CONJUNCTION = "conjunction"
LINEAR = "linear"
QUADRATIC = "quadratic"
CONSTANT: Term = ()


class Family(NamedTuple):
    name: str
    kind: str
    forms: list[Form]  # only a conjunction of three or more dimensions has several: one for each pair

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
    columns = np.ones((len(points), len(factor)))
    for column, term in enumerate(factor):
        for dimension in term:
            columns[:, column] *= points[:, dimension]
    return columns


def standardised(points: np.ndarray, by: np.ndarray | None = None) -> np.ndarray:
    """In SDs from the mean of `by`, or else of these points. Fits then do not depend on the units."""
    by = points if by is None else by
    varies = np.ptp(by, axis=0) > 0
    return np.where(varies, points - by.mean(axis=0), 0) / np.where(varies, by.std(axis=0), 1)


class Bound(NamedTuple):
    """The chance of `response` is Π Φ(z). Each factor's z is its weights times its terms of a standardised point."""

    factors: Form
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
