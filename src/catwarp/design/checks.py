"""What must hold between the parts of a design. Each check raises a ValueError, which pydantic reports."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING

from catwarp.design.columns import COLUMNS
from catwarp.errors import unknown
from catwarp.stimuli import FEATURES

if TYPE_CHECKING:
    from catwarp.design.design import Design

MAX_TRIALS = 50_000
MAX_DISTANCES = 20_000_000  # items × trained items × dimensions: learners tabulate them
RESERVED_NAMES = (*COLUMNS, "size", "file", "row", "model", "n")


def check_design(design: "Design") -> None:
    _check_names(design)
    _check_keys(design)
    if design.items or not design.own_items:
        _check_items(design)
        _check_features(design)
        _check_size(design)


def _check_names(design: "Design") -> None:
    _refuse_repeats("category", design.categories)
    _refuse_repeats("item name", (item.name for item in design.items))
    _refuse_repeats("mark", (item.mark for item in design.items if item.mark))
    _refuse_repeats("dimension", design.dimension_names)
    _refuse_repeats("feature", (dimension.feature for dimension in design.dimensions if dimension.feature))
    for name in design.dimension_names:
        if name.lower() in RESERVED_NAMES or name.startswith("p_"):
            raise ValueError(f"A dimension cannot be called {name!r}: a column has that name. Rename it.")


def _check_keys(design: "Design") -> None:
    _refuse_repeats("key", design.keys)
    if design.keys and len(design.keys) != len(design.categories):
        raise ValueError(f"keys needs one key for each of the {len(design.categories)} categories.")
    for key in design.keys:
        if not re.fullmatch("[a-z0-9]|left|right|up|down", key.lower()):
            raise ValueError(f"{key!r} cannot be a key. Use a to z, a digit, left, right, up or down.")


def _check_items(design: "Design") -> None:
    for key in "dimensions", "items":
        if not getattr(design, key):
            raise ValueError(f"{key} lists 0, but needs at least 1. Add to it.")
    n_dimensions = len(design.dimensions)
    allowed_levels = [set(dimension.levels) for dimension in design.dimensions]
    for item in design.items:
        if len(item.levels) != n_dimensions or (item.coordinates and len(item.coordinates) != n_dimensions):
            raise ValueError(f"Item {item.name} needs one value for each of {design.dimension_names}.")
        for dimension, allowed, level in zip(design.dimensions, allowed_levels, item.levels, strict=True):
            if allowed and level not in allowed:
                valid = [f"{each:g}" for each in dimension.levels]
                raise ValueError(f"Item {item.name}: {unknown(dimension.name, f'{level:g}', valid)}")
        for category in [item.category, *(item.feedback or ())]:
            if category is not None and category not in design.categories:
                raise ValueError(f"Item {item.name}: {unknown('category', category, design.categories)}")
    _refuse_repeats("item with levels", (str(list(item.levels)) for item in design.items))
    without_image = [item for item in design.items if item.image is None]
    if 0 < len(without_image) < len(design.items):
        raise ValueError("Some items have an image and some have none. Give every item one.")


def _check_features(design: "Design") -> None:
    levels_shown = {dimension.feature: len(dimension.levels) for dimension in design.dimensions}
    for feature in FEATURES:
        given = len(getattr(design.stimuli, feature))
        needed = levels_shown.get(feature, 1)
        if given not in (needed, 1):  # with one value, the design still serves for models
            raise ValueError(f"stimuli {feature} has {given} values, but needs {needed}: one a level.")


def _check_size(design: "Design") -> None:
    for stage in design.schedule.stages:
        if not stage.block_length:
            raise ValueError(f"A {stage.phase.kind} phase has no items. Give items a category, or list some.")
    if len(design.items) * len(design.item_set.trained) * len(design.dimensions) > MAX_DISTANCES:
        raise ValueError(f"Items × trained items × dimensions is over {MAX_DISTANCES:,}. Use fewer.")
    if design.schedule.max_trials > MAX_TRIALS:
        raise ValueError(f"A session could pass the limit of {MAX_TRIALS:,} trials. Use fewer blocks.")


def _refuse_repeats(kind: str, names: Iterable[str]) -> None:
    for name, count in Counter(name.casefold() for name in names).items():
        if count > 1:
            raise ValueError(f"The {kind} {name} occurs {count} times. Make each one different.")
