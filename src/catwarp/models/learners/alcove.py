"""ALCOVE (Kruschke, 1992), city-block, in catlearn's conventions. i is a dimension, j a node and k a category."""

import numpy as np

from catwarp.models.compiler import helper
from catwarp.models.learner import Learner
from catwarp.models.parameters import parameter
from catwarp.models.vectors import CEILING, dot, exp, within


class Alcove(Learner):
    """Exemplar nodes whose associations and attention follow the error's gradient."""

    name = "alcove"
    source = "Kruschke (1992)"
    source_of_defaults = "the fit of catlearn 1.1 to the six Shepard types"
    memory = ("attention", "weights")
    compiled = True
    log_scale = True
    response_scale = "phi"

    c: float = parameter(5.82, "how steeply similarity falls with distance", positive=True, fit=(0.1, 40))
    phi: float = parameter(1.95, "how decisively outputs become choices", fit=(0.1, 20))
    attention_rate: float = parameter(0.986, "the learning rate of attention", fit=(1e-4, 2))
    weight_rate: float = parameter(0.0754, "the learning rate of associations", fit=(1e-4, 1))

    def prepare(self) -> None:
        self.place = self.exemplars.T.copy()  # h(i, j)

    def start(self) -> None:
        n_nodes = len(self.exemplars)
        self.attention = np.full(self.n_dimensions, 1 / self.n_dimensions)  # α(i)
        self.weights = np.zeros((self.n_categories, n_nodes))  # w(k, j)
        self.apart = np.zeros_like(self.place)  # |x(i) − h(i, j)|. With many nodes, looking it up in `gap` is slower
        self.distance = np.zeros(n_nodes)
        self.activation = np.zeros(n_nodes)  # a(j)
        self.category_output = np.zeros(self.n_categories)  # o(k)
        self.node_error = np.zeros(n_nodes)

    def evidence(self, item: int) -> np.ndarray:
        nodes = range(len(self.exemplars))
        # a(j) = exp(−c · Σ_i α(i) · |x(i) − h(i, j)|)
        self.distance[:] = 0.0
        for i in range(self.n_dimensions):
            x, attention = self.coordinates[item, i], self.attention[i]
            for j in nodes:
                self.apart[i, j] = abs(x - self.place[i, j])
                self.distance[j] += attention * self.apart[i, j]
        for j in nodes:
            self.activation[j] = exp(-self.c * self.distance[j])
        # o(k) = Σ_j w(k, j) · a(j), and the evidence is exp(φ · o(k))
        for k in range(self.n_categories):
            self.category_output[k] = dot(self.weights[k], self.activation)
            self.output[k] = self.phi * self.category_output[k]
        return self.output

    def learn(self, item: int, category: int) -> None:
        nodes = range(len(self.exemplars))
        # Δw(k, j) = λ_w · (t(k) − o(k)) · a(j). Each node's share of the error is taken before the weights move.
        self.node_error[:] = 0.0
        for k in range(self.n_categories):
            error = _humble_teacher(self.category_output[k], k == category) - self.category_output[k]
            for j in nodes:
                signal = error * self.activation[j]
                self.node_error[j] += signal * self.weights[k, j]
                self.weights[k, j] = within(self.weights[k, j] + self.weight_rate * signal, -CEILING, CEILING)
        # Δα(i) = −λ_α · Σ_j [Σ_k (t(k) − o(k)) · w(k, j)] · a(j) · c · |x(i) − h(i, j)|
        for i in range(self.n_dimensions):
            gradient = dot(self.node_error, self.apart[i])
            self.attention[i] = within(self.attention[i] - self.attention_rate * self.c * gradient, 0.0, CEILING)


@helper
def _humble_teacher(output: float, is_right_category: bool) -> float:
    """t(k): an output that is further out than ±1 on the right side is no error."""
    if is_right_category:
        return max(1.0, output)
    return min(-1.0, output)
