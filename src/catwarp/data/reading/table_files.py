"""Finds the trial tables among files and folders, and reads each with its record and design."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from catwarp.data.reading import exports
from catwarp.data.reading.misread_designs import was_misread
from catwarp.data.reading.record_files import read_record, record_path
from catwarp.data.reading.rehearsals import refuse_half_saved_rehearsals
from catwarp.data.reading.table_designs import designs_carried_by, split_by_design
from catwarp.data.reading.trial_table import (
    checked_trials,
    complete_columns,
    is_measure,
    known_columns,
    without_unseen_labels,
)
from catwarp.data.records import ImportRecord, Record
from catwarp.data.sequences.sequence import ParticipantKey, TrialSequence
from catwarp.data.sequences.splitting import split_into_sequences
from catwarp.data.session_record import SessionRecord, StudyRecord
from catwarp.design.columns import LEADING_COLUMNS
from catwarp.design.design import Design
from catwarp.errors import CatwarpError
from catwarp.files.compressed import kind_of, unpacked_name
from catwarp.files.disk import Paths, as_paths
from catwarp.files.manifest import results_in
from catwarp.files.replacing import is_set_aside
from catwarp.files.tables.cells import is_missing, refuse, require
from catwarp.files.tables.column_names import respelt
from catwarp.files.tables.reading import SUFFIXES, from_frame, read_table
from catwarp.wording import joined


class TableFile(NamedTuple):
    """A file's rows of one design, still as text."""

    path: Path
    record: Record | None
    design: Design
    raw: pd.DataFrame

    @property
    def session(self) -> SessionRecord | None:
        return self.record if isinstance(self.record, SessionRecord) else None

    @property
    def study(self) -> StudyRecord | None:
        return self.session.study if self.session else None

    @property
    def experiment(self) -> str:
        """The name of its study, or else of its design. Within that, an ID is given out once."""
        return self.study.name if self.study else self.design.name


class ParticipantCopy(NamedTuple):
    """A participant's trials as one file has them."""

    sequences: list[TrialSequence]  # one for each of their conditions
    file: TableFile

    @property
    def key(self) -> ParticipantKey:
        return self.sequences[0].key

    @property
    def rows(self) -> np.ndarray:
        return np.concatenate([sequence.rows for sequence in self.sequences])

    @property
    def digest(self) -> str:
        return " ".join(sequence.digest for sequence in self.sequences)


class FoundTable(NamedTuple):
    path: Path
    named: bool  # outright, and not merely found in a folder


def find_tables(paths: Paths) -> list[FoundTable]:
    """The tables among these files and folders, each once. catwarp's own results are passed over."""
    found: dict[Path, FoundTable] = {}  # by the resolved path
    for path in as_paths(paths):
        if not path.exists():
            raise CatwarpError(f"There is no file or folder {path}. Check the name.")
        if path.is_file():
            table = path.with_suffix(".csv") if path.suffix == ".json" else path
            found[table.resolve()] = FoundTable(table, named=True)
        else:
            for table in _tables_in(path):
                found.setdefault(table.resolve(), FoundTable(table, named=False))
    return list(found.values())


def _tables_in(folder: Path) -> Iterator[Path]:
    inside = [path for path in sorted(folder.rglob("*")) if not _is_hidden(path.relative_to(folder))]
    set_aside = [path for path in inside if is_set_aside(path)]
    inside = [path for path in inside if not any(map(path.is_relative_to, set_aside))]
    folders = [folder, *(path for path in inside if path.is_dir())]
    refuse_half_saved_rehearsals([folder.resolve().parent, *folders])
    results = {each / name for each in folders for name in results_in(each)}
    tables = {path for path in inside if kind_of(path) in SUFFIXES}
    records = {record_path(table) for table in tables}
    for path in inside:
        is_backup = unpacked_name(path) != path and unpacked_name(path) in tables
        if path.match("participant-*.json"):
            if path not in records:
                yield path.with_suffix(".csv")  # so that its loss is noticed
        elif path in tables and not is_backup and (path not in results or record_path(path).is_file()):
            yield path


def _is_hidden(path: Path) -> bool:
    """Whether a path is hidden, or is one of Excel's lock files, which start with a tilde."""
    return any(part.startswith((".", "~")) for part in path.parts)


def without_exports(tables: list[FoundTable]) -> list[FoundTable]:
    """Leaves out the tables of exports, unless they were named outright."""
    return [table for table in tables if table.named or not exports.export_of(table.path)]


def is_of_design(record: Record | None, used: Design, given: Design) -> bool:
    """Whether data that were read with one design can be said to be of another. A record knows how models answered."""
    if record is None:
        return used.structure == given.structure
    return used.for_people.structure == given.for_people.structure or was_misread(record, used, given)


def joined_trials(files: Sequence[TableFile]) -> tuple[pd.DataFrame, list[ParticipantCopy]]:
    """All rows in one checked table, and each participant as each file has them. Designs of one name must agree."""
    designs: dict[str, Design] = {}
    rows = defaultdict(list)
    for file in files:
        designs.setdefault(file.design.name, file.design)
        rows[file.design.name].append(file.raw)
    trials = pd.concat([checked_trials(pd.concat(rows[name]), design) for name, design in designs.items()])
    path_of_row = trials.index.get_level_values(0)
    file_of = {(str(file.path), file.design.name): file for file in files}
    sequences = defaultdict(list)
    for sequence in split_into_sequences(trials, designs, path_of_row):
        sequences[path_of_row[sequence.rows[0]], sequence.key].append(sequence)
    return trials, [ParticipantCopy(own, file_of[path, key.design]) for (path, key), own in sequences.items()]


