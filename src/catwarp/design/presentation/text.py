"""Everything that participants read, apart from each phase's instructions."""

from typing import Annotated, Literal

from pydantic import Field

from catwarp.design.presentation.keys import key_label, key_name
from catwarp.design.study.online import OnlineText
from catwarp.files.settings import OneOrMore, Settings, added

SHORTEST_THANKS_SECONDS = 5
CHARACTERS_READ_IN_A_SECOND = 12


class ButtonLabels(Settings):
    next: str = "Continue"
    """Goes on to the next screen."""
    back: str = "Back"
    """Goes back to the last screen."""
    agree: str = "I agree"
    """Gives consent."""
    decline: str = "I do not agree"
    """Declines consent."""
    save_copy: str = "Save a copy"
    """Downloads the consent form."""
    stop: str = "Stop"
    """Stops the session."""
    finish: str = "Finish"
    """Leaves the last screen."""
    old: str = "Old"
    """An answer in recognition."""
    new: str = "New"
    """The other answer in recognition."""
    narrower: str = "Narrower"
    """Shrinks the picture of the card."""
    wider: str = "Wider"
    """Enlarges the picture of the card."""
    download: str = "Download my answers"
    """Saves the answers that could not be sent."""


class FormText(Settings):
    optional: str = "(optional)"
    """Follows a question that need not be answered."""
    several: str = "Choose all that apply."
    """Follows a multiple choice."""
    unanswered: str = "Please answer this question."
    """Shown at a required question that has no answer."""
    unticked: str = "Please tick each statement before you agree."
    """Shown if a statement of the consent form is not ticked."""
    whole_number: str = "Please type a whole number."
    """Shown if something else was typed."""
    number: str = "Please type a number."
    """The same, for a question that takes decimals."""
    at_least: str = "It must be at least {min}."
    """Follows that, if the question has a `min`."""
    at_most: str = "It must be at most {max}."
    """Follows that, if the question has a `max`."""
    how_to_choose: str = "Click, or use the up and down arrows and the space bar. Then press Enter."
    """The line under a choice in the lab."""
    how_to_tick: str = "Click each statement, or use the up and down arrows and the space bar."
    """The line under the consent form's statements in the lab."""
    how_to_type: str = "Type your answer, and press Enter."
    """The line under a question for a number in the lab."""


class PhaseText(Settings):
    """What a phase may word in its own way."""

    go_on: str = "Press the space bar to go on."
    """The line under each page of text."""
    key_for_category: str = "{key} for category {category}"
    """Each part of `{keys}` in instructions."""
    correct: str = "Correct"
    """The feedback after a right answer."""
    wrong: str = "Wrong. It was category {category}."
    """The feedback after a wrong answer."""
    rest: str = "Take a short rest."
    """The screen of a rest."""
    too_slow: str = added("Too slow")
    """The message after a missed deadline. Such a trial teaches only if this has `{category}`."""
    label: str = added("Category {category}")
    """The line under an item in observation, which teaches only if this has `{category}`."""
    confidence: str = added("How sure are you?\n1 = guessing, {most} = certain")
    """The question for a rating of confidence."""
    typicality: str = added("How typical is this of category {category}?\n1 = not at all, {most} = very typical")
    """The question for a rating of typicality."""
    recognition: str = added("Was this among those that you learned?\n{old} = old, {new} = new")
    """The question in a phase of recognition."""
    only_wrong: str = added("Wrong")
    """The feedback after a wrong answer, where that says only right or wrong."""
    points: str = added("Points: {points}\nTotal: {total}")
    """The feedback, where that gives points."""
    inference: str = added("Which of these belongs to category {category}?\nPress its number.")
    """The question in inference."""
    inferred_right: str = added("Correct. This one belongs to category {category}.")
    """The line under the item after a right answer in inference."""
    inferred_wrong: str = added("Wrong. It was this one that belongs to category {category}.")
    """The line under the item after a wrong answer in inference."""
    sorting: str = added("Which group does this go into?\nPress a number from 1 to {most}.")
    """The question in sorting."""
    accuracy: str = added("In the part that you have just done, {accuracy}% of your answers were right.")
    """The line that `show_accuracy` adds to a rest."""
    attention_check: str = added("This is a check of your attention.\nPlease press {key}.")
    """The screen of an attention check."""
    try_again: str = added("Not all of your answers were right. Please read the instructions again.")
    """Shown after a missed try at a comprehension check."""


