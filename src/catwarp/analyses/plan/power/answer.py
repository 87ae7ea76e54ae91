"""What `catwarp power` found, in a few sentences."""

import math

from catwarp.analyses.plan.power.power import PowerAnalysis
from catwarp.analyses.plan.power.sample_size import ENOUGH, NO_SIZE, TOO_SMALL, UNSURE, SampleSize
from catwarp.wording import joined, percent


def power_answer(power: PowerAnalysis) -> list[str]:
    paragraphs = [_participants_needed(design, size, power) for design, size in power.sizes.items()]
    for size in power.sizes.values():
        if power.recruiting and math.isfinite(size.needed):
            paragraphs.append(" ".join(power.recruiting.sentences(size.needed)))
    paragraphs.append(
        f"Power is the chance that a study chooses {power.model} when it is true, and a false alarm is choosing it when"
        f" {joined(power.rivals, conjunction='or')} is true. These figures come from simulated participants who follow"
        " a model exactly. People are noisier, so expect to need more of them."
    )
    return paragraphs


def _participants_needed(design: str, size: SampleSize, power: PowerAnalysis) -> str:
    target = power.target
    aim = f"to tell {power.model} from {joined(power.rivals)} in {design}"
    if size.verdict == TOO_SMALL:
        return f"There are too few runs to say how many people you need {aim}. Raise -n from {power.n} to 100 or more."
    rates = (
        f"power is {percent(size.power)} (wanted: {percent(target.power)}) and false alarms are"
        f" {percent(max(size.false_alarms.values()))} (allowed: {100 * target.false_alarms:g}%)"
    )
    if size.verdict == ENOUGH and size.high <= target.largest:
        text = f"You need about {people(size.needed)} {aim}. With that many, {rates}."
        if size.high > size.needed:
            text += f" To be safe, plan for {size.high:.0f}, which is the upper end of the 95% interval."
        return text
    if size.verdict in (ENOUGH, UNSURE):
        most = f"more than {target.largest}" if size.high > target.largest else f"{size.high:.0f}"
        return (
            f"There are too few runs to say for sure how many people you need {aim}. The best guess is"
            f" {size.needed:.0f}, but it could well be {most}. Raise -n, and --largest if need be."
        )
    text = f"No sample of up to {people(target.largest)} is enough {aim}. With {target.largest}, {rates}."
    if size.verdict != NO_SIZE:
        text += " There are too few runs to say that for sure, so raise -n."
    return text


def people(count: float) -> str:
    return "1 person" if count == 1 else f"{count:,.0f} people"
