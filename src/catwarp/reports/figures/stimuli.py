"""A design's stimuli side by side, to one scale."""

import math

from matplotlib import patches
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.image import imread

from catwarp.design.design import Design
from catwarp.design.presentation import item_shapes, stimulus_kind
from catwarp.reports.figures.style import NARROW, WIDE, styled
from catwarp.stimuli.shapes import Picture, Shape

COLUMNS_IF_NARROW = 4


@styled
def sheet(design: Design, width: float = WIDE) -> Figure:
    """The axes are in centimetres of the screen. A sheet of many items is wider than WIDE, to keep them legible."""
    stimuli = item_shapes(design)
    largest = stimulus_kind(design).largest_cm
    cell = 1.35 * largest
    n_columns = _columns(design) if width > NARROW else min(len(stimuli), COLUMNS_IF_NARROW)
    n_rows = math.ceil(len(stimuli) / n_columns)
    cell_inches = min(1.2, 30 / max(n_rows, n_columns)) if width > NARROW else width / COLUMNS_IF_NARROW
    figure = Figure(figsize=(cell_inches * n_columns, cell_inches * n_rows))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, n_columns * cell), ylim=(-n_rows * cell, 0), aspect="equal")
    axes.set_axis_off()
    for place, (item, shapes) in enumerate(zip(design.items, stimuli, strict=True)):
        row, column = divmod(place, n_columns)
        x = (column + 0.5) * cell
        y = -(row + 0.43) * cell
        for shape in shapes:
            _paint(axes, shape, x, y)
        caption = " · ".join(text for text in (item.name, item.category, item.mark) if text)
        axes.text(x, y - 0.54 * largest, caption, ha="center", va="top", size=8 * cell_inches)
    return figure


def _columns(design: Design) -> int:
    """One for each level of the last dimension, if that makes a handy sheet."""
    n_levels = len(design.dimensions[-1].levels)
    if 4 <= n_levels <= 16:
        return n_levels
    return min(len(design.items), max(4, round(math.sqrt(len(design.items)))))


def _paint(axes: Axes, shape: Shape, x: float, y: float) -> None:
    if isinstance(shape, Picture):
        image = imread(shape.file)
        half_height, half_width = (shape.longer_side / 2 * side / max(image.shape[:2]) for side in image.shape[:2])
        axes.imshow(image, extent=(x - half_width, x + half_width, y - half_height, y + half_height), cmap="gray")
    else:
        corner = (x + shape.left, y + shape.bottom)
        axes.add_patch(patches.Rectangle(corner, shape.width, shape.height, color=str(1 - shape.shade), linewidth=0))
