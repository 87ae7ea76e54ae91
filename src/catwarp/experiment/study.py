"""Running a study: which booth this is, and who sits next."""

import re
import time
from collections.abc import Sequence
from contextlib import AbstractContextManager, ExitStack
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from catwarp.arguments import with_shared_arguments
from catwarp.data.reading.record_files import read_record, read_session_record
from catwarp.data.records import PRACTICE, now
from catwarp.data.session_record import SessionRecord, StudyRecord, TaskRecord
from catwarp.design.presentation.prompt_checks import check_prompts
from catwarp.design.study.cells import Cell, Task
from catwarp.design.study.sessions import Window
from catwarp.design.study.study_file import Study, load_study
from catwarp.errors import CatwarpError
from catwarp.experiment.attempts import Attempt, attempts
from catwarp.experiment.booth_memory import remember_booth, remember_start, remembered_booth, started_here
from catwarp.experiment.lab.calibration import calibrated_screen
from catwarp.experiment.markers.sending import MarkersTo
from catwarp.experiment.returning import Ask, returning_person, when_to_return
from catwarp.experiment.running import InStudy, SessionResult, conduct
from catwarp.experiment.session_files import table_of
from catwarp.experiment.standing import note_gap, standing_of, window_after
from catwarp.files.disk import PathLike, lock_or_refuse, writable_folder


class Seat(NamedTuple):
    """How this computer runs whoever sits at it."""

    screen_width_cm: float | None
    screen: int | None
    markers: MarkersTo
    source: str


@with_shared_arguments
def run_next(
    study: PathLike,
    *,
    booth: str | None = None,
    resume: bool = False,
    abandon: bool = False,
    participant: str | None = None,
    anyway: bool = False,
    screen_width_cm: float | None = None,
    practice: bool = False,
    robot: bool = False,
    ask: Ask = None,
    screen: int | None = None,
    markers: MarkersTo = None,
) -> SessionResult:
    """Run this booth's next participant of a study, in a PsychoPy window, through all the tasks of their session.

    Args:
        study: The study file.
        booth: This computer's booth. It is remembered, so it is needed only once.
        resume: Continue the booth's interrupted session.
        abandon: Give up the interrupted session, and run its replacement.
        participant: In a study with several sessions, the ID of someone who has come back, or "new".
        anyway: Run that person although they are too early or too late. The record says so.
        ask: A function such as `input`, which settles what the other arguments leave open.

    Returns:
        The `path` of the trial table, the session's `status`, and its number of `trials`.

    Example:
        >>> catwarp.run_next("study.toml", booth="north", ask=input).status
        'finished'
    """
    loaded = load_study(study)
    if sum([resume, abandon, practice]) > 1:
        raise CatwarpError("Give only one of --resume, --abandon and --practice.")
    if (participant or anyway) and (resume or practice or loaded.sessions.count == 1):
        raise CatwarpError("--participant and --anyway are only for starting a later session. Leave them out.")
    seat = Seat(screen_width_cm, screen, markers, PRACTICE if practice else "robot" if robot else "human")
    if practice:
        time_as_digits = re.sub(r"\D", "", now()[:19])
        cell, name = loaded.cells[0], f"practice-{time_as_digits}"
        tables = [table_of(name, loaded.data_folder / PRACTICE, task.position) for task in cell.tasks]
        return _run_tasks(loaded, cell, cell.tasks, name, tables, None, seat)

    booth = _this_booth(loaded, booth, ask)
    _refuse_a_busy_booth(loaded, booth)  # or its running session would be taken for an interrupted one
    roster = _checked_roster(loaded, booth)
    attempt = _to_be_resumed(loaded, roster, resume, abandon, ask)
    if attempt is None:
        if any(each.state == "unfinished" for each in roster):
            roster = _checked_roster(loaded, booth)  # now that those are given up
        attempt = returning_person(roster, participant, anyway, ask) or _next_planned(roster)
        task = attempt.standing.task
    else:
        task = _first_not_ended(attempt)
    writable_folder(loaded.data_folder / booth)
    with _sole_session(loaded, booth):
        return _run_attempt(loaded, Path(study).name, attempt, task.position if task else 1, seat)


