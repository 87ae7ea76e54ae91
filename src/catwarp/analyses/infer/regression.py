"""How the population's unknowns u give someone a normal distribution of z, and how slopes along that lead back to u."""

from typing import NamedTuple

import numpy as np
from scipy import special

HIGHEST_CORRELATION = 0.995


class Normals(NamedTuple):
    """A distribution for each of some values of u. All but the last are (draw, dimension), perhaps for each person."""

    mean: np.ndarray
    spread: np.ndarray
    correlation: np.ndarray  # with the dimension's partners
    are_partners: np.ndarray  # (dimension, dimension): whether they are one parameter in two conditions

    @property
    def covariance(self) -> np.ndarray:
        correlations = np.eye(len(self.are_partners)) + self.are_partners * self.correlation[..., None]
        return correlations * self.spread[..., :, None] * self.spread[..., None, :]

    def overall(self) -> tuple[np.ndarray, np.ndarray]:
        """The mean and the covariance of a person from any one of them."""
        mean = self.mean.mean(axis=0)
        offsets = self.mean - mean
        return mean, self.covariance.mean(axis=0) + offsets.T @ offsets / len(offsets)

    def one_person_each(self, random: np.random.Generator) -> np.ndarray:
        """Draw one person's z from each distribution. Their conditions are drawn independently."""
        return self.mean + self.spread * random.standard_normal(self.mean.shape)


class Regression(NamedTuple):
    """The means and the log spreads of some dimensions of z, which are linear in u."""

    intercepts: np.ndarray  # for each mean, and then for each log spread
    slopes: np.ndarray  # (the same, unknown), perhaps for each person
    has_correlation: np.ndarray  # 1 where a dimension has one, as (dimension, correlation)
    lowest_correlations: np.ndarray

    @property
    def size(self) -> int:
        return len(self.has_correlation)

    def normals(self, u: np.ndarray) -> Normals:
        """The distribution that each row of `u`, as (draw, unknown), describes."""
        means, log_spreads = np.split(self.intercepts + u @ self.slopes.mT, 2, axis=-1)
        are_partners = self.has_correlation @ self.has_correlation.T * (1 - np.eye(self.size))
        return Normals(means, np.exp(log_spreads), self.correlations(u) @ self.has_correlation.T, are_partners)

    def correlations(self, u: np.ndarray) -> np.ndarray:
        """The correlations, as (draw, correlation). One holds for all conditions, and has a flat prior."""
        lowest = self.lowest_correlations
        return HIGHEST_CORRELATION * (lowest + (1 - lowest) * special.ndtr(u[:, self._of_correlations]))

    def gradient(self, u: np.ndarray, normals: Normals, by_mean: np.ndarray, by_covariance: np.ndarray) -> np.ndarray:
        """The gradient in u, as (person, draw, unknown), from people's slopes along the mean and the covariance."""
        by_log_spread = 2 * np.vecdot(by_covariance, normals.covariance)
        gradient = np.concatenate([by_mean, by_log_spread], axis=-1) @ self.slopes
        if normals.are_partners.any():
            products = normals.are_partners * normals.spread[..., :, None] * normals.spread[..., None, :]
            by_correlation = np.vecdot(by_covariance, products) @ self.has_correlation
            density = np.exp(-(u[:, self._of_correlations] ** 2) / 2) / np.sqrt(2 * np.pi)
            steepness = HIGHEST_CORRELATION * (1 - self.lowest_correlations) * density
            gradient[..., self._of_correlations] = by_correlation * steepness
        return gradient

    @property
    def _of_correlations(self) -> slice:
        return slice(self.slopes.shape[-1] - len(self.lowest_correlations), None)
