"""Maximum likelihood of recorded responses, by replay."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from catwarp.analysis.optimise import Best, minimise, profile_intervals
from catwarp.analysis.space import Space
from catwarp.analysis.statistics import FLOOR
from catwarp.errors import CatwarpError, check_range, unknown
from catwarp.experiment.randomness import checked_seed
from catwarp.experiment.trial_table import Sitting
from catwarp.simulate.model import Model
from catwarp.simulate.replay import Replay

PHASES = {"both": "all responses", "training": "the training responses", "test": "the test responses"}


class Plan(NamedTuple):
    """How to fit."""

    phase: str = "both"
    seed: int = 0
    effort: int = 1
    folds: int = 0
    intervals: bool = False
    runs: int = 1  # simulated participants, in a fit to totals


def checked_plan(**settings: Any) -> Plan:
    plan = Plan(**settings)
    if plan.phase not in PHASES:
        raise CatwarpError(unknown("phase", plan.phase, PHASES))
    check_range("effort", plan.effort, 1, 100)
    check_range("folds", plan.folds or 2, 2, 100)
    check_range("runs", plan.runs, 1, 5000)
    return plan._replace(seed=checked_seed(plan.seed))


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
        self.space, self.conditions = space, [each.condition for each in sittings]
        self.replays = [Replay(each, space.model) for each in sittings]
        self.scored = [
            np.flatnonzero((each.responses >= 0) & ((phase == "both") | (each.training == (phase == "training"))))
            for each in sittings
        ]
        self.responses = [each.responses[trials] for each, trials in zip(sittings, self.scored, strict=True)]
        self.n = sum(map(len, self.scored))

    def log_p(self, x: np.ndarray) -> np.ndarray:
        """Of each scored response. A model learns from every trial, scored or not."""
        models = self.space.models(x)
        parts = zip(self.replays, self.conditions, self.scored, self.responses, strict=True)
        p = [replay(models[condition])[trials, responses] for replay, condition, trials, responses in parts]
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


def summary(space: Space, best: Best) -> dict[str, Any]:
    search = {"converged": best.converged, "search_gap": best.gap, "at_bound": space.at_bounds(best.x)}
    return space.columns(best.x) | {"n_parameters": space.size} | search


def criteria(log_likelihood: float, k: int, n: int) -> dict[str, float]:
    aic, bic = 2 * k - 2 * log_likelihood, k * np.log(n) - 2 * log_likelihood
    return {"log_likelihood": log_likelihood, "aic": aic, "bic": bic, "n_responses": n}


def fit_sittings(space: Space, sittings: Sequence[Sitting], plan: Plan) -> Fitted:
    """One set of parameters for these participants. A failure is returned, so that it costs no other fit."""
    try:
        likelihood = Likelihood(space, sittings, plan.phase)
        if likelihood.n < max(1, plan.folds):
            raise CatwarpError(f"there are {likelihood.n} responses to fit (phase: {plan.phase})")
        best = minimise(likelihood.loss, space.size, plan.seed, plan.effort)
        row = summary(space, best) | criteria(-best.loss, space.size, likelihood.n)
        row["floored"] = int(np.sum(likelihood.log_p(best.x) <= np.log(FLOOR)))
        if plan.folds:
            row["cv_log_likelihood"] = likelihood.cross_validated(plan)
        if plan.intervals:
            row |= profile_intervals(likelihood.loss, space, best, plan.seed)
    except (CatwarpError, ArithmeticError, ValueError) as error:
        blank = dict.fromkeys(["log_likelihood", "aic", "bic", "n_parameters", "converged"], np.nan)
        return Fitted(blank | {"error": str(error)}, None)
    return Fitted(row | {"error": ""}, best.x)
