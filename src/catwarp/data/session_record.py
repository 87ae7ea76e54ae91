"""The record of a session, and its parts: its runs, screens, browsers and study."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from typing import Any, Self

from pydantic import model_validator

from catwarp.data.records import Record, RecordPart, now
from catwarp.design.design import Design
from catwarp.design.protocol import TrainingOutcome
from catwarp.design.randomness import order_seed
from catwarp.design.sitting import Score
from catwarp.design.study.cells import Cell, Task
from catwarp.design.study.sessions import IfMissed
from catwarp.design.study.study_file import Memory, Slot, Study
from catwarp.wording import counted

FASTEST_SCREEN_HZ = 1000
SCREENED_OUT = "screened out"  # the status of a session that a comprehension check has ended


class ScreenRecord(RecordPart):
    pixels: list[int]  # across and down
    width_cm: float
    calibrated: str | None = None  # when; None if the width was given by hand
    refresh_hz: float | None = None
    vsync: bool | None = None  # in the lab: whether drawing waited for the screen's refresh
    keyboard: str = ""
    number: int = 1  # which of the computer's screens
    card_was_adjusted: bool | None = None  # online: whether they pressed any arrow before they accepted its size

    @property
    def resolution(self) -> str:
        return "×".join(map(str, self.pixels))

    @property
    def lacks_vsync(self) -> bool:
        """Whether drawing did not wait for the refresh. Where that was not measured, an impossible rate shows it."""
        return self.vsync is False or (self.refresh_hz or 0) > FASTEST_SCREEN_HZ


class Pause(RecordPart):
    at: str
    cause: str | None = None  # why the data could not be saved


class MarkerFault(RecordPart):
    """The first time in a run that a device missed a marker, or took it late."""

    device: str = ""
    at: str = ""
    trial: int
    cause: str = ""

    @property
    def description(self) -> str:
        return (
            f"Markers to {self.device} failed in trial {self.trial} ({self.cause}), and later ones may be missing too."
            " No trial was lost."
        )


class Interruption(RecordPart):
    """The participant left the page, or changed its size."""

    at: str = ""
    trial: int  # the next to be answered
    cause: str


class BrowserRecord(RecordPart):
    agent: str = ""  # as the browser describes itself
    pixel_ratio: float = 1.0
    full_screen: bool = True
    interruptions: list[Interruption] = []
    later_screens: list[ScreenRecord] = []  # measured again, after a zoom or a move to another monitor
    webdriver: bool = False  # whether it said that a program controlled it
    untrusted_events: int = 0  # key presses or typing that came from a script
    pastes: int = 0


class RunRecord(RecordPart):
    """The record of one run: from a session's start or resumption until it ends or is interrupted."""

    started: str = ""
    status: str  # as a session's, or killed
    first_trial: int = 1
    machine: str = ""
    screen: ScreenRecord | None = None
    browser: BrowserRecord | None = None
    software: dict[str, str | None] = {}
    discarded: str = ""  # what a power cut left of the last row before this run
    pauses: list[Pause] = []
    markers: list[str] = []  # the devices that they went to
    marker_faults: list[MarkerFault] = []
    error: str = ""
    ended: str = ""


class StudyRecord(RecordPart):
    name: str
    file: str
    booth: str = ""
    cell: str = ""
    exclude: dict[str, Any] = {}  # the study's rules at the time
    roster: tuple[int, int] | None = None  # the study's seed and the booth's place in it. Unset up to catwarp 0.2

    @classmethod
    def of(cls, study: Study, file: str, slot: Slot) -> Self:
        return cls(
            name=study.name,
            file=file,
            booth=slot.booth,
            cell=slot.cell.name,
            exclude=study.exclude.model_dump(),
            roster=(study.seed, study.booths.index(slot.booth)),
        )


