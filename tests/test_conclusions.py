"""Verdicts and warnings, where they should say no as well as where they should say yes. All people are simulated."""

import json
import warnings
from contextlib import contextmanager

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, design_of
from scipy import stats

import catwarp
from catwarp import CatwarpWarning
from catwarp.analysis import critical_items
from catwarp.analysis.regions import has_regions
from catwarp.design.design_file import bundled_designs
from catwarp.fitting import cautions
from catwarp.fitting.free_parameters import choose_free_parameters
from catwarp.fitting.parameter_space import Axis
from catwarp.models.loading import load_models
from catwarp.planning.recovery import recovery_verdict
from catwarp.planning.sample_size import Standard, chance_of_choosing, sample_size

DESIGN = catwarp.load_design("aha-goldstone-1")
QUICK = DESIGN.changed(phases=[{"kind": "training", "blocks": 4, "model_answers": "sampled"}, {"kind": "test"}])
PAIR = design_of({(0,): "A", (1,): "B"})
EQUAL = {"bias": [0.5, 0.5]}


@contextmanager
def notes():
    """Collects catwarp's warnings, as one text for each."""
    texts = []
    with warnings.catch_warnings():
        warnings.simplefilter("always", CatwarpWarning)
        warnings.showwarning = lambda message, *_: texts.append(str(message))
        yield texts


def said(texts, words):
    return any(words in text for text in texts)


def pair_trials(training, test=""):
    """Each word is an item of PAIR and the response to it, such as 0A."""
    rows = [
        (phase, int(x), answer)
        for phase, words in [("training", training), ("test", test)]
        for x, answer in words.split()
    ]
    return catwarp.read_data(pd.DataFrame(rows, columns=["phase", "x0", "response"]), PAIR)


def test_training_is_scored_once_each_category_has_had_feedback():
    fixed = {"c": 1, "gcm:gamma": 1, "phi": 1, "attention_rate": 0, "weight_rate": 0.1} | EQUAL
    fits = catwarp.fit(pair_trials("0B 0A 1B 1B 0B"), ["gcm", "alcove"], fixed).tables["fits"]
    assert fits[["n_responses", "n_unscored", "floored"]].to_numpy().tolist() == [[2, 3, 0]] * 2
    far = np.exp(-1)  # the GCM has two A exemplars, and first one B exemplar and then two
    assert fits.log_likelihood[0] == pytest.approx(np.log(1 / (1 + 2 * far)) + np.log(2 * far / (2 + 2 * far)))


def test_a_category_that_is_never_taught_is_not_waited_for():
    assert catwarp.fit(pair_trials("0A 0A 0A", "0A"), "gcm-nw", {"c": 1} | EQUAL).tables["fits"].n_responses[0] == 3


def test_gcm_people_who_guess_at_first_are_not_given_to_alcove():
    trials = catwarp.simulate_participants(QUICK, "gcm", {"c": 20}, n=10, seed=1).trials.drop(columns="correct")
    guesses = np.random.default_rng(1).choice(["A", "B"], len(trials))
    untaught = (trials.p_A == 0) | (trials.p_B == 0)
    assert (guesses != trials.response)[untaught].any()
    trials["response"] = trials.response.where(~untaught, guesses)
    with notes() as texts:
        report = catwarp.fit(trials, ["gcm", "alcove"], {"w": [0.5, 0.5], "gcm:gamma": 1} | EQUAL, design=QUICK)
    assert report.tables["comparison"].set_index("model").aic.idxmin() == "gcm"
    assert not said(texts, "The floor")


@pytest.mark.parametrize(("right", "decides"), [(12, True), (60, False)])
def test_a_comparison_that_the_floor_decides_gets_a_warning(right, decides):
    """gcm-nw is sure and has one response at the floor, which costs it 13.8; gcm guesses, at 0.69 a response."""
    fixed = {"gcm-nw:c": 100, "gcm:c": 1, "gamma": 1, "gcm:lapse": 1} | EQUAL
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


