"""How well two grids agree, and how sure we can be."""

from collections.abc import Mapping
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy import special, stats

from catwarp.design.design import Design

RESAMPLES = 2000
FLOOR = 1e-6  # the least probability that a likelihood gives to a response


def correlation(a: np.ndarray, b: np.ndarray) -> Any:
    """Pearson's r along the last axis, over the cells that both have; NaN if either is flat."""
    both = ~np.isnan(a + b)
    with np.errstate(invalid="ignore", divide="ignore"):
        a, b = (np.where(both, x - (np.where(both, x, 0).sum(-1) / both.sum(-1))[..., None], 0) for x in (a, b))
        spread_a, spread_b = (a * a).sum(-1), (b * b).sum(-1)
        r = (a * b).sum(-1) / np.sqrt(spread_a * spread_b)
    return np.where((np.minimum(spread_a, spread_b) > 1e-20) & (both.sum(-1) > 2), r.clip(-1, 1), np.nan)[()]


def mean_of_known(values: np.ndarray, axis: int = 0) -> Any:
    """np.nanmean, without its warning where nothing is known."""
    with np.errstate(invalid="ignore"):
        return np.nansum(values, axis) / np.sum(~np.isnan(values), axis)


def rmse(a: np.ndarray, b: np.ndarray) -> Any:
    return np.sqrt(mean_of_known((a - b) ** 2, -1))


def cells(p: np.ndarray) -> np.ndarray:
    """The numbers to compare, from (…, item, category). Of two categories, one says it all."""
    return p[..., 1] if p.shape[-1] == 2 else p.reshape(*p.shape[:-2], -1)


def deviance(counts: np.ndarray, p: np.ndarray) -> float:
    """Twice the log-likelihood by which `p` falls short of the counts' own proportions."""
    expected = counts.sum(-1, keepdims=True) * np.maximum(p, FLOOR)
    return 2 * float(np.nansum(special.rel_entr(counts, expected)))


def favourite(p: np.ndarray) -> np.ndarray:
    """Each item's most probable category; -1 for a tie."""
    return np.where(np.sum(p >= p.max(-1, keepdims=True) - 1e-9, -1) == 1, p.argmax(-1), -1)


def agreement(design: Design, people: np.ndarray, model: np.ndarray) -> dict[str, Any]:
    """Both are (item, category). A model has a critical item right if it favours the majority's category."""
    found = {"r": correlation(cells(people), cells(model)), "rmse": rmse(cells(people), cells(model))}
    if critical := [item for item in design.marked.values() if not np.isnan(people[item, 0])]:
        theirs, its = favourite(people[critical]), favourite(model[critical])
        found["critical_r"] = correlation(cells(people[critical]), cells(model[critical]))
        found["critical_items"] = f"{np.sum((theirs == its) & (theirs >= 0))} of {len(critical)}"
    return found


def williams_test(first: float, second: float, between: float, n: int) -> tuple[float, float]:
    """t and two-sided p for two correlations that share a variable (Williams's test; df = n − 3)."""
    determinant = 1 - first**2 - second**2 - between**2 + 2 * first * second * between
    if n <= 3 or not between < 1 - 1e-12:
        return np.nan, np.nan
    spread = 2 * (n - 1) / (n - 3) * max(determinant, 0) + ((first + second) / 2) ** 2 * (1 - between) ** 3
    t = (first - second) * np.sqrt((n - 1) * (1 + between) / spread) if spread > 0 else np.nan
    return t, 2 * stats.t.sf(abs(t), n - 3)


def fisher(r: Any) -> Any:
    return np.arctanh(np.clip(r, -1 + 1e-12, 1 - 1e-12))


def rank_correlation_interval(rank_r: float, n: int) -> tuple[float, float]:
    """95%, through Fisher's z with the variance of Bonett & Wright (2000)."""
    if n <= 3:
        return np.nan, np.nan
    margin = stats.norm.ppf(0.975) * np.sqrt((1 + rank_r**2 / 2) / (n - 3))
    return np.tanh(fisher(rank_r) - margin), np.tanh(fisher(rank_r) + margin)


def papers_z(first: float, second: float, n: int) -> float:
    """Aha & Goldstone's test, which treats one correlation as known."""
    return (fisher(first) - fisher(second)) * np.sqrt(n - 3) if n > 3 else np.nan


def correlation_tests(people: np.ndarray, models: Mapping[str, np.ndarray]) -> pd.DataFrame:
    """A row for each pair of models."""
    observed, rows = cells(people), []
    n = int(np.sum(~np.isnan(people[:, 0]))) * (people.shape[1] - 1)
    for first, second in combinations(models, 2):
        a, b = cells(models[first]), cells(models[second])
        r_first, r_second = correlation(observed, a), correlation(observed, b)
        t, p = williams_test(r_first, r_second, correlation(a, b), n)
        pair = {"first": first, "second": second, "r_difference": r_first - r_second}
        rows.append(pair | {"williams_t": t, "df": n - 3, "p": p, "papers_z": papers_z(r_first, r_second, n)})
    return pd.DataFrame(rows)


def resampled_means(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The mean over participants (axis 0) under each row of `weights`, passing over NaN."""
    flat = values.reshape(len(values), -1)
    with np.errstate(invalid="ignore"):
        return (weights @ np.nan_to_num(flat) / (weights @ ~np.isnan(flat))).reshape(-1, *values.shape[1:])


def bootstrap_weights(n: int, random: np.random.Generator) -> np.ndarray:
    """How often each resample holds each participant. One participant allows no interval."""
    return random.multinomial(n, np.full(n, 1 / n), RESAMPLES) * float(n > 1)


def interval(resamples: np.ndarray) -> np.ndarray:
    """The 95% percentile interval along axis 0: (low, high)."""
    known = np.any(~np.isnan(resamples), axis=0)
    return np.where(known, np.nanquantile(np.where(known, resamples, 0), [0.025, 0.975], axis=0), np.nan)


def centred_interval(estimate: float, resamples: np.ndarray) -> np.ndarray:
    """For correlations, which resampling lowers because it adds noise."""
    return interval(resamples) - mean_of_known(resamples) + estimate


def noise_ceiling(grids: np.ndarray, random: np.random.Generator) -> float:
    """The r that the true model could expect: the root of the split-half reliability (Spearman–Brown)."""
    if len(grids) < 4:
        return np.nan
    half = random.permuted(np.tile(np.arange(len(grids)) % 2.0, (200, 1)), axis=1)
    r = mean_of_known(correlation(cells(resampled_means(grids, half)), cells(resampled_means(grids, 1 - half))))
    return float(np.sqrt(2 * r / (1 + r))) if r > 0 else np.nan
