"""Whether fitting gets back the parameters and the models that made the data."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from catwarp.analysis.statistics import correlation, rank_correlation_interval, rmse
from catwarp.design.design_file import DesignLike, load_design
from catwarp.fitting import cautions
from catwarp.fitting.parameter_space import Axis, ParameterSpace, choose_free_parameters
from catwarp.fitting.stored_fits import comparison
from catwarp.fitting.trial_likelihood import PHASES, checked_options
from catwarp.models.model import Models, load_models
from catwarp.planning.population import MIN_IN_POOL, describe, fitted_pool, phase_to_fit, populations
from catwarp.plumbing.files import PathLike
from catwarp.reports.figures import panels, styled
from catwarp.reports.page import Page, Report, open_page

IDENTIFIED = 0.5  # the rank correlation under which a parameter is called not recovered
RECOVERED, NOT_RECOVERED, TOO_FEW = "recovered", "not recovered", "too few to tell"


def recover(
    design: DesignLike,
    models: Models,
    parameters: Mapping[str, Any] | None = None,
    *,
    free: Sequence[str] = (),
    bounds: Mapping[str, Any] | None = None,
    same_responding: bool = False,
    vary: Mapping[str, Any] | None = None,
    n: int = 30,
    effort: int = 1,
    seed: int = 0,
    out: PathLike | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
) -> Report:
    """Simulate `n` people of each model, with parameters drawn from `vary`, and fit every model to each."""
    design = load_design(design)
    free_models = choose_free_parameters(load_models(models, parameters), free, bounds, same_responding=same_responding)
    people = populations(free_models, vary, design)
    with open_page(f"Recovery in {design.name}", "recover", out) as page:
        plan = checked_options(phase=phase_to_fit(design), seed=seed, effort=effort)
        page.banners.append(f"Simulated data: {n} participants of each model, fitted on {PHASES[plan.phase]}.")
        page.warn(cautions.before_fitting(free_models, [design]))
        pool = fitted_pool(design, people, free_models, n, plan, page.workers(jobs, scheduler))
        page.warn(cautions.decided_by_floor(pool) + cautions.without_effect(pool))
        page.bullets([*map(describe, people), *cautions.unconverged(pool)])
        _parameters_section(page, pool, [each.space({design.name: design}) for each in free_models])
        page.warn(_too_few(page.tables["parameter_recovery"][0], n))
        _models_section(page, pool, n)
        page.table("fits", pool)
        return page.finish()


def _parameters_section(page: Page, pool: pd.DataFrame, spaces: list[ParameterSpace]) -> None:
    page.heading("Parameters")
    rows = []
    for space in spaces:
        name = space.model.name
        own = pool[(pool["source"] == name) & (pool["model"] == name)]
        shown = [(axis, column) for axis in space.axes for column in axis.columns[: axis.size]]
        rows += [{"model": name, "parameter": column} | _recovered(own, column) for _, column in shown]
        if shown:
            caption = f"{name}: fitted against true values. The line is equality."
            page.figure(f"recovery-{name}", _scatter(own, shown), caption)
    columns = ["model", "parameter", "r", "rank_r", "bias", "median_error", "rmse", "at_bound", "recovered"]
    columns += ["rank_r_low", "rank_r_high", "verdict"]
    caption = (
        "bias is the mean of fitted minus true; at_bound is a share of fits. Over these ranges, a parameter is"
        f" recovered if rank_r is {IDENTIFIED} or more and its 95% interval lies above 0, and not recovered if the"
        f" interval lies below {IDENTIFIED}."
    )
    page.table("parameter_recovery", pd.DataFrame(rows, columns=columns), caption)


def _models_section(page: Page, pool: pd.DataFrame, n: int) -> None:
    page.heading("Models")
    best = {str(truth): comparison(own).set_index("model") for truth, own in pool.groupby("source", sort=False)}
    rows = [
        {"criterion": criterion, "true_model": truth} | (table[f"best_by_{criterion}"] / n).to_dict()
        for criterion in ("aic", "bic")
        for truth, table in best.items()
    ]
    caption = "The confusion matrix: the share of each true model's participants whom each model fits best."
    page.table("model_recovery", pd.DataFrame(rows), caption)


def _recovered(fits: pd.DataFrame, column: str) -> dict[str, Any]:
    true, fitted = fits[f"true_{column}"], fits[column]
    rank_r = correlation(true.rank().to_numpy(), fitted.rank().to_numpy())
    low, high = rank_correlation_interval(rank_r, len(fits))
    verdict = recovery_verdict(rank_r, len(fits))
    return {
        "r": correlation(true.to_numpy(), fitted.to_numpy()),
        "rank_r": rank_r,
        "bias": (fitted - true).mean(),
        "median_error": (fitted - true).median(),
        "rmse": rmse(fitted.to_numpy(), true.to_numpy()),
        "at_bound": np.mean([f" {column} " in f" {names} " for names in fits["at_bound"]]),
        "recovered": verdict == RECOVERED,
        "rank_r_low": low,
        "rank_r_high": high,
        "verdict": verdict,
    }


def recovery_verdict(rank_r: float, n: int) -> str:
    """`rank_r` is NaN if everyone got the same value."""
    low, high = rank_correlation_interval(rank_r, n)
    if n < MIN_IN_POOL:
        return TOO_FEW
    if rank_r >= IDENTIFIED and low > 0:
        return RECOVERED
    return TOO_FEW if high >= IDENTIFIED else NOT_RECOVERED


def _too_few(parameters: pd.DataFrame, n: int) -> list[str]:
    if n < MIN_IN_POOL:
        return [
            f"A pool of {n} is too small to tell whether parameters or models are recovered. Raise -n to 30 or more."
        ]
    unsure = parameters[parameters["verdict"] == TOO_FEW]
    if unsure.empty:
        return []
    names = ", ".join(unsure["parameter"] + " of " + unsure["model"])
    return [f"A pool of {n} is too small to tell whether these are recovered: {names}. Raise -n."]


@styled
def _scatter(fits: pd.DataFrame, shown: list[tuple[Axis, str]]) -> Figure:
    figure, panel = panels(len(shown), 3, 2.1)
    for axes, (axis, column) in zip(panel, shown, strict=True):
        true = fits[f"true_{column}"]
        axes.plot(true, fits[column], "o", color="black", alpha=0.6)
        equality = np.linspace(true.min(), true.max())  # a curve on a log scale
        axes.plot(equality, equality, color="#D55E00")
        axes.set(title=column, xlabel="true", ylabel="fitted")
        if axis.logarithmic:
            axes.set_yscale("log")
            axes.yaxis.set_major_formatter("{x:g}")
            axes.yaxis.set_minor_formatter("")
    return figure
