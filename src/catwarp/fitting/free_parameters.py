"""Which parameters of each model are fitted, and within what bounds."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from catwarp.design.design import Design
from catwarp.errors import CatwarpError
from catwarp.fitting.parameter_space import Axis, ParameterSpace
from catwarp.models.loading import settings_by_model
from catwarp.models.model import Model
from catwarp.models.parameters import ByName, Range
from catwarp.models.readouts.choice import RESPONDING
from catwarp.plumbing.settings import as_list
from catwarp.plumbing.wording import joined


class ModelRanges(NamedTuple):
    """What a result keeps of FreeParameters. It holds no code, so that it can be pickled."""

    model: str
    set_values: str  # such as "c=5, w=0.7,0.3"
    bounds: dict[str, Range]

    @property
    def as_text(self) -> str:
        return joined(f"{name} from {low:.3g} to {high:.3g}" for name, (low, high) in self.bounds.items())


@dataclass(frozen=True)
class FreeParameters:
    """A model with the bounds of its free parameters."""

    model: Model
    bounds: dict[str, Range]
    by_condition: tuple[str, ...] = ()

    @property
    def ranges(self) -> ModelRanges:
        return ModelRanges(self.model.name, self.model.values_as_text, self.bounds)

    @property
    def scales_itself(self) -> bool:
        """Whether a free parameter of the learner, such as ALCOVE's phi, does all that gamma could."""
        has_background = "background" in self.bounds or bool(self.model.values.get("background"))
        return self.model.learner.response_scale in self.bounds and not has_background

    @property
    def response_options(self) -> list[str]:
        """Those that are fitted."""
        return [name for name in RESPONDING if name in self.bounds or (name == "gamma" and self.scales_itself)]

    def options_lacking(self, others: Sequence["FreeParameters"]) -> list[str]:
        """The response options that one of the others fits, and this one does not."""
        theirs = {name for other in others for name in other.bounds}
        if "gamma" not in self.model.values and any(other.scales_itself for other in others):
            theirs.add("gamma")
        return [name for name in RESPONDING if name in theirs and name not in self.response_options]

    def space(self, designs: Mapping[str, Design]) -> ParameterSpace:
        """`designs` has each condition's design."""
        axes = []
        for name in self.bounds:
            if name in self.by_condition:
                axes += [self._axis(name, [design], condition) for condition, design in designs.items()]
            else:
                axes.append(self._axis(name, designs.values(), condition=None))
        for design in designs.values():
            self.model.all_values(design)  # refuses a fixed list of the wrong length
        return ParameterSpace(self.model, [axis for axis in axes if axis.size > 0], dict(designs))

    def _axis(self, name: str, designs: Collection[Design], condition: str | None) -> Axis:
        parameter = self.model.parameters[name]
        parts, *other_parts = {tuple(parameter.parts(design)) for design in designs}
        if other_parts:
            raise CatwarpError(f"These designs differ in what {name} is a list of. Add --by-condition {name}.")
        low, high = self.bounds[name]
        if parts and not low * len(parts) <= 1 <= high * len(parts):
            raise CatwarpError(
                f"The {len(parts)} shares of {name} cannot sum to 1 within {low:g}:{high:g}. Widen that."
            )
        return Axis(name, (low, high), parts, parameter.whole, condition)


def choose_free_parameters(
    models: Sequence[Model],
    free: Sequence[str] = (),
    bounds: ByName | None = None,
    by_condition: Sequence[str] = (),
    same_responding: bool = False,
) -> list[FreeParameters]:
    """Free is whatever a model frees by default and is not set, and whatever any argument names.

    With `same_responding`, a response option that is free in one model is free in all, unless it is set.
    """
    each_models_own = zip(
        models,
        settings_by_model(dict.fromkeys(as_list(free)), models),
        settings_by_model(dict.fromkeys(as_list(by_condition)), models),
        settings_by_model(bounds, models),
        strict=True,
    )
    chosen = [_free_in(model, freed, apart, given) for model, freed, apart, given in each_models_own]
    if same_responding:
        return [_with_options_of(chosen, own) for own in chosen]
    return chosen


def _free_in(model: Model, free: Collection[str], by_condition: Collection[str], given: ByName) -> FreeParameters:
    bounds = {}
    for name in model.parameters:
        is_asked_for = name in free or name in by_condition or name in given
        if is_asked_for and name == model.learner.random_if_set:
            raise CatwarpError(f"{name} of {model.name} cannot be fitted or varied. Set it with -p {name}=VALUE.")
        if name in model.values:
            if is_asked_for:
                raise CatwarpError(f"{name} of {model.name} is both fixed and free. Choose one.")
        elif name in given:
            bounds[name] = checked_range(name, model, given[name])
        elif is_asked_for or model.is_free_by_default(name):
            bounds[name] = _default_bounds(model, name)
    return FreeParameters(model, bounds, tuple(by_condition))


def _with_options_of(everyone: Sequence[FreeParameters], own: FreeParameters) -> FreeParameters:
    for name in "background", "bias", "lapse", "gamma":  # gamma last, since a background makes it count
        if name in own.options_lacking(everyone) and name not in own.model.values:
            own = replace(own, bounds=own.bounds | {name: _default_bounds(own.model, name)})
    return own


def _default_bounds(model: Model, name: str) -> Range:
    bounds = model.parameters[name].fit
    if bounds is None:
        raise CatwarpError(f"{name} of {model.name} has no bounds. Give --bounds {name}=LOW:HIGH.")
    return bounds


def checked_range(name: str, model: Model, given: Any) -> Range:
    """From "1:20" or (1, 20). For a list of shares, one range holds for each."""
    as_one_number = replace(model.parameters[name], per=None)
    ends = given.split(":") if isinstance(given, str) else np.ravel(given).tolist()
    values = np.ravel([as_one_number.checked(name, end) for end in ends]).tolist()
    if len(values) != 2 or values[0] >= values[1]:
        raise CatwarpError(f"{name}={given} is not a range. Write the lower end first, like {name}=1:20.")
    return values[0], values[1]
