"""The rules that every model keeps, bundled or a user's."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from catwarp.design.catalogue import TEMPLATES
from catwarp.design.design import Design
from catwarp.design.design_file import load_design
from catwarp.errors import CatwarpError, CatwarpWarning
from catwarp.models.cohort import Cohort
from catwarp.models.model import Model, ModelLike, labels, load_model
from catwarp.simulate.cohort_run import run_cohort
from catwarp.simulate.replay import ALONE

SEED, STREAM = 7, 2
SAME_AGAIN = (
    "Make everything that `learn` changes afresh in `start`, and list it in `memory`. For chance, set `random = True`"
    " and use only `draw(self.stream)`"
)


class _Trial:
    """One simulated participant, whose sequence can be shown again with changes."""

    def __init__(self, model: Model, design: Design) -> None:
        self.model, self.design = model, design
        own = [
            (each, list(each.block.members).index(STREAM))
            for each in run_cohort(design, model, SEED, np.arange(STREAM + 1)).blocks
            if STREAM in each.block.members
        ]
        self.items = np.concatenate([each.block.items[row] for each, row in own])
        self.feedback = np.concatenate([each.block.feedback[row] for each, row in own])
        self.p = np.concatenate([each.p[row] for each, row in own])
        self.taught = np.flatnonzero(self.feedback >= 0)[-1] + 1

    def cohort(self, model: Model | None = None, seed: int = SEED) -> Cohort:
        """This participant alone, before the first trial."""
        design = self.design
        return Cohort(model or self.model, design, seed, ALONE + STREAM, design.trained, design.most_trials("training"))

    def replay(
        self, items: np.ndarray, feedback: np.ndarray, model: Model | None = None, seed: int = SEED
    ) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        cohort = self.cohort(model, seed)
        return cohort.probabilities(ALONE, ALONE, items[None], feedback[None])[0], cohort.learner(0).learned()


def _same(a: np.ndarray, b: np.ndarray) -> bool:
    return np.allclose(a, b, rtol=0, atol=1e-12)


def _has_evidence_to_normalise(trial: _Trial) -> None:
    """The choice rule makes a tie of 0/0, which would hide a learner without evidence even for what it was taught."""
    evidence = trial.cohort().log_evidence(ALONE, ALONE, trial.items[None], trial.feedback[None])[0]
    after_training = np.arange(len(trial.items)) >= trial.taught
    for_taught_items = evidence[after_training & np.isin(trial.items, trial.design.trained)]
    if np.isneginf(for_taught_items).all():
        raise CatwarpError("after training, `evidence` is 0 for every category, even for the trained items")


def _start_forgets_all_feedback(trial: _Trial) -> None:
    """A fit shows one sequence many times, so whatever survives `start` knows each trial's feedback beforehand."""
    cohort, found = trial.cohort(), []
    others = np.where(trial.feedback < 0, -1, (trial.feedback + 1) % len(trial.design.categories))
    for feedback in trial.feedback, others, trial.feedback:
        cohort.restart(trial.model)
        found.append(cohort.probabilities(ALONE, ALONE, trial.items[None], feedback[None])[0])
    if not _same(found[0], found[2]):
        raise CatwarpError(f"a second replay differs from the first. {SAME_AGAIN}")


def _test_teaches_nothing(trial: _Trial) -> None:
    end = trial.taught
    backwards = np.concatenate([trial.items[:end], trial.items[: end - 1 : -1]])
    (_, before), (p, after) = (
        trial.replay(trial.items[:end], trial.feedback[:end]),
        trial.replay(backwards, trial.feedback),
    )
    kept = all(np.array_equal(before[name], after[name]) for name in before)
    if not kept or not (trial.model.learner.random or _same(p[: end - 1 : -1], trial.p[end:])):
        raise CatwarpError("test trials change the memory, or their order matters. Change the memory only in `learn`")


def _replay_is_simulation(trial: _Trial) -> None:
    seed = SEED if trial.model.learner.random else SEED + 1  # only a learner that says so may use the seed
    if not _same(trial.replay(trial.items, trial.feedback, seed=seed)[0], trial.p):
        raise CatwarpError(f"the two differ. {SAME_AGAIN}")


def _survives_extremes(trial: _Trial) -> None:
    ends: list[dict[str, Any]] = [{}, {}]
    for name, each in trial.model.parameters.items():
        low, high = each.allowed
        for end, value in zip(ends, (max(low, 1e-100) if each.positive else low, high), strict=True):
            end[name] = [value] + [high] * (len(labels(each, trial.design)) - 1) if each.per else value
    for values in [*ends, *({name: value} for end in ends for name, value in end.items())]:
        with np.errstate(over="raise", invalid="raise"):
            p, _ = trial.replay(trial.items, trial.feedback, load_model(trial.model, values))
        if not _same(p.sum(axis=1), np.ones(1)):
            raise CatwarpError(f"it gave NaN with {values}")


RULES: dict[str, Callable[[_Trial], None]] = {  # each raises an error that says what is wrong
    "probabilities sum to 1": _has_evidence_to_normalise,
    "feedback never reaches its own trial": _start_forgets_all_feedback,
    "the test teaches nothing": _test_teaches_nothing,
    "replay gives what simulation gave": _replay_is_simulation,
    "extreme parameters give finite numbers": _survives_extremes,
}


def check_model(model: ModelLike) -> pd.DataFrame:
    """A row for each rule, tried on a grid of two categories and on a design of three with uncertain feedback.

    A model that cannot sit three categories gets a warning, and two in their place.
    """
    model, rows = load_model(model), []
    try:
        trials = [_Trial(model, _grid()), _with_uncertain_feedback(model)]
    except CatwarpError as error:
        trials, cause = [], error
    for rule, check in RULES.items():
        result = _outcome(check, trials) if trials else f"FAILED: {cause}"
        rows.append({"model": model.name, "rule": rule, "passed": result == "passed", "result": result})
    return pd.DataFrame(rows)


def _outcome(check: Callable[[_Trial], None], trials: list[_Trial]) -> str:
    try:
        for trial in trials:
            check(trial)
    except (CatwarpError, ArithmeticError) as error:
        return f"FAILED: {error}"
    return "passed"


def _grid() -> Design:
    return load_design("aha-goldstone-1").changed(phases=[{"kind": "training", "blocks": 3}, {"kind": "test"}])


def _with_uncertain_feedback(model: Model) -> _Trial:
    three = load_design(TEMPLATES / "design.toml")
    try:
        return _Trial(model, three)
    except CatwarpError as error:
        items = [item.model_dump() | ({"category": "B"} if item.category == "C" else {}) for item in three.items]
        trial = _Trial(model, three.changed(categories=["A", "B"], keys=[], items=items))
        note = f"{model.name} was checked with two categories only, so use it for no more. With three: {error}"
        warnings.warn(note, CatwarpWarning, stacklevel=3)
        return trial
