"""Maximum likelihood of recorded responses, by replay."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from catwarp.analysis.optimise import Best, minimise, profile_intervals
from catwarp.analysis.space import Space
from catwarp.analysis.statistics import FLOOR
from catwarp.errors import CatwarpError
from catwarp.experiment.trial_table import Sitting
from catwarp.simulate.model import Model
from catwarp.simulate.replay import Replay


class Plan(NamedTuple):
    phase: str = "both"
    seed: int = 0
    effort: int = 1
    folds: int = 0
    intervals: bool = False


class Fitted(NamedTuple):
    row: dict[str, Any]  # of fits.csv
    x: np.ndarray | None  # None if the fit failed


def refuse_random(models: Sequence[Model]) -> None:
    for model in models:
        if model.learner.random:
            raise CatwarpError(
                f"{model.name} has hidden random state, so one replay does not give its likelihood. "
                "Fit it to a grid or to learning curves (--to counts, --to curves), or leave it out."
            )


class Likelihood:
    def __init__(self, space: Space, sittings: Sequence[Sitting], phase: str) -> None:
        self.space, self.replays = space, [Replay(each) for each in sittings]
        self.scored = [
            np.flatnonzero((each.responses >= 0) & ((phase == "both") | (each.training == (phase == "training"))))
            for each in sittings
        ]
        self.responses = [each.responses[trials] for each, trials in zip(sittings, self.scored, strict=True)]
        self.n = sum(map(len, self.scored))

    def log_p(self, x: np.ndarray) -> np.ndarray:
        """Of each scored response. A model learns from every trial, scored or not."""
        models, parts = self.space.models(x), zip(self.replays, self.scored, self.responses, strict=True)
        p = [replay(models[replay.sitting.condition])[trials, responses] for replay, trials, responses in parts]
        return np.log(np.maximum(np.concatenate(p), FLOOR))

    def loss(self, x: np.ndarray, seen: np.ndarray | slice = slice(None)) -> float:
        return -self.log_p(x)[seen].sum()

    def cross_validated(self, plan: Plan) -> float:
        """Each fold of responses is predicted by a fresh fit to the others."""
        fold, total = np.random.default_rng(plan.seed).permutation(self.n) % plan.folds, 0.0
        for held_out in (fold == each for each in range(plan.folds)):
            best = minimise(partial(self.loss, seen=~held_out), self.space.size, plan.seed, plan.effort)
            total += self.log_p(best.x)[held_out].sum()
        return total


def summary(space: Space, best: Best, log_likelihood: float, n: int) -> dict[str, Any]:
    k = space.size
    criteria = {
        "log_likelihood": log_likelihood,
        "aic": 2 * k - 2 * log_likelihood,
        "bic": k * np.log(n) - 2 * log_likelihood,
    }
    return (
        space.columns(best.x)
        | criteria
        | {"n_parameters": k, "n_responses": n, "converged": best.converged, "at_bound": space.at_bounds(best.x)}
    )


def fit_sittings(space: Space, sittings: Sequence[Sitting], plan: Plan) -> Fitted:
    """One set of parameters for these participants. A failure is returned, so that it costs no other fit."""
    try:
        likelihood = Likelihood(space, sittings, plan.phase)
        if likelihood.n < max(1, plan.folds):
            raise CatwarpError(f"there are {likelihood.n} responses to fit (phase: {plan.phase})")
        best = minimise(likelihood.loss, space.size, plan.seed, plan.effort)
        row = summary(space, best, -best.loss, likelihood.n)
        row["floored"] = int(np.sum(likelihood.log_p(best.x) <= np.log(FLOOR)))
        if plan.folds:
            row["cv_log_likelihood"] = likelihood.cross_validated(plan)
        if plan.intervals:
            row |= profile_intervals(likelihood.loss, space, best, plan.seed)
    except (CatwarpError, ArithmeticError, ValueError) as error:
        return Fitted(
            dict.fromkeys(["log_likelihood", "aic", "bic", "n_parameters"], np.nan) | {"error": str(error)}, None
        )
    return Fitted(row | {"error": ""}, best.x)
