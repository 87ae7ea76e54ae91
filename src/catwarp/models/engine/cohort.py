"""Simulated participants, who sit the same protocol as people."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from catwarp.data.sequences.other_tasks import OtherTasks
from catwarp.design.design import Design
from catwarp.design.items.fresh_items import items_for
from catwarp.design.items.item_set import NONE, ItemSet
from catwarp.design.presentation.prompts import Prompts, prompts_by_stage
from catwarp.design.protocol import Block, Protocol, TrainingOutcome
from catwarp.design.randomness import order_seed
from catwarp.models.abilities import require_abilities, tasks_of
from catwarp.models.engine.other_tasks import to_answer_with, with_room_for_sorting
from catwarp.models.engine.remembering import Memory, RunWithMemory
from catwarp.models.engine.runs import PreparedModel, Runs, Values, by_whole_numbers, require_numbers, rows_of
from catwarp.models.engine.trial_loops import ToAnswer, answer_trials
from catwarp.models.model import Model

TRIALS_AT_ONCE = 1_500_000  # if everyone sat the longest session


class AnsweredBlock(NamedTuple):
    """An answer is its place among the phase's keys. Where a model gives none, it is NONE, and `p` is of categories."""

    block: Block  # its `feedback` is what each participant was told
    responses: np.ndarray  # (member, trial)
    p: np.ndarray  # (member, trial, answer)


