"""The simulated people of a study. `simulate` and `power` share them, so that a rehearsal tests the plan."""

from itertools import product
from typing import NamedTuple

import numpy as np

from catwarp.analyses.plan.effect import Effect, levels_of, parse_effects, questions_of
from catwarp.analyses.plan.pilot import read_pilot
from catwarp.analyses.plan.population import SimulatedPopulation, choose_populations
from catwarp.design.study.cells import Cell, Task
from catwarp.design.study.study_file import Study
from catwarp.errors import CatwarpError
from catwarp.estimation.parameters.columns import columns_of
from catwarp.estimation.parameters.free import FreeParameters, choose_free_parameters, in_unit_of
from catwarp.files.disk import PathLike
from catwarp.models.loading import settings_by_model
from catwarp.models.model import Model
from catwarp.models.parameters import ByName, Range, Value
from catwarp.models.units import in_designs

IN_THE_PILOT = "place in the pilot"
FOR_TRAITS, FOR_SHARES = 2, 3  # keep these random numbers apart from others of the same seed


class Traits(NamedTuple):
    """What makes a simulated person who they are. A place runs from 0 to 1, and all are equally likely."""

    seed: int
    number: int
    in_parameters: dict[str, float]  # their place in the range of each
    in_questions: dict[str, float]  # and in that of each question's answers


class Baseline(NamedTuple):
    """Where people's values come from in one condition, before any effect."""

    ranges: dict[str, Range]
    from_pilot: dict[str, np.ndarray]  # a row for each draw from its population, or one for all

    @property
    def varied(self) -> dict[str, Range]:
        drawn = {name: (float(own.min()), float(own.max())) for name, own in self.from_pilot.items() if len(own) > 1}
        return drawn | self.ranges


class StudyPopulation(NamedTuple):
    study: Study
    model: Model  # with the values that everyone has
    baselines: dict[str, Baseline]  # by condition. They differ only where designs have other dimensions or categories
    effects: tuple[Effect, ...] = ()
    pilot: str = ""  # the condition of a pilot that the baselines come from

    @property
    def parameter_places(self) -> list[str]:
        """The names in `Traits.in_parameters`. Those of effects are first, where a pool is spread most evenly."""
        names = dict.fromkeys(name for each in self.baselines.values() for name in each.ranges)
        affected = [effect.parameter for effect in self.effects]
        return [IN_THE_PILOT] * bool(self.pilot) + sorted(names, key=lambda name: name not in affected)

    def someone(self, seed: int, number: int) -> Traits:
        """A person at random. Effects do not change who that is."""
        random = np.random.default_rng([seed, number, FOR_TRAITS])
        places = [
            {name: random.random() for name in sorted(names)}
            for names in (self.parameter_places, questions_of(self.study))
        ]
        return Traits(seed, number, *places)

    def effects_in(self, cell: Cell, task: Task) -> list[Effect]:
        return [effect for effect in self.effects if effect.applies_to(levels_of(self.study, cell, task))]

    def models(self, cell: Cell, traits: Traits) -> dict[str, Model]:
        """The person's model in each of their conditions."""
        models = {}
        for task in cell.tasks:
            model = self.model.with_values(self._own_values(task, traits))
            for effect in self.effects_in(cell, task):
                value = effect.changed_value(model, task.design, traits.in_questions)
                model = model.with_values({effect.parameter: value})
            models[task.condition] = model
        return models

    def true_values(self, task: Task, model: Model) -> dict[str, float]:
        """The values that differ between people or conditions, as columns such as true_c."""
        names = [*self.baselines[task.condition].varied, *(effect.parameter for effect in self.effects)]
        values = {name: value for name, value in model.all_values(task.design).items() if name in names}
        return {f"true_{name}": value for name, value in columns_of(model, task.design, values).items()}

    def _own_values(self, task: Task, traits: Traits) -> dict[str, Value]:
        ranges, from_pilot = self.baselines[task.condition]
        values: dict[str, Value] = {}
        for name, rows in from_pilot.items():
            row = rows[min(int(traits.in_parameters[IN_THE_PILOT] * len(rows)), len(rows) - 1)]
            values[name] = tuple(row.tolist()) if row.ndim else row.item()
        random = np.random.default_rng([traits.seed, traits.number, FOR_SHARES])
        for axis in SimulatedPopulation(self.model, ranges).space({task.condition: task.design}).axes:
            values[axis.name] = axis.drawn([traits.in_parameters[axis.name]], random)
        return values


