"""Which design the rows of a table follow, and which task of a study they are, where no record says."""

import json
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

import pandas as pd

from catwarp.data.sequences.sequence import ParticipantKey
from catwarp.data.sequences.study_tasks import Tasks
from catwarp.data.session_record import TaskRecord
from catwarp.design.design import Design
from catwarp.design.design_file import bundled_designs, load_design
from catwarp.errors import CatwarpError
from catwarp.files.tables.cells import refuse

DESIGNS = "catwarp_designs"  # in the `attrs` of a DataFrame, which pandas passes on to any subset of it
TASKS = "catwarp_tasks"


def with_designs(table: pd.DataFrame, designs: Iterable[Design]) -> pd.DataFrame:
    """Attach the designs to the table, and return it. They are text, which pandas copies quickly and can save."""
    table.attrs[DESIGNS] = {design.name: design.model_dump_json(exclude_none=True) for design in designs}
    return table


def designs_carried_by(table: pd.DataFrame) -> list[Design]:
    return [Design.parse(json.loads(text), name) for name, text in table.attrs.get(DESIGNS, {}).items()]


def with_tasks(table: pd.DataFrame, tasks: Tasks) -> pd.DataFrame:
    if tasks:
        table.attrs[TASKS] = json.dumps([(key, task.model_dump()) for key, task in tasks.items()])
    return table


def tasks_carried_by(table: pd.DataFrame) -> Tasks:
    pairs = json.loads(table.attrs.get(TASKS, "[]"))
    return {ParticipantKey(*key): TaskRecord.model_validate(task) for key, task in pairs}


def split_by_design(
    raw: pd.DataFrame, path: Path, given: Sequence[Design], carried: Sequence[Design] = ()
) -> list[tuple[Design, pd.DataFrame]]:
    """The rows of each design. A single one that is given serves whatever the table calls it."""
    names = raw["design"].str.casefold() if "design" in raw else pd.Series(dtype=object)
    if len(given) == 1 and names.nunique() <= 1:
        return [(given[0], raw)]
    if names.empty and len(carried) == 1 and not given:
        return [(carried[0], raw)]
    if names.empty:
        remedy = "Add that column, or give only one design." if given else "Add --design."
        raise CatwarpError(f"{path} has no JSON record beside it, and no `design` column. {remedy}")
    refuse(raw["design"], names == "", "it is empty. Fill it in, or remove the row if it is not a trial.")
    known = {design.name.casefold(): design for design in [*carried, *given]}
    if len(given) == 1:
        problem = f"{{value}} is one of several designs here, and none is {given[0].name}. Give --design for each."
        refuse(raw["design"], [given[0].name.casefold() not in set(names)], problem)
    if names.nunique() == 1:  # as usual, and grouping is slow
        return [(known.get(names.iloc[0]) or _bundled_or_beside(raw["design"], path), raw)]
    return [
        (known.get(name) or _bundled_or_beside(rows["design"], path), rows)
        for name, rows in raw.groupby(names, sort=False)
    ]


@cache
def _bundled(name: str) -> Design | None:
    """The bundled design of this name, if any. It is cached, because every file of a study asks for it."""
    return load_design(name) if name in bundled_designs() else None


def _bundled_or_beside(column: pd.Series, table: Path) -> Design:
    name = column.iloc[0].casefold()
    if bundled := _bundled(name):
        return bundled
    files = table.parent.glob("*.toml") if table.is_file() else ()
    beside = [file for file in files if name in (file.stem.casefold(), file.name.casefold())]
    problem = (
        "{value} is not a bundled design. Correct it, or give its file with --design, once for each design of your own."
    )
    refuse(column, [not beside], problem)
    return load_design(beside[0])
