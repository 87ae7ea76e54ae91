"""A lab's data, read and checked: what every analysis starts from."""

import hashlib
import warnings
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from catwarp.data.exclusions import Exclusions
from catwarp.data.exported_copies import exported_copies
from catwarp.data.misread_designs import same_for_people, was_misread
from catwarp.data.quality import reached_criterion, training_blocks
from catwarp.data.records import Record
from catwarp.data.sources import Paths, Reader, TableFile, agrees, as_paths
from catwarp.data.trial_table import PARTICIPANT_COLUMNS, TrialSequence, split_into_sequences, typed_trials
from catwarp.design.design import Design
from catwarp.design.design_file import DesignLike, load_design
from catwarp.errors import CatwarpError, CatwarpWarning
from catwarp.plumbing.files import PathLike

Person = tuple[str, str, str]
Copies = dict[Person, list[tuple[TrialSequence, TableFile]]]  # each participant, as each file has them


class Reading(NamedTuple):
    """The tables before any exclusion, so that another study's rules can be applied to them."""

    sources: list[TableFile]
    notes: list[str]


@dataclass(frozen=True, eq=False, repr=False)
class Data:
    """Get one from `read_data`. Excluded participants and practice runs are not in `trials`."""

    trials: pd.DataFrame
    designs: dict[str, Design]
    excluded: pd.DataFrame  # design, source, participant, condition, reason
    notes: list[str]
    records: dict[Person, Record]
    reading: Reading
    trials_as_read: pd.DataFrame  # to notice changes to `trials`; it shares their memory until then

    @cached_property
    def sequences(self) -> list[TrialSequence]:
        return split_into_sequences(self.trials, self.designs)

    def record(self, sequence: TrialSequence) -> Record:
        return self.records.get(person(sequence), {})

    @cached_property
    def participants(self) -> pd.DataFrame:
        """A row for each participant."""
        return pd.DataFrame(
            dict(zip(PARTICIPANT_COLUMNS, person(each), strict=True))
            | {
                "condition": each.condition,
                "trials": len(each.items),
                "blocks": training_blocks(each),
                "reached_criterion": reached_criterion(each),
                "status": self.record(each).get("status", ""),
                "strategy": self.record(each).get("strategy", ""),
            }
            for each in self.sequences
        )

    def require_responses(self) -> None:
        """A table without responses serves `predict`, but nothing that scores them."""
        if (self.trials["response"] == "").all():
            first = self.reading.sources[0]
            raise CatwarpError(f"There are no responses in these data. {_lacks_responses(first)}")

    def __repr__(self) -> str:
        return f"<Data: {len(self.sequences)} participants, {len(self.trials)} trials, {', '.join(self.designs)}>"


DataLike: TypeAlias = Data | pd.DataFrame | Paths


def person(sequence: TrialSequence) -> Person:
    return sequence.design.name, sequence.source, sequence.participant


def content(sequence: TrialSequence) -> str:
    """Equal for two copies of one participant's data, however each was saved."""
    parts = (sequence.items, sequence.feedback, sequence.responses, np.nan_to_num(sequence.rt).round(6))
    return hashlib.sha256(np.concatenate(parts).tobytes()).hexdigest()


def read_data(data: DataLike, design: DesignLike | None = None, *, study: PathLike | None = None) -> Data:
    """Read trial tables from files, folders or a DataFrame, and apply the study's exclusions.

    `design` is needed for a table that has no JSON record beside it and does not name a bundled design.
    """
    given = None if design is None else load_design(design)
    if isinstance(data, Data):
        if given:
            _refuse_another_design(data, given)
        if study is None:
            return data
        if not data.trials.equals(data.trials_as_read):
            raise CatwarpError(
                "The trials of these data were changed after reading, and applying a study's rules would undo that."
                " Give `study` when you first read them, or give `data.trials` itself."
            )
    result = _checked(data.reading if isinstance(data, Data) else _read(data, given), study)
    if notes := result.notes:
        more = f"\n… and {len(notes) - 30} more, which a report lists." if len(notes) > 30 else ""
        warnings.warn("\n".join(notes[:30]) + more, CatwarpWarning, stacklevel=2)
    return result


