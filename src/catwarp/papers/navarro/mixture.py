"""GCM-γ as Navarro's Bayesian mixture. A hypothesis φ counts how often each exemplar is among γ samples."""

import math
from functools import cached_property
from itertools import combinations_with_replacement
from typing import Any

import numpy as np
import pandas as pd
from scipy import special, stats

from catwarp.errors import CatwarpError, check_range
from catwarp.models import laplace
from catwarp.models.learners.gcm import minkowski

MAX_HYPOTHESES = 100_000
MAX_WITHOUT_CLOSED_FORM = 5000
MAX_EXEMPLARS = 200
MONTE_CARLO_POINTS = 100_000
MAX_WORK = 2e9  # proposals × exemplars × dimensions


class BayesianCategory:
    """One category. `exemplars` and points `x` have a row each; in one dimension, plain lists will do.

    `steepness` is Navarro's λ; `w` and `r` are his metric (Eq. 2); `strength` counts each exemplar's copies.
    """

    def __init__(
        self,
        exemplars: Any,
        gamma: float,
        steepness: float = 5.0,
        *,
        w: Any = None,
        r: float = 1.0,
        strength: Any = None,
    ) -> None:
        try:
            self.exemplars = np.array(exemplars, dtype=float).reshape(len(exemplars), -1)
            n, m = self.exemplars.shape
            self.w = np.full(m, 1 / m) if w is None else np.array(w, dtype=float).reshape(m)
            self.strength = np.ones(n) if strength is None else np.array(strength, dtype=float).reshape(n)
        except (TypeError, ValueError):
            raise CatwarpError("Give numbers: as many for each exemplar, and for w, as there are dimensions.") from None
        check_range("gamma", gamma, 1, 200)
        if gamma % 1:
            raise CatwarpError(f"gamma is {gamma:g}. It counts samples, so only a whole number has a decomposition.")
        check_range("The number of exemplars", n, 1, MAX_EXEMPLARS)
        check_range("The largest coordinate", np.abs(self.exemplars).max(), 0, 1e6)
        check_range("r", r, 0.25, 100)
        for name, values in ("lambda", [steepness]), ("w", self.w), ("strength", self.strength):
            for value in values:
                check_range(name, value, 1e-6, 1e6)
        self.gamma, self.steepness, self.r = int(gamma), steepness, r
        self.has_closed_form = r == 1 or m == 1
        self.count = math.comb(n + self.gamma - 1, self.gamma)

    @cached_property
    def phi(self) -> np.ndarray:
        """(hypothesis, exemplar): all of them."""
        limit = MAX_HYPOTHESES if self.has_closed_form else MAX_WITHOUT_CLOSED_FORM
        if self.count > limit:
            raise CatwarpError(
                f"There are {self.count:.3g} hypotheses, past the limit of {limit:,} for this metric. "
                "Draw some instead (--sample 10000), or lower gamma."
            )
        n = len(self.exemplars)
        return np.array(
            [np.bincount(each, minlength=n) for each in combinations_with_replacement(range(n), self.gamma)]
        )

    def hypotheses(self, sample: int = 0, seed: int = 0) -> pd.DataFrame:
        """Every hypothesis with its class and both priors; or, with `sample`, those in that many draws."""
        if sample:
            phi, drawn = np.unique(self.sample(sample, seed), axis=0, return_counts=True)
            prior = drawn / sample
            found = {"prior": prior, "prior_error": np.sqrt(prior * (1 - prior) / sample)}
        else:
            phi, (log_integral, error) = self.phi, self._all_integrals
            prior = special.softmax(self._log_ways(phi) + log_integral)
            found = {"prior": prior, "prior_error": prior * error, "integral": np.exp(log_integral)}
        names = {"phi": _spelt(phi), "class": _spelt(-np.sort(-phi))}
        token_prior = np.exp(self._log_ways(phi) - self.gamma * np.log(self.strength.sum()))
        return pd.DataFrame(names | found | {"token_prior": token_prior})

    def likelihood(self, x: Any, phi: Any = None) -> np.ndarray:
        """(point, hypothesis): the density p(x | φ) of Eq. 4, for all hypotheses or those given."""
        log_integral, _ = self._all_integrals if phi is None else self._integrals(np.atleast_2d(phi))
        return np.exp(self._log_similarity(x) @ (self.phi if phi is None else np.atleast_2d(phi)).T - log_integral)

    def posterior(self, x: Any) -> np.ndarray:
        """(point, hypothesis): p(φ | x). The integrals cancel, so it is exact for any metric."""
        return special.softmax(self._log_ways(self.phi) + self._log_similarity(x) @ self.phi.T, axis=1)

    def density(self, x: Any) -> np.ndarray:
        """p(x | category): (Σ s)^γ over its integral, which Eq. 6 shows to be the mixture."""
        return np.exp(self.gamma * self._log_summed(x) - self._log_normaliser)

    def sample(self, n: int, seed: int = 0) -> np.ndarray:
        """(draw, exemplar): exact draws from the prior of Eq. 5, without listing the hypotheses.

        A cue is drawn from the category's density, by rejection; it then recalls γ exemplars by similarity.
        """
        check_range("The number of draws", n, 1, 1_000_000)
        random, log_peak, batch = (np.random.default_rng(seed), self._log_peak(), 2_000_000 // self.exemplars.size + 1)
        found, drawn = list[np.ndarray](), 0
        while drawn < n:
            cues = self._near_exemplars(min(batch, 100_000), random)
            acceptance = np.exp((self.gamma - 1) * (self._log_summed(cues) - log_peak))
            if not found and acceptance.mean() * MAX_WORK < n * self.exemplars.size:
                raise CatwarpError(f"{n:,} draws would take too long with this many dimensions. Lower them, or gamma.")
            cues = cues[random.random(len(cues)) < acceptance][: n - drawn]
            recall = special.softmax(self._log_similarity(cues) + np.log(self.strength), axis=1)
            found.append(random.multinomial(self.gamma, recall))
            drawn += len(cues)
        return np.concatenate(found)

    def _distance(self, gaps: np.ndarray) -> np.ndarray:
        return minkowski(gaps * self.w, np.ones(len(self.w)), self.r)

    def _log_similarity(self, x: Any) -> np.ndarray:
        points = np.asarray(x, dtype=float).reshape(-1, 1, len(self.w))
        return -self.steepness * self._distance(np.abs(points - self.exemplars))

    def _log_summed(self, x: Any) -> np.ndarray:
        return special.logsumexp(self._log_similarity(x), b=self.strength, axis=1)

    def _log_ways(self, phi: np.ndarray) -> np.ndarray:
        """The multinomial coefficient, counting an exemplar's copies."""
        return special.gammaln(self.gamma + 1) - special.gammaln(phi + 1).sum(axis=1) + phi @ np.log(self.strength)

    @cached_property
    def _all_integrals(self) -> tuple[np.ndarray, np.ndarray]:
        return self._integrals(self.phi)

    def _integrals(self, phi: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """log ∫ Π s^φ, and the integral's relative standard error."""
        if self.has_closed_form:
            total, scratch = np.zeros(len(phi)), np.zeros(self.gamma + 1)
            for values, rate in zip(self.exemplars.T, self.steepness * self.w, strict=True):
                total += [laplace.log_integral(np.sort(np.repeat(values, each)), rate, scratch) for each in phi]
            return total, np.zeros(len(phi))
        x, log_q = self._monte_carlo
        log_similarity, logs, errors = self._log_similarity(x), [], []
        for each in phi:
            terms = log_similarity @ each - log_q
            scaled = np.exp(terms - terms.max())
            logs.append(terms.max() + np.log(scaled.mean()))
            errors.append(scaled.std() / scaled.mean() / np.sqrt(len(x)))
        return np.array(logs), np.array(errors)

    @cached_property
    def _log_normaliser(self) -> float:
        if self.has_closed_form and self.count <= MAX_HYPOTHESES:
            return special.logsumexp(self._log_ways(self.phi) + self._all_integrals[0])
        x, log_q = self._monte_carlo
        return special.logsumexp(self.gamma * self._log_summed(x) - log_q) - np.log(len(x))

    @cached_property
    def _monte_carlo(self) -> tuple[np.ndarray, np.ndarray]:
        """Points for importance sampling, with their log density."""
        x, m = self._near_exemplars(MONTE_CARLO_POINTS, np.random.default_rng(0)), len(self.w)
        log_ball = m * math.log(2 * math.gamma(1 + 1 / self.r)) - math.lgamma(1 + m / self.r)
        log_volume = math.lgamma(m + 1) + log_ball - np.log(self.steepness * self.w).sum()  # of one similarity
        return x, self._log_summed(x) - log_volume - np.log(self.strength.sum())

    def _near_exemplars(self, n: int, random: np.random.Generator) -> np.ndarray:
        """Points with density ∝ Σ s: an exemplar, a direction on the metric's unit sphere, and a distance."""
        centres = self.exemplars[random.choice(len(self.exemplars), n, p=self.strength / self.strength.sum())]
        direction = stats.gennorm.rvs(self.r, size=centres.shape, random_state=random) / self.w
        distance = random.gamma(len(self.w), 1 / self.steepness, n)
        return centres + direction * (distance / self._distance(np.abs(direction)))[:, None]

    def _log_peak(self) -> float:
        """A close upper bound on log Σ s, by halving the boxes that could still hold the maximum."""
        low, high = self.exemplars.min(axis=0)[None], self.exemplars.max(axis=0)[None]
        reached = self._log_summed(self.exemplars).max()
        while True:
            gaps = np.maximum(0, np.maximum(low[:, None] - self.exemplars, self.exemplars - high[:, None]))
            bounds = special.logsumexp(-self.steepness * self._distance(gaps), b=self.strength, axis=1)
            reached = max(reached, self._log_summed((low + high) / 2).max())
            if bounds.max() - reached < 0.1 / self.gamma or gaps.size > 2_000_000:
                return max(bounds.max(), reached)
            low, high = low[bounds > reached], high[bounds > reached]
            longest = np.arange(len(self.w)) == np.argmax((high - low)[0] * self.w)
            middle = (low + high) / 2
            low, high = (
                np.vstack([low, np.where(longest, middle, low)]),
                np.vstack([np.where(longest, middle, high), high]),
            )


def _spelt(phi: np.ndarray) -> list[str]:
    return [" ".join(map(str, each)) for each in phi.tolist()]
