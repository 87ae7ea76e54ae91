"""Several tasks and sessions for one person online."""

import json
import shutil
import time

import pytest
from helpers import ROOT, notes
from hosts import Jatos, Server, wait_for
from repeated import FIRST, ONLINE, OTHER_TASKS, TWO_DAYS, let_days_pass, write_study
from visitor import arrival_of, entries_of, parsed, reception_of, right, wrong
from web_robot import WebRobot

import catwarp
from catwarp.experiment.web.entries import Joining
from catwarp.experiment.web.limits import Refused

STUDY = TWO_DAYS.replace('booths = ["north"]', "") + ONLINE


class Site:
    def __init__(self, folder, text):
        self.study, self.data = write_study(folder, text, first=FIRST), folder / "data"
        self.restart()

    def restart(self):
        self.reception = reception_of(self.study, self.data)

    def sit(self, name, choose=right, n_entries=None, minutes_ago=0):
        """One task, in a browser of its own. Returns the completion code."""
        arrival = arrival_of(name)
        admission = self.reception.join(Joining(arrival=arrival), "address")
        session = self.reception.register.by_secret[arrival.secret]
        at = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() - 60 * minutes_ago))
        entries = [entry | {"at": at} for entry in entries_of(session.design, admission["order_seed"], choose)]
        return self.reception.save(session, parsed(entries[:n_entries]))["code"]

    def refusal_of(self, name):
        with pytest.raises(Refused) as refusal:
            self.sit(name)
        return str(refusal.value)

    def states(self):
        return catwarp.study_status(self.study).roster.state.tolist()


def test_the_server_lets_people_back_only_in_time_and_gives_each_session_its_code(tmp_path, monkeypatch):
    site = Site(tmp_path, STUDY)
    assert [site.sit("ann"), site.sit("ANN")] == ["", "FIRST"]
    assert (site.refusal_of("ann"), site.refusal_of("bob"), site.states()) == ("too early", "full", ["waiting"])
    let_days_pass(7, monkeypatch)
    site.restart()
    assert (site.refusal_of("bob"), site.sit("ann"), site.refusal_of("ann")) == ("full", "SECOND", "other browser")
    assert catwarp.check_data(site.data).findings.empty
    assert catwarp.read_data(site.data).n_people == 1
    with notes():
        assert catwarp.list_bonuses(site.study)[["id", "amount"]].to_numpy().tolist() == [["ann", 2.0]]


@pytest.mark.parametrize("rule", ["exclude", "keep"])
def test_someone_who_does_not_return_is_replaced_or_kept(tmp_path, monkeypatch, rule):
    site = Site(tmp_path, STUDY.replace("count = 2", f'count = 2\nif_missed = "{rule}"'))
    site.sit("ann"), site.sit("ann")
    let_days_pass(9, monkeypatch)
    assert site.refusal_of("ann") == "too late"
    if rule == "keep":
        assert (site.refusal_of("bob"), site.states()) == ("full", ["overdue"])
    else:
        site.sit("bob")
        assert site.states() == ["excluded", "unfinished"]


def test_a_place_is_freed_by_a_broken_rule_or_a_long_silence_between_tasks(tmp_path):
    site = Site(tmp_path, STUDY)
    site.sit("ann", wrong)
    site.sit("bob", minutes_ago=31)
    site.sit("cy", n_entries=3)
    assert site.states() == ["excluded", "excluded", "unfinished"]
    assert (site.refusal_of("dee"), site.refusal_of("cy")) == ("full", "other browser")
    assert site.sit("ann") == "FIRST"  # they may still earn their pay


@pytest.mark.parametrize("edit", OTHER_TASKS)
def test_the_server_refuses_a_study_file_that_would_give_someone_other_tasks(tmp_path, edit):
    site = Site(tmp_path, STUDY)
    site.sit("ann")
    site.study.write_text(edit.replace('booths = ["north"]', "") + ONLINE)
    with pytest.raises(catwarp.CatwarpError, match="Restore its conditions"):
        site.restart()


