"""The figures of recovery and of power."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from catwarp.analyses.plan.power.effect_power import EffectPower
from catwarp.analyses.plan.power.power import PowerAnalysis
from catwarp.analyses.plan.recover.recovery import IDENTIFIED, TrueAndFitted
from catwarp.behaviour.estimate import Estimate
from catwarp.models.description import ModelDescription
from catwarp.pages.charts.axes import axis_around
from catwarp.pages.charts.chart import Axis, Band, Chart, Line, Mark, Panel
from catwarp.pages.figures.colours import grey
from catwarp.pages.figures.comparisons import chart_of_rows, estimate_marks, rows_axis, upright
from catwarp.pages.figures.style import ACCENT, DASHED, band_key, chart_of, line_styles


def rank_correlations(parameters: pd.DataFrame, models: Mapping[str, ModelDescription], width: float) -> Chart:
    estimates = {
        f"{models[row.model].label(row.parameter)} of {row.model}": Estimate(
            row.rank_r, row.rank_r_low, row.rank_r_high
        )
        for row in parameters.itertuples()
    }
    y = rows_axis(list(estimates))
    marks = [
        upright(0, y, grey(0.8), "no correlation"),
        *estimate_marks(estimates, "correlation"),
        upright(IDENTIFIED, y, ACCENT, "least that counts as recovered", DASHED),
    ]
    panel = Panel(Axis(-1.03, 1.03, "rank correlation of fitted with true values"), y, marks)
    return chart_of_rows([panel], list(estimates), width)


def fitted_against_true(parameters: Sequence[TrueAndFitted], model: ModelDescription, width: float) -> Chart:
    panels = []
    for values in parameters:
        equality = np.linspace(values.true.min(), values.true.max())  # a curve on a log scale
        marks = [
            Line(values.true, values.fitted, width=0, marker="o", opacity=0.6, label="a simulated participant"),
            Line(equality, equality, ACCENT, label="perfect recovery"),
        ]
        label = "fitted value (log scale)" if values.logarithmic else "fitted value"
        y = axis_around(values.fitted, equality, label=label, is_log=values.logarithmic)
        panels.append(
            Panel(axis_around(values.true, label="true value"), y, marks, model.label_with_meaning(values.parameter))
        )
    return chart_of(panels, width, across=3, height=2.3)


def power_curves(power: PowerAnalysis, width: float) -> Chart:
    x = axis_around(power.curves["n"], label="participants in a study", is_whole=True)
    y = Axis(-2, 102, f"% of simulated studies choosing {power.model}")
    left: list[Mark] = [_target(power.target.power, x)]
    right: list[Mark] = [_target(power.target.false_alarms, x), band_key("± 2 standard errors")]
    curves = power.curves.groupby(["design", "true_model"], sort=False)
    for ((design, truth), curve), style in zip(curves, line_styles(), strict=False):
        sizes = curve["n"]
        chosen = 100 * curve["chosen"]
        margin = 2 * 100 * curve["monte_carlo_error"]
        band = Band(sizes, (chosen - margin).clip(0), (chosen + margin).clip(upper=100), style["colour"], opacity=0.15)
        line = Line(sizes, chosen, label=f"{design}, {truth} true", marker_every=len(sizes) // 10 + 1, **style)
        (left if truth == power.model else right).extend([band, line])
    return chart_of([Panel(x, y, left, "Power"), Panel(x, y, right, "False alarms")], width, height=2.5)


def power_for_an_effect(power: EffectPower, width: float) -> Chart:
    plan = power.plans[0]
    shown = plan.sizes <= max(min(2 * plan.at, power.target.largest), plan.sizes[1])
    sizes = plan.sizes[shown]
    x = axis_around(0, sizes, label="usable participants in a study", is_whole=True)
    curves = {each.analysis.outcome: each.chances for each in power.plans}
    if plan.longer:
        curves[f"{plan.analysis.outcome}, with twice the trials"] = plan.longer
    marks: list[Mark] = [_target(power.target.power, x), band_key("± 2 standard errors")]
    for (label, chances), style in zip(curves.items(), line_styles(), strict=False):
        found, margin = 100 * chances.estimate[shown], 2 * 100 * chances.resampled.std(axis=0)[shown]
        marks.append(
            Band(sizes, (found - margin).clip(0), (found + margin).clip(max=100), style["colour"], opacity=0.15)
        )
        marks.append(Line(sizes, found, label=label, marker_every=len(sizes) // 10 + 1, **style))
    return chart_of([Panel(x, Axis(-2, 102, "% of simulated studies that find it"), marks)], width, height=2.8)


def _target(share: float, x: Axis) -> Line:
    return Line([x.start, x.end], [100 * share, 100 * share], grey(0.5), width=0.7, dashes=DASHED, label="the target")
