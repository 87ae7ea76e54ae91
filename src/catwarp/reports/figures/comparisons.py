"""Figures with a row for each group, model or parameter."""

import textwrap
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from catwarp.analysis.bootstrap import Estimate
from catwarp.reports.figures.style import ACCENT, COLOURS, panels, styled

MAX_NAMED_ROWS = 30
NAME_WIDTH = 18  # letters


def rows_figure(
    n_panels: int, names: Sequence[str], width: float, lines_in_a_row: int = 1
) -> tuple[Figure, list[Axes]]:
    """Tall enough for a row with each of these names."""
    if len(names) <= MAX_NAMED_ROWS:
        lines_in_a_row = max(lines_in_a_row, *(len(textwrap.wrap(name, NAME_WIDTH)) for name in names))
    row_height = 0.15 + 0.13 * lines_in_a_row
    return panels(n_panels, width, height=0.75 + row_height * min(len(names), MAX_NAMED_ROWS))


def name_rows(axes: Axes, names: Sequence[str]) -> None:
    """From the top down."""
    axes.set_ylim(len(names) - 0.4, -0.6)
    if len(names) <= MAX_NAMED_ROWS:
        axes.set_yticks(range(len(names)), [textwrap.fill(name, NAME_WIDTH) for name in names])
    else:
        axes.set(yticks=[], ylabel=f"{len(names)} rows, in the table's order")


def draw_estimates(axes: Axes, estimates: Mapping[str, Estimate], factor: float = 1) -> None:
    """A dot for each, on a line for its interval."""
    mean, low, high = factor * np.array(list(estimates.values()), dtype=float).T
    rows = np.arange(len(estimates))
    axes.hlines(rows, low, high, color="0.5")
    axes.plot(mean, rows, "o", color="black", markersize=4 if len(rows) <= MAX_NAMED_ROWS else 1.5)
    name_rows(axes, list(estimates))


class GroupMeans(NamedTuple):
    measure: str
    by_group: dict[str, Estimate]
    is_share: bool  # and so is drawn from 0 to 100%


@styled
def group_means(measures: Sequence[GroupMeans], width: float) -> Figure:
    """A panel for each measure, with a row for each group."""
    groups = dict.fromkeys(group for each in measures for group in each.by_group)
    figure, all_axes = rows_figure(len(measures), list(groups), width)
    for axes, (measure, by_group, is_share) in zip(all_axes, measures, strict=True):
        draw_estimates(axes, by_group, factor=100 if is_share else 1)
        axes.set(xlabel=textwrap.fill(measure, 28), xlim=(-2, 102) if is_share else (0, None))
    return figure


@styled
def model_ranking(totals: pd.DataFrame, own_aic: pd.DataFrame | None, width: float) -> Figure:
    """`totals` has each model's aic and bic. `own_aic` has a row for each participant, and a column for each model."""
    totals = totals.sort_values("aic", kind="stable")
    figure, all_axes = rows_figure(1 if own_aic is None else 2, list(totals.index), width, lines_in_a_row=3)
    rows = np.arange(len(totals))
    axes = all_axes[0]
    for criterion, shift, colour in ("aic", -0.19, COLOURS[1]), ("bic", 0.19, "0.75"):
        behind = totals[criterion] - totals[criterion].min()
        bars = axes.barh(rows + shift, behind, height=0.36, color=colour)
        labels = [f"{criterion.upper()} {f'+{gap:,.1f}' if gap else 'best'}" for gap in behind]
        axes.bar_label(bars, labels, padding=2)
    name_rows(axes, list(totals.index))
    axes.margins(x=0.35)
    axes.set(xlabel="distance behind the best model", xlim=(0, None))
    if own_aic is not None:
        _draw_participants(all_axes[1], own_aic[totals.index])
    return figure


def _draw_participants(axes: Axes, aic: pd.DataFrame) -> None:
    best, *others = aic.columns
    spread = np.linspace(-0.25, 0.25, len(aic))  # so that equal values do not hide each other
    for row, model in enumerate(others):
        axes.plot(aic[model] - aic[best], row + spread, "o", color="black", alpha=0.6)
    axes.axvline(0, color=ACCENT)
    name_rows(axes, others)
    axes.set_xlabel(f"each participant's AIC, minus that of {best}")
