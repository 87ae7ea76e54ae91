"""A model's participants, each with a memory of its own."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from catwarp.design.design import Design
from catwarp.errors import CatwarpError
from catwarp.models.compiler import compile_learner, is_bundled, refresh_helpers
from catwarp.models.learner import Learner
from catwarp.models.model import Model
from catwarp.models.responding import choice_probabilities


class Cohort:
    """Simulation and replay both go through `probabilities`, so they cannot disagree."""

    def __init__(
        self, model: Model, design: Design, seed: int, streams: np.ndarray, trained: np.ndarray, capacity: int
    ) -> None:
        """`trained` are the items that may come with feedback, on at most `capacity` trials."""
        self.design, self.streams = design, streams
        with blamed_on(model):
            refresh_helpers(model.learner, model.edition)
            self.blank = model.learner(design.coordinates, trained, len(design.categories), capacity)
        self.blank.stream[0] = seed
        self.restart(model)

    def restart(self, model: Model) -> None:
        """Forget everything, and take these parameter values for the same learner."""
        self.model = model
        values, self.responding = model.split_values(self.design)
        with blamed_on(model):
            self.learners = [first := _started(self.blank, values, self.streams[0])]
            # Those who start alike can take turns in one compiled learner, which is much faster.
            has_drawn = first.stream[3] > 0
            self.share_a_learner = model.learner.compiled and not has_drawn
            if self.share_a_learner:
                self.working = _packed(first) if len(self.streams) > 1 else np.empty(0, np.int64)
                self.states = self.working[None].repeat(len(self.streams), axis=0)
                self.sit, self.attributes = self._compiled(first)
            else:
                self.learners += [_started(self.blank, values, stream) for stream in self.streams[1:]]

    def learner(self, member: int) -> Learner:
        """One participant's learner as it now stands; valid until the cohort is next used."""
        if not self.share_a_learner:
            return self.learners[member]
        self.working[:] = self.states[member]
        return self.learners[0]

    def probabilities(
        self, members: np.ndarray, trials_done: np.ndarray, items: np.ndarray, feedback: np.ndarray
    ) -> np.ndarray:
        """Show each member a row of items. Returns (member, trial, category), before each feedback."""
        return choice_probabilities(self.log_evidence(members, trials_done, items, feedback), *self.responding)

    def log_evidence(
        self, members: np.ndarray, trials_done: np.ndarray, items: np.ndarray, feedback: np.ndarray
    ) -> np.ndarray:
        out, streams = np.empty((*items.shape, len(self.design.categories))), self.streams[members]
        with blamed_on(self.model):
            if self.share_a_learner:
                self.sit(
                    self.attributes, self.working, self.states, members, streams, trials_done, items, feedback, out
                )
            else:
                sit = self._sit_compiled if self.model.learner.compiled else _sit
                for row, member in enumerate(members):
                    sit(self.learners[member], streams[row], trials_done[row], items[row], feedback[row], out[row])
        if not self.model.learner.log_scale:
            with np.errstate(divide="ignore", invalid="ignore"):
                out = np.log(out)
        if out.size and not out.max() < np.inf:
            raise CatwarpError(f"{self.model} gave evidence that is negative, infinite or NaN. Mend `evidence`.")
        return out

    def _sit_compiled(
        self, learner: Learner, stream: int, done: int, items: np.ndarray, feedback: np.ndarray, out: np.ndarray
    ) -> None:
        """One participant who has a learner of their own, so that no arrays are swapped in and out."""
        sit, attributes = self._compiled(learner)
        working, states = np.empty(0, np.int64), np.empty((1, 0), np.int64)
        who = np.array([0]), np.array([stream]), np.array([done])
        sit(attributes, working, states, *who, items[None], feedback[None], out[None])

    def _compiled(self, learner: Learner) -> tuple[Any, Any]:
        sit, as_tuple = compile_learner(self.model.learner, self.model.edition, tuple(vars(learner)))
        return sit, as_tuple._make(vars(learner).values())


def _started(blank: Learner, values: dict[str, Any], stream: int) -> Learner:
    blank.stream[1:] = stream, 0, 0  # what `start` draws belongs to this participant's trial 0
    learner = object.__new__(type(blank))
    vars(learner).update(vars(blank), output=blank.output.copy(), **values)
    learner.start()
    return learner


def _packed(learner: Learner) -> np.ndarray:
    """Move the arrays that change into one row of words, so that each participant can have a copy."""
    arrays = {name: getattr(learner, name) for name in (*learner.memory, *learner.transient)}
    parts = [array.ravel().view(np.int64) for array in arrays.values()]
    row, start = np.concatenate([np.empty(0, np.int64), *parts]), 0
    for name, array in arrays.items():
        words = row[start : start + array.nbytes // 8]
        setattr(learner, name, words.view(array.dtype).reshape(array.shape))
        start += len(words)
    return row


def _sit(learner: Learner, stream: int, done: int, items: np.ndarray, feedback: np.ndarray, out: np.ndarray) -> None:
    for trial, (item, category) in enumerate(zip(items.tolist(), feedback.tolist(), strict=True)):
        learner.stream[1:] = stream, done + trial + 1, 0
        found = learner.evidence(item)
        if np.shape(found) != out[trial].shape:
            raise ValueError(f"`evidence` returned {found!r}, not one number for each category")
        out[trial] = found
        if category >= 0:
            learner.learn(item, category)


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
