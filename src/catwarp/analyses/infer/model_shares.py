"""Random-effects model selection (Stephan and others, 2009; Rigoux and others, 2014), from draws of a mixture."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from arviz_stats.base import array_stats
from scipy import special

from catwarp.analyses.infer.sampler.mixture import MixtureComponent, MixtureDraws, run_mixture
from catwarp.computing.workers import Workers

CLEARLY_COMMONEST = 0.95  # the protected exceedance probability from which a model is named
N_TASKS = 2
THINNING_BY_ROUND = (1, 2, 4, 8, 16)
# These are of each walker apart, so they ask more than an R-hat between whole chains does.
AIM_R_HAT = 1.1
TRUSTED_R_HAT = 1.25


class ModelShares(NamedTuple):
    """The share of people who follow each model. Arrays have a place for each model."""

    mean: np.ndarray
    low: np.ndarray
    high: np.ndarray
    exceedance: np.ndarray  # the probability that it is the commonest, protected against chance
    mc_error: np.ndarray  # of the mean
    r_hat: np.ndarray
    p_all_equal: float  # that all shares are the same, so that the differences are chance
    by_person: np.ndarray  # (person, model): the probability that they follow it

    @property
    def is_trusted(self) -> bool:
        return len(self.mean) == 1 or bool(self.r_hat.max() <= TRUSTED_R_HAT)


def model_shares(components: Sequence[MixtureComponent], effort: int, seed: int, workers: Workers) -> ModelShares:
    """Estimate the models' shares, in rounds that each go on from the last, until the walkers agree."""
    if len(components) == 1:
        nothing = np.full(1, np.nan)  # a model without rivals has won nothing
        by_person = np.full((len(components[0].log_evidence), 1), np.nan)
        return ModelShares(nothing, nothing, nothing, nothing, nothing, nothing, np.nan, by_person)
    starts: list[np.ndarray | None] = [None] * N_TASKS
    for round_number, thinning in enumerate(THINNING_BY_ROUND, start=1):
        tasks = [(components, start, thinning * effort, (seed, thinning, task)) for task, start in enumerate(starts)]
        results = list(workers.map(run_mixture, tasks, f"Comparing the models, round {round_number}"))
        shares = _summary(results, error_of_evidence=np.column_stack([each.mc_error for each in components]))
        if shares.r_hat.max() <= (AIM_R_HAT if round_number == 1 else TRUSTED_R_HAT):
            break
        starts = [result.last for result in results]
    return shares


def _summary(results: Sequence[MixtureDraws], error_of_evidence: np.ndarray) -> ModelShares:
    by_walker = np.concatenate([result.shares for result in results])
    draws = np.concatenate(by_walker)
    n_models = draws.shape[1]
    is_commonest = np.bincount(draws.argmax(axis=1), minlength=n_models) / len(draws)
    p_all_equal = _p_all_equal(np.concatenate([result.counts.reshape(-1, n_models) for result in results]))
    low, high = np.quantile(draws, [0.025, 0.975], axis=0)
    by_person = np.mean([result.by_person for result in results], axis=0)

    # An error in a log evidence moves a share by the covariance of that share with the person's following the model.
    covariance = np.mean([result.with_shares for result in results], axis=0) - by_person[..., None] * draws.mean(axis=0)
    from_evidence = np.sum((covariance * error_of_evidence[..., None]) ** 2, axis=(0, 1))
    from_walkers = by_walker.mean(axis=1).var(axis=0) / len(by_walker)
    return ModelShares(
        mean=draws.mean(axis=0),
        low=low,
        high=high,
        exceedance=(1 - p_all_equal) * is_commonest + p_all_equal / n_models,
        mc_error=np.sqrt(from_evidence + from_walkers),
        r_hat=np.array([array_stats.rhat(own) for own in np.moveaxis(by_walker, 2, 0)]),
        p_all_equal=p_all_equal,
        by_person=by_person,
    )


def _p_all_equal(counts: np.ndarray) -> float:
    """The posterior probability that all shares are equal, by the density ratio of Savage and Dickey."""
    n_models = counts.shape[1]
    n_people = counts[0].sum()
    log_posterior = special.gammaln(n_people + n_models) - special.gammaln(1 + counts).sum(axis=1)
    log_posterior -= n_people * np.log(n_models)
    log_factor = special.logsumexp(log_posterior) - np.log(len(counts)) - special.gammaln(n_models)
    return float(special.expit(log_factor))
