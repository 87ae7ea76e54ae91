"""Who has which place in an online study. The logs in the data folder are all that it goes by."""

import threading
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from catwarp.data.exclusions import exclusion_note
from catwarp.data.records import PRACTICE
from catwarp.data.session_record import OnlineRecord, SessionRecord, person_of
from catwarp.design.randomness import checked_seed
from catwarp.design.study.study_file import Slot, file_stem, slot_and_attempt
from catwarp.errors import CatwarpError
from catwarp.experiment.standing import broken_rule, has_lapsed, note_gap, window_after
from catwarp.experiment.web.entries import Arrival, AssignedPlace
from catwarp.experiment.web.log import SUFFIX, Header, Log
from catwarp.experiment.web.online_session import OnlineSession
from catwarp.experiment.web.online_study import OnlineStudy
from catwarp.experiment.web.stored_sessions import stored_sessions
from catwarp.files.disk import lock_or_refuse, writable_folder


@contextmanager
def open_register(online: OnlineStudy, data: Path, source: str | None) -> Iterator["Register"]:
    """Lock a data folder and read its sessions. `source` is that of new ones: human or robot, or None for none."""
    busy = f"Another `catwarp serve` or `catwarp unpack` is writing to {data}. Stop it first."
    with lock_or_refuse(writable_folder(data) / ".online.lock", busy):
        yield Register(online, data, source)


