"""One ID in two designs, of which the second tests what the first taught. All participants are scripted."""

import json

import pytest
from helpers import SHORT, Scripted, design_from, knows, notes, said, sit
from visitor import arrival_of, entries_of, parsed, reception_of

import catwarp
from catwarp.experiment.web.entries import Joining

pytestmark = pytest.mark.filterwarnings("ignore:Models begin .* with their memory")

TRAINING, TEST = {"kind": "training", "blocks": 4, "order": "as listed"}, {"kind": "test", "order": "as listed"}


@pytest.fixture
def days(tmp_path):
    """Runs one person through a design each day, and returns the data."""
    short = design_from(SHORT, tmp_path)

    def run(*changes):
        for day, change in enumerate(changes, start=1):
            design = short.changed(name=f"day{day}", **change)
            table = sit(design, tmp_path / "data" / f"z{9 - day}", Scripted(knows(design)), seed=10**6 + day).path
            record = json.loads(table.with_suffix(".json").read_text())
            record["runs"][0]["started"] = f"2026-03-0{day}T09:00:00+01:00"
            table.with_suffix(".json").write_text(json.dumps(record))
        return tmp_path / "data"

    return run


def p_on(day, data, model="alcove", **options):
    return catwarp.predict(data, model, **options).query(f"design == 'day{day}'").p_A.to_numpy()


def in_one_session(tmp_path, model, *phases, **changes):
    design = design_from(SHORT, tmp_path).changed(phases=phases, **changes)
    return catwarp.simulate_participants(design, model, n=1, seed=1).trials.p_A.to_numpy()


@pytest.mark.parametrize("model", ["alcove", "gcm", "sustain"])
def test_each_day_is_met_as_if_it_were_the_next_phase_of_one_session(days, tmp_path, model):
    data = days({"phases": [TRAINING]}, {"phases": [TEST, TRAINING]}, {"phases": [TEST]})
    expected = in_one_session(tmp_path, model, TRAINING, TEST, TRAINING, TEST)
    assert p_on(2, data, model) == pytest.approx(expected[16:36])
    assert p_on(3, data, model) == pytest.approx(expected[36:])


def test_the_second_day_may_have_new_items_and_list_its_categories_in_another_order(days, tmp_path):
    taught = [{"levels": [1, 1], "category": "A"}, {"levels": [2, 2], "category": "B"}]
    new = [{"levels": [1, 2]}, {"levels": [2, 2]}]
    data = days({"phases": [TRAINING], "items": taught}, {"phases": [TEST], "items": new, "categories": ["B", "A"]})
    expected = in_one_session(tmp_path, "alcove", TRAINING, TEST, items=[*taught, new[0]])
    assert p_on(2, data) == pytest.approx(expected[[-1, -2]])


def test_a_pretest_and_another_training_start_from_nothing_also_in_an_export_without_dates(days, tmp_path):
    data = days({"phases": [TEST]}, {"phases": [TRAINING]}, {"phases": [TRAINING]})
    for folder in data, catwarp.export_data(data, out=tmp_path / "osf", new_ids=tmp_path / "key.csv"):
        assert list(p_on(1, folder)) == [0.5] * 4
        assert p_on(3, folder)[0] == 0.5


def test_a_fit_and_its_methods_use_that_memory(days, tmp_path):
    data = days({"phases": [TRAINING]}, {"phases": [TEST]})
    fixed = {"c": 5, "gamma": 1, "bias": [0.5, 0.5], "w": [1, 0]}
    (log_likelihood,) = catwarp.fit(data, "gcm", fixed).fits.query("design == 'day2'").log_likelihood
    assert log_likelihood == pytest.approx(4 * -0.0788897, abs=1e-6)  # ln(1 / (1 + e^-2.5)), at a distance of ½
    assert "it began day2 with its memory of day1." in catwarp.report(data, "gcm").html


