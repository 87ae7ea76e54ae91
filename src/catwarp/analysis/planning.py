"""Power: how many participants it takes to choose the right model."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from catwarp.analysis.figures import legend_of, line_styles, panels, styled
from catwarp.analysis.fitted import unconverged
from catwarp.analysis.likelihood import checked_plan
from catwarp.analysis.page import Page, Report
from catwarp.analysis.population import describe, fitted_pool, phase_to_fit, populations
from catwarp.analysis.space import freedoms
from catwarp.errors import CatwarpError, check_range, unknown
from catwarp.experiment.design_file import DesignLike, load_design
from catwarp.files import PathLike
from catwarp.simulate.model import ModelLike, Models, as_list, load_models

RULES = {
    "aic": "the lowest AIC summed over participants",
    "bic": "the lowest BIC summed over participants",
    "majority": "the lowest AIC for more participants than any other model",
}
STUDIES, POOLS, STUDIES_PER_POOL = 4000, 100, 400


class Chances(NamedTuple):
    """How often the first model is chosen, at each sample size from 1."""

    estimate: np.ndarray
    resampled: np.ndarray  # a row for each resample of the pool

    def table(self, **of: str) -> pd.DataFrame:
        columns = {"chosen": self.estimate, "monte_carlo_error": self.resampled.std(axis=0)}
        return pd.DataFrame(of | {"n": np.arange(len(self.estimate)) + 1} | columns)


def power(
    designs: DesignLike | Sequence[DesignLike],
    model: ModelLike,
    rivals: Models,
    parameters: Mapping[str, Any] | None = None,
    *,
    free: Sequence[str] = (),
    bounds: Mapping[str, Any] | None = None,
    vary: Mapping[str, Any] | None = None,
    n: int = 100,
    largest: int = 100,
    rule: str = "aic",
    target: float = 0.8,
    effort: int = 1,
    seed: int = 0,
    out: PathLike | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
) -> Report:
    """The chance that a study chooses `model`, when it is true and when a rival is, from pools of `n` people."""
    if rule not in RULES:
        raise CatwarpError(unknown("rule", rule, RULES))
    check_range("largest", largest, 1, 2000)
    check_range("target", target, 0.01, 0.999)
    loaded = [load_design(each) for each in as_list(designs)]
    free_models = freedoms(load_models([model, *as_list(rivals)], parameters), free, bounds)
    if len(free_models) < 2 or len({each.name for each in loaded}) < len(loaded):
        raise CatwarpError("Give at least one rival, and designs of different names.")
    names, page = [each.model.name for each in free_models], Page("Power", "power", out)
    people = [populations(free_models, vary, design) for design in loaded]
    plans = [checked_plan(phase=phase_to_fit(design), seed=seed, effort=effort) for design in loaded]
    workers, curves, needs = page.workers(jobs, scheduler), [], []
    for design, own, plan in zip(loaded, people, plans, strict=True):
        pool = fitted_pool(design, own, free_models, n, plan, workers)
        page.table("fits", pool)
        scores = pool.pivot(index=["source", "participant"], columns="model", values="bic" if rule == "bic" else "aic")
        found = {truth: chance_of_choosing(scores.loc[truth, names].to_numpy(), rule, largest, seed) for truth in names}
        curves += [each.table(design=design.name, true_model=truth) for truth, each in found.items()]
        needs.append({"design": design.name, "phase_fitted": plan.phase} | _sample_size(found, target))
    page.banners.append(f"Simulated data: a pool of {n} participants of each model in each design.")
    page.say(
        f"A study chooses {names[0]} if it has {RULES[rule]}; a tie chooses nothing. Studies are drawn from"
        " the pool, with replacement."
    )
    page.bullets([*map(describe, people[0]), *unconverged(pd.concat(page.tables["fits"]))])
    caption = (
        f"n_needed is the smallest sample from which power stays at {target:.0%} or more, with its 95% Monte"
        f" Carlo interval; it is empty if that takes over {largest}. Power and false alarms are at that size,"
        f" or at {largest}."
    )
    page.table("sample_size", pd.DataFrame(needs).astype(dict.fromkeys(["n_needed", "low", "high"], "Int64")), caption)
    table = pd.concat(curves, ignore_index=True)
    caption = (
        "Bands are two Monte Carlo errors, which come from resampling the pool itself. A larger pool narrows them."
    )
    page.figure("power", _plot(table, names[0], target), caption)
    page.table("power", table)
    return page.finish()


def chance_of_choosing(scores: np.ndarray, rule: str, largest: int, seed: int) -> Chances:
    """`scores` is (participant, model), and lower is better."""
    random = np.random.default_rng(seed)
    if rule == "majority":
        scores = -1.0 * (scores <= scores.min(axis=1, keepdims=True) + 1e-9)
    margins = scores[:, 1:] - scores[:, :1]

    def chance(pool: np.ndarray, studies: int) -> np.ndarray:
        sums = pool[random.integers(len(pool), size=(studies, largest))].cumsum(axis=1)
        return np.mean(sums.min(axis=2) > 1e-9, axis=0)

    estimate = chance(margins, STUDIES)
    resampled = [chance(random.choice(margins, len(margins)), STUDIES_PER_POOL) for _ in range(POOLS)]
    return Chances(estimate, np.array(resampled))


def _sample_size(by_truth: dict[str, Chances], target: float) -> dict[str, float]:
    """The first model is the one sought."""
    (_, own), *rivals = by_truth.items()
    needed = _needed(own.estimate, target)
    low, high = np.quantile([_needed(each, target) for each in own.resampled], [0.025, 0.975], method="nearest")
    sizes = {"n_needed": needed, "low": low, "high": high}
    at = int(min(needed, len(own.estimate))) - 1
    rates = {"power": own.estimate[at]} | {f"false_alarms_{truth}": each.estimate[at] for truth, each in rivals}
    return {name: np.nan if np.isinf(size) else size for name, size in sizes.items()} | rates


def _needed(chances: np.ndarray, target: float) -> float:
    short = np.flatnonzero(chances < target)
    return np.inf if chances[-1] < target else short[-1] + 2 if len(short) else 1


@styled
def _plot(table: pd.DataFrame, model: str, target: float) -> Figure:
    figure, (left, right) = panels(2, height=2.8)
    curves = table.groupby(["design", "true_model"], sort=False)
    for ((design, truth), own), style in zip(curves, line_styles(), strict=False):
        axes = left if truth == model else right
        n, chosen, error = own["n"], own["chosen"], 2 * own["monte_carlo_error"]
        axes.plot(n, chosen, label=f"{design}, {truth} true", markevery=len(n) // 10 + 1, **style)
        axes.fill_between(n, chosen - error, chosen + error, color=style["color"], alpha=0.15, linewidth=0)
    left.axhline(target, color="0.5", linewidth=0.5)
    for axes, title in (left, "Power"), (right, "False alarms"):
        axes.set(title=title, xlabel="participants", ylabel=f"chance of choosing {model}", ylim=(-0.02, 1.02))
        axes.legend(*legend_of(axes))
    return figure
