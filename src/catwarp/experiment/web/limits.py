"""What the server allows a stranger. docs/reference/sessions.md states these numbers."""

import time

from catwarp.design.design import Design

MAX_REQUEST_BYTES = 128_000
REQUEST_SECONDS = 30  # for a request's body to arrive
MAX_CONNECTIONS = 2000
SESSIONS_FOR_EACH_PLACE = 10  # counting those that were given up or excluded
MIN_SESSIONS = 2000  # however few the places, so that one address cannot soon use them up
MAX_RUNS = 200  # of one session
MAX_INTERRUPTIONS = 100  # in the record of one run. Its log has them all
MAX_PRACTICE_RUNS = 200
STATUSES = {  # of HTTP, for each reason to refuse
    "malformed": 400,
    "unknown session": 403,
    "wrong practice link": 403,
    "no consent": 403,
    "not found": 404,
    "too slow": 408,
    "other browser": 409,
    "too early": 409,
    "too late": 409,
    "full": 409,
    "conflict": 409,
    "revised": 409,
    "too large": 413,
    "too much": 413,
    "impossible": 422,
    "too often": 429,
    "cannot save": 503,
}


class Refused(Exception):
    """The server turns a request down. Its argument is one of the reasons in STATUSES."""

    def __init__(self, reason: str, **details: float) -> None:
        super().__init__(reason)
        self.details = details  # for the browser


def largest_log(design: Design) -> int:
    """The most bytes that a session's log may have.

    A trial with a rating takes under 800, and the rest is for the design, reloads and a typed answer. Each
    questionnaire adds room for its drafts, and for the longest answers on every try.
    """
    forms = sum(300_000 + 16_000 * len(phase.questions) * phase.tries for phase in design.phases if phase.questions)
    items = 200 * len(design.items) * (len(design.dimensions) + 1)
    return 1_000_000 + forms + items + 1000 * design.schedule.max_trials


def room_for(design: Design) -> int:
    """The bytes that a session's three files can take, with a draft of one of them."""
    return 3 * largest_log(design)


class RateLimit:
    """Limits requests: each caller may make `burst` at once, and earns them back at a steady rate."""

    def __init__(self, burst: int, per_second: float) -> None:
        self.burst = burst
        self.per_second = per_second
        self._recovered_at: dict[str, float] = {}  # when each caller will have its whole burst again

    def check(self, caller: str) -> None:
        if not self.allows(caller):
            raise Refused("too often")

    def allows(self, caller: str) -> bool:
        now = time.monotonic()
        recovered_at = max(now, self._recovered_at.get(caller, now))
        if (recovered_at - now) * self.per_second > self.burst - 1:
            return False
        self._recovered_at[caller] = recovered_at + 1 / self.per_second
        return True

    def forget_the_recovered(self) -> None:
        now = time.monotonic()
        self._recovered_at = {caller: at for caller, at in self._recovered_at.copy().items() if at > now}
