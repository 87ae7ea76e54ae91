"""Fits models to each participant's trials, or to everyone's, and compares them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from catwarp.analysis.groups import groups_of, is_simulated, source_notices
from catwarp.analysis.statistics import FLOOR
from catwarp.data.dataset import DataLike, read_data
from catwarp.data.trial_table import TrialSequence
from catwarp.design.design import Design
from catwarp.design.design_file import DesignLike
from catwarp.errors import CatwarpError
from catwarp.fitting import cautions
from catwarp.fitting.parameter_space import FreeParameters, choose_free_parameters
from catwarp.fitting.stored_fits import FILE, FittedModels, comparison_section, fits_section, in_order, with_weights
from catwarp.fitting.trial_likelihood import EARLY, PHASES, FitOptions, checked_options, fit_sequences, refuse_random
from catwarp.models.model import Models, load_models
from catwarp.plumbing.files import PathLike
from catwarp.plumbing.workers import Workers
from catwarp.reports import group_sections as sections
from catwarp.reports.data_report import exclusions_section
from catwarp.reports.page import Report, open_page


def fit(
    data: DataLike,
    models: Models,
    parameters: Mapping[str, Any] | None = None,
    *,
    free: Sequence[str] = (),
    bounds: Mapping[str, Any] | None = None,
    same_responding: bool = False,
    phase: str = "both",
    pooled: bool = False,
    by_condition: Sequence[str] = (),
    folds: int = 0,
    intervals: bool = False,
    effort: int = 1,
    design: DesignLike | None = None,
    study: PathLike | None = None,
    seed: int = 0,
    out: PathLike | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
) -> Report:
    """Maximum likelihood by replay. `parameters` are fixed. The table `fits` has a row for each fit.

    With `same_responding`, a response option that one model fits is fitted in all.
    """
    plan = checked_options(phase=phase, seed=seed, effort=effort, folds=folds, intervals=intervals)
    free_models = choose_free_parameters(load_models(models, parameters), free, bounds, by_condition, same_responding)
    refuse_random([each.model for each in free_models])
    with open_page("Model fits", "fit", out) as page:
        workers, data = page.workers(jobs, scheduler), read_data(data, design, study=study)
        data.require_responses()
        pooled = pooled or bool(by_condition)
        notices = source_notices(each.source for each in data.sequences)
        page.banners += notices
        page.warn(_best_answers(data.sequences, phase) + cautions.before_fitting(free_models, data.designs.values()))
        if pooled and len(data.sequences) > 1:
            page.warn([cautions.POOLED])
        result = _fit_all(data.sequences, free_models, plan, pooled, workers)
        page.warn(_mostly_unscored(result.table) + cautions.after_fitting(result.table))
        result = replace(result, cautions=page.banners[len(notices) :])
        comparison_section(page, result.table, result.method)
        fits_section(page, result.table, free_models)
        exclusions_section(page, data)
        for group in groups_of(data.sequences, result.for_each_participant(), plan.seed, result.models):
            page.heading(f"Fitted grids: {group.name}")
            if group.counts.any():
                sections.test_section(page, group, brief=True)
            if group.blocks.any():
                sections.learning_section(page, group)
        page.files[FILE] = result.as_json()
        return page.finish()


def _fit_all(
    sequences: Sequence[TrialSequence],
    free_models: Sequence[FreeParameters],
    plan: FitOptions,
    pooled: bool,
    workers: Workers,
) -> FittedModels:
    units = _pools(sequences) if pooled else [[each] for each in sequences]
    tasks = [(each.space(_conditions(unit)), unit, plan) for unit in units for each in free_models]
    models = {each.model.name: each.model for each in free_models}
    rows, values = [], {name: dict[str, Any]() for name in models}
    for (space, unit, _), (row, x) in zip(tasks, workers.map(fit_sequences, tasks, "Fitting"), strict=True):
        who = {
            "participant": "pooled" if pooled else unit[0].participant,
            "model": space.model.name,
            "design": " ".join(dict.fromkeys(each.design.name for each in unit)),
            "condition": " ".join(space.designs),
            "source": unit[0].source,
        }
        rows.append(who | row)
        found = {} if x is None else {condition: model.values for condition, model in space.models(x).items()}
        values[space.model.name] |= {FittedModels.key(each): found.get(each.condition) for each in unit}
    table = in_order(pd.DataFrame(rows))
    if (table["error"] != "").all():
        raise CatwarpError(f"No fit succeeded. For {table['participant'][0]}: {table['error'][0]}")
    scored = f"{PHASES[plan.phase]} of {'everyone together' if pooled else 'each participant'}"
    if table["n_unscored"].any():
        scored += " (training was scored only once each category had had feedback)"
    method = f"parameters fitted by maximum likelihood to {scored}, with probabilities floored at {FLOOR:g}"
    return FittedModels(models, values, with_weights(table), method, plan.phase, cautions=[])


def _pools(sequences: Sequence[TrialSequence]) -> list[list[TrialSequence]]:
    """People are never pooled with simulated participants."""
    sources = dict.fromkeys(each.source for each in sequences)
    return [[each for each in sequences if each.source == source] for source in sources]


def _conditions(sequences: Sequence[TrialSequence]) -> dict[str, Design]:
    designs = {each.condition: each.design for each in sequences}
    for each in sequences:
        other = designs[each.condition]
        if (other.categories, other.dimension_names) != (each.design.categories, each.design.dimension_names):
            raise CatwarpError(f"The condition {each.condition} spans unlike designs. Fit them apart.")
    return designs


def _best_answers(sequences: Sequence[TrialSequence], phase: str) -> list[str]:
    for each in sequences:
        scored = [p for p in each.design.phases if phase in ("both", p.kind) and p.model_answers == "best"]
        if scored and is_simulated(each.source) and each.source != "robot":
            fault = f"In {scored[0].kind}, {each.source} gave its best answer, but the likelihood assumes a sampled one"
            return [f"{fault}. To get its parameters back, use --phase test."]
    return []


def _mostly_unscored(fits: pd.DataFrame) -> list[str]:
    """Usually only the first few trials are lost, but a design may bring in a category late."""
    many = fits[fits["n_unscored"] > np.maximum(fits["n_responses"] / 4, 30)]
    if many.empty:
        return []
    return [
        f"Up to {many['n_unscored'].max():.0f} training responses of a fit are not scored (n_unscored), because they"
        f" came {EARLY}. The models still learn from those trials."
    ]
