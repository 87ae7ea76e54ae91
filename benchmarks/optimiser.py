"""How far a default fit ends below the best of two fits that each search four times as hard.

Run: python benchmarks/optimiser.py [MODEL...]
"""

import sys

import numpy as np

import catwarp
from catwarp.fitting.free_parameters import choose_free_parameters
from catwarp.fitting.options import FitOptions
from catwarp.fitting.trial_fits import fit_sequences

PEOPLE = 12
PHASES = [{"kind": "training", "blocks": 6, "model_answers": "sampled"}, {"kind": "test"}]

if __name__ == "__main__":
    design = catwarp.load_design("aha-goldstone-1").changed(phases=PHASES)
    for model in sys.argv[1:] or ["gcm-nw", "gcm-sw", "gcm-isw", "gcm", "alcove", "sustain", "value-experts"]:
        data = catwarp.read_data(catwarp.simulate_participants(design, model, n=PEOPLE, seed=1).trials, design)
        space = choose_free_parameters([catwarp.load_model(model)])[0].space({design.name: design})
        plans = [FitOptions(), *(FitOptions(seed=seed, effort=4) for seed in (1, 2))]
        rows = [[fit_sequences(space, [each], plan).columns for plan in plans] for each in data.sequences]
        short = np.array([max(row["log_likelihood"] for row in own) - own[0]["log_likelihood"] for own in rows])
        missed, converged = short > 0.01, np.array([own[0]["converged"] for own in rows])
        print(
            f"{model}: {np.sum(~missed)} of {PEOPLE} within 0.01; median shortfall {np.median(short):.2f}, "
            f"worst {short.max():.2f}; {np.sum(missed & converged)} missed without a warning",
            flush=True,
        )
