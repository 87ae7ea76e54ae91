"""Simulated people who differ in their parameters, each fitted by every model."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from catwarp.data.trial_table import split_into_sequences
from catwarp.design.design import Design
from catwarp.errors import CatwarpError, check_range
from catwarp.fitting.parameter_space import Axis, FreeParameters, ParameterSpace, Range, as_columns, checked_range
from catwarp.fitting.stored_fits import in_order, with_weights
from catwarp.fitting.trial_likelihood import FitOptions, fit_sequences, refuse_random
from catwarp.models.model import labels, settings_by_model
from catwarp.plumbing.workers import Workers
from catwarp.simulate.cohort_run import run_cohort, trial_table

MIN_IN_POOL = 10  # fewer simulated people of a model say nothing, however alike they happen to be


def populations(
    free_models: Sequence[FreeParameters], vary: Mapping[str, Any] | None, design: Design
) -> list[FreeParameters]:
    """For each model, how its people differ: over the ranges in `vary`, and in all other free parameters."""
    found = []
    for each, given in zip(free_models, settings_by_model(vary, [each.model for each in free_models]), strict=True):
        for name in given.keys() & each.model.values.keys():
            raise CatwarpError(f"{name} of {each.model.name} is both fixed and varied. Choose one.")
        usual = {name: _usual_range(name, each, design) for name in each.bounds}
        found.append(
            FreeParameters(each.model, usual | {name: checked_range(name, each.model, given[name]) for name in given})
        )
    return found


def _usual_range(name: str, free: FreeParameters, design: Design) -> Range:
    parameter, (low, high) = free.model.parameters[name], free.bounds[name]
    if parameter.per:
        # A stronger bias keeps a model that gives its best answer from ever reaching a criterion.
        equal, spread = 1 / len(labels(parameter, design)), 0.2 if name == "bias" else 0.5
        least, most = equal * (1 - spread), equal * (1 + spread)
    elif parameter.default:
        least, most = parameter.default / 2, parameter.default * 2
    else:
        least, most = low, np.ravel(Axis(name, (low, high), (), False, None).value([1 / 3])).item()
    return (max(low, least), min(high, most)) if max(low, least) < min(high, most) else (low, high)


def describe(population: FreeParameters) -> str:
    return f"{population.model}: {population.ranges or 'all alike'}"


def phase_to_fit(design: Design) -> str:
    """The likelihood assumes sampled answers, so a phase answered with the best one is not scored."""
    kinds = {phase.kind for phase in design.phases}
    kinds -= {phase.kind for phase in design.phases if phase.model_answers == "best"}
    if not kinds:
        raise CatwarpError(f'{design.name} has no sampled responses to fit. Set model_answers = "sampled" in a phase.')
    return "both" if len(kinds) == 2 else kinds.pop()


def _simulate_and_fit(
    design: Design, population: ParameterSpace, stream: int, spaces: list[ParameterSpace], plan: FitOptions
) -> list[dict[str, Any]]:
    drawn = population.drawn(np.random.default_rng([plan.seed, stream]))
    model = population.model.with_values({axis.name: value for axis, value in drawn})
    run = run_cohort(design, model, plan.seed, np.array([stream]))
    (sequence,) = split_into_sequences(trial_table(design, plan.seed, run), {design.name: design})
    truth = {f"true_{name}": value for name, value in as_columns(drawn).items()}
    who = {"participant": sequence.participant, "design": design.name, "source": sequence.source}
    return [who | {"model": space.model.name} | truth | fit_sequences(space, [sequence], plan).row for space in spaces]


def fitted_pool(
    design: Design,
    people: Sequence[FreeParameters],
    free_models: Sequence[FreeParameters],
    n: int,
    plan: FitOptions,
    workers: Workers,
) -> pd.DataFrame:
    """A row for each simulated person and fitted model. `source` is the true model."""
    check_range("n", n, 2, 10_000)
    refuse_random([each.model for each in free_models])
    spaces, truths = ([each.space({design.name: design}) for each in side] for side in (free_models, people))
    tasks = [(design, truths[stream // n], stream, spaces, plan) for stream in range(n * len(truths))]
    pool = pd.DataFrame(chain.from_iterable(workers.map(_simulate_and_fit, tasks, f"Fitting in {design.name}")))
    if len(failed := pool[pool["error"] != ""]):  # leaving these out would bias every rate
        first = failed.iloc[0]
        raise CatwarpError(f"{len(failed)} fits failed. The first, of {first['model']}: {first['error']}")
    return with_weights(in_order(pool))
