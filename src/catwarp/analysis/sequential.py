"""Whether a response in the test depends on the one before it.

A learner that keeps a hypothesis from trial to trial errs in the same direction on successive items, above all
on similar ones. GCM-γ has no such memory. A habit of repeating keys would show on distant items as much.
"""

import numpy as np
import pandas as pd

from catwarp.analysis.groups import Group, groups_of
from catwarp.analysis.statistics import mean_of_known
from catwarp.data.dataset import DataLike, read_data
from catwarp.data.trial_table import TrialSequence
from catwarp.design.design_file import DesignLike
from catwarp.design.randomness import checked_seed
from catwarp.plumbing.files import PathLike

LONGEST_BLOCK = 1024
CAPTION = (
    "Sequential dependence in the final test: how much more two responses deviate alike from the group's grid"
    " when they are successive than when they are not, as a correlation. Near pairs are the closest quarter."
    " It is 0 for a model without trial-to-trial memory, if the order was shuffled."
)


def sequential_dependence(
    data: DataLike, *, design: DesignLike | None = None, study: PathLike | None = None, seed: int = 0
) -> pd.DataFrame:
    """For near and far pairs of items, the excess correlation of successive responses, with a 95% interval."""
    data = read_data(data, design, study=study)
    data.require_responses()
    groups = groups_of(data.sequences, {}, checked_seed(seed))
    return pd.concat([dependence(group).assign(**group.key) for group in groups], ignore_index=True)


def dependence(group: Group) -> pd.DataFrame:
    expected = mean_of_known(group.grids)
    excess = np.array([_excess(*each, expected) for each in zip(group.sequences, group.choices, strict=True)])
    variance = mean_of_known(1 - np.sum(expected**2, axis=1))
    excess = np.column_stack([excess, excess[:, 0] - excess[:, 1]]) / (variance if variance > 0 else np.nan)
    columns = dict(zip(("dependence", "low", "high"), group.estimate(excess), strict=True))
    return pd.DataFrame({"pairs": ["near", "far", "near minus far"]} | columns)


def _excess(sequence: TrialSequence, choices: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """Over near and far pairs: the mean product of residuals when successive, minus that of all in the block."""
    total, pairs = np.zeros(2), np.zeros(2)
    answered = sequence.final_test & (sequence.responses >= 0)
    for block in np.unique(sequence.blocks[answered]):
        trials = np.flatnonzero(answered & (sequence.blocks == block))[:LONGEST_BLOCK]
        items = sequence.items[trials]
        residuals, points = choices[trials] - expected[items], sequence.design.coordinates[items]
        products, distances = residuals @ residuals.T, np.abs(points[:, None] - points).sum(axis=2).round(9)
        different, successive = items[:, None] != items, trials[:, None] + 1 == trials
        if different.any():
            near = distances <= np.quantile(distances[different], 0.25)
            for side, kind in enumerate([different & near, different & ~near]):
                if count := np.sum(kind & successive):
                    total[side] += products[kind & successive].sum() - count * products[kind].mean()
                    pairs[side] += count
    return total / np.where(pairs, pairs, np.nan)
