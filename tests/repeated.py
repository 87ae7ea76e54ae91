"""Studies in which a person sits several tasks."""

import time

from helpers import SHORT

PHASES = SHORT[SHORT.index("phases = [") :]
RETENTION = SHORT.replace(PHASES, 'phases = [{ kind = "test", blocks = 2 }]\n')

WITHIN = """
seed = 1
participants = 2
booths = ["north"]
within = "condition"
conditions = [{ name = "one", design = "short.toml" }, { name = "two", design = "short.toml" }]
"""

FOLLOW_UP = """
seed = 1
participants = 4
booths = ["north"]
within = "day"
conditions = [
    { name = "slow-1", design = "short.toml", factors = { pace = "slow", day = "first" } },
    { name = "slow-2", design = "retention.toml", factors = { pace = "slow", day = "later" }, session = 2 },
    { name = "fast-1", design = "short.toml", factors = { pace = "fast", day = "first" } },
    { name = "fast-2", design = "retention.toml", factors = { pace = "fast", day = "later" }, session = 2 },
]
sessions = { count = 2, least_days = 6, most_days = 8 }
"""


def write_study(folder, text, **designs):
    for name, design in ({"short": SHORT, "retention": RETENTION} | designs).items():
        (folder / f"{name}.toml").write_text(design, "utf-8")
    (folder / "study.toml").write_text(text, "utf-8")
    return folder / "study.toml"


def in_turn(*designs, top=""):
    """A study of one person, who sits these designs in this order."""
    conditions = ", ".join(f'{{ name = "t{n}", design = "{design}" }}' for n, design in enumerate(designs, start=1))
    return (
        f'seed = 1\nparticipants = 1\nbooths = ["north"]\nwithin = "condition"\norder = "as listed"\n{top}\n'
        f"conditions = [{conditions}]\n"
    )


BONUS = 'bonus = { most = 1.0, currency = "£" }\n'
FIRST = SHORT + BONUS + 'text = { consent = "May we?", debrief = "It was about size." }\n'
TWO_DAYS = """
seed = 1
participants = 1
booths = ["north"]
within = "condition"
order = "as listed"
conditions = [
    { name = "learn", design = "first.toml" },
    { name = "again", design = "first.toml" },
    { name = "later", design = "retention.toml", session = 2 },
]
exclude.missed_criterion = true

[sessions]
count = 2
least_days = 6
most_days = 8
"""
LEARN, AGAIN = (f'{{ name = "{name}", design = "first.toml" }},\n    ' for name in ("learn", "again"))
OTHER_TASKS = [  # in a cell that keeps its name
    TWO_DAYS.replace(LEARN + AGAIN, AGAIN + LEARN),
    TWO_DAYS.replace(AGAIN, AGAIN.replace(" }", ", session = 2 }")),
]
ONLINE = '\n[online]\ncompletion_code = "FIRST"\nlater_completion_codes = "SECOND"\n'


def let_days_pass(days, monkeypatch):
    """From now, whatever the last call said."""
    monkeypatch.setattr(time, "time", lambda: time.time_ns() / 1e9 + days * 86_400)
