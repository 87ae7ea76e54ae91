"""Participants who can be averaged: one design, one source, one condition."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from catwarp.analysis.statistics import bootstrap_weights, interval, mean_of_known, resampled_means
from catwarp.data.quality import reached_criterion, training_blocks
from catwarp.data.trial_table import TrialSequence
from catwarp.models.model import Model
from catwarp.plumbing.workers import with_progress
from catwarp.simulate.cohort_run import shares
from catwarp.simulate.replay import replay

ModelFor = Callable[[TrialSequence], Model | None]  # each participant can have fitted parameters, or a failed fit
CURVE_RULE = (
    "Whoever has reached the criterion counts in later blocks at the accuracy of their last block, so the"
    " curve does not fall as good learners leave. Anyone else who stopped is left out of later blocks."
)


def is_simulated(source: str) -> bool:
    return source not in ("human", "unstated")


def source_notices(sources: Iterable[str]) -> list[str]:
    """What a reader must be told of data from these sources."""
    sources, notices = sorted(set(sources)), []
    if simulated := ", ".join(filter(is_simulated, sources)):
        notices.append(f"Simulated data: the participants from {simulated} are not people.")
    if "unstated" in sources:
        notices.append("Some data have no `source` column, so they do not say whether they come from people.")
    return notices


def label_of(source: str) -> str:
    return {"human": "people", "unstated": "participants"}.get(source, f"simulated: {source}")


def _replayed(sequence: TrialSequence, model: Model | None) -> np.ndarray:
    return replay(sequence, model) if model else np.full((len(sequence.items), len(sequence.design.categories)), np.nan)


class Group:
    """Arrays have a row for each participant, and NaN where one has no data."""

    def __init__(
        self,
        sequences: Sequence[TrialSequence],
        models: Mapping[str, ModelFor],
        seed: int,
        fitted: Collection[str] = (),
    ) -> None:
        first = sequences[0]
        self.fitted = fitted  # the models whose parameters come from these very responses
        self.sequences, self.design, self.label = sequences, first.design, label_of(first.source)
        self.key = {"design": self.design.name, "condition": first.condition, "data": first.source}
        self.name = ", ".join(dict.fromkeys([self.design.name, first.condition, self.label]))
        self.random = np.random.default_rng(seed)
        self.weights = bootstrap_weights(len(sequences), self.random)
        options = np.arange(len(self.design.categories))
        self.choices = [each.responses[:, None] == options for each in sequences]
        self.predictions = {
            name: [
                _replayed(each, model(each)) for each in with_progress(sequences, len(sequences), f"Replaying {name}")
            ]
            for name, model in models.items()
        }

    def totals(self, values: Sequence[np.ndarray], stage: int | None = None) -> np.ndarray:
        """(participant, item, category): sums over the answered trials of a stage, or else of the final test."""
        totals = np.zeros((len(self.sequences), len(self.design.items), len(self.design.categories)))
        for own, sequence, each in zip(totals, self.sequences, values, strict=True):
            counted = (sequence.final_test if stage is None else sequence.stages == stage) & (sequence.responses >= 0)
            np.add.at(own, sequence.items[counted], each[counted])
        return totals

    @cached_property
    def counts(self) -> np.ndarray:
        return self.totals(self.choices)

    @cached_property
    def grids(self) -> np.ndarray:
        return shares(self.counts)

    @cached_property
    def model_grids(self) -> dict[str, np.ndarray]:
        return {name: shares(self.totals(p)) for name, p in self.predictions.items()}

    def resampled(self, values: np.ndarray) -> np.ndarray:
        return resampled_means(values, self.weights)

    def estimate(self, values: np.ndarray) -> tuple[Any, Any, Any]:
        """The mean over participants, and the ends of its 95% bootstrap interval."""
        low, high = interval(self.resampled(values))
        return mean_of_known(values), low, high

    @cached_property
    def blocks(self) -> np.ndarray:
        return np.array([training_blocks(each) for each in self.sequences])

    @cached_property
    def reached(self) -> np.ndarray:
        return np.array([reached_criterion(each) for each in self.sequences], dtype=float)

    def curves(self, values: Sequence[np.ndarray]) -> np.ndarray:
        """(participant, block): the share that `values` give to the right category, by CURVE_RULE."""
        curves = np.full((len(self.sequences), self.blocks.max()), np.nan)
        for curve, sequence, each, reached in zip(curves, self.sequences, values, self.reached, strict=True):
            category = self.design.item_categories[sequence.items]
            category = np.where(category < 0, sequence.feedback, category)[sequence.training]
            counted = (sequence.responses[sequence.training] >= 0) & (category >= 0)
            block = np.unique(sequence.blocks[sequence.training], return_inverse=True)[1]
            right = each[sequence.training][np.arange(len(category)), category]
            with np.errstate(invalid="ignore"):
                own = np.bincount(block, right * counted) / np.bincount(block, counted)
            curve[: len(own)] = own
            if reached == 1:
                curve[len(own) :] = own[-1]
        return curves

    @cached_property
    def rt_grids(self) -> np.ndarray:
        """(participant, item): median seconds in the final test."""
        times = np.full((len(self.sequences), len(self.design.items)), np.nan)
        parts = [
            (np.full(len(each.items), row)[each.final_test], each.items[each.final_test], each.rt[each.final_test])
            for row, each in enumerate(self.sequences)
        ]
        row, item, rt = map(np.concatenate, zip(*parts, strict=True))
        medians = pd.Series(rt).groupby(row * times.shape[1] + item).median()
        times.flat[medians.index.to_numpy()] = medians.to_numpy()
        return times


def groups_of(
    sequences: Sequence[TrialSequence], models: Mapping[str, ModelFor], seed: int, fitted: Collection[str] = ()
) -> list[Group]:
    """Sorted, so that the order and the names of files change no result."""
    found = defaultdict(list)
    for each in sorted(
        sequences, key=lambda each: (each.seed, each.stream, each.items.tobytes(), each.responses.tobytes())
    ):
        found[each.design.name, each.condition, each.source].append(each)
    return [Group(found[key], models, seed, fitted) for key in sorted(found)]
