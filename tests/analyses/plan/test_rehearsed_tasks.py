"""Rehearsals of studies in which a person sits several tasks, and how they are read."""

import json

import numpy as np
import pandas as pd
import pytest
from helpers import SHORT, notes, said
from repeated import FOLLOW_UP, PHASES, RETENTION, WITHIN, in_turn, write_study

import catwarp
from catwarp.analyses.plan.simulated_person import simulate_tasks
from catwarp.data.exclusions import reasons_for_exclusion
from catwarp.design.study.study_file import load_study
from catwarp.models.engine.replay import replay, replay_inference
from catwarp.models.simulated_tables import trial_table

FEWER_ITEMS = SHORT.replace('{ levels = [1, 1], category = "A" },', "").replace('["A", "B"]', '["B", "A"]')
RIGHT_OR_WRONG = SHORT.replace(PHASES, 'phases = [{ kind = "training", blocks = 4, feedback_share = 0.5 }]\n')


def rehearsed(folder, text, model="gcm", parameters=None, **designs):
    study = write_study(folder, text, **designs)
    return catwarp.simulate_study(study, model, parameters, seed=5, out=folder / "rehearsal", jobs=1).path


def simulated(folder, text, models, **designs):
    study = load_study(write_study(folder, text, **designs))
    models = {task.condition: model for task, model in zip(study.cells[0].tasks, models, strict=True)}
    return simulate_tasks(study, study.cells[0], models, seed=5, number=0)


def p_a(run):
    return trial_table(run).p_A.to_numpy()


@pytest.mark.parametrize(
    "name", ["gcm", *(pytest.param(name, marks=pytest.mark.slow) for name in ("prototype", "diva"))]
)
@pytest.mark.usefixtures("people_at_the_defaults")
def test_a_rehearsal_answers_by_the_probabilities_that_its_files_are_replayed_with(tmp_path, name):
    text = in_turn("fewer.toml", "shj-1", "partial.toml", "shj-2", "retention.toml")
    designs = {"fewer": FEWER_ITEMS, "partial": RIGHT_OR_WRONG}
    values = {"repeat": 0.5}
    person = simulated(tmp_path, text, [catwarp.load_model(name, values)] * 5, **designs)
    predicted = catwarp.predict(rehearsed(tmp_path, text, name, values, **designs), name, values)
    for number, run in enumerate(person.runs, start=1):
        assert predicted[predicted.condition == f"t{number}"].p_A.to_numpy() == pytest.approx(p_a(run))


def test_a_persons_likelihood_is_that_of_the_answers_as_they_were_drawn(tmp_path):
    text = in_turn("short.toml", "fewer.toml", "retention.toml")
    person = simulated(tmp_path, text, [catwarp.load_model("gcm", {"c": 3})] * 3, fewer=FEWER_ITEMS)
    trials = pd.concat(trial_table(run) for run in person.runs).query("phase == 'test'")
    expected = np.log(np.where(trials.response == "A", trials.p_A, trials.p_B)).sum()
    folder = rehearsed(tmp_path, text, "gcm", {"c": 3}, fewer=FEWER_ITEMS)
    found = catwarp.log_likelihood(folder, "gcm", pd.DataFrame({"c": [3]}), phase="test")
    assert found.to_numpy().item() == pytest.approx(expected)


def test_the_memory_is_that_of_one_long_session(tmp_path):
    listed = SHORT.replace(PHASES, 'phases = [{ kind = "training", blocks = 3, order = "as listed" }]\n')
    person = simulated(tmp_path, in_turn("l.toml", "l.toml"), [catwarp.load_model("gcm")] * 2, l=listed)
    long = catwarp.load_design(tmp_path / "l.toml").changed(
        phases=[{"kind": "training", "blocks": 6, "order": "as listed"}]
    )
    expected = catwarp.simulate_participants(long, "gcm", n=1, seed=1).trials.p_A
    assert np.concatenate([p_a(run) for run in person.runs]) == pytest.approx(expected)


