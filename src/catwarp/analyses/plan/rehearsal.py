"""A whole study sat by a model, in the files that its booths will write."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from catwarp.analyses.plan.filling_in import answer_at, simulated_forms
from catwarp.analyses.plan.simulated_person import simulate_tasks
from catwarp.analyses.plan.study_population import StudyPopulation, Traits, study_population
from catwarp.arguments import with_shared_arguments
from catwarp.computing.workers import Workers
from catwarp.data.session_record import SessionRecord, StudyRecord, TaskRecord
from catwarp.design.items.item_set import NONE
from catwarp.design.materials import Materials, trials_of
from catwarp.design.phases.attention import attention_checks
from catwarp.design.presentation.prompts import prompts_by_stage
from catwarp.design.randomness import checked_seed
from catwarp.design.sitting import Score
from catwarp.design.study.cells import Task
from catwarp.design.study.study_file import Slot, Study, file_stem, load_study
from catwarp.errors import CatwarpError, warn
from catwarp.files.disk import PathLike, checksum
from catwarp.files.output import open_output
from catwarp.files.tables.writing import to_csv
from catwarp.models.engine.cohort import CohortRun
from catwarp.models.loading import ModelLike, load_model
from catwarp.models.model import Model
from catwarp.models.parameters import ByName
from catwarp.models.suitability import suitability_cautions
from catwarp.models.units import in_designs
from catwarp.wording import counted

MAX_ATTEMPTS = 10  # at one place of the roster
MAX_TRIALS = 10_000_000
FOR_FORMS = 1  # keeps their random numbers apart from those of the parameters


@dataclass(frozen=True)
class Rehearsal:
    """What `simulate_study` returns. All of it is simulated, and the column `source` names the model.

    Attributes:
        path: The folder with the sessions.
        model: The model that sat them.
        seed: Gives the same rehearsal again.
        participants: A row for each person and task, with the `cell`, the true values, any `effect` that is in them,
            and why the person is `excluded`.
    """

    path: Path
    model: Model
    seed: int
    participants: pd.DataFrame


class Plan(NamedTuple):
    study: Study
    study_file: str
    population: StudyPopulation
    seed: int


class SimulatedSession(NamedTuple):
    stem: str  # of its two files
    table: str
    record: str
    summary: dict[str, Any]


@with_shared_arguments
def simulate_study(
    study: PathLike,
    model: ModelLike,
    parameters: ByName | None = None,
    *,
    out: PathLike,
    vary: ByName | None = None,
    effects: ByName | None = None,
    pilot: PathLike | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Rehearsal:
    """Fill a study's roster with a model's participants, so that the analysis can be written before anyone is run.

    They differ in each parameter that the model fits by default. They pass every check, answer other questions at
    random, and earn the points and the bonus of their trials.

    Args:
        study: The study file.
        parameters: Values that everyone has, such as `{"c": 5}`.
        out: The folder for the sessions. It must be apart from the study's own data.
        vary: For a study, the range from which each participant gets their own value, such as c=8:20. Other free
            parameters vary round their defaults. In Python, give a dict such as `{"c": (8, 20)}`.
        seed: The same seed gives the same sessions. Without it, a fresh one is drawn and recorded.

    Returns:
        The table `participants`, with the `path` and the `seed`.

    Example:
        >>> study = catwarp.new_study("study.toml")
        >>> rehearsal = catwarp.simulate_study(study, "gcm-isw", vary={"c": (8, 20)}, seed=1, out="rehearsal")
        >>> int((rehearsal.participants["excluded"] == "").sum())
        80
    """
    loaded = load_study(study)
    model = load_model(model, parameters)
    plan = Plan(loaded, Path(study).name, study_population(loaded, model, vary, effects, pilot), checked_seed(seed))
    _check(loaded, Path(out))
    warn(suitability_cautions(in_designs(loaded.designs), model))
    slots = [slot for booth in loaded.booths for slot in loaded.roster(booth)]
    summaries = []
    n_unfilled = 0
    with open_output(out, "simulate", "participants.csv", reads=[pilot]) as output:
        tasks = [(plan, slot, place) for place, slot in enumerate(slots)]
        for sessions in Workers(jobs, scheduler).map(_fill, tasks, "Simulating"):
            for session in sessions:
                output.text(f"{session.stem}.csv", session.table)
                output.text(f"{session.stem}.json", session.record)
                summaries.append(session.summary)
            n_unfilled += bool(sessions[-1].summary["excluded"])
        participants = pd.DataFrame(summaries)
        output.table("participants.csv", participants)
        output.publish()
    if n_unfilled:
        warn([_unfilled_places(n_unfilled, model, participants)])
    return Rehearsal(output.folder, model, plan.seed, participants)


def _check(study: Study, out: Path) -> None:
    real, rehearsed = study.data_folder.resolve(), out.resolve()
    if rehearsed.is_relative_to(real) or real.is_relative_to(rehearsed):
        raise CatwarpError(
            f"In {out}, simulated sessions would be read together with the real ones in {study.data_folder}. Give --out"
            " a folder beside that, such as rehearsal."
        )
    longest = max(sum(task.design.schedule.max_trials for task in cell.tasks) for cell in study.cells)
    if study.participants * longest > MAX_TRIALS:
        raise CatwarpError(f"This rehearsal could pass the limit of {MAX_TRIALS:,} trials. Lower `participants`.")


def _unfilled_places(n_unfilled: int, model: Model, participants: pd.DataFrame) -> str:
    reason = participants["excluded"][participants["excluded"] != ""].mode()[0]
    return (
        f"The roster has {counted(n_unfilled, 'empty place')}, where {MAX_ATTEMPTS} participants of {model.name} in a"
        f" row were excluded, mostly for “{reason}”. Choose other parameters or another model."
    )


def _fill(plan: Plan, slot: Slot, place: int) -> list[SimulatedSession]:
    """Simulate people for one place of the roster. As in the lab, whoever breaks a rule is replaced."""
    sessions: list[SimulatedSession] = []
    for attempt in range(MAX_ATTEMPTS):
        sessions += _sessions_of(plan, slot, attempt, number=place * MAX_ATTEMPTS + attempt)
        if not sessions[-1].summary["excluded"]:
            break
    return sessions


def _sessions_of(plan: Plan, slot: Slot, attempt: int, number: int) -> Iterator[SimulatedSession]:
    """One person's files, and a row about them, for each of their tasks."""
    population = plan.population
    traits = population.someone(plan.seed, number)
    models = population.models(slot.cell, traits)
    person = simulate_tasks(plan.study, slot.cell, models, plan.seed, number)
    questions = [question for effect in population.effects for question in effect.questions]
    answers = {question.name: answer_at(question, traits.in_questions[question.name]) for question in questions}
    for task, run in zip(slot.cell.tasks, person.runs, strict=True):
        record, table = _files(plan, slot, slot.participant(attempt), traits, task, run)
        summary = {
            "participant": record.participant,
            "source": record.source,
            "condition": record.condition,
            **(record.task.columns if record.task else {}),
            **answers,
            "booth": slot.booth,
            "cell": slot.cell.name,
            "blocks": record.blocks,
            "reached_criterion": record.reached_criterion,
            "excluded": person.excluded,
            **({"effect": "; ".join(record.effects)} if population.effects else {}),
            **population.true_values(task, models[task.condition]),
        }
        stem = f"{slot.booth}/{file_stem(record.participant, task.position)}"
        yield SimulatedSession(stem, table, record.as_json(), summary)


