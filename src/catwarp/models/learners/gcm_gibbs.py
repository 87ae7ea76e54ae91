"""The process that Navarro leaves open: one hypothesis for each category at a time."""

import math
from typing import Any

import numpy as np

from catwarp.models.compiler import helper
from catwarp.models.laplace import log_integral, sample, summed_distance
from catwarp.models.learner import Learner, draw
from catwarp.models.parameters import parameter


class GcmGibbs(Learner):
    """One hypothesis for each category, which takes a Gibbs step through Navarro's prior on every trial."""

    name = "gcm-gibbs"
    source = "catwarp, after Equations 4 and 5 of Navarro (n.d.), with the city-block metric"
    source_of_defaults = "c and w as in gcm, and gamma as in Navarro's Figure 1"
    memory = ("strength",)
    transient = ("hypothesis",)
    compiled = True
    log_scale = True
    random = True

    c: float = parameter(10.0, "how steeply similarity falls with distance", positive=True, fit=(0.05, 100))
    w: np.ndarray = parameter(None, "the attention to each dimension", fit=(0, 1), per="dimension")
    gamma: int = parameter(
        4,
        "response scaling: evidence is raised to this power, the number of exemplars in a hypothesis",
        allowed=(1, 200),
        fit=(1, 12),
        whole=True,
    )

    def start(self) -> None:
        self.rate = np.where(self.w > 0, np.maximum(self.c * self.w, 1e-100), 0)
        self.strength = np.zeros((self.n_categories, len(self.exemplars)))
        self.hypothesis = np.full((self.n_categories, self.gamma), -1)  # rows of `exemplars`; -1 until there is one
        self.points = np.zeros(self.gamma)
        self.masses = np.zeros(self.gamma + 1)
        self.cue = np.zeros(self.n_dimensions)
        self.distance = np.zeros(len(self.exemplars))  # from the cue
        self.cumulative_pull = np.zeros(len(self.exemplars))

    def evidence(self, item: int) -> np.ndarray:
        for k in range(self.n_categories):
            self.output[k] = -np.inf
            if self.hypothesis[k, 0] >= 0:
                _draw_cue(self, k)
                _recall(self, k)
                self.output[k] = 0.0
                for i in range(self.n_dimensions):  # Eq. 4, which factorises by dimension
                    if self.rate[i] > 0:
                        _lay_out(self, k, i)
                        self.output[k] -= self.rate[i] * summed_distance(self.coordinates[item, i], self.points)
                        self.output[k] -= log_integral(self.points, self.rate[i], self.masses)
        return self.output

    def learn(self, item: int, category: int) -> None:
        self.strength[category, self.slot[item]] += 1
        if self.hypothesis[category, 0] < 0:
            self.hypothesis[category, :] = self.slot[item]


@helper
def _lay_out(self: Any, k: int, i: int) -> None:
    """The hypothesis's exemplars along one dimension, into `points` by insertion sort."""
    for filled in range(self.gamma):
        x = self.exemplars[self.hypothesis[k, filled], i]
        place = filled
        while place > 0 and self.points[place - 1] > x:
            self.points[place] = self.points[place - 1]
            place -= 1
        self.points[place] = x


@helper
def _draw_cue(self: Any, k: int) -> None:
    """The first half of a Gibbs step: a point from the hypothesis's density."""
    for i in range(self.n_dimensions):
        if self.rate[i] > 0:
            _lay_out(self, k, i)
            self.cue[i] = sample(self.points, self.rate[i], self.masses, draw(self.stream), draw(self.stream))


@helper
def _recall(self: Any, k: int) -> None:
    """The second half: γ exemplars, each in proportion to its strength and its similarity to the cue."""
    nearest = np.inf
    for j in range(len(self.exemplars)):
        self.distance[j] = 0.0 if self.strength[k, j] > 0 else np.inf
        for i in range(self.n_dimensions):
            self.distance[j] += self.rate[i] * abs(self.cue[i] - self.exemplars[j, i])
        nearest = min(nearest, self.distance[j])
    total = 0.0
    for j in range(len(self.exemplars)):
        if self.strength[k, j] > 0:
            total += self.strength[k, j] * math.exp(nearest - self.distance[j])
        self.cumulative_pull[j] = total
    for place in range(self.gamma):
        point = draw(self.stream) * total
        j = 0
        while self.cumulative_pull[j] < point:
            j += 1
        self.hypothesis[k, place] = j
