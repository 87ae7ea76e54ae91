"""A study file and the roster that follows from it. docs/reference/study-file.md describes every key."""

import math
import re
import secrets
from functools import cached_property
from pathlib import Path
from string import ascii_uppercase
from typing import Annotated, Literal, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from catwarp.design.design import Design
from catwarp.design.design_file import TEMPLATES, bundled_designs
from catwarp.design.names import BoothName, Name, refuse_repeats
from catwarp.design.randomness import MAX_SEED, ROSTER, TASK_ITEMS, seed_of_task, shuffled, uniform
from catwarp.design.study.cells import Cell, Task, cells_of
from catwarp.design.study.conditions import Condition, check_conditions, factors_of, groups_of
from catwarp.design.study.online import ONLINE_BOOTH, OnlineSettings
from catwarp.design.study.sessions import Sessions
from catwarp.design.study.task_orders import Ordering, TaskOrder, task_orders
from catwarp.errors import CatwarpError, unknown
from catwarp.files.disk import PathLike, write_new
from catwarp.files.settings import OneOrMore, Seconds, Settings, Share, added, kind_of_file, read_toml

Memory = Literal["carry on", "afresh"]


class ExclusionRules(Settings):
    """A rule that is left out excludes nobody."""

    missed_criterion: bool = False
    """Whether to exclude those who never reached the criterion."""
    fast_rt: Seconds = 0.15
    """A response is too fast if it takes fewer seconds than this."""
    fast_share: Share | None = None
    """Excludes those with more than this share of responses that are too fast."""
    one_key_share: Annotated[float, Field(gt=0.5, le=1)] | None = None
    """Excludes those who gave one answer on at least this share of training, or of the test."""
    timed_out_share: Share | None = added(None)
    """Excludes those who missed the deadline on more than this share of choices."""
    failed_comprehension: bool = added(False)
    """Whether to exclude those who failed a comprehension check and went on. Those whom it stopped always are."""
    failed_attention_checks: Annotated[int, Field(ge=1, strict=True)] | None = added(None)
    """Excludes those who failed at least this many attention checks."""


class Slot(NamedTuple):
    """A place on the roster. It takes as many participants as it needs to get a good one."""

    booth: str
    number: int
    cell: Cell

    def participant(self, attempt: int) -> str:
        first = f"P{self.number:03}-{self.booth}"  # without the P, a spreadsheet would read 001-may as a date
        return f"{first}-r{attempt}" if attempt else first


def file_stem(participant: str, position: int = 1) -> str:
    """The name of a task's files, without their endings."""
    return f"participant-{participant}" if position == 1 else f"participant-{participant}.task{position}"


def slot_and_attempt(participant: str) -> tuple[str, int]:
    """The reverse of `Slot.participant`: the slot's first ID, and how many came before this one."""
    if match := re.fullmatch(r"(P\d+-[A-Za-z0-9]+)-r(\d+)", participant):
        return match[1], int(match[2])
    return participant, 0


