"""A study with consent, questions, checks, points and a bonus, and scripted people who sit it."""

import json
from contextlib import nullcontext

from helpers import Scripted, knows

from catwarp.data.session_record import StudyRecord
from catwarp.design.study.study_file import load_study
from catwarp.experiment.attempts import attempts
from catwarp.experiment.running import conduct

ITEMS = "item,category,size,place\nsmall,A,1,1\nlow,A,1,2\nlarge,B,2,1\nhigh,B,2,2\n"
DESIGN = """
items = "items.csv"
dimensions = [
    { name = "size", feature = "square_size", levels = 2 },
    { name = "place", feature = "line_position", levels = 2 },
]
stimuli = { square_size = [7, 3], line_position = [0.25, 0.75] }
bonus = { most = 1.5, currency = "£", per_point = 0.05 }

[text]
consent = "# Welcome\\n\\nWrite to [the lab](mailto:lab@example.org). <script>alert(1)</script>"
consent_ticks = ["I am an adult."]
strategy = "How did you do it?"
debrief = "The rule was **size**."

[[phases]]
kind = "questionnaire"
instructions = ["Press {keys}.", { text = "Like these.", examples = ["small", "large"] }]
questions = [
    { name = "groups", text = "How many categories are there?", type = "number", correct = "2" },
    { name = "task", text = "What do you do?", options = ["Sort", "Count"], correct = "Sort" },
]

[[phases]]
kind = "training"
blocks = 4
points = { right = 2, wrong = -1 }
attention_checks = 2

[[phases]]
kind = "questionnaire"
questions = [
    { name = "age", text = "How old are you?", type = "number", min = 18, max = 120 },
    { name = "hand", text = "Which hand do you write with?", options = ["left", "right", "=both"] },
    { name = "devices", text = "Yours?", options = ["phone", "laptop; old", "none"], type = "multiple choice" },
    { name = "test_rt", text = "How quick were you?", type = "rating", scale = 5, ends = ["slow", "quick"] },
    { name = "remarks", text = "Anything else?", type = "text", required = false },
]
"""
STUDY = """
seed = 1
participants = 4
booths = ["north"]
conditions = [{ name = "one", design = "forms.toml" }, { name = "two", design = "forms.toml" }]
online.completion_link = "https://example.org/done?cc=SECRETCODE"
"""
PASS = {"groups": "2", "task": [0]}
MISS = {"groups": "7391", "task": [1]}
ABOUT = {"age": "117", "hand": [2], "devices": [0, 1], "test_rt": [3], "remarks": "=I am <b>Zebedee</b>\nof Quux"}


class Person(Scripted):
    """Answers every trial rightly, unless `choose` says otherwise, and fails the first `slips` attention checks."""

    def __init__(self, design, forms=(PASS, ABOUT), slips=0, choose=None, **options):
        super().__init__(choose or knows(design), forms=forms, **options)
        self.slips = slips

    def turn(self, page):
        if "your attention" in page.text and self.slips:
            self.slips -= 1
            return "a"
        return super().turn(page)


class Lab:
    def __init__(self, folder, design=DESIGN, rules=""):
        (folder / "items.csv").write_text(ITEMS)
        self.design, self.study, self.data = folder / "forms.toml", folder / "study.toml", folder / "data"
        self.design.write_text(design, "utf-8")
        self.study.write_text(STUDY + rules)

    def sit(self, *forms, **options):
        """Seats the roster's next person, as a robot. Returns their table."""
        study = load_study(self.study)
        attempt = next(each for each in attempts(study, "north", self.data) if each.state == "planned")
        cell = attempt.slot.cell
        screen = nullcontext(Person(cell.tasks[0].design, forms or (PASS, ABOUT), **options))
        record = StudyRecord.of(study, self.study.name, attempt.slot)
        who = attempt.participant, self.data / "north", lambda _: screen, "robot"
        return conduct(cell.tasks[0].design, *who, condition=cell.tasks[0].condition, study=record).path


def edit_record(table, **fields):
    path = table.with_suffix(".json")
    path.write_text(json.dumps(json.loads(path.read_text("utf-8")) | fields))
