"""Fits to a group's totals, where no one's sequence is known. Models are simulated, on the same seed throughout."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from catwarp.analysis import figures, published, sections
from catwarp.analysis.fitted import with_weights
from catwarp.analysis.fitting import fits_section, in_order
from catwarp.analysis.likelihood import Plan, summary
from catwarp.analysis.optimise import minimise, profile_intervals
from catwarp.analysis.page import Page, Report
from catwarp.analysis.space import Freedom, Space, freedoms
from catwarp.analysis.statistics import FLOOR, agreement, deviance
from catwarp.errors import CatwarpError, check_range
from catwarp.experiment.design import Design, DesignLike, load_design
from catwarp.experiment.randomness import checked_seed
from catwarp.experiment.sources import as_text, designs_named
from catwarp.experiment.trial_table import item_indices
from catwarp.files import PathLike
from catwarp.simulate.model import Model, Models, load_models
from catwarp.simulate.participants import grid_table, mean_errors, mean_grid, shares
from catwarp.simulate.workers import Workers
from catwarp.tables import numbers, read_table, refuse, require, respelt, whole_numbers

Table: TypeAlias = pd.DataFrame | PathLike


class Target(NamedTuple):
    design: Design
    observed: np.ndarray  # counts (item, category), or errors (block) with NaN for none

    def predicted(self, model: Model, seed: int, runs: int) -> np.ndarray:
        return (mean_grid if self.observed.ndim == 2 else mean_errors)(self.design, model, seed, runs)


def fit_counts(
    counts: Table,
    models: Models,
    parameters: Mapping[str, Any] | None = None,
    *,
    free: Sequence[str] = (),
    bounds: Mapping[str, Any] | None = None,
    by_condition: Sequence[str] = (),
    intervals: bool = False,
    runs: int = 100,
    effort: int = 1,
    design: DesignLike | None = None,
    seed: int = 0,
    out: PathLike | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
) -> Report:
    """Multinomial maximum likelihood of test responses: a row for each item, with n_A, n_B, … or with p_B and n.

    `counts` may be "published", for the people of Aha & Goldstone (1992).
    """
    if isinstance(counts, str | Path) and str(counts) == "published":
        designs = published.experiments() if design is None else [load_design(design)]
        if any(each.name not in published.EXPERIMENTS for each in designs):
            raise CatwarpError(f"The published grids are of {' and '.join(published.EXPERIMENTS)}. Name one, or none.")
        source, targets = ("human", [Target(each, published.PEOPLE * published.printed_grid(each)) for each in designs])
    else:
        source, parts = _read(counts, design)
        targets = [Target(each, _counts(rows, each)) for each, rows in parts]
    free_models = freedoms(load_models(models, parameters), free, bounds, by_condition)
    plan = Plan(seed=checked_seed(seed), effort=effort, intervals=intervals)
    return _fit_all(source, targets, free_models, plan, runs, out, jobs, scheduler)


def fit_curves(
    curves: Table,
    models: Models,
    parameters: Mapping[str, Any] | None = None,
    *,
    free: Sequence[str] = (),
    bounds: Mapping[str, Any] | None = None,
    by_condition: Sequence[str] = (),
    runs: int = 100,
    effort: int = 1,
    design: DesignLike | None = None,
    seed: int = 0,
    out: PathLike | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
) -> Report:
    """Least squares on learning curves: a row for each `design` and `block`, with its `error` from 0 to 1."""
    source, parts = _read(curves, design)
    targets = [Target(each, _errors(rows, each)) for each, rows in parts]
    free_models = freedoms(load_models(models, parameters), free, bounds, by_condition)
    return _fit_all(
        source, targets, free_models, Plan(seed=checked_seed(seed), effort=effort), runs, out, jobs, scheduler
    )


def _read(table: Table, design: DesignLike | None) -> tuple[str, list[tuple[Design, pd.DataFrame]]]:
    given = None if design is None else load_design(design)
    known = ["design", "source", "item", "block", "error", "n", *(given.dimension_names if given else ())]
    rows = as_text(table) if isinstance(table, pd.DataFrame) else read_table(Path(table), known)
    path = Path("table" if isinstance(table, pd.DataFrame) else table)
    if rows.empty:
        raise CatwarpError(f"{path} has no rows. Check that it is the right file.")
    for name in ("source", "design")[: 2 if given else 1]:
        if name in rows:
            refuse(rows[name], rows[name] != rows[name].iloc[0], f"{{value}} is a second {name}. Keep the rows of one.")
    parts = [(given, rows)] if given else designs_named(rows, path)
    return rows["source"].iloc[0] if "source" in rows else "unstated", parts


def _counts(rows: pd.DataFrame, design: Design) -> np.ndarray:
    names = [[f"{kind}_{category}" for category in design.categories] for kind in ("n", "p", "percent")]
    rows, path = respelt(rows, [*design.dimension_names, *sum(names, [])]), rows.index[0][0]
    require(rows, design.dimension_names * ("item" not in rows), path)
    found = {name: numbers(rows[name]) for name in ["n", *sum(names, [])] if name in rows}
    for name, values in found.items():
        most = {"p": 1, "percent": 100}.get(name.partition("_")[0], 1e12)
        refuse(rows[name], ~((values >= 0) & (values <= most)), f"{{value}} must be a number from 0 to {most:g}.")
    columns = {
        k: found[count] if count in found else found["n"] * (found[p] if p in found else found[percent] / 100)
        for k, (count, p, percent) in enumerate(zip(*names, strict=True))
        if count in found or ("n" in found and (p in found or percent in found))
    }
    lacking = [k for k in range(len(design.categories)) if k not in columns]
    if len(lacking) > ("n" in found):
        raise CatwarpError(
            f"{path} needs the columns {', '.join(names[0])}; or n, the responses to each item, with {names[1][-1]}."
        )
    for k in lacking:
        columns[k] = (found["n"] - sum(columns.values())).round(9)
        refuse(rows["n"], columns[k] < 0, "{value} is less than this row's responses. Correct it.")
    items, counts = item_indices(rows, design), np.zeros((len(design.items), len(design.categories)))
    refuse(rows.iloc[:, 0], pd.Index(items).duplicated(), "this row's item came before. Give each item one row.")
    untested = ~np.isin(items, design.finally_tested)
    refuse(rows.iloc[:, 0], untested, f"the final test of {design.name} does not have this row's item. Remove the row.")
    counts[items] = np.column_stack([columns[k] for k in sorted(columns)])
    return counts


def _errors(rows: pd.DataFrame, design: Design) -> np.ndarray:
    require(rows, ["block", "error"], rows.index[0][0])
    errors = np.full(sum(phase.blocks for phase in design.phases if phase.kind == "training"), np.nan)
    blocks, values = whole_numbers(rows["block"]), numbers(rows["error"])
    refuse(
        rows["block"],
        (blocks < 1) | (blocks > len(errors)),
        f"{design.name} has blocks 1 to {len(errors)}, not {{value}}.",
    )
    refuse(rows["block"], pd.Index(blocks).duplicated(), "block {value} came before. Give each design's block one row.")
    refuse(rows["error"], ~((values >= 0) & (values <= 1)), "{value} must be a proportion from 0 to 1.")
    errors[blocks - 1] = values
    return errors


def _fit_one(space: Space, targets: list[Target], plan: Plan, runs: int) -> tuple[dict[str, Any], list[np.ndarray]]:
    observed = np.concatenate([each.observed.ravel() for each in targets])
    of_counts = targets[0].observed.ndim == 2

    def predicted(x: np.ndarray) -> list[np.ndarray]:
        models = space.models(x)
        return [each.predicted(models[each.design.name], plan.seed, runs) for each in targets]

    def loss(x: np.ndarray) -> float:
        values = np.concatenate([each.ravel() for each in predicted(x)])
        if of_counts:
            return -np.nansum(observed * np.log(np.maximum(values, FLOOR)))
        return 100 * np.nansum((observed - values) ** 2)  # scaled to the optimiser's tolerance

    best = minimise(loss, space.size, plan.seed, plan.effort)
    row, values = (
        summary(space, best, -best.loss, round(observed.sum()) if of_counts else np.sum(~np.isnan(observed))),
        predicted(best.x),
    )
    if of_counts:
        row["deviance"] = sum(deviance(each.observed, p) for each, p in zip(targets, values, strict=True))
    else:
        row = {name: value for name, value in row.items() if name not in ("log_likelihood", "aic", "bic")} | {
            "sse": best.loss / 100
        }
    return (row | (profile_intervals(loss, space, best, plan.seed) if plan.intervals else {}) | {"error": ""}, values)


def _fit_all(
    source: str,
    targets: list[Target],
    free_models: list[Freedom],
    plan: Plan,
    runs: int,
    out: PathLike | None,
    jobs: int,
    scheduler: str | None,
) -> Report:
    check_range("runs", runs, 1, 5000)
    check_range("effort", plan.effort, 1, 100)
    page, designs = Page("Model fits", "fit", out), {each.design.name: each.design for each in targets}
    workers, tasks = (
        Workers(jobs, scheduler, page.folder),
        [(each.space(designs), targets, plan, runs) for each in free_models],
    )
    results = dict(zip([each.model.name for each in free_models], workers.map(_fit_one, tasks, "Fitting"), strict=True))
    who = {"design": " ".join(designs), "source": source}
    table = in_order(
        pd.DataFrame({"participant": "group", "model": name} | who | row for name, (row, _) in results.items())
    )
    page.banners.append(
        f"The data's source is {source}. Each model is the mean of {runs} simulated participants in each design."
    )
    fits_section(page, with_weights(table) if "aic" in table else table, free_models)
    for place, (design, observed) in enumerate(targets):
        page.heading(design.name)
        predicted = {name: values[place] for name, (_, values) in results.items()}
        if observed.ndim == 2:
            grids = {source: shares(observed)} | predicted
            sections.show_grids(page, f"grids-{design.name}", design, grids, "The data and the fitted models.")
            rows = [{"model": name} | agreement(design, grids[source], p) for name, p in predicted.items()]
            page.table("agreement", pd.DataFrame(rows), "Agreement with the fitted data.", {"design": design.name})
            page.table("grids", pd.concat(grid_table(design, name, p) for name, p in grids.items()))
        else:
            curves = {source: observed} | predicted
            figure = figures.learning({name: 1 - errors for name, errors in curves.items()}, {})
            page.figure(
                f"learning-{design.name}",
                figure,
                "A simulated participant who has reached criterion counts as error-free.",
            )
            page.table("errors", pd.DataFrame({"design": design.name, "block": np.arange(len(observed)) + 1} | curves))
    report = page.finish()
    workers.forget()
    return report
