"""The pages of `catwarp recover` and `catwarp power`."""

from functools import partial

from catwarp.fitting.free_parameters import ModelRanges
from catwarp.fitting.options import SCORED_RESPONSES
from catwarp.planning.power import PowerAnalysis
from catwarp.planning.recovery import IDENTIFIED, Recovery
from catwarp.planning.sample_size import RULES
from catwarp.plumbing.wording import coefficient, percent
from catwarp.reports.figures.planning import fitted_against_true, power_curves, rank_correlations
from catwarp.reports.page import Page
from catwarp.reports.tables import intervals, numbers, text, whole


def recovery_page(recovery: Recovery) -> Page:
    notice = f"Simulated data: {recovery.n} participants of each model, fitted on {SCORED_RESPONSES[recovery.phase]}."
    page = Page(f"Recovery in the design {recovery.design.name}", [notice], recovery.cautions)
    if recovery.values:
        caption = (
            "How well the fitted values follow the true ones, with 95% intervals. A parameter is recovered if its dot"
            f" reaches the dashed line ({coefficient(IDENTIFIED)}) and its interval lies above 0. It is not recovered"
            " if its whole interval lies below that line, or if it has no dot, because every fit gave the same value."
        )
        page.figure("recovery", partial(rank_correlations, recovery.parameters), caption)
        _show_parameters(page, recovery)
    if len(recovery.populations) > 1:
        _show_models(page, recovery)
    _show_how_simulated(page, recovery.populations, recovery.notes_on_searches)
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
    for model in dict.fromkeys(each.model for each in recovery.values):
        own = [each for each in recovery.values if each.model == model]
        caption = f"Each dot is a simulated participant of {model}. With perfect recovery, all would lie on the line."
        page.figure(f"recovery-{model}", partial(fitted_against_true, own), caption)


def _show_models(page: Page, recovery: Recovery) -> None:
    page.heading("The models")
    table = recovery.confusion
    labels = [text("Judged by", table["criterion"].str.upper()), text("True model", table["true_model"])]
    values = [numbers(f"Picks {each.model}", table[each.model], percent) for each in recovery.populations]
    page.table("model_recovery", "How often each model fits one participant best.", labels, values)


def power_page(power: PowerAnalysis) -> Page:
    target = power.target
    notice = f"Simulated data: a pool of {power.n} participants of each model in each design."
    page = Page("How many participants you need", [notice], power.cautions)
    caption = (
        "Power must stay above its dashed line, and false alarms below theirs. The bands show the uncertainty that"
        " comes from simulating only so many participants (two standard errors), and a larger -n narrows them."
    )
    page.figure("power", partial(power_curves, power), caption)

    page.heading("The sample size")
    page.say(
        f"Studies of every size were drawn from the pool, with replacement. A study chooses {power.model} if that model"
        f" has {RULES[target.rule]}; a tie chooses nothing."
    )
    table = power.sample_sizes
    highs = table["high"].astype(object).fillna(f"over {target.largest}")
    values = [
        text("Verdict", table["verdict"]),
        numbers("Participants needed", table["n_needed"], whole),
        intervals(table["low"], highs, str),
        numbers("Power", table["power"], percent),
        *(
            numbers(f"False alarms if {rival} is true", table[f"false_alarms_{rival}"], percent)
            for rival in power.rivals
        ),
    ]
    caption = (
        f"The number needed is the smallest from which power stays at {percent(target.power)} or more, and false alarms"
        f" at {100 * target.false_alarms:g}% or less. The two rates are for that number, or for {target.largest} if"
        " there is none."
    )
    page.table("sample_size", caption, [text("Design", table["design"])], values)
    _show_how_simulated(page, power.populations, power.notes_on_searches)
    return page


def _show_how_simulated(page: Page, populations: list[ModelRanges], notes_on_searches: list[str]) -> None:
    page.heading("How the participants were simulated")
    page.say("The results hold only for participants like these.")
    page.bullets(_how_they_differ(ranges) for ranges in populations)
    for note in notes_on_searches:
        page.say(note)


def _how_they_differ(ranges: ModelRanges) -> str:
    differ = f"have {ranges.as_text}" if ranges.bounds else "are all alike"
    fixed = f" You set {ranges.set_values}." if ranges.set_values else ""
    return f"Those of {ranges.model} {differ}.{fixed}"
