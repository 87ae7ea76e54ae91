"""What accuracy, blocks and response time depend on: the terms of a formula, each with its test and its estimates."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import combinations, product
from typing import NamedTuple

import numpy as np
import pandas as pd

from catwarp.behaviour.anova import Anova, FTest, Layout, cells_of, contrasts_of, has_enough_people
from catwarp.behaviour.estimate import Estimate
from catwarp.behaviour.intervals import ALPHA
from catwarp.behaviour.measures import BLOCKS, MEASURES, NAMES, Measure, common_limit, measures_called, values_of
from catwarp.data.dataset import Data
from catwarp.data.quality import reached_criterion
from catwarp.errors import CatwarpError, unknown
from catwarp.files.tables.named import NamedTable
from catwarp.formulas.formula import Formula, Term, Variable, crossed, term_name, variables_in
from catwarp.formulas.people_file import People
from catwarp.formulas.predictors import Coefficient, Predictors, checked_predictors
from catwarp.formulas.smallest_effect import NOT_RULED_OUT, RULED_OUT, equivalence, smallest_effects
from catwarp.formulas.variables import Variables, variables_of
from catwarp.models.parameters import ByName
from catwarp.wording import counted, in_natural_order, joined

FOUND, UNCLEAR, TOO_FEW, NO_SPREAD = "found", "could be chance", "too few people", "people do not vary"
MAX_NAMED = 8


class Request(NamedTuple):
    formulas: list[Formula]
    people: People | None
    skips_incomplete: bool
    smallest_effect: ByName | None


class CoefficientFinding(NamedTuple):
    coefficient: Coefficient
    estimate: Estimate  # for one unit of any covariate
    standard_step: float  # turns that into the effect for a standard deviation of it
    p: float
    d: float
    smallest_effect: str


class TermFinding(NamedTuple):
    term: Term
    test: FTest
    partial_eta_squared: float
    verdict: str
    smallest_effect: str  # whether it is ruled out between every two levels
    coefficients: list[CoefficientFinding]
    means: dict[str, Estimate]  # of each of its cells, unless it has a covariate


class Explained(NamedTuple):
    """One measure, by one formula."""

    measure: Measure
    predictors: Predictors
    terms: list[TermFinding]
    n_people: int
    is_repeated: bool
    smallest: float | None
    n_missed_criterion: int  # counted only for blocks
    limit: float  # beyond which no blocks were counted; infinite if none were cut
    compares_conditions: bool  # whether its factors tell all the conditions apart
    unmeasured: list[str]  # the conditions in which nobody has a value
    lacking: list[str]  # the participants who have none in some other condition

    @property
    def formula(self) -> Formula:
        return Formula((self.measure.name,), self.predictors.terms)

    def tables(self) -> Iterator[NamedTable]:
        tests, estimates, means = [], [], []
        for each in self.terms:
            row = {"measure": self.measure.name, "term": term_name(each.term)}
            test = each.test._asdict() | {"p": each.test.p, "partial_eta_squared": each.partial_eta_squared}
            verdicts = {"verdict": each.verdict, "smallest_effect": each.smallest_effect}
            tests.append(row | {"participants": self.n_people} | test | verdicts)
            means += [row | {"cell": cell} | estimate._asdict() for cell, estimate in each.means.items()]
            for own in each.coefficients:
                estimate = dict(zip(["estimate", "low", "high"], own.estimate, strict=True))
                more = {"p": own.p, "d": own.d, "covariate_sd": own.standard_step}
                if not self.predictors.has_a_covariate(each.term):
                    more["covariate_sd"] = np.nan
                estimates.append(
                    row | {"term": own.coefficient.name} | estimate | more | {"smallest_effect": own.smallest_effect}
                )
        yield "anova", pd.DataFrame(tests)
        yield "terms", pd.DataFrame(estimates)
        yield "term_means", pd.DataFrame(means)


@dataclass(frozen=True)
class Factorial:
    explained: list[Explained]  # none without a formula or factors
    was_asked_for: bool  # or else follows from the study's factors
    skipped: list[pd.DataFrame]  # for each formula, those who lack one of its variables
    cautions: list[str]

    @property
    def measures_by_condition(self) -> list[str]:
        """The measures whose formula says whether the conditions differ."""
        return [each.measure.name for each in self.explained if each.compares_conditions]

    @property
    def skipped_participants(self) -> list[str]:
        return in_natural_order({name for table in self.skipped for name in table["participant"]})

    def tables(self) -> Iterator[NamedTable]:
        for each in self.explained:
            yield from each.tables()
        if self.skipped_participants:
            skipped = pd.concat(self.skipped).drop_duplicates()
            yield "exclusions", skipped.assign(reason=skipped["reason"] + " (left out of the formula only)")


NO_FORMULA: Factorial = Factorial([], False, [], [])


def analyse_formulas(data: Data, request: Request) -> Factorial:
    if not request.formulas:
        factors = _factors_of_the_study(data)
        if request.people is not None or request.skips_incomplete or (request.smallest_effect and not factors):
            raise CatwarpError("--people, --skip-incomplete and --smallest-effect serve a formula. Add --formula.")
        return _by_factors(data, factors, request.smallest_effect) if factors else NO_FORMULA
    smallest = _smallest_by_measure(request.smallest_effect, _measures_of(request.formulas))
    explained, skipped, cautions = [], [], []
    for formula in request.formulas:
        _require_one_source(data, formula)
        found = variables_of(
            data, data.sequences, variables_in(formula.terms), request.people, request.skips_incomplete
        )
        skipped.append(found.skipped)
        cautions += found.notes
        for outcome in formula.outcomes:
            own, problems = _explain_each(measures_called(outcome), formula.terms, found, smallest)
            if not own:
                raise CatwarpError(problems[0] if problems else _nothing_measured(outcome))
            explained += own
            cautions += problems
    for each in explained:
        if each.unmeasured:
            cautions.append(f"The formula has no {each.measure.words} from {joined(each.unmeasured, MAX_NAMED)}.")
        cautions += _who_lacks(each)
    return Factorial(explained, True, skipped, cautions)


def _factors_of_the_study(data: Data) -> list[str]:
    """There are none unless everyone has the same, and comes from the same source."""
    tasks = [data.tasks.get(sequence.key) for sequence in data.sequences]
    factors = {tuple(task.factors if task else ()) for task in tasks}
    return list(factors.pop()) if len(factors) == len({each.source for each in data.sequences}) == 1 else []


def _by_factors(data: Data, factors: Sequence[str], smallest_effect: ByName | None) -> Factorial:
    """Explain each measure by all the factors that vary where it was measured, with all their interactions."""
    smallest = _smallest_by_measure(smallest_effect, MEASURES)
    found = variables_of(data, data.sequences, [Variable(name) for name in factors], None, skips=False)
    has_criterion = all(each.design.schedule.has_criterion for each in data.sequences if each.training_blocks)
    explained, cautions = [], []
    for measure in (each for each in MEASURES if each != BLOCKS or has_criterion):
        measured = found.table[~np.isnan(values_of(measure, found.sequences))]
        if terms := crossed([Variable(name) for name in factors if measured[name].nunique() > 1]):
            own, problems = _explain_each([measure], terms, found, smallest)
            explained += own
            cautions += [f"{each} Give your own with --formula." for each in problems]
    return Factorial(explained, False, [], cautions[:1] + [note for each in explained for note in _who_lacks(each)])


def _measures_of(formulas: Sequence[Formula]) -> list[Measure]:
    measures: list[Measure] = []
    for outcome in (outcome for formula in formulas for outcome in formula.outcomes):
        if not measures_called(outcome):
            raise CatwarpError(f"{unknown('measure', outcome, NAMES)} For a model's parameter, use `catwarp infer`.")
        if set(measures) & set(measures_called(outcome)):
            raise CatwarpError(f"{outcome} is to be explained twice. Give each measure one formula.")
        measures += measures_called(outcome)
    return measures


def _smallest_by_measure(given: ByName | None, measures: Sequence[Measure]) -> dict[Measure, float]:
    names = [name for name in [*NAMES, *(given or {})] if set(measures_called(name)) & set(measures)]
    found: dict[Measure, float] = {}
    # The value for one measure goes before that for its family.
    for name, value in sorted(smallest_effects(given, names).items(), key=lambda each: -len(measures_called(each[0]))):
        if measures_called(name)[0].is_share and value >= 1:
            raise CatwarpError(f"Accuracy is a proportion, so write {value:g} points as {name}={value / 100:g}.")
        found |= dict.fromkeys(measures_called(name), value)
    return found


def _require_one_source(data: Data, formula: Formula) -> None:
    sources = sorted({sequence.source for sequence in data.sequences})
    if len(sources) > 1 and "source" not in (variable.name.casefold() for variable in variables_in(formula.terms)):
        raise CatwarpError(
            f"The formula would mix data from {joined(sources)}. Give the data of one, or add `source` to the formula."
        )


def _nothing_measured(outcome: str) -> str:
    return f"These data have no {outcome}, so the formula has nothing to explain. Choose another measure."


def _who_lacks(explained: Explained) -> list[str]:
    if not explained.lacking:
        return []
    return [
        f"The formula for {explained.measure.words} has no value from {counted(len(explained.lacking), 'participant')}"
        f" in some or all of their conditions, where they have no such trials: {joined(explained.lacking, MAX_NAMED)}."
    ]


def _explain_each(
    measures: Sequence[Measure], terms: Sequence[Term], found: Variables, smallest: dict[Measure, float]
) -> tuple[list[Explained], list[str]]:
    """Explain those of the measures that the data have. The second result says why any of these could not be."""
    explained, problems = [], []
    for measure in measures:
        values = values_of(measure, found.sequences)
        if np.isnan(values).all():
            continue
        try:
            explained.append(_explain(measure, values, terms, found, smallest.get(measure)))
        except CatwarpError as error:
            problems.append(f"The formula cannot explain {measure.words}. {error}")
    return explained, problems


def _explain(
    measure: Measure, values: np.ndarray, terms: Sequence[Term], found: Variables, smallest: float | None
) -> Explained:
    known = ~np.isnan(values)
    sequences = [found.sequences[row] for row in np.flatnonzero(known)]
    predictors = checked_predictors(terms, found.table[known])
    layout = Layout.of(predictors, [each.person for each in sequences])
    anova = Anova(values[known], layout)
    missed = {each.person for each in sequences if measure == BLOCKS and reached_criterion(each) is False}
    limit = common_limit(sequences) if measure == BLOCKS else np.inf
    measured = {each.condition for each in sequences}
    without = [found.sequences[row] for row in np.flatnonzero(~known)]
    cells = set(zip(predictors.cell_names(predictors.table), np.array(found.conditions)[known], strict=True))
    return Explained(
        measure=measure,
        predictors=predictors,
        terms=[_term_finding(term, predictors, layout, anova, smallest) for term in terms],
        n_people=layout.people.max() + 1,
        is_repeated=layout.people.max() + 1 < len(sequences),
        smallest=smallest,
        n_missed_criterion=len(missed),
        limit=limit if any(each.training_blocks > limit for each in sequences) else np.inf,
        compares_conditions=len(cells) == len(predictors.cells),
        unmeasured=in_natural_order({each.condition for each in without} - measured),
        lacking=in_natural_order({each.participant for each in without if each.condition in measured}),
    )


def _term_finding(
    term: Term, predictors: Predictors, layout: Layout, anova: Anova, smallest: float | None
) -> TermFinding:
    contrasts = contrasts_of(term, predictors)
    test = anova.test(contrasts)
    step = predictors.standard_step(term)
    verdict = NO_SPREAD if np.isnan(test.p) else FOUND if test.p <= ALPHA else UNCLEAR
    if not has_enough_people(cells_of(term, predictors), layout.people):
        verdict = TOO_FEW
    if verdict in (TOO_FEW, NO_SPREAD):
        smallest = None

    def against_the_smallest(contrast: np.ndarray) -> str:
        _, low, high = anova.estimate(step * contrast, 2 * ALPHA)  # which makes two one-sided tests
        return equivalence(low, high, smallest)

    coefficients = []
    for own, contrast in zip((each for each in predictors.coefficients if each.term == term), contrasts, strict=True):
        estimate = anova.estimate(contrast)
        d = np.nan if np.isnan(test.p) else step * estimate.mean / anova.residual_sd
        p = anova.test(contrast[None]).p
        coefficients.append(CoefficientFinding(own, estimate, step, p, d, against_the_smallest(contrast)))
    overall = ""
    if smallest:
        pairs = _between_every_two_levels(term, predictors)
        overall = (
            RULED_OUT if all(against_the_smallest(pair @ contrasts) == RULED_OUT for pair in pairs) else NOT_RULED_OUT
        )
    means = {} if predictors.has_a_covariate(term) else _means(term, predictors, anova)
    return TermFinding(term, test, anova.partial_eta_squared(contrasts), verdict, overall, coefficients, means)


def _between_every_two_levels(term: Term, predictors: Predictors) -> Iterator[np.ndarray]:
    """Weights of the term's coefficients. Two levels can both be near the first, and yet far from each other."""
    by_variable = []
    for variable in term:
        levels = np.eye(predictors.n_columns(variable) + 1)[:, 1:]  # a covariate is like two levels
        by_variable.append([second - first for first, second in combinations(levels, 2)])
    return (reduce(np.kron, own) for own in product(*by_variable))


def _means(term: Term, predictors: Predictors, anova: Anova) -> dict[str, Estimate]:
    """The estimated mean of each of the term's cells, averaged over the other factors."""
    parts = tuple(each for each in predictors.terms if set(each) <= set(term))
    own = Predictors(parts, predictors.table[list(map(str, term))])
    columns = np.eye(len(predictors.coefficients) + 1)[
        [True, *(each.term in parts for each in predictors.coefficients)]
    ]
    return dict(zip(own.cells.index, map(anova.estimate, own.matrix(own.cells) @ columns), strict=True))
