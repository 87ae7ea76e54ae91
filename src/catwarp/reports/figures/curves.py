"""Figures with a line for each of people and models."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from catwarp.design.design import Design
from catwarp.reports.figures.style import WIDTH, legend_of, line_styles, panels, styled

MAX_NAMED_ITEMS = 64


@styled
def item_profile(design: Design, values: Mapping[str, np.ndarray], label: str) -> Figure:
    """For designs that are not grids: the items along one axis."""
    figure = Figure(figsize=(WIDTH, 2.6), layout="constrained")
    axes = figure.add_subplot(xlabel="item", ylabel=label, ylim=(-3, 103))
    for (title, proportions), style in zip(values.items(), line_styles(), strict=False):
        axes.plot(100 * proportions, label=title, **style)
    if len(design.items) <= MAX_NAMED_ITEMS:
        names = [item.mark or item.name for item in design.items]
        axes.set_xticks(range(len(names)), names, rotation=90 if len(names) > 16 else 0)
    figure.legend(*legend_of(axes), loc="outside right upper")
    return figure


@styled
def learning_curves(
    curves: Mapping[str, np.ndarray],
    band: tuple[np.ndarray, np.ndarray] | None = None,
    training_blocks: np.ndarray | None = None,
) -> Figure:
    """Accuracy by block, the first curve with its `band`; beside it, how many blocks each participant trained."""
    figure, all_axes = panels(1 if training_blocks is None else 2)
    axes = all_axes[0]
    for (label, curve), style in zip(curves.items(), line_styles(), strict=False):
        axes.plot(np.arange(len(curve)) + 1, curve, label=label, markevery=len(curve) // 20 + 1, **style)
    if band is not None:
        low, high = band
        axes.fill_between(np.arange(len(low)) + 1, low, high, color="0.85", linewidth=0)
    axes.set(xlabel="training block", ylabel="proportion correct", ylim=(0, 1.03))
    if training_blocks is not None:
        _draw_share_finished(all_axes[1], training_blocks)
    for each in all_axes:
        each.xaxis.set_major_locator(MaxNLocator(integer=True))
    figure.legend(*legend_of(axes), loc="outside right upper")
    return figure


def _draw_share_finished(axes: Axes, training_blocks: np.ndarray) -> None:
    blocks = np.arange(training_blocks.max() + 1)
    share_finished = np.mean(training_blocks[:, None] <= blocks, axis=0)
    axes.step(blocks, share_finished, where="post", markevery=len(blocks) // 10 + 1, **next(line_styles()))
    axes.set(xlabel="blocks of training", ylabel="share whose training has ended", ylim=(0, 1.03))
