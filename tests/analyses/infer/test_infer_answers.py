"""Each sentence of the answer of `infer`, mostly from one inference on made-up responses with its findings replaced."""

from dataclasses import replace
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from helpers import EQUAL_BIAS, design_of, notes, tosses

import catwarp
from catwarp.analyses.infer import api
from catwarp.analyses.infer.answer import inference_answer

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("infer's answer")]

CONFOUNDED = {"parameter": "c", "verdict": "this or another differs", "confounded_with": "gamma"}


@pytest.fixture(scope="module")
def found():
    """Six people answer A on 73% of trials and six on 88%. Bounds keep gcm-sw from following them."""
    people = [(name, "easy", 146, 54) for name in "abcdef"] + [(name, "hard", 176, 24) for name in "ghijkl"]
    fixed = {"c": 1, "gamma": 1, "lapse": 0, "repeat": 0, "shared_rate": 0}
    bounds = {"gcm-sw:bias": (0.3, 0.7)}
    with notes(), mock.patch.object(api, "inference_answer", wraps=inference_answer) as put_into_words:
        catwarp.infer(tosses(*people), ["gcm-sw", "gcm-nw"], fixed, by_condition=["bias"], bounds=bounds)
    return put_into_words.call_args.args[0]


def answer(found, **changes):
    return "\n\n".join(inference_answer(replace(found, **changes)))


def of_one_model(found):
    tables = {name: getattr(found, name).query("model == 'gcm-nw'") for name in ("models", "people_models")}
    return replace(found, **tables)


def contrasts(found, *changes):
    """A row for each change to a clear difference in bias_A."""
    row = found.contrasts.query("model == 'gcm-nw' and parameter == 'bias_A'").iloc[0].to_dict()
    return pd.DataFrame([row | {"difference": 0.15, "low": 0.12, "high": 0.18} | change for change in changes])


def test_the_winner_comes_first_and_only_its_contrasts_are_given(found):
    models, _, differences = inference_answer(found)[:3]
    assert models.startswith("The model gcm-nw is the commonest")
    assert differences.startswith("In hard, bias_A of gcm-nw is higher than in easy") and "gcm-sw" not in differences


def test_a_model_that_falls_short_of_95_percent_is_no_winner(found):
    text = answer(found, models=found.models.assign(exceedance=[0.051, 0.949]))
    assert text.startswith("No model is clearly the commonest: gcm-nw leads")
    assert "exceedance probability of .94." in text and "bias_A of gcm-sw" in text


def test_no_doubt_is_raised_without_a_reason(found):
    checks = found.predictive_checks.assign(within=True)
    text = answer(of_one_model(found), predictive_checks=checks)
    assert "If everyone follows gcm-nw, the population's medians" in text
    doubts = ["trust", "blind guessing", "badly", "fails", "misses", "--bounds", "prior", "cannot", "did not ask"]
    assert [words for words in [*doubts, "commonest", "paired", "Monte Carlo"] if words in text] == []


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"verdict": "lower"}, "In hard, bias_A of gcm-nw is lower than in easy"),
        ({"paired": 9}, "is 0.150 (95% interval 0.120 to 0.180, paired for 9 participants)"),
        ({"verdict": "no clear difference"}, "There is no clear difference in bias_A of gcm-nw between hard and easy"),
        ({"verdict": "left at its prior"}, "The data leave bias_A of gcm-nw at its prior"),
        (CONFOUNDED, "differ, but the data cannot say in which parameter of gcm-nw: it may be c or gamma"),
        (CONFOUNDED | {"low": -0.01}, "For c by itself, there is no clear effect: the difference"),
        (CONFOUNDED, "holds one of those parameters constant, fix it with -p"),
    ],
)
def test_each_verdict_on_a_contrast(found, change, words):
    assert words in answer(found, contrasts=contrasts(found, change))


