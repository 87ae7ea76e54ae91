"""The faults that the daily check looks for. docs/reference/sessions.md lists them."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from catwarp.data.attendance import MISSED_SESSION, JudgedTask, reason_for_person
from catwarp.data.exclusions import Exclusions, excluded_by_hand
from catwarp.data.quality import FAILED_ATTENTION
from catwarp.data.reading.table_files import TableFile
from catwarp.data.session_record import SessionRecord
from catwarp.design.design import Design
from catwarp.design.study.counterbalancing import response_keys
from catwarp.design.study.study_file import Slot, Study, slot_and_attempt
from catwarp.files.disk import checksum


class Finding(NamedTuple):
    fault: str
    participant: str
    detail: str
    settled: bool = False  # dealt with, so it raises no alarm


class CheckedSession(NamedTuple):
    file: TableFile
    participant: str
    digest: str
    broken_rules: dict[str, str]
    reason: str  # for which this session is excluded, if it is

    @property
    def is_excluded(self) -> bool:
        return bool(self.reason)

    @property
    def position(self) -> int:
        return self.file.session.position if self.file.session else 1

    @property
    def is_online(self) -> bool:
        return self.file.session is not None and self.file.session.online is not None


def changed_files(sessions: list[CheckedSession]) -> Iterator[Finding]:
    for session in sessions:
        path = session.file.path
        record = session.file.session
        if record and record.sha256 and record.sha256 != checksum(path.read_bytes()):
            detail = f"{path} is not the file that the session wrote. Restore it from a copy."
            yield Finding("changed file", session.participant, detail, settled=bool(excluded_by_hand(path)))


def clashing_ids(sessions: list[CheckedSession]) -> Iterator[Finding]:
    by_id = defaultdict(list)
    for session in sessions:
        by_id[session.participant.casefold(), session.position].append(session)
    for namesakes in by_id.values():
        if len({(session.file.design.name, session.digest) for session in namesakes}) > 1:
            paths = " and ".join(str(session.file.path) for session in namesakes)
            tasks = {(session.file.experiment, session.digest) for session in namesakes}
            if len(tasks) == len({task for task, _ in tasks}):
                yield Finding("same ID", namesakes[0].participant, f"{paths} have different designs", settled=True)
            else:
                yield Finding("same ID", namesakes[0].participant, f"different data in {paths}")


def own_faults(sessions: list[CheckedSession], excluded_ids: set[str]) -> Iterator[Finding]:
    """Broken rules and early endings. They are settled once the participant is replaced or excluded by hand.

    Online, people come and go by themselves, so an early ending needs no attention.
    """
    started = {slot_and_attempt(session.participant) for session in sessions}
    for session in sessions:
        record = session.file.session
        slot, attempt = slot_and_attempt(session.participant)
        is_replaced = session.file.study is not None and (slot, attempt + 1) in started
        has_declined = record is not None and record.status == "declined"
        settled = is_replaced or has_declined or session.participant in excluded_ids
        for fault, detail in session.broken_rules.items():
            yield Finding(fault, session.participant, detail, settled or _needs_no_attention(fault, session))
        is_given_up = bool(excluded_by_hand(session.file.path))
        for fault, detail in _early_ending(session.file).items():
            yield Finding(fault, session.participant, detail, settled or session.is_online or is_given_up)
        if record and (task := record.task) and task.outside_gap:
            detail = f"session {task.session} began {task.outside_gap}, after {task.gap_days:g} days"
            yield Finding("gap", session.participant, detail, settled=settled or not session.is_online)


def excluded_people(sessions: list[CheckedSession], exclusions: Exclusions) -> set[str]:
    """Who is excluded among those with several tasks. Whoever lacks a session may yet come, until they are replaced."""
    started = {slot_and_attempt(session.participant) for session in sessions}
    by_person = defaultdict(list)
    for session in sorted(sessions, key=lambda each: each.position):
        if (task := exclusions.task_of(session.file)) and task.is_one_of_several:
            by_person[session.participant, task.study].append(JudgedTask(task, session.reason))
    excluded = set()
    for (participant, _), judged in by_person.items():
        reason = reason_for_person(judged)
        slot, attempt = slot_and_attempt(participant)
        if reason and (not reason.startswith(MISSED_SESSION) or (slot, attempt + 1) in started):
            excluded.add(participant)
    return excluded


def _needs_no_attention(fault: str, session: CheckedSession) -> bool:
    """Whether this is a check that has ended the session, or one slip in a study that has no rule against it."""
    record = session.file.session
    if record is None:
        return False
    is_one_slip = fault == FAILED_ATTENTION and record.failed_attention_checks == 1 and not session.is_excluded
    return is_one_slip or record.is_screened_out


def lost_markers(sessions: list[CheckedSession]) -> Iterator[Finding]:
    for session in sessions:
        for run in session.file.session.runs if session.file.session else ():
            for fault in run.marker_faults:
                yield Finding("markers", session.participant, fault.description)


def _early_ending(file: TableFile) -> dict[str, str]:
    record = file.session
    if record is None or record.status == "finished" or record.is_screened_out:
        return {}
    if record.impossible:
        return {}  # `online_faults` reports it
    if record.status != "running":
        how = f"ended as {record.status}"
    else:
        how = "was running when last heard from" if record.online else "was killed, or is running now"
    if record.complete:
        return {"closing screen": f"every trial is there, but {file.path} then {how}"}
    return {"unfinished": f"{file.path} {how}"}


class _Setup(NamedTuple):
    """One aspect of how a session was run. A resumed session can have several values."""

    participant: str
    peers: str  # the sessions that should be alike in this
    values: set[str]


def differences(sessions: list[CheckedSession]) -> Iterator[Finding]:
    """A finding for each session whose design, software or screen differs from that of most others."""
    designs = []
    software = []
    screens = []
    sources = set()
    for session in sessions:
        file = session.file
        record = file.session
        if record is None or not record.runs:
            continue
        booth = file.study.booth if file.study and file.study.booth else str(file.path.parent)
        designs.append(_Setup(session.participant, file.design.name, {_design_version(file.design, record)}))
        if record.online:  # everyone has their own screen
            software.append(_Setup(session.participant, "the web", _software_versions(record, ["catwarp"])))
        else:
            software.append(
                _Setup(session.participant, "all booths", _software_versions(record, ["catwarp", "psychopy"]))
            )
            screens.append(_Setup(session.participant, booth, _screens(record)))
        sources.add(record.source)
    yield from _odd_ones_out("design", designs)
    yield from _odd_ones_out("software", software)
    yield from _odd_ones_out("calibration", screens)
    yield from _unlike_booths(screens)
    if len(sources) > 1:
        yield Finding("source", "all", f"the sessions mix {' and '.join(sorted(sources))}. Keep simulated ones apart.")


def _design_version(design: Design, record: SessionRecord) -> str:
    """A short name for this version of the design, which ignores what a study counterbalances."""
    varied: dict[str, Any] = {"keys": True, "markers": True, "dimensions": {"__all__": {"feature"}}}
    fixed = design.for_people.model_dump_json(exclude=varied)
    return "version " + checksum((fixed + record.images).encode())[:8]


def _software_versions(record: SessionRecord, packages: list[str]) -> set[str]:
    return {", ".join(f"{name} {run.software.get(name)}" for name in packages) for run in record.runs}


def _screens(record: SessionRecord) -> set[str]:
    return {f"{run.screen.resolution} pixels, {run.screen.width_cm:g} cm" for run in record.runs if run.screen}


def _odd_ones_out(fault: str, setups: list[_Setup]) -> Iterator[Finding]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for setup in setups:
        counts[setup.peers].update(setup.values)
    for setup in setups:
        if not setup.values:
            continue
        usual, _ = counts[setup.peers].most_common(1)[0]
        for odd in sorted(setup.values - {usual}):
            yield Finding(fault, setup.participant, f"{odd}, where other sessions of {setup.peers} have {usual}")


def _unlike_booths(screens: list[_Setup]) -> Iterator[Finding]:
    latest = {setup.peers: setup.values for setup in screens}
    if len(latest) > 1 and len(set().union(*latest.values())) > 1:
        listed = "; ".join(f"{booth}: {', '.join(sorted(values))}" for booth, values in latest.items())
        detail = f"the booths differ, which is right if their screens do ({listed})"
        yield Finding("calibration", "all", detail, settled=True)


def imbalances(
    sessions: list[CheckedSession], included: list[CheckedSession], exclusions: Exclusions
) -> Iterator[Finding]:
    """Compare the sessions of each study with its roster."""
    included_ids = {session.participant for session in included}
    if exclusions.given:
        yield from _against_roster(exclusions.given, sessions, included_ids)
        return
    by_study = defaultdict(list)
    for session in sessions:
        if session.file.study:
            by_study[session.file.study.name].append(session)
    for name, own in by_study.items():
        if study := exclusions.study_of(own[-1].file):
            yield from _against_roster(study, own, included_ids)
        else:
            yield Finding("roster", name, "the study file was not found, so balance is unchecked. Give --study.")


def _against_roster(study: Study, sessions: list[CheckedSession], included_ids: set[str]) -> Iterator[Finding]:
    """The faults in a study's balance.

    Booths fill their rosters in order, so no place before the last one begun may be empty. Online, people come and go
    at once, so only the numbers in the cells are compared.
    """
    by_slot = defaultdict(list)
    for session in sessions:
        first_id, _ = slot_and_attempt(session.participant)
        by_slot[first_id].append(session)
    online_cells: Counter[str] = Counter()
    for booth in study.booths:
        places = [(slot, by_slot.pop(slot.participant(0), [])) for slot in study.roster(booth)]
        last_begun = max((slot.number for slot, own in places if own), default=0)
        if not last_begun:
            yield Finding("roster", booth, "these folders have no session of this booth", settled=True)
        is_online = any(session.is_online for _, own in places for session in own)
        for slot, own in places:
            good = [session for session in own if session.participant in included_ids]
            first_tasks = [session for session in good if session.position == 1]
            if is_online:
                online_cells[slot.cell.name] += len(first_tasks)
            else:
                yield from _wrong_count(slot, first_tasks, may_be_empty=slot.number >= last_begun)
            yield from _wrong_cells(slot, good)
    yield from _unequal_cells(online_cells)
    for strays in by_slot.values():
        for session in strays:
            if session.participant in included_ids:
                detail = f"{session.file.path} is not on the roster of {study.name}"
                yield Finding("imbalance", session.participant, detail)


def _wrong_count(slot: Slot, good: list[CheckedSession], may_be_empty: bool) -> Iterator[Finding]:
    n_people = len({session.participant for session in good})
    if n_people > 1 or (n_people == 0 and not may_be_empty):
        detail = f"this place in {slot.cell.name} has {len(good)} good sessions, not 1"
        yield Finding("imbalance", slot.participant(0), detail)


def _unequal_cells(n_good: Counter[str]) -> Iterator[Finding]:
    if n_good and max(n_good.values()) - min(n_good.values()) > 1:
        counts = ", ".join(f"{count} in {cell}" for cell, count in sorted(n_good.items()))
        detail = f"the good sessions online are {counts}. Those who come next are sent to the smaller cells."
        yield Finding("imbalance", "all", detail)


def _wrong_cells(slot: Slot, good: list[CheckedSession]) -> Iterator[Finding]:
    for session in good:
        on_roster = [_counterbalancing(task.design) for task in slot.cell.tasks if task.position == session.position]
        if _counterbalancing(session.file.design) not in on_roster:
            detail = f"the roster has {slot.cell.name} here, but {session.file.path} ran another cell"
            yield Finding("imbalance", session.participant, detail)


def _counterbalancing(design: Design) -> tuple[object, ...]:
    return design.name, response_keys(design), design.dimensions
