"""A formula's terms in the report, for made-up people whose true effects are known."""

import numpy as np
import pandas as pd
import pytest
from helpers import design_of, words_of
from planned import NUMBERS_AS_LEVELS, tiny_study
from repeated import FOLLOW_UP, WITHIN, write_study

import catwarp
from catwarp import CatwarpError, CatwarpWarning

DESIGN = design_of({(0,): "A", (1,): "B"})


def timed(people):
    """One training trial for each row, which has the person's response time."""
    return pd.DataFrame(people).assign(phase="training", x0=0, response="A", source="made up")


def two_by_two(n=8, noise=0.01):
    """Slow is 0.2 s slower than fast, but 0.3 s on the second day. Each unit of span takes off 0.05 s."""
    random = np.random.default_rng(0)
    people = pd.DataFrame({"participant": [f"p{number}" for number in range(4 * n)]})
    people["condition"] = np.tile(["fast", "slow"], 2 * n)
    people["day"] = np.repeat(["first", "second"], 2 * n)
    people["span"] = random.uniform(2, 8, 4 * n).round(1)
    effect = (people["condition"] == "slow") * np.where(people["day"] == "first", 0.2, 0.3)
    people["rt"] = 1.5 + effect - 0.05 * people["span"] + random.normal(0, noise, 4 * n)
    return timed(people[["participant", "condition", "rt"]]), people[["participant", "day", "span"]]


def test_each_term_is_estimated_in_the_units_of_the_measure():
    trials, people = two_by_two()
    result = catwarp.report(trials, design=DESIGN, formula="rt ~ condition * day + span", people=people)
    terms = result.tables["terms"].set_index("term")
    truth = {"condition[slow]": 0.25, "day[second]": 0.05, "span": -0.05, "condition[slow]:day[second]": 0.1}
    assert terms["estimate"].to_dict() == pytest.approx(truth, abs=0.015)
    assert set(terms["measure"]) == {"training_rt"}
    assert set(result.tables["anova"]["verdict"]) == {"found"}
    means = result.tables["term_means"].query("term == 'condition:day'")["mean"]
    assert list(means + 0.05 * people["span"].mean()) == pytest.approx([1.5, 1.5, 1.7, 1.8], abs=0.015)
    assert f"“fast” to “slow” itself changes by {terms['estimate'].iloc[-1]:.3f} seconds" in result.answer
    assert "Bell, R. M." in words_of(result)


def test_the_smallest_effect_is_ruled_out_only_where_the_data_allow_it():
    trials, people = two_by_two()
    asked = {"formula": "rt ~ condition * day + span", "people": people, "smallest_effect": {"rt": 0.07}}
    verdicts = catwarp.report(trials, design=DESIGN, **asked).tables["anova"].set_index("term")["smallest_effect"]
    assert people["span"].std() * 0.05 > 0.08  # while one unit of it does less than the smallest effect
    assert list(verdicts[verdicts == "ruled out"].index) == ["day"]


def test_it_is_not_ruled_out_if_two_levels_lie_on_either_side_of_the_first():
    rts = np.repeat([1, 0.94, 1.06], 6) + np.tile(np.linspace(-0.01, 0.01, 6), 3)
    trials = timed({"participant": range(18), "condition": np.repeat(["a", "b", "c"], 6), "rt": rts})
    tables = catwarp.report(trials, design=DESIGN, formula="rt ~ condition", smallest_effect={"rt": 0.1}).tables
    assert set(tables["terms"]["smallest_effect"]) == {"ruled out"}
    assert list(tables["anova"]["smallest_effect"]) == ["not ruled out"]


def test_too_few_people_get_no_verdict():
    trials, people = two_by_two(n=3)
    result = catwarp.report(trials, design=DESIGN, formula="rt ~ condition * day + span", people=people)
    assert list(result.tables["anova"]["verdict"]) == ["found", "found", "found", "too few people"]


def test_whoever_lacks_a_covariate_is_refused_or_listed():
    trials, people = two_by_two()
    asked = {"design": DESIGN, "formula": "rt ~ condition + span", "people": people[1:]}
    with pytest.raises(CatwarpError, match="no span for 1 participant: p0"):
        catwarp.report(trials, **asked)
    with pytest.warns(CatwarpWarning, match="p0: left out"):
        result = catwarp.report(trials, **asked, skip_incomplete=True)
    assert list(result.tables["exclusions"]["participant"]) == ["p0"]
    assert set(result.tables["anova"]["participants"]) == {31}
    assert "leaves out 1 participant" in result.answer


