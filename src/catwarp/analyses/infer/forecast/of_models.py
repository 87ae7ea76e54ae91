"""How often `infer` would name a model as the commonest, without running it on each of many studies.

Each person of a pool gets their likelihood under a bank of each model's populations. A study's posterior of the shares
and the populations is then a weighting of draws from those banks, which takes one product of matrices for all studies.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import special, stats

from catwarp.analyses.infer.forecast.likelihoods import log_likelihoods, with_points
from catwarp.analyses.infer.model_shares import CLEARLY_COMMONEST
from catwarp.analyses.infer.people import Participant
from catwarp.analyses.infer.population import Population
from catwarp.analyses.infer.sampler.mixture import Followers
from catwarp.analyses.infer.sampler.rounds import Sampling
from catwarp.analyses.infer.shown_parameters import sampled_without_needless_options
from catwarp.computing.workers import Workers
from catwarp.estimation.sampling.points import normal_points

FIRST_STUDY = 32  # people, whose posterior shows where the bank should lie
SHARES_OF_IT = (0, 1 / 32, 1 / 8, 1 / 2)  # the bank has draws for as many followers as these
DRAWS_FOR_EACH = 1024
DRAWS_FOR_A_STUDY = 4096  # with equal shares, and as many with any
TOWARDS_CORNERS = 0.4  # the shares are drawn from a Dirichlet distribution with this parameter
STUDIES = 1000


class Bank(NamedTuple):
    log_weights: np.ndarray  # that turn its draws into draws from the prior
    logs: np.ndarray  # the log-likelihoods, as (person, draw)


def banks_of(populations: Sequence[Population], pool: Sequence[Participant], seed: int, workers: Workers) -> list[Bank]:
    samplings = sampled_without_needless_options(populations, pool[:FIRST_STUDY], 1, seed, workers)
    banks = []
    for sampling in samplings:
        u, log_weights = _widely_drawn(sampling)
        banks.append(Bank(log_weights, log_likelihoods(with_points(pool, sampling, workers), u, workers)))
    return banks


def _widely_drawn(sampling: Sampling) -> tuple[np.ndarray, np.ndarray]:
    """Draws of u for any number of followers, with their log weights."""
    size = sampling.population.n_unknowns
    if not size:
        return np.empty((1, 0)), np.zeros(1)
    followers, random = Followers(sampling.u), np.random.default_rng(sampling.seed)
    normals = [followers.placed(np.zeros(size), np.array(share)) for share in SHARES_OF_IT]
    places = np.vstack([each.place + each.width * normal_points(DRAWS_FOR_EACH, size, random) for each in normals])
    densities = [stats.norm.logpdf(places, each.place, each.width).sum(axis=1) for each in normals]
    log_weights = stats.norm.logpdf(places).sum(axis=1) - special.logsumexp(densities, axis=0, b=1 / len(normals))
    return places @ followers.axes.T, log_weights - np.log(len(places))


def exceedances(banks: Sequence[Bank], counts: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """The first model's protected exceedance probability in some studies of one size.

    `counts` says how often each of the pool's people is in each, as (study, person).
    """
    n_models = len(banks)
    any_shares = random.dirichlet(np.full(n_models, TOWARDS_CORNERS), DRAWS_FOR_A_STUDY).clip(min=1e-12)
    to_flat = special.log_softmax((1 - TOWARDS_CORNERS) * np.log(any_shares).sum(axis=1))
    shares = np.vstack([any_shares, np.full_like(any_shares, 1 / n_models)])
    log_weights = np.concatenate([to_flat, np.full(DRAWS_FOR_A_STUDY, -np.log(DRAWS_FOR_A_STUDY))])
    of_people = np.full((counts.shape[1], len(shares)), -np.inf, np.float32)
    for bank, own in zip(banks, shares.T, strict=True):
        chosen, more_weight = _populations_for(bank, counts[0].sum() * own, random)
        log_weights += more_weight
        of_people = np.logaddexp(of_people, (bank.logs[:, chosen] + np.log(own)).astype(np.float32))
    of_people -= of_people.mean(axis=1, keepdims=True)
    posterior = special.softmax(counts.astype(np.float32) @ of_people + log_weights, axis=1)
    return posterior @ np.concatenate([any_shares.argmax(axis=1) == 0, np.full(DRAWS_FOR_A_STUDY, 1 / n_models)])


def _populations_for(bank: Bank, n_followers: np.ndarray, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """For each number of followers, a draw from the bank that would suit about half as many, with its log weight."""
    chosen, log_weights = np.empty(len(n_followers), int), np.empty(len(n_followers))
    tempered = 2 ** np.round(np.log2(n_followers / 2)).clip(min=-4)
    for n in np.unique(tempered):
        log_chances = special.log_softmax(bank.log_weights + n * bank.logs.mean(axis=0))
        own = random.choice(len(log_chances), np.sum(tempered == n), p=np.exp(log_chances))
        chosen[tempered == n], log_weights[tempered == n] = own, (bank.log_weights - log_chances)[own]
    return chosen, log_weights


def chances_of_naming(banks: Sequence[Bank], sizes: np.ndarray, seed: int) -> np.ndarray:
    """For each number of people, how often a study names the first model."""
    n_people = len(banks[0].logs)
    studies = np.random.default_rng(seed).integers(n_people, size=(STUDIES, sizes.max()))
    chances = []
    for size in sizes:
        counts = np.array([np.bincount(own[:size], minlength=n_people) for own in studies])
        chances.append(np.mean(exceedances(banks, counts, np.random.default_rng(seed)) >= CLEARLY_COMMONEST))
    return np.array(chances)
