"""An analysis of variance that assumes neither equal variances nor sphericity, for balanced and unbalanced data.

statsmodels fits the model. Its own tests raise too many false alarms in small groups, so the error of a test comes from
each person's residuals (Bell & McCaffrey, 2002), and its degrees of freedom from Box's approximation. Two groups then
get Welch's t, two paired conditions the paired t, and repeated measures the F of Huynh and Feldt.
benchmarks/error_rates/of_formulas.py measures the false alarms.
"""

from collections.abc import Sequence
from importlib.metadata import version
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from catwarp.behaviour.estimate import Estimate
from catwarp.behaviour.intervals import ALPHA, MIN_FOR_A_VERDICT, ROUNDING
from catwarp.data.sequences.sequence import Person
from catwarp.formulas.formula import Term
from catwarp.formulas.predictors import Predictors

LOG_RATIOS = (-10, 10)


class Layout(NamedTuple):
    """All that a test needs besides the values. Each field has a row for each value."""

    matrix: np.ndarray
    people: np.ndarray  # a number for each person
    groups: np.ndarray  # a number for each set of people who had the same levels, and so may have their own variance

    @classmethod
    def of(cls, predictors: Predictors, people: Sequence[Person]) -> "Layout":
        numbers, _ = pd.factorize(pd.Series(list(people)))
        had_level = [pd.crosstab(numbers, predictors.table[name].to_numpy()) > 0 for name in predictors.levels]
        _, groups = np.unique(np.hstack([np.ones((numbers.max() + 1, 1)), *had_level]), axis=0, return_inverse=True)
        return cls(predictors.matrix(), numbers, groups[numbers])


def contrasts_of(term: Term, predictors: Predictors) -> np.ndarray:
    """A row for each of the term's coefficients, which picks it from the columns of the matrix."""
    is_own = [False, *(each.term == term for each in predictors.coefficients)]
    return np.eye(len(is_own))[is_own]


def cells_of(term: Term, predictors: Predictors) -> np.ndarray:
    """For each row, a number for its combination of the term's levels."""
    factors = [str(variable) for variable in term if str(variable) in predictors.levels]
    return predictors.table.groupby(factors or np.zeros(len(predictors.table))).ngroup().to_numpy()


def has_enough_people(cells: np.ndarray, people: np.ndarray) -> bool:
    """Whether each cell is large enough for a verdict. Both have a number for each row."""
    cell_of_each_person = np.unique(cells * (people.max() + 1) + people) // (people.max() + 1)
    return np.bincount(cell_of_each_person).min() >= MIN_FOR_A_VERDICT


class FTest(NamedTuple):
    f: float
    df1: float
    df2: float

    @property
    def p(self) -> float:
        return float(special.fdtrc(self.df1, self.df2, self.f))


class Error(NamedTuple):
    """The variance that some contrasts would have by chance, with the degrees of freedom of their test."""

    variance: float
    df1: float
    df2: float


UNKNOWN = Error(np.nan, np.nan, np.nan)


class Anova:
    def __init__(self, values: np.ndarray, layout: Layout) -> None:
        from statsmodels.regression.linear_model import OLS  # here, because it is slow to load

        _, first_rows, people = np.unique(layout.people, return_index=True, return_inverse=True)
        self._groups = layout.groups[first_rows]
        both = _without_peoples_own_levels(np.column_stack([values, layout.matrix]), people)
        fit = OLS(both[:, 0], both[:, 1:], hasconst=True).fit()
        self.coefficients = fit.params
        self.residual_sd = float(np.sqrt(np.sum((values - layout.matrix @ fit.params) ** 2) / max(fit.df_resid, 1)))
        self._unscaled_covariance = fit.normalized_cov_params
        self._residuals = _by_person(fit.resid[:, None], people)
        self._weights = _by_person(fit.model.pinv_wexog.T, people)  # of each value in each coefficient
        # A fit draws towards each person, which shrinks their residuals. This undoes that.
        leverages, axes = np.linalg.eigh(_by_person(both[:, 1:], people) @ self._weights.mT)
        stretch = np.where(leverages < 1 - ROUNDING, 1 - leverages, np.inf) ** -0.5
        self._stretched_weights = axes * stretch[:, None] @ axes.mT @ self._weights

    def test(self, contrasts: np.ndarray) -> FTest:
        """Test whether all these contrasts are 0. It is NaN if people do not vary, or if there are too few."""
        squares = self._sum_of_squares(contrasts)
        tests = [FTest(squares / variance, df1, df2) for variance, df1, df2 in self._cautious_errors(contrasts)]
        return max(tests, key=lambda test: test.p)

    def estimate(self, contrast: np.ndarray, alpha: float = ALPHA) -> Estimate:
        value = float(contrast @ self.coefficients)
        scale = contrast @ self._unscaled_covariance @ contrast
        margin = max(
            float(special.stdtrit(error.df2, 1 - alpha / 2) * np.sqrt(scale * error.variance))
            for error in self._cautious_errors(contrast[None])
        )
        return Estimate(value, value - margin, value + margin)

    def partial_eta_squared(self, contrasts: np.ndarray) -> float:
        squares = self._sum_of_squares(contrasts)
        _, pooled = self._errors(contrasts)
        return squares / (squares + pooled.variance * pooled.df2 / pooled.df1)

    def _sum_of_squares(self, contrasts: np.ndarray) -> float:
        return float(np.sum((self._orthonormal(contrasts) @ self.coefficients) ** 2))

    def _orthonormal(self, contrasts: np.ndarray) -> np.ndarray:
        return np.linalg.solve(np.linalg.cholesky(contrasts @ self._unscaled_covariance @ contrasts.T), contrasts)

    def _cautious_errors(self, contrasts: np.ndarray) -> list[Error]:
        """A small group often lacks a skewed measure's outliers, so the pooled error counts too where it is larger."""
        separate, pooled = self._errors(contrasts)
        return [separate, pooled] if pooled.variance > separate.variance * (1 + ROUNDING) else [separate]

    def _errors(self, contrasts: np.ndarray) -> tuple[Error, Error]:
        """The error if each group has its own variances, and that of a textbook's ANOVA, which pools them."""
        columns = self._orthonormal(contrasts).T
        weights, stretched = self._weights @ columns, self._stretched_weights @ columns
        counts = _squared_size(stretched) > ROUNDING**2  # whether the person says anything of the error
        weights, stretched, groups = weights[counts], stretched[counts], self._groups[counts]
        deviations = (self._residuals[counts].mT @ stretched)[:, 0]  # (person, contrast)
        variance = np.sum(deviations**2)
        if variance < ROUNDING**2:
            return UNKNOWN, UNKNOWN
        influence = _squared_size(weights)
        freedom = np.minimum(influence / _squared_size(stretched), 1)  # what the fit leaves of one degree of freedom
        dimensions = influence**2 / _squared_size(weights @ weights.mT)  # more than one for repeated measures

        # As in Welch's test, each group adds the noise of its own estimate.
        unevenness, noise = _squared_size(deviations.T @ deviations), 0.0
        for own in (groups == group for group in np.unique(groups)):
            df = influence[own].sum() ** 2 / np.sum(influence[own] ** 2 / freedom[own])  # n − 1 without covariates
            covariance = deviations[own].T @ deviations[own]
            corrected = _unevenness(covariance, df, dimensions[own].mean())
            unevenness += corrected - _squared_size(covariance)
            noise += corrected / df
        separate = Error(variance, min(variance**2 / unevenness, len(contrasts)), variance**2 / noise)

        dfs = freedom * dimensions
        mean_square = np.average(np.sum(deviations**2, axis=1) / influence, weights=dfs)
        return separate, Error(len(contrasts) * mean_square, len(contrasts), dfs.sum())