@dataclass(frozen=True)
class CohortRun:
    """One cohort's way through a design."""

    design: Design
    seed: int
    participant_numbers: np.ndarray
    runs: Runs  # their learners; if they could not all sit together, only the last who did
    own_levels: np.ndarray | None  # if items are drawn: (participant, item, dimension)
    outcome: TrainingOutcome
    blocks: list[AnsweredBlock]
    labels: list[np.ndarray]  # of each block: its `feedback` as it was dealt, whether or not that was revealed

    @property
    def as_dealt(self) -> list[tuple[Block, np.ndarray]]:
        """Each block as a person's session would be given it, and the answers to it."""
        pairs = zip(self.blocks, self.labels, strict=True)
        return [(answered.block._replace(feedback=labels), answered.responses) for answered, labels in pairs]

    @property
    def final_test(self) -> list[AnsweredBlock]:
        """The blocks that follow all training. Everyone sits them."""
        stages = {stage.number for stage in self.design.schedule.final_tests}
        return [answered for answered in self.blocks if answered.block.stage in stages]

    def test_totals(self, n_groups: int = 1) -> np.ndarray:
        """Summed probabilities in the final test, as (group, item, category), for equal groups in order."""
        n_items = len(self.design.item_set)
        totals = np.zeros((n_groups * n_items, len(self.design.categories)))
        for block, _, p in self.final_test:
            cells = (block.items + n_items * self._group_of(block.members, n_groups)[:, None]).ravel()
            for k in range(p.shape[2]):
                totals[:, k] += np.bincount(cells, weights=p[:, :, k].ravel(), minlength=len(totals))
        return totals.reshape(n_groups, n_items, -1)

    def _group_of(self, members: np.ndarray, n_groups: int) -> np.ndarray:
        return members // (len(self.participant_numbers) // n_groups)

    def mean_grids(self, n_groups: int) -> np.ndarray:
        """The mean probability in the final test, as (group, item, category)."""
        return shares(self.test_totals(n_groups))

    def mean_grid(self) -> np.ndarray:
        return self.mean_grids(1)[0]

    def error_curves(self, n_groups: int) -> np.ndarray:
        """The mean of 1 − P(correct), as (group, training block). After the criterion, one counts as error-free."""
        totals = np.zeros((n_groups, self.design.schedule.max_training_blocks))
        blocks_done = np.zeros(len(self.participant_numbers), np.int64)
        for block, _, p in self.blocks:
            if block.phase.gives_feedback:
                cells = self._group_of(block.members, n_groups), blocks_done[block.members]
                np.add.at(totals, cells, 1 - block.accuracies(p))
                blocks_done[block.members] += 1
        return totals / (len(self.participant_numbers) // n_groups)


CohortSummary = Callable[[CohortRun, int], np.ndarray]  # with a row for each of so many groups


def run_cohort(
    design: Design, model: Model, seed: int, participants: Sequence[int] | np.ndarray, values: Values | None = None
) -> CohortRun:
    """Simulate the participants of this seed who have these numbers. Each one's trials are the same in any cohort."""
    run = _unchecked_run(design, model, seed, np.array(participants, np.int64), values or {})
    for answered in run.blocks:
        require_numbers(answered.p, model)
    return run


def run_task(
    design: Design, model: Model, seed: int, number: int, position: int, memory: Memory | None = None
) -> CohortRun:
    """Simulate one participant in the task that has this position among theirs, with any memory of earlier ones."""
    require_abilities(design, model)
    item_set, dealing_seed = items_for(design, seed, number), order_seed(seed, position)
    if memory:
        runs: Runs = RunWithMemory(model, design, item_set, memory, number)
    else:
        runs = Runs(_prepared(model, design, item_set), answer_trials, {})
    run = _sit_all(design, item_set, runs, dealing_seed, np.array([number], np.int64))
    for answered in run.blocks:
        require_numbers(answered.p, model)
    return replace(run, seed=seed)


def at_points(
    design: Design, model: Model, seed: int, n: int, values: Values, n_points: int, summary: CohortSummary
) -> np.ndarray:
    """A summary of the same `n` participants at each parameter point. It is NaN where the model fails."""
    example = _prepared(model, design, items_for(design, seed, 0))
    size = max(1, min(TRIALS_AT_ONCE // design.schedule.max_trials, 4 * example.runs_at_once) // n)
    found = []
    for points in np.array_split(np.arange(n_points), range(size, n_points, size)):
        own_values = rows_of(values, points.repeat(n))
        run = _unchecked_run(design, model, seed, np.tile(np.arange(n), len(points)), own_values)
        found.append(summary(run, len(points)))
    return np.concatenate(found)


def _unchecked_run(design: Design, model: Model, seed: int, numbers: np.ndarray, values: Values) -> CohortRun:
    parts = []
    for own_model, own_values, members in by_whole_numbers(model, values, len(numbers)):
        # A learner's arrays are made for its items, so participants with items of their own sit apart.
        for rows in np.arange(len(members))[:, None] if design.draws else [slice(None)]:
            of_these = rows_of(own_values, rows)
            parts.append((members[rows], _run_together(design, own_model, seed, numbers[members[rows]], of_these)))
    return parts[0][1] if len(parts) == 1 else _joined(parts, numbers)


def _prepared(model: Model, design: Design, item_set: ItemSet) -> PreparedModel:
    require_abilities(design, model)
    item_set, capacity = with_room_for_sorting(design, item_set, design.schedule.max_training_trials)
    return PreparedModel(model, design, item_set, capacity, tasks_of(design))


def _run_together(design: Design, model: Model, seed: int, numbers: np.ndarray, values: Values) -> CohortRun:
    item_set = items_for(design, seed, numbers[0])
    return _sit_all(design, item_set, Runs(_prepared(model, design, item_set), answer_trials, values), seed, numbers)


def _sit_all(design: Design, item_set: ItemSet, runs: Runs, seed: int, numbers: np.ndarray) -> CohortRun:
    protocol = Protocol(design, seed, numbers)
    prompts = prompts_by_stage(design)
    answered, labels = [], []
    for block in protocol.blocks():
        labels.append(block.feedback)
        answered.append(_sit(block, runs, prompts[block.stage], seed, numbers))
        protocol.answer(answered[-1].responses)
    own_levels = item_set.levels[None] if design.draws else None
    return CohortRun(design, seed, numbers, runs, own_levels, protocol.outcome, answered, labels)


def _sit(block: Block, runs: Runs, prompts: Prompts, seed: int, numbers: np.ndarray) -> AnsweredBlock:
    """The cohort answers one block, and learns what people who answered so would be told."""
    asks = block.phase.asks_category
    teaches_otherwise = prompts.wrong_teaches if asks else prompts.teaches_unanswered
    teaches_otherwise |= block.phase.task.label_is_in_question
    rows = np.full(len(numbers), NONE)
    rows[block.members] = np.arange(len(block.members))

    def on_every_trial(holds: bool) -> np.ndarray:
        return np.full(block.items.shape[1], int(holds))

    trials = ToAnswer(
        seeds=np.full(len(numbers), seed),
        participant_numbers=numbers,
        rows=rows,
        trials_done=block.trials_done,
        items=np.ascontiguousarray(block.items),
        labels=np.ascontiguousarray(block.feedback),
        samples=block.phase.models_sample,
        asks=on_every_trial(asks),
        tells_outcome=on_every_trial(prompts.tells_outcome),
        teaches_if_right=on_every_trial(prompts.right_teaches),
        teaches_otherwise=on_every_trial(teaches_otherwise),
        responses=np.empty(block.items.shape, np.int64),
        p=np.empty((*block.items.shape, len(prompts.design.categories))),
    )
    if block.queries is not None and block.completions is not None:
        return _infer(block, block.queries, block.completions, runs, trials, prompts.design)
    if block.phase.asks == "group":
        return _sort(block, runs, trials)
    # The runs were compiled for one class of trials, so a design with other tasks uses theirs in every block.
    runs.do(to_answer_with(OtherTasks.none(block.items.shape[1]), trials) if tasks_of(prompts.design) else trials)
    responses = trials.responses if asks else np.full_like(block.items, NONE)
    if block.phase.teaches and not teaches_otherwise:
        block = block._replace(feedback=prompts.told[responses, block.feedback])
    return AnsweredBlock(block, responses, trials.p)


def _infer(
    block: Block, queries: np.ndarray, on_screen: np.ndarray, runs: Runs, trials: ToAnswer, design: Design
) -> AnsweredBlock:
    # A learner gets the completions in the order of their levels, as in a replay, and not in that of the screen.
    places = np.argsort(design.item_set.levels[on_screen, queries[..., None]], axis=2)
    tasks = OtherTasks.none(block.items.shape[1])._replace(
        queries=queries,
        shown_labels=block.categories[block.items],
        completions=np.take_along_axis(on_screen, places, axis=2),
    )
    runs.do(answered := to_answer_with(tasks, trials))
    chosen = np.take_along_axis(places, answered.other_answers[..., None], axis=2)[..., 0]
    return AnsweredBlock(block, chosen, np.take_along_axis(answered.p_other, np.argsort(places, axis=2), axis=2))


def _sort(block: Block, runs: Runs, trials: ToAnswer) -> AnsweredBlock:
    tasks = OtherTasks.none(block.items.shape[1])
    tasks.n_groups[:] = block.phase.groups
    tasks.starts_sorting[0] = block.place == 0
    runs.do(answered := to_answer_with(tasks, trials))
    return AnsweredBlock(block, answered.other_answers, answered.p_other[..., : block.phase.groups].copy())


def _joined(parts: list[tuple[np.ndarray, CohortRun]], numbers: np.ndarray) -> CohortRun:
    """Join cohorts that were simulated apart. Each comes with the places of its participants in the whole."""
    order = np.argsort(np.concatenate([members for members, _ in parts]))
    runs = [run for _, run in parts]
    outcome = TrainingOutcome(
        *(np.concatenate(each)[order] for each in zip(*(run.outcome for run in runs), strict=True))
    )
    levels = [run.own_levels for run in runs if run.own_levels is not None]
    answered = [
        each._replace(block=each.block._replace(members=members[each.block.members]))
        for members, run in parts
        for each in run.blocks
    ]
    last = runs[-1]
    own_levels = np.concatenate(levels)[order] if levels else None
    labels = [each for run in runs for each in run.labels]
    return CohortRun(last.design, last.seed, numbers, last.runs, own_levels, outcome, answered, labels)


def mean_grid(design: Design, model: Model, seed: int, n: int) -> np.ndarray:
    """The mean probability in the final test of `n` simulated participants, as (item, category)."""
    return run_cohort(design, model, seed, range(n)).mean_grid()


def shares(totals: np.ndarray) -> np.ndarray:
    """Each row as proportions; NaN for an item that was not tested."""
    with np.errstate(invalid="ignore"):
        return totals / totals.sum(axis=-1, keepdims=True)
