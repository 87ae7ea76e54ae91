"""The point estimate for any objective, with what a reader needs in order to trust it."""

from typing import Any, NamedTuple

import numpy as np

from catwarp.fitting.best_bias import WithBestBias, can_solve_for_bias
from catwarp.fitting.intervals import expected_interval_evaluations, profile_intervals
from catwarp.fitting.objective import Objective
from catwarp.fitting.optimiser import Best, Loss, expected_evaluations, minimise
from catwarp.fitting.options import FitOptions
from catwarp.fitting.parameter_space import column_names
from catwarp.plumbing.progress import Progress


class PointEstimate(NamedTuple):
    x: np.ndarray
    columns: dict[str, Any]  # of its row in fits.csv


def expected_work(objective: Objective, options: FitOptions) -> int:
    """About how often a whole fit works out the loss, with its folds and its intervals."""
    n_searched = objective.space.size - int(can_solve_for_bias(objective))
    work = (1 + options.folds) * expected_evaluations(n_searched, options.effort, objective.landscape)
    if options.intervals:
        work += expected_interval_evaluations(objective.space, objective.landscape)
    return work


def best_point(objective: Objective, options: FitOptions, progress: Progress) -> Best:
    def search(loss: Loss, size: int) -> Best:
        return minimise(_counted(loss, progress), size, options.seed, options.effort, objective.landscape)

    if not can_solve_for_bias(objective):
        return search(objective.loss, objective.space.size)
    with_best_bias = WithBestBias(objective)
    others = search(with_best_bias.loss, objective.space.size - 1)
    x = with_best_bias.completed(others.x)
    return Best(x, objective.loss(x), others.gap, (*others.algorithms, "Newton's method for the bias"))


def estimate(objective: Objective, options: FitOptions, progress: Progress) -> PointEstimate:
    space = objective.space
    best = best_point(objective, options, progress)
    columns = {
        **space.all_columns(best.x),
        **objective.measures(best.x),
        "n_parameters": space.size,
        "converged": best.converged,
        "search_gap": best.gap,
        "searched_by": ", ".join(best.algorithms),
        "at_bound": " ".join(space.columns_at_bounds(best.x)),
        "no_effect": ", ".join(_without_effect(objective, best)),
        "error": "",
    }
    if options.intervals and space.size:
        loss = _counted(objective.loss, progress)
        columns |= profile_intervals(loss, space, objective.landscape, best, options.seed)
    return PointEstimate(best.x, columns)


def _counted(loss: Loss, progress: Progress) -> Loss:
    def counted_loss(x: np.ndarray) -> float:
        progress.advance()
        return loss(x)

    return counted_loss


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
