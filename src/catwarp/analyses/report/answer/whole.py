"""What a lab's data show."""

from collections.abc import Sequence

import numpy as np

from catwarp.analyses.report.answer.agreement import closest_models
from catwarp.analyses.report.answer.classic_effects import classic_effects_answer, edited_designs_answer
from catwarp.analyses.report.answer.critical_items import critical_items_answer
from catwarp.analyses.report.answer.factorial import factorial_answer
from catwarp.analyses.report.answer.learning import groups_compared, how_one_group_did
from catwarp.analyses.report.answer.phases import key_swap_answer, phases_answer
from catwarp.analyses.report.answer.sorting import sorting_answer
from catwarp.analyses.report.findings import DataReport
from catwarp.analyses.report.measures.conditions import IN_FORMULAS
from catwarp.analyses.report.measures.phase_scores import INFERRED
from catwarp.analyses.report.measures.summary import DataSummary, GroupSummary
from catwarp.behaviour.grids import FinalTest
from catwarp.behaviour.groups import short_names
from catwarp.behaviour.scoring import likeliest_feedback
from catwarp.design.items.item_set import NONE
from catwarp.pages.sections.comparison_answer import comparison_answer
from catwarp.pages.sections.groups import participants_in
from catwarp.wording import counted, joined

NO_COORDINATES = (
    "No model can be set beside these data, because their stimuli have no coordinates. A model answers by how similar"
    " a stimulus is to earlier ones. To use one, import the data again with [dimensions]."
)
NO_RESPONSES = "No model can be set beside these data, because they say only whether each response was right."
JUDGEMENTS = {"typicality": "how typical the items seem", "recognition": "how well they are recognised"}


def data_answer(report: DataReport) -> list[str]:
    """Say what the design shows, then who took part and how they did, and last how the models did."""
    summary = report.summary
    groups = summary.groups
    names = short_names([group.info for group in groups])
    opening = classic_effects_answer(summary.classic_effects, names, bool(summary.critical_items.findings))
    if summary.critical_items.findings:
        opening.insert(0, critical_items_answer(summary.critical_items.findings, names))
    opening = opening or [_what_the_data_can_show(groups)]
    opening += edited_designs_answer(group.info.design for group in groups if group.learning)
    if len(groups) == 1:
        behaviour = how_one_group_did(groups[0], summary.conditions)
        if groups[0].by_phase:
            behaviour += phases_answer(groups[0].by_phase)
        behaviour += key_swap_answer(groups[0].key_swaps)
        behaviour += [sentence for last in groups[0].sortings[-1:] for sentence in sorting_answer(last)]
    else:
        explained = [IN_FORMULAS[name] for name in report.factorial.measures_by_condition]
        behaviour = groups_compared(summary, names, gives_a_verdict=summary.conditions.leading_measure not in explained)
    models = comparison_answer(report.comparison) if report.comparison else closest_models(groups, names)
    if any(len(group.info.design.categories) < 2 for group in groups):
        models = [NO_RESPONSES]
    elif any(not group.info.design.dimensions for group in groups):
        models = [NO_COORDINATES]
    people = " ".join([_who(summary), *behaviour, *_what_is_unusual(summary)])
    of_formula = factorial_answer(report.factorial)
    if report.factorial.was_asked_for:
        return [*of_formula, *opening, people, *models]
    return [*opening, people, *of_formula, *models]


def _what_the_data_can_show(groups: Sequence[GroupSummary]) -> str:
    tests = [group.final_test for group in groups if group.final_test]
    questions = []
    taught = {phase.asks for group in groups if group.learning for phase in group.info.design.phases if phase.teaches}
    if "feature" in taught:
        questions.append(
            f"how quickly the categories are learned by {'classification and by ' * ('category' in taught)}inference"
        )
    elif any(group.learning for group in groups):
        questions.append("how quickly the categories are learned")
    if any(_has_untrained_items(test) for test in tests):
        questions.append("how items that were never trained are classified")
    elif tests or any(group.interim_tests for group in groups):
        questions.append("how the items are classified without feedback")
    elif any(group.stimulus_space for group in groups):
        questions.append("how responses vary over the stimulus space")
    elif any(group.info.design.shares_items and not _only_infers_or_sorts(group) for group in groups):
        questions.append("which items are hard")
    if any(group.was_tested and group.info.design.draws for group in groups):
        questions.append("how each kind of item is classified without feedback")
    judged = {phase.asks for group in groups for phase in group.info.design.phases}
    questions += [question for asks, question in JUDGEMENTS.items() if asks in judged]
    if any(INFERRED in group.individuals.measures for group in groups):
        questions.append("how features are inferred without feedback")
    if any(group.sortings for group in groups):
        questions.append("how the items are sorted")
    if any(len(group.key_swaps) for group in groups):
        questions.append("what a swap of the keys costs")
    if not questions:
        questions.append("how accurate and how quick the responses are")
    if len(groups) > 1:
        questions.append("whether the groups differ")
    has_a_test = any(each.was_tested or each.sortings or INFERRED in each.individuals.measures for each in groups)
    limit = "" if has_a_test else " They have no responses from a final test."
    return f"These data can show {joined(questions)}.{limit}"


