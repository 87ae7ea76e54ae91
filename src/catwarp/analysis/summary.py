"""Everything that a report says about a lab's data, as numbers."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from catwarp.analysis.conditions import Conditions, compare_conditions
from catwarp.analysis.critical_items import CriticalItems, analyse_critical_items
from catwarp.analysis.grids import FinalTest, final_test, interim_tests
from catwarp.analysis.groups import Group, GroupInfo, ModelFor, groups_of
from catwarp.analysis.individuals import Individuals, individuals
from catwarp.analysis.learning import Learning, learning
from catwarp.analysis.procedure import Procedure, procedures, reasons_for_exclusion
from catwarp.analysis.sequential import dependence
from catwarp.data.dataset import Data
from catwarp.data.sequences import is_simulated
from catwarp.plumbing.named_tables import NamedTable, labelled
from catwarp.plumbing.progress import with_progress


@dataclass(frozen=True)
class GroupSummary:
    """A part is None if the group has no data for it."""

    info: GroupInfo
    final_test: FinalTest | None
    sequential: pd.DataFrame | None
    response_times: pd.DataFrame | None  # its index is the item
    learning: Learning | None
    interim_tests: dict[int, pd.DataFrame]  # by stage
    individuals: Individuals

    def tables(self) -> Iterator[NamedTable]:
        columns = self.info.columns
        if self.final_test:
            yield from self.final_test.tables()
        if self.sequential is not None:
            yield "sequential", labelled(self.sequential, **columns)
        if self.response_times is not None:
            yield "rt", labelled(self.response_times, **columns)
        if self.learning:
            yield from self.learning.tables()
        for stage, table in self.interim_tests.items():
            yield "interim_tests", labelled(table, **columns, stage=stage)
        yield from self.individuals.tables()


@dataclass(frozen=True)
class DataSummary:
    groups: list[GroupSummary]
    critical_items: CriticalItems
    conditions: Conditions
    excluded: pd.DataFrame
    reasons_for_exclusion: dict[str, int]
    procedures: list[Procedure]
    n_trials: int
    n_unanswered: int
    n_shared_ids: int  # of people, in more than one design
    seed: int

    def tables(self) -> Iterator[NamedTable]:
        yield from self.critical_items.tables()
        yield "exclusions", self.excluded
        yield from self.conditions.tables()
        for group in self.groups:
            yield from group.tables()


def summarise(data: Data, models: Mapping[str, ModelFor], fitted: Collection[str], seed: int) -> DataSummary:
    """`fitted` names the models whose parameters come from these data."""
    groups = groups_of(data.sequences, models, seed)
    summaries = [
        _summarise_group(group, data, fitted, seed) for group in with_progress(groups, len(groups), "Analysing")
    ]
    return DataSummary(
        groups=summaries,
        critical_items=analyse_critical_items(groups),
        conditions=compare_conditions(groups, [summary.individuals for summary in summaries]),
        excluded=data.excluded.copy(),
        reasons_for_exclusion=reasons_for_exclusion(data),
        procedures=procedures(data),
        n_trials=len(data.trials),
        n_unanswered=sum(int(np.sum(~sequence.answered)) for sequence in data.sequences),
        n_shared_ids=_count_shared_ids(data),
        seed=seed,
    )


def _summarise_group(group: Group, data: Data, fitted: Collection[str], seed: int) -> GroupSummary:
    test = final_test(group, fitted)
    return GroupSummary(
        info=group.info,
        final_test=test,
        sequential=dependence(group) if test else None,
        response_times=_response_times(group),
        learning=learning(group),
        interim_tests=interim_tests(group),
        individuals=individuals(group, [data.typed_strategy(sequence) for sequence in group.sequences], seed),
    )


def _count_shared_ids(data: Data) -> int:
    ids = Counter(sequence.participant for sequence in data.sequences if not is_simulated(sequence.source))
    return sum(count > 1 for count in ids.values())


def _response_times(group: Group) -> pd.DataFrame | None:
    if np.isnan(group.median_rts).all():
        return None
    mean, low, high = group.bootstrap.estimate(group.median_rts)
    table = pd.DataFrame({"item": group.design.item_set.names, "rt": mean, "low": low, "high": high})
    return table.dropna(subset="rt")
