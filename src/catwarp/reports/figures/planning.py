"""The figures of recovery and of power."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from catwarp.planning.power import PowerAnalysis
from catwarp.planning.recovery import TrueAndFitted
from catwarp.reports.figures.style import ACCENT, legend_of, line_styles, panels, styled


@styled
def fitted_against_true(parameters: Sequence[TrueAndFitted]) -> Figure:
    figure, all_axes = panels(len(parameters), across=3, height=2.1)
    for axes, values in zip(all_axes, parameters, strict=True):
        axes.plot(values.true, values.fitted, "o", color="black", alpha=0.6)
        equality = np.linspace(values.true.min(), values.true.max())  # a curve on a log scale
        axes.plot(equality, equality, color=ACCENT)
        axes.set(title=values.parameter, xlabel="true", ylabel="fitted")
        if values.logarithmic:
            axes.set_yscale("log")
            axes.yaxis.set_major_formatter("{x:g}")
            axes.yaxis.set_minor_formatter("")
    return figure


@styled
def power_curves(power: PowerAnalysis) -> Figure:
    figure, (left, right) = panels(2, height=2.8)
    curves = power.curves.groupby(["design", "true_model"], sort=False)
    for ((design, truth), curve), style in zip(curves, line_styles(), strict=False):
        axes = left if truth == power.model else right
        sizes = curve["n"]
        chosen = curve["chosen"]
        margin = 2 * curve["monte_carlo_error"]
        axes.plot(sizes, chosen, label=f"{design}, {truth} true", markevery=len(sizes) // 10 + 1, **style)
        axes.fill_between(sizes, chosen - margin, chosen + margin, color=style["color"], alpha=0.15, linewidth=0)
    left.axhline(power.target.power, color="0.5", linewidth=0.5)
    right.axhline(power.target.false_alarms, color="0.5", linewidth=0.5)
    for axes, title in (left, "Power"), (right, "False alarms"):
        axes.set(title=title, xlabel="participants", ylabel=f"chance of choosing {power.model}", ylim=(-0.02, 1.02))
        axes.legend(*legend_of(axes))
    return figure
