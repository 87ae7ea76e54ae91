"""Between two categories, a bias only adds a constant to the log odds, so its best value needs no further replay.

That takes a dimension from a rugged search, which then finds as high a peak with less than half the points.
"""

import math
from typing import TypeGuard

import numpy as np

from catwarp.fitting.objective import Objective
from catwarp.fitting.trial_objective import TrialObjective
from catwarp.models.readouts.choice import FLOOR
from catwarp.plumbing.jit import cached_njit

MAX_STEPS = 30  # of Newton's method
RESPONSES_AT_ONCE = 2_000_000  # over all points


def can_solve_for_bias(objective: Objective) -> TypeGuard[TrialObjective]:
    if not isinstance(objective, TrialObjective):
        return False
    space = objective.space
    biases = [axis for axis in space.axes if axis.name == "bias"]
    is_the_usual_bias = not hasattr(space.model.learner, "bias") and len(biases) == 1 and biases[0].size == 1
    has_lapses = space.model.values.get("lapse", space.model.parameters["lapse"].default)
    has_lapses = has_lapses or any(axis.name == "lapse" for axis in space.axes)
    return objective.landscape.startswith("rugged") and is_the_usual_bias and not has_lapses


class WithBestBias:
    """The loss as a function of the other parameters, called `others`."""

    def __init__(self, objective: TrialObjective) -> None:
        self.objective = objective
        ((axis, own),) = [(axis, own) for axis, own in objective.space.slices() if axis.name == "bias"]
        self.place = own.start
        self.least = np.ravel(axis.value([0.0]))[0]  # of the first category's bias; the most is 1 minus this
        self.said_first = objective.likelihood.responses == 0

    def loss(self, others: np.ndarray) -> np.ndarray:
        size = math.ceil(RESPONSES_AT_ONCE / len(self.said_first))
        return np.concatenate([self._solved(others[start : start + size])[1] for start in range(0, len(others), size)])

    def completed(self, others: np.ndarray) -> np.ndarray:
        """The whole of one point x."""
        (bias,), _ = self._solved(others[None])
        return np.insert(others, self.place, (bias - self.least) / (1 - 2 * self.least)).clip(0, 1)

    def _solved(self, others: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        x = np.hstack([others[:, : self.place], np.full((len(others), 1), 0.5), others[:, self.place :]])
        without_bias = self.objective.likelihood.p_at(self.objective.space.values_at(x), len(x))
        return _best_biases(without_bias, self.said_first, self.least)


@cached_njit(error_model="numpy", fastmath={"reassoc"})
def _best_biases(p: np.ndarray, said_first: np.ndarray, least: float) -> tuple[np.ndarray, np.ndarray]:
    """For each point, the first category's bias and the loss with it. `p` is (point, response), without any bias."""
    furthest = math.log((1 - least) / least)
    biases, losses = np.empty(len(p)), np.zeros(len(p))
    biased = np.empty(len(said_first))
    for point in range(len(p)):
        log_odds = 0.0
        for _ in range(MAX_STEPS):
            odds = math.exp(log_odds)
            slope, curvature = 0.0, 1e-12
            for trial in range(len(biased)):
                own = (odds if said_first[trial] else 1 / odds) * p[point, trial]
                biased[trial] = own / (own + (1 - p[point, trial]))
                miss = 1 - biased[trial] if biased[trial] > FLOOR else 0.0
                slope += miss if said_first[trial] else -miss
                curvature += biased[trial] * miss
            before = log_odds
            log_odds = min(max(log_odds + min(max(slope / curvature, -1.0), 1.0), -furthest), furthest)
            if not abs(log_odds - before) > 1e-3:
                break
        biases[point] = odds / (1 + odds)
        for start in range(0, len(biased), 32):  # one logarithm for many responses
            likelihood = 1.0
            for own in biased[start : start + 32]:
                likelihood *= FLOOR if own < FLOOR else own
            losses[point] -= math.log(likelihood)
    return biases, losses
