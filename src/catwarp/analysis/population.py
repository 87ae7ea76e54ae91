"""Simulated people who differ in their parameters, each fitted by every model."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from catwarp.analysis.fitted import with_weights
from catwarp.analysis.fitting import in_order
from catwarp.analysis.likelihood import Plan, fit_sittings, refuse_random
from catwarp.analysis.space import Axis, Freedom, Space, checked_range
from catwarp.errors import CatwarpError, check_range
from catwarp.experiment.design import Design
from catwarp.experiment.trial_table import sittings_of
from catwarp.simulate.model import labels, shared_out
from catwarp.simulate.participants import run_cohort, trial_table
from catwarp.simulate.workers import Workers


def populations(free_models: Sequence[Freedom], vary: Mapping[str, Any] | None, design: Design) -> list[Freedom]:
    """Each free parameter ranges from half to twice its default, within its bounds, unless `vary` gives a range."""
    found = []
    for each, given in zip(free_models, shared_out(vary, [each.model for each in free_models]), strict=True):
        ranges = {}
        for name, (low, high) in each.bounds.items():
            parameter = each.model.parameters[name]
            usual = 1 / len(labels(parameter, design)) if parameter.per else parameter.default or 0
            around = max(low, usual / 2), min(high, 2 * usual)
            lowest_third = low, float(np.ravel(Axis(name, (low, high), (), False, None).value([1 / 3]))[0])
            ranges[name] = around if around[0] < around[1] else (low, high) if usual else lowest_third
        for name in given.keys() & each.model.values.keys():
            raise CatwarpError(f"{name} of {each.model.name} is both fixed and varied. Choose one.")
        found.append(
            Freedom(each.model, ranges | {name: checked_range(name, each.model, given[name]) for name in given})
        )
    return found


def describe(population: Freedom) -> str:
    ranges = ", ".join(f"{name} from {low:.3g} to {high:.3g}" for name, (low, high) in population.bounds.items())
    return f"{population.model}: {ranges or 'all alike'}"


def phase_to_fit(design: Design) -> str:
    """The likelihood assumes sampled answers, so a phase answered with the best one is not scored."""
    kinds = {phase.kind for phase in design.phases} - {
        phase.kind for phase in design.phases if phase.model_answers == "best"
    }
    if not kinds:
        raise CatwarpError(f'{design.name} has no sampled responses to fit. Set model_answers = "sampled" in a phase.')
    return "both" if len(kinds) == 2 else kinds.pop()


def _simulate_and_fit(
    design: Design, population: Space, stream: int, spaces: list[Space], plan: Plan
) -> list[dict[str, Any]]:
    x = np.random.default_rng([plan.seed, stream]).random(population.size)
    run = run_cohort(design, population.models(x)[design.name], plan.seed, np.array([stream]))
    (sitting,) = sittings_of(trial_table(design, plan.seed, run), {design.name: design})
    truth = {f"true_{name}": value for name, value in population.free_columns(x).items()}
    who = {"participant": sitting.participant, "design": design.name, "source": sitting.source}
    return [who | {"model": space.model.name} | truth | fit_sittings(space, [sitting], plan).row for space in spaces]


def fitted_pool(
    design: Design, people: Sequence[Freedom], free_models: Sequence[Freedom], n: int, seed: int, workers: Workers
) -> pd.DataFrame:
    """A row for each simulated person and fitted model. `source` is the true model."""
    check_range("n", n, 2, 10_000)
    refuse_random([each.model for each in free_models])
    one, plan = {design.name: design}, Plan(phase_to_fit(design), seed)
    spaces, truths = [each.space(one) for each in free_models], [each.space(one) for each in people]
    tasks = [
        (design, truth, place * n + person, spaces, plan) for place, truth in enumerate(truths) for person in range(n)
    ]
    pool = pd.DataFrame(
        [row for rows in workers.map(_simulate_and_fit, tasks, f"Fitting in {design.name}") for row in rows]
    )
    if (failed := pool[pool["error"] != ""]).size:  # leaving these out would bias every rate
        raise CatwarpError(
            f"{len(failed)} fits failed. The first, of {failed['model'].iloc[0]}: {failed['error'].iloc[0]}"
        )
    return with_weights(in_order(pool))
