"""Posterior predictive checks: a group's data, beside new groups from the fitted population on the same trials."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from catwarp.analyses.infer.people import Participant
from catwarp.analyses.infer.population import Population
from catwarp.behaviour.estimate import Estimate, interval
from catwarp.behaviour.groups import ByTrial, Group, GroupInfo, answered_in_final_test, exchanged
from catwarp.behaviour.statistics import mean_of_known
from catwarp.computing.progress import with_progress
from catwarp.data.sequences.sequence import may_be_a_model
from catwarp.design.randomness import fresh_seeds
from catwarp.estimation.options import ScoredPhase, is_scored
from catwarp.estimation.sampling.scale import in_cube
from catwarp.files.tables.named import NamedTable, labelled
from catwarp.models.engine.cohort import shares
from catwarp.models.engine.replay import new_responses
from catwarp.models.simulated_tables import grid_table

N_REPLICATES = 200
FEW_DROP_OUT = 0.2  # as a share of the group
TRAINING_ACCURACY = "accuracy in training"
TEST_ACCURACY = "accuracy in the test"
TYPICALITY = "agreement with the group in the test"


class Behaviour(NamedTuple):
    """What one group did, or is predicted to do."""

    grid: np.ndarray | None  # (item, category), in the final test
    curve: np.ndarray | None  # accuracy by block
    by_person: dict[str, np.ndarray]  # some measures, each in rising order

    def statistics(self) -> dict[tuple[str, str], float]:
        """The numbers that are checked, by the measure and by what is said of it."""
        found = {}
        for measure, values in self.by_person.items():
            found[measure, "mean"] = values.mean()
            if len(values) > 1:
                found[measure, "spread between people"] = values.std(ddof=1)
        blocks = np.array([] if self.curve is None else self.curve[~np.isnan(self.curve)])
        if half := len(blocks) // 2:
            found[TRAINING_ACCURACY, "rise from the first half to the second"] = (
                blocks[-half:].mean() - blocks[:half].mean()
            )
        return found


class PredictiveDraws(NamedTuple):
    """What the groups from one model's population do."""

    grid: Estimate | None
    curve: Estimate | None
    by_person: dict[str, np.ndarray]  # (replicate, person)
    statistics: dict[tuple[str, str], np.ndarray]  # a value for each replicate


class PredictedGroup(NamedTuple):
    info: GroupInfo
    observed: Behaviour
    models: dict[str, PredictiveDraws]
    has_criterion: bool

    def tables(self) -> Iterator[NamedTable]:
        info = self.info
        of_group = {"condition": info.condition, "data": info.source}
        if self.observed.grid is not None:
            yield (
                "grids",
                grid_table(info.design, info.source, self.observed.grid).assign(**of_group, values="responses"),
            )
        for name, predicted in self.models.items():
            if predicted.grid is not None:
                yield "grids", grid_table(info.design, name, predicted.grid.mean).assign(**of_group, values="model")
            if predicted.curve is not None:
                mean, low, high = predicted.curve
                blocks = np.arange(len(mean)) + 1
                curves = {"block": blocks, "correct": self.observed.curve, "predicted": mean, "low": low, "high": high}
                yield "learning_curves", labelled(pd.DataFrame(curves), **info.columns, model=name)

    def checks(self, phase: ScoredPhase) -> pd.DataFrame:
        """Each statistic of the data, against the range that a model predicts for it."""
        rows = []
        for name, predicted in self.models.items():
            for (measure, statistic), observed in self.observed.statistics().items():
                if self._is_fair(measure, phase):
                    low, high = interval(predicted.statistics[measure, statistic])
                    row = {"model": name, "measure": measure, "statistic": statistic, "observed": observed}
                    rows.append(row | {"low": low, "high": high, "within": bool(low - 1e-9 <= observed <= high + 1e-9)})
        return labelled(pd.DataFrame(rows), **self.info.columns) if rows else pd.DataFrame()

    def _is_fair(self, measure: str, phase: ScoredPhase) -> bool:
        """Whether the new groups can be held to the data on this measure.

        A criterion ends real training on a good run of answers, which a replay of those trials does not repeat.
        """
        is_training = measure == TRAINING_ACCURACY
        phases = [each for each in self.info.design.phases if each.asks_category and each.teaches == is_training]
        if may_be_a_model(self.info.source) and not all(each.models_sample for each in phases):
            return False  # they gave their best answers, and the new groups sample theirs
        return bool(is_scored(is_training, phase)) and not (is_training and self.has_criterion)


