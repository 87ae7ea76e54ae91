"""A lab's data, read and checked: what every analysis starts from."""

import hashlib
import warnings
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd

from catwarp.errors import CatwarpError, CatwarpWarning
from catwarp.experiment.design import Design
from catwarp.experiment.design_file import DesignLike, load_design
from catwarp.experiment.exclusions import Exclusions
from catwarp.experiment.quality import reached_criterion, training_blocks
from catwarp.experiment.records import Record
from catwarp.experiment.sources import Paths, Reader, Source, as_paths, find_tables
from catwarp.experiment.trial_table import PERSON, Sitting, sittings_of, typed_trials
from catwarp.files import PathLike

Person = tuple[str, str, str]


@dataclass(frozen=True, eq=False, repr=False)
class Data:
    """Get one from `read_data`. Excluded participants and practice runs are not in `trials`."""

    trials: pd.DataFrame
    designs: dict[str, Design]
    excluded: pd.DataFrame  # design, source, participant, condition, reason
    notes: list[str]
    records: dict[Person, Record] = field(default_factory=dict)

    @cached_property
    def sittings(self) -> list[Sitting]:
        return sittings_of(self.trials, self.designs)

    def record(self, sitting: Sitting) -> Record:
        return self.records.get(person(sitting), {})

    @cached_property
    def participants(self) -> pd.DataFrame:
        """A row for each participant."""
        return pd.DataFrame(
            dict(zip(PERSON, person(each), strict=True))
            | {
                "condition": each.condition,
                "trials": len(each.items),
                "blocks": training_blocks(each),
                "reached_criterion": reached_criterion(each),
                "status": self.record(each).get("status", ""),
                "strategy": self.record(each).get("strategy", ""),
            }
            for each in self.sittings
        )

    def __repr__(self) -> str:
        return f"<Data: {len(self.sittings)} participants, {len(self.trials)} trials, {', '.join(self.designs)}>"


DataLike: TypeAlias = Data | pd.DataFrame | Paths


def person(sitting: Sitting) -> Person:
    return sitting.design.name, sitting.source, sitting.participant


def content(sitting: Sitting) -> str:
    """Equal for two copies of one participant's data, however each was saved."""
    parts = (sitting.items, sitting.feedback, sitting.responses, np.nan_to_num(sitting.rt).round(6))
    return hashlib.sha256(np.concatenate(parts).tobytes()).hexdigest()


def read_data(data: DataLike, design: DesignLike | None = None, *, study: PathLike | None = None) -> Data:
    """Read trial tables from files, folders or a DataFrame, and apply the study's exclusions.

    `design` is needed for a table that has no JSON record beside it and does not name a bundled design.
    """
    if isinstance(data, Data):
        return data
    reader = Reader(None if design is None else load_design(design))
    if isinstance(data, pd.DataFrame):
        sources = list(reader.read_frame(data))
    else:
        data = as_paths(data)
        sources = [source for path, named in find_tables(data).items() for source in reader.read(path, named)]
    notes = reader.notes + [f"{each.path.name} has no trials." for each in sources if each.raw.empty]
    sources = [each for each in sources if not each.raw.empty]
    if not sources:
        place = "the table" if isinstance(data, pd.DataFrame) else ", ".join(map(str, data))
        raise CatwarpError(f"There are no trials in {place}. Give session files or the folder that holds them.")
    designs = _one_design_for_each_name(sources)
    trials, copies = typed_sources(sources, designs)
    exclusions, keep, excluded, records = Exclusions(study), np.zeros(len(trials), bool), [], {}
    for who, found in copies.items():
        sitting, source = found[0]
        for other, other_source in found[1:]:
            if content(other) != content(sitting):
                raise CatwarpError(
                    f"{source.path} and {other_source.path} hold different data for {sitting.participant}. "
                    "Move the one that does not belong out of the way."
                )
        if reason := exclusions.reason(sitting, [each for _, each in found]):
            excluded.append((*who, sitting.condition, reason))
            continue
        keep[sitting.rows], records[who] = True, source.record
        notes += _doubts(sitting, source, trials)
    exported = (tuple(row.values()) for each in sources for row in each.record.get("excluded", ()))
    excluded = sorted({*excluded, *exported}, key=lambda row: (row[2], row))
    notes += [f"Excluded {who}: {reason}." for _, _, who, _, reason in excluded]
    if not keep.any():
        raise CatwarpError(f"Every participant is excluded. {notes[-1]} Give other data, or change the rules.")
    notes = list(dict.fromkeys(notes))
    if notes:
        more = f"\n… and {len(notes) - 30} more, which a report lists." * (len(notes) > 30)
        warnings.warn("\n".join(notes[:30]) + more, CatwarpWarning, stacklevel=2)
    trials = trials[keep].reset_index(drop=True)
    designs = {name: designs[name] for name in trials["design"].unique()}
    return Data(trials, designs, pd.DataFrame(excluded, columns=[*PERSON, "condition", "reason"]), notes, records)


def typed_sources(
    sources: list[Source], designs: dict[str, Design]
) -> tuple[pd.DataFrame, dict[Person, list[tuple[Sitting, Source]]]]:
    """All rows in one table, and each participant as each file has them."""
    tables = [
        typed_trials(pd.concat([each.raw for each in sources if each.design.name == name]), design)
        for name, design in designs.items()
    ]
    trials = pd.concat(tables)
    by_file = {(str(each.path), each.design.name): each for each in sources}
    copies = defaultdict(list)
    for sitting in sittings_of(trials, designs, apart=trials.index.get_level_values(0)):
        file = trials.index[sitting.rows[0]][0]
        copies[person(sitting)].append((sitting, by_file[file, sitting.design.name]))
    return trials, copies


def _one_design_for_each_name(sources: list[Source]) -> dict[str, Design]:
    first: dict[str, Source] = {}
    for source in sources:
        other = first.setdefault(source.design.name, source)
        if other.design.structure != source.design.structure:
            raise CatwarpError(
                f"{other.path} and {source.path} used different designs that are both called "
                f"{source.design.name}. Analyse them apart."
            )
    return {name: source.design for name, source in first.items()}


def _doubts(sitting: Sitting, source: Source, trials: pd.DataFrame) -> list[str]:
    """What could make a result wrong without making the table unreadable."""
    design, name, record = sitting.design, Path(source.path).name, source.record
    numbers, taught = trials["trial"].to_numpy()[sitting.rows], sitting.feedback >= 0
    doubts = []
    if record.get("catwarp") == "session" and not record.get("complete"):
        doubts.append(f"{sitting.participant} did not finish; their {len(numbers)} trials are included.")
    elif record.get("catwarp") == "session" and record.get("trials", len(numbers)) != len(numbers):
        doubts.append(f"{name} has {len(numbers)} trials, but its session had {record['trials']}.")
    if sitting.training.any() and numbers[sitting.training][-1] > np.flatnonzero(sitting.training)[-1] + 1:
        doubts.append(f"{name}: trial numbers have gaps, so a model sees less than the participant did.")
    returns = sum((a.kind, b.kind) == ("test", "training") for a, b in pairwise(design.phases))
    if np.sum(sitting.training[1:] & ~sitting.training[:-1]) > returns:
        doubts.append(f"{name}: {sitting.participant} goes back from test to training. Are these several people?")
    if len(design.trained) and not taught.any():
        doubts.append(f"{name}: there are participants without any feedback, from whose trials a model learns nothing.")
    if design.feedback_chances is None and np.any((sitting.feedback != design.item_categories[sitting.items])[taught]):
        doubts.append(f"{name}: some feedback differs from the categories of {design.name}. Is that the design?")
    return doubts
