"""What the server does with each request, apart from HTTP. Any method may block, and may raise `Refused`."""

import errno
import json
import secrets
import shutil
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
from catwarp.experiment.web import limits
from catwarp.experiment.web.entries import Arrival, Entry, Joining
from catwarp.experiment.web.limits import RateLimit, Refused
from catwarp.experiment.web.online_session import OnlineSession
from catwarp.experiment.web.pictures import Pictures
from catwarp.experiment.web.register import Register
from catwarp.experiment.web.script import script_of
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
            if session is None and joining.revision not in ("", self.online.revision):
                raise Refused("revised")
            if session is None:
                session = self._begin(joining.arrival, address)
        session.add([])
        script = script_of(self._design_of(session), session.place.seed, self.pictures)
        with session.lock:
            progress = {"saved": session.log.n_entries, "bookmark": session.log.bookmark}
            return progress | {
                "place": session.place.model_dump(),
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
            may_leave = session.record.has_ended and session.record.source != PRACTICE
            way_out = self.online.exit_for(session.record) if may_leave else Exit()
            return {"saved": session.log.n_entries} | way_out._asdict()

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

    def tidy(self) -> None:
        """Give up the sessions that have fallen silent, and write any files that a full disk held up."""
        self.arrivals.forget_the_recovered()
        for session in self.register.sessions:
            with session.lock, suppress(OSError):  # the next round tries again
                if session.record.status == "running" and self.register.is_idle(session):
                    report(session, "abandoned")
                    session.abandon()
                session.put_away()
                self.register.holds_a_place(session)  # judged now, so that no arrival waits for it

    def _begin(self, arrival: Arrival, address: str) -> OnlineSession:
        if self.online.is_preview(arrival):
            self.arrivals.check(address)
            session = self._begin_practice(arrival)
        elif arrival.practice is None:
            session = self._admit(arrival, address)
        elif secrets.compare_digest(arrival.practice.encode(), self.practice_key.encode()):
            session = self._begin_practice(arrival)
        else:
            raise Refused("wrong practice link")
        report(session, f"began in {session.place.cell}, with the ID {session.recruitment_id!r}")
        return session

    def _begin_practice(self, arrival: Arrival) -> OnlineSession:
        """Begin a practice run. These take the cells in turn."""
        n_runs = len(self.register.practice_runs)
        if n_runs >= limits.MAX_PRACTICE_RUNS:
            raise Refused("full")
        cells = list(self.online.cells)
        return self.register.enrol_for_practice(
            arrival, cells[n_runs % len(cells)], HOST, checked_seed(self.online.seed)
        )

    def _admit(self, arrival: Arrival, address: str) -> OnlineSession:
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
        if not self._disk_has_room_for(slot.cell.tasks[0].design):
            say("Someone was turned away, so that the disk keeps room for those who have begun. Free some space.")
            raise Refused("full")
        return self.register.enrol(arrival, slot, HOST)

    def _disk_has_room_for(self, design: Design) -> bool:
        """Whether the disk has room for one more session, beside all that are running."""
        running = [session.design for session in self.register.sessions if session.record.status == "running"]
        return shutil.disk_usage(self.register.data).free >= sum(map(limits.room_for, [*running, design]))

    def _design_of(self, session: OnlineSession) -> Design:
        """The session's own design, with the folder of its images, which a record does not hold."""
        cell = self.online.cells.get(session.place.cell)
        if cell and self.online.versions[cell.name] == session.place.version:
            return cell.tasks[0].design
        return session.design.changed(folder=cell.tasks[0].design.folder) if cell else session.design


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
