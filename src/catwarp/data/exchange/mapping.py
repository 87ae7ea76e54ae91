"""A mapping file: what another program's columns and values mean. docs/importing.md describes every key."""

import re
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from catwarp.data.sources import Paths, as_paths
from catwarp.design.design_parts import Name, OneOrMore
from catwarp.errors import CatwarpError
from catwarp.plumbing.settings import Settings
from catwarp.plumbing.tables import SUFFIXES

Texts = Annotated[tuple[str, ...], OneOrMore]


class Columns(Settings):
    """Each names their column; or several, of which each row fills one."""

    participant: Texts = ()
    condition: Texts = ()
    phase: Texts = ()
    block: Texts = ()
    trial: Texts = ()
    item: Texts = ()
    category: Texts = ()
    response: Texts = ()
    correct: Texts = ()
    feedback: Texts = ()
    rt: Texts = ()


class Values(Settings):
    """Their value = ours. An empty text is none, and "*" stands for every other value."""

    condition: dict[str, str] = {}
    phase: dict[str, Literal["training", "test", ""]] = {}
    category: dict[str, str] = {}
    response: dict[str, str] = {}
    correct: dict[str, str] = {}
    feedback: dict[str, str] = {}


class ImportMapping(Settings):
    format: int = 1
    source: Name
    design: str = ""
    name: Name = "imported"
    pattern: str = ""
    encoding: str = "utf-8-sig"
    header: tuple[str, ...] = ()
    participant_in_name: str = ""
    stimulus_table: str = ""
    rt_unit: Literal["s", "ms"] = "s"
    phase: Literal["training", "test", ""] = ""
    phase_if_filled: dict[Literal["training", "test"], str] = {}
    keep: dict[str, Texts] = {}
    columns: Columns = Columns()
    dimensions: dict[str, Texts] = {}
    add_to_levels: dict[str, float] = {}
    values: Values = Values()
    folder: Path = Field(Path(), exclude=True)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if bool(self.columns.participant) == bool(self.participant_in_name):
            raise ValueError("Give one of `participant` under [columns] and `participant_in_name`.")
        if self.participant_in_name and self.participant_in_name.count("{id}") != 1:
            raise ValueError('participant_in_name needs {id} once, as in "sub_{id}_*".')
        if bool(self.columns.phase) + bool(self.phase) + bool(self.phase_if_filled) != 1:
            raise ValueError("Give one of `phase` under [columns], `phase_if_filled` and, for all rows, `phase`.")
        if not (self.columns.response or self.columns.correct):
            raise ValueError("Give `response` or `correct` under [columns].")
        if not self.dimensions and not (self.design and self.columns.item):
            raise ValueError("Give [dimensions]; or a `design`, and `item` under [columns].")
        if self.stimulus_table and not self.columns.item:
            raise ValueError("stimulus_table needs `item` under [columns], to find each row's stimulus.")
        for name in self.add_to_levels.keys() - self.dimensions.keys():
            raise ValueError(f"add_to_levels has {name}, which is not under [dimensions].")
        return self

    @property
    def sources(self) -> dict[str, tuple[str, ...]]:
        """Their columns, by our name."""
        return {name: theirs for name, theirs in self.columns if theirs} | self.dimensions

    def participant_of(self, path: Path) -> str:
        pattern = re.escape(self.participant_in_name).replace(r"\{id\}", "(.+?)").replace(r"\*", ".*")
        if not (match := re.fullmatch(pattern, path.stem, re.IGNORECASE)):
            raise CatwarpError(
                f"The name of {path} does not match participant_in_name, {self.participant_in_name!r}. Change one."
            )
        return match[1]


def original_files(files: Paths, pattern: str = "") -> list[Path]:
    found: list[Path] = []
    for path in as_paths(files):
        inside = sorted(each for each in path.rglob("*") if each.is_file() and each.name[0] not in ".~")
        found += (
            [each for each in inside if (each.match(pattern) if pattern else each.suffix.lower() in SUFFIXES)]
            if path.is_dir()
            else [path]
        )
    if not found:
        raise CatwarpError(
            f"There are no {pattern or '/'.join(SUFFIXES)} files there. Name the files, or set `pattern` in"
            " the mapping."
        )
    return list({each.resolve(): each for each in found}.values())
