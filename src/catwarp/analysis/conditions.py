"""How groups compare on the measures of their participants."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from catwarp.analysis.bootstrap import interval
from catwarp.analysis.critical_items import can_tell
from catwarp.analysis.groups import Group
from catwarp.analysis.individuals import Individuals
from catwarp.analysis.statistics import mean_of_known
from catwarp.analysis.strategies import BY_REGION
from catwarp.plumbing.named_tables import NamedTable


@dataclass(frozen=True)
class Conditions:
    means: pd.DataFrame
    differences: pd.DataFrame  # empty with only one group

    def tables(self) -> Iterator[NamedTable]:
        yield "conditions", self.means
        yield "condition_differences", self.differences


def compare_conditions(groups: Sequence[Group], individuals: Sequence[Individuals]) -> Conditions:
    measured = [(group, _measures(own)) for group, own in zip(groups, individuals, strict=True)]
    means = []
    for group, measures in measured:
        for name, values in measures.items():
            mean, low, high = map(float, group.bootstrap.estimate(values))
            means.append(
                group.info.columns | {"measure": name, "n": len(values), "mean": mean, "low": low, "high": high}
            )
    differences = []
    for (first, of_first), (second, of_second) in combinations(measured, 2):
        for name in of_first:
            if name in of_second:
                pair = {"first": first.info.name, "second": second.info.name, "measure": name}
                differences.append(pair | _difference(first, of_first[name], second, of_second[name]))
    return Conditions(pd.DataFrame(means), pd.DataFrame(differences))


def _difference(first: Group, of_first: np.ndarray, second: Group, of_second: np.ndarray) -> dict[str, float]:
    # One is reversed, because groups of one size draw the same resamples.
    low, high = interval(first.bootstrap.means(of_first) - second.bootstrap.means(of_second)[::-1])
    return {"difference": mean_of_known(of_first) - mean_of_known(of_second), "low": low, "high": high}


def _measures(individuals: Individuals) -> dict[str, np.ndarray]:
    """What is compared: a number for each participant."""
    table = individuals.measures
    columns = {}
    if "regional_share" in table and can_tell(individuals.group.design):
        columns["regional answers on critical items"] = table["regional_share"]
    if "best_description" in table:
        labels = table["best_description"]
        columns[f"described by {BY_REGION}"] = (labels == BY_REGION).where(labels.notna())
    columns["blocks of training"] = table["blocks"]
    columns["reached criterion"] = table["reached_criterion"]
    columns["test rt"] = table["test_rt"]
    return {name: column.to_numpy(float, na_value=np.nan) for name, column in columns.items() if column.notna().any()}
