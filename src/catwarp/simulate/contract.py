"""The rules that every model keeps, bundled or a user's."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from catwarp.errors import CatwarpError
from catwarp.experiment.catalogue import TEMPLATES
from catwarp.experiment.design import Design
from catwarp.experiment.design_file import load_design
from catwarp.simulate.cohort import Cohort
from catwarp.simulate.model import Model, ModelLike, labels, load_model
from catwarp.simulate.participants import run_cohort
from catwarp.simulate.replay import ALONE

SEED, STREAM = 7, 2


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

    def replay(
        self, items: np.ndarray, feedback: np.ndarray, model: Model | None = None, seed: int = SEED
    ) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        cohort = Cohort(model or self.model, self.design, seed, ALONE + STREAM, self.design.trained, len(self.items))
        return cohort.probabilities(ALONE, ALONE, items[None], feedback[None])[0], cohort.learner(0).learned()


def _same(a: np.ndarray, b: np.ndarray) -> bool:
    return np.allclose(a, b, rtol=0, atol=1e-12)


def _sums_to_one(trial: _Trial) -> bool:
    return _same(trial.p.sum(axis=1), np.ones(1)) and trial.p.min() >= 0


def _no_leak(trial: _Trial) -> bool:
    for place in np.flatnonzero(trial.feedback >= 0)[[0, 3, -1]]:
        feedback = trial.feedback.copy()
        feedback[place] = (feedback[place] + 1) % len(trial.design.categories)
        if not _same(trial.replay(trial.items, feedback)[0][: place + 1], trial.p[: place + 1]):
            return False
    return True


def _test_teaches_nothing(trial: _Trial) -> bool:
    end = trial.taught
    backwards = np.concatenate([trial.items[:end], trial.items[: end - 1 : -1]])
    (_, before), (p, after) = (
        trial.replay(trial.items[:end], trial.feedback[:end]),
        trial.replay(backwards, trial.feedback),
    )
    kept = all(np.array_equal(before[name], after[name]) for name in before)
    return kept and (trial.model.learner.random or _same(p[: end - 1 : -1], trial.p[end:]))


def _replay_is_simulation(trial: _Trial) -> bool:
    seed = SEED if trial.model.learner.random else SEED + 1  # only a learner that says so may use the seed
    return _same(trial.replay(trial.items, trial.feedback, seed=seed)[0], trial.p)


def _survives_extremes(trial: _Trial) -> bool:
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
    return True


RULES: dict[str, Callable[[_Trial], bool]] = {
    "probabilities sum to 1": _sums_to_one,
    "feedback never reaches its own trial": _no_leak,
    "the test teaches nothing": _test_teaches_nothing,
    "replay gives what simulation gave": _replay_is_simulation,
    "extreme parameters give finite numbers": _survives_extremes,
}


def check_model(model: ModelLike) -> pd.DataFrame:
    """A row for each rule, tried on a grid of two categories and on a design of three with uncertain feedback."""
    model, grid = load_model(model), load_design("aha-goldstone-1")
    designs = [
        grid.changed(phases=[{"kind": "training", "blocks": 3}, {"kind": "test"}]),
        load_design(TEMPLATES / "design.toml"),
    ]
    trials, rows = [_Trial(model, design) for design in designs], []
    for rule, holds in RULES.items():
        try:
            result = "passed" if all(map(holds, trials)) else "FAILED"
        except (CatwarpError, ArithmeticError) as error:
            result = f"FAILED: {error}"
        rows.append({"model": model.name, "rule": rule, "passed": result == "passed", "result": result})
    return pd.DataFrame(rows)
