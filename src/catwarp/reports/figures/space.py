"""Maps of responses over a continuous stimulus space."""

import textwrap

from matplotlib import colormaps
from matplotlib.figure import Figure

from catwarp.analysis.stimulus_space import BINS, StimulusSpace
from catwarp.reports.figures.grids import PERCENT
from catwarp.reports.figures.style import styled

LARGEST_PANEL = 1.6  # inches
MARGINS = 1.1  # for the names of the rows, and for the key


@styled
def space_maps(space: StimulusSpace, category: int, width: float) -> Figure:
    """A column for each span of the experiment, and a row for the right answers, the people and each model."""
    maps = {"right answers": space.right_answers, space.group.label: space.people} | space.models
    side = min(LARGEST_PANEL, (width - MARGINS) / len(space.spans))
    height = max(side, 0.8) if len(space.dimensions) == 2 else 0.8
    figure = Figure(figsize=(MARGINS + side * len(space.spans), 0.6 + height * len(maps)), layout="constrained")
    all_axes = figure.subplots(len(maps), len(space.spans), sharex=True, sharey=True, squeeze=False)
    across = space.edges[0]
    up = space.edges[1] if len(space.dimensions) == 2 else [0, 1]
    colours = colormaps[PERCENT.colours].with_extremes(bad="0.85")
    for row, (title, by_span) in zip(all_axes, maps.items(), strict=True):
        for axes, own in zip(row, by_span, strict=True):
            mesh = axes.pcolormesh(
                across, up, 100 * own[:, category].reshape(BINS, -1).T, cmap=colours, vmin=0, vmax=100
            )
            axes.locator_params(nbins=3)
        row[0].set_ylabel("\n".join([textwrap.fill(title, 16), *space.dimensions[1:]]))
        if len(space.dimensions) == 1:
            row[0].set_yticks([])
    for top, bottom, span in zip(all_axes[0], all_axes[-1], space.spans, strict=True):
        top.set_title(textwrap.fill(span, round(14 * side)))
        bottom.set_xlabel(space.dimensions[0])
        bottom.tick_params("x", labelrotation=0 if side > 1 else 90)
    figure.colorbar(mesh, ax=all_axes, label=f"% {space.group.design.categories[category]}", aspect=30)
    return figure
