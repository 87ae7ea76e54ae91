"""Whether people can sit a design as it is worded. Models need none of this, so a design loads without it."""

import re
from collections.abc import Iterator
from typing import Any

from catwarp.design.design import Design
from catwarp.design.presentation.prompts import Prompts
from catwarp.errors import CatwarpError
from catwarp.files.settings import Settings
from catwarp.wording import joined

PLACEHOLDERS = {  # that are filled in, in each text that has any
    "instructions": ["keys"],
    "rest": ["keys"],
    "try_again": ["keys"],
    "key_for_category": ["key", "category"],
    "key_check": ["key", "category"],
    "other_key_check": ["key"],
    "attention_check": ["key"],
    "correct": ["category"],
    "wrong": ["category"],
    "only_wrong": ["category"],
    "too_slow": ["category"],
    "label": ["category"],
    "inferred_right": ["category"],
    "inferred_wrong": ["category"],
    "points": ["points", "total", "category"],
    "confidence": ["most"],
    "typicality": ["category", "most"],
    "inference": ["category", "most"],
    "sorting": ["most"],
    "recognition": ["old", "new"],
    "accuracy": ["accuracy"],
    "agree": ["yes", "no"],
    "stop": ["yes", "no"],
    "bonus": ["bonus"],
    "forms.at_least": ["min"],
    "forms.at_most": ["max"],
    "next_task": ["part", "parts"],
    "come_back": ["earliest", "latest"],
    "online.code": ["code"],
    "online.too_early": ["earliest", "latest"],
    "online.too_late": ["earliest", "latest"],
}


def check_prompts(design: Design) -> None:
    for name, text in texts_of(design):
        check_placeholders(name, text)
    if design.text.consent_ticks and not design.text.consent:
        raise CatwarpError("There are consent_ticks, but no consent text. Add that under [text].")
    _check_yes_key(design)
    for stage in design.schedule.stages:
        prompts = Prompts(design, stage)
        _check_typicality(prompts)
        if stage.phase.attention_checks and "{key}" not in prompts.text.attention_check:
            raise CatwarpError("The text attention_check must say which digit to press. Put {key} in it.")
        if stage.phase.gives_feedback and not design.timing_in(stage.phase).feedback:
            raise CatwarpError(
                f"In phase {stage.number}, feedback lasts 0 s, so nobody could read it. Give it a time, or for trials"
                ' without feedback, use kind = "test".'
            )


def texts_of(design: Design) -> Iterator[tuple[str, str]]:
    """Every text that a participant could read, with the name of its key."""
    yield from _texts_in(design.wording, "")
    for phase in design.phases:
        yield from _texts_in(phase.text, "")
        yield from _texts_in([instruction.text for instruction in phase.instructions], "instructions")
        yield from _texts_in([[each.text, each.options, each.ends] for each in phase.questions], "questions")


def _texts_in(content: Any, name: str) -> Iterator[tuple[str, str]]:
    if isinstance(content, str):
        yield name, content
    elif isinstance(content, dict | Settings):
        for key, inner in dict(content).items():
            yield from _texts_in(inner, f"{name}.{key}".removeprefix("."))
    else:
        for inner in content:
            yield from _texts_in(inner, name)


def check_placeholders(name: str, text: str) -> None:
    """Refuse a word in braces that nothing would fill in."""
    known = [f"{{{word}}}" for word in PLACEHOLDERS.get(name, [])]
    for placeholder in re.findall(r"\{\s*\w[\w .-]*\}", text):
        if placeholder not in known:
            allowed = f"That text can have {joined(known)}" if known else "Nothing is filled in there"
            raise CatwarpError(
                f"Participants would read {placeholder} as it stands, in {name}: {text[:60]!r}. {allowed}. Correct it,"
                " or use other brackets."
            )


def _check_yes_key(design: Design) -> None:
    """A lab's own text may name Y, where its language has another key for yes."""
    text = design.wording
    for name in "agree", "stop":
        if text.yes_key != "y" and not design.text.yes_key and "{yes}" not in getattr(text, name):
            raise CatwarpError(
                f"In this language the key for yes is {text.yes_key.upper()}, which your own text `{name}` may not say."
                " Write {yes} and {no} in it, or set yes_key."
            )


def _check_typicality(prompts: Prompts) -> None:
    if prompts.phase.asks != "typicality" or "{category}" not in prompts.text.typicality:
        return
    for index in prompts.stage.pool:
        item = prompts.design.all_items[index]
        if item.category is None:
            raise CatwarpError(
                f"Phase {prompts.stage.number} asks how typical {item.name} is of its category, but it has none. Give"
                " it one with frequency = 0, or word text.typicality without {category}."
            )
