"""A group's responses in tests, item by item, beside the models'."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from catwarp.analysis.agreement import agreement, correlation_tests, grid_correlation, noise_ceiling
from catwarp.analysis.bootstrap import Estimate, centred_interval, interval
from catwarp.analysis.groups import ByTrial, Group, GroupInfo, Trials, answered_in_final_test
from catwarp.analysis.statistics import fisher_z, mean_of_known
from catwarp.data.sequences.sequence import TrialSequence
from catwarp.design.design import Design
from catwarp.models.engine.cohort import shares
from catwarp.plumbing.named_tables import NamedTable, labelled
from catwarp.simulate.tables import grid_table


@dataclass(frozen=True)
class FinalTest:
    group: GroupInfo
    people: Estimate  # of (item, category)
    models: dict[str, np.ndarray]
    fitted: frozenset[str]  # the models whose parameters come from these very responses
    items: pd.DataFrame
    critical_items: pd.DataFrame
    noise_ceiling: float
    agreement: pd.DataFrame
    model_differences: pd.DataFrame | None  # None without two models

    def tables(self) -> Iterator[NamedTable]:
        group = self.group
        of_group = {"condition": group.condition, "data": group.source}
        yield "grids", grid_table(group.design, group.source, self.people.mean).assign(**of_group, values="responses")
        for name, grid in self.models.items():
            yield "grids", grid_table(group.design, name, grid).assign(**of_group, values="model")
        yield "items", labelled(self.items, **group.columns).assign(phase="test")
        yield "critical_items", labelled(self.critical_items, **group.columns)
        yield "noise_ceiling", pd.DataFrame([group.columns | {"participants": group.size, "r": self.noise_ceiling}])
        yield "agreement", labelled(self.agreement, **group.columns).assign(phase="test")
        if self.model_differences is not None:
            yield "model_differences", labelled(self.model_differences, **group.columns)


class ItemResponses(NamedTuple):
    """How each item was answered in some trials. Grids are (item, category)."""

    people: Estimate
    models: dict[str, np.ndarray]
    resampled_r: dict[str, np.ndarray]  # each model's correlation with each resample of the participants

    @property
    def grids(self) -> dict[str, np.ndarray]:
        """By their columns in an item table."""
        return {"responses": self.people.mean, "low": self.people.low, "high": self.people.high} | self.models


def item_responses(group: Group, trials: Trials, choices: ByTrial, predictions: Mapping[str, ByTrial]) -> ItemResponses:
    own_grids = shares(group.totals(choices, trials))
    resampled_people = group.bootstrap.means(own_grids)
    models = {}
    resampled_r = {}
    for name, probabilities in predictions.items():
        predicted = shares(group.totals(probabilities, trials))
        models[name] = mean_of_known(predicted)
        resampled_r[name] = grid_correlation(resampled_people, group.bootstrap.means(predicted))
    return ItemResponses(Estimate(mean_of_known(own_grids), *interval(resampled_people)), models, resampled_r)


def final_test(group: Group, fitted: Collection[str]) -> FinalTest | None:
    if not group.has_test_to_average:
        return None
    design = group.design
    responses = item_responses(group, answered_in_final_test, group.choices, group.predictions)
    people, models, resampled_r = responses
    return FinalTest(
        group=group.info,
        people=people,
        models=models,
        fitted=frozenset(fitted),
        items=item_table(design, _tested_items(design, people.mean), responses.grids),
        critical_items=item_table(design, design.item_set.critical, responses.grids),
        noise_ceiling=noise_ceiling(group.grids, group.random),
        agreement=agreement_table(design, responses),
        model_differences=_differences(people.mean, models, resampled_r, fitted) if len(models) > 1 else None,
    )


def agreement_table(design: Design, responses: ItemResponses) -> pd.DataFrame:
    rows = []
    for name, grid in responses.models.items():
        found = agreement(design, responses.people.mean, grid)
        low, high = np.tanh(centred_interval(fisher_z(found.r), fisher_z(responses.resampled_r[name])))
        rows.append({"model": name, "r": found.r, "r_low": low, "r_high": high} | found.as_row())
    return pd.DataFrame(rows)


def _differences(
    people: np.ndarray, models: Mapping[str, np.ndarray], resampled_r: Mapping[str, np.ndarray], fitted: Collection[str]
) -> pd.DataFrame:
    """Resampling does not refit, so after a fit an interval would credit a model for its mere flexibility."""
    tests = correlation_tests(people, models)
    ends = [
        centred_interval(pair.r_difference, resampled_r[pair.first] - resampled_r[pair.second])
        for pair in tests.itertuples()
    ]
    tests.insert(3, "low", [low for low, _ in ends])
    tests.insert(4, "high", [high for _, high in ends])
    has_fitted_model = tests["first"].isin(fitted) | tests["second"].isin(fitted)
    tests.loc[has_fitted_model, ["low", "high", "p"]] = np.nan
    return tests


def interim_tests(group: Group) -> dict[int, pd.DataFrame]:
    """Percentages in each test that came before training had ended, by its stage."""
    if not group.shares_structure:
        return {}
    stages = set()
    for sequence in group.sequences:
        stages.update(
            sequence.stages[sequence.asks_category & ~sequence.in_training & ~sequence.in_final_test].tolist()
        )
    tables = {}
    for stage in sorted(stages):
        by_trial = {"responses": group.choices} | group.predictions
        trials = partial(_in_stage, stage)
        grids = {title: mean_of_known(shares(group.totals(values, trials))) for title, values in by_trial.items()}
        tables[stage] = item_table(group.design, _tested_items(group.design, grids["responses"]), grids)
    return tables


def _in_stage(stage: int, sequence: TrialSequence) -> np.ndarray:
    return (sequence.stages == stage) & sequence.answered


def shown_categories(design: Design) -> dict[int, str]:
    """By their index. Of two categories, the second says it all."""
    if len(design.categories) == 2:
        return {1: design.categories[1]}
    return dict(enumerate(design.categories))


def item_table(design: Design, items: Mapping[str, int], grids: Mapping[str, np.ndarray]) -> pd.DataFrame:
    """Percentages, with a row for each named item and shown category, and a column for each grid."""
    rows = []
    for name, item in items.items():
        for k, category in shown_categories(design).items():
            percentages = {title: 100 * grid[item, k] for title, grid in grids.items()}
            rows.append({"item": name, **design.item_set.level_columns(item), "percent_of": category} | percentages)
    return pd.DataFrame(rows)


def _tested_items(design: Design, grid: np.ndarray) -> dict[str, int]:
    return {name: item for item, name in enumerate(design.item_set.names) if not np.isnan(grid[item, 0])}
