"""A mapping file: what another program's columns and values mean. docs/importing.md describes every key."""

import re
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from catwarp.design.names import Name
from catwarp.design.phases import PhaseName
from catwarp.errors import CatwarpError
from catwarp.plumbing.files import PathLike, Paths, as_paths
from catwarp.plumbing.settings import OneOrMore, Settings, read_toml
from catwarp.plumbing.table_reading import SUFFIXES

Texts = Annotated[tuple[str, ...], OneOrMore]
PhaseOrNone = Literal[PhaseName, ""]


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
    phase: dict[str, PhaseOrNone] = {}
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
    phase: PhaseOrNone = ""
    phase_if_filled: dict[PhaseName, str] = {}
    keep: dict[str, Texts] = {}
    columns: Columns = Columns()
    dimensions: dict[str, Texts] = {}
    add_to_levels: dict[str, float] = {}
    values: Values = Values()
    folder: Path = Field(Path(), exclude=True)  # where its paths start

    @model_validator(mode="after")
    def _check(self) -> Self:
        if _how_many(self.columns.participant, self.participant_in_name) != 1:
            raise ValueError("Give one of `participant` under [columns] and `participant_in_name`.")
        if self.participant_in_name and self.participant_in_name.count("{id}") != 1:
            raise ValueError('participant_in_name needs {id} once, as in "sub_{id}_*".')
        if _how_many(self.columns.phase, self.phase, self.phase_if_filled) != 1:
            raise ValueError("Give one of `phase` under [columns], `phase_if_filled` and, for all rows, `phase`.")
        if not (self.columns.response or self.columns.correct):
            raise ValueError("Give `response` or `correct` under [columns].")
        if not self.dimensions and not (self.design and self.columns.item):
            raise ValueError("Give [dimensions]; or a `design`, and `item` under [columns].")
        if self.stimulus_table and not self.columns.item:
            raise ValueError("stimulus_table needs `item` under [columns], to find each row's stimulus.")
        for name in self.add_to_levels:
            if name not in self.dimensions:
                raise ValueError(f"add_to_levels has {name}, which is not under [dimensions].")
        return self

    @property
    def theirs_by_ours(self) -> dict[str, tuple[str, ...]]:
        """Their columns for each of ours."""
        return {ours: theirs for ours, theirs in self.columns if theirs} | self.dimensions

    @property
    def their_columns(self) -> list[str]:
        return [name for theirs in self.theirs_by_ours.values() for name in theirs]

    def participant_of(self, path: Path) -> str:
        pattern = re.escape(self.participant_in_name).replace(r"\{id\}", "(.+?)").replace(r"\*", ".*")
        match = re.fullmatch(pattern, path.stem, re.IGNORECASE)
        if not match:
            raise CatwarpError(
                f"The name of {path} does not match participant_in_name, {self.participant_in_name!r}. Change one."
            )
        return match[1]


def _how_many(*settings: object) -> int:
    return len([setting for setting in settings if setting])


def load_mapping(path: PathLike) -> ImportMapping:
    return ImportMapping.parse(read_toml(Path(path), "mapping") | {"folder": Path(path).resolve().parent}, path)


def original_files(files: Paths, pattern: str = "") -> list[Path]:
    """Each file once: those that are named, and the matching ones in each folder."""
    found: list[Path] = []
    for path in as_paths(files):
        if path.is_dir():
            found += [each for each in sorted(path.rglob("*")) if _is_wanted(each, pattern)]
        else:
            found.append(path)
    if not found:
        raise CatwarpError(
            f"There are no {pattern or '/'.join(SUFFIXES)} files there. Name the files, or set `pattern` in"
            " the mapping."
        )
    return list({path.resolve(): path for path in found}.values())


def _is_wanted(path: Path, pattern: str) -> bool:
    if not path.is_file() or path.name.startswith((".", "~")):
        return False
    return path.match(pattern) if pattern else path.suffix.lower() in SUFFIXES
