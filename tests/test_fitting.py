"""Fits, recovery and power, against published values and analytic answers."""

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT
from scipy import optimize, stats

import catwarp
from catwarp import CatwarpError, CatwarpWarning
from catwarp.design.design import Design
from catwarp.fitting.optimiser import minimise

# A test before any training: a model answers by its bias alone, so every fit is a binomial one.
COIN = Design.parse(
    {
        "name": "coin",
        "categories": ["A", "B"],
        "dimensions": [{"name": "x", "levels": 1}],
        "items": [{"levels": [1]}],
        "phases": [{"kind": "test", "blocks": 3}],
    },
    "coin",
)


def tosses(*people):
    """Each is (participant, condition, responses A, responses B)."""
    rows = [(who, condition, r) for who, condition, a, b in people for r in "A" * a + "B" * b]
    table = pd.DataFrame(rows, columns=["participant", "condition", "response"]).assign(phase="test", x=1)
    return catwarp.read_data(table, COIN)


def test_a_binomial_fit_with_its_criteria_interval_and_cross_validation():
    fit = catwarp.fit(tosses(("p", "one", 14, 6)), "gcm-nw", {"c": 1}, intervals=True, folds=20).tables["fits"].iloc[0]

    def log_likelihood(p):
        return 14 * np.log(p) + 6 * np.log(1 - p)

    assert (fit.bias_A, fit.log_likelihood) == pytest.approx((0.7, log_likelihood(0.7)), abs=0.005)
    assert (fit.aic, fit.bic) == pytest.approx((2 - 2 * fit.log_likelihood, np.log(20) - 2 * fit.log_likelihood))
    ends = [
        optimize.brentq(lambda p: log_likelihood(0.7) - log_likelihood(p) - 1.9207, *side)
        for side in [(0.01, 0.7), (0.7, 0.99)]
    ]
    assert [fit.bias_A_low, fit.bias_A_high] == pytest.approx(ends, abs=0.005)
    assert fit.cv_log_likelihood == pytest.approx(14 * np.log(13 / 19) + 6 * np.log(5 / 19), abs=0.1)
    assert (fit.converged, fit.at_bound, fit.lapse) == (True, "", 0)


@pytest.mark.filterwarnings("ignore:A pooled fit")
def test_parameters_can_be_shared_or_differ_by_condition_or_be_bounded():
    data = tosses(("p", "one", 8, 2), ("q", "one", 16, 4), ("r", "two", 6, 24))
    assert catwarp.fit(data, "gcm-nw", {"c": 1}, pooled=True).tables["fits"].bias_A[0] == pytest.approx(0.5, abs=0.005)
    apart = catwarp.fit(data, "gcm-nw", {"c": 1}, by_condition=["bias"]).tables["fits"].iloc[0]
    assert (apart["bias_A@one"], apart["bias_A@two"], apart.n_parameters) == pytest.approx((0.8, 0.2, 2), abs=0.005)
    bounded = catwarp.fit(data, "gcm-nw", {"c": 1}, bounds={"bias": (0.4, 0.6)}).tables["fits"]
    assert list(bounded.bias_A) == pytest.approx([0.6, 0.6, 0.4], abs=0.001)
    assert set(bounded.at_bound) == {"bias_A bias_B"}


@pytest.mark.filterwarnings("ignore:.* unlike response options")
def test_models_are_compared_by_weights_and_counts():
    report = catwarp.fit(
        tosses(("p", "one", 19, 1), ("q", "one", 10, 10)),
        ["gcm-nw", "gcm-sw"],
        {"c": 1, "shared_rate": 0, "gcm-sw:bias": [0.5, 0.5]},
    )
    assert list(report.tables["comparison"].best_by_aic) == [1, 1]
    assert report.tables["fits"].aic_weight[3] == pytest.approx(1 / (1 + np.exp(-1)), abs=0.001)


@pytest.mark.parametrize(
    ("condition", "c", "angle", "bias"),
    [("size", 1.60, 0.10, 0.50), ("angle", 3.20, 0.98, 0.43), ("criss", 1.62, 0.80, 0.45), ("diag", 2.42, 0.81, 0.49)],
)
def test_nosofskys_1989_fits(public_data, condition, c, angle, bias):
    rows = (
        pd.read_csv(public_data / "nosofsky1989.csv")
        .query("condition == @condition")
        .rename(columns={"size": "extent"})
    )
    items = [
        {"levels": [r.angle, r.extent], "category": None if pd.isna(r.true_cat) else "AB"[int(r.true_cat)]}
        for r in rows.itertuples()
    ]
    content = {
        "name": condition,
        "categories": ["A", "B"],
        "items": items,
        "dimensions": [{"name": "angle"}, {"name": "extent"}],
    }
    design = Design.parse(content | {"phases": [{"kind": "training"}, {"kind": "test"}]}, condition)
    counts = rows[["angle", "extent"]].assign(n=rows.N, n_B=rows.obs_cat)
    fit = catwarp.fit_counts(counts, "gcm", {"r": 2, "p": 2, "gamma": 1}, design=design, runs=1).tables["fits"].iloc[0]
    assert fit.c == pytest.approx(c, abs=0.05)
    assert (fit.w_angle, fit.bias_A) == pytest.approx((angle, bias), abs=0.02)


