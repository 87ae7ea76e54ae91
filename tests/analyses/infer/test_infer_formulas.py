"""`infer --formula`. All responses are made up or simulated."""

import emcee
import numpy as np
import pandas as pd
import pytest
from helpers import EQUAL_BIAS, notes, tosses
from scipy import special, stats

import catwarp
from catwarp.errors import CatwarpError

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("infer's formulas")]

ONLY_BIAS = {"c": 1, "gamma": 1, "lapse": 0, "repeat": 0}
FORMULA = "bias ~ condition * order + span"


def bias_at(z):
    return 0.01 + 0.98 * special.ndtr(z)


@pytest.fixture(scope="module")
def people():
    """Thirty people in cells of unequal sizes. Their z rises with span, and in one cell."""
    random = np.random.default_rng(1)
    cells = np.repeat([("fast", "a"), ("fast", "b"), ("slow", "a"), ("slow", "b")], [6, 9, 8, 7], axis=0)
    table = pd.DataFrame(cells, columns=["condition", "order"]).assign(span=random.normal(20, 4, 30).round(1))
    z = (
        0.05 * (table["span"] - 20)
        + 0.8 * table.eval("condition == 'slow' and order == 'b'")
        + random.normal(0, 0.15, 30)
    )
    return table.assign(participant=[f"p{n:02}" for n in range(30)], a=random.binomial(100, bias_at(z)))


def responses(people):
    return tosses(*((each.participant, each.condition, each.a, 100 - each.a) for each in people.itertuples()))


@pytest.fixture(scope="module")
def result(people, tmp_path_factory):
    options = {"people": people, "smallest_effect": {"bias": 0.2}, "out": tmp_path_factory.mktemp("terms")}
    with notes():
        return catwarp.infer(responses(people), "gcm-nw", ONLY_BIAS, formula=FORMULA, **options)


def test_the_terms_agree_with_the_manuals_model_solved_by_emcee(people, result):
    slow, b = (np.where(people[name] == level, 1, -1) for name, level in [("condition", "slow"), ("order", "b")])
    span = (people["span"] - people["span"].mean()).to_numpy()
    factors = np.array([np.ones(30), slow, b, slow * b]) / 2
    predictors = np.vstack([factors, 0.5 * span / span.std(ddof=1)])
    standard, a = np.linspace(-5, 5, 81), people["a"].to_numpy()[:, None]
    log_spread = np.log(0.07 * 1.2) / 2, np.log(1.2 / 0.07) / 3.92

    def of_responses(z):
        return bias_at(z) ** a * (1 - bias_at(z)) ** (100 - a)

    z = np.linspace(-8, 8, 1601)
    of_anyone = np.sqrt(np.sum(predictors**2, axis=0) + np.exp(2 * log_spread[0] + 2 * log_spread[1] ** 2))
    as_outlier = 0.05 * (np.sum(of_responses(z) * stats.norm(0, of_anyone[:, None]).pdf(z), axis=1) / 100 + 0.5**100)

    def log_posterior(u):
        means, spreads = u[:, :5] @ predictors, np.exp(log_spread[0] + log_spread[1] * u[:, 5:] @ factors)
        each = of_responses(means[..., None] + spreads[..., None] * standard) @ special.softmax(-(standard**2) / 2)
        return np.log(0.9 * each + as_outlier).sum(axis=1) - np.sum(u**2, axis=1) / 2

    sampler = emcee.EnsembleSampler(40, 9, log_posterior, vectorize=True, moves=emcee.moves.DEMove())
    sampler.random_state = np.random.RandomState(1).get_state()
    sampler.run_mcmc(np.random.default_rng(1).normal(0, 0.1, (40, 9)), 900)
    typical = bias_at(sampler.get_chain(discard=300, thin=5, flat=True)[:, :5] @ predictors)
    coefficients, *_ = np.linalg.lstsq(np.column_stack([np.ones(30), slow / 2, b / 2, span, slow * b / 4]), typical.T)

    found = pd.read_csv(result.path.with_name("terms.csv")).query("parameter == 'bias_A'")
    assert list(found["term"]) == ["condition[slow]", "order[b]", "span", "condition[slow]:order[b]"]
    for row, draws in zip(found.itertuples(), coefficients[1:], strict=True):
        expected = np.quantile(draws, [0.5, 0.025, 0.975])
        assert [row.estimate, row.low, row.high] == pytest.approx(expected, abs=(expected[2] - expected[1]) / 10)


