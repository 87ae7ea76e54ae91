"""exp(−rate·gap) for many gaps that never change, under a rate that does.

Climbing from each gap to the next larger multiplies the result by one factor. On a grid all steps are equal,
so a single exp serves every node.
"""

import math

import numpy as np

from catwarp.models.compiler import helper


def ladder(gaps: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For gaps of shape (item, dimension, node): the steps between the rungs, and each node's rung."""
    distinct, rungs = np.unique(gaps, return_inverse=True)
    if len(distinct) <= gaps.shape[2]:  # one ladder serves all
        heights, rungs = np.tile(distinct, (*gaps.shape[:2], 1)), rungs.reshape(gaps.shape)
    else:
        heights, rungs = np.sort(gaps), gaps.argsort().argsort()
    return np.diff(heights, prepend=0), rungs.astype(np.uint32)


@helper
def climb(steps: np.ndarray, rate: float, out: np.ndarray) -> None:
    """Fill `out` with exp(−rate·height) for each rung."""
    value, factor, last = 1.0, 1.0, 0.0
    for rung in range(len(steps)):
        if steps[rung] > 0:
            if steps[rung] != last:
                last, factor = steps[rung], math.exp(-rate * steps[rung])
            value *= factor
        out[rung] = value
