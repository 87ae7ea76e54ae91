"""How well a lab's participants learned, and whether its groups differ in that."""

from collections.abc import Sequence

import numpy as np

from catwarp.analyses.report.measures.conditions import BLOCKS, TEST_ACCURACY, Conditions, Difference, Mean
from catwarp.analyses.report.measures.phase_scores import INFERRED
from catwarp.analyses.report.measures.sorting import ONE_DIMENSION
from catwarp.analyses.report.measures.summary import DataSummary, GroupSummary
from catwarp.behaviour.groups import GroupNames
from catwarp.behaviour.intervals import ALPHA, MIN_FOR_A_VERDICT, t_test
from catwarp.behaviour.learning import Learning
from catwarp.behaviour.scoring import chance_at_the_end
from catwarp.behaviour.statistics import mean_of_known
from catwarp.data.exclusions import MISSED_CRITERION
from catwarp.wording import counted, joined, percent

MAX_GROUPS_NAMED = 3
MANY_TIMEOUTS = 0.1  # with more, accuracy is no longer compared with chance
SUBJECTS = {INFERRED: "accuracy in the test of inference", ONE_DIMENSION: "share of sorts by one dimension"}
TOO_FEW = f"With fewer than {MIN_FOR_A_VERDICT} in a group, there are too few to say whether they differ."
SWAPPED = "Check whether the responses or the categories were swapped."


def how_one_group_did(group: GroupSummary, conditions: Conditions) -> list[str]:
    sentences = _accuracy(group.learning) + criterion_text(group) if group.learning else []
    for mean in conditions.means_of(TEST_ACCURACY):
        which = (
            "that are scored"
            if any(each.feedback and not each.category for each in group.info.design.items)
            else "that have a category"
        )
        sentences.append(f"In the final test, accuracy on the items {which} was {percent(mean.estimate.mean)}.")
        samples_in_test = any(stage.phase.models_sample for stage in group.info.design.schedule.final_tests)
        is_lower = group.learning and mean.estimate.mean < mean_of_known(group.learning.start_and_end.end) - 0.05
        if is_lower and group.info.may_give_best_answers and samples_in_test:
            sentences.append("That is lower, because a simulated model gives its best answer only in training.")
    return sentences


def _accuracy(learning: Learning) -> list[str]:
    start, end, is_by_block = learning.start_and_end
    first, last = mean_of_known(start), mean_of_known(end)
    if np.isnan(last):
        return []
    if np.isnan(first):
        accuracy = f"Accuracy at the end of training was {percent(last)}"
    else:
        part = "block" if is_by_block else "quarter"
        accuracy = f"Accuracy was {percent(first)} in their first {part} of training and {percent(last)} in their last"
    if learning.timed_out > MANY_TIMEOUTS:
        return [f"{accuracy}, but {percent(learning.timed_out)} of the training trials timed out."]
    if np.isnan(_chance(learning)):
        return [f"{accuracy}."]
    chance = percent(_chance(learning))
    if _is_far_below_chance(learning):
        return [f"{accuracy}, which is far below chance ({chance}).", SWAPPED]
    if _may_be_guessing(learning):
        return [f"{accuracy}, which is not clearly above chance ({chance})."]
    return [f"{accuracy}; chance is {chance}."]


def _chance(learning: Learning) -> float:
    """Give the accuracy of guessing, or NaN if the data say only right and wrong."""
    return chance_at_the_end(learning.group.design)


def _is_far_below_chance(learning: Learning) -> bool:
    return bool(mean_of_known(learning.start_and_end.end) < _chance(learning) / 2)


def _may_be_guessing(learning: Learning, n_tests: int = 1) -> bool:
    """Say whether final accuracy is not clearly above chance. For one participant, their own accuracy decides."""
    above_chance = t_test(learning.start_and_end.end - _chance(learning))
    is_unclear = above_chance.value <= 0 or above_chance.p(n_tests) > ALPHA
    return bool(is_unclear) and not _is_far_below_chance(learning)


def criterion_text(group: GroupSummary, name: str = "") -> list[str]:
    """Say who reached the criterion, for the answer and the methods. `name` is empty for the only group."""
    blocks = group.learning.blocks_to_criterion if group.learning else None
    if blocks is None or not blocks.reached + blocks.missed:
        return []
    whose = f" in the group {name}" if name else ""
    n_excluded = group.n_excluded_at_criterion
    who = counted(blocks.participants + n_excluded, "participant") + whose
    if not blocks.reached:
        sentences = [f"No participant{whose} reached the criterion."]
    elif blocks.participants + n_excluded == 1:
        sentences = [
            f"The participant{whose} reached the criterion, and trained for {counted(blocks.median, 'block')}."
        ]
    else:
        sentences = [
            f"The criterion was reached by {blocks.reached} of {who}, who trained for a median of"
            f" {counted(blocks.median, 'block')}."
        ]
    if n_excluded:
        sentences.append(f"That total includes the {n_excluded} whom we excluded for missing it.")
    return sentences


