"""What could lead from an export with new IDs back to the old ones, without the key."""

from collections import Counter
from typing import Any

from catwarp.data.dataset import Data
from catwarp.data.records import SessionRecord
from catwarp.data.sequences.sequence import ParticipantKey, may_be_a_model
from catwarp.plumbing.wording import counted

LARGEST_TYPED_SEED = 9999  # catwarp draws its own from a billion
SAME_IN_EVERY_BOOTH = ("catwarp", "psychopy")  # of a record's `software`. A methods text needs these two


def telling_seeds(data: Data) -> set[ParticipantKey]:
    """Whose seed follows from their ID."""
    sessions = _sessions(data)
    return _seeded_by_their_study(sessions) | _seeded_by_their_archive(sessions) | _seeded_by_hand(sessions)


def without_the_booth(record: dict[str, Any]) -> dict[str, Any]:
    """A session's record without what tells the lab's computers apart. A study's IDs name the booth."""
    if "runs" not in record or "online" in record:
        return record
    runs = [{name: value for name, value in _without_system(run).items() if name != "screen"} for run in record["runs"]]
    return _without_system(record) | {"runs": runs}


def _without_system(part: dict[str, Any]) -> dict[str, Any]:
    versions = part.get("software", {})
    return part | {"software": {name: versions[name] for name in SAME_IN_EVERY_BOOTH if name in versions}}


def remaining_ways_back(data: Data) -> list[str]:
    """A caution for each that an export cannot close, because it lies in the trials themselves."""
    sessions = _sessions(data)
    cautions = []
    if older := _seeded_by_their_study(sessions):
        cautions.append(
            f"The study file is as private as the key, so share it only without its `seed`. In"
            f" {counted(len(older), 'session')} begun by catwarp 0.2 or earlier, that seed decided the order of trials,"
            " which therefore gives away the old ID."
        )
    if packed := _seeded_by_their_archive(sessions):
        cautions.append(
            f"The JATOS archive is as private as the key. In {counted(len(packed), 'session')} packed by catwarp 0.2,"
            " people got its seeds in the order in which they came, so the order of trials gives away the old ID."
        )
    in_cell = Counter((each.study.name, each.study.cell) for each in sessions.values() if each.study)
    if n_alone := list(in_cell.values()).count(1):
        cautions.append(
            f"In {counted(n_alone, 'cell')} there is only one participant, whose old ID the roster would give away. So"
            " share the study file only without its `seed`."
        )
    if by_hand := _seeded_by_hand(sessions):
        cautions.append(
            f"The seeds of {counted(len(by_hand), 'session')} were chosen by hand. They are left out, but the order of"
            " trials gives them away. If they are the participants' numbers, the new IDs hide nothing."
        )
    return cautions


def _sessions(data: Data) -> dict[ParticipantKey, SessionRecord]:
    return {
        who: record
        for who, record in data.records.items()
        if isinstance(record, SessionRecord) and not may_be_a_model(record.source)
    }


def _seeded_by_their_study(sessions: dict[ParticipantKey, SessionRecord]) -> set[ParticipantKey]:
    return {who for who, each in sessions.items() if each.study and not each.study.roster and not _ran_on_jatos(each)}


def _seeded_by_their_archive(sessions: dict[ParticipantKey, SessionRecord]) -> set[ParticipantKey]:
    on_jatos = {who: each.runs[0] for who, each in sessions.items() if each.runs and _ran_on_jatos(each)}
    return {who for who, first_run in on_jatos.items() if str(first_run.software.get("catwarp")).startswith("0.2.")}


def _ran_on_jatos(session: SessionRecord) -> bool:
    return session.online is not None and session.online.host == "JATOS"


def _seeded_by_hand(sessions: dict[ParticipantKey, SessionRecord]) -> set[ParticipantKey]:
    """One seed for everyone tells nobody apart."""
    small = {who: record.seed for who, record in sessions.items() if record.seed <= LARGEST_TYPED_SEED}
    return set(small) if len(set(small.values())) > 1 else set()
