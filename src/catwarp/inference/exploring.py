"""Where one person's points go: first wherever their likelihood is high, and later where the population lies too."""

from typing import NamedTuple

import numpy as np

from catwarp.design.randomness import fresh_seeds
from catwarp.inference.people import Likelihood, Participant
from catwarp.inference.points import Points, Proposal, normal
from catwarp.inference.population import Population
from catwarp.plumbing.progress import progress_of

MAX_BATCHES = 12  # of a first exploration
USUAL_BATCHES = 4
ENOUGH_OF_A_BATCH = 1 / 4  # the effective size, as a share of a batch, at which that ends
WIDENING = 1.3  # of the population's variance, so that points also lie where the next round may take it


class Exploration(NamedTuple):
    points: Points
    n_particles: int  # for each estimate of a random learner's likelihood; 1 for any other learner


def batch_size(population: Population, size: int, effort: int) -> int:
    """A power of 2. A random learner gets fewer points, because each takes many runs."""
    doublings = min(size, 4) + round(np.log2(effort))
    return 2**doublings * (16 if population.space.model.is_random else 64)


def explore(population: Population, participant: Participant, effort: int, seed: int) -> Exploration:
    """Under the prior, and so without regard to anyone else."""
    random = np.random.default_rng([seed, participant.number])
    likelihood = Likelihood(population.space, participant)
    size = likelihood.space.size
    prior = prior_of_one(population, participant)
    count = batch_size(population, size, effort)
    n_particles = 1
    if population.space.model.is_random:
        values = likelihood.values_at(prior.draw(64, random))
        n_particles = likelihood.of_trials.particles_needed(values, fresh_seeds(random, 64), effort)
    with progress_of(f"Exploring {population.space.model.name}", total=USUAL_BATCHES) as progress:
        found = _extended(Exploration(Points.none(size), n_particles), likelihood, prior, count, random)
        for _ in range(MAX_BATCHES):
            progress.advance()
            if found.points.effective_size(prior) >= ENOUGH_OF_A_BATCH * count:
                break
            found = _extended(found, likelihood, found.points.proposal_for(prior, random), count // 2, random)
    return found


def refine(
    population: Population, participant: Participant, found: Exploration, u: np.ndarray, count: int, seed: int
) -> Exploration:
    """With `count` more points: half from the population that the draws `u` describe, and half for the person."""
    random = np.random.default_rng([seed, participant.number, len(found.points.z)])
    likelihood = Likelihood(population.space, participant)
    mean, covariance = population.normals(u).only(participant.dimensions(population.space)).overall()
    anyone = normal(mean, WIDENING * covariance)
    with progress_of(f"Refining {population.space.model.name}", total=2) as progress:
        found = _extended(found, likelihood, anyone, count // 2, random)
        progress.advance()
        return _extended(found, likelihood, found.points.proposal_for(anyone, random), count // 2, random)


def prior_of_one(population: Population, participant: Participant) -> Proposal:
    """The distribution of a person's z before any data: the normal one with its mean and covariance."""
    return normal(*population.under_the_prior().only(participant.dimensions(population.space)).overall())


def _extended(
    found: Exploration, likelihood: Likelihood, proposal: Proposal, count: int, random: np.random.Generator
) -> Exploration:
    z = proposal.draw(max(count, len(proposal.centres)), random)
    return found._replace(points=found.points.extended(proposal, z, likelihood.log_at(z, found.n_particles, random)))
