"""The right side of a formula, as columns of numbers.

Every column is centred. So a main effect is an average over the levels of the other factors, at the covariates' means,
and it means the same with or without an interaction beside it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import linalg

from catwarp.errors import CatwarpError
from catwarp.formulas.formula import Term, Variable, term_name
from catwarp.wording import joined

MAX_COEFFICIENTS = 300


class Coefficient(NamedTuple):
    """One column of a term. A factor has one for each level but its first, which that level is set against."""

    term: Term
    levels: tuple[str | None, ...]  # for each of the term's variables; None for a covariate

    @property
    def name(self) -> str:
        """Such as condition[slow]:span."""
        pairs = zip(self.term, self.levels, strict=True)
        return term_name(variable if level is None else f"{variable}[{level}]" for variable, level in pairs)


@dataclass(frozen=True, eq=False)
class Predictors:
    terms: tuple[Term, ...]
    table: pd.DataFrame  # as in `Variables`: a row for each thing that is measured

    @cached_property
    def levels(self) -> dict[str, list[str]]:
        """Each factor's levels that occur."""
        factors = self.table.select_dtypes("category")
        return {str(name): list(own.cat.remove_unused_categories().cat.categories) for name, own in factors.items()}

    @cached_property
    def covariates(self) -> pd.DataFrame:
        """A column for each covariate, with the rows `mean` and `std`."""
        own = self.table.drop(columns=list(self.levels))
        return pd.DataFrame({name: [own[name].mean(), own[name].std()] for name in own}, ["mean", "std"])

    @cached_property
    def coefficients(self) -> list[Coefficient]:
        """What each column of `matrix` is, after the first."""
        return [
            Coefficient(term, levels)
            for term in self.terms
            for levels in product(*(self.levels[str(v)][1:] if str(v) in self.levels else [None] for v in term))
        ]

    def named(self, name: str) -> Coefficient:
        return next(each for each in self.coefficients if each.name == name)

    def in_words(self, coefficient: Coefficient) -> list[str]:
        """Each of its variables, such as "order (b against a)" or "span"."""
        pairs = zip(map(str, coefficient.term), coefficient.levels, strict=True)
        return [name if level is None else f"{name} ({level} against {self.levels[name][0]})" for name, level in pairs]

    def n_columns(self, variable: Variable) -> int:
        return len(self.levels[str(variable)]) - 1 if str(variable) in self.levels else 1

    def has_a_covariate(self, term: Term) -> bool:
        return any(str(variable) not in self.levels for variable in term)

    def standard_step(self, term: Term) -> float:
        """What turns one of the term's coefficients into its effect for a standard deviation of each covariate."""
        return float(np.prod([self.covariates.loc["std"].get(str(variable), 1) for variable in term]))

    def matrix(self, rows: pd.DataFrame | None = None) -> np.ndarray:
        """An intercept, and a column for each coefficient: a difference between levels, or a slope for one unit."""
        return self._columns(rows, lambda n_levels: np.eye(n_levels)[:, 1:] - 1 / n_levels, in_standard_units=False)

    def balanced_matrix(self, rows: pd.DataFrame | None = None) -> np.ndarray:
        """The same terms in columns of variance 1, which are uncorrelated in a full design, and favour no level."""
        return self._columns(rows, lambda n_levels: linalg.helmert(n_levels).T * n_levels**0.5, in_standard_units=True)

    def _columns(
        self, rows: pd.DataFrame | None, coding: Callable[[int], np.ndarray], in_standard_units: bool
    ) -> np.ndarray:
        rows = self.table if rows is None else rows
        coded = {name: coding(len(own))[pd.Index(own).get_indexer(rows[name])] for name, own in self.levels.items()}
        for name, (mean, std) in self.covariates.items():
            coded[str(name)] = (rows[[name]].to_numpy(float) - mean) / (std if in_standard_units else 1)
        of_terms = [reduce(_products, [coded[str(variable)] for variable in term]) for term in self.terms]
        return np.hstack([np.ones((len(rows), 1)), *of_terms])

    @cached_property
    def cells(self) -> pd.DataFrame:
        """Each combination of the factors' levels that occurs, at the covariates' means. Its name is its index."""
        factors = list(self.levels)
        cells = self.table[factors].drop_duplicates().sort_values(factors) if factors else pd.DataFrame(index=[0])
        return cells.assign(**self.covariates.loc["mean"]).set_axis(self.cell_names(cells))

    def cell_names(self, rows: pd.DataFrame) -> list[str]:
        """Such as "slow & order 2". The levels of `condition` need no name before them."""
        by_factor = [
            [level if name.casefold() == "condition" else f"{name} {level}" for level in rows[name]]
            for name in self.levels
        ]
        return [" & ".join(own) for own in zip(*by_factor, strict=True)] if by_factor else [""] * len(rows)


def _products(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return (first[:, :, None] * second[:, None, :]).reshape(len(first), -1)


def checked_predictors(terms: Sequence[Term], table: pd.DataFrame) -> Predictors:
    """The predictors for these rows, if they can tell every term from the others."""
    predictors = Predictors(tuple(terms), table[[str(term[0]) for term in terms if len(term) == 1]])
    for name, own in predictors.table.items():
        if own.nunique() < 2:
            raise CatwarpError(
                f"There is nothing to compare, because {name} is {own.iloc[0]} for everyone who is analysed. Leave it"
                " out, or give its values in the data or in a --people file."
            )
    sizes = [np.prod([predictors.n_columns(variable) for variable in term], dtype=float) for term in terms]
    if sum(sizes) > MAX_COEFFICIENTS:
        largest = terms[sizes.index(max(sizes))]
        raise CatwarpError(
            f"The formula has {sum(sizes):,.0f} coefficients, mostly for {term_name(largest)}, but the limit is"
            f" {MAX_COEFFICIENTS}. Use fewer terms, or factors with fewer levels."
        )
    _refuse_confounded_terms(predictors)
    return predictors


def _refuse_confounded_terms(predictors: Predictors) -> None:
    matrix = predictors.balanced_matrix()
    owners = np.array(["", *(term_name(each.term) for each in predictors.coefficients)])
    for term in predictors.terms:
        so_far = matrix[:, : np.flatnonzero(owners == term_name(term))[-1] + 1]
        # Weights of the columns that sum to nothing.
        weights = linalg.null_space(so_far.T @ so_far, rcond=1e-11)
        if weights.size:
            _refuse_an_empty_cell(predictors, term)
            involved = owners[: len(weights)][np.abs(weights).max(axis=1) > 1e-6]
            others = [name for name in dict.fromkeys(involved) if name not in ("", term_name(term))]
            raise CatwarpError(
                f"In these data, {term_name(term)} is confounded with {joined(others) or 'the intercept'}: the one"
                " follows from the other, so their effects cannot be told apart. Leave one of them out of the formula."
            )


def _refuse_an_empty_cell(predictors: Predictors, term: Term) -> None:
    factors = [str(variable) for variable in term if str(variable) in predictors.levels]
    if len(factors) < 2:
        return
    filled = set(predictors.table[factors].itertuples(index=False))
    empty = [levels for levels in product(*(predictors.levels[name] for name in factors)) if levels not in filled]
    if empty:
        cell = joined(f"{name} {level}" for name, level in zip(factors, empty[0], strict=True))
        more = f", and {len(empty) - 1} more are empty" if len(empty) > 1 else ""
        raise CatwarpError(
            f"The interaction {term_name(term)} needs people in every cell, but the cell with {cell} is empty{more}."
            " Write + in place of *, or compare the cells that you have as conditions."
        )
