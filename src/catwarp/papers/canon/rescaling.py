"""Puts every stimulus space on one scale, so that a parameter such as `c` means the same in each."""

import numpy as np

from catwarp.design.design import Design

LEAST_SPAN = 0.75  # that of level/k with four levels


def rescaled(design: Design) -> Design:
    """A copy whose widest dimension runs from 0 to 1. The others shrink or stretch alike, so the space keeps its shape.

    A design that already spans about 1 within 0 to 1 stays as it is. So do cues, and drawn items, whose ranges do that.
    """
    if design.draws:
        return design
    coordinates = design.item_set.coordinates
    span = np.ptp(coordinates, axis=0).max()
    is_about_1 = span >= LEAST_SPAN and coordinates.min() >= 0 and coordinates.max() <= 1
    if span == 0 or is_about_1:
        return design
    scaled = (coordinates - coordinates.min(axis=0)) / span
    items = [item.model_dump() | {"coordinates": own} for item, own in zip(design.items, scaled.tolist(), strict=True)]
    return design.changed(items=items)
