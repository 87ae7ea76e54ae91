"""Who did the trials, as far as a starter mapping can tell from the IDs and from the names of the files."""

import re
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Literal

import pandas as pd

from catwarp.plumbing.cells import each_without_zero_decimals
from catwarp.plumbing.compressed import unpacked_name

DAY = r"(?:day|ses|sess|session)[-_ ]?"
IdsInConditions = Literal["one person each", "start again", "unclear"]


def ids_in_conditions(rows: pd.DataFrame) -> IdsInConditions:
    """What an ID in several conditions means. `rows` are those of all the files in order, under our names."""
    in_several = rows["participant"][rows.groupby("participant")["condition"].transform("nunique") > 1]
    parts = each_without_zero_decimals(in_several).str.extract(r"^(\D*)(\d+)$")  # as in 7 or S07
    numbers = pd.to_numeric(parts[1])
    if numbers.count() <= len(numbers) / 2:  # nobody hands out names or Prolific's codes afresh
        return "one person each"
    if any(_runs_on(rows, name) for name in ("trial", "session") if name in rows) or _orders_differ(rows):
        return "one person each"
    is_one_file = rows.index.get_level_values(0).nunique() == 1
    comes_in_one_piece = (rows["condition"] != rows["condition"].shift()).sum() == rows["condition"].nunique()
    starts_alike = numbers.groupby(rows["condition"]).min().max() <= numbers.min() + 1
    return "start again" if is_one_file and comes_in_one_piece and starts_alike and numbers.nunique() > 1 else "unclear"


def _runs_on(rows: pd.DataFrame, name: str) -> bool:
    """Whether no ID has one number in two conditions."""
    return bool(rows.groupby(["participant", name])["condition"].nunique().max() == 1)


def _orders_differ(rows: pd.DataFrame) -> bool:
    """Whether someone returned to a condition, or the order was counterbalanced."""
    changes = rows[rows["condition"] != rows.groupby("participant")["condition"].shift()]
    steps = {step for _, own in changes.groupby("participant")["condition"] for step in pairwise(own)}
    return any((later, earlier) in steps for earlier, later in steps)


def pattern_for_names(paths: Sequence[Path]) -> str:
    """For files whose rows have no ID. Where folders have files of one name, the folder must count too."""
    stems = [unpacked_name(path).stem for path in paths]
    stem, folder = stems[0], paths[0].parent.name
    if len(set(stems)) == len(stems):
        day = re.fullmatch(rf".+?([-_ ]?{DAY})\d+(.?).*", stem, re.IGNORECASE)
        if not day:
            return "{id}"
        word_for_day, next_character = day.groups()
        return "{id}" + word_for_day + "{session}" + (f"{next_character}*" if next_character else "")
    if day := re.fullmatch(rf"({DAY})\d+", stem, re.IGNORECASE):
        return "{id}/" + day[1] + "{session}"
    if day := re.fullmatch(rf"({DAY})\d+", folder, re.IGNORECASE):
        return day[1] + "{session}/{id}"
    return "{condition}/{id}" if re.search(r"\d", stem) and not re.search(r"\d", folder) else "{id}/*"