class TaskRecord(RecordPart):
    """Where a task stands in a study that has factors, or several tasks for each person. It names nobody."""

    study: str
    factors: dict[str, str] = {}
    order: str = ""
    position: int = 1
    sessions: list[int] = [1]  # of each of the person's tasks
    follows: int = 0  # as in `Task`
    memory: Memory = "carry on"  # this and `if_missed` are the study's rules at the time
    if_missed: IfMissed = "exclude"
    gap_days: float | None = None  # since the session before, if this task begins a later one
    outside_gap: str = ""  # too early or too late, if it was run all the same

    @classmethod
    def of(cls, study: Study, cell: Cell, task: Task) -> Self | None:
        if not study.factors and not study.within:
            return None
        sessions = [each.session for each in cell.tasks]
        own = cls(study=study.name, order=cell.order, position=task.position, sessions=sessions, follows=task.follows)
        return own.as_ruled_by(study, task.condition)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not 0 <= self.follows < self.position <= len(self.sessions):
            raise ValueError("no such task")
        return self

    def as_ruled_by(self, study: Study, condition: str) -> Self:
        """With the rules and the factors that the study file has now."""
        factors = next((each.factors for each in study.conditions if each.name == condition), None)
        if factors is None:
            return self
        return self.model_copy(
            update={"factors": factors, "memory": study.memory, "if_missed": study.sessions.if_missed}
        )

    @property
    def session(self) -> int:
        return self.sessions[self.position - 1]

    @property
    def is_one_of_several(self) -> bool:
        return len(self.sessions) > 1

    @property
    def goes_on(self) -> bool:
        """Whether another task follows in the same session."""
        return self.session in self.sessions[self.position :]

    @property
    def comes_back(self) -> bool:
        """Whether this task ends a session that another follows."""
        return not self.goes_on and self.position < len(self.sessions)

    @property
    def part(self) -> tuple[int, int]:
        """Which of its session's tasks this is, and how many those are."""
        return self.sessions[: self.position].count(self.session), self.sessions.count(self.session)

    @property
    def columns(self) -> dict[str, str | int]:
        """What it adds to the table of participants."""
        columns: dict[str, str | int] = dict(self.factors)
        if self.is_one_of_several:
            columns |= {"order": self.order, "position": self.position, "session": self.session}
        return columns


class OnlineRecord(RecordPart):
    host: str  # catwarp or JATOS
    recruitment_id: str = ""  # as the participant's link had it
    recruitment_details: dict[str, str] = {}  # Prolific's other parameters
    consent_text: str = ""
    consent_ticks: list[str] = []  # all of which were ticked
    entries: int = 0  # of the session's log, that this record and its table take in
    impossible: str = ""  # why the protocol cannot have produced what the browser sent


class FormRecord(RecordPart):
    """What was answered in one questionnaire."""

    stage: int
    answers: dict[str, Any] = {}  # by the question's name; None where there was none
    done: bool = False  # whether it was handed in for the last time
    earlier_tries: list[dict[str, Any]] = []  # the answers that did not pass a comprehension check
    passed: bool | None = None  # that check, once it is done
    ended_session: bool = False


class AttentionRecord(RecordPart):
    trial: int  # that came next
    asked: str  # the key
    pressed: str


def seconds_at(moment: str) -> float | None:
    """A record's moment in seconds since 1970. None if it has none."""
    try:
        return datetime.fromisoformat(moment).timestamp()
    except ValueError:
        return None


def person_of(recruitment_id: str) -> str:
    """One spelling of a recruitment ID, since IDs that differ only in letter case are one person's."""
    return unicodedata.normalize("NFC", recruitment_id).casefold()


