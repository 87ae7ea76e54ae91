"""What `catwarp power` found for an effect, in a few sentences."""

import numpy as np

from catwarp.analyses.plan.power.answer import people
from catwarp.analyses.plan.power.effect_power import EffectPower, Plan
from catwarp.analyses.plan.power.sample_size import ENOUGH, NO_SIZE, TOO_SMALL, UNSURE
from catwarp.formulas.formula import term_in_words
from catwarp.wording import percent


def effect_answer(power: EffectPower) -> list[str]:
    plan, *others = power.plans
    sentences = _people_needed(plan, power)
    if plan.size.verdict == TOO_SMALL:
        return sentences
    if np.isfinite(plan.size.needed):
        sentences += power.recruiting.sentences(plan.size.needed)
        sentences += [] if power.recruiting.lost else ["For real people who drop out or fail a check, add --lost."]
    participants = power.population.study.participants
    if not np.isnan(planned := plan.power_with(participants)):
        sentences.append(f"The {participants:,} that the study file has now would give a power of {rate(planned)}.")
    alternatives = more_trials_or_people(plan) + [_without_a_model(each, power) for each in others]
    source = "differ as they did in the pilot" if power.population.pilot else "differ only as this page says"
    limit = (
        f"These figures hold for simulated people who follow {power.population.model.name} exactly, and who {source}."
        f" {the_effect(power)} Real people are noisier, so expect to need more of them."
    )
    return [" ".join(sentences), " ".join(alternatives), limit]


def rate(chance: float) -> str:
    """No number of simulated studies can show that something always happens."""
    return "97% or more" if chance >= 0.97 else percent(chance)


def alarm_rate(chance: float) -> str:
    return "under 1%" if chance < 0.01 else percent(chance)


def the_effect(power: EffectPower) -> str:
    if not power.population.effects:
        return "No effect was put into them, so only their designs make them differ."
    return f"The effect is that {'; and that '.join(effect.in_words for effect in power.population.effects)}."


def aim_of(plan: Plan) -> str:
    term = plan.analysis.sought.term
    return f"{term_in_words(term)} {'on' if len(term) == 1 else 'in'} {plan.analysis.outcome}"


def rates_of(plan: Plan, power: EffectPower) -> str:
    alarms = "" if np.isnan(plan.false_alarms) else f" and false alarms are {alarm_rate(plan.false_alarms)}"
    return f"power is {rate(plan.size.power)} (wanted: {percent(power.target.power)}){alarms}"


def _people_needed(plan: Plan, power: EffectPower) -> list[str]:
    size, largest = plan.size, power.target.largest
    aim = f"to find {aim_of(plan)}"
    if size.verdict == TOO_SMALL:
        return [f"There are too few runs to say how many people you need {aim}. Raise -n, or leave it out."]
    if size.verdict == ENOUGH and size.high <= largest:
        sentences = [
            f"You need about {size.needed:,.0f} usable people {aim}.",
            f"With that many, {rates_of(plan, power)}.",
        ]
        if size.high > size.needed:
            sentences.append(
                f"The simulation's own error leaves a 95% interval of {size.low:,.0f} to {size.high:,.0f}."
            )
        return sentences
    if size.verdict in (ENOUGH, UNSURE):
        most = f"more than {largest:,}" if size.high > largest else f"{size.high:,.0f}"
        return [
            f"There are too few runs to say for sure how many people you need {aim}. The best guess is"
            f" {size.needed:,.0f}, but it could well be {most}. Raise -n, and --largest if need be."
        ]
    sentences = [
        f"No sample of up to {people(largest)} is enough {aim}.",
        f"With {plan.at:,}, {rates_of(plan, power)}.",
    ]
    return sentences + ["There are too few runs to say that for sure, so raise -n."] * (size.verdict != NO_SIZE)


def more_trials_or_people(plan: Plan) -> list[str]:
    sentences = [f"Twice the people ({2 * plan.at:,}) would give a power of {rate(plan.power_with(2 * plan.at))}."]
    if plan.longer:
        need = f", and {plan.needed_if_longer:,.0f} would then do" if np.isfinite(plan.needed_if_longer) else ""
        if plan.needed_if_longer > plan.at:
            need = f", and you would then need {plan.needed_if_longer:,.0f}" if need else ""
        longer = rate(plan.power_with(plan.at, is_longer=True))
        sentences.append(f"Twice the trials for the same {plan.at:,} people would give {longer}{need}.")
    return sentences


def _without_a_model(plan: Plan, power: EffectPower) -> str:
    needed = plan.size.needed
    amount = f"about {people(needed)}" if np.isfinite(needed) else f"more than {people(power.target.largest)}"
    alarms = f", with {alarm_rate(plan.false_alarms)} false alarms" if np.isfinite(needed + plan.false_alarms) else ""
    return f"To find it in {plan.analysis.outcome} alone, without a model, would take {amount}{alarms}."
