"""What a lab's data show."""

from collections.abc import Sequence

import numpy as np

from catwarp.analysis.grids import FinalTest
from catwarp.analysis.groups import short_names
from catwarp.analysis.summary import DataSummary, GroupSummary
from catwarp.answers.agreement import closest_models
from catwarp.answers.critical_items import critical_items_answer
from catwarp.answers.fits import comparison_answer, participants_in
from catwarp.answers.learning import groups_compared, how_one_group_did
from catwarp.fitting.data_report import DataReport
from catwarp.plumbing.wording import counted, joined


def data_answer(report: DataReport) -> list[str]:
    """First what the design can show, then who took part and how they did, and last the models."""
    summary = report.summary
    groups = summary.groups
    names = short_names([group.info for group in groups])
    if summary.critical_items.findings:
        opening = critical_items_answer(summary.critical_items.findings, names)
    else:
        opening = _what_the_data_can_show(groups)
    if len(groups) == 1:
        behaviour = how_one_group_did(groups[0], summary.conditions)
    else:
        behaviour = groups_compared(groups, summary.conditions, names)
    models = comparison_answer(report.comparison) if report.comparison else closest_models(groups, names)
    return [opening, " ".join([_who(summary), *behaviour, *_what_is_unusual(summary)]), *models]


def _what_the_data_can_show(groups: Sequence[GroupSummary]) -> str:
    tests = [group.final_test for group in groups if group.final_test]
    questions = []
    if any(group.learning for group in groups):
        questions.append("how quickly the categories are learned")
    if any(_has_untrained_items(test) for test in tests):
        questions.append("how items that were never trained are classified")
    elif tests or any(group.interim_tests for group in groups):
        questions.append("how the items are classified without feedback")
    else:
        questions.append("which items are hard")
    if len(groups) > 1:
        questions.append("whether the groups differ")
    limit = "" if tests else " They have no responses from a final test."
    return f"These data can show {joined(questions)}.{limit}"


def _has_untrained_items(test: FinalTest) -> bool:
    tested = np.flatnonzero(~np.isnan(test.people.mean[:, 0]))
    return len(np.setdiff1d(tested, test.group.design.item_set.trained)) > 0


def _who(summary: DataSummary) -> str:
    text = f"The report covers {participants_in(group.info for group in summary.groups)}"
    if len(summary.groups) > 1:
        text += f" in {counted(len(summary.groups), 'group')}"
    if n_excluded := sum(summary.reasons_for_exclusion.values()):
        text += f", and leaves out {n_excluded} more"
    return f"{text}."


def _what_is_unusual(summary: DataSummary) -> list[str]:
    sentences = unanswered_trials(summary)
    if summary.n_shared_ids:
        sentences.append(
            f"The designs have {counted(summary.n_shared_ids, 'ID')} in common. If those are the same people,"
            " they are counted more than once, and are wrongly compared as if they were different people."
        )
    return sentences


def unanswered_trials(summary: DataSummary) -> list[str]:
    """The methods text says this too."""
    if not summary.n_unanswered:
        return []
    has_criterion = any(group.info.design.schedule.has_criterion for group in summary.groups)
    rule = ", but counted as errors for the criterion" if has_criterion else ""
    return [
        f"There was no response on {summary.n_unanswered:,} of the {summary.n_trials:,} trials. Such trials were left"
        f" out of every percentage{rule}."
    ]
