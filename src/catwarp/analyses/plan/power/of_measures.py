"""The power for an effect on a measure of behaviour, by the test that `report` runs."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import optimize, special

from catwarp.analyses.plan.power.planned_analysis import Sought
from catwarp.analyses.plan.power.pool import Pool
from catwarp.analyses.plan.power.sample_size import RESAMPLED_POOLS, Chances
from catwarp.behaviour.anova import Anova, Layout, anova_text, cells_of, contrasts_of, has_enough_people
from catwarp.behaviour.intervals import ALPHA, MIN_FOR_A_VERDICT
from catwarp.behaviour.measures import Measure, measures_called, values_of
from catwarp.computing.workers import Workers
from catwarp.errors import CatwarpError
from catwarp.formulas.formula import Term, term_name
from catwarp.formulas.predictors import Predictors, checked_predictors

STUDIES = 2000  # of a size whose power is NEAR the target
NEAR = 0.25
ROUGHLY = 200  # studies of any other size
STUDIES_IN_A_TASK = 100
STEP = 1.5  # from one size that is tried to the next
NEARLY_ALWAYS = 0.97


class Measured(NamedTuple):
    """A pool's values of a measure, and the test of one term in any people of it."""

    rows: np.ndarray  # as in `Pool`, but counting only the rows that have a value; -1 for the others
    values: np.ndarray
    predictors: Predictors
    layout: Layout
    contrasts: np.ndarray
    cells: np.ndarray

    @classmethod
    def of(cls, pool: Pool, measure: Measure, terms: tuple[Term, ...], term: Term) -> "Measured":
        values = values_of(measure, pool.sequences)
        known = ~np.isnan(values)
        if not known.any():
            raise CatwarpError(f"Simulated people have no {measure.words} in this study. Plan for another measure.")
        predictors = checked_predictors(terms, pool.table[known])
        layout = Layout.of(predictors, [pool.sequences[row].person for row in np.flatnonzero(known)])
        rows = np.where(known, np.cumsum(known) - 1, -1)[pool.rows]
        return cls(rows, values[known], predictors, layout, contrasts_of(term, predictors), cells_of(term, predictors))

    def anova(self, people: np.ndarray) -> Anova | None:
        """None where a report would refuse the formula, or would give no verdict."""
        numbers, tasks = np.nonzero(self.rows[people] >= 0)
        rows = self.rows[people[numbers], tasks]
        matrix = self.layout.matrix[rows]
        if np.linalg.matrix_rank(matrix) < matrix.shape[1] or not has_enough_people(self.cells[rows], numbers):
            return None
        terms = self.predictors.terms
        if any(len(term) > 1 and self.predictors.has_a_covariate(term) for term in terms):
            matrix = Predictors(terms, self.predictors.table.iloc[rows]).matrix()  # at this study's own means
        return Anova(self.values[rows], Layout(matrix, numbers, self.layout.groups[rows]))

    def is_found_in(self, people: np.ndarray) -> bool:
        anova = self.anova(people)
        return anova is not None and anova.test(self.contrasts).p <= ALPHA

    def f_in(self, people: np.ndarray) -> float:
        anova = self.anova(people)
        return np.nan if anova is None else anova.test(self.contrasts).f


def _count_found(measured: Measured, studies: np.ndarray) -> int:
    return sum(map(measured.is_found_in, studies))


class PlannedReport(NamedTuple):
    sought: Sought
    measure: Measure
    is_repeated: bool
    tasks_wanted: int = 1024
    cautions: tuple[str, ...] = ()

    @property
    def outcome(self) -> str:
        return self.measure.words

    @property
    def command(self) -> list[str]:
        return ["report", "--formula", self.sought.formula.as_typed]

    @property
    def decision(self) -> list[str]:
        return [
            f"The effect counts as found if the F test of {term_name(self.sought.term)} for {self.outcome} has p ≤ .05,"
            f" with at least {MIN_FOR_A_VERDICT} people in each of its cells."
        ]

    @property
    def methods(self) -> list[str]:
        return [
            f"We drew studies of several sizes from the usable participants, with replacement ({STUDIES:,} of each size"
            f" near the target), and fitted {self.sought.formula} to each, as a linear model.",
            *anova_text(self.is_repeated),
            "Between those sizes, the probit of the power was interpolated over the square root of the size.",
        ]

    def chances(self, pool: Pool, sizes: np.ndarray, target: float, seed: int, workers: Workers) -> Chances:
        measured = Measured.of(pool, self.measure, self.sought.formula.terms, self.sought.term)
        workers = replace(workers, output=None)  # these tasks are done faster than they are saved
        tried: dict[int, tuple[float, int]] = {}  # the share of studies that found the term, and how many there were

        def share_found(size: int, n_studies: int) -> float:
            studies = np.array([pool.drawn(size, np.random.default_rng([seed, study])) for study in range(n_studies)])
            tasks = [(measured, own) for own in np.split(studies, n_studies // STUDIES_IN_A_TASK)]
            return sum(workers.map(_count_found, tasks, f"Studies of {size}")) / n_studies

        def try_size(size: int) -> float:
            tried[size] = share_found(size, ROUGHLY), ROUGHLY
            if abs(tried[size][0] - target) < NEAR or len(sizes) == 1:
                tried[size] = share_found(size, STUDIES), STUDIES
            return tried[size][0]

        random = np.random.default_rng(seed)
        judged = (size for size in sizes if any(measured.anova(pool.drawn(size, random)) for _ in range(10)))
        size = least = next(judged, sizes[-1])
        while try_size(size) < max(NEARLY_ALWAYS, (1 + target) / 2) and size < sizes[-1]:
            size = sizes[min(np.searchsorted(sizes, STEP * size), len(sizes) - 1)]
        shares, counts = zip(*tried.values(), strict=True)
        rising = optimize.isotonic_regression(shares, weights=counts).x
        probits = special.ndtri(np.clip(rising, 0.5 / STUDIES, 1 - 0.5 / ROUGHLY))

        def curve(information: float, noise: float) -> np.ndarray:
            chance = special.ndtr(np.interp(np.sqrt(information * sizes), np.sqrt(list(tried)), probits))
            return np.where(sizes < least, 0, np.clip(chance + noise * np.sqrt(chance * (1 - chance) / STUDIES), 0, 1))

        # Another pool would have had a somewhat different effect, which is worth as much as more or fewer people.
        fs = np.array([measured.f_in(pool.resampled(random)) for _ in range(RESAMPLED_POOLS)])
        own_f = measured.f_in(np.arange(len(pool.usable)))
        informations = np.nan_to_num(fs / own_f, nan=1) if own_f > 1 else np.ones(len(fs))
        return Chances(curve(1, 0), np.array([curve(each, random.normal()) for each in informations]))


def planned_report(sought: Sought, example: Pool) -> PlannedReport:
    """`accuracy` is that of training, unless only the test's can answer the question. A small pool shows which."""
    outcome, *others = sought.formula.outcomes
    if others:
        raise CatwarpError("A plan is for one measure. Put only that on the left of --formula.")
    problems = []
    for measure in measures_called(outcome):
        try:
            measured = Measured.of(example, measure, sought.formula.terms, sought.term)
        except CatwarpError as error:
            problems.append(error)
            continue
        formula = sought.formula._replace(outcomes=(measure.name,))
        return PlannedReport(Sought(formula, sought.term), measure, bool(np.any((measured.rows >= 0).sum(axis=1) > 1)))
    raise problems[0]
