"""Maximum likelihood of recorded responses, by replay."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from catwarp.analysis.statistics import FLOOR
from catwarp.data.trial_table import TrialSequence
from catwarp.design.randomness import checked_seed
from catwarp.errors import CatwarpError, check_range, unknown
from catwarp.fitting.optimiser import Best, Loss, minimise, profile_intervals
from catwarp.fitting.parameter_space import ParameterSpace, columns_of
from catwarp.models.model import Model
from catwarp.simulate.replay import Replay, replay

PHASES = {"both": "all responses", "training": "the training responses", "test": "the test responses"}
EARLY = "before each category had had feedback"


class FitOptions(NamedTuple):
    """How to fit."""

    phase: str = "both"
    seed: int = 0
    effort: int = 1
    folds: int = 0
    intervals: bool = False
    runs: int = 1  # simulated participants, in a fit to totals


def checked_options(**settings: Any) -> FitOptions:
    plan = FitOptions(**settings)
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


def answered_in(phase: str, sequence: TrialSequence) -> np.ndarray:
    answered = sequence.responses >= 0
    return answered if phase == "both" else answered & (sequence.training == (phase == "training"))


def too_early(sequence: TrialSequence) -> np.ndarray:
    """The training trials until each category has had feedback. A category that never has any is not waited for.

    An exemplar model gives probability 0 to a category that it has not met, while a network starts at chance. Scoring
    people's first guesses would choose between such models by the floor alone.
    """
    categories, first_trials = np.unique(sequence.feedback, return_index=True)
    last_new = first_trials[categories >= 0].max(initial=-1)
    return sequence.training & (np.arange(len(sequence.items)) <= last_new)


def scored_trials(phase: str, sequence: TrialSequence) -> np.ndarray:
    return np.flatnonzero(answered_in(phase, sequence) & ~too_early(sequence))


class Likelihood:
    def __init__(self, space: ParameterSpace, sequences: Sequence[TrialSequence], phase: str) -> None:
        self.space, self.conditions = space, [each.condition for each in sequences]
        self.replays = [Replay(each, space.model) for each in sequences]
        self.scored = [scored_trials(phase, each) for each in sequences]
        self.responses = [each.responses[trials] for each, trials in zip(sequences, self.scored, strict=True)]
        self.n = sum(map(len, self.scored))
        self.n_unscored = sum(int(answered_in(phase, each).sum()) for each in sequences) - self.n

    def log_p(self, x: np.ndarray) -> np.ndarray:
        """Of each scored response. A model learns from every trial, scored or not."""
        models = self.space.models(x)
        parts = zip(self.replays, self.conditions, self.scored, self.responses, strict=True)
        p = [run(models[condition])[trials, responses] for run, condition, trials, responses in parts]
        return np.log(np.maximum(np.concatenate(p), FLOOR))

    def loss(self, x: np.ndarray, seen: np.ndarray | slice = slice(None)) -> float:
        return -self.log_p(x)[seen].sum()

    def cross_validated(self, plan: FitOptions) -> np.ndarray:
        """`log_p`, with each fold of responses predicted by a fresh fit to the others."""
        fold, log_p = np.random.default_rng(plan.seed).permutation(self.n) % plan.folds, np.empty(self.n)
        for held_out in (fold == each for each in range(plan.folds)):
            best = minimise(partial(self.loss, seen=~held_out), self.space.size, plan.seed, plan.effort)
            log_p[held_out] = self.log_p(best.x)[held_out]
        return log_p


def log_likelihood(sequence: TrialSequence, model: Model, phase: str) -> float:
    """Of one participant, as a fit scores it."""
    trials = scored_trials(phase, sequence)
    return np.log(np.maximum(replay(sequence, model)[trials, sequence.responses[trials]], FLOOR)).sum()


def floored(log_p: np.ndarray) -> int:
    return int(np.sum(log_p <= np.log(FLOOR)))


def summary(space: ParameterSpace, best: Best, loss: Loss) -> dict[str, Any]:
    search = {"converged": best.converged, "search_gap": best.gap, "at_bound": space.at_bounds(best.x)}
    return space.columns(best.x) | {"n_parameters": space.size} | search | {"no_effect": no_effect(space, best, loss)}


def no_effect(space: ParameterSpace, best: Best, loss: Loss) -> str:
    """The parameters that leave the loss as it is, wherever they and the others lie."""
    others = [best.x, np.full(space.size, 0.5), np.full(space.size, 0.1)]
    names, start = [], 0
    for axis in space.axes:
        own = slice(start, start + axis.size)
        if all(_is_flat(loss, x, own) for x in others):
            names += columns_of(axis.name, (), axis.condition)
        start += axis.size
    return ", ".join(names)


def _is_flat(loss: Loss, x: np.ndarray, along: slice) -> bool:
    moved, before = x.copy(), loss(x)
    for position in 0.0, 0.3, 1.0:
        moved[along] = position
        if abs(loss(moved) - before) > 1e-9:
            return False
    return True


def criteria(log_likelihood: float, k: int, n: int) -> dict[str, float]:
    aic, bic = 2 * k - 2 * log_likelihood, k * np.log(n) - 2 * log_likelihood
    return {"log_likelihood": log_likelihood, "aic": aic, "bic": bic, "n_responses": n}


def fit_sequences(space: ParameterSpace, sequences: Sequence[TrialSequence], plan: FitOptions) -> Fitted:
    """One set of parameters for these participants. A failure is returned, so that it costs no other fit."""
    try:
        likelihood = Likelihood(space, sequences, plan.phase)
        if likelihood.n < max(1, plan.folds):
            early = f", besides {likelihood.n_unscored} from {EARLY}" if likelihood.n_unscored else ""
            raise CatwarpError(f"there are {likelihood.n} responses to fit (phase: {plan.phase}){early}")
        best = minimise(likelihood.loss, space.size, plan.seed, plan.effort)
        row = summary(space, best, likelihood.loss) | criteria(-best.loss, space.size, likelihood.n)
        row |= {"n_unscored": likelihood.n_unscored, "floored": floored(likelihood.log_p(best.x))}
        if plan.folds:
            held_out = likelihood.cross_validated(plan)
            row |= {"cv_log_likelihood": held_out.sum(), "cv_floored": floored(held_out)}
        if plan.intervals:
            row |= profile_intervals(likelihood.loss, space, best, plan.seed)
    except (CatwarpError, ArithmeticError, ValueError) as error:
        blank = dict.fromkeys(["log_likelihood", "aic", "bic", "n_parameters", "converged"], np.nan)
        return Fitted(blank | {"error": str(error)}, None)
    return Fitted(row | {"error": ""}, best.x)
