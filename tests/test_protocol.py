"""Designs, randomness and the one protocol."""

import re
import tomllib
from collections import Counter

import numpy as np
import pandas as pd
import pytest
import tomli_w
from helpers import EXPERIMENT_1, SHORT, Scripted, knows, sit
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import catwarp
from catwarp.design.design_file import TEMPLATES, as_toml, bundled_designs
from catwarp.design.presentation import counterbalanced, item_shapes
from catwarp.design.protocol import Protocol
from catwarp.design.randomness import philox, shuffled
from catwarp.design.study_file import load_study


def trained(design):
    return {tuple(item.levels): item.category for item in design.items if item.category}


def critical(design):
    return {mark: design.items[item].levels for mark, item in design.item_set.critical.items()}


def test_the_experiments_are_those_of_figure_1():
    first, second = map(catwarp.load_design, ["aha-goldstone-1", "aha-goldstone-2"])
    assert trained(first) == EXPERIMENT_1
    assert trained(second) == {(9 - size, 9 - line): label for (size, line), label in EXPERIMENT_1.items()}
    assert critical(first) == {"W": (7, 2), "X": (6, 5), "Y": (5, 6), "Z": (2, 7)}
    assert critical(second) == {"W": (7, 2), "X": (4, 3), "Y": (3, 4), "Z": (2, 7)}
    assert np.array_equal(first.item_set.coordinates, first.item_set.levels / 8)


def test_philox_gives_its_authors_known_answers():
    assert philox(0, (0, 0, 0, 0)) == (0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8)
    assert philox(-1, (2**32 - 1,) * 4) == (0x408F276D, 0x41C83B0E, 0xA20BC7C6, 0x6D5451FD)


def test_every_order_is_equally_likely():
    orders = shuffled(np.arange(4), 1, 3, 0, np.arange(24_000), np.zeros(24_000, np.int64))
    counts = Counter(map(tuple, orders))
    assert len(counts) == 24
    assert stats.chisquare(list(counts.values())).pvalue > 0.001


@pytest.mark.parametrize("design", ["aha-goldstone-1", "aha-goldstone-2", TEMPLATES / "design.toml"])
def test_a_person_and_a_model_with_the_same_seed_and_answers_get_the_same_trials(design, tmp_path):
    model = catwarp.simulate_participants(design, "gcm-isw", n=1, seed=11).trials
    session = sit(design, tmp_path, Scripted(lambda _, trial: model.response[trial].lower()), seed=11)
    same = ["phase", "stage", "block", "trial", "item", "category", "feedback", "response", "correct"]
    pd.testing.assert_frame_equal(catwarp.read_data(session.path).trials[same], model[same], check_dtype=False)


@pytest.mark.parametrize(
    ("criterion", "wrong_blocks", "blocks", "reached"),
    [
        ({"blocks": 4}, [], 4, True),
        ({"blocks": 4}, [1, 4], 6, True),
        ({"blocks": 4, "consecutive": True}, [1, 4], 8, True),
        ({"blocks": 4, "accuracy": 0.9}, [1, 4], 4, True),
        ({"blocks": 4}, range(1, 7), 10, True),
        ({"blocks": 4}, range(1, 8), 10, False),
    ],
)
def test_training_ends_at_the_criterion_or_the_cap(criterion, wrong_blocks, blocks, reached):
    phases = [{"kind": "training", "criterion": criterion, "blocks": 10}, {"kind": "test"}]
    design = catwarp.load_design("aha-goldstone-1").changed(phases=phases)
    protocol = Protocol(design, 1, np.zeros(1, np.int64))
    for block in protocol.blocks():
        responses = block.feedback.copy()
        if block.number[0] in wrong_blocks:
            responses[0, 5] = 1 - responses[0, 5]
        protocol.answer(responses)
    assert (protocol.outcome.training_blocks[0], protocol.outcome.reached_criterion[0]) == (blocks, reached)
    tested = block.items[0].tolist()
    assert sorted(tested) == list(range(64)) != tested


def test_frequencies_uncertain_feedback_and_interim_tests():
    trials = catwarp.simulate_participants(TEMPLATES / "design.toml", "gcm", n=300, seed=1).trials
    first = trials[trials.stage == 1]
    assert first.item.value_counts()["s1_1"] == 2 * first.item.value_counts()["s1_2"] == 300 * 8
    assert (first[first.item == "s2_1"].feedback == "B").mean() == pytest.approx(0.8, abs=0.04)
    assert set(trials[trials.stage == 2].item) == {"s1_3", "s3_2"}
    assert set(trials[trials.phase == "test"].feedback) == {""}


@given(st.integers(0, 10**15 - 1), st.integers(1, 6))
def test_a_participant_does_not_depend_on_how_many_others_there_are(seed, n):
    few, many = (
        catwarp.simulate_participants("medin-schaffer-5-4", "gcm-gibbs", n=k, seed=seed).trials for k in (n, 7)
    )
    pd.testing.assert_frame_equal(few, many.head(len(few)))


