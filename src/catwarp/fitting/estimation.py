"""The point estimate for any objective, with what a reader needs in order to trust it."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy import stats

from catwarp.fitting.objective import Objective
from catwarp.fitting.optimiser import Best, minimise, race
from catwarp.fitting.options import FitOptions
from catwarp.fitting.parameter_space import Axis, column_names

LOSS_WITHIN_INTERVAL = stats.chi2.ppf(0.95, df=1) / 2  # of −log L, above its minimum


class PointEstimate(NamedTuple):
    x: np.ndarray
    columns: dict[str, Any]  # of its row in fits.csv


def best_point(objective: Objective, options: FitOptions) -> Best:
    return minimise(objective.loss, objective.space.size, options.seed, options.effort, objective.is_rugged)


def estimate(objective: Objective, options: FitOptions) -> PointEstimate:
    space = objective.space
    best = best_point(objective, options)
    columns = {
        **space.all_columns(best.x),
        **objective.measures(best.x),
        "n_parameters": space.size,
        "converged": best.converged,
        "search_gap": best.gap,
        "at_bound": " ".join(space.columns_at_bounds(best.x)),
        "no_effect": ", ".join(_without_effect(objective, best)),
        "error": "",
    }
    if options.intervals:
        columns |= _profile_intervals(objective, best, options.seed)
    return PointEstimate(best.x, columns)


def _without_effect(objective: Objective, best: Best) -> list[str]:
    """The parameters that leave the loss as it is, wherever they and the others lie."""
    places = [best.x, np.full(len(best.x), 0.5), np.full(len(best.x), 0.1)]
    names = []
    for axis, own in objective.space.slices():
        if all(_is_flat(objective, x, along=own) for x in places):
            names += column_names(axis.name, condition=axis.condition)
    return names


def _is_flat(objective: Objective, x: np.ndarray, along: slice) -> bool:
    loss_before = objective.loss(x)
    moved = x.copy()
    for position in 0.0, 0.3, 1.0:
        moved[along] = position
        if abs(objective.loss(moved) - loss_before) > 1e-9:
            return False
    return True


def _profile_intervals(objective: Objective, best: Best, seed: int) -> dict[str, float]:
    """For a loss of −log L: how far each parameter can go, the others following, within χ²/2 of the best."""
    space = objective.space

    def pushed(x: np.ndarray, axis: Axis, column: str, direction: int) -> float:
        """Lowest where the column has gone as far as it can in that direction without leaving the interval."""
        position = axis.position(space.free_columns(x)[column])
        excess = objective.loss(x) - best.loss - LOSS_WITHIN_INTERVAL
        return -10 * direction * position + 100 * max(excess, 0)

    ends = {}
    for axis in space.axes:
        for column in axis.columns:
            for end, direction in ("low", -1), ("high", 1):
                loss = partial(pushed, axis=axis, column=column, direction=direction)
                furthest = race(loss, space.size, seed, start=best.x)
                ends[f"{column}_{end}"] = space.free_columns(furthest.x)[column]
    return ends
