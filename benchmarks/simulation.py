"""Trials a second on one core, against the baselines. Run: python benchmarks/simulation.py"""

import tempfile
import time

import numpy as np
from baselines import bare_alcove, bare_isw, numpy_alcove, numpy_isw
from numba import njit

import catwarp

DESIGN = catwarp.load_design("aha-goldstone-1")
NODES = DESIGN.item_set.coordinates[DESIGN.item_set.trained]


def best_of(work, repeats=3):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result


def measure(model, n, plain, bare):
    trials = catwarp.simulate_participants(DESIGN, model, n=2000, seed=1).trials
    x = trials[DESIGN.dimension_names].to_numpy() / 8
    labels = trials.feedback.map({"": -1, "A": 0, "B": 1}).to_numpy(np.int64)
    starts = np.append(np.flatnonzero(trials.trial == 1), len(trials))

    def everyone(loop, x, labels, starts):
        p = np.empty(starts[-1])
        for row in range(len(starts) - 1):
            own = slice(starts[row], starts[row + 1])
            p[own] = loop(x[own], labels[own], NODES)
        return p

    rates, compiled = {}, njit(everyone)
    for name, work in {
        "NumPy loop": lambda: everyone(plain, x, labels, starts[:51]),
        "bare numba loop": lambda: compiled(bare, x, labels, starts),
    }.items():
        seconds, p = best_of(work, 5)
        assert np.allclose(p, trials.p_B[: len(p)], atol=1e-6), f"The {name} is not the same model"
        rates[name] = len(p) / seconds
    with tempfile.TemporaryDirectory() as out:
        seconds, run = best_of(lambda: catwarp.simulate_participants(DESIGN, model, n=n, seed=1, trials=False, out=out))
    ours = (12 * run.participants.blocks + 64).sum() / seconds
    print(f"{model}: {n:,} participants in {seconds:.2f} s, {ours:,.0f} trials/s")
    for name, rate in rates.items():
        print(f"    {ours / rate:.2f} times the {name} ({rate:,.0f} trials/s)")


if __name__ == "__main__":
    measure("alcove", 100_000, numpy_alcove, bare_alcove)
    measure("gcm-isw", 20_000, numpy_isw, bare_isw)
