"""What an inference found. Whether it can be trusted comes first."""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np
import pandas as pd

from catwarp.analyses.infer.effects_answer import effects_answer, interval_text
from catwarp.analyses.infer.estimates import AT_BOUND, AT_PRIOR, PARTLY_INFORMED
from catwarp.analyses.infer.group_inference import GroupInference
from catwarp.analyses.infer.model_shares import CLEARLY_COMMONEST
from catwarp.estimation.fits.table import WHO
from catwarp.pages.sections.adequacy_answer import with_adequacy
from catwarp.pages.sections.groups import participants_in
from catwarp.wording import coefficient, counted, in_natural_order, joined, percent, significant

MAX_MODELS_DESCRIBED = 3
# In log evidence over guessing: the responses are then 3 and 20 times as probable under the model.
CLEAR_LEAD_OF_A_PERSON = np.log(3)
CLEAR_LEAD_OF_A_GROUP = np.log(20)


def inference_answer(result: GroupInference) -> list[str]:
    by_share = result.models.sort_values("share", ascending=False, kind="stable")
    findings = [
        _models(by_share),
        effects_answer(result, by_share),
        *(_population(result, model) for model in by_share["model"][:MAX_MODELS_DESCRIBED]),
    ]
    leads = result.people_models.set_index([*WHO, "model"])["log_evidence_over_guessing"]
    may_be_guessing = leads.groupby(WHO, sort=False).max() < CLEAR_LEAD_OF_A_PERSON
    (first, *rivals) = by_share["model"]
    none_predicts = "no model predicts" if rivals else f"the model {first} does not predict"
    guessers = _guessers(may_be_guessing, none_predicts)
    imitation = "favour whichever model can best imitate guessing" if rivals else "show only how it imitates guessing"
    if leads.groupby("model").sum().max() < CLEAR_LEAD_OF_A_GROUP:
        all_may_be_guessing = (
            f"{none_predicts[0].upper()}{none_predicts[1:]} these responses clearly better than blind guessing. So the"
            f" tables do not say how these participants learn, and they {imitation}."
        )
        body = [[all_may_be_guessing], _how(result)]
    elif may_be_guessing.mean() >= 0.5:
        body = [[*guessers, f"So what follows may {imitation}."], *findings, _how(result)]
    else:
        body = [*findings, [*_how(result), *guessers]]
    paragraphs = with_adequacy(_as_paragraphs(body), result.adequacy, by_share["model"].iloc[0])
    return _as_paragraphs([_failed_diagnostics(result)]) + paragraphs


def _as_paragraphs(paragraphs: Iterable[Iterable[str]]) -> list[str]:
    return [text for sentences in paragraphs if (text := " ".join(sentences))]


def _failed_diagnostics(result: GroupInference) -> Iterator[str]:
    for model, reasons in result.untrusted.items():
        yield f"Do not trust this run's results for {model}, because {joined(reasons)}."
    if not result.shares.is_trusted:
        r_hat = result.shares.r_hat.max()
        yield f"Do not trust the models' shares, because their chains have not settled (R-hat up to {r_hat:.2f})."
    elif result.untrusted and len(result.models) > 1:
        yield "That puts the models' shares in doubt too."
    if result.untrusted or not result.shares.is_trusted:
        yield (
            "It went on to its limit, and the data do not pin so many parameters down. Fix some with -p, or narrow them"
            " with --bounds."
        )


def _guessers(may_be_guessing: pd.Series, none_predicts: str) -> list[str]:
    names = in_natural_order(may_be_guessing.index[may_be_guessing].get_level_values("participant"))
    if not names:
        return []
    who = f"{len(names)} of {counted(len(may_be_guessing), 'participant')}"
    ids = f"{'ID' if len(names) == 1 else 'IDs'} {joined(names, 4)}"
    return [f"For {who}, {none_predicts} clearly better than blind guessing ({ids}; see people_models.csv)."]


def _models(by_share: pd.DataFrame) -> Iterator[str]:
    if len(by_share) == 1:
        return
    best = by_share.iloc[0]
    exceedance = f"protected exceedance probability {_probability(best['exceedance'])}"
    if best["exceedance"] >= CLEARLY_COMMONEST:
        yield f"The model {best['model']} is the commonest ({exceedance})."
    else:
        yield f"No model is clearly the commonest: {best['model']} leads, with a {exceedance}."
    shares = [
        f"{percent(row.share)} for {row.model} ({percent(row.low)} to {percent(row.high)})"
        for row in by_share.itertuples()
    ]
    yield f"The estimated shares of the population, with their 95% intervals, are {joined(shares, 4)}."


