"""How often a default fit comes within 0.1 of the best that a search of ten times the effort finds.

For a random model, it must come within twice its Monte Carlo error. Half of the people are the model's own simulated
participants. The others are real: from Rehder & Hoffman (2005), and Speekenbrink and others (2010) for models of cues.

Run: python benchmarks/optimiser.py [MODEL...], with CATWARP_PUBLIC_DATA set
"""

import sys
import time
import warnings

import pandas as pd
from error_rates.people import real_people

import catwarp

PEOPLE = 12  # of each kind
OF_CUES = ("exit", "rescorla-wagner")
SLOW = ("exit", "rational", "diva", "gcm-gibbs")  # these get a third as many
SQUARES = catwarp.load_design("aha-goldstone-1").changed(phases=[{"kind": "training", "blocks": 6}, {"kind": "test"}])


def people_for(model):
    n = PEOPLE // 3 if model in SLOW else PEOPLE
    design, study = ("inverse-base-rate", "speekenbrink2010") if model in OF_CUES else (SQUARES, "rehder2005")
    real = real_people(study)
    everyone = real.participant.unique()
    yield "simulated", catwarp.simulate_participants(design, model, n=n, seed=1).trials
    yield "real", real[real.participant.isin(everyone[:: len(everyone) // n][:n])]


def shortfalls(trials, model):
    started = time.perf_counter()
    usual = catwarp.fit(trials, model, jobs=2).fits
    seconds = (time.perf_counter() - started) / len(usual)
    longer = catwarp.fit(trials, model, effort=10, seed=1, jobs=2).fits
    short = (longer.log_likelihood - usual.log_likelihood).clip(lower=0)
    is_close = short <= (2 * usual.mc_error if "mc_error" in usual else 0.1)
    return {
        "fits": len(short),
        "close": is_close.sum(),
        "median": short.median(),
        "worst": short.max(),
        "missed but converged": (~is_close & usual.converged).sum(),
        "seconds each": seconds,
    }


if __name__ == "__main__":
    warnings.simplefilter("ignore", catwarp.CatwarpWarning)
    for model in sys.argv[1:] or catwarp.list_models().model.unique():
        found = {(model, kind): shortfalls(trials, model) for kind, trials in people_for(model)}
        print(pd.DataFrame(found).T.round(2).to_string(), flush=True)
