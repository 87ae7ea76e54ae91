"""What only a study in a browser needs: a design's [text.online], and a study's [online]. See docs/guides/online.md."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, NamedTuple
from urllib.parse import parse_qs, urlsplit

from pydantic import AfterValidator, Field

from catwarp.files.settings import OneOrMore, Settings, added

ONLINE_BOOTH = "online"
# A real submission's SESSION_ID has 24 hexadecimal digits, as the study's ID does. A preview's is like 035orbpf1pk3.
PROLIFIC_PREVIEW = {"STUDY_ID": "^[0-9a-f]{24}$", "SESSION_ID": "^0[0-9a-z]{8,14}$"}


def is_prolific_preview(details: Mapping[Any, str]) -> bool:
    """Whether a link's parameters, other than the ID, are those of a researcher's preview on Prolific."""
    return all(re.match(pattern, details.get(name, "")) for name, pattern in PROLIFIC_PREVIEW.items())


class OnlineText(Settings):
    consent: str = (
        "This study records your key presses and their timing, anything that you type, and details of your browser"
        " and screen. You may stop at any time by closing this page."
    )
    """The consent text of practice runs and robots, if you have given none of your own."""
    declined: str = "You have chosen not to take part, and nothing was recorded. You may close this page."
    """Shown after someone has declined."""
    no_id: str = "This link does not say who you are. Please go back, and use the link that you were given."
    """Turns away someone whose link has no ID."""
    not_open: str = added("This study is not open to participants yet. Please tell the researcher.")
    """Turns people away while the study has no consent text of its own."""
    not_loaded: str = added("The study could not be loaded. Please check your connection, and open your link again.")
    """Shown if JATOS fails to start the study."""
    no_keyboard: str = "This study needs a computer with a keyboard.\n\nIf this device has one, press the space bar."
    """Shown on a touch screen."""
    no_storage: str = "This browser cannot keep your progress. Please allow it to store site data, or use another."
    """Turns away someone whose browser cannot store their answers."""
    full_screen: str = "This study uses the whole screen.\n\nPress the space bar to go on."
    """Shown before full screen begins."""
    card: str = (
        "Hold a bank card, or any card of that size, against the screen.\nMake the picture exactly as wide, and"
        " then press Enter.\nUp and down arrows: large steps. Left and right: small steps."
    )
    """Shown with the picture of the card."""
    too_small: str = (
        "Sorry, this screen is too small or too coarse for the study.\n\nIf you have zoomed in, or the picture did not"
        " match your card, put that right and press the space bar."
    )
    """Shown if the stimuli do not fit the screen."""
    full: str = "Sorry, this study has no free place at the moment. Please try again later, or tell the researcher."
    """Turns people away while all places are taken."""
    other_browser: str = (
        "This study was begun under your ID in another browser. If you have not finished it, please go on there, or"
        " contact the researcher."
    )
    """Turns away someone who began in another browser."""
    too_early: str = added("It is too early for your next session. Please come back between {earliest} and {latest}.")
    """Turns away someone who comes back before the study's `least_days` are over."""
    too_late: str = added("Sorry, the time for your next session ended on {latest}. Please tell the researcher.")
    """Turns away someone who comes back after its `most_days`."""
    other_tab: str = "This study has been opened in another tab.\n\nGo on there, or press the space bar to go on here."
    """Shown in a tab whose session a newer one has taken."""
    waiting: str = "One moment, please.\n\nIf this takes long, check your internet connection."
    """Shown while the host is slow at the start."""
    paused: str = "The study is paused.\n\nPress the space bar to go on."
    """Shown after someone has left the page or full screen."""
    stopped: str = "You have stopped. If you change your mind, open your link again in this browser."
    """Shown after someone has stopped with Escape."""
    saving: str = "Your answers are being saved. Please keep this page open."
    """Shown while the last answers are sent."""
    returning: str = "Please keep this page open. It will take you on in a moment, or press the space bar to go now."
    """Shown under the thanks, before the completion link."""
    not_saved: str = (
        "Your answers have not been saved yet, and we are still trying. Please check your internet connection, and"
        " keep this page open.\n\nIf you must leave, press D to download your answers, and send the file to the"
        " researcher."
    )
    """Shown if saving takes long."""
    trouble: str = (
        "Sorry, the study cannot go on.\n\nPlease press D to download your answers, and send the file to the"
        " researcher."
    )
    """Shown if the host refuses the answers."""
    practice: str = "This is a practice run. It takes no place in the study, and is never analysed."
    """Shown above the consent text of a practice run."""
    title: str = added("Study")
    """The title of the browser's tab."""
    loading: str = added("Loading… If this stays, reload the page, or try a newer browser.")
    """Shown until the study has started."""
    kept: str = added("Your answers so far have been kept.")
    """Shown after a reload."""
    saved: str = added("Your answers have been saved.")
    """Shown above the thanks."""
    code: str = added("Your completion code is {code}")
    """Shown under the thanks, if there is a code."""


