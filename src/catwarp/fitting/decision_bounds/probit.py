"""Maximum likelihood for P(yes) = Π Φ(z), where each factor's z is a weighted sum of its own columns.

With one factor this is probit regression. With two it is a conjunction: both criteria must be passed. Only `_predicted`
knows that formula. The rest needs just the chance of each response, and how it changes with each weight.

A check of recovery tries millions of weights. So each loop over trials is plain arithmetic along a row, which the
processor does for several trials at once. A call of `math.erfc`, `math.exp` or `math.log` in it would prevent that.

The compiled functions share a file because numba's cache does not notice a change to a function in another.
"""

import math

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial
from scipy.special import erfcx

from catwarp.plumbing.jit import cached_njit

FURTHEST_Z = 35.0  # Φ underflows a little beyond this
TOLERANCE = 1e-4  # a gain in log-likelihood too small to go on for
MAX_DAMPING = 1e8
SMALL_PRODUCT = 1e-30  # times Φ(-FURTHEST_Z), it does not yet underflow
HALVINGS = 10  # bring -z²/2 so near to 0 that a short series gives its exponential
EXP_TERMS, MILLS_TERMS = 13, 18
BEND = 4.0  # Mills's ratio, Φ(-z) / φ(z), is nearly a polynomial in BEND / (BEND + z)


def _mills_series() -> np.ndarray:
    """That polynomial's coefficients, highest first."""

    def ratio(bent: np.ndarray) -> np.ndarray:
        z = BEND / bent - BEND
        return math.sqrt(math.pi / 2) * erfcx(z / math.sqrt(2))

    series = Chebyshev.interpolate(ratio, MILLS_TERMS - 1, domain=[BEND / (BEND + FURTHEST_Z), 1])
    return series.convert(kind=Polynomial).coef[::-1].copy()


MILLS_SERIES = _mills_series()
EXP_SERIES = np.array([1 / math.factorial(power) for power in reversed(range(EXP_TERMS))])

# "contract" makes one instruction of a product and a sum, and NumPy's rules spare each division a check for 0.
compiled = cached_njit(fastmath={"contract"}, error_model="numpy")


@compiled
def climb_from_each(
    columns: np.ndarray, factors: np.ndarray, responses: np.ndarray, yeses: np.ndarray, starts: np.ndarray, steps: int
) -> tuple[np.ndarray, np.ndarray]:
    """The weights that each start leads to, and their log L.

    `columns` is (column, trial), and `factors` says which factor each column belongs to, in rising order. `starts` is
    (start, column), and `yeses` has the response that counts as yes for each.
    """
    weights = starts.copy()
    log_likelihoods = np.empty(len(starts))
    is_yes = np.empty(len(responses), np.bool_)
    for start in range(len(starts)):
        for trial in range(len(responses)):
            is_yes[trial] = responses[trial] == yeses[start]
        log_likelihoods[start] = _climb(columns, factors, is_yes, weights[start], steps)
    return weights, log_likelihoods


@compiled
def _climb(columns: np.ndarray, factors: np.ndarray, is_yes: np.ndarray, weights: np.ndarray, steps: int) -> float:
    """Moves `weights` to the nearest peak, by Fisher scoring with Levenberg's damping, and gives its log L.

    If a bound divides the responses perfectly there is no peak, and the climb ends once log L is as good as 0.
    """
    log_likelihood, slope, information = _at(columns, factors, is_yes, weights)
    damping = 1e-3
    for _ in range(steps):
        tried = _stepped(weights, slope, information, damping)
        tried_log_likelihood, tried_slope, tried_information = _at(columns, factors, is_yes, tried)
        gain = tried_log_likelihood - log_likelihood
        if gain >= 0:
            for column in range(len(weights)):
                weights[column] = tried[column]
            log_likelihood, slope, information = tried_log_likelihood, tried_slope, tried_information
            if gain < TOLERANCE and damping < 1e-6:
                break
            damping = max(damping / 10, 1e-12)
        elif damping > MAX_DAMPING:
            break
        else:
            damping *= 10
    return log_likelihood


