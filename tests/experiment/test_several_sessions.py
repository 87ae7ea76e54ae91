"""Several tasks and sessions for one person in the lab, with scripted participants marked as robots."""

import json
import os
from contextlib import nullcontext, suppress
from datetime import date, timedelta

import pytest
from helpers import Killed, Scripted, knows, notes, stop_at
from repeated import FIRST, OTHER_TASKS, TWO_DAYS, in_turn, let_days_pass, write_study

import catwarp
from catwarp import CatwarpError
from catwarp.experiment import study as study_module
from catwarp.experiment.screen import Stopped

KEEP = TWO_DAYS + 'if_missed = "keep"\n'


class Lab:
    def __init__(self, folder, monkeypatch):
        self.folder, self.monkeypatch = folder, monkeypatch
        self.study = write_study(folder, TWO_DAYS, first=FIRST)

    def sit(self, on_event=lambda _: None, choose=None, **options):
        """Returns the result. `pages` are then those that showed."""
        screens = []

        def open_screen(design):
            screens.append(Scripted(choose or knows(design), on_event=on_event))
            return nullcontext(screens[-1])

        self.monkeypatch.setattr(study_module, "calibrated_screen", lambda *_: open_screen)
        result = catwarp.run_next(self.study, robot=True, **options)
        self.pages = [page for screen in screens for page in screen.pages]
        return result

    def times_shown(self, *texts):
        return [sum(text in page for page in self.pages) for text in texts]

    def states(self):
        return catwarp.study_status(self.study).roster.set_index("participant").state.to_dict()

    def read(self):
        with notes():
            return catwarp.read_data(self.folder / "data")


@pytest.fixture
def lab(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: None)
    return Lab(tmp_path, monkeypatch)


def test_two_days_from_consent_to_bonus(lab, cli, monkeypatch):
    pages = "May we?", "Part 2 of 2", "come back between", "about size", "is over"
    result = lab.sit()
    assert lab.times_shown(*pages) == [1, 1, 1, 0, 0]
    earliest, latest = (str(date.today() + timedelta(days)) for days in (6, 8))
    for text in lab.pages[-1], result.next_session, cli("study status study.toml")[1]:
        assert earliest in text and latest in text
    assert lab.states() == {"P001-north": "waiting"}
    assert cli("check data")[0] == 0

    let_days_pass(7, monkeypatch)
    assert lab.states() == {"P001-north": "due"}
    with pytest.raises(CatwarpError, match="Due back now: P001-north"):
        lab.sit()
    assert lab.sit(ask=lambda _: "p001").next_session == ""
    assert lab.times_shown(*pages) == [0, 0, 0, 1, 1]
    assert lab.states() == {"P001-north": "done"}
    assert cli("check data") == (0, "Sessions checked: 3. Problems: 0.\n")
    data = lab.read()
    assert (data.n_people, sorted(data.participants.session)) == (1, [1, 1, 2])
    assert [task.gap_days for task in data.tasks.values() if task.gap_days] == [7]
    assert len({record.consented for record in data.records.values()} - {""}) == 1
    with notes():
        assert catwarp.list_bonuses(lab.study).amount.tolist() == [2.0]
        assert catwarp.list_bonuses(lab.study, session=2).empty
    with pytest.raises(CatwarpError, match="has had all their sessions"):
        lab.sit(participant="P001-north")


@pytest.mark.parametrize(("days", "timing"), [(5.9, "too early"), (8.1, "too late")])
def test_outside_the_gap_the_assistant_must_insist_and_the_record_says_so(lab, cli, monkeypatch, days, timing):
    lab.sit()
    let_days_pass(days, monkeypatch)
    for ask in None, lambda _: "no":
        with pytest.raises(CatwarpError, match=f"P001-north is {timing}.*--anyway"):
            lab.sit(participant="P001-north", ask=ask)
    table = lab.sit(participant="P001-north", anyway=True).path
    assert json.loads(table.with_suffix(".json").read_text("utf-8"))["task"]["outside_gap"] == timing
    assert f"settled  gap  P001-north: session 2 began {timing}, after {days} days" in cli("check data")[1]
    assert (lab.states(), lab.read().n_people) == ({"P001-north": "done"}, 1)


