"""Each participant's fitted parameters, as they are kept for later reports."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from catwarp.behaviour.groups import ModelFor
from catwarp.data.attendance import UNFINISHED
from catwarp.data.dataset import Data
from catwarp.data.sequences.sequence import TrialSequence
from catwarp.errors import CatwarpError
from catwarp.estimation.fits.cautions import POOLED, of_the_likelihood
from catwarp.estimation.fits.table import POOL
from catwarp.estimation.options import ScoredPhase
from catwarp.estimation.trial_likelihood import TrialLikelihood, scored_trials
from catwarp.files.disk import PathLike, read_text, to_json
from catwarp.models.learners import BUNDLED
from catwarp.models.loading import load_model
from catwarp.models.model import Model
from catwarp.models.parameters import Range, Value

FITS_FILE = "fitted-models.json"
FORMAT = 1

ValuesByParticipant = dict[str, Any]  # by `participant_key`: parameter values, or None if there is no fit


def participant_key(sequence: TrialSequence) -> str:
    """The key of a participant's fit. It goes by their trials and not their ID, so that it survives an export."""
    return f"{sequence.design.name} {sequence.condition} {sequence.digest}"


@dataclass(frozen=True)
class FittedModels:
    models: dict[str, Model]
    values: dict[str, ValuesByParticipant]  # by model
    bounds: dict[str, dict[str, Range]]  # of each model's free parameters; catwarp 0.1 did not store them
    fits: pd.DataFrame
    method: str
    phase: ScoredPhase | None  # catwarp 0.1 did not store it
    cautions: list[str]
    version: str  # of the catwarp that fitted them
    folds: int | None  # of any cross-validation; catwarp 0.1 and 0.2 did not store it

    def for_each_participant(self) -> dict[str, ModelFor]:
        return {name: partial(self._model_for, name) for name in self.models}

    def _model_for(self, name: str, sequence: TrialSequence) -> Model | None:
        values = self.values[name][participant_key(sequence)]
        return None if values is None else load_model(self.models[name], values)

    def set_values(self, name: str) -> dict[str, Value]:
        """What the user fixed in a model. Every participant's values hold it, beside those that were fitted."""
        anyones: dict[str, Value] = next(filter(None, self.values[name].values()), {})
        return {parameter: value for parameter, value in anyones.items() if parameter not in self.bounds.get(name, {})}

    def as_json(self) -> str:
        content = {
            "catwarp": "fits",
            "format": FORMAT,
            "method": self.method,
            "phase": self.phase,
            "version": self.version,
            "folds": self.folds,
            "cautions": self.cautions,
            "bounds": self.bounds,
            "values": self.values,
            "fits": json.loads(self.fits.to_json(orient="records", double_precision=15)),
        }
        return to_json(content)

    def edited_since(self, sequences: Sequence[TrialSequence]) -> list[str]:
        """A warning for each model that no longer gives the stored likelihood with the stored parameters."""
        if self.phase is None:
            return []
        stored = self.fits.groupby("model")["log_likelihood"].sum()
        cautions = []
        for name in self.models:
            if "mc_error" in self.fits and self.fits["mc_error"][self.fits["model"] == name].notna().any():
                continue  # a random model's likelihood is never the same twice
            now = 0.0
            for sequence in sequences:
                if model := self._model_for(name, sequence):
                    # catwarp 0.2 scored a simulated participant's best answers, as it would a person's.
                    scored_as = sequence._replace(source="human") if self.version.startswith("0.2") else sequence
                    likelihood = TrialLikelihood(model, [sequence], [scored_trials(scored_as, self.phase)])
                    now += likelihood.log_at({sequence.condition: {}}, np.zeros(1, np.int64))[0]
            if not np.isclose(now, stored[name], rtol=1e-6, atol=1e-3):
                cautions.append(
                    f"{name} or its design has changed since these fits: its log-likelihood was {stored[name]:.2f}"
                    f" and is now {now:.2f}. The comparison of models is out of date, so run `catwarp fit` again."
                )
        return cautions


