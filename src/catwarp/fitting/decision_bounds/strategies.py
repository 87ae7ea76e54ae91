"""Everyone's bounds, how they change from run to run, and how far they can be trusted: `catwarp bounds`."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import softmax

from catwarp.data.dataset import Data
from catwarp.data.sequences.sequence import source_notices
from catwarp.errors import warn
from catwarp.fitting.cautions import judgements_passed_over
from catwarp.fitting.decision_bounds.describing import in_words, parameters_of
from catwarp.fitting.decision_bounds.families import (
    Family,
    families_for,
    standardised,
)
from catwarp.fitting.decision_bounds.recovery import USUAL_CONSISTENCY, winners
from catwarp.fitting.decision_bounds.runs import Group, Run, cut_into_runs
from catwarp.fitting.decision_bounds.search import BoundFit, Criterion, Stimuli, best_of, fit_families
from catwarp.plumbing.named_tables import NamedTable, labelled
from catwarp.plumbing.workers import Workers

RUNS_IN_A_TASK = 50


class BoundOptions(NamedTuple):
    trials: int
    criterion: Criterion
    n: int  # simulated participants of each family
    seed: int


class FittedRun(NamedTuple):
    run: Run
    fits: list[BoundFit]
    best: BoundFit
    weights: np.ndarray  # each fit's share of the evidence


@dataclass(frozen=True)
class GroupStrategies:
    group: Group
    name: str  # just enough to tell it from the other groups
    families: list[Family]
    runs: list[FittedRun]
    recovery: pd.DataFrame  # (true family, best family): the share of simulated participants. Empty if there were none
    consistency: float  # of those participants, on average

    @cached_property
    def by_participant(self) -> dict[str, list[FittedRun]]:
        grouped = defaultdict(list)
        for fitted in self.runs:
            grouped[fitted.run.participant].append(fitted)
        return dict(grouped)

    @cached_property
    def points(self) -> np.ndarray:
        """(trial, dimension), of all the runs."""
        return np.vstack([fitted.run.points for fitted in self.runs])

    @cached_property
    def counts(self) -> pd.DataFrame:
        """(run, family): the participants whom it fits best."""
        numbers = [fitted.run.number for fitted in self.runs]
        return self._tallied(numbers, [fitted.best.family.name for fitted in self.runs])

    @cached_property
    def changes(self) -> pd.DataFrame:
        """(family of the first run, family of the last): the participants, of those who have both."""
        several = [own for own in self.by_participant.values() if len(own) > 1 and own[0].run.number == 1]
        first = [own[0].best.family.name for own in several]
        last = [own[-1].best.family.name for own in several]
        table = self._tallied(first, last)
        return table.loc[[name for name in table.columns if name in first]]

    @property
    def recovered(self) -> pd.Series:
        """By family, how often it was found again."""
        return pd.Series(np.diag(self.recovery), self.recovery.index)

    def _tallied(self, rows: list[Any], family_names: list[str]) -> pd.DataFrame:
        counts = Counter(zip(rows, family_names, strict=True))
        index, columns = sorted(set(rows)), [family.name for family in self.families]
        return pd.DataFrame([[counts[row, column] for column in columns] for row in index], index, columns)

    def tables(self) -> Iterator[NamedTable]:
        labels = self.group._asdict()
        shares = _long(self.counts, "run", "model", "participants")
        shares["share"] = shares["participants"] / shares.groupby("run")["participants"].transform("sum")
        yield "strategies", labelled(shares, **labels)
        if len(self.changes):
            yield "strategy_changes", labelled(_long(self.changes, "first_run", "last_run", "participants"), **labels)
        if len(self.recovery):
            yield "bound_recovery", labelled(_long(self.recovery, "true_model", "best_model", "share"), **labels)


def _long(table: pd.DataFrame, rows: str, columns: str, values: str) -> pd.DataFrame:
    return table.rename_axis(index=rows, columns=columns).stack().reset_index(name=values)


@dataclass(frozen=True)
class Strategies:
    groups: list[GroupStrategies]
    options: BoundOptions
    notices: list[str]
    cautions: list[str]

    def tables(self) -> Iterator[NamedTable]:
        runs = [fitted for group in self.groups for fitted in group.runs]
        yield "bounds", pd.DataFrame(row for fitted in runs for row in _fit_rows(fitted))
        yield "bound_parameters", pd.DataFrame(row for fitted in runs for row in _parameter_rows(fitted))
        for group in self.groups:
            yield from group.tables()


def _fit_rows(fitted: FittedRun) -> Iterator[dict[str, Any]]:
    for fit, weight in zip(fitted.fits, fitted.weights, strict=True):
        yield {
            **fitted.run.labels,
            "model": fit.family.name,
            **fit.measures,
            "n_parameters": fit.n_parameters,
            "weight": weight,
            "best": fit is fitted.best,
            "bound": in_words(fit, fitted.run),
            "accuracy": fitted.run.accuracy,
        }


def _parameter_rows(fitted: FittedRun) -> Iterator[dict[str, Any]]:
    for fit in fitted.fits:
        for name, value in parameters_of(fit, fitted.run).items():
            yield fitted.run.labels | {"model": fit.family.name, "parameter": name, "value": value}


def find_strategies(data: Data, options: BoundOptions, workers: Workers) -> Strategies:
    runs, cautions = cut_into_runs(data, options.trials)
    cautions = warn(cautions + judgements_passed_over(data.trials))
    tasks = [(runs[start : start + RUNS_IN_A_TASK], options.criterion) for start in range(0, len(runs), RUNS_IN_A_TASK)]
    by_group = defaultdict(list)
    for batch in workers.map(_fit_runs, tasks, "Fitting"):
        for fitted in batch:
            by_group[fitted.run.group].append(fitted)
    groups = [
        _with_recovery(group, _name_among(group, list(by_group)), own, options, workers)
        for group, own in by_group.items()
    ]
    return Strategies(groups, options, source_notices(group.source for group in by_group), cautions + data.notes)


def _fit_runs(runs: list[Run], criterion: Criterion) -> list[FittedRun]:
    fitted = []
    for run in runs:
        fits = fit_families(families_for(run.dimensions), Stimuli(standardised(run.points)), run.responses)
        weights = softmax([-fit.measures[criterion] / 2 for fit in fits])
        fitted.append(FittedRun(run, fits, best_of(fits, criterion), weights))
    return fitted


def _name_among(group: Group, groups: list[Group]) -> str:
    """Such as "easy, training"."""
    differing = [value for place, value in enumerate(group) if any(other[place] != value for other in groups)]
    return ", ".join(dict.fromkeys([*differing, group.phase]))


def _with_recovery(
    group: Group, name: str, runs: list[FittedRun], options: BoundOptions, workers: Workers
) -> GroupStrategies:
    """Simulated participants are as consistent as the real ones who follow a bound."""
    families = families_for(runs[0].run.dimensions)
    stimuli = [Stimuli(standardised(fitted.run.points)) for fitted in runs]
    consistencies = [
        fitted.best.bound.consistency(seen.points)
        for fitted, seen in zip(runs, stimuli, strict=True)
        if not fitted.best.family.is_guessing
    ] or [USUAL_CONSISTENCY]
    recovery = pd.DataFrame()
    if options.n:
        common = families, stimuli, consistencies, options.criterion, options.seed, options.n
        found = workers.map(winners, [(true, *common) for true in families], "Checking recovery")
        names = [family.name for family in families]
        recovery = pd.DataFrame([[own.count(name) / len(own) for name in names] for own in found], names, names)
    return GroupStrategies(group, name, families, runs, recovery, float(np.mean(consistencies)))
