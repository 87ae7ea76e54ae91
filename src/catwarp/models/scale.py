"""Whether a design's coordinates are on a scale that a model can work with."""

from collections.abc import Mapping

import numpy as np

from catwarp.design.items import ItemSet
from catwarp.models.compiler import is_bundled
from catwarp.models.model import Model
from catwarp.models.parameters import Range

MIN_SPAN, MAX_SPAN = 0.2, 5  # defaults and bounds were made for coordinates that span about 1
ANY_SCALE = ("gcm-nw", "gcm", "gcm-gamma", "gcm-gibbs", "prototype")  # in these, only c times the distance matters


def scale_cautions(
    stimuli: Mapping[str, ItemSet], model: Model, bounds: Mapping[str, Range] | None = None
) -> list[str]:
    """`stimuli` are by the name of their design. `bounds` are those of the parameters that are being fitted."""
    bounds_of_c = (bounds or {}).get("c")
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
