"""The figures of decision bounds."""

import math
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

import contourpy
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Affine2D, Bbox

from catwarp.fitting.decision_bounds.families import standardised
from catwarp.fitting.decision_bounds.strategies import FittedRun
from catwarp.reports.figures.labels import Label, Labels
from catwarp.reports.figures.style import COLOURS, NARROW, styled

FAMILY_COLOURS = ("0.85", "0.6", *COLOURS[1:], "#F0E442", "#882255", "0.2")  # guessing is grey
RESPONSE_STYLES: list[dict[str, Any]] = [{"color": COLOURS[1], "marker": "o"}, {"color": COLOURS[5], "marker": "^"}]
SMALLEST_PANEL, LARGEST_PANEL = 0.75, 1.3  # inches
FILLED = 0.9  # the share of its place across that a panel takes
ROW_HEIGHT = 1.5  # in panels, with room for a name and two lines of title
GRID = np.linspace(0, 1, 60)  # on which a bound is traced
MARGIN = 0.06  # round the stimuli, as a share of their range
JITTER = 0.025  # of a panel
MOST_SEPARATE_DOTS = 6000  # they are quicker to save than one picture of them all, but take more room
BARS_HEIGHT, LEFT_MARGIN, BOTTOM_MARGIN, EDGE = 2.2, 0.56, 0.38, 0.08  # inches
LEGEND_ROW, KEY_WIDTH, LONGEST_NAME = 0.145, 0.27, 1.3  # inches


@styled
def shares_by_run(counts: pd.DataFrame, width: float) -> Figure:
    """From a row for each run, and a column for each family.

    A page has one for each group, and matplotlib's own bars, legend and layout would take most of its time.
    """
    width = min(width, 3 + 0.35 * len(counts))
    names = [_cut(name, LONGEST_NAME) for name in counts]
    legend_height = LEGEND_ROW * len(names)
    if width > NARROW:
        beside, below = KEY_WIDTH + max(map(_inches_across, names)) + 2 * EDGE, 0.0
        height = max(BARS_HEIGHT, legend_height + 2 * EDGE)
        legend_left, legend_top = width - beside + EDGE, height - EDGE
    else:
        beside, below = 0.0, legend_height + EDGE
        height = BARS_HEIGHT + below
        legend_left, legend_top = LEFT_MARGIN, below
    figure = Figure(figsize=(width, height))
    bottom = below + BOTTOM_MARGIN
    box = Bbox.from_extents(LEFT_MARGIN, bottom, width - beside - EDGE, height - EDGE)
    axes = figure.add_axes(box.transformed(Affine2D().scale(1 / width, 1 / height)).bounds)
    _add_bars(axes, counts)
    _add_legend(figure, names, legend_left, legend_top)
    return figure


def _add_bars(axes: Axes, counts: pd.DataFrame) -> None:
    bars, colours = [], []
    for run, own in zip(counts.index, counts.to_numpy(), strict=True):
        left, right = run - 0.4, run + 0.4
        for count, top, colour in zip(own, own.cumsum(), FAMILY_COLOURS, strict=False):
            if count:
                bars.append([(left, top - count), (right, top - count), (right, top), (left, top)])
                colours.append(colour)
    axes.add_collection(PolyCollection(bars, facecolors=colours, edgecolors="white", linewidths=0.4))
    axes.set(xlim=(counts.index[0] - 0.6, counts.index[-1] + 0.6), ylim=(0, 1.05 * counts.sum(axis=1).max()))
    axes.set(xlabel="run", ylabel="participants")
    for axis in axes.xaxis, axes.yaxis:
        axis.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=1))


def _add_legend(figure: Figure, names: list[str], left: float, top: float) -> None:
    """In the order of the bars, so the last family is at the top. Places are in inches."""
    middles = top - LEGEND_ROW * (np.arange(len(names))[::-1] + 0.5)
    key = np.array([(0, -0.035), (0.19, -0.035), (0.19, 0.035), (0, 0.035)])
    keys = [key + np.array([left, middle]) for middle in middles]
    labels = [Label(left + KEY_WIDTH, middle, name) for middle, name in zip(middles, names, strict=True)]
    figure.add_artist(PolyCollection(keys, facecolors=FAMILY_COLOURS, linewidths=0, transform=figure.dpi_scale_trans))
    figure.add_artist(Labels(labels, "left", transform=figure.dpi_scale_trans))


@cache
def _inches_across(text: str) -> float:
    points, _, _ = text_to_path.get_text_width_height_descent(text, FontProperties(), ismath=False)
    return points / 72


class Window(NamedTuple):
    """The part of the space that every panel of a group shows."""

    low: np.ndarray
    high: np.ndarray

    @classmethod
    def around(cls, points: np.ndarray) -> "Window":
        margin = MARGIN * np.ptp(points, axis=0)
        return cls(points.min(axis=0) - margin, points.max(axis=0) + margin)


