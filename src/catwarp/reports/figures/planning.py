"""The figures of recovery and of power."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from catwarp.analysis.bootstrap import Estimate
from catwarp.planning.power import PowerAnalysis
from catwarp.planning.recovery import IDENTIFIED, TrueAndFitted
from catwarp.reports.figures.comparisons import draw_estimates, rows_figure
from catwarp.reports.figures.style import ACCENT, legend_of, line_styles, panels, styled


@styled
def rank_correlations(parameters: pd.DataFrame, width: float) -> Figure:
    estimates = {
        f"{row.parameter} of {row.model}": Estimate(row.rank_r, row.rank_r_low, row.rank_r_high)
        for row in parameters.itertuples()
    }
    figure, (axes,) = rows_figure(1, list(estimates), width)
    draw_estimates(axes, estimates)
    axes.axvline(IDENTIFIED, color=ACCENT, linestyle="--")
    axes.axvline(0, color="0.8", zorder=0)
    axes.set(xlabel="rank correlation of fitted with true", xlim=(-1.03, 1.03))
    return figure


@styled
def fitted_against_true(parameters: Sequence[TrueAndFitted], width: float) -> Figure:
    figure, all_axes = panels(len(parameters), width, across=3, height=2.1)
    for axes, values in zip(all_axes, parameters, strict=True):
        axes.plot(values.true, values.fitted, "o", color="black", alpha=0.6)
        equality = np.linspace(values.true.min(), values.true.max())  # a curve on a log scale
        axes.plot(equality, equality, color=ACCENT)
        axes.set(title=values.parameter, xlabel="true value", ylabel="fitted value")
        if values.logarithmic:
            axes.set(yscale="log", ylabel="fitted value (log scale)")
            axes.yaxis.set_major_formatter("{x:g}")
            spans_a_decade = np.ptp(np.log10(axes.get_ylim())) > 1
            axes.yaxis.set_minor_formatter("" if spans_a_decade else "{x:g}")
    return figure


@styled
def power_curves(power: PowerAnalysis, width: float) -> Figure:
    figure, (left, right) = panels(2, width, height=2.5)
    curves = power.curves.groupby(["design", "true_model"], sort=False)
    for ((design, truth), curve), style in zip(curves, line_styles(), strict=False):
        axes = left if truth == power.model else right
        sizes = curve["n"]
        chosen = 100 * curve["chosen"]
        margin = 2 * 100 * curve["monte_carlo_error"]
        axes.plot(sizes, chosen, label=f"{design}, {truth} true", markevery=len(sizes) // 10 + 1, **style)
        low, high = (chosen - margin).clip(0), (chosen + margin).clip(upper=100)
        axes.fill_between(sizes, low, high, color=style["color"], alpha=0.15, linewidth=0)
    left.axhline(100 * power.target.power, color="0.5", linewidth=0.7, linestyle="--")
    right.axhline(100 * power.target.false_alarms, color="0.5", linewidth=0.7, linestyle="--")
    for axes, title in (left, "Power"), (right, "False alarms"):
        axes.set(title=title, xlabel="participants", ylabel=f"% of studies choosing {power.model}", ylim=(-2, 102))
        axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True))
        axes.legend(*legend_of(axes))
    return figure
