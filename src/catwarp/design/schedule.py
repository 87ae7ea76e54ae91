"""A design's phases, each with the items that it shows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from catwarp.design.items import Item, critical_items
from catwarp.design.phases import Phase
from catwarp.errors import unknown
from catwarp.plumbing.wording import counted

ITEM_GROUPS = ("all", "trained", "untrained")


class Stage(NamedTuple):
    """A phase in its place in the design."""

    number: int  # from 1, as in the column `stage`
    phase: Phase
    pool: np.ndarray  # the items that one shuffle holds

    @property
    def block_length(self) -> int:
        return self.phase.shuffles * len(self.pool)

    @property
    def max_trials(self) -> int:
        return self.phase.blocks * self.block_length

    @property
    def description(self) -> str:
        phase = self.phase
        blocks = f"{counted(phase.blocks, 'block')} of {self.block_length} trials"
        if phase.criterion:
            return f"{phase.kind} until {phase.criterion.description}, in at most {blocks}"
        return f"{phase.kind} in {blocks}"


class Schedule:
    """Here, training is every stage that teaches, and a test is any other."""

    def __init__(self, phases: Sequence[Phase], items: Sequence[Item]) -> None:
        self.stages = [Stage(number, phase, _pool(phase, items)) for number, phase in enumerate(phases, start=1)]
        self.training = [stage for stage in self.stages if stage.phase.teaches]
        last_training = self.training[-1].number if self.training else 0
        self.final_tests = self.stages[last_training:]
        self.interim_tests = [stage for stage in self.stages[:last_training] if not stage.phase.teaches]

    @property
    def has_criterion(self) -> bool:
        return any(stage.phase.criterion for stage in self.stages)

    @property
    def max_training_blocks(self) -> int:
        return sum(stage.phase.blocks for stage in self.training)

    @property
    def max_training_trials(self) -> int:
        return sum(stage.max_trials for stage in self.training)

    @property
    def max_trials(self) -> int:
        return sum(stage.max_trials for stage in self.stages)

    @property
    def description(self) -> str:
        return "; then ".join(stage.description for stage in self.stages)


def items_in(stages: Sequence[Stage]) -> np.ndarray:
    """Each item that these stages show, once."""
    return np.array(sorted({item for stage in stages for item in stage.pool.tolist()}), np.int64)


def _pool(phase: Phase, items: Sequence[Item]) -> np.ndarray:
    """A phase that teaches shows each item as often as its frequency says, and any other shows it once."""
    pool = _named_items(phase.items, items)
    if not pool or not phase.teaches:
        return np.array(pool, np.int64)
    for index in pool:
        if items[index].frequency == 0:
            raise ValueError(f"Item {items[index].name} is in {phase.kind}, so give it a category and frequency.")
    return np.repeat(np.array(pool, np.int64), [items[index].frequency for index in pool])


def _named_items(names: Sequence[str], items: Sequence[Item]) -> list[int]:
    """A name is a mark, an item's own, or one of ITEM_GROUPS. Where they clash, the later of these wins."""
    meaning = {mark: [index] for mark, index in critical_items(items).items()}
    meaning |= {item.name: [index] for index, item in enumerate(items)}
    meaning["trained"] = [index for index, item in enumerate(items) if item.frequency > 0]
    meaning["untrained"] = [index for index, item in enumerate(items) if item.frequency == 0]
    meaning["all"] = list(range(len(items)))
    for name in names:
        if name not in meaning:
            raise ValueError(f"phases items: {unknown('item', name, reversed(meaning))}")
    return sorted({index for name in names for index in meaning[name]})
