"""How groups compare on the measures of their participants."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from catwarp.analysis.bootstrap import Bootstrap, Estimate, interval, weighted_means
from catwarp.analysis.critical_items import can_tell
from catwarp.analysis.groups import Group, GroupInfo
from catwarp.analysis.individuals import Individuals
from catwarp.analysis.phase_scores import OF_A_SESSION
from catwarp.analysis.statistics import mean_of_known
from catwarp.analysis.strategies import BY_REGION
from catwarp.plumbing.named_tables import NamedTable

MAX_GROUPS_IN_PAIRS = 20  # of more, each is compared with the first, because the pairs grow with the square

REGIONAL_ANSWERS = "regional answers on critical items"
DESCRIBED_BY_REGION = f"described by {BY_REGION}"
BLOCKS = "blocks of training"
REACHED_CRITERION = "reached criterion"
TEST_RT = "test rt"
TRAINING_ACCURACY = "accuracy in training"
TEST_ACCURACY = "accuracy in the test"
TRAINING_RT = "training rt"


class Mean(NamedTuple):
    group: GroupInfo
    measure: str
    n: int  # the participants who have this measure
    estimate: Estimate


class Difference(NamedTuple):
    first: GroupInfo
    second: GroupInfo
    measure: str
    estimate: Estimate  # of the first minus the second
    paired: int  # the participants who are in both groups


@dataclass(frozen=True)
class Conditions:
    means: list[Mean]
    differences: list[Difference]  # none with only one group

    def means_of(self, measure: str) -> list[Mean]:
        return [mean for mean in self.means if mean.measure == measure]

    @property
    def leading_measure(self) -> str:
        """The one on which an answer compares the groups. The designs decide it, and the differences do not."""
        trained = self.means_of(TRAINING_ACCURACY)
        only_observed = any(mean.group.design.schedule.only_observes for mean in self.means_of(TEST_ACCURACY))
        if len(trained) < 2 or only_observed:
            return TEST_ACCURACY
        if all(mean.group.design.schedule.has_criterion for mean in trained):
            return BLOCKS  # training to a criterion makes everyone's accuracy alike
        return TRAINING_ACCURACY

    def tables(self) -> Iterator[NamedTable]:
        means = [
            group.columns | {"measure": measure, "n": n} | estimate._asdict()
            for group, measure, n, estimate in self.means
        ]
        yield "conditions", pd.DataFrame(means)
        differences = [
            (first.name, second.name, measure, *estimate, paired)
            for first, second, measure, estimate, paired in self.differences
        ]
        if differences:
            columns = ["first", "second", "measure", "difference", "low", "high", "paired"]
            yield "condition_differences", pd.DataFrame(differences, columns=columns)


def compare_conditions(groups: Sequence[Group], individuals: Sequence[Individuals], seed: int) -> Conditions:
    measures = [_measures(own) for own in individuals]
    means = []
    for group, own in zip(groups, measures, strict=True):
        for name, values in own.items():
            estimate = Estimate(*map(float, group.bootstrap.estimate(values)))
            means.append(Mean(group.info, name, int(np.sum(~np.isnan(values))), estimate))
    differences = []
    for first, second in _pairs(len(groups)):
        pair = _Pair(groups[first], groups[second], seed)
        for name, values in measures[first].items():
            if name in measures[second]:
                estimate = pair.difference(values, measures[second][name])
                differences.append(Difference(groups[first].info, groups[second].info, name, estimate, pair.n_in_both))
    return Conditions(means, differences)


def _pairs(n_groups: int) -> Iterable[tuple[int, int]]:
    if n_groups <= MAX_GROUPS_IN_PAIRS:
        return combinations(range(n_groups), 2)
    return [(0, other) for other in range(1, n_groups)]


@lru_cache(maxsize=1)
def _times_drawn(n_people: int, seed: int) -> np.ndarray:
    """It is kept, because every pair asks the same if everyone sat every condition."""
    return Bootstrap(n_people, np.random.default_rng(seed)).times_drawn


class _Pair:
    """Two groups. Someone who is in both is resampled with both of their values, which makes the comparison paired."""

    def __init__(self, first: Group, second: Group, seed: int) -> None:
        place = {person: place for place, person in enumerate(dict.fromkeys(first.info.people + second.info.people))}
        self.n_in_both = first.info.size + second.info.size - len(place)
        if self.n_in_both and min(first.info.size, second.info.size) > 1:
            times_drawn = _times_drawn(len(place), seed)
            self.first_drawn = times_drawn[:, [place[person] for person in first.info.people]]
            self.second_drawn = times_drawn[:, [place[person] for person in second.info.people]]
        else:
            self.first_drawn = first.bootstrap.times_drawn
            self.second_drawn = second.bootstrap.times_drawn[::-1]  # or groups of one size would draw alike

    def difference(self, of_first: np.ndarray, of_second: np.ndarray) -> Estimate:
        low, high = interval(weighted_means(of_first, self.first_drawn) - weighted_means(of_second, self.second_drawn))
        return Estimate(mean_of_known(of_first) - mean_of_known(of_second), low, high)


def _measures(individuals: Individuals) -> dict[str, np.ndarray]:
    """What is compared: a number for each participant."""
    table = individuals.measures
    columns = {}
    if "regional_share" in table and can_tell(individuals.group.design):
        columns[REGIONAL_ANSWERS] = table["regional_share"]
    if "best_description" in table:
        labels = table["best_description"]
        columns[DESCRIBED_BY_REGION] = (labels == BY_REGION).where(labels.notna())
    columns[BLOCKS] = table["blocks"]
    columns[REACHED_CRITERION] = table["reached_criterion"]
    columns[TEST_RT] = table["test_rt"]
    columns[TRAINING_ACCURACY] = table["training_accuracy"]
    columns[TEST_ACCURACY] = table["test_accuracy"]
    columns[TRAINING_RT] = table["training_rt"]
    columns |= {name: table[name] for name in OF_A_SESSION if name in table}
    return {name: column.to_numpy(float, na_value=np.nan) for name, column in columns.items() if column.notna().any()}
