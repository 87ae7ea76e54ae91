"""A small entry for each participant, light enough for a page of hundreds."""

import re
from typing import Any

import numpy as np
import pandas as pd

from catwarp.analysis.groups import Group
from catwarp.reports.figures import grid_places, is_grid
from catwarp.reports.page import Page

MAX_SHOWN = 1000


def people_section(page: Page, group: Group, people: pd.DataFrame) -> None:
    design = group.design
    order = sorted(people.index, key=lambda row: _naturally(people["participant"][row]))
    page.table("participants", people.loc[order], of=group.key)
    person, item = np.nonzero(group.counts.any(axis=2))
    long = {
        "participant": people["participant"].to_numpy()[person],
        "item": design.item_names[item],
    }
    long |= {f"n_{name}": group.counts[person, item, k].astype(int) for k, name in enumerate(design.categories)}
    page.table("participant_grids", pd.DataFrame(long), of=group.key)
    shades = f"from white for {design.categories[0]} to black for {design.categories[-1]}"
    layout = f" Grids are laid out as above, {shades}; an untested item is left out." * is_grid(design)
    more = f" The first {MAX_SHOWN} are shown." * (len(order) > MAX_SHOWN)
    page.say(f"Open a line to see that participant; all are in participants.csv.{layout}{more}")
    places, curves, rows = grid_places(design), group.curves(group.choices), people.to_dict("records")
    entries = [
        _entry(rows[row], curves[row]) | {"cells": _cells(group.grids[row], places) if is_grid(design) else []}
        for row in order[:MAX_SHOWN]
    ]
    page.add("people", people=entries, shape=[len(levels) for levels, _ in places])


def _naturally(name: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name)


def _entry(person: dict[Any, Any], curve: np.ndarray) -> dict[str, Any]:
    blocks, summary = person["blocks"], [f"{person['blocks']} blocks"]
    if person["reached_criterion"] is False:
        summary.append("missed the criterion")
    if isinstance(person.get("best_description"), str):
        summary.append(f"{person['best_description']} (probability {person['its_probability']:.2f})")
    points = [
        f"{x:.0f},{165 - 155 * y:.0f}" for x, y in zip(np.linspace(40, 245, blocks), curve, strict=False) if y >= 0
    ]
    drawn = " ".join(points + points[-1:])  # the last twice, so that a single block shows as a dot
    return {
        "name": person["participant"],
        "summary": ", ".join(summary),
        "blocks": blocks,
        "curve": drawn,
        "typed": person["typed_strategy"],
    }


def _cells(grid: np.ndarray, places: list[Any]) -> list[tuple[str, str]]:
    """One SVG path for each shade of grey."""
    (_, row), (_, column) = places
    darkness = (grid @ np.linspace(0, 15, grid.shape[1])).round()
    return [
        (
            "#" + f"{15 - int(shade):x}" * 3,
            "".join(f"M{column[i]} {row[i]}h1v1h-1z" for i in np.flatnonzero(darkness == shade)),
        )
        for shade in np.unique(darkness[~np.isnan(darkness)])
    ]
