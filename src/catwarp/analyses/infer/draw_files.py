"""A model's draws, as R's package posterior and as ArviZ read them."""

from pathlib import Path
from typing import NamedTuple

import h5netcdf
import h5py
import numpy as np
import pandas as pd

from catwarp import __version__
from catwarp.analyses.infer.sampler.chains import DRAWS_IN_A_CHAIN, N_CHAINS

LABELS = {
    "median": "parameter",
    "spread": "parameter",
    "difference": "contrast",
    "term": "coefficient",
    "correlation": "paired_parameter",
}


class Draws(NamedTuple):
    """One model's posterior draws. Each table has a row for each draw, for one chain after another."""

    of_population: dict[str, pd.DataFrame]  # by the kind of quantity
    of_people: dict[str, pd.DataFrame]  # by participant
    is_simulated: bool
    is_trusted: bool

    def table(self) -> pd.DataFrame:
        """The population's draws, with columns such as median[c]."""
        chain, iteration = np.divmod(np.arange(N_CHAINS * DRAWS_IN_A_CHAIN), DRAWS_IN_A_CHAIN)
        columns = {".chain": chain + 1, ".iteration": iteration + 1, ".draw": np.arange(len(chain)) + 1}
        for kind, table in self.of_population.items():
            columns |= {f"{kind}[{name}]": table[name].to_numpy() for name in table}
        marks = {"simulated": self.is_simulated, "untrusted": not self.is_trusted}
        return pd.DataFrame(columns | {mark: 1 for mark, applies in marks.items() if applies})

    def save_netcdf(self, path: Path) -> None:
        """Save the draws for ArviZ. Users' names become labels, because a variable's name cannot hold every letter."""
        with h5netcdf.File(path, "w") as file:
            posterior = file.create_group("posterior")
            posterior.attrs["inference_library"] = "catwarp"
            posterior.attrs["inference_library_version"] = __version__
            posterior.attrs["simulated"] = int(self.is_simulated)
            posterior.attrs["untrusted"] = int(not self.is_trusted)
            _add_dimension(posterior, "chain", np.arange(N_CHAINS))
            _add_dimension(posterior, "draw", np.arange(DRAWS_IN_A_CHAIN))
            for kind, table in self.of_population.items():
                _add_dimension(posterior, LABELS[kind], np.array(table.columns, dtype=object))
                _add_variable(posterior, kind, [LABELS[kind]], table.to_numpy())
            _add_dimension(posterior, "participant", np.array(list(self.of_people), dtype=object))
            parameters, label = self.of_population["median"].columns, "parameter"
            theirs = list(dict.fromkeys(name for own in self.of_people.values() for name in own))
            if set(theirs) != set(parameters):  # a formula's cells need not be the conditions
                parameters, label = pd.Index(theirs), "own_parameter"
            _add_dimension(posterior, label, np.array(parameters, dtype=object))
            people = [own.reindex(columns=parameters).to_numpy(np.float32) for own in self.of_people.values()]
            _add_variable(posterior, "person", ["participant", label], np.stack(people, axis=1))


def _add_dimension(group: h5netcdf.Group, name: str, labels: np.ndarray) -> None:
    if name not in group.dimensions:
        group.dimensions[name] = len(labels)
        dtype = h5py.string_dtype() if labels.dtype == object else labels.dtype
        group.create_variable(name, (name,), dtype=dtype, data=labels)


def _add_variable(group: h5netcdf.Group, name: str, dimensions: list[str], values: np.ndarray) -> None:
    by_chain = values.reshape(N_CHAINS, DRAWS_IN_A_CHAIN, *values.shape[1:])
    group.create_variable(name, ("chain", "draw", *dimensions), data=by_chain)
