"""Whether draws can be trusted. They err because chains are short, and because each person has only so many points."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from catwarp.analyses.infer.population import Population
from catwarp.analyses.infer.sampler.chains import N_CHAINS, WALKERS
from catwarp.analyses.infer.sampler.reweighting import OnePerson, PersonPoints
from catwarp.estimation.sampling.weights import effective_size

DRAWS_CHECKED = 250  # that a person's points are checked under


class Standard(NamedTuple):
    r_hat: float
    effective_draws: float
    error_from_points: float  # as a share of the posterior's standard deviation
    effective_points: float  # of any one person


AIM = Standard(r_hat=1.02, effective_draws=300, error_from_points=0.15, effective_points=100)
TRUSTED = Standard(r_hat=1.05, effective_draws=200, error_from_points=0.3, effective_points=25)


class PersonCheck(NamedTuple):
    """The Monte Carlo error from one person's points. Variance and bias are of each watched posterior mean."""

    variance: np.ndarray
    bias: np.ndarray
    effective_points: float


class PointDiagnostics(NamedTuple):
    error: np.ndarray  # for each watched quantity, as a share of its standard deviation
    effective_points: np.ndarray  # for each person

    def meet(self, standard: Standard) -> bool:
        are_enough_for_each = np.all(self.effective_points >= standard.effective_points)
        return bool(are_enough_for_each and np.all(self.error <= standard.error_from_points))


class Diagnostics(NamedTuple):
    """How good a model's draws are, for each watched quantity."""

    r_hat: np.ndarray
    effective_draws: np.ndarray
    of_points: PointDiagnostics

    @property
    def mc_error(self) -> np.ndarray:
        """The Monte Carlo error from both chains and points, as a share of the posterior's standard deviation."""
        return np.sqrt(1 / self.effective_draws + self.of_points.error**2)

    def chains_meet(self, standard: Standard) -> bool:
        return bool(np.all((self.r_hat <= standard.r_hat) & (self.effective_draws >= standard.effective_draws)))


def check_person(population: Population, person: PersonPoints, draws: np.ndarray) -> PersonCheck:
    """How far chance in this person's points moves the posterior means, to first order.

    A small error e(u) in the log-likelihood moves the mean of u by the covariance of u and e. Each point adds to e the
    difference between its two weights.
    """
    u = draws[np.linspace(0, len(draws) - 1, DRAWS_CHECKED).astype(int)]
    likelihood = OnePerson(population, person)
    belongs = likelihood.of_each(u).belongs
    watched = population.watched(u)
    offsets = (belongs * (watched - watched.mean(axis=0))).astype(np.float32)
    half = len(u) // 2
    variance, bias, effective_points = np.zeros(watched.shape[1]), np.zeros(watched.shape[1]), np.inf
    posterior = likelihood.posterior_of(u)
    for k in range(len(person.parts)):
        by_likelihood, by_approximation = likelihood.weights(k, posterior), likelihood.weights(k, posterior, True)
        influence = by_likelihood - by_approximation
        # A product of two halves' estimates, where a square would add the chains' own noise.
        first, second = offsets[:half].T @ influence[:half] / half, offsets[half:].T @ influence[half:] / half
        variance += np.sum(first * second, axis=1)
        bias_of_log = (np.vecdot(by_approximation, by_approximation) - np.vecdot(by_likelihood, by_likelihood)) / 2
        bias += offsets.T @ bias_of_log / len(u)
        if belongs.mean() > 0.5:  # an outlier's points were judged when they were explored
            effective_points = min(effective_points, effective_size(by_likelihood.mean(axis=0)))
    return PersonCheck(variance, bias, effective_points)


def diagnose(population: Population, draws: np.ndarray, people: Sequence[PersonCheck]) -> Diagnostics:
    """Work out the diagnostics. A chain's draws are in the order of time, so R-hat shows if its walkers drift."""
    from arviz_stats.base import array_stats  # here, because it is slow to load, and workers have no need of it

    by_chain = population.watched(draws).T.reshape(-1, N_CHAINS, len(draws) // N_CHAINS)
    by_walker = by_chain.reshape(len(by_chain), N_CHAINS, -1, WALKERS).swapaxes(2, 3)
    return Diagnostics(
        r_hat=np.array([array_stats.rhat(chains) for chains in by_chain]),
        effective_draws=np.array([array_stats.ess(np.concatenate(walkers)) for walkers in by_walker]),
        of_points=diagnose_points(population, draws, people),
    )


def diagnose_points(population: Population, draws: np.ndarray, people: Sequence[PersonCheck]) -> PointDiagnostics:
    variance = np.maximum(np.sum([person.variance for person in people], axis=0), 0)
    bias = np.sum([person.bias for person in people], axis=0)
    return PointDiagnostics(
        error=np.sqrt(variance + bias**2) / population.watched(draws).std(axis=0),
        effective_points=np.array([person.effective_points for person in people]),
    )