@compiled
def _stepped(weights: np.ndarray, slope: np.ndarray, information: np.ndarray, damping: float) -> np.ndarray:
    """Solves (information + ridge) step = slope by Gaussian elimination. At this size, LAPACK is slower to call."""
    n = len(weights)
    matrix, step = information.copy(), slope.copy()
    largest = 0.0
    for row in range(n):
        largest = max(largest, matrix[row, row])
    for row in range(n):
        matrix[row, row] += damping * (largest + 1e-12)
    for pivot in range(n):  # the matrix is positive definite, so no rows need swapping
        for row in range(pivot + 1, n):
            multiple = matrix[pivot, row] / matrix[pivot, pivot]
            step[row] -= multiple * step[pivot]
            for column in range(row, n):
                matrix[row, column] -= multiple * matrix[pivot, column]
    for row in range(n - 1, -1, -1):
        for column in range(row + 1, n):
            step[row] -= matrix[row, column] * step[column]
        step[row] /= matrix[row, row]
    for row in range(n):
        step[row] += weights[row]
    return step


@compiled
def _at(
    columns: np.ndarray, factors: np.ndarray, is_yes: np.ndarray, weights: np.ndarray
) -> tuple[float, np.ndarray, np.ndarray]:
    """log L, its gradient, and the upper triangle of the Fisher information."""
    n_columns, n_trials = columns.shape
    p_yes, p_no, log_p_slopes = _predicted(columns, factors, weights)
    p_given, odds, pull = np.empty(n_trials), np.empty(n_trials), np.empty(n_trials)
    for trial in range(n_trials):
        odds[trial] = p_yes[trial] / p_no[trial]
        p_given[trial] = p_yes[trial] if is_yes[trial] else p_no[trial]
        pull[trial] = 1.0 if is_yes[trial] else -odds[trial]
    slope, information = _summed(log_p_slopes, pull, odds)
    return _log_of_product(p_given), slope, information


@cached_njit(fastmath={"contract", "reassoc"})
def _summed(log_p_slopes: np.ndarray, pull: np.ndarray, odds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    n_columns, n_trials = log_p_slopes.shape
    slope, information = np.empty(n_columns), np.empty((n_columns, n_columns))
    for first in range(n_columns):
        total = 0.0
        for trial in range(n_trials):
            total += pull[trial] * log_p_slopes[first, trial]
        slope[first] = total
        for second in range(first, n_columns):
            total = 0.0
            for trial in range(n_trials):
                total += odds[trial] * log_p_slopes[first, trial] * log_p_slopes[second, trial]
            information[first, second] = total
    return slope, information


@compiled
def _log_of_product(chances: np.ndarray) -> float:
    """Takes a logarithm only when the product nears underflow."""
    logs, product = 0.0, 1.0
    for chance in chances:
        product *= chance
        if product < SMALL_PRODUCT:
            logs += math.log(product)
            product = 1.0
    return logs + math.log(product)


@compiled
def _predicted(
    columns: np.ndarray, factors: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each trial P(yes) and P(no), and (column, trial) the slope of log P(yes) along that column's weight."""
    n_columns, n_trials = columns.shape
    z = np.zeros((factors[-1] + 1, n_trials))
    for column in range(n_columns):
        factor, weight = factors[column], weights[column]
        for trial in range(n_trials):
            z[factor, trial] += weight * columns[column, trial]
    p_yes, p_no, hazards = chances(z)
    log_p_slopes = np.empty((n_columns, n_trials))
    for column in range(n_columns):
        factor = factors[column]
        for trial in range(n_trials):
            log_p_slopes[column, trial] = hazards[factor, trial] * columns[column, trial]
    return p_yes, p_no, log_p_slopes


@compiled
def chances(z: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    n_factors, n_trials = z.shape
    p_yes, p_no, hazards = np.ones(n_trials), np.zeros(n_trials), np.empty(z.shape)
    for factor in range(n_factors):
        for trial in range(n_trials):
            below, above, density = _normal(z[factor, trial])
            p_no[trial] += p_yes[trial] * above
            p_yes[trial] *= below
            hazards[factor, trial] = density / below
    return p_yes, p_no, hazards


@cached_njit(fastmath={"contract"}, error_model="numpy", forceinline=True)
def _normal(z: float) -> tuple[float, float, float]:
    """Φ(z), Φ(-z) and φ(z), each to 12 digits however small it is. The compiler unrolls loops of a known length."""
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