def _this_booth(study: Study, given: str | None, ask: Ask) -> str:
    name = given or remembered_booth(study)
    if not name and len(study.booths) == 1:
        name = study.booths[0]
    if not name:
        if ask is None:
            raise CatwarpError(f"This computer has no booth yet. Give --booth once: {', '.join(study.booths)}.")
        name = ask(f"Which booth is this ({', '.join(study.booths)})? ").strip()
    booth = study.booth(name)
    remember_booth(study, booth)
    return booth


def _lock_file(study: Study, booth: str) -> Path:
    return study.data_folder / booth / ".booth.lock"


def _sole_session(study: Study, booth: str) -> AbstractContextManager[None]:
    refusal = f"A session is still running in the booth {booth}. Let it finish, or stop it with Escape in its window."
    return lock_or_refuse(_lock_file(study, booth), refusal)


def _refuse_a_busy_booth(study: Study, booth: str) -> None:
    if _lock_file(study, booth).exists():
        with _sole_session(study, booth):
            pass


def _checked_roster(study: Study, booth: str) -> list[Attempt]:
    roster = list(attempts(study, booth, study.data_folder))
    for attempt in roster:
        _check_against_study(study, attempt)
    return roster


def _to_be_resumed(study: Study, roster: list[Attempt], resume: bool, abandon: bool, ask: Ask) -> Attempt | None:
    """Whose interrupted session is to go on, if anyone's. Any other that is unfinished is given up."""
    unfinished = [attempt for attempt in roster if attempt.state == "unfinished"]
    for attempt in unfinished:
        if _is_to_be_resumed(attempt, resume, abandon, ask):
            return attempt
        attempt.abandon(study)
        abandon = False  # which answers for only one
    if unfinished:
        return None
    if resume and (latest := _latest_to_sit(roster)) and _first_not_ended(latest):
        return latest  # who was cut short after the last trial
    if resume or abandon:
        raise CatwarpError(f"No session in {roster[0].slot.booth} is unfinished. Leave out --resume and --abandon.")
    return None


def _latest_to_sit(roster: list[Attempt]) -> Attempt | None:
    started = {
        (record.started or 0, place): attempt
        for place, attempt in enumerate(roster)
        for record in filter(None, map(read_session_record, attempt.tables))
        if not attempt.reason  # so neither excluded nor given up
    }
    return started[max(started)] if started else None


def _first_not_ended(attempt: Attempt) -> Task | None:
    """Where the latest session that this person began is to go on. None if it came to its last screen."""
    tasks = attempt.slot.cell.tasks
    records = [read_session_record(table) for table in attempt.tables]
    session = max((task.session for task, record in zip(tasks, records, strict=True) if record), default=1)
    if attempt.state == "unfinished" and attempt.standing.task:
        session = attempt.standing.task.session
    for task, record in zip(tasks, records, strict=True):
        if task.session == session and not (record and record.has_ended):
            return task
    return None


def _next_planned(roster: list[Attempt]) -> Attempt:
    for attempt in roster:
        if attempt.state == "planned":
            return attempt
    booth = roster[0].slot.booth
    if any(attempt.standing.window for attempt in roster):
        raise CatwarpError(
            f"The booth {booth} has no place for someone new. `catwarp study status` says who is awaited."
        )
    raise CatwarpError(f"The booth {booth} has all its sessions. For more, raise `participants` in the study file.")


def _check_against_study(study: Study, attempt: Attempt) -> None:
    record = read_session_record(attempt.table)
    if record and record.online:
        raise CatwarpError(f"The booth {attempt.slot.booth} is being filled online. Give the lab a booth of its own.")
    if record and not _is_of_this_roster(record, study, attempt):
        raise CatwarpError(f"The study's seed or order of booths has changed since {attempt.table}. Restore it.")
    cell = attempt.slot.cell
    for each in filter(None, map(read_session_record, attempt.tables)):
        if each.study is None or each.study.cell != cell.name or not each.is_as_planned(cell):
            raise CatwarpError(f"The study's conditions have changed since {attempt.table}. Restore them.")
    if attempt.state == "planned" and attempt.participant in started_here(study):
        raise CatwarpError(
            f"{attempt.participant} sat at this computer, but {attempt.table} is gone. Copy the session's files"
            " back; if they are lost, use `catwarp study exclude`."
        )


