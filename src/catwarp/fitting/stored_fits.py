"""The outcome of a fit: kept for later reports, and summed up across models."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import special

from catwarp.analysis.groups import ModelFor
from catwarp.data.dataset import Data, content
from catwarp.data.trial_table import TrialSequence
from catwarp.errors import CatwarpError
from catwarp.fitting.cautions import POOLED, UNIT, decided_by_floor
from catwarp.fitting.parameter_space import FreeParameters
from catwarp.fitting.trial_likelihood import log_likelihood
from catwarp.models.learners import BUNDLED
from catwarp.models.model import Model, load_model
from catwarp.plumbing.files import PathLike, read_text, to_json
from catwarp.reports.page import Page

FILE = "fitted-models.json"
MEASURES = ["log_likelihood", "deviance", "sse", "aic", "bic", "cv_log_likelihood"]
DIAGNOSTICS = ["converged", "search_gap", "at_bound", "no_effect", "floored", "cv_floored", "error"]


@dataclass(frozen=True)
class FittedModels:
    models: dict[str, Model]
    values: dict[str, dict[str, Any]]  # by model, then by `key`: parameter values, or None if the fit failed
    table: pd.DataFrame
    method: str
    phase: str | None  # whose responses were scored; catwarp 0.1 did not store it
    cautions: list[str]

    @staticmethod
    def key(sequence: TrialSequence) -> str:
        return f"{sequence.design.name} {sequence.condition} {content(sequence)}"

    def for_each_participant(self) -> dict[str, ModelFor]:
        def model_for(name: str, sequence: TrialSequence) -> Model | None:
            values = self.values[name][self.key(sequence)]
            return None if values is None else load_model(self.models[name], values)

        return {name: partial(model_for, name) for name in self.models}

    def as_json(self) -> str:
        rows = json.loads(self.table.to_json(orient="records", double_precision=15))
        about = {"method": self.method, "phase": self.phase, "cautions": self.cautions}
        return to_json({"catwarp": "fits", "format": 1} | about | {"values": self.values, "fits": rows})

    def edited_since(self, sequences: Sequence[TrialSequence]) -> list[str]:
        """A warning for each model that no longer gives the stored likelihood with the stored parameters."""
        if self.phase is None:
            return []
        stored, cautions = self.table.groupby("model")["log_likelihood"].sum(), []
        for name, model_for in self.for_each_participant().items():
            now = sum(log_likelihood(each, model, self.phase) for each in sequences if (model := model_for(each)))
            if not np.isclose(now, stored[name], rtol=1e-6, atol=1e-3):
                cautions.append(
                    f"{name} or its design has changed since these fits: its log-likelihood was {stored[name]:.2f}"
                    f" and is now {now:.2f}. The comparison of models is out of date, so run `catwarp fit` again."
                )
        return cautions

    @classmethod
    def load(cls, folder: PathLike, data: Data, given: Sequence[Model]) -> Self:
        """The models that were fitted; a user's own must be among `given`."""
        path = (Path(folder).parent if Path(folder).is_file() else Path(folder)) / FILE
        try:
            saved = json.loads(read_text(path, 1000))
            if saved["format"] != 1:
                raise CatwarpError(f"{path} has format {saved['format']}; this catwarp reads 1. Upgrade it.")
            values, table, method = saved["values"], pd.DataFrame(saved["fits"]), saved["method"]
        except (ValueError, KeyError, TypeError):
            raise CatwarpError(f"{path} is damaged. Run `catwarp fit` again.") from None
        known = {name: load_model(name) for name in BUNDLED} | {model.name: model for model in given}
        for name in values:
            if name not in known:
                raise CatwarpError(f"{path} has the model {name}, which is not bundled. Add --model with its file.")
            if known[name].values:
                raise CatwarpError(f"{name} takes its parameters from {path}. Leave out -p, or --fits.")
            values[name] = _under_todays_keys(values[name], data.sequences, path)
        cautions = saved["cautions"] if "cautions" in saved else _cautions_of_release_1(table, method)
        return cls({name: known[name] for name in values}, values, table, method, saved.get("phase"), cautions)