def test_a_report_notices_that_a_model_was_edited_after_its_fit(cli, tmp_path):
    source = (ROOT / "simulate" / "my_model.py").read_text()
    (tmp_path / "mine.py").write_text(source)
    cli("simulate aha-goldstone-1 -m gcm-nw -n 1 --seed 1 --out data")
    cli("fit data -m mine.py -p decay=0 --phase test --out f")
    assert "has changed since" not in cli("report data -m mine.py --fits f --out r")[1]
    (tmp_path / "mine.py").write_text(source.replace(".mean(axis=1)", ".max(axis=1)"))
    assert "has changed since" in cli("report data -m mine.py --fits f --out r")[1]


def test_parameters_without_effect_are_named():
    with notes() as texts:
        untrained = catwarp.fit(pair_trials("", "0A 0B 1B"), "gcm").tables["fits"]
    assert untrained.no_effect[0] == "c, gamma"
    assert said(texts, "have no effect on the predictions: c, gamma")
    assert catwarp.fit(pair_trials("0A 1B", "0A 0A 0B 1B"), "gcm-nw").tables["fits"].no_effect[0] == ""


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


def planned(own_leads, rivals_leads):
    """From the lead of the sought model over its rival, in each one's pool."""
    standard = Standard("aic", power=0.8, false_alarms=0.05, largest=100)

    def chances(leads):
        return chance_of_choosing(np.column_stack([np.zeros(len(leads)), leads]), standard, seed=0)

    return sample_size(chances(own_leads), {"rival": chances(rivals_leads)}, standard, len(own_leads)).as_row()


def test_power_recommends_no_size_where_the_model_wins_whatever_is_true():
    random = np.random.default_rng(1)
    found = planned(random.normal(4, 3, 100), random.normal(3, 3, 100))
    assert np.isnan(found["n_needed"])
    assert (found["verdict"], found["false_alarms_rival"]) == ("no size is enough", 1)


@pytest.mark.parametrize(("pool", "verdict"), [(3, "pool too small to tell"), (20, "enough"), (400, "enough")])
def test_a_unanimous_pool_gives_a_size_as_sure_as_the_pool_is_large(pool, verdict):
    found = planned(np.full(pool, 10.0), np.full(pool, -10.0))
    assert found["verdict"] == verdict
    assert {3: np.isnan(found["n_needed"]), 20: found["n_needed"] == 1 < found["high"], 400: found["high"] == 1}[pool]


def test_small_pools_and_hopeless_comparisons_are_said_in_words(cli):
    """At these values the two models are the same, so neither ever wins."""
    power = "power shj-1 -m gcm-nw --rival gcm-sw -p c=5 -p shared_rate=0 -p bias=0.5,0.5 --largest 10 --out p -n"
    assert "pool of 3 is too small to tell" in cli(power, "3")[1]
    assert "no size is enough" in cli(power, "10")[1]
    assert pd.read_csv("p/sample_size.csv").n_needed.isna().all()
    assert "pool of 3 is too small to tell" in cli("recover aha-goldstone-1 -m gcm-nw -n 3 --out r")[1]
    assert not pd.read_csv("r/parameter_recovery.csv").recovered.any()


def test_a_parameter_of_which_the_fits_know_nothing_is_seldom_called_recovered():
    random = np.random.default_rng(1)
    for n in 3, 5, 10, 15:
        verdicts = [recovery_verdict(stats.spearmanr(*random.random((2, n)))[0], n) for _ in range(400)]
        assert np.mean(np.array(verdicts) == "recovered") <= 0.05
    assert [recovery_verdict(r, 30) for r in (0.7, 0.4, 0.0)] == ["recovered", "too few to tell", "not recovered"]


