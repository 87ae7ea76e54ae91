"""Who is left out of an analysis, and why."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from catwarp.data.attendance import (
    MISSED_SESSION,
    ONLY_THIS_TASK,
    UNFINISHED,
    WITH_OTHER_TASKS,
    JudgedTask,
    reason_for_person,
    reasons_by_task,
)
from catwarp.data.quality import broken_rules, failed_checks
from catwarp.data.reading.table_files import ParticipantCopy, TableFile
from catwarp.data.records import PRACTICE
from catwarp.data.sequences.sequence import KEY_COLUMNS, ParticipantKey
from catwarp.data.session_record import SessionRecord, TaskRecord
from catwarp.design.study.study_file import ExclusionRules, Study, load_study
from catwarp.errors import CatwarpError
from catwarp.files.disk import read_text

EXCLUSION_COLUMNS = [*KEY_COLUMNS, "condition", "reason"]
IMPOSSIBLE = "not the protocol"  # of an online session whose trials its design cannot have produced
BY_HAND = "excluded by hand"
MISSED_CRITERION = "missed criterion"
BROKEN_RULE = (  # as `broken_rules` words each
    r"missed criterion \(not reached in \d+ blocks\)"
    r"|fast responses \(\d+% under [\d.e+-]+ s\)"
    r"|too slow \(\d+% of choices timed out\)"
    r"|one key \(\d+% of (training|test|inference|sorting) responses are [^()]+\)"
    r"|failed comprehension \(not passed in \d+ (try|tries)\)"
    r"|failed attention \(\d+ of \d+ checks?\)"
)
OWN_REASON = (
    f"a practice run|{UNFINISHED}|abandoned|{IMPOSSIBLE}|(({BROKEN_RULE})(; )?)+"
    rf"|{MISSED_SESSION} \(came to \d+ of \d+\)|{ONLY_THIS_TASK}"
)


def without_typed_text(reason: str) -> str:
    """The reason as it may be published. One that someone typed could name a person."""
    if reason.startswith(WITH_OTHER_TASKS):
        _, separator, own = reason.partition("; ")
        return WITH_OTHER_TASKS + separator + (own and without_typed_text(own))
    return reason if re.fullmatch(OWN_REASON, reason) else BY_HAND


def reasons_for_exclusion(excluded: pd.DataFrame, sources: Sequence[str]) -> dict[str, int]:
    """Count who was left out for each reason. A practice run, or a robot among people, was never a participant."""
    reasons = excluded["reason"][excluded["source"].isin(sources)].map(without_typed_text).astype(str)
    reasons = reasons[~reasons.str.startswith((WITH_OTHER_TASKS, ONLY_THIS_TASK))]
    # Without the evidence in brackets. An export keeps a reason only as text.
    return reasons.str.replace(r" \(.*?\)", "", regex=True).value_counts().to_dict()


def exclusion_note(table: Path) -> Path:
    """The file that excludes a session by hand. It lies beside the table, so it travels with the data."""
    return table.with_suffix(".excluded.txt")


def excluded_by_hand(table: Path) -> str:
    """Why this session was excluded by hand. It is empty if it was not."""
    note = exclusion_note(table)
    if not note.is_file():
        return ""
    return read_text(note, 1).strip() or BY_HAND


def as_reason(broken: dict[str, str]) -> str:
    return "; ".join(f"{rule} ({evidence})" for rule, evidence in broken.items())


def why_incomplete(session: SessionRecord) -> str:
    """The reason to exclude a session that lacks some of its trials, or all."""
    return as_reason(failed_checks(ExclusionRules(), session)) or UNFINISHED


class Exclusions:
    """Decides who is excluded, by the rules of the given study, or else of one above the data, or else the records."""

    def __init__(self, study: Study | None) -> None:
        self.given = study
        self._study_files: dict[Path, Study | None] = {}
        self._first_of_study: dict[str, tuple[ExclusionRules, Path]] = {}

    def study_of(self, file: TableFile) -> Study | None:
        recorded = file.study
        if self.given or not recorded:
            return self.given
        for folder in file.path.resolve().parents[:4]:
            path = folder / Path(recorded.file).name
            if path not in self._study_files:
                self._study_files[path] = load_study(path) if path.is_file() else None
            study = self._study_files[path]
            if study and study.name == recorded.name:
                return study
        return None

    def rules(self, file: TableFile) -> ExclusionRules:
        study = self.study_of(file)
        recorded = file.study
        if not recorded:
            return study.exclude if study else ExclusionRules()
        rules = study.exclude if study else ExclusionRules.parse(recorded.exclude, file.path)
        first_rules, first_path = self._first_of_study.setdefault(recorded.name, (rules, file.path))
        if rules != first_rules:
            raise CatwarpError(f"{first_path} and {file.path} have different exclusion rules. Give --study to choose.")
        return rules

    def task_of(self, file: TableFile) -> TaskRecord | None:
        """A session's place in its study, under the rules that apply to it."""
        if not (file.session and file.session.task):
            return None
        study = self.study_of(file)
        return file.session.task.as_ruled_by(study, file.session.condition) if study else file.session.task

    def reason(self, copies: Sequence[ParticipantCopy], trials: pd.DataFrame) -> str:
        """Why the participant with these copies of their rows in `trials` is excluded. It is empty if they stay."""
        sequences, file = copies[0]
        if sequences[0].source == PRACTICE:
            return "a practice run"
        for copy in copies:
            if reason := excluded_by_hand(copy.file.path):
                return reason
        if file.session and file.session.impossible:
            return IMPOSSIBLE
        if file.session and not file.session.complete:
            return why_incomplete(file.session)
        return as_reason(broken_rules(self.rules(file), sequences, trials, file.session))


