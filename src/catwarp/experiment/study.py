"""Running a study: which booth this is, and who sits next."""

import re
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path

from catwarp.arguments import with_shared_arguments
from catwarp.data.reading.record_files import read_record, read_session_record
from catwarp.data.records import PRACTICE, now
from catwarp.data.session_record import SessionRecord, StudyRecord
from catwarp.design.study.study_file import Study, load_study
from catwarp.errors import CatwarpError
from catwarp.experiment.attempts import Attempt, attempts
from catwarp.experiment.booth_memory import remember_booth, remember_start, remembered_booth, started_here
from catwarp.experiment.lab.calibration import calibrated_screen
from catwarp.experiment.markers.sending import MarkersTo
from catwarp.experiment.running import OpenScreen, SessionResult, conduct
from catwarp.files.disk import PathLike, lock_or_refuse, writable_folder

Ask = Callable[[str], str] | None


@with_shared_arguments
def run_next(
    study: PathLike,
    *,
    booth: str | None = None,
    resume: bool = False,
    abandon: bool = False,
    screen_width_cm: float | None = None,
    practice: bool = False,
    robot: bool = False,
    ask: Ask = None,
    screen: int | None = None,
    markers: MarkersTo = None,
) -> SessionResult:
    """Run this booth's next participant of a study, in a PsychoPy window.

    Args:
        study: The study file.
        booth: This computer's booth. It is remembered, so it is needed only once.
        resume: Continue the booth's interrupted session.
        abandon: Give up the interrupted session, and run its replacement.
        ask: A function such as `input`, which settles what the other arguments leave open.

    Returns:
        The `path` of the trial table, the session's `status`, and its number of `trials`.

    Example:
        >>> catwarp.run_next("study.toml", booth="north", ask=input).status
        'finished'
    """
    loaded = load_study(study)
    open_screen = calibrated_screen(screen_width_cm, screen)
    if sum([resume, abandon, practice]) > 1:
        raise CatwarpError("Give only one of --resume, --abandon and --practice.")
    if practice:
        time_as_digits = re.sub(r"\D", "", now()[:19])
        folder = loaded.data_folder / PRACTICE
        participant = f"practice-{time_as_digits}"
        return conduct(loaded.cells[0].tasks[0].design, participant, folder, open_screen, PRACTICE, markers=markers)

    booth = _this_booth(loaded, booth, ask)
    _refuse_a_busy_booth(loaded, booth)  # or its running session would be taken for an interrupted one
    attempt = _next_attempt(loaded, booth, resume, abandon, ask)
    writable_folder(loaded.data_folder / booth)
    with _sole_session(loaded, booth):
        return _run_attempt(loaded, Path(study).name, attempt, open_screen, "robot" if robot else "human", markers)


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


def _next_attempt(study: Study, booth: str, resume: bool, abandon: bool, ask: Ask) -> Attempt:
    """Who sits next. Unless its state is planned, its session has begun and is to be resumed."""
    roster = list(attempts(study, booth, study.data_folder))
    for attempt in roster:
        _check_against_study(study, attempt)
    unfinished = [attempt for attempt in roster if attempt.state == "unfinished"]
    if unfinished:
        if _is_to_be_resumed(unfinished[0], resume, abandon, ask):
            return unfinished[0]
        unfinished[0].exclude("abandoned")
        return _next_attempt(study, booth, resume=False, abandon=False, ask=ask)

    done = [attempt for attempt in roster if attempt.state == "done"]
    if resume and done and _was_cut_short_after_its_trials(done[-1]):
        return done[-1]
    if resume or abandon:
        raise CatwarpError(f"No session in {booth} is unfinished. Leave out --resume and --abandon.")
    planned = [attempt for attempt in roster if attempt.state == "planned"]
    if not planned:
        raise CatwarpError(f"The booth {booth} has all its sessions. For more, raise `participants` in the study file.")
    return planned[0]


def _check_against_study(study: Study, attempt: Attempt) -> None:
    record = read_session_record(attempt.table)
    if record and record.online:
        raise CatwarpError(f"The booth {attempt.slot.booth} is being filled online. Give the lab a booth of its own.")
    if record and not _is_of_this_roster(record, study, attempt):
        raise CatwarpError(f"The study's seed or order of booths has changed since {attempt.table}. Restore it.")
    if record and (record.study is None or record.study.cell != attempt.slot.cell.name):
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


def _was_cut_short_after_its_trials(attempt: Attempt) -> bool:
    record = read_session_record(attempt.table)
    return record is not None and record.status != "finished"


def _run_attempt(
    study: Study, study_file: str, attempt: Attempt, screen: OpenScreen, source: str, markers: MarkersTo
) -> SessionResult:
    for other in attempt.table.parent.glob("participant-*.json"):
        record = read_record(other)
        if record and record.source != source:
            raise CatwarpError(f"{other} and this session would mix people and robots. Rehearse in another study.")
    slot = attempt.slot
    try:
        return conduct(
            slot.cell.tasks[0].design,
            attempt.participant,
            attempt.table.parent,
            screen,
            source,
            resume=attempt.state != "planned",
            condition=slot.cell.tasks[0].condition,
            study=StudyRecord.of(study, study_file, slot),
            markers=markers,
        )
    finally:
        if attempt.table.exists():
            remember_start(study, attempt.participant)
