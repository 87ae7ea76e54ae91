"""People's points under a given population. No model is replayed here.

A person's likelihood under a population is the mean of their likelihood over their points, each weighted by the
population's density there and divided by its crowding. Dividing by the sum of those weights makes this exact for a
person whose responses say nothing, however few points a narrow population covers.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from catwarp.inference.kernels import NEGLIGIBLE, TERMS_AT_ONCE, log_mean_likelihood, normalised_weights
from catwarp.inference.points import Points
from catwarp.inference.population import Normals, Population
from catwarp.inference.scale import FURTHEST


class PlacedPoints(NamedTuple):
    dimensions: np.ndarray  # which of the population's the person has
    points: Points


class Terms:
    """A normal log density is a sum of terms z_i and z_i·z_j, each with a factor that is the same for all points."""

    def __init__(self, population: Population, dimensions: np.ndarray) -> None:
        self.dimensions = dimensions
        some_population = population.normals(np.ones((1, population.n_unknowns))).only(dimensions)
        self.first, self.second = np.nonzero(np.triu(some_population.covariance[0]))  # the pairs that can matter
        self.count = len(dimensions) + len(self.first) + 2
        self.n_empty = -self.count % TERMS_AT_ONCE

    def at(self, z: np.ndarray, log_weight: np.ndarray) -> np.ndarray:
        """(term, point). `log_weight` is each point's, apart from the population's density."""
        empty = np.zeros((self.n_empty, len(z)))
        terms = np.vstack([z.T, z.T[self.first] * z.T[self.second], np.ones(len(z)), log_weight, empty])
        return np.ascontiguousarray(terms, np.float32)

    def factors(self, normals: Normals) -> np.ndarray:
        """(draw, term)"""
        mean, covariance = normals.only(self.dimensions)
        if len(self.first) == len(self.dimensions):  # there are no correlations, as is usual
            variance = covariance[:, self.first, self.first]
            of_z, of_products, log_volume = mean / variance, -0.5 / variance, np.log(2 * np.pi * variance).sum(axis=1)
        else:
            precision = np.linalg.inv(covariance)
            of_z = np.einsum("dij,dj->di", precision, mean)
            of_products = np.where(self.first == self.second, -0.5, -1.0) * precision[:, self.first, self.second]
            log_volume = np.linalg.slogdet(2 * np.pi * covariance).logabsdet
        constant = -(np.vecdot(of_z, mean) + log_volume)[:, None] / 2
        parts = of_z, of_products, constant, np.ones((len(mean), 1 + self.n_empty))
        return np.concatenate(parts, axis=1, out=np.empty((len(mean), self.count + self.n_empty), np.float32))


class PopulationLikelihood:
    """The likelihood of some people's responses, as a function of the population's unknowns u."""

    def __init__(self, population: Population, people: Sequence[PlacedPoints]) -> None:
        self.population = population
        self.terms = {own: Terms(population, np.array(own)) for own in {tuple(each.dimensions) for each in people}}
        self.people = []
        for dimensions, (z, log_likelihood, log_crowding, _) in people:
            terms = self.terms[tuple(dimensions)].at(z, -log_crowding)
            best = log_likelihood.max()
            log_relative = (log_likelihood - best).astype(np.float32)
            relative = np.exp(np.maximum(log_relative, NEGLIGIBLE))
            self.people.append((tuple(dimensions), (terms, relative, log_relative), best))

    def log_of_each(self, u: np.ndarray) -> np.ndarray:
        """From (draw, unknown) to (person, draw)."""
        normals = self.population.normals(u.clip(-FURTHEST, FURTHEST))  # the prior rules out the rest
        factors = {dimensions: terms.factors(normals) for dimensions, terms in self.terms.items()}
        return np.array([log_mean_likelihood(factors[own], *points) + best for own, points, best in self.people])

    def log_posterior(self, u: np.ndarray) -> np.ndarray:
        """Up to a constant."""
        return self.log_of_each(u).sum(axis=0) - np.sum(u**2, axis=1) / 2


class PointWeights:
    """Of one person's points, each as (draw, point)."""

    def __init__(self, population: Population, person: PlacedPoints) -> None:
        self.population = population
        self.terms = Terms(population, person.dimensions)
        z, log_likelihood, log_crowding, _ = person.points
        self.without_responses = self.terms.at(z, -log_crowding)
        self.with_responses = self.terms.at(z, log_likelihood - log_likelihood.max() - log_crowding)

    def prior(self, u: np.ndarray) -> np.ndarray:
        return normalised_weights(self.terms.factors(self.population.normals(u)), self.without_responses)

    def posterior(self, u: np.ndarray) -> np.ndarray:
        return normalised_weights(self.terms.factors(self.population.normals(u)), self.with_responses)
