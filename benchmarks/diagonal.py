"""A design with any number of stimuli, scattered over a square whose diagonal divides the categories."""

import numpy as np

from catwarp.design.design import Design


def diagonal_design(n_stimuli, blocks):
    points = np.random.default_rng(1).random((n_stimuli, 2))
    content = {
        "name": "diagonal",
        "categories": ["A", "B"],
        "dimensions": [{"name": "x"}, {"name": "y"}],
        "items": [{"levels": [x, y], "category": "AB"[int(x > y)]} for x, y in points.tolist()],
        "phases": [{"kind": "training", "blocks": blocks, "model_answers": "sampled"}],
    }
    return Design.parse(content, "diagonal")
