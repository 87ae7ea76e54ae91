"""A whole inference, from the data to its tables."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from catwarp.analyses.infer import contrasts, terms
from catwarp.analyses.infer.cautions import failed_diagnostics, few_people, held_back, people_left_out
from catwarp.analyses.infer.draw_files import Draws
from catwarp.analyses.infer.estimates import POPULATION_COLUMNS, Estimates
from catwarp.analyses.infer.individuals import Individual, individual
from catwarp.analyses.infer.model_shares import ModelShares, model_shares
from catwarp.analyses.infer.parameter_values import parameter_values
from catwarp.analyses.infer.people import Participant
from catwarp.analyses.infer.predictions import PredictedGroup, behaviour_of, predict_group, shows_a_criterion
from catwarp.analyses.infer.priors import Prior
from catwarp.analyses.infer.question import Question, smallest_by_model
from catwarp.analyses.infer.sampler.evidence import can_learn_from_others
from catwarp.analyses.infer.sampler.mixture import MixtureComponent
from catwarp.analyses.infer.sampler.rounds import Sampling, for_each, remaining_rounds
from catwarp.analyses.infer.setting_up import populations_of, question_of, scored_sequences
from catwarp.analyses.infer.shown_parameters import sampled_without_needless_options
from catwarp.analyses.infer.tables import models_table, people_models_table, people_table
from catwarp.behaviour.groups import groups_of
from catwarp.computing.workers import Task, Workers
from catwarp.data.dataset import Data
from catwarp.data.sequences.sequence import is_simulated, source_notices
from catwarp.errors import warn
from catwarp.estimation.fits import cautions
from catwarp.estimation.fits.adequacy import Adequacy, assess
from catwarp.estimation.options import FitOptions, ScoredPhase
from catwarp.estimation.parameters.free import FreeParameters
from catwarp.estimation.trial_likelihood import inference_clause
from catwarp.files.tables.named import NamedTable, by_participant
from catwarp.formulas.formula import Formula, terms_of, variables_in
from catwarp.formulas.people_file import People
from catwarp.formulas.variables import variables_of
from catwarp.models.description import ModelDescription, describe
from catwarp.models.engine.replay import require_data_for_models
from catwarp.models.parameters import ByName
from catwarp.prediction.estimates import ModelEstimates


class ModelSetUp(NamedTuple):
    model: ModelDescription
    priors: dict[str, Prior]
    stand_ins: Mapping[str, list[str]]  # the parameters whose work each one does too
    dropped: tuple[str, ...]  # the free parameters that the data cannot show
    is_random: bool
    most_particles: int


@dataclass(frozen=True)
class GroupInference:
    question: Question
    population: pd.DataFrame
    terms: pd.DataFrame  # that were asked about
    other_terms: pd.DataFrame
    contrasts: pd.DataFrame  # of the parameters that were asked about
    other_contrasts: pd.DataFrame
    models: pd.DataFrame
    people: pd.DataFrame
    people_models: pd.DataFrame
    predictive_checks: pd.DataFrame
    adequacy: Adequacy
    shares: ModelShares
    groups: list[PredictedGroup]
    draws: dict[str, Draws]  # of each model that has a free parameter
    estimates: dict[str, ModelEstimates]
    set_ups: list[ModelSetUp]
    mirrored: set[tuple[str, str]]  # the model and the column of each second share of two
    phase: ScoredPhase
    inference_clause: str  # on whether predictions of features were scored
    untrusted: dict[str, list[str]]  # for each model that failed its diagnostics, the reasons
    effort: int
    seed: int
    excluded: pd.DataFrame
    notices: list[str]
    cautions: list[str]

    def worth_showing(self, table: pd.DataFrame) -> pd.DataFrame:
        """The table without its rows for the second of two shares, which is 1 minus the first."""
        return table.loc[[row not in self.mirrored for row in zip(table["model"], table["parameter"], strict=True)]]

    def tables(self) -> Iterator[NamedTable]:
        yield "population", self.population
        yield "terms", self.terms
        yield "other_terms", self.other_terms
        yield "contrasts", self.contrasts
        yield "other_contrasts", self.other_contrasts
        yield "models", self.models
        yield "people", self.people
        yield "people_models", self.people_models
        yield "predictive_checks", self.predictive_checks
        yield from self.adequacy.tables()
        yield "exclusions", self.excluded
        for group in self.groups:
            yield from group.tables()


class Request(NamedTuple):
    """The options of `infer` that say what is asked, and what is believed beforehand."""

    formulas: Sequence[Formula]
    people: People | None
    skips_incomplete: bool
    smallest_effect: ByName | None
    priors: ByName | None
    spread_priors: ByName | None


def infer_groups(
    data: Data, free_models: Sequence[FreeParameters], request: Request, options: FitOptions, workers: Workers
) -> GroupInference:
    early_cautions = require_data_for_models(data)
    scored = scored_sequences(data.sequences, [free.model for free in free_models], options.phase)
    names = variables_in(terms_of(request.formulas))
    variables = variables_of(data, scored, names, request.people, request.skips_incomplete)
    question = question_of(request.formulas, variables.sequences, variables.table, options.phase)
    participants = question.participants
    populations = populations_of(question, free_models, request.priors, request.spread_priors)
    smallest = smallest_by_model(request.smallest_effect, [each.space for each in populations], question)
    early_cautions += cautions.before_fitting_trials(free_models, data, options.phase)
    early_cautions += people_left_out(data.sequences, scored) + variables.notes + few_people(participants)
    early_cautions = warn(early_cautions)

    samplings = sampled_without_needless_options(populations, participants, options.effort, options.seed, workers)
    remaining_rounds(samplings, workers)
    by_model = for_each(samplings, individual, _individual_tasks, workers, "Estimating each participant")
    shares = model_shares([_mixture_component(*each) for each in by_model], options.effort, options.seed, workers)
    sequences = [sequence for participant in participants for sequence in participant.sequences]
    people = [participant.sequences[0].person for participant in participants]
    left_out = {
        sampling.name: dict(zip(people, (each.left_out for each in own), strict=True)) for sampling, own in by_model
    }
    adequacy = assess(left_out, sequences, options.phase, workers)
    groups = _predicted_groups(samplings, participants, options.seed, workers)
    individuals = {sampling.name: own for sampling, own in by_model}
    estimates = {
        sampling.name: Estimates(sampling.population, sampling.u, sampling.diagnostics)
        for sampling in samplings
        if sampling.diagnostics
    }
    untrusted = {sampling.name: reasons for sampling, own in by_model if (reasons := failed_diagnostics(sampling, own))}

    late_cautions = [
        text for name, own in estimates.items() for text in held_back(own, participants, individuals[name])
    ]
    late_cautions += cautions.floored({name: sum(each.n_floored for each in own) for name, own in individuals.items()})
    sources = sorted({participant.columns["source"] for participant in participants})

    def with_trust(table: pd.DataFrame) -> pd.DataFrame:
        return table.assign(trusted=~table["model"].isin(untrusted)) if "model" in table else table

    data_column = {"data": " ".join(sources)}
    of_comparison = {"trusted": shares.is_trusted and not untrusted}

    population = [row for own in estimates.values() for row in own.population_rows()]
    effects = {name: _effects(own, question, smallest[name]) for name, own in estimates.items()}

    def table_of(kind: str, columns: list[str], asked: bool) -> pd.DataFrame:
        rows = [row for own in effects.values() for row in own.rows[kind] if row["asked"] == asked]
        return with_trust(pd.DataFrame(rows, columns=columns)).assign(**data_column)

    return GroupInference(
        population=with_trust(pd.DataFrame(population, columns=POPULATION_COLUMNS)).assign(**data_column),
        question=question,
        terms=table_of("term", terms.COLUMNS, asked=True),
        other_terms=table_of("term", terms.COLUMNS, asked=False),
        contrasts=table_of("difference", contrasts.COLUMNS, asked=True),
        other_contrasts=table_of("difference", contrasts.COLUMNS, asked=False),
        models=models_table(list(individuals), shares).assign(**of_comparison, **data_column),
        people=with_trust(people_table(participants, individuals, estimates)),
        people_models=people_models_table(participants, individuals, shares).assign(**of_comparison),
        predictive_checks=with_trust(pd.concat([group.checks(options.phase) for group in groups], ignore_index=True)),
        adequacy=adequacy,
        shares=shares,
        groups=groups,
        draws={
            name: _draws(own, effects[name], participants, individuals[name], name not in untrusted)
            for name, own in estimates.items()
        },
        estimates={sampling.name: parameter_values(sampling, own) for sampling, own in by_model},
        set_ups=[_set_up(free, sampling) for free, sampling in zip(free_models, samplings, strict=True)],
        mirrored={(name, column) for name, own in estimates.items() for column in own.mirrored()},
        phase=options.phase,
        inference_clause=inference_clause(sequences),
        untrusted=untrusted,
        effort=options.effort,
        seed=options.seed,
        excluded=by_participant(pd.concat([data.excluded, variables.skipped], ignore_index=True)),
        notices=source_notices(sources),
        cautions=early_cautions + warn(late_cautions) + data.notes,
    )


def _individual_tasks(sampling: Sampling) -> list[Task]:
    pairs = zip(sampling.explored_by_person, sampling.people, strict=True)
    return [
        (sampling.population, parts, person, sampling.u, len(sampling.participants), sampling.seed)
        for parts, person in pairs
    ]


def _mixture_component(sampling: Sampling, individuals: Sequence[Individual]) -> MixtureComponent:
    log_evidence, mc_error = np.transpose([each.evidence for each in individuals])
    has_own_followers = can_learn_from_others(sampling.population, len(individuals))
    return MixtureComponent(sampling.population, sampling.people, sampling.u, log_evidence, mc_error, has_own_followers)


def _predicted_groups(
    samplings: Sequence[Sampling], participants: Sequence[Participant], seed: int, workers: Workers
) -> list[PredictedGroup]:
    alone = {
        (own.key, own.condition): each._replace(sequences=[own]) for each in participants for own in each.sequences
    }
    groups = groups_of([each.sequences[0] for each in alone.values()], {}, seed)
    members = [[alone[each.key, each.condition] for each in group.sequences] for group in groups]

    def tasks_of(sampling: Sampling) -> list[Task]:
        return [(sampling.population, own, sampling.u, seed) for own in members]

    by_model = for_each(samplings, predict_group, tasks_of, workers, "Predicting")
    return [
        PredictedGroup(
            group.info,
            behaviour_of(group, group.choices),
            {sampling.name: own[place] for sampling, own in by_model},
            shows_a_criterion(group),
        )
        for place, group in enumerate(groups)
    ]


def _set_up(free: FreeParameters, sampling: Sampling) -> ModelSetUp:
    most_particles = max(each.found.n_particles for each in sampling.explored)
    priors, stand_ins, dropped = sampling.population.priors, sampling.population.stand_ins, sampling.population.dropped
    bounds = {name: ends for name, ends in free.bounds.items() if name in priors}
    model = describe(free.model, bounds, sampling.population.space.designs.values())
    return ModelSetUp(model, priors, stand_ins, dropped, free.model.is_random, most_particles)


class Effects(NamedTuple):
    """One model's terms and contrasts, by the kind that they have in the draws."""

    rows: dict[str, list[dict[str, Any]]]
    draws: dict[str, pd.DataFrame]


def _effects(estimates: Estimates, question: Question, smallest: Mapping[str, float]) -> Effects:
    of_terms = terms.term_effects(estimates.population, estimates.u, estimates.columns, question)
    of_cells = contrasts.contrast_effects(estimates, question.predictors)
    rows = {
        "difference": list(contrasts.contrast_rows(of_cells, estimates, question.participants)),
        "term": list(terms.term_rows(of_terms, estimates, question, smallest)),
    }
    draws = {"difference": contrasts.contrast_draws(of_cells), "term": terms.term_draws(of_terms)}
    return Effects(rows, {kind: pd.DataFrame(own) for kind, own in draws.items()})


def _draws(
    estimates: Estimates,
    effects: Effects,
    participants: Sequence[Participant],
    individuals: Sequence[Individual],
    is_trusted: bool,
) -> Draws:
    who = pd.DataFrame([participant.columns for participant in participants])
    names = who["participant"] if who["participant"].is_unique else who.agg(", ".join, axis=1)
    of_people = {name: each.draws for name, each in zip(names, individuals, strict=True)}
    of_population = {kind: table for kind, table in (estimates.draws() | effects.draws).items() if not table.empty}
    return Draws(of_population, of_people, is_simulated(who["source"][0]), is_trusted)
