"""Maximum likelihood for P(yes) = Π Φ(z), where each factor's z is a weighted sum of its own columns.

With one factor this is probit regression. With two it is a conjunction: both criteria must be passed.
"""

import math

import numpy as np

from catwarp.plumbing.jit import cached_njit

FURTHEST_Z = 35.0  # Φ underflows a little beyond this
TOLERANCE = 1e-4  # a gain in log-likelihood too small to go on for
MAX_DAMPING = 1e8


@cached_njit()
def climb(
    columns: np.ndarray, factors: np.ndarray, is_yes: np.ndarray, weights: np.ndarray, steps: int
) -> tuple[np.ndarray, float]:
    """From these weights to the nearest peak, by Fisher scoring with Levenberg's damping. Also gives its log L.

    `columns` is (trial, column), and `factors` says which factor each column belongs to. If a bound divides the
    responses perfectly there is no peak, and the climb ends once log L is as good as 0.
    """
    log_likelihood, slope, information = _at(columns, factors, is_yes, weights)
    damping = 1e-3
    for _ in range(steps):
        ridge = damping * (np.diag(information).max() + 1e-12) * np.eye(len(weights))
        tried = weights + np.linalg.solve(information + ridge, slope)
        tried_log_likelihood, tried_slope, tried_information = _at(columns, factors, is_yes, tried)
        gain = tried_log_likelihood - log_likelihood
        if gain >= 0:
            weights, log_likelihood, slope, information = tried, tried_log_likelihood, tried_slope, tried_information
            if gain < TOLERANCE and damping < 1e-6:
                break
            damping = max(damping / 10, 1e-12)
        elif damping > MAX_DAMPING:
            break
        else:
            damping *= 10
    return weights, log_likelihood


@cached_njit(error_model="numpy")
def _at(
    columns: np.ndarray, factors: np.ndarray, is_yes: np.ndarray, weights: np.ndarray
) -> tuple[float, np.ndarray, np.ndarray]:
    """log L, its gradient, and the Fisher information."""
    n_trials, n_columns = columns.shape
    log_likelihood = 0.0
    slope = np.zeros(n_columns)
    information = np.zeros((n_columns, n_columns))
    z = np.zeros(factors.max() + 1)
    hazard = np.zeros_like(z)  # φ(z) / Φ(z), which is the slope of log Φ
    for trial in range(n_trials):
        z[:] = 0.0
        for column in range(n_columns):
            z[factors[column]] += weights[column] * columns[trial, column]
        log_p = 0.0
        for factor in range(len(z)):
            limited = min(max(z[factor], -FURTHEST_Z), FURTHEST_Z)
            log_phi = _log_phi(limited)
            log_p += log_phi
            hazard[factor] = math.exp(-(limited**2) / 2 - log_phi) / math.sqrt(2 * math.pi)
        p_no = -math.expm1(log_p)
        odds = math.exp(log_p) / p_no
        log_likelihood += log_p if is_yes[trial] else math.log(p_no)
        for first in range(n_columns):
            slope_of_log_p = hazard[factors[first]] * columns[trial, first]
            slope[first] += slope_of_log_p if is_yes[trial] else -odds * slope_of_log_p
            for second in range(n_columns):
                information[first, second] += odds * slope_of_log_p * hazard[factors[second]] * columns[trial, second]
    return log_likelihood, slope, information


@cached_njit()
def _log_phi(z: float) -> float:
    tail = math.erfc(abs(z) / math.sqrt(2)) / 2
    return math.log(tail) if z < 0 else math.log1p(-tail)
