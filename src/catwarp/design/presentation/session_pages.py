"""The screens that belong to no phase: consent, the question whether to stop, and the end."""

from collections.abc import Sequence

from catwarp.design.design import Design
from catwarp.design.presentation.documents import as_html
from catwarp.design.presentation.pages import NEXT, Button, Form, Page
from catwarp.design.presentation.questions import Question
from catwarp.design.presentation.text import Text
from catwarp.wording import fill

STRATEGY = "strategy"  # the name of the closing question


def plain_page(words: str, text: Text) -> Page:
    """A page that is left with the space bar. Its words must say so."""
    return Page(words, [NEXT], [Button(NEXT, text.button_labels.next)])


def consent_page(consent: str, ticks: Sequence[str], text: Text) -> Page:
    """Its first key agrees, and its second declines."""
    labels = text.button_labels
    return _yes_or_no(text.agree, labels.agree, labels.decline, text)._replace(document=as_html(consent), ticks=ticks)


def stop_page(text: Text) -> Page:
    """Its first key stops."""
    return _yes_or_no(text.stop, text.button_labels.stop, text.button_labels.next, text)


def _yes_or_no(question: str, yes_label: str, no_label: str, text: Text) -> Page:
    yes, no = text.yes_and_no
    question = fill(question, yes=text.label_of_key(yes), no=text.label_of_key(no))
    return Page(question, [yes, no], [Button(yes, yes_label), Button(no, no_label)])


def closing_question(text: Text) -> Form | None:
    if not text.strategy:
        return None
    return Form([Question(name=STRATEGY, text=text.strategy, type="text", required=False, identifying=True)])


def bonus_page(design: Design) -> Page | None:
    """It still has {bonus}, for the amount without its currency."""
    if design.bonus is None:
        return None
    text = design.wording
    return plain_page(f"{fill(text.bonus, bonus=design.bonus.currency + '{bonus}')}\n\n{text.go_on}", text)


def screened_out_page(text: Text) -> Page:
    return plain_page(f"{text.screened_out}\n\n{text.go_on}", text)


def next_task_page(part: int, parts: int, text: Text) -> Page | None:
    """What opens each of a session's tasks but the first."""
    words = fill(text.next_task, part=str(part), parts=str(parts))
    return plain_page(f"{words}\n\n{text.go_on}", text) if part > 1 else None


def come_back_page(text: Text) -> Page:
    """It still has {earliest} and {latest}. It waits, so that those can be noted."""
    return plain_page(f"{text.come_back}\n\n{text.go_on}", text)


def debrief_page(text: Text) -> Page | None:
    return plain_page(text.go_on, text)._replace(document=as_html(text.debrief)) if text.debrief else None


def thanks_page(text: Text) -> Page:
    return Page(text.thanks, [NEXT, "return"], [Button(NEXT, text.button_labels.finish)], seconds=text.thanks_seconds)
