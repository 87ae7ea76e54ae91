"""The power for an effect on a model's parameter, by `infer`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy import special

from catwarp.analyses.infer.cautions import FEW_PEOPLE
from catwarp.analyses.infer.forecast.balancing import Balance, likelihood_ratios
from catwarp.analyses.infer.forecast.of_terms import Forecast, TermForecast, WeightedPool
from catwarp.analyses.infer.setting_up import free_in_inference, populations_of, question_of
from catwarp.analyses.infer.shown_parameters import without
from catwarp.analyses.plan.population import common_phase
from catwarp.analyses.plan.power.planned_analysis import Fitting, Sought
from catwarp.analyses.plan.power.pool import Pool, table_of
from catwarp.analyses.plan.power.sample_size import RESAMPLED_POOLS, Chances
from catwarp.analyses.plan.study_population import StudyPopulation
from catwarp.computing.workers import Workers
from catwarp.estimation.options import SCORED_RESPONSES, ScoredPhase
from catwarp.estimation.parameters.free import FreeParameters, in_unit_of
from catwarp.estimation.trial_likelihood import scored_by_all
from catwarp.formulas.formula import term_name
from catwarp.models.loading import load_models
from catwarp.models.model import Model
from catwarp.models.units import in_designs
from catwarp.wording import joined

FOR_EACH_CONDITION = 128  # people of the pool
FIRST_GUESS = 48  # at the number that is needed


@dataclass
class PlannedInference:
    sought: Sought
    fitting: Fitting
    truth: Model  # with the values that all simulated people have
    free: FreeParameters
    phase: ScoredPhase
    tasks_wanted: int
    main: Forecast | None = None  # of the first pool. The others keep its choice of response options

    @property
    def parameter(self) -> str:
        return self.sought.formula.outcomes[0].rpartition(":")[2]

    @property
    def outcome(self) -> str:
        return f"{self.parameter} of {self.free.model.name}"

    @property
    def command(self) -> list[str]:
        return ["infer", *self.fitting.options, "--phase", self.phase, "--formula", self.sought.formula.as_typed]

    @property
    def decision(self) -> list[str]:
        return [
            f"The effect counts as found if, for {self.outcome}, a 95% interval of the term"
            f" {term_name(self.sought.term)} in terms.csv excludes 0. The verdict “this or another differs” does not"
            " change that either way, but we will report it, with the parameters that it names."
        ]

    @property
    def methods(self) -> list[str]:
        return [
            f"We estimated {self.sought.formula} from {SCORED_RESPONSES[self.phase]}, with the hierarchical model, the"
            " priors and the sampler of the planned analysis. The usable participants were weighted to add up to one"
            " study of about the size that is needed, and so that chance in their responses cancelled. That gave the"
            " interval of a typical study.",
            "How its ends vary between studies came from each participant's influence on them (Giordano & Broderick,"
            " 2023). At other sizes, the interval was taken to narrow with the square root of the size.",
        ]

    @property
    def cautions(self) -> list[str]:
        rivals = [*self.main.rivals, *self.main.population.stand_ins.get(self.parameter, ())] if self.main else []
        if not rivals:
            return []
        return [
            f"This study can hardly tell an effect on {self.parameter} from one on {joined(rivals, conjunction='or')}."
            " That costs power, makes this plan rough, and infer may name them together. If your theory holds such a"
            " parameter constant, fix it with -p, and plan again."
        ]

    def chances(self, pool: Pool, sizes: np.ndarray, target: float, seed: int, workers: Workers) -> Chances:
        workers = replace(workers, output=None)  # a pool's points are made faster than they are saved
        weighted = self._weighted(pool)
        # With fewer, the intervals rest on the prior.
        least = FEW_PEOPLE * len(weighted.question.predictors.cells) / pool.rows.shape[1]
        # A weight above 1 would magnify the error in a person's points. Larger studies are extrapolated.
        largest = min(sizes[(len(sizes) - 1) // 2], len(pool.usable))

        def chance(forecasts: Sequence[TermForecast], errors: float = 0) -> np.ndarray:
            """Of several coefficients, only the best counts for power, but all do for false alarms."""
            each = np.array([own.chances(sizes, errors).sum(axis=0) for own in forecasts])
            return each.sum(axis=0).clip(max=1) if len(sizes) == 1 else each.max(axis=0) * (sizes >= least)

        def size_sought(forecasts: Sequence[TermForecast]) -> float:
            return largest if len(sizes) == 1 else sizes[chance(forecasts) >= target].min(initial=largest)

        start = self.main.coefficients[0].size if self.main else FIRST_GUESS
        found = weighted.forecast(min(max(start, sizes[0]), largest), size_sought, seed, workers, self.main is None)
        self.main, forecasts = self.main or found, found.coefficients
        errors = special.ndtri((np.arange(RESAMPLED_POOLS) + 0.5) / RESAMPLED_POOLS)
        return Chances(chance(forecasts), np.array(list(map(partial(chance, forecasts), errors))))

    def _weighted(self, pool: Pool) -> WeightedPool:
        """The pool as `infer` reads it. The excluded stay in it, because only everyone's luck averages out."""
        sequences = scored_by_all([each for person in pool.people for each in person.sequences], [self.free.model])
        table = table_of([row for person in pool.people for row in person.columns], pool.variables)
        question = question_of([self.sought.formula], sequences, table, self.phase)
        (population,) = populations_of(question, [self.free], None, None)
        if self.main:
            population = without(population, self.main.population.dropped, {})
        by_id = {person.sequences[0].participant: person for person in pool.people}
        people = [by_id[each.sequences[0].participant] for each in question.participants]
        truths = [{name: self.truth.with_values(own) for name, own in person.values.items()} for person in people]
        ratios = map(partial(likelihood_ratios, population.space), question.participants, truths)
        return WeightedPool(
            question,
            population,
            asked=(self.parameter, term_name(self.sought.term)),
            arms=np.array([person.arm for person in people]),
            shares=pool.shares,
            numbers=np.array([person.number for person in people]),
            is_usable=np.array([not person.excluded for person in people]),
            balance=Balance(list(ratios)),
        )


def planned_inference(sought: Sought, fitting: Fitting, population: StudyPopulation) -> PlannedInference:
    study, model = population.study, population.model
    outcomes = [name.rpartition(":")[2] for name in sought.formula.outcomes]
    fitting = fitting.estimating([*outcomes, *(effect.parameter for effect in population.effects)])
    models = [each.for_one_person() for each in load_models(fitting.given, fitting.parameters)]
    free_models = free_in_inference(models, [sought.formula], fitting.free, fitting.bounds, fitting.same_responding)
    (free,) = in_unit_of(in_designs(study.designs), free_models)
    return PlannedInference(
        sought, fitting, model, free, common_phase(study.designs), FOR_EACH_CONDITION * len(study.conditions)
    )
