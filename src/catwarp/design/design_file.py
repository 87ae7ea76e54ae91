"""Designs as TOML files, bundled or a user's."""

import itertools
import math
from pathlib import Path
from typing import Any

import tomli_w

from catwarp.design.design import Design
from catwarp.design.design_parts import MAX_ITEMS, Dimension, Item
from catwarp.errors import CatwarpError, unknown
from catwarp.plumbing.files import PathLike
from catwarp.plumbing.settings import read_toml

BUNDLED = Path(__file__).parent / "designs"
DesignLike = Design | PathLike


def bundled_designs() -> list[str]:
    return sorted(path.stem for path in BUNDLED.glob("*.toml"))


def design_path(design: PathLike) -> Path:
    if str(design) in bundled_designs():
        return BUNDLED / f"{design}.toml"
    if not Path(design).is_file() and not Path(design).suffix:
        raise CatwarpError(f"{unknown('design', design, bundled_designs())} Or give a TOML file's path.")
    return Path(design)


def load_design(design: DesignLike) -> Design:
    """Load a bundled design by its name, or a TOML file by its path."""
    if isinstance(design, Design):
        return design
    path = design_path(design)
    content = {"name": path.stem} | read_toml(path, "design") | {"folder": path.resolve().parent}
    if "grid" in content or "marks" in content:
        content = _grid_as_items(content, path)
    return Design.parse(content, path)


def design_beside(name: str, folder: Path) -> Design:
    """A design that another file names: a bundled one, or a path that starts in that file's folder."""
    is_path = name not in bundled_designs() and (Path(name).suffix or (folder / name).is_file())
    return load_design(folder / name if is_path else name)


def _grid_as_items(content: dict[str, Any], path: Path) -> dict[str, Any]:
    """A grid is a picture of the item table: the first dimension runs down, the second across."""
    content = dict(content)
    rows = [line.split() for line in str(content.pop("grid", "")).splitlines() if line.strip()]
    marks, categories = content.pop("marks", []), content.get("categories", [])
    listed = content.get("dimensions", [])
    if not all(isinstance(each, list) for each in (marks, categories, listed)):
        raise CatwarpError(f"{path}: categories, marks and dimensions must be lists.")
    levels = [Dimension.parse(each, f"{path}: dimensions").levels for each in listed]
    if len(levels) != 2 or "items" in content or math.prod(map(len, levels)) > MAX_ITEMS:
        raise CatwarpError(f"{path}: a grid needs two dimensions, at most {MAX_ITEMS} cells and no `items`.")
    if [len(row) for row in rows] != [len(levels[1])] * len(levels[0]):
        raise CatwarpError(
            f"{path}: the grid must have {len(levels[0])} rows of {len(levels[1])} cells, with spaces"
            f" between; its rows have {[len(row) for row in rows]}."
        )
    meaning: dict[str, dict[str, str]] = {".": {}}
    meaning |= {str(mark): {"mark": mark} for mark in marks}
    meaning |= {str(category): {"category": category} for category in categories}
    cells = list(itertools.chain(*rows))
    for cell in cells:
        if cell not in meaning:
            raise CatwarpError(f"{path}: {unknown('grid cell', cell, meaning)}")
    places = zip(itertools.product(*levels), cells, strict=True)
    return content | {"items": [{"levels": place} | meaning[cell] for place, cell in places]}


def as_toml(design: Design) -> str:
    """A file that loads to the same design."""
    head = design.model_dump(mode="json", exclude_defaults=True, exclude={"items", "phases", "dimensions"})
    items = [_unusual(item) for item in design.items]
    tables = design.model_dump(mode="json", exclude_none=True, include={"dimensions", "phases"})
    content = {"format": 1} | head | (_items_as_grid(design, items) or {"items": items}) | tables
    return tomli_w.dumps(content, multiline_strings=True)


def _unusual(item: Item) -> dict[str, Any]:
    """What cannot be left to the defaults."""
    needed = {"levels": item.levels, "category": item.category}
    usual = Item.model_validate(needed).model_dump(mode="json") | dict.fromkeys(needed)
    return {key: value for key, value in item.model_dump(mode="json").items() if value != usual[key]}


def _items_as_grid(design: Design, items: list[dict[str, Any]]) -> dict[str, Any] | None:
    levels = [each.levels for each in design.dimensions]
    cells = [item.category or item.mark or "." for item in design.items]
    simple = all(len(item) <= 2 and set(item) <= {"levels", "category", "mark"} for item in items)
    distinct = " " not in "".join(cells) and not set(design.marked) & set(design.categories)
    if len(levels) != 2 or not simple or not distinct or len(levels[0]) * len(levels[1]) != len(items):
        return None
    if [item.levels for item in design.items] != list(itertools.product(*levels)):
        return None
    rows = [" ".join(cells[start : start + len(levels[1])]) + "\n" for start in range(0, len(cells), len(levels[1]))]
    return {"marks": list(design.marked), "grid": "".join(rows)}
