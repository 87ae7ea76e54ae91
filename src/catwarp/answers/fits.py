"""Which model wins, by how much, and which fits are in doubt."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import stats

from catwarp.data.sequences import is_simulated
from catwarp.fitting.aggregate_fits import AggregateFits
from catwarp.fitting.fit_table import AT_BOUND, ModelComparison, doubts, parameter_columns
from catwarp.fitting.free_parameters import ModelRanges
from catwarp.fitting.trial_fits import TrialFits
from catwarp.plumbing.wording import counted, joined, points, significant

CLEAR_LEAD = 4  # in AIC. A search on a rugged likelihood can miss its peak by as much
MAX_NAMED = 4


def trial_fits_answer(result: TrialFits) -> list[str]:
    comparison = result.comparison
    n = sum(group.info.size for group in result.groups)
    all_simulated = all(is_simulated(group.info.source) for group in result.groups)
    who = counted(n, "simulated participant" if all_simulated else "participant")
    if n > 1:
        who = f"{who} together" if comparison.is_pooled else f"each of {who}"
    if len(result.free) > 1:
        verdict, doubtful = comparison_answer(comparison)
        return [f"{verdict} The models were fitted to {who}.", doubtful]
    sentences = [*_one_model(comparison.fits, result.free[0], who), *_against_guessing(comparison)]
    return [" ".join(sentences), _doubtful_fits(comparison.fits)]


def aggregate_fits_answer(result: AggregateFits) -> list[str]:
    source = result.by_design[0].source
    what = "learning curves" if result.comparison is None else "test responses"
    who = f"a {'simulated ' if is_simulated(source) else ''}group's {what}"
    if len(result.free) == 1:
        sentences = _one_model(result.fits, result.free[0], who)
    else:
        sentences = [f"The models were fitted to {who}."]
    if result.comparison is None:
        sentences = _closest_curves(result.fits) + sentences
    elif len(result.free) == 1:
        sentences += _against_guessing(result.comparison)
    else:
        sentences = _ranking(result.comparison) + sentences
    return [" ".join(sentences), _doubtful_fits(result.fits)]


def comparison_answer(comparison: ModelComparison) -> list[str]:
    return [" ".join(_ranking(comparison)), _doubtful_fits(comparison.fits)]


def _one_model(fits: pd.DataFrame, free: ModelRanges, who: str) -> list[str]:
    sentences = [f"The model {free.model} was fitted to {who}."]
    values = [f"{name} = {significant(fits[name].median())}" for name in parameter_columns(fits, free.bounds)]
    if values:
        sentences.append(f"The {'median ' if len(fits) > 1 else ''}fit has {joined(values, at_most=8)}.")
    return sentences


def _against_guessing(comparison: ModelComparison) -> list[str]:
    """Of one model."""
    lead = comparison.guessing_aic - comparison.table["aic"].min()
    if np.isnan(lead):
        return []
    if lead < CLEAR_LEAD:
        return ["By AIC, it is not clearly better than guessing blindly."]
    return [f"It does better than guessing blindly, by {lead:,.1f} in AIC."]


def _ranking(comparison: ModelComparison) -> list[str]:
    table = comparison.table.set_index("model")
    if table.empty:
        return ["The models cannot be compared, because there is nobody to whom all of them could be fitted."]
    if len(table) == 1:
        return [f"Only {table.index[0]} was fitted.", *_against_guessing(comparison)]
    best, second = table["aic"].sort_values(kind="stable").index[:2]
    sentences = []
    if comparison.guessing_aic - table["aic"][best] < CLEAR_LEAD:
        sentences.append("No model is clearly better than guessing blindly, so their order says little.")
    sentences += _lead_by_aic(comparison, best, second)
    sentences.append(_other_criterion("BIC", table["bic"], best))
    if "cv_log_likelihood" in table:
        sentences.append(_other_criterion("cross-validation", -table["cv_log_likelihood"], best, " in log-likelihood"))
    return sentences


def _lead_by_aic(comparison: ModelComparison, best: str, second: str) -> list[str]:
    """A summed lead is clear only if it is large beside the differences between participants."""
    leads = comparison.aic[second] - comparison.aic[best]
    lead = leads.sum()
    if not comparison.is_by_participant:
        is_clear = lead >= CLEAR_LEAD
        sentences = [f"Its AIC is {lead:,.1f} lower than that of {second}, the next best."]
    else:
        margin = stats.t.ppf(0.975, len(leads) - 1) * leads.std() * np.sqrt(len(leads))
        is_clear = lead >= CLEAR_LEAD and lead > margin
        times_best = comparison.table.set_index("model")["best_by_aic"][best]
        sentences = [
            f"Its summed AIC is {lead:,.1f} lower than that of {second}, the next best (95% interval"
            f" {lead - margin:z,.1f} to {lead + margin:z,.1f}), and it is the best model for {round(times_best, 1):g}"
            f" of {len(leads):,} participants."
        ]
    verdict = f"The model {best} fits best." if is_clear else f"No model is a clear winner, although {best} is ahead."
    return [verdict, *sentences]


def _other_criterion(name: str, losses: pd.Series, best_by_aic: str, unit: str = "") -> str:
    best, second = losses.sort_values(kind="stable").index[:2]
    if best == best_by_aic:
        return f"By {name} it is ahead too, by {losses[second] - losses[best]:,.1f}{unit}."
    lead = losses[best_by_aic] - losses[best]
    return f"AIC and {name} disagree: by {name}, {best} is ahead of {best_by_aic} by {lead:,.1f}{unit}."


def _closest_curves(fits: pd.DataFrame) -> list[str]:
    ranked = fits.sort_values("sse", kind="stable").head(2)
    best, *others = [
        (row.model, f"{points(np.sqrt(row.sse / row.n_points))} (SSE {significant(row.sse)})")
        for row in ranked.itertuples()
    ]
    if not others:
        return [f"The fit misses the curves by {best[1]}, as a root mean square."]
    second = others[0]
    return [
        f"The model {best[0]} comes closest. As a root mean square, it misses the curves by {best[1]}, and"
        f" {second[0]} by {second[1]}. This measure makes no allowance for a model's number of parameters."
    ]


def _doubtful_fits(fits: pd.DataFrame) -> str:
    reasons = doubts(fits)
    doubtful = fits[reasons.any(axis=1)]
    if doubtful.empty:
        return "No fit is doubtful: every search converged, and no parameter ended at a bound."
    if len(fits) == 1:
        sentences = [f"The fit is doubtful, because it {joined(reasons.columns[reasons.iloc[0]])}."]
    else:
        counts = [f"{count:,} {reason}" for reason, count in reasons.sum().items() if count]
        verb = "is" if len(doubtful) == 1 else "are"
        sentences = [
            f"{len(doubtful):,} of the {len(fits):,} fits {verb} doubtful: {joined(counts)}.",
            f"This concerns {_whose(doubtful, fits)}.",
        ]
    if reasons[AT_BOUND].any():
        sentences.append("A value at a bound is the limit of the search, so do not report it as an estimate.")
    return " ".join(sentences)


def _whose(doubtful: pd.DataFrame, fits: pd.DataFrame) -> str:
    if fits["model"].is_unique:
        return joined(doubtful["model"])
    participants: dict[str, Sequence[str]] = doubtful.groupby("model", sort=False)["participant"].agg(list).to_dict()
    return "; ".join(f"{model} for {joined(own, MAX_NAMED)}" for model, own in participants.items())
