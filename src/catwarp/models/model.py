"""A model: a learner, chosen by name or by file, with values for its parameters."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from catwarp.design.design import Design
from catwarp.errors import CatwarpError, unknown
from catwarp.models.compiler import new_edition
from catwarp.models.learner import Learner, Parameter
from catwarp.models.learners import BUNDLED
from catwarp.models.model_file import MODULE, run_afresh
from catwarp.models.responding import RESPONDING
from catwarp.plumbing.files import PathLike

Value = float | tuple[float, ...]


@dataclass(frozen=True)
class Model:
    """A learner and the parameter values that were set. Get one from `load_model`."""

    learner: Any  # a subclass of Learner
    values: Mapping[str, Value] = field(default_factory=dict)
    edition: str = field(default="", compare=False)  # see `new_edition`

    @property
    def name(self) -> str:
        return vars(self.learner).get("name") or self.learner.__name__

    @property
    def parameters(self) -> dict[str, Parameter]:
        own = own_parameters(self.learner)
        return own | {name: each for name, each in RESPONDING.items() if name not in own}

    @property
    def identity(self) -> tuple[Any, ...]:
        return self.name, self.edition, self.parameters, dict(self.values)

    def __str__(self) -> str:
        settings = [f"{name}={','.join(f'{x:.4g}' for x in np.ravel(v))}" for name, v in self.values.items()]
        return self.name + f" ({', '.join(settings)})" * bool(settings)

    def with_values(self, values: Mapping[str, Value]) -> "Model":
        """These are set too, and are not checked."""
        return Model(self.learner, {**self.values, **values}, self.edition)

    def all_values(self, design: Design) -> dict[str, Any]:
        """Every parameter's value in this design, defaults included."""
        return {name: _value(name, each, self.values.get(name), design) for name, each in self.parameters.items()}

    def split_values(self, design: Design) -> tuple[dict[str, Any], list[Any]]:
        """The learner's values, and those for responding. A learner's own `gamma` is not applied twice."""
        values = self.all_values(design)
        own = {name: values.pop(name) for name in own_parameters(self.learner)}
        return own, [values.get(name, each.default) for name, each in RESPONDING.items()]


ModelLike = Model | type[Learner] | PathLike
Models = ModelLike | list[Any] | tuple[Any, ...]


def labels(parameter: Parameter, design: Design) -> list[str]:
    """What each value of an array parameter belongs to; nothing for a single number."""
    return {"dimension": design.dimension_names, "category": list(design.categories), None: []}[parameter.per]


def _value(name: str, parameter: Parameter, given: Any, design: Design) -> Any:
    value: Any = parameter.default if given is None else given
    if parameter.per is None:
        return int(value) if parameter.whole else float(value)
    names = labels(parameter, design)
    if given is None:
        return np.full(len(names), 1 / len(names) if value is None else value, dtype=float)
    if len(value) != len(names):
        raise CatwarpError(f"{name} needs {len(names)} values, for {', '.join(names)}; it has {len(value)}.")
    return np.array(value, dtype=float)


@cache
def own_parameters(learner: type) -> dict[str, Parameter]:
    names = dict.fromkeys(name for base in reversed(learner.__mro__) for name in vars(base))
    return {name: each for name in names if isinstance(each := getattr(learner, name, None), Parameter)}


def load_model(model: ModelLike, parameters: Mapping[str, Any] | None = None) -> Model:
    """A bundled name, a Python file (`mine.py`, or `mine.py:Class`) or a Learner class, with checked values."""
    if not isinstance(model, Model):
        learner = model if isinstance(model, type) else _find_learner(str(model))
        model = Model(learner, edition=new_edition(learner))
    (given,) = settings_by_model(parameters, [model])
    return model.with_values({name: checked_value(name, model.parameters[name], each) for name, each in given.items()})


def as_list(one_or_more: Any) -> list[Any]:
    return list(one_or_more) if isinstance(one_or_more, list | tuple) else [one_or_more]


def load_models(models: Models, parameters: Mapping[str, Any] | None = None) -> list[Model]:
    """Several models; each takes those of `parameters` that it has."""
    loaded = [load_model(each) for each in as_list(models)]
    names = [model.name for model in loaded]
    if len(set(names)) < len(names):
        raise CatwarpError(f"A model occurs twice in {', '.join(names)}. Name each once.")
    return [load_model(model, own) for model, own in zip(loaded, settings_by_model(parameters, loaded), strict=True)]


