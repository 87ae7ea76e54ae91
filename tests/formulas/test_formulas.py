"""Formulas, their variables and their columns."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

import catwarp
from catwarp.errors import CatwarpError
from catwarp.formulas.formula import parse_formulas, terms_of, variables_in
from catwarp.formulas.predictors import checked_predictors
from catwarp.formulas.smallest_effect import equivalence, smallest_effects
from catwarp.formulas.variables import variables_of


def terms(right):
    return terms_of(parse_formulas(f"y ~ {right}"))


def predictors(right, **columns):
    table = pd.DataFrame(columns)
    return checked_predictors(terms(right), table.astype(dict.fromkeys(table.select_dtypes("str"), "category")))


@pytest.mark.parametrize(
    ("typed", "as_r_expands_it"),
    [
        ("c ~ condition * order + span", "c ~ condition + order + span + condition:order"),
        ("c+lapse~(a+b+d)^2 - b:d", "c + lapse ~ a + b + d + a:b + a:d"),
        ("c ~ 1 + b:a + a + b + (1 | participant)", "c ~ a + b + a:b"),
        ("gcm:c ~ `digit span` + factor(task) + log(age.years)", "gcm:c ~ digit span + task + log(age.years)"),
        ("c ~ Order * x + order", "c ~ Order + x + Order:x"),
    ],
)
def test_a_formula_has_the_terms_that_r_gives_it(typed, as_r_expands_it):
    assert [str(each) for each in parse_formulas(typed)] == [as_r_expands_it]


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("c", "needs one ~"),
        ("~ a", "what is to be explained"),
        ("c ~ ", "nothing after"),
        ("c ~ a +", "cannot be read"),
        ("c ~ digit span", "backticks"),
        ("c ~ a:b", r"Write a \* b"),
        ("c ~ 0 + a", "intercept"),
        ("c ~ a + (a | participant)", "always pairs"),
        ("c ~ (a + b)^99999999", "too large"),
        ("c ~ a + a^2", "For a square"),
        ("c ~ a + log(a)", "two forms"),
        ("c ~ poly(a, 2)", "knows only"),
    ],
)
def test_a_bad_formula_is_refused_with_the_reason(typed, message):
    with pytest.raises(CatwarpError, match=message):
        parse_formulas(typed)


@pytest.mark.parametrize(
    "code", ["open({!r}, 'w')", "{{open({!r}, 'w')}}", "log(open({!r}, 'w'))", "I(open({!r}, 'w'))"]
)
def test_a_formula_is_never_run(code, tmp_path):
    with pytest.raises(CatwarpError):
        parse_formulas("c ~ " + code.format(str(tmp_path / "made")))
    assert not (tmp_path / "made").exists()


def test_coefficients_are_averaged_differences_whatever_the_sizes_of_the_cells():
    means = {("p", "x"): 1, ("p", "y"): 3, ("q", "x"): 2, ("q", "y"): 10}
    cells = [cell for size, cell in enumerate(means, start=2) for _ in range(size)]
    span = np.random.default_rng(0).normal(20, 5, len(cells))
    own = predictors("a * b + span", a=[a for a, _ in cells], b=[b for _, b in cells], span=span)
    weights, *_ = np.linalg.lstsq(own.matrix(), [means[cell] for cell in cells] + 0.5 * span)
    found = dict(zip((each.name for each in own.coefficients), weights[1:], strict=True))
    assert found == pytest.approx({"a[q]": 6 - 2, "b[y]": 6.5 - 1.5, "span": 0.5, "a[q]:b[y]": 8 - 2})


def test_balanced_columns_are_orthonormal_in_a_full_design():
    a, b = zip(*product("pqr", "wxyz"), strict=True)
    matrix = predictors("a * b", a=a, b=b).balanced_matrix()
    assert matrix.T @ matrix / 12 == pytest.approx(np.eye(12))


@pytest.mark.parametrize(
    ("right", "columns", "message"),
    [
        ("a * b", {"a": list("ppqq"), "b": list("xyxx")}, "the cell with a q and b y is empty"),
        ("a + b", {"a": list("ppqq"), "b": list("xxyy")}, "b is confounded with a"),
        ("a + x + z", {"a": list("pqpq"), "x": [1.0, 2, 5, 9], "z": [12.0, 24, 60, 108]}, "z is confounded with x:"),
        ("a + x", {"a": list("pqpq"), "x": [3.0] * 4}, "x is 3.0 for everyone"),
    ],
)
def test_terms_that_the_data_cannot_tell_apart_are_refused(right, columns, message):
    with pytest.raises(CatwarpError, match=message):
        predictors(right, **columns)


def test_main_effects_need_no_full_design():
    assert len(predictors("a + b", a=list("ppqq"), b=list("xyxx")).cells) == 3


@pytest.fixture(scope="module")
def data():
    trials = catwarp.simulate_participants("shj-1", "gcm", n=4, seed=1).trials
    ids = dict(zip(trials["participant"].unique(), ["001", "002", "P3", "P4"], strict=True))
    return catwarp.read_data(trials.assign(participant=trials["participant"].map(ids), day=1 + (trials["trial"] > 20)))


def found(data, right, people=None, skips=False):
    return variables_of(data, data.sequences, variables_in(terms(right)), people, skips)


def test_a_file_of_people_is_read_as_a_spreadsheet_saves_it(data, tmp_path):
    path = tmp_path / "people.csv"
    path.write_text("Our people\n\nParticipant;Digit Span;Sex\np4;6,5;F\n2;4;m\n1;3;f\nP3;5;f\nP9;1;m\n;;\n")
    table = found(data, "digit_span + sex", path).table
    assert table.to_dict("list") == {"digit_span": [3, 4, 5, 6.5], "sex": ["f", "m", "f", "f"]}


def of_four(data, name, values):
    return found(data, name, pd.DataFrame({"participant": ["001", "002", "P3", "P4"], name: values}))


def test_a_level_is_the_same_with_a_full_stop_or_in_wide_letters(data):
    sex = of_four(data, "sex", ["male", "Male.", "\uff4dale", "female"])
    assert list(sex.table["sex"].cat.codes) == [1, 1, 1, 0] and not sex.notes


@pytest.mark.parametrize(
    ("values", "words"),
    [([4, 5, 6, 50], "P4: x is 50, which is so far"), ([4, 5, 6, 9], None)],
)
def test_a_value_far_from_everyone_elses_is_named(data, values, words):
    notes = of_four(data, "x", values).notes
    assert [words in note for note in notes] == [True] * bool(words)


def test_a_level_that_only_one_person_has_is_named():
    trials = catwarp.simulate_participants("shj-1", "gcm", n=5, seed=1).trials
    ids = trials["participant"].unique()
    people = pd.DataFrame({"participant": ids, "sex": ["male", "mael", "female", "male", "female"]})
    assert found(catwarp.read_data(trials), "sex", people).notes == [
        f"Only {ids[1]} has sex “mael”. Check its spelling."
    ]


def test_a_code_for_a_missing_value_is_not_taken_for_a_number(data):
    with pytest.raises(CatwarpError, match=r"-99.* looks like a code for a missing value"):
        of_four(data, "span", [4, 5, 6, -99])
    assert of_four(data, "balance", [40, -150, 6, -99]).table["balance"].sum() == -203


def test_someone_without_a_covariate_is_named_and_left_out_only_on_request(data):
    people = pd.DataFrame({"participant": ["001", "002", "P3"], "span": [3, None, 5]})
    with pytest.raises(CatwarpError, match="no span for 2 participants: 002 and P4"):
        found(data, "span", people)
    others = found(data, "span", people, skips=True)
    assert [each.participant for each in others.sequences] == ["001", "P3"]
    assert others.skipped[["participant", "reason"]].to_numpy().tolist() == [["002", "no span"], ["P4", "no span"]]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"spam": [1, 2, 3, 4]}, "Unknown variable 'span'. Did you mean 'spam'"),
        ({"span": ["1", "2", "3", "four"]}, "row 4, column span: 'four' is not a number"),
        ({"participant": ["001", "1", "P3", "P4"], "span": [1, 2, 3, 4]}, "has an earlier row too"),
        ({"participant": list("abcd"), "span": [1, 2, 3, 4]}, "has nobody who is in the data"),
    ],
)
def test_a_bad_table_of_people_is_refused(data, columns, message):
    with pytest.raises(CatwarpError, match=message):
        found(data, "span", pd.DataFrame({"participant": ["001", "002", "P3", "P4"]} | columns))


def test_a_file_of_people_fills_a_gap_and_leaves_the_other_values(data):
    spans = {"001": 3, "002": 4, "P3": 5}
    with_a_gap = catwarp.read_data(data.trials.assign(span=data.trials["participant"].map(spans)))
    for people in {"participant": ["P4"], "span": [9]}, {"participant": ["P3", "P4"], "span": ["5", "9"]}:
        assert list(found(with_a_gap, "span", pd.DataFrame(people)).table["span"]) == [3, 4, 5, 9]
    with pytest.raises(CatwarpError, match="they disagree, as for 002"):
        found(with_a_gap, "span", pd.DataFrame({"participant": ["001", "002", "P4"], "span": [3, 3, 9]}))


def test_a_file_that_renames_the_conditions_must_have_everyone(data):
    with pytest.raises(CatwarpError, match="no condition for 1 participant: P4"):
        found(data, "condition", pd.DataFrame({"participant": ["001", "002", "P3"], "condition": list("aab")}))


def test_a_variable_that_changes_in_a_session_cuts_it_into_pieces_that_remember(data):
    pieces = found(data, "day")
    first, second = pieces.sequences[:2]
    assert list(pieces.table["day"]) == ["1", "2"] * 4
    assert (len(first.items), second.condition) == (20, "shj-1 & day 2")
    (episode,) = second.episodes
    assert episode.places_in_episode[0] == 20
    assert np.array_equal(episode.items[episode.places_in_episode], second.items)


def test_a_persons_conditions_in_one_table_have_positions(data):
    trials = data.trials
    is_hard = (trials["trial"] <= 20) == (trials["participant"] == "002")
    positions = found(catwarp.read_data(trials.assign(condition=np.where(is_hard, "hard", "easy"))), "position")
    firsts = [
        each.condition for each, own in zip(positions.sequences, positions.table["position"], strict=True) if own == "1"
    ]
    assert firsts == ["easy", "hard", "easy", "easy"]


def test_a_tables_own_column_of_positions_goes_first(data):
    trials = data.trials.assign(condition=data.trials["day"], position=data.trials["participant"] == "002")
    assert list(found(catwarp.read_data(trials), "position").table["position"] == "True") == [0, 0, 1, 1, 0, 0, 0, 0]


def test_only_an_interval_inside_the_smallest_effect_rules_it_out():
    (smallest,) = smallest_effects({"accuracy": "-0,05"}, ["accuracy"]).values()
    verdicts = [equivalence(*interval, smallest) for interval in [(-0.04, 0.03), (-0.06, 0.01), (0.01, 0.07)]]
    assert verdicts == ["ruled out", "not ruled out", "not ruled out"]
