"""Rescorla & Wagner (1972), with an output for each category (Gluck & Bower, 1988). i is a cue and k a category."""

import numpy as np

from catwarp.models.learner import Learner, latent
from catwarp.models.parameters import parameter, unit_parameter
from catwarp.models.vectors import CEILING, dot, within


class RescorlaWagner(Learner):
    """The delta rule: each cue that is present learns from the error of all of them together."""

    name = "rescorla-wagner"
    source = "Rescorla & Wagner (1972), with the choice rule of Gluck & Bower (1988)"
    source_of_defaults = "our choice"
    memory = ("weights",)
    compiled = True
    log_scale = True
    smooth = True
    reads_cues = True
    response_scale = "phi"

    rate: float = parameter(0.1, "the learning rate", fit=(1e-3, 1))
    phi: float = parameter(4.0, "how decisively outputs become choices", fit=(0.1, 40))
    unit: float = unit_parameter()

    expectation: np.ndarray = latent("the summed associations of the cues with each category", per="category")

    def start(self) -> None:
        self.cues = self.coordinates / self.unit  # x(i)
        self.weights = np.zeros((self.n_categories, self.n_dimensions))  # w(k, i)
        self.expectation = np.zeros(self.n_categories)  # o(k)

    def evidence(self, item: int) -> np.ndarray:
        # o(k) = Σ_i w(k, i) · x(i), and the evidence is exp(φ · o(k))
        for k in range(self.n_categories):
            self.expectation[k] = dot(self.weights[k], self.cues[item])
            self.output[k] = self.phi * self.expectation[k]
        return self.output

    def learn(self, item: int, category: int) -> None:
        # Δw(k, i) = rate · (t(k) − o(k)) · x(i)
        x = self.cues[item]
        for k in range(self.n_categories):
            target = 1.0 if k == category else 0.0
            error = target - self.expectation[k]
            for i in range(self.n_dimensions):
                self.weights[k, i] = within(self.weights[k, i] + self.rate * error * x[i], -CEILING, CEILING)