class Study(Settings):
    format: int = 1
    """The version of this file's format."""
    name: Name
    """The study's name. By default it is the file's."""
    seed: Annotated[int, Field(ge=0, le=MAX_SEED)]
    """Any number, which fixes the order of the cells. Each session draws a secret seed of its own for its trials."""
    participants: Annotated[int, Field(ge=1, le=100_000)]
    """How many usable people you want. It must be a multiple of the number of booths times the number of cells."""
    booths: Annotated[tuple[BoothName, ...], Field(min_length=1, max_length=200)] = (ONLINE_BOOTH,)
    """A name of letters and digits for each computer. A study that runs only online needs none."""
    conditions: Annotated[tuple[Condition, ...], Field(min_length=1, max_length=200)]
    """The versions of the experiment."""
    within: Annotated[tuple[str, ...], OneOrMore] = added(())
    """The factors that vary within a person, who then sits every condition that has their levels of the other factors.
    In a study without factors, `["condition"]` makes everyone sit every condition."""
    order: Ordering = added("latin square")
    """Which orders of a person's tasks are used. A balanced Latin square has as many as there are tasks, or twice as
    many for an odd number."""
    sessions: Sessions = added(Sessions())
    """How often each person comes, and the days in between."""
    fresh_items: bool = added(False)
    """Whether each task draws its items and shuffles its words anew. Otherwise a person keeps theirs in all tasks."""
    memory: Memory = added("carry on")
    """Whether a model begins a task with its memory of the person's latest task that had the same kind of stimuli and
    the same categories."""
    data: str = "data"
    """The folder for the sessions, beside the study file. The booth `north` saves into `data/north`."""
    exclude: ExclusionRules = ExclusionRules()
    """The rules by which participants are excluded and replaced."""
    online: OnlineSettings = added(OnlineSettings())
    """The settings for running in browsers."""
    folder: Path = Field(Path(), exclude=True)  # where its paths start

    @model_validator(mode="after")
    def _check(self) -> Self:
        refuse_repeats("booth", self.booths)
        check_conditions(self.conditions, self.within)
        if not self.within and (self.order != "latin square" or self.fresh_items or self.memory != "carry on"):
            raise ValueError(
                "`order`, `fresh_items` and `memory` are for people who sit several conditions. Say under `within`"
                " which factors vary within a person."
            )
        if self.online.failed_attention_link and not self.exclude.failed_attention_checks:
            raise ValueError(
                "Nobody would get the failed_attention_link. Under [exclude], say how many failed_attention_checks it"
                " takes."
            )
        for key in "later_completion_links", "later_completion_codes":
            if len(getattr(self.online, key)) not in (0, self.sessions.count - 1):
                raise ValueError(f"{key} must list one for each session after the first, so {self.sessions.count - 1}.")
        cells = sum(
            len(group[0].keys) * len(group[0].features) * len(self._orders_in(group)) for group in self.groups.values()
        )
        one_round = cells * len(self.booths)
        if self.participants % one_round:
            raise ValueError(
                f"{self.participants} participants cannot be balanced over {cells} cells in each of"
                f" {len(self.booths)} booths. Use a multiple of {one_round}, such as"
                f" {math.ceil(self.participants / one_round) * one_round}."
            )
        return self

    @property
    def data_folder(self) -> Path:
        return self.folder / self.data

    @property
    def factors(self) -> dict[str, tuple[str, ...]]:
        """Each factor's levels, in the order in which the conditions first name them."""
        return factors_of(self.conditions)

    @property
    def groups(self) -> dict[str, list[Condition]]:
        """The conditions that one person sits, by the name of each group of people."""
        return groups_of(self.conditions, self.within)

    def _orders_in(self, group: list[Condition]) -> dict[str, TaskOrder]:
        """A group's orders of tasks, by their names. A letter stands for the same levels in every group."""
        as_first_listed = list(dict.fromkeys(condition.levels(self.within) for condition in self.conditions))
        letters = {each.name: ascii_uppercase[as_first_listed.index(each.levels(self.within))] for each in group}
        if self.order != "as listed":
            group = sorted(group, key=lambda condition: letters[condition.name])
        orders = task_orders(group, self.order, self.sessions.count)
        return {"".join(letters[each.name] for _, each in order if len(group) > 1): order for order in orders}

    @cached_property
    def cells(self) -> list[Cell]:
        cells = []
        for name, group in self.groups.items():
            cells += cells_of(name, group, self._orders_in(group), self.folder, self.fresh_items)
        designs = [task.design for cell in cells for task in cell.tasks]
        if len({cell.name for cell in cells}) < len(cells):
            raise CatwarpError(f"The study {self.name} lists an order of keys or features twice. Remove one.")
        n_checks = max(sum(phase.attention_checks for phase in design.phases) for design in designs)
        if (self.exclude.failed_attention_checks or 0) > n_checks:
            raise CatwarpError(
                f"Nobody in {self.name} could fail {self.exclude.failed_attention_checks} attention checks, because its"
                f" designs have at most {n_checks}. Lower failed_attention_checks, or add attention_checks to a phase."
            )
        if len({(design.name, design.structure) for design in designs}) > len({design.name for design in designs}):
            raise CatwarpError(f"The study {self.name} has two different designs of one name. Rename one.")
        return cells

    @property
    def designs(self) -> list[Design]:
        """Each design that anyone meets, once for each order of its keys and features."""
        return list({id(task.design): task.design for cell in self.cells for task in cell.tasks}.values())

    def seed_for(self, task: Task, first_seed: int) -> int:
        """The seed of a task, for someone whose first task had this one."""
        return seed_of_task(first_seed, TASK_ITEMS, task.position) if self.fresh_items else first_seed

    def booth(self, name: str) -> str:
        """The booth that has this name in any letter case."""
        for booth in self.booths:
            if booth.casefold() == name.casefold():
                return booth
        raise CatwarpError(unknown("booth", name, self.booths))

    def roster(self, booth: str) -> list[Slot]:
        """A booth's slots, in rounds that each hold every cell once. More participants or booths only add to it."""
        rounds = self.participants // len(self.booths) // len(self.cells)
        booth_number = np.array([self.booths.index(booth)])
        (order,) = shuffled(np.arange(len(self.cells)), rounds, self.seed, ROSTER, booth_number, np.array([0]))
        return [Slot(booth, number, self.cells[cell]) for number, cell in enumerate(order, start=1)]

    def derived_seed(self, slot: Slot, attempt: int) -> int:
        """The seed of a session that catwarp 0.1 or 0.2 began. Later ones have secret seeds."""
        return int(1e9 * uniform(self.seed, self.booths.index(slot.booth), ROSTER, slot.number, attempt + 1))


def is_study_file(name: str) -> bool:
    """Whether this argument names a study file, and not a design."""
    return name not in bundled_designs() and Path(name).is_file() and kind_of_file(Path(name)) == "study"


def load_study(path: PathLike) -> Study:
    path = Path(path)
    return Study.parse({"name": path.stem} | read_toml(path, "study") | {"folder": path.resolve().parent}, path)


def new_study(path: PathLike) -> Path:
    """Write a commented study file to edit, with a fresh seed.

    Args:
        path: The file to write. It must not exist yet, and the study takes its name from it.

    Returns:
        That path.

    Example:
        >>> catwarp.new_study("study.toml").name
        'study.toml'
    """
    return write_new(path, _with_fresh_seed(TEMPLATES / "study.toml"))


def copy_example_study(folder: PathLike) -> Path:
    """Write a whole study to try and to edit: consent, questions, checks, training, a test, a bonus and a debriefing.

    Args:
        folder: Where to put its `study.toml` and `design.toml`, neither of which may exist yet.

    Returns:
        The path of the study file.

    Example:
        >>> catwarp.copy_example_study("example").name
        'study.toml'
    """
    study = Path(folder, "study.toml")
    if study.exists():
        raise CatwarpError(f"{study} exists, and is left as it is. Choose another folder.")
    write_new(study.with_name("design.toml"), (TEMPLATES / "example" / "design.toml").read_text("utf-8"))
    return write_new(study, _with_fresh_seed(TEMPLATES / "example" / "study.toml"))


def _with_fresh_seed(template: Path) -> str:
    return template.read_text("utf-8").replace("seed = 1 ", f"seed = {secrets.randbelow(10**6)} ")
