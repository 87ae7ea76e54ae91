"""What `infer` finds, where it should say yes and where no. All responses are made up or simulated."""

import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import COIN, EQUAL_BIAS, notes, said, tosses, words_of
from scipy import special

import catwarp
from catwarp.analyses.infer.estimates import estimated_columns
from catwarp.analyses.infer.population import Population
from catwarp.analyses.infer.priors import Prior
from catwarp.analyses.infer.sampler import rounds
from catwarp.estimation.parameters.space import FreeParameter, ParameterSpace

pytestmark = pytest.mark.slow

NO_HABITS = {"gamma": 1, "lapse": 0, "repeat": 0}
ONLY_BIAS = {"c": 1} | NO_HABITS
PEOPLE = [(f"p{n}", "one", a, 40 - a) for n, a in enumerate([30, 34, 26, 36, 31, 28])]
BIASES = np.linspace(-1.2, 1.2, 10)  # as logits: people who differ much


def counted_tosses(names, condition, logits, n=200):
    return [
        (name, condition, a, n - a)
        for name, a in zip(names, np.rint(n * special.expit(logits)).astype(int), strict=True)
    ]


def contrast(*people):
    result = catwarp.infer(tosses(*people), "gcm-nw", ONLY_BIAS, by_condition=["bias"])
    assert result.trusted
    return result.contrasts.iloc[0]


def test_groups_differ_only_if_they_do_by_more_than_their_people():
    first = counted_tosses("abcdefghij", "easy", BIASES)
    far = contrast(*first, *counted_tosses("klmnopqrst", "hard", BIASES + 2))
    assert (far.parameter, far.condition, far.against, far.verdict, far.paired) == (
        "bias_A",
        "hard",
        "easy",
        "higher",
        0,
    )
    assert 0 < far.low < special.expit(2) - 0.5 < far.high

    near = contrast(*first, *counted_tosses("klmnopqrst", "hard", BIASES + 0.4))
    assert (near.verdict, near.low < 0 < near.high) == ("no clear difference", True)


@pytest.mark.parametrize(("shift", "verdict"), [(-0.4, "lower"), (0, "no clear difference")])
def test_pairing_shows_a_small_shift_that_everyone_has(shift, verdict):
    before = counted_tosses("abcdefghij", "day 2", BIASES)
    found = contrast(*before, *counted_tosses("abcdefghi", "day 10", BIASES[:9] + shift))
    assert (found.condition, found.verdict, found.paired) == ("day 10", verdict, 9)
    assert found.low < special.expit(shift) - 0.5 < found.high


def test_a_parameter_that_changes_nothing_is_left_at_its_prior():
    other = [(name + "b", "two", a, b) for name, _, a, b in PEOPLE]
    result = catwarp.infer(tosses(*PEOPLE, *other), "gcm-nw", NO_HABITS, by_condition=["c"])
    population = result.population
    assert list(population.verdict) == ["left at its prior"] * 2 + ["informed by the data"] * 4
    assert np.log10(population.loc[0, ["low", "high"]].tolist()) == pytest.approx([-0.925, 1.925], abs=0.15)
    assert list(result.contrasts.verdict) == ["left at its prior"]


def test_a_mixed_population_gives_back_its_shares_and_its_people():
    design = catwarp.load_design("shj-2").changed(
        phases=[{"kind": "training", "blocks": 4, "model_answers": "sampled"}]
    )
    fixed = EQUAL_BIAS | {"w": [1 / 3] * 3, "gamma": 1}
    trials = pd.concat(
        catwarp.simulate_participants(design, model, {"c": 9}, n=n, seed=n).trials
        for model, n in [("gcm", 14), ("prototype", 6)]
    )
    with notes():
        result = catwarp.infer(trials, ["gcm", "prototype"], fixed, design=design)
    assert list(result.models.share) == pytest.approx([0.7, 0.3], abs=0.1)
    own = result.tables["people_models"].query("model == source")
    assert (own.probability > 0.5).mean() >= 0.9
    assert set(result.models.data) == {"gcm prototype"}


def test_models_that_predict_alike_have_no_winner():
    result = catwarp.infer(tosses(*PEOPLE), ["gcm-nw", "gcm-sw"], ONLY_BIAS | {"shared_rate": 0.1})
    assert list(result.models.exceedance) == pytest.approx([0.5, 0.5], abs=0.05)


@pytest.mark.parametrize(("n_guessing", "n_biased"), [(12, 0), (8, 4)])
def test_the_model_predicts_people_who_guess_no_better_than_guessing_does(n_guessing, n_biased):
    guessing = [(f"g{n}", "one", a, 60 - a) for n, a in enumerate(np.random.default_rng(1).binomial(60, 0.5, 12))]
    biased = [(f"p{n}", "one", 50, 10) for n in range(n_biased)]
    result = catwarp.infer(tosses(*guessing[:n_guessing], *biased), "gcm-nw", ONLY_BIAS)
    leads = result.tables["people_models"].set_index("participant").log_evidence_over_guessing
    assert list(leads.index[leads > np.log(3)]) == [name for name, *_ in biased]
    assert (leads.sum() > np.log(20)) == bool(biased)
    assert result.models.share.isna().all()


