"""Find the region, then use its dimension: a mixture of experts in the line of ATRIUM (Erickson & Kruschke, 1998)."""

import numpy as np
from scipy.special import expit

from catwarp.models.learner import Learner
from catwarp.models.parameters import parameter
from catwarp.models.vectors import softmax


class RuleExperts(Learner):
    """A rule expert for each dimension and one of exemplars, with a gate that learns where to trust which."""

    name = "rule-experts"
    source = "catwarp, after Erickson & Kruschke (1998)"
    source_of_defaults = "a fit to Aha & Goldstone's people"
    memory = ("weights", "gate_weights")
    compiled = True
    free_responding = ("gamma", "background")

    c: float = parameter(
        85.0, "how steeply similarity falls with distance, and how sharp rules are", positive=True, fit=(1, 100)
    )
    gate_c: float = parameter(4.1, "how steeply the gate's similarity falls", positive=True, fit=(0.1, 100))
    rate: float = parameter(0.94, "the experts' learning rate", fit=(0.01, 20))
    gate_rate: float = parameter(5.7, "the gate's learning rate", fit=(0.01, 20))

    def prepare(self) -> None:
        self.distance = self.gap.sum(axis=1)

    def start(self) -> None:
        experts = [self.rule_units(i) for i in range(self.n_dimensions)]
        experts.append(np.exp(-self.c * self.distance))  # the one of exemplars
        self.units = np.concatenate(experts, axis=1)  # (item, unit)
        self.first_unit = np.cumsum([0, *(each.shape[1] for each in experts)])  # of each expert
        self.nearness = np.exp(-self.gate_c * self.distance)
        self.weights = np.zeros((self.n_categories, self.units.shape[1]))
        self.gate_weights = np.zeros((len(experts), len(self.exemplars)))
        self.gate = np.zeros(len(experts))  # how far each expert is trusted with this item
        self.says = np.zeros((len(experts), self.n_categories))  # each expert's probabilities

    def rule_units(self, i: int) -> np.ndarray:
        """A soft step between each two neighbouring training values; the expert learns which of them matter."""
        values = np.unique(self.exemplars[:, i])
        boundaries = (values[1:] + values[:-1]) / 2
        return 2 * expit(self.c * (self.coordinates[:, i, None] - boundaries)) - 1

    def evidence(self, item: int) -> np.ndarray:
        for e in range(len(self.gate)):
            self.gate[e] = 0.0
            for j in range(len(self.exemplars)):
                self.gate[e] += self.gate_weights[e, j] * self.nearness[item, j]
            for k in range(self.n_categories):
                self.says[e, k] = 0.0
                for u in range(self.first_unit[e], self.first_unit[e + 1]):
                    self.says[e, k] += self.weights[k, u] * self.units[item, u]
            softmax(self.says[e])
        softmax(self.gate)
        self.output[:] = 0.0
        for e in range(len(self.gate)):
            for k in range(self.n_categories):
                self.output[k] += self.gate[e] * self.says[e, k]
        return self.output

    def learn(self, item: int, category: int) -> None:
        """Gradient ascent on the log-probability of the feedback."""
        for e in range(len(self.gate)):
            credit = self.gate[e] * self.says[e, category] / self.output[category]
            for j in range(len(self.exemplars)):
                self.gate_weights[e, j] += self.gate_rate * (credit - self.gate[e]) * self.nearness[item, j]
            for k in range(self.n_categories):
                target = 1.0 if k == category else 0.0
                error = target - self.says[e, k]
                for u in range(self.first_unit[e], self.first_unit[e + 1]):
                    self.weights[k, u] += self.rate * credit * error * self.units[item, u]
