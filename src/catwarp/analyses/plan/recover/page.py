"""The page of `catwarp recover`."""

from functools import partial

from catwarp.analyses.plan.figures import fitted_against_true, rank_correlations
from catwarp.analyses.plan.methods import fitting_text, simulation_text
from catwarp.analyses.plan.recover.recovery import IDENTIFIED, Recovery
from catwarp.estimation.options import SCORED_RESPONSES
from catwarp.pages.methods import CRITERIA, design_named, model_text, search_text, show_methods, software_text
from catwarp.pages.page import Page
from catwarp.pages.tables import intervals, numbers, text
from catwarp.wording import coefficient, joined, percent


def recovery_page(recovery: Recovery) -> Page:
    scored = SCORED_RESPONSES[recovery.options.phase]
    notice = f"Simulated data: {recovery.n} participants of each model, fitted on {scored}."
    page = Page(f"Recovery in the design {recovery.design.name}", [notice], recovery.cautions)
    if recovery.values:
        caption = (
            "How well the fitted values follow the true ones, with 95% intervals. A parameter is recovered if its dot"
            f" reaches the dashed line ({coefficient(IDENTIFIED)}) and its interval lies above 0. It is not recovered"
            " if its whole interval lies below that line, or if it has no dot, because every fit gave the same value."
        )
        models = {model.name: model for model in recovery.models}
        page.figure("recovery", partial(rank_correlations, recovery.parameters, models), caption)
        _show_parameters(page, recovery)
    if len(recovery.populations) > 1:
        _show_models(page, recovery)
    for note in recovery.notes_on_searches:
        page.say(note)
    _show_methods(page, recovery)
    return page


def _show_parameters(page: Page, recovery: Recovery) -> None:
    page.heading("The parameters")
    table = recovery.parameters
    values = [
        text("Verdict", table["verdict"]),
        numbers("Rank correlation", table["rank_r"], coefficient),
        intervals(table["rank_r_low"], table["rank_r_high"], coefficient),
        numbers("Mean error", table["bias"]),
        numbers("Median error", table["median_error"]),
        numbers("RMSE", table["rmse"]),
        numbers("Fits at a bound", table["at_bound"], percent),
    ]
    caption = "An error is the fitted value minus the true one, in the parameter's own units."
    labels = [text("Model", table["model"]), text("Parameter", table["parameter"])]
    page.table("parameter_recovery", caption, labels, values)
    for model in recovery.models:
        if own := [each for each in recovery.values if each.model == model.name]:
            caption = f"The fitted and the true values of {model.name}."
            page.figure(f"recovery-{model.name}", partial(fitted_against_true, own, model), caption)


def _show_models(page: Page, recovery: Recovery) -> None:
    page.heading("The models")
    table = recovery.confusion
    labels = [text("Judged by", table["criterion"].str.upper()), text("True model", table["true_model"])]
    values = [numbers(f"Picks {each.name}", table[each.name], percent) for each in recovery.populations]
    page.table("model_recovery", "How often each model fits one participant best.", labels, values)


def _show_methods(page: Page, recovery: Recovery) -> None:
    options = recovery.options
    sentences = simulation_text(design_named(recovery.design), recovery.n, recovery.populations)
    sentences.append(fitting_text(recovery.populations, options.phase))
    sentences += search_text(recovery.fits, options.effort)
    if recovery.values:
        sentences.append(
            "A parameter counted as recovered if the rank correlation of its fitted with its true values was at least"
            f" {coefficient(IDENTIFIED)}, with a 95% interval (Bonett & Wright, 2000) above 0."
        )
    if len(recovery.models) > 1:
        sentences.append(f"Each participant's best model was chosen by {joined(CRITERIA.values())} in turn.")
    sentences.append(software_text(options.seed))
    sources = [recovery.design.source, *(model.source for model in recovery.models)]
    show_methods(page, [sentences, *map(model_text, recovery.models)], sources)
