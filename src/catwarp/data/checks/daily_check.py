"""The check at the end of a day. It only reads."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from catwarp.computing.progress import with_progress
from catwarp.data.attendance import UNFINISHED
from catwarp.data.checks import faults
from catwarp.data.checks.faults import CheckedSession, Finding
from catwarp.data.checks.online_faults import online_faults
from catwarp.data.checks.timing_faults import timing_faults
from catwarp.data.exclusions import Exclusions, excluded_by_hand, why_incomplete
from catwarp.data.quality import broken_rules, failed_checks
from catwarp.data.reading.exports import exports_under
from catwarp.data.reading.record_files import read_record
from catwarp.data.reading.table_files import TableReader, find_tables, joined_trials, without_exports
from catwarp.data.records import PRACTICE
from catwarp.design.study.study_file import ExclusionRules, load_study
from catwarp.errors import CatwarpError, unknown
from catwarp.files.disk import PathLike, Paths, as_paths

ACCEPTABLE = (
    "design",
    "software",
    "calibration",
    "timing",
    "markers",
    "missed criterion",
    "fast responses",
    "too slow",
    "one key",
    "failed comprehension",
    "failed attention",
    "automation",
    "interruptions",
    "gap",
)


@dataclass(frozen=True)
class DataCheck:
    """What `check_data` found.

    Attributes:
        sessions: How many sessions were checked.
        findings: A row for each, with `fault`, `participant`, `detail`, and whether it is `settled`.
    """

    sessions: int
    findings: pd.DataFrame


def check_data(data: Paths, *, study: PathLike | None = None, accept: Sequence[str] = ()) -> DataCheck:
    """Look for faults in the sessions of all booths. Nothing is changed.

    Args:
        data: The folders with the sessions, or their files.
        study: The study file, if it is not in a folder above the data.
        accept: A kind of fault that the lab knows about, such as "software". It counts as settled. In Python, give a
            list.

    Returns:
        The number of `sessions`, and the table of `findings`. Any that is not settled needs attention.

    Example:
        >>> simulation = catwarp.simulate_participants("aha-goldstone-1", "gcm-isw", n=3, seed=1, out="simulated")
        >>> catwarp.check_data("simulated").sessions
        3
    """
    if isinstance(accept, str):
        accept = [accept]
    for fault in accept:
        if fault not in ACCEPTABLE:
            raise CatwarpError(unknown("fault to accept", fault, ACCEPTABLE))
    exclusions = Exclusions(None if study is None else load_study(study))
    sessions, findings = _read_sessions(as_paths(data), exclusions)
    distinct = list({(each.participant.casefold(), each.position, each.digest): each for each in sessions}.values())
    by_hand = {session.participant for session in sessions if _is_excluded_by_hand(session)}
    left_out = by_hand | faults.excluded_people(distinct, exclusions)
    included = [session for session in distinct if not session.is_excluded and session.participant not in left_out]

    findings += faults.changed_files(sessions)
    findings += faults.clashing_ids(sessions)
    findings += faults.own_faults(distinct, by_hand)
    findings += online_faults(distinct, by_hand)
    findings += faults.lost_markers(included)
    findings += timing_faults(included)
    findings += faults.differences(included)
    findings += faults.imbalances(distinct, included, exclusions)
    table = pd.DataFrame(list(dict.fromkeys(findings)), columns=Finding._fields)
    table["settled"] = table["settled"].astype(bool) | table["fault"].isin(accept)
    return DataCheck(len(distinct), table)


def _is_excluded_by_hand(session: CheckedSession) -> bool:
    """A later task that was only given up is left to the study's rule on missed sessions."""
    reason = excluded_by_hand(session.file.path)
    return bool(reason) and (reason != UNFINISHED or session.position == 1)


def _read_sessions(paths: list[Path], exclusions: Exclusions) -> tuple[list[CheckedSession], list[Finding]]:
    """The sessions that can be read, and a finding for each that cannot."""
    tables = find_tables(paths)
    originals = without_exports(tables)
    findings = [finding for path in paths for finding in _check_exports(path, are_copies=bool(originals))]
    sessions: list[CheckedSession] = []
    reader = TableReader()
    to_check = originals or tables
    for table, named in with_progress(to_check, len(to_check), "Checking"):
        try:
            sessions += _sessions_in(table, named, reader, exclusions)
        except CatwarpError as error:
            participant = table.stem.removeprefix("participant-")
            findings.append(Finding("unreadable", participant, str(error), settled=bool(excluded_by_hand(table))))
    if not sessions and not findings:
        raise CatwarpError(f"There are no sessions in {', '.join(map(str, paths))}. Give the booths' folders.")
    return sessions, findings


def _check_exports(folder: Path, are_copies: bool) -> Iterator[Finding]:
    """Check that each export in the folder is complete. Beside sessions it is only a copy, so that is enough."""
    for export in exports_under(folder):
        try:
            TableReader().read_export(export)
        except CatwarpError as error:
            yield Finding("unreadable", "export", str(error))
        if are_copies:
            yield Finding("export", "all", f"the participants in {export} were not checked", settled=True)


def _sessions_in(table: Path, named: bool, reader: TableReader, exclusions: Exclusions) -> Iterator[CheckedSession]:
    record = read_record(table)
    if record is None and table.name.startswith("participant-"):
        raise CatwarpError(f"{table} has lost its JSON record. Restore it from a copy.")
    if record and record.source == PRACTICE:
        return
    for file in reader.read(table, named):
        if file.raw.empty:
            participant = file.session.participant if file.session else table.stem
            broken = failed_checks(ExclusionRules(), file.session) if file.session else {}
            reason = why_incomplete(file.session) if file.session else UNFINISHED
            yield CheckedSession(file, participant, digest="", broken_rules=broken, reason=reason)
            continue
        trials, copies = joined_trials([file])
        for copy in copies:
            broken = broken_rules(_with_usual_rules(exclusions.rules(file)), copy.sequences, trials, file.session)
            yield CheckedSession(file, copy.key.participant, copy.digest, broken, exclusions.reason([copy], trials))


def _with_usual_rules(rules: ExclusionRules) -> ExclusionRules:
    """What is worth a warning: the study's rules, and usual ones where it has none."""
    usual = {"fast_share": 0.1, "one_key_share": 0.95, "timed_out_share": 0.2, "failed_attention_checks": 1}
    always = {"missed_criterion": True, "failed_comprehension": True}
    return ExclusionRules.model_validate(usual | rules.model_dump(exclude_none=True) | always)
