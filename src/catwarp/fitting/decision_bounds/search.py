"""The best bound of each family for some responses."""

from collections.abc import Sequence
from itertools import product
from typing import Literal, NamedTuple

import numpy as np

from catwarp.fitting.decision_bounds.families import Bound, Family, Form, columns_of
from catwarp.fitting.decision_bounds.probit import climb_from_each
from catwarp.fitting.objective import information_criteria

Criterion = Literal["bic", "aic"]

# A conjunction has several peaks. Each criterion starts this many SDs from the mean, on the side that it shuts out.
STARTING_CRITERIA = ((0.5, 0.5), (0.0, 1.5), (1.5, 0.0))
STARTING_SLOPE = 2.0
STEPS_IN_HEAT, FINALISTS = 8, 4  # every start climbs a little, and the highest go on
MAX_STEPS = 150
TIE = 1e-3  # in an information criterion


def _conjunction_starts() -> tuple[np.ndarray, np.ndarray]:
    """Either response, in each corner: that response, and (start, column) the weights."""
    responses, weights = [], []
    for response, signs, criteria in product((0, 1), product((-1, 1), repeat=2), STARTING_CRITERIA):
        responses.append(response)
        weights.append(STARTING_SLOPE * np.column_stack([criteria, signs]).ravel())
    return np.array(responses), np.array(weights)


STARTING_RESPONSES, STARTING_WEIGHTS = _conjunction_starts()


class Terms(NamedTuple):
    """Those of one form, at some stimuli."""

    columns: np.ndarray  # (term, trial), one factor after another
    factor_of_column: np.ndarray
    n_parameters: int  # those that these stimuli can tell apart


class Stimuli:
    """A run's standardised points. It keeps their terms, since many simulated participants see the same run."""

    def __init__(self, points: np.ndarray) -> None:
        self.points = points
        self._terms: dict[Form, Terms] = {}

    @property
    def identity(self) -> np.ndarray:
        """For `Workers`."""
        return self.points

    def terms(self, form: Form) -> Terms:
        if form not in self._terms:
            by_factor = [columns_of(factor, self.points) for factor in form]
            self._terms[form] = Terms(
                columns=np.hstack(by_factor).T.copy(),
                factor_of_column=np.repeat(range(len(form)), [len(factor) for factor in form]),
                n_parameters=sum(int(np.linalg.matrix_rank(columns)) for columns in by_factor),
            )
        return self._terms[form]


class Peak(NamedTuple):
    bound: Bound
    log_likelihood: float
    n_parameters: int


class BoundFit(NamedTuple):
    family: Family
    bound: Bound
    n_parameters: int
    measures: dict[str, float]  # log_likelihood, aic, bic and n_responses


def fit_families(families: Sequence[Family], stimuli: Stimuli, responses: np.ndarray) -> list[BoundFit]:
    """`responses` are 0 or 1."""
    fits = []
    for family in families:
        peaks = [_highest_peak(form, stimuli, responses) for form in family.forms]
        bound, log_likelihood, n_parameters = max(peaks, key=lambda peak: peak.log_likelihood)
        measures = information_criteria(log_likelihood, n_parameters, len(responses))
        fits.append(BoundFit(family, bound, n_parameters, measures))
    return fits


def best_of(fits: Sequence[BoundFit], criterion: Criterion) -> BoundFit:
    """A tie goes to the simpler family."""
    lowest = min(fit.measures[criterion] for fit in fits)
    return next(fit for fit in fits if fit.measures[criterion] <= lowest + TIE)


def _highest_peak(form: Form, stimuli: Stimuli, responses: np.ndarray) -> Peak:
    if not form:
        return Peak(Bound((), ()), len(responses) * np.log(0.5), 0)
    columns, factor_of_column, n_parameters = stimuli.terms(form)
    if len(form) == 1:  # a probit regression has one peak
        yeses, starts = np.array([1]), np.zeros((1, len(columns)))
    else:
        heat = STARTING_RESPONSES, STARTING_WEIGHTS, STEPS_IN_HEAT
        weights, heights = climb_from_each(columns, factor_of_column, responses, *heat)
        finalists = np.argsort(-heights, kind="stable")[:FINALISTS]
        yeses, starts = STARTING_RESPONSES[finalists], weights[finalists]
    weights, heights = climb_from_each(columns, factor_of_column, responses, yeses, starts, MAX_STEPS)
    best = heights.argmax()
    by_factor = tuple(weights[best].reshape(len(form), -1))  # a form's factors have equally many terms
    return Peak(Bound(form, by_factor, int(yeses[best])), float(heights[best]), n_parameters)
