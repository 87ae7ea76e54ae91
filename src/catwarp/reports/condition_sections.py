"""The parts of a report that look across its groups."""

from collections.abc import Sequence
from functools import partial
from typing import TypeVar

from catwarp.analysis import conditions as measures
from catwarp.analysis.conditions import MAX_GROUPS_IN_PAIRS, Conditions, Difference, Mean
from catwarp.analysis.critical_items import RUNS, CriticalItems
from catwarp.analysis.groups import GroupInfo
from catwarp.answers.data import leading_accuracy
from catwarp.plumbing.wording import p_value, percent
from catwarp.reports.figures.comparisons import group_percentages
from catwarp.reports.page import Page
from catwarp.reports.tables import Column, Format, in_points, intervals, numbers, one_decimal, text, two_decimals, whole

Names = dict[GroupInfo, str]
Row = TypeVar("Row", Mean, Difference)

MEASURES: dict[str, tuple[str, Format]] = {
    measures.TRAINING_ACCURACY: ("Accuracy in training (%)", in_points),
    measures.TEST_ACCURACY: ("Accuracy in the final test (%)", in_points),
    measures.REGIONAL_ANSWERS: ("Regional answers to the critical items (%)", in_points),
    measures.DESCRIBED_BY_REGION: ("Described by a rule in each region (%)", in_points),
    measures.BLOCKS: ("Blocks of training", one_decimal),
    measures.REACHED_CRITERION: ("Reached the criterion (%)", in_points),
    measures.TEST_RT: ("Response time in the final test (s)", two_decimals),
}


def show_groups_side_by_side(page: Page, conditions: Conditions, names: Names) -> None:
    by_measure = {}
    for measure in measures.REGIONAL_ANSWERS, leading_accuracy(conditions):
        if means := conditions.means_of(measure):
            heading, _ = MEASURES[measure]
            by_measure[heading] = {names[mean.group]: mean.estimate for mean in means}
    if by_measure:
        caption = "Each dot is a group's mean. Its line is the 95% interval, if the group has several participants."
        page.figure("conditions", partial(group_percentages, by_measure), caption)


def show_conditions(page: Page, conditions: Conditions, names: Names) -> None:
    means = _in_order_of_measures(conditions.means)
    labels = [_measure_column(means)]
    if len(names) > 1:
        labels.append(text("Group", [names[mean.group] for mean in means]))
    values = [numbers("Participants", [mean.n for mean in means], whole), *_estimate_columns("Mean", means)]
    page.table("conditions", "Means over participants.", labels, values)

    differences = _in_order_of_measures(conditions.differences)
    caption = "The groups are treated as different people. The intervals are not corrected for how many there are."
    if len(names) > MAX_GROUPS_IN_PAIRS:
        caption += f" With more than {MAX_GROUPS_IN_PAIRS} groups, only the first is compared with each of the others."
    labels = [
        _measure_column(differences),
        text("Group", [names[each.first] for each in differences]),
        text("Minus", [names[each.second] for each in differences]),
    ]
    with page.folded("Differences between the groups"):
        page.table("condition_differences", caption, labels, _estimate_columns("Difference", differences))


def _in_order_of_measures(rows: Sequence[Row]) -> list[Row]:
    return [row for measure in MEASURES for row in rows if row.measure == measure]


def _measure_column(rows: Sequence[Row]) -> Column:
    return text("Measure", [MEASURES[row.measure][0] for row in rows])


def _estimate_columns(heading: str, rows: Sequence[Row]) -> list[Column]:
    """Each row has the digits of its own measure."""
    cells = [numbers("", row.estimate, MEASURES[row.measure][1]).cells for row in rows]
    means = [mean for mean, _, _ in cells]
    lows = [low for _, low, _ in cells]
    highs = [high for _, _, high in cells]
    return [numbers(heading, means, str), intervals(lows, highs, str)]


def show_critical_items(page: Page, critical: CriticalItems, names: Names) -> None:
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
        numbers("Neither", [each.test.even for each in findings], whole),
        numbers("p (sign test)", [each.test.p for each in findings], p_value),
        text("Verdict", [each.test.verdict for each in findings]),
        numbers("Missed the criterion", [each.missed_criterion or None for each in findings], whole),
    ]
    labels = [text("Group", [names[each.group] for each in findings])]
    page.table("critical_test", "Which side the participants took.", labels, values)
    for design, predictions in critical.predictions.items():
        caption = (
            f"What four models predict in {design}. Each figure is the mean of {RUNS} simulated participants at the"
            " model's default parameters, and other values give other figures."
        )
        values = [
            text("What it learns with", predictions["learner"]),
            numbers("Regional answers", predictions["regional_share"], percent),
        ]
        page.table("critical_predictions", caption, [text("Model", predictions["model"].str.upper())], values)
