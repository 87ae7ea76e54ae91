"""How far a default fit ends below the best of two searches that are each four times as hard.

Run: python benchmarks/optimiser.py [MODEL...]
"""

import sys

import numpy as np

import catwarp
from catwarp.analysis.likelihood import Plan, fit_sittings
from catwarp.analysis.space import freedoms

PEOPLE = 8
PHASES = [{"kind": "training", "blocks": 6, "model_answers": "sampled"}, {"kind": "test"}]

if __name__ == "__main__":
    design = catwarp.load_design("aha-goldstone-1").changed(phases=PHASES)
    for model in sys.argv[1:] or ["gcm-nw", "gcm-sw", "gcm-isw", "gcm", "alcove", "sustain", "value-experts"]:
        data = catwarp.read_data(catwarp.simulate_participants(design, model, n=PEOPLE, seed=1).trials, design)
        space = freedoms([catwarp.load_model(model)])[0].space({design.name: design})
        plans = [Plan(), *(Plan(seed=seed, effort=4) for seed in (1, 2))]
        found = np.array(
            [[fit_sittings(space, [each], plan).row["log_likelihood"] for plan in plans] for each in data.sittings]
        )
        short = found.max(axis=1) - found[:, 0]
        print(
            f"{model}: {np.sum(short <= 0.01)} of {PEOPLE} within 0.01; the worst is {short.max():.3f} short",
            flush=True,
        )
