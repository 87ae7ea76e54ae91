"""What is measured of a group and of each member. All participants are scripted."""

import numpy as np
from helpers import Scripted, knows, sit

import catwarp
from catwarp.analysis.groups import groups_of
from catwarp.analysis.strategies import Strategies

DESIGN = catwarp.load_design("aha-goldstone-1")


def test_those_who_finished_stay_in_the_learning_curve(tmp_path):
    sit(DESIGN, tmp_path, Scripted(knows(DESIGN)), "quick")
    sit(DESIGN, tmp_path, Scripted(lambda item, n: "a" if n in range(36, 60) else knows(DESIGN)(item, n)), "slow")
    (group,) = groups_of(catwarp.read_data(tmp_path).sequences, {}, 0)
    assert list(group.learning_curves.mean(axis=0)) == [1, 1, 1, 0.75, 0.75, 1]


def test_plain_strategies_get_their_labels():
    size, line = DESIGN.item_set.levels.T
    answers = {
        "guessing": np.random.default_rng(1).random(64) < 0.5,
        "one dimension": line > 3,
        "one linear boundary": size + line > 9,
        "a rule in each region": np.where(size <= 5, line <= 6, size >= 7),
    }
    counts = np.array([np.column_stack([~b, b]) for b in answers.values()], dtype=float)
    assert list(Strategies(DESIGN).posterior(counts).idxmax(axis=1)) == list(answers)
