"""Minimising a loss over the unit cube, without gradients, since several models are not smooth."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import optimize, stats

Loss = Callable[[np.ndarray], float]

AGREEMENT = 0.01  # two searches that end this close have found the same peak
TOLERANCE = 0.002  # a gain too small to go on for
PADDING = 0.1  # round the cube: maxima often lie right on a bound, which evolution only creeps up to
MIN_MEMBERS = 12  # of a population that evolves
MAX_RESTARTS = 12  # of the last Nelder–Mead search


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
    if size == 0:
        return Best(np.empty(0), loss(np.empty(0)), gap=0.0)
    members = (40 if rugged else 6) * size * effort
    best, other = _best_first([race(loss, size, seed, effort), _winnow(loss, size, seed + 1, members)])
    return Best(best.x, best.loss, gap=other.loss - best.loss)


def race(loss: Loss, size: int, seed: int, effort: int = 1, start: np.ndarray | None = None) -> Point:
    """Good at distant peaks: Nelder–Mead sets out from many distinct places, and the slowest drop out."""
    candidates = evolve(loss, size, seed, members=40 * size * effort, generations=effort, start=start)
    places = _distinct(candidates, at_most=5 * size * effort, apart=0.3 / effort**0.5)
    heats = [(len(places), 12 * size), (8 * effort, 25 * size), (3 * effort, 80 * size)]
    for runners, evaluations in heats:
        finishers = _best_first([polish(loss, x, evaluations) for x in places[:runners]])
        places = [point.x for point in finishers]
    return _settle(loss, finishers[0])


def _winnow(loss: Loss, size: int, seed: int, members: int) -> Point:
    """Good at many narrow peaks close together: evolution that drops the worse half after each equal spell of work."""
    random = np.random.default_rng(seed)
    population = _scattered(size, members, random)
    while len(population) >= MIN_MEMBERS:
        generations = 8 * members // len(population)
        population = _evolved(loss, population, generations, random)[: len(population) // 2]
    x = population[0].clip(0, 1)
    return _settle(loss, Point(x, loss(x)))


def _settle(loss: Loss, best: Point) -> Point:
    for _ in range(MAX_RESTARTS):
        loss_before = best.loss
        best = polish(loss, best.x, evaluations=200 * len(best.x))
        if loss_before - best.loss < TOLERANCE:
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


def polish(loss: Loss, x: np.ndarray, evaluations: int) -> Point:
    """Nelder–Mead, through a sine, so that the simplex can reach a bound without collapsing onto it."""

    def in_cube(angles: np.ndarray) -> np.ndarray:
        return (np.sin(angles) + 1) / 2

    start = np.arcsin(2 * x - 1)
    options = {
        "initial_simplex": np.vstack([start, start + 0.25 * np.eye(len(x))]),
        "maxfev": evaluations,
        "xatol": 0.01,
        "fatol": TOLERANCE / 4,
        "adaptive": len(x) > 2,
    }
    found = optimize.minimize(lambda angles: loss(in_cube(angles)), start, method="Nelder-Mead", options=options)
    return Point(in_cube(found.x), float(found.fun))


def _best_first(points: list[Point]) -> list[Point]:
    return sorted(points, key=lambda point: point.loss)


def _distinct(candidates: np.ndarray, at_most: int, apart: float) -> list[np.ndarray]:
    """The first that each lie further than `apart` from all before them."""
    chosen: list[np.ndarray] = []
    for x in candidates:
        if len(chosen) < at_most and all(np.abs(x - other).max() > apart for other in chosen):
            chosen.append(x)
    return chosen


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
