"""Turns other programs' files into a trial table, and accounts for every row. The originals are only read."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from catwarp.data.exchange.derived_design import derive_design
from catwarp.data.exchange.mapping import ImportMapping, original_files
from catwarp.data.records import checksum, new_record
from catwarp.data.sources import Paths
from catwarp.data.trial_table import TRUTH, complete_columns, phase_indices, typed_trials
from catwarp.design.design import Design
from catwarp.design.design_file import as_toml, design_beside
from catwarp.errors import CatwarpError, unknown
from catwarp.plumbing.files import PathLike, to_json
from catwarp.plumbing.output import open_output, results_in
from catwarp.plumbing.settings import read_toml
from catwarp.plumbing.tables import MISSING, choices, is_missing, missing_words, numbers, read_table, refuse, require
from catwarp.plumbing.workers import with_progress

FILES = ("trials.csv", "trials.json", "design.toml", "rows.csv")


@dataclass(frozen=True)
class Imported:
    trials: pd.DataFrame
    design: Design
    rows: pd.DataFrame  # file, row, outcome and reason, for every row of every file

    @property
    def summary(self) -> pd.DataFrame:
        counts = self.rows.groupby(["outcome", "reason"]).size().rename("rows").reset_index()
        return pd.concat(
            [pd.DataFrame([{"outcome": "read", "reason": "", "rows": len(self.rows)}]), counts], ignore_index=True
        )


def import_data(files: Paths, mapping: PathLike, *, out: PathLike | None = None) -> Imported:
    """Read files, or folders of them, through a mapping file."""
    how = ImportMapping.parse(read_toml(Path(mapping), "mapping") | {"folder": Path(mapping).resolve().parent}, mapping)
    with open_output(out, "import", *FILES) as output:
        paths = [
            path
            for path in original_files(files, how.pattern)
            if path.resolve() != (how.folder / how.stimulus_table).resolve()
            and results_in(path.parent).get(path.name) != "import"
        ]
        result = _imported(paths, how, mapping)
        if output:
            originals = {path.name: checksum(path.read_bytes()) for path in paths}
            fields = {"source": how.source, "mapping": how.model_dump(mode="json"), "originals": originals}
            output.table("trials.csv", result.trials)
            output.text("trials.json", to_json(new_record("import", result.design, **fields)))
            output.text("design.toml", as_toml(result.design))
            output.table("rows.csv", result.rows)
            output.publish()
    return result


def _imported(paths: list[Path], how: ImportMapping, mapping: PathLike) -> Imported:
    stimuli = _stimulus_table(how)
    parts = [_translate(path, how, stimuli) for path in with_progress(paths, len(paths), "Importing")]
    if not any(len(rows) for rows, _ in parts):
        raise CatwarpError(
            f"No row is a trial under {mapping}. Check `keep`, and the columns of the phase and the stimulus."
        )
    rows, account = (pd.concat(each) for each in zip(*parts, strict=True))
    _refuse_split_participants(rows)
    design = (
        design_beside(how.design, how.folder) if how.design else derive_design(rows, how.name, list(how.dimensions))
    )
    for name in how.dimensions.keys() - design.dimension_names:
        raise CatwarpError(f"{mapping}: {unknown('dimension', name, design.dimension_names)}")
    rows = complete_columns(
        rows.rename(columns={"item": "stimulus"}) if how.dimensions else rows, design, Path(mapping)
    )
    if "response" not in rows:
        rows["response"] = _responses_from_accuracy(rows, design)
    unanswered = rows.index[choices(rows["response"], design.categories) < 0]
    account.loc[unanswered, "reason"] = "no response"
    trials = typed_trials(rows.assign(correct=rows.get("correct", "")), design).reset_index(drop=True)
    return Imported(trials, design, account.rename_axis(["file", "row"]).reset_index())


def _stimulus_table(how: ImportMapping) -> pd.DataFrame | None:
    if not how.stimulus_table:
        return None
    table = read_table(
        how.folder / how.stimulus_table, [name for each in how.sources.values() for name in each], index_is_data=True
    )
    names = table.iloc[:, 0]
    refuse(names, names.str.casefold().duplicated(), "{value} came before. Give each stimulus one row.")
    return table.iloc[:, 1:].set_axis(names.str.casefold().to_numpy())


def _translate(path: Path, how: ImportMapping, stimuli: pd.DataFrame | None) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The file's trials as text under our names, and the fate of each of its rows."""
    wanted = [name for each in how.sources.values() for name in each] + [*how.keep, *how.phase_if_filled.values()]
    table = read_table(path, wanted, header=how.header, encoding=how.encoding)
    require(table, [name for name in wanted if stimuli is None or name not in stimuli], path, "Correct the mapping.")
    lines = pd.MultiIndex.from_product([[str(path)], range(1, table.index[-1][1] + 1 if len(table) else 2)])
    account = pd.DataFrame({"outcome": "set aside", "reason": "header, title or empty row"}, lines)

    def set_aside(unwanted: np.ndarray, reason: str) -> None:
        nonlocal table
        account.loc[table.index[unwanted], "reason"] = reason
        table = table[~unwanted]

    for name, values in how.keep.items():
        set_aside(~table[name].map(_plain).isin(map(_plain, values)).to_numpy(), f"{name} is not {' or '.join(values)}")
    shown = (
        how.columns.item
        if stimuli is not None or not how.dimensions
        else [name for each in how.dimensions.values() for name in each]
    )
    set_aside(np.all([is_missing(table[name]) for name in shown], axis=0), "no stimulus")
    set_aside((_phase(table, how) == "").to_numpy(), "in neither training nor test")
    if stimuli is not None:
        names = _one_of(table, how.columns.item)
        refuse(
            names, ~names.str.casefold().isin(stimuli.index), f"{{value}} is not in {how.stimulus_table}. Add it there."
        )
        table = table.assign(**stimuli.loc[names.str.casefold()].set_axis(table.index))
    rows = pd.DataFrame({ours: _one_of(table, theirs, missing_words(ours)) for ours, theirs in how.sources.items()})
    rows = rows.assign(
        **{name: _mapped(rows[name], values) for name, values in how.values if name in rows and name != "phase"}
    )
    rows = rows.assign(phase=_phase(table, how), source=how.source)
    if how.participant_in_name:
        rows["participant"] = how.participant_of(path)
    for name, amount in how.add_to_levels.items():
        rows[name] = (numbers(rows[name]) + amount).astype(str)
    account.loc[rows.index] = "kept", ""
    if "rt" in rows:
        seconds = _seconds(rows["rt"], how.rt_unit)
        account.loc[rows.index[seconds <= 0], "reason"] = "rt of zero or less left empty"
        rows["rt"] = np.where(seconds > 0, seconds, np.nan).astype(str)
    return rows.astype(object), account


