"""What the server does with each request, apart from HTTP. Any method may block, and may raise `Refused`."""

import errno
import json
import secrets
import shutil
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from catwarp.data.records import PRACTICE
from catwarp.data.session_record import person_of
from catwarp.design.design import Design
from catwarp.design.phases.dealing import compile_dealing
from catwarp.design.randomness import checked_seed
from catwarp.design.study.online import Exit
from catwarp.experiment.standing import window_after
from catwarp.experiment.web import limits
from catwarp.experiment.web.entries import Arrival, AssignedPlace, Entry, Joining
from catwarp.experiment.web.limits import RateLimit, Refused
from catwarp.experiment.web.online_session import OnlineSession
from catwarp.experiment.web.pictures import Pictures
from catwarp.experiment.web.register import Register
from catwarp.experiment.web.script import script_of, surroundings_of
from catwarp.experiment.web.welcome import welcome_of
from catwarp.files.disk import checksum, read_text, write_atomically

HOST = "catwarp"
HOUR = 3600


class Reception:
    def __init__(self, register: Register) -> None:
        self.register = register
        self.online = register.online
        self.practice_key = _key_of(register.data)
        self.for_robots = register.source == "robot"
        self.welcome = json.dumps(welcome_of(self.online, checksum(self.practice_key.encode())[:16], self.for_robots))
        self.pictures = Pictures()
        for design in self.online.designs:  # so that nobody waits while images are converted, or code is compiled
            script_of(design, 0, self.pictures)
            compile_dealing(design)
        per_hour = self.online.settings.arrivals_per_address
        self.arrivals = RateLimit(per_hour, per_hour / HOUR)

    def join(self, joining: Joining, address: str) -> dict[str, Any]:
        """Begin or resume a session. A token always gets the same one, so a browser can repeat its request."""
        with self.register.lock:
            session = self.register.by_secret.get(joining.arrival.secret)
            if session is None and joining.is_resuming:
                raise Refused("unknown session")
            is_new = session is None and self._task_to_follow(joining.arrival) is None
            if is_new and joining.revision not in ("", self.online.revision):
                raise Refused("revised")
            if session is None:
                session = self._begin(joining, address)
        session.add([])
        design, record = self._design_of(session), session.record
        script = script_of(design, record.seed, self.pictures, record.position)
        script |= surroundings_of(design, record.task, self.online.sessions)
        with session.lock:
            progress = {"saved": session.log.n_entries, "bookmark": session.log.bookmark}
            return progress | {
                "place": session.place.model_dump(),
                "order_seed": record.order_seed,
                "script": script,
                "is_finished": session.record.has_ended,
            }

    def save(self, session: OnlineSession, entries: Sequence[Entry]) -> dict[str, Any]:
        """Save a browser's entries. The completion link is given out only here, once everything is on the disk."""
        with session.lock:
            if session.record.impossible:
                raise Refused("impossible")
            status = session.record.status
            is_taken_up_again = status != "running" and session.log.new_among(entries)
            if is_taken_up_again and not self._disk_has_room_for(session.design):
                raise OSError(errno.ENOSPC, "The disk is nearly full")
            session.add(entries)
            if session.record.status != status:
                report(session, session.record.impossible or session.record.status)
            if session.record.impossible:
                raise Refused("impossible")
            return {"saved": session.log.n_entries} | self._way_out(session)._asdict()

    def _way_out(self, session: OnlineSession) -> Exit:
        record = session.record
        if not record.has_ended or record.goes_on or record.source == PRACTICE:
            return Exit()
        tasks = [each.record for each in self.register.tasks_with(session)]
        return self.online.exit_for([each for each in tasks if each.session == record.session])

    def has_a_place(self, arrival: Arrival, address: str) -> bool:
        """Whether a place is free, or this ID has one. A browser asks before it shows the consent form."""
        with self.register.lock:
            if self.register.free_slot() is not None:
                return True
            self.arrivals.check(address)
            if person_of(arrival.id) in self.register.by_person:
                return True
        say(f"{arrival.id!r} was turned away, because every place is taken.")
        return False

    def is_back(self, arrival: Arrival) -> bool:
        """Whether this ID has a task to go on to, and so has consented. Refuses it if that is not due."""
        with self.register.lock:
            return self._task_to_follow(arrival) is not None

    def _task_to_follow(self, arrival: Arrival) -> OnlineSession | None:
        """This person's latest task, if they may begin another in any browser."""
        first = self.register.by_person.get(person_of(arrival.id))
        if first is None or self.online.study is None:
            return None
        latest = self.register.tasks_with(first)[-1]
        record = latest.record
        if record.is_screened_out or record.impossible:
            return None
        if window := window_after(self.online.study, record):
            if (timing := window.timing(time.time())) != "due":
                report(latest, f"came back {timing}")
                raise Refused(timing, **window._asdict())
            return latest
        return latest if record.has_ended and record.goes_on else None

    def tidy(self) -> None:
        """Give up the sessions that have fallen silent, and write any files that a full disk held up."""
        self.arrivals.forget_the_recovered()
        for session in self.register.sessions:
            with session.lock, suppress(OSError):  # the next round tries again
                if session.record.status == "running" and self.register.is_idle(session):
                    report(session, "abandoned")
                    session.abandon()
                session.put_away()
                self.register.keeps_the_rules(session)  # judged now, so that no arrival waits for it

    def _begin(self, joining: Joining, address: str) -> OnlineSession:
        arrival = joining.arrival
        if self.online.is_preview(arrival):
            self.arrivals.check(address)
            session = self._begin_practice(joining)
        elif arrival.practice is None:
            session = self._admit(arrival, address)
        elif secrets.compare_digest(arrival.practice.encode(), self.practice_key.encode()):
            session = self._begin_practice(joining)
        else:
            raise Refused("wrong practice link")
        if session.place.position == 1:
            report(session, f"began in {session.place.cell}, with the ID {session.recruitment_id!r}")
        else:
            report(session, f"began task {session.place.position}")
        return session

    def _begin_practice(self, joining: Joining) -> OnlineSession:
        """Begin a practice run, or its next task. The runs take the cells in turn."""
        runs = self.register.practice_runs
        if len(runs) >= limits.MAX_PRACTICE_RUNS:
            raise Refused("full")
        if joining.previous is None:
            cells = list(self.online.cells)
            cell = cells[sum(run.place.position == 1 for run in runs) % len(cells)]
            place = AssignedPlace(cell=cell, seed=checked_seed(self.online.seed), version=self.online.versions[cell])
        else:
            place = self.register.place_after(joining.previous)
        if not self.online.task_at(place):
            raise Refused("revised")
        return self.register.enrol_for_practice(joining.arrival, place, HOST)

    def _admit(self, arrival: Arrival, address: str) -> OnlineSession:
        if previous := self._task_to_follow(arrival):  # who holds their place, or was promised this task
            return self.register.enrol_again(arrival, previous, HOST, time.time())
        self.arrivals.check(address)
        if not self.online.admits_participants(self.for_robots):
            raise Refused("no consent")
        if person_of(arrival.id) in self.register.by_person:
            say(f"{arrival.id!r} was turned away, because that ID has been used in another browser.")
            raise Refused("other browser")
        slot = self.register.free_slot()
        if slot is None:
            say(f"{arrival.id!r} was turned away, because every place is taken.")
            raise Refused("full")
        most = max(limits.MIN_SESSIONS, limits.SESSIONS_FOR_EACH_PLACE * len(self.online.slots))
        if len(self.register.by_person) >= most:
            say(f"Someone was turned away, because {most:,} sessions have begun. Raise `participants` to allow more.")
            raise Refused("full")
        if not self._disk_has_room_for(*(task.design for task in slot.cell.tasks)):
            say("Someone was turned away, so that the disk keeps room for those who have begun. Free some space.")
            raise Refused("full")
        return self.register.enrol(arrival, slot, HOST)

    def _disk_has_room_for(self, *designs: Design) -> bool:
        """Whether the disk has room for these tasks, beside all that are running."""
        running = [session.design for session in self.register.sessions if session.record.status == "running"]
        return shutil.disk_usage(self.register.data).free >= sum(map(limits.room_for, [*running, *designs]))

    def _design_of(self, session: OnlineSession) -> Design:
        """The session's own design, with the folder of its images, which a record does not hold."""
        task = self.online.task_at(session.place)
        if task and self.online.versions[session.place.cell] == session.place.version:
            return task.design
        return session.design.changed(folder=task.design.folder) if task else session.design


def _key_of(data: Path) -> str:
    """The practice link's key. It stays with the data, so that the link and browsers' progress outlast a restart."""
    path = data / ".online.key"
    if not path.exists():
        write_atomically(path, secrets.token_hex(8))
    return read_text(path, 1).strip()


def report(session: OnlineSession, event: str) -> None:
    say(f"{session.participant}: {event}")


def say(line: str) -> None:
    """Print a line if that is possible. A full disk or a closed terminal must not stop the server."""
    with suppress(OSError):
        print(line, flush=True)