def test_a_test_of_an_unknown_training_is_refused_for_models_alone(days):
    others = [{"name": "square_size", "levels": 2}, {"name": "line_position", "levels": 3}]
    stimuli = {"square_size": [7, 3], "line_position": [0.2, 0.5, 0.8]}
    data = days({"phases": [TRAINING]}, {"phases": [TEST], "dimensions": others, "stimuli": stimuli})
    with pytest.raises(catwarp.CatwarpError, match="no training in day2"):
        catwarp.predict(data, "alcove")
    assert len(catwarp.report(data).tables["participants"]) == 2


def test_two_simulations_with_one_seed_are_not_one_person(tmp_path):
    short = design_from(SHORT, tmp_path)
    for day, phase in enumerate([TRAINING, TEST], start=1):
        design = short.changed(name=f"day{day}", phases=[phase])
        catwarp.simulate_participants(design, "gcm", n=1, seed=1, out=tmp_path / "data" / design.name)
    assert list(p_on(2, tmp_path / "data")) == [0.5] * 4


def test_a_table_without_records_gives_the_same_and_says_what_it_assumes(days):
    data = days({"phases": [TRAINING]}, {"phases": [TEST, TRAINING]})
    with pytest.warns(catwarp.CatwarpWarning, match="Models begin day2 with their memory of day1"):
        assert list(p_on(2, catwarp.read_data(data).trials)) == list(p_on(2, data))
    assert p_on(2, data)[0] > 0.8


def test_a_model_never_begins_a_test_with_nothing_in_silence(days):
    data = days({"phases": [TEST, TRAINING]}, {"phases": [TEST, TRAINING]})
    with notes() as texts:
        assert p_on(2, data)[0] == 0.5
    assert said(texts, "Models begin day2 with an empty memory") and not said(texts, "Models begin day1")
    (data / "z8" / "participant-p1.excluded.txt").write_text("asleep")
    with notes() as texts:
        p_on(2, data)
    assert said(texts, "whose earlier training is missing or excluded")


@pytest.mark.filterwarnings("ignore:These online studies gave out the same IDs")
def test_online_a_person_is_known_by_their_recruitment_id_also_in_an_export(tmp_path):
    short = design_from(SHORT, tmp_path)
    for day, phases, people in (
        (1, [{"kind": "training", "blocks": 4}], ["ann", "bob"]),
        (2, [TEST, TRAINING], ["cy", "bob", "ann"]),
    ):
        reception = reception_of(short.changed(name=f"day{day}", phases=phases), tmp_path / "data" / str(day))
        for name in people:
            arrival = arrival_of(name)
            reception.join(Joining(arrival=arrival), "x")
            session = reception.register.by_secret[arrival.secret]
            reception.save(session, parsed(entries_of(session.design, session.place.seed)))
            session.put_away()
    exported = catwarp.export_data(tmp_path / "data", out=tmp_path / "osf", new_ids=tmp_path / "key.csv")
    remembered = []
    for folder in tmp_path / "data", exported:
        sequences = catwarp.read_data(folder).sequences
        remembered.append({each.seed: list(each.episodes[0].items[:16]) for each in sequences})
    data = catwarp.read_data(tmp_path / "data")
    seeds = {(key.design, record.recruitment_id): record.seed for key, record in data.records.items()}
    assert remembered[0] == remembered[1]
    assert data.n_people == catwarp.read_data(exported).n_people == 3
    assert all(remembered[0][seeds["day2", name]] == remembered[0][seeds["day1", name]] for name in ("ann", "bob"))


def test_a_test_whose_training_is_excluded_is_refused_for_models(days):
    data = days({"phases": [TRAINING]}, {"phases": [TEST]})
    assert catwarp.check_data(data).findings.query("fault == 'same ID'").settled.all()
    (data / "z8" / "participant-p1.excluded.txt").write_text("asleep")
    with notes(), pytest.raises(catwarp.CatwarpError, match="Exclude that session too"):
        p_on(2, data)
