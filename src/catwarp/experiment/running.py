"""Starts or resumes a session. Every check comes before the window opens."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from catwarp.arguments import with_shared_arguments
from catwarp.data.reading.misread_designs import as_misread, was_misread
from catwarp.data.reading.record_files import read_session_record
from catwarp.data.records import PRACTICE, now, software
from catwarp.data.session_record import RunRecord, SessionRecord, StudyRecord, TaskRecord
from catwarp.design.design import Design, require_items
from catwarp.design.design_file import DesignLike, load_design
from catwarp.design.materials import Materials
from catwarp.design.phases.dealing import compile_dealing
from catwarp.design.presentation.prompt_checks import check_prompts
from catwarp.design.presentation.stimulus_range import checksum_of_images
from catwarp.design.randomness import checked_seed
from catwarp.design.study.counterbalancing import counterbalanced
from catwarp.design.study.sessions import Window
from catwarp.errors import CatwarpError, warn
from catwarp.experiment import machine
from catwarp.experiment.endings import recorded_ending
from catwarp.experiment.lab.calibration import calibrated_screen
from catwarp.experiment.markers.sending import Markers, MarkersTo, open_markers
from catwarp.experiment.resuming import sitting_so_far
from catwarp.experiment.screen import Screen
from catwarp.experiment.session import Session
from catwarp.experiment.session_files import SessionFiles, checked_id, sole_writer, table_of
from catwarp.files.disk import PathLike, writable_folder

OpenScreen = Callable[[Design], AbstractContextManager[Screen]]


@dataclass(frozen=True)
class SessionResult:
    """How a session ended.

    Attributes:
        path: Its trial table. After several tasks, it is that of the last.
        status: finished, quit, terminated, declined or screened out.
        trials: How many trials the table holds.
        next_session: In a study with several sessions, a sentence on when this person is to come back, or why not.
    """

    path: Path
    status: str
    trials: int
    next_session: str = ""


class InStudy(NamedTuple):
    """What a session needs to know if it is one of a person's tasks, or its condition has factors."""

    task: TaskRecord
    consented: str  # when, in an earlier task
    window_to_return: Callable[[], Window | None]  # to be asked once the task has ended


@with_shared_arguments
def run_session(
    design: DesignLike,
    participant: str,
    data: PathLike,
    *,
    screen_width_cm: float | None = None,
    seed: int | None = None,
    resume: bool = False,
    keys: Sequence[str] = (),
    features: Sequence[str] = (),
    practice: bool = False,
    robot: bool = False,
    screen: int | None = None,
    markers: MarkersTo = None,
) -> SessionResult:
    """Run one person in a PsychoPy window.

    Args:
        design: A design, its name or its path.
        participant: The participant's ID.
        data: The folder for the session's table and record.
        seed: Decides the order of trials. Without it, a fresh one is drawn and recorded.
        resume: Continue this participant's interrupted session.
        keys: The key for each category, such as b,a, if not the design's own.
        features: The feature that shows each dimension, if not the design's own.

    Returns:
        The `path` of the trial table, the session's `status`, and its number of `trials`.

    Example:
        >>> catwarp.run_session("aha-goldstone-1", "P01", "data").status
        'finished'
    """
    design = counterbalanced(require_items(load_design(design)), keys, features)
    open_screen = calibrated_screen(screen_width_cm, screen)
    if practice:
        folder, source = Path(data) / PRACTICE, PRACTICE
    else:
        folder, source = Path(data), "robot" if robot else "human"
    return conduct(design, participant, folder, open_screen, source, seed=seed, resume=resume, markers=markers)