def test_alcove_fits_the_six_types_learning_curves(public_data):
    curves = pd.read_csv(public_data / "nosof94.csv").assign(design=lambda table: "shj-" + table.type.astype(str))
    found = catwarp.fit_curves(curves, "alcove", runs=20).tables["fits"].iloc[0]  # few runs keep the search quick
    parameters = dict(found[["c", "phi", "attention_rate", "weight_rate"]])
    assert catwarp.fit_curves(curves, "alcove", parameters, runs=100, seed=1).tables["fits"].sse[0] <= 0.15


@pytest.mark.parametrize("count", ["1,200", "1.000"])
def test_a_count_with_a_thousands_mark_is_not_read_as_a_decimal(tmp_path, count):
    (tmp_path / "counts.csv").write_text(f"x;n;p_B\n1;{count};0,25\n")
    with pytest.raises(CatwarpError, match="row 2, column n: .* thousands"):
        catwarp.fit_counts(tmp_path / "counts.csv", "gcm-nw", design=COIN)


@pytest.mark.parametrize(("column", "cell"), [("percent_B", "12.5%"), ("percent_B", "12,5 %"), ("p_B", "12.5%")])
def test_a_percent_sign_is_read_as_one(tmp_path, column, cell):
    (tmp_path / "counts.csv").write_text(f"x;n;{column}\n1;800;{cell}\n")
    fit = catwarp.fit_counts(tmp_path / "counts.csv", "gcm-nw", {"c": 1}, design=COIN, runs=1).tables["fits"]
    assert fit.bias_B[0] == pytest.approx(0.125, abs=0.002)


def test_percentages_that_a_spreadsheet_stored_as_proportions_are_refused():
    with pytest.raises(CatwarpError, match="looks like a proportion"):
        catwarp.fit_counts(pd.DataFrame({"x": [1], "n": 80, "percent_B": 0.125}), "gcm-nw", design=COIN)


def test_a_fit_to_simulated_totals_says_that_they_are_simulated():
    counts = pd.DataFrame({"x": [1], "n_A": 14, "n_B": 6})
    for source in "alcove", "human":
        report = catwarp.fit_counts(counts.assign(source=source), "gcm-nw", {"c": 1}, design=COIN, runs=1)
        assert ("Simulated data" in report.html) == (source == "alcove")


def test_fits_reach_the_report_and_only_for_their_own_data(cli):
    cli("simulate aha-goldstone-1 -m gcm-nw -n 2 --seed 1 --out one")
    cli("simulate aha-goldstone-1 -m gcm-nw -n 2 --seed 2 --out two")
    assert "--phase test" in cli("fit one -m gcm-nw --out f")[1]
    assert (pd.read_csv("f/fits.csv").floored >= 0).all()
    assert cli("report one --fits f --out r")[0] == 0
    pd.testing.assert_frame_equal(pd.read_csv("r/grids.csv"), pd.read_csv("f/grids.csv"))
    assert "exactly these participants" in cli("report two --fits f --out r")[1]
    assert "hidden random state" in cli("fit one -m gcm-gibbs --out f")[1]


def test_one_failed_fit_costs_no_other():
    trials = catwarp.simulate_participants("aha-goldstone-1", "gcm-nw", n=2, seed=1).trials
    with pytest.warns(CatwarpWarning, match="sim1-1 failed: there are 0 responses"):
        report = catwarp.fit(trials.query("participant != 'sim1-1' or phase == 'training'"), "gcm-nw", phase="test")
    assert list(report.tables["fits"].log_likelihood.notna()) == [False, True]
    assert report.tables["comparison"].fits[0] == 1
    assert report.tables["grids"].query("source == 'gcm-nw' and values == 'model'").p_B.count() == 64


@pytest.mark.filterwarnings("ignore:.* have no effect")
def test_recovery_finds_what_the_data_pin_down_and_what_they_do_not():
    design = COIN.changed(phases=[{"kind": "test", "shuffles": 400}])
    report = catwarp.recover(design, "gcm-nw", n=30)
    table = report.tables["parameter_recovery"].set_index("parameter")
    assert table.recovered.to_dict() == {"c": False, "bias_A": True}
    assert table.rmse["bias_A"] == pytest.approx(np.sqrt(0.247 / 400), rel=0.35)  # p(1 − p), from .4 to .6
    line = report.figures["recovery-gcm-nw"].axes[0].lines[1]  # of c, on a log scale
    assert len(line.get_xdata()) > 20 and list(line.get_xdata()) == list(line.get_ydata())


