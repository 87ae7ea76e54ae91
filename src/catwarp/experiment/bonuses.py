"""Who is to be paid which bonus, by the figures in the sessions' records."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from catwarp.data.reading.record_files import read_session_record
from catwarp.data.reading.table_files import find_tables
from catwarp.data.records import PRACTICE
from catwarp.data.sequences.sequence import is_simulated, source_notices
from catwarp.data.session_record import SessionRecord, person_of
from catwarp.design.study.online import is_prolific_preview
from catwarp.design.study.study_file import Study, load_study
from catwarp.errors import CatwarpError, check_range, warn
from catwarp.files.disk import PathLike, existing_folder
from catwarp.wording import counted

# Anyone can put any ID into a link. One of these cannot add a line, change an amount or start a formula.
PLAIN_ID = re.compile(r"[^\W_][\w.@-]*")


def list_bonuses(study: PathLike, *, data: PathLike | None = None, session: int | None = None) -> pd.DataFrame:
    """List everyone who was shown a bonus above 0, whether or not they are excluded from the analysis.

    Whoever earned one but is not listed is named in a warning. The list does not know whom you have paid already.

    Args:
        study: The study file, or a folder of sessions.
        data: The folder with the booths' data, if it is not the study's own.
        session: In a study with several sessions, list only what was earned in this one. Otherwise all of a person's
            tasks are added up.

    Returns:
        A row for each person, with `id`, `amount`, `currency`, `participant` and `source`. Online, the `id` is the
        one that their link had.

    Example:
        >>> catwarp.list_bonuses(catwarp.new_study("study.toml"))["amount"].tolist()
        []
    """
    loaded = None if Path(study).is_dir() else load_study(study)
    if data and not loaded:
        raise CatwarpError(f"{study} is a folder of sessions already. Leave out --data, or give the study file.")
    folder = existing_folder(data) if data else loaded.data_folder if loaded else Path(study)
    if loaded and session is not None:
        check_range("The session", session, 1, loaded.sessions.count)
    sessions = [each for each in _sessions_with_a_bonus(folder, loaded) if session in (None, each.session)]
    remarks = []
    people = [session for session in sessions if not is_simulated(session.source)]
    if 0 < len(people) < len(sessions):
        remarks.append(f"The list leaves out {counted(len(sessions) - len(people), 'simulated session')}.")

    listed: dict[str, list[SessionRecord]] = {}  # the tasks of each person
    for each in sorted(people or sessions, key=lambda each: (not each.online, each.started or math.inf)):
        if obstacle := _obstacle(each, listed.get(person_of(_id_of(each)), [])):
            amount = f"{each.design['bonus']['currency']}{each.bonus:.2f}"
            remarks.append(f"{each.participant} earned {amount} as {_id_of(each)!r}, but {obstacle}.")
        else:
            listed.setdefault(person_of(_id_of(each)), []).append(each)
    warn([*remarks, *_remarks_on([tasks[0] for tasks in listed.values()], folder)])
    rows = [row for tasks in listed.values() for row in _sums(tasks)]
    return pd.DataFrame(rows, columns=["id", "amount", "currency", "participant", "source"])


def _sessions_with_a_bonus(folder: Path, study: Study | None) -> Iterator[SessionRecord]:
    """Each session once, however many copies of it there are. Of copies, one that has ended counts."""
    records = [read_session_record(table.path) for table in find_tables(folder)] if folder.is_dir() else []
    sessions = sorted(filter(None, records), key=lambda record: record.has_ended)
    distinct = {(each.participant, each.position, each.source, each.seed, each.started): each for each in sessions}
    for session in distinct.values():
        is_of_study = study is None or (session.study is not None and session.study.booth in study.booths)
        if session.bonus and is_of_study and not session.is_exported and not _is_a_trial_run(session, study):
            yield session


def _is_a_trial_run(session: SessionRecord, study: Study | None) -> bool:
    if session.online and is_prolific_preview(session.online.recruitment_details):
        return True
    return session.source == PRACTICE or (study is not None and session.recruitment_id in study.online.preview_ids)


def _id_of(session: SessionRecord) -> str:
    return session.recruitment_id or session.participant


def _obstacle(session: SessionRecord, listed: list[SessionRecord]) -> str:
    """Why this session is not listed, if it is not. `listed` are the same person's that are."""
    if not session.has_ended:
        return f"is not listed, because the session is {session.status} and may never have shown that"
    if not PLAIN_ID.fullmatch(_id_of(session)):
        return "is not listed, because that ID has characters that could change the list"
    if not all(_are_tasks_of_one_person(other, session) for other in listed):
        return f"that person is listed only for their first session, {listed[0].participant}"
    return ""


def _are_tasks_of_one_person(first: SessionRecord, second: SessionRecord) -> bool:
    in_one_study = first.task is not None and second.task is not None and first.task.study == second.task.study
    return in_one_study and first.participant == second.participant and first.position != second.position


def _sums(tasks: list[SessionRecord]) -> list[tuple[str, float, str, str, str]]:
    """One person's row. They have more than one only if their tasks paid in different currencies."""
    totals: dict[str, float] = defaultdict(float)
    for task in tasks:
        totals[task.design["bonus"]["currency"]] += task.bonus or 0
    first = tasks[0]
    return [(_id_of(first), round(total, 2), unit, first.participant, first.source) for unit, total in totals.items()]


def _remarks_on(listed: list[SessionRecord], folder: Path) -> list[str]:
    if not listed:
        return [f"No session in {folder} has a bonus to pay."]
    remarks = [f"{notice} Pay nobody by this list." for notice in source_notices(each.source for each in listed)]
    n_in_lab = sum(not session.online for session in listed)
    if 0 < n_in_lab < len(listed):
        remarks.append(f"The list ends with {counted(n_in_lab, 'participant')} of the lab, unknown to Prolific.")
    return remarks