def test_each_condition_may_have_values_of_its_own(tmp_path):
    models = [catwarp.load_model("gcm", {"c": c, "w": [1, 0], "lapse": 0}) for c in (1, 5)]
    person = simulated(tmp_path, in_turn("short.toml", "retention.toml"), models)
    assert np.maximum(p_a(person.runs[1]), 1 - p_a(person.runs[1])) == pytest.approx(1 / (1 + np.exp(-2.5)))
    assert replay(person.sequences[1], models[1])[:, 0] == pytest.approx(p_a(person.runs[1]))


@pytest.mark.slow
def test_inference_sorting_and_drawn_items_are_remembered_too(tmp_path):
    model = catwarp.load_model("sustain")
    for design in "yamauchi-inference", "medin-sorting", "posner-keele":
        person = simulated(tmp_path, in_turn(design, design), [model] * 2)
        sequence, trials = person.sequences[1], trial_table(person.runs[1])
        assert sequence.remembers
        asked = sequence.asks_category
        assert replay(sequence, model)[asked, 0] == pytest.approx(trials.filter(like="p_").iloc[asked, 0].to_numpy())
        if "p_predicted" in trials:
            assert replay_inference(sequence, model) == pytest.approx(trials.p_predicted.to_numpy(), nan_ok=True)


def test_a_study_can_say_that_models_begin_afresh(tmp_path):
    folder = rehearsed(tmp_path, FOLLOW_UP)

    def on_day_two(**options):
        return set(catwarp.predict(folder, "gcm", **options).query("design == 'retention'").p_A)

    assert 0.5 not in on_day_two()
    write_study(tmp_path, 'memory = "afresh"\n' + FOLLOW_UP)
    assert on_day_two() == {0.5}


def test_a_model_is_not_run_on_a_test_without_its_training(tmp_path):
    folder = rehearsed(tmp_path, FOLLOW_UP)
    with pytest.raises(catwarp.CatwarpError, match="an earlier task of theirs is not in these data"):
        catwarp.predict(catwarp.read_data(folder).trials.query("design == 'retention'"), "gcm")
    folder = rehearsed(tmp_path, FOLLOW_UP, retention=RETENTION.replace("[7, 3]", "[8, 3]"))
    with pytest.raises(catwarp.CatwarpError, match="no earlier task has its dimensions"):
        catwarp.predict(folder, "gcm")


@pytest.mark.parametrize("fresh", [False, True])
def test_a_person_keeps_their_items_and_words_but_not_their_order_of_trials(tmp_path, fresh):
    designs = ["posner-keele"] * 2 + ["inverse-base-rate"] * 2
    data = catwarp.read_data(rehearsed(tmp_path, in_turn(*designs, top=f"fresh_items = {str(fresh).lower()}")))
    by_position = sorted(data.sequences, key=lambda each: each.position)
    first, second, third, fourth = by_position
    assert np.array_equal(first.item_set.levels, second.item_set.levels) != fresh
    assert (data.records[third.key].words == data.records[fourth.key].words) != fresh
    assert first.items[:12].tolist() != second.items[:12].tolist()


