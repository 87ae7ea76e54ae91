"""From the data and the options to each model's population, before anything is sampled."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from catwarp.analyses.infer.people import Participant
from catwarp.analyses.infer.population import Population
from catwarp.analyses.infer.priors import choose_priors
from catwarp.analyses.infer.question import Question
from catwarp.analyses.infer.shown_parameters import shown_by_design
from catwarp.behaviour.measures import measures_called
from catwarp.data.sequences.sequence import TrialSequence, is_simulated
from catwarp.errors import CatwarpError
from catwarp.estimation.options import SCORED_RESPONSES, ScoredPhase
from catwarp.estimation.parameters.free import FreeParameters, choose_free_parameters
from catwarp.estimation.sequence_fit import designs_by_condition
from catwarp.estimation.trial_likelihood import refuse_undeclared_chance, scored_by_all, scored_trials
from catwarp.formulas.formula import Formula, terms_of
from catwarp.formulas.predictors import checked_predictors
from catwarp.models.model import Model
from catwarp.models.parameters import ByName
from catwarp.models.readouts.choice import ALWAYS_FITTED
from catwarp.wording import in_natural_order, joined

MAX_PEOPLE = 5000
MAX_UNKNOWNS = 600  # of a population
MAX_PARAMETERS = 20  # of one person in one condition
MAX_IN_ALL_CONDITIONS = 150


def free_in_inference(
    models: Sequence[Model],
    formulas: Sequence[Formula],
    free: Sequence[str],
    bounds: ByName | None,
    same_responding: bool,
) -> list[FreeParameters]:
    """Each model's free parameters. They include any habit of responding that could pass for an effect."""
    asked = list(dict.fromkeys(outcome for formula in formulas for outcome in formula.outcomes))
    for outcome in asked:
        if measures_called(outcome) and not any(outcome in model.parameters for model in models):
            raise CatwarpError(f"{outcome} is a measure of behaviour, and not a parameter. Use `catwarp report`.")
    always = [*ALWAYS_FITTED, "repeat", *(["gamma"] if asked else [])]
    return choose_free_parameters(models, free, bounds, asked, same_responding, always)


def scored_sequences(
    sequences: Sequence[TrialSequence], models: Sequence[Model], phase: ScoredPhase
) -> list[TrialSequence]:
    scored = [each for each in scored_by_all(sequences, models) if len(scored_trials(each, phase))]
    if not scored:
        raise CatwarpError(f"There is nothing to score in {SCORED_RESPONSES[phase]}. Choose another --phase.")
    return scored


def question_of(
    formulas: Sequence[Formula], sequences: Sequence[TrialSequence], variables: pd.DataFrame, phase: ScoredPhase
) -> Question:
    """The question for those of the sequences that have something to score. `variables` has a row for each."""
    rows = [row for row, each in enumerate(sequences) if len(scored_trials(each, phase))]
    predictors = checked_predictors(terms_of(formulas), variables.iloc[rows])
    question = Question(formulas, [sequences[row] for row in rows], predictors, phase)
    if (n := len(question.participants)) > MAX_PEOPLE:
        raise CatwarpError(f"infer takes at most {MAX_PEOPLE:,} participants, not {n:,}. Give fewer.")
    sources = sorted({sequence.source for sequence in question.sequences})
    if len(set(map(is_simulated, sources))) > 1:
        raise CatwarpError(
            f"People and simulated participants are not one population, and these data are from {joined(sources)}."
            " Run infer on each apart."
        )
    return question


def populations_of(
    question: Question, free_models: Sequence[FreeParameters], priors: ByName | None, spread_priors: ByName | None
) -> list[Population]:
    participants = question.participants
    designs = designs_by_condition([sequence for participant in participants for sequence in participant.sequences])
    in_order = {name: designs[name] for name in in_natural_order(designs)}
    spaces = [
        replace(free, by_condition=tuple(free.bounds) if question.formulas else ()).space(in_order)
        for free in free_models
    ]
    populations = [
        shown_by_design(Population(space, own, question.layout(space), question.asked_of(space.model)), participants)
        for space, own in zip(spaces, choose_priors(spaces, priors, spread_priors), strict=True)
    ]
    for population in populations:
        _check_size(population, participants)
        refuse_undeclared_chance(population.space.model, participants[0].sequences[0])
        for participant in participants if population.space.differs_by_condition else []:
            participant.likelihood(population.space).of_trials.refuse_values_by_condition()
    return populations


def _check_size(population: Population, participants: Sequence[Participant]) -> None:
    space = population.space
    alike = {tuple(participant.conditions): participant for participant in participants}.values()
    sizes = [[part.own_space(space).size for part in participant.parts(space)] for participant in alike]
    for whose, size, limit in [
        ("a person in one condition", max(map(max, sizes)), MAX_PARAMETERS),
        ("a person in all conditions", max(map(sum, sizes)), MAX_IN_ALL_CONDITIONS),
        ("the population", population.n_unknowns, MAX_UNKNOWNS),
    ]:
        if size > limit:
            raise CatwarpError(
                f"{space.model.name} would have {size} parameters for {whose}, but the limit is {limit}. Fix some with"
                " -p, or compare fewer conditions or terms at a time."
            )
