"""What a lab knows of its participants besides their sessions, such as a group or a test score."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from catwarp.errors import CatwarpError
from catwarp.files.disk import PathLike
from catwarp.files.tables import cells
from catwarp.files.tables.reading import from_frame, read_table
from catwarp.wording import joined

People: TypeAlias = PathLike | pd.DataFrame


def read_people(people: People, names: Sequence[str], who: pd.DataFrame) -> pd.DataFrame:
    """The table as text, with a row for each of `who`'s participants and conditions. It is empty for anyone absent.

    Its index says where each cell stood. Columns that have one of the `names` get that spelling.
    """
    known = ["participant", "condition", *names]
    table = from_frame(people, known) if isinstance(people, pd.DataFrame) else read_table(Path(people), known)
    file = "The table of people" if isinstance(people, pd.DataFrame) else people
    cells.require(table, ["participant"], file)
    table = table[~cells.is_missing(table["participant"], cells.MISSING_NAME)].drop_duplicates()
    has_conditions = "condition" in table and table["participant"].duplicated().any()
    keys = ["participant", "condition"] if has_conditions else ["participant"]
    rows = pd.MultiIndex.from_arrays([_as_in(who[key], table[key]) for key in keys])
    cells.refuse(table["participant"], rows.duplicated(), "{value} has an earlier row too, which differs. Keep one.")
    places = rows.get_indexer(pd.MultiIndex.from_frame(who[keys]))
    if (places < 0).all():
        raise CatwarpError(
            f"{file} has nobody who is in the data. Its participants are {joined(table['participant'], 3) or 'none'},"
            f" and those of the data are {joined(who['participant'].unique(), 3)}. Use the same IDs."
        )
    found = table.iloc[places].copy()
    found[places < 0] = ""
    return found


def _as_in(names: pd.Series, typed: pd.Series) -> pd.Series:
    """Spell names as the data do. People type another letter case, and a spreadsheet turns 007 into 7."""
    exact = set(names)
    loose = pd.Series(list(exact), [_loosely(name) for name in exact])
    loose = loose[~loose.index.duplicated(keep=False)]
    return typed.map(lambda name: name if name in exact else loose.get(_loosely(name), name))


def _loosely(name: str) -> str:
    name = cells.without_zero_decimals(name).casefold()
    return name.lstrip("0") if name.isdigit() else name
