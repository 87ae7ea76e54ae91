"""The outcome of a fit: kept for later reports, and summed up across models."""

import json
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import special

from catwarp.analysis.groups import ModelFor
from catwarp.analysis.page import Page
from catwarp.analysis.space import Freedom
from catwarp.errors import CatwarpError, CatwarpWarning
from catwarp.experiment.dataset import Data, content
from catwarp.experiment.trial_table import Sitting
from catwarp.files import PathLike, read_text, to_json
from catwarp.simulate.learners import BUNDLED
from catwarp.simulate.model import Model, load_model

FILE = "fitted-models.json"
UNIT = ["participant", "design", "source"]  # whom one row of fits.csv is about
MEASURES = ["log_likelihood", "deviance", "sse", "aic", "bic", "cv_log_likelihood"]
DIAGNOSTICS = ["converged", "search_gap", "at_bound", "floored", "error"]


@dataclass(frozen=True)
class FittedModels:
    models: dict[str, Model]
    values: dict[str, dict[str, Any]]  # by model, then by `key`: parameter values, or None if the fit failed
    table: pd.DataFrame
    method: str

    @staticmethod
    def key(sitting: Sitting) -> str:
        return f"{sitting.design.name} {sitting.condition} {content(sitting)}"

    def for_each_participant(self) -> dict[str, ModelFor]:
        def model_for(name: str, sitting: Sitting) -> Model | None:
            values = self.values[name][self.key(sitting)]
            return None if values is None else load_model(self.models[name], values)

        return {name: partial(model_for, name) for name in self.models}

    def as_json(self) -> str:
        rows = json.loads(self.table.to_json(orient="records", double_precision=15))
        return to_json({"catwarp": "fits", "format": 1, "method": self.method, "values": self.values, "fits": rows})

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
        known = {name: Model(learner) for name, learner in BUNDLED.items()} | {model.name: model for model in given}
        keys = {cls.key(each) for each in data.sittings}
        for name in values:
            if name not in known:
                raise CatwarpError(f"{path} has the model {name}, which is not bundled. Add --model with its file.")
            if known[name].values:
                raise CatwarpError(f"{name} takes its parameters from {path}. Leave out -p, or --fits.")
            if keys != values[name].keys():
                raise CatwarpError(f"{path} is not of exactly these participants. Fit them again.")
        return cls({name: known[name] for name in values}, values, table, method)


def in_order(fits: pd.DataFrame) -> pd.DataFrame:
    """Who, then parameters, then how good the fit is."""
    last = [name for name in [*MEASURES, "n_parameters", "n_responses", "n_points", *DIAGNOSTICS] if name in fits]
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


def unconverged(fits: pd.DataFrame) -> list[str]:
    """A sentence for each model whose two searches disagreed somewhere."""
    return [
        f"{model} did not converge in {len(own)} of {fits['model'].eq(model).sum()} fits: two searches ended on "
        f"different peaks, up to {own['search_gap'].max():.2f} apart (search_gap). The better is kept; a higher "
        "--effort may find a better one still."
        for model, own in fits[fits["converged"].eq(False)].groupby("model", sort=False)  # a failed fit has NaN
    ]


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


def fits_section(page: Page, fits: pd.DataFrame, free_models: Sequence[Freedom]) -> None:
    page.heading("Parameters")
    page.bullets(f"{each.model}: free are {each.ranges or 'none'}" for each in free_models)
    caption = "at_bound names parameters at a bound: widen it, or accept that these data do not pin them down."
    free = tuple(name + end for each in free_models for name in each.bounds for end in ("_", "@", " "))
    always = ["participant", "model", *MEASURES, *DIAGNOSTICS]
    page.table("fits", fits, caption, shown=[name for name in fits if name in always or f"{name} ".startswith(free)])
    failed = fits[fits["error"] != ""]
    problems = [f"The fit of {row.model} to {row.participant} failed: {row.error}" for row in failed.itertuples()][:20]
    problems += unconverged(fits)
    page.banners += problems
    if problems:
        warnings.warn("\n".join(problems), CatwarpWarning, stacklevel=3)
