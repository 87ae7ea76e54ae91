"""A group's totals, where no one's sequence is known: counts of test responses, or a learning curve."""

from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from catwarp.analysis.groups import label_of
from catwarp.analysis.statistics import FLOOR, agreement, deviance
from catwarp.data.sources import as_text, designs_named
from catwarp.data.trial_table import item_indices, source_named
from catwarp.design.design import Design
from catwarp.design.design_file import DesignLike, load_design
from catwarp.errors import CatwarpError
from catwarp.models.model import Model
from catwarp.papers.aha_goldstone import published
from catwarp.plumbing.files import PathLike
from catwarp.plumbing.tables import numbers, proportions, read_table, refuse, require, respelt, whole_numbers
from catwarp.reports import figures
from catwarp.reports import group_sections as sections
from catwarp.reports.page import Page
from catwarp.simulate.cohort_run import grid_table, mean_errors, mean_grid, shares

Table: TypeAlias = pd.DataFrame | PathLike


class Counts(NamedTuple):
    source: str
    design: Design
    observed: np.ndarray  # (item, category)

    def predicted(self, model: Model, seed: int, runs: int) -> np.ndarray:
        return mean_grid(self.design, model, seed, runs)

    def loss(self, p: np.ndarray) -> float:
        """−log L"""
        return -np.nansum(self.observed * np.log(np.maximum(p, FLOOR)))

    def measures(self, p: np.ndarray) -> dict[str, float]:
        """Those that add up over designs."""
        found = {"log_likelihood": -self.loss(p), "deviance": deviance(self.observed, p)}
        return found | {"n_responses": round(self.observed.sum()), "floored": round(self.observed[p <= FLOOR].sum())}

    def show(self, page: Page, predicted: dict[str, np.ndarray]) -> None:
        design, people = self.design, shares(self.observed)
        grids = {label_of(self.source): people} | predicted
        sections.show_grids(page, f"grids-{design.name}", design, grids, "The data and the fitted models.")
        rows = [{"model": name} | agreement(design, people, p) for name, p in predicted.items()]
        page.table("agreement", pd.DataFrame(rows), "Agreement with the fitted data.", {"design": design.name})
        page.table("grids", grid_table(design, self.source, people).assign(values="responses"))
        for name, p in predicted.items():
            page.table("grids", grid_table(design, name, p).assign(values="model"))


class Curve(NamedTuple):
    source: str
    design: Design
    observed: np.ndarray  # the error in each block; NaN for none

    def predicted(self, model: Model, seed: int, runs: int) -> np.ndarray:
        return mean_errors(self.design, model, seed, runs)

    def loss(self, errors: np.ndarray) -> float:
        return 100 * self.measures(errors)["sse"]  # scaled to the optimiser's tolerance

    def measures(self, errors: np.ndarray) -> dict[str, float]:
        return {"sse": np.nansum((self.observed - errors) ** 2), "n_points": np.sum(~np.isnan(self.observed))}

    def show(self, page: Page, predicted: dict[str, np.ndarray]) -> None:
        curves = {label_of(self.source): self.observed} | predicted
        figure = figures.learning({name: 1 - errors for name, errors in curves.items()}, {})
        caption = "A simulated participant who has reached criterion counts as error-free."
        page.figure(f"learning-{self.design.name}", figure, caption)
        blocks = {"design": self.design.name, "block": np.arange(len(self.observed)) + 1}
        page.table("errors", pd.DataFrame(blocks | {"data": self.source, "error": self.observed} | predicted))


def read_counts(table: Table, design: DesignLike | None) -> list[Counts]:
    if not isinstance(table, pd.DataFrame) and str(table) == "published":
        designs = published.experiments() if design is None else [load_design(design)]
        if any(each.name not in published.EXPERIMENTS for each in designs):
            raise CatwarpError(f"The published grids are of {' and '.join(published.EXPERIMENTS)}. Name one, or none.")
        return [Counts("human", each, published.PEOPLE * published.printed_grid(each)) for each in designs]
    source, parts = _read(table, design)
    return [Counts(source, each, _counts(rows, each)) for each, rows in parts]


def read_curves(table: Table, design: DesignLike | None) -> list[Curve]:
    source, parts = _read(table, design)
    return [Curve(source, each, _errors(rows, each)) for each, rows in parts]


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
    return source_named(rows["source"].iloc[0] if "source" in rows else ""), parts


def _counts(rows: pd.DataFrame, design: Design) -> np.ndarray:
    names = [[f"{kind}_{category}" for category in design.categories] for kind in ("n", "p", "percent")]
    rows, path = respelt(rows, [*design.dimension_names, *sum(names, [])]), rows.index[0][0]
    require(rows, design.dimension_names * ("item" not in rows), path)
    found = {name: _count(rows[name]) for name in ["n", *names[0]] if name in rows}
    columns = {}
    for k, (count, p, percent) in enumerate(zip(*names, strict=True)):
        if count in found:
            columns[k] = found[count]
        elif "n" in found and p in rows:
            columns[k] = found["n"] * proportions(rows[p])
        elif "n" in found and percent in rows:
            columns[k] = found["n"] * proportions(rows[percent], in_percent=True)
    _refuse_proportions_as_percent([rows[name] for name in names[2] if name in rows])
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


def _refuse_proportions_as_percent(columns: list[pd.Series]) -> None:
    """A spreadsheet that shows 12.5% stores 0.125."""
    if any(each.str.endswith("%").any() or numbers(each).max() > 1 for each in columns):
        return
    problem = "{value} looks like a proportion. Call the column p_ in place of percent_, or multiply it by 100."
    for each in columns:
        refuse(each, numbers(each) % 1 > 0, problem)


def _count(column: pd.Series) -> np.ndarray:
    grouped = column.str.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}")
    refuse(column, grouped, "the mark in {value} may separate thousands. Write the count in digits alone.")
    values = numbers(column)
    refuse(column, ~((values >= 0) & (values <= 1e12)), "{value} must be a number from 0 to 1e+12.")
    return values


def _errors(rows: pd.DataFrame, design: Design) -> np.ndarray:
    require(rows, ["block", "error"], rows.index[0][0])
    blocks, values, last = whole_numbers(rows["block"]), proportions(rows["error"]), design.most_training_blocks
    refuse(rows["block"], (blocks < 1) | (blocks > last), f"{design.name} has blocks 1 to {last}, not {{value}}.")
    refuse(rows["block"], pd.Index(blocks).duplicated(), "block {value} came before. Give each design's block one row.")
    errors = np.full(last, np.nan)
    errors[blocks - 1] = values
    return errors