@pytest.mark.parametrize("name", [*bundled_designs(), TEMPLATES / "design.toml"])
def test_every_design_can_be_sat_and_written_out(name, tmp_path):
    design = catwarp.load_design(name)
    assert len({tuple(shapes) for shapes in item_shapes(design)}) == len(design.items)
    assert sit(design, tmp_path, Scripted(knows(design))).status == "finished"
    (tmp_path / "copy.toml").write_text(as_toml(design), "utf-8")
    assert catwarp.load_design(tmp_path / "copy.toml") == design


def test_counterbalancing_changes_what_is_seen_and_pressed_but_not_the_structure(tmp_path):
    design = catwarp.load_design("shj-1")
    swapped = counterbalanced(design, ["b", "a"], ["shade", "line_position", "square_size"])
    assert design.items[4].levels == (1, 0, 0)
    for shown, size, shade in (design, 7, 0), (swapped, 3.5, 0.35):
        outline, inside, _ = item_shapes(shown)[4]
        assert (outline.width, inside.shade) == (size, shade)
    trials = pd.read_csv(sit(swapped, tmp_path, Scripted(lambda *_: "b")).path)
    assert set(trials.response) == {"A"}


def test_a_design_opens_as_people_save_and_type_it(tmp_path):
    text = SHORT.replace('"training"', '"Training"').replace('"A"', '"e\u0301"').replace('"B"', '"हिंदी"')
    (tmp_path / "d.toml").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    design = catwarp.load_design(tmp_path / "d.toml")
    assert (design.categories, design.phases[0].kind) == (("é", "हिंदी"), "training")


@pytest.mark.parametrize(
    "phase", ['kind = "Training", criterion = { blocks = 1 }', 'kind = "training", criterion = {}']
)
def test_training_gets_its_defaults_however_it_is_written(tmp_path, phase):
    (tmp_path / "d.toml").write_text(SHORT.replace('kind = "training", criterion = { blocks = 1 }, blocks = 5', phase))
    training = catwarp.load_design(tmp_path / "d.toml").phases[0]
    assert (training.blocks, training.items, training.model_answers) == (60, ("trained",), "best")


def test_a_file_of_another_kind_is_called_what_it_is(cli):
    cli("study new study.toml")
    cli("designs --copy design.toml")
    assert "study.toml is a study file, but this needs a design" in cli("simulate study.toml -m gcm --out s")[1]
    assert "design.toml is a design file, but this needs a study" in cli("study status design.toml")[1]


@pytest.mark.parametrize("template", ["design", "study"])
def test_no_wrong_value_gets_a_librarys_wording(tmp_path, template):
    def places(value):
        parts = value.items() if isinstance(value, dict) else enumerate(value[:1]) if isinstance(value, list) else ()
        for key, each in parts:
            yield value, key
            yield from places(each)

    content, messages = tomllib.loads((TEMPLATES / f"{template}.toml").read_text()), []
    for parent, key in list(places(content)):
        right = parent[key]
        for parent[key] in "a b?", -1, 0.5, 10**30, float("inf"), True, [], [[]], {}, ["x"] * 300:
            (tmp_path / "t.toml").write_text(tomli_w.dumps(content))
            try:
                (catwarp.load_design if template == "design" else load_study)(tmp_path / "t.toml")
            except catwarp.CatwarpError as error:
                messages.append(str(error).removeprefix(str(tmp_path)))
        parent[key] = right
    assert len(messages) > 100
    assert [
        each for each in messages if re.search(r"(?i)should|valid |tuple|dictionary|instance|pattern|\^", each)
    ] == []


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("timing =", "timming =", "Did you mean 'timing'"),
        ("criterion", "criterium", "Did you mean 'criterion'"),
        ("[2, 2]", "[2, 9]", "Unknown line_position '9'"),
        ('"B" }', '"C" }', "Unknown category 'C'"),
        ("blank = 0.1", "blank = -1", "timing blank is -1"),
        ("blank = 0.1", "blank = 0,1", "not valid TOML"),
        ("[7, 3]", "[7, 5, 3]", "has 3 values, but needs 2"),
        ("blocks = 5", "blocks = 10000, shuffles = 1000", "limit of 50,000 trials"),
        ("categories", "format = 2\ncategories", "Upgrade"),
    ],
)
def test_a_faulty_design_is_refused_with_its_cause(cli, tmp_path, old, new, message):
    (tmp_path / "d.toml").write_text(SHORT.replace(old, new))
    status, output = cli("run d.toml --participant p --data data --screen-width-cm 40")
    assert (status, output.count("\n")) == (2, 1)
    assert message in output
