"""The figures of the contest across studies."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from catwarp.reports.figures.comparisons import name_rows, rows_figure
from catwarp.reports.figures.style import ACCENT, panels, styled


@styled
def errors_by_model(errors: pd.DataFrame, width: float) -> Figure:
    """From a row for each model, and a column for each study."""
    figure, (axes,) = rows_figure(1, list(errors.index), width)
    rows = np.arange(len(errors))
    axes.plot(errors.to_numpy(), rows, "o", color="0.6", markersize=2.5)
    axes.plot(errors.mean(axis=1), rows, "o", color="black", markersize=5)
    axes.axvline(errors.mean(axis=1).min(), color=ACCENT, linestyle="--", zorder=0)
    axes.set(xlabel="held-out RMSE", xlim=(0, None))
    name_rows(axes, list(errors.index))
    return figure


@styled
def predicted_against_people(studies: Mapping[str, tuple[np.ndarray, np.ndarray]], model: str, width: float) -> Figure:
    figure, all_axes = panels(len(studies), width, across=4, height=1.7)
    for axes, (name, (people, predicted)) in zip(all_axes, studies.items(), strict=True):
        axes.plot([0, 100], [0, 100], color=ACCENT)
        axes.plot(100 * people, 100 * predicted, "o", color="black", alpha=0.5, markersize=2)
        axes.set(title=name, xticks=[0, 50, 100], yticks=[0, 50, 100])
    figure.supxlabel("people (%)", fontsize="medium")
    figure.supylabel(f"{model}, simulated (%)", fontsize="medium")
    return figure
