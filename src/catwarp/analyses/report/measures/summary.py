"""Everything that a report says about a lab's data, as numbers."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from catwarp.analyses.report.measures.answers import answer_summary, check_summary
from catwarp.analyses.report.measures.classic_effects import EffectFinding, find_classic_effects
from catwarp.analyses.report.measures.conditions import Conditions, compare_conditions
from catwarp.analyses.report.measures.individuals import Individuals, individuals, participant_table
from catwarp.analyses.report.measures.key_swaps import key_swaps
from catwarp.analyses.report.measures.phases import ByPhase, by_phase
from catwarp.analyses.report.measures.procedure import Procedure, procedures
from catwarp.analyses.report.measures.sequential import can_be_measured, dependence
from catwarp.analyses.report.measures.sorting import COMPARED, Sorting, sortings
from catwarp.behaviour.critical_items import CriticalItems, analyse_critical_items
from catwarp.behaviour.grids import FinalTest, final_test, interim_tests
from catwarp.behaviour.groups import Group, GroupInfo, ModelFor, answered_in_final_test, answered_in_training, groups_of
from catwarp.behaviour.intervals import POSITIVE, mean_with_interval
from catwarp.behaviour.learning import Learning, learning
from catwarp.behaviour.stimulus_space import StimulusSpace, stimulus_space
from catwarp.computing.progress import with_progress
from catwarp.data.dataset import Data
from catwarp.data.exclusions import MISSED_CRITERION, reasons_for_exclusion, without_typed_text
from catwarp.data.questionnaires import identifying_names
from catwarp.data.sequences.outcomes import told_in
from catwarp.design.phases.kinds import in_phase_that_asks
from catwarp.files.tables.named import NamedTable, by_participant, labelled


@dataclass(frozen=True)
class GroupSummary:
    """All that a report says of one group. A part is None if the group has no data for it."""

    info: GroupInfo
    final_test: FinalTest | None
    sequential: pd.DataFrame | None
    response_times: pd.DataFrame | None  # its index is the item
    learning: Learning | None
    interim_tests: dict[int, pd.DataFrame]  # by stage
    stimulus_space: StimulusSpace | None
    by_phase: ByPhase | None
    sortings: list[Sorting]
    key_swaps: pd.DataFrame  # this and the next two may be empty
    answers: pd.DataFrame
    checks: pd.DataFrame
    individuals: Individuals
    n_relabelled: int  # participants whose labels were exchanged, so that their responses can be averaged
    structures_differ: bool  # between participants who share their items
    n_excluded_at_criterion: int  # further participants, who were left out for missing it
    was_taught: bool
    was_tested: bool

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
        if self.stimulus_space:
            yield from self.stimulus_space.tables()
        if self.by_phase:
            yield from self.by_phase.tables()
        for sorting in self.sortings:
            yield from sorting.tables()
        for name, table in {"key_swaps": self.key_swaps, "answers": self.answers, "checks": self.checks}.items():
            if len(table):
                yield name, labelled(table, **columns)
        yield from self.individuals.tables()


@dataclass(frozen=True)
class DataSummary:
    groups: list[GroupSummary]
    critical_items: CriticalItems
    classic_effects: list[EffectFinding]
    conditions: Conditions
    excluded: pd.DataFrame
    reasons_for_exclusion: dict[str, int]
    procedures: list[Procedure]
    n_trials: int
    n_unanswered: int  # of those that asked for a category, apart from timeouts
    n_timed_out: int
    n_asked: int  # trials other than those of observation
    n_told_falsely: int  # trials
    n_in_several_groups: int  # people
    n_shared_ids: int  # of people, in more than one design

    def tables(self) -> Iterator[NamedTable]:
        yield from self.critical_items.tables()
        for finding in self.classic_effects:
            yield from finding.tables()
        yield "exclusions", self.excluded
        yield from self.conditions.tables()
        yield "participants", participant_table([group.individuals for group in self.groups])
        for group in self.groups:
            yield from group.tables()


def summarise(data: Data, models: Mapping[str, ModelFor], fitted: Collection[str], seed: int) -> DataSummary:
    """Compute all that a report says. `fitted` names the models whose parameters come from these data."""
    groups = groups_of(data.sequences, models, seed)
    private = identifying_names(data.present_designs, data.records.values())
    summaries = [
        _summarise_group(group, data, fitted, private) for group in with_progress(groups, len(groups), "Analysing")
    ]
    return DataSummary(
        groups=summaries,
        critical_items=analyse_critical_items(groups),
        classic_effects=find_classic_effects(groups),
        conditions=compare_conditions(groups, [summary.individuals for summary in summaries]),
        excluded=by_participant(data.excluded.copy()),
        reasons_for_exclusion=reasons_for_exclusion(data.excluded, [group.info.source for group in groups]),
        procedures=procedures(data),
        n_trials=len(data.trials),
        n_unanswered=sum(int(np.sum(each.asks_category & ~each.is_judged)) for each in data.sequences),
        n_timed_out=sum(int(np.sum(sequence.timed_out)) for sequence in data.sequences),
        n_asked=int(np.sum(~in_phase_that_asks("nothing", data.trials["phase"]))),
        n_told_falsely=_count_told_falsely(data),
        n_in_several_groups=sum(n > 1 for n in Counter(sequence.person for sequence in data.sequences).values()),
        n_shared_ids=_count_shared_ids(data),
    )


def _summarise_group(group: Group, data: Data, fitted: Collection[str], private: Collection[str]) -> GroupSummary:
    test = final_test(group, fitted)
    phases = by_phase(group, data.trials)
    sorted_in = sortings(group, data.trials)
    more = [phases.whole_session] if phases else []
    people = individuals(group, data, more + [last.sorts.filter(COMPARED) for last in sorted_in[-1:]])
    return GroupSummary(
        info=group.info,
        final_test=test,
        sequential=dependence(group) if test and can_be_measured(group) else None,
        response_times=_response_times(group),
        learning=learning(group),
        interim_tests=interim_tests(group),
        stimulus_space=stimulus_space(group),
        by_phase=phases,
        sortings=sorted_in,
        key_swaps=key_swaps(group),
        answers=answer_summary(people.records, private),
        checks=check_summary(people.records),
        individuals=people,
        n_relabelled=group.n_relabelled,
        structures_differ=group.shares_items and not group.shares_structure,
        n_excluded_at_criterion=_count_excluded_at_criterion(group.info, data.excluded),
        was_taught=any(sequence.in_training.any() for sequence in group.sequences),
        was_tested=any(np.any(sequence.in_final_test & sequence.is_judged) for sequence in group.sequences),
    )


def _count_excluded_at_criterion(group: GroupInfo, excluded: pd.DataFrame) -> int:
    return sum(
        (row.design, row.source) == (group.design.name, group.source)
        and f", {group.condition}, " in f", {row.condition}, "
        and MISSED_CRITERION in without_typed_text(row.reason)
        for row in excluded.astype(str).itertuples()
    )


def _count_told_falsely(data: Data) -> int:
    n_trials = 0
    for name, trials in data.trials.groupby("design"):
        correct = trials["correct"].to_numpy(float, na_value=np.nan)
        n_trials += int(np.sum(told_in(trials, data.designs[str(name)]) == 1 - correct))
    return n_trials


def _count_shared_ids(data: Data) -> int:
    places = defaultdict(set)
    for sequence in data.sequences:  # a study with several tasks knows who its people are, so it counts as one place
        places[sequence.person].add(data.tasks[sequence.key].study if sequence.position else sequence.design.name)
    return sum(len(own) > 1 for own in places.values())


def _response_times(group: Group) -> pd.DataFrame | None:
    """Tabulate each item's response time in the final test, or without one in training."""
    phase, medians = "test", group.median_rts(answered_in_final_test)
    if np.isnan(medians).all():
        phase, medians = "training", group.median_rts(answered_in_training)
    if np.isnan(medians).all():
        return None
    mean, low, high = mean_with_interval(medians, POSITIVE)
    table = pd.DataFrame({"item": group.design.item_set.names, "rt": mean, "low": low, "high": high, "phase": phase})
    return table.dropna(subset="rt")
