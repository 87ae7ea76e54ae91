"""The likelihood of people's responses under a population, from their points. No model is replayed here.

A person has a *part* for each condition that has its own parameters. Each part's likelihood has a Gaussian
approximation, so the mean of their product under a normal population has a formula. The points only correct that, by
the ratio of their weighted likelihoods to their weighted approximations. Most of their noise cancels in that ratio.

Of several parts, each is corrected with the others left Gaussian, as in expectation propagation (Minka, 2001).
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from scipy import linalg, special

from catwarp.analyses.infer.population import Place, Population
from catwarp.analyses.infer.regression import Normals
from catwarp.analyses.infer.sampler.approximation import Approximation
from catwarp.analyses.infer.sampler.kernels import (
    BLOCK,
    NEGLIGIBLE,
    TERMS_AT_ONCE,
    inverses,
    normalised_weights,
    weighted_sums,
)
from catwarp.estimation.sampling.hamiltonian import State
from catwarp.estimation.sampling.points import Points

OUTLIERS = 0.1  # the chance that a person is not from the population
# The approximation's weights sum to about 1, but to next to nothing where the points are few. A ratio can then flatter
# the population, and chains would seek out such places. So it is discounted where that sum falls below this.
LEAST_COVER = 0.03
FURTHEST_U = 7  # in u. The prior rules out the rest


class Part(NamedTuple):
    place: Place
    points: Points
    approximation: Approximation


class PersonPoints(NamedTuple):
    parts: list[Part]
    log_if_outlier: float  # the probability of their responses if they are not from the population
    weight: float = 1

    @property
    def places(self) -> list[Place]:
        return [part.place for part in self.parts]


class WeightTerms:
    """The terms whose sum is a point's log weight. Each has a factor that is the same for all points.

    They are z_i and z_i·z_j for a normal density, then 1, and then the point's own log weight.
    """

    def __init__(self, size: int, has_correlations: bool) -> None:
        self.size = size
        self.first, self.second = np.triu_indices(size) if has_correlations else np.diag_indices(size)
        self.products = slice(size, size + len(self.first))
        self.one = self.products.stop
        self.count = self.one + 2 + -(self.one + 2) % TERMS_AT_ONCE

    def at(self, z: np.ndarray, log_weights: np.ndarray) -> np.ndarray:
        """The terms' values, as (term, point)."""
        terms = np.zeros((self.count, len(z)), np.float32)
        terms[: self.one + 2] = np.vstack([z.T, z.T[self.first] * z.T[self.second], np.ones(len(z)), log_weights])
        return terms

    def factors(self, linear: np.ndarray, precision: np.ndarray, constant: np.ndarray) -> np.ndarray:
        """The terms' factors, as (…, term)."""
        factors = np.ones((*constant.shape, self.count), np.float32)
        factors[..., : self.size] = linear
        halves = np.where(self.first == self.second, -0.5, -1.0)
        factors[..., self.products] = halves * precision[..., self.first, self.second]
        factors[..., self.one] = constant
        return factors

    def moments(self, means_of_terms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Unpack the means of the terms into those of z, and those of z_i·z_j."""
        products = np.zeros((*means_of_terms.shape[:-1], self.size, self.size))
        of_products = means_of_terms[..., self.products]
        products[..., self.first, self.second] = products[..., self.second, self.first] = of_products
        return means_of_terms[..., : self.size], products


class WeightedPoints:
    """One part's points, in blocks for `weighted_sums`."""

    def __init__(self, part: Part, terms: WeightTerms) -> None:
        z, log_likelihood, log_sampling_density, _ = part.points
        logs = np.array([log_likelihood - part.approximation.log_height, part.approximation.log_at(z)])
        larger = logs.max(axis=0)
        self.terms = _in_blocks(terms.at(z, larger - log_sampling_density)).swapaxes(0, 1).copy()
        self.likelihood, self.approximation = _in_blocks(np.exp(np.maximum(logs - larger, NEGLIGIBLE)))


def _in_blocks(rows: np.ndarray) -> np.ndarray:
    """From (row, point) to (row, block, point), filled up with zeros."""
    return np.pad(rows.astype(np.float32), [(0, 0), (0, -rows.shape[1] % BLOCK)]).reshape(len(rows), -1, BLOCK)


class Gaussians(NamedTuple):
    """Normal distributions, each with the log of the area under exp(linear·z − z·precision·z / 2)."""

    linear: np.ndarray
    precision: np.ndarray
    mean: np.ndarray
    covariance: np.ndarray
    log_area: np.ndarray

    @classmethod
    def from_moments(cls, mean: np.ndarray, covariance: np.ndarray) -> "Gaussians":
        precision, log_volume = inverses(np.ascontiguousarray(covariance))
        linear = _times(precision, mean)
        return cls(linear, precision, mean, covariance, _log_area(linear, mean, log_volume))

    def times(self, linear: np.ndarray, precision: np.ndarray) -> "Gaussians":
        linear, precision = self.linear + linear, self.precision + precision
        covariance, log_sharpness = inverses(precision)
        mean = _times(covariance, linear)
        return Gaussians(linear, precision, mean, covariance, _log_area(linear, mean, -log_sharpness))

    def only(self, own: slice) -> "Gaussians":
        if own == slice(0, self.mean.shape[-1]):
            return self
        return Gaussians.from_moments(self.mean[..., own], self.covariance[..., own, own])


def _log_area(linear: np.ndarray, mean: np.ndarray, log_volume: np.ndarray) -> np.ndarray:
    return (np.vecdot(linear, mean) + log_volume + mean.shape[-1] * np.log(2 * np.pi)) / 2


class AlikePeople:
    """People who have the same parameters, so that one array holds them all. Arrays begin (person, draw)."""

    def __init__(self, population: Population, people: Sequence[PersonPoints]) -> None:
        sizes = [part.points.size for part in people[0].parts]
        regressions = [population.regression(person.places) for person in people]
        self.regression = regressions[0]._replace(slopes=np.array([each.slopes for each in regressions]))
        self.slices = [slice(*ends) for ends in pairwise([0, *accumulate(sizes)])]
        self.terms = [WeightTerms(size, has_correlations=len(sizes) > 1) for size in sizes]
        self.points = [[WeightedPoints(each.parts[k], terms) for each in people] for k, terms in enumerate(self.terms)]
        gaussians = [[part.approximation for part in person.parts] for person in people]
        self.linear = np.array([[np.concatenate([each.linear for each in own])] for own in gaussians])
        self.precision = np.array([[linalg.block_diag(*(each.precision for each in own))] for own in gaussians])
        self.log_height = np.array([[sum(each.log_height for each in own)] for own in gaussians])

    def gaussians(self, normals: Normals) -> tuple[Gaussians, Gaussians]:
        """The populations, and the people's posteriors if their likelihoods were their approximations."""
        prior = Gaussians.from_moments(normals.mean, normals.covariance)
        return prior, prior.times(self.linear, self.precision)

    def factors(self, k: int, posterior: Gaussians) -> np.ndarray:
        """The factors of part k's posterior without its approximation. With that, the weights should sum to 1."""
        own = self.slices[k]
        linear = posterior.linear - self.linear[..., own]
        precision = posterior.precision - self.precision[..., own, own]
        return self.terms[k].factors(linear, precision, -posterior.log_area)

    def log_likelihoods(self, normals: Normals) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """People's log-likelihoods, with their slopes along the population's mean and along its covariance."""
        prior, posterior = self.gaussians(normals)
        logs = self.log_height + posterior.log_area - prior.log_area
        offset = posterior.mean - prior.mean
        of_parts = [posterior.only(own) for own in self.slices]
        corrections = [self._corrections(k, of_part) for k, of_part in enumerate(of_parts)]
        log_correction, shares = _combined(np.array([each[0] for each in corrections]))
        # What the points add to the two moments about the Gaussian's mean.
        shift, scatter = np.zeros_like(offset), np.zeros_like(posterior.covariance)
        for own, (_, own_shift, own_scatter), share in zip(self.slices, corrections, shares, strict=True):
            shift[..., own], scatter[..., own, own] = share[..., None] * own_shift, share[..., None, None] * own_scatter
        if len(self.slices) > 1:  # the other parts follow each one, by regression
            each = zip(self.slices, of_parts, strict=True)
            follow = np.concatenate([posterior.covariance[..., own] @ part.precision for own, part in each], axis=-1)
            shift, scatter = _times(follow, shift), follow @ scatter @ follow.mT
        scatter += posterior.covariance + _outer(offset, offset + shift) + _outer(shift, offset)
        by_covariance = (prior.precision @ scatter @ prior.precision - prior.precision) / 2
        return logs + log_correction, _times(prior.precision, offset + shift), by_covariance

    def _corrections(self, k: int, posterior: Gaussians) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """What part k's points add to the log-likelihood, and to that part's two moments about the Gaussian's mean."""
        terms, each = self.terms[k], zip(self.factors(k, posterior), self.points[k], strict=True)
        sums = [weighted_sums(factors, own.terms, own.likelihood, own.approximation) for factors, own in each]
        by_likelihood, by_approximation = np.stack(sums, axis=1)
        total, cover = by_likelihood[..., [terms.one]] + 1e-100, by_approximation[..., [terms.one]] + 1e-100
        discount = cover**2 / (cover**2 + LEAST_COVER**2)
        left_over = 2 * (1 - discount)  # the slope of log discount along log cover, and the sum of the weights below
        of_z, of_products = terms.moments(by_likelihood / total - (1 - left_over) * by_approximation / cover)
        shift = of_z - left_over * posterior.mean
        cross = _outer(of_z - left_over * posterior.mean / 2, posterior.mean)
        scatter = of_products - cross - cross.mT - left_over[..., None] * posterior.covariance
        return np.log(total / cover * discount)[..., 0], shift, scatter


def _combined(logs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Combine the logarithms of the parts' corrections. Also returns the slope along each.

    Small corrections multiply. A large one comes from a tail that the Gaussian misses, with the other parts held at
    their peaks. Two such tails are alternatives, so they add. Their product would lure chains to extreme correlations.
    """
    gains = logs.clip(0, 200)
    excess = 2 * (np.cosh(gains) - 1)  # about the correction itself if that is large, and otherwise next to nothing
    total = excess.sum(axis=0)
    slopes = 1 - 2 * np.sinh(gains) * (1 / (1 + excess) - 1 / (1 + total))
    return np.sum(logs - np.log1p(excess), axis=0) + np.log1p(total), slopes


def _times(matrices: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    return np.vecdot(matrices, vectors[..., None, :])


def _outer(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return first[..., :, None] * second[..., None, :]


class PeoplesLikelihoods(NamedTuple):
    """Each person's likelihood under each draw. The arrays begin (draw, person)."""

    log: np.ndarray
    scores: np.ndarray  # its gradient in u
    belongs: np.ndarray  # the probability that the person is from the population


class PopulationLikelihood:
    """The likelihood of some people's responses, as a function of the population's unknowns u."""

    def __init__(self, population: Population, people: Sequence[PersonPoints]) -> None:
        self.counts_as = np.array([person.weight for person in people], float)
        alike = defaultdict(list)
        for number, person in enumerate(people):
            alike[tuple(tuple(population.quantities_at([place])) for place in person.places)].append(number)
        self.groups = [(own, AlikePeople(population, [people[number] for number in own])) for own in alike.values()]
        self.log_if_outlier = np.array([person.log_if_outlier for person in people]) + np.log(OUTLIERS)

    def of_each(self, u: np.ndarray) -> PeoplesLikelihoods:
        u = np.nan_to_num(u).clip(-FURTHEST_U, FURTHEST_U)
        logs = np.empty((len(u), len(self.log_if_outlier)))
        scores = np.empty((*logs.shape, u.shape[1]))
        for members, group in self.groups:
            normals = group.regression.normals(u)
            own_logs, *slopes = group.log_likelihoods(normals)
            logs[:, members] = own_logs.T
            scores[:, members] = group.regression.gradient(u, normals, *slopes).swapaxes(0, 1)
        logs += np.log(1 - OUTLIERS)
        belongs = special.expit(logs - self.log_if_outlier)
        return PeoplesLikelihoods(np.logaddexp(logs, self.log_if_outlier), belongs[..., None] * scores, belongs)

    def posterior(self, u: np.ndarray) -> State:
        logs, scores, belongs = self.of_each(u)
        log_density = logs @ self.counts_as - np.vecdot(u, u) / 2
        gradient = self.counts_as @ scores - u
        return State(u, log_density, gradient, scores * np.sqrt(self.counts_as)[:, None], belongs)


class OnePerson(PopulationLikelihood):
    def __init__(self, population: Population, person: PersonPoints) -> None:
        super().__init__(population, [person])
        self.parts = person.parts
        ((_, self.own),) = self.groups

    def posterior_of(self, u: np.ndarray) -> Gaussians:
        return self.own.gaussians(self.own.regression.normals(u))[1]

    def weights(self, k: int, posterior: Gaussians, with_approximation: bool = False) -> np.ndarray:
        """The weights of part k's points, as (draw, point): in its true posterior, or in the Gaussian one."""
        z, log_likelihood, log_sampling_density, _ = self.parts[k].points
        approximation = self.parts[k].approximation
        logs = approximation.log_at(z) if with_approximation else log_likelihood - approximation.log_height
        (factors,) = self.own.factors(k, posterior.only(self.own.slices[k]))
        return normalised_weights(factors, self.own.terms[k].at(z, logs - log_sampling_density))
