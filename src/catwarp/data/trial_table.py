"""From a table of text to a checked trial table."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from catwarp.design.columns import COLUMNS, columns_with
from catwarp.design.design import Design
from catwarp.plumbing.tables import (
    NO_NAME,
    choices,
    folded,
    is_missing,
    numbers,
    refuse,
    refuse_spreadsheet_errors,
    require,
    whole_numbers,
)

PARTICIPANT_COLUMNS = ["design", "source", "participant"]  # these three together tell people apart
LIKE_AN_ID = r"(participant|subject|subj|sub|person|pp)_?(id|nr|no|number|code)?|p?id"
PHASES = ("training", "test")
TRUTH = {"false": "0", "true": "1", "no": "0", "yes": "1"}
MEASURES = ("rt", "onset", "feedback_before", "blank_before", "dropped_frames", "interrupted", "run")


class TrialSequence(NamedTuple):
    """One participant's trials, in order, as indices into the design. -1 is none."""

    participant: str
    source: str
    condition: str
    design: Design
    items: np.ndarray
    feedback: np.ndarray
    responses: np.ndarray
    correct: np.ndarray
    rt: np.ndarray
    training: np.ndarray
    final_test: np.ndarray  # the test trials that follow all training
    blocks: np.ndarray
    stages: np.ndarray
    seed: int
    stream: int
    rows: np.ndarray  # in the trial table


def known_columns(design: Design | None) -> list[str]:
    own = [*design.dimension_names, *(f"p_{name}" for name in design.categories)] if design else []
    return [*COLUMNS, *own]


def complete_columns(raw: pd.DataFrame, design: Design, path: Path) -> pd.DataFrame:
    """Fill in, as text, the columns that a bare table may leave out. Files can then be joined."""
    require(raw, ["phase"] + design.dimension_names * ("item" not in raw), path)
    for name in raw if "participant" not in raw else ():
        if re.fullmatch(LIKE_AN_ID, folded(name)):
            problem = "{value} may be a second person. Rename this column to participant, or remove it."
            refuse(raw[name], raw[name] != raw[name].iloc[0] if len(raw) else np.zeros(0), problem)
    if set(design.dimension_names) - set(raw) or "category" not in raw:
        items = item_indices(raw, design)
        implied = {name: levels.astype(str) for name, levels in design.level_columns(items).items()}
        implied["category"] = design.category_names(design.item_categories[items])
        raw = raw.assign(**{name: pd.Series(v, raw.index, object) for name, v in implied.items() if name not in raw})
    defaults = {"participant": path.stem, "source": "unstated", "condition": design.name, "seed": "0", "stream": "0"}
    added: dict[str, object] = {name: value for name, value in defaults.items() if name not in raw}
    if "feedback" not in raw:
        added["feedback"] = raw["category"].where(phase_indices(raw["phase"]) == 0, "")
    return raw.assign(**{name: pd.Series(value, raw.index, object) for name, value in added.items()}) if added else raw


def phase_indices(column: pd.Series) -> np.ndarray:
    phases = choices(column, PHASES, {"train": "training", "testing": "test"})
    refuse(column, phases < 0, "it is empty. Write training or test, or remove the row.")
    return phases


def item_indices(raw: pd.DataFrame, design: Design) -> np.ndarray:
    """Which item each row shows: by its levels if the table has them, otherwise by its name."""
    names = list(design.item_names)
    if set(design.dimension_names) - set(raw):
        items = choices(raw["item"], names)
        refuse(raw["item"], items < 0, "it is empty. Name the item, or remove the row.")
        return items
    levels = [numbers(raw[name]).round(6) for name in design.dimension_names]
    for name, given, valid in zip(design.dimension_names, levels, design.levels.T, strict=True):
        span = f"{valid.min():g} to {valid.max():g}"
        problem = f"{{value}} is not a level in {design.name}, which has {span}. Correct it, or check --design."
        refuse(raw[name], ~np.isin(given, valid.round(6)), problem)
    in_design = pd.MultiIndex.from_arrays(list(design.levels.T.astype(float).round(6)))
    items = in_design.get_indexer(pd.MultiIndex.from_arrays(levels))
    refuse(raw[design.dimension_names[-1]], items < 0, f"{design.name} has no item with this row's levels.")
    if "item" in raw:
        named = pd.Index(names).get_indexer(raw["item"])
        refuse(raw["item"], (named >= 0) & (named != items), "{value} has other levels than this row. Correct one.")
    return items


def typed_trials(raw: pd.DataFrame, design: Design) -> pd.DataFrame:
    """Check and convert the output of `complete_columns`. Rows keep their order, and other columns their text."""
    raw = raw.fillna("").astype(object)
    lacking = [name for name in ("response", "correct", "rt") if name not in raw]
    raw = raw.assign(**{name: pd.Series("", raw.index, object) for name in lacking})
    refuse(raw["participant"], raw["participant"] == "", "it is empty. Give every row its participant.")
    for name in "participant", "source", "condition":
        refuse_spreadsheet_errors(raw[name])
    items = item_indices(raw, design)
    category, response, feedback = (
        choices(raw[name], design.categories) for name in ("category", "response", "feedback")
    )
    category = np.where(category < 0, design.item_categories[items], category)
    scored, correct = (category >= 0) & (response >= 0), (response == category).astype(np.int64)
    claimed = choices(raw["correct"], ["0", "1"], TRUTH)
    problem = "{value} disagrees with this row's response and category. Correct it, or remove the column."
    refuse(raw["correct"], scored & (claimed >= 0) & (claimed != correct), problem)
    table = raw.assign(
        source=raw["source"].map({each: source_named(each) for each in raw["source"].unique()}),
        design=design.name,
        condition=_one_condition_each(raw, design),
        phase=np.array(PHASES)[phase_indices(raw["phase"])],
        item=design.item_names[items],
        category=design.category_names(category),
        response=design.category_names(response),
        correct=pd.arrays.IntegerArray(correct, ~scored),
        feedback=design.category_names(feedback),
        seed=whole_numbers(raw["seed"]),
        stream=whole_numbers(raw["stream"]),
        **design.level_columns(items),
        **{name: numbers(raw[name]) for name in (*MEASURES, *(f"p_{c}" for c in design.categories)) if name in raw},
    )
    _refuse_near_twins(table["participant"])
    refuse(raw["rt"], table["rt"] < 0, "{value} is negative. Empty the cell, or use `catwarp import`.")
    if table["rt"].median() > 100:
        refuse(raw["rt"], table["rt"] > 100, "{value} looks like milliseconds. Give seconds, or use `catwarp import`.")
    table = _numbered(table, design)
    front = columns_with(design.dimension_names)
    return table[[name for name in front if name in table] + [name for name in table if name not in front]]


