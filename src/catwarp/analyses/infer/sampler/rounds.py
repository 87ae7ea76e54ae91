"""Estimates each model's population, in rounds.

Each person's likelihood is worked out at many points. Chains then draw the population by reweighting those points.
The draws show where more points are needed, and so on, until the diagnostics are good or a limit is reached.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import count, islice
from typing import Any, TypeVar

import numpy as np

from catwarp.analyses.infer.people import Participant
from catwarp.analyses.infer.population import Population
from catwarp.analyses.infer.sampler.chains import DRAWS_IN_A_CHAIN, N_CHAINS, WALKERS, look, run_chain
from catwarp.analyses.infer.sampler.diagnostics import (
    AIM,
    TRUSTED,
    Diagnostics,
    Standard,
    check_person,
    diagnose,
    diagnose_points,
)
from catwarp.analyses.infer.sampler.exploring import Explored, batch_size, explore_part, refine
from catwarp.analyses.infer.sampler.reweighting import Part, PersonPoints
from catwarp.computing.workers import Task, Workers
from catwarp.estimation.sampling.hamiltonian import Tuning

# At first, looks at the population take turns with half batches of points, until two looks agree.
FEWEST_LOOKS, MOST_LOOKS = 3, 12
LOOKS_AGREE = 1.2  # standard deviations
# Each later round gives each person so many batches. The second is for the diagnostics' aim, and the rest are given
# only while the result could not be trusted. The same goes for longer chains.
BATCHES_BY_ROUND = (2, 4, 8, 16, 32, 64)
ROUNDS_FOR_THE_AIM = 2
THINNING_FOR_THE_AIM, MOST_THINNING = 2, 32

Result = TypeVar("Result")


@dataclass
class Sampling:
    """The state of the sampler for one model's population, which each round updates."""

    population: Population
    participants: Sequence[Participant]
    effort: int
    seed: int
    explored: list[Explored] = field(init=False)  # for each of `parts`
    u: np.ndarray = field(init=False)  # (draw, unknown), for one chain after another
    tuning: Tuning = field(init=False)
    diagnostics: Diagnostics | None = None
    is_settling: bool = True
    n_refinements: int = 0  # since it settled
    n_samplings: int = 0
    thinning: int = 1
    n_chains: int = N_CHAINS

    @property
    def name(self) -> str:
        return self.population.space.model.name

    @property
    def parts(self) -> list[Participant]:
        return [part for participant in self.participants for part in participant.parts(self.population.space)]

    @property
    def explored_by_person(self) -> list[list[tuple[Participant, Explored]]]:
        each = iter(self.explored)
        return [[(part, next(each)) for part in own.parts(self.population.space)] for own in self.participants]

    @property
    def people(self) -> list[PersonPoints]:
        """Each person's points. An outlier is as likely to guess as to have any values that the prior allows."""
        people = []
        for participant, own in zip(self.participants, self.explored_by_person, strict=True):
            parts = [Part(part.place(self.population), each.found.points, each.approximation) for part, each in own]
            either = [np.logaddexp(each.log_evidence, part.log_likelihood_of_guessing) for part, each in own]
            people.append(PersonPoints(parts, float(np.sum(either) - len(own) * np.log(2)), participant.weight))
        return people

    @property
    def aim(self) -> Standard:
        return AIM._replace(error_from_points=AIM.error_from_points / np.sqrt(self.effort))

    @property
    def needs_points(self) -> bool:
        if self.diagnostics is None or self.n_refinements == len(BATCHES_BY_ROUND):
            return False
        return not self.diagnostics.of_points.meet(self.aim if self.n_refinements < ROUNDS_FOR_THE_AIM else TRUSTED)

    @property
    def needs_steps(self) -> bool:
        if self.diagnostics is None or self.thinning == MOST_THINNING:
            return False
        return not self.diagnostics.chains_meet(AIM if self.thinning < THINNING_FOR_THE_AIM else TRUSTED)

    def tasks_to_explore(self) -> list[Task]:
        return [(self.population, part, self.effort, self.seed) for part in self.parts]

    def tasks_to_refine(self) -> list[Task]:
        some_draws = self.u[:: -(-len(self.u) // 500)]  # enough to say where the population lies
        tasks = []
        for part, (found, *_) in zip(self.parts, self.explored, strict=True):
            batch = batch_size(self.population, found.points.size, self.effort)
            n_points = batch // 2 if self.is_settling else batch * BATCHES_BY_ROUND[self.n_refinements]
            tasks.append((self.population, part, found, some_draws, n_points, self.seed))
        return tasks

    def tasks_to_look(self) -> list[Task]:
        n_windows = 6 if self.n_samplings == 0 else 4
        return [(self.population, self.people, self._starts(1)[0], n_windows, (self.seed, self.n_samplings))]

    def tasks_to_sample(self) -> list[Task]:
        return self._chains_from(self._starts(self.n_chains))

    def tasks_to_go_on(self) -> list[Task]:
        return self._chains_from(self.u.reshape(N_CHAINS, -1, WALKERS, self.population.n_unknowns)[:, -1])

    def _chains_from(self, starts: np.ndarray) -> list[Task]:
        people, thinning = self.people, self.thinning * self.effort
        return [
            (self.population, people, start, self.tuning, thinning, (self.seed, self.n_samplings, chain))
            for chain, start in enumerate(starts)
        ]

    def tasks_to_check(self) -> list[Task]:
        return [(self.population, person, self.u) for person in self.people]

    def _starts(self, n_chains: int) -> np.ndarray:
        return np.random.default_rng([self.seed, self.n_samplings]).choice(self.u, (n_chains, WALKERS), replace=False)


def settled(
    populations: Sequence[Population], participants: Sequence[Participant], effort: int, seed: int, workers: Workers
) -> list[Sampling]:
    """Begin each population's sampling, and go as far as rough draws."""
    samplings = [Sampling(population, participants, effort, seed) for population in populations]
    explore(samplings, workers)
    _settle([sampling for sampling in samplings if sampling.population.n_unknowns], workers)
    return samplings


def explore(samplings: Sequence[Sampling], workers: Workers) -> None:
    for sampling, explored in for_each(
        samplings, explore_part, Sampling.tasks_to_explore, workers, "Exploring each participant"
    ):
        sampling.explored = explored
        shape = N_CHAINS * DRAWS_IN_A_CHAIN, sampling.population.n_unknowns
        sampling.u = np.random.default_rng(sampling.seed).standard_normal(shape)  # the prior


def first_round(samplings: Sequence[Sampling], workers: Workers) -> None:
    """Add the points that rough draws call for, which is much quicker than to learn that from whole chains."""
    samplings = [sampling for sampling in samplings if sampling.population.n_unknowns]
    add_points(samplings, "Round 1, replaying", workers)
    look_again(samplings, "Round 1, looking", workers)
    short_of_points = [
        sampling
        for sampling, checks in for_each(samplings, check_person, Sampling.tasks_to_check, workers, "Round 1, checking")
        if not diagnose_points(sampling.population, sampling.u, checks).meet(sampling.aim)
    ]
    add_points(short_of_points, "Round 1, replaying more", workers)
    look_again(short_of_points, "Round 1, looking again", workers)
    sample(samplings, "Round 1, sampling", workers)
    _check(samplings, "Round 1, checking", workers)


def remaining_rounds(samplings: Sequence[Sampling], workers: Workers) -> None:
    for number in count(2):
        unfinished = [sampling for sampling in samplings if sampling.needs_points or sampling.needs_steps]
        if not unfinished:
            return
        short_of_points = [sampling for sampling in unfinished if sampling.needs_points]
        # Too few points also hamper the chains.
        short_of_steps = [sampling for sampling in unfinished if not sampling.needs_points]
        add_points(short_of_points, f"Round {number}, replaying", workers)
        look_again(short_of_points, f"Round {number}, looking", workers)
        sample(short_of_points, f"Round {number}, sampling", workers)
        _go_on(short_of_steps, f"Round {number}, sampling for longer", workers)
        _check(unfinished, f"Round {number}, checking", workers)


def _check(samplings: Sequence[Sampling], label: str, workers: Workers) -> None:
    for sampling, checks in for_each(samplings, check_person, Sampling.tasks_to_check, workers, label):
        sampling.diagnostics = diagnose(sampling.population, sampling.u, checks)


def _settle(samplings: list[Sampling], workers: Workers) -> None:
    """Alternate pilot runs and new points until the population stops moving. It can be seen only where points lie."""
    for number in range(1, MOST_LOOKS + 1):
        earlier = [sampling.u.mean(axis=0) for sampling in samplings]
        look_again(samplings, f"Look {number}", workers)
        for sampling, before in zip(samplings, earlier, strict=True):
            has_moved = np.any(np.abs(sampling.u.mean(axis=0) - before) > LOOKS_AGREE * sampling.u.std(axis=0))
            sampling.is_settling = number < FEWEST_LOOKS or (bool(has_moved) and number < MOST_LOOKS)
        samplings = [sampling for sampling in samplings if sampling.is_settling]
        add_points(samplings, f"Look {number}, replaying", workers)


def look_again(samplings: list[Sampling], label: str, workers: Workers) -> None:
    for sampling, ((u, tuning),) in for_each(samplings, look, Sampling.tasks_to_look, workers, label):
        sampling.u, sampling.tuning = u, tuning
        sampling.n_samplings += 1


def add_points(samplings: list[Sampling], label: str, workers: Workers) -> None:
    for sampling, explored in for_each(samplings, refine, Sampling.tasks_to_refine, workers, label):
        sampling.explored = explored
        sampling.n_refinements += not sampling.is_settling


def sample(samplings: list[Sampling], label: str, workers: Workers) -> None:
    for sampling, chains in for_each(samplings, run_chain, Sampling.tasks_to_sample, workers, label):
        sampling.u = np.reshape(chains, (-1, sampling.population.n_unknowns))
        sampling.n_samplings += 1


def _go_on(samplings: list[Sampling], label: str, workers: Workers) -> None:
    """Make the chains twice as long, and keep every other step."""
    for sampling, chains in for_each(samplings, run_chain, Sampling.tasks_to_go_on, workers, label):
        whole = np.concatenate([sampling.u.reshape(np.shape(chains)), chains], axis=1)
        sampling.u = whole[:, 1::2].reshape(sampling.u.shape)
        sampling.n_samplings += 1
        sampling.thinning *= 2


def for_each(
    samplings: Sequence[Sampling],
    function: Callable[..., Result],
    tasks_of: Callable[[Sampling], list[tuple[Any, ...]]],
    workers: Workers,
    label: str,
) -> list[tuple[Sampling, list[Result]]]:
    """Pair each sampling with the results of its tasks. All tasks go out together, to keep the workers busy."""
    by_model = [tasks_of(sampling) for sampling in samplings]
    everything = [task for tasks in by_model for task in tasks]
    results = iter(list(workers.map(function, everything, label)) if everything else [])
    return [(sampling, list(islice(results, len(tasks)))) for sampling, tasks in zip(samplings, by_model, strict=True)]