@pytest.mark.parametrize(("low", "verdict"), [(0.12, "higher"), (-0.12, "no clear difference")])
def test_a_difference_that_was_not_asked_about_is_told_if_it_is_clear(found, low, verdict):
    text = answer(found, other_contrasts=contrasts(found, {"parameter": "lapse", "low": low, "verdict": verdict}))
    assert ("You did not ask about lapse, but it differs." in text) == (verdict == "higher")


def test_every_clear_difference_in_a_stand_in_is_told(found):
    pairs = ["ba", "da", "db"]
    others = contrasts(found, *(CONFOUNDED | {"condition": one, "against": other} for one, other in pairs))
    text = answer(found, other_contrasts=others)
    assert all(f"The conditions {one} and {other} differ" in text for one, other in pairs)
    assert "did not ask" not in text


@pytest.mark.parametrize(
    ("verdict", "words"),
    [
        ("left at its prior", "The data leave bias_A in easy and bias_A in hard of gcm-nw at the prior"),
        ("against a bound", "A bound holds back bias_A in easy and bias_A in hard, so all estimates for gcm-nw may"),
    ],
)
def test_a_median_in_doubt_is_called_so_and_one_at_its_prior_is_not_given(found, verdict, words):
    text = answer(of_one_model(found), population=found.population.assign(verdict=verdict))
    assert words in text
    assert ("bias_A in easy =" in text) == ("--bounds" in text) == (verdict == "against a bound")


def test_a_stand_in_that_a_bound_holds_back_is_called_so_and_what_was_dropped_is_named():
    """No table has either fact, so this takes an inference of its own. Only the product of c and gamma matters."""
    line = {(0,): "A", (1,): "B"} | dict.fromkeys([(0.2,), (0.35,), (0.45,), (0.55,), (0.65,), (0.8,)])
    design = design_of(line).changed(phases=[{"kind": "training"}, {"kind": "test", "blocks": 30}])
    trials = catwarp.simulate_participants(design, "gcm-nw", {"c": 12}, n=8, seed=1).trials
    fixed = EQUAL_BIAS | {"repeat": 0, "lapse": 0}
    with notes():
        result = catwarp.infer(trials, "gcm-nw", fixed, free=["gamma"], bounds={"c": (1, 7)})
    assert list(result.population.verdict) == ["against a bound"]
    assert "cannot tell c from gamma" in result.answer
    assert "cannot show gamma of gcm-nw, which stayed at the default" in result.answer


def test_a_random_model_gets_its_monte_carlo_error(found):
    set_ups = [each._replace(is_random=True) for each in found.set_ups]
    text = answer(found, set_ups=set_ups, people_models=found.people_models.assign(mc_error=0.25))
    assert "Monte Carlo error of a participant's log evidence is at most 0.25" in text


def test_missed_predictive_checks_are_counted(found):
    checks = found.predictive_checks.query("model == 'gcm-nw'").head(2).assign(within=[True, False])
    assert "The fitted gcm-nw misses 1 of 2 predictive checks" in answer(found, predictive_checks=checks)


def test_a_winner_that_fits_badly_is_called_so_first(found):
    adequacy = found.adequacy._replace(models=found.adequacy.models.assign(adequate=False))
    assert answer(found, adequacy=adequacy).startswith("The leading model, gcm-nw, fits badly.")


@pytest.mark.parametrize(
    ("n_guessing", "start"),
    [
        (12, "The model gcm-nw does not predict these responses clearly better than blind guessing."),
        (8, "For 8 of 12 participants, the model gcm-nw does not predict clearly better than blind guessing (IDs a,"),
        (5, "In hard, bias_A"),
    ],
)
def test_people_who_guess_are_named_and_come_first_if_they_are_many(found, n_guessing, start):
    found = of_one_model(found)
    leads = np.where(np.arange(12) < n_guessing, 0.1, 10)
    text = answer(found, people_models=found.people_models.assign(log_evidence_over_guessing=leads))
    assert text.startswith(start) and "blind guessing" in text
    assert ("medians" in text) == (n_guessing < 12)