def _refuse_another_design(data: Data, given: Design) -> None:
    for source in data.reading.sources:
        if not agrees(source.record, source.design, given):
            raise CatwarpError(
                f"These data were read with the design {source.design.name}, and the {given.name} given here differs"
                " from it. Leave out `design`, or give the files or the DataFrame, so that they are read afresh."
            )


def _read(data: pd.DataFrame | Paths, design: Design | None) -> Reading:
    reader = Reader(design)
    if isinstance(data, pd.DataFrame):
        place, sources = "the table", list(reader.read_frame(data))
    else:
        paths = as_paths(data)
        place, sources = ", ".join(map(str, paths)), reader.read_all(paths)
    notes = reader.notes + [f"{each.path.name} has no trials." for each in sources if each.raw.empty]
    sources = [each for each in sources if not each.raw.empty]
    if not sources:
        raise CatwarpError(f"There are no trials in {place}. Give session files or the folder that holds them.")
    return Reading(sources, notes)


def _checked(reading: Reading, study: PathLike | None) -> Data:
    sources, notes = _with_misread_designs_settled(reading.sources)
    notes = reading.notes + notes
    designs = _one_design_for_each_name(sources)
    trials, copies = typed_sources(sources, designs)
    repeated, about_exports = exported_copies([each for found in copies.values() for each in found])
    copies = _without_tables(copies, repeated)
    notes += about_exports
    exclusions, keep, excluded, records = Exclusions(study), np.zeros(len(trials), bool), set(), {}
    has_responses = (trials["response"] != "").any()
    for who, found in copies.items():
        sequence, source = found[0]
        _refuse_differing_copies(found)
        excluded |= {tuple(row.values()) for row in source.record.get("excluded", ())}
        if reason := exclusions.reason(sequence, [each for _, each in found]):
            excluded.add((*who, sequence.condition, reason))
            continue
        keep[sequence.rows], records[who] = True, source.record
        notes += _doubts(sequence, source, trials)
        if has_responses and np.all(sequence.responses < 0):
            notes.append(f"{sequence.participant} gave no responses. {_lacks_responses(source)}")
    table = pd.DataFrame(
        sorted(excluded, key=lambda row: (row[2], row)), columns=[*PARTICIPANT_COLUMNS, "condition", "reason"]
    )
    notes += [f"Excluded {row.participant}: {row.reason}." for row in table.itertuples()]
    if not keep.any():
        raise CatwarpError(f"Every participant is excluded. {notes[-1]} Give other data, or change the rules.")
    trials = trials[keep].reset_index(drop=True)
    notes += _conditions_spelt_apart(trials)
    designs = {name: designs[name] for name in trials["design"].unique()}
    return Data(trials, designs, table, list(dict.fromkeys(notes)), records, reading, trials.copy(deep=False))


def _refuse_differing_copies(copies: list[tuple[TrialSequence, TableFile]]) -> None:
    (sequence, source), *others = copies
    for other, other_source in others:
        if content(other) != content(sequence):
            raise CatwarpError(
                f"{source.path} and {other_source.path} hold different data for {sequence.participant}. "
                "Move the one that does not belong out of the way."
            )


def _without_tables(copies: Copies, tables: set[Path]) -> Copies:
    left = {who: [each for each in found if each[1].path not in tables] for who, found in copies.items()}
    return {who: found for who, found in left.items() if found}


