"""Which model wins, by how much, and which fits are in doubt."""

from collections.abc import Sequence
from typing import Any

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
    margin, is_clear = _lead_by_aic(comparison, best, second)
    if comparison.guessing_aic - table["aic"][best] < CLEAR_LEAD:
        verdict = f"No model is clearly better than guessing blindly, so it says little that {best} is ahead."
    elif is_clear:
        verdict = f"The model {best} fits best."
    else:
        verdict = f"No model is a clear winner, although {best} is ahead."
    sentences = [verdict, margin, _other_criterion("BIC", table["bic"], best, unit="")]
    if "cv_log_likelihood" in table:
        sentences.append(_other_criterion("Cross-validation", -table["cv_log_likelihood"], best, " in log-likelihood"))
    return sentences


def _lead_by_aic(comparison: ModelComparison, best: str, second: str) -> tuple[str, bool]:
    """As a sentence, and whether it is clear. A summed lead must also be large beside the participants' differences."""
    leads = comparison.aic[second] - comparison.aic[best]
    lead = leads.sum()
    if not comparison.is_by_participant:
        return f"Its AIC is {lead:,.1f} lower than that of {second}, the next best.", lead >= CLEAR_LEAD
    margin = stats.t.ppf(0.975, len(leads) - 1) * leads.std() * np.sqrt(len(leads))
    times_best = comparison.table.set_index("model")["best_by_aic"][best]
    sentence = (
        f"Its summed AIC is {lead:,.1f} lower than that of {second}, the next best (95% interval {lead - margin:z,.1f}"
        f" to {lead + margin:z,.1f}), and it is the best model for {round(times_best, 1):g} of {len(leads):,}"
        " participants."
    )
    return sentence, lead >= CLEAR_LEAD and lead > margin


def _other_criterion(name: str, losses: pd.Series, best_by_aic: str, unit: str) -> str:
    best, second = losses.sort_values(kind="stable").index[:2]
    if best == best_by_aic:
        return f"{name} agrees, with a lead of {losses[second] - losses[best]:,.1f}{unit}."
    lead = losses[best_by_aic] - losses[best]
    return f"{name} disagrees with AIC, and puts {best} ahead of {best_by_aic} by {lead:,.1f}{unit}."


def _closest_curves(fits: pd.DataFrame) -> list[str]:
    best, *others = fits.sort_values("sse", kind="stable").itertuples()
    if not others:
        return [f"The fit typically misses the curves by {_miss(best)}."]
    return [
        f"The model {best.model} comes closest. It typically misses the curves by {_miss(best)}, and {others[0].model}"
        f" by {_miss(others[0])}. This measure makes no allowance for a model's number of parameters."
    ]


def _miss(fit: Any) -> str:
    return f"{points(np.sqrt(fit.sse / fit.n_points))} (summed squared error {significant(fit.sse)})"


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
    return "; ".join(
        f"{model} for participant{'s' if len(own) > 1 else ''} {joined(own, MAX_NAMED)}"
        for model, own in participants.items()
    )
