"""The three models of Aha & Goldstone (1992).

The paper gives the weight update only in words, so this one is our reconstruction.
"""

import math
from typing import Any

import numpy as np

from catwarp.simulate.compiler import helper
from catwarp.simulate.learner import Learner, parameter


class GcmNw(Learner):
    """Exemplars, with equal weights on all dimensions."""

    name = "gcm-nw"
    source = "Aha & Goldstone (1992), with their parameter values"
    memory = ("stored", "kind", "label", "shared", "own")
    compiled = log_scale = True
    free_responding = ("bias",)

    c: float = parameter(10.0, "how steeply similarity falls with distance", positive=True, fit=(0.1, 100))

    # The three are one model: the simpler two leave its rates at 0.
    shared_rate = 0.0
    exemplar_rate = 0.0

    def start(self) -> None:
        capacity, gaps = self.n_training_trials, self.gaps()
        self.rates = (self.shared_rate, self.exemplar_rate)
        self.squared_gap, self.agreement = gaps**2, np.exp(-self.c * gaps)
        self.trust = self.trust_in_own_weights(gaps)
        self.stored = np.zeros(1, np.int64)
        self.kind = np.zeros(capacity, np.int64)  # which training item each exemplar is
        self.label = np.zeros(capacity, np.int64)
        self.shared = np.full(self.n_dimensions, 0.5)  # v(i)
        self.own = np.full((capacity, self.n_dimensions), 0.5)  # v(y, i)
        self.similarity = np.zeros(capacity)  # relative to the nearest exemplar's
        self.nearest = np.zeros(1)

    def trust_in_own_weights(self, gaps: np.ndarray) -> np.ndarray:
        return np.zeros_like(gaps)

    def evidence(self, item: int) -> np.ndarray:
        for y in range(self.stored[0]):
            weighted, weights, unweighted = 0.0, 0.0, 0.0
            for i in range(self.n_dimensions):
                a, squared = self.trust[item, self.kind[y], i], self.squared_gap[item, self.kind[y], i]
                f = a * max(self.own[y, i] - 0.5, 0.0) + (1 - a) * max(self.shared[i] - 0.5, 0.0)
                weighted, weights, unweighted = weighted + f * squared, weights + f, unweighted + squared
            self.similarity[y] = math.sqrt(weighted / weights if weights > 0 else unweighted / self.n_dimensions)
        sum_similarities(self)
        return self.output

    def learn(self, item: int, category: int) -> None:
        shared_rate, exemplar_rate = self.rates
        scale = math.exp(-self.c * self.nearest[0])
        for y in range(self.stored[0]):
            surprise, target = 1 - scale * self.similarity[y], 1.0 * (self.label[y] == category)
            for i in range(self.n_dimensions):
                step = surprise * self.agreement[item, self.kind[y], i]
                self.shared[i] += shared_rate * step * (target - self.shared[i])
                self.own[y, i] += exemplar_rate * step * (target - self.own[y, i])
        self.kind[self.stored[0]], self.label[self.stored[0]] = self.slot[item], category
        self.stored[0] += 1


@helper
def sum_similarities(self: Any) -> None:
    """Turn the distances in `similarity` into similarities, and put each category's log sum in `output`."""
    nearest = np.inf
    for y in range(self.stored[0]):
        nearest = min(nearest, self.similarity[y])
    self.output[:] = 0.0
    for y in range(self.stored[0]):
        self.similarity[y] = math.exp(-self.c * (self.similarity[y] - nearest))
        self.output[self.label[y]] += self.similarity[y]
    for k in range(self.n_categories):
        self.output[k] = np.log(self.output[k]) - self.c * nearest
    self.nearest[0] = nearest


class GcmSw(GcmNw):
    """Exemplars, with one learned set of weights."""

    name = "gcm-sw"
    source = "Aha & Goldstone (1992), with their parameter values; the weight update is our reconstruction"

    shared_rate: float = parameter(0.01, "the learning rate of the shared weights", allowed=(0, 1), fit=(1e-4, 1))


class GcmIsw(GcmSw):
    """Exemplars that each learn weights of their own, which count for most close by."""

    name = "gcm-isw"

    exemplar_rate: float = parameter(0.1, "the learning rate of each exemplar's weights", allowed=(0, 1), fit=(1e-4, 1))
    combination: float = parameter(
        0.5, "how fast an exemplar's weights give way to the shared ones", positive=True, fit=(0.05, 20)
    )

    def trust_in_own_weights(self, gaps: np.ndarray) -> np.ndarray:
        return np.maximum(1 - gaps, 0) ** self.combination
