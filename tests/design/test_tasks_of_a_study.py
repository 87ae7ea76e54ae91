"""Factors, orders of tasks and sessions in a study file."""

from collections import Counter
from itertools import pairwise, permutations

import pytest
from helpers import EVERYTHING, SHORT
from repeated import FOLLOW_UP, WITHIN, in_turn, write_study

from catwarp import CatwarpError
from catwarp.design.study.study_file import load_study
from catwarp.design.study.task_orders import latin_square

SIX_TYPES = in_turn(*(f"shj-{n}" for n in range(1, 7)), top="sessions = { count = 2, most_days = 7 }")


def tasks_in(study):
    return {cell.name: [(task.condition, task.session) for task in cell.tasks] for cell in study.cells}


@pytest.mark.parametrize("n", range(2, 12))
def test_in_a_latin_square_each_task_has_each_place_and_each_forerunner_equally_often(n):
    rows = latin_square(n)
    times = 2 if n % 2 else 1
    assert len(rows) == times * n
    assert Counter(each for row in rows for each in enumerate(row)) == {
        (place, task): times for place in range(n) for task in range(n)
    }
    assert Counter(pair for row in rows for pair in pairwise(row)) == dict.fromkeys(permutations(range(n), 2), times)


def test_six_tasks_are_counterbalanced_over_two_days(tmp_path):
    text = SIX_TYPES.replace('order = "as listed"', "").replace("participants = 1", "participants = 12")
    study = load_study(write_study(tmp_path, text))
    assert [cell.order for cell in study.cells] == ["ABFCED", "BCADFE", "CDBEAF", "DECFBA", "EFDACB", "FAEBDC"]
    assert tasks_in(study)["order BCADFE"] == [("t2", 1), ("t3", 1), ("t1", 1), ("t4", 2), ("t6", 2), ("t5", 2)]
    assert len({slot.cell.name for slot in study.roster("north")[:6]}) == 6


def test_all_orders(tmp_path):
    text = in_turn("shj-1", "shj-2", "shj-3", "shj-4").replace("as listed", "all").replace("pants = 1", "pants = 24")
    orders = [cell.order for cell in load_study(write_study(tmp_path, text)).cells]
    assert sorted(orders) == sorted(map("".join, permutations("ABCD")))


def test_a_follow_up_stays_in_its_session_and_keeps_the_keys(tmp_path):
    text = FOLLOW_UP.replace('.toml"', '.toml", keys = [["a", "b"], ["b", "a"]]')
    study = load_study(write_study(tmp_path, text))
    assert (study.factors, study.within) == ({"pace": ("slow", "fast"), "day": ("first", "later")}, ("day",))
    assert tasks_in(study) == {
        f"{pace} {keys} order AB": [(f"{pace}-1", 1), (f"{pace}-2", 2)]
        for pace in ("slow", "fast")
        for keys in ("a/b", "b/a")
    }
    assert [task.design.keys for task in study.cells[1].tasks] == [("b", "a")] * 2


def test_tasks_change_places_around_one_that_has_its_session(tmp_path):
    text = in_turn("shj-1", "shj-2", "shj-3", top="sessions = { count = 2, most_days = 7 }")
    text = text.replace('"shj-1"', '"shj-1", session = 2').replace('order = "as listed"', "")
    study = load_study(write_study(tmp_path, text.replace("participants = 1", "participants = 2")))
    assert tasks_in(study) == {
        "order BCA": [("t2", 1), ("t3", 1), ("t1", 2)],
        "order CBA": [("t3", 1), ("t2", 1), ("t1", 2)],
    }


def test_a_task_follows_the_latest_one_with_the_same_stimuli_and_categories(tmp_path):
    designs = {
        "larger": SHORT.replace("[7, 3]", "[9, 5]"),
        "renamed": SHORT + '[text]\ncategory_names = { A = "Dax" }',
        "reversed": SHORT.replace('y = "A"', 'y = "C"').replace('y = "B"', 'y = "A"').replace('y = "C"', 'y = "B"'),
    }
    text = in_turn("short.toml", "larger.toml", "shj-1", "renamed.toml", "reversed.toml", "retention.toml")
    (cell,) = load_study(write_study(tmp_path, text, **designs)).cells
    assert [task.follows for task in cell.tasks] == [0, 0, 0, 0, 1, 5]


def test_whichever_task_comes_first_has_the_consent_form(tmp_path):
    text = WITHIN.replace('"two", design = "short', '"two", design = "other')
    study = load_study(write_study(tmp_path, text, other=SHORT + '[text]\nconsent = "May we?"'))
    assert [cell.tasks[0].design.text.consent for cell in study.cells] == ["May we?"] * 2


@pytest.mark.parametrize(
    ("text", "old", "new", "message"),
    [
        (FOLLOW_UP, '"fast", day = "later"', '"fast", day = "latter"', "No condition has pace = slow and day = latter"),
        (FOLLOW_UP, '"fast", day = "later"', '"slow", day = "later"', "slow-2 and fast-2 share pace = slow and day"),
        (FOLLOW_UP, '"fast", day = "later"', '"fast"', "fast-2 has no level of day"),
        (FOLLOW_UP, '"fast", day = "later"', '"Fast", day = "later"', "pace called fast occurs 2 times"),
        (FOLLOW_UP, '"fast"', '"slow"', "Every condition has pace = slow"),
        (FOLLOW_UP, "pace", "order", "cannot be called order"),
        (FOLLOW_UP, "pace", "Effect", "cannot be called Effect"),
        (FOLLOW_UP, 'within = "day"', 'within = "days"', "Did you mean 'day'"),
        (FOLLOW_UP, 'within = "day"', "", "Session 2 would be empty.*`within`"),
        (FOLLOW_UP, "sessions = ", "# ", "slow-2 is in session 2, but the study has 1"),
        (FOLLOW_UP, ", most_days = 8", "", "most_days is missing"),
        (FOLLOW_UP, "most_days = 8", "most_days = 6", "Nobody could come"),
        (FOLLOW_UP, "most_days = 8", "most_days = [8, 9]", "one for each gap"),
        (FOLLOW_UP, "count = 2, ", "", "as in count = 2"),
        (FOLLOW_UP, '"slow-1",', '"slow-1", keys = [["a", "b"], ["b", "a"]],', "as many orders of `keys`"),
        (WITHIN, '"condition"', '"pace"', "no condition has `factors`"),
        (WITHIN, 'within = "condition"', 'order = "all"', "Say under `within`"),
        (WITHIN, "participants = 2", "participants = 3", "multiple of 2"),
        (in_turn(*["shj-1"] * 7), "as listed", "all", "more than 720 orders"),
        (in_turn("yes.toml", "no.toml"), "", "", "differ in their `consent`"),
        (in_turn("drawn.toml", "moved.toml"), "", "", "the same draws in the same order"),
    ],
)
def test_a_mistake_gets_a_message_that_names_it(tmp_path, text, old, new, message):
    designs = {name: SHORT + f'[text]\nconsent = "{name}"' for name in ("yes", "no")}
    designs |= {"drawn": EVERYTHING, "moved": EVERYTHING.replace("[1, 30]", "[1, 40]")}
    with pytest.raises(CatwarpError, match=message):
        load_study(write_study(tmp_path, text.replace(old, new), **designs)).roster("north")
