"""The page of `catwarp infer`."""

from functools import partial

import pandas as pd

from catwarp.analyses.infer import figures
from catwarp.analyses.infer.effects_page import as_probability, show_effects
from catwarp.analyses.infer.group_inference import GroupInference, ModelSetUp
from catwarp.analyses.infer.methods import show_inference_methods
from catwarp.analyses.infer.predictions import N_REPLICATES, TYPICALITY, PredictedGroup
from catwarp.estimation.fits.table import WHO
from catwarp.pages.page import Page
from catwarp.pages.sections.adequacy import show_adequacy
from catwarp.pages.sections.grids import show_responses
from catwarp.pages.sections.groups import MAX_GROUPS_DRAWN, say_which_groups_are_drawn, show_exclusions
from catwarp.pages.tables import Column, in_points, intervals, numbers, one_decimal, text, two_decimals, whole
from catwarp.wording import percent


def inference_page(result: GroupInference) -> Page:
    page = Page("Inference about groups", result.notices, result.cautions)
    show_effects(page, result)
    if len(result.models) > 1:
        if page.to_draw:  # the first figure opens the page
            page.heading("Which model people follow")
        _show_models(page, result)
    for set_up in result.set_ups:
        _show_population(page, result, set_up)
    show_adequacy(page, result.adequacy)
    say_which_groups_are_drawn(page, len(result.groups))
    for group in result.groups[:MAX_GROUPS_DRAWN]:
        _show_predictions(page, group, group.checks(result.phase))
    show_exclusions(page, result.excluded)
    show_inference_methods(page, result)
    return page


def _show_models(page: Page, result: GroupInference) -> None:
    models = result.models.sort_values("share", ascending=False, kind="stable")
    caption = "The share of the population that follows each model, on its 95% interval. Only these models compete."
    page.figure("models", partial(figures.shares_of_people, models), caption)
    values = [
        numbers("Share", models["share"], percent),
        intervals(models["low"], models["high"], percent),
        numbers("Protected exceedance probability", models["exceedance"], as_probability),
    ]
    caption = (
        "The protected exceedance probability is the probability that a model is the commonest. It allows for all"
        f" shares being equal, which here has the probability {as_probability(result.shares.p_all_equal)}."
    )
    page.table("models", caption, [text("Model", models["model"])], values)

    by_model = dict(list(result.people_models.groupby("model", sort=False)))
    values = [numbers(model, own["probability"], as_probability) for model, own in by_model.items()]
    best_lead = result.people_models.groupby(WHO, sort=False)["log_evidence_over_guessing"].max()
    values.append(numbers("The best log evidence, minus that of guessing", best_lead, one_decimal))
    with page.folded("Each participant's probability of each model"):
        caption = "These follow from a participant's own responses and from the models' shares."
        page.table("people_models", caption, _who(best_lead.reset_index()), values)


def _who(table: pd.DataFrame) -> list[Column]:
    """Make the columns that tell participants apart. An ID can recur in several designs or sources."""
    needed = [name for name in WHO if name == "participant" or table[name].nunique() > 1]
    return [text(name.capitalize(), table[name]) for name in needed]


def _show_population(page: Page, result: GroupInference, set_up: ModelSetUp) -> None:
    model = set_up.model.name
    own = result.worth_showing(result.population[result.population["model"] == model])
    if own.empty:
        return
    people = result.worth_showing(result.people[result.people["model"] == model])
    if page.to_draw:
        page.heading(f"The population of {model}")
    caption = f"The parameters of {model}, if everyone follows it."
    page.figure(f"population-{model}", partial(figures.people_and_population, own, people, set_up.model), caption)
    labels = [text("Parameter", own["parameter"]), text("Condition", own["condition"])]
    values = [
        numbers("Median", own["median"]),
        intervals(own["low"], own["high"]),
        intervals(own["prior_low"], own["prior_high"], heading="The prior's 95% range"),
        text("Verdict", own["verdict"]),
        numbers("Spread", own["spread"]),
        intervals(own["spread_low"], own["spread_high"], heading="Its 95% interval"),
        text("Verdict on the spread", own["spread_verdict"]),
    ]
    caption = (
        "Half of the population lies below its median. The spread is half the range of the middle 68% of people, much"
        " like a standard deviation. Its prior rules out 0, so its interval is no test of whether people differ at all."
    )
    page.table("population", caption, labels, values)
    with page.folded("Each participant's parameters"):
        what = [text("Parameter", people["parameter"]), text("Condition", people["condition"])]
        values = [numbers("Estimate", people["median"]), intervals(people["low"], people["high"])]
        page.table("people", "Each is drawn towards the population.", _who(people) + what, values)
    with page.folded("Diagnostics", is_open=model in result.untrusted):
        values = [
            numbers("Monte Carlo error of the median", own["mc_error"]),
            numbers("R-hat", own["r_hat"], two_decimals),
            numbers("Effective draws", own["effective_draws"], whole),
        ]
        caption = (
            "The Monte Carlo error says how far another --seed would move an estimate. R-hat should be close to 1."
        )
        page.table("population", caption, labels, values)


def _show_predictions(page: Page, group: PredictedGroup, checks: pd.DataFrame) -> None:
    info, observed, models, has_criterion = group
    page.heading(f"Data and predictions: {info.name}")
    page.say(
        f"From each model's fitted population, {N_REPLICATES} new groups were simulated on these participants' own"
        " trials. A band holds 95% of those groups, so data outside it are something that the model does not explain."
    )
    if any(phase.asks == "feature" for phase in info.design.phases):
        page.say("These checks are only of choices of category. They leave out the answers in inference.")
    if observed.grid is not None:
        grids = {info.label: observed.grid} | {name: own.grid.mean for name, own in models.items() if own.grid}
        show_responses(page, f"grids-{info.name}", info.design, grids, "Each model shows the mean of its groups.")
    if observed.curve is not None:
        curves = {name: own.curve for name, own in models.items() if own.curve}
        caption = "Accuracy in each block of training."
        if has_criterion:
            caption += (
                " Training that ends on a criterion ends on a good run of answers, and the simulated groups"
                " had no such luck. So expect the data to lie above the bands."
            )
        draw = partial(figures.predicted_curves, info.label, observed.curve, curves)
        page.figure(f"learning-{info.name}", draw, caption)
    if observed.by_person:
        caption = "The spread between people. The steeper a line is, the more they differ."
        if TYPICALITY in observed.by_person:
            caption += " Agreement is the share of the group that answered an item as this participant did."
        by_model = {name: own.by_person for name, own in models.items()}
        draw = partial(figures.spread_between_people, info.label, observed.by_person, by_model)
        page.figure(f"spread-{info.name}", draw, caption)
    if not checks.empty:
        labels = [text(name.capitalize(), checks[name]) for name in ("model", "measure", "statistic")]
        values = [
            numbers("Observed", checks["observed"], in_points),
            intervals(checks["low"], checks["high"], in_points, "95% of the predictions"),
            text("Within them", checks["within"].map({True: "yes", False: "no"})),
        ]
        with page.folded("The same in numbers"):
            page.table("predictive_checks", "All are in percentage points.", labels, values)
