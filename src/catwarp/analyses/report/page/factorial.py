"""The parts of a report about a formula: a section for each measure, and a paragraph of the methods."""

import textwrap
from functools import partial

import numpy as np

from catwarp.analyses.report.answer.factorial import on_the_criterion, sentences_on
from catwarp.analyses.report.measures.factorial import Explained, Factorial, TermFinding
from catwarp.behaviour.anova import anova_text
from catwarp.behaviour.estimate import Estimate
from catwarp.behaviour.measures import Measure
from catwarp.formulas.formula import term_name
from catwarp.pages.charts.axes import axis_around
from catwarp.pages.charts.chart import Chart, Panel
from catwarp.pages.figures.colours import grey
from catwarp.pages.figures.comparisons import chart_of_rows, estimate_marks, rows_axis, upright
from catwarp.pages.figures.style import ACCENT, DASHED
from catwarp.pages.methods import Sentences
from catwarp.pages.page import Page
from catwarp.pages.tables import intervals, numbers, text, two_decimals
from catwarp.wording import coefficient, counted, joined, p_value

MAX_FIGURES_OF_MEANS = 4


def show_factorial(page: Page, factorial: Factorial) -> None:
    for place, explained in enumerate(factorial.explained):
        if place or not factorial.was_asked_for:  # otherwise its figure leads the page
            page.heading(f"What {explained.measure.words} depends on")
        if place and not factorial.was_asked_for:  # the answer has the others
            page.say(" ".join(sentences_on(explained)))
        _show_estimates(page, explained)
        _show_tests(page, explained)
        _show_means(page, explained)
    if factorial.skipped_participants:
        page.say(
            f"The formula leaves out {joined(factorial.skipped_participants)}. exclusions.csv says what each lacks."
        )


def _show_estimates(page: Page, explained: Explained) -> None:
    measure, predictors = explained.measure, explained.predictors
    rows = [own for each in explained.terms for own in each.coefficients]
    estimates = {own.coefficient.name: Estimate(*np.multiply(own.standard_step, own.estimate)) for own in rows}
    firsts = joined(f"{name} “{levels[0]}”" for name, levels in predictors.levels.items())
    meanings = [f"A level in brackets is set against the first: {firsts}."] if firsts else []
    if len(predictors.terms) > 1:
        meanings.append("An effect is an average over the other variables.")
    if any(len(term) > 1 for term in predictors.terms):
        meanings.append("An interaction is a difference between such differences.")
    if len(predictors.covariates.columns):
        meanings.append("A covariate's effect is for one standard deviation here, and for one unit in terms.csv.")
    draw = partial(_estimates_chart, estimates, measure, explained.smallest)
    page.figure(f"terms-{measure.name}", draw, " ".join([f"The estimates of {explained.formula}.", *meanings]))
    means, lows, highs = zip(*estimates.values(), strict=True)
    values = [
        numbers(f"Estimate ({measure.unit})", means, measure.amount),
        intervals(lows, highs, measure.amount),
        numbers("p", [own.p for own in rows], p_value),
        numbers("d", [own.d for own in rows], two_decimals),
        text("Smallest effect", [own.smallest_effect for own in rows]),
    ]
    caption = "The same in numbers. d is the estimate in standard deviations of what the formula leaves unexplained."
    page.table("terms", caption, [text("Coefficient", estimates)], values)


def _show_tests(page: Page, explained: Explained) -> None:
    terms = explained.terms
    values = [
        numbers("F", [each.test.f for each in terms], two_decimals),
        numbers("df", [each.test.df1 for each in terms], _degrees),
        numbers("df of the error", [each.test.df2 for each in terms], _degrees),
        numbers("p", [each.test.p for each in terms], p_value),
        numbers("Partial η²", [each.partial_eta_squared for each in terms], coefficient),
        text("Verdict", [each.verdict for each in terms]),
        text("Smallest effect", [each.smallest_effect for each in terms]),
    ]
    caption = "The test of each term as a whole. No p is corrected for the number of terms or of measures."
    page.table("anova", caption, [text("Term", [term_name(each.term) for each in terms])], values)


def _degrees(df: float) -> str:
    return f"{round(df, 1):g}"


def _show_means(page: Page, explained: Explained) -> None:
    with_means = [each for each in explained.terms if each.means]
    highest = [each for each in with_means if not any(set(each.term) < set(other.term) for other in with_means)]
    for each in highest[:MAX_FIGURES_OF_MEANS]:
        caption = f"The means that the formula estimates, by {joined(map(str, each.term))}. They are in term_means.csv."
        name = f"means-{explained.measure.name}-{term_name(each.term)}"
        page.figure(name, partial(_means_chart, each, explained.measure), caption)


def _estimates_chart(estimates: dict[str, Estimate], measure: Measure, smallest: float | None, width: float) -> Chart:
    factor = 100 if measure.is_share else 1
    names = [name.replace(":", ": ").replace("[", " [") for name in estimates]  # so that they can be wrapped
    y = rows_axis(names)
    ends = [-factor * smallest, factor * smallest] if smallest else []
    marks = [upright(0, y, grey(0.8), "no effect"), *estimate_marks(estimates, "estimate", factor)]
    marks += [upright(end, y, ACCENT, "smallest effect of interest", DASHED) for end in ends]
    label = textwrap.fill(f"effect on {measure.words} ({measure.unit})", 36)
    x = axis_around(0, ends, factor * np.array(list(estimates.values())), label=label)
    return chart_of_rows([Panel(x, y, marks)], names, width)


def _means_chart(finding: TermFinding, measure: Measure, width: float) -> Chart:
    factor, unit = (100, "%") if measure.is_share else (1, measure.unit)
    most = 1 if measure.is_share else np.inf
    means = {cell: Estimate(own.mean, *np.clip(own[1:], 0, most)) for cell, own in finding.means.items()}
    x = axis_around(factor * np.array(list(means.values())), label=textwrap.fill(f"{measure.words} ({unit})", 36))
    panel = Panel(x, rows_axis(list(means)), estimate_marks(means, "estimated mean", factor))
    return chart_of_rows([panel], list(means), width)


def factorial_text(factorial: Factorial) -> Sentences:
    explained = factorial.explained
    if not explained:
        return []
    models = "models" if len(explained) > 1 else "model"
    sentences = [f"We fitted the linear {models} {joined(str(each.formula) for each in explained)}."]
    sentences += anova_text(any(each.is_repeated for each in explained))
    sentences.append(
        "Effect sizes are partial η², and d in standard deviations of the residuals. We did not correct for the number"
        " of terms or of measures."
    )
    for each in explained:
        sentences += on_the_criterion(each)
        if each.lacking:
            who = counted(len(each.lacking), "participant")
            sentences.append(f"For {each.measure.words}, some or all values were missing from {who}.")
    if smallest := [f"{each.smallest:g} in {each.measure.words}" for each in explained if each.smallest]:
        sentences.append(
            f"Two one-sided tests at the 5% level (Schuirmann, 1987) said if the data ruled out {joined(smallest)},"
            " between every two levels of a factor, or for a standard deviation of a covariate."
        )
    if skipped := factorial.skipped_participants:
        sentences.append(f"The {models} left out {counted(len(skipped), 'participant')} for lack of a variable.")
    return sentences