def test_shares_are_drawn_alike_and_evenly():
    random, parts = np.random.default_rng(1), ("a", "b", "c", "d")
    shares = np.array([Axis("w", (0, 1), parts, False, None).drawn([], random) for _ in range(600)])
    assert shares.sum(axis=1) == pytest.approx(1)
    assert min(stats.kstest(each, stats.beta(1, 3).cdf).pvalue for each in shares.T) > 0.001  # even over the simplex
    bounded = np.array([Axis("w", (0.125, 0.375), parts, False, None).drawn([], random) for _ in range(200)])
    assert 0.125 <= bounded.min() < bounded.max() <= 0.375
    assert bounded.mean(axis=0) == pytest.approx(0.25, abs=0.02)


@pytest.mark.filterwarnings("ignore:A pool of")
def test_simulated_people_of_a_recovery_get_such_shares():
    design = catwarp.load_design("medin-schaffer-5-4").changed(phases=[{"kind": "training"}, {"kind": "test"}])
    fixed, free = {"c": 5, "gamma": 1} | EQUAL, {"bounds": {"w": "0.24:0.26"}, "vary": {"w": "0:1"}}
    truth = catwarp.recover(design, "gcm", fixed, **free, n=30).tables["fits"].filter(like="true_w")
    assert truth.mean().max() < 0.25 + 3 * stats.beta(1, 3).std() / np.sqrt(30)


@pytest.mark.parametrize("n", [5, 6, 8, 20])
def test_the_sign_test_keeps_its_size_even_if_each_person_goes_all_one_way(n):
    decided = [
        critical_items.sign_test(np.where(np.arange(n) < regional, 1.0, -1.0)).verdict.startswith("More")
        for regional in range(n + 1)
    ]
    assert stats.binom.pmf(np.arange(n + 1), n, 0.5) @ decided <= 0.05
    assert decided[0] == decided[-1] == (n > 5)


@pytest.mark.parametrize(("model", "verdict"), [("sustain", critical_items.REGIONAL), ("gcm-nw", critical_items.EQUAL)])
def test_the_verdict_is_about_the_items_and_stands_beside_what_other_models_predict(model, verdict):
    trials = catwarp.simulate_participants(DESIGN, model, {"gamma": 5}, n=20, seed=1).trials
    report = catwarp.report(trials)
    assert report.tables["critical_test"].verdict[0] == verdict
    predicted = report.tables["critical_predictions"].set_index("model").regional_share
    assert min(predicted["sustain"], predicted["gcm-isw"]) > 0.5 > predicted["gcm-nw"]
    assert f"SUSTAIN predicts {predicted['sustain']:.0%} and ALCOVE {predicted['alcove']:.0%}" in report.html
    assert "Do they weight" not in report.html


def test_only_a_design_with_regions_is_asked_about_them():
    with_regions = [name for name in bundled_designs() if has_regions(catwarp.load_design(name))]
    assert with_regions == ["aha-goldstone-1", "aha-goldstone-2"]
    one_rule = design_of({(0, 0): "A", (0.1, 0): "B", (0, 1): "A", (0.1, 1): "B"})
    assert not has_regions(one_rule)
    assert critical_items.telling_items(catwarp.load_design("isw-vs-experts"))
    report = catwarp.report(catwarp.simulate_participants("isw-vs-experts", "value-experts", n=6, seed=1).trials)
    assert "with regional weights" not in report.html and "critical_test" not in report.tables


def test_fits_that_release_1_stored_say_what_was_wrong_with_them(cli, tmp_path):
    cli("simulate shj-1 -m gcm-nw -n 1 --seed 1 --out data")
    cli("fit data -m gcm-nw -p c=5 --out f")
    stored = json.loads((tmp_path / "f" / "fitted-models.json").read_text())
    del stored["cautions"], stored["phase"]
    (tmp_path / "f" / "fitted-models.json").write_text(json.dumps(stored))
    assert "scored people's first guesses" in cli("report data --fits f --out r")[1]
