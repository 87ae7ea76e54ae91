"""SUSTAIN (Love, Medin & Gureckis, 2004), supervised, in catlearn's conventions."""

import math
from typing import Any

import numpy as np

from catwarp.models.compiler import helper
from catwarp.models.learner import Learner, parameter


class Sustain(Learner):
    """Clusters that compete for each item; a mistake recruits a new one."""

    name = "sustain"
    source = "Love, Medin & Gureckis (2004), as in catlearn 1.1, with its values for the six Shepard types"
    memory = ("recruited", "centres", "label", "weights", "tuning")
    compiled = log_scale = True
    response_scale = "d"

    r: float = parameter(9.01245, "attentional focus", fit=(0.1, 20))
    beta: float = parameter(1.252233, "competition between clusters", fit=(0.1, 20))
    d: float = parameter(16.924073, "how decisively outputs become choices", fit=(0.1, 40))
    eta: float = parameter(0.092327, "the learning rate", allowed=(0, 1), fit=(1e-3, 1))

    def start(self) -> None:
        capacity = self.n_training_trials + 1
        self.recruited = np.zeros(1, np.int64)
        self.centres = np.zeros((capacity, self.n_dimensions))
        self.label = np.zeros(capacity, np.int64)
        self.weights = np.zeros((capacity, self.n_categories))
        self.tuning = np.ones(self.n_dimensions)  # λ
        self.activation, self.focus = np.zeros(capacity), np.zeros(self.n_dimensions)
        self.o = np.zeros(self.n_categories)
        self.winner, self.winners_output = np.zeros(1, np.int64), np.zeros(1)

    def evidence(self, item: int) -> np.ndarray:
        self.winner[0], self.winners_output[0] = _compete(self, item)
        for k in range(self.n_categories):
            self.o[k] = self.weights[self.winner[0], k] * self.winners_output[0]
            self.output[k] = self.d * self.o[k]
        return self.output

    def learn(self, item: int, category: int) -> None:
        winner, h = self.winner[0], self.winners_output[0]
        mistaken = False
        for k in range(self.n_categories):
            mistaken |= k != category and self.o[k] >= self.o[category]
        if mistaken:  # always so on the first trial
            cluster = _cluster_on(self, item, category)
            is_new = cluster == self.recruited[0]
            self.recruited[0] += is_new
            winner, h = _compete(self, item)
            if not is_new and winner != cluster:
                winner, h = cluster, 0.0
        for i in range(self.n_dimensions):
            offset = self.coordinates[item, i] - self.centres[winner, i]
            z = self.tuning[i] * abs(offset)
            self.centres[winner, i] += self.eta * offset
            self.tuning[i] = max(self.tuning[i] + self.eta * math.exp(-z) * (1 - z), 1e-12)
        for k in range(self.n_categories):
            teacher = max(self.o[k], 1.0) if k == category else min(self.o[k], 0.0)
            self.weights[winner, k] += self.eta * (teacher - self.o[k]) * h


@helper
def _compete(self: Any, item: int) -> tuple[int, float]:
    """The winning cluster and its output H, in ratios that cannot overflow."""
    sharpest, total_focus = 0.0, 0.0
    for i in range(self.n_dimensions):
        sharpest = max(sharpest, self.tuning[i])
    for i in range(self.n_dimensions):
        self.focus[i] = (self.tuning[i] / sharpest) ** self.r
        total_focus += self.focus[i]
    winner, top = 0, 0.0
    for j in range(self.recruited[0]):
        activation = 0.0
        for i in range(self.n_dimensions):
            gap = abs(self.coordinates[item, i] - self.centres[j, i])
            activation += self.focus[i] * math.exp(-self.tuning[i] * gap)
        self.activation[j] = activation / total_focus
        if self.activation[j] > top * (1 + 1e-13):  # rounding must not break a tie: the first wins
            winner, top = j, self.activation[j]
    if top == 0:
        return winner, 0.0
    rivals = 0.0
    for j in range(self.recruited[0]):
        rivals += min(self.activation[j] / top, 1.0) ** self.beta
    return winner, top / rivals


@helper
def _cluster_on(self: Any, item: int, category: int) -> int:
    """The cluster that sits on this item with this label; if there is none, the next free one, put there."""
    for j in range(self.recruited[0]):
        same = self.label[j] == category
        for i in range(self.n_dimensions):
            same &= self.centres[j, i] == self.coordinates[item, i]
        if same:
            return j
    free = self.recruited[0]
    self.label[free] = category
    for i in range(self.n_dimensions):
        self.centres[free, i] = self.coordinates[item, i]
    return free
