"""The likelihoods of a pool's people under many draws of a population."""

from collections.abc import Sequence

import numpy as np

from catwarp.analyses.infer.people import Participant
from catwarp.analyses.infer.population import Population
from catwarp.analyses.infer.sampler.reweighting import PersonPoints, PopulationLikelihood
from catwarp.analyses.infer.sampler.rounds import Sampling, add_points, explore
from catwarp.computing.workers import Workers
from catwarp.estimation.sampling.points import normal

PEOPLE_IN_A_TASK = 16
DRAWS_AT_ONCE = 128


def with_points(
    participants: Sequence[Participant], like: Sampling, workers: Workers, are_few: bool = False
) -> Sampling:
    """A sampling of these people, whose points lie where that of a few of them has found the population."""
    sampling = Sampling(like.population, participants, like.effort, like.seed, is_settling=are_few)
    explore([sampling], workers)
    if like.population.n_unknowns:
        sampling.u = like.u
        add_points([sampling], "Replaying the pool", workers)
    return sampling


def log_likelihoods(sampling: Sampling, u: np.ndarray, workers: Workers) -> np.ndarray:
    """Each person's, as (person, draw)."""
    people = sampling.people
    starts = range(0, len(people), PEOPLE_IN_A_TASK)
    tasks = [(sampling.population, people[start : start + PEOPLE_IN_A_TASK], u) for start in starts]
    return np.vstack(list(workers.map(_of_some, tasks, "Weighing the pool")))


def _of_some(population: Population, people: Sequence[PersonPoints], u: np.ndarray) -> np.ndarray:
    if not population.n_unknowns:
        nowhere = normal(np.zeros(0), np.eye(0))
        return np.outer([person.parts[0].points.log_evidence(nowhere)[0] for person in people], np.ones(len(u)))
    likelihood = PopulationLikelihood(population, people)
    return np.vstack([likelihood.of_each(own).log for own in np.array_split(u, -(-len(u) // DRAWS_AT_ONCE))]).T
