"""A study file and the roster that follows from it. docs/studies.md describes every key."""

import itertools
import re
from functools import cached_property
from pathlib import Path
from typing import Annotated, NamedTuple, Self

import numpy as np
from pydantic import AfterValidator, Field, model_validator

from catwarp.data.quality import ExclusionRules
from catwarp.design.design import Design
from catwarp.design.design_file import design_beside
from catwarp.design.design_parts import ConditionName, Name
from catwarp.design.randomness import LARGEST_SEED, ROSTER, shuffled, uniform
from catwarp.errors import CatwarpError, unknown
from catwarp.plumbing.files import PathLike
from catwarp.plumbing.settings import Settings, read_toml


def _booth_name(name: str) -> str:
    if not re.fullmatch("[A-Za-z0-9]{1,20}", name):
        raise ValueError(
            f"{name!r} cannot be a booth's name. Use up to 20 letters from A to Z or digits, and no spaces."
        )
    return name


Booth = Annotated[str, AfterValidator(_booth_name)]
Orders = Annotated[tuple[tuple[str, ...], ...], Field(min_length=1, max_length=120)]


class Condition(Settings):
    name: ConditionName
    design: str
    keys: Orders = ((),)
    features: Orders = ((),)


class Cell(NamedTuple):
    name: str
    condition: str
    design: Design


class Slot(NamedTuple):
    """A place on the roster. It takes as many participants as it needs to get one good session."""

    booth: str
    number: int
    cell: Cell

    def participant(self, attempt: int) -> str:
        # Without the prefix a spreadsheet would read 1-002 or may-001 as a date.
        return f"P{self.number:03}-{self.booth}" + f"-r{attempt}" * bool(attempt)


def place_and_attempt(participant: str) -> tuple[str, int]:
    """The reverse of `Slot.participant`: the slot's first ID, and how many came before this one."""
    match = re.fullmatch(r"(P\d+-[A-Za-z0-9]+)-r(\d+)", participant)
    return (match[1], int(match[2])) if match else (participant, 0)


class Study(Settings):
    format: int = 1
    name: Name
    seed: Annotated[int, Field(ge=0, le=LARGEST_SEED)]
    participants: Annotated[int, Field(ge=1, le=100_000)]
    booths: Annotated[tuple[Booth, ...], Field(min_length=1, max_length=200)]
    conditions: Annotated[tuple[Condition, ...], Field(min_length=1, max_length=200)]
    data: str = "data"
    exclude: ExclusionRules = ExclusionRules()
    folder: Path = Field(Path(), exclude=True)

    @model_validator(mode="after")
    def _check(self) -> Self:
        for kind, names in ("booth", self.booths), ("condition", [each.name for each in self.conditions]):
            if len({name.casefold() for name in names}) < len(names):
                raise ValueError(f"A {kind} is named twice. Make each name different.")
        cells = sum(len(each.keys) * len(each.features) for each in self.conditions)
        if self.participants % (unit := cells * len(self.booths)):
            raise ValueError(
                f"{self.participants} participants cannot be balanced over {cells} cells in each of"
                f" {len(self.booths)} booths. Use a multiple of {unit}, such as"
                f" {-(-self.participants // unit) * unit}."
            )
        return self

    @cached_property
    def cells(self) -> list[Cell]:
        cells = []
        for each in self.conditions:
            design = design_beside(each.design, self.folder)
            for keys, features in itertools.product(each.keys, each.features):
                name = " ".join([each.name, *("/".join(order).lower() for order in (keys, features) if order)])
                cells.append(Cell(name, each.name, design.counterbalanced(keys, features)))
        if len({cell.name for cell in cells}) < len(cells):
            raise CatwarpError(f"The study {self.name} lists an order of keys or features twice. Remove one.")
        if len({cell.design.identity for cell in cells}) > len({cell.design.name for cell in cells}):
            raise CatwarpError(f"The study {self.name} has two different designs of one name. Rename one.")
        return cells

    def booth(self, name: str) -> str:
        for booth in self.booths:
            if booth.casefold() == name.casefold():
                return booth
        raise CatwarpError(unknown("booth", name, self.booths))

    def roster(self, booth: str) -> list[Slot]:
        """Blocks that each hold every cell once. More participants or booths only add to it."""
        blocks = self.participants // len(self.booths) // len(self.cells)
        stream, start = np.array([self.booths.index(booth)]), np.zeros(1, np.int64)
        order = shuffled(np.arange(len(self.cells)), blocks, self.seed, ROSTER, stream, start)[0]
        return [Slot(booth, number, self.cells[cell]) for number, cell in enumerate(order, start=1)]

    def session_seed(self, slot: Slot, attempt: int) -> int:
        return int(1e9 * uniform(self.seed, self.booths.index(slot.booth), ROSTER, slot.number, attempt + 1))


def load_study(path: PathLike) -> Study:
    path = Path(path)
    return Study.parse({"name": path.stem} | read_toml(path, "study") | {"folder": path.resolve().parent}, path)
