"""The point estimate for any objective, with what a reader needs in order to trust it."""

from typing import Any, NamedTuple

import numpy as np

from catwarp.estimation.evolution import Loss
from catwarp.estimation.optimiser import Best, Landscape, expected_evaluations, minimise, without_nan
from catwarp.fitting.best_bias import WithBestBias, can_solve_for_bias
from catwarp.fitting.intervals import expected_interval_evaluations, profile_intervals
from catwarp.fitting.objective import Objective
from catwarp.fitting.options import FitOptions
from catwarp.fitting.parameter_space import column_names
from catwarp.fitting.trial_objective import TrialObjective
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
    def search(loss: Loss, size: int, landscape: Landscape = objective.landscape) -> Best:
        return minimise(_counted(loss, progress), size, options.seed, options.effort, landscape)

    if isinstance(objective, TrialObjective) and objective.landscape == "noisy":
        return search(objective.noisy_loss, objective.space.size)
    if not can_solve_for_bias(objective):
        return search(objective.loss, objective.space.size)
    with_best_bias = WithBestBias(objective)
    others = search(with_best_bias.loss, objective.space.size - 1, "rugged")  # which needs fewer points
    algorithms = (*others.algorithms, "Newton's method for the bias")
    return others._replace(x=with_best_bias.completed(others.x), algorithms=algorithms)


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
    if best.n_failed:
        columns["failed_points"] = best.n_failed
    if options.intervals and space.size:
        loss = _counted(without_nan(objective.loss), progress)
        columns |= profile_intervals(loss, space, objective.landscape, best, options.seed)
    return PointEstimate(best.x, columns)


def _counted(loss: Loss, progress: Progress) -> Loss:
    def counted_loss(x: np.ndarray) -> np.ndarray:
        progress.advance(len(x))
        return loss(x)

    return counted_loss


def _without_effect(objective: Objective, best: Best) -> list[str]:
    """The parameters that leave the loss as it is, wherever they and the others lie."""
    places = np.array([best.x, np.full(len(best.x), 0.5), np.full(len(best.x), 0.1)])
    names = []
    for axis, own in objective.space.slices():
        x = np.tile(places, (4, 1, 1))
        x[1:, :, own] = np.reshape([0.0, 0.3, 1.0], (3, 1, 1))
        losses = objective.loss(x.reshape(-1, len(best.x))).reshape(4, -1)
        if np.all(np.abs(losses - losses[0]) <= 1e-9):
            names += column_names(axis.name, condition=axis.condition)
    return names