def groups_compared(summary: DataSummary, names: GroupNames, gives_a_verdict: bool) -> list[str]:
    """Say how the groups did. Whether they differ is left to the formula, if there is one."""
    groups, conditions = summary.groups, summary.conditions
    curves = [group.learning for group in groups if group.learning]
    sentences = _leading_measure(conditions, names, gives_a_verdict)
    scored = [group.info.design for group in groups if group.learning or group.was_tested]
    chances = sorted({chance for chance in map(chance_at_the_end, scored) if not np.isnan(chance)})
    noun = "answers" if any(phase.asks == "feature" for design in scored for phase in design.phases) else "categories"
    if len(chances) > 1:
        sentences.append(
            f"The groups had different numbers of {noun}, so guessing alone gives them {percent(chances[0])} to"
            f" {percent(chances[-1])}."
        )
    if missed := sum(curve.blocks_to_criterion.missed for curve in curves if curve.blocks_to_criterion):
        sentences.append(f"Of those who were analysed, {missed:,} did not reach the criterion.")
    if excluded := sum(n for reason, n in summary.reasons_for_exclusion.items() if MISSED_CRITERION in reason):
        sentences.append(f"These figures leave out the {excluded:,} whom we excluded for missing the criterion.")
    in_time = [curve for curve in curves if curve.timed_out <= MANY_TIMEOUTS]
    if slow := [f"“{names[curve.group]}”" for curve in curves if curve.timed_out > MANY_TIMEOUTS]:
        sentences.append(f"In {joined(slow, MAX_GROUPS_NAMED)}, over {percent(MANY_TIMEOUTS)} of training timed out.")
    if guessing := [f"“{names[curve.group]}”" for curve in in_time if _may_be_guessing(curve, len(in_time))]:
        sentences.append(f"In {joined(guessing, MAX_GROUPS_NAMED)}, accuracy at the end was not clearly above chance.")
    if below := [f"“{names[curve.group]}”" for curve in in_time if _is_far_below_chance(curve)]:
        sentences += [f"In {joined(below, MAX_GROUPS_NAMED)}, accuracy at the end was far below chance.", SWAPPED]
    return sentences


def _leading_measure(conditions: Conditions, names: GroupNames, gives_a_verdict: bool) -> list[str]:
    measure = conditions.leading_measure
    means = sorted(conditions.means_of(measure), key=lambda mean: mean.estimate.mean)
    if len(means) < 2:
        return []
    if measure == BLOCKS:
        subject, factor, unit, unit_of_difference = "mean length of training", 1, " blocks", "blocks"
    else:
        subject, factor, unit, unit_of_difference = SUBJECTS.get(measure, measure), 100, "%", "percentage points"

    def described(mean: Mean) -> str:
        return f"{factor * mean.estimate.mean:.1f}{unit} in “{names[mean.group]}”"

    differences = [each for each in conditions.differences if each.measure == measure]
    if len(means) > 2:
        sentence = f"Their {subject} ranged from {described(means[0])} to {described(means[-1])}."
    else:
        sentence = f"Their {subject} was {described(means[1])} and {described(means[0])}."
    if not gives_a_verdict:
        return [sentence]
    large_enough = {mean.group for mean in means if mean.n >= MIN_FOR_A_VERDICT}
    judged = [each for each in differences if {each.first, each.second} <= large_enough]
    if not judged:
        return [sentence, TOO_FEW]
    if len(means) > 2:
        return [sentence, _pairs_that_differ(judged, names)]
    (difference,) = judged
    gap, low, high = (factor * end for end in difference.estimate)
    if gap < 0:
        gap, low, high = -gap, -high, -low
    verdict = "is more than chance would explain" if difference.p <= ALPHA else "could be chance"
    interval = f" ({'paired ' if difference.paired else ''}95% interval {low:z.1f} to {high:z.1f})"
    return [sentence, f"The difference of {gap:.1f} {unit_of_difference} {verdict}{'' if np.isnan(low) else interval}."]


def _pairs_that_differ(differences: Sequence[Difference], names: GroupNames) -> str:
    opening = f"Of the {counted(len(differences), 'comparison')} that could be made"
    pairs = []
    for each in sorted(differences, key=lambda each: each.p):
        if each.p <= ALPHA:
            higher, lower = (each.first, each.second) if each.estimate.mean > 0 else (each.second, each.first)
            pairs.append(f"“{names[higher]}” above “{names[lower]}”")
    if not pairs:
        return f"{opening}, none shows more than chance would explain."
    shows = "shows" if len(pairs) == 1 else "show"
    return f"{opening}, {len(pairs)} {shows} more than chance would explain: {joined(pairs, MAX_GROUPS_NAMED)}."
