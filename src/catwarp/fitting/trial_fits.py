"""Fits models to each participant's trials, or to everyone's, and compares them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from catwarp import __version__
from catwarp.analysis.grids import FinalTest, final_test
from catwarp.analysis.groups import GroupInfo, groups_of
from catwarp.analysis.learning import Learning, learning
from catwarp.analysis.stimulus_space import StimulusSpace, stimulus_space
from catwarp.data.dataset import Data
from catwarp.data.sequences.sequence import TrialSequence, source_notices
from catwarp.design.design import Design
from catwarp.errors import CatwarpError, warn
from catwarp.fitting import cautions
from catwarp.fitting.estimation import best_point, estimate, expected_work
from catwarp.fitting.fit_table import POOL, WHO, ModelComparison, compare_models, fit_table
from catwarp.fitting.free_parameters import FreeParameters, ModelRanges
from catwarp.fitting.options import SCORED_RESPONSES, FitOptions, ScoredPhase, is_scored
from catwarp.fitting.parameter_space import ParameterSpace
from catwarp.fitting.stored_fits import FittedModels, ValuesByParticipant, participant_key
from catwarp.fitting.trial_likelihood import TOO_EARLY, refuse_undeclared_chance
from catwarp.fitting.trial_objective import TrialObjective
from catwarp.models.engine.replay import require_data_for_models
from catwarp.models.readouts.choice import FLOOR
from catwarp.plumbing.named_tables import NamedTable
from catwarp.plumbing.progress import Progress, progress_of
from catwarp.plumbing.wording import joined
from catwarp.plumbing.workers import Workers


class Fit(NamedTuple):
    x: np.ndarray | None  # None if the fit failed
    columns: dict[str, Any]  # of its row in fits.csv


class FittedGroup(NamedTuple):
    info: GroupInfo
    final_test: FinalTest | None
    learning: Learning | None
    stimulus_space: StimulusSpace | None


@dataclass(frozen=True)
class TrialFits:
    comparison: ModelComparison
    free: list[ModelRanges]
    groups: list[FittedGroup]
    excluded: pd.DataFrame
    notices: list[str]
    cautions: list[str]

    def tables(self) -> Iterator[NamedTable]:
        yield "comparison", self.comparison.table
        yield "fits", self.comparison.fits
        yield "exclusions", self.excluded
        for group in self.groups:
            if group.final_test:
                yield from group.final_test.tables()
            if group.learning:
                yield from group.learning.tables()
            if group.stimulus_space:
                yield from group.stimulus_space.tables()


def fit_trials(
    data: Data, free_models: Sequence[FreeParameters], options: FitOptions, pooled: bool, workers: Workers
) -> FittedModels:
    early_cautions = require_data_for_models(data)
    early_cautions += cautions.best_answers_scored(data.sequences, options.phase)
    early_cautions += cautions.judgements_passed_over(data.trials)
    early_cautions += cautions.before_fitting(free_models, data.stimuli)
    if pooled and data.n_people > 1:
        early_cautions.append(cautions.POOLED)
    early_cautions = warn(early_cautions)
    for free in free_models:
        refuse_undeclared_chance(free.model, data.sequences[0])
        if options.intervals and free.model.is_random:
            raise CatwarpError(
                f"{free.model.name} has hidden random state, so its likelihood is too noisy for --intervals. Leave that"
                " out, or use `catwarp infer`, which gives intervals for such a model."
            )

    units = _pools(data.sequences) if pooled else [[sequence] for sequence in _to_fit(data.sequences, options.phase)]
    tasks = [(free.space(designs_by_condition(unit)), unit, options) for unit in units for free in free_models]
    models = {free.model.name: free.model for free in free_models}
    values: dict[str, ValuesByParticipant] = {
        name: dict.fromkeys(map(participant_key, data.sequences)) for name in models
    }
    rows = []
    for (space, unit, _), fit in zip(tasks, workers.map(fit_sequences, tasks, "Fitting"), strict=True):
        rows.append(_who(space, unit, pooled) | fit.columns)
        values[space.model.name] |= _values_by_participant(space, unit, fit)

    fits = fit_table(rows)
    if (fits["error"] != "").all():
        raise CatwarpError(f"No fit succeeded. For {fits['participant'][0]}: {fits['error'][0]}")
    late_cautions = warn(cautions.mostly_unscored(fits) + cautions.after_fitting(fits))
    method = _method(fits, options, pooled, free_models)
    # A list of shares with one entry, such as the attention to a single dimension, has nothing to fit.
    searched = {(space.model.name, axis.name) for space, _, _ in tasks for axis in space.axes}
    bounds = {
        free.model.name: {name: ends for name, ends in free.bounds.items() if (free.model.name, name) in searched}
        for free in free_models
    }
    all_cautions = early_cautions + late_cautions
    return FittedModels(models, values, bounds, fits, method, options.phase, all_cautions, __version__, options.folds)


def summarise_fits(fitted: FittedModels, data: Data, free_models: Sequence[FreeParameters], seed: int) -> TrialFits:
    """Compare the models, and replay everyone's trials with their own parameters."""
    groups = groups_of(data.sequences, fitted.for_each_participant(), seed)
    return TrialFits(
        comparison=compare_models(fitted.fits, fitted.method, data.designs_of_conditions),
        free=[free.ranges for free in free_models],
        groups=[
            FittedGroup(group.info, final_test(group, fitted.models), learning(group), stimulus_space(group))
            for group in groups
        ],
        excluded=data.excluded.copy(),
        notices=source_notices(sequence.source for sequence in data.sequences),
        cautions=fitted.cautions + data.notes,
    )


