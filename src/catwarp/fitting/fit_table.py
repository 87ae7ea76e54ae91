"""The table `fits`, with a row for each participant and model, and the comparison of models that follows from it."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

WHO = ["participant", "design", "source"]  # whom a row is about
MEASURES = ["log_likelihood", "deviance", "sse", "aic", "bic", "cv_log_likelihood"]
COUNTS = ["n_parameters", "n_responses", "n_unscored", "n_points"]
DIAGNOSTICS = ["converged", "search_gap", "at_bound", "no_effect", "floored", "cv_floored", "error"]
TIE = 1e-9


def fit_table(rows: list[dict[str, object]]) -> pd.DataFrame:
    """Who, then parameters, then how good the fit is, and last the model's weights among that participant's."""
    fits = pd.DataFrame(rows)
    last = [name for name in MEASURES + COUNTS + DIAGNOSTICS if name in fits]
    fits = fits[[name for name in fits if name not in last] + last]
    if "aic" not in fits:
        return fits
    weights = fits.groupby(WHO, sort=False)[["aic", "bic"]].transform(_akaike_weights)
    return fits.join(weights.add_suffix("_weight"))


def _akaike_weights(criterion: pd.Series) -> np.ndarray:
    return special.softmax(-criterion.to_numpy() / 2, axis=0)


class ModelComparison(NamedTuple):
    table: pd.DataFrame
    method: str  # to follow "Each model has"
    n_left_out: int  # participants, because some fit of theirs failed


def compare_models(fits: pd.DataFrame, method: str) -> ModelComparison:
    n_left_out = len(fits[fits["error"] != ""].drop_duplicates(WHO))
    return ModelComparison(comparison_table(fits), method, n_left_out)


def comparison_table(fits: pd.DataFrame) -> pd.DataFrame:
    """A row for each model, over the participants for whom every model was fitted."""
    all_models_fitted = fits.groupby(WHO)["aic"].transform(lambda aic: aic.notna().all()).astype(bool)
    fits = fits[all_models_fitted]
    by_model = fits.groupby("model", sort=False)
    table = pd.DataFrame({"fits": by_model.size(), "n_parameters": by_model["n_parameters"].max().astype(np.int64)})
    for name in "log_likelihood", "aic", "bic", "cv_log_likelihood":
        if name in fits:
            table[name] = by_model[name].sum()
    for name in "aic_weight", "bic_weight":
        table[name] = by_model[name].mean()
    table["best_by_aic"] = _times_best(fits, fits["aic"])
    table["best_by_bic"] = _times_best(fits, fits["bic"])
    if "cv_log_likelihood" in fits:
        table["best_by_cv"] = _times_best(fits, -fits["cv_log_likelihood"])
    return table.reset_index()


def _times_best(fits: pd.DataFrame, loss: pd.Series) -> pd.Series:
    """For how many participants each model has the lowest loss. A tie is shared."""
    participant = [fits[name] for name in WHO]
    is_best = loss <= loss.groupby(participant).transform("min") + TIE
    credit = is_best / is_best.groupby(participant).transform("sum")
    return credit.groupby(fits["model"]).sum()
