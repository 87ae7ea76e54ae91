"""How often `infer` would find a term, without running it on each of many studies.

The sampler is run once, on the pool, with each person weighted so that all add up to one study. That gives the interval
of a typical study. How far its ends move from study to study follows from each person's influence on them, as in the
Bayesian infinitesimal jackknife (Giordano & Broderick, 2023).
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from catwarp.analyses.infer.estimates import estimated_columns
from catwarp.analyses.infer.forecast.balancing import Balance
from catwarp.analyses.infer.forecast.likelihoods import log_likelihoods, with_points
from catwarp.analyses.infer.people import Participant
from catwarp.analyses.infer.population import Population
from catwarp.analyses.infer.question import Question
from catwarp.analyses.infer.sampler.chains import N_CHAINS, WALKERS
from catwarp.analyses.infer.sampler.rounds import Sampling, add_points, look_again, sample, settled
from catwarp.analyses.infer.shown_parameters import Needless, needless_option, without_option
from catwarp.analyses.infer.terms import term_effects
from catwarp.analyses.infer.verdicts import ACT_AS_ONE, Effect, Judged, interval_of, with_intervals
from catwarp.computing.workers import Workers

FIRST_LOOK = 40  # people, who show where the population lies
CLOSE_ENOUGH = 1.5  # the factor by which the size that is sampled may miss the one that is sought
MOST_LOOKS, MOST_SAMPLINGS = 3, 2


class TermForecast(NamedTuple):
    """One coefficient's estimate and interval in a typical study, of `size` people."""

    size: float
    estimate: float
    ends: np.ndarray  # the low one and the high one
    deviations: np.ndarray  # the standard deviations of those, from study to study
    error: float = 0  # of the ends, from having only so many people and draws

    def chances(self, sizes: np.ndarray, errors: np.ndarray | float = 0) -> np.ndarray:
        """How often the interval lies above 0, and below it, if the forecast is off by so many `errors`.

        At other sizes, the interval is taken to narrow as 1/√n.
        """
        narrowing = np.sqrt(self.size / sizes)
        low, high = (self.estimate + errors * self.error + narrowing * (end - self.estimate) for end in self.ends)
        return special.ndtr([low / (narrowing * self.deviations[0]), -high / (narrowing * self.deviations[1])])


class Forecast(NamedTuple):
    coefficients: list[TermForecast]
    population: Population  # without any option that a typical study does not need
    rivals: list[str]


SizeSought = Callable[[Sequence[TermForecast]], float]