def _unevenness(covariance: np.ndarray, df: float, dimensions: float) -> float:
    """The sum of a covariance's squared eigenvalues, less what chance adds to it in a sample (Huynh & Feldt, 1976)."""
    observed, if_all_in_one = float(_squared_size(covariance)), np.trace(covariance) ** 2
    if not observed or dimensions < 1 + ROUNDING:
        return observed
    unbiased = (df * observed - if_all_in_one) / max((df + 1) * if_all_in_one - 2 * observed, ROUNDING * observed)
    return min(observed, if_all_in_one * max(unbiased, 1 / dimensions))


def anova_text(is_repeated: bool) -> list[str]:
    """The sentences of a methods text."""
    return [
        "Factors and covariates were centred, so each term was tested with all others in the model (Type III).",
        *(["Each participant had a random intercept."] if is_repeated else []),
        f"The fit was by statsmodels {version('statsmodels')} (Seabold & Perktold, 2010).",
        "Errors were robust and clustered by participant (CR2; Bell & McCaffrey, 2002), with degrees of freedom by the"
        " approximation of Box (1954), which extends Welch's t and the correction of Huynh & Feldt (1976). Where the"
        " pooled error was larger and gave the more cautious result, we used that.",
    ]


def _squared_size(matrices: np.ndarray) -> np.ndarray:
    return np.sum(matrices**2, axis=(-2, -1))


def _by_person(rows: np.ndarray, people: np.ndarray) -> np.ndarray:
    """The rows as (person, row, column), filled up with zeros for those who have fewer."""
    order = np.argsort(people, kind="stable")
    places = np.arange(len(people)) - np.searchsorted(people[order], people[order])
    padded = np.zeros((people.max() + 1, places.max() + 1, rows.shape[1]))
    padded[people[order], places] = rows[order]
    return padded


def _without_peoples_own_levels(both: np.ndarray, people: np.ndarray) -> np.ndarray:
    """Take from the values and the matrix as much of each person's mean as a random intercept does.

    Least squares then gives a mixed model's estimates. In a balanced design they are the same without this.
    """
    sizes = np.bincount(people)[people, None]
    means = _by_person(both, people).sum(axis=1)[people] / sizes
    is_between, is_within = (np.abs(part[:, 1:]).max(axis=0) < ROUNDING for part in (both - means, means))
    if np.ptp(both[:, 0]) < ROUNDING or (np.ptp(sizes) == 0 and np.all(is_between | is_within)):
        return both
    ratio = _variance_ratio(both[:, 0], both[:, 1:], people)
    return both - (1 - (1 + sizes * ratio) ** -0.5) * means


def _variance_ratio(values: np.ndarray, matrix: np.ndarray, people: np.ndarray) -> float:
    """The variance between people over that within them, by REML."""
    from scipy import optimize
    from statsmodels.regression.mixed_linear_model import MixedLM, MixedLMParams

    model = MixedLM(values / values.std(), np.linalg.qr(matrix).Q, people)
    model.reml, model.cov_pen, model.fe_pen = True, None, None

    def loss(log_ratio: float) -> float:
        ratio = MixedLMParams.from_components(np.zeros(matrix.shape[1]), cov_re=np.exp([[log_ratio]]))
        return -model.loglike(ratio)

    # Its own `fit` can stop short or fail where the ratio is near 0, as it often is in a small study.
    with np.errstate(all="ignore"):
        return float(np.exp(optimize.minimize_scalar(loss, bounds=LOG_RATIOS, options={"xatol": 1e-3}).x))
