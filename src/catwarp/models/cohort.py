"""A model's participants, each with a memory of its own."""

import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from copy import copy, deepcopy
from typing import Any

import numpy as np

from catwarp.design.design import Design
from catwarp.design.items import NONE, ItemSet
from catwarp.errors import CatwarpError
from catwarp.models.compiler import CompiledLearner, Trials, is_bundled, refresh_helpers
from catwarp.models.learner import DRAWS, PARTICIPANT, SEED, TRIAL, Learner
from catwarp.models.model import Model


class Cohort:
    """Simulation and replay both go through `probabilities`, so they cannot disagree."""

    def __init__(
        self, model: Model, design: Design, item_set: ItemSet, seed: int, participant_numbers: np.ndarray, capacity: int
    ) -> None:
        """Each of these participants of the seed gets feedback on at most `capacity` trials."""
        self.design = design
        self.item_set = item_set
        self.participant_numbers = participant_numbers
        with blamed_on(model):
            refresh_helpers(model.learner, model.edition)
            self._unstarted = model.learner(item_set.coordinates, item_set.trained, len(design.categories), capacity)
        self._unstarted.stream[SEED] = seed
        self._responding = model.responding(design)
        self.restart(model)

    def restart(self, model: Model) -> None:
        """Forget everything, and take these values for the same learner. Its way of responding stays."""
        self.model = model
        values = model.learners_values(self.design)
        self._memories: TakingTurns | LearnerEach
        with blamed_on(model):
            first = self._started(values, self.participant_numbers[0])
            self.all_start_alike = first.stream[DRAWS] == 0
            others = (self._started(values, number) for number in self.participant_numbers[1:])
            # A user's `start` could keep what it draws outside the arrays that taking turns swaps.
            can_share = model.learner.compiled and (self.all_start_alike or is_bundled(model.learner))
            if can_share and len(self.participant_numbers) > 1:
                self._memories = TakingTurns(first, model.edition, len(self.participant_numbers))
                if not self.all_start_alike:
                    self._memories.start_others_as(others)
            else:
                self._memories = LearnerEach([first, *others], model.edition)

    def _started(self, values: dict[str, Any], participant_number: int) -> Learner:
        """A new learner that shares what `prepare` made."""
        learner = object.__new__(type(self._unstarted))
        vars(learner).update(vars(self._unstarted), output=self._unstarted.output.copy(), **values)
        _set_stream(learner, participant_number, trial=0)
        learner.start()
        return learner

    def learner(self, member: int) -> Learner:
        """One participant's learner as it now stands; valid until the cohort is next used."""
        return self._memories.learner(member)

    def inherit(self, parents: np.ndarray) -> None:
        """Each member takes over all that its parent holds, and goes on with random numbers of its own."""
        self._memories.inherit(parents, shared=vars(self._unstarted).values())

    def twin(self) -> "Cohort":
        """A copy that can be shown trials without changing this cohort."""
        twin = copy(self)
        twin._memories = copy(self._memories)
        twin.inherit(np.arange(len(self.participant_numbers)))
        return twin

    def probabilities(
        self, members: np.ndarray, trials_done: np.ndarray, items: np.ndarray, feedback: np.ndarray
    ) -> np.ndarray:
        """Show each member a row of items. Returns (member, trial, category), before each feedback."""
        return self._responding.probabilities(self.log_evidence(members, trials_done, items, feedback))

    def log_evidence(
        self, members: np.ndarray, trials_done: np.ndarray, items: np.ndarray, feedback: np.ndarray
    ) -> np.ndarray:
        evidence = np.empty((*items.shape, len(self.design.categories)))
        with blamed_on(self.model):
            self._memories.run(
                members, Trials(self.participant_numbers[members], trials_done, items, feedback, evidence)
            )
        if not self.model.learner.log_scale:
            with np.errstate(divide="ignore", invalid="ignore"):
                evidence = np.log(evidence)
        if evidence.size and not evidence.max() < np.inf:  # NaN fails this comparison too
            raise CatwarpError(f"{self.model} gave evidence that is negative, infinite or NaN. Mend `evidence`.")
        return evidence


