"""Maximum likelihood for P(yes) = Π Φ(z), where each factor's z is a weighted sum of its own columns.

With one factor this is probit regression. With two it is a conjunction: both criteria must be passed. Only `_predict`
knows that formula. The rest needs just the chance of each response, and how it changes with each z.

A check of recovery tries millions of weights. So each loop over trials is plain arithmetic along a row, which the
processor does for several trials at once. A call of `math.erfc`, `math.exp` or `math.log` in it would prevent that.

The compiled functions share a file because numba's cache does not notice a change to a function in another.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial
from scipy.special import erfcx

from catwarp.plumbing.jit import cached_njit

FURTHEST_Z = 35.0  # Φ underflows a little beyond this
TOLERANCE = 1e-4  # a gain in log-likelihood too small to go on for
ROUNDING = 1e-10  # a change in log-likelihood that cannot be told from none
MAX_DAMPING = 1e8
SMALL_PRODUCT = 1e-30  # times Φ(-FURTHEST_Z), it does not yet underflow
HALVINGS = 10  # bring -z²/2 so near to 0 that a short series gives its exponential
EXP_TERMS, MILLS_TERMS = 11, 18
BEND = 4.0  # Mills's ratio, Φ(-z) / φ(z), is nearly a polynomial in BEND / (BEND + z)


def _series(function: Callable[[np.ndarray], np.ndarray], low: float, high: float, n_terms: int) -> np.ndarray:
    """The coefficients, highest first, of a polynomial that follows `function` from `low` to `high`."""
    return Chebyshev.interpolate(function, n_terms - 1, domain=[low, high]).convert(kind=Polynomial).coef[::-1].copy()


def _mills_ratio(bent: np.ndarray) -> np.ndarray:
    z = BEND / bent - BEND
    return math.sqrt(math.pi / 2) * erfcx(z / math.sqrt(2))


EXP_SERIES = _series(np.exp, -(FURTHEST_Z**2) / 2 / 2**HALVINGS, 0, EXP_TERMS)
MILLS_SERIES = _series(_mills_ratio, BEND / (BEND + FURTHEST_Z), 1, MILLS_TERMS)

# "contract" makes one instruction of a product and a sum, and NumPy's rules spare each division a check for 0.
# A loop takes several trials at once only if what it calls is inlined.
compiled = cached_njit(fastmath={"contract"}, error_model="numpy", forceinline=True)


class Trials(NamedTuple):
    columns: np.ndarray  # (column, trial)
    factors: np.ndarray  # the factor that each column belongs to, in rising order
    responses: np.ndarray
    yes: int  # the response whose chance is Π Φ(z)


class Prediction(NamedTuple):
    """Of each trial. It is filled in again at each step, as making new arrays would take half as long again."""

    z: np.ndarray  # (factor, trial)
    hazards: np.ndarray  # (factor, trial): the slope of log p_yes along that z
    p_yes: np.ndarray
    p_no: np.ndarray  # 1 - p_yes would lose the digits of a small one


class Slopes(NamedTuple):
    """Of log L, and what they are summed from. These too are filled in again."""

    gradient: np.ndarray
    information: np.ndarray  # Fisher's. Only its upper triangle is filled
    of_log_p: np.ndarray  # (column, trial): the slope of log p_yes along that column's weight
    odds: np.ndarray  # of yes
    pulls: np.ndarray  # the slope of a trial's log L along its log p_yes


@compiled
def climb_from_each(
    columns: np.ndarray, factors: np.ndarray, responses: np.ndarray, yeses: np.ndarray, starts: np.ndarray, steps: int
) -> tuple[np.ndarray, np.ndarray]:
    """The weights that each row of `starts` leads to, and their log L. Each has its own `yes`, as in `Trials`."""
    n_columns, n_trials = columns.shape
    by_factor, square = (factors[-1] + 1, n_trials), (n_columns, n_columns)
    prediction = Prediction(np.empty(by_factor), np.empty(by_factor), np.empty(n_trials), np.empty(n_trials))
    slopes = Slopes(
        np.empty(n_columns), np.empty(square), np.empty(columns.shape), np.empty(n_trials), np.empty(n_trials)
    )
    weights, log_likelihoods = starts.copy(), np.empty(len(starts))
    for start in range(len(starts)):
        trials = Trials(columns, factors, responses, yeses[start])
        log_likelihoods[start] = _climb(trials, weights[start], steps, prediction, slopes)
    return weights, log_likelihoods


@compiled
def _climb(trials: Trials, weights: np.ndarray, steps: int, prediction: Prediction, slopes: Slopes) -> float:
    """Moves `weights` to the nearest peak, by Fisher scoring with Levenberg's damping, and gives its log L.

    If a bound divides the responses perfectly there is no peak, and the climb ends once log L is as good as 0.
    """
    tried, matrix = np.empty(len(weights)), np.empty(slopes.information.shape)
    _predict(trials, weights, prediction)
    log_likelihood = _log_likelihood(trials, prediction)
    damping, has_moved = 1e-3, True
    for _ in range(steps):
        if has_moved:
            _differentiate(trials, prediction, slopes)
        _find_step(slopes, damping, matrix, tried)
        for column in range(len(weights)):
            tried[column] += weights[column]
        _predict(trials, tried, prediction)
        tried_log_likelihood = _log_likelihood(trials, prediction)
        gain = tried_log_likelihood - log_likelihood
        has_moved = gain >= 0
        if has_moved:
            for column in range(len(weights)):
                weights[column] = tried[column]
            log_likelihood = tried_log_likelihood
            if gain < ROUNDING or (gain < TOLERANCE and damping < 1e-6):
                break
            damping = max(damping / 10, 1e-12)
        elif gain > -ROUNDING or damping > MAX_DAMPING:
            break
        else:
            damping *= 10
    return log_likelihood


@compiled
def _predict(trials: Trials, weights: np.ndarray, prediction: Prediction) -> None:
    z, hazards, p_yes, p_no = prediction
    n_factors, n_trials = z.shape
    for factor in range(n_factors):  # numba's `z[:] = 0` is slower
        for trial in range(n_trials):
            z[factor, trial] = 0.0
    for column in range(len(weights)):
        factor, weight = trials.factors[column], weights[column]
        for trial in range(n_trials):
            z[factor, trial] += weight * trials.columns[column, trial]
    for trial in range(n_trials):
        p_yes[trial], p_no[trial] = 1.0, 0.0
    for factor in range(n_factors):
        for trial in range(n_trials):
            passes, fails, density = _normal(z[factor, trial])
            p_no[trial] += p_yes[trial] * fails
            p_yes[trial] *= passes
            hazards[factor, trial] = density / passes


@compiled
def _log_likelihood(trials: Trials, prediction: Prediction) -> float:
    """Multiplies the chances, and takes a logarithm only when their product nears underflow."""
    logs, product = 0.0, 1.0
    for trial in range(len(trials.responses)):
        p_yes, p_no = prediction.p_yes[trial], prediction.p_no[trial]
        product *= p_yes if trials.responses[trial] == trials.yes else p_no
        if product < SMALL_PRODUCT:
            logs += math.log(product)
            product = 1.0
    return logs + math.log(product)


@cached_njit(fastmath={"contract", "reassoc"}, error_model="numpy", forceinline=True)  # "reassoc": sums in any order
def _differentiate(trials: Trials, prediction: Prediction, slopes: Slopes) -> None:
    gradient, information, of_log_p, odds, pulls = slopes
    n_columns, n_trials = of_log_p.shape
    for trial in range(n_trials):
        odds[trial] = prediction.p_yes[trial] / prediction.p_no[trial]
        pulls[trial] = 1.0 if trials.responses[trial] == trials.yes else -odds[trial]
    for column in range(n_columns):
        factor = trials.factors[column]
        for trial in range(n_trials):
            of_log_p[column, trial] = prediction.hazards[factor, trial] * trials.columns[column, trial]
    for column in range(n_columns):
        total = 0.0
        for trial in range(n_trials):
            total += pulls[trial] * of_log_p[column, trial]
        gradient[column] = total
        for row in range(column + 1):
            total = 0.0
            for trial in range(n_trials):
                total += odds[trial] * of_log_p[row, trial] * of_log_p[column, trial]
            information[row, column] = total


@compiled
def _find_step(slopes: Slopes, damping: float, matrix: np.ndarray, step: np.ndarray) -> None:
    """Solves (information + ridge) step = gradient, by elimination in `matrix`. LAPACK is slower at this size."""
    n = len(step)
    largest = 0.0
    for row in range(n):
        largest = max(largest, slopes.information[row, row])
    for row in range(n):
        step[row] = slopes.gradient[row]
        for column in range(row, n):
            matrix[row, column] = slopes.information[row, column]
        matrix[row, row] += damping * (largest + 1e-12)
    for pivot in range(n):  # the matrix is symmetric and positive definite, so no rows need swapping
        for row in range(pivot + 1, n):
            multiple = matrix[pivot, row] / matrix[pivot, pivot]
            step[row] -= multiple * step[pivot]
            for column in range(row, n):
                matrix[row, column] -= multiple * matrix[pivot, column]
    for row in range(n - 1, -1, -1):
        for column in range(row + 1, n):
            step[row] -= matrix[row, column] * step[column]
        step[row] /= matrix[row, row]


@compiled
def normal_cdf(z: np.ndarray) -> np.ndarray:
    """Φ of each value in a row, several times as fast as SciPy's."""
    p = np.empty(len(z))
    for place in range(len(z)):
        p[place], _, _ = _normal(z[place])
    return p


@compiled
def _normal(z: float) -> tuple[float, float, float]:
    """Φ(z), Φ(-z) and φ(z), each to 11 digits however small it is. The compiler unrolls loops of a known length."""
    distance = min(abs(z), FURTHEST_Z)
    exponent, exponential = -distance * distance / 2 / 2**HALVINGS, 0.0
    for place in range(EXP_TERMS):
        exponential = exponential * exponent + EXP_SERIES[place]
    for _ in range(HALVINGS):
        exponential *= exponential
    bent, ratio = BEND / (BEND + distance), 0.0
    for place in range(MILLS_TERMS):
        ratio = ratio * bent + MILLS_SERIES[place]
    density = exponential * (1 / math.sqrt(2 * math.pi))
    tail = density * ratio
    return (tail, 1 - tail, density) if z < 0 else (1 - tail, tail, density)
