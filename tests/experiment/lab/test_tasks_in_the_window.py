"""A person's tasks in one real window, with a kill between two of them."""

import pytest
from helpers import notes
from repeated import FIRST, TWO_DAYS, write_study
from robot import WIDTH_CM, Robot

import catwarp

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("example")]


def learn(robot):
    robot.pages("space", "a", "b")
    for _ in range(8):
        robot.answer(lambda square: "a" if square.width_cm > 5 else "b")


def test_tasks_run_on_by_themselves_and_survive_a_kill(display, tmp_path):
    text = TWO_DAYS.replace(
        '    { name = "later"', '    { name = "third", design = "first.toml" },\n    { name = "later"'
    )
    study = write_study(tmp_path, text, first=FIRST.replace("blank = 0.1", "blank = 0.3"))
    arguments = "study", "next", study, "--robot", "--screen-width-cm", WIDTH_CM
    with Robot(display, tmp_path, *arguments) as robot:
        robot.pages("y")
        learn(robot)
        robot.read()  # the bonus
    with Robot(display, tmp_path, *arguments, "--resume") as robot:
        robot.pages("space")
        learn(robot)
        robot.pages("space", "space")
        learn(robot)
        robot.pages("space", "space")  # the bonus, and when to come back
        status, output = robot.finish()
    assert status == 0 and "Session 2 of P001-north may begin from" in output, output
    study.write_text(text + 'if_missed = "keep"')
    with notes():
        trials = catwarp.read_data(tmp_path / "data").trials
    assert trials.groupby("condition").correct.sum().to_dict() == {"learn": 8, "again": 8, "third": 8}
