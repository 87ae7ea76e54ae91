"""What an inference found about its formula, in sentences. A single factor is told as differences in medians."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from catwarp.analyses.infer.estimates import AT_PRIOR
from catwarp.analyses.infer.group_inference import GroupInference
from catwarp.analyses.infer.model_shares import CLEARLY_COMMONEST
from catwarp.analyses.infer.terms import LOG_RATIO, for_reading
from catwarp.analyses.infer.verdicts import CONFOUNDED, UNCLEAR
from catwarp.formulas.predictors import Predictors
from catwarp.formulas.smallest_effect import RULED_OUT
from catwarp.wording import counted, joined, significant

MAX_EFFECTS = 6


def effects_answer(result: GroupInference, by_share: pd.DataFrame) -> Iterator[str]:
    """Describe the effects: only those of the winning model, if there is one."""
    question = result.question
    name, sentence = (
        ("contrasts", _contrast) if question.is_one_factor else ("terms", partial(_term, question.predictors))
    )
    asked, others = (result.worth_showing(getattr(result, each)) for each in (name, f"other_{name}"))
    if asked.empty:
        return
    has_a_winner = by_share["exceedance"].iloc[0] >= CLEARLY_COMMONEST
    models = by_share["model"][:1] if has_a_winner else by_share["model"]

    def first_of(table: pd.DataFrame) -> pd.DataFrame:
        return pd.concat(table[table["model"] == model] for model in models).head(MAX_EFFECTS)

    shown = first_of(asked.sort_values("verdict", key=lambda verdict: verdict == UNCLEAR, kind="stable"))
    yield from (sentence(row, 95) for row in shown.itertuples())
    if len(shown) < len(asked):
        yield f"{name}.csv has {len(asked) - len(shown)} more."
    terms = result.worth_showing(result.terms)
    yield from _equivalence(terms[terms["model"].isin(models) & (terms["equivalence"] != "")], question.predictors)
    is_clear = ((others["low"] > 0) | (others["high"] < 0)) & (others["verdict"] != AT_PRIOR)
    unasked = first_of(others[is_clear])
    for row in unasked.itertuples():
        if row.verdict != CONFOUNDED:
            yield f"You did not ask about {row.parameter}, but it differs."
        yield sentence(row, 99)
    if not (shown["verdict"] == CONFOUNDED).any():
        in_doubt = others[~is_clear & (others["verdict"] == CONFOUNDED)]
        clearest_first = in_doubt.sort_values("p_higher", key=lambda p: np.minimum(p, 1 - p), kind="stable")
        clearest = first_of(clearest_first).head(1)
        yield from (sentence(row, 99) for row in clearest.itertuples())
        unasked = pd.concat([unasked, clearest])
    if CONFOUNDED in {*shown["verdict"], *unasked["verdict"]}:
        yield "If your theory holds one of those parameters constant, fix it with -p NAME=VALUE."
    if len(by_share) > 1:
        yield f"Each {name.removesuffix('s')} assumes that everyone follows its model."


def _contrast(row: Any, level: int) -> str:
    what = f"{row.parameter} of {row.model}"
    paired = f", paired for {counted(row.paired, 'participant')}" if row.paired else ""
    size = (
        f"the difference in medians is {significant(row.difference)} ({level}% interval {interval_text(row)}{paired})"
    )
    if row.verdict == AT_PRIOR:
        return f"The data leave {what} at its prior, so they do not say how {row.condition} differs from {row.against}."
    if row.verdict == CONFOUNDED:
        rivals = joined([row.parameter, *row.confounded_with.split(", ")], conjunction="or")
        return (
            f"The conditions {row.condition} and {row.against} differ, but the data cannot say in which parameter of"
            f" {row.model}: it may be {rivals}. {_by_itself(row)} {size}."
        )
    if row.verdict == UNCLEAR:
        return f"There is no clear difference in {what} between {row.condition} and {row.against}: {size}."
    return f"In {row.condition}, {what} is {row.verdict} than in {row.against}: {size}."


def _by_itself(row: Any) -> str:
    is_clear = row.low > 0 or row.high < 0
    return f"For {row.parameter}," if is_clear else f"For {row.parameter} by itself, there is no clear effect:"


def interval_text(row: Any) -> str:
    return f"{significant(row.low)} to {significant(row.high)}"


def _term(predictors: Predictors, row: Any, level: int) -> str:
    what, coefficient = f"{row.parameter} of {row.model}", predictors.named(row.term)
    first, *others = predictors.in_words(coefficient)
    noun = "ratio" if row.unit == LOG_RATIO else "difference"
    estimate, low, high = map(significant, for_reading(row))
    covariates = [str(each) for each in coefficient.term if str(each) not in predictors.levels]
    steps = [f"{name} ({significant(predictors.covariates[name]['std'])})" for name in covariates]
    size = f"the {noun} of {noun}s" if others else f"the {noun}"
    size += f" for a standard deviation of {joined(steps)}" if steps else ""
    size += f" is {estimate} ({level}% interval {low} to {high})"
    effect = _effect(predictors, row.term)
    if row.verdict == AT_PRIOR:
        return f"The data leave {what} at its prior, so they say nothing of the {effect}."
    if row.verdict == CONFOUNDED:
        rivals = joined([row.parameter, *row.confounded_with.split(", ")], conjunction="or")
        return (
            f"The {effect} lies in some parameter of {row.model}, but the data cannot say in which: it may be {rivals}."
            f" {_by_itself(row)} {size}."
        )
    if row.verdict == UNCLEAR:
        return f"In {what}, there is no clear {effect}: {size}."
    if others:
        return f"In {what}, there is an {effect}: {size}."
    if covariates:
        return f"With a higher {first}, {what} is {row.verdict}: {size}."
    (factor,), (own,) = coefficient
    against = predictors.levels[str(factor)][0]
    return f"With {factor} {own}, {what} is {row.verdict} than with {factor} {against}: {size}."


def _effect(predictors: Predictors, name: str) -> str:
    """Such as "effect of span", or "interaction of order (b against a) with span"."""
    first, *others = predictors.in_words(predictors.named(name))
    return f"interaction of {first} with {joined(others)}" if others else f"effect of {first}"


def _equivalence(terms: pd.DataFrame, predictors: Predictors) -> Iterator[str]:
    for (model, parameter), own in terms.groupby(["model", "parameter"], sort=False):
        least, unit = own[["smallest_effect", "unit"]].iloc[0]
        size = f"a ratio of {significant(np.exp(least))}" if unit == LOG_RATIO else f"a difference of {least:g}"
        for is_ruled_out, alike in own.groupby(own["equivalence"] == RULED_OUT):
            effects = joined((f"the {_effect(predictors, name)}" for name in alike["term"]), MAX_EFFECTS)
            yield (
                f"In {parameter} of {model}, the data {'rule' if is_ruled_out else 'do not rule'} out {size} or more,"
                f" in {'either' if is_ruled_out else 'one or the other'} direction, for {effects}."
            )
