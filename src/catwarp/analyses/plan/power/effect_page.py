"""The page of `catwarp power`, for an effect."""

from functools import partial

import numpy as np

from catwarp.analyses.plan.effect import questions_of
from catwarp.analyses.plan.figures import power_for_an_effect
from catwarp.analyses.plan.filling_in import mean_and_sd
from catwarp.analyses.plan.power.effect_answer import aim_of, alarm_rate, rate, rates_of, the_effect
from catwarp.analyses.plan.power.effect_power import EffectPower
from catwarp.analyses.plan.power.preregistration import Draft, show_draft
from catwarp.analyses.plan.power.sample_size import RESAMPLED_POOLS
from catwarp.analyses.plan.study_population import StudyPopulation
from catwarp.formulas.formula import variables_in
from catwarp.pages.methods import Sentences, ranges_text, show_methods, software_text, source_text, values_text
from catwarp.pages.page import Page
from catwarp.pages.tables import intervals, numbers, text, whole
from catwarp.wording import percent, significant


def effect_page(power: EffectPower, study_file: str) -> Page:
    plan, population = power.plans[0], power.population
    notice = f"Simulated data: a pool of {plan.in_each_arm:,} participants of {population.model.name} in each group."
    page = Page("How many participants you need", [notice], power.cautions)
    caption = (
        f"How often a study finds {aim_of(plan)}. The bands show the uncertainty that comes from simulating only so"
        " many participants (two standard errors), and a larger -n narrows them."
    )
    page.figure("power", partial(power_for_an_effect, power), caption)
    _show_sizes(page, power)
    page.say("The methods describe the simulated people, and pool.csv lists them.")
    paragraph = [*_people(power), *_pools(power), *plan.analysis.methods, *_rule(power), software_text(power.seed)]
    others = [[f"We did the same for {each.analysis.outcome}.", *each.analysis.methods] for each in power.plans[1:]]
    show_methods(page, [paragraph, *others], [population.model.learner.source])

    reasons = [
        f"We sought the smallest sample with a power of {100 * power.target.power:g}% for {aim_of(plan)}, by simulating"
        " the analysis below.",
        *_people(power),
        "[Say why this effect is the smallest of interest, or the one that you expect.]",
        f"With {plan.at:,} participants, {rates_of(plan, power)}.",
        *(f"[{caution}]" for caution in power.cautions),
    ]
    analysis = plan.analysis
    needed = plan.size.needed
    show_draft(
        page,
        Draft(population.study, study_file, needed, power.recruiting, reasons, analysis.decision, analysis.command),
    )
    return page


def _show_sizes(page: Page, power: EffectPower) -> None:
    table, target = power.sample_sizes, power.target
    labels = [text("Analysis", [f"{each.analysis.outcome}, by {each.analysis.command[0]}" for each in power.plans])]
    page.heading("The sample size")
    values = [
        text("Verdict", table["verdict"]),
        numbers("Usable people needed", table["n_needed"], whole),
        intervals(table["low"], table["high"].astype(object).fillna(f"over {target.largest}"), str),
        numbers("To recruit", table["to_recruit"], whole),
        numbers("Power", table["power"], rate),
        numbers("False alarms", table["false_alarms"], alarm_rate),
    ]
    caption = (
        f"The number needed is the smallest that the study file allows with a power of {percent(target.power)} or more."
        " A false alarm is finding the term when the same people have no effect. The two rates are for that number, or"
        " for the largest if there is none."
    )
    page.table("sample_size", caption, labels, values)

    plan = power.plans[0]
    page.heading("More trials or more people?")
    ways = ["As the design is", "Twice the trials", "Twice the people"]
    sizes = [plan.at, plan.at, 2 * plan.at]
    powers = [plan.size.power, plan.power_with(plan.at, is_longer=True), plan.power_with(2 * plan.at)]
    needed = [None if np.isinf(each) else each for each in (plan.size.needed, plan.needed_if_longer, np.inf)]
    values = [numbers("People", sizes, whole), numbers("Power", powers, rate), numbers("People needed", needed, whole)]
    caption = (
        "Twice the trials means twice the blocks in every phase, which for training to a criterion doubles only its"
        " limit. Longer training can hide an effect, if it brings everyone to the ceiling."
    )
    page.table("power", caption, [text("Study", ways)], values)


def _people(power: EffectPower) -> Sentences:
    population = power.population
    model = population.model
    sentences = [f"Participants were simulated by the model {source_text(model.name, model.learner.source)}."]
    sentences += _baseline(population)
    if model.values:
        sentences.append(f"All had {values_text(model.values)}.")
    if population.study.within:
        sentences.append("Apart from the effect, a person had the same values in all their tasks.")
    named = {variable.name.casefold() for variable in variables_in(power.plans[0].analysis.sought.formula.terms)}
    named |= {question.name.casefold() for effect in population.effects for question in effect.questions}
    for name, question in questions_of(population.study).items():
        if name.casefold() in named:
            sd = "" if question.options else f", with a standard deviation of {significant(mean_and_sd(question)[1])}"
            sentences.append(f"All answers to {name} were equally likely{sd}.")
    return [*sentences, the_effect(power)]


def _baseline(population: StudyPopulation) -> Sentences:
    sentences = []
    if population.pilot:
        sentences.append(
            f"Their values came from the population that infer estimated for “{population.pilot}” in a pilot."
        )
    if ranges := dict.fromkeys(ranges_text(each.ranges) for each in population.baselines.values() if each.ranges):
        sentences += [
            f"Each had their own {'; or in another design, '.join(ranges)}.",
            "Those values were uniform, on a logarithmic scale if a single number's range was above 0 and spanned a"
            " factor of 20 or more.",
        ]
    return sentences


def _pools(power: EffectPower) -> Sentences:
    return [
        f"We simulated {power.plans[0].in_each_arm:,} participants for each group and order of tasks, spread evenly"
        " over the population by a Sobol sequence, and applied the study's rules of exclusion to them.",
        "All groups had the same people and random numbers, as had a second pool without the effect, and a third with"
        " twice the blocks.",
    ]


def _rule(power: EffectPower) -> Sentences:
    return [
        f"The sample size was the smallest from which power stayed at {100 * power.target.power:g}% or more. Its 95%"
        f" interval came from {RESAMPLED_POOLS} resamples of the simulated participants."
    ]
