"""The distribution that people's parameters come from: normal in z, with a mean and a spread for each parameter.

With a formula, each mean is a regression on its terms, and each log spread on those that have no covariate.

The population's own unknowns are called u. They are scaled so that their prior is standard normal. First come the
means' coefficients, then the spreads', and then a correlation for each parameter that somebody has more than once.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from catwarp.analyses.infer.priors import Z_95, Prior
from catwarp.analyses.infer.regression import Normals, Regression
from catwarp.estimation.parameters.space import ParameterSpace, column_names
from catwarp.estimation.sampling.points import normal_points

# A parameter may have effects that were not asked about, but they are expected to be smaller. For a single factor,
# these are then the prior's correlations between two levels' means, and between their spreads.
ALIKE_MEANS, ALIKE_SPREADS = 0.7, 0.9
SLOPE = 0.5  # the prior's standard deviation for one of a covariate, as a share of that of the mean itself


class Place(NamedTuple):
    """Where one set of a person's parameters stands in the population."""

    dimensions: np.ndarray  # which of the space's it has
    predictors: np.ndarray  # its row of the formula's balanced matrix


class Cell(NamedTuple):
    """A combination of the factors' levels, at the covariates' means."""

    name: str = ""
    predictors: np.ndarray = np.ones(1)
    condition: str | None = None  # any that lies in it


class Layout(NamedTuple):
    """What a formula adds to a population. By default there is none."""

    terms: tuple[str, ...] = ("",)  # of each predictor; the first is the intercept
    has_a_covariate: tuple[bool, ...] = (False,)  # for each predictor
    cells: tuple[Cell, ...] = (Cell(),)
    is_paired: bool = False  # whether somebody has several sets of parameters


class Quantity(NamedTuple):
    """A dimension of z, in whichever conditions have it."""

    parameter: str
    parts: tuple[str, ...]
    part: int