def load_fits(folder: PathLike, data: Data, given: Sequence[Model]) -> FittedModels:
    """The fits of exactly these participants. A user's own model must be among `given`."""
    if not isinstance(folder, str | os.PathLike):
        raise CatwarpError("`fits` is the folder of a fit. Give `fit` an `out`, and name that folder here.")
    path = (Path(folder).parent if Path(folder).is_file() else Path(folder)) / FITS_FILE
    try:
        saved = json.loads(read_text(path, 1000))
        if saved["format"] != FORMAT:
            raise CatwarpError(f"{path} has format {saved['format']}; this catwarp reads {FORMAT}. Upgrade it.")
        stored_values = saved["values"]
        fits = pd.DataFrame(saved["fits"])
        method = saved["method"]
    except (ValueError, KeyError, TypeError):
        raise CatwarpError(f"{path} is damaged. Run `catwarp fit` again.") from None
    models = {name: _fitted_model(name, given, path) for name in stored_values}
    # catwarp 0.2 fitted unfinished sessions outside a study, and those are now left out of the data.
    unfinished = set(data.excluded["participant"][data.excluded["reason"] == UNFINISHED])
    is_left_out = fits["participant"].isin(unfinished - {each.participant for each in data.sequences})
    is_pooled = fits["participant"].eq(POOL).all()
    n_spare = len(unfinished) if is_pooled else is_left_out.sum() // len(models)
    fits = fits[~is_left_out].reset_index(drop=True)
    values = {name: _under_todays_keys(own, data.sequences, n_spare, path) for name, own in stored_values.items()}
    cautions = saved["cautions"] if "cautions" in saved else _cautions_of_release_1(fits, method)
    version = saved.get("version", "0.2.0" if "phase" in saved else "0.1.0")
    bounds = saved.get("bounds", {})
    return FittedModels(models, values, bounds, fits, method, saved.get("phase"), cautions, version, saved.get("folds"))


def _fitted_model(name: str, given: Sequence[Model], path: Path) -> Model:
    for model in given:
        if model.name == name:
            if model.values:
                raise CatwarpError(f"{name} takes its parameters from {path}. Leave out -p, or --fits.")
            return model
    if name not in BUNDLED:
        raise CatwarpError(f"{path} has the model {name}, which is not bundled. Add --model with its file.")
    return load_model(name)


def _under_todays_keys(
    stored: ValuesByParticipant, sequences: Sequence[TrialSequence], n_spare: int, path: Path
) -> ValuesByParticipant:
    """Match the stored values to these participants, or refuse them.

    catwarp 0.1 misread some conditions' names, so a participant is also found by design and trials alone.
    """
    key_by_digest = {key.rpartition(" ")[2]: key for key in stored}
    stored_keys = {}
    for sequence in sequences:
        key = participant_key(sequence)
        with_same_trials = key_by_digest.get(sequence.digest, "")
        was_renamed = key not in stored and with_same_trials.startswith(f"{sequence.design.name} ")
        stored_keys[key] = with_same_trials if was_renamed else key
    found = set(stored_keys.values())
    if not found <= stored.keys() or len(stored) - len(found) > n_spare:
        raise CatwarpError(f"{path} is not of exactly these participants. Fit them again.")
    return {key: stored[stored_key] for key, stored_key in stored_keys.items()}


def _cautions_of_release_1(fits: pd.DataFrame, method: str) -> list[str]:
    """The warnings for fits of catwarp 0.1, whose files say how they were fitted only in the sentence `method`."""
    cautions = of_the_likelihood(fits)
    if "the test responses" not in method:
        cautions.append(
            "These fits are by catwarp 0.1, which scored people's first guesses in training, and so favoured networks"
            " over exemplar models. Run `catwarp fit` again before you compare models."
        )
    if "everyone together" in method:
        cautions.append(POOLED)
    return cautions
