"""Measures of each participant, and how groups compare on them."""

from itertools import combinations

import numpy as np
import pandas as pd

from catwarp.analysis import statistics as s
from catwarp.analysis import strategies
from catwarp.analysis.critical_items import can_tell, regional_share, telling_items
from catwarp.analysis.groups import Group
from catwarp.reports.page import Page

REGIONAL = "regional answers on critical items"


def describe_people(group: Group) -> pd.DataFrame:
    """A row for each participant, with NaN for whatever the design or the data do not allow."""
    table = pd.DataFrame({"participant": [each.participant for each in group.sequences], "blocks": group.blocks})
    table["reached_criterion"] = pd.array(group.reached, dtype="boolean")
    table["test_rt"] = s.mean_of_known(group.rt_grids, axis=1)
    tested = group.counts.any(axis=(1, 2))
    if tested.any() and telling_items(group.design):
        table["regional_share"] = regional_share(group.design, group.grids)
    if tested.any() and strategies.applies_to(group.design):
        posterior = strategies.strategies_for(group.design).posterior(group.counts)[tested]
        table["best_description"], table["its_probability"] = posterior.idxmax(axis=1), posterior.max(axis=1)
    return table


def measures(group: Group, people: pd.DataFrame) -> dict[str, np.ndarray]:
    """What is compared between groups: a number for each participant."""
    found = {REGIONAL: people["regional_share"]} if "regional_share" in people and can_tell(group.design) else {}
    if "best_description" in people:
        labels = people["best_description"]
        found[f"described by {strategies.BY_REGION}"] = (labels == strategies.BY_REGION).where(labels.notna())
    found |= {"blocks of training": people["blocks"], "reached criterion": people["reached_criterion"]}
    found["test rt"] = people["test_rt"]
    return {name: each.to_numpy(float, na_value=np.nan) for name, each in found.items() if each.notna().any()}


def strategy_section(page: Page, group: Group, people: pd.DataFrame, seed: int) -> None:
    counts = people["best_description"].value_counts().reindex(strategies.LABELS, fill_value=0)
    table = counts.rename("participants").reset_index()
    caption = (
        "The strategy that best describes each participant's final test. A label describes a pattern of answers, and a"
        " learner without rules can earn it too."
    )
    page.table("strategies", table, caption, group.key)
    tested = np.median(group.counts.sum(axis=2)[people["best_description"].notna()], axis=0).round().astype(int)
    if tested.any():
        caption = (
            f"How often the label is right: % of {strategies.SIMULATED} simulated people of each known"
            " strategy who get each label in this test. They misperceive each dimension with an SD of 4% of"
            " its range, and slip on 10% of trials. A last row for gcm-nw shows what a learner with no"
            " regional weights is called."
        )
        page.table(
            "strategy_accuracy", strategies.strategies_for(group.design).accuracy(tested, seed), caption, group.key
        )


def conditions_section(page: Page, groups: list[Group], people: list[pd.DataFrame]) -> None:
    found = list(map(measures, groups, people))
    rows = [
        group.key
        | {"measure": name, "n": len(values)}
        | dict(zip(("mean", "low", "high"), map(float, group.estimate(values)), strict=True))
        for group, own in zip(groups, found, strict=True)
        for name, values in own.items()
    ]
    page.table("conditions", pd.DataFrame(rows), "Means over participants, with 95% bootstrap intervals.")
    rows = []
    for (a, first), (b, second) in combinations(zip(groups, found, strict=True), 2):
        for name in (name for name in first if name in second):
            # Reversed, because groups of one size draw the same resamples.
            low, high = s.interval(a.resampled(first[name]) - b.resampled(second[name])[::-1])
            difference = s.mean_of_known(first[name]) - s.mean_of_known(second[name])
            rows.append(
                {"first": a.name, "second": b.name, "measure": name, "difference": difference, "low": low, "high": high}
            )
    caption = "First minus second, as independent groups. The intervals are not corrected for their number."
    page.table("condition_differences", pd.DataFrame(rows), caption)
