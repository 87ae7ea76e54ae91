"""Which model wins, by how much, and which fits are in doubt."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from catwarp.analysis.groups import GroupInfo
from catwarp.analysis.statistics import critical_t
from catwarp.answers.adequacy import with_adequacy
from catwarp.data.sequences.sequence import Person, is_simulated
from catwarp.fitting.aggregate_fits import AggregateFits
from catwarp.fitting.fit_table import AT_BOUND, POOL, ModelComparison, doubts, parameter_columns
from catwarp.fitting.free_parameters import ModelRanges
from catwarp.fitting.trial_fits import TrialFits
from catwarp.plumbing.wording import counted, joined, points, significant

CLEAR_LEAD = 4  # in AIC. A search on a rugged likelihood can miss its peak by as much
TIE = 0.05  # a smaller lead would be printed as 0.0
MAX_NAMED = 4


class Lead(NamedTuple):
    """In summed AIC, with the half-width of its 95% interval over participants. Without several, that is 0."""

    size: float
    margin: float

    @property
    def is_clear(self) -> bool:
        return self.size >= CLEAR_LEAD and self.size > self.margin


def participants_in(groups: Iterable[GroupInfo]) -> str:
    """Such as "20 participants and 5 simulated participants"."""
    people: dict[str, set[Person]] = defaultdict(set)
    for group in groups:
        people["simulated participant" if is_simulated(group.source) else "participant"].update(group.people)
    return joined(counted(len(own), noun) for noun, own in people.items())


def trial_fits_answer(result: TrialFits) -> list[str]:
    comparison = result.comparison
    groups = [group.info for group in result.groups]
    who = participants_in(groups)
    n_people = len({person for group in groups for person in group.people})
    if n_people > 1:
        if not comparison.is_pooled:
            who = f"each of {who}"
        elif len({group.source for group in groups}) == 1:
            who = f"{who} together"
        else:
            who = f"{who}, with one fit for each source"
    if not comparison.is_pooled and sum(group.size for group in groups) > n_people:
        who += ", separately in each of their conditions"
    if len(result.free) > 1:
        sentences = [*_ranking(comparison), f"The models were fitted to {who}."]
    else:
        sentences = _one_model(comparison.fits, result.free[0], who) + _against_guessing(comparison)
    paragraphs = [" ".join([*sentences, *_not_fitted(comparison.fits)]), _doubtful_fits(comparison.fits)]
    if comparison.table.empty:
        return paragraphs
    return with_adequacy(paragraphs, result.adequacy, comparison.table.set_index("model")["aic"].idxmin())


def _not_fitted(fits: pd.DataFrame) -> list[str]:
    idle = fits[fits["no_effect"].fillna("") != ""].groupby(["model", "no_effect"], sort=False).size()
    n_fits = fits["model"].value_counts()
    named = [
        f"{names} of {model}" + (f" in {count} of {n_fits[model]} fits" if count < n_fits[model] else "")
        for (model, names), count in idle.items()
    ]
    if not named:
        return []
    return [
        f"The data cannot show these parameters, so they were neither fitted nor counted: {'; '.join(named)}. "
        "Other values may stand in for them."
    ]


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
    return [" ".join([*sentences, *_not_fitted(result.fits)]), _doubtful_fits(result.fits)]


def comparison_answer(comparison: ModelComparison) -> list[str]:
    return [" ".join(_ranking(comparison)), _doubtful_fits(comparison.fits)]


def _one_model(fits: pd.DataFrame, free: ModelRanges, who: str) -> list[str]:
    sentences = [f"The model {free.model} was fitted to {who}."]
    idle = fits["no_effect"].fillna("").str.split(", ")
    fitted = [name for name in free.bounds if not all(name in own for own in idle)]
    values = [f"{name} = {significant(fits[name].median())}" for name in parameter_columns(fits, fitted)]
    if values:
        sentences.append(f"The {'median ' if len(fits) > 1 else ''}fit has {joined(values, at_most=8)}.")
    return sentences


def _lead(comparison: ModelComparison, model: str, rivals_aic: pd.Series) -> Lead:
    leads = rivals_aic - comparison.aic[model]
    if not comparison.is_by_participant:
        return Lead(leads.sum(), margin=0)
    return Lead(leads.sum(), critical_t(len(leads) - 1) * leads.std() * np.sqrt(len(leads)))


def _against_guessing(comparison: ModelComparison) -> list[str]:
    """Of one model."""
    if comparison.guessing_aic is None or comparison.aic.empty:
        return []
    model = comparison.aic.columns[0]
    if _beats_guessing(comparison, model, comparison.guessing_aic):
        lead = _lead(comparison, model, comparison.guessing_aic)
        return [f"It does better than guessing blindly, by {lead.size:,.1f} in AIC."]
    return ["By AIC, it is not clearly better than guessing blindly."]


def _beats_guessing(comparison: ModelComparison, model: str, guessing_aic: pd.Series) -> bool:
    """A few people leave the interval over people wide, even when the lead is clear for each of them."""
    return _lead(comparison, model, guessing_aic).is_clear or (guessing_aic - comparison.aic[model]).min() >= CLEAR_LEAD


def _ranking(comparison: ModelComparison) -> list[str]:
    table = comparison.table.set_index("model")
    if table.empty:
        return ["The models cannot be compared, because there is nobody to whom all of them could be fitted."]
    best, *rivals = table["aic"].sort_values(kind="stable").index
    if not rivals:
        return [f"Only {best} was fitted.", *_against_guessing(comparison)]
    leads = {rival: _lead(comparison, best, comparison.aic[rival]) for rival in rivals}
    tied = [rival for rival, lead in leads.items() if lead.size < TIE]
    close = [rival for rival, lead in leads.items() if not lead.is_clear]
    if tied:
        sentences = [f"The models {joined([best, *tied])} fit equally well, with the lowest AIC."]
    elif close:
        sentences = [f"No model is a clear winner: {best} is ahead, but not clearly ahead of {joined(close)}."]
    else:
        sentences = [f"The model {best} fits best."]
    if not tied:
        sentences.append(_size_of_lead(comparison, best, rivals[0], leads[rivals[0]]))
    sentences.append(_other_criterion("BIC", table["bic"], best, unit=""))
    if "cv_log_likelihood" in table:
        sentences.append(_other_criterion("Cross-validation", -table["cv_log_likelihood"], best, " in log-likelihood"))
    if comparison.guessing_aic is not None and not _beats_guessing(comparison, best, comparison.guessing_aic):
        sentences.insert(
            0, "Even the best model is not clearly better than guessing blindly, so their order says little."
        )
    return sentences


def _size_of_lead(comparison: ModelComparison, best: str, second: str, lead: Lead) -> str:
    if not comparison.is_by_participant:
        return f"The AIC of {best} is {lead.size:,.1f} lower than that of {second}, the next best."
    times_best = comparison.table.set_index("model")["best_by_aic"][best]
    return (
        f"The summed AIC of {best} is {lead.size:,.1f} lower than that of {second}, the next best (95% interval"
        f" {lead.size - lead.margin:z,.1f} to {lead.size + lead.margin:z,.1f}), and it is the best model for"
        f" {round(times_best, 1):g} of {len(comparison.aic):,} participants."
    )


def _other_criterion(name: str, losses: pd.Series, best_by_aic: str, unit: str) -> str:
    others = losses.drop(best_by_aic)
    lead = others.min() - losses[best_by_aic]
    if lead >= TIE:
        return f"{name} agrees, with a lead of {lead:,.1f}{unit} for {best_by_aic}."
    if lead <= -TIE:
        return f"{name} disagrees with AIC, and puts {others.idxmin()} ahead of {best_by_aic} by {-lead:,.1f}{unit}."
    return f"{name} does not separate {best_by_aic} from {others.idxmin()}."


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
        return "No fit is doubtful: none failed to converge, and none ended at a bound."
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
        at_bound = Counter(" ".join(fits["at_bound"].dropna()).split())
        names = joined([name for name, _ in at_bound.most_common()], MAX_NAMED)
        sentences.append(
            f"A value at a bound ({names}) is the limit of the search, so do not report it as an estimate."
        )
    return " ".join(sentences)


def _whose(doubtful: pd.DataFrame, fits: pd.DataFrame) -> str:
    if fits["model"].is_unique or fits["participant"].eq(POOL).all():
        return joined(doubtful["model"].unique())
    participants: dict[str, Sequence[str]] = doubtful.groupby("model", sort=False)["participant"].unique().to_dict()
    return "; ".join(
        f"{model} for participant{'s' if len(own) > 1 else ''} {joined(own, MAX_NAMED)}"
        for model, own in participants.items()
    )