def test_whoever_is_overdue_is_replaced_and_cannot_come_back_after_that(lab, cli, monkeypatch):
    lab.sit()
    with pytest.raises(CatwarpError, match="no place for someone new"):
        lab.sit()
    let_days_pass(9, monkeypatch)
    assert lab.states() == {"P001-north": "overdue", "P001-north-r1": "planned"}
    lab.sit()
    with pytest.raises(CatwarpError, match="missed a session, and was replaced"):
        lab.sit(participant="P001-north", anyway=True)
    lab.sit(participant="P001-north-r1", anyway=True)
    assert cli("check data")[0] == 0
    for days in 0, 400:
        let_days_pass(days, monkeypatch)
        assert set(lab.read().participants.participant) == {"P001-north-r1"}


@pytest.mark.parametrize("begins_again", [False, True])
def test_a_study_may_keep_those_who_miss_or_leave_a_later_session(lab, cli, monkeypatch, begins_again):
    lab.study.write_text(KEEP.replace("participants = 1", "participants = 2"))
    lab.sit()
    let_days_pass(7, monkeypatch)
    if begins_again:
        lab.sit(stop_at(8, Stopped("quit")), participant="P001")
    let_days_pass(9, monkeypatch)
    assert "P002-north" in lab.sit(abandon=begins_again).path.name
    assert lab.states()["P001-north"] == ("done" if begins_again else "overdue")
    data = lab.read()
    assert (data.n_people, len(data.sequences), cli("check data")[0]) == (2, 4, 0)
    assert "We excluded" not in catwarp.report(data).html


@pytest.mark.parametrize("edit", OTHER_TASKS)
def test_a_study_file_that_would_give_someone_other_tasks_is_refused(lab, edit):
    lab.sit()
    lab.study.write_text(edit)
    with pytest.raises(CatwarpError, match="conditions have changed"):
        lab.sit(participant="P001", anyway=True)


def test_whoever_breaks_a_rule_finishes_the_day_but_is_not_asked_back(lab):
    result = lab.sit(choose=lambda *_: "a")
    assert "task2" in result.path.name and "not to come back" in result.next_session
    assert lab.times_shown("come back between", "about size") == [0, 1]
    assert lab.states() == {"P001-north": "excluded", "P001-north-r1": "planned"}


def test_an_exclusion_by_hand_takes_all_of_a_persons_tasks(lab, cli):
    lab.study.write_text(in_turn("short.toml", "retention.toml"))
    lab.sit()
    cli("study exclude study.toml P001-north --reason phone")
    lab.sit()
    data = lab.read()
    assert set(data.trials.participant) == {"P001-north-r1"}
    assert sorted(data.excluded.reason) == ["phone", "with their other tasks"]
    assert cli("check data")[0] == 0


@pytest.mark.parametrize("event", [28, 33])  # before the second task's first trial, and after it
def test_an_export_gives_the_same_account_of_someone_who_is_part_of_the_way(lab, event):
    lab.study.write_text(TWO_DAYS.replace("participants = 1", "participants = 2"))
    lab.sit()
    lab.sit(participant="P001", anyway=True)
    lab.sit(stop_at(event, Stopped("quit")))
    with notes():
        exported = catwarp.read_data(catwarp.export_data(lab.folder / "data", out=lab.folder / "osf"))
    assert sorted(exported.excluded.reason) == ["unfinished", "with their other tasks"]
    assert exported.excluded.equals(lab.read().excluded) and exported.n_people == 1


@pytest.mark.parametrize("ending", [Killed(), Stopped("quit")])
@pytest.mark.parametrize("event", range(24, 38, 2))
def test_a_stop_around_the_change_of_task_loses_and_repeats_nothing(lab, event, ending):
    with suppress(Killed):
        assert lab.sit(stop_at(event, ending)).status == "quit"
    assert lab.states() == {"P001-north": "unfinished"}
    lab.sit(resume=True)
    assert lab.times_shown("May we?", "come back between") == [0, 1]
    lab.sit(participant="P001", anyway=True)
    assert [len(each.items) for each in lab.read().sequences] == [8] * 3


def test_a_later_task_has_the_same_words_and_items_in_another_order(lab):
    lab.study.write_text(in_turn("inverse-base-rate", "inverse-base-rate", "posner-keele", "posner-keele"))
    lab.sit()
    data = lab.read()
    first, second, third, fourth = sorted(data.sequences, key=lambda each: each.position)
    assert data.records[first.key].words == data.records[second.key].words
    assert third.item_set.levels.tolist() == fourth.item_set.levels.tolist()
    assert first.items.tolist() != second.items.tolist()


def test_a_practice_run_goes_through_every_session(lab):
    lab.sit(practice=True)
    assert lab.times_shown("May we?", "Part 2 of 2", "come back between", "about size") == [1] * 4
    assert lab.states() == {"P001-north": "planned"}