def fit_sequences(space: ParameterSpace, sequences: Sequence[TrialSequence], options: FitOptions) -> Fit:
    """One set of parameters for these participants. A failure is returned, so that it costs no other fit."""
    try:
        objective = TrialObjective(space, sequences, options)
        if objective.n_responses < max(1, options.folds):
            early = f", besides {objective.n_unscored} from {TOO_EARLY}" if objective.n_unscored else ""
            raise CatwarpError(f"there are {objective.n_responses} responses to fit (phase: {options.phase}){early}")
        whom = sequences[0].participant if len(sequences) == 1 else "everyone"
        with progress_of(f"Fitting {space.model.name} to {whom}", expected_work(objective, options)) as progress:
            x, columns = estimate(objective, options, progress)
            if options.folds:
                columns |= _cross_validation(objective, options, progress)
    except (CatwarpError, ArithmeticError, ValueError) as error:
        blank = dict.fromkeys(["log_likelihood", "aic", "bic", "n_parameters", "converged"], np.nan)
        return Fit(None, blank | {"error": str(error)})
    return Fit(x, columns)


def _cross_validation(objective: TrialObjective, options: FitOptions, progress: Progress) -> dict[str, float]:
    """Each fold of responses is predicted by a fresh fit to the others."""
    fold_of = np.random.default_rng(options.seed).permutation(objective.n_responses) % options.folds
    log_likelihood, n_floored = 0.0, 0
    for fold in range(options.folds):
        others = objective.without(fold_of == fold)
        x = best_point(others, options, progress).x
        log_likelihood += objective.log_likelihood(x)[0] - others.log_likelihood(x)[0]
        n_floored += objective.n_floored(x) - others.n_floored(x)
    return {"cv_log_likelihood": log_likelihood, "cv_floored": n_floored}


def _to_fit(sequences: Sequence[TrialSequence], phase: ScoredPhase) -> list[TrialSequence]:
    """A condition that lacks the scored phase is passed over. Failed fits would leave its people out of the others."""
    with_phase = {sequence.condition for sequence in sequences if np.any(is_scored(sequence.in_training, phase))}
    fitted_elsewhere = {sequence.person for sequence in sequences if sequence.condition in with_phase}
    return [each for each in sequences if each.condition in with_phase or each.person not in fitted_elsewhere]


def _pools(sequences: Sequence[TrialSequence]) -> list[list[TrialSequence]]:
    """People are never pooled with simulated participants."""
    sources = dict.fromkeys(sequence.source for sequence in sequences)
    return [[sequence for sequence in sequences if sequence.source == source] for source in sources]


def designs_by_condition(sequences: Sequence[TrialSequence]) -> dict[str, Design]:
    designs = {sequence.condition: sequence.design for sequence in sequences}
    for sequence in sequences:
        own, other = sequence.design, designs[sequence.condition]
        if own.categories != other.categories or own.dimension_names != other.dimension_names:
            raise CatwarpError(f"The condition {sequence.condition} spans unlike designs. Fit them apart.")
    return designs


def _who(space: ParameterSpace, unit: Sequence[TrialSequence], pooled: bool) -> dict[str, Any]:
    return {
        "participant": POOL if pooled else unit[0].participant,
        "model": space.model.name,
        "design": " ".join(dict.fromkeys(sequence.design.name for sequence in unit)),
        "condition": " ".join(space.designs),
        "source": unit[0].source,
    }


def _values_by_participant(space: ParameterSpace, unit: Sequence[TrialSequence], fit: Fit) -> ValuesByParticipant:
    if fit.x is None:
        return {participant_key(sequence): None for sequence in unit}
    models = space.models(fit.x)
    return {participant_key(sequence): models[sequence.condition].values for sequence in unit}


def _method(fits: pd.DataFrame, options: FitOptions, pooled: bool, free_models: Sequence[FreeParameters]) -> str:
    scored = f"{SCORED_RESPONSES[options.phase]} of {'everyone together' if pooled else 'each participant'}"
    if not pooled and fits.duplicated([*WHO, "model"]).any():
        scored += " in each of their conditions"
    if apart := dict.fromkeys(name for free in free_models for name in free.by_condition):
        scored += f", with a value of {joined(apart)} for each condition"
    if fits["n_unscored"].any():
        scored += " (training was scored only once each category had had feedback)"
    if not fits["n_parameters"].any():
        return f"no free parameter, and a likelihood for {scored}, with probabilities floored at {FLOOR:g}"
    return f"parameters fitted by maximum likelihood to {scored}, with probabilities floored at {FLOOR:g}"
