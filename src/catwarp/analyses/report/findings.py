"""A lab's data beside models, which have either fixed parameters or those of an earlier fit."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from catwarp.analyses.report.measures.factorial import NO_FORMULA, Factorial
from catwarp.analyses.report.measures.summary import DataSummary, summarise
from catwarp.behaviour.groups import for_everyone
from catwarp.data.dataset import Data
from catwarp.data.sequences.sequence import source_notices
from catwarp.data.session_record import TaskRecord
from catwarp.errors import warn
from catwarp.estimation.fits.stored import FittedModels
from catwarp.estimation.fits.table import ModelComparison, compare_models
from catwarp.files.tables.named import NamedTable
from catwarp.models.description import ModelDescription, describe
from catwarp.models.engine.replay import require_data_for_models
from catwarp.models.model import Model
from catwarp.models.suitability import suitability_cautions
from catwarp.models.units import in_sequences, suited_to


class StoredFitting(NamedTuple):
    """What stored fits say of how they were made, beyond their table."""

    version: str
    folds: int | None
    without_bounds: set[str]  # the models whose free parameters they do not record


@dataclass(frozen=True)
class DataReport:
    summary: DataSummary
    factorial: Factorial
    comparison: ModelComparison | None  # None without fits
    fitting: StoredFitting | None
    remembered: dict[str, str]  # for a design that models met with a memory of another, that other
    tasks: list[TaskRecord]  # of the people whom a study gave several
    models: list[ModelDescription]
    seed: int
    notices: list[str]
    cautions: list[str]

    def tables(self) -> Iterator[NamedTable]:
        if self.comparison:
            yield "comparison", self.comparison.table
        yield from self.summary.tables()
        yield from self.factorial.tables()


def compare_with_models(
    data: Data, models: Sequence[Model], fitted: FittedModels | None, seed: int, factorial: Factorial = NO_FORMULA
) -> DataReport:
    """Summarise the data beside the models. One that was fitted takes each participant's own parameters."""
    fitted_models = fitted.models if fitted else {}
    cautions = require_data_for_models(data) if models or fitted else []
    models = [model if model.name in fitted_models else suited_to(model, data.sequences) for model in models]
    replayed = {model.name: for_everyone(model) for model in models}
    designs = data.designs.values()
    described = {model.name: describe(model, designs=designs) for model in models}
    for model in models:
        if model.name not in fitted_models:
            cautions += suitability_cautions(in_sequences(data.sequences), model)
    if fitted:
        replayed |= fitted.for_each_participant()
        for name, model in fitted_models.items():
            described[name] = describe(model.with_values(fitted.set_values(name)), fitted.bounds.get(name), designs)
        cautions += fitted.cautions + fitted.edited_since(data.sequences)
    return DataReport(
        summary=summarise(data, replayed, fitted_models, seed),
        factorial=factorial,
        comparison=compare_models(fitted.fits, fitted.method, data.designs_of_conditions) if fitted else None,
        fitting=StoredFitting(fitted.version, fitted.folds, fitted.models.keys() - fitted.bounds) if fitted else None,
        remembered={
            each.design.name: each.remembers for each in data.sequences if each.remembers and not each.position
        },
        tasks=[task for task in data.tasks.values() if task.is_one_of_several],
        models=list(described.values()),
        seed=seed,
        notices=source_notices(sequence.source for sequence in data.sequences),
        cautions=warn(cautions + factorial.cautions) + data.notes,  # reading the data has warned of its notes
    )
