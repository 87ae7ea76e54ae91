"""From what each kind of fit finds to its estimates, by the name of each model."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from catwarp.analyses.predict.estimates import Estimate, estimate_of
from catwarp.data.sequences.sequence import TrialSequence
from catwarp.fitting.aggregate_fits import AggregateFits
from catwarp.fitting.fit_table import POOL
from catwarp.fitting.parameter_columns import columns_of
from catwarp.fitting.stored_fits import FittedModels
from catwarp.models.model import Model

if TYPE_CHECKING:  # a fit has no need of the samplers, which are slow to load
    from catwarp.inference.group_inference import GroupInference

ByModel = dict[str, list[Estimate]]


def of_trial_fits(fitted: FittedModels, sequences: Sequence[TrialSequence]) -> ByModel:
    is_pooled = bool(fitted.fits["participant"].eq(POOL).all())
    if is_pooled:  # one stands for all in their condition
        sequences = list({(each.design.name, each.condition, each.source): each for each in sequences}.values())
    return {
        name: [estimate_of(each, model_for(each), is_pooled) for each in sequences]
        for name, model_for in fitted.for_each_participant().items()
    }


def of_aggregate_fits(fits: AggregateFits, models: Sequence[Model]) -> ByModel:
    """Here, each design is a condition."""
    return {
        model.name: [
            Estimate(
                None,
                source,
                design.name,
                design.name,
                "",
                columns_of(model, design, fits.values[model.name][design.name]),
            )
            for design, source, *_ in fits.by_design
        ]
        for model in models
    }


def of_inference(found: "GroupInference", models: Sequence[Model]) -> tuple[ByModel, ByModel]:
    """Each person's posterior medians, and draws of new people."""
    people: ByModel = {}
    new_people: ByModel = {}
    for model in models:
        own = found.values[model.name]
        people[model.name] = [estimate_of(sequence, model.with_values(values)) for sequence, values in own.of_people]
        new_people[model.name] = [
            _new_people(sequence, model, own.of_new_people[condition])
            for condition, sequence in {each.condition: each for each, _ in own.of_people}.items()
        ]
    return people, new_people


def _new_people(like: TrialSequence, model: Model, draws: Mapping[str, object]) -> Estimate:
    columns = columns_of(model, like.design, {**model.values, **draws})
    return Estimate(None, like.source, like.design.name, like.condition, "", columns)
