"""Designs of two dimensions as grids, in which the first runs down and the second across."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PatchCollection
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from catwarp.design.design import Design
from catwarp.design.items import Item
from catwarp.reports.figures.style import WIDTH, styled

MAX_LEVELS = 32
MIN_FONT_SIZE = 3.5  # smaller numbers are left out


def is_grid(design: Design) -> bool:
    level_counts = [len(np.unique(levels)) for levels in design.item_set.levels.T]
    return len(level_counts) == 2 and all(2 <= count <= MAX_LEVELS for count in level_counts)


class Layout:
    """Where a design's items lie in its grid."""

    def __init__(self, design: Design) -> None:
        down, across = design.item_set.levels.T
        self.row_levels, self.row_of = np.unique(down, return_inverse=True)
        self.column_levels, self.column_of = np.unique(across, return_inverse=True)
        self.n_rows = len(self.row_levels)
        self.n_columns = len(self.column_levels)

    def set_ticks(self, axes: Axes, name_rows: bool = True, **font: Any) -> None:
        row_names = [f"{level:g}" if name_rows else "" for level in self.row_levels]
        axes.set_xticks(np.arange(self.n_columns) + 0.5, [f"{level:g}" for level in self.column_levels], **font)
        axes.set_yticks(np.arange(self.n_rows) + 0.5, row_names, **font)


class Scale(NamedTuple):
    colours: str
    low: float
    high: float
    factor: float  # from the values to what is shown
    number_format: str


PERCENT = Scale("YlGnBu", 0, 100, factor=100, number_format=".0f")
DIFFERENCE = Scale("PuOr", -100, 100, factor=100, number_format="+.0f")


def seconds_scale(seconds: np.ndarray) -> Scale:
    longest = np.nanmax([*seconds, 0.01])
    return Scale("Greys", 0, longest, factor=1, number_format=".2f" if longest < 10 else ".0f")


@styled
def grids(design: Design, values: Mapping[str, np.ndarray], label: str, scale: Scale = PERCENT) -> Figure:
    """A panel for each array of one value an item. Panels are placed by hand, in inches, which is much faster."""
    across = _panels_across(len(values))
    down = math.ceil(len(values) / across)
    step = min(2.6, (WIDTH - 0.8) / across)
    side = step - 0.16
    width = across * step + 0.8
    height = down * (step + 0.3) + 0.2
    figure = Figure(figsize=(width, height))
    layout = Layout(design)
    for place, (title, own_values) in enumerate(values.items()):
        row, column = divmod(place, across)
        left = 0.36 + column * step
        bottom = height - (row + 1) * (step + 0.3) + 0.16
        axes = figure.add_axes((left / width, bottom / height, side / width, side / height), title=title)
        mesh = _draw_cells(axes, design, layout, own_values * scale.factor, scale, side)
        layout.set_ticks(axes, name_rows=column == 0, size=5.5)
        axes.set_ylim(layout.n_rows, 0)
        axes.set_ylabel(design.dimension_names[0] if column == 0 else "")
        has_panel_below = place + across < len(values)
        axes.set_xlabel("" if has_panel_below else design.dimension_names[1])
        axes.tick_params(length=0, pad=2)
        axes.spines[:].set_visible(False)
    bar = figure.add_axes(((width - 0.47) / width, 1 - (step + 0.14) / height, 0.07 / width, side / height))
    figure.colorbar(mesh, bar).set_label(label, labelpad=0)
    bar.tick_params(labelsize=5.5, length=2, pad=1)
    return figure


def _panels_across(count: int) -> int:
    """Three or four, whichever fills the rows better."""
    if count in (4, 7, 8) or count > 9:
        return 4
    return min(count, 3)


def _draw_cells(axes: Axes, design: Design, layout: Layout, values: np.ndarray, scale: Scale, inches: float) -> Any:
    """Colours and numbers, with a solid frame for a training item and a dashed one for a critical item."""
    cells = np.full((layout.n_rows, layout.n_columns), np.nan)
    cells[layout.row_of, layout.column_of] = values
    mesh = axes.pcolormesh(np.ma.masked_invalid(cells), cmap=scale.colours, vmin=scale.low, vmax=scale.high)
    brightness = mesh.to_rgba(values)[:, :3] @ [0.3, 0.59, 0.11]
    inks = np.where((brightness < 0.5) & ~np.isnan(values), "white", "black")

    cell_points = 72 * inches / max(cells.shape)
    size = min(9, 0.36 * cell_points)
    if size > MIN_FONT_SIZE:
        for item, x, y, value, ink in zip(design.items, layout.column_of, layout.row_of, values, inks, strict=True):
            if not np.isnan(value):
                axes.text(x + 0.5, y + 0.6, _number(value, scale), color=ink, size=size, ha="center", va="center")
            if letter := _letter(item):
                axes.text(x + 0.1, y + 0.1, letter[:4], color=ink, size=0.68 * size, va="top", weight="bold")

    framed: list[Any] = [(design.item_set.trained, "-"), (list(design.item_set.critical.values()), (0, (2, 1)))]
    for items, dashes in framed:
        frames = [Rectangle((layout.column_of[item] + 0.04, layout.row_of[item] + 0.04), 0.92, 0.92) for item in items]
        edges = list(inks[items])
        axes.add_collection(PatchCollection(frames, facecolor="none", edgecolor=edges, linewidth=0.7, linestyle=dashes))
    return mesh


def _number(value: float, scale: Scale) -> str:
    text = format(value, scale.number_format)
    return "0" if text in ("+0", "-0") else text.replace("-", "−")


def _letter(item: Item) -> str:
    """A critical item's mark, or a training item's category."""
    if item.mark:
        return item.mark
    return item.category if item.category and item.frequency else ""


@styled
def structure(design: Design) -> Figure:
    layout = Layout(design)
    figure = Figure(figsize=(2.8, 2.9), layout="constrained")
    axes = figure.add_subplot(title=design.name, xlim=(0, layout.n_columns), ylim=(layout.n_rows, 0))
    axes.set(ylabel=design.dimension_names[0], xlabel=design.dimension_names[1])
    layout.set_ticks(axes)
    for item, x, y in zip(design.items, layout.column_of, layout.row_of, strict=True):
        letter = _letter(item)
        axes.text(x + 0.5, y + 0.5, letter or "·", ha="center", va="center", size=9)
        if letter:
            dashes = "--" if item.mark else "-"
            axes.add_patch(Rectangle((x + 0.05, y + 0.05), 0.9, 0.9, fill=False, linewidth=0.7, linestyle=dashes))
    return figure
