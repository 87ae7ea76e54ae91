"""Who is in an inference, and each person's likelihood."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from catwarp.analyses.infer.population import Place, Population
from catwarp.data.sequences.sequence import Person, TrialSequence
from catwarp.errors import CatwarpError
from catwarp.estimation.options import ScoredPhase
from catwarp.estimation.parameters.space import ParameterSpace
from catwarp.estimation.sampling.posterior import Likelihood
from catwarp.estimation.trial_likelihood import log_likelihood_of_guessing, scored_trials
from catwarp.files.disk import checksum


class Standing(NamedTuple):
    """What a formula says of a person in one condition."""

    cell: str = ""
    predictors: np.ndarray = np.ones(1)


class Participant(NamedTuple):
    """One person, with all of their conditions that have something to score."""

    sequences: list[TrialSequence]
    phase: ScoredPhase
    standings: dict[str, Standing]  # by condition
    weight: float = 1  # in a plan, how many of a study's people they stand for
    twin: int | None = None  # in a plan, a number that people share so that their random numbers are the same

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
        """A seed for this person's random numbers, which is the same whoever else is in the data, in any order."""
        if self.twin is not None:
            return self.twin
        contents = [self.sequences[0].participant, *(sequence.choices_as_text for sequence in self.sequences)]
        return int(checksum(" ".join(contents).encode())[:12], 16)

    @property
    def log_likelihood_of_guessing(self) -> float:
        return sum(log_likelihood_of_guessing(each, scored_trials(each, self.phase)) for each in self.sequences)

    def parts(self, space: ParameterSpace) -> list["Participant"]:
        """Their trials, divided so that each part has one set of parameters."""
        if not space.differs_by_condition:
            return [self]
        conditions = [name for name in space.designs if name in self.conditions]
        return [
            self._replace(sequences=[each for each in self.sequences if each.condition == name]) for name in conditions
        ]

    def likelihood(self, space: ParameterSpace) -> Likelihood:
        return Likelihood(self.own_space(space), self.sequences, self.phase)

    def own_space(self, space: ParameterSpace) -> ParameterSpace:
        """The parameter space without the conditions that this person did not do."""
        axes = [axis for axis in space.axes if axis.condition in (None, *self.conditions)]
        return ParameterSpace(space.model, axes, {name: space.designs[name] for name in self.conditions})

    def place(self, population: Population) -> Place:
        """Where one of their `parts` stands."""
        condition = self.conditions[0]
        return population.place(condition, self.standings[condition].predictors)


def participants_of(
    sequences: Sequence[TrialSequence], standings: Sequence[Standing], phase: ScoredPhase
) -> list[Participant]:
    """Gather each person's sequences. They are sorted, so that the order of files changes no result."""
    by_person: dict[Person, Participant] = {}
    pairs = zip(sequences, standings, strict=True)
    for sequence, standing in sorted(pairs, key=lambda pair: (pair[0].person, pair[0].condition, pair[0].design.name)):
        participant = by_person.setdefault(sequence.person, Participant([], phase, {}))
        participant.sequences.append(sequence)
        if participant.standings.setdefault(sequence.condition, standing).cell != standing.cell:
            raise CatwarpError(
                f"{sequence.participant} is in the condition {sequence.condition} twice, with different values of the"
                " formula's variables. Give the two a `condition` each."
            )
    return list(by_person.values())
