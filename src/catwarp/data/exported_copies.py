"""Finds the participants of an export who are also elsewhere in the data, perhaps under their original IDs."""

from collections import Counter, defaultdict
from collections.abc import Hashable
from pathlib import Path

import numpy as np

from catwarp.data.exports import export_of
from catwarp.data.sources import TableFile
from catwarp.data.trial_table import TrialSequence

Found = tuple[TrialSequence, TableFile]


def exported_copies(everyone: list[Found]) -> tuple[set[Path], list[str]]:
    """The exported tables to leave out, and notes that say so."""
    by_export: dict[Path | None, list[Found]] = defaultdict(list)
    export_by_table = {path: export_of(path) for path in {source.path for _, source in everyone}}
    for sequence, source in everyone:
        by_export[export_by_table[source.path]].append((sequence, source))
    elsewhere = Counter(_signature(*each) for each in by_export.pop(None, []))
    copies, notes = set(), []
    for export, own in by_export.items():
        signatures = Counter(_signature(*each) for each in own)
        matched = [each for each in own if _signature(*each) in elsewhere]
        is_all_there = signatures <= elsewhere
        certain = [source.path for sequence, source in matched if is_all_there or _is_distinctive(sequence)]
        if certain:
            notes.append(
                f"{len(certain)} of the {len(own)} participants of the export in {export} are also in the other data,"
                " and are counted once."
            )
        if doubtful := len(matched) - len(certain):
            notes.append(
                f"{doubtful} participants of the export in {export} gave the same responses as someone in the other"
                " data. Unless they have the same ID, they count as other people. If they are not, move the export."
            )
        copies.update(certain)
        elsewhere |= signatures
    return copies, notes


def _signature(sequence: TrialSequence, source: TableFile) -> Hashable:
    """What an export keeps of a participant, even if the original was since resumed, or imported with other units."""
    who = sequence.source, sequence.seed, sequence.stream
    if source.record.get("catwarp") == "session":
        return who, sequence.items[0], sequence.responses[0], str(sequence.rt[0])
    return who, sequence.items.tobytes(), sequence.responses.tobytes()


def _is_distinctive(sequence: TrialSequence) -> bool:
    """In a fixed order of trials, two people can give the same responses. They hardly make the same ten errors."""
    return sequence.seed != 0 or bool(np.sum(sequence.correct == 0) >= 10)