def _files(
    plan: Plan, slot: Slot, participant: str, traits: Traits, task: Task, run: CohortRun
) -> tuple[SessionRecord, str]:
    """A task's record, and its trial table as text."""
    design, model, number = task.design, run.runs.model, traits.number
    materials = Materials(design, run.seed, number, task.position)
    record = SessionRecord.new(
        design,
        participant=participant,
        source=model.name,
        condition=task.condition,
        study=StudyRecord.of(plan.study, plan.study_file, slot),
        seed=run.seed,
        status="finished",
        runs=[],
        parameters={name: np.asarray(value).tolist() for name, value in model.all_values(design).items()},
        varied=plan.population.baselines[task.condition].varied,
    )
    if effects := plan.population.effects_in(slot.cell, task):
        record.effects = {str(effect): effect.parameter for effect in effects}
    if place := TaskRecord.of(plan.study, slot.cell, task):
        record.task = place
    rows = _sit(run, materials, record)
    table = to_csv(rows)
    record.trials = len(rows)
    record.sha256 = checksum(table.encode())
    record.note_outcome(design, run.outcome)
    if forms := simulated_forms(
        design, traits.in_questions, np.random.default_rng([record.order_seed, number, FOR_FORMS])
    ):
        record.forms = forms
    if materials.word_of_cue:
        record.words = materials.word_of_cue
    return record, table


def _sit(run: CohortRun, materials: Materials, record: SessionRecord) -> pd.DataFrame:
    """Give the model's answers as a person's. That notes the checks and the score, and returns the trial table.

    The table has all the columns of a real session, and those of times are empty.
    """
    design = run.design
    prompts = prompts_by_stage(design)
    checks = {number: attention_checks(own.stage, own.keys, record.order_seed) for number, own in prompts.items()}
    who: dict[str, Any] = {
        "participant": record.participant,
        "source": record.source,
        "condition": record.condition,
        "run": 1,
    }
    score = Score(design)
    rows: list[dict[str, object]] = []
    for block, choices in run.as_dealt:
        own, task = prompts[block.stage], block.phase.task
        for trial, choice in zip(trials_of(block), choices[0].tolist(), strict=True):
            if digit := checks[block.stage].get(trial.place_in_stage):
                record.note_attention_check(trial.number, digit, digit)
            score.add(trial, choice)
            cells = who | task.cells(design, trial, choice) | task.feedback_cells(own, trial, choice)
            rows.append(materials.row(trial, key=None if choice == NONE else own.keys[choice], **cells))
    record.note_score(score)
    return pd.DataFrame(rows, dtype=object)
