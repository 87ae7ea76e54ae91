"""Finds the training set on which two models disagree most while both can learn it."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from catwarp.analysis.statistics import rmse
from catwarp.design.design import Design
from catwarp.design.design_file import DesignLike, as_toml, load_design
from catwarp.design.randomness import checked_seed
from catwarp.errors import CatwarpError, check_range
from catwarp.models.model import Model, Models, load_models
from catwarp.models.scale import scale_cautions
from catwarp.plumbing.files import PathLike
from catwarp.reports import group_sections as sections
from catwarp.reports.page import Report, open_page
from catwarp.reports.preview import show_structure
from catwarp.simulate.cohort_run import final_test_totals, run_cohort, shares

LEARNABLE = 0.95  # the share of each model's participants who must reach the criterion
FINAL_RUNS = 400


class Verdict(NamedTuple):
    grids: list[np.ndarray]
    reached: list[float]
    blocks: list[float]

    @property
    def disagreement(self) -> float:
        return rmse(self.grids[0].ravel(), self.grids[1].ravel())

    @property
    def score(self) -> float:
        """Any learnable set beats any other."""
        return self.disagreement if min(self.reached) >= LEARNABLE else min(self.reached) - 1


def _judge(design: Design, models: list[Model], seed: int, runs: int) -> Verdict:
    done = [run_cohort(design, model, seed, np.arange(runs)) for model in models]
    return Verdict(
        [shares(final_test_totals(design, run)) for run in done],
        [run.outcome.reached_criterion.mean() for run in done],
        [float(np.median(run.outcome.blocks)) for run in done],
    )


def _moved(design: Design, places: np.ndarray, marks: Mapping[int, str] | None = None) -> Design:
    """The design with its training items' roles at these places."""
    roles = {
        place: design.items[item].model_dump(include={"category", "frequency", "feedback"})
        for item, place in zip(design.trained, places, strict=True)
    }
    kept = [item.model_dump(include={"levels", "name", "coordinates", "image"}) for item in design.items]
    return design.changed(
        items=[item | roles.get(n, {}) | {"mark": (marks or {}).get(n)} for n, item in enumerate(kept)]
    )


def _climb(design: Design, models: list[Model], seed: int, start: int, steps: int, runs: int) -> np.ndarray:
    """Move one item at a time, and keep what is no worse. The first search starts from the design as it is."""
    random = np.random.default_rng([seed, start])
    places = random.choice(len(design.items), len(design.trained), replace=False) if start else design.trained
    best = _judge(_moved(design, places), models, seed, runs).score
    for _ in range(steps):
        tried, moving = places.copy(), random.integers(len(places))
        vacant = np.setdiff1d(np.arange(len(design.items)), places)
        distances = np.abs(design.coordinates[vacant] - design.coordinates[places[moving]]).sum(axis=1)
        nearest = vacant[np.argsort(distances, kind="stable")]
        tried[moving] = random.choice(nearest[:8] if random.random() < 0.5 else nearest)
        if (score := _judge(_moved(design, tried), models, seed, runs).score) >= best:
            places, best = tried, score
    return places


def search_design(
    design: DesignLike,
    models: Models,
    parameters: Mapping[str, Any] | None = None,
    *,
    steps: int = 500,
    starts: int = 4,
    runs: int = 20,
    seed: int = 0,
    out: PathLike | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
) -> Report:
    """Move a design's training items among its items. With `out`, the winner is written as design.toml."""
    design, pair, seed = load_design(design), load_models(models, parameters), checked_seed(seed)
    for name, value, most in ("steps", steps, 1_000_000), ("starts", starts, 1000), ("runs", runs, 1000):
        check_range(name, value, 1, most)
    _check_searchable(design, pair)
    with open_page(f"Where {pair[0].name} and {pair[1].name} disagree", "search", out) as page:
        page.warn(caution for model in pair for caution in scale_cautions([design], model))
        workers = page.workers(jobs, scheduler)
        tasks = [(design, pair, seed, start, steps, runs) for start in range(starts)]
        candidates = [design.trained, *workers.map(_climb, tasks, "Searching")]
        # Fresh participants, because a search also selects for lucky ones.
        verdicts = [_judge(_moved(design, places), pair, seed + 1, FINAL_RUNS) for places in candidates]
        winner = int(np.argmax([each.score for each in verdicts]))
        if verdicts[winner].score < 0:
            raise CatwarpError(
                f"No training set was found that {LEARNABLE:.0%} of both models' runs learn. Try more --steps."
            )
        found = _with_critical_items(design, candidates[winner], verdicts[winner])
        source = f"catwarp search from {design.name}, between {pair[0]} and {pair[1]}"
        found = found.changed(name=f"{design.name}-searched"[-80:], description=page.title, source=source)
        page.banners.append(f"Simulated data: {FINAL_RUNS} fresh participants of each model for each candidate.")
        table = pd.DataFrame({"candidate": [design.name, *(f"search {start + 1}" for start in range(starts))]})
        table = table.assign(disagreement=[each.disagreement for each in verdicts], chosen=table.index == winner)
        for side, model in enumerate(pair):
            table[f"{model.name}_reached"] = [each.reached[side] for each in verdicts]
            table[f"{model.name}_blocks"] = [each.blocks[side] for each in verdicts]
        caption = "Disagreement is the RMS difference between the models' test probabilities; blocks is a median."
        page.table("candidates", table, caption)
        show_structure(page, "structure", found)
        grids = {model.name: grid for model, grid in zip(pair, verdicts[winner].grids, strict=True)}
        caption = "The chosen design; its critical items are where the models differ most."
        sections.show_grids(page, "grids", found, grids, caption)
        page.files["design.toml"] = as_toml(found)
        return page.finish()


def _check_searchable(design: Design, models: list[Model]) -> None:
    if len(models) != 2:
        raise CatwarpError(f"A search compares two models, not {len(models)}. Give --model twice.")
    needs = {
        "a criterion": design.has_criterion,
        "a final test": design.phases[-1].kind == "test",
        "untrained items": len(design.trained) < len(design.items),
        "phases that name no single item": all(set(p.items) <= {"all", "trained", "untrained"} for p in design.phases),
    }
    if lacking := [need for need, met in needs.items() if not met]:
        raise CatwarpError(f"A search needs {' and '.join(lacking)}. Change {design.name}.")


def _with_critical_items(design: Design, places: np.ndarray, verdict: Verdict) -> Design:
    """Marks the untrained items on which the models differ most."""
    gap = np.nan_to_num(np.abs(np.subtract(*verdict.grids)).max(axis=1))
    critical = [item for item in np.argsort(-gap, kind="stable") if item not in places]
    marks = [mark for mark in "WXYZ" if mark not in design.categories]
    return _moved(design, places, dict(zip(critical, marks, strict=False)))