@dataclass(frozen=True)
class WeightedPool:
    """A pool of simulated people, and a term to find. Its arrays have a value for each of `question.participants`."""

    question: Question
    population: Population
    asked: tuple[str, str]  # the parameter and the term
    arms: np.ndarray  # a study has a fixed number of people in each
    shares: np.ndarray  # of those, by arm
    numbers: np.ndarray  # people with one number have their random numbers in common
    is_usable: np.ndarray  # whether the study's rules keep them
    balance: Balance

    def forecast(
        self, size: float, size_sought: SizeSought, seed: int, workers: Workers, is_main: bool = True
    ) -> Forecast:
        """Forecast the term at about the size that `size_sought` asks for, starting from `size`.

        Only the main forecast of a plan gets all the chains, and tests for needless options as `infer` does.
        """
        first = np.argsort(self.numbers[self.is_usable], kind="stable")[:FIRST_LOOK]
        (of_a_few,) = settled([self.population], [self._usable[place] for place in first], 1, seed, workers)
        sampling = with_points(self._usable, of_a_few, workers, are_few=True)
        sampling.n_chains = N_CHAINS if is_main else N_CHAINS // 2
        for _ in range(MOST_LOOKS):
            self._look(sampling, size, workers)
            earlier, size = size, size_sought([_rough(each, size) for each in self._intervals(sampling)])
            if _are_close(size, earlier):
                break
        # Rough draws are too narrow to judge gamma by. They do show many lapses, and that spares a long run.
        needless = self._needless(sampling) if is_main else None
        if not needless or needless.option != "lapse":
            sampling.is_settling = False
            add_points([sampling], "Replaying the pool again", workers)
            for _ in range(MOST_SAMPLINGS):
                self._look(sampling, size, workers)
                sample([sampling], "Sampling a typical study", workers)
                coefficients = self._forecasts(sampling, size, workers)
                earlier, size = size, size_sought(coefficients)
                if _are_close(size, earlier) or not is_main:
                    break
            needless = self._needless(sampling) if is_main else None
        if needless:
            without = replace(self, population=without_option(self.population, needless))
            return without.forecast(size, size_sought, seed, workers)
        return Forecast(coefficients, self.population, self._rivals(sampling))

    def _needless(self, sampling: Sampling) -> Needless | None:
        needless = needless_option(self.population, self._usable, sampling.u)
        return needless if needless and needless.option not in self.population.asked else None

    @cached_property
    def _usable(self) -> list[Participant]:
        everyone = zip(self.question.participants, self.numbers.tolist(), self.is_usable, strict=True)
        return [each._replace(twin=number) for each, number, is_usable in everyone if is_usable]

    def _weights(self, size: float) -> np.ndarray:
        """The usable people's weights, which add up to a study of this size in each arm."""
        weights, arms = self.balance.weights[self.is_usable], self.arms[self.is_usable]
        return weights * (size * self.shares / np.bincount(arms, weights))[arms]

    def _look(self, sampling: Sampling, size: float, workers: Workers) -> None:
        pairs = zip(sampling.participants, self._weights(size), strict=True)
        sampling.participants = [each._replace(weight=weight) for each, weight in pairs]
        look_again([sampling], "Looking at a typical study", workers)

    def _effects(self, sampling: Sampling) -> list[Effect]:
        columns = estimated_columns(self.population, sampling.u)
        effects = term_effects(self.population, sampling.u, columns, self.question)
        return [each for each in effects if not each.column.is_mirrored]

    def _intervals(self, sampling: Sampling) -> list[Judged]:
        return with_intervals([each for each in self._effects(sampling) if each.question == self.asked])

    def _rivals(self, sampling: Sampling) -> list[str]:
        """The other parameters whose effects trade off against the one that is sought."""
        rivals = [
            other.column.axis.name
            for own, other in product(self._effects(sampling), repeat=2)
            if own.question == self.asked and own.of_what == other.of_what and other.column.axis.name != self.asked[0]
            if abs(np.corrcoef(own.between_bounds, other.between_bounds)[0, 1]) >= ACT_AS_ONE
        ]
        return list(dict.fromkeys(rivals))

    def _forecasts(self, sampling: Sampling, size: float, workers: Workers) -> list[TermForecast]:
        logs = pd.DataFrame(log_likelihoods(sampling, sampling.u, workers))
        logs -= logs.groupby(self.arms[self.is_usable]).transform("mean")
        weights = self._weights(size)
        forecasts = []
        for found in self._intervals(sampling):
            draws, ends = found.effect.draws, np.array([found.low, found.high])
            halves = zip(np.split(draws, 2), np.split(logs.to_numpy(), 2, axis=1), strict=True)
            first, second = (_influence(own, of_people, draws, ends) for own, of_people in halves)
            # A product of two halves' estimates, where a square would add the draws' own noise.
            deviations = np.sqrt(np.maximum(weights @ (first * second), (draws.std() / 10) ** 2))
            moves = np.zeros(len(self.arms))
            moves[self.is_usable] = weights * (first + second).mean(axis=1) / 2
            of_pool = np.linalg.norm(np.bincount(self.numbers, self.balance.left_over(moves)))
            forecasts.append(
                TermForecast(size, np.median(draws), ends, deviations, np.hypot(of_pool, _of_draws(found)))
            )
        return forecasts


def _are_close(size: float, other: float) -> bool:
    return 1 / CLOSE_ENOUGH < size / other < CLOSE_ENOUGH


def _rough(found: Judged, size: float) -> TermForecast:
    """A forecast from few draws, as if studies differed by as much as each is unsure."""
    estimate, deviation = found.effect.draws.mean(), found.effect.draws.std()
    ends = estimate + deviation * special.ndtri(found.alpha / 2) * np.array([1, -1])
    return TermForecast(size, estimate, ends, np.full(2, deviation))


def _of_draws(found: Judged) -> float:
    """The Monte Carlo error of the interval's end that is nearer to 0, from how far independent walkers differ."""
    end = int(abs(found.high) < abs(found.low))
    by_walker = found.effect.draws.reshape(-1, WALKERS).T
    return np.std([interval_of(own, found.alpha)[end] for own in by_walker], ddof=1) / np.sqrt(WALKERS)


def _influence(some_draws: np.ndarray, logs: np.ndarray, draws: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """How far one more of each person would move the interval's ends, as (person, end). `logs` are at `some_draws`.

    A posterior mean moves by its covariance with the person's log-likelihood, and so does a posterior variance.
    """
    standard = (some_draws - some_draws.mean()) / some_draws.std()
    on_mean = logs @ standard / len(standard) * draws.var() / some_draws.std()
    on_log_width = logs @ (standard**2 - 1) / len(standard) / 2
    return on_mean[:, None] + on_log_width[:, None] * (ends - draws.mean())
