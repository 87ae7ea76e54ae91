"""What people see and press in a design. Models need none of this."""

import re
import string
from collections.abc import Sequence
from typing import Any

from catwarp.design.design import Design
from catwarp.design.items import Item
from catwarp.errors import CatwarpError
from catwarp.plumbing.wording import fill
from catwarp.stimuli import FEATURES, KINDS
from catwarp.stimuli.kind import Look, StimulusKind
from catwarp.stimuli.shapes import Shape


def response_keys(design: Design) -> list[str]:
    """The key for each category. Unless set: the categories' own names if these are keys, or else a, b, c, …"""
    if design.keys:
        return [key.lower() for key in design.keys]
    if all(re.fullmatch("[A-Za-z0-9]", category) for category in design.categories):
        return [category.lower() for category in design.categories]
    return list(string.ascii_lowercase[: len(design.categories)])


def feedback_text(design: Design, category: str, is_correct: bool) -> str:
    return fill(design.text.correct if is_correct else design.text.wrong, category=category)


def stimulus_kind(design: Design) -> StimulusKind:
    kind = _suitable_kind(design)
    if kind is None:
        features = ", ".join(_features(design))
        raise CatwarpError(f"No one kind of stimulus has the features {features}. Change {design.name}.")
    return kind(design.stimuli)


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


def item_shapes(design: Design, pixels_per_cm: float | None = None) -> list[list[Shape]]:
    """What to paint for each item: in centimetres, or else in a screen's pixels."""
    kind = stimulus_kind(design)
    looks = [_look(design, item) for item in design.items]
    if pixels_per_cm is None:
        return [kind.shapes(look) for look in looks]
    return [kind.shapes_in_pixels(look, pixels_per_cm) for look in looks]


def _look(design: Design, item: Item) -> Look:
    if item.image:
        return Look(levels={}, image=design.folder / item.image)
    levels = {}
    for dimension, level in zip(design.dimensions, item.levels, strict=True):
        feature = dimension.feature
        if not feature or not dimension.levels or len(getattr(design.stimuli, feature)) != len(dimension.levels):
            raise CatwarpError(
                f"{design.name} does not say how to draw {dimension.name}. Give it levels, a feature and "
                "that feature's values under [stimuli], or give every item an image."
            )
        levels[feature] = dimension.levels.index(level)
    return Look(levels, image=None)


def counterbalanced(design: Design, keys: Sequence[str] = (), features: Sequence[str] = ()) -> Design:
    """The same structure with other response keys, or with other features showing its dimensions."""
    own_features = [dimension.feature or "none" for dimension in design.dimensions]
    if features and sorted(features) != sorted(own_features):
        raise CatwarpError(f"The features {', '.join(features)} must be {', '.join(own_features)} in some order.")
    dimensions = [dimension.model_dump() for dimension in design.dimensions]
    for dimension, feature in zip(dimensions, features, strict=False):
        if dimension["name"] in FEATURES and dimension["name"] != feature:
            raise CatwarpError(
                f"The column {dimension['name']} would then hold {feature}. Copy {design.name} and give "
                "its dimensions neutral names, each with a `feature`."
            )
        dimension["feature"] = feature
    return design.changed(keys=keys or design.keys, dimensions=dimensions)
