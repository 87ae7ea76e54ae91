"""Every model against Aha & Goldstone's people, on cells that its fit did not see."""

import json
from collections.abc import Sequence
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from catwarp.analysis.statistics import deviance, rmse
from catwarp.fitting.optimiser import evolve, polish
from catwarp.fitting.parameter_space import ParameterSpace, choose_free_parameters
from catwarp.models.model import Model, load_model
from catwarp.models.responding import RESPONDING
from catwarp.papers.aha_goldstone import published
from catwarp.plumbing.workers import Workers
from catwarp.simulate.cohort_run import mean_grid

STORED = published.DATA / "held_out_fits.json"
FOLDS = 6
RESPONSE_OPTIONS = ("gamma", "background")
HOLDS_WITHIN = 4  # of deviance: how far fresh cohorts may stray from the one that a fit was made on
FRESH_SEEDS = range(2001, 2011)

Values = dict[str, Any]


class Search(NamedTuple):
    """A small cohort is enough to find the right area. It would favour lucky parameters, so a large one settles."""

    seed: int
    rough_runs: int
    fine_runs: int


FIRST_SEARCH = Search(seed=1992, rough_runs=12, fine_runs=100)
LARGER_SEARCH = Search(seed=1993, rough_runs=60, fine_runs=500)


@cache
def twins() -> np.ndarray:
    """(experiment, item): a number that a cell shares with its transposed and turned twins."""
    first, second = published.experiments()
    pairs = np.sort([first.levels, 9 - second.levels], axis=2)
    return np.unique(pairs[..., 0] * 10 + pairs[..., 1], return_inverse=True)[1].reshape(2, -1)


def folds() -> np.ndarray:
    """(experiment, item): the fold in which each cell is held out. Sets of twins are dealt out in turn."""
    return twins() % FOLDS


def people() -> np.ndarray:
    return np.array([published.printed_grid(design) for design in published.experiments()])


def space_of(model: Model) -> ParameterSpace:
    """The model's own free parameters and the response options; no bias and no lapses."""
    (freedom,) = choose_free_parameters([model], RESPONSE_OPTIONS)
    for name in set(RESPONDING) - set(RESPONSE_OPTIONS):
        freedom.bounds.pop(name, None)
    return freedom.space({"both": published.experiments()[0]})


def grids_of(model: Model, seed: int, runs: int) -> np.ndarray:
    """(experiment, item, category)"""
    return np.array([mean_grid(design, model, seed, runs) for design in published.experiments()])


def seen_deviance(model: Model, fold: int, seeds: Sequence[int], runs: int) -> float:
    """The binomial deviance outside this fold, of the mean of a cohort for each seed. −1 holds nothing out."""
    seen = folds() != fold
    grids = np.mean([grids_of(model, seed, runs) for seed in seeds], axis=0)
    return deviance(published.PEOPLE * people()[seen], grids[seen])


def fit_fold(model: Model, fold: int) -> Values:
    """One search for every model, and a second on larger cohorts where the first does not hold on fresh runs."""
    first = searched(model, fold, FIRST_SEARCH)
    # Larger cohorts of the one random learner would take hours, and it is too far behind for them to matter.
    if model.learner.random or holds_on_fresh_runs(first, fold):
        return dict(first.values)
    candidates = [first, searched(model, fold, LARGER_SEARCH)]
    best = min(candidates, key=lambda each: seen_deviance(each, fold, FRESH_SEEDS, LARGER_SEARCH.fine_runs))
    return dict(best.values)


def searched(model: Model, fold: int, search: Search) -> Model:
    space = space_of(model)
    k = space.size

    def loss(x: np.ndarray, runs: int = search.fine_runs) -> float:
        return seen_deviance(space.models(x)["both"], fold, [search.seed], runs)

    candidates = evolve(partial(loss, runs=search.rough_runs), k, search.seed, 8 * k, 5 * k)
    return space.models(polish(loss, min(candidates, key=loss), 50 * k).x)["both"]


def holds_on_fresh_runs(fitted: Model, fold: int) -> bool:
    own = seen_deviance(fitted, fold, [FIRST_SEARCH.seed], FIRST_SEARCH.fine_runs)
    fresh = np.array([seen_deviance(fitted, fold, [seed], FIRST_SEARCH.fine_runs) for seed in FRESH_SEEDS])
    return bool(rmse(fresh, np.array(own)) <= HOLDS_WITHIN)


def refitted(names: list[str], workers: Workers) -> dict[str, list[Values]]:
    """For each model, its parameters in each fold, and last those for all cells."""
    tasks = [(load_model(name), fold) for name in names for fold in [*range(FOLDS), -1]]
    found = list(workers.map(fit_fold, tasks, "Refitting"))
    return {name: found[place * (FOLDS + 1) :][: FOLDS + 1] for place, name in enumerate(names)}


def stored() -> dict[str, list[Values]]:
    return dict(json.loads(STORED.read_text("utf-8")))


def predictions(name: str, fits: list[Values], seed: int, runs: int) -> tuple[np.ndarray, np.ndarray]:
    """Simulated afresh: the grids with each cell from the fit that did not see it, and those of the fit to all."""
    *by_fold, whole = (grids_of(load_model(name, values), seed, runs) for values in fits)
    return np.choose(folds()[..., None], by_fold), whole
