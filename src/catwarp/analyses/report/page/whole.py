"""The page of `catwarp report`."""

from functools import partial

import pandas as pd

from catwarp.analyses.report.findings import DataReport
from catwarp.analyses.report.measures.summary import GroupSummary
from catwarp.analyses.report.page.answer_sections import show_answers
from catwarp.analyses.report.page.classic_effects import show_classic_effect
from catwarp.analyses.report.page.condition_sections import (
    show_conditions,
    show_critical_items,
    show_groups_side_by_side,
)
from catwarp.analyses.report.page.factorial import show_factorial
from catwarp.analyses.report.page.methods import show_report_methods
from catwarp.analyses.report.page.participant_list import show_participants
from catwarp.analyses.report.page.phase_sections import show_key_swaps, show_phases
from catwarp.analyses.report.page.sorting_sections import show_pairs, show_sorting
from catwarp.behaviour.groups import GroupInfo, short_names
from catwarp.behaviour.learning import Learning
from catwarp.pages.figures.curves import learning_curves
from catwarp.pages.figures.grids import grids, seconds_scale
from catwarp.pages.figures.layout import is_grid
from catwarp.pages.figures.style import COLOURS
from catwarp.pages.page import Page
from catwarp.pages.sections.comparison import show_comparison, show_ranking
from catwarp.pages.sections.grids import show_items
from catwarp.pages.sections.groups import (
    MAX_GROUPS_DRAWN,
    say_which_groups_are_drawn,
    show_exclusions,
    show_learning_details,
    show_main_figure,
    show_stimulus_space,
    show_test_details,
)
from catwarp.pages.tables import intervals, numbers, text, two_decimals
from catwarp.wording import coefficient, joined

SEQUENTIAL = (
    "How much more alike two responses in the final test are when one directly follows the other, as a correlation."
    " It is 0 for a learner that answers each shuffled item afresh. Near pairs are the most similar quarter of all"
    " pairs of items. A habit of repeating keys would raise near and far pairs alike."
)


def data_page(report: DataReport) -> Page:
    summary = report.summary
    groups = summary.groups
    names = short_names([group.info for group in groups])
    designs = dict.fromkeys(group.info.design.name for group in groups)
    page = Page(f"Report on {joined(designs, at_most=3)}", report.notices, report.cautions)
    if report.factorial.was_asked_for:
        show_factorial(page, report.factorial)
        page.heading("The data at a glance")
    if len(groups) == 1:
        _show_main_figures(page, groups[0])
    else:
        show_groups_side_by_side(page, summary.conditions, names)

    if not report.factorial.was_asked_for:
        show_factorial(page, report.factorial)
    if summary.critical_items.findings:
        show_critical_items(page, summary.critical_items, names)
    for finding in summary.classic_effects[:MAX_GROUPS_DRAWN]:
        show_classic_effect(page, finding, names)
    if report.comparison:
        page.heading("The fitted models")
        show_ranking(page, report.comparison)
        show_comparison(page, report.comparison)
    page.heading("The group in numbers" if len(groups) == 1 else "The groups compared")
    curves = {names[group.info]: group.learning.people.mean for group in groups if group.learning}
    if 1 < len(curves) <= len(COLOURS):
        page.figure("learning-by-group", partial(learning_curves, curves), "Each group's accuracy in training.")
    show_conditions(page, summary.conditions, names, report.factorial.measures_by_condition)

    if len(groups) == 1:
        _show_details(page, groups[0], level=2)
    else:
        _show_each_group(page, groups)
    show_answers(page, groups, names)
    show_exclusions(page, summary.excluded)
    show_report_methods(page, report)
    return page


def _show_main_figures(page: Page, group: GroupSummary) -> None:
    show_main_figure(page, group.final_test, group.learning)
    for sorting in group.sortings:
        show_pairs(page, sorting)


def _show_each_group(page: Page, groups: list[GroupSummary]) -> None:
    say_which_groups_are_drawn(page, len(groups))
    for group in groups[:MAX_GROUPS_DRAWN]:
        page.heading(group.info.name)
        _show_main_figures(page, group)
        _show_details(page, group, level=3)


def _show_details(page: Page, group: GroupSummary, level: int) -> None:
    if group.by_phase:
        show_phases(page, group.by_phase, level)
    if len(group.key_swaps):
        page.heading("The swap of keys", level)
        show_key_swaps(page, group.key_swaps, group.info.design)
    for sorting in group.sortings:
        page.heading(f"The sorting in phase {sorting.stage}", level)
        show_sorting(page, sorting)
    if group.stimulus_space:
        page.heading("The stimulus space", level)
        show_stimulus_space(page, group.stimulus_space)
    if group.final_test:
        page.heading("The final test", level)
        show_test_details(page, group.final_test, with_interval_grids=True)
    if group.response_times is not None:
        with page.folded("Response times"):
            _show_response_times(page, group.info, group.response_times)
    if group.sequential is not None and group.info.size > 1:
        with page.folded("Does one response depend on the one before?"):
            _show_sequential(page, group.sequential)

    if group.structures_differ and group.was_tested:
        page.say("The final test has no average, but participant_grids.csv has each participant's responses in it.")

    if group.learning and _has_more_than_a_curve(group.learning):
        page.heading("Training", level)
        show_learning_details(page, group.learning)
    with page.folded("Tests before the end of training"):
        for stage, table in group.interim_tests.items():
            caption = f"The responses to each item in phase {stage} of the design."
            show_items(page, "interim_tests", group.info.design, table, caption, group.info.label)

    page.heading("Each participant", level)
    show_participants(page, group.individuals)


def _has_more_than_a_curve(learning: Learning) -> bool:
    has_items = learning.by_item is None or len(learning.by_item.items) or learning.blocks_to_criterion
    return bool(learning.models or (learning.group.design.shares_items and has_items))


def _show_response_times(page: Page, group: GroupInfo, table: pd.DataFrame) -> None:
    when = "the final test" if table["phase"].iloc[0] == "test" else "training"
    caption = f"Response times in {when}, in seconds. Each is the mean of the participants' medians for an item."
    if is_grid(group.design):
        seconds = table["rt"].reindex(range(len(group.design.items))).to_numpy()
        draw = partial(grids, group.design, {group.label: seconds}, "response time (s)", seconds_scale(seconds))
        page.figure(f"rt-{group.name}", draw, caption)
    else:
        values = [
            numbers("Response time (s)", table["rt"], two_decimals),
            intervals(table["low"], table["high"], two_decimals),
        ]
        page.table("rt", caption, [text("Item", table["item"])], values)


def _show_sequential(page: Page, table: pd.DataFrame) -> None:
    if table["dependence"].notna().any():
        values = [
            numbers("Dependence (r)", table["dependence"], coefficient),
            intervals(table["low"], table["high"], coefficient),
        ]
        page.table("sequential", SEQUENTIAL, [text("Pairs of items", table["pairs"])], values)
