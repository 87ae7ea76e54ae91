"""Reads the online sessions that a data folder has already, and refuses a folder that does not suit the study."""

from collections.abc import Iterator
from pathlib import Path

from catwarp.computing.progress import with_progress
from catwarp.data.records import PRACTICE
from catwarp.design.design import Design
from catwarp.design.study.counterbalancing import response_keys
from catwarp.design.study.study_file import slot_and_attempt
from catwarp.errors import CatwarpError
from catwarp.experiment.web.log import SUFFIX, Log
from catwarp.experiment.web.online_session import OnlineSession
from catwarp.experiment.web.online_study import OnlineStudy


def stored_sessions(online: OnlineStudy, data: Path, source: str | None) -> Iterator[OnlineSession]:
    """The sessions in a data folder, each with its table and record brought up to date."""
    folders = {online.folder_of(slot, data) for slot in online.slots}
    for folder in folders:
        _refuse_lab_sessions(online, folder)
    logs = sorted(log for folder in [*folders, data / PRACTICE] for log in folder.glob(f"participant-*{SUFFIX}"))
    for log in with_progress(logs, len(logs), "Reading sessions"):
        session = OnlineSession(Log(log))
        if session.record.source != PRACTICE:
            _check(session, online, source)
        session.put_away()
        yield session


def _refuse_lab_sessions(online: OnlineStudy, folder: Path) -> None:
    for record in sorted(folder.glob("participant-*.json")):
        first_id, _ = slot_and_attempt(record.stem.removeprefix("participant-"))
        if first_id in online.slots_by_id and not record.with_suffix(SUFFIX).exists():
            raise CatwarpError(
                f"{record} has no {SUFFIX} file beside it. If it was lost, restore it. If that booth is in the lab,"
                ' add a booth named "online" to the end of the list in the study file, and raise `participants`.'
            )


def _check(session: OnlineSession, online: OnlineStudy, source: str | None) -> None:
    first_id, _ = slot_and_attempt(session.participant)
    slot = online.slots_by_id.get(first_id)
    if slot is None or slot.cell.name != session.place.cell or not session.record.is_as_planned(slot.cell):
        raise CatwarpError(
            f"{session.table} ran {session.place.cell}, but {online.name} has no such place. Restore its"
            " conditions, seed and number of participants, or use another data folder."
        )
    task = slot.cell.tasks[session.record.position - 1]
    design, images = task.design, online.images[slot.cell.name][task.position - 1]
    if _essentials(session.design) != _essentials(design) or session.record.images != images:
        raise CatwarpError(
            f"The bonus, items, stimuli, keys or phases of {design.name} have changed since {session.table}."
            " Restore them, or use another data folder."
        )
    if source and session.record.source != source:
        raise CatwarpError(f"{session.table} and new sessions would mix people and robots. Use another data folder.")


def _essentials(design: Design) -> tuple[object, ...]:
    """What may not be corrected while a study runs."""
    images = [item.image for item in design.items]
    return design.for_people.structure, design.stimuli, design.dimensions, images, response_keys(design), design.bonus
