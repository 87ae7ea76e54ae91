"""Run simulated participants of my_model.py through Experiment 1."""

from pathlib import Path

import catwarp

MODEL = Path(__file__).parent / "my_model.py"

simulation = catwarp.simulate_participants("aha-goldstone-1", MODEL, {"decay": 0.01}, n=20, seed=1, out="results/mine")
print("Simulated P(B):")
print(simulation.grids.pivot(index="square_size", columns="line_position", values="p_B").round(2))