def settings_by_model(settings: Mapping[str, Any] | None, models: Sequence[Model]) -> list[dict[str, Any]]:
    """For each model, the settings that are its own. `c` is for every model that has it; `gcm:c` for one."""
    shares: list[dict[str, Any]] = [{} for _ in models]
    for key, value in sorted((settings or {}).items(), key=lambda setting: ":" in setting[0]):
        owner, _, name = key.rpartition(":")
        meant = [place for place, model in enumerate(models) if owner in ("", model.name)]
        if not meant:
            raise CatwarpError(f"{key}: {unknown('model', owner, [model.name for model in models])}")
        known = dict.fromkeys(each for place in meant for each in models[place].parameters)
        if name not in known:
            raise CatwarpError(unknown("parameter", name, known))
        for place in meant:
            if name in models[place].parameters:
                shares[place][name] = value
    return shares


def is_free(model: Model, name: str) -> bool:
    """Whether a fit frees this parameter unless told otherwise."""
    own = own_parameters(model.learner)
    return own[name].free if name in own else name in model.learner.free_responding


def list_models(model: ModelLike | None = None) -> pd.DataFrame:
    """A row for each parameter of each bundled model, or of the one given."""
    return pd.DataFrame(
        {
            "model": each.name,
            "description": (each.learner.__doc__ or "").strip().partition("\n")[0],
            "source": each.learner.source,
            "parameter": name,
            "default": "equal" if parameter.default is None else f"{parameter.default:g}",
            "fitting": (
                "{} {:g} to {:g}".format("free," if is_free(each, name) else "on request,", *parameter.fit)
                if parameter.fit
                else "fixed"
            ),
            "meaning": parameter.meaning,
        }
        for each in map(load_model, BUNDLED if model is None else [model])
        for name, parameter in each.parameters.items()
    )


def checked_value(name: str, parameter: Parameter, given: Any) -> Value:
    try:
        values = np.array(given.split(",") if isinstance(given, str) else given, dtype=float).ravel()
    except (TypeError, ValueError):
        raise CatwarpError(f"{name}={given} is not a number. Write it like 0.5, or a list like 0.7,0.3.") from None
    low, high = parameter.allowed
    if parameter.per is None and len(values) != 1:
        raise CatwarpError(f"{name}={given} must be one number. Write decimals with a point.")
    if not np.all((values >= low) & (values <= high)) or (parameter.positive and not values.all()):
        lowest = "above 0" if parameter.positive and low <= 0 else f"at least {low:g}"
        raise CatwarpError(f"{name}={given} is out of range. It must be {lowest} and at most {high:g}.")
    if parameter.per and parameter.default is None and not values.any():
        raise CatwarpError(f"{name}={given} is all zeros. Make at least one value positive.")
    if parameter.whole and np.any(values % 1):
        raise CatwarpError(f"{name}={given} must be a whole number: it is {parameter.meaning}.")
    return tuple(values.tolist()) if parameter.per else values.item()


def _find_learner(name: str) -> type[Learner]:
    if name in BUNDLED:
        return BUNDLED[name]
    stem, suffix, wanted = name.rpartition(".py")
    if not suffix:
        raise CatwarpError(f"{unknown('model', name, BUNDLED)} Or give the path of your own .py file.")
    path = Path(stem + suffix)
    if not path.is_file():
        raise CatwarpError(f"There is no model file {path}. Check the name and the folder.")
    try:
        contents = run_afresh(path.resolve())
    except Exception as error:
        raise CatwarpError(f"{path} does not run: {type(error).__name__}: {error}") from error
    found = {
        key: each
        for key, each in contents.items()
        if isinstance(each, type) and issubclass(each, Learner) and each.__module__ == MODULE
    }
    if not wanted and len(found) != 1:
        raise CatwarpError(f"{path} has {len(found)} subclasses of Learner. Write one, or name it: {path}:Class.")
    if wanted and wanted[1:] not in found:
        raise CatwarpError(f"{path}: {unknown('class', wanted[1:], found)}")
    learner = found[wanted[1:]] if wanted else next(iter(found.values()))
    if Model(learner).name.casefold() in ("human", *BUNDLED):
        raise CatwarpError(f"{path}: the name {Model(learner).name!r} is taken. Give the model another `name`.")
    return learner
