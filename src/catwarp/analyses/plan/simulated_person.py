"""One simulated person's way through the tasks of a study's cell, without any files."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from catwarp.data.quality import broken_rules
from catwarp.data.sequences.carrying import remembered_in
from catwarp.data.sequences.sequence import TrialSequence
from catwarp.data.sequences.splitting import split_into_sequences
from catwarp.data.sequences.study_tasks import as_task, remembered_task
from catwarp.data.session_record import TaskRecord
from catwarp.design.presentation.prompts import prompts_by_stage
from catwarp.design.study.cells import Cell
from catwarp.design.study.study_file import Study
from catwarp.models.engine.cohort import CohortRun, run_task
from catwarp.models.engine.remembering import Memory
from catwarp.models.model import Model
from catwarp.models.simulated_tables import trial_table


class SimulatedPerson(NamedTuple):
    """Each list has an entry for each of the cell's tasks, in order."""

    sequences: list[TrialSequence]  # as reading a rehearsal's files would give them
    columns: list[dict[str, str | int]]  # the factors, order, position and session, as in `Data.participants`
    runs: list[CohortRun]
    excluded: str  # the rules that they broke in any task; empty if they stay


def simulate_tasks(study: Study, cell: Cell, models: Mapping[str, Model], seed: int, number: int) -> SimulatedPerson:
    """Simulate this seed's person of this number. `models` has their parameter values for each of their conditions."""
    sequences: dict[int, TrialSequence] = {}  # by position
    columns, runs = [], []
    broken: dict[str, str] = {}
    for task in cell.tasks:
        record = TaskRecord.of(study, cell, task)
        earlier = remembered_task(record, sequences) if record else None
        memory = Memory(remembered_in(task.design, earlier), earlier.seed) if earlier else None
        run = run_task(task.design, models[task.condition], study.seed_for(task, seed), number, task.position, memory)
        trials = trial_table(run).assign(condition=task.condition)
        (sequence,) = split_into_sequences(trials, {task.design.name: task.design})
        if study.exclude.one_key_share:
            trials["key"] = _keys_pressed(run)
        broken |= broken_rules(study.exclude, [sequence], trials, None)
        sequences[task.position] = as_task(sequence, record, sequences) if record and cell.order else sequence
        columns.append(record.columns if record else {})
        runs.append(run)
    return SimulatedPerson(list(sequences.values()), columns, runs, "; ".join(broken))


def _keys_pressed(run: CohortRun) -> np.ndarray:
    keys = {stage: np.array([*prompts.keys, ""], object) for stage, prompts in prompts_by_stage(run.design).items()}
    return np.concatenate([keys[block.stage][responses[0]] for block, responses, _ in run.blocks])
