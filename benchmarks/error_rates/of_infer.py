"""How often `infer --by-condition c` finds a difference that is not there, and one that is.

Simulated people sit Aha & Goldstone's Experiment 1. Their c varies by a factor of about 2 either way, evenly and not
normally. The second group then gets a habit. Real people of one condition are split into random halves.

Run: python benchmarks/error_rates/of_infer.py [CASE...]
"""

import sys
from functools import partial

import numpy as np
from people import by_rule, in_groups, lapsing, random_halves, repeating, simulated, switching
from rates import in_many_studies, show

import catwarp

SIZE, LINE = by_rule("square_size"), by_rule("line_position")
RULES = [lapsing(0.1, SIZE), lapsing(0.1, switching(LINE, SIZE)), lapsing(0.1, LINE)]
MIXED = [None, None, lapsing(0.2), None, repeating(0.2), RULES[0], None, lapsing(1), None, RULES[1], None, lapsing(0.1)]
NO_GAMMA = {"gamma": 1}


def group(n, c, random, habits=(None,), gamma=1):
    """The habits are dealt out in turn."""
    people = []
    for person in range(n):
        bias = random.uniform(0.4, 0.6)
        values = {"c": c * 1.94 ** random.uniform(-1, 1), "bias": [bias, 1 - bias], "gamma": gamma}
        people.append(simulated("aha-goldstone-1", "gcm-nw", values, random, habits[person % len(habits)]))
    return people


def findings(result):
    verdict = result.contrasts.verdict.item()
    others = result.tables["other_contrasts"].verdict.isin(["higher", "lower"]).any()
    return {
        "c is named": verdict in ("higher", "lower"),
        "the groups are said to differ": others or verdict in ("higher", "lower", "this or another differs"),
        "trusted": result.trusted,
    }


def two_groups(number, ratio=1, fixed=None, of_both=(None,), **of_second):
    random = np.random.default_rng([30, number])
    c = random.uniform(10, 20)
    trials = in_groups(
        a=group(12, c, random, of_both), b=group(12, ratio * c, random, **{"habits": of_both} | of_second)
    )
    result = catwarp.infer(trials, "gcm-nw", fixed, by_condition=["c"], seed=number)
    medians, true = result.population.query("parameter == 'c'"), c * np.array([1, ratio])
    return findings(result) | {
        "the difference is covered": result.contrasts.low.item() <= (ratio - 1) * c <= result.contrasts.high.item(),
        "a median is covered": np.mean((medians.low <= true) & (true <= medians.high)),
    }


def halves(number, study, condition, model):
    trials = random_halves(study, condition, np.random.default_rng([32, number]), at_most=12)
    return findings(catwarp.infer(trials, model, by_condition=["c"], seed=number))


CASES = {
    "c doubled, gamma fixed": partial(two_groups, ratio=2, fixed=NO_GAMMA),
    "c doubled": partial(two_groups, ratio=2),
    "mixed": partial(two_groups, of_both=MIXED),
    "lapses": partial(two_groups, habits=[lapsing(0.2)]),
    "lapses, gamma fixed": partial(two_groups, habits=[lapsing(0.2)], fixed=NO_GAMMA),
    "gamma": partial(two_groups, gamma=2),
    "repeats": partial(two_groups, habits=[repeating(0.2)], fixed=NO_GAMMA),
    "guessers": partial(two_groups, habits=[lapsing(1), None, None, None], fixed=NO_GAMMA),
    "rule users": partial(two_groups, habits=[*RULES, *[None] * 9], fixed=NO_GAMMA),
    "real halves": partial(halves, study="rehder2005", condition="type_4", model="gcm"),
}

if __name__ == "__main__":
    for name in sys.argv[1:] or CASES:
        show(name, in_many_studies(CASES[name]))
