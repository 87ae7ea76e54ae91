"""Simulated participants, who sit the same protocol as people."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from catwarp.design.design import Design
from catwarp.design.fresh_items import items_for
from catwarp.design.items import NONE
from catwarp.design.prompts import Prompts
from catwarp.design.protocol import Block, Outcome, Protocol
from catwarp.design.randomness import RESPONSES, sampled
from catwarp.models.cohort import Cohort
from catwarp.models.model import Model
from catwarp.models.responding import only_the_best


class AnsweredBlock(NamedTuple):
    block: Block  # its `feedback` is what each participant was told
    responses: np.ndarray  # (member, trial); NONE where the phase asks for no category
    p: np.ndarray  # (member, trial, category)


@dataclass(frozen=True)
class CohortRun:
    """One cohort's way through a design."""

    design: Design
    seed: int
    participant_numbers: np.ndarray
    cohort: Cohort  # if items are drawn, only the last participant's
    own_levels: np.ndarray | None  # if items are drawn: (participant, item, dimension)
    outcome: Outcome
    blocks: list[AnsweredBlock]

    @property
    def final_test(self) -> list[AnsweredBlock]:
        """The blocks that follow all training. Everyone sits them."""
        stages = {stage.number for stage in self.design.schedule.final_tests}
        return [answered for answered in self.blocks if answered.block.stage in stages]

    def test_totals(self) -> np.ndarray:
        """(item, category): summed probabilities in the final test."""
        n_items = len(self.design.item_set)
        totals = np.zeros((n_items, len(self.design.categories)))
        for block, _, p in self.final_test:
            for k in range(p.shape[2]):
                totals[:, k] += np.bincount(block.items.ravel(), weights=p[:, :, k].ravel(), minlength=n_items)
        return totals

    def test_counts(self) -> np.ndarray:
        """(participant, item, category): responses in the final test."""
        counts = np.zeros((len(self.participant_numbers), len(self.design.item_set), len(self.design.categories)))
        for block, responses, _ in self.final_test:
            np.add.at(counts, (block.members[:, None], block.items, responses), 1)
        return counts

    def mean_grid(self) -> np.ndarray:
        """(item, category): the mean probability in the final test."""
        return shares(self.test_totals())

    def mean_errors(self) -> np.ndarray:
        """For each training block, the mean of 1 − P(correct). Whoever has reached criterion counts as error-free."""
        totals = np.zeros(self.design.schedule.max_training_blocks)
        blocks_done = np.zeros(len(self.participant_numbers), np.int64)
        for block, _, p in self.blocks:
            if block.phase.gives_feedback:
                errors = 1 - block.accuracies(p)
                totals += np.bincount(blocks_done[block.members], weights=errors, minlength=len(totals))
                blocks_done[block.members] += 1
        return totals / len(self.participant_numbers)


def new_cohort(design: Design, model: Model, seed: int, participant_numbers: np.ndarray) -> Cohort:
    """If items are drawn, it is for one participant."""
    item_set = items_for(design, seed, participant_numbers[0])
    return Cohort(model, design, item_set, seed, participant_numbers, capacity=design.schedule.max_training_trials)


def run_cohort(design: Design, model: Model, seed: int, participants: range) -> CohortRun:
    """`participants` says which of this seed's to run. Each one's trials are the same in any cohort."""
    if design.draws:
        return _run_one_by_one(design, model, seed, participants)
    return _run_together(design, model, seed, np.arange(participants.start, participants.stop))


def _run_together(design: Design, model: Model, seed: int, participant_numbers: np.ndarray) -> CohortRun:
    cohort = new_cohort(design, model, seed, participant_numbers)
    protocol = Protocol(design, seed, participant_numbers)
    prompts = {stage.number: Prompts(design, stage) for stage in design.schedule.stages}
    answered = []
    for block in protocol.blocks():
        answered.append(_sit(block, cohort, prompts[block.stage], seed))
        protocol.answer(answered[-1].responses)
    return CohortRun(design, seed, participant_numbers, cohort, None, protocol.outcome, answered)


def _sit(block: Block, cohort: Cohort, prompts: Prompts, seed: int) -> AnsweredBlock:
    """The cohort answers one block, and learns what people who answered so would be told."""
    if not block.phase.asks_category:
        told = prompts.told[NONE][block.feedback]
        p = cohort.probabilities(block.members, block.trials_done, block.items, told)
        return AnsweredBlock(block._replace(feedback=told), np.full_like(block.items, NONE), p)
    if prompts.right_teaches != prompts.wrong_teaches:
        return _sit_trial_by_trial(block, cohort, prompts, seed)
    told = prompts.told[0][block.feedback]  # the same after any response, so the whole block can be learned first
    p = cohort.probabilities(block.members, block.trials_done, block.items, told)
    return AnsweredBlock(block._replace(feedback=told), _responses(p, block, cohort, seed), p)


def _sit_trial_by_trial(block: Block, cohort: Cohort, prompts: Prompts, seed: int) -> AnsweredBlock:
    """A learner judges and learns in one call. So a twin answers first, to find out what it will be told."""
    responses = np.empty_like(block.items)
    told = np.empty_like(block.items)
    p = np.empty((*block.items.shape, len(cohort.design.categories)))
    for place in range(block.items.shape[1]):
        now = np.s_[:, place : place + 1]
        trial = block._replace(trials_done=block.trials_done + place, items=block.items[now].copy())
        nothing = np.full_like(trial.items, NONE)
        foreseen = cohort.twin().probabilities(trial.members, trial.trials_done, trial.items, nothing)
        responses[now] = _responses(foreseen, trial, cohort, seed)
        told[now] = prompts.told[responses[now], block.feedback[now]]
        p[now] = cohort.probabilities(trial.members, trial.trials_done, trial.items, told[now].copy())
    return AnsweredBlock(block._replace(feedback=told), responses, p)


def _responses(p: np.ndarray, block: Block, cohort: Cohort, seed: int) -> np.ndarray:
    chances = p if block.phase.models_sample else only_the_best(p)
    return sampled(chances, seed, RESPONSES, cohort.participant_numbers[block.members], block.trials_done)


def _run_one_by_one(design: Design, model: Model, seed: int, participants: range) -> CohortRun:
    """A learner tabulates the distances between its items, so participants with their own items cannot share one."""
    levels, outcomes, answered = [], [], []
    for member, number in enumerate(participants):
        run = _run_together(design, model, seed, np.array([number]))
        levels.append(run.cohort.item_set.levels)
        outcomes.append(run.outcome)
        answered += [each._replace(block=each.block._replace(members=np.array([member]))) for each in run.blocks]
    outcome = Outcome(*(np.concatenate(part) for part in zip(*outcomes, strict=True)))
    return CohortRun(design, seed, np.array(participants), run.cohort, np.array(levels), outcome, answered)


def mean_grid(design: Design, model: Model, seed: int, n: int) -> np.ndarray:
    """(item, category): the mean probability in the final test of `n` participants."""
    return run_cohort(design, model, seed, range(n)).mean_grid()


def shares(totals: np.ndarray) -> np.ndarray:
    """Each row as proportions; NaN for an item that was not tested."""
    with np.errstate(invalid="ignore"):
        return totals / totals.sum(axis=-1, keepdims=True)
