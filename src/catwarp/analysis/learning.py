"""How a group learned, beside the models."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from catwarp.analysis.bootstrap import Estimate
from catwarp.analysis.groups import Group, GroupInfo
from catwarp.analysis.statistics import mean_of_known
from catwarp.plumbing.named_tables import NamedTable, labelled


@dataclass(frozen=True)
class Learning:
    group: GroupInfo
    people: Estimate  # of the proportion correct in each block
    models: dict[str, np.ndarray]
    training_blocks: np.ndarray  # of each participant
    blocks_to_criterion: pd.DataFrame | None  # None without a criterion

    def tables(self) -> Iterator[NamedTable]:
        blocks = np.arange(len(self.people.mean)) + 1
        curves = {
            "block": blocks,
            "still_training": np.sum(self.training_blocks[:, None] >= blocks, axis=0),
            "correct": self.people.mean,
            "low": self.people.low,
            "high": self.people.high,
        }
        yield "learning_curves", labelled(pd.DataFrame(curves | self.models), **self.group.columns)
        if self.blocks_to_criterion is not None:
            yield "blocks_to_criterion", labelled(self.blocks_to_criterion, **self.group.columns)


def learning(group: Group) -> Learning | None:
    """None if nobody had any training."""
    if not group.training_blocks.any():
        return None
    return Learning(
        group=group.info,
        people=group.bootstrap.estimate(group.learning_curves),
        models={name: mean_of_known(group.curves(p)) for name, p in group.predictions.items()},
        training_blocks=group.training_blocks,
        blocks_to_criterion=_blocks_to_criterion(group) if group.design.schedule.has_criterion else None,
    )


def _blocks_to_criterion(group: Group) -> pd.DataFrame:
    taken = pd.Series(group.training_blocks[group.reached_criterion == 1], dtype=float)
    row = {
        "participants": group.info.size,
        "reached": len(taken),
        "missed": int(np.sum(group.reached_criterion == 0)),
        "mean": taken.mean(),
        "median": taken.median(),
        "fewest": taken.min(),
        "most": taken.max(),
    }
    return pd.DataFrame([row])