@styled
def responses_with_bounds(people: Mapping[str, Sequence[FittedRun]], window: Window, width: float) -> Figure:
    """A panel for each run. All share one pair of axes, since hundreds of those would take minutes to draw."""
    across = min(max(map(len, people.values())), int(width / SMALLEST_PANEL))
    is_one_each = all(len(runs) == 1 for runs in people.values())
    if is_one_each:
        across = min(len(people), int(width / SMALLEST_PANEL))
    places = _places(people, across, is_one_each)
    n_rows = places[-1][1] + 1
    side = min(LARGEST_PANEL, width / across)
    figure = Figure(figsize=(side * across, side * ROW_HEIGHT * n_rows), dpi=220)
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, across), ylim=(-ROW_HEIGHT * n_rows, 0), frameon=False)
    axes.set(xticks=[], yticks=[])  # even hidden ones take time to make
    axes.set_axis_off()

    frames, bounds, dots, names, titles = [], [], [], [], []
    runs = [fitted for own in people.values() for fitted in own]
    for fitted, (column, row) in zip(runs, places, strict=True):
        corner = np.array([column + (1 - FILLED) / 2, 0.05 - ROW_HEIGHT * (row + 1)])
        frames.append(corner + FILLED * np.array([[0, 0], [1, 0], [1, 1], [0, 1], [0, 0]]))
        bounds += [corner + FILLED * line for line in _traced(fitted, window)]
        dots.append(corner + FILLED * _in_panel(fitted, window))
        run = fitted.run
        left, top = corner[0], corner[1] + FILLED
        if fitted is people[run.participant][0]:
            names.append(Label(left, top + 0.4, _cut(run.participant, side if is_one_each else side * across)))
        titles.append(Label(left, top + 0.24, f"{run.first_trial} to {run.last_trial}", "0.35"))
        titles.append(Label(left, top + 0.09, _cut(fitted.best.family.name, side)))
    all_dots = np.vstack(dots)
    responses = np.concatenate([fitted.run.responses for fitted in runs])
    for response, style in enumerate(RESPONSE_STYLES):
        x, y = all_dots[responses == response].T
        axes.plot(
            x,
            y,
            linestyle="",
            markersize=2.6 * side,
            markeredgewidth=0,
            alpha=0.8,
            rasterized=len(all_dots) > MOST_SEPARATE_DOTS,
            **style,
        )
    axes.add_collection(LineCollection(frames, colors="0.7", linewidths=0.5))
    axes.add_collection(LineCollection(bounds, colors="black", linewidths=0.9, zorder=3))
    axes.add_artist(Labels(names, "left", fontsize=8))  # bold would be a second font to embed in each PDF
    axes.add_artist(Labels(titles, "left", fontsize=6))
    return figure


def _places(people: Mapping[str, Sequence[FittedRun]], across: int, is_one_each: bool) -> list[tuple[int, int]]:
    """The column and row of each run. A participant with several starts a new row."""
    if is_one_each:
        return [(place % across, place // across) for place in range(len(people))]
    places: list[tuple[int, int]] = []
    first_row = 0
    for runs in people.values():
        places += [(place % across, first_row + place // across) for place in range(len(runs))]
        first_row += math.ceil(len(runs) / across)
    return places


def _cut(text: str, inches: float) -> str:
    room = int(19 * inches)
    return text if len(text) <= room else f"{text[: room - 1]}…"


def _shown_dimensions(fitted: FittedRun) -> list[int]:
    """Across and up. Of more than two, those that the bound weighs most."""
    bound = fitted.best.bound
    importance = np.zeros(len(fitted.run.dimensions))
    for factor, weights in zip(bound.factors, bound.weights, strict=True):
        for term, weight in zip(factor, weights, strict=True):
            importance[list(term)] += abs(weight)
    return sorted(np.argsort(-importance, kind="stable")[:2].tolist())


def _in_panel(fitted: FittedRun, window: Window) -> np.ndarray:
    """(trial, 2), from 0 to 1. Repeats of a stimulus are scattered a little, or only the last would show."""
    points = fitted.run.points
    random = np.random.default_rng(0)
    places = ((points - window.low) / (window.high - window.low))[:, _shown_dimensions(fitted)]
    if places.shape[1] == 1:
        return np.column_stack([places, 0.3 + 0.4 * fitted.run.responses + random.uniform(-0.15, 0.15, len(points))])
    has_repeats = len(np.unique(places, axis=0)) < len(places)
    return places + random.uniform(-JITTER, JITTER, places.shape) if has_repeats else places


def _traced(fitted: FittedRun, window: Window) -> list[np.ndarray]:
    """The lines on which the bound's least z is 0, with any further dimensions at their means."""
    if fitted.best.family.is_guessing:
        return []
    points = np.tile(fitted.run.points.mean(axis=0), (len(GRID) ** 2, 1))
    for dimension, places in zip(_shown_dimensions(fitted), np.meshgrid(GRID, GRID), strict=False):
        points[:, dimension] = window.low[dimension] + places.ravel() * (window.high - window.low)[dimension]
    z = np.min(fitted.best.bound.z(standardised(points, by=fitted.run.points)), axis=0)
    contours = contourpy.contour_generator(GRID, GRID, z.reshape(len(GRID), -1))
    return [np.asarray(line) for line in contours.lines(0)]
