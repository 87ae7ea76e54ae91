"""Power: how many participants it takes to choose the right model."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from catwarp.design.design_file import DesignLike, load_design
from catwarp.errors import CatwarpError, check_range, unknown
from catwarp.fitting import cautions
from catwarp.fitting.parameter_space import choose_free_parameters
from catwarp.fitting.trial_likelihood import checked_options
from catwarp.models.model import ModelLike, Models, as_list, load_models
from catwarp.planning.population import MIN_IN_POOL, describe, fitted_pool, phase_to_fit, populations
from catwarp.plumbing.files import PathLike
from catwarp.reports.figures import legend_of, line_styles, panels, styled
from catwarp.reports.page import Report, open_page

RULES = {
    "aic": "the lowest AIC summed over participants",
    "bic": "the lowest BIC summed over participants",
    "majority": "the lowest AIC for more participants than any other model",
}
STUDIES, POOLS, STUDIES_PER_POOL = 4000, 100, 400
ENOUGH, UNSURE, NO_SIZE, TOO_SMALL = "enough", "unsure: small pool", "no size is enough", "pool too small to tell"


class Chances(NamedTuple):
    """How often the first model is chosen, at each sample size from 1."""

    estimate: np.ndarray
    resampled: np.ndarray  # a row for each resample of the pool

    def table(self, **of: str) -> pd.DataFrame:
        columns = {"chosen": self.estimate, "monte_carlo_error": self.resampled.std(axis=0)}
        return pd.DataFrame(of | {"n": np.arange(len(self.estimate)) + 1} | columns)


class Standard(NamedTuple):
    """What a study must achieve."""

    power: float
    false_alarms: float

    def needed(self, power: np.ndarray, false_alarms: np.ndarray) -> float:
        """The smallest size from which it stays met, or infinity. `false_alarms` has a row for each rival."""
        met = (power >= self.power) & np.all(false_alarms <= self.false_alarms, axis=0)
        unmet = np.flatnonzero(~met)
        if not met[-1]:
            return np.inf
        return unmet[-1] + 2 if len(unmet) else 1


def power(
    designs: DesignLike | Sequence[DesignLike],
    model: ModelLike,
    rivals: Models,
    parameters: Mapping[str, Any] | None = None,
    *,
    free: Sequence[str] = (),
    bounds: Mapping[str, Any] | None = None,
    same_responding: bool = False,
    vary: Mapping[str, Any] | None = None,
    n: int = 100,
    largest: int = 100,
    rule: str = "aic",
    target: float = 0.8,
    false_alarms: float = 0.05,
    effort: int = 1,
    seed: int = 0,
    out: PathLike | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
) -> Report:
    """The chance that a study chooses `model`, when it is true and when a rival is, from pools of `n` people.

    A size is recommended only if power reaches `target` while no rival's chance is above `false_alarms`.
    """
    if rule not in RULES:
        raise CatwarpError(unknown("rule", rule, RULES))
    check_range("largest", largest, 1, 2000)
    check_range("target", target, 0.01, 0.999)
    check_range("false_alarms", false_alarms, 0.001, 1)
    loaded = [load_design(each) for each in as_list(designs)]
    free_models = choose_free_parameters(
        load_models([model, *as_list(rivals)], parameters), free, bounds, same_responding=same_responding
    )
    if len(free_models) < 2 or len({each.name for each in loaded}) < len(loaded):
        raise CatwarpError("Give at least one rival, and designs of different names.")
    names = [each.model.name for each in free_models]
    people = [populations(free_models, vary, design) for design in loaded]
    plans = [checked_options(phase=phase_to_fit(design), seed=seed, effort=effort) for design in loaded]
    standard = Standard(target, false_alarms)
    with open_page("Power", "power", out) as page:
        page.banners.append(f"Simulated data: a pool of {n} participants of each model in each design.")
        page.warn(cautions.before_fitting(free_models, loaded))
        workers, curves, needs = page.workers(jobs, scheduler), [], []
        for design, own, plan in zip(loaded, people, plans, strict=True):
            pool = fitted_pool(design, own, free_models, n, plan, workers)
            page.table("fits", pool)
            found = _chances(pool, names, rule, largest, seed)
            curves += [each.table(design=design.name, true_model=truth) for truth, each in found.items()]
            size = sample_size(found, standard, n)
            needs.append({"design": design.name, "phase_fitted": plan.phase} | size)
            page.warn(f"{design.name}: {each}" for each in _doubts(size, standard, n, largest))
        fits = pd.concat(page.tables["fits"], ignore_index=True)
        page.warn(cautions.decided_by_floor(fits) + cautions.without_effect(fits))
        page.say(
            f"A study chooses {names[0]} if it has {RULES[rule]}; a tie chooses nothing. Studies are drawn from"
            " the pool, with replacement."
        )
        page.bullets([*map(describe, people[0]), *cautions.unconverged(fits)])
        caption = (
            f"n_needed is the smallest sample from which power stays at {target:.0%} or more and false alarms at"
            f" {100 * false_alarms:g}% or less, with its 95% Monte Carlo interval. To be safe, plan for"
            " its upper end (high). It is empty if no size up to"
            f" {largest} is enough, or the pool is too small. Power and false alarms are at that size, or at {largest}."
        )
        sizes = pd.DataFrame(needs).astype(dict.fromkeys(["n_needed", "low", "high"], "Int64"))
        page.table("sample_size", sizes, caption)
        table = pd.concat(curves, ignore_index=True)
        caption = "Bands are two Monte Carlo errors, which come from resampling the pool. A larger pool narrows them."
        page.figure("power", _plot(table, names[0], standard), caption)
        page.table("power", table)
        return page.finish()


def _chances(pool: pd.DataFrame, names: list[str], rule: str, largest: int, seed: int) -> dict[str, Chances]:
    """By the model that is true."""
    scores = pool.pivot(index=["source", "participant"], columns="model", values="bic" if rule == "bic" else "aic")
    return {truth: chance_of_choosing(scores.loc[truth, names].to_numpy(), rule, largest, seed) for truth in names}


def chance_of_choosing(scores: np.ndarray, rule: str, largest: int, seed: int) -> Chances:
    """`scores` is (participant, model), and lower is better."""
    random = np.random.default_rng(seed)
    if rule == "majority":
        scores = -1.0 * (scores <= scores.min(axis=1, keepdims=True) + 1e-9)
    margins = scores[:, 1:] - scores[:, :1]

    def chance(pool: np.ndarray, studies: int) -> np.ndarray:
        sums = pool[random.integers(len(pool), size=(studies, largest))].cumsum(axis=1)
        return np.mean(sums.min(axis=2) > 1e-9, axis=0)

    def another_pool() -> np.ndarray:
        # A pool that happens to be unanimous would show no error, however small it is. So one person is added who
        # points the other way, as in Laplace's rule of succession.
        people = np.vstack([margins, -random.choice(margins)])
        return random.choice(people, len(people))

    estimate = chance(margins, STUDIES)
    return Chances(estimate, np.array([chance(another_pool(), STUDIES_PER_POOL) for _ in range(POOLS)]))


def sample_size(by_truth: dict[str, Chances], standard: Standard, pool: int) -> dict[str, Any]:
    """A row of sample_size.csv. The first model is the one sought."""
    own, *rivals = by_truth.values()
    needed = standard.needed(own.estimate, np.array([each.estimate for each in rivals]))
    resampled = zip(own.resampled, np.stack([each.resampled for each in rivals], axis=1), strict=True)
    low, high = np.quantile([standard.needed(*each) for each in resampled], [0.025, 0.975], method="nearest")
    if pool < MIN_IN_POOL:
        needed = low = high = np.inf
        verdict = TOO_SMALL
    elif np.isinf(needed):
        verdict = NO_SIZE if np.isinf(low) else f"{NO_SIZE} ({UNSURE})"
    else:
        verdict = UNSURE if high > 2 * needed + 10 else ENOUGH
    sizes = {"n_needed": needed, "low": low, "high": high}
    row: dict[str, Any] = {name: np.nan if np.isinf(size) else size for name, size in sizes.items()}
    at = int(min(needed, len(own.estimate))) - 1
    row["power"] = own.estimate[at]
    row |= {f"false_alarms_{truth}": by_truth[truth].estimate[at] for truth in list(by_truth)[1:]}
    return row | {"verdict": verdict}


def _doubts(size: dict[str, Any], standard: Standard, pool: int, largest: int) -> list[str]:
    """Why a row of sample_size.csv has no size, or only an unsure one."""
    if size["verdict"] == TOO_SMALL:
        return [f"a pool of {pool} is too small to tell how many participants are needed. Raise -n to 100 or more."]
    if size["verdict"] == UNSURE:
        most = f"more than {largest}" if np.isnan(size["high"]) else f"{size['high']:.0f}"
        return [
            f"about {size['n_needed']:.0f} participants may do, but a pool of {pool} is too small to tell: it could"
            f" well take {most}. Raise -n, and --largest if need be."
        ]
    if size["verdict"] == ENOUGH:
        return []
    worst = max(rate for name, rate in size.items() if name.startswith("false_alarms_"))
    doubt = (
        f"no size is enough, up to {largest} participants. With {largest}, power is {size['power']:.0%} (wanted:"
        f" {standard.power:.0%}) and false alarms are {worst:.0%} (allowed: {100 * standard.false_alarms:g}%)."
    )
    if np.isnan(size["low"]):
        return [f"{doubt} Try another design or --rule, or raise --largest if both are still improving."]
    return [f"{doubt} A pool of {pool} is too small to be sure of that, so raise -n."]


@styled
def _plot(table: pd.DataFrame, model: str, standard: Standard) -> Figure:
    figure, (left, right) = panels(2, height=2.8)
    curves = table.groupby(["design", "true_model"], sort=False)
    for ((design, truth), own), style in zip(curves, line_styles(), strict=False):
        axes = left if truth == model else right
        n, chosen, error = own["n"], own["chosen"], 2 * own["monte_carlo_error"]
        axes.plot(n, chosen, label=f"{design}, {truth} true", markevery=len(n) // 10 + 1, **style)
        axes.fill_between(n, chosen - error, chosen + error, color=style["color"], alpha=0.15, linewidth=0)
    left.axhline(standard.power, color="0.5", linewidth=0.5)
    right.axhline(standard.false_alarms, color="0.5", linewidth=0.5)
    for axes, title in (left, "Power"), (right, "False alarms"):
        axes.set(title=title, xlabel="participants", ylabel=f"chance of choosing {model}", ylim=(-0.02, 1.02))
        axes.legend(*legend_of(axes))
    return figure