def conduct(
    design: Design,
    participant: str,
    folder: Path,
    open_screen: OpenScreen,
    source: str,
    *,
    seed: int | None = None,
    resume: bool = False,
    condition: str | None = None,
    study: StudyRecord | None = None,
    in_study: InStudy | None = None,
    markers: MarkersTo = None,
) -> SessionResult:
    """Run a session on any screen. `source`, `condition`, `study` and the task go into the record of a new one."""
    images = checksum_of_images(design)
    if not resume:
        check_prompts(design)
    participant = checked_id(participant)
    table = table_of(participant, writable_folder(folder), in_study.task.position if in_study else 1)
    with sole_writer(table):
        if resume:
            record = _record_to_resume(table, seed)
            design = _design_to_resume(record, table, design, images)
            files = SessionFiles(table, design, record)
            files.load()
        else:
            if table.exists() or table.with_suffix(".json").exists():
                raise CatwarpError(f"{table} exists. Use another ID, or add --resume to continue that session.")
            record = SessionRecord.new(
                design,
                participant=participant,
                condition=condition or design.name,
                source=source,
                seed=checked_seed(seed),
                status="running",
                complete=False,
                runs=[],
                images=images,
            )
            if study:
                record.study = study
            if in_study:
                record.task = in_study.task
            if in_study and in_study.consented:
                record.consented = in_study.consented
            files = SessionFiles(table, design, record)
        materials = Materials(design, record.seed, position=record.position)
        if materials.word_of_cue:
            record.words = materials.word_of_cue
        compile_dealing(design)
        sitting = sitting_so_far(materials, files)
        window_to_return = in_study.window_to_return if in_study else lambda: None
        with open_markers(design, markers) as devices, open_screen(design) as screen:
            ran_through = _run(Session(materials, sitting, files, screen, devices, window_to_return))
    # A stop on the last screens leaves this task finished, but must keep the next from starting.
    status = "quit" if record.has_ended and record.goes_on and not ran_through else record.status
    return SessionResult(table, status, len(files.rows))


def _run(session: Session) -> bool:
    """Whether nothing stopped it."""
    _begin_run(session.files, session.screen, session.markers)
    with recorded_ending(session.files):
        try:
            session.run()
        finally:  # a session that is stopped has last markers too
            session.markers.flush(session.record.runs[-1])
        return True
    return False


def _record_to_resume(table: Path, seed: int | None) -> SessionRecord:
    record = read_session_record(table)
    if record is None:
        raise CatwarpError(f"There is no session {table.with_suffix('.json')} to resume. Check the ID and the folder.")
    if record.online:
        raise CatwarpError(f"{table} is an online session, so it can go on only in its participant's browser.")
    if record.has_ended or record.status == "declined":
        raise CatwarpError(f"{table} ended as {record.status}, so there is nothing to resume. Use another ID.")
    if seed not in (None, record.seed):
        raise CatwarpError(f"{table} was started with seed {record.seed}, not {seed}. Leave out --seed.")
    return record


def _design_to_resume(record: SessionRecord, table: Path, design: Design, images: str) -> Design:
    recorded = Design.parse(record.design, table)
    if was_misread(record, recorded, design):
        design = as_misread(design, recorded)
        note = (
            f'{table} was begun by catwarp 0.1, which misread the training phase of {design.name} (kind = "Training",'
            " or an empty criterion). It goes on with the design in its record, which allows"
            f" {design.schedule.max_training_blocks} training block(s). New sessions follow the file."
        )
        warn([note])
    # A device that has failed may have been replaced, and the window shows no online text.
    not_compared: dict[str, Any] = {"markers": True, "text": {"online"}}
    then, today = (each.for_people.model_dump(exclude=not_compared) for each in (recorded, design))
    changed = [key for key in today | then if today.get(key) != then.get(key)]
    if images != record.images:
        changed.append("images")
    if changed:
        raise CatwarpError(f"The design has changed since {table} began ({', '.join(changed)}). Restore it to resume.")
    return design


def _begin_run(files: SessionFiles, screen: Screen, markers: Markers) -> None:
    run = RunRecord(
        started=now(),
        status="running",
        first_trial=len(files.rows) + 1,
        machine=machine.name(),
        screen=screen.description,
        software=dict(software()),
    )
    if markers.devices:
        run.markers = [device.name for device in markers.devices]
    if files.torn_row:
        run.discarded = files.torn_row
    files.record.begin_run(run)
    files.save_all()
