"""Who is in an inference, and each person's likelihood."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from catwarp.data.sequences.sequence import TrialSequence
from catwarp.design.randomness import fresh_seeds
from catwarp.fitting.options import ScoredPhase
from catwarp.fitting.parameter_space import ParameterSpace
from catwarp.fitting.trial_likelihood import TrialLikelihood, scored_trials
from catwarp.inference.scale import in_cube
from catwarp.models.engine.runs import Values, require_numbers
from catwarp.plumbing.files import checksum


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
        scored = [scored_trials(each, participant.phase) for each in participant.sequences]
        self.of_trials = TrialLikelihood(space.model, participant.sequences, scored)

    def values_at(self, z: np.ndarray) -> dict[str, Values]:
        """`z` is (point, dimension)."""
        return self.space.values_at(in_cube(self.space, z))

    def log_at(self, z: np.ndarray, n_particles: int, random: np.random.Generator) -> np.ndarray:
        log_likelihoods = self.of_trials.log_at(self.values_at(z), fresh_seeds(random, len(z)), n_particles)
        require_numbers(log_likelihoods, self.space.model)
        return log_likelihoods
