"""What a reader could take the wrong way. All participants are made up or simulated."""

import re

import numpy as np
import pandas as pd
import pytest
from helpers import SHORT, Scripted, design_from, knows, sit, tosses

import catwarp
from catwarp.analyses.infer.figures import people_and_population
from catwarp.behaviour.agreement import agreement
from catwarp.models.description import describe

pytestmark = pytest.mark.filterwarnings("ignore::catwarp.CatwarpWarning")


def first_column(result, heading):
    """Of the first table on the page that has a column with this heading."""
    table = next(each for each in re.findall("<table.*?</table>", result.html, re.DOTALL) if f">{heading}</th>" in each)
    return re.findall("<tr><td[^>]*>(.*?)</td>", table)


def test_those_who_were_excluded_for_missing_the_criterion_count_among_those_who_tried(tmp_path):
    design = design_from(SHORT, tmp_path)
    for name, choose in ("good", knows(design)), ("fine", knows(design)), ("bad", lambda *_: "a"):
        sit(design, tmp_path / "data", Scripted(choose), name)
    study = tmp_path / "study.toml"
    study.write_text(
        'seed = 1\nparticipants = 3\nconditions = [{ name = "a", design = "shj-1" }]\nexclude.missed_criterion = true'
    )
    report = catwarp.report(tmp_path / "data", study=study)
    assert list(report.tables["exclusions"].participant) == ["bad"]
    assert re.findall(r"reached by (\d+) of (\d+)", report.html) == [("2", "3")] * 2  # in the answer and the methods


def test_a_tie_among_people_is_no_miss_of_a_model():
    design = catwarp.load_design("aha-goldstone-1")
    model = np.tile([0.2, 0.8], (64, 1))
    people = model.copy()
    people[design.item_set.critical["W"]] = 0.5
    assert agreement(design, people, model).as_row()["critical_items"] == "3 of 3 (people tied on 1 more)"


@pytest.mark.slow
def test_participants_come_in_the_order_of_their_numbers_and_models_in_that_of_their_scores():
    data = tosses(*((name, "one", 20 + k, 4) for k, name in enumerate(["1", "10", "11", "2"])))
    fixed = {"c": 2, "lapse": 0, "repeat": 0, "prototype:bias": [0.5, 0.5]}  # so that prototype can only guess
    fit, inference = (call(data, ["prototype", "gcm-nw"], fixed) for call in (catwarp.fit, catwarp.infer))
    for table in (
        fit.tables["fits"],
        fit.tables["people_adequacy"],
        inference.tables["people"],
        inference.tables["people_models"],
    ):
        assert list(table.participant.unique()) == ["1", "2", "10", "11"]
    assert first_column(fit, "Doubts") == first_column(inference, "gcm-nw") == ["1", "2", "10", "11"]
    for result, heading in (fit, "AIC"), (fit, "Share predicted"), (inference, "Share"):
        assert first_column(result, heading) == ["gcm-nw", "prototype"]


def test_only_a_parameter_with_positive_bounds_is_drawn_on_a_log_axis():
    rows = pd.DataFrame({"parameter": ["c", "w_x2"], "condition": "", "low": 0.001, "median": 0.05, "high": 0.9})
    model = describe(catwarp.load_model("gcm"), {"c": (0.001, 100), "w": (0, 1)})
    axes = [panel.x for panel, _ in people_and_population(rows, rows.assign(cell=""), model, 7).panels]
    assert [(axis.label.partition(" (")[0], axis.is_log) for axis in axes] == [("c", True), ("w for x2", False)]


def test_a_hypothesis_and_an_effects_measures_are_put_into_words():
    assert "“2 0” (twice exemplar 1)" in catwarp.decompose([0, 5], gamma=2).answer
    page = catwarp.check_effects("gcm-nw", effects="regional-weights", runs=10).html
    assert "W1: the share of choices of B for W in the test of aha-goldstone-1." in page
