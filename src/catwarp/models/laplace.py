"""In one dimension, a product of exponential similarities: exp(−rate·Σ|x − a|) for sorted points a.

Between neighbouring points its logarithm is a straight line, so it can be integrated and sampled exactly.
Piece m runs from point m − 1 to point m; the first and the last piece are the tails.
"""

import math

import numpy as np

from catwarp.models.compiler import helper


@helper
def summed_distance(x: float, points: np.ndarray) -> float:
    total = 0.0
    for point in points:
        total += abs(x - point)
    return total


@helper
def _piece(points: np.ndarray, rate: float, m: int) -> tuple[float, float, float]:
    """Its higher end, its signed extent from there, and how fast its logarithm falls."""
    n = len(points)
    left, right = points[m - 1] if m > 0 else -np.inf, points[m] if m < n else np.inf
    return (right, left - right, rate * (n - 2 * m)) if 2 * m < n else (left, right - left, rate * (2 * m - n))


@helper
def _masses(points: np.ndarray, rate: float, masses: np.ndarray) -> float:
    """Fill in each piece's integral, relative to the height of the peak, and return their sum."""
    n, total = len(points), 0.0
    for side in range(2):
        log_height = 0.0
        for step in range(n // 2 + 1 if side else (n + 1) // 2):  # outwards from the median
            m = (n + 1) // 2 + step if side else (n + 1) // 2 - 1 - step
            _, extent, fall = _piece(points, rate, m)
            masses[m] = math.exp(log_height) * (-math.expm1(-fall * abs(extent)) / fall if fall > 0 else abs(extent))
            log_height -= fall * abs(extent)
            total += masses[m]
    return total


@helper
def log_integral(points: np.ndarray, rate: float, masses: np.ndarray) -> float:
    """Over the whole line. `masses` is scratch space, one longer than `points`."""
    return math.log(_masses(points, rate, masses)) - rate * summed_distance(points[len(points) // 2], points)


@helper
def sample(points: np.ndarray, rate: float, masses: np.ndarray, u: float, v: float) -> float:
    """A draw from the normalised product: the uniform number u picks the piece, and v the place in it."""
    left, m = u * _masses(points, rate, masses) - masses[0], 0
    while left > 0 and m < len(points):
        m += 1
        left -= masses[m]
    end, extent, fall = _piece(points, rate, m)
    away = -math.log1p(v * math.expm1(-fall * abs(extent))) / fall if fall > 0 else v * abs(extent)
    return end + math.copysign(away, extent)
