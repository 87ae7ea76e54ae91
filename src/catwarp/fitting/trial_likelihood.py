"""The objective for recorded trials: the likelihood of each response, by replay."""

from collections.abc import Sequence
from copy import copy
from typing import Self

import numpy as np

from catwarp.analysis.statistics import FLOOR
from catwarp.data.sequences.sequence import TrialSequence
from catwarp.design.items import NONE
from catwarp.errors import CatwarpError
from catwarp.fitting.objective import information_criteria
from catwarp.fitting.optimiser import Landscape
from catwarp.fitting.options import ScoredPhase, is_scored
from catwarp.fitting.parameter_space import ParameterSpace
from catwarp.models.model import Model
from catwarp.simulate.replay import Replay

TOO_EARLY = "before each category had had feedback"


class ScoredSequence:
    """One participant's responses. A model learns from every trial, scored or not."""

    def __init__(self, sequence: TrialSequence, model: Model, phase: ScoredPhase) -> None:
        self.condition = sequence.condition
        self.replay = Replay(sequence, model)
        self.trials = scored_trials(sequence, phase)
        self.responses = sequence.responses[self.trials]
        self.n_unscored = int(_answered_in(sequence, phase).sum()) - len(self.trials)

    def log_p(self, model: Model) -> np.ndarray:
        """Of each scored response."""
        return np.log(np.maximum(self.replay.probabilities(model)[self.trials, self.responses], FLOOR))


def scored_trials(sequence: TrialSequence, phase: ScoredPhase) -> np.ndarray:
    return np.flatnonzero(_answered_in(sequence, phase) & ~_too_early(sequence))


def _answered_in(sequence: TrialSequence, phase: ScoredPhase) -> np.ndarray:
    return sequence.answered & is_scored(sequence.in_training, phase)


def _too_early(sequence: TrialSequence) -> np.ndarray:
    """The training trials until each category has had feedback. A category that never has any is not waited for.

    An exemplar model gives probability 0 to a category that it has not met, while a network starts at chance. Scoring
    people's first guesses would choose between such models by the floor alone.
    """
    is_early = np.zeros(len(sequence.items), bool)
    for episode in sequence.episodes:
        categories, first_trials = np.unique(episode.feedback, return_index=True)
        last_new_category = first_trials[categories != NONE].max(initial=-1)
        is_early[episode.places_in_sequence] = episode.places_in_episode <= last_new_category
    return sequence.in_training & is_early


class TrialLikelihood:
    def __init__(self, space: ParameterSpace, sequences: Sequence[TrialSequence], phase: ScoredPhase) -> None:
        self.space = space
        self.landscape: Landscape = "smooth" if _is_smooth(space) else "rugged"
        self.sequences = [ScoredSequence(sequence, space.model, phase) for sequence in sequences]
        self.n_responses = sum(len(sequence.trials) for sequence in self.sequences)
        self.n_unscored = sum(sequence.n_unscored for sequence in self.sequences)
        self.in_loss: np.ndarray | slice = slice(None)  # which responses count

    def log_p(self, x: np.ndarray) -> np.ndarray:
        """Of each scored response, for one participant after another."""
        models = self.space.models(x)
        return np.concatenate([sequence.log_p(models[sequence.condition]) for sequence in self.sequences])

    def loss(self, x: np.ndarray) -> float:
        return -self.log_p(x)[self.in_loss].sum()

    def measures(self, x: np.ndarray) -> dict[str, float]:
        log_p = self.log_p(x)
        criteria = information_criteria(log_p.sum(), self.space.size, self.n_responses)
        return criteria | {"n_unscored": self.n_unscored, "floored": count_floored(log_p)}

    def without(self, held_out: np.ndarray) -> Self:
        """The same, but with these responses left out of the loss."""
        partial_likelihood = copy(self)
        partial_likelihood.in_loss = ~held_out
        return partial_likelihood


def _is_smooth(space: ParameterSpace) -> bool:
    is_declared = space.model.learner.smooth is True  # and not a parameter of that name
    return is_declared and not any(axis.whole for axis in space.axes)


def count_floored(log_p: np.ndarray) -> int:
    return int(np.sum(log_p <= np.log(FLOOR)))


def refuse_random(models: Sequence[Model]) -> None:
    for model in models:
        if model.is_random:
            switch = model.learner.random_if_set
            without_chance = f" With -p {model.name}:{switch}=0 it has no such state." if switch else ""
            raise CatwarpError(
                f"{model.name} has hidden random state, so one replay does not give its likelihood. "
                "`catwarp infer` averages over that state. Otherwise, fit it to a grid or to learning curves"
                f" (--to counts, --to curves), or leave it out.{without_chance}"
            )
