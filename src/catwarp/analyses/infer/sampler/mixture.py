"""A population in which each person follows one of several models, and each model's followers have their own u.

If a model's population were fitted to everyone, it would stretch to take in its rivals' followers, and win them. So the
shares and all the populations are drawn together. The unknowns x are first a number for each model, whose softmax is
the shares, and then each model's `Followers`.
"""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from scipy import special

from catwarp.analyses.infer.population import Population
from catwarp.analyses.infer.sampler.reweighting import PersonPoints, PopulationLikelihood
from catwarp.computing.progress import with_progress
from catwarp.estimation.sampling.hamiltonian import State, find_the_posterior, hamiltonian_step

N_WALKERS = 12  # in one task
KEPT_STEPS = 100


class MixtureComponent(NamedTuple):
    """A model in the mixture."""

    population: Population
    people: list[PersonPoints]
    u: np.ndarray  # draws of its population, if everyone follows it
    log_evidence: np.ndarray  # of each person, under that population
    mc_error: np.ndarray  # of that
    has_own_followers: bool  # whether their population is to be drawn; if not, that evidence stands


class MixtureDraws(NamedTuple):
    shares: np.ndarray  # (walker, draw, model)
    counts: np.ndarray  # (walker, draw, model): how many of the participants follow each
    by_person: np.ndarray  # (person, model): the probability that they follow it
    with_shares: np.ndarray  # (person, model, share): the mean of that probability times each share
    last: np.ndarray  # each walker's x


def run_mixture(
    components: Sequence[MixtureComponent], start: np.ndarray | None, thinning: int, seed: Sequence[int]
) -> MixtureDraws:
    """Sample the mixture with one task's walkers, from `start` or else from scattered places."""
    random = np.random.default_rng(seed)
    mixture = Mixture(components)
    if start is None:
        start = random.standard_normal((N_WALKERS, mixture.size))
    rough, tuning = find_the_posterior(mixture.posterior, start, 4, 6 * thinning, random)
    state = mixture.posterior(rough[-N_WALKERS:])
    shares, counts, by_person, with_shares = [], [], [], []
    for step in with_progress(range(KEPT_STEPS * thinning), KEPT_STEPS * thinning, "Sampling"):
        state, _ = hamiltonian_step(mixture.posterior, state, tuning, random)
        state = mixture.with_two_shares_swapped(state, random)
        if step % thinning == 0:
            follows = state.findings
            shares.append(special.softmax(state.x[:, : len(components)], axis=1))
            counts.append(random.multinomial(1, follows).sum(axis=1))
            by_person.append(follows.mean(axis=0))
            with_shares.append(np.einsum("wpm,ws->pms", follows, shares[-1]) / N_WALKERS)
    return MixtureDraws(
        shares=np.stack(shares, axis=1),
        counts=np.stack(counts, axis=1),
        by_person=np.mean(by_person, axis=0),
        with_shares=np.mean(with_shares, axis=0),
        last=state.x,
    )


class Placed(NamedTuple):
    """u along the axes of its posterior, and how it changes with the logarithm of the share. Each is (walker, axis)."""

    place: np.ndarray
    width: np.ndarray
    slope_of_place: np.ndarray
    slope_of_log_width: np.ndarray


class Followers:
    """The population of those who follow one model.

    It is as narrow as its draws if everyone follows the model, and as wide as its prior if nobody does. So its unknowns
    are counted in standard deviations from where it would lie, given its share.
    """

    def __init__(self, u: np.ndarray) -> None:
        variances, self.axes = np.linalg.eigh(np.cov(u.T))
        self.information = 1 / variances.clip(max=1) - 1
        self.pull = (1 + self.information) * (u.mean(axis=0) @ self.axes)

    def placed(self, unknowns: np.ndarray, share: np.ndarray) -> Placed:
        precision = 1 + share * self.information
        mean, width = share * self.pull / precision, precision**-0.5
        slope_of_log_width = (1 / precision - 1) / 2
        offset = width * unknowns
        return Placed(mean + offset, width, mean / precision + offset * slope_of_log_width, slope_of_log_width)


class Mixture:
    def __init__(self, components: Sequence[MixtureComponent]) -> None:
        self.n_models = len(components)
        self.log_evidence = np.column_stack([each.log_evidence for each in components])
        drawn = {model: each for model, each in enumerate(components) if each.has_own_followers}
        self.followers = {model: Followers(each.u) for model, each in drawn.items()}
        self.likelihoods = {model: PopulationLikelihood(each.population, each.people) for model, each in drawn.items()}
        ends = list(accumulate([self.n_models, *(len(each.axes) for each in self.followers.values())]))
        self.slices = dict(zip(self.followers, (slice(*own) for own in pairwise(ends)), strict=True))
        self.size = ends[-1]

    def posterior(self, x: np.ndarray) -> State:
        """The posterior at x. Its findings are the chance that each follows each model, as (walker, person, model)."""
        of_shares = np.nan_to_num(x[:, : self.n_models]).clip(-50, 50)
        shares = special.softmax(of_shares, axis=1)
        log_evidence = np.tile(self.log_evidence, (len(x), 1, 1))
        # The prior counts as one more person, the last. Slopes are along each log share at first.
        slopes = np.zeros((len(x), len(self.log_evidence) + 1, self.size))
        slopes[:, :-1, : self.n_models] = 1
        log_prior = np.sum(of_shares - np.exp(of_shares), axis=1)  # which makes the shares' prior flat
        for model, followers in self.followers.items():
            placed = followers.placed(x[:, self.slices[model]], shares[:, [model]])
            log_evidence[..., model], scores, _ = self.likelihoods[model].of_each(placed.place @ followers.axes.T)
            log_prior += np.sum(np.log(placed.width) - placed.place**2 / 2, axis=1)
            along_axes = np.concatenate([scores @ followers.axes, -placed.place[:, None]], axis=1)
            slopes[..., self.slices[model]] = along_axes * placed.width[:, None]
            slopes[..., model] += np.vecdot(along_axes, placed.slope_of_place[:, None])
            slopes[:, -1, model] += placed.slope_of_log_width.sum(axis=1)

        log_joint = np.log(shares)[:, None] + log_evidence
        log_likelihoods = np.logaddexp.reduce(log_joint, axis=2)
        follows = np.exp(log_joint - log_likelihoods[..., None])
        slopes[:, :-1, : self.n_models] *= follows
        for model, own in self.slices.items():
            slopes[:, :-1, own] *= follows[..., [model]]
        slopes[..., : self.n_models] -= shares[:, None] * slopes[..., : self.n_models].sum(axis=2, keepdims=True)
        slopes[:, -1, : self.n_models] += 1 - np.exp(of_shares)
        return State(x, log_likelihoods.sum(axis=1) + log_prior, slopes.sum(axis=1), slopes[:, :-1], follows)

    def with_two_shares_swapped(self, state: State, random: np.random.Generator) -> State:
        """Make a Metropolis move that swaps two models' shares.

        Either of two models that mimic each other may have everyone, and a step seldom crosses between those.
        """
        pair = random.choice(self.n_models, 2, replace=False)
        x = state.x.copy()
        x[:, pair] = state.x[:, pair[::-1]]
        swapped = self.posterior(x)
        return state.where(-random.exponential(size=len(x)) < swapped.log_density - state.log_density, swapped)
