"""Who has sat in each slot of a study's roster, as the files in its data folder show."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from catwarp.data.attendance import MISSED_SESSION, UNFINISHED
from catwarp.data.exclusions import exclusion_note
from catwarp.data.reading.record_files import read_session_record
from catwarp.data.session_record import person_of
from catwarp.design.study.study_file import Slot, Study, file_stem, load_study, slot_and_attempt
from catwarp.errors import CatwarpError
from catwarp.experiment.booth_memory import started_here
from catwarp.experiment.session_files import sole_writer
from catwarp.experiment.standing import BETWEEN_SESSIONS, Standing, State, as_local_time, standing_of
from catwarp.files.disk import PathLike, existing_folder, writable_folder, write_new


class Attempt(NamedTuple):
    """One participant in a slot."""

    slot: Slot
    number: int  # how many came before in this slot
    tables: list[Path]  # where each of their tasks is, or will be
    standing: Standing
    recruitment_id: str = ""
    n_sessions: int = 0  # in which they answered every trial, however well

    @property
    def participant(self) -> str:
        return self.slot.participant(self.number)

    @property
    def table(self) -> Path:
        return self.tables[0]

    @property
    def state(self) -> State:
        return self.standing.state

    @property
    def reason(self) -> str:
        return self.standing.reason

    def holds_the_place(self, study: Study) -> bool:
        return self.state != "excluded" and (self.state != "overdue" or study.sessions.if_missed == "keep")

    def exclude(self, reason: str) -> Path:
        return _write_note(self.table, reason)

    def abandon(self, study: Study) -> None:
        """Give up the unfinished session. If the study keeps such people, only its remaining tasks are given up."""
        task = self.standing.task
        if task and study.sessions.keeps_without(task.session):
            _write_note(self.tables[task.position - 1], UNFINISHED)
        else:
            self.exclude("abandoned")


def _write_note(table: Path, reason: str) -> Path:
    writable_folder(table.parent)
    with sole_writer(table):
        return write_new(exclusion_note(table), reason.strip() + "\n")


def attempts(study: Study, booth: str, data: Path) -> Iterator[Attempt]:
    """Everyone who has sat or is to sit in the booth, by the files under `data`. One of them holds each slot.

    Online it can have more, because someone who was replaced may come back and finish.
    """
    files = sorted(data.rglob(f"participant-P*-{booth}*"))
    folders = {path.name.removesuffix(".excluded.txt").removesuffix(path.suffix): path.parent for path in files}
    logged = (slot_and_attempt(log.stem.removeprefix("participant-")) for log in data.rglob("participant-*.log"))
    last_online = dict(sorted(logged))
    for slot in study.roster(booth):
        is_taken = False
        for number in count():
            stems = [file_stem(slot.participant(number), task.position) for task in slot.cell.tasks]
            tables = [folders.get(stem, folders.get(stems[0], data / booth)) / f"{stem}.csv" for stem in stems]
            attempt = _attempt(study, slot, number, tables)
            is_last = number >= last_online.get(slot.participant(0), 0)
            if attempt.state == "planned" and not is_last:
                continue  # its files were deleted
            is_replaced = file_stem(slot.participant(number + 1)) in folders
            if attempt.standing.window and is_replaced and not attempt.holds_the_place(study):
                attempt = attempt._replace(standing=Standing("excluded", f"{MISSED_SESSION}, and was replaced"))
            yield attempt
            is_taken = is_taken or attempt.holds_the_place(study)
            # A longer gap in the study file can give someone their place back after they were replaced.
            if is_taken and is_last and not (is_replaced and study.sessions.count > 1):
                break


def _attempt(study: Study, slot: Slot, number: int, tables: list[Path]) -> Attempt:
    records = [read_session_record(table) for table in tables]
    lacking = [
        task.session for task, each in zip(slot.cell.tasks, records, strict=True) if not (each and each.complete)
    ]
    n_sessions = lacking[0] - 1 if lacking else study.sessions.count
    recruitment_id = records[0].recruitment_id if records[0] else ""
    return Attempt(slot, number, tables, standing_of(study, slot.cell, tables), recruitment_id, n_sessions)


@dataclass(frozen=True)
class StudyStatus:
    """How far a study has come.

    Attributes:
        cells: For each cell, how many people are done, unfinished, planned, excluded and wanted. With several sessions,
            it also counts those who are waiting for their next, who are due, and who are overdue.
        roster: A row for each participant, past or planned. Once anyone has come online, it has `recruitment_id`,
            and whether they `finished`. With several sessions, it has how many `sessions` they have finished.
        returning: A row for each person who is between two sessions, with the next `session`, their `state`, and the
            `earliest` and `latest` time for it on this computer's clock.
    """

    cells: pd.DataFrame
    roster: pd.DataFrame
    returning: pd.DataFrame


def study_status(study: PathLike, *, data: PathLike | None = None) -> StudyStatus:
    """Count the people in each cell of a study, and list those who are to come back.

    Args:
        study: The study file.
        data: The folder with the booths' data, if it is not the study's own.

    Returns:
        The tables `cells`, `roster` and `returning`.

    Example:
        >>> set(catwarp.study_status(catwarp.new_study("study.toml")).roster["state"])
        {'planned'}
    """
    loaded = load_study(study)
    folder = existing_folder(data) if data else loaded.data_folder
    everyone = [attempt for booth in loaded.booths for attempt in attempts(loaded, booth, folder)]
    roster = pd.DataFrame(
        {
            "participant": attempt.participant,
            "booth": attempt.slot.booth,
            "cell": attempt.slot.cell.name,
            "state": attempt.state,
            "reason": attempt.reason,
            "recruitment_id": attempt.recruitment_id,
            "finished": attempt.n_sessions == loaded.sessions.count,
            "sessions": attempt.n_sessions,
        }
        for attempt in everyone
    )
    returning = _returning(everyone)
    wanted = loaded.participants // len(loaded.cells)
    if roster["recruitment_id"].any():
        roster = _without_surplus_plans(roster, [attempt.holds_the_place(loaded) for attempt in everyone], wanted)
    else:
        roster = roster.drop(columns=["recruitment_id", "finished"])
        returning = returning.drop(columns="recruitment_id")
    between_sessions = list(BETWEEN_SESSIONS.values())
    if loaded.sessions.count == 1:
        roster, between_sessions = roster.drop(columns="sessions"), []
    cells = pd.crosstab(roster["cell"], roster["state"]).rename_axis(columns=None)
    cells = cells.reindex(columns=["done", "unfinished", *between_sessions, "planned", "excluded"], fill_value=0)
    cells["wanted"] = wanted
    return StudyStatus(cells.reset_index(), roster, returning)


def _returning(everyone: list[Attempt]) -> pd.DataFrame:
    rows = [
        (attempt.participant, attempt.recruitment_id, task.session, attempt.state, *map(as_local_time, window))
        for attempt in everyone
        if (task := attempt.standing.task) and (window := attempt.standing.window)
    ]
    table = pd.DataFrame(rows, columns=["participant", "recruitment_id", "session", "state", "earliest", "latest"])
    return table.sort_values("latest", kind="stable", ignore_index=True)


def _without_surplus_plans(roster: pd.DataFrame, holds_a_place: list[bool], wanted: int) -> pd.DataFrame:
    """Drop the planned sessions that a cell no longer needs, as when someone online finished late."""
    is_planned = roster["state"] == "planned"
    n_taken = (~is_planned & pd.Series(holds_a_place)).groupby(roster["cell"]).transform("sum")
    is_surplus = is_planned & (n_taken + is_planned.groupby(roster["cell"]).cumsum() > wanted)
    return roster[~is_surplus].reset_index(drop=True)


def exclude_participant(study: PathLike, participant: str, reason: str, *, data: PathLike | None = None) -> Path:
    """Keep a participant out of analyses, and free their place on the roster. Their files stay as they are.

    Args:
        study: The study file.
        participant: The participant's ID, or their recruitment ID.
        reason: Why they are excluded. Reports list it.
        data: The folder with the booths' data, if it is not the study's own.

    Returns:
        The note that was put beside the session. Delete it to undo the exclusion.

    Example:
        >>> note = catwarp.exclude_participant("study.toml", "P001-north", "fire alarm")
    """
    loaded = load_study(study)
    if not reason.strip():
        raise CatwarpError("The reason is empty. Say why, for the report.")
    folder = existing_folder(data) if data else loaded.data_folder
    started = started_here(loaded)
    for booth in loaded.booths:
        for attempt in attempts(loaded, booth, folder):
            has_begun = attempt.state != "planned" or attempt.participant in started
            ids = {person_of(each) for each in (attempt.participant, attempt.recruitment_id) if each}
            if has_begun and person_of(participant) in ids:
                return attempt.exclude(reason)
    raise CatwarpError(f"{loaded.name} has no session of {participant!r} here. See `catwarp study status --roster`.")
