"""The generalised context model, in catlearn's conventions."""

import math
from typing import ClassVar

import numpy as np

from catwarp.models.learner import Learner
from catwarp.models.parameters import parameter

MAX_GAPS_AT_ONCE = 4_000_000  # each step of the arithmetic makes a copy of them


def minkowski(gaps: np.ndarray, w: np.ndarray, r: float) -> np.ndarray:
    """(Σ w·|Δ|^r)^(1/r) over the last axis, scaled so that a large r neither overflows nor underflows."""
    if gaps.size > MAX_GAPS_AT_ONCE and len(gaps) > 1:
        return np.concatenate([minkowski(half, w, r) for half in np.array_split(gaps, 2)])
    gaps = np.where(w > 0, gaps, 0.0)
    largest = np.maximum(gaps.max(axis=-1, keepdims=True), 1e-300)
    return largest[..., 0] * ((gaps / largest) ** r @ w) ** (1 / r)


class Gcm(Learner):
    """Summed similarity to every stored presentation, with fixed attention weights."""

    name = "gcm"
    source = "Nosofsky (1986)"
    source_of_defaults = "c is Aha & Goldstone's, and city-block distance suits separable dimensions"
    memory: ClassVar[tuple[str, ...]] = ("strength",)
    compiled = True
    log_scale = True
    free_responding: ClassVar[tuple[str, ...]] = ("gamma", "bias")

    c: float = parameter(10.0, "how steeply similarity falls with distance", positive=True, fit=(0.05, 100))
    w: np.ndarray = parameter(None, "the attention to each dimension", fit=(0, 1), per="dimension")
    r: float = parameter(1.0, "the metric: 1 is city-block, 2 Euclidean", positive=True, fit=(0.5, 4), free=False)
    p: float = parameter(1.0, "the gradient: 1 is exponential, 2 Gaussian", positive=True, fit=(0.5, 4), free=False)

    def start(self) -> None:
        self.strength = np.zeros((self.n_categories, len(self.exemplars)))  # how often each was labelled k
        with np.errstate(over="ignore"):
            self.log_similarity = np.maximum(-self.c * self.scaled_distances(), -1e300)

    def scaled_distances(self) -> np.ndarray:
        return minkowski(self.gap.mT, self.w, self.r) ** self.p

    def evidence(self, item: int) -> np.ndarray:
        for k in range(self.n_categories):
            # log Σ strength · similarity. Summing relative to the most similar exemplar avoids underflow.
            largest = -np.inf
            for j in range(len(self.exemplars)):
                if self.strength[k, j] > 0:
                    largest = max(largest, self.log_similarity[item, j])
            total = 0.0
            for j in range(len(self.exemplars)):
                if self.strength[k, j] > 0:
                    total += self.strength[k, j] * math.exp(self.log_similarity[item, j] - largest)
            self.output[k] = largest + np.log(total)
        return self.output

    def learn(self, item: int, category: int) -> None:
        self.strength[category, self.slot[item]] += 1
