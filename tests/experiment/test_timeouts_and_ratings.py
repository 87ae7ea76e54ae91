"""Sessions with deadlines, ratings and fresh items: what is saved, however they are interrupted."""

import errno
import os
from contextlib import suppress
from pathlib import Path

import pandas as pd
import pytest
from helpers import EVERYTHING, SHORT, Killed, answering, design_from, sit, stop_at, without_times, words_of
from hypothesis import given, settings
from hypothesis import strategies as st

import catwarp
from catwarp import CatwarpError
from catwarp.experiment.screen import Stopped

FILLED_IN_LATER = ["feedback", "confidence", "confidence_rt", "stimulus_duration", "feedback_delay"]


@pytest.fixture(scope="module")
def design(tmp_path_factory):
    return design_from(EVERYTHING, tmp_path_factory.mktemp("design"))


def test_a_timeout_has_no_response_and_counts_against_the_criterion(tmp_path):
    text = SHORT.replace("blank = 0.1", "deadline = 1").replace("blocks = 5,", 'blocks = 5, order = "as listed",')
    screen = answering("aab-" + "aabb" + "-aaa")
    trials = pd.read_csv(sit(design_from(text, tmp_path), tmp_path, screen).path)
    assert list(trials.phase) == ["training"] * 8 + ["test"] * 4
    late = trials[trials.timed_out == 1]
    assert (list(late.trial), list(late.correct)) == ([4, 9], [0, 0])
    assert late[["response", "key", "rt", "feedback"]].isna().all(axis=None)
    assert screen.feedback[2:5] == ["Correct", "Too slow", "Correct"]


def test_a_message_that_names_the_category_is_recorded_as_feedback(tmp_path):
    phase = {"kind": "training", "order": "as listed", "timing": {"deadline": 1}, "text": {"too_slow": "{category}!"}}
    screen = answering("a-b-")
    trials = pd.read_csv(sit(design_from(SHORT, tmp_path).changed(phases=[phase]), tmp_path, screen).path)
    assert ("".join(trials.feedback), screen.feedback[1::2]) == ("AABB", ["A!", "B!"])


def test_an_error_among_three_categories_records_no_label_that_was_not_shown(tmp_path):
    phases = [{"kind": "training", "order": "as listed"}]
    two = design_from(SHORT, tmp_path).changed(phases=phases, text={"wrong": "Wrong"})
    three = two.changed(categories=["A", "B", "C"])
    for design, feedback in (two, "AABB"), (three, "A--B"):
        trials = pd.read_csv(sit(design, tmp_path / feedback, answering("abab")).path)
        assert "".join(trials.feedback.fillna("-")) == feedback
    assert "did not name the category" in words_of(catwarp.preview_design(three))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"text": {"wrong": "No, {Category}"}}, "would read {Category}"),
        ({"phases": [{"kind": "test", "instructions": "Learn {A, B}. Press {key}."}]}, "would read {key}"),
        ({"timing": {"feedback": 0}}, "nobody could read it"),
    ],
)
def test_what_would_puzzle_a_participant_is_said_in_the_preview_and_refused(tmp_path, change, message):
    design = design_from(SHORT, tmp_path).changed(**change)
    with pytest.warns(catwarp.CatwarpWarning, match=message):
        assert message in words_of(catwarp.preview_design(design))
    with pytest.raises(CatwarpError, match=message):
        sit(design, tmp_path, None)


def test_instructions_can_have_many_screens(tmp_path):
    pages = [f"Page {number}" for number in range(12)]
    screen = answering("aaaa")
    sit(design_from(SHORT, tmp_path).changed(phases=[{"kind": "test", "instructions": pages}]), tmp_path, screen)
    assert [page.splitlines()[0] for page in screen.pages[:12]] == pages


def by_chance(choices, done=0, on_event=lambda _: None):
    """`choices` has, for each trial, the place of the key among those that answer it, or None for a timeout."""

    def choose(_, presented):
        choice = choices[done + presented]
        return None if choice is None else screen.views[-1].keys[choice]

    screen = answering("", on_event=on_event)
    screen.choose = choose
    return screen


