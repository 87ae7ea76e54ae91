"""Whether a design has regions: separate groups of training items, in which different dimensions decide."""

import numpy as np
import pandas as pd

from catwarp.design.design import Design
from catwarp.design.presentation import cue_names

MAX_REGIONS = 4


def has_regions(design: Design) -> bool:
    trained = design.item_set.trained
    if len(trained) < 4 or design.draws or cue_names(design):  # a list of cues is no place in a space
        return False
    from scipy.cluster import hierarchy  # slow to import

    points = design.item_set.coordinates[trained]
    categories = design.item_set.categories[trained]
    tree = hierarchy.linkage(points.round(9), "single").round(6)  # rounded, so that equal gaps stay equal
    for count in range(2, MAX_REGIONS + 1):
        region_of = hierarchy.fcluster(tree, count, "maxclust")
        regions = [region_of == number for number in np.unique(region_of)]
        mixed_regions = [inside for inside in regions if len(set(categories[inside])) > 1]
        deciding = [_deciding_dimensions(points[inside], categories[inside]) for inside in mixed_regions]
        if deciding and all(deciding) and not set.intersection(*deciding):
            return True
    return False


def _deciding_dimensions(points: np.ndarray, categories: np.ndarray) -> set[int]:
    """Those on which no two categories overlap."""
    found = set()
    for dimension, values in enumerate(points.T):
        ranges = pd.Series(values).groupby(categories).agg(["min", "max"]).sort_values("min")
        if np.all(ranges["max"].to_numpy()[:-1] < ranges["min"].to_numpy()[1:]):
            found.add(dimension)
    return found
