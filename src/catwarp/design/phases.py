"""The kinds of phase, and the settings of one. Other code asks a phase what it does, and never which kind it is."""

from typing import Annotated, Any, Literal, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pydantic import Field, model_validator

from catwarp.plumbing.settings import OneOrMore, Settings
from catwarp.plumbing.wording import counted

DEFAULT_CAP = 60  # blocks of a phase with a criterion


class PhaseKind(NamedTuple):
    teaches: bool  # whether feedback follows each response. People and models learn from nothing else
    default_items: str
    default_model_answers: str
    other_spellings: tuple[str, ...]  # that the column `phase` of a lab's table may have


PhaseName = Literal["training", "test"]
PHASE_KINDS: dict[str, PhaseKind] = {
    "training": PhaseKind(
        teaches=True, default_items="trained", default_model_answers="best", other_spellings=("train",)
    ),
    "test": PhaseKind(
        teaches=False, default_items="all", default_model_answers="sampled", other_spellings=("testing",)
    ),
}


def in_teaching_phase(phase_names: ArrayLike) -> np.ndarray:
    """For each cell of a column `phase`, as catwarp spells it: whether that phase teaches."""
    return pd.Index(phase_names).isin([name for name, kind in PHASE_KINDS.items() if kind.teaches])


class Criterion(Settings):
    blocks: Annotated[int, Field(ge=1)] = 1
    accuracy: Annotated[float, Field(gt=0, le=1)] = 1.0
    consecutive: bool = False

    def good_blocks(self, so_far: Any, accuracy: Any) -> Any:
        """How many blocks count, after one more with this accuracy. For one participant, or an array of them."""
        is_good = accuracy >= self.accuracy - 1e-12
        if self.consecutive:
            return np.where(is_good, so_far + 1, 0)
        return np.where(is_good, so_far + 1, so_far)

    @property
    def description(self) -> str:
        blocks = counted(self.blocks, "consecutive block" if self.consecutive else "block")
        if self.accuracy == 1:
            return f"{blocks} without error"
        return f"{blocks} at least {self.accuracy:.0%} correct"


class Phase(Settings):
    kind: PhaseName
    blocks: Annotated[int, Field(ge=1, le=10_000)] = 1  # with a criterion, the cap
    criterion: Criterion | None = None
    items: Annotated[tuple[str, ...], OneOrMore] = ()
    shuffles: Annotated[int, Field(ge=1, le=1000)] = 1
    model_answers: Literal["best", "sampled"] = "sampled"
    rest_every: Annotated[int, Field(ge=0)] = 0
    instructions: Annotated[tuple[str, ...], OneOrMore, Field(max_length=3)] = ()

    @classmethod
    def with_defaults(cls, given: dict[str, Any]) -> dict[str, Any]:
        kind = PHASE_KINDS.get(str(given.get("kind")))
        if kind is None:
            return given  # which validation then refuses
        blocks = 1 if given.get("criterion") is None else DEFAULT_CAP
        return {"items": kind.default_items, "model_answers": kind.default_model_answers, "blocks": blocks} | given

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.criterion and not self.teaches:
            raise ValueError(f"A {self.kind} has no feedback, so it cannot have a criterion. Remove it.")
        if self.criterion and self.criterion.blocks > self.blocks:
            raise ValueError(f"The criterion needs {self.criterion.blocks} blocks. Raise blocks to that or more.")
        return self

    @property
    def teaches(self) -> bool:
        return PHASE_KINDS[self.kind].teaches

    @property
    def models_sample(self) -> bool:
        """Whether a simulated participant samples its response, or else gives its most probable one."""
        return self.model_answers == "sampled"

    def rests_before(self, blocks_done: int) -> bool:
        """Whether a rest screen comes once this many of its blocks are done."""
        return self.rest_every > 0 and blocks_done % self.rest_every == 0
