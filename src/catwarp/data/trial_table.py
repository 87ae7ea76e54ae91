"""From a table of text to a checked trial table."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from catwarp.design.columns import COLUMNS, columns_with, probability_columns
from catwarp.design.design import Design
from catwarp.design.items import NONE
from catwarp.design.phases import PHASE_KINDS, in_teaching_phase
from catwarp.plumbing.cells import (
    MISSING_NAME,
    choices,
    is_missing,
    numbers,
    refuse,
    refuse_spreadsheet_errors,
    require,
    whole_numbers,
)
from catwarp.plumbing.column_names import normalised

LIKE_AN_ID = r"(participant|subject|subj|sub|person|pp)_?(id|nr|no|number|code)?|p?id"
MEASURES = ("rt", "onset", "feedback_before", "blank_before", "dropped_frames", "interrupted", "run")


def known_columns(design: Design | None) -> list[str]:
    if design is None:
        return list(COLUMNS)
    return [*COLUMNS, *design.dimension_names, *probability_columns(design.categories)]


def complete_columns(raw: pd.DataFrame, design: Design, path: Path) -> pd.DataFrame:
    """Fill in, as text, the columns that a bare table may leave out. Files can then be joined."""
    require(raw, ["phase"], path)
    if "item" not in raw:
        require(raw, design.dimension_names, path)
    if "participant" not in raw:
        _refuse_ids_under_another_name(raw)
    if any(name not in raw for name in [*design.dimension_names, "category"]):
        items = item_indices(raw, design)
        levels = {name: values.astype(str) for name, values in design.item_set.level_columns(items).items()}
        raw = _with_defaults(raw, **levels, category=design.category_names(design.item_set.categories[items]))
    raw = _with_defaults(raw, participant=path.stem, source="unstated", condition=design.name, seed="0", stream="0")
    if "feedback" not in raw:
        teaches = in_teaching_phase(phase_names(raw["phase"]))
        raw = _with_defaults(raw, feedback=raw["category"].where(teaches, ""))
    return raw


def _with_defaults(table: pd.DataFrame, /, **defaults: object) -> pd.DataFrame:
    added = {name: pd.Series(value, table.index, object) for name, value in defaults.items() if name not in table}
    return table.assign(**added)


def _refuse_ids_under_another_name(raw: pd.DataFrame) -> None:
    """Or several people would be read as one."""
    for name in raw:
        if re.fullmatch(LIKE_AN_ID, normalised(name)) and not raw.empty:
            problem = "{value} may be a second person. Rename this column to participant, or remove it."
            refuse(raw[name], raw[name] != raw[name].iloc[0], problem)


def phase_names(column: pd.Series) -> np.ndarray:
    """Each cell as catwarp spells it."""
    other_spellings = {word: name for name, kind in PHASE_KINDS.items() for word in kind.other_spellings}
    indices = choices(column, list(PHASE_KINDS), other_spellings)
    refuse(column, indices == NONE, f"it is empty. Write {' or '.join(PHASE_KINDS)}, or remove the row.")
    return np.array(list(PHASE_KINDS))[indices]


def correctness(column: pd.Series) -> np.ndarray:
    """1, 0 or NONE."""
    return choices(column, ["0", "1"], {"false": "0", "true": "1", "no": "0", "yes": "1"})


def source_name(text: str) -> str:
    if text.casefold() in ("human", "practice", "robot"):
        return text.casefold()
    return text or "unstated"


def item_indices(raw: pd.DataFrame, design: Design) -> np.ndarray:
    """Which item each row shows: by its levels if the table has them, otherwise by its name."""
    names = list(design.item_set.names)
    if any(name not in raw for name in design.dimension_names):
        items = choices(raw["item"], names)
        refuse(raw["item"], items == NONE, "it is empty. Name the item, or remove the row.")
        return items
    items = _items_by_levels(raw, design)
    if "item" in raw:
        named = pd.Index(names).get_indexer(raw["item"])
        refuse(raw["item"], (named != NONE) & (named != items), "{value} has other levels than this row. Correct one.")
    return items


def _items_by_levels(raw: pd.DataFrame, design: Design) -> np.ndarray:
    in_table = [numbers(raw[name]).round(6) for name in design.dimension_names]
    in_design = list(design.item_set.levels.T.astype(float).round(6))
    for name, given, valid in zip(design.dimension_names, in_table, in_design, strict=True):
        span = f"{valid.min():g} to {valid.max():g}"
        problem = f"{{value}} is not a level in {design.name}, which has {span}. Correct it, or check --design."
        refuse(raw[name], ~np.isin(given, valid), problem)
    items = pd.MultiIndex.from_arrays(in_design).get_indexer(pd.MultiIndex.from_arrays(in_table))
    refuse(raw[design.dimension_names[-1]], items == NONE, f"{design.name} has no item with this row's levels.")
    return items


def checked_trials(raw: pd.DataFrame, design: Design) -> pd.DataFrame:
    """Check and convert the output of `complete_columns`. Rows keep their order, and other columns their text."""
    raw = _with_defaults(raw.fillna("").astype(object), response="", correct="", rt="")
    refuse(raw["participant"], raw["participant"] == "", "it is empty. Give every row its participant.")
    for name in "participant", "source", "condition":
        refuse_spreadsheet_errors(raw[name])
    items = item_indices(raw, design)
    numeric = [name for name in (*MEASURES, *probability_columns(design.categories)) if name in raw]
    table = raw.assign(
        **_responses_and_feedback(raw, design, items),
        source=raw["source"].map({text: source_name(text) for text in raw["source"].unique()}),
        design=design.name,
        condition=_one_condition_each(raw, design),
        phase=phase_names(raw["phase"]),
        item=design.item_set.names[items],
        seed=whole_numbers(raw["seed"]),
        stream=whole_numbers(raw["stream"]),
        **design.item_set.level_columns(items),
        **{name: numbers(raw[name]) for name in numeric},
    )
    _refuse_ids_spelt_two_ways(table["participant"])
    _check_response_times(raw["rt"], table["rt"])
    table = _numbered(table, design)
    standard = columns_with(design.dimension_names)
    return table[[name for name in standard if name in table] + [name for name in table if name not in standard]]


def _responses_and_feedback(raw: pd.DataFrame, design: Design, items: np.ndarray) -> dict[str, object]:
    category = choices(raw["category"], design.categories)
    category = np.where(category == NONE, design.item_set.categories[items], category)
    response = choices(raw["response"], design.categories)
    feedback = choices(raw["feedback"], design.categories)
    is_scored = (category != NONE) & (response != NONE)
    correct = (response == category).astype(np.int64)
    claimed = correctness(raw["correct"])
    problem = "{value} disagrees with this row's response and category. Correct it, or remove the column."
    refuse(raw["correct"], is_scored & (claimed != NONE) & (claimed != correct), problem)
    return {
        "category": design.category_names(category),
        "response": design.category_names(response),
        "correct": pd.arrays.IntegerArray(correct, mask=~is_scored),
        "feedback": design.category_names(feedback),
    }


def _one_condition_each(raw: pd.DataFrame, design: Design) -> pd.Series:
    """A participant's condition may be filled in on only some of their rows. Without any, it is the design's name."""
    named = raw["condition"].mask(is_missing(raw["condition"], MISSING_NAME))
    first = named.groupby([raw.index.get_level_values(0), raw["source"], raw["participant"]]).transform("first")
    problem = (
        "this participant is in {value} here, but in another condition before. catwarp takes one condition for each"
        " participant: give each condition's rows an ID of their own, or remove the column."
    )
    refuse(raw["condition"], named.notna() & (named != first), problem)
    return first.where(first.notna(), design.name).astype(object)


def _refuse_ids_spelt_two_ways(ids: pd.Series) -> None:
    first_spelling: dict[str, str] = {}
    for spelling in ids.unique():
        other = first_spelling.setdefault(re.sub(r"\s+", " ", spelling).casefold(), spelling)
        if other != spelling:
            refuse(ids, ids == spelling, f"{{value}} and {other!r} may be one person. Spell them alike, or apart.")


def _check_response_times(text: pd.Series, seconds: pd.Series) -> None:
    refuse(text, seconds < 0, "{value} is negative. Empty the cell, or use `catwarp import`.")
    if seconds.median() > 100:
        refuse(text, seconds > 100, "{value} looks like milliseconds. Give seconds, or use `catwarp import`.")


def _numbered(table: pd.DataFrame, design: Design) -> pd.DataFrame:
    """Give every row its trial, block and stage. Where a participant's rows have none, their order decides."""
    person = table.groupby([table.index.get_level_values(0), "source", "participant"], sort=False).ngroup().to_numpy()
    by_row_order = pd.Series(person).groupby(person).cumcount().to_numpy() + 1
    trial = _given_or(by_row_order, table, "trial", person)
    if "trial" in table:
        problem = (
            "this participant has trial {value} twice. Remove the copy; or, if trials restart in each block, remove"
            " the column, so that the order of rows counts."
        )
        refuse(table["trial"], pd.MultiIndex.from_arrays([person, trial]).duplicated(), problem)
    in_order = pd.DataFrame({"person": person, "phase": table["phase"].to_numpy()}).iloc[np.lexsort((trial, person))]
    return table.assign(
        trial=trial,
        block=_given_or(_blocks_by_length(in_order, design), table, "block", person),
        stage=_given_or(_stages_by_change_of_phase(in_order), table, "stage", person),
    )