class LearnerEach:
    """The plain way: every participant has a learner of their own."""

    def __init__(self, learners: list[Learner], edition: str) -> None:
        self.learners = learners
        self.edition = edition

    def learner(self, member: int) -> Learner:
        return self.learners[member]

    def inherit(self, parents: np.ndarray, shared: Iterable[object]) -> None:
        not_to_copy = {id(value): value for value in shared}
        self.learners = [deepcopy(self.learners[parent], dict(not_to_copy)) for parent in parents]

    def run(self, members: np.ndarray, trials: Trials) -> None:
        for row, member in enumerate(members):
            learner = self.learners[member]
            if learner.compiled:
                CompiledLearner(learner, self.edition).run_alone(trials.only(row))
            else:
                _run_in_python(learner, trials, row)


def _run_in_python(learner: Learner, trials: Trials, row: int) -> None:
    items = trials.items[row].tolist()
    feedback = trials.feedback[row].tolist()
    for place, (item, category) in enumerate(zip(items, feedback, strict=True)):
        _set_stream(learner, trials.participant_numbers[row], trial=trials.done_before[row] + place + 1)
        found = learner.evidence(item)
        if np.shape(found) != (learner.n_categories,):
            raise ValueError(f"`evidence` returned {found!r}, not one number for each category")
        trials.evidence[row, place] = found
        if category != NONE:
            learner.learn(item, category)


def _set_stream(learner: Learner, participant_number: int, trial: int) -> None:
    learner.stream[PARTICIPANT] = participant_number
    learner.stream[TRIAL] = trial
    learner.stream[DRAWS] = 0


class TakingTurns:
    """The fast way: participants take turns in one compiled learner.

    The arrays that it changes are moved into one row of words, `working`, of which each participant has a copy.
    """

    def __init__(self, learner: Learner, edition: str, n_participants: int) -> None:
        self.shared = learner
        self.working = _move_into_one_row(learner, (*learner.memory, *learner.transient))
        self.copies = np.tile(self.working, (n_participants, 1))
        self.compiled = CompiledLearner(learner, edition)

    def start_others_as(self, learners: Iterable[Learner]) -> None:
        """For participants who differ from the start: a learner for each, from the second on."""
        for member, learner in enumerate(learners, start=1):
            self.copies[member] = _move_into_one_row(learner, (*learner.memory, *learner.transient))

    def learner(self, member: int) -> Learner:
        self.working[:] = self.copies[member]
        return self.shared

    def inherit(self, parents: np.ndarray, shared: Iterable[object]) -> None:
        self.copies = self.copies[parents]

    def run(self, members: np.ndarray, trials: Trials) -> None:
        self.compiled.run_in_turns(trials, members, self.working, self.copies)


def _move_into_one_row(learner: Learner, names: tuple[str, ...]) -> np.ndarray:
    """Afterwards, each named array is a view of part of the row."""
    arrays = {name: getattr(learner, name) for name in names}
    row = np.empty(sum(array.nbytes for array in arrays.values()) // 8, np.int64)
    start = 0
    for name, array in arrays.items():
        end = start + array.nbytes // 8
        row[start:end] = array.ravel().view(np.int64)
        setattr(learner, name, row[start:end].view(array.dtype).reshape(array.shape))
        start = end
    return row


@contextmanager
def blamed_on(model: Model) -> Iterator[None]:
    """Turn a fault in a user's model into a message that points at its line."""
    try:
        yield
    except Exception as error:
        if isinstance(error, CatwarpError) or is_bundled(model.learner):
            raise
        own_file = model.learner.evidence.__code__.co_filename
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == own_file]
        where = f" at {own_file}, line {frames[-1].lineno}" if frames else ""
        raise CatwarpError(f"{model.name} failed{where}: {type(error).__name__}: {error}") from error
