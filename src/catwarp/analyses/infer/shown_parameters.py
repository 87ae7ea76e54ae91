"""Which of a model's parameters a group's trials can show. The others keep their defaults."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import special

from catwarp.analyses.infer.estimates import estimated_columns, summary_of
from catwarp.analyses.infer.people import Participant
from catwarp.analyses.infer.population import Population
from catwarp.analyses.infer.sampler.rounds import Sampling, first_round, for_each, settled
from catwarp.computing.workers import Task, Workers
from catwarp.estimation.options import FitOptions
from catwarp.estimation.parameters.identifiability import identify, imitators
from catwarp.estimation.search.optimiser import minimise
from catwarp.estimation.trial_objective import TrialObjective

PEOPLE_TO_IDENTIFY = 8
PEOPLE_TO_POOL = 40
CAN_TAKE_OVER = ("lapse", "gamma")  # the response options that may do the work of a learner's own parameters
ALPHA = 0.05
NEAR_ITS_DEFAULT = 0.02
MANY_LAPSES = 0.15  # such a median is tested even if a thin tail of its draws reaches 0


def shown_by_design(population: Population, participants: Sequence[Participant]) -> Population:
    """Drop the parameters that no condition can show, unless they were asked about. A few people's trials tell."""
    idle = set(population.priors) - set(population.asked)
    stand_ins: dict[str, list[str]] = defaultdict(list)
    for objective in _pooled(population, participants, PEOPLE_TO_IDENTIFY):
        found = identify(objective.space, objective.predicted)
        idle &= {axis.name for axis in found.idle}
        for name, others in found.stand_ins.items():
            stand_ins[name] += others
        if not idle:
            return population
    return without(population, idle, {name: idle.intersection(others) for name, others in stand_ins.items()})


class Needless(NamedTuple):
    option: str
    imitators: list[str]  # the parameters that can do its work


def needless_option(population: Population, participants: Sequence[Participant], u: np.ndarray) -> Needless | None:
    """A response option that the draws `u` put far from its default, though the responses do not need it.

    Errors that come equally often on all items may be lapses or a low c. Any high c goes with a lapse, so the prior
    favours that account, and can do so strongly. It stands only if a likelihood ratio test on the pooled trials agrees.
    """
    if not population.space.is_smooth or population.space.model.is_random:  # a search's luck would decide the test
        return None
    for name in CAN_TAKE_OVER:
        if _is_far_from_its_default(name, population, u):
            objectives = _pooled(population, participants, PEOPLE_TO_POOL)
            if others := _imitators_unless_needed(name, objectives):
                return Needless(name, others)
    return None


def without_option(population: Population, needless: Needless) -> Population:
    """Drop a needless option, unless it was asked about. Then it and its imitators stand in for each other."""
    stand_ins = {name: [needless.option] for name in needless.imitators}
    if needless.option in population.asked:
        return without(population, [], stand_ins | {needless.option: needless.imitators})
    return without(population, [needless.option], stand_ins)


def sampled_without_needless_options(
    populations: Sequence[Population], participants: Sequence[Participant], effort: int, seed: int, workers: Workers
) -> list[Sampling]:
    """Take each population through its first round, and start afresh with any that loses a needless response option.

    That is tested early, because such an option gives the posterior two peaks, and chains seldom cross between them.
    """

    def tasks_to_test(sampling: Sampling) -> list[Task]:
        return [(sampling.population, participants, sampling.u)]

    latest: dict[str, Sampling] = {}
    while populations:
        samplings = settled(populations, participants, effort, seed, workers)
        first_round(samplings, workers)
        latest |= {sampling.name: sampling for sampling in samplings}
        populations = []
        for sampling, (needless,) in for_each(
            samplings, needless_option, tasks_to_test, workers, "Testing response options"
        ):
            if needless:
                sampling.population = without_option(sampling.population, needless)
                populations += [] if needless.option in sampling.population.asked else [sampling.population]
    return list(latest.values())


def _is_far_from_its_default(name: str, population: Population, u: np.ndarray) -> bool:
    """Whether the draws put an option far from its default. One that the user's bounds rule out does not count."""
    model = population.space.model
    columns = [column for column in estimated_columns(population, u) if column.axis.name == name]
    if not columns or not model.has_option(name):
        return False
    default, (least, most) = model.number(name), columns[0].axis.bounds
    return least <= default <= most and any(
        not low - NEAR_ITS_DEFAULT <= default <= high + NEAR_ITS_DEFAULT or (name == "lapse" and median > MANY_LAPSES)
        for median, low, high in (summary_of(column.median) for column in columns)
    )


def _imitators_unless_needed(name: str, objectives: Sequence[TrialObjective]) -> list[str]:
    """The parameters that can do an option's work; or none, if a likelihood ratio test says that it is needed."""
    gain, others = 0.0, []
    for free in objectives:
        (option,) = (axis for axis in free.space.axes if axis.name == name)
        fixed = TrialObjective(free.space.without([option]), free.sequences, free.options)
        with_it, without_it = (minimise(each.loss, each.space.size, 0, 1, "smooth") for each in (free, fixed))
        gain += without_it.loss - with_it.loss
        if special.chdtrc(len(objectives), 2 * gain) < ALPHA:  # the tail of chi-squared
            return []
        others += imitators(option, free.space, free.predicted, without_it.x)
    return list(dict.fromkeys(others))


def _pooled(population: Population, participants: Sequence[Participant], most: int) -> list[TrialObjective]:
    """An objective for each condition, with the trials of so many people at most."""
    alike = defaultdict(list)
    for part in (part for participant in participants for part in participant.parts(population.space)):
        alike[tuple(part.conditions)].append(part)
    return [
        TrialObjective(
            parts[0].own_space(population.space),
            [sequence for part in parts[:most] for sequence in part.sequences],
            FitOptions(parts[0].phase),
        )
        for parts in alike.values()
    ]


def without(population: Population, idle: Collection[str], stand_ins: Mapping[str, Collection[str]]) -> Population:
    space, earlier = population.space, population.stand_ins
    priors = {name: prior for name, prior in population.priors.items() if name not in idle}
    return replace(
        population,
        space=space.without([axis for axis in space.axes if axis.name in idle]),
        priors=priors,
        dropped=(*population.dropped, *sorted(idle)),
        stand_ins={name: sorted({*earlier.get(name, ()), *stand_ins.get(name, ())}) for name in priors},
    )