def _with_misread_designs_settled(sources: list[TableFile]) -> tuple[list[TableFile], list[str]]:
    """A study that catwarp 0.1 began can hold two readings of one design file."""
    designs = {each.design.identity: each.design for each in sources}.values()
    settled, notes = [], []
    for source in sources:
        recorded = source.design
        namesakes = (each for each in designs if each.name == recorded.name)
        proper = next((each for each in namesakes if was_misread(source.record, recorded, each)), None)
        if proper and same_for_people(recorded, proper):
            source = source._replace(design=proper)
        elif proper:
            source = source._replace(design=recorded.changed(name=f"{recorded.name[:73]}-capped"))
            notes.append(
                f"{source.path.name}: catwarp 0.1 misread {proper.name} and ended training after one block, so this is"
                f" analysed apart, as {source.design.name}."
            )
        settled.append(source)
    return settled, notes


def _lacks_responses(source: TableFile) -> str:
    if "response" in source.raw:
        return f"In {source.path}, the column 'response' is empty. Fill it in, or use `catwarp import`."
    return f"{source.path} has no column 'response'. Give that name to the column of answers, or use `catwarp import`."


def _conditions_spelt_apart(trials: pd.DataFrame) -> list[str]:
    first: dict[str, str] = {}
    return [
        f"The conditions {other!r} and {name!r} are analysed apart. If they are one, spell them alike."
        for name in trials["condition"].unique()
        if (other := first.setdefault(name.casefold(), name)) != name
    ]


def typed_sources(sources: list[TableFile], designs: dict[str, Design]) -> tuple[pd.DataFrame, Copies]:
    """All rows in one table, and each participant as each file has them."""
    tables = [
        typed_trials(pd.concat([each.raw for each in sources if each.design.name == name]), design)
        for name, design in designs.items()
    ]
    trials = pd.concat(tables)
    by_file = {(str(each.path), each.design.name): each for each in sources}
    copies = defaultdict(list)
    for sequence in split_into_sequences(trials, designs, apart=trials.index.get_level_values(0)):
        file = trials.index[sequence.rows[0]][0]
        copies[person(sequence)].append((sequence, by_file[file, sequence.design.name]))
    return trials, copies


def _one_design_for_each_name(sources: list[TableFile]) -> dict[str, Design]:
    first: dict[str, TableFile] = {}
    for source in sources:
        other = first.setdefault(source.design.name, source)
        if other.design.structure != source.design.structure:
            raise CatwarpError(
                f"{other.path} and {source.path} used different designs that are both called "
                f"{source.design.name}. Analyse them apart."
            )
    return {name: source.design for name, source in first.items()}


def _doubts(sequence: TrialSequence, source: TableFile, trials: pd.DataFrame) -> list[str]:
    """What could make a result wrong without making the table unreadable."""
    design, name, record = sequence.design, Path(source.path).name, source.record
    numbers, taught = trials["trial"].to_numpy()[sequence.rows], sequence.feedback >= 0
    doubts = []
    if record.get("catwarp") == "session" and not record.get("complete"):
        doubts.append(f"{sequence.participant} did not finish; their {len(numbers)} trials are included.")
    elif record.get("catwarp") == "session" and record.get("trials", len(numbers)) != len(numbers):
        doubts.append(f"{name} has {len(numbers)} trials, but its session had {record['trials']}.")
    if sequence.training.any() and numbers[sequence.training][-1] > np.flatnonzero(sequence.training)[-1] + 1:
        doubts.append(f"{name}: trial numbers have gaps, so a model sees less than the participant did.")
    returns = sum((a.kind, b.kind) == ("test", "training") for a, b in pairwise(design.phases))
    if np.sum(sequence.training[1:] & ~sequence.training[:-1]) > returns:
        doubts.append(f"{name}: {sequence.participant} goes back from test to training. Are these several people?")
    if len(design.trained) and not taught.any():
        doubts.append(f"{name}: there are participants without any feedback, from whose trials a model learns nothing.")
    if design.feedback_chances is None and np.any(
        (sequence.feedback != design.item_categories[sequence.items])[taught]
    ):
        doubts.append(f"{name}: some feedback differs from the categories of {design.name}. Is that the design?")
    return doubts
