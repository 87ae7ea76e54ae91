"""What the critical items show: whether people answer them as weights that differ by region would, or as equal ones."""

from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from scipy.cluster import hierarchy

from catwarp.analysis import statistics as s
from catwarp.analysis.groups import Group
from catwarp.design.design import Design
from catwarp.models.model import load_model
from catwarp.reports.page import Page
from catwarp.simulate.cohort_run import mean_grid

LEARNERS = {
    "gcm-isw": "weights that differ by region",
    "gcm-nw": "equal weights",
    "sustain": "clusters, with one set of weights for the whole space",
    "alcove": "exemplars, with one set of weights for the whole space",
}
RUNS = 100
MAX_REGIONS = 4
MIN_TO_DECIDE = 6  # five guessers all fall on one side in 1 study of 16, which is more than 5%
REGIONAL = "More people side with regional weights than with equal ones"
EQUAL = "More people side with equal weights than with regional ones"
UNDECIDED, TOO_FEW = "Undecided", "Too few to say"


def has_regions(design: Design) -> bool:
    """Whether the training items form separate groups, in which different dimensions tell the categories apart."""
    if len(design.trained) < 4:
        return False
    points, categories = design.coordinates[design.trained], design.item_categories[design.trained]
    tree = hierarchy.linkage(points.round(9), "single")
    for count in range(2, MAX_REGIONS + 1):
        region = hierarchy.fcluster(tree.round(6), count, "maxclust")
        mixed = [region == each for each in np.unique(region) if len(set(categories[region == each])) > 1]
        deciding = [_deciding_dimensions(points[own], categories[own]) for own in mixed]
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


@lru_cache(maxsize=32)
def _predicted(design: Design, model: str) -> np.ndarray:
    return mean_grid(design, load_model(model), 0, RUNS)


@lru_cache(maxsize=8)
def telling_items(design: Design) -> dict[int, int]:
    """The critical items on which regional weights (GCM-ISW) reverse equal ones (GCM-NW), with ISW's category."""
    if not design.marked or not 0 < design.most_trials("training") <= 2000:
        return {}
    regional, equal = _predicted(design, "gcm-isw"), _predicted(design, "gcm-nw")
    its, theirs = s.favourite(regional), s.favourite(equal)
    clear = np.abs(regional - equal).max(axis=1) > 0.1
    reverses = clear & (its >= 0) & (theirs >= 0) & (its != theirs)
    return {item: its[item] for item in design.marked.values() if reverses[item]}


def can_tell(design: Design) -> bool:
    """Whether it makes sense to ask this design about regions."""
    return bool(telling_items(design)) and has_regions(design)


def regional_share(design: Design, grids: np.ndarray) -> Any:
    """Of the responses to the telling items, from grids of shape (…, item, category)."""
    telling = telling_items(design)
    return s.mean_of_known(grids[..., list(telling), list(telling.values())], axis=-1)


def sides(design: Design, grids: np.ndarray) -> np.ndarray:
    """For each participant who answered: above 0 if they side more with regional weights than with equal ones."""
    items = list(telling_items(design))
    equal = s.mean_of_known(grids[:, items, s.favourite(_predicted(design, "gcm-nw"))[items]], axis=-1)
    margins = (regional_share(design, grids) - equal).round(9)
    return margins[~np.isnan(margins)]


def sign_test(margins: np.ndarray) -> dict[str, Any]:
    """Exact and two-sided, so it errs in at most 5% of studies of any size, however people differ."""
    regional, equal = int(np.sum(margins > 0)), int(np.sum(margins < 0))
    p = stats.binomtest(regional, regional + equal).pvalue if regional + equal else 1.0
    if len(margins) < MIN_TO_DECIDE:
        verdict = TOO_FEW
    elif p > 0.05:
        verdict = UNDECIDED
    else:
        verdict = REGIONAL if regional > equal else EQUAL
    return {"regional": regional, "equal": equal, "even": len(margins) - regional - equal, "p": p, "verdict": verdict}


def critical_items_section(page: Page, groups: list[Group]) -> None:
    """Nothing for a design without regions, or without items that tell."""
    asked = [group for group in groups if can_tell(group.design) and len(sides(group.design, group.grids))]
    if not asked:
        return
    page.heading("What do the critical items show?")
    findings = []
    for group in asked:
        share = s.mean_of_known(regional_share(group.design, group.grids))
        found = {"regional_share": share} | sign_test(sides(group.design, group.grids))
        page.table("critical_test", pd.DataFrame([found]), of=group.key)
        findings.append(f"{found['verdict']} ({group.name}). {_evidence(group, found)}")
    page.bullets(findings)
    page.say(
        "This says only which way the responses to these items go. It does not show how people weight the dimensions,"
        " because a learner with one set of weights for the whole space can answer them in the same way."
    )
    for design in dict.fromkeys(group.design for group in asked):
        rows = [
            {"model": name, "learner": learner, "regional_share": regional_share(design, _predicted(design, name))}
            for name, learner in LEARNERS.items()
        ]
        caption = (
            f"What four models predict in {design.name}: the share of responses to those items that side with regional"
            f" weights. Each is the mean of {RUNS} simulated participants at its default parameters; other values"
            " give other shares."
        )
        page.table("critical_predictions", pd.DataFrame(rows), caption, {"design": design.name})


def _evidence(group: Group, found: dict[str, Any]) -> str:
    design = group.design
    marks = ", ".join(mark for mark, item in design.marked.items() if item in telling_items(design))
    sustain, alcove = (regional_share(design, _predicted(design, name)) for name in ("sustain", "alcove"))
    needs = f", which needs at least {MIN_TO_DECIDE} participants" if found["verdict"] == TOO_FEW else ""
    text = (
        f"On {marks}, weights that differ by region (GCM-ISW) and equal weights (GCM-NW) favour different categories."
        f" Of the participants, {found['regional']} sided mostly with regional weights, {found['equal']} with equal"
        f" ones and {found['even']} with neither (p = {found['p']:.2g} by a sign test{needs}). Of all responses to"
        f" these items, {found['regional_share']:.0%} sided with regional weights. For that share, SUSTAIN predicts"
        f" {sustain:.0%} and ALCOVE {alcove:.0%}, although neither has weights that differ by region."
    )
    if missed := int(np.sum(group.reached == 0)):
        text += f" Note that {missed} of the {len(group.sequences)} did not reach the criterion in training."
    return text
