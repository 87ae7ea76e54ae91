"""The one protocol: which block comes next, and when training ends.

It advances a cohort a block at a time and asks it to answer. A person is a cohort of one.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from catwarp.design.design import Design
from catwarp.design.design_parts import Criterion, Phase
from catwarp.design.randomness import FEEDBACK, ORDER, sampled, shuffled


class Block(NamedTuple):
    """Arrays have a row for each participant who is still in this phase. Categories are indices; -1 is none."""

    stage: int
    phase: Phase
    place: int  # within this stage, from 0
    members: np.ndarray  # positions in the cohort
    number: np.ndarray  # counted through all phases of this kind, from 1
    trials_done: np.ndarray
    items: np.ndarray
    feedback: np.ndarray


class Outcome(NamedTuple):
    blocks: np.ndarray  # of training
    reached_criterion: np.ndarray  # every criterion that the design has


def run_protocol(design: Design, seed: int, cohort: np.ndarray, answer: Callable[[Block], np.ndarray]) -> Outcome:
    """`cohort` numbers each participant's random stream. `answer` returns a response for each item."""
    trials_done = np.zeros(len(cohort), np.int64)
    blocks_done = {kind: np.zeros(len(cohort), np.int64) for kind in ("training", "test")}
    reached = np.ones(len(cohort), bool)
    for stage, (phase, pool) in enumerate(zip(design.phases, design.pools, strict=True), start=1):
        members, good_blocks = np.arange(len(cohort)), np.zeros(len(cohort), np.int64)
        for place in range(phase.blocks):
            streams, done = cohort[members], trials_done[members]
            items = shuffled(pool, phase.shuffles, seed, ORDER, streams, done)
            categories = design.item_categories[items]
            if phase.kind == "test":
                feedback = np.full_like(items, -1)
            elif design.feedback_chances is None:
                feedback = categories
            else:
                feedback = sampled(design.feedback_chances[items], seed, FEEDBACK, streams, done)
            blocks_done[phase.kind][members] += 1
            number = blocks_done[phase.kind][members]
            responses = answer(Block(stage, phase, place, members, number, done, items, feedback))
            trials_done[members] += items.shape[1]
            if criterion := phase.criterion:
                good_blocks = count_good_blocks(criterion, good_blocks, (responses == categories).mean(axis=1))
                staying = good_blocks < criterion.blocks
                members, good_blocks = members[staying], good_blocks[staying]
                if not len(members):
                    break
        if phase.criterion:
            reached[members] = False
    return Outcome(blocks_done["training"], reached)


def count_good_blocks(criterion: Criterion, so_far: np.ndarray, accuracy: np.ndarray) -> np.ndarray:
    """The blocks that count towards the criterion, after one more with this accuracy."""
    good = accuracy >= criterion.accuracy - 1e-12
    return (so_far + 1) * good if criterion.consecutive else so_far + good