def test_designs_that_list_their_categories_in_different_orders_can_be_compared(tmp_path):
    for name, categories, bias in ("first", ["A", "B"], [0.8, 0.2]), ("second", ["B", "A"], [0.6, 0.4]):
        design = COIN.changed(name=name, categories=categories, phases=[{"kind": "test", "blocks": 60}])
        catwarp.simulate_participants(design, "gcm-nw", {"bias": bias}, n=6, seed=1, out=tmp_path / name)
    result = catwarp.infer([tmp_path / "first", tmp_path / "second"], "gcm-nw", ONLY_BIAS, by_condition=["bias"])
    found = result.contrasts.set_index("parameter").loc["bias_A"]
    assert found.low < 0.4 - 0.8 < found.high < 0


def test_no_share_of_several_is_favoured():
    model = catwarp.load_model("gcm")
    space = ParameterSpace(model, [FreeParameter("w", (0, 1), tuple("abcdef"))], {})
    standard = Population(space, {"w": Prior(spread=(0.5, 2))})
    medians = [column.median.item() for column in estimated_columns(standard, np.zeros((1, 10)))]
    assert medians == pytest.approx([1 - 0.5 ** (1 / 5)] * 6, abs=0.005)  # that of a Beta(1, 5) distribution


@pytest.mark.parametrize(("biases", "is_within"), [([0.8] * 10, True), ([0.85, 0.85, 0.85, 0.85, 0.4] * 2, False)])
def test_the_predictive_check_notices_people_who_differ_more_than_the_model_allows(biases, is_within):
    random = np.random.default_rng(1)
    data = tosses(*((f"p{n}", "one", a, 60 - a) for n, a in enumerate(random.binomial(60, biases))))
    result = catwarp.infer(data, "gcm-nw", ONLY_BIAS, spread_priors={"bias": (0.01, 0.02)})
    (check,) = result.tables["predictive_checks"].query("statistic != 'mean'").itertuples()
    assert check.within == is_within


@pytest.mark.parametrize(("n_stopped", "is_checked"), [(1, True), (3, False)])
def test_training_is_not_checked_where_it_seems_to_have_ended_on_a_criterion(n_stopped, is_checked):
    design = catwarp.load_design("aha-goldstone-1").changed(
        phases=[{"kind": "training", "blocks": 6}, {"kind": "test"}]
    )
    trials = catwarp.simulate_participants(design, "gcm-nw", n=6, seed=1).trials
    never_seen = (trials.stream < n_stopped) & (trials.phase == "training") & (trials.block > 3)
    with notes():
        result = catwarp.infer(trials[~never_seen], "gcm-nw", NO_HABITS | EQUAL_BIAS, design=design)
    measures = set(result.tables["predictive_checks"].measure)
    assert ("accuracy in training" in measures) == is_checked and len(measures) > is_checked


def test_a_run_that_cannot_be_trusted_says_so_first_with_the_remedy(cli, monkeypatch):
    cli("simulate aha-goldstone-1 -m gcm -n 5 --seed 1 --out data")
    monkeypatch.setattr(rounds, "MOST_THINNING", 2)
    monkeypatch.setattr(rounds, "BATCHES_BY_ROUND", (1, 1))
    monkeypatch.setattr(rounds, "run_chain", lambda _, __, start, *rest: start + np.linspace(0, 1, 50)[:, None, None])
    status, printed = cli("infer data -m gcm --phase test --out inferred")
    first_paragraph = printed.strip().partition("\n\n")[0]
    assert status == 1
    assert first_paragraph.startswith("Do not trust this run's results for gcm, because its chains have not settled")
    assert "Fix some with -p" in first_paragraph
    for table in "population", "models", "people", "people_models", "predictive_checks":
        assert not pd.read_csv(f"inferred/{table}.csv").trusted.any()
    assert pd.read_csv("inferred/draws/gcm.csv").untrusted.all()


@pytest.mark.parametrize(
    ("options", "warning"),
    [
        ({}, None),
        ({"priors": {"bias": (0.6, 0.9)}}, None),
        ({"bounds": {"bias": (0.25, 0.75)}}, "presses against a bound (0.25 to 0.75)"),
        ({"priors": {"bias": (0.4, 0.6)}, "spread_priors": {"bias": (0.1, 0.2)}}, "far from your prior"),
        ({"priors": {"bias": (0.3, 0.32)}}, "far from your prior"),
    ],
)
def test_a_median_that_a_bound_or_a_prior_holds_back_gets_a_warning(options, warning):
    people = tosses(*((f"p{n}", "one", 155 + n, 45 - n) for n in range(12)))
    with notes() as texts:
        result = catwarp.infer(people, "gcm-nw", ONLY_BIAS, **options)
    assert said(texts, warning) if warning else not texts
    assert (result.population.verdict[0] == "against a bound") == ("bounds" in options)