def _only_infers_or_sorts(group: GroupSummary) -> bool:
    return all(phase.asks in ("feature", "group") for phase in group.info.design.trial_phases)


def _has_untrained_items(test: FinalTest) -> bool:
    tested = np.flatnonzero(~np.isnan(test.people.mean[:, 0]))
    design = test.group.design  # one that only tests follows an earlier task's training
    return any(phase.teaches for phase in design.phases) and len(np.setdiff1d(tested, design.item_set.trained)) > 0


def _who(summary: DataSummary) -> str:
    text = f"The report covers {participants_in(group.info for group in summary.groups)}"
    if len(summary.groups) > 1:
        text += f" in {counted(len(summary.groups), 'group')}"
    if summary.n_in_several_groups:
        text += f" ({summary.n_in_several_groups:,} in more than one, so comparisons between those groups are paired)"
    if n_excluded := sum(summary.reasons_for_exclusion.values()):
        text += f", and leaves out {n_excluded} more"
    return f"{text}."


def _what_is_unusual(summary: DataSummary) -> list[str]:
    sentences = unanswered_trials(summary) + false_feedback(summary) + _unequal_training(summary)
    sentences += scoring_of_open_items(summary)
    if summary.n_shared_ids:
        sentences.append(
            f"The designs have {counted(summary.n_shared_ids, 'ID')} in common, and each is taken for one person. If"
            " they are different people, give them different IDs."
        )
    return sentences + labels_between_people(summary)


def _unequal_training(summary: DataSummary) -> list[str]:
    """Say if some trained for less long than others, unless a criterion explains that."""
    curves = [each.learning for each in summary.groups if each.learning and not each.learning.blocks_to_criterion]
    short = {
        curve.group.people[row]
        for curve in curves
        for row in np.flatnonzero(curve.training_blocks < curve.training_blocks.max())
    }
    n_short = len(short)
    if not n_short:
        return []
    return [
        f"Training was shorter for {counted(n_short, 'participant')} than for others in their group, so the later"
        " blocks of a learning curve rest on fewer people."
    ]


def scoring_of_open_items(summary: DataSummary) -> list[str]:
    """Say how accuracy treats the items that have chances of feedback, and no category."""
    is_tied = []
    for design in (group.info.design for group in summary.groups):
        if places := [place for place, item in enumerate(design.items) if item.feedback and not item.category]:
            is_tied += (likeliest_feedback(design.item_set)[places] == NONE).tolist()
    if not is_tied:
        return []
    right = "an item's category" if all(is_tied) else "an item's category, or without one of its likeliest feedback,"
    ties = " It leaves out items without a category whose likeliest outcomes are tied." if any(is_tied) else ""
    return [f"Accuracy counts the choice of {right} as right, whatever feedback came.{ties}"]


def false_feedback(summary: DataSummary) -> list[str]:
    if not summary.n_told_falsely:
        return []
    return [
        f"Participants were told the opposite of the truth on {counted(summary.n_told_falsely, 'trial')}. Accuracy"
        " counts the true category, and models learn from what was told."
    ]


def labels_between_people(summary: DataSummary) -> list[str]:
    sentences = []
    spaces = [group.stimulus_space for group in summary.groups if group.stimulus_space]
    if any(group.n_relabelled for group in summary.groups) or any(space.n_relabelled for space in spaces):
        sentences.append(
            "Some participants had the same categories under exchanged labels. Their labels were changed back before"
            " responses were averaged."
        )
    if any(group.structures_differ for group in summary.groups):
        sentences.append(
            "Within a group, participants learned different categories for the same items, so their accuracy was"
            " averaged, but not their choice of category."
        )
    return sentences


def unanswered_trials(summary: DataSummary) -> list[str]:
    return _timeouts(summary) + _missing_responses(summary)


def _timeouts(summary: DataSummary) -> list[str]:
    if not summary.n_timed_out:
        return []
    infers = any(phase.asks == "feature" for group in summary.groups for phase in group.info.design.phases)
    what = "category or a feature" if infers else "category"
    return [
        f"The deadline passed on {summary.n_timed_out:,} of the {summary.n_asked:,} trials. Where a {what} was asked"
        " for, these count as errors in accuracy and for any criterion, also in a model's accuracy beside them. They"
        " are left out of the shares of each response, of response times and of fits."
    ]


def _missing_responses(summary: DataSummary) -> list[str]:
    if not summary.n_unanswered:
        return []
    has_criterion = any(group.info.design.schedule.has_criterion for group in summary.groups)
    rule = ", but counted as errors for the criterion" if has_criterion else ""
    return [
        f"There was no response on {summary.n_unanswered:,} of the {summary.n_trials:,} trials. Such trials were left"
        f" out of every percentage{rule}."
    ]