def _is_of_this_roster(record: SessionRecord, study: Study, attempt: Attempt) -> bool:
    if record.study and record.study.roster:
        return record.study.roster == (study.seed, study.booths.index(attempt.slot.booth))
    return record.seed == study.derived_seed(attempt.slot, attempt.number)


def _is_to_be_resumed(unfinished: Attempt, resume: bool, abandon: bool, ask: Ask) -> bool:
    """Whether an unfinished session is to be resumed, and not abandoned."""
    if resume or abandon:
        return resume
    if ask:
        question = f"{unfinished.participant} did not finish. Is the same person still here (yes or no)? "
        answer = ask(question).strip().casefold()
        if answer in ("y", "yes", "n", "no"):
            return answer in ("y", "yes")
    raise CatwarpError(
        f"{unfinished.participant} did not finish. Add --resume if that person is here, or else --abandon."
    )


def _run_attempt(study: Study, study_file: str, attempt: Attempt, position: int, seat: Seat) -> SessionResult:
    """Run the rest of a session, from the task at this position on."""
    for other in attempt.table.parent.glob("participant-*.json"):
        record = read_record(other)
        if record and record.source != seat.source:
            raise CatwarpError(f"{other} and this session would mix people and robots. Rehearse in another study.")
    cell, on_roster = attempt.slot.cell, StudyRecord.of(study, study_file, attempt.slot)
    tasks = cell.rest_of_session(position)
    try:
        result = _run_tasks(study, cell, tasks, attempt.participant, attempt.tables, on_roster, seat)
    finally:
        if attempt.table.exists():
            remember_start(study, attempt.participant)
    if result.status != "finished" or tasks[0].session == study.sessions.count:
        return result
    attempt = attempt._replace(standing=standing_of(study, cell, attempt.tables))
    why_not = f"{attempt.participant} is not to come back, because they are excluded: {attempt.reason}."
    return replace(result, next_session=when_to_return(attempt) or why_not)


def _run_tasks(
    study: Study,
    cell: Cell,
    tasks: Sequence[Task],
    participant: str,
    tables: list[Path],
    on_roster: StudyRecord | None,
    seat: Seat,
) -> SessionResult:
    """Run these tasks one after another in one window, until one of them is not finished."""
    for task in cell.tasks[tasks[0].position :]:  # so that nobody begins what they could not finish
        check_prompts(task.design)
    with ExitStack() as sitting:
        designs = [task.design for task in cell.tasks if task.position > tasks[0].position]
        open_screen = calibrated_screen(seat.screen_width_cm, seat.screen, designs, sitting)
        for task in tasks:
            table = tables[task.position - 1]
            earlier = [record for record in map(read_session_record, tables[: task.position - 1]) if record]
            has_begun = table.exists() or table.with_suffix(".json").exists()
            result = conduct(
                task.design,
                participant,
                table.parent,
                open_screen,
                seat.source,
                seed=study.seed_for(task, earlier[0].seed) if earlier and not has_begun else None,
                resume=has_begun,
                condition=task.condition if on_roster else None,
                study=on_roster,
                in_study=_in_study(study, cell, task, tables, earlier),
                markers=seat.markers,
            )
            if result.status != "finished":
                break
    return result


def _in_study(study: Study, cell: Cell, task: Task, tables: list[Path], earlier: list[SessionRecord]) -> InStudy | None:
    record = TaskRecord.of(study, cell, task)
    if record is None:
        return None
    if earlier:
        note_gap(record, study, earlier[-1], time.time())

    def window_to_return() -> Window | None:
        own = read_session_record(tables[task.position - 1])
        if own and own.source == PRACTICE:  # which no rule excludes
            return window_after(study, own)
        return standing_of(study, cell, tables).window if record.comes_back else None

    return InStudy(record, earlier[-1].consented if earlier else "", window_to_return)
