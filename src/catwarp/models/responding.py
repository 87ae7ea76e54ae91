"""From a learner's evidence to choices, for every model alike."""

import math
from typing import NamedTuple

import numpy as np

from catwarp.models.parameters import Parameter, parameter
from catwarp.plumbing.jit import cached_njit

RESPONDING: dict[str, Parameter] = {
    "gamma": parameter(1.0, "response scaling: evidence is raised to this power", positive=True, fit=(0.1, 20)),
    "bias": parameter(None, "the bias to each category", positive=True, fit=(0.01, 0.99), per="category"),
    "background": parameter(0.0, "a constant added to each category's evidence", fit=(1e-4, 100)),
    "lapse": parameter(0.0, "the chance of a blind guess", allowed=(0, 1), fit=(0, 0.5)),
}
LOG_OF_NOTHING = -1.7e308  # in place of −∞, so that no evidence at all is a tie
TIE = 1e-12


class Responding(NamedTuple):
    """P(k) = (1 − lapse)·bias_k·(evidence_k + background)^gamma / Σ + lapse/K."""

    gamma: float
    bias: np.ndarray
    background: float
    lapse: float

    def probabilities(self, log_evidence: np.ndarray) -> np.ndarray:
        """Both are (participant, trial, category). For speed, this works in place and overwrites its argument."""
        if self.background > 0:
            log_evidence = np.logaddexp(log_evidence, math.log(self.background))
        trials = log_evidence.reshape(-1, log_evidence.shape[2])
        _scale_from_largest(trials, self.gamma)
        np.exp(trials, out=trials)  # NumPy's exp is several times as fast as numba's
        _normalise(trials, self.bias, self.lapse)
        return trials.reshape(log_evidence.shape)


@cached_njit(error_model="numpy")
def _scale_from_largest(logs: np.ndarray, gamma: float) -> None:
    """So that nothing overflows."""
    n_trials, n_categories = logs.shape
    for trial in range(n_trials):
        largest = LOG_OF_NOTHING
        for k in range(n_categories):
            largest = max(largest, logs[trial, k])
        for k in range(n_categories):
            logs[trial, k] = gamma * (max(logs[trial, k], LOG_OF_NOTHING) - largest)


@cached_njit(error_model="numpy")
def _normalise(p: np.ndarray, bias: np.ndarray, lapse: float) -> None:
    n_trials, n_categories = p.shape
    guess = lapse / n_categories
    for trial in range(n_trials):
        total = 0.0
        for k in range(n_categories):
            total += bias[k] * p[trial, k]
        scale = (1 - lapse) / total
        for k in range(n_categories):
            p[trial, k] = scale * bias[k] * p[trial, k] + guess


@cached_njit(error_model="numpy")
def only_the_best(p: np.ndarray) -> np.ndarray:
    """All probability on the most probable category, shared between those that tie to within rounding."""
    n_participants, n_trials, n_categories = p.shape
    best = np.empty_like(p)
    for row in range(n_participants):
        for trial in range(n_trials):
            largest = 0.0
            for k in range(n_categories):
                largest = max(largest, p[row, trial, k])
            ties = 0.0
            for k in range(n_categories):
                best[row, trial, k] = 1.0 if p[row, trial, k] >= largest - TIE else 0.0
                ties += best[row, trial, k]
            for k in range(n_categories):
                best[row, trial, k] /= ties
    return best
