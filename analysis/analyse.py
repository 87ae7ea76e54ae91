"""Fit the paper's models to a folder of sessions, and write the report. Give the folder as an argument."""

import sys
from pathlib import Path

import catwarp

DATA = sys.argv[1] if len(sys.argv) > 1 else Path(__file__).parents[1] / "experiment" / "data"
MODELS = ["gcm-nw", "gcm-sw", "gcm-isw"]

try:
    data = catwarp.read_data(DATA)
    fits = catwarp.fit(data, MODELS, phase="test", out="results/fits")
    print(fits.tables["comparison"].to_string(index=False))
    print("Wrote", catwarp.report(data, fits="results/fits", out="results/report").path)
except catwarp.CatwarpError as error:
    sys.exit(f"Error: {error}")
