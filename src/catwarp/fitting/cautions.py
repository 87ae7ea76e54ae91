"""What could make a fit or a comparison of models mislead. Each function gives its warnings as sentences."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from catwarp.analysis.statistics import FLOOR
from catwarp.design.design import Design
from catwarp.fitting.parameter_space import FreeParameters
from catwarp.models.model import Value
from catwarp.models.responding import RESPONDING
from catwarp.models.scale import scale_cautions

UNIT = ["participant", "design", "source"]  # whom one row of fits.csv is about
OTHER_FLOORS = (0.5, FLOOR**2)  # a floored response as a coin toss, and as twice the blow that it now is
POOLED = (
    "A pooled fit treats all participants as identical. If people differ, its intervals are too narrow, and its AIC,"
    " BIC and likelihoods find differences between conditions or models that are not there. To draw conclusions about"
    " people, fit each participant, and compare their results."
)


def before_fitting(free_models: Sequence[FreeParameters], designs: Collection[Design]) -> list[str]:
    scales = [caution for each in free_models for caution in scale_cautions(designs, each.model, each.bounds)]
    return scales + unlike_responding(free_models)


def after_fitting(fits: pd.DataFrame) -> list[str]:
    return failed(fits) + decided_by_floor(fits) + without_effect(fits) + unconverged(fits)


def unlike_responding(free_models: Sequence[FreeParameters]) -> list[str]:
    lacking = [(each, name) for each in free_models for name in each.lacks(free_models)]
    set_alike = all(_set_options(each) == _set_options(free_models[0]) for each in free_models)
    if set_alike and not lacking:
        return []
    remedies = []
    if not set_alike or any(name in each.model.values for each, name in lacking):
        remedies.append("set each option alike in all models, or in none")
    if any(name not in each.model.values for each, name in lacking):
        remedies.append("add --same-responding, which fits the same ones in every model")
    return [
        f"These models are compared with unlike response options ({'; '.join(map(_options, free_models))}). Such"
        f" options can improve a fit more than the learner does. For a fair comparison, {' and '.join(remedies)}."
    ]


def _set_options(free: FreeParameters) -> dict[str, Value]:
    """Those that the user set, unless to what a model that does not fit them has anyway."""
    values = {name: free.model.values[name] for name in RESPONDING if name in free.model.values}
    return {name: value for name, value in values.items() if not _is_neutral(name, value)}


def _is_neutral(name: str, value: Value) -> bool:
    return len(set(np.ravel(value))) == 1 if name == "bias" else value == RESPONDING[name].default


def _options(free: FreeParameters) -> str:
    own_scale = f"gamma (as {free.model.learner.response_scale})"
    fitted = [name if name in free.bounds else own_scale for name in free.response_options]
    chosen = f", with {' and '.join(_set_options(free))} set" if _set_options(free) else ""
    return f"{free.model.name} fits {', '.join(fitted) or 'none'}{chosen}"


def failed(fits: pd.DataFrame) -> list[str]:
    rows = fits[fits["error"] != ""].head(20)
    return [f"The fit of {row.model} to {row.participant} failed: {row.error}" for row in rows.itertuples()]


def unconverged(fits: pd.DataFrame) -> list[str]:
    """A sentence for each model whose two searches disagreed somewhere."""
    return [
        f"{model} did not converge in {len(own)} of {fits['model'].eq(model).sum()} fits: two searches ended on "
        f"different peaks, up to {own['search_gap'].max():.2f} apart (search_gap). The better is kept; a higher "
        "--effort may find a better one still."
        for model, own in fits[fits["converged"].eq(False)].groupby("model", sort=False)  # a failed fit has NaN
    ]


def without_effect(fits: pd.DataFrame) -> list[str]:
    idle = fits[fits["no_effect"].fillna("") != ""]
    return [
        f"In {len(own)} of {fits['model'].eq(model).sum()} fits of {model}, these parameters have no effect on the"
        f" predictions: {names}. Their fitted values mean nothing, yet they count against the model. Usually the data"
        " lack the training trials with feedback, which a model needs even with --phase test. If they are there, the"
        " design gives these parameters nothing to act on, so fix them with -p."
        for (model, names), own in idle.groupby(["model", "no_effect"], sort=False)
    ]


def decided_by_floor(fits: pd.DataFrame) -> list[str]:
    """The floor is arbitrary, so a winner that changes with it has not won."""
    if "floored" not in fits:
        return []
    criteria = {"AIC": (fits["aic"], fits["floored"]), "BIC": (fits["bic"], fits["floored"])}
    if "cv_floored" in fits:
        criteria["cross-validation"] = (-2 * fits["cv_log_likelihood"], fits["cv_floored"])
    overall, people = [], set()
    for name, (deviance, floored) in criteria.items():
        scores = _by_model(fits, deviance)
        for floor in OTHER_FLOORS:
            others = _by_model(fits, deviance + 2 * floored * np.log(FLOOR / floor))
            people |= set(scores.index[scores.idxmin(axis=1) != others.idxmin(axis=1)])
            if len(scores) and scores.sum().idxmin() != others.sum().idxmin():
                overall.append(name)
    if not overall and not people:
        return []
    decided = [f"overall, by {' and '.join(dict.fromkeys(overall))}"] if overall else []
    if people and len(scores) > 1:
        decided.append(f"for {len(people)} of {len(scores)} participants")
    counts = fits.groupby("model", sort=False)["floored"].sum()
    return [
        f"The floor of {FLOOR:g} on probabilities decides which model is best ({'; '.join(decided)}): another floor"
        " would give another winner. The responses that a model all but rules out number"
        f" {', '.join(f'{count:.0f} for {model}' for model, count in counts.items())}. Add --free lapse, so that"
        " every model allows for a stray response."
    ]


def _by_model(fits: pd.DataFrame, scores: pd.Series) -> pd.DataFrame:
    """A row for each participant whom every model fitted, and a column for each model."""
    return fits.assign(score=scores).pivot(index=UNIT, columns="model", values="score").dropna()
