"""Fits to a group's totals. Models are simulated, on the same seed throughout."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from catwarp.analysis.groups import source_notices
from catwarp.design.design_file import DesignLike
from catwarp.fitting import cautions
from catwarp.fitting.aggregate_objectives import Counts, Curve, Table, read_counts, read_curves
from catwarp.fitting.optimiser import minimise, profile_intervals
from catwarp.fitting.parameter_space import FreeParameters, ParameterSpace, choose_free_parameters
from catwarp.fitting.stored_fits import fits_section, in_order, with_weights
from catwarp.fitting.trial_likelihood import FitOptions, checked_options, criteria, summary
from catwarp.models.model import Models, load_models
from catwarp.plumbing.files import PathLike
from catwarp.reports.page import Report, open_page

Totals = Sequence[Counts | Curve]


def fit_counts(
    counts: Table,
    models: Models,
    parameters: Mapping[str, Any] | None = None,
    *,
    free: Sequence[str] = (),
    bounds: Mapping[str, Any] | None = None,
    same_responding: bool = False,
    by_condition: Sequence[str] = (),
    intervals: bool = False,
    runs: int = 100,
    effort: int = 1,
    design: DesignLike | None = None,
    seed: int = 0,
    out: PathLike | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
) -> Report:
    """Multinomial maximum likelihood of test responses: a row for each item, with n_A, n_B, … or with p_B and n.

    `counts` may be "published", for the people of Aha & Goldstone (1992).
    """
    free_models = choose_free_parameters(load_models(models, parameters), free, bounds, by_condition, same_responding)
    plan = checked_options(seed=seed, effort=effort, intervals=intervals, runs=runs)
    return _fit_all(read_counts(counts, design), free_models, plan, out, jobs, scheduler)


def fit_curves(
    curves: Table,
    models: Models,
    parameters: Mapping[str, Any] | None = None,
    *,
    free: Sequence[str] = (),
    bounds: Mapping[str, Any] | None = None,
    same_responding: bool = False,
    by_condition: Sequence[str] = (),
    runs: int = 100,
    effort: int = 1,
    design: DesignLike | None = None,
    seed: int = 0,
    out: PathLike | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
) -> Report:
    """Least squares on learning curves: a row for each `design` and `block`, with its `error` from 0 to 1."""
    free_models = choose_free_parameters(load_models(models, parameters), free, bounds, by_condition, same_responding)
    plan = checked_options(seed=seed, effort=effort, runs=runs)
    return _fit_all(read_curves(curves, design), free_models, plan, out, jobs, scheduler)


def _fit_all(
    totals: Totals,
    free_models: list[FreeParameters],
    plan: FitOptions,
    out: PathLike | None,
    jobs: int,
    scheduler: str | None,
) -> Report:
    designs = {each.design.name: each.design for each in totals}
    with open_page("Model fits", "fit", out) as page:
        tasks = [(each.space(designs), totals, plan) for each in free_models]
        page.banners += source_notices(each.source for each in totals)
        page.warn(cautions.before_fitting(free_models, designs.values()))
        invites_inference = len(free_models) > 1 or plan.intervals or free_models[0].by_condition
        if isinstance(totals[0], Counts) and invites_inference:
            page.warn([f"Counts that are summed over people make a pooled fit. {cautions.POOLED}"])
        rows, predicted = zip(*page.workers(jobs, scheduler).map(_fit_one, tasks, "Fitting"), strict=True)
        fits = in_order(pd.DataFrame(rows))
        page.warn(cautions.after_fitting(fits))
        page.say(f"Each model is the mean of {plan.runs} simulated participants in each design.")
        fits_section(page, with_weights(fits) if "aic" in fits else fits, free_models)
        for each, values in zip(totals, zip(*predicted, strict=True), strict=True):
            page.heading(each.design.name)
            each.show(page, dict(zip(fits["model"], values, strict=True)))
        return page.finish()


def _fit_one(space: ParameterSpace, totals: Totals, plan: FitOptions) -> tuple[dict[str, Any], list[np.ndarray]]:
    """The model's row of fits.csv, and what it then predicts in each design."""

    def predicted(x: np.ndarray) -> list[np.ndarray]:
        models = space.models(x)
        return [each.predicted(models[each.design.name], plan.seed, plan.runs) for each in totals]

    def loss(x: np.ndarray) -> float:
        return sum(each.loss(values) for each, values in zip(totals, predicted(x), strict=True))

    best = minimise(loss, space.size, plan.seed, plan.effort, rugged=False)
    fitted = predicted(best.x)
    measures = [each.measures(values) for each, values in zip(totals, fitted, strict=True)]
    row: dict[str, Any] = {"participant": "group", "model": space.model.name, "design": " ".join(space.designs)}
    row |= {"source": totals[0].source, "error": ""} | summary(space, best, loss)
    row |= {name: sum(each[name] for each in measures) for name in measures[0]}
    if "log_likelihood" in row:
        row |= criteria(row["log_likelihood"], space.size, row["n_responses"])
    if plan.intervals:
        row |= profile_intervals(loss, space, best, plan.seed)
    return row, fitted
