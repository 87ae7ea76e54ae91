"""Small studies to plan. In a session, a simulated person learns two items in 16 trials."""

DESIGN = """
categories = ["A", "B"]
items = [{ levels = [1, 1], category = "A" }, { levels = [2, 2], category = "B" }]
dimensions = [{ name = "square_size", levels = 2 }, { name = "line_position", levels = 2 }]
stimuli = { square_size = [7, 3], line_position = [0.25, 0.75] }
phases = [
    { kind = "questionnaire", questions = [{ name = "span", text = "Span?", type = "number", min = 2, max = 9 }] },
    { kind = "training", blocks = 1, shuffles = 8 },
]
"""
TWO_GROUPS = """
conditions = [
    { name = "fast", design = "tiny.toml", keys = [["a", "b"], ["b", "a"]] },
    { name = "slow", design = "tiny.toml", keys = [["a", "b"], ["b", "a"]] },
]
"""
FACTORIAL = """
conditions = [
    { name = "fe", design = "tiny.toml", factors = { pace = "fast", load = "low" } },
    { name = "fh", design = "tiny.toml", factors = { pace = "fast", load = "high" } },
    { name = "se", design = "tiny.toml", factors = { pace = "slow", load = "low" } },
    { name = "sh", design = "tiny.toml", factors = { pace = "slow", load = "high" } },
]
"""
NUMBERS_AS_LEVELS = """
conditions = [
    { name = "two", design = "tiny.toml", factors = { load = "2" } },
    { name = "four", design = "tiny.toml", factors = { load = "4" } },
    { name = "eight", design = "tiny.toml", factors = { load = "8" } },
]
"""
MIXED = 'within = "load"\nmemory = "afresh"' + FACTORIAL


def tiny_study(folder, conditions=TWO_GROUPS, participants=8, design=DESIGN):
    (folder / "tiny.toml").write_text(design, "utf-8")
    (folder / "study.toml").write_text(f"seed = 1\nparticipants = {participants}\n{conditions}", "utf-8")
    return folder / "study.toml"