def test_those_who_miss_the_criterion_count_and_a_higher_limit_is_no_effect():
    designs, tables = [], []
    for name, limit in ("short", 4), ("long", 12):
        phases = [{"kind": "training", "criterion": {"blocks": 1}, "blocks": limit}]
        designs.append(DESIGN.changed(name=name, phases=phases))
        for person, needed in enumerate([1, 2, 3, 3, 99, 99]):
            blocks = np.arange(min(needed, limit)).repeat(2) + 1
            rows = pd.DataFrame({"block": blocks, "x0": np.arange(len(blocks)) % 2})
            rows["response"] = np.where((rows["block"] == needed) & (rows["x0"] == 1), "B", "A")
            tables.append(rows.assign(participant=f"{name}{person}", design=name, condition=name))
    trials = pd.concat(tables).assign(phase="training", source="made up")
    result = catwarp.report(trials, design=designs, formula="blocks ~ condition")
    assert list(result.tables["term_means"]["mean"]) == pytest.approx([(1 + 2 + 3 + 3 + 4 + 4) / 6] * 2)
    assert "The 4 participants who missed a criterion" in result.answer


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"formula": "acuracy ~ condition"}, "Did you mean 'accuracy'"),
        ({"formula": "test_rt ~ condition"}, "have no test_rt"),
        ({"formula": "rt + training_rt ~ condition"}, "explained twice"),
        ({"formula": "rt ~ design"}, "nothing to compare"),
        ({"formula": "rt ~ condition", "smallest_effect": {"accuracy": 0.1}}, "what a formula explains"),
        ({"formula": "accuracy ~ condition", "smallest_effect": {"accuracy": 5}}, "accuracy=0.05"),
        ({"smallest_effect": {"rt": 0.1}}, "Add --formula"),
    ],
)
def test_a_question_that_cannot_be_answered_is_refused(asked, message):
    with pytest.raises(CatwarpError, match=message):
        catwarp.report(two_by_two(2)[0], design=DESIGN, **asked)


def test_two_sources_are_not_mixed():
    trials, _ = two_by_two(2)
    with pytest.raises(CatwarpError, match="would mix data"):
        catwarp.report(trials.assign(source=["one"] * 4 + ["other"] * 4), design=DESIGN, formula="rt ~ condition")


def test_a_study_with_factors_gets_those_that_vary_where_each_measure_was_taken(tmp_path):
    study = write_study(tmp_path, FOLLOW_UP.replace("participants = 4", "participants = 10"))
    catwarp.simulate_study(study, "gcm", {"c": 1}, seed=1, out=tmp_path / "rehearsal")
    result = catwarp.report(tmp_path / "rehearsal")
    assert result.tables["anova"].groupby("measure")["term"].agg(list).to_dict() == {
        "blocks": ["pace"],
        "training_accuracy": ["pace"],
        "test_accuracy": ["pace", "day", "pace:day"],
    }
    people = result.tables["participants"].groupby("condition")["test_accuracy"].mean()
    interaction = people["slow-2"] - people["slow-1"] - people["fast-2"] + people["fast-1"]
    assert result.tables["terms"]["estimate"].iloc[-1] == pytest.approx(interaction)
    assert "comparisons that could be made" not in result.answer


def test_a_studys_factor_is_no_covariate_even_if_its_levels_are_numbers(tmp_path):
    study, rehearsal = tiny_study(tmp_path, NUMBERS_AS_LEVELS, 6), tmp_path / "rehearsal"
    catwarp.simulate_study(study, "gcm", seed=1, out=rehearsal)
    assert list(catwarp.report(rehearsal).tables["terms"]["term"]) == ["load[4]", "load[8]"]
    assert list(catwarp.report(rehearsal, formula="accuracy ~ scale(load)").tables["terms"]["term"]) == ["scale(load)"]


def test_a_factor_is_not_mistaken_for_a_question_in_another_letter_case(tmp_path):
    study = tiny_study(tmp_path, NUMBERS_AS_LEVELS.replace("load", "Span"), 6)
    catwarp.simulate_study(study, "gcm", seed=1, out=tmp_path / "rehearsal")
    assert list(catwarp.report(tmp_path / "rehearsal").tables["terms"]["term"]) == ["Span[4]", "Span[8]"]


def test_the_methods_give_the_rule_of_memory_that_the_analysis_had(tmp_path):
    study = write_study(tmp_path, WITHIN)
    catwarp.simulate_study(study, "gcm", seed=1, out=tmp_path / "rehearsal")
    study.write_text(WITHIN + 'memory = "afresh"')
    assert "each task with an empty memory" in words_of(catwarp.report(tmp_path / "rehearsal", "gcm", study=study))


def test_a_formula_that_was_asked_for_comes_first(tmp_path):
    catwarp.simulate_study(tiny_study(tmp_path, participants=12), "gcm", seed=1, out=tmp_path / "rehearsal")
    assert catwarp.report(tmp_path / "rehearsal", formula="accuracy ~ span").answer.startswith("The formula explains")
    assert catwarp.report(tmp_path / "rehearsal").answer.startswith("These data can show")
    with pytest.raises(catwarp.CatwarpError, match="Use `catwarp report`"):
        catwarp.infer(tmp_path / "rehearsal", "gcm", formula="accuracy ~ span")
    next((tmp_path / "rehearsal").rglob("participant-*.csv")).unlink()
    with pytest.raises(catwarp.CatwarpError, match="move the record out of the data"):
        catwarp.report(tmp_path / "rehearsal")
