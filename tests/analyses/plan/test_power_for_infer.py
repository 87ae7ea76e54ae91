"""Plans for `infer`, on simulated people who toss a biased coin, against what arithmetic says of those."""

import shlex

import numpy as np
import pandas as pd
import pytest
from helpers import COIN, tosses
from planned import tiny_study
from scipy import stats

import catwarp
from catwarp.analyses.infer.forecast.balancing import Balance, likelihood_ratios
from catwarp.analyses.infer.people import Participant
from catwarp.cli import main
from catwarp.estimation.parameters.space import FreeParameter, ParameterSpace

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::catwarp.CatwarpWarning")]

TOSSES = """
categories = ["A", "B"]
dimensions = [{ name = "square_size", levels = 1 }]
stimuli = { square_size = [5] }
items = [{ levels = [1] }]
phases = [{ kind = "test", blocks = 1, shuffles = 50 }]
"""
GROUPS = 'conditions = [{ name = "fast", design = "tiny.toml" }, { name = "slow", design = "tiny.toml" }]'
ONLY_BIAS = {"c": 1, "gamma": 1, "lapse": 0, "repeat": 0}


def test_the_plan_for_a_bias_is_that_of_a_t_test_and_its_command_runs(tmp_path, monkeypatch):
    study = tiny_study(tmp_path, GROUPS, design=TOSSES)
    people = {"vary": {"bias": (0.4, 0.6)}, "effects": {"slow:bias_A": "+0.06"}, "jobs": 1}
    plan = catwarp.power(study, "gcm-nw", (), ONLY_BIAS, **people, out=tmp_path / "plan").sample_size.iloc[0]

    def of_a_t_test(n, n_tosses):
        centre = 0.06 / np.sqrt((0.2**2 / 12 + 0.25 / n_tosses) * 4 / n)
        return stats.nct.sf(stats.t.isf(0.025, n - 2), n - 2, centre)

    assert (plan.analysis, plan.outcome, plan.term) == ("infer", "bias", "condition")
    assert of_a_t_test(plan.n_needed, 50) == pytest.approx(plan.power, abs=0.08)
    assert of_a_t_test(plan.n_needed, 100) == pytest.approx(plan.power_twice_trials, abs=0.08)
    assert 0.02 < plan.false_alarms < 0.08

    catwarp.simulate_study(study, "gcm-nw", ONLY_BIAS, **people, seed=1, out=tmp_path / "rehearsal")
    (tmp_path / "rehearsal").rename(tmp_path / "data")
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit) as stop:
        main(shlex.split((tmp_path / "plan" / "preregistration.txt").read_text("utf-8").splitlines()[-1])[1:])
    assert stop.value.code == 0
    assert set(pd.read_csv("results/infer/terms.csv")["term"]) == {"condition[slow]"}


def test_the_plan_for_a_choice_of_model_is_for_the_exceedance_probability():
    """Three tosses each, with a bias of .8 against one of .2. The posterior of the share is one integral."""
    fixed = ONLY_BIAS | {"shared_rate": 0, "gcm-nw:bias": [0.8, 0.2], "gcm-sw:bias": [0.2, 0.8]}
    result = catwarp.power(COIN, "gcm-nw", "gcm-sw", fixed, n=600, largest=25, jobs=1)
    curve = result.tables["power"].set_index(["true_model", "n"])
    shares = np.linspace(0, 1, 401)
    of_heads = stats.binom.pmf(np.arange(4), 3, 0.8)
    for n in 8, 12, 19:
        counts = np.random.default_rng(0).multinomial(n, of_heads, 4000)
        likelihood = np.exp(counts @ np.log(np.outer(of_heads, shares) + np.outer(of_heads[::-1], 1 - shares)))
        if_equal, if_any = likelihood[:, 200], np.trapezoid(likelihood, shares)
        exceedance = (np.trapezoid(likelihood[:, 200:], shares[200:]) + if_equal / 2) / (if_any + if_equal)
        found = curve.loc["gcm-nw", n]
        assert found.chosen == pytest.approx(np.mean(exceedance >= 0.95), abs=0.03 + 2 * found.monte_carlo_error)
    assert curve.loc["gcm-sw", "chosen"].max() < 0.01
    assert 12 <= result.sample_size["n_needed"][0] <= 19


def test_the_weights_take_a_pools_luck_out():
    heads = np.random.default_rng(1).binomial(40, 0.55, 60)  # a lucky pool, since the true bias is .5
    truth = catwarp.load_model("gcm-nw", {"bias": [0.5, 0.5]})
    space = ParameterSpace(truth, [FreeParameter("bias", (0.01, 0.99), ("A", "B"), condition="one")], {})
    sequences = tosses(*((f"p{n}", "one", a, 40 - a) for n, a in enumerate(heads))).sequences
    balance = Balance([likelihood_ratios(space, Participant([each], "both", {}), {"one": truth}) for each in sequences])
    assert heads.mean() > 21.5
    assert np.average(heads, weights=balance.weights) == pytest.approx(20, abs=0.2)
