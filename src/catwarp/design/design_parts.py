"""The tables of a design file. docs/designs.md describes every key."""

import re
import unicodedata
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from catwarp.errors import unknown
from catwarp.plumbing.settings import Settings, in_proper_case
from catwarp.plumbing.tables import MISSING, NO_NAME
from catwarp.stimuli.geometry import FEATURES

MAX_ITEMS = 4096
USUAL_CAP = 60  # blocks of training with a criterion


def _checked_name(name: str, reserved: frozenset[str]) -> str:
    if name.casefold() in reserved:
        raise ValueError(f"{name!r} cannot be a name, because in a table it means an empty cell. Choose another.")
    letters = "".join(each for each in name if unicodedata.category(each)[0] != "M")  # vowel signs, accents
    if not re.fullmatch(r"\w(?:[\w .+-]{0,78}[\w+-])?", letters):
        raise ValueError(f"{name!r} cannot be a name. Use up to 80 letters, digits, spaces and _ . + -")
    return name


def _plain_name(name: str) -> str:
    return _checked_name(name, MISSING)


def _condition_name(name: str) -> str:
    return _checked_name(name, NO_NAME)


def _column_name(name: str) -> str:
    if not re.fullmatch("[A-Za-z][A-Za-z0-9_]{0,39}", name):
        raise ValueError(f"{name!r} cannot head a column. Use a letter from A to Z, then up to 39 more, digits or _")
    return name


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


Name = Annotated[str, AfterValidator(_plain_name)]
ConditionName = Annotated[str, AfterValidator(_condition_name)]
Share = Annotated[float, Field(ge=0, le=1)]
Seconds = Annotated[float, Field(ge=0, le=60)]
Centimetres = Annotated[float, Field(gt=0, le=200)]
Coordinate = Annotated[float, Field(ge=-1e6, le=1e6)]
OneOrMore = BeforeValidator(_listed)


class Dimension(Settings):
    name: Annotated[str, AfterValidator(_column_name)]
    levels: tuple[Coordinate, ...] = ()  # none: continuous
    coordinates: tuple[Coordinate, ...] = ()
    feature: str | None = None

    @classmethod
    def spell_out(cls, given: dict[str, Any]) -> dict[str, Any]:
        levels, defaults = given.get("levels", ()), dict[str, Any]()
        if isinstance(levels, int | str) and str(levels).isdecimal():
            levels = int(levels)
            if not 1 <= levels <= MAX_ITEMS:
                raise ValueError(f"levels is {levels}, but must be from 1 to {MAX_ITEMS}.")
            given = given | {"levels": list(range(1, levels + 1))}
            defaults["coordinates"] = [level / levels for level in given["levels"]]
        else:
            defaults["coordinates"] = levels
        if given.get("name") in FEATURES:
            defaults["feature"] = given["name"]
        if isinstance(given.get("feature"), str):
            given = given | {"feature": in_proper_case(given["feature"], FEATURES)}
        return defaults | given

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len(set(self.levels)) < len(self.levels):
            raise ValueError(f"{self.name} lists a level twice. Remove one.")
        if len(self.coordinates) != len(self.levels):
            raise ValueError(f"{self.name} has {len(self.levels)} levels. Give one coordinate for each.")
        if self.feature not in (None, *FEATURES):
            raise ValueError(unknown("feature", self.feature, FEATURES))
        return self


class Item(Settings):
    levels: tuple[Coordinate, ...]
    name: Name = ""
    category: Name | None = None
    frequency: Annotated[int, Field(ge=0, le=1000)] = 0
    feedback: dict[str, Share] | None = None
    coordinates: tuple[Coordinate, ...] | None = None
    image: str | None = None
    mark: Name | None = None

    @classmethod
    def spell_out(cls, given: dict[str, Any]) -> dict[str, Any]:
        if not isinstance(given.get("levels"), list | tuple):
            return given
        # The prefix keeps a spreadsheet from reading the name as a number or a date.
        name = "s" + "_".join(str(level).removesuffix(".0") for level in given["levels"])
        return {"name": name[:80], "frequency": int(given.get("category") is not None)} | given

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.frequency or self.feedback) and self.category is None:
            raise ValueError(f"{self.name} has a frequency or feedback but no category. Give it one.")
        if self.feedback is not None and abs(sum(self.feedback.values()) - 1) > 1e-6:
            raise ValueError(f"The feedback chances of {self.name} must sum to 1.")
        return self


class Stimuli(Settings):
    """A feature has one value, or one for each level of the dimension that it shows."""

    square_size: Annotated[tuple[Centimetres, ...], OneOrMore] = (5.0,)
    line_position: Annotated[tuple[Share, ...], OneOrMore] = (0.5,)
    line_length: Annotated[tuple[Share, ...], OneOrMore] = (1.0,)
    shade: Annotated[tuple[Share, ...], OneOrMore] = (0.0,)
    stroke_cm: Centimetres = 0.05
    image_size_cm: Centimetres = 7.5


class Criterion(Settings):
    blocks: Annotated[int, Field(ge=1)] = 1
    accuracy: Annotated[float, Field(gt=0, le=1)] = 1.0
    consecutive: bool = False


class Phase(Settings):
    kind: Literal["training", "test"]
    blocks: Annotated[int, Field(ge=1, le=10_000)] = 1  # with a criterion, the cap
    criterion: Criterion | None = None
    items: Annotated[tuple[str, ...], OneOrMore] = ()
    shuffles: Annotated[int, Field(ge=1, le=1000)] = 1
    model_answers: Literal["best", "sampled"] = "sampled"
    rest_every: Annotated[int, Field(ge=0)] = 0
    instructions: Annotated[tuple[str, ...], OneOrMore, Field(max_length=3)] = ()

    @classmethod
    def spell_out(cls, given: dict[str, Any]) -> dict[str, Any]:
        if given.get("kind") != "training":
            return {"items": "all"} | given
        blocks = 1 if given.get("criterion") is None else USUAL_CAP
        return {"items": "trained", "model_answers": "best", "blocks": blocks} | given

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.criterion and self.kind == "test":
            raise ValueError("A test has no feedback, so it cannot have a criterion. Remove it.")
        if self.criterion and self.criterion.blocks > self.blocks:
            raise ValueError(f"The criterion needs {self.criterion.blocks} blocks. Raise blocks to that or more.")
        return self


class Timing(Settings):
    feedback: Seconds = 1.0
    blank: Seconds = 0.5


class Text(Settings):
    """Everything that participants read, apart from each phase's instructions."""

    font: str = "DejaVu Sans"
    direction: Literal["LTR", "RTL", "Arabic"] = "LTR"
    consent: str = ""
    agree: str = "Press Y to agree, or N to decline."
    go_on: str = "Press the space bar to go on."
    key_for_category: str = "{key} for category {category}"
    key_check: str = "Press the key for category {category}: {key}"
    correct: str = "Correct"
    wrong: str = "Wrong. It was category {category}."
    rest: str = "Take a short rest."
    strategy: str = ""
    finish_typing: str = "Press Ctrl and Enter together when you have finished."
    thanks: str = "Thank you. The experiment is over."