def _given_or(default: np.ndarray, table: pd.DataFrame, name: str, person: np.ndarray) -> np.ndarray:
    """The column's numbers for each person who has any, and the default for the others."""
    values = default.copy()
    if name in table:
        has_any = np.isin(person, person[~is_missing(table[name])])
        values[has_any] = whole_numbers(table[name][has_any])
    return values


def _blocks_by_length(in_order: pd.DataFrame, design: Design) -> np.ndarray:
    """Blocks are as long as in the design's first phase of that name. If it has none, there is one block.

    As in the protocol, they are counted through all training, and through all testing.
    """
    lengths: dict[str, int] = {}
    for stage in design.schedule.stages:
        lengths.setdefault(stage.phase.kind, stage.block_length)
    length = in_order["phase"].map(lengths).fillna(len(in_order))
    starts_a_block = in_order.groupby(["person", "phase"]).cumcount() % length == 0
    teaches = in_teaching_phase(in_order["phase"])
    block = starts_a_block.groupby([in_order["person"], teaches]).cumsum()
    return block.sort_index().to_numpy(np.int64)


def _stages_by_change_of_phase(in_order: pd.DataFrame) -> np.ndarray:
    changes = in_order["phase"] != in_order.groupby("person")["phase"].shift()
    return changes.groupby(in_order["person"]).cumsum().sort_index().to_numpy(np.int64)