class Register:
    """A study's sessions and their places. Hold `lock` from choosing a place until it is taken."""

    def __init__(self, online: OnlineStudy, data: Path, source: str | None) -> None:
        self.online = online
        self.data = data
        self.source = source
        self.lock = threading.Lock()
        self.by_secret: dict[str, OnlineSession] = {}
        self.by_person: dict[str, OnlineSession] = {}  # each one's first task. It has no practice runs
        self._tasks: dict[str, dict[int, OnlineSession]] = defaultdict(dict)  # by the ID, and then the position
        self.practice_runs: list[OnlineSession] = []
        self._in_slot: dict[str, list[OnlineSession]] = defaultdict(list)  # first tasks, by the slot's first ID
        self._keeps_the_rules: dict[tuple[OnlineSession, bool], bool] = {}
        for session in stored_sessions(online, data, source):
            self._note(session)
            self.keeps_the_rules(session)  # now, so that no participant waits for it

    @property
    def sessions(self) -> list[OnlineSession]:
        return list(self.by_secret.values())

    def free_slot(self) -> Slot | None:
        """A free slot in the emptiest cell, if any. A late finisher who was replaced counts towards the balance."""
        holders = self._holders()
        in_cell = self._by_cell(holders)
        free = [slot for name, slot in self.online.slots_by_id.items() if not holders[name]]
        slot = min(free, key=lambda slot: in_cell[slot.cell.name], default=None)
        return slot if slot and in_cell[slot.cell.name] < self.online.wanted else None

    def emptiest_slot(self, cell: str) -> Slot:
        """The slot of this cell with the fewest people, for someone whom JATOS put there with or without room."""
        holders = self._holders()
        slots = [slot for slot in self.online.slots if slot.cell.name == cell]
        return min(slots, key=lambda slot: holders[slot.participant(0)])

    def counts(self) -> Counter[str]:
        """The good sessions in each cell, with those that are under way."""
        return self._by_cell(self._holders())

    def enrol(self, arrival: Arrival, slot: Slot, host: str, seed: int | None = None) -> OnlineSession:
        earlier = [slot_and_attempt(each.participant)[1] for each in self._in_slot[slot.participant(0)]]
        attempt = max(earlier, default=-1) + 1
        folder = self.online.folder_of(slot, self.data)
        while any(folder.glob(f"participant-{slot.participant(attempt)}.*")):  # as when only its log was deleted
            attempt += 1
        if seed is None:
            seed = checked_seed(self.online.seed)
        place = AssignedPlace(cell=slot.cell.name, seed=seed, version=self.online.versions[slot.cell.name])
        header = self._header(arrival, place, host, slot.participant(attempt), self.source)
        if study := self.online.record_of(slot):
            header.record.study = study
        return self._begin(folder, header)

    def enrol_again(self, arrival: Arrival, previous: OnlineSession, host: str, moment: float) -> OnlineSession:
        """Begin the task that follows this one of a person's, at a moment in seconds since 1970."""
        place = self.place_after(previous.place)
        header = self._header(arrival, place, host, previous.participant, self.source)
        header.record.study, header.record.consented = previous.record.study, previous.record.consented
        if self.online.study and header.record.task:
            note_gap(header.record.task, self.online.study, previous.record, moment)
        return self._begin(previous.table.parent, header)

    def place_after(self, place: AssignedPlace) -> AssignedPlace:
        version = self.online.versions.get(place.cell, "")
        return place.model_copy(update={"position": place.position + 1, "version": version})

    def tasks_with(self, session: OnlineSession) -> list[OnlineSession]:
        """All that this session's person has begun, in order."""
        tasks = self._tasks.get(session.participant, {1: session})
        return [tasks[position] for position in sorted(tasks)]

    def enrol_for_practice(self, arrival: Arrival, place: AssignedPlace, host: str) -> OnlineSession:
        folder = self.data / PRACTICE
        number = len(self.practice_runs) + 1
        while any(folder.glob(f"participant-practice-{number}.*")):
            number += 1
        return self._begin(folder, self._header(arrival, place, host, f"practice-{number}", PRACTICE))

    def is_idle(self, session: OnlineSession) -> bool:
        return time.monotonic() - session.last_heard > 60 * self.online.settings.idle_minutes

    def holds_a_place(self, first: OnlineSession) -> bool:
        """Whether the person who began with this task counts towards their cell."""
        tasks = self.tasks_with(first)
        if any(exclusion_note(each.table).exists() or not self.keeps_the_rules(each) for each in tasks):
            return False
        study, record = self.online.study, tasks[-1].record
        is_at_work = record.status == "running" and not self.is_idle(tasks[-1])
        if record.complete and study and (window := window_after(study, record)):
            return study.sessions.if_missed == "keep" or time.time() <= window.closes
        if self.online.sessions.keeps_without(record.session):
            return not record.is_screened_out and not record.impossible
        if record.complete and study and record.goes_on:
            return is_at_work or not has_lapsed(study, record)
        return record.complete or is_at_work

    def keeps_the_rules(self, session: OnlineSession) -> bool:
        """False once a task is complete and breaks one of the study's rules."""
        if not session.record.complete:
            return True
        key = session, session.record.failed_comprehension  # a check can follow the last trial
        if key not in self._keeps_the_rules:
            # Files that cannot be read must not keep others out. `catwarp check` reports them.
            with session.lock, suppress(CatwarpError):
                session.write_files()
                study = self.online.study
                self._keeps_the_rules[key] = not (study and broken_rule(study, session.table))
        return self._keeps_the_rules.get(key, True)

    def _holders(self) -> Counter[str]:
        return Counter({name: sum(map(self.holds_a_place, own)) for name, own in self._in_slot.items()})

    def _by_cell(self, holders: Counter[str]) -> Counter[str]:
        return Counter(self.online.slots_by_id[name].cell.name for name in holders.elements())

    def _header(
        self, arrival: Arrival, place: AssignedPlace, host: str, participant: str, source: str | None
    ) -> Header:
        cell = self.online.cells[place.cell]
        task = cell.tasks[place.position - 1]
        record = SessionRecord.new(
            task.design,
            participant=participant,
            condition=task.condition,
            source=source,
            seed=self.online.seed_for(task, place.seed),
            status="running",
            complete=False,
            runs=[],
            images=self.online.images[cell.name][place.position - 1],
        )
        if in_study := self.online.record_of_task(cell, task):
            record.task = in_study
        online = OnlineRecord(
            host=host,
            recruitment_id=arrival.id,
            recruitment_details=dict(arrival.details.items()),
            consent_text=self.online.consent,
            entries=0,
        )
        if self.online.consent_ticks:
            online.consent_ticks = list(self.online.consent_ticks)
        return Header(catwarp="log", format=1, secret=arrival.secret, place=place, online=online, record=record)

    def _begin(self, folder: Path, header: Header) -> OnlineSession:
        stem = file_stem(header.record.participant, header.place.position)
        session = OnlineSession(Log.create(folder / f"{stem}{SUFFIX}", header))
        self._note(session)
        return session

    def _note(self, session: OnlineSession) -> None:
        self.by_secret[session.log.header.secret] = session
        if session.record.source == PRACTICE:
            self.practice_runs.append(session)
            return
        self._tasks[session.participant][session.place.position] = session
        if session.place.position == 1:
            self.by_person[person_of(session.recruitment_id)] = session
            self._in_slot[slot_and_attempt(session.participant)[0]].append(session)
