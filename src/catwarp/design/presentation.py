"""What people see and press in a design. Models need none of this."""

import re
import string
from collections.abc import Sequence
from typing import Any

import numpy as np

from catwarp.design.columns import shown_columns
from catwarp.design.design import Design
from catwarp.design.items import Dimension
from catwarp.design.keys import key_name
from catwarp.errors import CatwarpError
from catwarp.plumbing.files import checksum
from catwarp.stimuli import FEATURES, KINDS, PARTS, StimulusSettings
from catwarp.stimuli.cues import CUE
from catwarp.stimuli.kind import Look, StimulusKind
from catwarp.stimuli.shapes import Grating, Picture, Shape


def response_keys(design: Design) -> list[str]:
    """The key for each category. Unless set: the categories' own names if these are keys, or else a, b, c, …"""
    if design.keys:
        return [key_name(key) for key in design.keys]
    if all(re.fullmatch("[A-Za-z0-9]", category) for category in design.categories):
        return [category.lower() for category in design.categories]
    return list(string.ascii_lowercase[: len(design.categories)])


def stimulus_kind(design: Design) -> StimulusKind:
    kind = _suitable_kind(design)
    if kind is None:
        features = ", ".join(_features(design))
        raise CatwarpError(f"No one kind of stimulus has the features {features}. Change {design.name}.")
    return kind(_completed_settings(design))


def _completed_settings(design: Design) -> StimulusSettings:
    """Unless [stimuli] says otherwise, a continuous dimension's levels are its feature's values, and a cue its word."""
    settings = design.stimuli.model_dump()
    for dimension in design.dimensions:
        if dimension.range and dimension.feature in FEATURES and len(settings[dimension.feature]) == 1:
            settings[dimension.feature] = dimension.range
    settings["words"] = settings["words"] or cue_names(design)
    return StimulusSettings.parse(settings, f"{design.name} needs two values under [stimuli] for the ends of a range")


def stimulus_description(design: Design) -> str:
    """With the values that are shown. Listed items may use only a part of a continuous dimension's range."""
    kind = stimulus_kind(design)
    continuous = [each.feature for each in design.dimensions if each.range and each.feature in kind.features]
    if design.draws or not continuous:
        return kind.description
    looks = extreme_looks(design)
    shown = {feature: tuple(look.values[feature] for look in looks) for feature in continuous}
    return type(kind)(kind.settings.model_copy(update=shown)).description


def stimulus_settings(design: Design) -> dict[str, Any]:
    """For a record. Other kinds' defaults are left out, so that a catwarp without those kinds can still read it."""
    kind = _suitable_kind(design)
    own_keys = set(kind.settings_type.model_fields) if kind else set()
    changed = design.stimuli.model_dump(mode="json", exclude_defaults=True)
    return design.stimuli.model_dump(mode="json", include=own_keys) | changed


def _suitable_kind(design: Design) -> type[StimulusKind] | None:
    for kind in KINDS:
        if kind.suits(_features(design), has_images=any(item.image for item in design.items)):
            return kind
    return None


def _features(design: Design) -> list[str]:
    return [dimension.feature for dimension in design.dimensions if dimension.feature]


def cue_names(design: Design) -> list[str]:
    return [dimension.name for dimension in design.dimensions if dimension.feature == CUE]


def look_at(design: Design, levels: Sequence[float], words: Sequence[str]) -> Look:
    """The look of a stimulus that is not an image. `words` has one for each cue."""
    features = _features(design)
    if features == [CUE] * len(levels):
        return Look(words=tuple(word for word, level in zip(words, levels, strict=True) if level))
    if design.n_dots:
        return Look(dots=tuple(zip(levels[::2], levels[1::2], strict=True)))
    values = [_value(design, dimension, level) for dimension, level in zip(design.dimensions, levels, strict=True)]
    return Look(values=dict(zip(features, values, strict=True)))


def _value(design: Design, dimension: Dimension, level: Any) -> Any:
    """What the feature is set to. On a continuous dimension, `level` may be an array."""
    values = getattr(design.stimuli, dimension.feature) if dimension.feature and dimension.feature not in PARTS else ()
    if dimension.range and len(values) == 1:
        return level
    if dimension.range and values:
        return np.interp(level, dimension.range, values).round(6)
    if dimension.levels and len(values) == len(dimension.levels):
        return values[dimension.levels.index(level)]
    raise CatwarpError(
        f"{design.name} does not say how to draw {dimension.name}. Give it levels or a range, a feature and "
        "that feature's values under [stimuli], or give every item an image."
    )


def shown_values(design: Design, levels: np.ndarray) -> dict[str, Any]:
    """The columns `shown_…`, from one item's levels, or from an array of (trial, dimension)."""
    return {
        name: _value(design, dimension, levels[..., design.dimensions.index(dimension)])
        for name, dimension in shown_columns(design).items()
    }


def extreme_looks(design: Design) -> list[Look]:
    """Those of every listed item, and of the ends of the ranges if items are drawn. Every cue has the longest word."""
    longest = max(stimulus_kind(design).settings.words, key=len, default="")
    words = [longest] * len(cue_names(design))
    looks = [
        Look(image=design.folder / item.image) if item.image else look_at(design, item.levels, words)
        for item in design.items
    ]
    if design.draws:
        ends = zip(*(dimension.range for dimension in design.dimensions), strict=True)
        looks += [look_at(design, levels, words) for levels in ends]
    return looks


def extreme_shapes(design: Design) -> list[Shape]:
    kind = stimulus_kind(design)
    return [shape for look in extreme_looks(design) for shape in kind.shapes(look)]


def room_needed(design: Design) -> tuple[float, float]:
    """The width and the height in centimetres that any stimulus fits into."""
    width, height = np.max([(0, 0), *(shape.room for shape in extreme_shapes(design))], axis=0).tolist()
    return width, height


def finest_grating(design: Design) -> float:
    """In cycles per centimetre; 0 if the design has none."""
    return max((shape.frequency for shape in extreme_shapes(design) if isinstance(shape, Grating)), default=0)


def checksum_of_images(design: Design) -> str:
    """Also refuses a design that cannot be drawn."""
    files = [shape.file for shape in extreme_shapes(design) if isinstance(shape, Picture)]
    return checksum("".join(checksum(file.read_bytes()) for file in files).encode())


def counterbalanced(design: Design, keys: Sequence[str] = (), features: Sequence[str] = ()) -> Design:
    """The same structure with other response keys, or with other features showing its dimensions."""
    own_features = [dimension.feature or "none" for dimension in design.dimensions]
    if features and sorted(features) != sorted(own_features):
        raise CatwarpError(f"The features {', '.join(features)} must be {', '.join(own_features)} in some order.")
    dimensions = [dimension.model_dump() for dimension in design.dimensions]
    for dimension, feature in zip(dimensions, features, strict=False):
        if dimension["name"] in own_features and dimension["name"] != feature:
            raise CatwarpError(
                f"The column {dimension['name']} would then hold {feature}. Copy {design.name} and give "
                "its dimensions neutral names, each with a `feature`."
            )
        if dimension.get("range") and feature != dimension["feature"] and len(getattr(design.stimuli, feature, ())) < 2:
            raise CatwarpError(f"To exchange features, give {feature} its two ends under [stimuli] in {design.name}.")
        dimension["feature"] = feature
    return design.changed(keys=keys or design.keys, dimensions=dimensions)
