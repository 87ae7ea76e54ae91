"""What makes an inference untrustworthy, and what could make it mislead. Each function gives sentences."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from catwarp.analyses.infer.estimates import AT_BOUND, EstimatedColumn, Estimates
from catwarp.analyses.infer.individuals import Individual
from catwarp.analyses.infer.people import Participant
from catwarp.analyses.infer.priors import usual_prior
from catwarp.analyses.infer.sampler.diagnostics import TRUSTED
from catwarp.analyses.infer.sampler.rounds import Sampling
from catwarp.data.sequences.sequence import TrialSequence
from catwarp.wording import counted, in_natural_order, joined

FEW_PEOPLE = 5
WORST_ERROR_OF_EVIDENCE = 0.5
TOO_FAR = 2.5  # standard deviations
MAX_NAMED = 4


def failed_diagnostics(sampling: Sampling, individuals: Sequence[Individual]) -> list[str]:
    """Why a model's estimates cannot be trusted, as clauses that follow "because"."""
    reasons = []
    if found := sampling.diagnostics:
        if not found.chains_meet(TRUSTED):
            reasons.append(
                f"its chains have not settled (R-hat up to {found.r_hat.max():.2f}, and as few as"
                f" {found.effective_draws.min():.0f} effective draws)"
            )
        if not np.all(found.of_points.error <= TRUSTED.error_from_points):
            reasons.append(
                f"its Monte Carlo error is up to {found.of_points.error.max():.0%} of an estimate's uncertainty"
            )
    is_fine = np.array([each.evidence.mc_error <= WORST_ERROR_OF_EVIDENCE for each in individuals])
    if found:
        is_fine &= found.of_points.effective_points >= TRUSTED.effective_points
    if not is_fine.all():
        names = [sampling.participants[place].columns["participant"] for place in np.flatnonzero(~is_fine)]
        reasons.append(f"it found too few well-fitting values for {joined(names, MAX_NAMED)}")
    return reasons


def people_left_out(sequences: Sequence[TrialSequence], scored: Sequence[TrialSequence]) -> list[str]:
    included = {each.person for each in scored}
    names = {each.person: each.participant for each in sequences if each.person not in included}
    if not names:
        return []
    return [f"With no response to score in this --phase, these are left out: {joined(names.values(), 20)}."]


def few_people(participants: Sequence[Participant]) -> list[str]:
    consequence = "so the population's spread, and with it every interval, rests largely on the prior."
    if len(participants) < FEW_PEOPLE:
        return [f"The data have only {counted(len(participants), 'participant')}, {consequence}"]
    sizes = Counter(cell for each in participants for cell in {own.cell for own in each.standings.values()})
    if small := in_natural_order(cell for cell, size in sizes.items() if size < FEW_PEOPLE):
        return [f"Fewer than {FEW_PEOPLE} participants did {joined(small, MAX_NAMED)}, {consequence}"]
    return []


def held_back(
    estimates: Estimates, participants: Sequence[Participant], individuals: Sequence[Individual]
) -> list[str]:
    """Warn of medians that their bounds or a user's prior keep from where the data would take them."""
    population = estimates.population
    model = population.space.model.name
    cautions = []
    for column in estimates.columns:
        name, (low, high) = column.axis.name, column.axis.bounds
        if estimates.verdict_on_median(column) == AT_BOUND:
            cautions.append(
                f"The median of {name} in {model} presses against a bound ({low:g} to {high:g}). That can hide a"
                " difference, and it can shift the model's other estimates. If it makes sense for it to go further,"
                " widen the range with --bounds. Otherwise, say beside the estimate that the bound limits it."
            )
        is_far = np.abs(estimates.standardised[:, column.dimensions].mean(axis=0)).max() > TOO_FAR
        if population.priors[name].centre != usual_prior(column.axis).centre and (
            is_far or _is_lopsided(column, participants, individuals)
        ):
            cautions.append(f"The data pull {name} of {model} far from your prior, which holds it back. Widen it.")
    return list(dict.fromkeys(cautions))


def _is_lopsided(
    column: EstimatedColumn, participants: Sequence[Participant], individuals: Sequence[Individual]
) -> bool:
    """Whether too many people lie on one side of the median, as where a narrow prior stretches the spread."""
    lie_above = []
    for participant, individual in zip(participants, individuals, strict=True):
        own = [name for name, each in participant.standings.items() if each.cell == (column.axis.condition or "")]
        names = individual.draws.columns.intersection(
            [column.parameter, *(f"{column.parameter}@{name}" for name in own)]
        )
        lie_above += [np.mean(individual.draws[name] > column.median) for name in names[:1]]
    return bool(abs(np.mean(lie_above) - 0.5) > TOO_FAR * 0.5 / np.sqrt(len(lie_above)))
