"""The rules that every model keeps, bundled or a user's."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from catwarp.design.design import Design
from catwarp.design.design_file import TEMPLATES, load_design
from catwarp.design.items import NONE
from catwarp.design.protocol import COHORT_OF_ONE
from catwarp.errors import CatwarpError, warn
from catwarp.models.cohort import Cohort
from catwarp.models.loading import ModelLike, load_model
from catwarp.models.model import Model
from catwarp.simulate.cohort_run import new_cohort, run_cohort
from catwarp.simulate.replay import FROM_THE_START

CHECK_SEED = 7
PARTICIPANT_NUMBER = 2  # not the cohort's first, so that a memory that is shared by mistake shows
SAME_AGAIN = (
    "Make everything that `learn` changes afresh in `start`, and list it in `memory`. For chance, set `random = True`"
    " and use only `draw(self.stream)`"
)


class Participant:
    """A simulated one, whose sequence can be shown again with changes."""

    def __init__(self, model: Model, design: Design) -> None:
        self.model = model
        self.design = design
        items, feedback, p = [], [], []
        for answered in run_cohort(design, model, CHECK_SEED, range(PARTICIPANT_NUMBER + 1)).blocks:
            own = answered.block.members == PARTICIPANT_NUMBER
            items.extend(answered.block.items[own])
            feedback.extend(answered.block.feedback[own])
            p.extend(answered.p[own])
        self.items = np.concatenate(items)
        self.feedback = np.concatenate(feedback)
        self.p = np.concatenate(p)
        self.end_of_training = np.flatnonzero(self.feedback != NONE)[-1] + 1

    def afresh(self, model: Model | None = None, seed: int = CHECK_SEED) -> Cohort:
        """This participant alone, before the first trial."""
        return new_cohort(self.design, model or self.model, seed, np.array([PARTICIPANT_NUMBER]))


def _show(alone: Cohort, items: np.ndarray, feedback: np.ndarray) -> np.ndarray:
    return alone.probabilities(COHORT_OF_ONE, FROM_THE_START, items[None], feedback[None])[0]


def _same(a: np.ndarray, b: np.ndarray | float) -> bool:
    return np.allclose(a, b, rtol=0, atol=1e-12)


def _has_evidence_to_normalise(person: Participant) -> None:
    """The choice rule makes a tie of 0/0, which would hide a learner without evidence even for what it was taught."""
    evidence = person.afresh().log_evidence(COHORT_OF_ONE, FROM_THE_START, person.items[None], person.feedback[None])[0]
    after_training = np.arange(len(person.items)) >= person.end_of_training
    is_trained_item = np.isin(person.items, person.design.item_set.trained)
    if np.isneginf(evidence[after_training & is_trained_item]).all():
        raise CatwarpError("after training, `evidence` is 0 for every category, even for the trained items")


def _start_forgets_all_feedback(person: Participant) -> None:
    """A fit shows one sequence many times, so whatever survives `start` knows each trial's feedback beforehand."""
    alone = person.afresh()
    other_feedback = np.where(person.feedback == NONE, NONE, (person.feedback + 1) % len(person.design.categories))
    replays = []
    for feedback in person.feedback, other_feedback, person.feedback:
        alone.restart(person.model)
        replays.append(_show(alone, person.items, feedback))
    if not _same(replays[0], replays[2]):
        raise CatwarpError(f"a second replay differs from the first. {SAME_AGAIN}")


def _test_teaches_nothing(person: Participant) -> None:
    end = person.end_of_training
    training, test = person.items[:end], person.items[end:]
    only_trained = person.afresh()
    _show(only_trained, training, person.feedback[:end])
    memory_before = only_trained.learner(0).learned()

    tested_backwards = person.afresh()
    p = _show(tested_backwards, np.concatenate([training, test[::-1]]), person.feedback)
    memory_after = tested_backwards.learner(0).learned()

    memory_is_kept = all(np.array_equal(memory_before[name], memory_after[name]) for name in memory_before)
    order_matters = not person.model.is_random and not _same(p[end:][::-1], person.p[end:])
    if order_matters or not memory_is_kept:
        raise CatwarpError("test trials change the memory, or their order matters. Change the memory only in `learn`")


