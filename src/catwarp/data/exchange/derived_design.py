"""The design that a table of trials implies, for data that came without one."""

from typing import Any

import numpy as np
import pandas as pd

from catwarp.design.design import Design
from catwarp.design.design_parts import MAX_ITEMS
from catwarp.errors import CatwarpError
from catwarp.plumbing.tables import is_missing, numbers, refuse, refuse_spreadsheet_errors

MAX_LEVELS = 32  # a dimension with more values is continuous


def derive_design(rows: pd.DataFrame, name: str, dimensions: list[str]) -> Design:
    """`rows` is text under our column names, with `phase` already training or test."""
    levels = np.column_stack([numbers(rows[each]).round(6) for each in dimensions])
    for dimension, values in zip(dimensions, levels.T, strict=True):
        refuse(rows[dimension], np.isnan(values), "it is empty. Fill it, or set the row aside with `keep`.")
    places, item = np.unique(levels, axis=0, return_inverse=True)
    if len(places) > MAX_ITEMS:
        raise CatwarpError(
            f"These data have {len(places):,} different stimuli, past the limit of {MAX_ITEMS:,}. Import"
            " fewer participants at a time."
        )
    training = (rows["phase"] == "training").to_numpy()
    labels = {each: _spelt_alike(rows[each]) for each in ("category", "feedback") if each in rows}
    if not labels:
        raise CatwarpError(
            "A design cannot be derived without categories. Map `category` under [columns], or give a `design`."
        )
    shown = labels["feedback" if "feedback" in labels else "category"].to_numpy()
    counts, items = np.bincount(item[training], minlength=len(places)), []
    for index, own in pd.Series(item).groupby(item).indices.items():
        taught = pd.Series(shown[own][training[own]]).value_counts(normalize=True)
        category = taught.index[0] if len(taught) else None
        if "category" in labels and len(known := labels["category"].iloc[own].dropna()):
            problem = (
                f"this stimulus is {{value}} here but {known.iloc[0]!r} before. If feedback was"
                " probabilistic, map the column as `feedback`; if labels were counterbalanced, import each"
                " assignment apart."
            )
            refuse(known, known != known.iloc[0], problem)
            category = known.iloc[0]
        entry: dict[str, Any] = {"levels": places[index].tolist(), "category": category, "frequency": 0}
        if counts[index] and category:
            entry["frequency"] = min(1000, round(counts[index] / counts[counts > 0].min()))
        items.append(entry | ({"feedback": taught.to_dict()} if len(taught) > 1 else {}))
    longest = rows.groupby(["phase", "participant"]).size().groupby(level=0).max()
    sizes = {"training": sum(each["frequency"] for each in items), "test": len(np.unique(item[~training]))}
    content = {
        "name": name,
        "description": "Derived from imported data",
        "categories": sorted({label for each in labels.values() for label in each.dropna()}),
        "dimensions": [_dimension(each, np.unique(values)) for each, values in zip(dimensions, levels.T, strict=True)],
        "items": items,
    }
    names = [each.name for each in Design.parse(content | {"phases": [{"kind": "test"}]}, "The derived design").items]
    pools = {
        "training": ["trained"],
        "test": ["all"] if sizes["test"] == len(items) else [names[n] for n in np.unique(item[~training])],
    }
    phases = [
        {"kind": kind, "blocks": -(-int(longest[kind]) // size), "items": pools[kind]}
        for kind, size in sizes.items()
        if size
    ]
    return Design.parse(content | {"phases": phases}, "The derived design")


def _spelt_alike(column: pd.Series) -> pd.Series:
    """Labels in their commonest letter case, and NaN for none."""
    refuse_spreadsheet_errors(column)
    known = column.where(~is_missing(column)).str.replace(r"(?<=\d)\.0+$", "", regex=True)
    commonest = {label.casefold(): label for label in known.value_counts().index[::-1]}
    return known.str.casefold().map(commonest)


def _dimension(name: str, values: np.ndarray) -> dict[str, Any]:
    """Levels 1 to k become level/k for models, as in any design; other values are coordinates as they are."""
    if np.array_equal(values, np.arange(len(values)) + 1):
        return {"name": name, "levels": len(values)}
    return {"name": name, "levels": values.tolist() if len(values) <= MAX_LEVELS else []}
