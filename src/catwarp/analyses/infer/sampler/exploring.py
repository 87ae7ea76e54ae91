"""Where one part's points go: first wherever its likelihood is high, and later where the population lies too."""

from typing import NamedTuple

import numpy as np

from catwarp.analyses.infer.people import Participant
from catwarp.analyses.infer.population import Population
from catwarp.analyses.infer.sampler.approximation import Approximation, approximate
from catwarp.computing.progress import Progress
from catwarp.design.randomness import fresh_seeds
from catwarp.estimation.sampling.points import Points, Proposal, normal
from catwarp.estimation.sampling.posterior import Exploration, explore
from catwarp.models.engine.runs import require_numbers

WIDENING = 1.3  # of the population's variance, so that points also lie where the next round may take it
EXTRA_UNCERTAINTY = 2  # the uncertainty of the population's mean is added so many times more
LEAST_WIDTH = 0.1  # of the population, in z, under which a likelihood is approximated


class Explored(NamedTuple):
    found: Exploration
    approximation: Approximation
    log_evidence: float  # under the prior, and so without regard to anyone else
    mc_error: float  # of that


def batch_size(population: Population, size: int, effort: int) -> int:
    """How many points make a batch: a power of 2. A random learner gets fewer, because each takes many runs."""
    doublings = min(size, 4) + round(np.log2(effort))
    return 2**doublings * (16 if population.space.model.is_random else 32)


def explore_part(population: Population, part: Participant, effort: int, seed: int) -> Explored:
    random = np.random.default_rng([seed, part.number])
    likelihood = part.likelihood(population.space)
    size = likelihood.space.size
    prior = prior_of_one(population, part)
    n_particles = 1
    if population.space.model.is_random:
        values = likelihood.values_at(prior.draw(64, random))
        n_particles = likelihood.of_trials.particles_needed(values, fresh_seeds(random, 64), effort)
    with Progress(f"Exploring {population.space.model.name}", total=1):
        nothing = Exploration(Points.none(size), n_particles)
        found = explore(likelihood, prior, nothing, batch_size(population, size, effort), random)
    return _explored(population, found, prior, prior)


def refine(
    population: Population, part: Participant, found: Exploration, u: np.ndarray, count: int, seed: int
) -> Explored:
    """Add `count` points: some from the population that the draws `u` describe, and most for the person."""
    random = np.random.default_rng([seed, part.number, len(found.points.z)])
    likelihood = part.likelihood(population.space)
    normals = population.normals(u, part.place(population))
    mean, covariance = normals.overall()
    anyone = normal(mean, WIDENING * covariance + EXTRA_UNCERTAINTY * np.atleast_2d(np.cov(normals.mean.T)))
    with Progress(f"Refining {population.space.model.name}", total=3) as progress:
        found = found.extended(likelihood, anyone, count // 4, random)
        progress.update()
        found = found.extended(likelihood, found.points.proposal_for(anyone, random), count // 4, random)
        progress.update()
        tight = found.points.proposal_for(normal(mean, covariance), random, is_tight=True)
        found = found.extended(likelihood, tight, count // 2, random)
    widely = normal(mean, anyone.covariance + LEAST_WIDTH**2 * np.eye(len(mean)))
    return _explored(population, found, prior_of_one(population, part), widely)


def prior_of_one(population: Population, part: Participant) -> Proposal:
    """The distribution of a person's z before any data: the normal one with its mean and covariance."""
    return normal(*population.normals(population.prior_draws, part.place(population)).overall())


def _explored(population: Population, found: Exploration, prior: Proposal, anyone: Proposal) -> Explored:
    if found.n_failed:
        require_numbers(np.array(np.nan), population.space.model)
    return Explored(found, approximate(found.points, anyone), *found.points.log_evidence(prior))