def _replay_is_simulation(person: Participant) -> None:
    seed = CHECK_SEED if person.model.is_random else CHECK_SEED + 1  # only a learner that says so may use the seed
    if not _same(_show(person.afresh(seed=seed), person.items, person.feedback), person.p):
        raise CatwarpError(f"the two differ. {SAME_AGAIN}")


def _survives_extremes(person: Participant) -> None:
    for values in _extreme_values(person.model, person.design):
        with np.errstate(over="raise", invalid="raise"):
            p = _show(person.afresh(load_model(person.model, values)), person.items, person.feedback)
        if not _same(p.sum(axis=1), 1.0):
            raise CatwarpError(f"it gave NaN with {values}")


def _extreme_values(model: Model, design: Design) -> list[dict[str, Any]]:
    """All parameters at their lowest, all at their highest, and then each alone at either end."""
    lowest: dict[str, Any] = {}
    highest: dict[str, Any] = {}
    for name, parameter in model.parameters.items():
        low, high = parameter.allowed
        if parameter.positive:
            low = max(low, 1e-100)
        if parameter.per:
            others = [high] * (len(parameter.parts(design)) - 1)
            lowest[name], highest[name] = [low, *others], [high, *others]
        else:
            lowest[name], highest[name] = low, high
    return [lowest, highest, *({name: value} for end in (lowest, highest) for name, value in end.items())]


RULES: dict[str, Callable[[Participant], None]] = {  # each raises an error that says what is wrong
    "probabilities sum to 1": _has_evidence_to_normalise,
    "feedback never reaches its own trial": _start_forgets_all_feedback,
    "the test teaches nothing": _test_teaches_nothing,
    "replay gives what simulation gave": _replay_is_simulation,
    "extreme parameters give finite numbers": _survives_extremes,
}


def check_model(model: ModelLike) -> pd.DataFrame:
    """Test that a model keeps the rules on which simulation and fitting rely.

    Each rule is tried on a grid of two categories, and on a design of three with uncertain feedback. A model that
    cannot sit three categories gets a warning, and two in their place.

    Args:
        model: A model, its name or its file.

    Returns:
        A row for each `rule`, with whether it `passed`, and a `result` that says what is wrong.

    Example:
        >>> bool(catwarp.check_model("gcm")["passed"].all())
        True
    """
    model = load_model(model)
    try:
        participants = [Participant(model, _grid()), _with_uncertain_feedback(model)]
        results = [_result(check, participants) for check in RULES.values()]
    except CatwarpError as error:
        results = [f"FAILED: {error}"] * len(RULES)
    passed = [result == "passed" for result in results]
    return pd.DataFrame({"model": model.name, "rule": list(RULES), "passed": passed, "result": results})


def _result(check: Callable[[Participant], None], participants: list[Participant]) -> str:
    try:
        for participant in participants:
            check(participant)
    except (CatwarpError, ArithmeticError) as error:
        return f"FAILED: {error}"
    return "passed"


def _grid() -> Design:
    return load_design("aha-goldstone-1").changed(phases=[{"kind": "training", "blocks": 3}, {"kind": "test"}])


def _with_uncertain_feedback(model: Model) -> Participant:
    of_three = load_design(TEMPLATES / "design.toml")
    try:
        return Participant(model, of_three)
    except CatwarpError as error:
        items = [item.model_dump() for item in of_three.items]
        for item in items:
            if item["category"] == "C":
                item["category"] = "B"
        participant = Participant(model, of_three.changed(categories=["A", "B"], keys=[], items=items))
        warn([f"{model.name} was checked with two categories only, so use it for no more. With three: {error}"])
        return participant
