"""A model of your own, to copy and change. It works wherever a model's name does:

catwarp models simulate/my_model.py --check
catwarp simulate aha-goldstone-1 --model simulate/my_model.py -p decay=0.1 --out results/mine
"""

import numpy as np

from catwarp import Learner, parameter


class FadingExemplars(Learner):
    """Exemplars whose traces fade with each new one."""

    name = "fading"
    source = "an example"
    memory = ("strength",)

    c = parameter(10.0, "how steeply similarity falls with distance", positive=True, fit=(0.1, 100), units="1/distance")
    decay = parameter(0.02, "the share of each trace lost on a training trial", allowed=(0, 1), fit=(0, 0.5))

    def start(self):
        self.strength = np.zeros((self.n_categories, len(self.exemplars)))

    def evidence(self, item):
        distance = np.abs(self.exemplars - self.coordinates[item]).mean(axis=1)
        return self.strength @ np.exp(-self.c * distance)

    def learn(self, item, category):
        self.strength *= 1 - self.decay
        self.strength[category, self.slot[item]] += 1
