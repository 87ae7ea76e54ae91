"""Finds another program's files, and reads each kind as a table of text."""

import re
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from catwarp.errors import CatwarpError, unknown, warn
from catwarp.plumbing import databases
from catwarp.plumbing.files import Paths, as_paths, read_text
from catwarp.plumbing.json_rows import json_rows
from catwarp.plumbing.output import results_in
from catwarp.plumbing.settings import in_proper_case
from catwarp.plumbing.table_reading import LIMIT_MB, MAX_COLUMNS, SUFFIXES, read_table, records_as_table
from catwarp.plumbing.wording import joined, natural_key

JSON_SUFFIXES = (".json", ".jsonl")
# A folder gives its files of the first of these kinds that it has, so that a README.txt is not taken for data.
KINDS_IN_A_FOLDER = (SUFFIXES, JSON_SUFFIXES, databases.SUFFIXES, (".dat",), (".txt",))
NOT_DATA = "read.?me|licen[cs]e|codebook|description"


def original_files(files: Paths, pattern: str = "", but: Path | None = None) -> list[Path]:
    """Each file once: those that are named, and the matching ones in each folder, with day10 after day2."""
    found: list[Path] = []
    for path in as_paths(files):
        inside = [each for each in path.rglob("*") if _may_be_data(each)] if path.is_dir() else [path]
        inside = [
            each for each in inside if each.resolve() != but and results_in(each.parent).get(each.name) != "import"
        ]
        found += _wanted(inside, pattern) if path.is_dir() else inside
    if not found:
        kinds = "/".join(suffix for kind in KINDS_IN_A_FOLDER for suffix in kind)
        raise CatwarpError(
            f"There are no {pattern or kinds} files there. Name the files, or set `pattern` in the mapping."
        )
    distinct = {path.resolve(): path for path in found}.values()
    return sorted(sorted(distinct), key=lambda path: natural_key(str(path)))


def _may_be_data(path: Path) -> bool:
    return path.is_file() and not path.name.startswith((".", "~"))


def _wanted(paths: list[Path], pattern: str) -> list[Path]:
    if pattern:
        return [path for path in paths if path.match(pattern)]
    by_kind = ([path for path in paths if path.suffix.lower() in kind] for kind in KINDS_IN_A_FOLDER)
    wanted, *of_other_kinds = [each for each in by_kind if each] or [[]]
    stems = {path.stem for path in wanted}
    passed_over = [
        path.name
        for kind in of_other_kinds
        for path in sorted(kind)
        if path.stem not in stems and not re.search(NOT_DATA, path.stem.casefold())
    ]
    if passed_over:
        warn([f"Import passed over {joined(passed_over, 4)}, as another kind of file. Name any that hold trials."])
    return wanted


def is_database(path: Path) -> bool:
    return path.suffix.lower() in databases.SUFFIXES


def is_json(path: Path, encoding: str) -> bool:
    """JATOS gives its JSON the ending .txt."""
    if path.suffix.lower() == ".txt":
        return bool(re.match(r'\s*(\[\s*)?\{\s*"', read_text(path, LIMIT_MB, encoding)))
    return path.suffix.lower() in JSON_SUFFIXES


def read_original(
    path: Path, known: Sequence[str], encoding: str, header: Sequence[str] = (), table: str = "", query: str = ""
) -> pd.DataFrame:
    if is_database(path) or table or query:
        return records_as_table(path, databases.query_rows(path, query or _query_for(table, path)), known)
    if is_json(path, encoding):
        return records_as_table(path, json_rows(path, read_text(path, LIMIT_MB, encoding), MAX_COLUMNS), known)
    return read_table(path, known, header=header, encoding=encoding, may_be_aligned=True)


def _query_for(table: str, path: Path) -> str:
    names = databases.table_names(path)
    if not table and len(names) > 1:
        raise CatwarpError(f"{path} has several tables ({', '.join(names)}). Give `table` or `query` in the mapping.")
    table = in_proper_case(table or names[0], names)
    if table not in names:
        raise CatwarpError(f"{path}: {unknown('table', table, names)}")
    return databases.whole_table(table)
