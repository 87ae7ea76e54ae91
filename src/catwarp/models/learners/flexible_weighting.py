"""The three models of Aha & Goldstone (1992).

The paper gives the weight update only in words, so this one is our reconstruction.
"""

import math
from typing import Any

import numpy as np

from catwarp.models.compiler import helper
from catwarp.models.learner import Learner
from catwarp.models.parameters import parameter
from catwarp.models.vectors import exp, smallest, sum_where

TINY = 1e-200  # added to every weight, so that weights are equal when all are 0


class GcmNw(Learner):
    """Exemplars, with equal weights on all dimensions."""

    name = "gcm-nw"
    source = "Aha & Goldstone (1992)"
    source_of_defaults = "the paper's values"
    memory = ("stored", "kind", "label", "shared", "own")
    compiled = True
    log_scale = True
    free_responding = ("bias",)

    c: float = parameter(10.0, "how steeply similarity falls with distance", positive=True, fit=(0.1, 100))

    # The three are one model: the simpler two leave its rates at 0.
    shared_rate = 0.0
    exemplar_rate = 0.0

    def prepare(self) -> None:
        self.squared_gap = self.gap**2
        self.trust = np.zeros_like(self.gap)  # a: how far an exemplar's own weights count

    def start(self) -> None:
        capacity = self.n_training_trials
        self.rates = (self.shared_rate, self.exemplar_rate)  # compiled code cannot see the class's own attributes
        self.agreement = np.exp(-self.c * self.gap)
        # Every presentation y is stored as an exemplar.
        self.stored = np.zeros(1, np.int64)  # how many there are
        self.kind = np.zeros(capacity, np.uint64)  # which training item each is
        self.label = np.zeros(capacity, np.int64)
        self.shared = np.full(self.n_dimensions, 0.5)  # v(i)
        self.own = np.full((self.n_dimensions, capacity), 0.5)  # v(y, i)
        # What `evidence` works out for each exemplar.
        self.weighted_gaps = np.zeros(capacity)  # Σ f·Δ²
        self.total_weight = np.zeros(capacity)  # Σ f
        self.distance = np.zeros(capacity)
        self.similarity = np.zeros(capacity)  # relative to the nearest exemplar's
        self.nearest = np.zeros(1)  # that one's distance

    def evidence(self, item: int) -> np.ndarray:
        for i in range(self.n_dimensions):
            shared = max(self.shared[i] - 0.5, 0.0)
            trust = self.trust[item, i]
            squared_gap = self.squared_gap[item, i]
            for y in range(self.stored[0]):
                a = trust[self.kind[y]]
                f = a * max(self.own[i, y] - 0.5, 0.0) + (1 - a) * shared + TINY
                self.weighted_gaps[y] += f * squared_gap[self.kind[y]]
                self.total_weight[y] += f
        sum_similarities(self)
        return self.output

    def learn(self, item: int, category: int) -> None:
        """Each weight moves towards 1 if the exemplar has the item's label, and else towards 0."""
        shared_rate, exemplar_rate = self.rates
        nearest_similarity = math.exp(-self.c * self.nearest[0])
        for i in range(self.n_dimensions):
            shared = self.shared[i]
            agreement = self.agreement[item, i]
            for y in range(self.stored[0]):
                step = (1 - nearest_similarity * self.similarity[y]) * agreement[self.kind[y]]
                target = 1.0 if self.label[y] == category else 0.0
                shared = (1 - shared_rate * step) * shared + shared_rate * step * target
                self.own[i, y] += exemplar_rate * step * (target - self.own[i, y])
            self.shared[i] = shared
        store(self, item, category)


@helper
def sum_similarities(self: Any) -> None:
    """Turn the two sums into similarities, empty them, and put each category's log sum in `output`."""
    n = self.stored[0]
    distance = self.distance[:n]
    for y in range(n):
        distance[y] = math.sqrt(self.weighted_gaps[y] / self.total_weight[y])
        self.weighted_gaps[y] = 0.0
        self.total_weight[y] = 0.0
    nearest = smallest(distance)
    self.nearest[0] = nearest
    similarity = self.similarity[:n]
    for y in range(n):
        similarity[y] = exp(-self.c * (distance[y] - nearest))
    for k in range(self.n_categories):
        self.output[k] = np.log(sum_where(similarity, self.label, k)) - self.c * nearest


@helper
def store(self: Any, item: int, category: int) -> None:
    y = self.stored[0]
    self.kind[y] = self.slot[item]
    self.label[y] = category
    self.stored[0] += 1


class GcmSw(GcmNw):
    """Exemplars, with one learned set of weights."""

    name = "gcm-sw"
    source = "Aha & Goldstone (1992), with catwarp's reconstruction of the weight update"

    shared_rate: float = parameter(0.01, "the learning rate of the shared weights", allowed=(0, 1), fit=(1e-4, 1))


class GcmIsw(GcmSw):
    """Exemplars that each learn weights of their own, which count for most close by."""

    name = "gcm-isw"

    exemplar_rate: float = parameter(0.1, "the learning rate of each exemplar's weights", allowed=(0, 1), fit=(1e-4, 1))
    combination: float = parameter(
        0.5, "how fast an exemplar's weights give way to the shared ones", positive=True, fit=(0.05, 20)
    )

    def start(self) -> None:
        super().start()
        self.trust = np.maximum(1 - self.gap, 0) ** self.combination
