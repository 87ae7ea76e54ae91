"""Everything that participants read, apart from each phase's instructions."""

from typing import Literal

from catwarp.design.online import OnlineText
from catwarp.plumbing.settings import Settings, added


class PhaseText(Settings):
    """What a phase may word in its own way."""

    go_on: str = "Press the space bar to go on."
    key_for_category: str = "{key} for category {category}"
    correct: str = "Correct"
    wrong: str = "Wrong. It was category {category}."
    rest: str = "Take a short rest."
    too_slow: str = added("Too slow")
    label: str = added("Category {category}")
    confidence: str = added("How sure are you?\n1 = guessing, {most} = certain")
    typicality: str = added("How typical is this of category {category}?\n1 = not at all, {most} = very typical")
    recognition: str = added("Was this among those that you learned?\n{old} = old, {new} = new")


class Text(PhaseText):
    font: str = "DejaVu Sans"
    direction: Literal["LTR", "RTL", "Arabic"] = "LTR"
    consent: str = ""
    agree: str = "Press Y to agree, or N to decline."
    key_check: str = "Press the key for category {category}: {key}"
    strategy: str = ""
    finish_typing: str = "Press Ctrl and Enter together when you have finished."
    thanks: str = "Thank you. The experiment is over."
    stop: str = added("Stop the session?\n\nPress Y to stop, or N to go on.")
    category_names: dict[str, str] = added({})  # what participants read in place of a category's own name
    key_names: dict[str, str] = added({})  # the same for keys
    online: OnlineText = added(OnlineText())
