"""People and models learn a category only if the words on the screen reveal it."""

import numpy as np
import pandas as pd
import pytest
from helpers import SHORT, answering, design_from, sit

import catwarp

TRAINING = {"kind": "training", "order": "as listed"}
WATCHING = {"kind": "observation", "order": "as listed"}


@pytest.mark.parametrize(
    ("phase", "text", "told"),
    [
        (WATCHING, {}, "AABB"),
        (WATCHING, {"label": ""}, "----"),
        (WATCHING, {"label": "Look at this one"}, "----"),
        (TRAINING, {"correct": "Thank you", "wrong": "Thank you"}, "----"),
        (TRAINING, {"correct": "", "wrong": " "}, "----"),
        (TRAINING, {"correct": "It was {category}", "wrong": "It was {category}"}, "AABB"),
        (TRAINING, {"correct": "", "wrong": "No"}, "AABB"),
    ],
)
def test_a_person_and_a_model_are_told_the_same(tmp_path, phase, text, told):
    design = design_from(SHORT, tmp_path).changed(phases=[phase], text=text)
    person = pd.read_csv(sit(design, tmp_path, answering("abab")).path, dtype=str)
    model = catwarp.simulate_participants(design, "gcm", n=1, seed=1).trials
    assert "".join(person.feedback.fillna("-")) == "".join(model.feedback.replace("", "-")) == told


def test_a_model_that_saw_no_label_is_at_chance(tmp_path):
    design = design_from(SHORT, tmp_path).changed(phases=[WATCHING | {"blocks": 4}, {"kind": "test"}])
    unlabelled = design.changed(text={"label": ""})
    assert catwarp.simulate_participants(unlabelled, "alcove", n=5, seed=1).grids.p_A.tolist() == [0.5] * 4
    assert catwarp.simulate_participants(design, "alcove", n=5, seed=1).grids.p_A.max() > 0.7


class Counter(catwarp.Learner):
    """Not compiled. It counts its looks as well, so an extra one would show."""

    memory = ("counts",)
    transient = ("looks",)

    def start(self):
        self.counts = np.ones((len(self.coordinates), self.n_categories))
        self.looks = np.zeros(1)

    def evidence(self, item):
        self.looks += 1
        return self.counts[item] + 1 / self.looks

    def learn(self, item, category):
        self.counts[item, category] += 1


@pytest.mark.parametrize("model", ["alcove", "gcm-gibbs", Counter])
def test_among_three_categories_a_model_learns_only_from_its_right_answers(tmp_path, model):
    phases = [{"kind": "training", "blocks": 4, "model_answers": "sampled"}, {"kind": "test"}]
    design = design_from(SHORT, tmp_path).changed(phases=phases, categories=["A", "B", "C"], text={"wrong": "Wrong"})
    trials = catwarp.simulate_participants(design, model, n=3, seed=1).trials
    training = trials[trials.phase == "training"]
    assert set(training.correct) == {0, 1}
    assert list(training.feedback) == list(training.category.where(training.correct == 1, ""))
    replayed = catwarp.predict(trials, model, design=design)
    assert replayed.p_A.to_numpy() == pytest.approx(trials.p_A.to_numpy())


@pytest.mark.filterwarnings("ignore:.*without any feedback")
@pytest.mark.parametrize(
    ("phase", "changes", "told"),
    [
        (WATCHING, {"text": {"label": ""}}, "----"),
        (TRAINING, {"text": {"correct": "OK", "wrong": "OK"}}, "----"),
        (TRAINING, {"text": {"wrong": "Wrong"}, "categories": ["A", "B", "C"]}, "A--B"),
        (TRAINING, {"text": {"wrong": "Wrong"}}, "AABB"),
    ],
)
def test_labels_that_nobody_saw_are_not_read_from_an_older_session_or_assumed_of_a_table(
    tmp_path, phase, changes, told
):
    design = design_from(SHORT, tmp_path).changed(phases=[phase], **changes)
    path = sit(design, tmp_path, answering("abab")).path
    table = pd.read_csv(path, dtype=str)
    table.assign(feedback=table.category).to_csv(path, index=False)  # as earlier releases wrote it
    for data in catwarp.read_data(path), catwarp.read_data(table[["phase", "item", "response"]], design):
        assert "".join(data.trials.feedback.replace("", "-")) == told
