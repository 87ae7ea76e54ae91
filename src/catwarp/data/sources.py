"""Finds the trial tables among files and folders, and reads each with its record and design."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from catwarp.data import exports
from catwarp.data.misread_designs import was_misread
from catwarp.data.records import Record, read_record, record_path
from catwarp.data.trial_table import complete_columns, known_columns
from catwarp.design.design import Design
from catwarp.design.design_file import bundled_designs, load_design
from catwarp.errors import CatwarpError
from catwarp.plumbing.files import PathLike
from catwarp.plumbing.output import results_in
from catwarp.plumbing.tables import SUFFIXES, read_table, refuse, respelt

Paths = PathLike | Iterable[PathLike]


class TableFile(NamedTuple):
    path: Path
    record: Record
    design: Design
    raw: pd.DataFrame


def as_paths(paths: Paths) -> list[Path]:
    return [Path(each) for each in (paths if isinstance(paths, Iterable) and not isinstance(paths, str) else [paths])]


def find_tables(paths: Paths) -> dict[Path, bool]:
    """Each table once, and whether it was named outright. catwarp's own results are passed over."""
    found: dict[Path, tuple[Path, bool]] = {}
    for path in as_paths(paths):
        if not path.exists():
            raise CatwarpError(f"There is no file or folder {path}. Check the name.")
        if path.is_file():
            table = path.with_suffix(".csv") if path.suffix == ".json" else path
            found[table.resolve()] = table, True
            continue
        inside = [
            each for each in sorted(path.rglob("*")) if not any(p[0] in ".~" for p in each.relative_to(path).parts)
        ]
        results = {folder / name for folder in [path, *filter(Path.is_dir, inside)] for name in results_in(folder)}
        for each in inside:
            if each.match("participant-*.json"):  # so that a lost table is noticed
                if not any(each.with_suffix(suffix).exists() for suffix in SUFFIXES):
                    found.setdefault(each.with_suffix(".csv").resolve(), (each.with_suffix(".csv"), False))
            elif each.suffix.lower() in SUFFIXES and (each not in results or record_path(each).is_file()):
                found.setdefault(each.resolve(), (each, False))
    return dict(found.values())


def without_exports(tables: dict[Path, bool]) -> dict[Path, bool]:
    """Leaves out the tables of exports, unless they were named outright."""
    return {table: named for table, named in tables.items() if named or not exports.export_of(table)}


def agrees(record: Record, used: Design, given: Design) -> bool:
    """Whether data that have one design can be said to be of another."""
    return used.structure == given.structure or was_misread(record, used, given)


def as_text(frame: pd.DataFrame) -> pd.DataFrame:
    """A user's DataFrame as `read_table` would give it."""
    raw = frame.astype(object).where(frame.notna(), "").map(lambda cell: str(cell).strip()).astype(object)
    raw = raw.set_axis(pd.MultiIndex.from_product([["table"], range(1, len(raw) + 1)]))
    return respelt(raw.rename(columns=str), known_columns(None))


def designs_named(raw: pd.DataFrame, path: Path) -> list[tuple[Design, pd.DataFrame]]:
    """Split a table by the bundled designs that its `design` column names."""
    if "design" not in raw or raw.empty:
        raise CatwarpError(f"{path} has no JSON record beside it, and no `design` column. Add --design.")
    foreign = ~raw["design"].str.casefold().isin(bundled_designs())
    refuse(raw["design"], foreign, "{value} is not a bundled design. Correct it, or give its file with --design.")
    return [(load_design(name), rows) for name, rows in raw.groupby(raw["design"].str.casefold(), sort=False)]


