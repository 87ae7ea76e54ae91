"""Figures at a journal's width. Every value can be read without colour."""

from collections.abc import Mapping
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib import colormaps, rc_context
from matplotlib.axes import Axes
from matplotlib.collections import PatchCollection
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator

from catwarp.design.design import Design

WIDTH = 7.2  # inches: two columns
STYLE: Any = {
    "font.size": 7,
    "axes.titlesize": 7.5,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "lines.linewidth": 1,
    "lines.markersize": 3,
    "legend.frameon": False,
    "text.parse_math": False,  # users' names stay text
    "svg.fonttype": "none",
    "svg.hashsalt": "catwarp",
    "pdf.fonttype": 42,
}
styled = rc_context(STYLE)
COLOURS = ("#000000", "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")  # Okabe & Ito's


def line_styles() -> Any:
    looks = zip(cycle(COLOURS), cycle("os^vDP<X"), cycle(["-", "--", ":", "-.", (0, (5, 1))]))
    return ({"color": colour, "marker": marker, "linestyle": dashes} for colour, marker, dashes in looks)


def panels(count: int, across: int = 2, height: float = 2.3) -> tuple[Figure, list[Axes]]:
    across = min(count, across)
    down = -(-count // across)
    figure = Figure(figsize=(WIDTH if across > 1 else 0.7 * WIDTH, height * down), layout="constrained")
    return figure, [figure.add_subplot(down, across, place + 1) for place in range(count)]


def is_grid(design: Design) -> bool:
    return len(design.dimensions) == 2 and all(2 <= len(np.unique(each)) <= 32 for each in design.levels.T)


def grid_places(design: Design) -> list[Any]:
    """For each dimension: its levels, and each item's place among them."""
    return [np.unique(each, return_inverse=True) for each in design.levels.T]


@styled
def grids(design: Design, values: Mapping[str, np.ndarray], label: str, scale: str = "percent") -> Figure:
    """A panel for each array of one value an item. `scale` is percent, difference or seconds."""
    top = max(np.nanmax(np.abs([*each, 0.01])) for each in values.values())
    colours, low, high, factor, form = {
        "percent": ("YlGnBu", 0, 100, 100, "{:.0f}"),
        "difference": ("PuOr", -100, 100, 100, "{:+.0f}"),
        "seconds": ("Greys", 0, top, 1, "{:.2f}" if top < 10 else "{:.0f}"),
    }[scale]
    (rows, row), (columns, column) = grid_places(design)
    across = min(len(values), 4 if len(values) in (4, 7, 8) or len(values) > 9 else 3)
    down, step = -(-len(values) // across), min(2.6, (WIDTH - 0.8) / across)
    width, height = across * step + 0.8, down * (step + 0.3) + 0.2
    figure, side = Figure(figsize=(width, height)), step - 0.16
    for place, (title, each) in enumerate(values.items()):
        left, bottom = 0.36 + place % across * step, height - (place // across + 1) * (step + 0.3) + 0.16
        axes = figure.add_axes((left / width, bottom / height, side / width, side / height), title=title)
        shown = np.full((len(rows), len(columns)), np.nan)
        shown[row, column] = each * factor
        mesh = axes.pcolormesh(np.ma.masked_invalid(shown), cmap=colormaps[colours], vmin=low, vmax=high)
        _annotate(
            axes, design, shown[row, column], mesh.to_rgba(shown[row, column]), form, 72 * side / max(shown.shape)
        )
        axes.set_xticks(np.arange(len(columns)) + 0.5, [f"{x:g}" for x in columns], size=5.5)
        axes.set_yticks(np.arange(len(rows)) + 0.5, [f"{x:g}" * (place % across == 0) for x in rows], size=5.5)
        axes.set(ylim=(len(rows), 0), ylabel=design.dimension_names[0] * (place % across == 0))
        axes.set_xlabel(design.dimension_names[1] * (place + across >= len(values)))
        axes.tick_params(length=0, pad=2)
        axes.spines[:].set_visible(False)
    bar = figure.add_axes(((width - 0.47) / width, 1 - (step + 0.14) / height, 0.07 / width, side / height))
    figure.colorbar(mesh, bar).set_label(label, labelpad=0)
    bar.tick_params(labelsize=5.5, length=2, pad=1)
    return figure


def _annotate(axes: Axes, design: Design, values: np.ndarray, fills: Any, form: str, points: float) -> None:
    """Numbers in the cells; a solid frame for a training item, a dashed one for a critical item."""
    (_, row), (_, column) = grid_places(design)
    inks = np.where((fills[:, :3] @ [0.3, 0.59, 0.11] < 0.5) & ~np.isnan(values), "white", "black")
    size = min(9, 0.36 * points)
    for item, x, y, value, ink in zip(design.items, column, row, values, inks, strict=True):
        if size > 3.5 and not np.isnan(value):
            text = form.format(value).replace("-", "−")
            axes.text(
                x + 0.5, y + 0.6, "0" if text in ("+0", "−0") else text, color=ink, size=size, ha="center", va="center"
            )
        if size > 3.5 and (letter := item.mark or (item.category if item.frequency else "")):
            axes.text(x + 0.1, y + 0.1, letter[:4], color=ink, size=0.68 * size, va="top", weight="bold")
    for items, dashes in (design.trained, "-"), (list(design.marked.values()), (0, (2, 1))):
        frames = [Rectangle((column[item] + 0.04, row[item] + 0.04), 0.92, 0.92) for item in items]
        look: Any = {"facecolor": "none", "edgecolor": list(inks[items]), "linewidth": 0.7, "linestyle": dashes}
        axes.add_collection(PatchCollection(frames, **look))


@styled
def structure(design: Design) -> Figure:
    (rows, row), (columns, column) = grid_places(design)
    figure = Figure(figsize=(2.8, 2.9), layout="constrained")
    axes = figure.add_subplot(title=design.name, xlim=(0, len(columns)), ylim=(len(rows), 0))
    axes.set(ylabel=design.dimension_names[0], xlabel=design.dimension_names[1])
    axes.set_xticks(np.arange(len(columns)) + 0.5, [f"{x:g}" for x in columns])
    axes.set_yticks(np.arange(len(rows)) + 0.5, [f"{x:g}" for x in rows])
    for item, x, y in zip(design.items, column, row, strict=True):
        name = item.mark or (item.category if item.frequency else "")
        axes.text(x + 0.5, y + 0.5, name or "·", ha="center", va="center", size=9)
        if name:
            axes.add_patch(
                Rectangle(
                    (x + 0.05, y + 0.05), 0.9, 0.9, fill=False, linewidth=0.7, linestyle="--" if item.mark else "-"
                )
            )
    return figure


@styled
def item_profile(design: Design, values: Mapping[str, np.ndarray], label: str) -> Figure:
    """For designs that are not grids: the items along one axis."""
    figure = Figure(figsize=(WIDTH, 2.6), layout="constrained")
    axes = figure.add_subplot(xlabel="item", ylabel=label, ylim=(-3, 103))
    for (title, each), style in zip(values.items(), line_styles(), strict=False):
        axes.plot(100 * each, label=title, **style)
    if len(design.items) <= 64:
        names = [item.mark or item.name for item in design.items]
        axes.set_xticks(range(len(names)), names, rotation=90 * (len(names) > 16))
    figure.legend(*legend_of(axes), loc="outside right upper")
    return figure


def legend_of(axes: Axes) -> tuple[list[Any], list[str]]:
    """Unlike matplotlib's own choice, this keeps names that start with an underscore."""
    lines = [line for line in axes.lines if not str(line.get_label()).startswith("_child")]
    return lines, [str(line.get_label()) for line in lines]


@styled
def learning(
    curves: Mapping[str, np.ndarray], blocks: Mapping[str, np.ndarray], band: np.ndarray | None = None
) -> Figure:
    """Accuracy by block, the first curve with its `band`; beside it, how many blocks training took."""
    figure, axes = panels(1 + bool(blocks))
    for (label, curve), style in zip(curves.items(), line_styles(), strict=False):
        axes[0].plot(np.arange(len(curve)) + 1, curve, label=label, markevery=len(curve) // 20 + 1, **style)
    if band is not None:
        axes[0].fill_between(np.arange(band.shape[1]) + 1, *band, color="0.85", linewidth=0)
    axes[0].set(xlabel="training block", ylabel="proportion correct", ylim=(0, 1.03))
    for counts, style in zip(blocks.values(), line_styles(), strict=False):
        ends = np.arange(max(each.max() for each in blocks.values()) + 1)
        ended = np.searchsorted(np.sort(counts), ends, side="right") / len(counts)
        axes[1].step(ends, ended, where="post", markevery=len(ends) // 10 + 1, **style)
        axes[1].set(xlabel="blocks of training", ylabel="share whose training has ended", ylim=(0, 1.03))
    for each in axes:
        each.xaxis.set_major_locator(MaxNLocator(integer=True))
    figure.legend(*legend_of(axes[0]), loc="outside right upper")
    return figure