def _under_todays_keys(stored: dict[str, Any], sequences: Sequence[TrialSequence], path: Path) -> dict[str, Any]:
    """catwarp 0.1 misread some conditions' names, so a participant is also found by design and trials alone."""
    by_content = {key.rpartition(" ")[2]: key for key in stored}
    keys = {}
    for each in sequences:
        key, namesake = FittedModels.key(each), by_content.get(content(each), "")
        keys[key] = namesake if key not in stored and namesake.startswith(f"{each.design.name} ") else key
    if set(keys.values()) != stored.keys():
        raise CatwarpError(f"{path} is not of exactly these participants. Fit them again.")
    return {today: stored[then] for today, then in keys.items()}


def _cautions_of_release_1(fits: pd.DataFrame, method: str) -> list[str]:
    cautions = decided_by_floor(fits)
    if "the test responses" not in method:
        cautions.append(
            "These fits are by catwarp 0.1, which scored people's first guesses in training, and so favoured networks"
            " over exemplar models. Run `catwarp fit` again before you compare models."
        )
    if "everyone together" in method:
        cautions.append(POOLED)
    return cautions


def in_order(fits: pd.DataFrame) -> pd.DataFrame:
    """Who, then parameters, then how good the fit is."""
    last = [
        name
        for name in [*MEASURES, "n_parameters", "n_responses", "n_unscored", "n_points", *DIAGNOSTICS]
        if name in fits
    ]
    return fits[[name for name in fits if name not in last] + last]


def with_weights(fits: pd.DataFrame) -> pd.DataFrame:
    """Add each model's Akaike and Schwarz weight among the models of the same participant."""
    weights = fits.groupby(UNIT, sort=False)[["aic", "bic"]].transform(lambda x: special.softmax(-x.to_numpy() / 2, 0))
    return fits.join(weights.add_suffix("_weight"))


def comparison(fits: pd.DataFrame) -> pd.DataFrame:
    """A row for each model, over the participants for whom every model was fitted. A tie is shared."""
    fits = fits[fits.groupby(UNIT)["aic"].transform(lambda aic: aic.notna().all()).astype(bool)]
    losses = {"aic": fits["aic"], "bic": fits["bic"]}
    sums = ["log_likelihood", "aic", "bic"]
    if "cv_log_likelihood" in fits:
        losses["cv"] = -fits["cv_log_likelihood"]
        sums.append("cv_log_likelihood")
    by_model, people = fits.groupby("model", sort=False), [fits[each] for each in UNIT]
    table = by_model[sums].sum().assign(**{name: by_model[name].mean() for name in ("aic_weight", "bic_weight")})
    for name, loss in losses.items():
        best = loss <= loss.groupby(people).transform("min") + 1e-9
        table[f"best_by_{name}"] = (best / best.groupby(people).transform("sum")).groupby(fits["model"]).sum()
    table.insert(0, "fits", by_model.size())
    table.insert(1, "n_parameters", by_model["n_parameters"].max().astype(np.int64))
    return table.reset_index()


def comparison_section(page: Page, fits: pd.DataFrame, method: str) -> None:
    page.heading("Models compared")
    page.say(f"Each model has {method}.")
    if failed := len(fits[fits["error"] != ""].drop_duplicates(UNIT)):
        page.say(f"{failed} with a failed fit are left out of this comparison, and of that model's grids and curves.")
    caption = (
        "Likelihoods and criteria are summed, and weights averaged, over participants. Lower AIC and BIC are better. "
        "best_by counts the participants whom each model fits best."
    )
    page.table("comparison", comparison(fits), caption)


def fits_section(page: Page, fits: pd.DataFrame, free_models: Sequence[FreeParameters]) -> None:
    page.heading("Parameters")
    page.bullets(f"{each.model}: free are {each.ranges or 'none'}" for each in free_models)
    caption = "at_bound names parameters at a bound: widen it, or accept that these data do not pin them down."
    if "floored" in fits:
        caption += " floored counts the responses that the model all but rules out."
    free = tuple(name + end for each in free_models for name in each.bounds for end in ("_", "@", " "))
    always = ["participant", "model", *MEASURES, *DIAGNOSTICS]
    page.table("fits", fits, caption, shown=[name for name in fits if name in always or f"{name} ".startswith(free)])
