"""How often `fit` calls `gcm-nw` inadequate. `infer` judges adequacy by the same code.

Twelve simulated people sit Aha & Goldstone's Experiment 1. Those who follow a rule have learned it: they take the
dimension and the direction that would be right most often in training.

Run: python benchmarks/error_rates/of_fit.py [CASE...]
"""

import sys

import numpy as np
import pandas as pd
from of_infer import group
from people import lapsing, repeating, switching
from rates import in_many_studies, show

import catwarp


def by_learned_rule(dimension):
    def responses(trials, random):
        is_high = trials[dimension] > random.choice([3.5, 4.5, 5.5])
        training = trials.phase == "training"
        high_is_b = np.mean(is_high[training] == (trials.category[training] == "B")) >= 0.5
        return np.where(is_high == high_is_b, "B", "A")

    return responses


SIZE, LINE = by_learned_rule("square_size"), by_learned_rule("line_position")
CASES = {
    "the model's own people": [None],
    "lapsers": [lapsing(0.2)],
    "repeaters": [repeating(0.2)],
    "rule users": [lapsing(0.15, SIZE), lapsing(0.15, LINE)],
    "switchers": [lapsing(0.1, switching(SIZE, LINE))],
    "a quarter use a rule": [None, None, None, lapsing(0.15, SIZE)],
}


def study(number, habits):
    random = np.random.default_rng([33, number])
    result = catwarp.fit(pd.concat(group(12, 15, random, habits)), "gcm-nw", seed=number)
    people = result.tables["people_adequacy"]
    return {
        "the answer begins with a bad fit": "fits badly" in result.answer.partition("\n")[0],
        "gcm-nw fails for a person": 1 - people.adequate.mean(),
    }


if __name__ == "__main__":
    for name in sys.argv[1:] or CASES:
        show(name, in_many_studies(study, CASES[name]))
