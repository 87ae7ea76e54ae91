"""What the methods texts of `recover` and `power` share."""

from collections.abc import Sequence

from catwarp.estimation.options import SCORED_RESPONSES, ScoredPhase
from catwarp.models.description import ModelDescription
from catwarp.pages.methods import Sentences, each_model, ranges_text
from catwarp.wording import counted


def simulation_text(where: str, n: int, populations: Sequence[ModelDescription]) -> Sentences:
    """Say how the participants of one design or study were simulated."""
    whose = "each model" if len(populations) > 1 else populations[0].name
    sentences = [f"We simulated {counted(n, 'participant')} of {whose} in {where}."]
    for each in populations:
        differ = f"their own {ranges_text(each.bounds)}" if each.bounds else "the same parameter values"
        sentences.append(f"Each participant of {each.name} had {differ}.")
    if any(each.bounds for each in populations):
        sentences.append(
            "Values were drawn uniformly, on a logarithmic scale if a single number's range was above 0 and spanned a"
            " factor of 20 or more. Any parameter that was neither drawn nor set had its default."
        )
    return sentences


def fitting_text(models: Sequence[ModelDescription], phase: ScoredPhase) -> str:
    return f"{each_model(models)} was fitted by maximum likelihood to {SCORED_RESPONSES[phase]} of each participant."