def assert_same_session(table, whole, cut_short):
    """A trial that was cut short after its response keeps that, and lacks what never happened."""
    found, expected = without_times(table), without_times(whole)
    for row in cut_short:
        never_happened = [name for name in FILLED_IN_LATER if pd.isna(found.loc[row, name])]
        expected.loc[row, never_happened] = None
    pd.testing.assert_frame_equal(found.fillna(""), expected.fillna(""))


def rows_in(table):
    return table.read_text().count("\n") - 1


@pytest.mark.slow
@settings(max_examples=150)
@given(
    choices=st.lists(st.sampled_from([0, 1, None]), min_size=18, max_size=18),
    stops=st.lists(st.tuples(st.integers(0, 30), st.sampled_from([Stopped("quit"), Killed()])), max_size=5),
    seed=st.integers(0, 10**6),
)
def test_any_interruptions_resume_to_the_uninterrupted_session(tmp_path_factory, design, choices, stops, seed):
    folder = tmp_path_factory.mktemp("sessions")
    whole = sit(design, folder / "whole", by_chance(choices), seed=seed).path
    table, done, cut_short = folder / whole.name, 0, []
    for run, (event, ending) in enumerate([*stops, (-1, None)]):
        events = []
        stop = stop_at(event, ending)
        screen = by_chance(choices, done, lambda kind, events=events, stop=stop: stop(events.append(kind)))
        with suppress(Killed):
            sit(design, folder, screen, seed=seed, resume=bool(run))
        assert rows_in(table) == done + screen.presented
        done = rows_in(table)
        if events[-1] in ("rate", "clear", "acknowledge"):
            cut_short.append(done - 1)
        if screen.pages[-1:] == [design.text.thanks]:
            break
    assert_same_session(table, whole, cut_short)


def test_a_kill_in_the_delay_keeps_the_choice_and_claims_no_feedback(design, tmp_path):
    def on_event(kind):
        if kind == "clear":
            raise Killed

    with pytest.raises(Killed):
        sit(design, tmp_path, by_chance([0] * 18, on_event=on_event))
    last = pd.read_csv(tmp_path / "participant-p1.csv").iloc[-1]
    assert (last.trial, last.response, last.confidence > 0, pd.isna(last.feedback)) == (3, "A", True, True)


def test_a_disk_that_fails_at_any_write_costs_nothing(design, tmp_path, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: None)
    whole = sit(design, tmp_path / "whole", by_chance([0] * 18)).path
    really_open = Path.open
    for failing in range(12):
        writes = iter(range(1000))

        def fail_once(path, mode="r", *arguments, failing=failing, writes=writes, **options):
            if mode == "r+b" and path.name == whole.name and next(writes) == failing:
                raise OSError(errno.ENOSPC, "No space left on device")
            return really_open(path, mode, *arguments, **options)

        monkeypatch.setattr(Path, "open", fail_once)
        screen = by_chance([0] * 18)
        table = sit(design, tmp_path / str(failing), screen).path
        assert sum("No space left" in page for page in screen.pages) == 1
        assert table.read_text() == whole.read_text()


def test_a_drawn_item_that_was_edited_stops_the_resume(design, tmp_path):
    table = sit(design, tmp_path, by_chance([0] * 18, on_event=stop_at(9, Stopped("quit")))).path
    orientation = pd.read_csv(table, dtype=str).orientation[0]
    table.write_text(table.read_text().replace(orientation, "45.0"))
    with pytest.raises(CatwarpError, match="row 2 is not what the session wrote"):
        sit(design, tmp_path, None, resume=True)


def test_every_key_is_checked_once_before_its_first_use_and_again_after_a_break(tmp_path):
    def checks(screen):
        return "".join(page[-1] for page in screen.pages if page.startswith("Press"))

    def quit_in_recognition(kind):
        if kind == "present" and first.presented == 12:
            raise Stopped("quit")

    phases = [{"kind": "training", "confidence": 3}, {"kind": "test"}, {"kind": "typicality", "scale": 5}]
    design = design_from(SHORT, tmp_path).changed(phases=[*phases, {"kind": "recognition"}])
    keys = "abab" * 2 + "1111" + "oooo"
    first, second = answering(keys, on_event=quit_in_recognition), answering(keys, done=12)
    sit(design, tmp_path / "data", first)
    sit(design, tmp_path / "data", second, resume=True)
    assert (checks(first), checks(second)) == ("AB12345ON", "ON")