class Exit(NamedTuple):
    """How someone returns to the recruitment site."""

    link: str = ""
    code: str = ""

    @classmethod
    def by(cls, link: str, code: str = "") -> "Exit":
        return cls(link, code or parse_qs(urlsplit(link).query).get("cc", [""])[0])  # as Prolific's links have it


def _link(link: str) -> str:
    link = link.strip()
    parts = urlsplit(link)
    if link and (parts.scheme not in ("http", "https") or not parts.netloc or re.search(r"\s", link)):
        raise ValueError(f"{link[:80]!r} is not a link. Paste the whole of it, starting with https://")
    if unfilled := re.search(r"=XXXX+(?=&|$)|%[A-Z_]{5,}%|\{(?!id\})[^{}]*\}", link):
        raise ValueError(f"The link has {unfilled[0]}, which nothing would fill in. For the person's ID, write {{id}}.")
    return link


def _parameter(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9_.-]{1,40}", name) or name.lower() == "practice":
        raise ValueError(f"{name[:60]!r} cannot be the ID's parameter. Give only its name, such as PROLIFIC_PID.")
    return name


class OnlineSettings(Settings):
    id_parameter: Annotated[str, AfterValidator(_parameter)] = "participant"
    """The name under which the link carries the ID. `participant` always works too."""
    completion_link: Annotated[str, AfterValidator(_link)] = ""
    """Where people go when they finish. `{id}` stands for their ID."""
    completion_code: Annotated[str, Field(max_length=100)] = added("")
    """The code that they see then, which may have `{id}` too. By default it is the one in Prolific's link."""
    later_completion_links: Annotated[tuple[Annotated[str, AfterValidator(_link)], ...], OneOrMore] = added(())
    """Where people go when they finish the second session, the third, and so on. By default they go where they did
    after the first."""
    later_completion_codes: Annotated[tuple[Annotated[str, Field(max_length=100)], ...], OneOrMore] = added(())
    """The codes that they see then. By default each is the one in Prolific's link."""
    failed_comprehension_link: Annotated[str, AfterValidator(_link)] = added("")
    """Where people go instead if they failed a comprehension check. Without it, those whom the check stopped get no
    link and no code."""
    failed_attention_link: Annotated[str, AfterValidator(_link)] = added("")
    """Where people go instead if the rule `failed_attention_checks` excludes them."""
    declined_link: Annotated[str, AfterValidator(_link)] = ""
    """Where people go when they decline. `{id}` stands for their ID."""
    consent: str = ""
    """It replaces the designs' own consent text. With neither, only practice runs and robots are let in."""
    consent_ticks: Annotated[tuple[str, ...], OneOrMore, Field(max_length=30)] = added(())
    """They replace the designs' own statements to tick."""
    preview_ids: Annotated[tuple[str, ...], OneOrMore] = added(())
    """Your own recruitment IDs, which start practice runs. Anyone who has your link can read this list."""
    idle_minutes: Annotated[float, Field(gt=0, le=10_000)] = 30.0
    """How long a silent session keeps its place."""
    arrivals_per_address: Annotated[int, Field(ge=1, le=100_000)] = 250
    """How many people may begin in an hour from one internet address. The default allows for a lecture hall. If people
    work at home, 10 is safer."""

    def _finished(self, session: int) -> Exit:
        links, codes = self.later_completion_links, self.later_completion_codes
        if session == 1 or not (links or codes):
            return Exit.by(self.completion_link, self.completion_code)
        return Exit.by(links[session - 2] if links else self.completion_link, codes[session - 2] if codes else "")

    def exits(self, session: int) -> dict[str, Exit]:
        """The ways out, by how a session ended. Someone who failed a check that has none here takes the usual one."""
        failed = {
            "failed comprehension": self.failed_comprehension_link,
            "failed attention": self.failed_attention_link,
        }
        return {
            "finished": self._finished(session),
            "screened out": Exit.by(self.failed_comprehension_link),
            **{ending: Exit.by(link) for ending, link in failed.items() if link},
        }