class Verdict(NamedTuple):
    """What becomes of one participant's trials in one design."""

    file: TableFile
    condition: str
    reason: str  # to exclude them, if there is any
    is_only_unfinished: bool  # so that an export may have them


def apply_exclusions(
    copies: list[ParticipantCopy],
    trials: pd.DataFrame,
    exclusions: Exclusions,
    without_trials: list[TableFile],
    keeps_unfinished: bool,
) -> tuple[list[ParticipantCopy], pd.DataFrame]:
    """One copy of each included participant, and a table of the excluded ones."""
    by_participant: dict[ParticipantKey, list[ParticipantCopy]] = defaultdict(list)
    for copy in copies:
        by_participant[copy.key].append(copy)
    verdicts = {key: _verdict(own, trials, exclusions) for key, own in by_participant.items()}
    verdicts = _verdicts_without_trials(without_trials) | verdicts
    verdicts |= _verdicts_on_people(verdicts, exclusions)
    included = [
        own[0]
        for key, own in by_participant.items()
        if not verdicts[key].reason or (keeps_unfinished and verdicts[key].is_only_unfinished)
    ]
    excluded = {  # an export remembers who was left out of it
        (row.design, row.source, row.participant, row.condition, row.reason)
        for first, *_ in by_participant.values()
        if first.file.record
        for row in first.file.record.excluded
    }
    remembered = {row[:3] for row in excluded}
    for key, (file, condition, reason, _) in verdicts.items():
        # An export may lack the task that had a person's reason, so its own list is the better one.
        if reason and not (key in remembered and file.session and file.session.task):
            excluded.add((*key, condition, reason))
    table = pd.DataFrame(sorted(excluded), columns=EXCLUSION_COLUMNS)
    table = table.sort_values("participant", kind="stable", ignore_index=True)
    if not included:
        last = table[~table["reason"].str.startswith(WITH_OTHER_TASKS)].iloc[-1]
        remedy = "finish that session" if last.reason == UNFINISHED else "change the rules"
        raise CatwarpError(
            f"Every participant is excluded. Excluded {last.participant}: {last.reason}. Give other data, or {remedy}."
        )
    return included, table


def _verdict(copies: list[ParticipantCopy], trials: pd.DataFrame, exclusions: Exclusions) -> Verdict:
    _refuse_differing_copies(copies)
    sequences, file = copies[0]
    reason = exclusions.reason(copies, trials)
    has_left = file.session is not None and file.session.has_left_the_page
    conditions = ", ".join(sequence.condition for sequence in sequences)
    return Verdict(file, conditions, reason, is_only_unfinished=reason == UNFINISHED and not has_left)


def has_dropped_out(session: SessionRecord) -> bool:
    """Whether a session without trials is one to list as excluded."""
    return session.has_left_the_page or session.is_screened_out or session.position > 1


def _verdicts_without_trials(files: list[TableFile]) -> dict[ParticipantKey, Verdict]:
    verdicts = {}
    for file in files:
        if (session := file.session) and has_dropped_out(session):
            reason = (session.position > 1 and excluded_by_hand(file.path)) or why_incomplete(session)
            key = ParticipantKey(file.design.name, session.source, session.participant)
            verdicts[key] = Verdict(file, session.condition, reason, is_only_unfinished=False)
    return verdicts


def _verdicts_on_people(
    verdicts: dict[ParticipantKey, Verdict], exclusions: Exclusions
) -> dict[ParticipantKey, Verdict]:
    """New verdicts on the tasks of those who have several, because a person is excluded as a whole."""
    by_person: dict[tuple[str, ...], dict[ParticipantKey, JudgedTask]] = defaultdict(dict)
    for key, verdict in verdicts.items():
        if (task := exclusions.task_of(verdict.file)) and task.is_one_of_several and key.source != PRACTICE:
            by_person[task.study, key.source, key.participant][key] = JudgedTask(task, verdict.reason)
    found = {}
    for tasks in by_person.values():
        keys = sorted(tasks, key=lambda key: tasks[key].task.position)
        judged = [tasks[key] for key in keys]
        # Online, someone who stops between two tasks may have meant to withdraw too.
        is_online = any(session.online for key in keys if (session := verdicts[key].file.session))
        is_only_unfinished = reason_for_person(judged) in ("", UNFINISHED) and not is_online
        for key, reason in zip(keys, reasons_by_task(judged), strict=True):
            found[key] = verdicts[key]._replace(reason=reason, is_only_unfinished=is_only_unfinished)
    return found


def _refuse_differing_copies(copies: list[ParticipantCopy]) -> None:
    first, *others = copies
    for other in others:
        if other.digest != first.digest:
            raise CatwarpError(
                f"{first.file.path} and {other.file.path} hold different data for {first.key.participant}. "
                "Move the one that does not belong out of the way. To join a person's sessions, use `catwarp import`."
            )
