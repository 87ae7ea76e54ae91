"""Whether `infer` is right, and how long it takes. All participants are simulated, in Aha & Goldstone's Experiment 1.

People differ in ways that `infer` does not assume: evenly over a range, where it expects a normal distribution.
Its comparisons of conditions are measured in error_rates/of_infer.py.

Run: python benchmarks/inference.py [shrinkage] [mixtures] [confusion] [seeds] [gibbs] [timing]
"""

import sys
import time
import warnings

import joblib
import numpy as np
import pandas as pd

import catwarp

DESIGN = "aha-goldstone-1"
PAPERS_MODELS = ["gcm-nw", "gcm-sw", "gcm-isw"]
FACTOR = 1.94  # people's c lies within this factor of the median, as from 8 to 30


def quietly(function, *arguments):
    warnings.simplefilter("ignore", catwarp.CatwarpWarning)
    return function(*arguments)


def in_parallel(function, cases):
    return pd.DataFrame(joblib.Parallel(2)(joblib.delayed(quietly)(function, *case) for case in cases))


def trials_of(model, c, bias, random):
    values = {"c": c} | ({} if bias is None else {"bias": [bias, 1 - bias]})
    trials = catwarp.simulate_participants(DESIGN, model, values, n=1, seed=random.integers(10**9)).trials
    return trials.assign(true_c=c)


def group_of(models, random, median_c=15.5, median_bias=0.5):
    """One person of each of these models."""
    c = median_c * FACTOR ** random.uniform(-1, 1, len(models))
    bias = median_bias + random.uniform(-0.1, 0.1, len(models))
    return pd.concat(trials_of(*each, random) for each in zip(models, c, bias, strict=True))


def covers(rows, truth, low="low", high="high"):
    return np.mean((rows[low] <= truth) & (truth <= rows[high]))


def sixteen_trials(number):
    trials = group_of(["gcm-nw"] * 30, np.random.default_rng([3, number]))
    place_in_test = trials.phase.eq("test").groupby(trials.participant.to_numpy()).cumsum()
    truth = np.log(trials.groupby("participant").true_c.first())
    trials = trials[place_in_test.to_numpy() <= 16].drop(columns="true_c")
    together = catwarp.infer(trials, "gcm-nw", phase="test").tables["people"].query("parameter == 'c'")
    estimates = {
        "infer": together.set_index("participant")["median"],
        "separate fits": catwarp.fit(trials, "gcm-nw", phase="test").fits.set_index("participant").c,
    }
    return {name: np.sqrt(np.mean((np.log(c) - truth) ** 2)) for name, c in estimates.items()}


def shrinkage():
    errors = in_parallel(sixteen_trials, [(number,) for number in range(10)])
    print("Root mean squared error of log c, in 10 studies of 30 people with 16 test trials")
    print(errors.mean().round(2).to_string())
    print(f"infer is closer in {(errors['infer'] < errors['separate fits']).sum()} of them")


def mixed_study(number, rival, n_of_rival):
    trials = group_of(["gcm-nw"] * (30 - n_of_rival) + [rival] * n_of_rival, np.random.default_rng([4, number]))
    fixed = {"shared_rate": 0.01, "exemplar_rate": 0.1, "combination": 0.5} if rival == "gcm-isw" else {"w": [0.5, 0.5]}
    result = catwarp.infer(trials.drop(columns="true_c"), ["gcm-nw", rival], fixed, phase="test")
    found = result.models[1:]
    truth = n_of_rival / 30
    return {
        "rival": rival,
        "true share": truth,
        "share": found.share.item(),
        "covered": covers(found, truth),
        "trusted": result.trusted,
    }


def mixtures():
    plans = [(rival, n) for rival in ("gcm-isw", "prototype") for n in (6, 15, 24) for _ in range(3)]
    found = in_parallel(mixed_study, [(number, *plan) for number, plan in enumerate(plans)])
    print("The rival's share beside gcm-nw, in studies of 30")
    print(found.groupby(["rival", "true share"]).agg(["mean", "min", "max"]).round(2).to_string())


def study_of_one_model(number, truth):
    trials = group_of([truth] * 20, np.random.default_rng([5, number])).drop(columns="true_c")
    result = catwarp.infer(trials, PAPERS_MODELS, phase="test")
    best = result.models.sort_values("share").iloc[-1]
    aic = catwarp.fit(trials, PAPERS_MODELS, phase="test").tables["comparison"].set_index("model").aic
    row = {"truth": truth, "largest share": best.model, "clear": best.exceedance >= 0.95, "lowest AIC": aic.idxmin()}
    print(row, "trusted" if result.trusted else "not trusted", flush=True)
    return row


def confusion():
    found = in_parallel(study_of_one_model, enumerate(PAPERS_MODELS * 6))
    for rows, verdict in (found, "largest share"), (found[found.clear], "largest share"), (found, "lowest AIC"):
        print(pd.crosstab(rows["truth"], rows[verdict]), end="\n\n")


def with_seed(seed):
    trials = group_of(["gcm-isw"] * 15, np.random.default_rng(6)).drop(columns="true_c")
    population = catwarp.infer(trials, "gcm-isw", phase="test", seed=seed).population.set_index("parameter")
    return population[["median", "mc_error"]].stack()


def seeds():
    found = in_parallel(with_seed, [(seed,) for seed in range(10)])
    between_seeds = found.xs("median", axis=1, level=1).std()
    print("The standard deviation of gcm-isw's medians over 10 seeds, divided by the stated Monte Carlo error")
    print((between_seeds / found.xs("mc_error", axis=1, level=1).mean()).round(2).to_string())


def timed(label, trials, models, **options):
    started = time.perf_counter()
    result = catwarp.infer(trials, models, phase="test", jobs=2, **options)
    print(f"{label}: {time.perf_counter() - started:.0f} s\n{result.answer}\n", flush=True)


def gibbs():
    for truth in "gcm-gibbs", "gcm-gamma":
        design = catwarp.load_design(DESIGN).changed(phases=[{"kind": "training", "blocks": 6}, {"kind": "test"}])
        trials = catwarp.simulate_participants(design, truth, {"gamma": 4}, n=6, seed=1).trials
        fixed = {"w": [0.5, 0.5], "bias": [0.5, 0.5]}
        timed(f"6 participants of {truth}", trials, ["gcm-gibbs", "gcm-gamma"], parameters=fixed, design=design)


def timing():
    for n in 40, 400:
        timed(f"{n} participants", catwarp.simulate_participants(DESIGN, "gcm-isw", n=n, seed=1).trials, PAPERS_MODELS)


if __name__ == "__main__":
    studies = {each.__name__: each for each in (shrinkage, mixtures, confusion, seeds, gibbs, timing)}
    for name in sys.argv[1:] or studies:
        quietly(studies[name])