class SessionRecord(Record):
    kind = "session"

    source: str
    status: str  # running, finished, quit, terminated, declined, screened out or failed; online, also abandoned
    participant: str
    condition: str = ""
    study: StudyRecord | None = None
    task: TaskRecord | None = None
    online: OnlineRecord | None = None
    seed: int
    complete: bool = False  # whether every trial was answered
    runs: list[RunRecord]
    images: str = ""  # a checksum of the design's image files
    words: dict[str, str] = {}  # the one that played each cue
    parameters: dict[str, Any] = {}  # of the model that sat it, in a rehearsal
    varied: dict[str, tuple[float, float]] = {}  # the ranges from which some of those were drawn
    effects: dict[str, str] = {}  # that changed some of those, such as slow:c=0.5, each with its parameter
    consented: str = ""  # when
    completed: str = ""  # when its last trial was answered, if the person is to come back
    visit: int | None = None  # which of this person's sessions it was. An export has it in place of the dates
    trials: int | None = None  # this and `sha256` describe the table, once a run has ended
    sha256: str | None = None
    blocks: int | None = None  # of training
    reached_criterion: bool | None = None
    strategy: str = ""  # as typed
    forms: list[FormRecord] = []
    attention_checks: list[AttentionRecord] = []
    points: int | None = None
    bonus: float | None = None  # once every trial is answered

    @property
    def position(self) -> int:
        """The place of this task among the person's."""
        return self.task.position if self.task else 1

    @property
    def session(self) -> int:
        return self.task.session if self.task else 1

    @property
    def order_seed(self) -> int:
        return order_seed(self.seed, self.position)

    @property
    def goes_on(self) -> bool:
        """Whether the person has another task in this session."""
        return self.task is not None and self.task.goes_on and not self.is_screened_out

    @property
    def has_ended(self) -> bool:
        """Whether the participant has come to the last screen."""
        return self.status in ("finished", SCREENED_OUT)

    @property
    def is_screened_out(self) -> bool:
        return any(form.ended_session for form in self.forms)

    @property
    def failed_comprehension(self) -> bool:
        return any(form.passed is False for form in self.forms)

    @property
    def failed_attention_checks(self) -> int:
        return sum(check.pressed != check.asked for check in self.attention_checks)

    def was_checked_before(self, trial: int) -> bool:
        return any(check.trial == trial for check in self.attention_checks)

    def note_attention_check(self, trial: int, asked: str, pressed: str) -> None:
        self.attention_checks = [*self.attention_checks, AttentionRecord(trial=trial, asked=asked, pressed=pressed)]

    @property
    def recruitment_id(self) -> str:
        return self.online.recruitment_id if self.online else ""

    @property
    def started(self) -> float | None:
        """When the session began, in seconds since 1970. None if the record does not say, as in an export."""
        return seconds_at(self.runs[0].started) if self.runs else None

    @property
    def is_exported(self) -> bool:
        return "excluded" in self.model_fields_set

    @property
    def impossible(self) -> str:
        return self.online.impossible if self.online else ""

    @property
    def has_left_the_page(self) -> bool:
        """Whether the participant quit or abandoned an online session, where nobody can ask if they will go on."""
        return self.online is not None and self.status in ("quit", "abandoned")

    @property
    def browsers(self) -> list[BrowserRecord]:
        return [run.browser for run in self.runs if run.browser]

    @property
    def screens(self) -> list[ScreenRecord]:
        """Every measurement of a screen, in all runs."""
        later = [screen for browser in self.browsers for screen in browser.later_screens]
        return [run.screen for run in self.runs if run.screen] + later

    @property
    def skipped_the_card(self) -> bool:
        return {screen.card_was_adjusted for screen in self.screens} == {False}

    @property
    def signs_of_automation(self) -> list[str]:
        signs = []
        if any(browser.webdriver for browser in self.browsers):
            signs.append("a program controlled the browser")
        if n_untrusted := sum(browser.untrusted_events for browser in self.browsers):
            signs.append(f"{counted(n_untrusted, 'key event')} came from a script")
        if any(browser.pastes for browser in self.browsers):
            signs.append("text was pasted into a typed answer")
        return signs

    def is_as_planned(self, cell: Cell) -> bool:
        """Whether the cell still has this task here. Reordering a study's conditions can leave its name the same."""
        sessions = self.task.sessions if self.task else [1]
        has_the_sessions = sessions == [task.session for task in cell.tasks]
        return has_the_sessions and self.condition == cell.tasks[self.position - 1].condition

    def begin_run(self, run: RunRecord) -> None:
        if self.runs and self.runs[-1].status == "running":
            self.runs[-1].status = "killed"
        self.runs.append(run)
        self.status = "running"
        # The table is about to change, so these two are unset, which leaves them out of the JSON.
        self.trials = None
        self.sha256 = None
        self.model_fields_set.difference_update({"trials", "sha256"})

    def note_outcome(self, design: Design, outcome: TrainingOutcome, at: str = "") -> None:
        """Mark the session as complete, and record how its training went."""
        self.complete = True
        if self.runs and self.task and self.task.comes_back and not self.completed:  # a rehearsal has no runs
            self.completed = at or now()
        self.blocks = int(outcome.training_blocks[0])
        self.reached_criterion = bool(outcome.reached_criterion[0]) if design.schedule.has_criterion else None

    def note_score(self, score: Score) -> None:
        if any(phase.gives_points for phase in score.design.phases):
            self.points = score.points
        if score.bonus is not None:
            self.bonus = score.bonus

    def come_to_the_end(self, at: str = "") -> None:
        self.end_run(SCREENED_OUT if self.is_screened_out else "finished", at)

    def end_run(self, status: str, at: str = "") -> None:
        self.status = status
        if self.runs:  # online, a place can be given up before the first run begins
            self.runs[-1].status = status
            self.runs[-1].ended = at or now()


def repeat_takers(records: Iterable[SessionRecord]) -> list[list[str]]:
    """For each recruitment ID that several sessions have, the IDs of those sessions."""
    by_person = defaultdict(list)
    for record in records:
        if record.recruitment_id and record.position == 1:
            by_person[person_of(record.recruitment_id)].append(record.participant)
    return [participants for participants in by_person.values() if len(participants) > 1]
