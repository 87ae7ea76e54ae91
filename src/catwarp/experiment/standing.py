"""How far one person has come through their tasks, as the files of those show, and when they are to come back."""

import time
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Literal, NamedTuple

from catwarp.data.attendance import UNFINISHED
from catwarp.data.exclusions import IMPOSSIBLE, Exclusions, excluded_by_hand, why_incomplete
from catwarp.data.reading.record_files import read_session_record
from catwarp.data.reading.table_files import TableReader, joined_trials
from catwarp.data.session_record import SessionRecord, TaskRecord, seconds_at
from catwarp.design.study.cells import Cell, Task
from catwarp.design.study.sessions import DAY, Timing, Window
from catwarp.design.study.study_file import Study

State = Literal["done", "unfinished", "planned", "excluded", "waiting", "due", "overdue"]
BETWEEN_SESSIONS: dict[Timing, State] = {"too early": "waiting", "due": "due", "too late": "overdue"}


class Standing(NamedTuple):
    state: State
    reason: str = ""
    task: Task | None = None  # that they are to begin or to resume
    window: Window | None = None  # between sessions, when the next may begin


def standing_of(study: Study, cell: Cell, tables: Sequence[Path]) -> Standing:
    """`tables` are where each of the cell's tasks is or will be."""
    previous = None
    for task, table in zip(cell.tasks, tables, strict=True):
        record = read_session_record(table)
        state, reason = _state_and_reason(study, table, record)
        if state == "planned" and previous:
            if window := window_after(study, previous):
                return Standing(BETWEEN_SESSIONS[window.timing(time.time())], "", task, window)
            has_left = previous.online is not None and has_lapsed(study, previous)
            state, reason = ("excluded", "abandoned") if has_left else ("unfinished", "between two tasks")
        has_only_stopped = reason == UNFINISHED or (reason in ("quit", "abandoned") and not excluded_by_hand(table))
        if state == "excluded" and has_only_stopped and study.sessions.keeps_without(task.session):
            return Standing("done", f"kept with {task.position - 1} of {len(cell.tasks)} tasks")
        if state != "done":
            return Standing(state, reason, task)
        previous = record
    return Standing("done")


def _state_and_reason(study: Study, table: Path, record: SessionRecord | None) -> tuple[State, str]:
    if reason := excluded_by_hand(table):
        return "excluded", reason
    if record is None and table.exists():
        return "unfinished", "its JSON record is missing"
    if record is None:
        return "planned", ""
    if record.status == "declined":
        return "excluded", "declined consent"
    if record.impossible:
        return "excluded", IMPOSSIBLE
    if record.is_screened_out:
        return "excluded", why_incomplete(record)
    if not record.complete:
        return "excluded" if record.has_left_the_page else "unfinished", record.status
    if reason := broken_rule(study, table):
        return "excluded", reason
    return "done", ""


def broken_rule(study: Study, table: Path) -> str:
    """Why the study excludes this complete session. It is empty if it does not."""
    trials, copies = joined_trials(TableReader().read(table, named=True))
    for copy in copies:
        if reason := Exclusions(study).reason([copy], trials):
            return reason
    return ""


def window_after(study: Study, record: SessionRecord) -> Window | None:
    """When the next session may begin. None unless this task is complete, and ends a session that another follows."""
    last_trial = seconds_at(record.completed)
    if record.task and record.task.comes_back and last_trial:
        return study.sessions.window(record.task.session + 1, last_trial)
    return None


def has_lapsed(study: Study, record: SessionRecord) -> bool:
    """Whether someone online has let too long pass since this task, without beginning the next of their session."""
    ended = seconds_at(record.runs[-1].ended) if record.runs else None
    return ended is not None and time.time() > ended + 60 * study.online.idle_minutes


def note_gap(task: TaskRecord, study: Study, previous: SessionRecord, moment: float) -> None:
    """Record how long the gap was, if this task begins a session at this moment."""
    if (window := window_after(study, previous)) and (last_trial := seconds_at(previous.completed)):
        task.gap_days = round((moment - last_trial) / DAY, 2)
        if window.timing(moment) != "due":
            task.outside_gap = window.timing(moment)


def as_local_time(moment: float) -> str:
    return datetime.fromtimestamp(moment).strftime("%Y-%m-%d %H:%M")
