"""The parts of a report that look across its groups."""

from collections.abc import Collection, Sequence
from functools import partial
from typing import TypeVar

import numpy as np

from catwarp.analyses.report.measures.conditions import (
    BLOCKS,
    DESCRIBED_BY_REGION,
    IN_FORMULAS,
    MAX_GROUPS_IN_PAIRS,
    REACHED_CRITERION,
    REGIONAL_ANSWERS,
    TEST_ACCURACY,
    TEST_RT,
    TRAINING_ACCURACY,
    TRAINING_RT,
    Conditions,
    Difference,
    Mean,
)
from catwarp.analyses.report.measures.phase_scores import OF_A_SESSION
from catwarp.analyses.report.measures.sorting import COMPARED
from catwarp.analyses.report.page.phase_sections import PHASE_MEASURES
from catwarp.analyses.report.page.sorting_sections import SORTING_MEASURES
from catwarp.behaviour.critical_items import RUNS, TOO_FEW, CriticalItems
from catwarp.behaviour.groups import GroupNames
from catwarp.pages.figures.comparisons import GroupMeans, group_means
from catwarp.pages.page import Page
from catwarp.pages.tables import Column, Format, in_points, numbers, one_decimal, text, two_decimals, whole
from catwarp.wording import p_value, percent

Row = TypeVar("Row", Mean, Difference)

MEASURES: dict[str, tuple[str, Format]] = {
    TRAINING_ACCURACY: ("Accuracy in training (%)", in_points),
    TEST_ACCURACY: ("Accuracy in the final test (%)", in_points),
    REGIONAL_ANSWERS: ("Regional answers to the critical items (%)", in_points),
    DESCRIBED_BY_REGION: ("Described by a rule in each region (%)", in_points),
    BLOCKS: ("Blocks of training", one_decimal),
    REACHED_CRITERION: ("Reached the criterion (%)", in_points),
    TRAINING_RT: ("Median response time in training (s)", two_decimals),
    TEST_RT: ("Median response time in the final test (s)", two_decimals),
}
MEASURES |= {name: PHASE_MEASURES[name] for name in OF_A_SESSION} | {name: SORTING_MEASURES[name] for name in COMPARED}


def show_groups_side_by_side(page: Page, conditions: Conditions, names: GroupNames) -> None:
    panels = []
    for measure in REGIONAL_ANSWERS, conditions.leading_measure:
        if means := conditions.means_of(measure):
            heading, _ = MEASURES[measure]
            estimates = {names[mean.group]: mean.estimate for mean in means}
            panels.append(GroupMeans(heading, estimates, is_share=measure != BLOCKS))
    if panels:
        caption = "Each dot is a group's mean. Its line is the 95% interval, if the group has several participants."
        page.figure("conditions", partial(group_means, panels), caption)


def show_conditions(page: Page, conditions: Conditions, names: GroupNames, explained: Collection[str]) -> None:
    """Show the means and their differences. Two groups need none in a measure that a formula has `explained`."""
    means = _in_order_of_measures(conditions.means)
    labels = [_measure_column(means)]
    if len(names) > 1:
        labels.append(text("Group", [names[mean.group] for mean in means]))
    values = [numbers("Participants", [mean.n for mean in means], whole), *_estimate_columns("Mean", means)]
    page.table("conditions", "Means over the participants who were not excluded.", labels, values)

    repeated = [IN_FORMULAS[name] for name in explained if len(names) == 2]
    differences = _in_order_of_measures([each for each in conditions.differences if each.measure not in repeated])
    if any(each.paired for each in differences):
        caption = "A comparison is paired for the participants who are in both of its groups."
    else:
        caption = "The groups are treated as different people."
    if len(names) > 2:
        caption += " The intervals of a measure are widened for the number of its pairs, so that they hold together."
    if len(names) > MAX_GROUPS_IN_PAIRS:
        caption += f" With more than {MAX_GROUPS_IN_PAIRS} groups, only the first is compared with each of the others."
    labels = [
        _measure_column(differences),
        text("Group", [names[each.first] for each in differences]),
        text("Minus", [names[each.second] for each in differences]),
    ]
    in_both = numbers("Participants in both", [each.paired or None for each in differences], whole)
    with page.folded("Differences between the groups"):
        page.table("condition_differences", caption, labels, [*_estimate_columns("Difference", differences), in_both])


def _in_order_of_measures(rows: Sequence[Row]) -> list[Row]:
    return [row for measure in MEASURES for row in rows if row.measure == measure]


def _measure_column(rows: Sequence[Row]) -> Column:
    return text("Measure", [MEASURES[row.measure][0] for row in rows])


def _estimate_columns(heading: str, rows: Sequence[Row]) -> list[Column]:
    """Make the columns of means and intervals. Each row has the digits of its own measure."""
    means, spans = [], []
    for row in rows:
        _, as_text = MEASURES[row.measure]
        mean, low, high = row.estimate
        means.append(as_text(mean))
        spans.append("" if np.isnan(low) else f"{as_text(low)} to {as_text(high)}")
    return [numbers(heading, means, str), numbers("95% interval", spans, str)]


def show_critical_items(page: Page, critical: CriticalItems, names: GroupNames) -> None:
    page.heading("The critical items")
    page.say(
        "On these items, weights that differ by region (the model GCM-ISW) and equal weights (GCM-NW) favour different"
        " categories. A regional answer is the one that GCM-ISW favours. The test below says only which way the answers"
        " go. It does not show how people weight the dimensions, because a learner with one set of weights for the"
        " whole space can give the same answers."
    )
    findings = critical.findings
    values = [
        numbers("Regional answers", [each.regional_share for each in findings], percent),
        numbers("Participants mostly regional", [each.test.regional for each in findings], whole),
        numbers("Mostly equal", [each.test.equal for each in findings], whole),
        numbers("Both alike", [each.test.even for each in findings], whole),
        numbers("p (sign test)", [None if each.test.verdict == TOO_FEW else each.test.p for each in findings], p_value),
        text("Verdict", [each.test.verdict for each in findings]),
        numbers("Missed the criterion", [each.missed_criterion or None for each in findings], whole),
    ]
    labels = [text("Group", [names[each.group] for each in findings])]
    corrected = " Each p is corrected for the number of groups." if len(findings) > 1 else ""
    page.table("critical_test", f"Which side the participants took.{corrected}", labels, values)
    for design, table in critical.predictions.items():
        predictions = table.sort_values("regional_share", ascending=False, kind="stable")
        caption = (
            f"What four models predict in {design}. Each figure is the mean of {RUNS} simulated participants at the"
            " model's default parameters, and other values give other figures."
        )
        values = [
            text("What it learns with", predictions["learner"]),
            numbers("Regional answers", predictions["regional_share"], percent),
        ]
        page.table("critical_predictions", caption, [text("Model", predictions["model"].str.upper())], values)
