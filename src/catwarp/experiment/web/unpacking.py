"""`catwarp unpack`: from JATOS's results, or a participant's download, to the files that the server would write."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import pandas as pd

from catwarp.computing.progress import with_progress
from catwarp.data.session_record import person_of, seconds_at
from catwarp.design.design_file import DesignLike
from catwarp.errors import CatwarpError
from catwarp.experiment.web.entries import AssignedPlace
from catwarp.experiment.web.limits import Refused
from catwarp.experiment.web.online_session import OnlineSession
from catwarp.experiment.web.online_study import load_online_study
from catwarp.experiment.web.parcels import Parcels, ReceivedSession
from catwarp.experiment.web.register import Register, open_register
from catwarp.files.disk import PathLike, Paths, as_paths


@dataclass(frozen=True)
class UnpackResult:
    """What `unpack` found.

    Attributes:
        sessions: A row for each, with `participant`, `recruitment_id`, `cell`, `status` and `trials`. If people
            have several tasks, it has a row for each of those, with its `position`.
        problems: A sentence on each thing that needs attention.
    """

    sessions: pd.DataFrame
    problems: list[str]


def unpack(
    study: DesignLike,
    results: Paths,
    *,
    data: PathLike | None = None,
    participants: int | None = None,
    robot: bool = False,
) -> UnpackResult:
    """Turn JATOS's results into sessions. Run it again on a later export, and it adds only what is new.

    Args:
        study: The study file or the design that was packed.
        results: JATOS's export as a ZIP, a folder or plain text, or a file that a participant downloaded. In Python,
            give a list for several.
        data: The folder for the sessions. A study has one of its own.
        participants: For a design, how many good sessions are wanted, if that is over 500.
        robot: Mark the data as simulated, because a program pressed the keys.

    Returns:
        The table of `sessions` in these results, and a list of `problems`.

    Example:
        >>> catwarp.unpack("study.toml", "jatos_results.txt").problems
        []
    """
    online = load_online_study(study, participants)
    folder = online.data_folder(data)
    parcels = Parcels(as_paths(results))
    if not parcels.sessions and not parcels.unreadable:
        names = ", ".join(map(str, as_paths(results)))
        raise CatwarpError(
            f"{names} holds no results of catwarp. In JATOS, export the study's results, with their data."
        )

    problems = [f"{place}: some entries are damaged, or from a newer catwarp." for place in parcels.unreadable]
    rows = []
    in_order = sorted(
        parcels.sessions, key=lambda each: (each.first.place.position, [entry.at for entry in each.entries[:1]])
    )
    with open_register(online, folder, "robot" if robot else "human") as register:
        for received in with_progress(in_order, len(in_order), "Unpacking"):
            session = _session_for(received, register)
            if session is None:
                problems.append(_why_unknown(received, register))
                continue
            problems += [f"{session.participant}: {problem}" for problem in _add(received, session, register)]
            session.put_away()
            rows.append(
                (
                    session.participant,
                    session.recruitment_id,
                    session.place.cell,
                    session.record.status,
                    session.n_trials,
                    session.place.position,
                )
            )
    columns = ["participant", "recruitment_id", "cell", "status", "trials", "position"]
    table = pd.DataFrame(rows, columns=columns)
    if online.study and online.study.within:
        return UnpackResult(table.sort_values(["participant", "position"], ignore_index=True), problems)
    return UnpackResult(table.drop(columns="position"), problems)


def _session_for(received: ReceivedSession, register: Register) -> OnlineSession | None:
    arrival, place, host = received.first.arrival, received.first.place, received.first.host
    if arrival.secret in register.by_secret:
        return register.by_secret[arrival.secret]
    if not _is_of_this_study(place, register):
        return None
    if arrival.practice is not None or register.online.is_preview(arrival):
        return register.enrol_for_practice(arrival, place, host)
    if place.position > 1:
        previous = _task_before(received, register)
        began = seconds_at(received.entries[0].at) if received.entries else None
        return previous and register.enrol_again(arrival, previous, host, began or time.time())
    return register.enrol(arrival, register.emptiest_slot(place.cell), host, place.seed)


def _is_of_this_study(place: AssignedPlace, register: Register) -> bool:
    return register.online.versions.get(place.cell) == place.version and register.online.task_at(place) is not None


def _task_before(received: ReceivedSession, register: Register) -> OnlineSession | None:
    """The same person's task before this one, if it is their latest."""
    arrival, place = received.first.arrival, received.first.place
    wanted = person_of(arrival.id), place.cell, place.seed, place.position - 1
    for each in register.sessions:
        is_it = (person_of(each.recruitment_id), each.place.cell, each.place.seed, each.place.position) == wanted
        if is_it and register.tasks_with(each)[-1] is each:
            return each
    return None


def _why_unknown(received: ReceivedSession, register: Register) -> str:
    place = received.first.place
    if _is_of_this_study(place, register):
        return (
            f"Task {place.position} of {received.first.arrival.id!r} was passed over, because the task before it is"
            " missing, or because they began this one twice. Export all results, also unfinished ones."
        )
    what = (
        "another version of the design or of the consent text"
        if place.cell in register.online.versions
        else f"the cell {place.cell!r}"
    )
    return (
        f"The session of {received.first.arrival.id!r} was passed over, because it ran {what}. Unpack these results"
        " again with the files as they were when you packed them."
    )


def _add(received: ReceivedSession, session: OnlineSession, register: Register) -> Iterator[str]:
    """Add the received entries to their session, and yield a sentence on each problem."""
    entries = received.entries
    try:
        session.add(entries)
    except Refused as refusal:
        if str(refusal) == "conflict":
            yield "nothing was added, because its log differs. To use these results, move its three files away."
        else:
            yield "nothing was added, because there are more entries than a session can have."
        return
    if _has_fallen_silent(received, register):
        session.abandon()
    if received.repeated_trials:
        first, last = min(received.repeated_trials), max(received.repeated_trials)
        which = f"trial {first}" if first == last else f"trials {first} to {last}"
        yield f"{which} ran twice, and the table has the second time. Consider excluding this session."
    if entries and entries[-1].n > session.log.n_entries:
        yield f"entry {session.log.n_entries + 1} is missing, so the table stops there. Export unfinished results too."
    if session.record.impossible:
        yield f"the protocol cannot have produced this session: {session.record.impossible}."


def _has_fallen_silent(received: ReceivedSession, register: Register) -> bool:
    """Whether all entries are older than the idle limit, by the participant's clock. Moments sort as text."""
    cutoff = datetime.now(UTC) - timedelta(minutes=register.online.settings.idle_minutes)
    return all(entry.at < cutoff.strftime("%Y-%m-%dT%H:%M:%SZ") for entry in received.entries)
