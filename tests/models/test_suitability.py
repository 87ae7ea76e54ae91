"""Coordinates on a scale that a model cannot work with get a warning, and others get none."""

import pandas as pd
import pytest
from helpers import design_of, notes, said

import catwarp
from catwarp import CatwarpWarning


@pytest.mark.parametrize(
    ("span", "model", "options", "warns"),
    [
        (600, "gcm-nw", {}, True),
        (600, "sustain", {"parameters": {"r": 1, "beta": 1, "eta": 0.1}}, True),
        (0.001, "gcm-nw", {}, True),
        (600, "gcm-nw", {"bounds": {"c": "0.00017:0.17"}}, False),  # the remedy that the warning gives
        (600, "gcm-nw", {"parameters": {"c": 0.01}}, False),
        (1, "gcm-nw", {}, False),
    ],
)
def test_a_scale_that_flattens_a_model_gets_a_warning(span, model, options, warns):
    design = design_of({(0,): "A", (span,): "B"})
    table = pd.DataFrame({"phase": ["training"] * 2 + ["test"] * 2, "x0": [0, span] * 2, "response": list("ABAB")})
    with notes() as texts:
        catwarp.fit(table, model, design=design, **options)
    assert said(texts, f"Divide all coordinates by {span:g}") == warns


def test_every_use_of_a_model_warns_of_the_scale():
    design = design_of({(0,): "A", (600,): "B"})
    with pytest.warns(CatwarpWarning, match="span 600"):
        trials = catwarp.simulate_participants(design, "alcove", n=1, seed=1).trials
    for analysis in catwarp.predict, catwarp.report:
        with pytest.warns(CatwarpWarning, match="span 600"):
            analysis(trials, "alcove", design=design)


@pytest.mark.parametrize("model", ["exit", "rescorla-wagner"])
@pytest.mark.parametrize(
    ("design", "suits"),
    [("inverse-base-rate", True), ("aha-goldstone-1", False), ("shj-1", False), ("ashby-rule", False)],
)
def test_a_model_of_cues_says_when_the_stimuli_are_not_cues(model, design, suits):
    with notes() as texts:
        catwarp.simulate_participants(design, model, n=1, seed=1)
    assert said(texts, f"{model} does not suit {design}") != suits


def test_exit_refuses_negative_coordinates():
    with pytest.raises(catwarp.CatwarpError, match="cannot take negative"), notes():
        catwarp.simulate_participants(design_of({(-1,): "A", (1,): "B"}), "exit", n=1)
