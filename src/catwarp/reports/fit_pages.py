"""The pages of `catwarp fit`."""

from collections.abc import Sequence
from functools import partial

import pandas as pd

from catwarp.analysis.groups import label_of
from catwarp.fitting.aggregate_fits import AggregateFits, FittedCurve, FittedGrid
from catwarp.fitting.fit_table import (
    AT_BOUND,
    FAILED,
    UNCONVERGED,
    WHO,
    ModelComparison,
    doubts,
    parameter_columns,
)
from catwarp.fitting.free_parameters import ModelRanges
from catwarp.fitting.trial_fits import TrialFits
from catwarp.plumbing.wording import counted, joined
from catwarp.reports.adequacy_section import show_adequacy
from catwarp.reports.figures.comparisons import model_ranking
from catwarp.reports.figures.curves import learning_curves
from catwarp.reports.grid_sections import agreement_columns, show_responses
from catwarp.reports.group_sections import (
    MAX_GROUPS_DRAWN,
    RMSE,
    say_which_groups_are_drawn,
    show_exclusions,
    show_learning_details,
    show_main_figure,
    show_stimulus_space,
    show_test_details,
)
from catwarp.reports.page import Page
from catwarp.reports.tables import as_given, intervals, numbers, one_decimal, text, two_decimals, whole

TITLE = "Model fits"


def trial_fits_page(result: TrialFits) -> Page:
    page = Page(TITLE, result.notices, result.cautions)
    groups = result.groups[:MAX_GROUPS_DRAWN]
    has_ranking = len(result.comparison.table) > 1
    if has_ranking:
        show_ranking(page, result.comparison)
    else:
        show_main_figure(page, groups[0].final_test, groups[0].learning)

    page.heading("The models compared" if has_ranking else "How well it fits")
    show_comparison(page, result.comparison)
    show_adequacy(page, result.adequacy)
    _show_parameters(page, result.comparison.fits, result.free)
    say_which_groups_are_drawn(page, len(result.groups))
    for group in groups:
        page.heading(f"Data and fits: {group.info.name}")
        if has_ranking or group is not groups[0]:
            show_main_figure(page, group.final_test, group.learning)
        if group.final_test:
            show_test_details(page, group.final_test, with_interval_grids=False)
        if group.stimulus_space:
            show_stimulus_space(page, group.stimulus_space)
        if group.learning:
            show_learning_details(page, group.learning)
    show_exclusions(page, result.excluded)
    return page


def aggregate_fits_page(result: AggregateFits) -> Page:
    page = Page(TITLE, result.notices, result.cautions)
    if result.comparison:
        show_ranking(page, result.comparison)
    for place, fitted in enumerate(result.by_design):
        if place > 0 or page.to_draw:  # the first figure opens the page
            page.heading(f"Data and fits: {fitted.design.name}")
        if isinstance(fitted, FittedGrid):
            _show_fitted_grid(page, fitted)
        else:
            _show_fitted_curve(page, fitted)
    _show_parameters(page, result.fits, result.free)
    page.say(f"Each model's prediction is the mean of {counted(result.runs, 'simulated participant')} in each design.")
    return page


def show_ranking(page: Page, comparison: ModelComparison) -> None:
    if len(comparison.table) < 2:
        return
    caption = (
        "AIC and BIC measure how badly a model fits, and add a charge for each of its parameters. BIC usually charges"
        " more. A shorter bar is better."
    )
    own_aic = comparison.aic if comparison.is_by_participant else None
    if own_aic is not None:
        caption += " Each dot is a participant, and one to the left of the line is fitted better by that row's model."
    page.figure("comparison", partial(model_ranking, comparison.table.set_index("model"), own_aic), caption)


def show_comparison(page: Page, comparison: ModelComparison) -> None:
    page.say(f"Each model has {comparison.method}.")
    if comparison.n_left_out:
        page.say(
            f"This comparison leaves out {counted(comparison.n_left_out, 'participant')} for whom a fit failed, and so"
            " do that model's figures."
        )
    table = comparison.table
    values = [
        numbers("Free parameters", table["n_parameters"], whole),
        numbers("Log-likelihood", table["log_likelihood"], one_decimal),
        numbers("AIC", table["aic"], one_decimal),
        numbers("BIC", table["bic"], one_decimal),
        numbers("Cross-validated log-likelihood", table.get("cv_log_likelihood"), one_decimal),
    ]
    caption = "A higher log-likelihood is better, and so is a lower AIC or BIC."
    if comparison.is_by_participant:
        caption += f" Each is summed over {counted(len(comparison.aic), 'participant')}."
    models = [text("Model", table["model"])]
    page.table("comparison", caption, models, values)
    if comparison.is_by_participant and len(table) > 1:
        best_by_cv = table["best_by_cv"].round(1) if "best_by_cv" in table else None
        values = [
            numbers("Best by AIC", table["best_by_aic"].round(1), as_given),
            numbers("Best by BIC", table["best_by_bic"].round(1), as_given),
            numbers("Best by cross-validation", best_by_cv, as_given),
            numbers("Mean AIC weight", table["aic_weight"], two_decimals),
            numbers("Mean BIC weight", table["bic_weight"], two_decimals),
        ]
        caption = (
            "The number of participants whom each model fits best; a tie is shared. A weight is a model's share of the"
            " support for one participant, from 0 to 1."
        )
        page.table("comparison", caption, models, values)


