"""How often a term of `report --formula` is found where every cell has the same true mean. All values are made up.

python benchmarks/error_rates/of_formulas.py [STUDIES] [others]

With `others`, the tests that statsmodels has by itself are measured too, which is much slower.
"""

import sys
import warnings
from itertools import product

import numpy as np
import pandas as pd
import statsmodels.api as sm
from scipy import stats

from catwarp.behaviour.anova import Anova, Layout, contrasts_of
from catwarp.formulas.formula import parse_formulas, term_name
from catwarp.formulas.predictors import checked_predictors


def people(sizes, n_within=1, n_between=None):
    """Groups of these sizes, which are the levels of `a`, or the cells of `a` and `b`. Each has every level of `w`."""
    cells = list(product(*map(range, n_between or (len(sizes), 1))))
    rows = [
        {"id": f"{a}{b}-{number}", "a": a, "b": b, "w": w}
        for (a, b), size in zip(cells, sizes, strict=True)
        for number, w in product(range(size), range(n_within))
    ]
    return pd.DataFrame(rows)


def patients_and_controls():
    rows = people([8, 8], 2)
    return rows.assign(a=rows["a"] * (1 + rows["w"]))  # controls are twice in one condition


def own_level(rows, random):
    numbers, ids = pd.factorize(rows["id"])
    return random.normal(size=len(ids))[numbers]


def normal(rows, random):
    return own_level(rows, random) + random.normal(size=len(rows))


def first_group_varies_most(rows, random):
    return normal(rows, random) * np.where(rows["a"] == 0, 3, 1)


def last_group_varies_most(rows, random):
    return normal(rows, random) * np.where(rows["a"] == rows["a"].max(), 3, 1)


def own_slopes(rows, random):
    return normal(rows, random) + 2 * own_level(rows, random) * rows["w"]


def at_ceiling(rows, random):
    """The accuracy of 32 trials. One person in ten guesses."""
    guesses = own_level(rows, random) > 1.28
    return random.binomial(32, np.where(guesses, 0.5, stats.norm.cdf(2 + 0.4 * normal(rows, random)))) / 32


def blocks_to_criterion(rows, random):
    """A quarter never reach it."""
    return np.minimum(np.ceil(np.exp(2.1 + 0.7 * normal(rows, random))), 16)


def response_times(rows, random):
    return np.exp(0.4 * normal(rows, random))


def noisier_at_high_span(rows, random):
    return normal(rows, random) * np.exp(rows["span"] / 2)


CASES = [
    ("two groups of 6", people([6, 6]), "a", [normal, first_group_varies_most, at_ceiling, blocks_to_criterion]),
    ("groups of 6 and 12", people([6, 12]), "a", [first_group_varies_most, last_group_varies_most, at_ceiling]),
    ("four groups of 6 to 12", people([6, 8, 10, 12]), "a", [normal, first_group_varies_most, blocks_to_criterion]),
    ("2 × 2 of 6 to 12", people([6, 12, 9, 7], 1, (2, 2)), "a * b", [normal, first_group_varies_most, at_ceiling]),
    ("8 people in 6 conditions", people([8], 6), "w", [normal, own_slopes, at_ceiling, response_times]),
    ("6 and 12 people in 3 conditions", people([6, 12], 3), "a * w", [first_group_varies_most, own_slopes]),
    ("the same, a fifth missing", people([6, 12], 3).sample(frac=0.8, random_state=0), "a * w", [normal, own_slopes]),
    ("8 patients and 8 controls", patients_and_controls(), "a", [normal, first_group_varies_most]),
    ("two groups of 8 and a covariate", people([8, 8]), "a + span", [normal, noisier_at_high_span, at_ceiling]),
]


def others(values, layout, contrasts):
    """The p of statsmodels' own tests. Those that allow for people get the degrees of freedom of the people."""
    is_repeated = layout.people.max() + 1 < len(values)
    model = sm.OLS(values, layout.matrix)
    fits = {
        "ordinary": sm.MixedLM(values, layout.matrix, layout.people).fit() if is_repeated else model.fit(),
        "clustered": model.fit(cov_type="cluster", cov_kwds={"groups": layout.people}, use_t=True),
        "jackknife": model.fit(cov_type="cluster-crv3", cov_kwds={"groups": layout.people}, use_t=True),
    }
    padded = {name: np.pad(contrasts, [(0, 0), (0, len(fit.params) - len(contrasts.T))]) for name, fit in fits.items()}
    return {name: fit.wald_test(padded[name], scalar=True).pvalue for name, fit in fits.items()}


def false_alarms(rows, right_side, measure, n_studies, with_others):
    terms = parse_formulas(f"y ~ {right_side}")[0].terms
    random = np.random.default_rng(0)
    found, layout = [], None
    for _ in range(n_studies):
        if layout is None or "span" in right_side:
            rows = rows.assign(span=own_level(rows, random))
            table = rows.astype(dict.fromkeys("abw", str)).astype(dict.fromkeys("abw", "category"))
            predictors = checked_predictors(terms, table)
            layout = Layout.of(predictors, list(rows["id"]))
        values = np.asarray(measure(rows, random), float)
        anova = Anova(values, layout)
        for term in terms:
            contrasts = contrasts_of(term, predictors)
            p = {"report": anova.test(contrasts).p} | (others(values, layout, contrasts) if with_others else {})
            found.append({"term": term_name(term)} | {name: each <= 0.05 for name, each in p.items()})
    return pd.DataFrame(found).groupby("term", sort=False).mean()


def main():
    n_studies = int(sys.argv[1]) if len(sys.argv) > 1 else 4000
    warnings.simplefilter("ignore")  # statsmodels' own searches often do not converge
    for name, rows, right_side, measures in CASES:
        for measure in measures:
            rates = false_alarms(rows, right_side, measure, n_studies, "others" in sys.argv)
            for term, own in rates.iterrows():
                shown = "  ".join(f"{test} {rate:5.1%}" for test, rate in own.items())
                print(f"{name:32} {measure.__name__:24} {term:5} {shown}", flush=True)


if __name__ == "__main__":
    main()
