"""Figures of an inference: estimates with their intervals, and data beside predictions."""

import textwrap
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from catwarp.analyses.infer.terms import LOG_RATIO, for_reading
from catwarp.behaviour.estimate import Estimate, interval
from catwarp.models.description import ModelDescription
from catwarp.models.parameters import Range
from catwarp.pages.charts.axes import axis_around
from catwarp.pages.charts.chart import Axis, Band, Chart, Line, Mark, Panel
from catwarp.pages.figures.colours import grey
from catwarp.pages.figures.comparisons import chart_of_rows, estimate_marks, rows_axis, spans, upright
from catwarp.pages.figures.curves import PERCENT_CORRECT
from catwarp.pages.figures.style import ACCENT, DASHED, band_key, chart_of, line_styles

WIDE_RATIO = 20  # of the highest value to the lowest, from which an axis can be logarithmic


def differences(contrasts: pd.DataFrame, models: Mapping[str, ModelDescription], width: float) -> Chart:
    """Draw a panel for each model's parameter, with a row for each pair of conditions."""
    contrasts = contrasts.assign(pair=contrasts["condition"] + " minus " + contrasts["against"])
    panels = []
    for (model, parameter), own in contrasts.groupby(["model", "parameter"], sort=False):
        estimates = {row.pair: Estimate(row.difference, row.low, row.high) for row in own.itertuples()}
        x = axis_around(
            0, *estimates.values(), label=f"difference in {models[str(model)].label(str(parameter))} of {model}"
        )
        y = rows_axis(list(estimates))
        panels.append(
            Panel(x, y, [*estimate_marks(estimates, "difference in medians"), upright(0, y, ACCENT, "no difference")])
        )
    return chart_of_rows(panels, list(contrasts["pair"].unique()), width, lines_in_a_row=2)


def terms(table: pd.DataFrame, models: Mapping[str, ModelDescription], width: float) -> Chart:
    """Draw a panel for each model's parameter, with a row for each term."""
    table = table.assign(term=table["term"].str.replace(":", " × "))
    panels = []
    for (model, parameter), own in table.groupby(["model", "parameter"], sort=False):
        estimates = {row.term: for_reading(row) for row in own.itertuples()}
        in_ratios = own["unit"].iloc[0] == LOG_RATIO
        as_drawn = np.exp if in_ratios else np.asarray
        limits = as_drawn([-1, 1] * own["smallest_effect"].dropna().to_numpy()[:1, None]).ravel()
        label = f"{'ratio' if in_ratios else 'difference'} in {models[str(model)].label(str(parameter))} of {model}"
        x = axis_around(as_drawn(0), limits, *estimates.values(), label=label, is_log=in_ratios)
        y = rows_axis(list(estimates))
        marks = [*estimate_marks(estimates, "estimate"), upright(float(as_drawn(0)), y, ACCENT, "no effect")]
        marks += [upright(limit, y, grey(0.5), "smallest effect of interest", DASHED) for limit in limits]
        panels.append(Panel(x, y, marks))
    return chart_of_rows(panels, list(table["term"].unique()), width, lines_in_a_row=2)


def shares_of_people(models: pd.DataFrame, width: float) -> Chart:
    estimates = {row.model: Estimate(row.share, row.low, row.high) for row in models.itertuples()}
    panel = Panel(
        Axis(-2, 102, "% of the population"), rows_axis(list(estimates)), estimate_marks(estimates, "share", 100)
    )
    return chart_of_rows([panel], list(estimates), width)


def people_and_population(
    population: pd.DataFrame, people: pd.DataFrame, model: ModelDescription, width: float
) -> Chart:
    """Draw a panel for each of a model's parameters, with each person's estimate and the population's median."""
    panels = []
    for parameter, conditions in population.groupby("parameter", sort=False):
        own = people[people["parameter"] == parameter]
        marks: list[Mark] = []
        for place, row in enumerate(conditions.itertuples()):
            members = own[own["cell"] == row.condition].sort_values("median")
            heights = place + np.linspace(-0.4, 0.4, len(members) + 2)[1:-1]
            marks += [
                Band(
                    [row.low, row.high],
                    place - 0.43,
                    place + 0.43,
                    ACCENT,
                    opacity=0.25,
                    label="95% interval of the population's median",
                ),
                Line([row.median, row.median], [place - 0.43, place + 0.43], ACCENT, label="population's median"),
                spans(members["low"], members["high"], heights, "a participant's 95% interval", width=0.5),
                Line(members["median"], heights, width=0, marker="o", marker_size=1.8, label="a participant"),
            ]
        values = [table[["low", "median", "high"]] for table in (own, conditions)]
        is_log = _suits_a_log_axis(own, model.bounds.get(str(parameter)))
        label = model.label_with_meaning(str(parameter)) + (", log scale" if is_log else "")
        x = axis_around(*values, label=label, is_log=is_log)
        y = replace(rows_axis(list(conditions["condition"])), start=len(conditions) - 0.5, end=-0.5, tick_length=0)
        y = replace(y, label="participants, in order")
        panels.append(Panel(x, y, marks))
    return chart_of(panels, width, across=3, height=2.6)


def _suits_a_log_axis(people: pd.DataFrame, bounds: Range | None) -> bool:
    """Say whether most people would crowd at the left of an ordinary axis. A share, or a rate from 0, never does."""
    if bounds is None or bounds[0] <= 0:  # the columns of shares, such as w_x2, have no bounds of their own
        return False
    lowest, highest = people["low"].min(), people["high"].max()
    return 0 < WIDE_RATIO * lowest < highest and people["median"].median() < highest / 4


def predicted_curves(label: str, observed: np.ndarray, models: Mapping[str, Estimate], width: float) -> Chart:
    bands, lines = _beside(label, observed, models)
    x = axis_around(lines[0].x, label="training block", is_whole=True)
    return chart_of([Panel(x, PERCENT_CORRECT, [*bands, *lines[1:], lines[0]])], width)


def spread_between_people(
    label: str, observed: Mapping[str, np.ndarray], models: Mapping[str, Mapping[str, np.ndarray]], width: float
) -> Chart:
    """Draw a panel for each measure. Each model has it as (replicate, person), with the people in rising order."""
    panels = []
    for measure, values in observed.items():
        predicted = {name: Estimate(own[measure].mean(axis=0), *interval(own[measure])) for name, own in models.items()}
        bands, lines = _beside(label, values, predicted)
        x = axis_around(lines[0].x, label="participants, lowest first", is_whole=True)
        heights = [100 * np.array(each) for each in (values, *predicted.values())]
        y = axis_around(*heights, label=textwrap.fill(f"% {measure}", 32))
        panels.append(Panel(x, y, [*bands, *lines[1:], lines[0]]))
    return chart_of(panels, width, across=3)


def _beside(label: str, observed: np.ndarray, models: Mapping[str, Estimate]) -> tuple[list[Band], list[Line]]:
    """Make a band and a line for each model. The first line is that of the people, which belongs on top."""
    x = np.arange(len(observed)) + 1
    styles = line_styles()
    bands = [band_key("95% of a model's simulated groups")]
    lines = [Line(x, 100 * observed, label=label, marker_every=len(x) // 60 + 1, **next(styles))]
    for (name, (mean, low, high)), style in zip(models.items(), styles, strict=False):
        bands.append(Band(x, 100 * low, 100 * high, style["colour"], opacity=0.15))
        lines.append(Line(x, 100 * mean, label=name, marker_every=len(x) // 8 + 1, **style))
    return bands, lines
