"""People whom no bundled model describes exactly, and random halves of real people.

The simulated ones are a model's participants whose responses are then changed here, by code that shares nothing with
catwarp's. A habit is a function from one person's trials to their new responses.
"""

import os
import warnings
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

import catwarp


def simulated(design, model, values, random, habit=None):
    """One person's trials."""
    trials = catwarp.simulate_participants(design, model, values, n=1, seed=random.integers(10**9)).trials
    if habit is None:
        return trials
    responses = habit(trials, random)
    correct = (trials.category == responses).astype("Int64").where(trials.correct.notna())
    return trials.assign(response=responses, correct=correct)


def in_groups(**groups):
    """One table, from a list of people for each condition."""
    return pd.concat(person.assign(condition=name) for name, people in groups.items() for person in people)


def _labels(trials):
    return [column.removeprefix("p_") for column in trials if column.startswith("p_")]


def lapsing(share, habit=None):
    """They guess blindly on this share of trials. With a share of 1 they are guessers."""

    def responses(trials, random):
        intended = habit(trials, random) if habit else trials.response.to_numpy()
        return np.where(random.random(len(trials)) < share, random.choice(_labels(trials), len(trials)), intended)

    return responses


def repeating(share):
    """They press their last key again on this share of trials."""

    def responses(trials, random):
        return trials.response.mask((random.random(len(trials)) < share) & (trials.trial > 1)).ffill().to_numpy()

    return responses


def by_rule(dimension):
    """They go by one dimension, with a sharp criterion somewhere in the middle half of its values."""

    def responses(trials, random):
        values = trials[dimension].to_numpy()
        low, high = random.permutation(_labels(trials))
        return np.where(values > random.uniform(*np.quantile(values, [0.25, 0.75])), high, low)

    return responses


def switching(first, second):
    """They change from one habit to another, somewhere in the middle half of the last phase."""

    def responses(trials, random):
        last_phase = trials.trial[trials.stage == trials.stage.iloc[-1]]
        has_switched = trials.trial > random.uniform(*last_phase.quantile([0.25, 0.75]))
        return np.where(has_switched, second(trials, random), first(trials, random))

    return responses


@cache
def real_people(study):
    """The trials of a study in the folder `trials` of CATWARP_PUBLIC_DATA."""
    folder = Path(os.environ["CATWARP_PUBLIC_DATA"]) / "trials"
    with warnings.catch_warnings(action="ignore", category=catwarp.CatwarpWarning):
        return catwarp.import_data(folder / f"{study}.csv.gz", folder / f"{study}.toml").trials


def random_halves(study, condition, random, at_most=None):
    """The people of one condition, as the conditions a and b. Any difference between those is chance."""
    trials = real_people(study)
    trials = trials[trials.condition == condition]
    people = random.permutation(trials.participant.unique())[:at_most]
    halves = pd.Series(np.resize(["a", "b"], len(people)), people)
    trials = trials[trials.participant.isin(people)]
    return trials.assign(condition=trials.participant.map(halves))
