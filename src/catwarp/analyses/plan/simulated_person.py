"""Simulated people's way through the tasks of a study's cell, without any files."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from catwarp.data.quality import broken_rules
from catwarp.data.sequences.carrying import remembered_in
from catwarp.data.sequences.sequence import TrialSequence
from catwarp.data.sequences.splitting import split_into_sequences
from catwarp.data.sequences.study_tasks import as_task, remembered_task
from catwarp.data.session_record import TaskRecord
from catwarp.design.presentation.prompts import prompts_by_stage
from catwarp.design.study.cells import Cell, Task
from catwarp.design.study.study_file import Study
from catwarp.models.engine.cohort import CohortRun, run_task
from catwarp.models.engine.remembering import Memory
from catwarp.models.model import Model
from catwarp.models.simulated_tables import participant_ids, trial_table


class SimulatedPerson(NamedTuple):
    """Each list has an entry for each of the cell's tasks, in order."""

    sequences: list[TrialSequence]  # as reading a rehearsal's files would give them
    runs: list[CohortRun]
    excluded: str  # the rules that they broke in any task; empty if they stay


class ToSimulate(NamedTuple):
    participant: str
    number: int  # which, with the seed, decides their trials
    models: Mapping[str, Model]  # with their parameter values, for each of their conditions


def simulate_tasks(study: Study, cell: Cell, models: Mapping[str, Model], seed: int, number: int) -> SimulatedPerson:
    """Simulate this seed's person of this number."""
    (participant,) = participant_ids(seed, np.array([number]))
    return simulate_people(study, cell, [ToSimulate(participant, number, models)], seed)[0]


def simulate_people(study: Study, cell: Cell, people: Sequence[ToSimulate], seed: int) -> list[SimulatedPerson]:
    """Simulate several people of one cell. A task's trials are read for all at once, which is twice as fast."""
    sequences: list[dict[int, TrialSequence]] = [{} for _ in people]  # by position
    broken: list[dict[str, str]] = [{} for _ in people]
    runs = []
    for task in cell.tasks:
        record = TaskRecord.of(study, cell, task)
        runs.append([_run(study, task, record, *each, seed) for each in zip(people, sequences, strict=True)])
        tables = [
            trial_table(run).assign(participant=person.participant, condition=task.condition)
            for person, run in zip(people, runs[-1], strict=True)
        ]
        trials = pd.concat(tables, ignore_index=True)
        if study.exclude.one_key_share:
            trials["key"] = np.concatenate([_keys_pressed(run) for run in runs[-1]])
        for place, sequence in enumerate(split_into_sequences(trials, {task.design.name: task.design})):
            broken[place] |= broken_rules(study.exclude, [sequence], trials, None)
            own = sequences[place]
            own[task.position] = as_task(sequence, record, own) if record and cell.order else sequence
    return [
        SimulatedPerson(list(own.values()), [each[place] for each in runs], "; ".join(broken[place]))
        for place, own in enumerate(sequences)
    ]


def _run(
    study: Study, task: Task, record: TaskRecord | None, who: ToSimulate, before: dict[int, TrialSequence], seed: int
) -> CohortRun:
    earlier = remembered_task(record, before) if record else None
    memory = Memory(remembered_in(task.design, earlier), earlier.seed) if earlier else None
    model = who.models[task.condition]
    return run_task(task.design, model, study.seed_for(task, seed), who.number, task.position, memory)


def _keys_pressed(run: CohortRun) -> np.ndarray:
    keys = {stage: np.array([*prompts.keys, ""], object) for stage, prompts in prompts_by_stage(run.design).items()}
    return np.concatenate([keys[block.stage][responses[0]] for block, responses, _ in run.blocks])
