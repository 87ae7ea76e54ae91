"""Simulated people who differ in their parameters, each fitted by every model."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from catwarp.computing.workers import Workers
from catwarp.data.sequences.sequence import TrialSequence
from catwarp.data.sequences.splitting import split_into_sequences
from catwarp.design.design import Design
from catwarp.errors import CatwarpError, check_range
from catwarp.estimation.fits.table import fit_table
from catwarp.estimation.options import FitOptions, ScoredPhase
from catwarp.estimation.parameters.free import FreeParameters, checked_range
from catwarp.estimation.parameters.space import FreeParameter, ParameterSpace, as_columns
from catwarp.estimation.sequence_fit import fit_sequences
from catwarp.models.abilities import require_abilities
from catwarp.models.engine.cohort import CohortRun, run_cohort
from catwarp.models.loading import settings_by_model
from catwarp.models.model import Model
from catwarp.models.parameters import ByName, Range
from catwarp.models.simulated_tables import trial_table

MIN_IN_POOL = 10  # fewer simulated people of a model say nothing, however alike they happen to be


class SimulatedPopulation(FreeParameters):
    """A model's simulated people. Here, `bounds` are the ranges of their true values."""


def choose_populations(
    free_models: Sequence[FreeParameters], vary: ByName | None, design: Design
) -> list[SimulatedPopulation]:
    """Each model's people, who differ over the ranges in `vary` and in whatever else it fits by itself."""
    found = []
    for free, given in zip(free_models, settings_by_model(vary, [free.model for free in free_models]), strict=True):
        require_abilities(design, free.model)
        ranges = {name: _usual_range(name, free, design) for name in free.bounds if name not in free.added}
        found.append(SimulatedPopulation(free.model, ranges | varied_ranges(free.model, given)))
    return found


def varied_ranges(model: Model, given: ByName) -> dict[str, Range]:
    for name in given:
        if name in model.values:
            raise CatwarpError(f"{name} of {model.name} is both fixed and varied. Choose one.")
    return {name: checked_range(name, model, ends) for name, ends in given.items()}


def _usual_range(name: str, free: FreeParameters, design: Design) -> Range:
    """The range of a parameter's true values: round its default, and within the bounds of the fit."""
    parameter = free.model.parameters[name]
    low, high = free.bounds[name]
    if parameter.per:
        equal_share = 1 / len(parameter.parts(design))
        # A stronger bias keeps a model that gives its best answer from ever reaching a criterion.
        spread = 0.2 if name == "bias" else 0.5
        least, most = equal_share * (1 - spread), equal_share * (1 + spread)
    elif default := free.defaults.get(name, parameter.default):
        least, most = default / 2, default * 2
    else:
        a_third_of_the_way = FreeParameter(name, (low, high)).value([1 / 3])
        least, most = low, np.ravel(a_third_of_the_way).item()
    least, most = max(low, least), min(high, most)
    return (least, most) if least < most else (low, high)


def phase_to_fit(design: Design) -> ScoredPhase:
    """The phases to score. The likelihood assumes sampled answers, so those with best answers are left out."""
    training = [phase.models_sample for phase in design.phases if phase.gives_feedback]
    tests = [phase.models_sample for phase in design.phases if phase.has_right_answers and not phase.teaches]
    if not training and not tests:
        raise CatwarpError(
            f"{design.name} asks for no category or feature, and no other answers are fitted. Add a test."
        )
    can_score_training = bool(training) and all(training)
    can_score_tests = bool(tests) and all(tests)
    if can_score_training and can_score_tests:
        return "both"
    if can_score_training:
        return "training"
    if can_score_tests:
        return "test"
    raise CatwarpError(f'{design.name} has no sampled responses to fit. Set model_answers = "sampled" in a phase.')


def common_phase(designs: Sequence[Design]) -> ScoredPhase:
    phase, *others = {phase_to_fit(design) for design in designs}
    return "both" if others else phase


def fitted_pool(
    design: Design,
    populations: Sequence[SimulatedPopulation],
    free_models: Sequence[FreeParameters],
    n: int,
    options: FitOptions,
    workers: Workers,
) -> pd.DataFrame:
    """A row for each of `n` simulated people of each population, and each fitted model. `source` is the true model."""
    check_range("n", n, 2, 10_000)
    spaces = [free.space({design.name: design}) for free in free_models]
    truths = [population.space({design.name: design}) for population in populations]
    tasks = [(design, truths[number // n], number, spaces, options) for number in range(n * len(truths))]
    return table_of_all(workers.map(_simulate_and_fit, tasks, f"Fitting in {design.name}"))


def table_of_all(fits: Iterable[list[dict[str, Any]]]) -> pd.DataFrame:
    """The table of each simulated person's fits, none of which may have failed."""
    rows = [row for own_rows in fits for row in own_rows]
    failed = [row for row in rows if row["error"]]
    if failed:  # leaving these out would bias every rate
        raise CatwarpError(f"{len(failed)} fits failed. The first, of {failed[0]['model']}: {failed[0]['error']}")
    return fit_table(rows)


def simulate_person(
    design: Design, population: ParameterSpace, seed: int, number: int
) -> tuple[CohortRun, TrialSequence, dict[str, float]]:
    """Draw one person's values and simulate them. Those values come last, as columns such as true_c."""
    drawn = population.drawn(np.random.default_rng([seed, number]))
    model = population.model.with_values({axis.name: value for axis, value in drawn.items()})
    run = run_cohort(design, model, seed, [number])
    (sequence,) = split_into_sequences(trial_table(run), {design.name: design})
    return run, sequence, {f"true_{name}": value for name, value in as_columns(drawn).items()}


def _simulate_and_fit(
    design: Design, population: ParameterSpace, number: int, spaces: list[ParameterSpace], options: FitOptions
) -> list[dict[str, Any]]:
    _, sequence, truth = simulate_person(design, population, options.seed, number)
    who = {"participant": sequence.participant, "design": design.name, "source": sequence.source}
    return [
        who | {"model": space.model.name} | truth | fit_sequences(space, [sequence], options, to_assess=False).columns
        for space in spaces
    ]