def _one_condition_each(raw: pd.DataFrame, design: Design) -> pd.Series:
    """A participant's condition may be filled in on only some of their rows. Without any, it is the design's name."""
    named = raw["condition"].where(~is_missing(raw["condition"], NO_NAME))
    first = named.groupby([raw.index.get_level_values(0), raw["source"], raw["participant"]]).transform("first")
    problem = (
        "this participant is in {value} here, but in another condition before. catwarp takes one condition for each"
        " participant: give each condition's rows an ID of their own, or remove the column."
    )
    refuse(raw["condition"], named.notna() & (named != first), problem)
    return first.where(first.notna(), design.name).astype(object)


def source_named(text: str) -> str:
    return text.casefold() if text.casefold() in ("human", "practice", "robot") else text or "unstated"


def _refuse_near_twins(ids: pd.Series) -> None:
    first: dict[str, str] = {}
    for each in ids.unique():
        other = first.setdefault(re.sub(r"\s+", " ", each).casefold(), each)
        if other != each:
            refuse(ids, ids == each, f"{{value}} and {other!r} may be one person. Spell them alike, or apart.")


def _numbered(table: pd.DataFrame, design: Design) -> pd.DataFrame:
    """Give every row its trial, block and stage, from the order of rows wherever a whole column is missing."""
    person = table.groupby([table.index.get_level_values(0), "source", "participant"], sort=False).ngroup().to_numpy()

    def counted(name: str, default: np.ndarray) -> np.ndarray:
        given = ~is_missing(table[name]) if name in table else np.zeros(len(table), bool)
        given = np.isin(person, person[given])
        values = default.copy()
        values[given] = whole_numbers(table[name][given]) if given.any() else []
        return values

    trial = counted("trial", pd.Series(person).groupby(person).cumcount().to_numpy() + 1)
    if "trial" in table:
        problem = "this participant has trial {value} twice. Remove the copy; or, if trials restart in each "
        twice = pd.MultiIndex.from_arrays([person, trial]).duplicated()
        refuse(table["trial"], twice, problem + "block, remove the column, so that the order of rows counts.")
    ordered = pd.DataFrame({"person": person, "phase": table["phase"].to_numpy()}).iloc[np.lexsort((trial, person))]
    phases = list(zip(design.phases, design.pools, strict=True))[::-1]
    lengths = {phase.kind: phase.shuffles * len(pool) for phase, pool in phases}
    block = ordered.groupby(["person", "phase"]).cumcount() // ordered["phase"].map(lengths).fillna(len(table)) + 1
    stage = (ordered["phase"] != ordered.groupby("person")["phase"].shift()).groupby(ordered["person"]).cumsum()
    block, stage = (each.sort_index().to_numpy(np.int64) for each in (block, stage))
    return table.assign(trial=trial, block=counted("block", block), stage=counted("stage", stage))


def split_into_sequences(
    trials: pd.DataFrame, designs: dict[str, Design], apart: pd.Index | None = None
) -> list[TrialSequence]:
    """Split a typed table into its participants, and also wherever `apart` differs."""
    found, extra = [], np.zeros(len(trials)) if apart is None else pd.factorize(apart)[0]
    for name, rows in trials.groupby("design", sort=False).indices.items():
        design, table = designs[name], trials.iloc[rows]
        columns = {
            "items": pd.Index(design.item_names).get_indexer(table["item"]),
            "feedback": pd.Index(design.categories).get_indexer(table["feedback"]),
            "responses": pd.Index(design.categories).get_indexer(table["response"]),
            "correct": table["correct"].to_numpy(np.int64, na_value=-1),
            "rt": table["rt"].to_numpy(float),
            "training": (table["phase"] == "training").to_numpy(),
            "blocks": table["block"].to_numpy(),
            "stages": table["stage"].to_numpy(),
            "rows": rows,
        }
        trial, condition, seed, stream = (table[each].to_numpy() for each in ("trial", "condition", "seed", "stream"))
        kinds = [phase.kind for phase in design.phases]
        interim = [n for n, kind in enumerate(kinds, 1) if kind == "test" and "training" in kinds[n:]]
        people = table.groupby(["source", "participant", extra[rows]], sort=False)
        for (source, participant, _), own in people.indices.items():
            own = own[np.argsort(trial[own])]
            arrays = {key: values[own] for key, values in columns.items()}
            final = (np.cumsum(arrays["training"][::-1])[::-1] == 0) & ~np.isin(arrays["stages"], interim)
            first = own[0]
            keyed = {"seed": int(seed[first]), "stream": int(stream[first]), "final_test": final}
            found.append(TrialSequence(participant, source, condition[first], design, **keyed, **arrays))
    return sorted(found, key=lambda sequence: sequence.rows.min())
