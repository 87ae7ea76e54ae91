"""Warnings about fits, where they are due and where they are not. All people are simulated."""

import pandas as pd
import pytest
from helpers import EQUAL_BIAS, notes, pair_trials, said, tosses

import catwarp
from catwarp.estimation.optimiser import minimise
from catwarp.fitting import cautions, estimation
from catwarp.fitting.free_parameters import choose_free_parameters
from catwarp.models.loading import load_models


@pytest.mark.parametrize(("right", "decides"), [(12, True), (60, False)])
def test_a_comparison_that_the_floor_decides_gets_a_warning(right, decides):
    """gcm-nw is sure and has one response at the floor, which costs it 13.8; gcm guesses, at 0.69 a response."""
    fixed = {"gcm-nw:c": 100, "gcm:c": 1, "gamma": 1, "gcm:lapse": 1} | EQUAL_BIAS
    with notes() as texts:
        report = catwarp.fit(pair_trials("0A 1B", "0B " + "0A " * right), ["gcm-nw", "gcm"], fixed)
    assert list(report.tables["fits"].floored) == [1, 0]
    assert said(texts, "decides which model is best") == ("decides which model is best" in report.html) == decides


@pytest.mark.parametrize(
    ("models", "unlike", "with_the_switch"),
    [
        (["gcm-isw", "gcm-nw"], False, [["bias"], ["bias"]]),
        (["value-experts", "gcm-isw"], True, [["background", "bias", "gamma"]] * 2),
        (["gcm", "alcove"], True, [["bias", "gamma"], ["bias"]]),  # phi is ALCOVE's gamma
        (["gcm-nw", "alcove"], True, [["bias", "gamma"], ["bias"]]),
        (["sustain", "alcove"], False, [[], []]),
        (["value-experts", "alcove"], True, [["background", "gamma"]] * 2),  # but not after a background
    ],
)
def test_unlike_response_options_are_named_and_one_switch_levels_them(models, unlike, with_the_switch):
    assert bool(cautions.unlike_responding(choose_free_parameters(load_models(models)))) == unlike
    level = choose_free_parameters(load_models(models), same_responding=True)
    assert [sorted(each.bounds.keys() & {"gamma", "bias", "background", "lapse"}) for each in level] == with_the_switch
    assert cautions.unlike_responding(level) == []


def test_options_that_are_set_unlike_are_named_with_a_remedy_that_works():
    for models, values in (["gcm", "gcm-nw"], {"gcm-nw:gamma": 1}), (["gcm-sw", "gcm-nw"], {"gcm-sw:lapse": 0.1}):
        (warning,) = cautions.unlike_responding(
            choose_free_parameters(load_models(models, values), same_responding=True)
        )
        assert "set each option alike" in warning and "--same-responding" not in warning


@pytest.mark.slow
def test_the_switch_and_the_warnings_reach_the_command_line_and_later_reports(cli):
    cli("simulate aha-goldstone-1 -m gcm-nw -n 2 --seed 1 --out data")
    fit = "fit data -m gcm -m gcm-nw -p c=10 -p w=0.5,0.5 --phase test"
    for output in cli(fit, "--pooled --out f")[1], cli("report data --fits f --out r")[1]:
        assert "gcm fits gamma, bias; gcm-nw fits bias" in output and "as identical" in output
    output = cli(fit, "--same-responding --out f")[1]
    assert "unlike response" not in output and "as identical" not in output
    assert list(pd.read_csv("f/comparison.csv").n_parameters) == [2, 2]
    assert pd.read_csv("f/model_differences.csv")[["low", "high", "p"]].isna().all(axis=None)
    cli("report data -m gcm -m gcm-nw --out unfitted")
    assert pd.read_csv("unfitted/model_differences.csv")[["low", "high", "p"]].notna().all(axis=None)


@pytest.mark.slow
def test_parameters_without_effect_are_named():
    with notes() as texts:
        untrained = catwarp.fit(pair_trials("", "0A 0B 1B"), "gcm").tables["fits"]
    assert untrained.no_effect[0] == "c, gamma"
    assert said(texts, "have no effect on the predictions: c, gamma")
    assert catwarp.fit(pair_trials("0A 1B", "0A 0A 0B 1B"), "gcm-nw").tables["fits"].no_effect[0] == ""


@pytest.mark.parametrize(("gap", "converged"), [(0.005, True), (1.5, False)])
def test_searches_that_end_apart_are_reported_with_their_gap(monkeypatch, gap, converged):
    """The gap is planted, so that a better optimiser does not break this test."""
    monkeypatch.setattr(estimation, "minimise", lambda *arguments: minimise(*arguments)._replace(gap=gap))
    with notes() as texts:
        report = catwarp.fit(tosses(("p", "one", 14, 6)), "gcm-nw", {"c": 1})
    assert (report.fits.search_gap[0], report.fits.converged[0]) == (gap, converged)
    assert said(texts, "gcm-nw did not converge in 1 of 1 fits") != converged
    assert ("up to 1.50 apart" in report.html) != converged
