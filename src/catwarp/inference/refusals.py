"""Models with randomness whose likelihood could not be estimated rightly."""

from collections.abc import Sequence

import numpy as np

from catwarp.errors import CatwarpError
from catwarp.fitting.parameter_space import ParameterSpace
from catwarp.inference.particles import memories_of
from catwarp.inference.people import Participant
from catwarp.models.model import Model
from catwarp.plumbing.wording import joined
from catwarp.simulate.replay import replay


def refuse_undeclared_chance(model: Model, participant: Participant) -> None:
    sequence = participant.sequences[0]
    again = sequence._replace(seed=sequence.seed + 1)
    if not model.is_random and not np.allclose(replay(sequence, model), replay(again, model)):
        raise CatwarpError(
            f"{model.name} answers differently each time that it meets the same trials. If it is meant to, give it"
            " `random = True`, and take its random numbers from `catwarp.draw(self.stream)`."
        )


def refuse_two_values_in_one_memory(space: ParameterSpace, participants: Sequence[Participant]) -> None:
    """A hidden state cannot be run through once for each condition's values, as other memories are."""
    if not space.model.is_random or all(axis.condition is None for axis in space.axes):
        return
    for participant in participants:
        for memory in memories_of(participant.sequences, participant.phase):
            if len(memory.conditions) > 1:
                raise CatwarpError(
                    f"{space.model.name} has hidden random state, and {memory.sequence.participant} has one memory in"
                    f" {joined(memory.conditions, 4)}. Its parameters cannot differ there, so drop --by-condition."
                )
