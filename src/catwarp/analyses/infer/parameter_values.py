"""Parameter values to use a model with, once its population has been estimated."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from catwarp.analyses.infer.individuals import Individual
from catwarp.analyses.infer.people import Participant
from catwarp.analyses.infer.sampler.rounds import Sampling
from catwarp.estimation.parameters.space import FreeParameter
from catwarp.estimation.sampling.scale import in_cube
from catwarp.models.parameters import Value
from catwarp.prediction.estimates import FittedValues, ModelEstimates, code_of, estimate_of, of_a_group

N_NEW_PEOPLE = 1000


def parameter_values(sampling: Sampling, individuals: Sequence[Individual]) -> ModelEstimates:
    """Each person's posterior medians, and new people who each come from another draw of the population."""
    space, model = sampling.population.space, sampling.population.space.model
    people, members = [], defaultdict(list)
    for participant, individual in zip(sampling.participants, individuals, strict=True):
        for sequence in participant.sequences:
            axes = [axis for axis in space.axes if axis.condition in (None, sequence.condition)]
            medians = {axis.name: _median(axis, individual) for axis in axes}
            people.append(estimate_of(sequence, model.with_values(medians)))
            members[sequence.condition].append(participant._replace(sequences=[sequence]))
    return ModelEstimates(people, [_new_people(sampling, own) for own in members.values()], code_of(model))


def _new_people(sampling: Sampling, members: Sequence[Participant]) -> FittedValues:
    """New people for one condition. They take turns to have the formula's variables of each of its `members`."""
    population, random = sampling.population, np.random.default_rng(sampling.seed)
    u = sampling.u[:: len(sampling.u) // N_NEW_PEOPLE]
    space, (example,) = members[0].own_space(population.space), members[0].sequences
    z = np.empty((len(u), space.size))
    turns = members if space.differs_by_condition else members[:1]  # without a formula, all conditions get the same
    for number, member in enumerate(turns):
        own = slice(number, None, len(turns))
        z[own] = population.normals(u[own], member.place(population)).one_person_each(random)
    values = {**space.model.values, **space.values_at(in_cube(space, z))[example.condition]}
    return of_a_group(space.model, values, example.design, example.source, example.condition)


def _median(axis: FreeParameter, individual: Individual) -> Value:
    medians = np.median(individual.draws[axis.columns], axis=0)
    if axis.parts:
        return tuple((medians / medians.sum()).tolist())  # those of three or more shares need not sum to 1
    return float(medians[0].round() if axis.whole else medians[0])
