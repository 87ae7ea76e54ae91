"""Each person's own parameters, given their responses and the population."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from catwarp.inference.evidence import Evidence, can_learn_from_others, under_the_others, under_the_priors
from catwarp.inference.kernels import one_point_each
from catwarp.inference.people import Likelihood, Participant
from catwarp.inference.population import Population
from catwarp.inference.reweighting import PlacedPoints, PointWeights
from catwarp.inference.scale import values_at

DRAWS_AT_ONCE = 200


class Individual(NamedTuple):
    draws: pd.DataFrame  # a row for each draw of the population, and a column for each of their parameters
    evidence: Evidence
    n_floored: int  # responses that the model all but rules out, even where it fits them best


def individual(
    population: Population, participant: Participant, person: PlacedPoints, u: np.ndarray, n_people: int, seed: int
) -> Individual:
    random = np.random.default_rng([seed, participant.number, 1])
    weights = PointWeights(population, person)
    batches = np.split(u, len(u) // DRAWS_AT_ONCE)
    chosen = [one_point_each(weights.posterior(batch), random.random(len(batch))) for batch in batches]
    points = person.points
    z = points.z[np.concatenate(chosen)]

    if can_learn_from_others(population, n_people):
        evidence = under_the_others(population, person, u)
    else:
        evidence = under_the_priors(population, person)

    likelihood = Likelihood(population.space, participant)
    columns: dict[str, np.ndarray] = {}
    for axis, own in likelihood.space.slices():
        columns.update(zip(axis.columns, values_at(axis, z[:, own]).T, strict=True))
    return Individual(
        draws=pd.DataFrame(columns, index=range(len(u))),
        evidence=evidence,
        n_floored=likelihood.of_trials.n_floored(likelihood.values_at(points.z[[points.log_likelihood.argmax()]])),
    )
