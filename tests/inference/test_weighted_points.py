"""The parts of importance sampling, against SciPy."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats

import catwarp
from catwarp.fitting.parameter_space import Axis, ParameterSpace
from catwarp.inference.points import Points, Proposal, normal
from catwarp.inference.population import Population
from catwarp.inference.priors import Prior
from catwarp.inference.reweighting import PlacedPoints, PointWeights, PopulationLikelihood
from catwarp.inference.scale import normal_points, values_at
from catwarp.inference.weights import resampled

SEEDS = st.integers(0, 10**6)
AXES = [Axis("c", (1, 9), condition=name) for name in "abc"] + [Axis("gamma", (1, 9))]
PAIRED = Population(ParameterSpace(catwarp.load_model("gcm"), AXES, {}), {"c": Prior(), "gamma": Prior()}, paired=True)


@given(SEEDS, st.integers(1, 5))
def test_a_proposals_density_is_that_of_its_mixture(seed, size):
    random = np.random.default_rng(seed)
    root = random.normal(size=(size, size))
    proposal = Proposal(random.normal(size=(4, size)), root @ root.T + np.eye(size) / 10)
    z = proposal.draw(8, random)
    each = [stats.multivariate_normal(centre, proposal.covariance).pdf(z) for centre in proposal.centres]
    assert proposal.log_density(z) == pytest.approx(np.log(np.mean(each, axis=0)))


def test_batches_from_unlike_proposals_integrate_a_narrow_peak():
    random = np.random.default_rng(1)
    peak = stats.multivariate_normal([1, -0.5, 0.3], 0.02**2)
    prior = normal(np.zeros(3), np.eye(3))
    points, proposal = Points.none(3), prior
    for _ in range(8):
        z = proposal.draw(256, random)
        points = points.extended(proposal, z, peak.logpdf(z))
        proposal = points.proposal_for(prior, random)
    expected = stats.multivariate_normal(np.zeros(3), 1 + 0.02**2).logpdf(peak.mean)
    assert special.logsumexp(points.log_weights(prior)) == pytest.approx(expected, abs=0.1)


@given(SEEDS)
def test_reweighting_uses_the_populations_density_for_the_conditions_that_a_person_did(seed):
    random = np.random.default_rng(seed)
    u = random.normal(0, 0.7, (3, PAIRED.n_unknowns))
    dimensions = np.array([0, 2, 3])
    points = Points(random.normal(size=(700, 3)), random.normal(-50, 3, 700), random.normal(size=700), [])
    normals = PAIRED.normals(u).only(dimensions)
    logs = np.array([stats.multivariate_normal(*each).logpdf(points.z) for each in zip(*normals, strict=True)])
    prior = special.softmax(logs - points.log_crowding, axis=1)

    person = PlacedPoints(dimensions, points)
    assert PointWeights(PAIRED, person).prior(u) == pytest.approx(prior, abs=1e-3)
    (found,) = PopulationLikelihood(PAIRED, [person]).log_of_each(u)
    discount = 1 - np.sum(prior**2, axis=1) ** 2
    covered = (special.logsumexp(logs - points.log_crowding, axis=1) > 0) & (discount > 0.5)
    expected = np.log(discount * (prior @ np.exp(points.log_likelihood)))
    assert found[covered] == pytest.approx(expected[covered], abs=1e-3)


def test_a_population_beyond_the_points_gains_nothing_from_the_nearest_one():
    z = normal_points(512, 3, np.random.default_rng(1))
    log_crowding = np.log(len(z)) + stats.multivariate_normal(np.zeros(3)).logpdf(z)
    person = PlacedPoints(np.array([0, 2, 3]), Points(z, np.zeros(len(z)), log_crowding, []))
    u = np.zeros((3, PAIRED.n_unknowns))
    u[:, 0] = 0, -4.5, -7
    (found,) = PopulationLikelihood(PAIRED, [person]).log_of_each(u)
    assert found[0] == pytest.approx(0, abs=0.05) and np.all(found[1:] < -3)


@given(st.floats(-8, 8))
def test_any_correlation_between_three_conditions_gives_a_covariance(value):
    (covariance,) = PAIRED.normals(np.full((1, PAIRED.n_unknowns), value)).covariance
    assert np.linalg.eigvalsh(covariance).min() > 0
    assert not covariance[3, :3].any()


def test_the_prior_favours_none_of_four_shares():
    shares = values_at(Axis("w", (0, 1), tuple("abcd")), normal_points(4096, 3, np.random.default_rng(1)))
    assert shares.sum(axis=1) == pytest.approx(1)
    for own in shares.T:
        assert stats.kstest(own, stats.beta(1, 3).cdf).statistic < 0.02


@given(SEEDS)
def test_resampling_takes_each_place_as_often_as_its_weight_says(seed):
    random = np.random.default_rng(seed)
    weights = random.dirichlet(np.full(9, 0.3))
    assert np.abs(np.bincount(resampled(weights, 50, random), minlength=9) - 50 * weights).max() < 1 + 1e-9
