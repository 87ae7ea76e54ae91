"""A formula's terms in a parameter's own units.

The regression is linear in z, whose unit depends on the bounds. So each draw's typical person is worked out for every
row of the design, and those values are regressed on the terms again. For a parameter that is always above 0, their
logarithms are, so that its terms are ratios, and two factors that each halve it do not interact.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from catwarp.analyses.infer.estimates import EstimatedColumn, Estimates
from catwarp.analyses.infer.population import Population
from catwarp.analyses.infer.question import Question, is_in_ratios
from catwarp.analyses.infer.verdicts import Effect, judge
from catwarp.behaviour.estimate import Estimate
from catwarp.estimation.parameters.space import column_names
from catwarp.estimation.sampling.scale import values_at
from catwarp.formulas.formula import term_name
from catwarp.formulas.smallest_effect import equivalence

LOG_RATIO, DIFFERENCE = "log ratio", "difference"
COLUMNS = [
    *("model", "parameter", "term", "estimate", "low", "high", "unit", "standard_step"),
    *("p_higher", "verdict", "confounded_with", "smallest_effect", "equivalence", "mc_error"),
]


def term_effects(
    population: Population, u: np.ndarray, columns: Sequence[EstimatedColumn], question: Question
) -> list[Effect]:
    """Each coefficient of each parameter. A share that only some conditions have may have none."""
    effects = []
    for parameter, draws in _regressed(population, u, question).items():
        own = [column for column in columns if column.parameter == parameter]
        name = own[0].axis.name
        for place, coefficient in enumerate(question.predictors.coefficients, start=1):
            term = term_name(coefficient.term)
            asked = (name, term) if term in population.asked.get(name, ()) else None
            effects.append(Effect(coefficient, asked, own, *draws[place]))
    return effects


def _regressed(population: Population, u: np.ndarray, question: Question) -> dict[str, np.ndarray]:
    """For each parameter, its coefficients as (predictor, in its own unit or between its bounds, draw)."""
    matrix, balanced = question.predictors.matrix(), question.predictors.balanced_matrix()
    rows = {(each.condition, matrix[row].tobytes()): row for row, each in enumerate(question.sequences)}
    products: dict[str, Any] = defaultdict(float)
    squares: dict[str, Any] = defaultdict(float)
    for (condition, _), row in sorted(rows.items()):
        z = population.normals(u, population.place(condition, balanced[row])).mean
        axes = [axis for axis in population.space.axes if axis.condition == condition]
        for axis, own in zip(axes, np.split(z, np.cumsum([axis.size for axis in axes]), axis=1), strict=False):
            in_ratios = is_in_ratios(population.space.model, axis)
            for parameter, values in zip(column_names(axis.name, axis.parts), values_at(axis, own).T, strict=True):
                both = np.log(values) if in_ratios else values, axis.position(values)
                products[parameter] += np.outer(balanced[row], both)
                squares[parameter] += np.outer(balanced[row], balanced[row])
    to_coefficients, *_ = np.linalg.lstsq(matrix, balanced)
    return {
        parameter: (to_coefficients @ np.linalg.solve(own, products[parameter])).reshape(-1, 2, len(u))
        for parameter, own in squares.items()
        if np.linalg.matrix_rank(own) == len(own)
    }


def term_rows(
    terms: Sequence[Effect], estimates: Estimates, question: Question, smallest: Mapping[str, float]
) -> Iterator[dict[str, Any]]:
    for judged in judge(terms, estimates):
        coefficient, axis = judged.effect.of_what, judged.effect.column.axis
        step = question.predictors.standard_step(coefficient.term)
        least = smallest.get(axis.name) if judged.effect.question else None
        yield judged.findings(estimates) | {
            "term": coefficient.name,
            "estimate": np.median(judged.effect.draws),
            "unit": LOG_RATIO if is_in_ratios(estimates.population.space.model, axis) else DIFFERENCE,
            "standard_step": step,
            "smallest_effect": least or np.nan,
            "equivalence": equivalence(step * judged.low, step * judged.high, least),
        }


def for_reading(row: Any) -> Estimate:
    """A row's estimate and interval as a ratio or a difference, for a standard deviation of any covariate."""
    values = row.standard_step * np.array([row.estimate, row.low, row.high])
    return Estimate(*(np.exp(values) if row.unit == LOG_RATIO else values))


def term_draws(terms: Sequence[Effect]) -> dict[str, np.ndarray]:
    return {f"{each.column.parameter} ~ {each.of_what.name}": each.draws for each in terms if each.question}