def test_the_draws_open_in_arviz_whatever_the_conditions_are_called(tmp_path):
    odd = [(name, "a/b 大", b, a) for name, _, a, b in PEOPLE[:5]]
    data = catwarp.read_data(tosses(*PEOPLE, *odd).trials.assign(source="made up"), COIN)
    result = catwarp.infer(data, "gcm-nw", ONLY_BIAS, by_condition=["bias"], out=tmp_path)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # ArviZ announces its next version
        import arviz

        posterior = arviz.from_netcdf(tmp_path / "draws" / "gcm-nw.nc").posterior
        assert arviz.rhat(posterior, var_names=["median"])["median"].max() < 1.05
    table = pd.read_csv(tmp_path / "draws" / "gcm-nw.csv")
    assert (dict(posterior["median"].sizes), posterior.attrs["simulated"]) == (
        {"chain": 4, "draw": 500, "parameter": 4},
        1,
    )
    difference = posterior["difference"].sel(contrast="bias_A@one - bias_A@a/b 大").values
    assert difference.ravel() == pytest.approx(table["difference[bias_A@one - bias_A@a/b 大]"])
    assert np.median(difference) == pytest.approx(result.contrasts.difference[0])
    assert table.groupby(".chain")[".iteration"].max().tolist() == [500] * 4
    last = posterior["person"].sel(participant="p5")
    assert last.sel(parameter="bias_A@a/b 大").isnull().all() and last.sel(parameter="bias_A@one").notnull().all()
    assert "Simulated data" in words_of(result)


@pytest.fixture(scope="module")
def population():
    return catwarp.infer(tosses(*PEOPLE), "gcm-nw", ONLY_BIAS).population


@pytest.mark.xdist_group("six people")
def test_the_order_of_people_changes_nothing_and_a_seed_only_a_little(population):
    pd.testing.assert_frame_equal(population, catwarp.infer(tosses(*PEOPLE[::-1]), "gcm-nw", ONLY_BIAS).population)
    again = catwarp.infer(tosses(*PEOPLE), "gcm-nw", ONLY_BIAS, seed=1).population
    assert 0 < abs(again["median"][0] - population["median"][0]) < 5 * population.mc_error[0]


@pytest.mark.xdist_group("six people")
def test_an_interrupted_run_continues(population, tmp_path, monkeypatch, capsys):
    real, calls = rounds.run_chain, []

    def interrupted(*arguments):
        calls.append(arguments[-1])
        if len(calls) == 4:
            raise KeyboardInterrupt
        return real(*arguments)

    monkeypatch.setattr(rounds, "run_chain", interrupted)
    with pytest.raises(KeyboardInterrupt):
        catwarp.infer(tosses(*PEOPLE), "gcm-nw", ONLY_BIAS, out=tmp_path)
    assert "Give the same command to continue" in capsys.readouterr().err
    found = catwarp.infer(tosses(*PEOPLE), "gcm-nw", ONLY_BIAS, out=tmp_path).population
    pd.testing.assert_frame_equal(found, population)
    assert calls[4] == calls[3] and len(set(calls)) == len(calls) - 1
    assert not Path(tmp_path, ".unfinished").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by_condition": ["bias"]}, "nothing to compare"),
        ({"phase": "training"}, "nothing to score"),
        ({"priors": {"c": "1:5"}}, "has a prior, but is not estimated"),
        ({"priors": {"bias": "0.01:0.5"}}, "must lie inside the bounds"),
        ({"priors": {"bias": "0.7:0.5"}}, "not a range"),
        ({"priors": {"bais": "0.3:0.5"}}, "Did you mean 'bias'"),
        ({"spread_priors": {"bias": "0:1"}}, "not a range within"),
        ({"spread_priors": {"bias": 0.3}}, "not a range within"),
    ],
)
def test_mistakes_are_refused_with_the_remedy(options, message):
    with pytest.raises(catwarp.CatwarpError, match=message):
        catwarp.infer(tosses(*PEOPLE), "gcm-nw", ONLY_BIAS, **options)


def test_people_are_never_one_population_with_simulated_participants():
    trials = tosses(*PEOPLE).trials
    mixed = trials.assign(source=np.where(trials.participant == "p0", "gcm", "unstated"))
    with pytest.raises(catwarp.CatwarpError, match="not one population"):
        catwarp.infer(mixed, "gcm-nw", ONLY_BIAS, design=COIN)


def test_too_many_conditions_are_refused_at_once():
    data = tosses(*((f"p{n}", f"c{n}", 1, 1) for n in range(301)))
    with pytest.raises(catwarp.CatwarpError, match="602 parameters for the population, but the limit is 600"):
        catwarp.infer(data, "gcm-nw", ONLY_BIAS, by_condition=["bias"])
