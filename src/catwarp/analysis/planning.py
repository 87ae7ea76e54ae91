"""Power: how many participants it takes to choose the right model."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from catwarp.analysis.figures import legend_of, line_styles, panels, styled
from catwarp.analysis.page import Page, Report
from catwarp.analysis.population import describe, fitted_pool, phase_to_fit, populations
from catwarp.analysis.space import freedoms
from catwarp.errors import CatwarpError, check_range, unknown
from catwarp.experiment.design import DesignLike, load_design
from catwarp.experiment.randomness import checked_seed
from catwarp.files import PathLike
from catwarp.simulate.model import ModelLike, Models, as_list, load_models
from catwarp.simulate.workers import Workers

RULES = {
    "aic": "the lowest AIC summed over participants",
    "bic": "the lowest BIC summed over participants",
    "majority": "the lowest AIC for more participants than any other model",
}
STUDIES, POOLS, STUDIES_PER_POOL = 4000, 100, 400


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
    names, seed, page = ([each.model.name for each in free_models], checked_seed(seed), Page("Power", "power", out))
    people = [populations(free_models, vary, design) for design in loaded]
    phases, workers = [phase_to_fit(design) for design in loaded], Workers(jobs, scheduler, page.folder)
    curves, needs = [], []
    for design, own, phase in zip(loaded, people, phases, strict=True):
        pool = fitted_pool(design, own, free_models, n, seed, workers)
        page.table("fits", pool)
        found = {}
        for truth in names:
            scores = pool[pool["source"] == truth].pivot(
                index="participant", columns="model", values=rule.replace("majority", "aic")
            )
            found[truth] = chance_of_choosing(scores[names].to_numpy(), rule, largest, np.random.default_rng(seed))
            curve = {
                "n": np.arange(largest) + 1,
                "chosen": found[truth][0],
                "monte_carlo_error": found[truth][1].std(axis=0),
            }
            curves.append(pd.DataFrame({"design": design.name, "true_model": truth} | curve))
        needed = _needed(found[names[0]][0], target)
        low, high = np.quantile(
            [_needed(each, target) for each in found[names[0]][1]], [0.025, 0.975], method="nearest"
        )
        at = int(min(needed, largest)) - 1
        sizes = {
            name: np.nan if np.isinf(size) else size
            for name, size in [("n_needed", needed), ("low", low), ("high", high)]
        }
        rates = {f"false_alarms_{truth}": found[truth][0][at] for truth in names[1:]}
        needs.append({"design": design.name, "phase_fitted": phase} | sizes | {"power": found[names[0]][0][at]} | rates)
    page.banners.append(f"Simulated data: a pool of {n} participants of each model in each design.")
    page.say(
        f"A study chooses {names[0]} if it has {RULES[rule]}; a tie chooses nothing. Studies are drawn from"
        " the pool, with replacement."
    )
    page.bullets(map(describe, people[0]))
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
    report = page.finish()
    workers.forget()
    return report


def chance_of_choosing(
    scores: np.ndarray, rule: str, largest: int, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """How often the first model wins at each sample size: in this pool, and in each resampled pool.

    `scores` is (participant, model), and lower is better.
    """
    if rule == "majority":
        scores = -1.0 * (scores <= scores.min(axis=1, keepdims=True) + 1e-9)
    margins = scores[:, 1:] - scores[:, :1]

    def chance(pool: np.ndarray, studies: int) -> np.ndarray:
        sums = pool[random.integers(len(pool), size=(studies, largest))].cumsum(axis=1)
        return np.mean(sums.min(axis=2) > 1e-9, axis=0)

    return chance(margins, STUDIES), np.array(
        [chance(random.choice(margins, len(margins)), STUDIES_PER_POOL) for _ in range(POOLS)]
    )


def _needed(chances: np.ndarray, target: float) -> float:
    short = np.flatnonzero(chances < target)
    return np.inf if chances[-1] < target else short[-1] + 2 if len(short) else 1


@styled
def _plot(table: pd.DataFrame, model: str, target: float) -> Figure:
    figure, (left, right) = panels(2, height=2.8)
    for ((design, truth), own), style in zip(
        table.groupby(["design", "true_model"], sort=False), line_styles(), strict=False
    ):
        axes, error = left if truth == model else right, 2 * own["monte_carlo_error"]
        axes.plot(own["n"], own["chosen"], label=f"{design}, {truth} true", markevery=len(own) // 10 + 1, **style)
        axes.fill_between(
            own["n"], own["chosen"] - error, own["chosen"] + error, color=style["color"], alpha=0.15, linewidth=0
        )
    left.axhline(target, color="0.5", linewidth=0.5)
    for axes, title in (left, "Power"), (right, "False alarms"):
        axes.set(title=title, xlabel="participants", ylabel=f"chance of choosing {model}", ylim=(-0.02, 1.02))
        axes.legend(*legend_of(axes))
    return figure
