"""A learner is told its own answers, and whether they were right. All responses are scripted or simulated."""

import math

import numpy as np
import pandas as pd
import pytest
from helpers import SHORT, answering, design_from, import_table, lab_table, sit

import catwarp

pytestmark = pytest.mark.filterwarnings("ignore::catwarp.CatwarpWarning")

TRAINING = {"kind": "training", "order": "as listed"}
TEST = {"kind": "test", "order": "as listed"}


class Diary(catwarp.Learner):
    """Its latent values are what it was told on the trial before."""

    label = catwarp.latent()
    said = catwarp.latent()
    outcome = catwarp.latent()

    def start(self):
        self.label = self.said = self.outcome = 9
        self.taught = -1

    def evidence(self, item):
        return np.ones(self.n_categories)

    def learn(self, item, category):
        self.taught = category

    def experience(self, item, response, outcome):
        self.label, self.said, self.outcome, self.taught = self.taught, response, outcome, -1


def diary(data):
    return catwarp.predict(data, Diary, latents=True)[["label", "said", "outcome"]][1:5].T.to_numpy().tolist()


@pytest.mark.parametrize(
    ("phase", "changes", "keys", "labels", "said", "outcomes"),
    [
        (TRAINING, {}, "abab", [0, 0, 1, 1], [0, 1, 0, 1], [1, -1, -1, 1]),
        (TEST, {}, "abab", [-1] * 4, [0, 1, 0, 1], [0] * 4),
        ({"kind": "observation", "order": "as listed"}, {}, "....", [0, 0, 1, 1], [-1] * 4, [0] * 4),
        (TRAINING, {"text": {"correct": "OK", "wrong": "OK"}}, "abab", [-1] * 4, [0, 1, 0, 1], [0] * 4),
        (TRAINING, {"timing": {"deadline": 1}}, "a-ab", [0, -1, 1, 1], [0, -1, 0, 1], [1, 0, -1, 1]),
        (
            TRAINING,
            {"text": {"wrong": "Wrong"}, "categories": ["A", "B", "C"]},
            "abab",
            [0, -1, -1, 1],
            [0, 1, 0, 1],
            [1, -1, -1, 1],
        ),
    ],
)
def test_in_a_replay_it_is_told_what_the_person_did_and_read(tmp_path, phase, changes, keys, labels, said, outcomes):
    design = design_from(SHORT, tmp_path).changed(phases=[phase, TEST], **changes)
    assert diary(sit(design, tmp_path, answering(keys + "aaaa")).path) == [labels, said, outcomes]


def test_false_feedback_counts_as_it_was_given(tmp_path):
    table = lab_table("p", [(1, 1, "L"), (2, 2, "M"), (1, 2, "R")] * 2).assign(fb=[0, 1, 0, 1, 1, 1])
    import_table(tmp_path, {"a.csv": table}, columns='told = "fb"')
    assert diary(tmp_path / "out") == [[-1, 1, -1, 0], [0, 1, 2, 0], [-1, 1, -1, 1]]


class QLearner(catwarp.Learner):
    memory = ("values",)
    log_scale = True
    rate = catwarp.parameter(0.3, allowed=(0, 1), fit=(0.01, 1))

    def start(self):
        self.values = np.zeros((len(self.coordinates), self.n_categories))

    def evidence(self, item):
        for k in range(self.n_categories):
            self.output[k] = 2 * self.values[item, k]
        return self.output

    def experience(self, item, response, outcome):
        if outcome != 0:
            self.values[item, response] += self.rate * (outcome - self.values[item, response])


class CompiledQLearner(QLearner):
    compiled = True


def by_hand(trials, rate):
    """The probability of each response."""
    values, found = {}, []
    for row in trials.itertuples():
        own = values.setdefault((row.participant, row.item), dict.fromkeys("ABC", 0.0))
        found.append(math.exp(2 * own[row.response]) / sum(math.exp(2 * value) for value in own.values()))
        if row.phase == "training":
            own[row.response] += rate * ((1 if row.correct else -1) - own[row.response])
    return np.array(found)


@pytest.fixture
def only_right_or_wrong(tmp_path):
    phases = [{"kind": "training", "blocks": 12, "model_answers": "sampled"}, {"kind": "test", "blocks": 2}]
    return design_from(SHORT, tmp_path).changed(phases=phases, categories=["A", "B", "C"], text={"wrong": "Wrong"})


@pytest.mark.parametrize("learner", [QLearner, CompiledQLearner])
def test_a_simulated_participant_learns_from_its_own_answers(only_right_or_wrong, learner):
    trials = catwarp.simulate_participants(only_right_or_wrong, learner, n=20, seed=1).trials
    for table in trials, catwarp.predict(trials, learner):
        assert [row[f"p_{row.response}"] for _, row in table.iterrows()] == pytest.approx(by_hand(trials, 0.3))
    in_test = pd.Series(np.log(by_hand(trials, 0.6)) * (trials.phase == "test").to_numpy())
    found = catwarp.log_likelihood(trials, learner, pd.DataFrame({"rate": [0.6]}), phase="test")
    assert found.loc[0].to_dict() == pytest.approx(in_test.groupby(trials.participant).sum().to_dict())
    assert catwarp.check_model(learner).passed.all()


@pytest.mark.slow
def test_its_rate_is_found_again_and_its_new_people_learn_as_the_old_did(only_right_or_wrong):
    trials = catwarp.simulate_participants(only_right_or_wrong, CompiledQLearner, n=30, seed=1).trials
    result = catwarp.infer(trials, CompiledQLearner)
    assert result.population.low[0] < 0.3 < result.population.high[0] < 0.45
    checks = result.tables["predictive_checks"].query("measure == 'accuracy in training' and statistic == 'mean'")
    assert checks.within.tolist() == [True] and checks.low.min() > 0.6


def test_a_latent_value_can_be_read_after_the_feedback(tmp_path):
    prompt = type("Prompt", (Diary,), {"outcome": catwarp.latent(after_feedback=True)})
    path = sit(design_from(SHORT, tmp_path).changed(phases=[TRAINING]), tmp_path, answering("abab")).path
    assert catwarp.predict(path, prompt, latents=True).outcome.tolist() == [1, -1, -1, 1]


def test_a_latent_value_of_the_wrong_shape_or_name_is_found_before_a_fit():
    misshapen = type("Misshapen", (Diary,), {"said": catwarp.latent(per="dimension")})
    assert catwarp.check_model(misshapen).result.str.contains("latent value said").any()
    with pytest.raises(catwarp.CatwarpError, match="that column is catwarp's"):
        catwarp.load_model(type("Taken", (Diary,), {"correct": catwarp.latent()}))


def test_a_model_that_cannot_learn_is_refused():
    with pytest.raises(catwarp.CatwarpError, match="Give it a method `learn`, or `experience`"):
        catwarp.simulate_participants("shj-1", type("Misspelt", (catwarp.Learner,), {"lean": lambda *_: None}))
