"""The parts of importance sampling, against SciPy."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats

import catwarp
from catwarp.analyses.infer.population import Cell, Layout, Population
from catwarp.analyses.infer.priors import Prior
from catwarp.analyses.infer.sampler.approximation import approximate
from catwarp.analyses.infer.sampler.diagnostics import PersonCheck, diagnose
from catwarp.analyses.infer.sampler.mixture import Mixture, MixtureComponent
from catwarp.analyses.infer.sampler.reweighting import Part, PersonPoints, PopulationLikelihood
from catwarp.analyses.infer.verdicts import interval_of
from catwarp.estimation.parameters.space import FreeParameter, ParameterSpace
from catwarp.estimation.sampling.hamiltonian import State, Tuning, find_the_posterior, hamiltonian_step
from catwarp.estimation.sampling.points import Points, Proposal, normal, normal_points
from catwarp.estimation.sampling.scale import from_cube, in_cube, values_at
from catwarp.estimation.sampling.weights import resampled

SEEDS = st.integers(0, 10**6)
AXES = [FreeParameter(name, (1, 9), condition=condition) for name in ("c", "gamma") for condition in "abc"]
PRIORS = {"c": Prior(), "gamma": Prior(spread=(0.3, 0.9))}
ROWS = {"a": [1, 1.5**0.5, 0.5**0.5], "b": [1, -(1.5**0.5), 0.5**0.5], "c": [1, 0, -(2**0.5)]}  # Helmert's
CELLS = tuple(Cell(name, np.array([*row, 0]), name) for name, row in ROWS.items())
LAYOUT = Layout(("", "condition", "condition", "span"), (False, False, False, True), CELLS, is_paired=True)
PAIRED = Population(ParameterSpace(catwarp.load_model("gcm"), AXES, {}), PRIORS, LAYOUT, {"c": ["condition", "span"]})


@given(SEEDS, st.integers(1, 5))
def test_a_proposals_density_is_that_of_its_mixture(seed, size):
    random = np.random.default_rng(seed)
    root = random.normal(size=(size, size))
    proposal = Proposal(random.normal(size=(4, size)), root @ root.T + np.eye(size) / 10)
    z = proposal.draw(8, random)
    each = [stats.multivariate_normal(centre, proposal.covariance).pdf(z) for centre in proposal.centres]
    assert proposal.log_density(z) == pytest.approx(np.log(np.mean(each, axis=0)), abs=1e-6)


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


def skewed(z):
    """A likelihood with a ridge, and a plateau on one side."""
    return -((z[..., 0] + z[..., 1] / 2 - 0.3) ** 2) - np.logaddexp(0, 3 * z[..., 1])


def person_in(conditions, span=0.5):
    wide = normal(np.zeros(2), np.eye(2))
    z = wide.draw(4096, np.random.default_rng(1))
    points = Points.none(2).extended(wide, z, skewed(z))
    places = [PAIRED.place(each, np.array([*ROWS[each], span])) for each in conditions]
    return PersonPoints([Part(place, points, approximate(points, wide)) for place in places], -np.inf)


@pytest.mark.parametrize("conditions", ["a", "ac", "abc"])
def test_a_persons_likelihood_is_its_mean_under_the_population_of_their_conditions(conditions):
    random, person = np.random.default_rng(1), person_in(conditions)
    u = random.normal(0, 0.5, (6, PAIRED.n_unknowns))
    normals = PAIRED.regression(person.places).normals(u)
    expected = []
    for mean, covariance in zip(normals.mean, normals.covariance, strict=True):
        z = random.multivariate_normal(mean, covariance, 100_000).reshape(100_000, -1, 2)
        expected.append(np.log(0.9 * np.exp(skewed(z).sum(axis=1)).mean()))
    assert PopulationLikelihood(PAIRED, [person]).of_each(u).log[:, 0] == pytest.approx(expected, abs=0.05)


def assert_gradient_is_the_slope(density, x):
    steps = 0.02 * np.eye(len(x))
    slopes = (density(x + steps).log_density - density(x - steps).log_density) / 0.04
    assert density(x[None]).gradient[0] == pytest.approx(slopes, abs=0.02, rel=0.01)


def test_the_gradients_of_a_population_and_of_a_mixture_are_their_slopes():
    random = np.random.default_rng(1)
    people = [person_in("ac"), person_in("ab", span=-1), person_in("b")._replace(log_if_outlier=-1)]
    assert_gradient_is_the_slope(
        PopulationLikelihood(PAIRED, people).posterior, random.normal(0, 0.5, PAIRED.n_unknowns)
    )
    drawn = MixtureComponent(
        PAIRED, people, random.normal(0.2, 0.5, (200, PAIRED.n_unknowns)), np.zeros(3), np.zeros(3), True
    )
    mixture = Mixture([drawn, drawn._replace(log_evidence=np.array([-3.0, -1, -2]), has_own_followers=False), drawn])
    assert_gradient_is_the_slope(mixture.posterior, random.normal(0, 0.5, mixture.size))


def test_two_conditions_gain_nothing_from_tails_that_only_one_can_be_in():
    """Each likelihood is a narrow peak on a plateau. At a high correlation, only one can be at its peak."""

    def peak(z):
        return np.logaddexp(-50 * z[..., 0] ** 2, -12) - z[..., 1] ** 2

    wide = normal(np.zeros(2), np.diag([4.0, 1]))
    z = wide.draw(8192, np.random.default_rng(1))
    points = Points.none(2).extended(wide, z, peak(z))
    gaussian = approximate(points, normal(np.zeros(2), np.diag([0.1, 1])))
    person = PersonPoints([Part(place, points, gaussian) for place in person_in("ab", span=0).places], -np.inf)
    u = np.zeros((1, PAIRED.n_unknowns))
    u[:, [0, 8, -2]] = 1.5, 2, 7  # a mean and a spread of c that are both about 0.8, and a correlation of .995
    u[:, 1] = 1  # which the two conditions cannot share
    normals = PAIRED.regression(person.places).normals(u)
    z = np.random.default_rng(1).multivariate_normal(normals.mean[0], normals.covariance[0], 200_000)
    expected = np.log(0.9 * np.exp(peak(z.reshape(-1, 2, 2)).sum(axis=1)).mean())
    assert PopulationLikelihood(PAIRED, [person]).of_each(u).log.item() == pytest.approx(expected, abs=0.5)


def test_a_population_beyond_the_points_gains_nothing_from_the_nearest_one():
    u = np.zeros((1, PAIRED.n_unknowns))
    u[:, :2] = -5
    normals = PAIRED.regression(person_in("a").places).normals(u)
    assert normals.mean[0, 0] < -6
    z = np.random.default_rng(1).multivariate_normal(normals.mean[0], normals.covariance[0], 10_000)
    found = PopulationLikelihood(PAIRED, [person_in("a")]).of_each(u).log.item()
    assert found < special.logsumexp(skewed(z)) - np.log(len(z)) + 1


@given(st.floats(-8, 8))
def test_any_correlation_between_three_conditions_gives_a_covariance(value):
    (covariance,) = PAIRED.regression(PAIRED.cell_places).normals(np.full((1, PAIRED.n_unknowns), value)).covariance
    assert np.linalg.eigvalsh(covariance).min() > 0
    assert not covariance[::2, 1::2].any()


def test_the_cells_priors_are_independent_only_for_the_parameter_that_is_asked_about():
    slopes = PAIRED.regression(PAIRED.cell_places).slopes
    c, gamma, spread_of_c, spread_of_gamma = (slopes[start : start + 6 : 2] for start in (0, 1, 6, 7))
    assert c @ c.T == pytest.approx(np.eye(3))
    assert gamma @ gamma.T == pytest.approx(0.7 + 0.3 * np.eye(3))
    assert spread_of_c @ spread_of_c.T == pytest.approx((np.log(1.2 / 0.07) / 3.92) ** 2 * np.eye(3), abs=1e-4)
    assert spread_of_gamma @ spread_of_gamma.T == pytest.approx((np.log(3) / 3.92) ** 2 * (0.9 + np.eye(3) / 10), 1e-3)


def test_hamiltonian_steps_draw_a_narrow_and_correlated_normal_from_afar():
    random = np.random.default_rng(1)
    people = random.multivariate_normal([2, -1], [[1, 0.9], [0.9, 1]], 400)
    precision = np.linalg.inv(np.cov(people.T))

    def density(x):
        scores = (people - x[:, None]) @ precision
        return State(x, -np.sum(scores * (people - x[:, None]), axis=(1, 2)) / 2, scores.sum(axis=1), scores, x)

    rough, tuning = find_the_posterior(density, random.standard_normal((10, 2)), 6, 6, random)
    states = [density(rough[-10:])]
    for _ in range(300):
        states.append(hamiltonian_step(density, states[-1], tuning, random)[0])
    draws = np.concatenate([state.x for state in states])
    assert draws.mean(axis=0) == pytest.approx(people.mean(axis=0), abs=0.005)
    assert np.cov(draws.T) == pytest.approx(np.cov(people.T) / 400, rel=0.15)


def test_a_slide_that_flies_off_is_rejected_without_a_warning():
    def steep(x):
        return State(x, -np.sum(x**4, axis=1), -4 * x**3, x[:, None], x)

    start = steep(np.full((10, 2), 30.0))
    end, chance = hamiltonian_step(steep, start, Tuning(np.eye(2), step=0.1), np.random.default_rng(1))
    assert chance == 0
    assert np.array_equal(end.x, start.x)


@pytest.mark.parametrize(("drift", "is_seen"), [(0, False), (2, True)])
def test_r_hat_sees_a_drift_that_all_walkers_share(drift, is_seen):
    draws = np.random.default_rng(1).standard_normal((4, 50, 10, PAIRED.n_unknowns))  # chain, step, walker
    draws[..., 0] += np.linspace(0, drift, 50)[:, None]
    nobody = PersonCheck(0, 0, 1000)
    assert (diagnose(PAIRED, draws.reshape(2000, -1), [nobody]).r_hat.max() > 1.05) == is_seen


@pytest.mark.parametrize("alpha", [0.05, 0.01 / 4, 0.01 / 100])
def test_an_interval_leaves_out_its_share_even_where_no_draw_lies_so_far_out(alpha):
    ends = np.array([interval_of(draws, alpha) for draws in np.random.default_rng(1).logistic(size=(300, 2000))])
    assert np.median(stats.logistic.cdf(ends[:, 0]) + stats.logistic.sf(ends[:, 1])) == pytest.approx(alpha, rel=0.2)


@given(SEEDS)
def test_a_point_in_the_cube_comes_back_from_its_z(seed):
    space = ParameterSpace(
        catwarp.load_model("gcm"), [FreeParameter("c", (1, 9)), FreeParameter("w", (0, 1), tuple("abcd"))], {}
    )
    x = np.random.default_rng(seed).uniform(0.01, 0.99, 4)
    assert in_cube(space, from_cube(space, x)[None])[0] == pytest.approx(x)


def test_the_prior_favours_none_of_four_shares():
    shares = values_at(FreeParameter("w", (0, 1), tuple("abcd")), normal_points(4096, 3, np.random.default_rng(1)))
    assert shares.sum(axis=1) == pytest.approx(1)
    for own in shares.T:
        assert stats.kstest(own, stats.beta(1, 3).cdf).statistic < 0.02


@given(SEEDS)
def test_resampling_takes_each_place_as_often_as_its_weight_says(seed):
    random = np.random.default_rng(seed)
    weights = random.dirichlet(np.full(9, 0.3))
    assert np.abs(np.bincount(resampled(weights, 50, random), minlength=9) - 50 * weights).max() < 1 + 1e-9
