"""What a browser sends. None of it is trusted, so every field has a type and a limit.

A session is a list of entries, numbered from 1. The numbers let a browser send an entry again without harm.
"""

from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, TypeAdapter

from catwarp.design.presentation.questions import MAX_CHARACTERS, MAX_OPTIONS
from catwarp.design.randomness import MAX_SEED
from catwarp.design.study.conditions import MAX_TASKS
from catwarp.files.disk import checksum
from catwarp.files.settings import added

Count = Annotated[int, Field(ge=0, le=10**9)]
Total = Annotated[int, Field(ge=-(10**9), le=10**9)]
Seconds = Annotated[float, Field(ge=0, le=1e9)]
Moment = Annotated[str, Field(pattern=r"^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9:]{8}Z$")]  # on the participant's clock
Key = Annotated[str, Field(max_length=20)]
Token = Annotated[str, Field(pattern="^[0-9a-f]{32}$")]  # a secret that the browser makes up for each session


def _printable(text: str) -> str:
    if not text.isprintable():
        raise ValueError("it has a control character")
    return text


LinkText = Annotated[str, Field(min_length=1, max_length=100), AfterValidator(_printable)]


class Message(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Arrival(Message):
    """Who has come, according to their link."""

    token: Token
    id: LinkText
    details: dict[Literal["STUDY_ID", "SESSION_ID"], LinkText] = {}
    practice: Annotated[str, Field(max_length=100)] | None = None  # the key in a practice link

    @property
    def secret(self) -> str:
        return secret_of(self.token)


def secret_of(token: str) -> str:
    """The checksum that is stored for a token, so that a copy of the data folder lets nobody write to a session."""
    return checksum(token.encode())


class AssignedPlace(Message):
    cell: Annotated[str, Field(max_length=1000)]
    seed: Annotated[int, Field(ge=0, le=MAX_SEED)]  # of the person's first task
    version: Annotated[str, Field(max_length=20)]  # of the cell's designs
    position: Annotated[int, Field(ge=1, le=MAX_TASKS)] = added(1)  # of this task among the person's


class Joining(Message):
    arrival: Arrival
    is_resuming: bool = False
    revision: Annotated[str, Field(max_length=20)] = ""  # of the study, when its consent was shown
    previous: AssignedPlace | None = None  # the task before. Only a practice run, which has no ID, is taken at its word


class MeasuredScreen(Message):
    pixels: tuple[Count, Count]
    width_cm: Annotated[float, Field(gt=0, le=1e5)]
    refresh_hz: Annotated[float, Field(ge=0, le=1e5)]
    card_was_adjusted: bool


class BaseEntry(Message):
    n: Annotated[int, Field(ge=1)]
    at: Moment
    bookmark: Annotated[tuple[Total, ...], Field(max_length=30)]  # where the client's protocol stands. Only it reads it
    untrusted_events: Count = 0  # in this run so far


class RunEntry(BaseEntry):
    kind: Literal["run"]
    consented: Moment
    version: Annotated[str, Field(pattern=r"^[0-9][0-9A-Za-z.+]{0,39}$")]  # of catwarp
    screen: MeasuredScreen
    agent: Annotated[str, Field(max_length=400)]
    pixel_ratio: Annotated[float, Field(gt=0, le=100)]
    full_screen: bool
    webdriver: bool


class PressEntry(BaseEntry):
    kind: Literal["press"]
    trial: Count
    item: Count
    feedback: Annotated[int, Field(ge=-1, le=100)]  # the category that the client means to show
    key: Key | None
    rt: Seconds | None
    onset: Seconds
    feedback_before: Seconds | None
    blank_before: Seconds
    fixation_before: Seconds | None
    dropped_frames: Count
    interrupted: Literal[0, 1]
    clicked: Literal[0, 1] = 0


class ConfidenceEntry(BaseEntry):
    kind: Literal["confidence"]
    trial: Count
    key: Key
    rt: Seconds


class DurationsEntry(BaseEntry):
    kind: Literal["durations"]
    trial: Count
    stimulus_duration: Seconds
    feedback_delay: Seconds


class InterruptionEntry(BaseEntry):
    kind: Literal["interruption"]
    cause: Literal["hidden", "focus", "full screen", "escape", "size"]


class ScreenEntry(BaseEntry):
    kind: Literal["screen"]
    screen: MeasuredScreen


class TextEntry(BaseEntry):
    kind: Literal["text"]
    text: Annotated[str, Field(max_length=MAX_CHARACTERS)]
    pastes: Count  # in this run so far


class AnswerEntry(BaseEntry):
    """What is entered for one question of the questionnaire that is due."""

    kind: Literal["answer"]
    name: Annotated[str, Field(max_length=40)]
    entered: Annotated[str, Field(max_length=MAX_CHARACTERS)] | Annotated[list[Count], Field(max_length=MAX_OPTIONS)]
    pastes: Count  # in this run so far


class FormEntry(BaseEntry):
    """The questionnaire is handed in."""

    kind: Literal["form"]
    stage: Count


class AttentionEntry(BaseEntry):
    kind: Literal["attention"]
    key: Key


class EndEntry(BaseEntry):
    kind: Literal["end"]
    status: Literal["finished", "quit"]  # someone whom a comprehension check stops has finished too


Entry = Annotated[
    RunEntry
    | PressEntry
    | ConfidenceEntry
    | DurationsEntry
    | InterruptionEntry
    | ScreenEntry
    | TextEntry
    | AnswerEntry
    | FormEntry
    | AttentionEntry
    | EndEntry,
    Field(discriminator="kind"),
]
ENTRY: TypeAdapter[Entry] = TypeAdapter(Entry)


class EntryBatch(Message):
    entries: list[Entry]


class Parcel(EntryBatch):
    """Entries that say whose they are. JATOS stores these, and a participant's download is one."""

    catwarp: Literal["entries"]
    format: Literal[1]
    host: Literal["catwarp", "JATOS"]
    arrival: Arrival
    place: AssignedPlace
    page_loaded: int  # in milliseconds, on the participant's clock
