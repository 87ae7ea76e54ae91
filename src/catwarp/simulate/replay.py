"""A model on a participant's recorded sequence. It never reruns the criterion."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from catwarp.data.dataset import DataLike, read_data
from catwarp.data.trial_table import TrialSequence
from catwarp.design.design_file import DesignLike
from catwarp.models.cohort import Cohort
from catwarp.models.model import Model, ModelLike, load_model
from catwarp.models.scale import warn_of_scale
from catwarp.plumbing.files import PathLike, to_csv, writable_folder
from catwarp.plumbing.output import refuse_others_files, save_result

ALONE = np.zeros(1, np.int64)


class Replay:
    """One participant's sequence, prepared once for any number of parameter values."""

    def __init__(self, sequence: TrialSequence, model: Model) -> None:
        taught, design = sequence.feedback >= 0, sequence.design
        trained = np.union1d(design.trained, sequence.items[taught])
        capacity = int(taught.sum())
        if model.learner.random:  # as in a simulation, since `start` may draw a number for each place in its memory
            capacity = max(capacity, design.most_trials("training"))
        self.cohort = Cohort(model, design, sequence.seed, np.array([sequence.stream]), trained, capacity)
        self.items, self.feedback = sequence.items[None], sequence.feedback[None]

    def __call__(self, model: Model) -> np.ndarray:
        """(trial, category): the probabilities before each trial's feedback."""
        self.cohort.restart(model)
        return self.cohort.probabilities(ALONE, ALONE, self.items, self.feedback)[0]


def replay(sequence: TrialSequence, model: Model) -> np.ndarray:
    return Replay(sequence, model)(model)


def predict(
    data: DataLike,
    model: ModelLike,
    parameters: Mapping[str, Any] | None = None,
    *,
    design: DesignLike | None = None,
    study: PathLike | None = None,
    out: PathLike | None = None,
) -> pd.DataFrame:
    """The trials of `data` with a `model` column and that model's p_A, p_B, …"""
    model = load_model(model, parameters)
    if out is not None:
        refuse_others_files(writable_folder(Path(out).parent), "predict", [Path(out).name])
    data = read_data(data, design, study=study)
    warn_of_scale(data.designs.values(), model)
    categories = dict.fromkeys(name for each in data.designs.values() for name in each.categories)
    columns = {f"p_{name}": np.full(len(data.trials), np.nan) for name in categories}
    for sequence in data.sequences:
        for name, p in zip(sequence.design.categories, replay(sequence, model).T, strict=True):
            columns[f"p_{name}"][sequence.rows] = p
    table = data.trials.assign(model=model.name, **columns)
    if out is not None:
        save_result(Path(out), "predict", to_csv(table))
    return table
