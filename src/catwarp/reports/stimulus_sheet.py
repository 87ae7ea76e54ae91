"""Stimuli drawn side by side, to one scale."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib import patches
from matplotlib.figure import Figure
from matplotlib.image import imread

from catwarp.stimuli.geometry import Look, rectangles


def draw_sheet(stimuli: Sequence[Look | Path], captions: Sequence[str], columns: int, cm: float) -> Figure:
    """`cm` is the width of the largest stimulus."""
    rows, cell = -(-len(stimuli) // columns), 1.35 * cm
    inches = min(1.2, 30 / max(rows, columns))
    figure = Figure(figsize=(inches * columns, inches * rows))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, columns * cell), ylim=(-rows * cell, 0), aspect="equal")
    axes.set_axis_off()
    for index, (stimulus, caption) in enumerate(zip(stimuli, captions, strict=True)):
        x, y = (index % columns + 0.5) * cell, -(index // columns + 0.43) * cell
        if isinstance(stimulus, Look):
            for part in rectangles(stimulus):
                corner, grey = (x + part.left, y + part.bottom), str(1 - part.shade)
                axes.add_patch(patches.Rectangle(corner, part.width, part.height, color=grey, linewidth=0))
        else:
            image = imread(stimulus)
            height, width = (cm / 2 * side / max(image.shape[:2]) for side in image.shape[:2])
            axes.imshow(image, extent=(x - width, x + width, y - height, y + height), cmap="gray")
        axes.text(x, y - 0.54 * cm, caption, ha="center", va="top", size=7 * inches, parse_math=False)
    return figure
