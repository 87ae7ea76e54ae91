"""One file of another program, as text under catwarp's names, with the fate of each of its rows."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from catwarp.data.exchange.mapping import ImportMapping
from catwarp.data.trial_table import phase_names
from catwarp.plumbing.cells import MISSING, MISSING_NAME, is_missing, numbers, refuse, require, without_zero_decimals
from catwarp.plumbing.table_reading import read_table


class Translation(NamedTuple):
    trials: pd.DataFrame
    account: pd.DataFrame  # `outcome` and `reason`, for every row of the file


def read_stimulus_table(mapping: ImportMapping) -> pd.DataFrame | None:
    """Indexed by the items' names, in lower case."""
    if not mapping.stimulus_table:
        return None
    table = read_table(mapping.folder / mapping.stimulus_table, mapping.their_columns, index_is_data=True)
    names = table.iloc[:, 0]
    refuse(names, names.str.casefold().duplicated(), "{value} came before. Give each stimulus one row.")
    return table.iloc[:, 1:].set_axis(names.str.casefold().to_numpy())


def translate(path: Path, mapping: ImportMapping, stimuli: pd.DataFrame | None) -> Translation:
    wanted = [*mapping.their_columns, *mapping.keep, *mapping.phase_if_filled.values()]
    table = read_table(path, wanted, header=mapping.header, encoding=mapping.encoding)
    require(table, [name for name in wanted if stimuli is None or name not in stimuli], path, "Correct the mapping.")
    last_row = table.index[-1][1] if len(table) else 1
    every_row = pd.MultiIndex.from_product([[str(path)], range(1, last_row + 1)])
    account = pd.DataFrame({"outcome": "set aside", "reason": "header, title or empty row"}, every_row)

    table = _only_trials(table, mapping, account)
    if stimuli is not None:
        table = _joined_to_stimuli(table, mapping, stimuli)
    trials = _under_our_names(table, mapping)
    if mapping.participant_in_name:
        trials["participant"] = mapping.participant_of(path)
    account.loc[trials.index] = ("kept", "")
    if "rt" in trials:
        seconds = _seconds(trials["rt"], mapping.rt_unit)
        account.loc[trials.index[seconds <= 0], "reason"] = "rt of zero or less left empty"
        trials["rt"] = np.where(seconds > 0, seconds, np.nan).astype(str)
    return Translation(trials.astype(object), account)


def _only_trials(table: pd.DataFrame, mapping: ImportMapping, account: pd.DataFrame) -> pd.DataFrame:
    """The rows that are trials. Each other row gets its reason in `account`."""

    def set_aside(rows: pd.DataFrame, unwanted: np.ndarray, reason: str) -> pd.DataFrame:
        account.loc[rows.index[unwanted], "reason"] = reason
        return rows[~unwanted]

    for name, values in mapping.keep.items():
        is_kept = table[name].map(_plain).isin([_plain(value) for value in values]).to_numpy()
        table = set_aside(table, ~is_kept, f"{name} is not {' or '.join(values)}")
    if mapping.stimulus_table or not mapping.dimensions:
        stimulus_columns = list(mapping.columns.item)
    else:
        stimulus_columns = [name for theirs in mapping.dimensions.values() for name in theirs]
    table = set_aside(table, np.all([is_missing(table[name]) for name in stimulus_columns], axis=0), "no stimulus")
    return set_aside(table, (_phases(table, mapping) == "").to_numpy(), "in neither training nor test")


def _joined_to_stimuli(table: pd.DataFrame, mapping: ImportMapping, stimuli: pd.DataFrame) -> pd.DataFrame:
    names = _merged(table, mapping.columns.item)
    problem = f"{{value}} is not in {mapping.stimulus_table}. Add it there."
    refuse(names, ~names.str.casefold().isin(stimuli.index), problem)
    return table.assign(**stimuli.loc[names.str.casefold()].set_axis(table.index))


def _under_our_names(table: pd.DataFrame, mapping: ImportMapping) -> pd.DataFrame:
    trials = pd.DataFrame(
        {ours: _merged(table, theirs, _missing_words(ours)) for ours, theirs in mapping.theirs_by_ours.items()}
    )
    for name, values in mapping.values:
        if name in trials and name != "phase":
            trials[name] = _recoded(trials[name], values)
    trials["phase"] = _phases(table, mapping)
    trials["source"] = mapping.source
    for name, amount in mapping.add_to_levels.items():
        trials[name] = (numbers(trials[name]) + amount).astype(str)
    return trials


def _missing_words(column: str) -> frozenset[str]:
    return MISSING_NAME if column == "condition" else MISSING


def _merged(table: pd.DataFrame, names: tuple[str, ...], missing: frozenset[str] = MISSING) -> pd.Series:
    """One column from several, of which each row fills one."""
    merged = table[names[0]]
    for name in names[1:]:
        other = table[name]
        is_empty = is_missing(merged, missing)
        disagrees = ~is_empty & ~is_missing(other, missing) & (other != merged)
        refuse(other, disagrees, f"{{value}} disagrees with {names[0]}. Map only one of them.")
        merged = merged.mask(is_empty, other)
    return merged


def _recoded(column: pd.Series, values: Mapping[str, str]) -> pd.Series:
    """Their values as ours. One that is already ours stays."""
    if not values:
        return column
    meaning = dict.fromkeys(_missing_words(str(column.name)), "")
    meaning |= {_plain(ours): ours for ours in values.values()}
    meaning |= {_plain(theirs): ours for theirs, ours in values.items()}
    recoded = column.map({cell: meaning.get(_plain(cell), values.get("*")) for cell in column.unique()})
    refuse(column, recoded.isna(), '{value} is not under [values] in the mapping. Add it; "" means none.')
    return recoded.astype(object)


def _plain(text: str) -> str:
    """One spelling for F, 'f' and ['f'], and for 70 and 70.0."""
    unwrapped = re.sub(r"""^\[?['"]?(.*?)['"]?\]?$""", r"\1", text)
    return without_zero_decimals(unwrapped).casefold()


def _phases(table: pd.DataFrame, mapping: ImportMapping) -> pd.Series:
    """Empty for a row that is in none."""
    phases = pd.Series(mapping.phase, table.index, object)
    for phase, name in mapping.phase_if_filled.items():
        is_filled = table[name] != ""
        refuse(table[name], is_filled & (phases != ""), "this row is filled for both phases. Choose other columns.")
        phases[is_filled] = phase
    if mapping.columns.phase:
        given = _recoded(_merged(table, mapping.columns.phase), mapping.values.phase)
        is_given = ~is_missing(given)
        phases[is_given] = phase_names(given[is_given])
    return phases


def _seconds(rt: pd.Series, unit: str) -> np.ndarray:
    times = numbers(rt)
    if unit == "s":
        return times
    is_timed = times > 0
    if is_timed.any() and np.median(times[is_timed]) < 10 and np.any(times[is_timed] % 1):
        problem = (
            "{value} is ambiguous, because most of these RTs would be under 10 ms. If they are seconds, change rt_unit;"
            " if the mark separates thousands, remove it."
        )
        refuse(rt, is_timed & (times < 10), problem)
    return times / 1000
