"""What could make a fit or a comparison of models mislead. Each function gives its warnings as sentences."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from catwarp.data.sequences.sequence import TrialSequence, may_be_a_model
from catwarp.design.items import ItemSet
from catwarp.design.phases import Asks, in_phase_that_asks
from catwarp.fitting.fit_table import FAILED, NO_EFFECT, UNCONVERGED, by_model, doubts
from catwarp.fitting.free_parameters import FreeParameters
from catwarp.fitting.options import ScoredPhase, is_scored
from catwarp.fitting.trial_likelihood import TOO_EARLY
from catwarp.models.parameters import Value
from catwarp.models.readouts.choice import FLOOR, RESPONDING
from catwarp.models.suitability import suitability_cautions
from catwarp.plumbing.wording import counted, joined

JUDGEMENTS: tuple[Asks, ...] = ("recognition", "typicality")
OTHER_FLOORS = (0.5, FLOOR**2)  # a floored response as a coin toss, and as twice the blow that it now is
POOLED = (
    "A pooled fit treats all participants as identical. If people differ, its intervals are too narrow, and its AIC,"
    " BIC and likelihoods find differences between conditions or models that are not there. To draw conclusions about"
    " people, use `catwarp infer`."
)


def before_fitting(free_models: Sequence[FreeParameters], stimuli: Mapping[str, ItemSet]) -> list[str]:
    scales = [caution for free in free_models for caution in suitability_cautions(stimuli, free.model, free.bounds)]
    return scales + unlike_responding(free_models)


def after_fitting(fits: pd.DataFrame) -> list[str]:
    return failed(fits) + of_the_likelihood(fits) + unconverged(fits)


def of_the_likelihood(fits: pd.DataFrame) -> list[str]:
    """These hold however well the search went."""
    return failed_somewhere(fits) + decided_by_floor(fits) + without_effect(fits)


def best_answers_scored(sequences: Sequence[TrialSequence], scored: ScoredPhase) -> list[str]:
    for sequence in sequences:
        if not may_be_a_model(sequence.source):
            continue
        for phase in sequence.design.phases:
            if phase.asks_category and is_scored(phase.teaches, scored) and not phase.models_sample:
                return [
                    f"In {phase.kind}, {sequence.source} gave its best answer, but the likelihood assumes a sampled"
                    " one. To get its parameters back, use --phase test."
                ]
    return []


def judgements_passed_over(trials: pd.DataFrame) -> list[str]:
    counts = {asks: int(in_phase_that_asks(asks, trials["phase"]).sum()) for asks in JUDGEMENTS}
    passed_over = [counted(count, f"{asks} trial") for asks, count in counts.items() if count]
    if not passed_over:
        return []
    return [f"Only choices of category are fitted, so the answers on {joined(passed_over)} are not."]


def mostly_unscored(fits: pd.DataFrame) -> list[str]:
    """Usually only the first few trials are lost, but a design may bring in a category late."""
    many = fits[fits["n_unscored"] > np.maximum(fits["n_responses"] / 4, 30)]
    if many.empty:
        return []
    return [
        f"Up to {many['n_unscored'].max():.0f} training responses of a fit are not scored (n_unscored), because they"
        f" came {TOO_EARLY}. The models still learn from those trials."
    ]


def unlike_responding(free_models: Sequence[FreeParameters]) -> list[str]:
    lacking = [(free.model, name) for free in free_models for name in free.options_lacking(free_models)]
    are_set_alike = all(_set_options(free) == _set_options(free_models[0]) for free in free_models)
    remedies = []
    if not are_set_alike or any(name in model.values for model, name in lacking):
        remedies.append("set each option alike in all models with -p, or in none")
    if any(name not in model.values for model, name in lacking):
        remedies.append("add --same-responding, which fits the same ones in every model")
    if not remedies:
        return []
    options = "; ".join(_describe_options(free) for free in free_models)
    return [
        f"These models are compared with unlike response options ({options}). Such options can improve a fit more"
        f" than the learner does. For a fair comparison, {' and '.join(remedies)}."
    ]


def _set_options(free: FreeParameters) -> dict[str, Value]:
    """Those that the user or the learner set, unless to what a model that does not fit them has anyway."""
    given = {**free.model.learner.response_defaults, **free.model.values}
    values = {name: given[name] for name in RESPONDING if name in given and name not in free.bounds}
    return {name: value for name, value in values.items() if not _is_neutral(name, value)}


def _is_neutral(name: str, value: Value) -> bool:
    if name == "bias":
        return len(set(np.ravel(value))) == 1
    return value == RESPONDING[name].default


def _describe_options(free: FreeParameters) -> str:
    own_scale = f"gamma (as {free.model.learner.response_scale})"
    fitted = [name if name in free.bounds else own_scale for name in free.response_options]
    chosen = f", with {' and '.join(_set_options(free))} set" if _set_options(free) else ""
    return f"{free.model.name} fits {', '.join(fitted) or 'none'}{chosen}"


def failed(fits: pd.DataFrame) -> list[str]:
    rows = fits[doubts(fits)[FAILED]].head(20)
    return [f"The fit of {row.model} to {row.participant} failed: {row.error}" for row in rows.itertuples()]


def failed_somewhere(fits: pd.DataFrame) -> list[str]:
    models = fits["model"][fits["failed_points"] > 0].unique() if "failed_points" in fits else []
    return [
        f"At some values within its bounds, {model} gave evidence that is negative, infinite or NaN (failed_points)."
        " The search passed over those, so the best fit may be among them. Mend `evidence`, or narrow --bounds."
        for model in models
    ]


def unconverged(fits: pd.DataFrame) -> list[str]:
    """A sentence for each model whose two searches disagreed somewhere."""
    n_fits = fits["model"].value_counts()
    disagreed = fits[doubts(fits)[UNCONVERGED]]
    return [
        f"{model} did not converge in {len(own)} of {n_fits[model]} fits: two searches ended on different peaks, up to"
        f" {own['search_gap'].max():.2f} apart (search_gap). The better is kept; a higher --effort may find a better"
        " one still."
        for model, own in disagreed.groupby("model", sort=False)
    ]


def without_effect(fits: pd.DataFrame) -> list[str]:
    n_fits = fits["model"].value_counts()
    idle = fits[doubts(fits)[NO_EFFECT]]
    return [
        f"In {len(own)} of {n_fits[model]} fits of {model}, these parameters have no effect on the predictions:"
        f" {names}. Their fitted values mean nothing, yet they count against the model. Usually the data lack the"
        " training trials with feedback, which a model needs even with --phase test. If they are there, the design"
        " gives these parameters nothing to act on, so fix them with -p."
        for (model, names), own in idle.groupby(["model", "no_effect"], sort=False)
    ]


def decided_by_floor(fits: pd.DataFrame) -> list[str]:
    """The floor is arbitrary, so a winner that changes with it has not won."""
    if "floored" not in fits or fits["model"].nunique() == 1:
        return []
    criteria = {"AIC": (fits["aic"], fits["floored"]), "BIC": (fits["bic"], fits["floored"])}
    if "cv_floored" in fits:
        criteria["cross-validation"] = (-2 * fits["cv_log_likelihood"], fits["cv_floored"])
    changed_overall = set()
    changed_people = set()
    for name, (deviance, n_floored) in criteria.items():
        scores = by_model(fits, deviance)
        for floor in OTHER_FLOORS:
            other_scores = by_model(fits, deviance + 2 * n_floored * np.log(FLOOR / floor))
            changed_people.update(scores.index[scores.idxmin(axis=1) != other_scores.idxmin(axis=1)])
            if len(scores) and scores.sum().idxmin() != other_scores.sum().idxmin():
                changed_overall.add(name)
    if not changed_overall and not changed_people:
        return []

    where = []
    if changed_overall:
        where.append(f"overall, by {' and '.join(sorted(changed_overall))}")
    n_people = len(by_model(fits, fits["aic"]))
    if changed_people and n_people > 1:
        where.append(f"for {len(changed_people)} of {n_people} participants")
    floored = fits.groupby("model", sort=False)["floored"].sum()
    counts = ", ".join(f"{count:.0f} for {model}" for model, count in floored.items())
    return [
        f"The floor of {FLOOR:g} on probabilities decides which model is best ({'; '.join(where)}): another floor"
        f" would give another winner. The responses that a model all but rules out number {counts}. Add --free lapse,"
        " so that every model allows for a stray response."
    ]
