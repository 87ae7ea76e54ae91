"""A design as a TOML file that loads to the same design."""

import itertools
from typing import Any

import tomli_w

from catwarp.experiment.design import Design
from catwarp.experiment.design_parts import Item


def as_toml(design: Design) -> str:
    content = design.model_dump(mode="json", exclude_defaults=True, exclude={"items", "phases", "dimensions"})
    items = [_unusual(item) for item in design.items]
    dimensions = [each.model_dump(mode="json", exclude_none=True) for each in design.dimensions]
    rest = {
        "dimensions": dimensions,
        "phases": [each.model_dump(mode="json", exclude_none=True) for each in design.phases],
    }
    return tomli_w.dumps(
        {"format": 1} | content | (_as_grid(design, items) or {"items": items}) | rest, multiline_strings=True
    )


def _unusual(item: Item) -> dict[str, Any]:
    """What cannot be left to the defaults."""
    usual = Item.model_validate({"levels": item.levels, "category": item.category}).model_dump(mode="json") | {
        "levels": None,
        "category": None,
    }
    return {key: value for key, value in item.model_dump(mode="json").items() if value != usual[key]}


def _as_grid(design: Design, items: list[dict[str, Any]]) -> dict[str, Any] | None:
    levels, cells = (
        [each.levels for each in design.dimensions],
        [item.category or item.mark or "." for item in design.items],
    )
    simple = all(len(item) <= 2 and set(item) <= {"levels", "category", "mark"} for item in items)
    distinct = " " not in "".join(cells) and not set(design.marked) & set(design.categories)
    if len(levels) != 2 or not simple or not distinct or len(levels[0]) * len(levels[1]) != len(items):
        return None
    if [item.levels for item in design.items] != list(itertools.product(*levels)):
        return None
    rows = [" ".join(cells[start : start + len(levels[1])]) + "\n" for start in range(0, len(cells), len(levels[1]))]
    return {"marks": list(design.marked), "grid": "".join(rows)}
