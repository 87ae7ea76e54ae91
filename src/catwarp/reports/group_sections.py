"""The parts of a page that set one group's responses beside the models'."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from catwarp.analysis import statistics as s
from catwarp.analysis.groups import CURVE_RULE, Group
from catwarp.design.design import Design
from catwarp.reports import figures
from catwarp.reports.page import Page
from catwarp.simulate.cohort_run import grid_table, shares

FRAMES = "A solid frame marks a training item with its category, and a dashed one a critical item."
DESCRIPTIVE = (
    "Williams's test allows for the grid that both correlations share; papers_z is the test of Aha &"
    " Goldstone, which does not. Both treat neighbouring cells as independent, so they are descriptive."
)


def shown_categories(design: Design) -> list[tuple[int, str]]:
    return list(enumerate(design.categories))[len(design.categories) == 2 :]


def show_grids(page: Page, name: str, design: Design, p: Mapping[str, np.ndarray], caption: str) -> None:
    """Each array is (item, category)."""
    for k, category in shown_categories(design):
        values, label = {title: each[:, k] for title, each in p.items()}, f"% {category}"
        named = name if len(design.categories) == 2 else f"{name}-{category}"
        if figures.is_grid(design):
            page.figure(named, figures.grids(design, values, label), f"{label} in the final test. {caption} {FRAMES}")
        else:
            page.figure(named, figures.item_profile(design, values, label), f"{label} in the final test. {caption}")


def show_differences(
    page: Page, name: str, design: Design, people: np.ndarray, models: Mapping[str, np.ndarray]
) -> None:
    for k, category in shown_categories(design) if models and figures.is_grid(design) else ():
        values = {title: each[:, k] - people[:, k] for title, each in models.items()}
        figure = figures.grids(design, values, f"points of % {category}", "difference")
        caption = f"Each model minus the data. A plus means that the model says {category} too often."
        page.figure(name if len(design.categories) == 2 else f"{name}-{category}", figure, caption)


def item_table(design: Design, items: Mapping[str, int], p: Mapping[str, np.ndarray]) -> pd.DataFrame:
    """Percentages, with a row for each named item and shown category."""
    rows = [
        {"item": name, **design.level_columns(item), "percent_of": category}
        | {title: 100 * each[item, k] for title, each in p.items()}
        for name, item in items.items()
        for k, category in shown_categories(design)
    ]
    return pd.DataFrame(rows)


def test_section(page: Page, group: Group, brief: bool = False) -> None:
    design, (people, low, high) = group.design, group.estimate(group.grids)
    models = {name: s.mean_of_known(each) for name, each in group.model_grids.items()}
    replayed = "Each model replays every participant's own sequence." * bool(models)
    show_grids(page, f"grids-{group.name}", design, {group.label: people} | models, replayed)
    show_differences(page, f"differences-{group.name}", design, people, models)
    of = {name: group.key[name] for name in ("condition", "data")}
    for source, p in [(group.key["data"], people), *models.items()]:
        kind = "responses" if p is people else "model"
        page.table("grids", grid_table(design, source, p).assign(**of, values=kind))
    columns = {"responses": people, "low": low, "high": high} | models
    tested = {item.name: place for place, item in enumerate(design.items) if not np.isnan(people[place, 0])}
    caption = "Percentages, with the 95% bootstrap interval over participants (low, high)."
    page.table("items", item_table(design, tested, columns), caption * (not figures.is_grid(design)), group.key)
    if figures.is_grid(design) and len(group.sequences) > 1 and not brief:
        ends = {"95% interval: low end": low, "95% interval: high end": high}
        show_grids(page, f"intervals-{group.name}", design, ends, "Bootstrap over participants; also in items.csv.")
    page.table(
        "critical_items", item_table(design, design.marked, columns), f"The critical items. {caption}", group.key
    )
    _agreement(page, group, people, models)


def rt_section(page: Page, group: Group) -> None:
    design, caption = group.design, "Response time in the final test: the mean of participants' medians."
    times = dict(zip(("rt", "low", "high"), group.estimate(group.rt_grids), strict=True))
    if figures.is_grid(design):
        page.figure(
            f"rt-{group.name}", figures.grids(design, {group.label: times["rt"]}, "seconds", "seconds"), caption
        )
    table = pd.DataFrame({"item": design.item_names} | times).dropna(subset="rt")
    page.table("rt", table, caption * (not figures.is_grid(design)), group.key)


def _agreement(page: Page, group: Group, people: np.ndarray, models: Mapping[str, np.ndarray]) -> None:
    ceiling = s.noise_ceiling(group.grids, group.random)
    page.table("noise_ceiling", pd.DataFrame({"participants": [len(group.sequences)], "r": ceiling}), of=group.key)
    if not np.isnan(ceiling):
        page.say(
            f"Split halves of these participants put the noise ceiling at r = {ceiling:.3f}: no model can expect more."
        )
    observed = s.cells(group.resampled(group.grids))
    resampled = {name: s.correlation(observed, s.cells(group.resampled(p))) for name, p in group.model_grids.items()}
    rows = []
    for name, p in models.items():
        found = s.agreement(group.design, people, p)
        low, high = np.tanh(s.centred_interval(s.fisher(found["r"]), s.fisher(resampled[name])))
        rows.append({"model": name, "r": found["r"], "r_low": low, "r_high": high} | found)
    caption = "Agreement with the mean grid; rmse is in proportions. The 95% intervals resample participants."
    if group.fitted:
        caption += " A model that was fitted to these responses agrees with them better than it would with new ones."
    page.table("agreement", pd.DataFrame(rows), caption, group.key)
    if len(models) > 1:
        _correlation_differences(page, group, s.correlation_tests(people, models), resampled)


def _correlation_differences(
    page: Page, group: Group, tests: pd.DataFrame, resampled: Mapping[str, np.ndarray]
) -> None:
    """Resampling does not refit, so after a fit an interval would credit a model for its mere flexibility."""
    ends = np.array([s.centred_interval(d, resampled[a] - resampled[b]) for a, b, d in tests.iloc[:, :3].to_numpy()])
    tests.insert(3, "low", ends[:, 0])
    tests.insert(4, "high", ends[:, 1])
    in_sample = tests["first"].isin(group.fitted) | tests["second"].isin(group.fitted)
    tests.loc[in_sample, ["low", "high", "p"]] = np.nan
    caption = "Differences between correlations."
    if not in_sample.all():
        caption += " The interval (low, high) resamples participants, and can be used for inference."
    if in_sample.any():
        caption += (
            " A pair with a model that was fitted to these responses has no interval or p, because the more flexible"
            " model would gain by chance alone. Compare fitted models by AIC, BIC or cross-validation (--folds)."
        )
    page.table("model_differences", tests, f"{caption} {DESCRIPTIVE}", group.key)


def interim_section(page: Page, group: Group) -> None:
    """Tests that came between blocks of training."""
    stages = {stage for each in group.sequences for stage in each.stages[~each.training & ~each.final_test].tolist()}
    for stage in sorted(stages):
        p = {
            title: s.mean_of_known(shares(group.totals(values, stage)))
            for title, values in ({"responses": group.choices} | group.predictions).items()
        }
        tested = {item.name: n for n, item in enumerate(group.design.items) if not np.isnan(p["responses"][n, 0])}
        caption = f"Percentages in the test of stage {stage}, before training had ended."
        page.table("interim_tests", item_table(group.design, tested, p), caption, group.key | {"stage": stage})


def learning_section(page: Page, group: Group) -> None:
    mean, low, high = group.estimate(group.curves(group.choices))
    models = {name: s.mean_of_known(group.curves(p)) for name, p in group.predictions.items()}
    has_criterion = group.design.has_criterion
    blocks = {group.label: group.blocks} if has_criterion else {}
    caption = "Learning, with the 95% bootstrap interval in grey. "
    caption += "A model's curve is its probability of the right answer. " * bool(models) + CURVE_RULE * has_criterion
    figure = figures.learning({group.label: mean} | models, blocks, np.array([low, high]))
    page.figure(f"learning-{group.name}", figure, caption)
    numbers = np.arange(len(mean)) + 1
    table = {"block": numbers, "still_training": np.sum(group.blocks[:, None] >= numbers, axis=0)}
    table |= {"correct": mean, "low": low, "high": high} | models
    page.table("learning_curves", pd.DataFrame(table), of=group.key)
    if has_criterion:
        summary = pd.DataFrame([_blocks_summary(group.blocks, group.reached)])
        page.table("blocks_to_criterion", summary, "Blocks to criterion, over those who reached it.", group.key)


def _blocks_summary(blocks: np.ndarray, reached: np.ndarray) -> dict[str, float]:
    taken = pd.Series(blocks[reached == 1], dtype=float)
    counts = {"participants": len(blocks), "reached": len(taken), "missed": int(np.sum(reached == 0))}
    return counts | {"mean": taken.mean(), "median": taken.median(), "fewest": taken.min(), "most": taken.max()}
