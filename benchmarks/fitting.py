"""How long fits take. All participants are simulated, except the one of Crossley's data, if that is at hand.

Run: python benchmarks/fitting.py [IMPORTED_CROSSLEY_FOLDER]
"""

import sys
import time
import warnings

import numpy as np
import pandas as pd
from diagonal import diagonal_design
from scipy import optimize

import catwarp

N_STIMULI = 600


def timed(work):
    started = time.perf_counter()
    result = work()
    return result, time.perf_counter() - started


def new_stimulus_on_every_trial():
    design = diagonal_design(N_STIMULI, blocks=1)
    truth = {"c": 8, "w": [0.65, 0.35], "gamma": 1.5, "bias": [0.55, 0.45]}
    return design, catwarp.simulate_participants(design, "gcm", truth, n=1, seed=1).trials


def numpy_fit(trials):
    """The GCM as a student would write it: all trials at once, and three starts of L-BFGS-B."""
    gaps = np.abs(trials[["x", "y"]].to_numpy()[:, None] - trials[["x", "y"]].to_numpy()[None])
    is_b = (trials.feedback == "B").to_numpy()
    earlier = np.tri(len(trials), k=-1)
    scored = (earlier @ is_b > 0) & (earlier @ ~is_b > 0)
    said_b = (trials.response == "B").to_numpy()[scored]

    def loss(values):
        log_c, w, log_gamma, bias = values
        similarity = np.exp(-np.exp(log_c) * (gaps @ [w, 1 - w])) * earlier
        ratio = (similarity @ ~is_b)[scored] / (similarity @ is_b)[scored]
        p_b = 1 / (1 + bias / (1 - bias) * np.minimum(ratio, 1e12) ** np.exp(log_gamma))
        return -np.log(np.maximum(np.where(said_b, p_b, 1 - p_b), 1e-6)).sum()

    bounds = np.array([np.log([0.05, 100]), (0, 1), np.log([0.1, 20]), (0.01, 0.99)])
    starts = np.random.default_rng(1).uniform(*bounds.T, size=(3, 4))
    return -min(optimize.minimize(loss, start, method="L-BFGS-B", bounds=bounds).fun for start in starts)


def gcm_against_numpy():
    design, trials = new_stimulus_on_every_trial()
    ratios = []
    for _ in range(5):
        theirs, their_seconds = timed(lambda: numpy_fit(trials))
        fits, seconds = timed(lambda: catwarp.fit(trials, "gcm", {"lapse": 0}, design=design).fits)
        ratios.append(their_seconds / seconds)
    print(f"gcm, {N_STIMULI} stimuli: {seconds:.2f} s, and NumPy {their_seconds:.2f} s", end="; ")
    print(f"median ratio {np.median(ratios):.1f}; log-likelihood {fits.log_likelihood[0] - theirs:+.4f} from NumPy's")


def two_conditions_with_intervals():
    groups = [
        catwarp.simulate_participants("aha-goldstone-1", "gcm-nw", {"c": c}, n=20, seed=c).trials.assign(condition=c)
        for c in (10, 20)
    ]
    _, seconds = timed(lambda: catwarp.fit(pd.concat(groups), "gcm-nw", pooled=True, intervals=True))
    print(f"gcm-nw pooled with intervals, 40 participants: {seconds:.1f} s")


def alcove_on_a_real_person(folder):
    data = catwarp.read_data(folder)
    for participant, trials in data.trials.groupby("participant"):
        _, seconds = timed(lambda own=trials: catwarp.fit(own, "alcove", design=data.designs["imported"]))
        print(f"alcove, participant {participant} with {len(trials)} trials: {seconds:.1f} s")


def documented_recovery():
    models = ["gcm-nw", "gcm-sw", "gcm-isw"]
    _, seconds = timed(lambda: catwarp.recover("aha-goldstone-1", models, n=30, jobs=2))
    print(f"recover, three models with 30 participants each, on two cores: {seconds:.0f} s")


if __name__ == "__main__":
    warnings.simplefilter("ignore", catwarp.CatwarpWarning)
    gcm_against_numpy()
    two_conditions_with_intervals()
    if sys.argv[1:]:
        alcove_on_a_real_person(sys.argv[1])
    documented_recovery()