def _probability(p: float) -> str:
    """Round down, so that a probability which falls short of .95 is not printed as .95."""
    return "above .99" if p > 0.99 else f"of {coefficient(np.floor(100 * p) / 100)}"


def _population(result: GroupInference, model: str) -> Iterator[str]:
    own = result.worth_showing(result.population[result.population["model"] == model])
    set_up = next(each for each in result.set_ups if each.model.name == model)
    is_a_share = ~own["parameter"].isin(set_up.priors)
    own = pd.concat([own[~is_a_share], own[is_a_share]])  # there may be so many shares that they would fill the list
    names = own["parameter"] + own["condition"].map(lambda condition: f" in {condition}" if condition else "")
    at_prior = own["verdict"] == AT_PRIOR
    rows = zip(names[~at_prior], own[~at_prior].itertuples(), strict=True)
    if medians := [f"{name} = {significant(row.median)} ({interval_text(row)})" for name, row in rows]:
        yield f"If everyone follows {model}, the population's medians and their 95% intervals are {joined(medians, 8)}."
    if at_prior.any():
        yield f"The data leave {joined(names[at_prior], 8)} of {model} at the prior, which is no estimate to report."
    if (partly := own["verdict"] == PARTLY_INFORMED).any():
        yield f"The data only partly inform {joined(names[partly], 8)}, so the prior still counts for much there."
    if set_up.dropped:
        yield f"The data cannot show {joined(set_up.dropped)} of {model}, which stayed at the default."
    yield from stand_ins_text(set_up.stand_ins)
    if (at_bound := own["verdict"] == AT_BOUND).any():
        yield f"A bound holds back {joined(names[at_bound], 8)}, so all estimates for {model} may depend on --bounds."
    if not result.predictive_checks.empty:
        yield from _misses(result.predictive_checks[result.predictive_checks["model"] == model], model)


def stand_ins_text(stand_ins: Mapping[str, list[str]]) -> Iterator[str]:
    for others in dict.fromkeys(tuple(others) for others in stand_ins.values() if others):
        names = [name for name, own in stand_ins.items() if tuple(own) == others]
        yield (
            f"These data cannot tell {joined(names, conjunction='or')} from {joined(others, conjunction='or')}, so"
            f" {'its estimate stands' if len(names) == 1 else 'their estimates stand'} in for {joined(others)} too."
        )


def _misses(checks: pd.DataFrame, model: str) -> Iterator[str]:
    missed = checks[~checks["within"]]
    if missed.empty:
        return
    outside = np.maximum(missed["low"] - missed["observed"], missed["observed"] - missed["high"])
    worst = missed.loc[outside.idxmax()]
    where = f" in {worst['condition']}" if checks["condition"].nunique() > 1 else ""
    observed, low, high = (f"{100 * worst[name]:z.1f}" for name in ("observed", "low", "high"))
    yield (
        f"The fitted {model} misses {len(missed)} of {counted(len(checks), 'predictive check')}, where a true model"
        f" would miss 1 in 20. The largest miss is for {worst['measure']}{where}: its {worst['statistic']} is"
        f" {observed} percentage points, where the model expects {low} to {high}."
    )


def _how(result: GroupInference) -> Iterator[str]:
    groups = [group.info for group in result.groups]
    yield f"These are hierarchical Bayesian estimates from {participants_in(groups)}."
    conditions = dict.fromkeys(group.condition for group in groups)
    if len(conditions) > 1 and not result.question.formulas:
        yield f"The conditions {joined(conditions, 4)} count as one population. To compare them, add --by-condition."
    for set_up in result.set_ups:
        if set_up.is_random:
            model = set_up.model.name
            error = result.people_models.loc[result.people_models["model"] == model, "mc_error"].max()
            yield (
                f"The likelihood of {model} is averaged over its hidden random state, with up to"
                f" {set_up.most_particles} particles. The Monte Carlo error of a participant's log evidence is at most"
                f" {error:.2f}, and the column mc_error gives that of each estimate."
            )
