"""The pages of `catwarp recover` and `catwarp power`."""

from catwarp.fitting.free_parameters import ModelRanges
from catwarp.fitting.options import SCORED_RESPONSES
from catwarp.planning.power import PowerAnalysis
from catwarp.planning.recovery import IDENTIFIED, Recovery
from catwarp.planning.sample_size import RULES
from catwarp.reports.figures.planning import fitted_against_true, power_curves
from catwarp.reports.page import Page


def recovery_page(recovery: Recovery) -> Page:
    notice = f"Simulated data: {recovery.n} participants of each model, fitted on {SCORED_RESPONSES[recovery.phase]}."
    page = Page(f"Recovery in {recovery.design.name}", [notice, *recovery.cautions])
    page.bullets(_how_people_differ(recovery.populations) + recovery.notes_on_searches)

    page.heading("Parameters")
    for model in dict.fromkeys(values.model for values in recovery.values):
        figure = fitted_against_true([values for values in recovery.values if values.model == model])
        page.figure(f"recovery-{model}", figure, f"{model}: fitted against true values. The line is equality.")
    caption = (
        "bias is the mean of fitted minus true; at_bound is a share of fits. Over these ranges, a parameter is"
        f" recovered if rank_r is {IDENTIFIED} or more and its 95% interval lies above 0, and not recovered if the"
        f" interval lies below {IDENTIFIED}."
    )
    page.table("parameter_recovery", recovery.parameters, caption)

    page.heading("Models")
    caption = "The confusion matrix: the share of each true model's participants whom each model fits best."
    page.table("model_recovery", recovery.confusion, caption)
    return page


def power_page(power: PowerAnalysis) -> Page:
    target = power.target
    notice = f"Simulated data: a pool of {power.n} participants of each model in each design."
    page = Page("Power", [notice, *power.cautions])
    page.say(
        f"A study chooses {power.model} if it has {RULES[target.rule]}; a tie chooses nothing. Studies are drawn from"
        " the pool, with replacement."
    )
    page.bullets(_how_people_differ(power.populations) + power.notes_on_searches)
    caption = (
        f"n_needed is the smallest sample from which power stays at {target.power:.0%} or more and false alarms at"
        f" {100 * target.false_alarms:g}% or less, with its 95% Monte Carlo interval. To be safe, plan for its upper"
        f" end (high). It is empty if no size up to {target.largest} is enough, or the pool is too small. Power and"
        f" false alarms are at that size, or at {target.largest}."
    )
    page.table("sample_size", power.sample_sizes, caption)
    caption = "Bands are two Monte Carlo errors, which come from resampling the pool. A larger pool narrows them."
    page.figure("power", power_curves(power), caption)
    return page


def _how_people_differ(populations: list[ModelRanges]) -> list[str]:
    return [f"{ranges.model}: {ranges.as_text or 'all alike'}" for ranges in populations]