def study_population(
    study: Study, model: Model, vary: ByName | None, effects: ByName | None = None, pilot: PathLike | None = None
) -> StudyPopulation:
    """People who differ in whatever the model fits by itself: round its defaults, or as they did in a pilot."""
    model = model.for_one_person()
    (free,) = in_unit_of(in_designs(study.designs), choose_free_parameters([model]))
    population = population_of(study, free, vary)._replace(effects=parse_effects(effects, study, model))
    if pilot is not None:
        (varied,) = settings_by_model(vary, [model])
        population = _as_in_the_pilot(population, pilot, given=[*model.values, *varied])
    _check_effects(population)
    return population


def population_of(study: Study, free: FreeParameters, vary: ByName | None) -> StudyPopulation:
    designs = {task.condition: task.design for cell in study.cells for task in cell.tasks}
    ranges = {name: choose_populations([free], vary, design)[0].bounds for name, design in designs.items()}
    return StudyPopulation(study, free.model, {name: Baseline(own, {}) for name, own in ranges.items()})


def _as_in_the_pilot(population: StudyPopulation, folder: PathLike, given: list[str]) -> StudyPopulation:
    """Every condition gets the same baseline, so that only the effects make them differ."""
    study, model = population.study, population.model
    tasks = [(cell, task) for cell in study.cells for task in cell.tasks]
    affected = {
        task.condition for cell, task in tasks if any(each.levels for each in population.effects_in(cell, task))
    }
    pilot = read_pilot(folder, model, [each.name for each in study.conditions if each.name not in affected])
    baselines = {}
    for condition, design in {task.condition: task.design for _, task in tasks}.items():
        ranges = {name: ends for name, ends in population.baselines[condition].ranges.items() if name in given}
        baselines[condition] = Baseline(ranges, pilot.values(model, design, without=given))
    return population._replace(baselines=baselines, pilot=pilot.condition)


def _check_effects(population: StudyPopulation) -> None:
    """Try the effects on the most extreme people, so that whether they are refused does not depend on the seed."""
    if not population.effects:
        return
    extremes = [
        Traits(0, 0, dict.fromkeys(population.parameter_places, end) | {IN_THE_PILOT: row}, in_questions)
        for end, row in product([0.0, 1.0], _extreme_places_in_the_pilot(population))
        for in_questions in (dict.fromkeys(questions_of(population.study), place) for place in (0.0, 1.0))
    ]
    cells = {tuple(task.condition for task in cell.tasks): cell for cell in population.study.cells}.values()

    def values(own: StudyPopulation) -> list[dict[str, float]]:
        everyones = [(cell, own.models(cell, traits)) for cell, traits in product(cells, extremes)]
        return [
            population.true_values(task, models[task.condition]) for cell, models in everyones for task in cell.tasks
        ]

    with_all = values(population)
    for effect in population.effects:
        if with_all == values(
            population._replace(effects=tuple(each for each in population.effects if each != effect))
        ):
            raise CatwarpError(
                f"The effect {effect} changes nothing, because everyone's {effect.column} is 0. Add to it, as in"
                f" {effect.name}=+0.1, or give it values with --vary or -p."
            )


def _extreme_places_in_the_pilot(population: StudyPopulation) -> set[float]:
    places = {0.0}
    for baseline, effect in product(population.baselines.values(), population.effects):
        if (rows := baseline.from_pilot.get(effect.parameter)) is not None:
            places.update((np.ravel([rows.argmin(axis=0), rows.argmax(axis=0)]) + 0.5) / len(rows))
    return places
