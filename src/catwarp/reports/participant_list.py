"""A small entry for each participant, light enough for a page of hundreds. The template draws each as SVG."""

from typing import Any

import numpy as np

from catwarp.analysis import strategies
from catwarp.analysis.individuals import Individuals
from catwarp.reports.figures.grids import Layout, is_grid
from catwarp.reports.page import Page

MAX_SHOWN = 1000
DARKEST = 15  # the last hexadecimal digit
LEFT, RIGHT, BOTTOM, TOP = 40, 245, 165, 10  # of a curve's axes in the template


def show_participants(page: Page, people: Individuals) -> None:
    _show_strategies(page, people)
    design = people.group.design
    layout = Layout(design) if is_grid(design) else None
    text = "Open a line to see that participant; all are in participants.csv."
    if layout:
        text += (
            f" Grids are laid out as above, from white for {design.categories[0]} to black for"
            f" {design.categories[-1]}; an untested item is left out."
        )
    if people.group.size > MAX_SHOWN:
        text += f" The first {MAX_SHOWN} are shown."
    page.say(text)

    measures = people.measures.to_dict("records")
    entries = []
    for row in people.order_by_id[:MAX_SHOWN]:
        person = measures[row]
        entry = {
            "name": person["participant"],
            "summary": _summary(person),
            "blocks": person["blocks"],
            "curve": _curve_points(people.curves[row, : person["blocks"]]),
            "cells": _cell_paths(people.grids[row], layout) if layout else [],
            "typed": person["typed_strategy"],
        }
        entries.append(entry)
    page.add("people", people=entries, layout=layout)


def _show_strategies(page: Page, people: Individuals) -> None:
    if people.strategy_counts is not None:
        caption = (
            "The strategy that best describes each participant's final test. A label describes a pattern of answers,"
            " and a learner without rules can earn it too."
        )
        page.table("strategies", people.strategy_counts, caption)
    if people.strategy_accuracy is not None:
        caption = (
            f"How often the label is right: % of {strategies.SIMULATED} simulated people of each known strategy who"
            " get each label in this test. They misperceive each dimension with an SD of"
            f" {strategies.MISPERCEPTION:.0%} of its range, and slip on {strategies.SLIPS:.0%} of trials. A last row"
            " for gcm-nw shows what a learner with no regional weights is called."
        )
        page.table("strategy_accuracy", people.strategy_accuracy, caption)


def _summary(person: dict[Any, Any]) -> str:
    parts = [f"{person['blocks']} blocks"]
    if person["reached_criterion"] is False:
        parts.append("missed the criterion")
    if isinstance(person.get("best_description"), str):
        parts.append(f"{person['best_description']} (probability {person['its_probability']:.2f})")
    return ", ".join(parts)


def _curve_points(accuracy: np.ndarray) -> str:
    across = np.linspace(LEFT, RIGHT, len(accuracy))
    down = BOTTOM - (BOTTOM - TOP) * accuracy
    points = [f"{x:.0f},{y:.0f}" for x, y in zip(across, down, strict=True) if not np.isnan(y)]
    return " ".join(points + points[-1:])  # the last twice, so that a single block shows as a dot


def _cell_paths(grid: np.ndarray, layout: Layout) -> list[tuple[str, str]]:
    """Each shade of grey, with one path for all its cells."""
    darkness = (grid @ np.linspace(0, DARKEST, grid.shape[1])).round()
    paths = []
    for shade in np.unique(darkness[~np.isnan(darkness)]):
        digit = f"{DARKEST - int(shade):x}"
        items = np.flatnonzero(darkness == shade)
        squares = [f"M{layout.column_of[item]} {layout.row_of[item]}h1v1h-1z" for item in items]
        paths.append((f"#{digit}{digit}{digit}", "".join(squares)))
    return paths