@dataclass(frozen=True)
class Population:
    space: ParameterSpace  # with a formula, each condition has parameters of its own
    priors: dict[str, Prior]
    layout: Layout = field(default_factory=Layout)
    asked: Mapping[str, Sequence[str]] = field(default_factory=dict)  # the terms that are the question, by parameter
    stand_ins: Mapping[str, list[str]] = field(default_factory=dict)  # the parameters whose work each one does too
    dropped: tuple[str, ...] = ()  # the free parameters that the data cannot show

    @property
    def identity(self) -> tuple[Any, ...]:
        return self.space, self.priors, self.layout, self.asked

    @property
    def n_unknowns(self) -> int:
        n_of_spreads = self.layout.has_a_covariate.count(False)
        return len(self.quantities) * (len(self.layout.terms) + n_of_spreads) + len(self.correlated)

    @cached_property
    def quantities(self) -> list[Quantity]:
        return list(dict.fromkeys(self._quantities_by_dimension))

    @cached_property
    def correlated(self) -> dict[int, str]:
        """The quantities that have a correlation between conditions, with their names."""
        return {
            place: column_names(each.parameter, each.parts)[each.part]
            for place, each in enumerate(self.quantities)
            if self.layout.is_paired and self._quantities_by_dimension.count(each) > 1
        }

    def place(self, condition: str | None, predictors: np.ndarray) -> Place:
        own = [axis.condition in (None, condition) for axis in self.space.axes for _ in range(axis.size)]
        return Place(np.flatnonzero(own), predictors)

    def quantities_at(self, places: Sequence[Place]) -> np.ndarray:
        """For each dimension of these places, its index in `quantities`."""
        return self._index_by_dimension[np.concatenate([place.dimensions for place in places])]

    def regression(self, places: Sequence[Place]) -> Regression:
        """For one person, with all of their places."""
        quantities = self.quantities_at(places)
        predictors = np.concatenate([np.tile(each.predictors, (len(each.dimensions), 1)) for each in places])
        ends = self._ends_of_priors[:, quantities]
        widths, unknowns = (each[:, quantities] for each in self._coefficients)
        weights = predictors * widths * np.diff(ends) / (2 * Z_95)
        slopes = np.sum(weights[..., None] * (unknowns[..., None] == np.arange(self.n_unknowns)), axis=2)
        correlated = np.array(list(self.correlated), int)
        n_conditions = np.bincount(self._index_by_dimension)[correlated]
        has_correlation = 1.0 * (quantities[:, None] == correlated)
        return Regression(ends.mean(axis=2).ravel(), np.concatenate(slopes), has_correlation, -1 / (n_conditions - 1))

    def normals(self, u: np.ndarray, place: Place) -> Normals:
        return self.regression([place]).normals(u)

    @cached_property
    def prior_draws(self) -> np.ndarray:
        return normal_points(1024, self.n_unknowns, np.random.default_rng(0))

    @cached_property
    def cell_places(self) -> list[Place]:
        return [self.place(cell.condition, cell.predictors) for cell in self.layout.cells]

    @cached_property
    def asked_unknowns(self) -> dict[int, str]:
        """The unknowns of the terms that were asked about, with their parameters."""
        pairs = [(each.parameter, term) for each in self.quantities for term in self.layout.terms]
        return {place: name for place, (name, term) in enumerate(pairs) if term in self.asked.get(name, ())}

    def watched(self, u: np.ndarray) -> np.ndarray:
        """What gets diagnostics, along the last axis. Each is scaled so that its own prior is standard normal.

        They are the cells' means, their log spreads, the correlations, and last `asked_unknowns`.
        """
        slopes = self.regression(self.cell_places).slopes
        of_cells = u @ (slopes / np.linalg.norm(slopes, axis=1, keepdims=True)).T
        correlations = u[:, self.n_unknowns - len(self.correlated) :]
        return np.hstack([of_cells, correlations, u[:, list(self.asked_unknowns)]])

    @cached_property
    def _quantities_by_dimension(self) -> list[Quantity]:
        return [Quantity(axis.name, axis.parts, part) for axis in self.space.axes for part in range(axis.size)]

    @cached_property
    def _index_by_dimension(self) -> np.ndarray:
        return np.array([self.quantities.index(each) for each in self._quantities_by_dimension], int)

    @cached_property
    def _ends_of_priors(self) -> np.ndarray:
        """The 95% ranges, as (mean or log spread, quantity, end)."""
        priors = [self.priors[each.parameter] for each in self.quantities]
        return np.reshape([[each.centre for each in priors], [np.log(each.spread) for each in priors]], (2, -1, 2))

    @cached_property
    def _coefficients(self) -> tuple[np.ndarray, np.ndarray]:
        """Each coefficient's prior width, and its unknown. Both are (mean or log spread, quantity, predictor)."""
        of_means = [self._widths(each.parameter, ALIKE_MEANS, SLOPE) for each in self.quantities]
        of_spreads = [self._widths(each.parameter, ALIKE_SPREADS, slope=0) for each in self.quantities]
        widths = np.reshape([of_means, of_spreads], (2, len(self.quantities), len(self.layout.terms)))
        return widths, np.where(widths > 0, np.cumsum(widths > 0).reshape(widths.shape) - 1, -1)

    def _widths(self, parameter: str, alike: float, slope: float) -> np.ndarray:
        """The prior's standard deviation of each coefficient.

        In every cell they add up to a variance of 1. If all terms of a full design are asked about, the cells'
        priors are independent.
        """
        has_a_covariate = np.array(self.layout.has_a_covariate)
        variances = np.where(has_a_covariate, slope**2, 1 / np.sum(~has_a_covariate))
        variances[~np.isin(self.layout.terms, list(self.asked.get(parameter, ())))] *= 1 - alike
        variances[0] = 1 - variances[~has_a_covariate][1:].sum()
        return np.sqrt(variances)
