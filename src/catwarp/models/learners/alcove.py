"""ALCOVE (Kruschke, 1992), city-block, in catlearn's conventions."""

import numpy as np

from catwarp.models.ladder import climb, ladder
from catwarp.models.learner import Learner, parameter

CEILING = 1e12  # large learning rates diverge; this keeps the numbers finite


class Alcove(Learner):
    """Exemplar nodes whose associations and attention follow the error's gradient."""

    name = "alcove"
    source = "Kruschke (1992), as in catlearn 1.1; the defaults are catlearn's fit to the six Shepard types"
    memory = ("attention", "weights")
    compiled = log_scale = True
    response_scale = "phi"

    c: float = parameter(5.82, "how steeply a node's activation falls", positive=True, fit=(0.1, 40))
    phi: float = parameter(1.95, "how decisively outputs become choices", fit=(0.1, 20))
    attention_rate: float = parameter(0.986, "the learning rate of attention", fit=(1e-4, 2))
    weight_rate: float = parameter(0.0754, "the learning rate of associations", fit=(1e-4, 1))

    def prepare(self) -> None:
        self.steps, self.rung = ladder(self.gap)

    def start(self) -> None:
        self.attention = np.full(self.n_dimensions, 1 / self.n_dimensions)
        self.weights = np.zeros((self.n_categories, len(self.exemplars)))
        self.activation, self.blame, self.decay = np.zeros((3, len(self.exemplars)))
        self.o = np.zeros(self.n_categories)

    def evidence(self, item: int) -> np.ndarray:
        self.activation[:] = 1.0  # exp(−c·Σ attention·gap), one dimension at a time
        for i in range(self.n_dimensions):
            climb(self.steps[item, i], self.c * self.attention[i], self.decay)
            for j in range(len(self.exemplars)):
                self.activation[j] *= self.decay[self.rung[item, i, j]]
        for k in range(self.n_categories):
            o = 0.0
            for j in range(len(self.exemplars)):
                o += self.weights[k, j] * self.activation[j]
            self.o[k], self.output[k] = o, self.phi * o
        return self.output

    def learn(self, item: int, category: int) -> None:
        self.blame[:] = 0.0
        for k in range(self.n_categories):
            teacher = max(1.0, self.o[k]) if k == category else min(-1.0, self.o[k])
            error = teacher - self.o[k]
            for j in range(len(self.exemplars)):
                share, weight = error * self.activation[j], self.weights[k, j]
                self.blame[j] += share * weight
                self.weights[k, j] = min(max(weight + self.weight_rate * share, -CEILING), CEILING)
        for i in range(self.n_dimensions):
            gradient = 0.0
            for j in range(len(self.exemplars)):
                gradient += self.blame[j] * self.gap[item, i, j]
            self.attention[i] = min(max(self.attention[i] - self.attention_rate * self.c * gradient, 0.0), CEILING)
