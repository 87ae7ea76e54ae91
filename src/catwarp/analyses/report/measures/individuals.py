"""Measures of each participant."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from catwarp.analyses.bounds.strategies import final_strategies
from catwarp.behaviour.critical_items import regional_share, telling_items
from catwarp.behaviour.groups import Group, GroupInfo
from catwarp.behaviour.measures import accuracy_in_test, rt_in_test, training_accuracy, training_rt
from catwarp.behaviour.scoring import response_times
from catwarp.behaviour.statistics import mean_of_known
from catwarp.data.dataset import Data
from catwarp.data.questionnaires import answer_table, with_answers
from catwarp.data.records import Record
from catwarp.files.tables.named import NamedTable, labelled
from catwarp.wording import natural_key


@dataclass(frozen=True)
class Individuals:
    """A group's participants, one by one. Rows are in the group's order, which depends on no one's ID."""

    group: GroupInfo
    measures: pd.DataFrame  # NaN for whatever the design or the data do not allow
    counts: np.ndarray  # (participant, item, category), in the final test, under the labels that they had
    grids: np.ndarray  # the same as proportions, under the design's labels
    curves: np.ndarray  # (participant, block)
    strategy_counts: pd.DataFrame | None  # None if strategies do not apply
    records: list[Record | None]

    @property
    def order_by_id(self) -> list[int]:
        """The rows in the order of their IDs, with P2 before P10."""
        keys = [natural_key(name) for name in self.measures["participant"]]
        return sorted(range(len(keys)), key=lambda row: keys[row])

    def tables(self) -> Iterator[NamedTable]:
        columns = self.group.columns
        if self.strategy_counts is not None:
            yield "strategies", labelled(self.strategy_counts, **columns)
        if self.group.design.shares_items:
            yield "participant_grids", labelled(self._counts_as_table(), **columns)

    def _counts_as_table(self) -> pd.DataFrame:
        design = self.group.design
        rows, items = np.nonzero(self.counts.any(axis=2))
        table = {"participant": self.measures["participant"].to_numpy()[rows], "item": design.item_set.names[items]}
        for k, category in enumerate(design.categories):
            table[f"n_{category}"] = self.counts[rows, items, k].astype(int)
        return pd.DataFrame(table)


def individuals(group: Group, data: Data, more: Sequence[pd.DataFrame]) -> Individuals:
    """Measure each participant. Each of `more` has further measures, whose index is the place in the group."""
    design = group.design
    measures = pd.DataFrame(
        {
            "participant": [sequence.participant for sequence in group.sequences],
            "blocks": group.training_blocks,
            "reached_criterion": pd.array(group.reached_criterion, dtype="boolean"),
            "test_rt": [rt_in_test(sequence) for sequence in group.sequences],
        }
    )
    was_tested = group.counts.any(axis=(1, 2))
    if was_tested.any() and telling_items(design):
        measures["regional_share"] = regional_share(design, group.grids)

    strategy_counts = None
    if any(descriptions := final_strategies(data, group.sequences)):
        measures["best_description"] = [each and each.family for each in descriptions]
        measures["its_probability"] = [each.weight if each else np.nan for each in descriptions]
        strategy_counts = measures["best_description"].value_counts().rename("participants").reset_index()

    measures["typed_strategy"] = [data.typed_strategy(sequence) for sequence in group.sequences]
    measures["training_accuracy"] = [training_accuracy(sequence) for sequence in group.as_read]
    measures["test_accuracy"] = [accuracy_in_test(sequence) for sequence in group.as_read]
    measures["training_rt"] = [training_rt(sequence) for sequence in group.sequences]
    measures["mean_rt"] = [mean_of_known(response_times(sequence)) for sequence in group.sequences]
    for further in more:
        measures = measures.join(further)
    counts = np.array([own[:, labels] for own, labels in zip(group.counts, group.relabellings, strict=True)])
    records = [data.records.get(sequence.key) for sequence in group.sequences]
    return Individuals(group.info, measures, counts, group.grids, group.learning_curves, strategy_counts, records)


def participant_table(groups: Sequence[Individuals]) -> pd.DataFrame:
    """Tabulate everyone's measures and answers. All groups are joined first, so that a name means one thing in all."""
    measures = [labelled(each.measures.iloc[each.order_by_id], **each.group.columns) for each in groups]
    answers = answer_table(each.records[row] for each in groups for row in each.order_by_id)
    return with_answers(pd.concat(measures, ignore_index=True), answers)
