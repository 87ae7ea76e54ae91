"""A design: a table of items with coordinates, and a sequence of phases."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, model_validator

from catwarp.design.columns import COLUMNS
from catwarp.design.design_parts import MAX_ITEMS, Dimension, Item, Name, Phase, Stimuli, Text, Timing
from catwarp.errors import CatwarpError, unknown
from catwarp.plumbing.settings import Settings
from catwarp.stimuli.geometry import FEATURES, Look

MAX_TRIALS = 50_000
MAX_DISTANCES = 20_000_000  # items × trained items × dimensions: learners tabulate them


class Design(Settings):
    """A validated, frozen design. Get one from `load_design`."""

    format: int = 1
    name: Name
    description: str = ""
    source: str = ""
    categories: Annotated[tuple[Name, ...], Field(min_length=2, max_length=26)]
    keys: tuple[str, ...] = ()
    dimensions: Annotated[tuple[Dimension, ...], Field(min_length=1, max_length=50)]
    items: Annotated[tuple[Item, ...], Field(min_length=1, max_length=MAX_ITEMS)]
    phases: Annotated[tuple[Phase, ...], Field(min_length=1, max_length=200)]
    stimuli: Stimuli = Stimuli()
    timing: Timing = Timing()
    text: Text = Text()
    folder: Path = Field(Path(), exclude=True)  # where image paths start

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        _refuse_repeats("category", self.categories)
        _refuse_repeats("item name", (item.name for item in self.items))
        _refuse_repeats("mark", (item.mark for item in self.items if item.mark))
        _refuse_repeats("dimension", self.dimension_names)
        _refuse_repeats("feature", (each.feature for each in self.dimensions if each.feature))
        _refuse_repeats("key", self.keys)
        for name in self.dimension_names:
            if name.lower() in (*COLUMNS, "size", "file", "row", "model", "n") or name.startswith("p_"):
                raise ValueError(f"A dimension cannot be called {name!r}: a column has that name. Rename it.")
        if self.keys and len(self.keys) != len(self.categories):
            raise ValueError(f"keys needs one key for each of the {len(self.categories)} categories.")
        for key in self.keys:
            if not re.fullmatch("[a-z0-9]|left|right|up|down", key.lower()):
                raise ValueError(f"{key!r} cannot be a key. Use a to z, a digit, left, right, up or down.")
        return self

    @model_validator(mode="after")
    def _check_items(self) -> Self:
        allowed = [set(dimension.levels) for dimension in self.dimensions]
        for item in self.items:
            if {len(item.levels), len(item.coordinates or item.levels)} != {len(self.dimensions)}:
                raise ValueError(f"Item {item.name} needs one value for each of {self.dimension_names}.")
            for dimension, levels, level in zip(self.dimensions, allowed, item.levels, strict=True):
                if levels and level not in levels:
                    valid = [f"{each:g}" for each in dimension.levels]
                    raise ValueError(f"Item {item.name}: {unknown(dimension.name, f'{level:g}', valid)}")
            for category in [item.category, *(item.feedback or ())]:
                if category not in (None, *self.categories):
                    raise ValueError(f"Item {item.name}: {unknown('category', category, self.categories)}")
        _refuse_repeats("item with levels", (str(list(item.levels)) for item in self.items))
        if len({item.image is None for item in self.items}) > 1:
            raise ValueError("Some items have an image and some have none. Give every item one.")
        if len(self.items) * len(self.trained) * len(self.dimensions) > MAX_DISTANCES:
            raise ValueError(f"Items × trained items × dimensions is over {MAX_DISTANCES:,}. Use fewer.")
        return self

    @model_validator(mode="after")
    def _check_stimuli_and_phases(self) -> Self:
        shown = {dimension.feature: len(dimension.levels) for dimension in self.dimensions}
        for feature in FEATURES:
            given, needed = len(getattr(self.stimuli, feature)), shown.get(feature, 1)
            if given != needed and given != 1:  # with one value, the design still serves for models
                raise ValueError(f"stimuli {feature} has {given} values, but needs {needed}: one a level.")
        if 3 * self.stimuli.stroke_cm >= min(self.stimuli.square_size):
            raise ValueError("stimuli stroke_cm would fill the smallest square. Make it thinner.")
        if self.most_trials("training") + self.most_trials("test") > MAX_TRIALS:
            raise ValueError(f"A session could pass the limit of {MAX_TRIALS:,} trials. Use fewer blocks.")
        return self

    @cached_property
    def dimension_names(self) -> list[str]:
        return [dimension.name for dimension in self.dimensions]

    @cached_property
    def item_names(self) -> np.ndarray:
        return np.array([item.name for item in self.items], dtype=object)

    def category_names(self, indices: np.ndarray) -> np.ndarray:
        """An empty text for -1, which is none."""
        return np.array([*self.categories, ""], dtype=object)[indices]

    def level_columns(self, items: Any = slice(None)) -> dict[str, Any]:
        """The levels of these items, by the name of each dimension."""
        return dict(zip(self.dimension_names, self.levels[items].T, strict=True))

    @cached_property
    def response_keys(self) -> tuple[str, ...]:
        """Unless set: the categories' own names if these are keys, or else A, B, C, …"""
        own = all(re.fullmatch("[A-Za-z0-9]", category) for category in self.categories)
        default = self.categories if own else "abcdefghijklmnopqrstuvwxyz"[: len(self.categories)]
        return tuple(key.lower() for key in self.keys or default)

    @cached_property
    def feedback_texts(self) -> dict[str, list[str]]:
        """For each category: what is shown after a wrong answer, and after a right one."""
        texts = self.text.wrong, self.text.correct
        return {name: [text.replace("{category}", name) for text in texts] for name in self.categories}

    @cached_property
    def levels(self) -> np.ndarray:
        """(item, dimension); integers if they all are."""
        levels = np.array([item.levels for item in self.items])
        return levels.astype(int) if np.all(levels == levels.round()) else levels

    @cached_property
    def coordinates(self) -> np.ndarray:
        """(item, dimension): where models see each item."""
        scales = [dict(zip(each.levels, each.coordinates, strict=True)) for each in self.dimensions]
        return np.array(
            [
                item.coordinates or [scale.get(x, x) for scale, x in zip(scales, item.levels, strict=True)]
                for item in self.items
            ],
            dtype=float,
        )

    @cached_property
    def item_categories(self) -> np.ndarray:
        """The index of each item's category; -1 if it has none."""
        return np.array([self.categories.index(i.category) if i.category else -1 for i in self.items])

    @cached_property
    def marked(self) -> dict[str, int]:
        """The critical items, by their marks."""
        return dict(sorted((item.mark, index) for index, item in enumerate(self.items) if item.mark))

    @cached_property
    def feedback_chances(self) -> np.ndarray | None:
        """(item, category), or None if feedback is always the item's category."""
        if not any(item.feedback for item in self.items):
            return None
        chances = [item.feedback or {item.category or "": 1.0} for item in self.items]
        return np.array([[each.get(category, 0.0) for category in self.categories] for each in chances])

    @cached_property
    def pools(self) -> list[np.ndarray]:
        """For each phase, the items that one shuffle holds."""
        return [self._pool(phase) for phase in self.phases]

    @cached_property
    def trained(self) -> np.ndarray:
        """The items that some training phase shows."""
        pools = [pool for pool, phase in zip(self.pools, self.phases, strict=True) if phase.kind == "training"]
        return np.unique(np.concatenate([np.empty(0, np.int64), *pools]))

    @property
    def finally_tested(self) -> list[int]:
        """The items of the tests that follow all training."""
        last_training = max((n for n, phase in enumerate(self.phases) if phase.kind == "training"), default=-1)
        return [item for pool in self.pools[last_training + 1 :] for item in pool]

    def _pool(self, phase: Phase) -> np.ndarray:
        frequency = np.array([item.frequency for item in self.items])
        choices: dict[str, Any] = {mark: [index] for mark, index in self.marked.items()}
        choices |= {item.name: [index] for index, item in enumerate(self.items)}
        choices |= {"trained": np.flatnonzero(frequency), "untrained": np.flatnonzero(frequency == 0)}
        choices["all"] = range(len(self.items))
        for name in phase.items:
            if name not in choices:
                raise ValueError(f"phases items: {unknown('item', name, reversed(choices))}")
        pool = np.unique([index for name in phase.items for index in choices[name]]).astype(np.int64)
        if not len(pool):
            raise ValueError(f"A {phase.kind} phase has no items. Give items a category, or list some.")
        if phase.kind == "test":
            return pool
        for index in pool[frequency[pool] == 0]:
            raise ValueError(f"Item {self.items[index].name} is in training, so give it a category and frequency.")
        return np.repeat(pool, frequency[pool])

    @property
    def has_criterion(self) -> bool:
        return any(phase.criterion for phase in self.phases)

    @property
    def most_training_blocks(self) -> int:
        return sum(phase.blocks for phase in self.phases if phase.kind == "training")

    def most_trials(self, kind: str) -> int:
        phases = zip(self.phases, self.pools, strict=True)
        return sum(phase.blocks * phase.shuffles * len(pool) for phase, pool in phases if phase.kind == kind)

    def stimulus(self, item: int) -> Look | Path:
        if image := self.items[item].image:
            if not (self.folder / image).is_file():
                raise CatwarpError(f"There is no image {self.folder / image}. Paths start at the design file.")
            return self.folder / image
        look = {feature: getattr(self.stimuli, feature)[0] for feature in FEATURES}
        for dimension, level in zip(self.dimensions, self.items[item].levels, strict=True):
            values = getattr(self.stimuli, dimension.feature or "", ())
            if not dimension.feature or not dimension.levels or len(values) != len(dimension.levels):
                raise CatwarpError(
                    f"{self.name} does not say how to draw {dimension.name}. Give it levels, a feature and "
                    "that feature's values under [stimuli], or give every item an image."
                )
            look[dimension.feature] = values[dimension.levels.index(level)]
        return Look(**look, stroke=self.stimuli.stroke_cm)

    @property
    def largest_cm(self) -> float:
        return self.stimuli.image_size_cm if self.items[0].image else max(self.stimuli.square_size)

    def changed(self, **settings: Any) -> "Design":
        """A validated copy with some top-level keys replaced."""
        return Design.parse(self.model_dump() | {"folder": self.folder} | settings, self.name)

    def counterbalanced(self, keys: Sequence[str] = (), features: Sequence[str] = ()) -> "Design":
        """The same structure with other response keys, or with other features showing its dimensions."""
        dimensions = [dimension.model_dump() for dimension in self.dimensions]
        own = [dimension.feature or "none" for dimension in self.dimensions]
        if features and sorted(features) != sorted(own):
            raise CatwarpError(f"The features {', '.join(features)} must be {', '.join(own)} in some order.")
        for dimension, feature in zip(dimensions, features, strict=False):
            if dimension["name"] in FEATURES and dimension["name"] != feature:
                raise CatwarpError(
                    f"The column {dimension['name']} would then hold {feature}. Copy {self.name} and give "
                    "its dimensions neutral names, each with a `feature`."
                )
            dimension["feature"] = feature
        return self.changed(keys=keys or self.keys, dimensions=dimensions)

    @cached_property
    def structure(self) -> str:
        """A digest of what an analysis relies on. Keys, looks, timing and wording are not part of it."""
        phases = [phase.model_dump(exclude={"instructions", "rest_every"}) for phase in self.phases]
        items = [item.model_dump(exclude={"image"}) for item in self.items]
        parts = [self.categories, self.dimension_names, self.coordinates.tolist(), items, phases]
        return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()

    @property
    def identity(self) -> tuple[str, str]:
        return self.name, self.structure

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Design) and self.model_dump() == other.model_dump()

    def __hash__(self) -> int:
        return hash(self.structure)

    def __repr__(self) -> str:
        return f"<Design {self.name}: {len(self.items)} items, {len(self.phases)} phases>"


def _refuse_repeats(kind: str, names: Iterable[str]) -> None:
    for name, count in Counter(name.casefold() for name in names).items():
        if count > 1:
            raise ValueError(f"The {kind} {name} occurs {count} times. Make each one different.")
