"""Studies in which a person sits several tasks."""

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
