"""Each verdict of planning in words, from made-up results."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from helpers import COIN

from catwarp.analyses.plan.power import sample_size
from catwarp.analyses.plan.power.answer import power_answer
from catwarp.analyses.plan.power.sample_size import PowerTarget, SampleSize
from catwarp.analyses.plan.recover import recovery
from catwarp.analyses.plan.recover.answer import recovery_answer
from catwarp.analyses.plan.search.answer import search_answer

INF = np.inf


@pytest.mark.parametrize(
    ("sizes", "verdict", "words"),
    [
        ((12, 9, 17), sample_size.ENOUGH, "You need about 12 people to tell a from b in coin."),
        ((12, 9, 17), sample_size.ENOUGH, "To be safe, plan for 17"),
        ((1, 1, 1), sample_size.ENOUGH, "You need about 1 person to"),
        ((12, 3, INF), sample_size.UNSURE, "The best guess is 12, but it could well be more than 50."),
        ((INF, INF, INF), sample_size.NO_SIZE, "No sample of up to 50 people is enough"),
        ((INF, 20, INF), f"{sample_size.NO_SIZE} ({sample_size.UNSURE})", "too few runs to say that for sure"),
        ((INF, INF, INF), sample_size.TOO_SMALL, "There are too few runs to say how many people you need"),
    ],
)
def test_power_gives_a_number_only_if_there_is_one(sizes, verdict, words):
    size = SampleSize(*sizes, power=0.85, false_alarms={"b": 0.02}, verdict=verdict)
    result = SimpleNamespace(
        model="a", rivals=["b"], n=30, target=PowerTarget("aic", 0.8, 0.05, 50), sizes={"coin": size}, recruiting=None
    )
    text = power_answer(result)[0]
    assert words in text
    assert text.startswith("You need") == (verdict == sample_size.ENOUGH)


def test_recovery_names_each_parameter_under_its_verdict():
    verdicts = {"c": recovery.RECOVERED, "rate": recovery.NOT_RECOVERED, "bias_{A}": recovery.TOO_FEW}
    parameters = pd.DataFrame({"model": "a", "parameter": list(verdicts), "verdict": list(verdicts.values())})
    confusion = pd.DataFrame(
        {"criterion": ["aic", "aic", "bic", "bic"], "true_model": list("abab"), "a": [0.9, 0.7, 1, 0.8]}
    ).eval("b = 1 - a")
    result = SimpleNamespace(n=30, design=COIN, parameters=parameters, populations=["a", "b"], confusion=confusion)
    text = " ".join(recovery_answer(result))
    assert text.startswith("These parameters cannot be recovered: rate of a.")
    assert "can be recovered: c of a. For these there are too few runs to say: bias_{A} of a." in text
    assert "AIC picks one participant's true model is 90% if that is a and 30% if that is b" in text
    result.n = 5
    assert "too few runs to say what can be recovered" in recovery_answer(result)[0]


@pytest.mark.parametrize(
    ("found", "words", "doubts"),
    [(0.32, "differ by 32 percentage points, against 5 in coin", False), (0.04, "found no better", True)],
)
def test_a_search_says_whether_it_found_anything(found, words, doubts):
    candidates = pd.DataFrame({"candidate": ["coin", "search 1"], "disagreement": [0.05, found]})
    candidates["chosen"] = candidates.disagreement == candidates.disagreement.max()
    text = search_answer(SimpleNamespace(candidates=candidates, grids={"a": 0, "b": 0}, start_is_learnable=True))[0]
    assert words in text and ("too few runs to say" in text) == doubts
