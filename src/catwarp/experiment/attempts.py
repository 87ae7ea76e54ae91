"""Who has sat in each slot of a study's roster, as the files in its data folder show."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Literal, NamedTuple

import pandas as pd

from catwarp.data.exclusions import Exclusions, excluded_by_hand, exclusion_note
from catwarp.data.records import read_session_record
from catwarp.data.table_files import TableReader, joined_trials
from catwarp.design.study_file import Slot, Study, load_study
from catwarp.errors import CatwarpError
from catwarp.experiment.booth_memory import started_here
from catwarp.experiment.session_files import sole_writer
from catwarp.plumbing.files import PathLike, writable_folder, write_new

State = Literal["done", "unfinished", "planned", "excluded"]


class Attempt(NamedTuple):
    """One participant in a slot."""

    slot: Slot
    number: int  # how many came before in this slot
    table: Path
    state: State
    reason: str

    @property
    def participant(self) -> str:
        return self.slot.participant(self.number)

    def exclude(self, reason: str) -> Path:
        writable_folder(self.table.parent)
        with sole_writer(self.table):
            return write_new(exclusion_note(self.table), reason.strip() + "\n")


def attempts(study: Study, booth: str, data: Path) -> Iterator[Attempt]:
    """The booth's roster as the files under `data` fill it. Each slot ends with one who is not excluded."""
    folders = {path.name.partition(".")[0]: path.parent for path in sorted(data.rglob(f"participant-P*-{booth}*"))}
    for slot in study.roster(booth):
        for number in count():
            stem = f"participant-{slot.participant(number)}"
            table = folders.get(stem, data / booth) / f"{stem}.csv"
            state, reason = _state_and_reason(study, table)
            yield Attempt(slot, number, table, state, reason)
            if state != "excluded":
                break


def _state_and_reason(study: Study, table: Path) -> tuple[State, str]:
    if reason := excluded_by_hand(table):
        return "excluded", reason
    record = read_session_record(table)
    if record is None and table.exists():
        return "unfinished", "its JSON record is missing"
    if record is None:
        return "planned", ""
    if record.status == "declined":
        return "excluded", "declined consent"
    if not record.complete:
        return "unfinished", record.status
    _, copies = joined_trials(TableReader().read(table, named=True))
    for copy in copies:
        if reason := Exclusions(study).reason([copy]):
            return "excluded", reason
    return "done", ""


@dataclass(frozen=True)
class StudyStatus:
    """How far a study has come.

    Attributes:
        cells: For each cell, how many sessions are done, unfinished, planned, excluded and wanted.
        roster: A row for each participant, past or planned.
    """

    cells: pd.DataFrame
    roster: pd.DataFrame


def study_status(study: PathLike, *, data: PathLike | None = None) -> StudyStatus:
    """Count the sessions in each cell of a study.

    Args:
        study: The study file.
        data: The folder with the booths' data, if it is not the study's own.

    Returns:
        The tables `cells` and `roster`.

    Example:
        >>> set(catwarp.study_status(catwarp.new_study("study.toml")).roster["state"])
        {'planned'}
    """
    loaded = load_study(study)
    if data is not None and not Path(data).is_dir():
        raise CatwarpError(f"There is no folder {data}. Check the name.")
    rows = [
        (attempt.participant, booth, attempt.slot.cell.name, attempt.state, attempt.reason)
        for booth in loaded.booths
        for attempt in attempts(loaded, booth, Path(data or loaded.data_folder))
    ]
    roster = pd.DataFrame(rows, columns=["participant", "booth", "cell", "state", "reason"])
    cells = pd.crosstab(roster["cell"], roster["state"]).rename_axis(columns=None)
    cells = cells.reindex(columns=["done", "unfinished", "planned", "excluded"], fill_value=0)
    cells["wanted"] = loaded.participants // len(loaded.cells)
    return StudyStatus(cells.reset_index(), roster)


def exclude_participant(study: PathLike, participant: str, reason: str) -> Path:
    """Keep a participant out of analyses, and free their place on the roster. Their files stay as they are.

    Args:
        study: The study file.
        participant: The participant's ID.
        reason: Why they are excluded. Reports list it.

    Returns:
        The note that was put beside the session. Delete it to undo the exclusion.

    Example:
        >>> note = catwarp.exclude_participant("study.toml", "P001-north", "fire alarm")  # doctest: +SKIP
    """
    loaded = load_study(study)
    if not reason.strip():
        raise CatwarpError("The reason is empty. Say why, for the report.")
    started = started_here(loaded)
    for booth in loaded.booths:
        for attempt in attempts(loaded, booth, loaded.data_folder):
            has_begun = attempt.state != "planned" or attempt.participant in started
            if has_begun and attempt.participant.casefold() == participant.casefold():
                return attempt.exclude(reason)
    raise CatwarpError(f"{loaded.name} has no session of {participant!r} here. See `catwarp study status --roster`.")
