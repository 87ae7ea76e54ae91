"""Whether a design's coordinates are on a scale that a model can work with."""

import warnings
from collections.abc import Iterable, Mapping

import numpy as np

from catwarp.design.design import Design
from catwarp.errors import CatwarpWarning
from catwarp.models.compiler import is_bundled
from catwarp.models.model import Model

USUAL_SPANS = (0.2, 5)  # defaults and bounds were made for coordinates that span about 1
ANY_SCALE = ("gcm-nw", "gcm", "gcm-gamma", "gcm-gibbs", "prototype")  # in these, only c times the distance matters


def scale_cautions(
    designs: Iterable[Design], model: Model, bounds: Mapping[str, tuple[float, float]] | None = None
) -> list[str]:
    """`bounds` are those of the parameters that are being fitted."""
    can_adapt = model.name in ANY_SCALE or not is_bundled(model.learner)
    cautions = []
    for design in designs:
        spans = np.ptp(design.coordinates, axis=0)
        span, widest = spans.max(), design.dimension_names[spans.argmax()]
        if span == 0 or USUAL_SPANS[0] <= span <= USUAL_SPANS[1] or (can_adapt and _c_suits(model, span, bounds or {})):
            continue
        effect = "even near items look wholly unlike" if span > 1 else "even distant items look alike"
        remedy = (
            f"Divide all coordinates by {span:.3g}, in the design or in the original files, and import any data again"
        )
        if can_adapt and "c" in (bounds or {}):
            remedy += f"; or give --bounds c={0.1 / span:.2g}:{100 / span:.2g}"
        elif can_adapt:
            remedy += f"; or set c to suit, such as -p c={10 / span:.2g}"
        cautions.append(
            f"In {design.name}, the coordinates of {widest} span {span:.3g}, but {model.name} is set up for a span of"
            f" about 1. On this scale {effect} to it, which can flatten its predictions. {remedy}."
        )
    return cautions


def warn_of_scale(designs: Iterable[Design], model: Model) -> None:
    for caution in scale_cautions(designs, model):
        warnings.warn(caution, CatwarpWarning, stacklevel=3)


def _c_suits(model: Model, span: float, bounds: Mapping[str, tuple[float, float]]) -> bool:
    """Similarity falls by a factor of exp(c·span) across the space."""
    if "c" not in model.parameters:
        return True  # nothing is known of how such a model uses the coordinates
    if "c" in bounds:
        low, high = bounds["c"]
        return low * span <= 2 and high * span >= 20
    c = np.max(model.values.get("c", model.parameters["c"].default or 0))
    return bool(0.5 <= c * span <= 100)
