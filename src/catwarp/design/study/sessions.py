"""A study's [sessions]: how often each person comes, and when they may come back."""

from typing import Annotated, Literal, NamedTuple, Self

from pydantic import Field, model_validator

from catwarp.design.study.conditions import MAX_TASKS
from catwarp.files.settings import OneOrMore, Settings

DAY = 86_400  # seconds
Days = Annotated[tuple[Annotated[float, Field(ge=0, le=3660)], ...], OneOrMore]
IfMissed = Literal["exclude", "keep"]
Timing = Literal["too early", "due", "too late"]


class Window(NamedTuple):
    """When a session may begin, in seconds since 1970."""

    opens: float
    closes: float

    def timing(self, moment: float) -> Timing:
        return "too early" if moment < self.opens else "due" if moment <= self.closes else "too late"


class Sessions(Settings):
    count: Annotated[int, Field(ge=1, le=MAX_TASKS)] = 1
    """How many times each person comes."""
    least_days: Days = (0.0,)
    """The shortest gap from the last trial of one session to the start of the next, in days of 24 hours. So 0.5 is
    twelve hours. Give one number for all gaps, or a list with one for each."""
    most_days: Days = ()
    """The longest gap, likewise. A study with several sessions needs it."""
    if_missed: IfMissed = "exclude"
    """What becomes of someone who finishes the first session, but not all the others. They are excluded and replaced,
    or else kept with the tasks that they finished."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.count == 1:
            if self.most_days or any(self.least_days) or self.if_missed != "exclude":
                raise ValueError("There is only one session. Say how many there are, as in count = 2.")
            return self
        if not self.most_days:
            raise ValueError("most_days is missing. Add it, so that catwarp can tell when someone is overdue.")
        for key in "least_days", "most_days":
            if len(getattr(self, key)) not in (1, self.count - 1):
                raise ValueError(f"{self.count} sessions need one number in {key}, or one for each gap between them.")
        for session in range(2, self.count + 1):
            least, most = self.days_before(session)
            if least >= most:
                raise ValueError(
                    f"Nobody could come after at least {least:g} and at most {most:g} days. Leave some room, as from"
                    f" {max(0, most - 0.5):g} to {most + 0.5:g}."
                )
        return self

    def days_before(self, session: int) -> tuple[float, float]:
        """The least and the most days from the session before this one."""
        least, most = (days[session - 2] if len(days) > 1 else days[0] for days in (self.least_days, self.most_days))
        return least, most

    def window(self, session: int, last_trial: float) -> Window:
        least, most = self.days_before(session)
        return Window(last_trial + least * DAY, last_trial + most * DAY)

    def keeps_without(self, session: int) -> bool:
        """Whether someone counts who gets as far as this session, but does not finish it."""
        return session > 1 and self.if_missed == "keep"
