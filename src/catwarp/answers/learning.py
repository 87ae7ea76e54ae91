"""How well a lab's participants learned, and whether its groups differ in that."""

from collections.abc import Sequence

import numpy as np

from catwarp.analysis.bootstrap import MIN_TO_RESAMPLE
from catwarp.analysis.conditions import BLOCKS, TEST_ACCURACY, Conditions, Mean
from catwarp.analysis.groups import GroupNames
from catwarp.analysis.learning import Learning
from catwarp.analysis.summary import GroupSummary
from catwarp.plumbing.wording import counted, joined, percent

MAX_GROUPS_NAMED = 3
MANY_TIMEOUTS = 0.1  # with more, accuracy is no longer compared with chance
SWAPPED = "Check whether the responses or the categories were swapped."


def how_one_group_did(group: GroupSummary, conditions: Conditions) -> list[str]:
    sentences = _accuracy(group.learning) + _criterion(group.learning) if group.learning else []
    for mean in conditions.means_of(TEST_ACCURACY):
        sentences.append(
            f"In the final test, accuracy on the items that have a category was {percent(mean.estimate.mean)}."
        )
        samples_in_test = any(stage.phase.models_sample for stage in group.info.design.schedule.final_tests)
        if group.learning and group.info.may_give_best_answers and samples_in_test:
            sentences.append("That can be lower, because a simulated model gives its best answer only in training.")
    return sentences


def _accuracy(learning: Learning) -> list[str]:
    first = learning.people.mean[0]
    last = learning.last_block.mean
    if np.isnan(last):
        return []
    if len(learning.people.mean) == 1 or np.isnan(first):
        accuracy = f"Accuracy at the end of training was {percent(last)}"
    else:
        accuracy = f"Accuracy was {percent(first)} in their first block of training and {percent(last)} in their last"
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
    """NaN if the data say only right and wrong."""
    return 1 / (len(learning.group.design.categories) or np.nan)


def _is_far_below_chance(learning: Learning) -> bool:
    return bool(learning.last_block.mean < _chance(learning) / 2)


def _may_be_guessing(learning: Learning) -> bool:
    """One participant has no interval, so their own accuracy decides."""
    lowest = np.fmin(learning.last_block.low, learning.last_block.mean)
    return bool(lowest <= _chance(learning)) and not _is_far_below_chance(learning)


def _criterion(learning: Learning) -> list[str]:
    blocks = learning.blocks_to_criterion
    if blocks is None or not blocks.reached + blocks.missed:
        return []
    if not blocks.reached:
        return ["Nobody reached the criterion."]
    if blocks.participants == 1:
        return [f"They reached the criterion, and trained for {counted(blocks.median, 'block')}."]
    return [
        f"The criterion was reached by {blocks.reached} of {blocks.participants}, who trained for a median of"
        f" {counted(blocks.median, 'block')}."
    ]


def groups_compared(groups: Sequence[GroupSummary], conditions: Conditions, names: GroupNames) -> list[str]:
    curves = [group.learning for group in groups if group.learning]
    sentences = _leading_measure(conditions, names)
    chances = sorted({1 / len(group.info.design.categories) for group in groups if group.info.design.categories})
    if len(chances) > 1:
        sentences.append(
            f"The groups had different numbers of categories, so guessing alone gives them {percent(chances[0])} to"
            f" {percent(chances[-1])}."
        )
    if missed := sum(curve.blocks_to_criterion.missed for curve in curves if curve.blocks_to_criterion):
        sentences.append(f"In all, {missed:,} did not reach the criterion.")
    in_time = [curve for curve in curves if curve.timed_out <= MANY_TIMEOUTS]
    if slow := [f"“{names[curve.group]}”" for curve in curves if curve.timed_out > MANY_TIMEOUTS]:
        sentences.append(f"In {joined(slow, MAX_GROUPS_NAMED)}, over {percent(MANY_TIMEOUTS)} of training timed out.")
    if guessing := [f"“{names[curve.group]}”" for curve in in_time if _may_be_guessing(curve)]:
        sentences.append(f"In {joined(guessing, MAX_GROUPS_NAMED)}, the last block was not clearly above chance.")
    if below := [f"“{names[curve.group]}”" for curve in in_time if _is_far_below_chance(curve)]:
        sentences += [f"In {joined(below, MAX_GROUPS_NAMED)}, the last block was far below chance.", SWAPPED]
    return sentences


def _leading_measure(conditions: Conditions, names: GroupNames) -> list[str]:
    measure = conditions.leading_measure
    means = sorted(conditions.means_of(measure), key=lambda mean: mean.estimate.mean)
    if len(means) < 2:
        return []
    if measure == BLOCKS:
        subject, factor, unit, unit_of_difference = "mean length of training", 1, " blocks", "blocks"
    else:
        subject, factor, unit, unit_of_difference = measure, 100, "%", "percentage points"

    def described(mean: Mean) -> str:
        return f"{factor * mean.estimate.mean:.1f}{unit} in “{names[mean.group]}”"

    if len(names) > 2:
        return [f"Their {subject} ranged from {described(means[0])} to {described(means[-1])}."]
    sentences = [f"Their {subject} was {described(means[1])} and {described(means[0])}."]
    if min(mean.n for mean in means) < MIN_TO_RESAMPLE:
        return [
            *sentences,
            f"With fewer than {MIN_TO_RESAMPLE} in a group, there are too few to say whether they differ.",
        ]
    (difference,) = [each for each in conditions.differences if each.measure == measure]
    gap, low, high = (factor * end for end in difference.estimate)
    if gap < 0:
        gap, low, high = -gap, -high, -low
    verdict = "is more than chance would explain" if low > 0 else "could be chance"
    interval = f"{'paired ' if difference.paired else ''}95% interval {low:z.1f} to {high:z.1f}"
    return [*sentences, f"The difference of {gap:.1f} {unit_of_difference} {verdict} ({interval})."]
