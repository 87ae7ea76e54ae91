"""Whether a participant did the task, and whether their trials are as the design says."""

from itertools import pairwise

import numpy as np

from catwarp.data.sequences import TrialSequence
from catwarp.data.table_files import ParticipantCopy
from catwarp.design.phases import Criterion
from catwarp.design.schedule import Stage
from catwarp.design.study_file import ExclusionRules

MIN_TRIALS_ON_ONE_KEY = 16  # fewer are no evidence


def reached_criterion(sequence: TrialSequence) -> bool | None:
    """None if the design has no criterion, if there are no responses, or if the data stop before that was settled."""
    if not sequence.answered.any():
        return None
    verdicts = [
        _reached_in(sequence, stage, stage.phase.criterion)
        for stage in sequence.design.schedule.stages
        if stage.phase.criterion
    ]
    if False in verdicts:
        return False
    if None in verdicts or not verdicts:
        return None
    return True


def _reached_in(sequence: TrialSequence, stage: Stage, criterion: Criterion) -> bool | None:
    in_stage = sequence.in_training
    if len(sequence.design.schedule.training) > 1:  # otherwise, a table's own numbering of stages does not matter
        in_stage = in_stage & (sequence.stages == stage.number)
    _, block, sizes = np.unique(sequence.blocks[in_stage], return_inverse=True, return_counts=True)
    n_correct = np.bincount(block, weights=sequence.correct[in_stage] == 1, minlength=len(sizes))
    good_blocks = 0
    for accuracy in n_correct / np.maximum(sizes, stage.block_length):  # a part block is not a good one
        good_blocks = criterion.good_blocks(good_blocks, accuracy)
        if good_blocks >= criterion.blocks:
            return True
    went_on = in_stage.any() and not in_stage[-1]
    if went_on or in_stage.sum() >= stage.max_trials:
        return False
    return None


def broken_rules(rules: ExclusionRules, sequence: TrialSequence) -> dict[str, str]:
    """The name of each broken rule, with the evidence."""
    broken = {}
    if rules.missed_criterion and reached_criterion(sequence) is False:
        broken["missed criterion"] = f"not reached in {sequence.training_blocks} blocks"
    times = sequence.rt[~np.isnan(sequence.rt)]
    if rules.fast_share is not None and len(times):
        fast_share = np.mean(times < rules.fast_rt)
        if fast_share > rules.fast_share:
            broken["fast responses"] = f"{fast_share:.0%} under {rules.fast_rt:g} s"
    for part, in_part in ("training", sequence.in_training), ("test", ~sequence.in_training):
        counts = np.bincount(sequence.responses[in_part & sequence.answered])
        if rules.one_key_share is not None and counts.sum() >= MIN_TRIALS_ON_ONE_KEY:
            share = counts.max() / counts.sum()
            if share >= rules.one_key_share:
                broken["one key"] = f"{share:.0%} of {part} responses are {sequence.design.categories[counts.argmax()]}"
    return broken


def doubts(copy: ParticipantCopy, trial_numbers: np.ndarray) -> list[str]:
    """What could make a result wrong without making the table unreadable."""
    sequence = copy.sequence
    session = copy.file.session
    name = copy.file.path.name
    n_trials = len(sequence.items)
    found = []
    if session and not session.complete:
        found.append(f"{sequence.participant} did not finish; their {n_trials} trials are included.")
    elif session and session.trials not in (None, n_trials):
        found.append(f"{name} has {n_trials} trials, but its session had {session.trials}.")
    if _has_gaps_before_training_ends(sequence, trial_numbers):
        found.append(f"{name}: trial numbers have gaps, so a model sees less than the participant did.")
    if _returns_to_training_too_often(sequence):
        found.append(f"{name}: {sequence.participant} goes back from test to training. Are these several people?")
    if len(sequence.item_set.trained) and not sequence.had_feedback.any():
        found.append(f"{name}: there are participants without any feedback, from whose trials a model learns nothing.")
    if _has_unexpected_feedback(sequence):
        found.append(
            f"{name}: some feedback differs from the categories of {sequence.design.name}. Is that the design?"
        )
    return found


def _has_gaps_before_training_ends(sequence: TrialSequence, trial_numbers: np.ndarray) -> bool:
    if not sequence.in_training.any():
        return False
    last = np.flatnonzero(sequence.in_training)[-1]
    return trial_numbers[last] > last + 1


def _returns_to_training_too_often(sequence: TrialSequence) -> bool:
    in_design = sum(later.teaches and not earlier.teaches for earlier, later in pairwise(sequence.design.phases))
    in_data = np.sum(sequence.in_training[1:] & ~sequence.in_training[:-1])
    return bool(in_data > in_design)


def _has_unexpected_feedback(sequence: TrialSequence) -> bool:
    if sequence.item_set.feedback_chances is not None:
        return False
    differs = sequence.feedback != sequence.item_set.categories[sequence.items]
    return bool(differs[sequence.had_feedback].any())
