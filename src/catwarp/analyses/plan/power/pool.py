"""A pool of simulated people, from which a plan draws its many studies.

The pool has an arm for each order of conditions that someone can sit. Cells that differ only in their keys or features
are one arm, because a model cannot notice those. Person k of every arm, and of the pool without the effect, has the
same traits and the same seeds. So what differs between the arms is the effect, with little chance in it.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from catwarp.analyses.plan.effect import levels_of, questions_of
from catwarp.analyses.plan.filling_in import answer_at
from catwarp.analyses.plan.population import MIN_IN_POOL
from catwarp.analyses.plan.simulated_person import ToSimulate, simulate_people
from catwarp.analyses.plan.study_population import StudyPopulation, Traits
from catwarp.computing.workers import Workers
from catwarp.data.sequences.sequence import TrialSequence
from catwarp.design.study.cells import Cell
from catwarp.design.study.study_file import Study
from catwarp.errors import CatwarpError, unknown
from catwarp.files.tables.reading import from_frame
from catwarp.formulas.formula import Variable
from catwarp.formulas.variables import typed, with_names_as_typed
from catwarp.models.parameters import Value

PEOPLE_IN_A_TASK = 32  # of a worker


class Arm(NamedTuple):
    cell: Cell  # the first of the roster's that have these conditions in this order
    n_cells: int  # how many do


def arms_of(study: Study) -> list[Arm]:
    orders = [tuple(task.condition for task in cell.tasks) for cell in study.cells]
    return [Arm(study.cells[orders.index(order)], n_cells) for order, n_cells in Counter(orders).items()]


def people_in_a_round(study: Study) -> int:
    """A study's `participants` must be a multiple of this."""
    return len(study.cells) * len(study.booths)


class PooledPerson(NamedTuple):
    arm: int
    number: int  # which their twins in the other arms have too
    sequences: list[TrialSequence]  # one for each task, in order
    columns: list[dict[str, object]]  # for each task: all that a formula can name, and the true values
    excluded: str  # the rules that they broke; empty if they are usable
    values: dict[str, Mapping[str, Value]]  # of their model, in each condition


