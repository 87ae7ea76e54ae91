"""The public likelihood. All participants are simulated."""

import math

import numpy as np
import pandas as pd
import pytest
from helpers import notes, said, tosses

import catwarp
from catwarp.models.learners import BUNDLED


@pytest.fixture(scope="module")
def data():
    return catwarp.read_data(catwarp.simulate_participants("aha-goldstone-1", "gcm", n=2, seed=1).trials)


def scattered(model, n):
    declared = {name: each for name, each in model.parameters.items() if each.free and not each.per}
    points = {name: np.random.default_rng([1, *name.encode()]).uniform(*each.fit, n) for name, each in declared.items()}
    return pd.DataFrame({name: own.round() if declared[name].whole else own for name, own in points.items()})


def test_coins_by_hand_with_a_bias_for_each_condition():
    people = tosses(("007", "one", 3, 1), ("007", "two", 2, 5), ("b", "two", 0, 4))
    points = pd.DataFrame({"bias_A": [0.7, 0.2], "bias_B": [0.3, 0.8], "bias_A@two": 1, "bias_B@two": 3}, ["x", "y"])
    found = catwarp.log_likelihood(people, "gcm", points)
    in_two = 2 * math.log(0.25) + 5 * math.log(0.75)
    assert found["007"].to_dict() == pytest.approx(
        {"x": math.log(0.7**3 * 0.3) + in_two, "y": math.log(0.2**3 * 0.8) + in_two}
    )
    assert found["b"].tolist() == pytest.approx([4 * math.log(0.75)] * 2)


def test_rows_of_a_fit_serve_as_points_and_give_its_likelihoods(data):
    with notes():
        fits = catwarp.fit(data, ["gcm", "alcove"]).fits
    for model, own in fits.groupby("model"):
        assert np.diag(catwarp.log_likelihood(data, model, own)) == pytest.approx(own.log_likelihood.to_numpy())


@pytest.mark.slow
@pytest.mark.parametrize("name", BUNDLED)
def test_a_point_gives_the_same_bits_in_any_company(data, name):
    model = catwarp.load_model(name)
    points = scattered(model, 70)
    together = catwarp.log_likelihood(data, model, points, particles=8)
    for rows in [69], [3, 40, 41], range(69, 20, -1):
        pd.testing.assert_frame_equal(
            catwarp.log_likelihood(data, model, points.iloc[rows], particles=8), together.iloc[rows], check_exact=True
        )
    if not model.is_random:
        with notes():
            p = catwarp.predict(data, model, points.iloc[0].to_dict()).query("phase == 'test'")
        expected = np.log(p.p_A.where(p.response == "A", p.p_B).clip(lower=1e-6)).groupby(p.participant).sum()
        assert list(catwarp.log_likelihood(data, model, points[:1], "test").loc[0]) == pytest.approx(list(expected))


@pytest.mark.slow
def test_a_long_run_gives_the_same_bits_at_every_width():
    data = catwarp.read_data(catwarp.simulate_participants("ashby-rule", "gcm", n=1, seed=1).trials)
    points = scattered(catwarp.load_model("alcove"), 40)
    together = catwarp.log_likelihood(data, "alcove", points)
    for n in 1, 5:
        pd.testing.assert_frame_equal(
            catwarp.log_likelihood(data, "alcove", points[:n]), together[:n], check_exact=True
        )


class Explosive(catwarp.Learner):
    size = catwarp.parameter(1.0, fit=(0.1, 1000))

    def evidence(self, item):
        self.output[0], self.output[1] = 1.0, math.exp(self.size)
        return self.output

    def learn(self, item, category):
        pass


class CompiledExplosive(Explosive):
    compiled = True


@pytest.mark.parametrize("learner", [Explosive, CompiledExplosive])
def test_a_point_that_overflows_spoils_no_other(learner):
    people = tosses(("p", "one", 1, 3))
    with notes() as texts:
        found = catwarp.log_likelihood(people, learner, pd.DataFrame({"size": [1, 800, 2]})).p
        fit = catwarp.fit(people, learner).fits
    assert found.tolist() == pytest.approx([3 - 4 * math.log1p(math.e), -np.inf, 6 - 4 * math.log1p(math.e**2)])
    assert fit["size"][0] == pytest.approx(math.log(3), abs=0.02)
    assert said(texts, "They have -inf") and said(texts, "The search passed over those")


def test_a_start_that_uses_a_parameter_is_made_for_each_point():
    class Early(CompiledExplosive):
        def start(self):
            self.odds = np.exp(np.full(2, self.size))

        def evidence(self, item):
            self.output[0], self.output[1] = 1.0, self.odds[0]
            return self.output

    found = catwarp.log_likelihood(tosses(("p", "one", 1, 0)), Early, pd.DataFrame({"size": [1, 3, 2]})).p
    assert found.tolist() == pytest.approx(-np.log1p(np.exp([1, 3, 2])))


@pytest.mark.parametrize(
    ("points", "message"),
    [
        ({"gama": [1]}, "Unknown column 'gama'. Did you mean 'gamma'"),
        ({"w": [1]}, "Unknown column 'w'"),
        ({"c@easy": [1]}, "Unknown column 'c@easy'"),
        ({"c": [1, -1]}, "row 1 of the points, the column c has -1"),
        ({"c": [1, np.nan]}, "the column c has nan"),
        ({"c": [np.inf]}, "the column c has inf"),
        ({"c": ["1", "many"]}, "the column c has many"),
        ({"lapse": [True]}, "the column lapse has True"),
        ({"gamma": [2.5]}, "the column gamma has 2.5. It must be a whole number"),
        ({"w_square_size": [0.3]}, "w_line_position is missing"),
        ({"w_square_size": [0], "w_line_position": [0]}, "w_… are all 0"),
        ({"c": [1], "model": "gcm"}, "The column model"),
    ],
)
def test_a_bad_table_of_points_is_refused_by_its_column(data, points, message):
    with pytest.raises(catwarp.CatwarpError, match=message):
        catwarp.log_likelihood(data, "gcm-gibbs", pd.DataFrame(points))


def test_no_points_give_no_rows_and_edited_data_are_noticed():
    people = tosses(("p", "one", 3, 1))
    assert catwarp.log_likelihood(people, "gcm", pd.DataFrame({"c": []})).shape == (0, 1)
    points = pd.DataFrame({"bias_A": [0.9], "bias_B": [0.1]})
    assert catwarp.log_likelihood(people, "gcm", points).p[0] == pytest.approx(math.log(0.9**3 * 0.1))
    people.trials["response"] = "A"
    assert catwarp.log_likelihood(people, "gcm", points).p[0] == pytest.approx(math.log(0.9**4))
