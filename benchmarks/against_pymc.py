"""One formula of `infer` beside the same model in PyMC, written from docs/reference/infer.md. Needs `pip install pymc`.

Forty simulated people each do two conditions, in one of two orders, and have a covariate. With one exemplar of each
category, the GCM is a logistic regression, so PyMC can sample everyone's parameters at once.

Run: python benchmarks/against_pymc.py
"""

import time

import numpy as np
import pandas as pd
import pymc as pm
from scipy import special, stats

import catwarp

N, REPEATS = 40, 12
ITEMS = np.array([[1, 1], [3, 3], [1, 2], [3, 2], [2, 2]])
DESIGN = catwarp.Design.parse(
    {
        "name": "corners",
        "categories": ["A", "B"],
        "dimensions": [{"name": "x", "levels": 3}, {"name": "y", "levels": 3}],
        "items": [
            {"levels": [1, 1], "category": "A"},
            {"levels": [3, 3], "category": "B"},
            *({"levels": levels} for levels in ITEMS[2:].tolist()),
        ],
        "phases": [{"kind": "training"}, {"kind": "test", "blocks": REPEATS}],
    },
    "corners",
)
FIXED = {"w": [0.5, 0.5], "gamma": 1, "lapse": 0, "repeat": 0}
NEARER_TO_A = (4 - ITEMS.sum(axis=1)) * np.ptp(DESIGN.item_set.coordinates) / 2
LOG_SPREAD = np.log(0.07 * 1.2) / 2, np.log(1.2 / 0.07) / 3.92  # the prior's mean and standard deviation
TERMS = ["condition[slow]", "order[b]", "span", "condition[slow]:order[b]"]


def simulated():
    """The table of people, and their trials. In the order b, the condition slow lowers c, and c rises with span."""
    random = np.random.default_rng(1)
    people = pd.DataFrame({"participant": [f"p{n:02}" for n in range(N)], "order": ["a"] * 17 + ["b"] * 23})
    people["span"] = random.normal(20, 4, N).round(1)
    tables = []
    for person in people.itertuples():
        log_c, bias = 0.8 + 0.05 * (person.span - 20) + random.normal(0, 0.3), random.uniform(0.35, 0.65)
        for condition in "fast", "slow":
            c = np.exp(log_c - 0.5 * ((condition, person.order) == ("slow", "b")) + random.normal(0, 0.15))
            values = FIXED | {"c": c, "bias": [bias, 1 - bias]}
            trials = catwarp.simulate_participants(DESIGN, "gcm", values, n=1, seed=len(tables)).trials
            trials["trial"] += len(trials) * (condition == "slow")
            tables.append(trials.assign(participant=person.participant, condition=condition, seed=0))
    return people, pd.concat(tables)


def c_at(z, erf=special.erf):
    return 0.05 * 2000 ** ((1 + erf(z / 2**0.5)) / 2)


def log_likelihood(z_c, z_bias, said_a, math=np, erf=special.erf):
    bias = 0.01 + 0.98 * (1 + erf(z_bias / 2**0.5)) / 2
    odds = math.log(bias / (1 - bias))[..., None] + c_at(z_c, erf)[..., None] * NEARER_TO_A
    return -(said_a * math.logaddexp(0, -odds) + (REPEATS - said_a) * math.logaddexp(0, odds)).sum(axis=-1)


def by_pymc(people, trials):
    test = trials.query("phase == 'test'")
    counts = (test["response"] == "A").groupby([test[name] for name in ("participant", "condition", "x", "y")]).sum()
    said_a = counts.unstack(["x", "y"])[list(map(tuple, ITEMS))].to_numpy().reshape(N, 2, -1)
    slow, b, span = np.broadcast_arrays([-1, 1], np.where(people[["order"]] == "b", 1, -1), people[["span"]].to_numpy())
    span = span - span.mean()
    predictors = np.stack([np.ones((N, 2)), slow, b, slow * b, span / span.std(ddof=1)], axis=-1)
    # The priors' variances, for c and for bias, which is not asked about.
    of_means = np.array([[0.25] * 5, [1 - 0.75 * 0.3] + [0.25 * 0.3] * 4])
    of_spreads = np.array([[0.25] * 4, [1 - 0.75 * 0.1] + [0.25 * 0.1] * 3])

    of_anyone = np.sqrt(predictors**2 @ of_means.T + np.exp(2 * LOG_SPREAD[0] + 2 * LOG_SPREAD[1] ** 2))
    z = stats.qmc.MultivariateNormalQMC([0, 0], rng=1).random(2**14)[:, None, None] * of_anyone
    any_values = special.logsumexp(log_likelihood(z[..., 0], z[..., 1], said_a), axis=0, b=1 / len(z))
    as_outlier = np.sum(np.logaddexp(any_values, REPEATS * len(ITEMS) * np.log(0.5)) - np.log(2), axis=1)

    with pm.Model():
        coefficients = pm.Normal("coefficients", 0, np.sqrt(of_means.T))
        log_spreads = LOG_SPREAD[0] + LOG_SPREAD[1] * predictors[..., :4] @ pm.Normal("spreads", 0, of_spreads.T**0.5)
        r = pm.Uniform("r", -0.995, 0.995, shape=2)
        first, second = pm.Normal("first", shape=(N, 2)), pm.Normal("second", shape=(N, 2))
        offsets = pm.math.stack([first, r * first + pm.math.sqrt(1 - r**2) * second], axis=1)
        z = predictors @ coefficients + pm.math.exp(log_spreads) * offsets
        own = log_likelihood(z[..., 0], z[..., 1], said_a, pm.math, pm.math.erf).sum(axis=1)
        pm.Potential("responses", pm.math.logaddexp(np.log(0.9) + own, np.log(0.1) + as_outlier))
        posterior = pm.sample(2000, chains=4, target_accept=0.9, random_seed=1, progressbar=False).posterior
    draws = posterior["coefficients"].to_numpy()[..., 0].reshape(-1, 5)
    log_c = np.log(c_at(predictors.reshape(-1, 5) @ draws.T))
    terms = np.stack([np.ones((N, 2)), slow / 2, b / 2, span, slow * b / 4], axis=-1).reshape(-1, 5)
    quantiles = np.quantile(np.linalg.lstsq(terms, log_c)[0][1:], [0.5, 0.025, 0.975], axis=1)
    return pd.DataFrame(quantiles.T, TERMS, ["estimate", "low", "high"])


def main():
    people, trials = simulated()
    started = time.perf_counter()
    options = {"formula": "c ~ condition * order + span", "people": people, "phase": "test", "design": DESIGN}
    ours = catwarp.infer(trials, "gcm", FIXED, **options).terms.set_index("term")[["estimate", "low", "high"]]
    between = time.perf_counter()
    theirs = by_pymc(people, trials)
    print("Simulated data. The terms are log ratios of c.")
    print(pd.concat({"catwarp": ours, "PyMC": theirs}, axis=1).round(3))
    worst = (ours - theirs).abs().max(axis=1) / (theirs["high"] - theirs["low"])
    print(f"The largest gap is {worst.max():.0%} of an interval's width.")
    print(f"catwarp took {between - started:.0f} s, and PyMC {time.perf_counter() - between:.0f} s.")


if __name__ == "__main__":
    main()