@dataclass(frozen=True, eq=False)
class Pool:
    arms: list[Arm]
    variables: list[Variable]  # of the formula
    people: list[PooledPerson]  # arm by arm, with those who are excluded

    @cached_property
    def usable(self) -> list[PooledPerson]:
        return [person for person in self.people if not person.excluded]

    @cached_property
    def sequences(self) -> list[TrialSequence]:
        """Those of the usable people. Every person has an ID of their own."""
        return [sequence for person in self.usable for sequence in person.sequences]

    @cached_property
    def table(self) -> pd.DataFrame:
        """The formula's variables for each of `sequences`, as `Variables.table` has them."""
        return table_of([row for person in self.usable for row in person.columns], self.variables)

    @cached_property
    def rows(self) -> np.ndarray:
        """The places in `sequences` and `table` as (usable person, task)."""
        return np.arange(len(self.sequences)).reshape(len(self.usable), -1)

    @cached_property
    def members(self) -> list[np.ndarray]:
        """Each arm's places in `usable`."""
        arms = np.array([person.arm for person in self.usable])
        return [np.flatnonzero(arms == arm) for arm in range(len(self.arms))]

    @cached_property
    def shares(self) -> np.ndarray:
        """Each arm's share of a study's people."""
        n_cells = np.array([arm.n_cells for arm in self.arms])
        return n_cells / n_cells.sum()

    @property
    def recruited_for_each_usable(self) -> float:
        """How many people it takes to get a usable one, since whoever is excluded is replaced in the same cell."""
        in_each_arm = len(self.people) / len(self.arms)
        return float(np.sum(self.shares * in_each_arm / np.array([len(own) for own in self.members])))

    def first(self, n: int) -> "Pool":
        """A smaller pool, which is still spread evenly."""
        n_numbers = -(-n * len(self._numbers) * len(self.arms) // len(self.people))
        return Pool(self.arms, self.variables, [person for person in self.people if person.number < n_numbers])

    def as_table(self) -> pd.DataFrame:
        rows = [
            {"participant": sequence.participant, "source": sequence.source, **columns, "excluded": person.excluded}
            for person in self.people
            for sequence, columns in zip(person.sequences, person.columns, strict=True)
        ]
        return pd.DataFrame(rows)

    def drawn(self, size: int, random: np.random.Generator) -> np.ndarray:
        """One study of `size` usable people, as places in `usable`. Someone who is drawn twice counts as two people.

        Each arm is drawn by itself, so twins are no likelier to meet than others. From the same state of `random`, a
        larger study has all the people of a smaller one, which makes a curve over sizes smooth.
        """
        counts = np.rint(size * self.shares).astype(int)
        places = random.random((counts.max(), len(self.arms)))
        by_arm = zip(self.members, counts, places.T, strict=True)
        return np.concatenate([own[(place[:count] * len(own)).astype(int)] for own, count, place in by_arm])

    def resampled(self, random: np.random.Generator) -> np.ndarray:
        """Another pool that could have been simulated, as places in `usable`. Twins come and go together."""
        times = np.bincount(random.choice(self._numbers, len(self._numbers)), minlength=self._numbers.max() + 1)
        return np.repeat(np.arange(len(self.usable)), times[[person.number for person in self.usable]])

    @cached_property
    def _numbers(self) -> np.ndarray:
        return np.unique([person.number for person in self.people])


def table_of(rows: Sequence[dict[str, object]], variables: Sequence[Variable]) -> pd.DataFrame:
    names = [variable.name for variable in variables]
    text = with_names_as_typed(from_frame(pd.DataFrame(rows, dtype=object), []), names)
    known = [name for name in text if not name.startswith("true_")]
    for name in names:
        if name not in known:
            raise CatwarpError(
                f"{unknown('variable', name, known)} To plan with a covariate, make it a question of the design."
            )
        if (text[name] == "").any():
            raise CatwarpError(f"Some groups are never asked {name}. Ask everyone, or leave it out of the formula.")
    return pd.DataFrame(
        {str(variable): typed(variable, text[variable.name]) for variable in variables}, range(len(rows))
    )


def columns_in(study: Study, cell: Cell, traits: Traits) -> list[dict[str, object]]:
    """What a formula can name in each of this person's tasks."""
    asked = {question.name for task in cell.tasks for question in task.design.questions}
    questions = {name: question for name, question in questions_of(study).items() if name in asked}
    answers = {name: answer_at(question, traits.in_questions[name]) for name, question in questions.items()}
    return [{**answers, **levels_of(study, cell, task)} for task in cell.tasks]


def even_traits(population: StudyPopulation, variables: Sequence[Variable], n: int, seed: int) -> list[Traits]:
    """The traits of about `n` people, spread evenly over all their ranges.

    If the `variables` or an effect have a question, everyone has a twin with the opposite answers. So a covariate
    without an effect has none in the pool either.
    """
    from scipy.stats import qmc  # here, because it is slow to load

    parameters, questions = population.parameter_places, list(questions_of(population.study))
    named = {each.name.casefold() for each in variables}
    is_mirrored = any(name.casefold() in named for name in questions) or any(e.questions for e in population.effects)
    n_distinct = -(-n // 2) if is_mirrored else n
    sobol = qmc.Sobol(max(1, len(parameters) + len(questions)), rng=seed)
    everyone = []
    for number, point in enumerate(sobol.random_base2((n_distinct - 1).bit_length())[:n_distinct]):
        own, answers = dict(zip(parameters, point.tolist(), strict=False)), point[len(parameters) :]
        for places in [answers, 1 - answers] if is_mirrored else [answers]:
            everyone.append(Traits(seed, number, own, dict(zip(questions, places.tolist(), strict=False))))
    return everyone


def make_pool(
    population: StudyPopulation,
    arms: Sequence[Arm],
    variables: Sequence[Variable],
    everyone: Sequence[Traits],
    workers: Workers,
    known: Sequence[PooledPerson] = (),
) -> Pool:
    """Simulate everyone in each arm. `known` has the people of any arms that need not be simulated again."""
    missing = [arm for arm in range(len(arms)) if arm not in {person.arm for person in known}]
    tasks = [
        (population, arms[arm].cell, arm, everyone[first : first + PEOPLE_IN_A_TASK], first)
        for arm in missing
        for first in range(0, len(everyone), PEOPLE_IN_A_TASK)
    ]
    fresh = [person for own in workers.map(_simulate, tasks, "Simulating") for person in own]
    pool = Pool(list(arms), list(variables), sorted([*known, *fresh], key=lambda person: person.arm))
    _require_usable_people(pool, len(everyone))
    return pool


def _simulate(
    population: StudyPopulation, cell: Cell, arm: int, everyone: Sequence[Traits], first: int
) -> list[PooledPerson]:
    people = [
        ToSimulate(f"sim{arm + 1}-{place + 1}", traits.number, population.models(cell, traits))
        for place, traits in enumerate(everyone, start=first)
    ]
    simulated = simulate_people(population.study, cell, people, everyone[0].seed)
    pooled = []
    for traits, who, person in zip(everyone, people, simulated, strict=True):
        columns = [
            {**own, **population.true_values(task, who.models[task.condition])}
            for task, own in zip(cell.tasks, columns_in(population.study, cell, traits), strict=True)
        ]
        values = {condition: model.values for condition, model in who.models.items()}
        pooled.append(PooledPerson(arm, traits.number, person.sequences, columns, person.excluded, values))
    return pooled


def _require_usable_people(pool: Pool, n: int) -> None:
    for arm, members in zip(pool.arms, pool.members, strict=True):
        if len(members) < max(1, min(MIN_IN_POOL, n // 4)):
            ((reason, _),) = Counter(person.excluded for person in pool.people if person.excluded).most_common(1)
            raise CatwarpError(
                f"The study's rules exclude {n - len(members)} of {n} simulated people in “{arm.cell.name}”, mostly for"
                f" “{reason}”. Choose other parameters or another model, or change the design or its rules."
            )
