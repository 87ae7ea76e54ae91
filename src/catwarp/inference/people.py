"""Who is in an inference, and each person's likelihood."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from catwarp.data.sequences.sequence import TrialSequence
from catwarp.fitting.options import ScoredPhase
from catwarp.fitting.parameter_space import ParameterSpace
from catwarp.fitting.trial_likelihood import TrialLikelihood, count_floored, scored_trials
from catwarp.inference.particles import filtered_log_likelihood, memories_of
from catwarp.inference.scale import in_cube
from catwarp.plumbing.files import checksum
from catwarp.plumbing.progress import with_progress


class Participant(NamedTuple):
    """One person, with all of their conditions that have something to score."""

    sequences: list[TrialSequence]
    phase: ScoredPhase

    @property
    def conditions(self) -> list[str]:
        return list(dict.fromkeys(sequence.condition for sequence in self.sequences))

    @property
    def columns(self) -> dict[str, str]:
        first = self.sequences[0]
        designs = dict.fromkeys(sequence.design.name for sequence in self.sequences)
        return {"participant": first.participant, "design": " ".join(designs), "source": first.source}

    @property
    def number(self) -> int:
        """To seed their random numbers, whoever else is in the data and in whatever order."""
        contents = [self.sequences[0].participant, *(sequence.choices_as_text for sequence in self.sequences)]
        return int(checksum(" ".join(contents).encode())[:12], 16)

    @property
    def log_likelihood_of_guessing(self) -> float:
        return -sum(
            len(scored_trials(each, self.phase)) * np.log(len(each.design.categories)) for each in self.sequences
        )

    def own_space(self, space: ParameterSpace) -> ParameterSpace:
        """Without the conditions that they did not do."""
        axes = [axis for axis in space.axes if axis.condition in (None, *self.conditions)]
        return ParameterSpace(space.model, axes, {name: space.designs[name] for name in self.conditions})

    def dimensions(self, space: ParameterSpace) -> np.ndarray:
        """Those of the whole space that are in their own."""
        own_axes = self.own_space(space).axes
        return np.array([i for axis, own in space.slices() if axis in own_axes for i in range(space.size)[own]], int)


def participants_of(sequences: Sequence[TrialSequence], phase: ScoredPhase) -> list[Participant]:
    """Sorted, so that the order of files changes no result."""
    by_person = defaultdict(list)
    for sequence in sorted(sequences, key=lambda each: (each.person, each.condition, each.design.name)):
        if len(scored_trials(sequence, phase)):
            by_person[sequence.person].append(sequence)
    return [Participant(own, phase) for own in by_person.values()]


class Likelihood:
    """One participant's, at points z. For a learner with hidden random state, it is an unbiased estimate."""

    def __init__(self, space: ParameterSpace, participant: Participant) -> None:
        self.space = participant.own_space(space)
        self.participant = participant
        self.is_exact = not space.model.is_random
        self._by_replay = TrialLikelihood(self.space, participant.sequences, participant.phase)
        self._memories = [] if self.is_exact else memories_of(participant.sequences, participant.phase)

    def log_at(self, z: np.ndarray, n_particles: int, random: np.random.Generator) -> np.ndarray:
        """`z` is (point, dimension)."""
        points = with_progress(in_cube(self.space, z), len(z), f"Replaying {self.space.model.name}")
        if self.is_exact:
            return np.array([-self._by_replay.loss(x) for x in points])
        return np.array([self._filtered(x, n_particles, random) for x in points])

    def n_floored(self, z: np.ndarray) -> int:
        """At one point. One run of a random learner would say nothing."""
        return count_floored(self._by_replay.log_p(in_cube(self.space, z[None])[0])) if self.is_exact else 0

    def _filtered(self, x: np.ndarray, n_particles: int, random: np.random.Generator) -> float:
        models = self.space.models(x)
        return sum(
            filtered_log_likelihood(memory, models[memory.sequence.condition], n_particles, random)
            for memory in self._memories
        )
