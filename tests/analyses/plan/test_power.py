"""Power and sample sizes, against analytic answers."""

import numpy as np
import pandas as pd
import pytest
from helpers import COIN
from scipy import stats

import catwarp
from catwarp.analyses.plan.power.sample_size import PowerTarget, chance_of_choosing, sample_size

TWO_COINS = {"c": 1, "shared_rate": 0, "lapse": 0, "gcm-nw:bias": [0.6, 0.4], "gcm-sw:bias": [0.4, 0.6]}


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.* unlike response options")
def test_power_and_false_alarms_match_the_binomial_answer():
    """Biases of .6 and .4, three tosses a person: the first model wins if more than half of all tosses are A."""
    report = catwarp.power(COIN, "gcm-nw", "gcm-sw", TWO_COINS, rule="aic", n=500, largest=30, false_alarms=1)
    for truth, p in ("gcm-nw", 0.6), ("gcm-sw", 0.4):
        curve = report.tables["power"].set_index("true_model").loc[truth]
        exact = stats.binom.sf(3 * curve.n // 2, 3 * curve.n, p)
        assert (abs(curve.chosen - exact) < 3 * curve.monte_carlo_error).all()
        assert curve.monte_carlo_error.max() < 0.06
    found = report.tables["sample_size"].iloc[0]
    assert found.low <= 9 <= found.high  # exact power is .79 at 8 people, and over .8 from 9 on


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.* unlike response options")
def test_the_recommended_size_also_keeps_false_alarms_down():
    """As above, where 9 people give the power, but with 14% false alarms."""
    found = (
        catwarp.power(COIN, "gcm-nw", "gcm-sw", TWO_COINS, rule="aic", n=500, largest=80).tables["sample_size"].iloc[0]
    )
    n = np.arange(1, 81)
    exact = n[stats.binom.sf(3 * n // 2, 3 * n, 0.4) > 0.05].max() + 1
    assert 9 < found.low <= exact <= found.high
    assert found["false_alarms_gcm-sw"] <= 0.05 and found.power >= 0.8


def planned(own_leads, rivals_leads):
    """From the lead of the sought model over its rival, in each one's pool."""
    target = PowerTarget("aic", power=0.8, false_alarms=0.05, largest=100)

    def chances(leads):
        return chance_of_choosing(np.column_stack([np.zeros(len(leads)), leads]), target, seed=0)

    return sample_size(chances(own_leads), {"rival": chances(rivals_leads)}, target, len(own_leads)).as_row()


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


@pytest.mark.slow
def test_small_pools_and_hopeless_comparisons_are_said_in_words(cli):
    """At these values the two models are the same, so neither ever wins."""
    power = "power shj-1 -m gcm-nw --rival gcm-sw -p c=5 -p shared_rate=0 -p bias=0.5,0.5 --rule aic"
    power += " --largest 10 --out p -n"
    assert "pool of 3 is too small to tell" in cli(power, "3")[1]
    assert "no size is enough" in cli(power, "10")[1]
    assert pd.read_csv("p/sample_size.csv").n_needed.isna().all()
    assert "pool of 3 is too small to tell" in cli("recover aha-goldstone-1 -m gcm-nw -n 3 --out r")[1]
    assert not pd.read_csv("r/parameter_recovery.csv").recovered.any()
