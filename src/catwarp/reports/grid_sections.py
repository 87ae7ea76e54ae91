"""Grids on a page, for any design. Each grid is an array of proportions, as (item, category)."""

from collections.abc import Mapping

import numpy as np

from catwarp.analysis.grids import shown_categories
from catwarp.design.design import Design
from catwarp.reports.figures.curves import item_profile
from catwarp.reports.figures.grids import DIFFERENCE, grids, is_grid, structure
from catwarp.reports.page import Page

FRAMES = "A solid frame marks a training item with its category, and a dashed one a critical item."
DESCRIPTIVE_TESTS = (
    "Williams's test allows for the grid that both correlations share; papers_z is the test of Aha &"
    " Goldstone, which does not. Both treat neighbouring cells as independent, so they are descriptive."
)


def show_structure(page: Page, name: str, design: Design) -> None:
    if is_grid(design):
        page.figure(name, structure(design), f"The structure. {FRAMES}")


def show_grids(page: Page, name: str, design: Design, by_title: Mapping[str, np.ndarray], caption: str) -> None:
    for k, category in shown_categories(design).items():
        values = {title: grid[:, k] for title, grid in by_title.items()}
        label = f"% {category}"
        own_name = _name_for(category, name, design)
        if is_grid(design):
            page.figure(own_name, grids(design, values, label), f"{label} in the final test. {caption} {FRAMES}")
        else:
            page.figure(own_name, item_profile(design, values, label), f"{label} in the final test. {caption}")


def show_differences(
    page: Page, name: str, design: Design, people: np.ndarray, models: Mapping[str, np.ndarray]
) -> None:
    if not models or not is_grid(design):
        return
    for k, category in shown_categories(design).items():
        values = {title: grid[:, k] - people[:, k] for title, grid in models.items()}
        figure = grids(design, values, f"points of % {category}", DIFFERENCE)
        caption = f"Each model minus the data. A plus means that the model says {category} too often."
        page.figure(_name_for(category, name, design), figure, caption)


def _name_for(category: str, name: str, design: Design) -> str:
    return name if len(design.categories) == 2 else f"{name}-{category}"