def _show_parameters(page: Page, fits: pd.DataFrame, free: Sequence[ModelRanges]) -> None:
    page.heading("The fitted parameters")
    reasons = doubts(fits)
    if reasons[AT_BOUND].any():
        page.say(
            "A parameter at a bound is at the end of the range that was searched. If it makes sense for it to go"
            " further, widen the range with --bounds. Otherwise, report it as being at that limit."
        )
    for ranges in free:
        own = fits[fits["model"] == ranges.model]
        n_doubtful = reasons.loc[own.index].any(axis=1).sum()
        with page.folded(
            f"{ranges.model}: {counted(len(own), 'fit')}, {n_doubtful or 'none'} doubtful", is_open=len(own) == 1
        ):
            _show_fits(page, own, ranges)


def _show_fits(page: Page, fits: pd.DataFrame, ranges: ModelRanges) -> None:
    """Of one model, with the doubtful ones first."""
    fits = fits.assign(doubts=_doubts_in_words(fits))
    fits = fits.sort_values("doubts", key=lambda doubt: doubt == "", kind="stable")
    values = [text("Doubts", fits["doubts"].replace("", "none"))]
    for name in parameter_columns(fits, ranges.bounds):
        values.append(numbers(name, fits[name]))
        if f"{name}_low" in fits:
            values.append(intervals(fits[f"{name}_low"], fits[f"{name}_high"], heading=f"95% interval of {name}"))
    values += [
        numbers("Log-likelihood", fits.get("log_likelihood"), one_decimal),
        numbers("Deviance", fits.get("deviance"), one_decimal),
        numbers("Summed squared error", fits.get("sse")),
        numbers("AIC", fits.get("aic"), one_decimal),
        numbers("BIC", fits.get("bic"), one_decimal),
        numbers("Cross-validated log-likelihood", fits.get("cv_log_likelihood"), one_decimal),
    ]
    if fits["no_effect"].fillna("").ne("").any():
        values.append(text("Not fitted, as the data cannot show it", fits["no_effect"].fillna("")))
    if "floored" in fits and fits["floored"].any():
        values.append(numbers("Responses all but ruled out", fits["floored"], whole))
    caption = f"The search varied {ranges.as_text}." if ranges.bounds else "No parameter was free."
    if ranges.set_values:
        caption += f" Fixed values were {ranges.set_values}."
    labels = [text("Participant", fits["participant"])]
    for name in "design", "source":  # an ID can recur in these
        if fits[name].nunique() > 1:
            labels.append(text(name.capitalize(), fits[name]))
    if fits.duplicated(WHO).any():
        labels.append(text("Condition", fits["condition"]))
    page.table("fits", caption, labels, values)


def _doubts_in_words(fits: pd.DataFrame) -> list[str]:
    texts = []
    for fit, reasons in zip(fits.to_dict("records"), doubts(fits).to_dict("records"), strict=True):
        words = {
            FAILED: f"failed: {fit['error']}",
            AT_BOUND: f"at a bound: {fit['at_bound']}",
            UNCONVERGED: "did not converge",
        }
        texts.append("; ".join(words[reason] for reason, applies in reasons.items() if applies))
    return texts


def _show_fitted_grid(page: Page, fitted: FittedGrid) -> None:
    by_title = {label_of(fitted.source): fitted.observed} | fitted.models
    caption = f"These are the data of {fitted.design.name}, beside the fit of {joined(fitted.models)}."
    show_responses(page, f"grids-{fitted.design.name}", fitted.design, by_title, caption)
    caption = f"How well each model agrees with the data that it was fitted to. {RMSE}"
    page.table("agreement", caption, [text("Model", fitted.agreement["model"])], agreement_columns(fitted.agreement))


def _show_fitted_curve(page: Page, fitted: FittedCurve) -> None:
    errors = {label_of(fitted.source): fitted.observed} | fitted.models
    caption = f"Accuracy in each block of {fitted.design.name}, beside the fit of {joined(fitted.models)}."
    if fitted.design.schedule.has_criterion:
        caption += " A simulated participant who has reached the criterion counts as always right."
    curves = {title: 1 - curve for title, curve in errors.items()}
    page.figure(f"learning-{fitted.design.name}", partial(learning_curves, curves), caption)
