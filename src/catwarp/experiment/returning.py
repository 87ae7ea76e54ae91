"""Who has come back to a booth for a later session, and whether they may sit it now."""

from collections.abc import Callable, Sequence

from catwarp.errors import CatwarpError
from catwarp.experiment.attempts import Attempt
from catwarp.experiment.standing import as_local_time

Ask = Callable[[str], str] | None
NEW = "new"  # in place of an ID


def returning_person(roster: Sequence[Attempt], participant: str | None, anyway: bool, ask: Ask) -> Attempt | None:
    """The person of this booth's roster who has come back. None if it is someone new."""
    awaited = [attempt for attempt in roster if attempt.standing.window]
    due = ", ".join(attempt.participant for attempt in awaited if attempt.state == "due")
    if participant is None and awaited and ask:
        question = f"Due back now: {due or 'nobody'}. Type the ID of whoever has come back, or `{NEW}` for someone new"
        participant = ask(question).strip()
    if participant is None and due:  # or someone who came back would begin again under another ID
        raise CatwarpError(f"Due back now: {due}. Add --participant with the ID, or --participant {NEW}.")
    if participant is None or participant.casefold() == NEW:
        return None
    attempt = _with_id(participant, roster)
    if attempt.state != "due" and not anyway:
        _confirm(attempt, ask)
    return attempt


def _with_id(participant: str, roster: Sequence[Attempt]) -> Attempt:
    booth = roster[0].slot.booth
    spellings = participant.casefold(), f"{participant}-{booth}".casefold()
    attempt = next((each for each in roster if each.participant.casefold() in spellings), None)
    if attempt is None or attempt.state == "planned":
        raise CatwarpError(
            f"Nobody has sat in the booth {booth} as {participant!r}. People come back to the booth that their ID"
            f" names, and `catwarp study status` lists them. For someone new, give `{NEW}`."
        )
    if attempt.state == "excluded":
        raise CatwarpError(
            f"{attempt.participant} has no further session, because they are excluded: {attempt.reason}."
        )
    if not attempt.standing.window:
        raise CatwarpError(f"{attempt.participant} has had all their sessions. Check the ID.")
    return attempt


def _confirm(attempt: Attempt, ask: Ask) -> None:
    timing = "too early" if attempt.state == "waiting" else "too late"
    problem = f"{attempt.participant} is {timing}. {when_to_return(attempt)}"
    question = f"{problem} Run it all the same, and note that in the record (yes or no)? "
    if not ask or ask(question).strip().casefold() not in ("y", "yes"):
        raise CatwarpError(f"{problem} To run it all the same, add --anyway. The record will say so.")


def when_to_return(attempt: Attempt) -> str:
    """A sentence for the assistant. It is empty unless the person is between two sessions."""
    _, _, task, window = attempt.standing
    if not (task and window):
        return ""
    opens, closes = map(as_local_time, window)
    return f"Session {task.session} of {attempt.participant} may begin from {opens} until {closes}."
