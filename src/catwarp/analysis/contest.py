"""Every model against Aha & Goldstone's people, on cells that its fit did not see."""

import json
from functools import cache, partial
from typing import Any

import numpy as np

from catwarp.analysis import published
from catwarp.analysis.optimise import evolve, polish
from catwarp.analysis.space import Space, freedoms
from catwarp.analysis.statistics import deviance
from catwarp.simulate.model import Model, load_model
from catwarp.simulate.participants import mean_grid
from catwarp.simulate.responding import RESPONDING
from catwarp.simulate.workers import Workers

STORED = published.DATA / "held_out_fits.json"
FOLDS = 6
RESPONSE_OPTIONS = ("gamma", "background")
# A small cohort is enough to find the right area. Settling on it would favour lucky parameters, above all in
# models whose runs differ much, so a large one decides.
ROUGH_RUNS, FINE_RUNS, FITTING_SEED = 12, 100, 1992

Values = dict[str, Any]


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


def space_of(model: Model) -> Space:
    """The model's own free parameters and the response options; no bias and no lapses."""
    (freedom,) = freedoms([model], RESPONSE_OPTIONS)
    for name in set(RESPONDING) - set(RESPONSE_OPTIONS):
        freedom.bounds.pop(name, None)
    return freedom.space({"both": published.experiments()[0]})


def grids_of(model: Model, seed: int, runs: int) -> np.ndarray:
    """(experiment, item, category)"""
    return np.array([mean_grid(design, model, seed, runs) for design in published.experiments()])


def fit_fold(model: Model, fold: int) -> Values:
    """Minimise the binomial deviance outside this fold, with the same search for every model. −1 holds nothing out."""
    space, seen = space_of(model), folds() != fold
    counts, k = published.PEOPLE * people()[seen], space.size

    def loss(x: np.ndarray, runs: int = FINE_RUNS) -> float:
        return deviance(counts, grids_of(space.models(x)["both"], FITTING_SEED, runs)[seen])

    candidates = evolve(partial(loss, runs=ROUGH_RUNS), k, FITTING_SEED, 8 * k, 5 * k)
    return dict(space.models(polish(loss, min(candidates, key=loss), 50 * k).x)["both"].values)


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
