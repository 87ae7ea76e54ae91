"""Reads all the tables that a user gave, as text and before anyone is excluded."""

from pathlib import Path
from typing import NamedTuple

import pandas as pd

from catwarp.data.exclusions import has_dropped_out
from catwarp.data.reading.online_ids import with_one_id_for_each_person
from catwarp.data.reading.table_designs import tasks_carried_by
from catwarp.data.reading.table_files import TableFile, TableReader
from catwarp.data.sequences.study_tasks import Tasks
from catwarp.design.design import Design
from catwarp.errors import CatwarpError
from catwarp.files.disk import Paths, as_paths


class RawTables(NamedTuple):
    """The tables before any exclusion, so that another study's rules can be applied to them."""

    files: list[TableFile]
    notes: list[str]
    without_trials: list[TableFile]
    carried_tasks: Tasks  # of a DataFrame, which has no records


def read_raw_tables(data: pd.DataFrame | Paths, designs: list[Design]) -> RawTables:
    reader = TableReader(designs)
    if isinstance(data, pd.DataFrame):
        place = "the table"
        files = reader.read_frame(data)
    else:
        paths = _paths_of(data)
        place = ", ".join(map(str, paths))
        files = reader.read_all(paths)
    files, notes_on_ids = with_one_id_for_each_person(files)
    notes = reader.notes + notes_on_ids
    without_trials = [file for file in files if file.raw.empty]
    notes += [
        f"{file.path.name} has no trials."
        for file in without_trials
        if not (file.session and has_dropped_out(file.session))
    ]
    files = [file for file in files if not file.raw.empty]
    if not files:
        raise CatwarpError(f"There are no trials in {place}. Give session files or the folder that holds them.")
    return RawTables(files, notes, without_trials, tasks_carried_by(data) if isinstance(data, pd.DataFrame) else {})


def _paths_of(data: Paths) -> list[Path]:
    try:
        return as_paths(data)
    except TypeError:
        raise CatwarpError(
            f"The data are of the type {type(data).__name__}, but must be one DataFrame, or files and folders. For a"
            " simulation, give its `trials`, or the folder that `out` named. Join several DataFrames with pd.concat."
        ) from None
