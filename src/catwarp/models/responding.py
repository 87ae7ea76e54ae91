"""From a learner's evidence to choices, for every model alike."""

import math

import numpy as np

from catwarp.models.learner import parameter
from catwarp.plumbing.jit import cached_njit

RESPONDING = {
    "gamma": parameter(1.0, "response scaling: evidence is raised to this power", positive=True, fit=(0.1, 20)),
    "bias": parameter(None, "the bias to each category", positive=True, fit=(0.01, 0.99), per="category"),
    "background": parameter(0.0, "a constant added to each category's evidence", fit=(1e-4, 100)),
    "lapse": parameter(0.0, "the chance of a blind guess", allowed=(0, 1), fit=(0, 0.5)),
}


def choice_probabilities(
    log_evidence: np.ndarray, gamma: float, bias: np.ndarray, background: float, lapse: float
) -> np.ndarray:
    """P(k) = (1 − lapse)·bias_k·(evidence_k + background)^gamma / Σ + lapse/K, over (participant, trial, k).

    It may overwrite `log_evidence`.
    """
    p = np.logaddexp(log_evidence, math.log(background)) if background > 0 else log_evidence
    trials = p.reshape(-1, p.shape[2])
    _scale_from_largest(trials, gamma)
    _normalise(np.exp(trials, out=trials), bias, lapse)  # NumPy's exp is several times as fast as numba's
    return p


@cached_njit(error_model="numpy")
def _scale_from_largest(logs: np.ndarray, gamma: float) -> None:
    """So that nothing overflows, and no evidence at all is a tie."""
    for trial in range(len(logs)):
        top = -1.7e308
        for k in range(logs.shape[1]):
            top = max(top, logs[trial, k])
        for k in range(logs.shape[1]):
            logs[trial, k] = gamma * (max(logs[trial, k], -1.7e308) - top)


@cached_njit(error_model="numpy")
def _normalise(p: np.ndarray, bias: np.ndarray, lapse: float) -> None:
    guess = lapse / p.shape[1]
    for trial in range(len(p)):
        total = 0.0
        for k in range(p.shape[1]):
            total += bias[k] * p[trial, k]
        scale = (1 - lapse) / total
        for k in range(p.shape[1]):
            p[trial, k] = scale * bias[k] * p[trial, k] + guess


@cached_njit(error_model="numpy")
def only_the_best(p: np.ndarray) -> np.ndarray:
    """All probability on the most probable category, shared between those that tie to within rounding."""
    best = np.empty_like(p)
    for row in range(p.shape[0]):
        for trial in range(p.shape[1]):
            top, ties = 0.0, 0
            for k in range(p.shape[2]):
                top = max(top, p[row, trial, k])
            for k in range(p.shape[2]):
                ties += p[row, trial, k] >= top - 1e-12
            for k in range(p.shape[2]):
                best[row, trial, k] = (p[row, trial, k] >= top - 1e-12) / ties
    return best
