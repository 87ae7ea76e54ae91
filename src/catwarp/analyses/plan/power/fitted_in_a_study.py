"""Each model's usable people in a study, fitted by every model."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from catwarp.analyses.plan.population import table_of_all
from catwarp.analyses.plan.power.pool import PooledPerson, arms_of, even_traits, make_pool
from catwarp.analyses.plan.study_population import StudyPopulation
from catwarp.computing.workers import Workers
from catwarp.estimation.options import FitOptions
from catwarp.estimation.parameters.free import FreeParameters
from catwarp.estimation.parameters.space import ParameterSpace
from catwarp.estimation.sequence_fit import designs_by_condition, fit_sequences


def fitted_in_a_study(
    populations: Sequence[StudyPopulation],
    free_models: Sequence[FreeParameters],
    n: int,
    options: FitOptions,
    workers: Workers,
) -> tuple[pd.DataFrame, float]:
    """The fits to about `n` people of each model, and how many of the first's it takes to get a usable one."""
    study = populations[0].study
    arms = arms_of(study)
    simulating = replace(workers, output=None)
    pools = [
        make_pool(each, arms, [], even_traits(each, [], -(-n // len(arms)), options.seed), simulating)
        for each in populations
    ]
    tasks = [
        (study.name, person, [free.space(designs_by_condition(person.sequences)) for free in free_models], options)
        for pool in pools
        for person in pool.usable
    ]
    return table_of_all(workers.map(_fit, tasks, f"Fitting in {study.name}")), pools[0].recruited_for_each_usable


def _fit(study: str, person: PooledPerson, spaces: list[ParameterSpace], options: FitOptions) -> list[dict[str, Any]]:
    first = person.sequences[0]
    who = {"participant": first.participant, "design": study, "source": first.source}
    truth = {name: value for name, value in person.columns[0].items() if name.startswith("true_")}
    fits = [fit_sequences(space, person.sequences, options, to_assess=False).columns for space in spaces]
    return [who | {"model": space.model.name} | truth | fit for space, fit in zip(spaces, fits, strict=True)]
