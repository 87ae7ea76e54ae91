"""The free parameters of a model, as a unit cube to search or to sample."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from catwarp.design.design import Design
from catwarp.errors import CatwarpError
from catwarp.models.model import Model, Value, as_list, checked_value, is_free, labels, settings_by_model
from catwarp.models.responding import RESPONDING

Range = tuple[float, float]


class Axis(NamedTuple):
    """One free parameter. One with `parts` has a share for each, and the shares sum to 1."""

    name: str
    bounds: Range
    parts: tuple[str, ...]
    whole: bool
    condition: str | None  # None if shared

    @property
    def size(self) -> int:
        return len(self.parts) - 1 if self.parts else 1

    @property
    def logarithmic(self) -> bool:
        return not self.parts and self.bounds[1] >= 20 * self.bounds[0] > 0

    @property
    def columns(self) -> list[str]:
        return columns_of(self.name, self.parts, self.condition)

    def value(self, x: Sequence[float]) -> Value:
        low, high = self.bounds
        if self.whole:
            return float(min(high, int(low + x[0] * (high - low + 1))))
        if not self.parts:
            return min(high, low * (high / low) ** x[0] if self.logarithmic else low + x[0] * (high - low))
        shares, left = [], 1.0
        for place, each in enumerate(x):  # break a stick, leaving what the later shares need
            later = len(x) - place
            least, most = max(low, left - later * high), min(high, left - later * low)
            shares.append(least + each * (most - least))
            left -= shares[-1]
        return (*shares, max(left, 0.0))

    def drawn(self, x: Sequence[float], random: np.random.Generator) -> Value:
        """A simulated person's value, for uniform `x`. Breaking a stick would favour the first of many shares."""
        if len(self.parts) <= 2:
            return self.value(x)
        low, high = self.bounds
        shares = np.full(len(self.parts), 1 / len(self.parts))
        for _ in range(30 * len(shares)):  # dividing random pairs' sums afresh makes all allowed shares equally likely
            first, second = random.choice(len(shares), 2, replace=False)
            both = shares[first] + shares[second]
            least = max(low, both - high)
            shares[first] = least + random.random() * (both - 2 * least)
            shares[second] = both - shares[first]
        return tuple(shares.tolist())

    def position(self, value: float) -> float:
        """Where a value lies between the bounds, from 0 to 1."""
        low, high, at = np.log([*self.bounds, value]) if self.logarithmic else (*self.bounds, value)
        return (at - low) / (high - low)


def columns_of(name: str, parts: Sequence[str], condition: str | None = None) -> list[str]:
    suffix = "" if condition is None else f"@{condition}"
    return [f"{name}_{part}{suffix}" for part in parts] or [name + suffix]


def as_columns(values: Sequence[tuple[Axis, Value]]) -> dict[str, float]:
    found: dict[str, float] = {}
    for axis, value in values:
        found |= zip(axis.columns, np.ravel(value).tolist(), strict=True)
    return found


@dataclass(frozen=True)
class FreeParameters:
    """A model with the bounds of its free parameters."""

    model: Model
    bounds: dict[str, Range]
    by_condition: tuple[str, ...] = ()

    @property
    def identity(self) -> tuple[Any, ...]:
        return self.model, self.bounds, self.by_condition

    @property
    def ranges(self) -> str:
        return ", ".join(f"{name} from {low:.3g} to {high:.3g}" for name, (low, high) in self.bounds.items())

    @property
    def scales_itself(self) -> bool:
        """Whether a free parameter of the learner, such as ALCOVE's phi, does all that gamma could."""
        has_background = "background" in self.bounds or bool(self.model.values.get("background"))
        return self.model.learner.response_scale in self.bounds and not has_background

    @property
    def response_options(self) -> list[str]:
        """Those that are fitted."""
        return [name for name in RESPONDING if name in self.bounds or (name == "gamma" and self.scales_itself)]

    def lacks(self, others: Sequence["FreeParameters"]) -> list[str]:
        """The response options that one of the others fits, and this one does not."""
        theirs = {name for each in others for name in each.bounds}
        if "gamma" not in self.model.values and any(each.scales_itself for each in others):
            theirs.add("gamma")
        return [name for name in RESPONDING if name in theirs and name not in self.response_options]

    def space(self, designs: Mapping[str, Design]) -> "ParameterSpace":
        """`designs` has each condition's design."""
        axes = []
        for name, (low, high) in self.bounds.items():
            parameter = self.model.parameters[name]
            for condition in designs if name in self.by_condition else [None]:
                served = [design for each, design in designs.items() if condition in (None, each)]
                parts = {tuple(labels(parameter, design)) for design in served}
                if len(parts) > 1:
                    raise CatwarpError(f"These designs differ in what {name} is a list of. Add --by-condition {name}.")
                axis = Axis(name, (low, high), parts.pop(), parameter.whole, condition)
                if axis.parts and not low * len(axis.parts) <= 1 <= high * len(axis.parts):
                    raise CatwarpError(
                        f"The {len(axis.parts)} shares of {name} cannot sum to 1 within {low:g}:{high:g}. Widen that."
                    )
                axes += [axis] * bool(axis.size)
        for design in designs.values():
            self.model.all_values(design)  # refuses a fixed list of the wrong length
        return ParameterSpace(self.model, axes, dict(designs))


