"""Minimising a loss over the unit cube, without gradients, since several models are not smooth."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import optimize, stats

from catwarp.fitting.parameter_space import ParameterSpace

Loss = Callable[[np.ndarray], float]
AGREEMENT = 0.01  # two searches that end this close have found the same peak
TOLERANCE = 0.002  # a gain too small to go on for
PADDING = 0.1  # round the cube: maxima often lie right on a bound, which evolution only creeps up to
MIN_MEMBERS = 12  # of a population that evolves
CHI_SQUARED_95 = 3.841458820694124


class Point(NamedTuple):
    x: np.ndarray
    loss: float


class Best(NamedTuple):
    x: np.ndarray
    loss: float
    gap: float  # how much worse the other search ended

    @property
    def converged(self) -> bool:
        return self.gap <= AGREEMENT


def minimise(loss: Loss, size: int, seed: int, effort: int = 1, rugged: bool = True) -> Best:
    """The better of two unlike searches. A loss that is not `rugged`, such as a mean of many runs, needs less."""
    if not size:
        return Best(np.empty(0), loss(np.empty(0)), 0.0)
    found = _race(loss, size, seed, effort), _winnow(loss, size, seed + 1, (40 if rugged else 6) * size * effort)
    best, other = sorted(found, key=lambda each: each.loss)
    return Best(*best, other.loss - best.loss)


def _race(loss: Loss, size: int, seed: int, effort: int = 1, start: np.ndarray | None = None) -> Point:
    """Good at distant peaks: Nelder–Mead sets out from many distinct places, and the slowest drop out."""
    starts: list[np.ndarray] = []
    for x in evolve(loss, size, seed, 40 * size * effort, effort, start):
        if len(starts) < 5 * size * effort and all(np.abs(x - other).max() > 0.3 / effort**0.5 for other in starts):
            starts.append(x)
    for runners, evaluations in (len(starts), 12), (8 * effort, 25), (3 * effort, 80):
        race = sorted((polish(loss, x, evaluations * size) for x in starts[:runners]), key=lambda each: each.loss)
        starts = [each.x for each in race]
    return _settle(loss, race[0])


def _winnow(loss: Loss, size: int, seed: int, members: int) -> Point:
    """Good at many narrow peaks close together: evolution that drops the worse half after each equal spell of work."""
    random = np.random.default_rng(seed)
    population = _scattered(size, members, random)
    while len(population) >= MIN_MEMBERS:
        population = _evolved(loss, population, 8 * members // len(population), random)[: len(population) // 2]
    x = population[0].clip(0, 1)
    return _settle(loss, Point(x, loss(x)))


def _settle(loss: Loss, best: Point) -> Point:
    for _ in range(12):
        before, best = best, polish(loss, best.x, 200 * len(best.x))
        if before.loss - best.loss < TOLERANCE:
            break
    return best


def evolve(
    loss: Loss, size: int, seed: int, members: int, generations: int, start: np.ndarray | None = None
) -> np.ndarray:
    """The last population of a differential evolution, best first."""
    random = np.random.default_rng(seed)
    population = _scattered(size, members, random)
    if start is not None:
        population[0] = start
    return _evolved(loss, population, generations, random).clip(0, 1)


def _scattered(size: int, members: int, random: np.random.Generator) -> np.ndarray:
    points = stats.qmc.LatinHypercube(size, rng=random).random(max(members, MIN_MEMBERS))
    return points * (1 + 2 * PADDING) - PADDING


def _evolved(loss: Loss, population: np.ndarray, generations: int, random: np.random.Generator) -> np.ndarray:
    found = optimize.differential_evolution(
        lambda points: np.array([loss(x) for x in points.T.clip(0, 1)]),
        [(-PADDING, 1 + PADDING)] * population.shape[1],
        strategy="rand1bin",
        recombination=0.9,
        mutation=(0.4, 0.9),
        maxiter=generations,
        tol=0,
        atol=TOLERANCE,
        init=population,
        polish=False,
        rng=random,
        vectorized=True,
        updating="deferred",
    )
    return found.population[np.argsort(found.population_energies, kind="stable")]


def polish(loss: Loss, x: np.ndarray, evaluations: int) -> Point:
    """Through a sine, so that the simplex can reach a bound without collapsing onto it."""
    angles = np.arcsin(2 * x - 1)
    options = {"initial_simplex": np.vstack([angles, angles + 0.25 * np.eye(len(x))]), "maxfev": evaluations}
    options |= {"xatol": 0.01, "fatol": TOLERANCE / 4, "adaptive": len(x) > 2}
    found = optimize.minimize(lambda at: loss((np.sin(at) + 1) / 2), angles, method="Nelder-Mead", options=options)
    return Point((np.sin(found.x) + 1) / 2, float(found.fun))


def profile_intervals(loss: Loss, space: ParameterSpace, best: Best, seed: int) -> dict[str, float]:
    """For a loss of −log L: how far each parameter can go, the others following, within χ²/2 of the best."""
    ends = {}
    for axis in space.axes:
        for column in axis.columns:
            for end, sign in ("low", 1), ("high", -1):

                def pushed(x: np.ndarray, axis: Any = axis, column: str = column, sign: int = sign) -> float:
                    excess = loss(x) - best.loss - CHI_SQUARED_95 / 2
                    return 10 * sign * axis.position(space.free_columns(x)[column]) + 100 * max(excess, 0)

                ends[f"{column}_{end}"] = space.free_columns(_race(pushed, space.size, seed, start=best.x).x)[column]
    return ends
