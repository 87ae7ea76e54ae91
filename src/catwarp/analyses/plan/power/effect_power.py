"""Power: how many participants it takes to find an effect, by the analysis that will be run."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from catwarp.analyses.plan.power.of_measures import PlannedReport, planned_report
from catwarp.analyses.plan.power.of_parameters import planned_inference
from catwarp.analyses.plan.power.planned_analysis import Fitting, PlannedAnalysis, Sought
from catwarp.analyses.plan.power.pool import Arm, Pool, PooledPerson, arms_of, even_traits, make_pool, people_in_a_round
from catwarp.analyses.plan.power.recruiting import Recruiting
from catwarp.analyses.plan.power.sample_size import Chances, PowerTarget, SampleSize, in_whole_rounds, sample_size
from catwarp.analyses.plan.study_population import StudyPopulation
from catwarp.behaviour.measures import measures_called
from catwarp.computing.workers import Workers
from catwarp.design.design import Design
from catwarp.errors import CatwarpError, warn
from catwarp.files.tables.named import NamedTable
from catwarp.formulas.formula import term_name, variables_in
from catwarp.formulas.predictors import checked_predictors
from catwarp.formulas.variables import with_factors
from catwarp.models.suitability import suitability_cautions
from catwarp.models.units import in_designs
from catwarp.wording import percent

IN_AN_EXAMPLE = 16  # people of each arm, who show whether a formula can be used
LEAST_IN_AN_ARM = 32
MANY_FALSE_ALARMS = 0.1
NARROW = 1.35  # the upper end of an interval over its lower end. Power is then right to about 6 points
MOST_TASKS = 8192  # in a pool that grows by itself


class Plan(NamedTuple):
    """What one analysis needs. Its rates are for the size that is needed, or else for the largest."""

    analysis: PlannedAnalysis
    in_each_arm: int  # of its pool
    sizes: np.ndarray  # all that the study file allows, up to twice the largest
    chances: Chances  # at each of those
    size: SampleSize
    at: int  # the size that the rates are for
    false_alarms: float  # NaN if there is no effect to take out
    longer: Chances | None = None  # with twice the trials
    needed_if_longer: float = np.nan

    def power_with(self, size: int, is_longer: bool = False) -> float:
        chances = self.longer if is_longer else self.chances
        return float(np.interp(size, self.sizes, chances.estimate, right=np.nan)) if chances else np.nan

    @property
    def columns(self) -> dict[str, str]:
        formula, term = self.analysis.sought
        return {"analysis": self.analysis.command[0], "outcome": formula.outcomes[0], "term": term_name(term)}


@dataclass(frozen=True)
class EffectPower:
    population: StudyPopulation
    plans: list[Plan]  # the planned analysis; and if that is of a parameter, behaviour alone
    target: PowerTarget
    recruiting: Recruiting
    people: pd.DataFrame  # the pool
    seed: int
    cautions: list[str]

    @property
    def sample_sizes(self) -> pd.DataFrame:
        rows = []
        for plan in self.plans:
            size = plan.size.as_row()
            more = {
                "false_alarms": plan.false_alarms,
                "to_recruit": self.recruiting.to_get(plan.size.needed),
                "power_twice_people": plan.power_with(2 * plan.at),
                "power_twice_trials": plan.power_with(plan.at, is_longer=True),
                "n_twice_trials": plan.needed_if_longer,
                "verdict": size.pop("verdict"),
            }
            rows.append(plan.columns | size | more)
        whole = dict.fromkeys(["n_needed", "low", "high", "to_recruit", "n_twice_trials"], "Int64")
        return pd.DataFrame(rows).replace(np.inf, np.nan).astype(whole)

    def tables(self) -> Iterator[NamedTable]:
        yield "sample_size", self.sample_sizes
        for plan in self.plans:
            curves = {
                "n": plan.sizes,
                "power": plan.chances.estimate,
                "monte_carlo_error": plan.chances.resampled.std(axis=0),
                "power_twice_trials": plan.longer.estimate if plan.longer else np.nan,
            }
            yield "power", pd.DataFrame(plan.columns | curves)
        yield "pool", self.people


class Request(NamedTuple):
    sought: Sought
    fitting: Fitting
    target: PowerTarget
    n: int | None  # in each arm of the pool
    lost: float
    seed: int


def plan_for_an_effect(population: StudyPopulation, request: Request, workers: Workers) -> EffectPower:
    study, target, seed = population.study, request.target, request.seed
    step, arms = people_in_a_round(study), arms_of(study)
    cautions = warn(suitability_cautions(in_designs(study.designs), population.model))
    variables = with_factors(variables_in(request.sought.formula.terms), study.factors)
    simulating = replace(workers, output=None)  # a pool is made faster than it is saved

    def pool_of(whom: StudyPopulation, arms: Sequence[Arm], n: int, known: Sequence[PooledPerson] = ()) -> Pool:
        return make_pool(
            whom, arms, variables, even_traits(population, request.sought.term, n, seed), simulating, known
        )

    analyses = _analyses(request, population, pool_of(population, arms, IN_AN_EXAMPLE))
    wanted = [request.n or _in_each_arm(analysis, arms) for analysis in analyses]
    pool = pool_of(population, arms, max(wanted))
    without = None
    if population.effects:
        without = pool_of(population._replace(effects=()), arms, max(wanted), _unaffected(pool, population))
    sizes = np.arange(step, 2 * target.largest + 1, step)

    def needed(chances: Chances, n: int) -> SampleSize:
        return sample_size(in_whole_rounds(chances, sizes, target.largest), {}, target, n)

    plans = []
    for analysis, n in zip(analyses, wanted, strict=True):
        chances = analysis.chances(pool.first(n), sizes, target.power, seed, workers)
        size = needed(chances, n)
        at = int(min(size.needed, target.largest)) // step * step
        alarms = analysis.chances(without.first(n), np.array([at]), target.power, seed, workers) if without else None
        plans.append(Plan(analysis, n, sizes, chances, size, at, alarms.estimate.item() if alarms else np.nan))
    if request.n is None and (times := _times_too_small(plans[0], arms, step)) > 1:
        return plan_for_an_effect(population, request._replace(n=times * wanted[0]), workers)
    try:
        longer = analyses[0].chances(pool_of(population, _longer(arms), wanted[0]), sizes, target.power, seed, workers)
        plans[0] = plans[0]._replace(longer=longer, needed_if_longer=needed(longer, wanted[0]).needed)
    except CatwarpError as error:
        cautions += warn([f"The plan cannot say what twice the trials would buy. {error}"])
    cautions += warn([*analyses[0].cautions, *_of_false_alarms(plans[0])])
    recruiting = Recruiting(pool.recruited_for_each_usable, request.lost)
    return EffectPower(population, plans, target, recruiting, pool.as_table(), seed, cautions)


def _analyses(request: Request, population: StudyPopulation, example: Pool) -> list[PlannedAnalysis]:
    formula, term = request.sought
    outcome = formula.outcomes[0]
    if measures_called(outcome) and outcome not in population.model.parameters:
        return [planned_report(request.sought, example)]
    checked_predictors(formula.terms, example.table)
    analyses: list[PlannedAnalysis] = [planned_inference(request.sought, request.fitting, population)]
    # Training to a criterion makes everyone's accuracy alike, so it would be unfair to show only that.
    has_criterion = any(design.schedule.has_criterion for design in population.study.designs)
    for measure in ["accuracy", "blocks"] if has_criterion else ["accuracy"]:
        with suppress(CatwarpError):  # some conditions may not have it
            analyses.append(planned_report(Sought(formula._replace(outcomes=(measure,)), term), example))
    return analyses


def _in_each_arm(analysis: PlannedAnalysis, arms: Sequence[Arm]) -> int:
    """A power of 2, which spreads people most evenly."""
    n_tasks = sum(len(arm.cell.tasks) for arm in arms)
    return max(LEAST_IN_AN_ARM, int(2 ** round(math.log2(analysis.tasks_wanted / n_tasks))))


def _times_too_small(plan: Plan, arms: Sequence[Arm], step: int) -> int:
    """By what power of 2 the pool must grow for a narrow interval. Only for a measure is a large one cheap."""
    size = plan.size
    if not isinstance(plan.analysis, PlannedReport) or np.isinf(size.low) or size.high - size.low <= 2 * step:
        return 1
    needed = (math.log(size.high / size.low) / math.log(NARROW)) ** 2
    allowed = MOST_TASKS / plan.in_each_arm / sum(len(arm.cell.tasks) for arm in arms)
    return 2 ** max(0, round(math.log2(min(needed, allowed))))


def _unaffected(pool: Pool, population: StudyPopulation) -> list[PooledPerson]:
    """The people of the arms that no effect reaches, who are the same without the effects."""
    reached = [any(population.effects_in(arm.cell, task) for task in arm.cell.tasks) for arm in pool.arms]
    return [person for person in pool.people if not reached[person.arm]]


def _longer(arms: Sequence[Arm]) -> list[Arm]:
    """The same with twice as many blocks in every phase. With a criterion, that doubles only the limit."""
    cells = [
        arm.cell._replace(tasks=tuple(task._replace(design=_doubled(task.design)) for task in arm.cell.tasks))
        for arm in arms
    ]
    return [arm._replace(cell=cell) for arm, cell in zip(arms, cells, strict=True)]


def _doubled(design: Design) -> Design:
    phases = []
    for phase in design.phases:
        key = "shuffles" if phase.split_items else "blocks"  # whose blocks share out the items
        twice = {key: 2 * getattr(phase, key)} if phase.task.has_trials else {}
        phases.append(phase.model_dump(exclude_unset=True) | twice)
    return design.changed(phases=phases)


def _of_false_alarms(plan: Plan) -> list[str]:
    if not plan.false_alarms > MANY_FALSE_ALARMS:
        return []
    return [
        f"Even without the effect, {percent(plan.false_alarms)} of studies find {plan.columns['term']} in"
        f" {plan.analysis.outcome}. So the designs, their order or the exclusions make a difference by themselves, and"
        " this test cannot show that the effect is there."
    ]
