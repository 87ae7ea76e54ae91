"""Fits models to each participant's trials, or to everyone's, and compares them."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from catwarp.analysis import sections
from catwarp.analysis.fitted import FILE, FittedModels, comparison_section, with_weights
from catwarp.analysis.groups import groups_of, is_simulated
from catwarp.analysis.likelihood import Plan, fit_sittings, refuse_random
from catwarp.analysis.page import Page, Report
from catwarp.analysis.reporting import exclusions_section, mark_sources
from catwarp.analysis.space import Freedom, freedoms
from catwarp.analysis.statistics import FLOOR
from catwarp.errors import CatwarpError, CatwarpWarning, check_range, unknown
from catwarp.experiment.dataset import DataLike, read_data
from catwarp.experiment.design import Design, DesignLike
from catwarp.experiment.randomness import checked_seed
from catwarp.experiment.trial_table import Sitting
from catwarp.files import PathLike
from catwarp.simulate.model import Models, load_models
from catwarp.simulate.workers import Workers

PHASES = {"both": "all responses", "training": "the training responses", "test": "the test responses"}


def fit(
    data: DataLike,
    models: Models,
    parameters: Mapping[str, Any] | None = None,
    *,
    free: Sequence[str] = (),
    bounds: Mapping[str, Any] | None = None,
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
    """Maximum likelihood by replay. `parameters` are fixed. The table `fits` has a row for each fit."""
    if phase not in PHASES:
        raise CatwarpError(unknown("phase", phase, PHASES))
    check_range("folds", folds or 2, 2, 100)
    check_range("effort", effort, 1, 100)
    plan, loaded = Plan(phase, checked_seed(seed), effort, folds, intervals), load_models(models, parameters)
    refuse_random(loaded)
    free_models, page = freedoms(loaded, free, bounds, by_condition), Page("Model fits", "fit", out)
    workers, data = Workers(jobs, scheduler, page.folder), read_data(data, design, study=study)
    _warn_of_best_answers(data.sittings, phase)
    pooled = pooled or bool(by_condition)
    units = _pools(data.sittings) if pooled else [[each] for each in data.sittings]
    tasks = [(each.space(_conditions(unit)), unit, plan) for unit in units for each in free_models]
    rows, values = [], {model.name: dict[str, Any]() for model in loaded}
    for (space, unit, _), (row, x) in zip(tasks, workers.map(fit_sittings, tasks, "Fitting"), strict=True):
        who = {"participant": "pooled" if pooled else unit[0].participant, "model": space.model.name}
        where = {
            "design": " ".join(dict.fromkeys(each.design.name for each in unit)),
            "condition": " ".join(space.designs),
        }
        rows.append(who | where | {"source": unit[0].source} | row)
        for each in unit:
            found = None if x is None else space.models(x)[each.condition].values
            values[space.model.name][FittedModels.key(each)] = found
    table = in_order(pd.DataFrame(rows))
    if (table["error"] != "").all():
        raise CatwarpError(f"No fit succeeded. For {table['participant'][0]}: {table['error'][0]}")
    whom = "everyone together" if pooled else "each participant"
    method = (
        f"parameters fitted by maximum likelihood to {PHASES[phase]} of {whom}, with probabilities floored at {FLOOR:g}"
    )
    result = FittedModels({model.name: model for model in loaded}, values, with_weights(table), method)
    mark_sources(page, data)
    comparison_section(page, result.table, method)
    fits_section(page, result.table, free_models)
    exclusions_section(page, data)
    for group in groups_of(data.sittings, result.for_each_participant(), plan.seed):
        page.heading(f"Fitted grids: {group.name}")
        if group.counts.any():
            sections.test_section(page, group, brief=True)
        if group.blocks.any():
            sections.learning_section(page, group)
    page.files[FILE] = result.as_json()
    report = page.finish()
    workers.forget()
    return report


def _pools(sittings: Sequence[Sitting]) -> list[list[Sitting]]:
    """People are never pooled with simulated participants."""
    sources = dict.fromkeys(each.source for each in sittings)
    return [[each for each in sittings if each.source == source] for source in sources]


def _conditions(sittings: Sequence[Sitting]) -> dict[str, Design]:
    designs = {each.condition: each.design for each in sittings}
    for each in sittings:
        other = designs[each.condition]
        if (other.categories, other.dimension_names) != (each.design.categories, each.design.dimension_names):
            raise CatwarpError(f"The condition {each.condition} spans unlike designs. Fit them apart.")
    return designs


def _warn_of_best_answers(sittings: Sequence[Sitting], phase: str) -> None:
    for each in sittings:
        scored = [p for p in each.design.phases if phase in ("both", p.kind) and p.model_answers == "best"]
        if scored and is_simulated(each.source) and each.source != "robot":
            message = (
                f"In {scored[0].kind}, {each.source} gave its best answer, but the likelihood assumes a sampled one."
            )
            warnings.warn(f"{message} To get its parameters back, use --phase test.", CatwarpWarning, stacklevel=3)
            return


def in_order(fits: pd.DataFrame) -> pd.DataFrame:
    """Who, then parameters, then how good the fit is."""
    last = [
        "log_likelihood",
        "deviance",
        "sse",
        "aic",
        "bic",
        "cv_log_likelihood",
        "n_parameters",
        "n_responses",
        "converged",
        "at_bound",
        "floored",
        "error",
    ]
    return fits[[name for name in fits if name not in last] + [name for name in last if name in fits]]


def fits_section(page: Page, fits: pd.DataFrame, free_models: Sequence[Freedom]) -> None:
    page.heading("Parameters")
    page.bullets(
        f"{each.model}: free are "
        + (", ".join(f"{name} from {low:g} to {high:g}" for name, (low, high) in each.bounds.items()) or "none")
        for each in free_models
    )
    caption = (
        "at_bound names parameters that ended at a bound: widen it, or accept that these data do not pin them down."
    )
    free = tuple(name + end for each in free_models for name in each.bounds for end in ("_", "@", " "))
    always = (
        "participant",
        "model",
        "log_likelihood",
        "deviance",
        "sse",
        "aic",
        "bic",
        "converged",
        "at_bound",
        "error",
    )
    page.table("fits", fits, caption, shown=[name for name in fits if name in always or f"{name} ".startswith(free)])
    failed = fits[fits["error"] != ""]
    problems = [f"The fit of {row.model} to {row.participant} failed: {row.error}" for row in failed.itertuples()][:20]
    if stalled := int((fits["converged"] == False).sum()):  # noqa: E712  (failed fits have NaN)
        problems.append(f"{stalled} of {len(fits)} fits did not converge. Try a higher --effort.")
    page.banners += problems
    if problems:
        warnings.warn("\n".join(problems), CatwarpWarning, stacklevel=3)
