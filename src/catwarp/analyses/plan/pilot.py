"""The population that `infer` estimated from a pilot, as the source of simulated people."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from catwarp.design.design import Design
from catwarp.errors import CatwarpError, warn
from catwarp.files.disk import PathLike
from catwarp.models.model import Model
from catwarp.prediction.estimates import ESTIMATES_FILE, Columns, code_of, read_estimates, values_for


class Pilot(NamedTuple):
    condition: str  # whose population is everyone's baseline
    columns: Columns  # each lists draws from it, or has one value for all

    def values(self, model: Model, design: Design, without: Collection[str]) -> dict[str, np.ndarray]:
        """The parameters' values, each with a row for each draw or with just one."""
        lists = tuple(f"{name}_" for name in without if model.parameters[name].per)
        kept = {
            name: own
            for name, own in self.columns.items()
            if name not in without and (name in model.parameters or not name.startswith(lists))
        }
        return values_for(kept, model, design)


def read_pilot(folder: PathLike, model: Model, baselines: Sequence[str]) -> Pilot:
    """Take the first of the `baselines` that the pilot has as a condition, or else the pilot's first condition."""
    path = Path(folder, ESTIMATES_FILE)
    stored = read_estimates(path) if path.is_file() else None
    if stored is None or stored.command != "infer":
        raise CatwarpError(f"{folder} has no population. Run `catwarp infer` on the pilot's data, and give its --out.")
    if model.name not in stored.models:
        raise CatwarpError(f"The pilot has no population of {model.name}. Choose from: {', '.join(stored.models)}.")
    estimates = stored.models[model.name]
    if code_of(model) != estimates.code:
        warn([f"The file of {model.name} has changed since the pilot. If its equations have, run infer again."])
    by_condition = {each.condition: each.values or {} for each in estimates.new_people}
    condition = next(name for name in [*baselines, *by_condition] if name in by_condition)
    return Pilot(condition, by_condition[condition])
