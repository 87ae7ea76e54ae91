"""The first model that Aha & Goldstone (1992) propose in their Discussion."""

import math

import numpy as np

from catwarp.simulate.learners.flexible_weighting import GcmIsw, sum_similarities


class GcmDw(GcmIsw):
    """GCM-ISW in which an exemplar has one weight for each direction along each dimension."""

    name = "gcm-dw"
    source = "ours, after the Discussion of Aha & Goldstone (1992), with the defaults of gcm-isw"

    def start(self) -> None:
        super().start()
        self.own = np.full((self.n_training_trials, self.n_dimensions, 2), 0.5)  # v(y, i, below or above)
        self.above = (1 + np.sign(self.coordinates[:, None] - self.exemplars)) / 2  # 1/2 if level with it

    def evidence(self, item: int) -> np.ndarray:
        for y in range(self.stored[0]):
            weighted, weights, unweighted, j = 0.0, 0.0, 0.0, self.kind[y]
            for i in range(self.n_dimensions):
                a, squared, above = (self.trust[item, j, i], self.squared_gap[item, j, i], self.above[item, j, i])
                own = (1 - above) * self.own[y, i, 0] + above * self.own[y, i, 1]
                f = a * max(own - 0.5, 0.0) + (1 - a) * max(self.shared[i] - 0.5, 0.0)
                weighted, weights, unweighted = weighted + f * squared, weights + f, unweighted + squared
            self.similarity[y] = math.sqrt(weighted / weights if weights > 0 else unweighted / self.n_dimensions)
        sum_similarities(self)
        return self.output

    def learn(self, item: int, category: int) -> None:
        scale = math.exp(-self.c * self.nearest[0])
        for y in range(self.stored[0]):
            surprise, target = 1 - scale * self.similarity[y], 1.0 * (self.label[y] == category)
            for i in range(self.n_dimensions):
                step, above = (surprise * self.agreement[item, self.kind[y], i], self.above[item, self.kind[y], i])
                self.shared[i] += self.shared_rate * step * (target - self.shared[i])
                for side in range(2):
                    if above != 1 - side:  # an item level with the exemplar teaches both sides
                        self.own[y, i, side] += self.exemplar_rate * step * (target - self.own[y, i, side])
        self.kind[self.stored[0]], self.label[self.stored[0]] = self.slot[item], category
        self.stored[0] += 1
