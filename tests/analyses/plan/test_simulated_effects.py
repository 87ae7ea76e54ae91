"""The people of a rehearsal: how they differ, the effects that are put into them, and a pilot as their source."""

import json

import numpy as np
import pytest
from helpers import words_of
from planned import FACTORIAL, MIXED, tiny_study

import catwarp
from catwarp import CatwarpError
from catwarp.prediction.estimates import ESTIMATES_FILE, FittedValues, ModelEstimates, new_estimates


def rehearsed(study, name="r", **options):
    return catwarp.simulate_study(study, "gcm", seed=1, out=study.parent / name, jobs=1, **options).participants


def test_people_differ_by_default_and_an_effect_changes_only_its_own_condition(tmp_path, cli):
    study = tiny_study(tmp_path)
    without = rehearsed(study, "without")
    assert without.true_c.is_unique and without.true_c.between(5, 20).all()
    people = rehearsed(study, effects={"slow:c": 0.5, "slow:lapse": "+0.1"})
    is_slow = people.condition == "slow"
    assert list(people.true_c / without.true_c) == pytest.approx(np.where(is_slow, 0.5, 1))
    assert list(people.true_lapse) == pytest.approx(np.where(is_slow, 0.1, 0))
    assert list(people.true_gamma) == list(without.true_gamma)
    assert set(people.effect[is_slow]) == {"slow:c=0.5; slow:lapse=+0.1"} and set(people.effect[~is_slow]) == {""}

    who = people[is_slow].iloc[0]
    record = json.loads((tmp_path / "r" / who.booth / f"participant-{who.participant}.json").read_text())
    assert record["parameters"]["c"] == who.true_c and "slow:c=0.5" in record["effects"]
    assert "simulated effect slow:c=0.5 and slow:lapse=+0.1" in words_of(catwarp.report(tmp_path / "r"))
    status, output = cli("simulate study.toml -m gcm --effect slow:c=0.5 --effect slow:lapse=+0.1 --seed 1 --out cli")
    assert (tmp_path / "cli/participants.csv").read_text() == (tmp_path / "r/participants.csv").read_text(), output


def test_the_effect_is_in_the_responses(tmp_path):
    rehearsed(tiny_study(tmp_path), parameters={"c": 50, "lapse": 0}, effects={"slow:lapse": "+1"})
    trials = catwarp.read_data(tmp_path / "r").trials.query("trial > 2")
    accuracy = trials.groupby("condition").correct.mean()
    assert accuracy["fast"] > 0.95 and accuracy["slow"] < 0.7


@pytest.mark.parametrize(
    ("where", "conditions"), [("slow", "se sh"), ("sh", "sh"), ("slow & high", "sh"), ("load[low]", "fe se")]
)
@pytest.mark.parametrize("kind", [FACTORIAL, MIXED], ids=["between", "mixed"])
def test_an_effect_can_be_for_a_level_or_for_one_cell(tmp_path, kind, where, conditions):
    people = rehearsed(tiny_study(tmp_path, kind, 4), parameters={"c": 4}, effects={f"{where}:c": 2})
    assert list(people.true_c) == [8 if condition in conditions.split() else 4 for condition in people.condition]


def test_a_covariates_effect_is_for_a_standard_deviation_of_the_recorded_answers(tmp_path):
    people = rehearsed(tiny_study(tmp_path), parameters={"c": 4}, effects={"span:c": 1.5}).set_index("participant")
    spans = catwarp.read_data(tmp_path / "r").participants.set_index("participant").span[people.index]
    z = (spans.to_numpy(float) - 5.5) / np.std(range(2, 10))
    assert spans.nunique() > 2 and list(people.true_c) == pytest.approx(4 * 1.5**z)
    assert list(people.span) == list(spans)


def test_the_other_shares_give_way_to_an_effect_on_one(tmp_path):
    people = rehearsed(tiny_study(tmp_path), parameters={"w": [0.4, 0.6]}, effects={"slow:w_square_size": 2})
    slow = people.query("condition == 'slow'").iloc[0]
    assert [slow.true_w_square_size, slow.true_w_line_position] == pytest.approx([0.8, 0.2])


@pytest.mark.parametrize(
    ("effects", "message"),
    [
        ({"slwo:c": 0.5}, "Did you mean 'slow'"),
        ({"slow:cc": 0.5}, "Did you mean 'c'"),
        ({"c": 0.5}, "Write it like slow:c=0.5"),
        ({"slow:c": "half"}, "is no effect"),
        ({"slow:c": 1}, "changes nothing"),
        ({"slow:c": "+0"}, "changes nothing"),
        ({"slow:repeat": 2}, r"repeat is 0. Add to it, as in slow:repeat=\+0.1"),
        ({"slow&fast:c": 2}, "no task has all"),
        ({"slow:label_similarity": 2}, "no phase of this study uses it"),
        ({"slow:lapse": -0.01}, "lapse from 0 to -0.01, but it must be at least 0"),
        ({"slow:lapse": "+1.1"}, "at most 1"),
        ({"slow:w": 2}, "w_square_size or w_line_position"),
        ({"slow:w_square_size": 2}, "a share of 1"),
    ],
)
def test_an_effect_that_cannot_be_is_refused(tmp_path, effects, message):
    with pytest.raises(CatwarpError, match=message):
        rehearsed(tiny_study(tmp_path), effects=effects)


def write_pilot(folder, command="infer", **values_of_c):
    populations = [
        FittedValues(None, "made up", "tiny", condition, "", {"c": values, "gamma": [v / 10 for v in values], "r": 2})
        for condition, values in values_of_c.items()
    ]
    folder.mkdir()
    estimates = new_estimates(command, "", [], {"gcm": ModelEstimates([], populations, "")})
    (folder / ESTIMATES_FILE).write_text(estimates.as_json())
    return folder


def test_everyone_comes_from_the_pilots_population_of_the_condition_without_the_effect(tmp_path):
    study = tiny_study(tmp_path)
    pilot = write_pilot(tmp_path / "pilot", slow=[70, 80], fast=[2, 4, 6])
    people = rehearsed(study, pilot=pilot, effects={"slow:c": 0.5})
    baseline = people.true_c * np.where(people.condition == "slow", 2, 1)
    assert {2, 4, 6} >= set(baseline) > {baseline[0]}
    assert list(people.true_gamma) == pytest.approx(baseline / 10)
    people = rehearsed(study, "varied", pilot=pilot, effects={"fast:gamma": 2}, vary={"c": (1, 2)})
    assert people.true_c.between(1, 2).all() and set(people.true_gamma) <= {7, 8, 14, 16}


def test_a_pilot_must_be_from_infer_with_that_model(tmp_path):
    study = tiny_study(tmp_path)
    for folder in tmp_path, write_pilot(tmp_path / "fit", "fit", fast=[1]):
        with pytest.raises(CatwarpError, match="Run `catwarp infer`"):
            rehearsed(study, pilot=folder)
    with pytest.raises(CatwarpError, match="no population of alcove"):
        catwarp.simulate_study(study, "alcove", pilot=write_pilot(tmp_path / "pilot", fast=[1]), out=tmp_path / "r")