def test_people_are_rows_with_factors_and_their_answers_also_in_an_export_and_in_a_subset(tmp_path):
    question = '{ name = "age", text = "Age?", type = "number", identifying = false }'
    asking = RETENTION.replace("blocks = 2 }", f'blocks = 2 }}, {{ kind = "questionnaire", questions = [{question}] }}')
    study = write_study(tmp_path, FOLLOW_UP, retention=asking)
    rehearsal = catwarp.simulate_study(study, "gcm", vary={"c": (2, 9)}, seed=1, out=tmp_path / "r", jobs=1)
    assert set(rehearsal.participants.groupby("participant").true_c.nunique()) == {1}
    assert set(catwarp.check_data(rehearsal.path).findings.fault) <= {"missed criterion"}
    data = catwarp.read_data(rehearsal.path)
    exported = catwarp.export_data(data, out=tmp_path / "far" / "osf", new_ids=tmp_path / "key.csv")
    columns = ["condition", "pace", "day", "order", "position", "session"]
    for read in data, catwarp.read_data(exported), catwarp.read_data(data.trials.query("trial > 0")):
        assert read.n_people == 4
        assert sorted(map(tuple, read.participants[columns].drop_duplicates().to_numpy())) == [
            ("fast-1", "fast", "first", "AB", 1, 1),
            ("fast-2", "fast", "later", "AB", 2, 2),
            ("slow-1", "slow", "first", "AB", 1, 1),
            ("slow-2", "slow", "later", "AB", 2, 2),
        ]
        assert [each.remembers for each in read.sequences if each.position == 2] == ["short"] * 4
    for people in data.participants, pd.read_csv(exported / "materials" / "participants.csv"):
        assert people.age.notna().all() and set(people.groupby("participant").age.nunique()) == {1}


def test_a_rule_broken_in_one_task_excludes_the_person_once(tmp_path):
    xor = SHORT.replace('[1, 2], category = "A"', '[1, 2], category = "B"').replace(
        '[2, 2], category = "B"', '[2, 2], category = "A"'
    )
    text = WITHIN.replace('"two", design = "short', '"two", design = "xor').replace("pants = 2", "pants = 8")
    folder = rehearsed(
        tmp_path, text + 'memory = "afresh"\n' + "exclude.missed_criterion = true", "gcm", {"c": 6}, xor=xor
    )
    rehearsal = pd.read_csv(folder / "participants.csv")
    missed = set(rehearsal.participant[~rehearsal.reached_criterion])
    assert missed and missed == set(rehearsal.dropna(subset="excluded").participant)
    with notes():
        data = catwarp.read_data(folder)
    assert (data.n_people, len(data.sequences)) == (8, 16)
    assert sorted(data.excluded.participant) == sorted([*missed] * 2)
    assert reasons_for_exclusion(data.excluded, ["gcm"]) == {"missed criterion": len(missed)}


def test_someone_who_does_not_return_is_excluded_or_kept_as_the_study_says(tmp_path):
    folder = rehearsed(tmp_path, FOLLOW_UP)
    for file in folder.glob("north/participant-P002-north.task2.*"):
        file.unlink()
    with notes() as texts:
        data = catwarp.read_data(folder)
        exported = catwarp.read_data(catwarp.export_data(data, out=tmp_path / "osf"))
    assert data.n_people == 3 and said(texts, "Excluded P002-north: missed a session (came to 1 of 2).")
    assert exported.excluded.equals(data.excluded)
    write_study(tmp_path, FOLLOW_UP.replace("count = 2", 'count = 2, if_missed = "keep"'))
    with notes() as texts:
        data = catwarp.read_data(folder)
        exported = catwarp.read_data(catwarp.export_data(data, out=tmp_path / "osf"))
    assert (data.n_people, len(data.sequences), len(exported.sequences)) == (4, 7, 7)
    assert said(texts, "P002-north is kept with 1 of their 2 tasks.")


def test_a_seed_repeats_a_rehearsal_of_several_sessions_on_any_day(tmp_path):
    records = rehearsed(tmp_path, FOLLOW_UP).glob("north/*.json")
    assert not any("completed" in json.loads(path.read_text("utf-8")) for path in records)


def test_a_report_says_when_two_studies_have_the_same_ids(tmp_path):
    folders = [tmp_path / "pilot", tmp_path / "main"]
    for folder in folders:
        folder.mkdir()
        rehearsed(folder, f'name = "{folder.name}"' + WITHIN.replace('{ name = "', f'{{ name = "{folder.name}-'))
    assert "in common" not in catwarp.report(folders[0] / "rehearsal").answer
    assert "2 IDs in common" in catwarp.report([folder / "rehearsal" for folder in folders]).answer
