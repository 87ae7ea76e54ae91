"""Whether a design's stimuli are of a kind, and on a scale, that a model can work with."""

from collections.abc import Mapping

import numpy as np

from catwarp.design.items import ItemSet
from catwarp.models.edition import is_bundled
from catwarp.models.model import Model
from catwarp.models.parameters import Range
from catwarp.plumbing.wording import joined

MIN_SPAN, MAX_SPAN = 0.2, 5  # defaults and bounds were made for coordinates that span about 1
ANY_SCALE = ("gcm-nw", "gcm", "gcm-gamma", "gcm-gibbs", "prototype")  # in these, only c times the distance matters
SCALE_FREE = ("rational",)  # its priors follow the range of each dimension


def suitability_cautions(
    stimuli: Mapping[str, ItemSet], model: Model, bounds: Mapping[str, Range] | None = None
) -> list[str]:
    """`stimuli` are by the name of their design. `bounds` are those of the parameters that are being fitted."""
    if model.learner.reads_cues:
        return _cue_cautions(stimuli, model)
    if model.name in SCALE_FREE:
        return []
    return _scale_cautions(stimuli, model, bounds_of_c=(bounds or {}).get("c"))


def suits(model: Model, item_set: ItemSet) -> bool:
    """Whether the stimuli are of its kind, whatever their scale."""
    return not model.learner.reads_cues or _are_cues(item_set)


def _are_cues(item_set: ItemSet) -> bool:
    """A training item with no cue at all shows that 0 stands for a value, such as small, and not for nothing."""
    coordinates = item_set.coordinates
    return bool(np.isin(coordinates, (0, 1)).all() and coordinates[item_set.trained].any(axis=1).all())


def _cue_cautions(stimuli: Mapping[str, ItemSet], model: Model) -> list[str]:
    unsuited = [design for design, item_set in stimuli.items() if not suits(model, item_set)]
    if not unsuited:
        return []
    return [
        f"{model.name} does not suit {joined(unsuited, at_most=4)}. It is a model of cues that are present (1) or"
        " absent (0), so it takes a low coordinate for a weak cue, and learns nothing about a 0. A poor fit here says"
        " little against it. To give it a fair trial, code each value of a dimension as a cue of its own."
    ]


def _scale_cautions(stimuli: Mapping[str, ItemSet], model: Model, bounds_of_c: Range | None) -> list[str]:
    c_can_adapt = model.name in ANY_SCALE or not is_bundled(model.learner)
    cautions = []
    for design, item_set in stimuli.items():
        spans = np.nan_to_num(np.fmax.reduce(item_set.coordinates) - np.fmin.reduce(item_set.coordinates))
        span = spans.max()
        if span == 0 or MIN_SPAN <= span <= MAX_SPAN or (c_can_adapt and _c_suits(model, span, bounds_of_c)):
            continue
        widest = item_set.dimension_names[spans.argmax()]
        effect = "even near items look wholly unlike" if span > 1 else "even distant items look alike"
        remedy = f"Divide all coordinates by {span:.3g}, in the design or by divide_levels, and import any data again"
        if c_can_adapt and bounds_of_c:
            remedy += f"; or give --bounds c={0.1 / span:.2g}:{100 / span:.2g}"
        elif c_can_adapt:
            remedy += f"; or set c to suit, such as -p c={10 / span:.2g}"
        cautions.append(
            f"In {design}, the coordinates of {widest} span {span:.3g}, but {model.name} is set up for a span of"
            f" about 1. On this scale {effect} to it, which can flatten its predictions. {remedy}."
        )
    return cautions


def _c_suits(model: Model, span: float, bounds_of_c: Range | None) -> bool:
    """Similarity falls by a factor of exp(c·span) across the space."""
    if "c" not in model.parameters:
        return True  # nothing is known of how such a model uses the coordinates
    if bounds_of_c:
        low, high = bounds_of_c
        return low * span <= 2 and high * span >= 20
    c = np.max(model.values.get("c", model.parameters["c"].default or 0))
    return bool(0.5 <= c * span <= 50)
