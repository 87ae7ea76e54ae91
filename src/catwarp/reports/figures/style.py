"""What all figures share."""

import math
import textwrap
from collections.abc import Iterator
from itertools import cycle
from typing import Any

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

WIDE = 7.2  # inches: two columns of a journal
NARROW = 3.2  # one column, or a phone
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
    "font.family": "sans-serif",
}
COLOURS = ("#000000", "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")  # Okabe & Ito's
ACCENT = COLOURS[2]
MARKERS = "os^vDP<X"
DASHES = ("-", "--", ":", "-.", (0, (5, 1)))

styled = rc_context(STYLE)  # a decorator for whatever draws or saves a figure


def line_styles() -> Iterator[dict[str, Any]]:
    """Without end."""
    for colour, marker, dashes in zip(cycle(COLOURS), cycle(MARKERS), cycle(DASHES)):
        yield {"color": colour, "marker": marker, "linestyle": dashes}


def panels(count: int, width: float, across: int = 2, height: float = 2.3) -> tuple[Figure, list[Axes]]:
    """A narrow figure has half as many across."""
    across = min(count, across if width > NARROW else across // 2)
    down = math.ceil(count / across)
    if across == 1:
        width = min(width, 0.7 * WIDE)
    figure = Figure(figsize=(width, height * down), layout="constrained")
    return figure, [figure.add_subplot(down, across, place + 1) for place in range(count)]


def add_legend(figure: Figure, axes: Axes) -> None:
    """Beside the panels, or under them if the figure is narrow."""
    lines, labels = legend_of(axes)
    if figure.get_figwidth() > NARROW:
        figure.legend(lines, [textwrap.fill(label, 26) for label in labels], loc="outside right upper")
    else:
        figure.set_figheight(figure.get_figheight() + 0.15 * len(labels))
        figure.legend(lines, [textwrap.fill(label, 44) for label in labels], loc="outside lower left")


def legend_of(axes: Axes) -> tuple[list[Any], list[str]]:
    """Unlike matplotlib's own choice, this keeps names that start with an underscore."""
    lines = [line for line in axes.lines if not str(line.get_label()).startswith("_child")]
    return lines, [str(line.get_label()) for line in lines]
