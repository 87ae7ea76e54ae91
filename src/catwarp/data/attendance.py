"""Whether someone who has several tasks counts. That goes by what they did, so it never depends on today's date."""

from collections.abc import Sequence
from typing import NamedTuple

from catwarp.data.session_record import TaskRecord

UNFINISHED = "unfinished"
MISSED_SESSION = "missed a session"
# These two are said of a task, and count nobody as excluded.
WITH_OTHER_TASKS = "with their other tasks"
ONLY_THIS_TASK = "only this unfinished task"


class JudgedTask(NamedTuple):
    task: TaskRecord
    reason: str  # for which it would be excluded on its own, if any


def first_not_done(judged: Sequence[JudgedTask]) -> int | None:
    """The position of a person's first task that is missing or unfinished."""
    done = {each.task.position for each in judged if each.reason != UNFINISHED}
    return min(set(range(1, len(judged[0].task.sessions) + 1)) - done, default=None)


def reason_for_person(judged: Sequence[JudgedTask]) -> str:
    """Why the person with these tasks, in order, is excluded. It is empty if they stay."""
    for each in judged:
        if each.reason not in ("", UNFINISHED):
            return each.reason
    position, task = first_not_done(judged), judged[-1].task
    if position is None:
        return ""
    session = task.sessions[position - 1]
    if session > 1 and task.if_missed == "keep":
        return ""
    if task.session >= session:
        return UNFINISHED
    return f"{MISSED_SESSION} (came to {task.session} of {task.sessions[-1]})"


def reasons_by_task(judged: Sequence[JudgedTask]) -> list[str]:
    """Why each of a person's tasks is left out. Just one has the person's reason, so that they are counted once."""
    reason = reason_for_person(judged)
    if not reason:
        return [each.reason and ONLY_THIS_TASK for each in judged]
    reasons = [WITH_OTHER_TASKS + (f"; {each.reason}" if each.reason else "") for each in judged]
    reasons[next((place for place, each in enumerate(judged) if each.reason == reason), 0)] = reason
    return reasons
