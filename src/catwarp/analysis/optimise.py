"""Minimising a loss over the unit cube, without gradients, since several models are not smooth."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import optimize, stats

from catwarp.analysis.space import Space

Loss = Callable[[np.ndarray], float]
TOLERANCE = 0.002  # a restart that gains less than this has converged
CHI_SQUARED_95 = 3.841458820694124


class Best(NamedTuple):
    x: np.ndarray
    loss: float
    converged: bool


def minimise(loss: Loss, size: int, seed: int, effort: int = 1, start: np.ndarray | None = None) -> Best:
    """Differential evolution finds good areas; Nelder–Mead races from each, and restarts the winner until it stalls.

    Evolution is cut short, because on rugged likelihoods a population that has converged has lost its other peaks.
    """
    if not size:
        return Best(np.empty(0), loss(np.empty(0)), True)
    found = evolve(loss, size, seed, 40 * size * effort, effort, start)
    starts: list[np.ndarray] = []
    for x in found.population[np.argsort(found.population_energies, kind="stable")]:
        if len(starts) < 5 * size * effort and all(np.abs(x - other).max() > 0.3 / effort**0.5 for other in starts):
            starts.append(x)
    for runners, evaluations in (len(starts), 12), (8 * effort, 25), (3 * effort, 80):
        race = sorted((polish(loss, x, evaluations * size) for x in starts[:runners]), key=lambda each: each.loss)
        starts, best = [each.x for each in race], race[0]
    for _ in range(12):
        before, best = best.loss, polish(loss, best.x, 200 * size)
        if before - best.loss < TOLERANCE:
            return best._replace(converged=True)
    return best


def evolve(loss: Loss, size: int, seed: int, members: int, generations: int, start: np.ndarray | None = None) -> Any:
    """The cube is padded, because maxima often lie right on a bound, which evolution only creeps up to."""
    random = np.random.default_rng(seed)
    first = stats.qmc.LatinHypercube(size, rng=random).random(max(members, 12)) * 1.2 - 0.1
    found = optimize.differential_evolution(
        lambda points: np.array([loss(x) for x in points.T.clip(0, 1)]),
        [(-0.1, 1.1)] * size,
        strategy="rand1bin",
        recombination=0.9,
        mutation=(0.4, 0.9),
        maxiter=generations,
        tol=0,
        init=first,
        x0=start,
        polish=False,
        rng=random,
        vectorized=True,
        updating="deferred",
    )
    found.population = found.population.clip(0, 1)
    return found


def polish(loss: Loss, x: np.ndarray, evaluations: int) -> Best:
    """Through a sine, so that the simplex can reach a bound without collapsing onto it."""
    angles = np.arcsin(2 * x - 1)
    options = {"initial_simplex": np.vstack([angles, angles + 0.25 * np.eye(len(x))]), "maxfev": evaluations}
    options |= {"xatol": 0.01, "fatol": TOLERANCE / 4, "adaptive": len(x) > 2}
    found = optimize.minimize(lambda at: loss((np.sin(at) + 1) / 2), angles, method="Nelder-Mead", options=options)
    return Best((np.sin(found.x) + 1) / 2, float(found.fun), False)


def profile_intervals(loss: Loss, space: Space, best: Best, seed: int) -> dict[str, float]:
    """For a loss of −log L: how far each parameter can go, the others following, within χ²/2 of the best."""
    ends = {}
    for axis in space.axes:
        for column in axis.columns:
            for end, sign in ("low", 1), ("high", -1):

                def pushed(x: np.ndarray, axis: Any = axis, column: str = column, sign: int = sign) -> float:
                    excess = loss(x) - best.loss - CHI_SQUARED_95 / 2
                    return 10 * sign * axis.position(space.free_columns(x)[column]) + 100 * max(excess, 0)

                ends[f"{column}_{end}"] = space.free_columns(minimise(pushed, space.size, seed, start=best.x).x)[column]
    return ends