class Text(PhaseText):
    font: str = "DejaVu Sans"
    """The font. Letters that it lacks come from another installed one. Online, a font that the participant's computer
    lacks is replaced."""
    direction: Literal["LTR", "RTL", "Arabic"] = "LTR"
    """With `RTL` or `Arabic`, a paragraph with Hebrew or Arabic runs from the right, even if it starts with a Latin
    letter."""
    consent: str = ""
    """A first screen, which must be agreed to. It may have Markdown's headings, lists, emphasis and links."""
    consent_ticks: Annotated[tuple[str, ...], OneOrMore, Field(max_length=30)] = added(())
    """Statements that must each be ticked before consent can be given."""
    ask_for_copy: str = added("The experimenter can give you a copy of this form.")
    """A line under the consent text in the lab."""
    yes_key: str = added("")
    """The key that agrees or stops, and that `{yes}` names. By default it suits the language, so it is Y in English."""
    no_key: str = added("")
    """The key that declines or goes on, and that `{no}` names. By default it is N."""
    agree: str = "Press Y to agree, or N to decline."
    """The line under the consent text."""
    key_check: str = "Press the key for category {category}: {key}"
    """Asks for each category's key before it is first used."""
    other_key_check: str = added("Press this key: {key}")
    """Asks likewise for the keys of a rating or of recognition."""
    strategy: str = ""
    """A closing question, whose answer is typed."""
    finish_typing: str = "Press Ctrl and Enter together when you have finished."
    """The line under the closing question."""
    finish_on_mac: str = added("On a Mac, press Command and Enter.")
    """A line that only a Mac adds, because macOS 15 can take Ctrl and Enter for a menu."""
    thanks: str = "Thank you. The experiment is over."
    """The last screen. It stays for a second for every 12 characters, and for at least 5."""
    next_task: str = added("Part {part} of {parts} comes next. Take a short rest first, if you like.")
    """Shown between two tasks of one session."""
    come_back: str = added(
        "Thank you. That is all for this session.\n\nPlease come back between {earliest} and {latest}."
    )
    """The last screen of a session that another follows."""
    debrief: str = added("")
    """A screen before the thanks, which waits until it is left. It may have Markdown, as consent may."""
    bonus: str = added("You have earned a bonus of {bonus}.")
    """A screen after the last phase, if there is a bonus."""
    screened_out: str = added("Sorry, not all of your answers were right, so the study ends here.")
    """Shown to someone whose session a comprehension check ends."""
    fetch_experimenter: str = added("Please fetch the experimenter.")
    """Shown in the lab if the data cannot be saved."""
    stop: str = added("Stop the session?\n\nPress Y to stop, or N to go on.")
    """The question after Escape."""
    category_names: dict[str, str] = added({})
    """What participants read in place of a category's name, as in `{ A = "Blicket" }`."""
    key_names: dict[str, str] = added({})
    """What participants read in place of a key's name, as in `{ a = "Ф" }`."""
    button_labels: ButtonLabels = added(ButtonLabels())
    """The words on buttons."""
    forms: FormText = added(FormText())
    """The hints in a questionnaire."""
    online: OnlineText = added(OnlineText())
    """The screens that only a browser has."""

    @property
    def yes_and_no(self) -> tuple[str, str]:
        return key_name(self.yes_key), key_name(self.no_key)

    def label_of_key(self, key: str) -> str:
        own = {key_name(name): label for name, label in self.key_names.items()}
        return own.get(key, key_label(key))

    def how_to_finish_typing(self, on_mac: bool) -> str:
        return f"{self.finish_typing}\n{self.finish_on_mac}" if on_mac else self.finish_typing

    @property
    def thanks_seconds(self) -> float:
        """How long the last screen stays: as long as it takes to read."""
        return max(SHORTEST_THANKS_SECONDS, len(self.thanks) / CHARACTERS_READ_IN_A_SECOND)
