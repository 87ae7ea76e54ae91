"""How groups compare on the measures of their participants."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from catwarp.analyses.bounds.families import REGIONS
from catwarp.analyses.report.measures.differences import aligned, difference
from catwarp.analyses.report.measures.individuals import Individuals
from catwarp.analyses.report.measures.phase_scores import INFERRED, OF_A_SESSION, scale_of
from catwarp.analyses.report.measures.sorting import COMPARED, ONE_DIMENSION, SCALES
from catwarp.behaviour.critical_items import can_tell
from catwarp.behaviour.estimate import Estimate
from catwarp.behaviour.groups import Group, GroupInfo
from catwarp.behaviour.intervals import POSITIVE, SHARE, Scale, mean_with_interval
from catwarp.behaviour.statistics import count_known
from catwarp.files.tables.named import NamedTable

MAX_GROUPS_IN_PAIRS = 20  # of more, each is compared with the first, because the pairs grow with the square

REGIONAL_ANSWERS = "regional answers on critical items"
DESCRIBED_BY_REGION = "described by a rule in each region"
BLOCKS = "blocks of training"
REACHED_CRITERION = "reached criterion"
TEST_RT = "test rt"
TRAINING_ACCURACY = "accuracy in training"
TEST_ACCURACY = "accuracy in the test"
TRAINING_RT = "training rt"
IN_FORMULAS = {  # by the names that they have there
    "blocks": BLOCKS,
    "training_accuracy": TRAINING_ACCURACY,
    "test_accuracy": TEST_ACCURACY,
    "training_rt": TRAINING_RT,
    "test_rt": TEST_RT,
}


class Mean(NamedTuple):
    group: GroupInfo
    measure: str
    n: int  # the participants who have this measure
    estimate: Estimate


class Difference(NamedTuple):
    first: GroupInfo
    second: GroupInfo
    measure: str
    estimate: Estimate  # of the first minus the second. The intervals of one measure's pairs hold together
    p: float  # corrected for the number of those pairs
    paired: int  # the participants who are in both groups


@dataclass(frozen=True)
class Conditions:
    means: list[Mean]
    differences: list[Difference]  # none with only one group

    def means_of(self, measure: str) -> list[Mean]:
        return [mean for mean in self.means if mean.measure == measure]

    @property
    def leading_measure(self) -> str:
        """The measure on which an answer compares the groups. The designs decide it, and the differences do not."""
        trained = self.means_of(TRAINING_ACCURACY)
        only_observed = any(mean.group.design.schedule.only_observes for mean in self.means_of(TEST_ACCURACY))
        if len(trained) < 2 or only_observed:
            others = TEST_ACCURACY, INFERRED, ONE_DIMENSION
            return next((measure for measure in others if len(self.means_of(measure)) > 1), TEST_ACCURACY)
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
            (first.name, second.name, measure, *estimate, paired, p)
            for first, second, measure, estimate, p, paired in self.differences
        ]
        if differences:
            columns = ["first", "second", "measure", "difference", "low", "high", "paired", "p"]
            yield "condition_differences", pd.DataFrame(differences, columns=columns)


def compare_conditions(groups: Sequence[Group], individuals: Sequence[Individuals]) -> Conditions:
    measures = {group.info: _measures(own) for group, own in zip(groups, individuals, strict=True)}
    means = []
    for group, own in measures.items():
        for name, values in own.items():
            estimate = Estimate(*map(float, mean_with_interval(values, _scale(name, group))))
            means.append(Mean(group, name, int(count_known(values)), estimate))
    return Conditions(means, list(_differences(measures)))


def _differences(measures: dict[GroupInfo, dict[str, np.ndarray]]) -> Iterator[Difference]:
    shared = {
        (first, second): [name for name in measures[first] if name in measures[second]]
        for first, second in _pairs(list(measures))
    }
    n_pairs = Counter(name for names in shared.values() for name in names)
    for (first, second), names in shared.items():
        n_in_both = len(set(first.people) & set(second.people))
        for name in names:
            of_first, of_second = aligned(
                [first.people, second.people], [measures[first][name], measures[second][name]]
            )
            scale = max(_scale(name, first), _scale(name, second))
            yield Difference(first, second, name, *difference(of_first, of_second, scale, n_pairs[name]), n_in_both)


def _pairs(groups: Sequence[GroupInfo]) -> list[tuple[GroupInfo, GroupInfo]]:
    if len(groups) <= MAX_GROUPS_IN_PAIRS:
        return list(combinations(groups, 2))
    return [(groups[0], other) for other in groups[1:]]


def _scale(measure: str, group: GroupInfo) -> Scale:
    if measure in OF_A_SESSION:
        return scale_of(measure, group.design)
    return POSITIVE if measure in (BLOCKS, TEST_RT, TRAINING_RT) else SCALES.get(measure, SHARE)


def _measures(individuals: Individuals) -> dict[str, np.ndarray]:
    """Pick the measures that groups are compared on, each with a number for each participant."""
    table = individuals.measures
    columns = {}
    if "regional_share" in table and can_tell(individuals.group.design):
        columns[REGIONAL_ANSWERS] = table["regional_share"]
    if "best_description" in table:
        labels = table["best_description"]
        columns[DESCRIBED_BY_REGION] = (labels == REGIONS).where(labels.notna())
    if table["blocks"].any() or not any(name in table for name in COMPARED):  # those who only sort have none
        columns[BLOCKS] = table["blocks"]
    columns[REACHED_CRITERION] = table["reached_criterion"]
    columns[TEST_RT] = table["test_rt"]
    columns[TRAINING_ACCURACY] = table["training_accuracy"]
    columns[TEST_ACCURACY] = table["test_accuracy"]
    columns[TRAINING_RT] = table["training_rt"]
    columns |= {name: table[name] for name in (*OF_A_SESSION, *COMPARED) if name in table}
    return {name: column.to_numpy(float, na_value=np.nan) for name, column in columns.items() if column.notna().any()}
