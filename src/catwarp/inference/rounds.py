"""Estimates each model's population, in rounds.

Each person's likelihood is worked out at many points. Chains then draw the population by reweighting those points.
The draws show where more points are needed, and so on, until the diagnostics are good or the rounds run out.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import count, islice
from typing import Any, TypeVar

import numpy as np

from catwarp.inference.chains import DRAWS_IN_A_CHAIN, N_CHAINS, run_chain
from catwarp.inference.diagnostics import AIM, Diagnostics, check_person, diagnose
from catwarp.inference.exploring import Exploration, batch_size, explore, refine
from catwarp.inference.people import Participant
from catwarp.inference.population import Population
from catwarp.inference.reweighting import PlacedPoints
from catwarp.plumbing.workers import Task, Workers

BATCHES_BY_ROUND = (1, 2, 2, 4)  # how many more points each person gets, each time that they get more
STEPS = 150  # of each chain at first
MOST_STEPS = 1200
STEPS_OF_A_LOOK = 75

Result = TypeVar("Result")


@dataclass
class Run:
    """One model's estimate as it stands."""

    population: Population
    participants: Sequence[Participant]
    effort: int
    seed: int
    explorations: list[Exploration] = field(init=False)
    draws: np.ndarray = field(init=False)  # of u, as (chain, draw, unknown)
    diagnostics: Diagnostics | None = None
    is_looking: bool = True
    goes_on: bool = False  # whether the points are as they were, so that new draws can join the latest ones
    n_refinements: int = 0
    n_samplings: int = 0
    steps: int = STEPS

    @property
    def name(self) -> str:
        return self.population.space.model.name

    @property
    def u(self) -> np.ndarray:
        """(draw, unknown), for one chain after another."""
        return np.concatenate(self.draws)

    @property
    def people(self) -> list[PlacedPoints]:
        space = self.population.space
        pairs = zip(self.participants, self.explorations, strict=True)
        return [PlacedPoints(participant.dimensions(space), found.points) for participant, found in pairs]

    @property
    def needs_points(self) -> bool:
        if self.n_refinements == len(BATCHES_BY_ROUND):
            return False
        aim = AIM._replace(error_from_points=AIM.error_from_points / np.sqrt(self.effort))
        return self.diagnostics is None or not self.diagnostics.points_meet(aim)

    @property
    def needs_steps(self) -> bool:
        if self.diagnostics is None or len(self.draws) < N_CHAINS:
            return True
        return self.steps < MOST_STEPS and not self.diagnostics.chains_meet(AIM)

    def tasks_to_explore(self) -> list[Task]:
        return [(self.population, participant, self.effort, self.seed) for participant in self.participants]

    def tasks_to_refine(self) -> list[Task]:
        some_draws = self.u[::4]  # enough to say where the population lies
        tasks = []
        for participant, found in zip(self.participants, self.explorations, strict=True):
            batch = batch_size(self.population, found.points.z.shape[1], self.effort)
            n_points = batch * BATCHES_BY_ROUND[self.n_refinements]
            tasks.append((self.population, participant, found, some_draws, n_points, self.seed))
        return tasks

    def tasks_to_sample(self) -> list[Task]:
        """Until the points are known to be enough, one short chain takes a look at where the next ones should go."""
        n_chains, steps = (1, STEPS_OF_A_LOOK) if self.is_looking else (N_CHAINS, self.steps)
        seeds = [(self.seed, self.n_samplings, chain) for chain in range(n_chains)]
        shared = self.population, self.people, self.u, steps * self.effort
        return [(*shared, seed) for seed in seeds]

    def tasks_to_check(self) -> list[Task]:
        return [(self.population, person, self.draws) for person in self.people]


def run_rounds(
    populations: Sequence[Population], participants: Sequence[Participant], effort: int, seed: int, workers: Workers
) -> list[Run]:
    runs = [Run(population, participants, effort, seed) for population in populations]
    for run, explorations in for_each(runs, explore, Run.tasks_to_explore, workers, "Exploring each participant"):
        run.explorations = explorations
        shape = N_CHAINS, DRAWS_IN_A_CHAIN, run.population.n_unknowns
        run.draws = np.random.default_rng(seed).standard_normal(shape)  # the prior

    unfinished = [run for run in runs if run.population.n_unknowns]
    _sample(unfinished, workers, "A first look")
    for number in count(1):
        if not unfinished:
            break
        _one_round(unfinished, f"Round {number}", workers)
        unfinished = [run for run in unfinished if run.needs_points or run.needs_steps]
    return runs


def _one_round(runs: list[Run], label: str, workers: Workers) -> None:
    for run in runs:
        run.goes_on = not run.needs_points and not run.is_looking
        run.is_looking = run.needs_points and run.n_refinements + 1 < len(BATCHES_BY_ROUND)
    short_of_points = [run for run in runs if run.needs_points]
    for run, explorations in for_each(short_of_points, refine, Run.tasks_to_refine, workers, f"{label}, replaying"):
        run.explorations = explorations
        run.n_refinements += 1
    _sample(runs, workers, f"{label}, sampling")
    to_check = [run for run in runs if run.n_refinements > 1]  # the first look is too rough to have aimed well
    for run, checks in for_each(to_check, check_person, Run.tasks_to_check, workers, f"{label}, checking"):
        run.diagnostics = diagnose(run.population, run.draws, checks)


def _sample(runs: list[Run], workers: Workers, label: str) -> None:
    for run, chains in for_each(runs, run_chain, Run.tasks_to_sample, workers, label):
        run.n_samplings += 1
        if run.goes_on:
            run.draws, run.steps = np.concatenate([run.draws, chains], axis=1)[:, ::2], 2 * run.steps
        else:
            run.draws = np.array(chains)


def for_each(
    runs: Sequence[Run],
    function: Callable[..., Result],
    tasks_of: Callable[[Run], list[tuple[Any, ...]]],
    workers: Workers,
    label: str,
) -> list[tuple[Run, list[Result]]]:
    """Each run with the results of its tasks. All runs' tasks go out together, to keep the workers busy."""
    by_run = [tasks_of(run) for run in runs]
    everything = [task for tasks in by_run for task in tasks]
    results = iter(list(workers.map(function, everything, label)) if everything else [])
    return [(run, list(islice(results, len(tasks)))) for run, tasks in zip(runs, by_run, strict=True)]
