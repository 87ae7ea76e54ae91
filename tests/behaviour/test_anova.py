"""The tests of a formula's terms, against R and SciPy. All values are made up."""

import numpy as np
import pandas as pd
import pytest
from helpers import REFERENCE
from scipy import stats

from catwarp.analyses.report.measures.differences import aligned, difference
from catwarp.behaviour.anova import Anova, Layout, contrasts_of
from catwarp.behaviour.intervals import UNBOUNDED
from catwarp.formulas.formula import parse_formulas, term_name
from catwarp.formulas.predictors import checked_predictors

MADE_UP = pd.read_csv(REFERENCE / "anova" / "made_up.csv")
FROM_R = pd.read_csv(REFERENCE / "anova" / "expected.csv").set_index(["case", "quantity", "term"])["value"].sort_index()


def analysed(right_side, rows):
    """The fit, and the contrasts of each term and of each coefficient."""
    terms = parse_formulas(f"y ~ {right_side}")[0].terms
    predictors = checked_predictors(terms, rows.astype(dict.fromkeys(rows.select_dtypes("str"), "category")))
    anova = Anova(rows["y"].to_numpy(float), Layout.of(predictors, list(rows["id"])))
    names = [each.name for each in predictors.coefficients]
    contrasts = dict(zip(names, np.eye(len(names) + 1)[1:, None], strict=True))
    return anova, contrasts | {term_name(term): contrasts_of(term, predictors) for term in terms}


@pytest.mark.parametrize(
    ("case", "right_side", "rows"), [("between", "a * b", MADE_UP.query("w == 'w1'")), ("mixed", "a * w", MADE_UP)]
)
def test_a_balanced_design_has_the_f_and_the_effect_size_of_a_textbook(case, right_side, rows):
    anova, contrasts = analysed(right_side, rows)
    for term, f in FROM_R[case, "f"].items():
        assert anova.test(contrasts[term]).f == pytest.approx(f)
        assert anova.partial_eta_squared(contrasts[term]) == pytest.approx(FROM_R[case, "eta", term])


def test_repeated_measures_get_the_correction_of_huynh_and_feldt():
    anova, contrasts = analysed("w", MADE_UP)
    test = anova.test(contrasts["w"])
    assert [test.f, test.df1, test.p] == pytest.approx([FROM_R["within", each, "w"] for each in ("f", "df1", "p")])
    assert test.df1 < 2.9


def test_a_covariate_gets_the_robust_error_or_else_the_pooled_one():
    anova, contrasts = analysed("b + w + span", MADE_UP)
    for name, estimate in FROM_R["covariate", "estimate"].items():
        assert anova.estimate(contrasts[name][0]).mean == pytest.approx(estimate)
    for term in "b", "span":
        smaller = min(abs(FROM_R["covariate", kind, term]) for kind in ("robust t", "pooled t"))
        assert anova.test(contrasts[term]).f == pytest.approx(smaller**2)


def test_with_missing_rows_the_estimates_are_those_of_a_mixed_model():
    anova, contrasts = analysed("b + w + span", MADE_UP.query("is_kept == 1"))
    for name, estimate in FROM_R["missing", "estimate"].items():
        assert anova.estimate(contrasts[name][0]).mean == pytest.approx(estimate, abs=1e-4)
    for name, t in FROM_R["missing", "robust t"].drop("span").items():  # whose pooled error is the larger
        assert anova.test(contrasts[name]).f == pytest.approx(t**2, rel=0.005)


def test_two_groups_and_two_paired_conditions_get_what_the_report_says_of_any_two():
    random = np.random.default_rng(0)
    for _ in range(20):
        sizes, is_paired = random.integers(2, 15, 2), random.random() < 0.3
        ids = [range(sizes[0])] * 2 if is_paired else [range(sizes[0]), range(20, 20 + sizes[1])]
        values = [random.normal(0, random.uniform(0.2, 3), len(own)) for own in ids]
        rows = pd.concat(pd.DataFrame({"id": ids[place], "y": values[place], "a": "ab"[place]}) for place in (0, 1))
        anova, contrasts = analysed("a", rows)
        estimate, p = difference(*aligned(ids, values)[::-1], UNBOUNDED, 1)
        assert anova.estimate(contrasts["a"][0]) == pytest.approx(estimate)
        assert anova.test(contrasts["a"]).p == pytest.approx(p)


def test_patients_in_two_conditions_are_paired_beside_controls_in_one():
    random = np.random.default_rng(1)
    off = random.normal(0, 5, 8)
    on = off + random.normal(1, 0.5, 8)
    columns = {"id": [*range(8), *range(20)], "a": ["a"] * 8 + ["b"] * 8 + ["control"] * 12}
    anova, contrasts = analysed("a", pd.DataFrame(columns | {"y": [*off, *on, *random.normal(0, 5, 12)]}))
    assert anova.estimate(contrasts["a[b]"][0])[1:] == pytest.approx(stats.ttest_rel(on, off).confidence_interval())
    assert anova.test(contrasts["a"]).p < 0.01


@pytest.mark.parametrize("rows", [MADE_UP, MADE_UP.query("is_kept == 1")])
def test_without_any_spread_there_is_no_test(rows):
    for values in 1, rows["b"] == "b1":
        anova, contrasts = analysed("b + w", rows.assign(y=values))
        assert np.isnan(anova.test(contrasts["b"]).p)