def test_unpacking_needs_the_task_before_and_adds_it_later(tmp_path):
    lab = shutil.copytree(ROOT / "tests" / "samples" / "tasks-and-sessions", tmp_path / "lab")
    first, _, third = (lab / "jatos_results.txt").read_text().splitlines()
    (lab / "part.txt").write_text(third + first)
    (problem,) = catwarp.unpack(lab / "study.toml", lab / "part.txt", data=lab / "new", robot=True).problems
    assert "Task 3 of 'bob' was passed over" in problem
    result = catwarp.unpack(lab / "study.toml", lab / "jatos_results.txt", data=lab / "new", robot=True)
    assert (result.problems, list(result.sessions.position), result.sessions.participant.nunique()) == (
        [],
        [1, 2, 3],
        1,
    )


def test_a_practice_run_goes_on_to_every_task_and_takes_no_place(tmp_path):
    site, place = Site(tmp_path, STUDY), None
    for position in 1, 2, 3:
        arrival = arrival_of("practice", practice=site.reception.practice_key)
        place = site.reception.join(Joining(arrival=arrival, previous=place), "address")["place"]
        assert place.get("position", 1) == position
    assert site.states() == ["planned"]


def answer(robot, n_trials):
    for _ in range(n_trials):
        robot.answer(lambda square: "a" if square.width_cm > 5 else "b")


def learn(robot):
    robot.on("Learn.", "space")
    robot.check_keys("a", "b")
    answer(robot, 8)


def make_it_due(host, study):
    """Neither host's clock can be moved, so the gap is shortened."""
    study.write_text(study.read_text().replace("least_days = 6", "least_days = 0"))
    if isinstance(host, Server):
        host.kill()
        host.start()
    else:
        host.assets["places.json"] = json.dumps(json.loads(host.assets["places.json"]) | {"gaps": [[0, 8]]}).encode()


@pytest.mark.slow
@pytest.mark.xdist_group("example")
@pytest.mark.parametrize("kind_of_host", [Server, Jatos])
def test_two_days_in_two_browsers_with_a_reload_between_tasks(display, tmp_path, kind_of_host):
    study = write_study(tmp_path, STUDY, first=FIRST.replace("blank = 0.1", "blank = 0.3"))
    with kind_of_host(tmp_path, study) as host:
        link = f"http://127.0.0.1:{host.port}{host.path('participant=ann')}"
        with WebRobot(display, tmp_path) as robot:
            robot.arrive(link)
            learn(robot)
            robot.until("bonus of £1.00")
            time.sleep(0.3)
            robot.driver.refresh()
            robot.measure(keys=["Return"])
            robot.on("Part 2 of 2", "space")
            learn(robot)
            robot.on("bonus of £1.00", "space")
            robot.until("Your completion code is FIRST")
            assert "Please come back between" in robot.words() and robot.errors() == []
        with WebRobot(display, tmp_path, "another") as robot:
            robot.open(link)
            robot.until("It is too early for your next session. Please come back between")
            make_it_due(host, study)
            robot.open(link)
            robot.measure()
            robot.check_keys("a", "b")
            answer(robot, 8)
            robot.on("It was about size.", "space")
            robot.until("Your completion code is SECOND")
        with notes():
            data = catwarp.read_data(host.collect())
    people = data.participants.sort_values("position")
    assert people[["participant", "condition", "session", "trials"]].to_numpy().tolist() == [
        ["P001-online", "learn", 1, 8],
        ["P001-online", "again", 1, 8],
        ["P001-online", "later", 2, 8],
    ]
    assert data.trials.correct.all() and catwarp.study_status(study).roster.state.tolist() == ["done"]


@pytest.mark.slow
@pytest.mark.xdist_group("example")
@pytest.mark.parametrize("kind_of_host", [Server, Jatos])
def test_tasks_run_on_and_the_same_browser_goes_on_when_it_is_time(robot, tmp_path, kind_of_host):
    text = STUDY.replace("least_days = 6", "least_days = 0")
    with kind_of_host(tmp_path, write_study(tmp_path, text, first=FIRST.replace("blank = 0.1", "blank = 0.3"))) as host:
        link = f"http://127.0.0.1:{host.port}{host.path('participant=ann')}"
        robot.arrive(link)
        for page in "Part 2 of 2", None:
            learn(robot)
            robot.on("bonus of", "space")
            if page:
                robot.on(page, "space")
        robot.until("Your completion code is FIRST")
        robot.open(link)
        robot.measure(keys=["Return"])
        wait_for(lambda: list(host.collect().rglob("*task3.json")))
        assert robot.errors() == []
