"""The part of the page of `catwarp infer` that shows the formula's terms, and the contrasts between its cells."""

from contextlib import nullcontext
from functools import partial

import pandas as pd

from catwarp.analyses.infer import figures
from catwarp.analyses.infer.group_inference import GroupInference
from catwarp.analyses.infer.terms import LOG_RATIO, for_reading
from catwarp.formulas.predictors import Predictors
from catwarp.pages.page import Page
from catwarp.pages.tables import Column, intervals, numbers, text, whole
from catwarp.wording import coefficient, joined, significant

NOT_ASKED = "These were not asked about, so their intervals are wider: all of them hold together at 99%."


def show_effects(page: Page, result: GroupInference) -> None:
    models = {each.model.name: each.model for each in result.set_ups}
    terms, contrasts = result.worth_showing(result.terms), result.worth_showing(result.contrasts)
    is_one_factor = result.question.is_one_factor
    if is_one_factor and len(contrasts):
        caption = "Each dot is a difference between two conditions in the population's median, on its 95% interval."
        page.figure("contrasts", partial(figures.differences, contrasts, models), caption)
        _show_contrasts(page, result)
    if len(terms):
        caption = "Each dot is a term of the formula, on its 95% interval."
        if not is_one_factor or terms["smallest_effect"].notna().any():
            page.figure("terms", partial(figures.terms, terms, models), caption)
        with page.folded("The terms of the formula") if is_one_factor else nullcontext():
            _show_terms(page, terms, result)
    if len(contrasts) and not is_one_factor:
        with page.folded("The differences between cells"):
            _show_contrasts(page, result)


def _show_terms(page: Page, terms: pd.DataFrame, result: GroupInference) -> None:
    page.table("terms", _how_to_read(terms, result.question.predictors), *_term_columns(terms, "95% interval"))
    others = result.worth_showing(result.other_terms)
    if len(others) and not result.question.is_one_factor:
        with page.folded("The other parameters, which may have effects too"):
            page.table("other_terms", NOT_ASKED, *_term_columns(others, "99% interval"))


def _how_to_read(terms: pd.DataFrame, predictors: Predictors) -> str:
    sentences = ["Each term is about the typical person."]
    if firsts := [f"{levels[0]} for {name}" for name, levels in predictors.levels.items()]:
        sentences.append(f"A level in [brackets] is set against the first, which is {joined(firsts)}.")
    if steps := [f"{significant(std)} for {name}" for name, std in predictors.covariates.loc["std"].items()]:
        sentences.append(f"A covariate's effect is that of one standard deviation, which is {joined(steps)}.")
    if any(len(term) > 1 for term in predictors.terms):
        sentences.append(
            "An interaction says how one effect changes with the other variable, and a main effect is an average over"
            " that variable."
        )
    if (terms["unit"] == LOG_RATIO).any():
        sentences.append("A ratio of 1 is no effect, and one of 0.5 halves the parameter.")
    if len(terms) > terms.groupby(["model", "parameter"]).ngroups * len(predictors.terms):
        sentences.append("Where a term has several rows, their intervals are widened so that all hold together.")
    file = (
        "terms.csv has the logarithms of ratios" if (terms["unit"] == LOG_RATIO).any() else "terms.csv has differences"
    )
    return " ".join([*sentences, f"The file {file}{', for one unit of a covariate' if steps else ''}."])


def _term_columns(terms: pd.DataFrame, interval: str) -> tuple[list[Column], list[Column]]:
    estimates, lows, highs = zip(*map(for_reading, terms.itertuples()), strict=True)
    labels = [text(name.capitalize(), terms[name]) for name in ("model", "parameter", "term")]
    values = [
        text("Unit", terms["unit"].replace(LOG_RATIO, "ratio")),
        numbers("Estimate", estimates),
        intervals(lows, highs, heading=interval),
        numbers("Probability that it is higher", terms["p_higher"], as_probability),
        _verdicts(terms),
        text("Smallest effect of interest", terms["equivalence"]),
    ]
    return labels, values


def _show_contrasts(page: Page, result: GroupInference) -> None:
    contrasts, others = result.worth_showing(result.contrasts), result.worth_showing(result.other_contrasts)
    caption = "The first condition minus the second. An interval that includes 0 does not show that they are equal."
    if contrasts.duplicated(["model", "parameter"]).any():
        caption += " A parameter's intervals are widened, so that all of them hold together."
    page.table("contrasts", caption, *_contrast_columns(contrasts, "95% interval"))
    if len(others) and result.question.is_one_factor:
        with page.folded("The other parameters, which may differ too"):
            page.table("other_contrasts", NOT_ASKED, *_contrast_columns(others, "99% interval"))


def _contrast_columns(contrasts: pd.DataFrame, interval: str) -> tuple[list[Column], list[Column]]:
    labels = [text(name.capitalize(), contrasts[name]) for name in ("model", "parameter", "condition", "against")]
    values = [
        numbers("Difference", contrasts["difference"]),
        intervals(contrasts["low"], contrasts["high"], heading=interval),
        numbers("Probability that it is higher", contrasts["p_higher"], as_probability),
        numbers("Participants in both", contrasts["paired"].where(contrasts["paired"] > 0), whole),
        _verdicts(contrasts),
    ]
    return labels, values


def _verdicts(table: pd.DataFrame) -> Column:
    return text("Verdict", table["verdict"] + (" (" + table["confounded_with"] + ")").replace(" ()", ""))


def as_probability(p: float) -> str:
    """Write a probability, but never as 0 or 1, since draws cannot show that something is certain."""
    if p < 0.01:
        return "< .01"
    return "> .99" if p > 0.99 else coefficient(p)