@dataclass(frozen=True)
class ParameterSpace:
    model: Model
    axes: list[Axis]
    designs: dict[str, Design]

    @property
    def identity(self) -> tuple[Any, ...]:
        return self.model, self.axes, self.designs

    @property
    def size(self) -> int:
        return sum(axis.size for axis in self.axes)

    def values(self, x: np.ndarray) -> list[tuple[Axis, Value]]:
        left = iter(x.tolist())
        return [(axis, axis.value([next(left) for _ in range(axis.size)])) for axis in self.axes]

    def drawn(self, random: np.random.Generator) -> list[tuple[Axis, Value]]:
        """The values of one simulated person."""
        left = iter(random.random(self.size).tolist())
        return [(axis, axis.drawn([next(left) for _ in range(axis.size)], random)) for axis in self.axes]

    def models(self, x: np.ndarray) -> dict[str, Model]:
        """The model of each condition at the point x."""
        values, models = self.values(x), {}
        for each in self.designs:
            own = {axis.name: value for axis, value in values if axis.condition in (None, each)}
            models[each] = self.model.with_values(own)
        return models

    def free_columns(self, x: np.ndarray) -> dict[str, float]:
        return as_columns(self.values(x))

    def columns(self, x: np.ndarray) -> dict[str, float]:
        """Every parameter, fixed ones too, as columns of a table."""
        found, own = dict[str, float](), {axis.name for axis in self.axes if axis.condition is not None}
        for condition, model in self.models(x).items():
            design = self.designs[condition]
            for name, value in model.all_values(design).items():
                names = columns_of(name, labels(model.parameters[name], design), condition if name in own else None)
                found |= zip(names, np.ravel(value).tolist(), strict=True)
        return found

    def at_bounds(self, x: np.ndarray) -> str:
        columns = self.free_columns(x)
        return " ".join(
            name for axis in self.axes for name in axis.columns if abs(axis.position(columns[name]) - 0.5) > 0.498
        )


def choose_free_parameters(
    models: Sequence[Model],
    free: Sequence[str] = (),
    bounds: Mapping[str, Any] | None = None,
    by_condition: Sequence[str] = (),
    same_responding: bool = False,
) -> list[FreeParameters]:
    """Free is whatever a model frees by default and is not set, and whatever any argument names.

    With `same_responding`, a response option that is free in one model is free in all, unless it is set.
    """
    freed, apart = (settings_by_model(dict.fromkeys(as_list(names)), models) for names in (free, by_condition))
    found = []
    for model, also, given, own in zip(models, freed, settings_by_model(bounds, models), apart, strict=True):
        ranges = {}
        for name, parameter in model.parameters.items():
            asked = name in {*also, *given, *own}
            if asked and name in model.values:
                raise CatwarpError(f"{name} of {model.name} is both fixed and free. Choose one.")
            if name in given:
                ranges[name] = checked_range(name, model, given[name])
            elif asked or (is_free(model, name) and name not in model.values):
                if parameter.fit is None:
                    raise CatwarpError(f"{name} of {model.name} has no bounds. Give --bounds {name}=LOW:HIGH.")
                ranges[name] = parameter.fit
        found.append(FreeParameters(model, ranges, tuple(own)))
    return [_with_options_of(found, each) for each in found] if same_responding else found


def _with_options_of(everyone: Sequence[FreeParameters], own: FreeParameters) -> FreeParameters:
    for name in "background", "bias", "lapse", "gamma":  # gamma last, since a background makes it count
        if name in own.lacks(everyone) and name not in own.model.values:
            bounds = own.model.parameters[name].fit
            if bounds is None:
                raise CatwarpError(f"{name} of {own.model.name} has no bounds. Give --bounds {name}=LOW:HIGH.")
            own = replace(own, bounds=own.bounds | {name: bounds})
    return own


def checked_range(name: str, model: Model, given: Any) -> Range:
    ends = given.split(":") if isinstance(given, str) else np.ravel(given).tolist()
    single = replace(model.parameters[name], per=None)
    values = [float(np.ravel(checked_value(name, single, each))[0]) for each in ends]
    if len(values) != 2 or values[0] >= values[1]:
        raise CatwarpError(f"{name}={given} is not a range. Write the lower end first, like {name}=1:20.")
    return values[0], values[1]
