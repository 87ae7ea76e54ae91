"""The page of `catwarp report`."""

import pandas as pd

from catwarp.analysis.bootstrap import MIN_TO_RESAMPLE
from catwarp.analysis.critical_items import MIN_TO_DECIDE, RUNS, TOO_FEW, CriticalFinding, CriticalItems
from catwarp.analysis.groups import GroupInfo
from catwarp.analysis.summary import DataSummary, GroupSummary
from catwarp.fitting.data_report import DataReport
from catwarp.reports.figures.grids import grids, is_grid, seconds_scale
from catwarp.reports.fit_pages import show_comparison
from catwarp.reports.group_sections import show_exclusions, show_final_test, show_learning
from catwarp.reports.methods import REFERENCES, analysis_methods, group_methods
from catwarp.reports.page import Page
from catwarp.reports.participant_list import show_participants

SEQUENTIAL = (
    "Sequential dependence in the final test: how much more two responses deviate alike from the group's grid"
    " when they are successive than when they are not, as a correlation. Near pairs are the closest quarter."
    " It is 0 for a model without trial-to-trial memory, if the order was shuffled."
)


def data_page(report: DataReport) -> Page:
    summary = report.summary
    page = Page("Category learning", report.notices + report.cautions)
    if summary.critical_items.findings:
        _show_critical_items(page, summary.critical_items)
    _show_who_is_included(page, summary)
    if len(summary.groups) > 1:
        page.heading("Conditions compared")
    page.table("conditions", summary.conditions.means, "Means over participants, with 95% bootstrap intervals.")
    caption = "First minus second, as independent groups. The intervals are not corrected for their number."
    page.table("condition_differences", summary.conditions.differences, caption)
    if report.comparison:
        show_comparison(page, report.comparison)
    for group in summary.groups:
        _show_group(page, group)
    _show_methods(page, report)
    return page


def _show_critical_items(page: Page, critical: CriticalItems) -> None:
    page.heading("What do the critical items show?")
    page.bullets(_finding(each, critical.predictions[each.group.design.name]) for each in critical.findings)
    page.say(
        "This says only which way the responses to these items go. It does not show how people weight the dimensions,"
        " because a learner with one set of weights for the whole space can answer them in the same way."
    )
    for design, predictions in critical.predictions.items():
        caption = (
            f"What four models predict in {design}: the share of responses to those items that side with regional"
            f" weights. Each is the mean of {RUNS} simulated participants at its default parameters; other values"
            " give other shares."
        )
        page.table("critical_predictions", predictions, caption)


def _finding(finding: CriticalFinding, predictions: pd.DataFrame) -> str:
    test = finding.test
    predicted = predictions.set_index("model")["regional_share"]
    needs = f", which needs at least {MIN_TO_DECIDE} participants" if test.verdict == TOO_FEW else ""
    text = (
        f"{test.verdict} ({finding.group.name}). On {', '.join(finding.marks)}, weights that differ by region (GCM-ISW)"
        f" and equal weights (GCM-NW) favour different categories. Of the participants, {test.regional} sided mostly"
        f" with regional weights, {test.equal} with equal ones and {test.even} with neither (p = {test.p:.2g} by a sign"
        f" test{needs}). Of all responses to these items, {finding.regional_share:.0%} sided with regional weights."
        f" For that share, SUSTAIN predicts {predicted['sustain']:.0%} and ALCOVE {predicted['alcove']:.0%}, although"
        " neither has weights that differ by region."
    )
    if finding.missed_criterion:
        text += (
            f" Note that {finding.missed_criterion} of the {finding.group.size} did not reach the criterion in"
            " training."
        )
    return text


def _show_who_is_included(page: Page, summary: DataSummary) -> None:
    page.heading("Who is included")
    page.bullets(f"{group.info.name}: {group.info.size}" for group in summary.groups)
    show_exclusions(page, summary.excluded, summary.notes_on_files)
    if any(1 < group.info.size < MIN_TO_RESAMPLE for group in summary.groups):
        page.say(
            f"With fewer than {MIN_TO_RESAMPLE} participants in a group, the bootstrap intervals on this page"
            " are too narrow. Read them as a description, and not as a test."
        )


def _show_group(page: Page, group: GroupSummary) -> None:
    page.heading(group.info.name)
    if group.final_test:
        page.heading("The test", 3)
        show_final_test(page, group.final_test, with_interval_grids=True)
    if group.sequential is not None and group.info.size > 1:
        page.table("sequential", group.sequential, SEQUENTIAL)
    if group.response_times is not None:
        _show_response_times(page, group.info, group.response_times)
    if group.learning:
        page.heading("Training", 3)
        show_learning(page, group.learning)
    for stage, table in group.interim_tests.items():
        page.table("interim_tests", table, f"Percentages in the test of stage {stage}, before training had ended.")
    page.heading("Each participant", 3)
    show_participants(page, group.individuals)


def _show_response_times(page: Page, group: GroupInfo, table: pd.DataFrame) -> None:
    caption = "Response time in the final test: the mean of participants' medians."
    if is_grid(group.design):
        seconds = table["rt"].reindex(range(len(group.design.items))).to_numpy()
        figure = grids(group.design, {group.label: seconds}, "seconds", seconds_scale(seconds))
        page.figure(f"rt-{group.name}", figure, caption)
    else:
        page.table("rt", table, caption)


def _show_methods(page: Page, report: DataReport) -> None:
    summary = report.summary
    paragraphs = [group_methods(group.info, group.procedure) for group in summary.groups]
    paragraphs.append(analysis_methods(report.models, summary.seed))
    page.heading("Methods")
    for paragraph in paragraphs:
        page.say(paragraph)
    page.bullets(REFERENCES)
    page.files["methods.txt"] = "\n\n".join(paragraphs + REFERENCES) + "\n"
