"""The pages of `catwarp fit`."""

from collections.abc import Sequence

import pandas as pd

from catwarp.analysis.groups import label_of
from catwarp.fitting.aggregate_fits import AggregateFits, FittedCurve, FittedGrid
from catwarp.fitting.fit_table import DIAGNOSTICS, MEASURES, ModelComparison
from catwarp.fitting.free_parameters import ModelRanges
from catwarp.fitting.trial_fits import TrialFits
from catwarp.reports.figures.curves import learning_curves
from catwarp.reports.grid_sections import show_grids
from catwarp.reports.group_sections import show_exclusions, show_final_test, show_learning
from catwarp.reports.page import Page

TITLE = "Model fits"


def trial_fits_page(result: TrialFits) -> Page:
    page = Page(TITLE, result.notices + result.cautions)
    show_comparison(page, result.comparison)
    _show_parameters(page, result.fits, result.free)
    show_exclusions(page, result.excluded, result.notes_on_files)
    for group in result.groups:
        page.heading(f"Fitted grids: {group.info.name}")
        if group.final_test:
            show_final_test(page, group.final_test, with_interval_grids=False)
        if group.learning:
            show_learning(page, group.learning)
    return page


def aggregate_fits_page(result: AggregateFits) -> Page:
    page = Page(TITLE, result.notices + result.cautions)
    page.say(f"Each model is the mean of {result.runs} simulated participants in each design.")
    _show_parameters(page, result.fits, result.free)
    for fitted in result.by_design:
        page.heading(fitted.design.name)
        if isinstance(fitted, FittedGrid):
            _show_fitted_grid(page, fitted)
        else:
            _show_fitted_curve(page, fitted)
    return page


def show_comparison(page: Page, comparison: ModelComparison) -> None:
    page.heading("Models compared")
    page.say(f"Each model has {comparison.method}.")
    if comparison.n_left_out:
        page.say(
            f"{comparison.n_left_out} with a failed fit are left out of this comparison, and of that model's grids and"
            " curves."
        )
    caption = (
        "Likelihoods and criteria are summed, and weights averaged, over participants. Lower AIC and BIC are better. "
        "best_by counts the participants whom each model fits best."
    )
    page.table("comparison", comparison.table, caption)


def _show_parameters(page: Page, fits: pd.DataFrame, free: Sequence[ModelRanges]) -> None:
    page.heading("Parameters")
    page.bullets(f"{ranges.model}: free are {ranges.as_text or 'none'}" for ranges in free)
    caption = "at_bound names parameters at a bound: widen it, or accept that these data do not pin them down."
    if "floored" in fits:
        caption += " floored counts the responses that the model all but rules out."
    free_names = {name for ranges in free for name in ranges.bounds}
    shown = {"participant", "model", *MEASURES, *DIAGNOSTICS, *free_names}
    prefixes = tuple(name + joint for name in free_names for joint in "_@")  # as in w_size, c_low and c@easy
    page.table("fits", fits, caption, [name for name in fits if name in shown or name.startswith(prefixes)])


def _show_fitted_grid(page: Page, fitted: FittedGrid) -> None:
    by_title = {label_of(fitted.source): fitted.observed} | fitted.models
    show_grids(page, f"grids-{fitted.design.name}", fitted.design, by_title, "The data and the fitted models.")
    page.table("agreement", fitted.agreement, "Agreement with the fitted data.")


def _show_fitted_curve(page: Page, fitted: FittedCurve) -> None:
    errors = {label_of(fitted.source): fitted.observed} | fitted.models
    figure = learning_curves({title: 1 - curve for title, curve in errors.items()})
    caption = "A simulated participant who has reached criterion counts as error-free."
    page.figure(f"learning-{fitted.design.name}", figure, caption)
