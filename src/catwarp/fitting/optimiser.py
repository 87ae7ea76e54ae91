"""Minimising a loss over the unit cube."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np
import scipy

Loss = Callable[[np.ndarray], float]
# A smooth loss has a few broad valleys, and a rugged one many narrow ones. A mean of many runs is only rough.
Landscape = Literal["smooth", "rough", "rugged"]

AGREEMENT = 0.01  # two searches that end this close have found the same peak
TOLERANCE = 0.002  # a gain too small to go on for
PADDING = 0.1  # round the cube: maxima often lie right on a bound, which evolution only creeps up to
MIN_MEMBERS = 12  # of a population that evolves
MAX_RESTARTS = 12  # of the last Nelder–Mead search
DESCENTS = 4  # down a smooth loss
MEMBERS_PER_DIMENSION = {"smooth": 6, "rough": 6, "rugged": 40}


class Point(NamedTuple):
    x: np.ndarray
    loss: float


class Best(NamedTuple):
    x: np.ndarray
    loss: float
    gap: float  # how much worse the next best search ended
    algorithms: tuple[str, ...] = ()  # those that ran, as a methods text names them

    @property
    def converged(self) -> bool:
        return self.gap <= AGREEMENT


def minimise(loss: Loss, size: int, seed: int, effort: int = 1, landscape: Landscape = "rugged") -> Best:
    """The best of several searches. A smooth loss needs no more than descents, if two end at the same lowest place."""
    if size == 0:
        return Best(np.empty(0), loss(np.empty(0)), gap=0.0)
    ends = []
    algorithms = []
    if landscape == "smooth":
        ends += _descents(loss, size, seed, effort)
        algorithms += ["L-BFGS-B"]
    if len(ends) < 2 or not _best_of(ends).converged:
        members = MEMBERS_PER_DIMENSION[landscape] * size * effort
        ends += [race(loss, size, seed, effort), _winnow(loss, size, seed + 1, members)]
        algorithms += ["differential evolution", "Nelder–Mead"]
    return _best_of(ends)._replace(algorithms=tuple(algorithms))


def expected_evaluations(size: int, effort: int, landscape: Landscape) -> int:
    """Roughly, for showing progress."""
    if landscape == "smooth":
        return effort * size * (20 + 30 * DESCENTS)
    members = max(MEMBERS_PER_DIMENSION[landscape] * size * effort, MIN_MEMBERS)
    halvings = int(np.log2(members / MIN_MEMBERS)) + 1
    return effort * size * (400 + 60 * size) + 9 * members * halvings


def _best_of(ends: list[Point]) -> Best:
    best, next_best, *_ = _best_first(ends)
    return Best(best.x, best.loss, gap=next_best.loss - best.loss)


def _descents(loss: Loss, size: int, seed: int, effort: int) -> list[Point]:
    """From the best of some scattered points that lie well apart; and from more, if they end in different valleys."""
    candidates = np.array(sorted(scatter(size, seed, 20 * size * effort), key=loss))
    at_first = DESCENTS * effort
    starts = _distinct(candidates, at_most=4 * at_first, apart=0.3 / effort**0.5)
    ends = [descend(loss, start) for start in starts[:at_first]]
    if np.ptp([end.loss for end in ends]) > AGREEMENT:
        ends += [descend(loss, start) for start in starts[at_first:]]
    return ends


def descend(loss: Loss, start: np.ndarray) -> Point:
    """To the bottom of a smooth valley, by L-BFGS-B."""
    if len(start) == 0:
        return Point(start, loss(start))
    cube = scipy.optimize.Bounds(0, 1)
    found = scipy.optimize.minimize(loss, start, method="L-BFGS-B", bounds=cube, options={"ftol": 1e-8})
    return Point(found.x, float(found.fun))


def scatter(size: int, seed: int, count: int) -> np.ndarray:
    """Points all over the cube, some of them on its faces."""
    return _scattered(size, count, np.random.default_rng(seed)).clip(0, 1)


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
    found = scipy.optimize.minimize(lambda angles: loss(in_cube(angles)), start, method="Nelder-Mead", options=options)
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
    points = scipy.stats.qmc.LatinHypercube(size, rng=random).random(max(members, MIN_MEMBERS))
    return points * (1 + 2 * PADDING) - PADDING


def _evolved(loss: Loss, population: np.ndarray, generations: int, random: np.random.Generator) -> np.ndarray:
    found = scipy.optimize.differential_evolution(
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