def test_the_answer_has_the_interaction_and_says_what_is_ruled_out(result):
    found = result.terms.query("parameter == 'bias_A'").set_index("term")
    assert found.loc[["span", "condition[slow]:order[b]"], "equivalence"].tolist() == ["ruled out", "not ruled out"]
    assert "there is an interaction of condition (slow against fast) with order (b against a)" in result.answer
    assert "With a higher span, bias_A of gcm-nw is higher: the difference for a standard deviation" in result.answer
    assert "do not rule out a difference of 0.2" in result.answer
    assert "terms" in result.figures


def test_contrasts_are_between_cells_that_differ_in_one_factor(result):
    found = result.contrasts.query("parameter == 'bias_A'").set_index(["condition", "against"])["verdict"]
    assert found.to_dict() == {
        ("fast & order b", "fast & order a"): "no clear difference",
        ("slow & order a", "fast & order a"): "no clear difference",
        ("slow & order b", "fast & order b"): "higher",
        ("slow & order b", "slow & order a"): "higher",
    }


def test_by_condition_is_the_simplest_formula(people):
    data = responses(people[::3])
    with notes():
        first = catwarp.infer(data, "gcm-nw", ONLY_BIAS, by_condition=["bias"])
        second = catwarp.infer(data, "gcm-nw", ONLY_BIAS, formula="bias ~ condition")
    for name in "terms", "contrasts", "population":
        pd.testing.assert_frame_equal(first.tables[name], second.tables[name])
    assert first.terms["estimate"][0] == pytest.approx(first.contrasts["difference"][0])


def test_sessions_of_one_condition_are_paired_and_so_show_a_small_change_among_unlike_people():
    z = np.linspace(-1, 1, 12)
    counts = [
        (f"p{n}", str(day), a := round(400 * bias_at(own + 0.15 * day)), 400 - a)
        for n, own in enumerate(z)
        for day in (1, 2)
    ]
    trials = tosses(*counts).trials
    trials = trials.assign(day=trials["condition"], condition="one")
    apart = trials.assign(participant=trials["participant"] + "-" + trials["day"])
    with notes():
        paired, unpaired = (catwarp.infer(own, "gcm-nw", ONLY_BIAS, formula="bias ~ day") for own in (trials, apart))
    assert paired.contrasts.loc[0, ["condition", "paired", "verdict"]].tolist() == ["day 2", 12, "higher"]
    assert unpaired.contrasts.loc[0, ["paired", "verdict"]].tolist() == [0, "no clear difference"]


def test_two_factors_that_each_halve_a_parameter_have_ratios_of_a_half_and_do_not_interact():
    cells = {("fast", "a"): 16, ("fast", "b"): 8, ("slow", "a"): 8, ("slow", "b"): 4}
    design = catwarp.load_design("shj-4")
    trials = pd.concat(
        catwarp.simulate_participants(design, "gcm", {"c": c / 3}, n=6, seed=seed).trials.assign(
            condition=pace, order=order
        )
        for seed, ((pace, order), c) in enumerate(cells.items())
    )
    fixed = EQUAL_BIAS | {"w": [1 / 3] * 3, "gamma": 1, "lapse": 0, "repeat": 0}
    with notes():
        terms = catwarp.infer(trials, "gcm", fixed, formula="c ~ condition * order").terms
    assert set(terms["unit"]) == {"log ratio"}
    assert np.all((terms["low"] < np.log([0.5, 0.5, 1])) & (np.log([0.5, 0.5, 1]) < terms["high"]))
    assert list(terms["verdict"]) == ["lower", "lower", "no clear difference"]


def test_someone_who_is_skipped_is_named_and_listed(people):
    options = {"formula": "bias ~ span", "people": people[1:8]}
    with pytest.raises(CatwarpError, match="no span for 1 participant: p00"):
        catwarp.infer(responses(people[:8]), "gcm-nw", ONLY_BIAS, **options)
    with pytest.warns(catwarp.CatwarpWarning, match="p00: left out for having no span"):
        found = catwarp.infer(responses(people[:8]), "gcm-nw", ONLY_BIAS, skip_incomplete=True, **options)
    assert found.tables["exclusions"][["participant", "reason"]].to_numpy().tolist() == [["p00", "no span"]]
    assert found.tables["people"]["participant"].nunique() == 7


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"formula": "bais ~ order"}, "Did you mean 'bias'"),
        ({"formula": "bias ~ ordre"}, "Did you mean 'order'"),
        ({}, "Add --formula"),
        ({"formula": "c ~ order", "smallest_effect": {"c": "+2"}}, "write c=1.25"),
        ({"formula": "c ~ order", "smallest_effect": {"bias": 0.1}}, "what a formula explains"),
    ],
)
def test_a_question_that_cannot_be_asked_is_refused(people, options, message):
    with pytest.raises(CatwarpError, match=message):
        catwarp.infer(responses(people), "gcm-nw", people=people, **options)
