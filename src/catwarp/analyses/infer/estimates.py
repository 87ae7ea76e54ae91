"""From the draws of u to what a paper reports: medians, spreads and differences, on the parameters' own scales."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from catwarp.analyses.infer.population import Population
from catwarp.analyses.infer.sampler.diagnostics import Diagnostics
from catwarp.estimation.parameters.space import FreeParameter, column_names
from catwarp.estimation.sampling.points import normal_points
from catwarp.estimation.sampling.scale import values_at

INFORMED = "informed by the data"
PARTLY_INFORMED = "partly informed"
AT_PRIOR = "left at its prior"
AT_BOUND = "against a bound"
STANDS_IN = "stands in for another"

# How far a value is from a bound, as a share of the way to the other one.
NEAR = 0.15
ALL_BUT_AT = 0.02
MIDDLE_68 = (0.1587, 0.5, 0.8413)  # the median, and a standard deviation to either side
POPULATION_COLUMNS = [
    *("model", "parameter", "condition", "median", "low", "high", "verdict"),
    *("spread", "spread_low", "spread_high", "spread_verdict", "prior_low", "prior_high"),
    *("mc_error", "r_hat", "effective_draws"),
]


class Summary(NamedTuple):
    median: float
    low: float
    high: float


def summary_of(draws: np.ndarray | pd.Series) -> Summary:
    return Summary(*np.quantile(draws, [0.5, 0.025, 0.975]).tolist())


class EstimatedColumn(NamedTuple):
    """One number of a person's, such as c or w_size@easy, with its draws for the population."""

    axis: FreeParameter  # its `condition` is the cell's name
    dimensions: slice  # of its axis, in z
    part: int  # its place among the axis's columns
    median: np.ndarray
    spread: np.ndarray  # half the width of the middle 68% of people

    @property
    def name(self) -> str:
        return self.axis.columns[self.part]

    @property
    def parameter(self) -> str:
        """Its name without its condition."""
        return column_names(self.axis.name, self.axis.parts)[self.part]

    @property
    def is_mirrored(self) -> bool:
        """Whether it is the second of two shares, which is 1 minus the first."""
        return self.axis.size == 1 and self.part == 1

    @property
    def between_bounds(self) -> np.ndarray:
        return self.axis.position(self.median)

    @property
    def is_near_a_bound(self) -> bool:
        place = self.axis.position(np.median(self.median))
        return bool(self.axis.size == 1 and (1 - place < NEAR or (place < NEAR and not self.axis.is_a_rate_from_0)))


def estimated_columns(population: Population, u: np.ndarray) -> list[EstimatedColumn]:
    """The columns of each parameter in each cell. Their dimensions count through all the cells."""
    normals = population.regression(population.cell_places).normals(u)
    axes = [
        axis._replace(condition=cell.name or None)
        for cell in population.layout.cells
        for axis in population.space.axes
        if axis.condition in (None, cell.condition)
    ]
    columns = []
    for axis, own in replace(population.space, axes=axes).slices():
        mean, spread = normals.mean[:, None, own], normals.spread[:, None, own]
        if axis.size == 1:  # a value rises or falls with z, so these are its quantiles
            low, median, high = values_at(axis, mean + spread * np.array([[-1], [0], [1]])).swapaxes(0, 1)
        else:
            people = normal_points(1024, axis.size, np.random.default_rng(0))
            low, median, high = np.quantile(values_at(axis, mean + spread * people), MIDDLE_68, axis=1)
        half_width = np.abs(high - low) / 2
        columns += [
            EstimatedColumn(axis, own, part, median[:, part], half_width[:, part]) for part in range(len(axis.columns))
        ]
    return sorted(columns, key=lambda column: population.space.names.index(column.axis.name))


def verdict_on(u: np.ndarray) -> str:
    """Say how far the data have moved `u`, as (draw, unknown), from its standard normal prior."""
    if np.all(u.std(axis=0) > 0.8) and np.all(np.abs(u.mean(axis=0)) < 0.5):
        return AT_PRIOR
    return INFORMED if np.all(u.std(axis=0) < 0.5) else PARTLY_INFORMED


def interval_reaches_a_bound(axis: FreeParameter, means: np.ndarray) -> bool:
    """Whether a median lies near a bound, with an interval that all but reaches it. `means` is (draw, dimension)."""
    middle, low, high = special.ndtr(np.quantile(means, [0.5, 0.025, 0.975], axis=0))
    is_at_bottom = (middle < NEAR) & (low < ALL_BUT_AT) & (not axis.is_a_rate_from_0)
    return bool(np.any(is_at_bottom | (1 - middle < NEAR) & (1 - high < ALL_BUT_AT)))


class Estimates:
    """One model's posterior, summarised on the parameters' own scales."""

    def __init__(self, population: Population, u: np.ndarray, diagnostics: Diagnostics) -> None:
        self.population = population
        self.u = u
        self.standardised = population.watched(u)
        self.diagnostics = diagnostics
        self.of_cells = population.regression(population.cell_places)
        self.normals = self.of_cells.normals(u)
        self.columns = estimated_columns(population, u)

    def population_rows(self) -> Iterator[dict[str, Any]]:
        before_the_data = estimated_columns(self.population, self.population.prior_draws)
        for column, under_prior in zip(self.columns, before_the_data, strict=True):
            means = column.dimensions
            spreads = slice(means.start + self.of_cells.size, means.stop + self.of_cells.size)
            spread = summary_of(column.spread)
            prior = summary_of(under_prior.median)
            yield {
                "model": self.population.space.model.name,
                "parameter": column.parameter,
                "condition": column.axis.condition or "",
                **summary_of(column.median)._asdict(),
                "verdict": self.verdict_on_median(column),
                "spread": spread.median,
                "spread_low": spread.low,
                "spread_high": spread.high,
                "spread_verdict": verdict_on(self.standardised[:, spreads]),
                "prior_low": prior.low,
                "prior_high": prior.high,
                "mc_error": self.diagnostics.mc_error[means].max() * column.median.std(),
                "r_hat": self.diagnostics.r_hat[np.r_[means, spreads]].max(),
                "effective_draws": self.diagnostics.effective_draws[np.r_[means, spreads]].min(),
            }

    def verdict_on_median(self, column: EstimatedColumn) -> str:
        verdict = verdict_on(self.standardised[:, column.dimensions])
        if verdict == AT_PRIOR:
            return verdict
        if interval_reaches_a_bound(column.axis, self.normals.mean[:, column.dimensions]):
            return AT_BOUND
        return STANDS_IN if self.population.stand_ins.get(column.axis.name) else verdict

    def mirrored(self) -> set[str]:
        return {column.parameter for column in self.columns if column.is_mirrored}

    def error_of_terms(self, parameter: str) -> float:
        """The Monte Carlo error of a parameter's effects, as a share of their standard deviations."""
        asked = np.array(list(self.population.asked_unknowns.values()), str)
        errors = self.diagnostics.mc_error
        return float((errors[len(errors) - len(asked) :][asked == parameter] if parameter in asked else errors).max())

    def draws(self) -> dict[str, pd.DataFrame]:
        """A table for each kind of quantity, with a row for each draw."""
        return {
            "median": pd.DataFrame({column.name: column.median for column in self.columns}),
            "spread": pd.DataFrame({column.name: column.spread for column in self.columns}),
            "correlation": pd.DataFrame(
                self.of_cells.correlations(self.u), columns=list(self.population.correlated.values())
            ),
        }