@pytest.mark.filterwarnings("ignore:A pool of 3")
@pytest.mark.filterwarnings("ignore:.* unlike response options")
@pytest.mark.filterwarnings("ignore:.* have no effect")
def test_unlike_models_are_told_apart_and_a_users_own_takes_part():
    design = catwarp.load_design("aha-goldstone-1").changed(
        phases=[{"kind": "training"}, {"kind": "test", "blocks": 2}]
    )
    fixed = {"decay": 0, "w": [0.5, 0.5], "bias": [0.5, 0.5], "fading:gamma": 4}
    report = catwarp.recover(design, [ROOT / "simulate" / "my_model.py", "prototype"], fixed, n=3)
    assert report.tables["model_recovery"].query("criterion == 'bic'").fading.iloc[0] == 1
    assert "the test responses" in report.html


@pytest.mark.filterwarnings("ignore:.* unlike response options")
def test_power_and_false_alarms_match_the_binomial_answer():
    """Biases of .6 and .4, three tosses a person: the first model wins if more than half of all tosses are A."""
    fixed = {"c": 1, "shared_rate": 0, "gcm-nw:bias": [0.6, 0.4], "gcm-sw:bias": [0.4, 0.6]}
    report = catwarp.power(COIN, "gcm-nw", "gcm-sw", fixed, n=500, largest=30, false_alarms=1)
    for truth, p in ("gcm-nw", 0.6), ("gcm-sw", 0.4):
        curve = report.tables["power"].set_index("true_model").loc[truth]
        exact = stats.binom.sf(3 * curve.n // 2, 3 * curve.n, p)
        assert (abs(curve.chosen - exact) < 3 * curve.monte_carlo_error).all()
        assert curve.monte_carlo_error.max() < 0.06
    found = report.tables["sample_size"].iloc[0]
    assert found.low <= 9 <= found.high  # exact power is .79 at 8 people, and over .8 from 9 on


@pytest.mark.filterwarnings("ignore:.* unlike response options")
def test_the_recommended_size_also_keeps_false_alarms_down():
    """As above, where 9 people give the power, but with 14% false alarms."""
    fixed = {"c": 1, "shared_rate": 0, "gcm-nw:bias": [0.6, 0.4], "gcm-sw:bias": [0.4, 0.6]}
    found = catwarp.power(COIN, "gcm-nw", "gcm-sw", fixed, n=500, largest=80).tables["sample_size"].iloc[0]
    n = np.arange(1, 81)
    exact = n[stats.binom.sf(3 * n // 2, 3 * n, 0.4) > 0.05].max() + 1
    assert 9 < found.low <= exact <= found.high
    assert found["false_alarms_gcm-sw"] <= 0.05 and found.power >= 0.8


def test_a_search_finds_a_learnable_design_that_separates_the_models_better(cli):
    assert cli("search aha-goldstone-1 -m gcm-nw -m value-experts --steps 40 --starts 1 --runs 5 --out s")[0] == 0
    found = catwarp.load_design("s/design.toml")
    assert (len(found.item_set.trained), len(found.item_set.critical)) == (12, 4)

    def disagreement(design):
        runs = [catwarp.simulate_participants(design, model, n=100, seed=9) for model in ("gcm-nw", "value-experts")]
        assert all(run.participants.reached_criterion.mean() >= 0.9 for run in runs)
        return np.mean((runs[0].grids.p_B - runs[1].grids.p_B) ** 2)

    assert disagreement(found) > disagreement("aha-goldstone-1")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"free": ["c"]}, "both fixed and free"),
        ({"bounds": {"lapse": "0.5:0.1"}}, "not a range"),
        ({"bounds": {"bias": "0.6:0.9"}}, "cannot sum to 1"),
    ],
)
def test_contradictory_settings_are_refused(options, message):
    with pytest.raises(CatwarpError, match=message):
        catwarp.fit(tosses(("p", "one", 1, 1)), "gcm-nw", {"c": 1}, **options)


def test_searches_that_end_on_different_peaks_do_not_count_as_converged():
    bowl = minimise(lambda x: 100 * np.sum((x - [0.3, 1.5]) ** 2), 2, seed=0)
    assert (*bowl.x, bowl.loss, bowl.converged) == pytest.approx((0.3, 1, 25, True), abs=0.01)

    def noise(x):
        return 1e6 * np.random.default_rng(x.view(np.uint64)).random()

    assert not minimise(noise, 2, seed=0).converged


def test_a_rugged_fit_says_how_far_apart_its_searches_ended():
    trials = catwarp.simulate_participants("aha-goldstone-1", "gcm-isw", n=3, seed=1).trials
    with pytest.warns(CatwarpWarning, match="gcm-isw did not converge"):
        report = catwarp.fit(trials, "gcm-isw", phase="test")
    fits = report.tables["fits"]
    assert list(fits.converged) == list(fits.search_gap <= 0.01)
    assert f"up to {fits.search_gap.max():.2f} apart" in report.html
