"""A rehearsal of a study with questions, checks, points and a bonus."""

import numpy as np
import pandas as pd
import pytest
from helpers import design_of, visible
from hypothesis import given
from hypothesis import strategies as st
from with_forms import DESIGN, Lab

import catwarp
from catwarp.analyses.plan.filling_in import simulated_forms

pytestmark = pytest.mark.filterwarnings("ignore::catwarp.CatwarpWarning")


def test_every_later_step_can_be_rehearsed(tmp_path):
    design = DESIGN.replace("blocks = 4", "blocks = 4\nswap_keys = true\nfeedback_share = 0.5")
    lab = Lab(tmp_path, design, "exclude = { failed_comprehension = true, failed_attention_checks = 1 }")
    first, again = (catwarp.simulate_study(lab.study, "gcm", out=tmp_path / name, seed=1, jobs=1).path for name in "ab")
    assert visible(first) == visible(again) and catwarp.check_data(first).findings.empty
    data = catwarp.read_data(first)
    people, trials = data.participants.set_index("participant"), data.trials
    assert people.notna().drop(columns="reached_criterion").all(axis=None) and people.age.nunique() > 1
    assert people.remarks.str.startswith("Simulated").all()
    assert (
        people[["comprehension_tries", "attention_checks", "attention_failed"]].to_numpy().tolist() == [[1, 2, 0]] * 4
    )
    assert (trials.key == trials.response.map({"A": "b", "B": "a"})).all()
    with_feedback = trials.dropna(subset="told")
    points = (3 * with_feedback.correct - 1).groupby(with_feedback.participant).sum()
    assert len(with_feedback) == 4 * 8 and people.points.to_dict() == points.to_dict()
    bonuses = catwarp.list_bonuses(lab.study, data=first).set_index("id").amount
    assert bonuses.to_dict() == pytest.approx((0.05 * points[points > 0]).to_dict())
    assert len(pd.read_csv(catwarp.export_data(first, out=tmp_path / "osf") / "materials/participants.csv")) == 4


limits = st.none() | st.integers(-(10**6), 10**6).map(lambda number: number / 8)


@given(limits, limits, st.booleans(), st.floats(0, 1))
def test_a_simulated_number_is_one_that_its_question_accepts(low, span, decimals, place):
    high = span if low is None or span is None else low + abs(span) + (not decimals)
    question = {"name": "n", "text": "?", "type": "number", "min": low, "max": high, "decimals": decimals}
    phases = [{"kind": "test"}, {"kind": "questionnaire", "questions": [question]}]
    (form,) = simulated_forms(design_of({(0,): "A", (1,): "B"}).changed(phases=phases), {"n": place}, None)
    assert (-np.inf if low is None else low) <= form.answers["n"] <= (np.inf if high is None else high)


@pytest.mark.filterwarnings("ignore::catwarp.CatwarpWarning")
@pytest.mark.parametrize(("design", "answer"), [("yamauchi-inference", "predicted_right"), ("medin-sorting", "group")])
@pytest.mark.usefixtures("people_at_the_defaults")
def test_inference_and_sorting_are_rehearsed_checked_and_exported(tmp_path, design, answer):
    study = tmp_path / "study.toml"
    study.write_text(
        f'seed = 1\nparticipants = 2\nbooths = ["lab"]\nconditions = [{{ name = "c", design = "{design}" }}]'
    )
    folder = catwarp.simulate_study(study, "sustain", seed=1, out=tmp_path / "rehearsal").path
    assert catwarp.check_data(folder).findings.empty
    trials = catwarp.read_data(catwarp.export_data(folder, out=tmp_path / "osf")).trials
    simulated = catwarp.simulate_participants(design, "sustain", n=1, seed=1).trials
    for column in "item", "feedback", answer:
        assert trials[column][trials.stream == 0].tolist() == simulated[column].tolist()
