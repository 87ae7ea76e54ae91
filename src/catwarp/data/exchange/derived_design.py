"""The design that a table of trials implies, for data that came without one."""

import math
from typing import Any

import numpy as np
import pandas as pd

from catwarp.design.design import Design
from catwarp.design.items import MAX_ITEMS
from catwarp.design.phases import PHASE_KINDS, in_teaching_phase
from catwarp.errors import CatwarpError
from catwarp.plumbing.cells import is_missing, numbers, refuse, refuse_spreadsheet_errors

MAX_LEVELS = 32  # a dimension with more values is continuous
ORIGIN = "The derived design"


def derive_design(rows: pd.DataFrame, name: str, dimensions: list[str]) -> Design:
    """`rows` is text under our column names, with `phase` already spelt as ours."""
    levels, item_of_row = _distinct_stimuli(rows, dimensions)
    labels = pd.DataFrame({column: _spelt_alike(rows[column]) for column in ("category", "feedback") if column in rows})
    if labels.columns.empty:
        raise CatwarpError(
            "A design cannot be derived without categories. Map `category` under [columns], or give a `design`."
        )
    in_training = in_teaching_phase(rows["phase"])
    content = {
        "name": name,
        "description": "Derived from imported data",
        "categories": sorted({label for column in labels for label in labels[column].dropna()}),
        "dimensions": [_dimension(each, np.unique(values)) for each, values in zip(dimensions, levels.T, strict=True)],
        "items": _items(levels, item_of_row, labels, in_training),
    }
    # Phases name their items, so the items are parsed first.
    without_phases = Design.parse(content | {"phases": [{"kind": "test"}]}, ORIGIN)
    return Design.parse(content | {"phases": _phases(rows, item_of_row, without_phases)}, ORIGIN)


def _distinct_stimuli(rows: pd.DataFrame, dimensions: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """The levels of each, and which of them each row shows."""
    levels_by_row = np.column_stack([numbers(rows[name]).round(6) for name in dimensions])
    for name, values in zip(dimensions, levels_by_row.T, strict=True):
        refuse(rows[name], np.isnan(values), "it is empty. Fill it, or set the row aside with `keep`.")
    levels, item_of_row = np.unique(levels_by_row, axis=0, return_inverse=True)
    if len(levels) > MAX_ITEMS:
        raise CatwarpError(
            f"These data have {len(levels):,} different stimuli, past the limit of {MAX_ITEMS:,}. Import"
            " fewer participants at a time."
        )
    return levels, item_of_row


def _spelt_alike(column: pd.Series) -> pd.Series:
    """Labels in their commonest letter case, and NaN for none."""
    refuse_spreadsheet_errors(column)
    labels = column.mask(is_missing(column)).str.replace(r"(?<=\d)\.0+$", "", regex=True)
    rarest_first = labels.value_counts().index[::-1]
    commonest = {label.casefold(): label for label in rarest_first}
    return labels.str.casefold().map(commonest)


def _dimension(name: str, values: np.ndarray) -> dict[str, Any]:
    """Levels 1 to k become level/k for models, as in any design; other values are coordinates as they are."""
    if np.array_equal(values, np.arange(len(values)) + 1):
        return {"name": name, "levels": len(values)}
    if len(values) <= MAX_LEVELS:
        return {"name": name, "levels": values.tolist()}
    return {"name": name, "levels": []}


def _items(
    levels: np.ndarray, item_of_row: np.ndarray, labels: pd.DataFrame, in_training: np.ndarray
) -> list[dict[str, Any]]:
    shown = labels["feedback" if "feedback" in labels else "category"].to_numpy()
    times_trained = np.bincount(item_of_row[in_training], minlength=len(levels))
    items = []
    for index, rows in pd.Series(item_of_row).groupby(item_of_row).indices.items():
        feedback_shares = pd.Series(shown[rows][in_training[rows]]).value_counts(normalize=True)
        category = _stated_category(labels["category"].iloc[rows]) if "category" in labels else None
        if category is None and len(feedback_shares):
            category = feedback_shares.index[0]
        item: dict[str, Any] = {"levels": levels[index].tolist(), "category": category, "frequency": 0}
        if times_trained[index] and category:
            rarest = times_trained[times_trained > 0].min()
            item["frequency"] = min(1000, round(times_trained[index] / rarest))
        if len(feedback_shares) > 1:
            item["feedback"] = feedback_shares.to_dict()
        items.append(item)
    return items


def _stated_category(cells: pd.Series) -> str | None:
    stated = cells.dropna()
    if stated.empty:
        return None
    problem = (
        f"this stimulus is {{value}} here but {stated.iloc[0]!r} before. If feedback was probabilistic, map the column"
        " as `feedback`; if labels were counterbalanced, import each assignment apart."
    )
    refuse(stated, stated != stated.iloc[0], problem)
    return stated.iloc[0]


def _phases(rows: pd.DataFrame, item_of_row: np.ndarray, design: Design) -> list[dict[str, Any]]:
    """One of each kind that occurs, with enough blocks for whoever had the most trials in it."""
    most_trials = rows.groupby(["phase", "participant"]).size().groupby(level=0).max()
    phases = []
    for name, kind in PHASE_KINDS.items():
        if kind.teaches:
            block_length = sum(item.frequency for item in design.items)
            items = ["trained"]
        else:
            shown = np.unique(item_of_row[(rows["phase"] == name).to_numpy()])
            block_length = len(shown)
            items = ["all"] if len(shown) == len(design.items) else list(design.item_set.names[shown])
        if name in most_trials and block_length:
            phases.append({"kind": name, "blocks": math.ceil(most_trials[name] / block_length), "items": items})
    return phases
