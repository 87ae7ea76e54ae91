"""Each model's simulated people, in a design or in a study, and their fits by every model."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import pandas as pd

from catwarp.analyses.plan.population import SimulatedPopulation, simulate_person, table_of_all
from catwarp.analyses.plan.power.pool import PEOPLE_IN_A_TASK, arms_of, even_traits, make_pool
from catwarp.analyses.plan.study_population import StudyPopulation
from catwarp.computing.workers import Workers
from catwarp.data.sequences.sequence import TrialSequence
from catwarp.design.design import Design
from catwarp.estimation.options import FitOptions
from catwarp.estimation.parameters.free import FreeParameters
from catwarp.estimation.parameters.space import ParameterSpace
from catwarp.estimation.sequence_fit import designs_by_condition, fit_sequences


class PlannedStudy(NamedTuple):
    design: Design
    populations: list[SimulatedPopulation]  # of each model
    options: FitOptions
    of_study: Sequence[StudyPopulation] = ()  # the same, if a study file is planned. `design` is then its first

    @property
    def name(self) -> str:
        return self.of_study[0].study.name if self.of_study else self.design.name


class Follower(NamedTuple):
    sequences: list[TrialSequence]
    true_values: dict[str, Any]


def followers(study: PlannedStudy, counts: Sequence[int], workers: Workers) -> tuple[list[list[Follower]], float]:
    """About so many usable people of each model, and how many of the first's it takes to get a usable one."""
    workers, seed = replace(workers, output=None), study.options.seed  # they are made faster than they are saved
    if not study.of_study:
        found = []
        for place, (population, n) in enumerate(zip(study.populations, counts, strict=True)):
            space, numbers = (
                population.space({study.name: study.design}),
                range(place * counts[0], place * counts[0] + n),
            )
            tasks = [
                (study.design, space, seed, numbers[k : k + PEOPLE_IN_A_TASK]) for k in range(0, n, PEOPLE_IN_A_TASK)
            ]
            found.append([each for own in workers.map(_in_a_design, tasks, "Simulating") for each in own])
        return found, 1
    arms = arms_of(study.of_study[0].study)
    pools = [
        make_pool(each, arms, [], even_traits(each, [], -(-n // len(arms)), seed), workers)
        for each, n in zip(study.of_study, counts, strict=True)
    ]
    found = [[Follower(person.sequences, _true(person.columns[0])) for person in pool.usable] for pool in pools]
    return found, pools[0].recruited_for_each_usable


def _in_a_design(design: Design, population: ParameterSpace, seed: int, numbers: range) -> list[Follower]:
    simulated = (simulate_person(design, population, seed, number) for number in numbers)
    return [Follower([sequence], true_values) for _, sequence, true_values in simulated]


def _true(columns: dict[str, object]) -> dict[str, object]:
    return {name: value for name, value in columns.items() if name.startswith("true_")}


def fitted(
    study: PlannedStudy, people: Sequence[Sequence[Follower]], free_models: Sequence[FreeParameters], workers: Workers
) -> pd.DataFrame:
    """A row for each person and each model that is fitted. `source` is the true model."""
    tasks = [
        (study.name, each, [free.space(designs_by_condition(each.sequences)) for free in free_models], study.options)
        for own in people
        for each in own
    ]
    return table_of_all(workers.map(_fit, tasks, f"Fitting in {study.name}"))


def _fit(study: str, person: Follower, spaces: list[ParameterSpace], options: FitOptions) -> list[dict[str, Any]]:
    first = person.sequences[0]
    who = {"participant": first.participant, "design": study, "source": first.source}
    fits = [fit_sequences(space, person.sequences, options, to_assess=False).columns for space in spaces]
    return [
        who | {"model": space.model.name} | person.true_values | fit for space, fit in zip(spaces, fits, strict=True)
    ]
