"""The differences in medians between two cells that differ in one factor."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any

import numpy as np

from catwarp.analyses.infer.estimates import Estimates
from catwarp.analyses.infer.people import Participant
from catwarp.analyses.infer.verdicts import Effect, judge
from catwarp.formulas.predictors import Predictors

COLUMNS = [
    *("model", "parameter", "condition", "against", "difference", "low", "high"),
    *("p_higher", "paired", "verdict", "confounded_with", "mc_error"),
]


def contrast_effects(estimates: Estimates, predictors: Predictors) -> list[Effect]:
    levels = predictors.cells.to_dict("index")
    contrasts = []
    for parameter in dict.fromkeys(column.parameter for column in estimates.columns):
        for against, column in combinations([each for each in estimates.columns if each.parameter == parameter], 2):
            cells, name = (column.axis.condition, against.axis.condition), column.axis.name
            factor, *others = (each for each in predictors.levels if levels[cells[0]][each] != levels[cells[1]][each])
            if not others:
                question = name if factor in estimates.population.asked.get(name, ()) else None
                differences = column.median - against.median, column.between_bounds - against.between_bounds
                contrasts.append(Effect(cells, question, [column, against], *differences))
    return contrasts


def contrast_rows(
    contrasts: Sequence[Effect], estimates: Estimates, participants: Sequence[Participant]
) -> Iterator[dict[str, Any]]:
    cells_of_each = [{standing.cell for standing in each.standings.values()} for each in participants]
    for judged in judge(contrasts, estimates):
        axis, against = (column.axis for column in judged.effect.columns)
        n_in_both = sum({axis.condition, against.condition} <= own for own in cells_of_each)
        yield judged.findings(estimates) | {
            "condition": axis.condition,
            "against": against.condition,
            "difference": np.median(judged.effect.draws),
            "paired": n_in_both if axis.parts == against.parts else 0,  # or else their z do not correspond
        }


def contrast_draws(contrasts: Sequence[Effect]) -> dict[str, np.ndarray]:
    asked = (each for each in contrasts if each.question is not None)
    return {" - ".join(column.name for column in each.columns): each.draws for each in asked}