def shows_a_criterion(group: Group) -> bool:
    """Whether training had a criterion. If none is stated, it shows in more than a few people's ending early."""
    ended_early = group.training_blocks < group.training_blocks.max()
    return group.design.schedule.has_criterion or bool(ended_early.mean() > FEW_DROP_OUT)


def behaviour_of(group: Group, choices: ByTrial) -> Behaviour:
    accuracy = group.accuracy(choices)
    by_person = {
        TRAINING_ACCURACY: _mean_for_each(group, accuracy, [each.in_training for each in group.sequences]),
        TEST_ACCURACY: _mean_for_each(group, accuracy, [each.in_final_test for each in group.sequences]),
    }
    grid = None
    if group.has_test_to_average:
        counts = group.totals(choices, answered_in_final_test)
        grid = mean_of_known(shares(counts))
        counts = counts[counts.any(axis=(1, 2))]
        by_person[TYPICALITY] = np.nansum(counts * grid, axis=(1, 2)) / counts.sum(axis=(1, 2))
    # The new groups give only choices of category, so they have no curve to set beside one of inference.
    infers = any(np.any(each.asks_feature & each.in_training) for each in group.sequences)
    curve = mean_of_known(group.curves(accuracy)) if group.training_blocks.any() and not infers else None
    return Behaviour(grid, curve, {measure: np.sort(own) for measure, own in by_person.items() if len(own)})


def _mean_for_each(group: Group, accuracy: Sequence[np.ndarray], trials: Sequence[np.ndarray]) -> np.ndarray:
    """The mean accuracy of each person who was judged on any of these trials."""
    means = []
    for sequence, own, counted in zip(group.sequences, accuracy, trials, strict=True):
        values = own[counted & sequence.is_judged & ~np.isnan(own)]
        if len(values):
            means.append(values.mean())
    return np.array(means)


def predict_group(population: Population, members: Sequence[Participant], u: np.ndarray, seed: int) -> PredictiveDraws:
    """Simulate new groups. Each of the `members` has just the one sequence that is in this group."""
    random = np.random.default_rng(seed)
    group = Group([member.sequences[0] for member in members], {}, seed)
    u = u[np.linspace(0, len(u) - 1, N_REPLICATES).astype(int)]
    everyone = with_progress(members, len(members), "Predicting")
    responses = [_new_peoples_responses(population, member, u, random) for member in everyone]
    one_hot = np.eye(len(group.design.categories))
    replicates = [
        behaviour_of(group, exchanged([one_hot[own[row]] for own in responses], group.relabellings))
        for row in range(N_REPLICATES)
    ]
    return PredictiveDraws(
        grid=_range_of([each.grid for each in replicates]),
        curve=_range_of([each.curve for each in replicates]),
        by_person=_stacked([each.by_person for each in replicates]),
        statistics=_stacked([each.statistics() for each in replicates]),
    )


def _stacked(replicates: list[dict[Any, Any]]) -> dict[Any, np.ndarray]:
    return {key: np.array([each[key] for each in replicates]) for key in replicates[0]}


def _range_of(replicates: list[np.ndarray | None]) -> Estimate | None:
    if replicates[0] is None:
        return None
    values = np.array(replicates)
    return Estimate(mean_of_known(values), *interval(values))


def _new_peoples_responses(
    population: Population, member: Participant, u: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """Responses to these trials, as (draw, trial), by a new person from each draw of the population."""
    (sequence,) = member.sequences
    space = member.own_space(population.space)
    z = population.normals(u, member.place(population)).one_person_each(random)
    values = space.values_at(in_cube(space, z))[sequence.condition]
    return new_responses(sequence, space.model, values, fresh_seeds(random, len(u)))