class TableReader:
    """Reads tables one by one, and collects notes on them. `designs` are for those that have no record."""

    def __init__(self, designs: Sequence[Design] = ()) -> None:
        self.designs = designs
        self.notes: list[str] = []
        self._parsed_designs: list[tuple[dict[str, Any], Design]] = []

    def read_all(self, paths: Paths) -> list[TableFile]:
        """Read each table once. An incomplete export is refused, unless it lies among other data."""
        by_path: dict[Path, list[TableFile]] = {}
        for path in as_paths(paths):
            has_other_data = False
            for table, named in without_exports(find_tables(path)):
                if table.resolve() not in by_path:
                    by_path[table.resolve()] = self.read(table, named)
                if by_path[table.resolve()]:
                    has_other_data = True
            for export in exports.exports_under(path):
                try:
                    by_path |= {file.path.resolve(): [file] for file in self.read_export(export)}
                except CatwarpError as error:
                    if not has_other_data:
                        raise
                    self.notes.append(f"An export among these data was passed over. {error}")
        return [file for files in by_path.values() for file in files]

    def read_export(self, export: Path) -> list[TableFile]:
        self.notes += exports.check_files(export)
        files = [file for table in exports.tables_of(export) for file in self.read(table, named=False)]
        exports.check_trials(export, {file.path.name: len(file.raw) for file in files})
        return files

    def read(self, path: Path, named: bool) -> list[TableFile]:
        """Read a file's rows of each design. One that was not `named` outright is passed over if it holds no trials."""
        record = read_record(path)
        if record and not path.exists():
            raise CatwarpError(
                f"There is no file {path}, but its record {record_path(path).name} is there. Bring the table back from"
                " the booth or a backup. If it is lost, move the record out of the data."
            )
        designs = [self._recorded_design(record, path)] if record else self.designs
        known = [name for design in designs for name in known_columns(design)] or known_columns(None)
        is_unfinished = isinstance(record, SessionRecord) and record.status != "finished"
        raw = read_table(path, known, own_columns=LEADING_COLUMNS, may_be_cut=is_unfinished)
        if raw.attrs.pop("was_cut", False):
            self.notes.append(f"{path.name}: its half-written last row is left out.")
        if not (record or named or "phase" in raw or "response" in raw):
            self.notes.append(f"{path.name} is not a trial table and was passed over.")
            return []
        if isinstance(record, ImportRecord):
            self.notes += record.assumptions
        if isinstance(record, SessionRecord):
            raw = self._with_recorded_id(raw, record.participant, path)
        return self._completed([(designs[0], raw)] if record else split_by_design(raw, path, designs), record, path)

    def read_frame(self, frame: pd.DataFrame) -> list[TableFile]:
        path = Path("table")
        raw = from_frame(frame, known_columns(None), is_measure)
        if raw.empty:
            return []
        return self._completed(split_by_design(raw, path, self.designs, designs_carried_by(frame)), None, path)

    def _recorded_design(self, record: Record, path: Path) -> Design:
        design = next((design for content, design in self._parsed_designs if content == record.design), None)
        if design is None:
            design = Design.parse(record.design, path.with_suffix(".json"))
            self._parsed_designs.append((record.design, design))
        if self.designs and not any(is_of_design(record, design, given) for given in self.designs):
            names = joined((given.name for given in self.designs), conjunction="or")
            raise CatwarpError(f"{path} was recorded with another design than {names}. Leave out --design.")
        return design

    def _completed(
        self, parts: list[tuple[Design, pd.DataFrame]], record: Record | None, path: Path
    ) -> list[TableFile]:
        files = []
        for design, rows in parts:
            called = next(iter(rows.get("design", ())), design.name)
            if not record and called.casefold() != design.name.casefold():
                self.notes.append(f"Rows that name the design {called!r} are read as {design.name}.")
            rows = respelt(rows, known_columns(design))
            if len(parts) > 1:  # the columns of the other designs
                others = {name for other, _ in parts for name in known_columns(other)} - set(known_columns(design))
                rows = rows.drop(columns=[name for name in others if name in rows and is_missing(rows[name]).all()])
            if not design.all_items:  # which then cannot say how long a block is
                require(rows, ["block"], path)
            rows = complete_columns(rows, design, path)
            if isinstance(record, SessionRecord) and record.runs:  # a rehearsal's model did learn what its table says
                rows = without_unseen_labels(rows, design)
            files.append(TableFile(path, record, design, rows))
        return files

    def _with_recorded_id(self, raw: pd.DataFrame, recorded: str, path: Path) -> pd.DataFrame:
        """Restore the ID from the record, since a spreadsheet turns 007 into 7, and pandas NA into nothing."""
        others = set(raw.get("participant", ())) - {recorded}
        mangled = {each for each in others if each.casefold().lstrip("0") in (recorded.casefold().lstrip("0"), "")}
        if mangled:
            self.notes.append(f"{path.name}: the ID {min(mangled)!r} is read as {recorded!r}, as its record says.")
        if others - mangled:
            problem = f"{{value}} is not the recorded ID, {recorded!r}. Restore the file."
            refuse(raw["participant"], raw["participant"].isin(others - mangled), problem)
        return raw.assign(participant=pd.Series(recorded, raw.index, object))
