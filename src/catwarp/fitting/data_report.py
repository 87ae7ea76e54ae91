"""A lab's data beside models, which have either fixed parameters or those of an earlier fit."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from catwarp.analysis.groups import ModelFor
from catwarp.analysis.summary import DataSummary, summarise
from catwarp.data.dataset import Data
from catwarp.data.sequences import source_notices
from catwarp.errors import warn
from catwarp.fitting.fit_table import ModelComparison, compare_models
from catwarp.fitting.stored_fits import FittedModels
from catwarp.models.model import Model
from catwarp.models.scale import scale_cautions
from catwarp.plumbing.named_tables import NamedTable


@dataclass(frozen=True)
class DataReport:
    summary: DataSummary
    comparison: ModelComparison | None  # None without fits
    models: dict[str, str]  # where each one's parameters come from
    notices: list[str]
    cautions: list[str]

    def tables(self) -> Iterator[NamedTable]:
        if self.comparison:
            yield "comparison", self.comparison.table
        yield from self.summary.tables()


def compare_with_models(data: Data, models: Sequence[Model], fitted: FittedModels | None, seed: int) -> DataReport:
    """A model that is among the fitted ones takes each participant's own parameters."""
    fitted_models = fitted.models if fitted else {}
    replayed = {model.name: _for_everyone(model) for model in models}
    described = {model.name: _describe_unfitted(model, data) for model in models}
    cautions = []
    for model in models:
        if model.name not in fitted_models:
            cautions += scale_cautions(data.designs.values(), model)
    if fitted:
        replayed |= fitted.for_each_participant()
        described |= {name: f"with {fitted.method} ({model.learner.source})" for name, model in fitted_models.items()}
        cautions += fitted.cautions + fitted.edited_since(data.sequences)
    return DataReport(
        summary=summarise(data, replayed, fitted_models, seed),
        comparison=compare_models(fitted.fits, fitted.method) if fitted else None,
        models=described,
        notices=source_notices(sequence.source for sequence in data.sequences),
        cautions=warn(cautions),
    )


def _for_everyone(model: Model) -> ModelFor:
    return lambda _: model


def _describe_unfitted(model: Model, data: Data) -> str:
    first_design = next(iter(data.designs.values()))
    settings = []
    for name, value in model.all_values(first_design).items():
        numbers = "/".join(f"{number:.4g}" for number in np.ravel(value))
        settings.append(f"{name} = {numbers}")
    source = f" ({model.learner.source})" if model.learner.source else ""
    return f"with parameters that were not fitted: {', '.join(settings)}{source}"
