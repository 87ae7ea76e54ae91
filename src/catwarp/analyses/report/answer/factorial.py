"""What a formula's terms show, in a paragraph for each measure."""

import numpy as np

from catwarp.analyses.report.measures.factorial import FOUND, NO_SPREAD, TOO_FEW, Explained, Factorial, TermFinding
from catwarp.behaviour.anova import FTest
from catwarp.behaviour.intervals import MIN_FOR_A_VERDICT
from catwarp.formulas.formula import term_in_words, term_name
from catwarp.formulas.smallest_effect import NOT_RULED_OUT, RULED_OUT
from catwarp.wording import coefficient, counted, joined, p_statement, significant

MAX_TERMS_TOLD = 8


def factorial_answer(factorial: Factorial) -> list[str]:
    """Unless they were asked for, only the first measure is told. The designs decide which, and the results do not."""
    told = factorial.explained if factorial.was_asked_for else factorial.explained[:1]
    paragraphs = [" ".join(sentences_on(each)) for each in told]
    if others := [each.measure.words for each in factorial.explained[len(told) :]]:
        paragraphs[-1] += f" The page has the same analysis of {joined(others)}."
    if skipped := factorial.skipped_participants:
        paragraphs[-1] += f" The formula leaves out {counted(len(skipped), 'participant')} for lack of a variable."
    return paragraphs


def sentences_on(explained: Explained) -> list[str]:
    terms = explained.terms
    sentences = [f"The formula explains {explained.measure.words} for {counted(explained.n_people, 'participant')}."]
    if all(each.verdict == NO_SPREAD for each in terms):
        return [*sentences, "Nothing can be tested, because they do not differ within a cell."]
    judged = [each for each in terms if each.verdict not in (TOO_FEW, NO_SPREAD)]
    sentences += [_on_a_term(each, explained) for each in judged[:MAX_TERMS_TOLD]]
    if len(judged) > MAX_TERMS_TOLD:
        sentences.append("The page has the other terms.")
    if few := [term_name(each.term) for each in terms if each.verdict == TOO_FEW]:
        sentences.append(f"With fewer than {MIN_FOR_A_VERDICT} in a cell, there are too few to judge {joined(few)}.")
    if flat := [term_name(each.term) for each in terms if each.verdict == NO_SPREAD]:
        sentences.append(f"People do not differ enough for a test of {joined(flat)}.")
    return sentences + _on_the_smallest_effect(explained) + on_the_criterion(explained)


def f_statement(test: FTest) -> str:
    return f"F({round(test.df1, 1):g}, {round(test.df2, 1):g}) = {test.f:,.2f}"


def _on_a_term(finding: TermFinding, explained: Explained) -> str:
    verdict = "is more than chance would explain" if finding.verdict == FOUND else "could be chance"
    test = finding.test
    statistics = f"{f_statement(test)}, {p_statement(test.p)}, partial η² = {coefficient(finding.partial_eta_squared)}"
    return f"T{term_in_words(finding.term)[1:]} {verdict}, {statistics}{_size(finding, explained)}."


def _size(finding: TermFinding, explained: Explained) -> str:
    measure, predictors, term = explained.measure, explained.predictors, finding.term
    if len(finding.coefficients) > 1:
        if len(term) > 1:
            return ""
        lowest, *_, highest = sorted(finding.means, key=lambda cell: finding.means[cell].mean)
        gap = finding.means[highest].mean - finding.means[lowest].mean
        return f": “{highest}” is highest, {measure.amount(gap)} {measure.unit} above “{lowest}”"
    (own,) = finding.coefficients
    value, low, high = (measure.amount(own.standard_step * each) for each in own.estimate)
    steps = [
        f"from “{predictors.levels[str(variable)][0]}” to “{level}”"
        if level is not None
        else f"for each standard deviation of {variable} ({significant(predictors.covariates[str(variable)]['std'])})"
        for variable, level in zip(term, own.coefficient.levels, strict=True)
    ]
    size = f"{value} {measure.unit} (95% interval {low} to {high})"
    if len(term) == 1:
        return f": the change {steps[0]} is {size}"
    return f": the change {steps[0]} itself changes by {size} {joined(steps[1:])}"


def _on_the_smallest_effect(explained: Explained) -> list[str]:
    if not explained.smallest:
        return []
    effect = (
        f"an effect of {(100 if explained.measure.is_share else 1) * explained.smallest:g} {explained.measure.unit}"
    )
    sentences = []
    for verdict, verb in (RULED_OUT, "rule out"), (NOT_RULED_OUT, "do not rule out"):
        if names := [term_name(each.term) for each in explained.terms if each.smallest_effect == verdict]:
            sentences.append(f"The data {verb} {effect} or more for {joined(names)}.")
    return sentences


def on_the_criterion(explained: Explained) -> list[str]:
    if not explained.n_missed_criterion:
        return []
    sentences = [
        f"The {counted(explained.n_missed_criterion, 'participant')} who missed a criterion counted with all the blocks"
        " that they were allowed, which is fewer than they would have needed."
    ]
    if np.isfinite(explained.limit):
        sentences.append(f"The designs' limits differ, so nobody's blocks were counted beyond {explained.limit:g}.")
    return sentences