class Reader:
    """Reads tables one by one, sharing the designs that they have in common."""

    def __init__(self, design: Design | None) -> None:
        self.design = design
        self.notes: list[str] = []
        self._parsed: list[tuple[object, Design]] = []

    def recorded_design(self, record: Record, path: Path) -> Design:
        for content, design in self._parsed:
            if content == record["design"]:
                return design
        self._parsed.append((record["design"], Design.parse(record["design"], path.with_suffix(".json"))))
        return self._parsed[-1][1]

    def read_all(self, paths: Paths) -> list[TableFile]:
        """Each table once. An incomplete export is refused, unless it lies among other data."""
        by_file: dict[Path, list[TableFile]] = {}
        for path in as_paths(paths):
            tables = find_tables(path)
            originals = {table.resolve(): (table, named) for table, named in without_exports(tables).items()}
            by_file |= {file: list(self.read(*table)) for file, table in originals.items() if file not in by_file}
            for export in exports.exports_under(path):
                try:
                    by_file |= {source.path.resolve(): [source] for source in self.read_export(export)}
                except CatwarpError as error:
                    if not any(by_file[file] for file in originals):
                        raise
                    self.notes.append(f"An export among these data was passed over. {error}")
        return [source for sources in by_file.values() for source in sources]

    def read_export(self, export: Path) -> list[TableFile]:
        self.notes += exports.check_files(export)
        sources = [source for table in exports.tables_of(export) for source in self.read(table, named=False)]
        exports.check_trials(export, {each.path.name: len(each.raw) for each in sources})
        return sources

    def read(self, path: Path, named: bool) -> Iterator[TableFile]:
        record = read_record(path) or {}
        design = self.recorded_design(record, path) if record else self.design
        if record and design and self.design and not agrees(record, design, self.design):
            raise CatwarpError(f"{path} was recorded with another design than {self.design.name}. Leave out --design.")
        unfinished = record.get("catwarp") == "session" and record["status"] != "finished"
        raw = read_table(path, known_columns(design), may_be_cut=unfinished)
        if raw.attrs.pop("cut"):
            self.notes.append(f"{path.name}: its half-written last row is left out.")
        if not record and not named and not ("phase" in raw or "response" in raw):
            self.notes.append(f"{path.name} is not a trial table and was passed over.")
            return
        if record.get("catwarp") == "session":
            raw = self._with_recorded_id(raw, record, path)
        yield from self._sources(raw, design, record, path)

    def read_frame(self, frame: pd.DataFrame) -> Iterator[TableFile]:
        yield from self._sources(as_text(frame), self.design, {}, Path("table"))

    def _sources(self, raw: pd.DataFrame, design: Design | None, record: Record, path: Path) -> Iterator[TableFile]:
        parts = [(design, raw)] if design else designs_named(raw, path)
        for design, rows in parts:
            if not record and "design" in rows:
                self._check_design_column(rows["design"], design)
            yield TableFile(path, record, design, complete_columns(respelt(rows, known_columns(design)), design, path))

    def _with_recorded_id(self, raw: pd.DataFrame, record: Record, path: Path) -> pd.DataFrame:
        """A spreadsheet turns 007 into 7, and pandas NA into nothing. The record still knows."""
        recorded = record["participant"]
        others = set(raw.get("participant", ())) - {recorded}
        if mangled := {each for each in others if each.casefold().lstrip("0") in (recorded.casefold().lstrip("0"), "")}:
            self.notes.append(f"{path.name}: the ID {min(mangled)!r} is read as {recorded!r}, as its record says.")
        if foreign := others - mangled:
            problem = f"{{value}} is not the recorded ID, {recorded!r}. Restore the file."
            refuse(raw["participant"], raw["participant"].isin(foreign), problem)
        return raw.assign(participant=pd.Series(recorded, raw.index, object))

    def _check_design_column(self, column: pd.Series, design: Design) -> None:
        names = column.str.casefold()
        if names.nunique() > 1:
            refuse(column, names == "", "it is empty. Fill it in, or remove the row if it is not a trial.")
            refuse(column, names != names.iloc[0], "{value} is a second design. Split the file, or leave out --design.")
        if len(names) and names.iloc[0] != design.name.casefold():
            self.notes.append(f"Rows that name the design {column.iloc[0]!r} are read as {design.name}.")