def _seconds(rt: pd.Series, unit: str) -> np.ndarray:
    times = numbers(rt)
    if unit == "s":
        return times
    timed = times > 0
    if timed.any() and np.median(times[timed]) < 10 and np.any(times[timed] % 1):
        problem = (
            "{value} is ambiguous, because most of these RTs would be under 10 ms. If they are seconds, change rt_unit;"
            " if the mark separates thousands, remove it."
        )
        refuse(rt, timed & (times < 10), problem)
    return times / 1000


def _plain(text: str) -> str:
    """One spelling for F, 'f' and ['f'], and for 70 and 70.0."""
    return re.sub(r"(?<=\d)[.,]0+$", "", re.sub(r"""^\[?['"]?(.*?)['"]?\]?$""", r"\1", text)).casefold()


def _one_of(table: pd.DataFrame, names: tuple[str, ...], missing: frozenset[str] = MISSING) -> pd.Series:
    column = table[names[0]]
    for name in names[1:]:
        empty, other = is_missing(column, missing), table[name]
        refuse(
            other,
            ~empty & ~is_missing(other, missing) & (other != column),
            f"{{value}} disagrees with {names[0]}. Map only one of them.",
        )
        column = column.where(~empty, other)
    return column


def _mapped(column: pd.Series, values: Mapping[str, str]) -> pd.Series:
    if not values:
        return column
    table = (
        dict.fromkeys(missing_words(str(column.name)), "")
        | {_plain(ours): ours for ours in values.values()}
        | {_plain(k): v for k, v in values.items()}
    )
    found = column.map({each: table.get(_plain(each), values.get("*")) for each in column.unique()})
    refuse(column, found.isna(), '{value} is not under [values] in the mapping. Add it; "" means none.')
    return found.astype(object)


def _phase(table: pd.DataFrame, how: ImportMapping) -> pd.Series:
    phase = pd.Series(how.phase, table.index, object)
    for kind, name in how.phase_if_filled.items():
        refuse(
            table[name],
            (table[name] != "") & (phase != ""),
            "this row is filled for both phases. Choose other columns.",
        )
        phase[table[name] != ""] = kind
    if how.columns.phase:
        given = _mapped(_one_of(table, how.columns.phase), how.values.phase)
        known = ~is_missing(given)
        phase[known] = np.array(["training", "test"])[phase_indices(given[known])]
    return phase


def _refuse_split_participants(rows: pd.DataFrame) -> None:
    files = pd.Series(rows.index.get_level_values(0), rows.index)
    first = files.groupby(rows["participant"]).transform("first")
    refuse(
        rows["participant"], files != first, "{value} is also in an earlier file. Join the two files, or leave one out."
    )


def _responses_from_accuracy(rows: pd.DataFrame, design: Design) -> pd.Series:
    correct, category = (choices(rows["correct"], ["0", "1"], TRUTH), choices(rows["category"], design.categories))
    if len(design.categories) > 2:
        refuse(
            rows["correct"],
            correct == 0,
            "with more than two categories, an error does not tell the response. Map `response`.",
        )
    chosen = np.where((correct < 0) | (category < 0), -1, np.where(correct == 1, category, 1 - category))
    return pd.Series(design.category_names(chosen), rows.index, object)
