"""The check at the end of a day. It only reads."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from catwarp.data.dataset import content, typed_sources
from catwarp.data.exclusions import Exclusions, excluded_by_hand
from catwarp.data.exports import exports_under
from catwarp.data.records import Record, checksum, read_record
from catwarp.data.sources import Paths, Reader, as_paths, find_tables, without_exports
from catwarp.design.design import Design
from catwarp.design.study_file import Study, place_and_attempt
from catwarp.errors import CatwarpError, unknown
from catwarp.plumbing.files import PathLike
from catwarp.plumbing.workers import with_progress

ACCEPTABLE = ("design", "software", "calibration", "missed criterion", "fast responses", "one key")


class Finding(NamedTuple):
    fault: str
    participant: str
    detail: str
    settled: bool = False  # dealt with, so it raises no alarm


class CheckedSession(NamedTuple):
    path: Path
    record: Record
    design: Design
    participant: str
    content: str
    broken: dict[str, str]
    excluded: bool

    @property
    def booth(self) -> str:
        return self.record.get("study", {}).get("booth") or str(self.path.parent)


@dataclass(frozen=True)
class Check:
    sessions: int
    findings: pd.DataFrame  # fault, participant, detail, settled


def check_data(data: Paths, *, study: PathLike | None = None, accept: Sequence[str] = ()) -> Check:
    """Look for faults in the folders of all booths. `accept` names kinds of fault that the lab knows about."""
    for fault in set(accept) - set(ACCEPTABLE):
        raise CatwarpError(unknown("fault to accept", fault, ACCEPTABLE))
    exclusions, reader, sessions, findings = Exclusions(study), Reader(None), list[CheckedSession](), list[Finding]()
    tables = find_tables(data)
    originals = without_exports(tables)
    findings += [each for path in as_paths(data) for each in _exports(path, are_checked=not originals)]
    tables = originals or tables
    for path in with_progress(tables, len(tables), "Checking"):
        try:
            sessions += _read(path, tables[path], reader, exclusions)
        except CatwarpError as error:
            findings.append(
                Finding("unreadable", path.stem.removeprefix("participant-"), str(error), bool(excluded_by_hand(path)))
            )
    if not sessions and not findings:
        raise CatwarpError(f"There are no sessions in {', '.join(map(str, as_paths(data)))}. Give the booths' folders.")
    findings += [finding for each in sessions for finding in _changed_files(each)]
    findings += _clashing_ids(sessions)
    distinct = list({(each.participant.casefold(), each.content): each for each in sessions}.values())
    by_hand = {each.participant for each in sessions if excluded_by_hand(each.path)}
    started = {place_and_attempt(each.participant) for each in sessions}
    for each in distinct:
        place, attempt = place_and_attempt(each.participant)
        replaced = "study" in each.record and (place, attempt + 1) in started
        settled = each.participant in by_hand or replaced or each.record.get("status") == "declined"
        findings += [Finding(fault, each.participant, detail, settled) for fault, detail in _own_faults(each).items()]
    kept = [each for each in distinct if not each.excluded and each.participant not in by_hand]
    findings += _differences([each for each in kept if each.record.get("runs")])
    plans = {
        each.record["study"]["name"]: exclusions.study_of(each.record, each.path)
        for each in distinct
        if "study" in each.record
    }
    for name, plan in ({exclusions.given.name: exclusions.given} if exclusions.given else plans).items():
        own = [each for each in distinct if exclusions.given or each.record.get("study", {}).get("name") == name]
        lost = Finding("roster", name, "the study file was not found, so balance is unchecked. Give --study.")
        findings += _against_roster(plan, own, {each.participant for each in kept}) if plan else [lost]
    table = pd.DataFrame(dict.fromkeys(findings).keys(), columns=Finding._fields)
    return Check(len(distinct), table.assign(settled=table["settled"].astype(bool) | table["fault"].isin(accept)))


def _exports(folder: Path, are_checked: bool) -> Iterator[Finding]:
    """An export among sessions is a copy of them, so only its completeness matters."""
    for export in exports_under(folder):
        try:
            Reader(None).read_export(export)
        except CatwarpError as error:
            yield Finding("unreadable", "export", str(error))
        if not are_checked:
            yield Finding("export", "all", f"the participants in {export} were not checked", True)


def _read(path: Path, named: bool, reader: Reader, exclusions: Exclusions) -> Iterator[CheckedSession]:
    record = read_record(path)
    if record is None and path.name.startswith("participant-"):
        raise CatwarpError(f"{path} has lost its JSON record. Restore it from a copy.")
    if record and record.get("source") == "practice":
        return
    for source in reader.read(path, named):
        if source.raw.empty:
            yield CheckedSession(
                path, source.record, source.design, source.record.get("participant", path.stem), "", {}, True
            )
            continue
        for ((sequence, _),) in typed_sources([source], {source.design.name: source.design})[1].values():
            broken = exclusions.rules(source.record, path).or_usual().broken_by(sequence)
            yield CheckedSession(
                path,
                source.record,
                source.design,
                sequence.participant,
                content(sequence),
                broken,
                bool(exclusions.reason(sequence, [source])),
            )


def _changed_files(session: CheckedSession) -> Iterator[Finding]:
    if "sha256" in session.record and session.record["sha256"] != checksum(session.path.read_bytes()):
        detail = f"{session.path} is not the file that the session wrote. Restore it from a copy."
        yield Finding("changed file", session.participant, detail, bool(excluded_by_hand(session.path)))


def _clashing_ids(sessions: list[CheckedSession]) -> Iterator[Finding]:
    by_id = defaultdict(list)
    for each in sessions:
        by_id[each.participant.casefold()].append(each)
    for same in by_id.values():
        if len({(each.design.name, each.content) for each in same}) > 1:
            yield Finding(
                "same ID", same[0].participant, "different data in " + " and ".join(str(each.path) for each in same)
            )


def _own_faults(session: CheckedSession) -> dict[str, str]:
    status = session.record.get("status", "finished") if session.record.get("catwarp") == "session" else "finished"
    if status == "finished":
        return session.broken
    how = "was killed, or is running now" if status == "running" else f"ended as {status}"
    if session.record.get("complete"):
        return session.broken | {"closing screen": f"every trial is there, but {session.path} then {how}"}
    return session.broken | {"unfinished": f"{session.path} {how}"}


def _differences(sessions: list[CheckedSession]) -> Iterator[Finding]:
    def versions(session: CheckedSession) -> set[Hashable]:
        return {
            ", ".join(f"{name} {run['software'].get(name)}" for name in ("catwarp", "psychopy"))
            for run in session.record["runs"]
        }

    def screens(session: CheckedSession) -> set[Hashable]:
        return {
            "{}×{} pixels, {:g} cm".format(*run["screen"]["pixels"], run["screen"]["width_cm"])
            for run in session.record["runs"]
        }

    def settings(session: CheckedSession) -> set[Hashable]:
        """Everything but what a study counterbalances."""
        fixed = session.design.model_dump_json(exclude={"keys": True, "dimensions": {"__all__": {"feature"}}})
        return {"version " + checksum((fixed + session.record.get("images", "")).encode())[:8]}

    yield from _odd_ones_out("design", sessions, lambda each: f"of {each.design.name}", settings)
    yield from _odd_ones_out("software", sessions, lambda _: "of all booths", versions)
    yield from _odd_ones_out("calibration", sessions, lambda each: f"of {each.booth}", screens)
    booths = {each.booth: screens(each) for each in sessions}
    if len(set().union(*booths.values())) > 1 and len(booths) > 1:
        detail = "; ".join(f"{booth}: {', '.join(map(str, own))}" for booth, own in booths.items())
        yield Finding("calibration", "all", f"the booths differ, which is right if their screens do ({detail})", True)
    if len(sources := {each.record["source"] for each in sessions}) > 1:
        yield Finding("source", "all", f"the sessions mix {' and '.join(sorted(sources))}. Keep simulated ones apart.")


def _odd_ones_out(
    fault: str,
    sessions: list[CheckedSession],
    peers: Callable[[CheckedSession], str],
    values: Callable[[CheckedSession], set[Hashable]],
) -> Iterator[Finding]:
    found, counts = [values(each) for each in sessions], defaultdict[str, Counter[Hashable]](Counter)
    for each, own in zip(sessions, found, strict=True):
        counts[peers(each)].update(own)
    for each, own in zip(sessions, found, strict=True):
        ((usual, _),) = counts[peers(each)].most_common(1)
        for odd in own - {usual}:
            yield Finding(fault, each.participant, f"{odd}, where other sessions {peers(each)} have {usual}")


def _against_roster(study: Study, sessions: list[CheckedSession], good: set[str]) -> Iterator[Finding]:
    """Booths fill their rosters in order, so a study is balanced if no place before the last one begun is empty."""
    by_place = defaultdict(list)
    for each in sessions:
        by_place[place_and_attempt(each.participant)[0]].append(each)
    for booth in study.booths:
        places = [(slot, by_place.pop(slot.participant(0), [])) for slot in study.roster(booth)]
        begun = max((slot.number for slot, own in places if own), default=0)
        if not begun:
            yield Finding("roster", booth, "these folders have no session of this booth", True)
        for slot, own in places[:begun]:
            kept = [each for each in own if each.participant in good]
            if len({each.participant for each in kept}) > 1 or (not kept and slot.number < begun):
                yield Finding(
                    "imbalance",
                    slot.participant(0),
                    f"this place in {slot.cell.name} has {len(kept)} good sessions, not 1",
                )
            for each in kept:
                if (each.design.name, each.design.response_keys, each.design.dimensions) != (
                    slot.cell.design.name,
                    slot.cell.design.response_keys,
                    slot.cell.design.dimensions,
                ):
                    yield Finding(
                        "imbalance",
                        each.participant,
                        f"the roster has {slot.cell.name} here, but {each.path} ran another cell",
                    )
    for each in (each for own in by_place.values() for each in own if each.participant in good):
        yield Finding("imbalance", each.participant, f"{each.path} is not on the roster of {study.name}")
