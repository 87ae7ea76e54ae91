"""Running a study: who is next, who is replaced, and how full each cell is."""

import re
import secrets
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from catwarp.data.dataset import typed_sources
from catwarp.data.exclusions import Exclusions, excluded_by_hand, exclusion_note
from catwarp.data.records import read_record
from catwarp.data.sources import Reader
from catwarp.design.catalogue import TEMPLATES
from catwarp.design.study_file import Slot, Study, load_study
from catwarp.errors import CatwarpError, CatwarpWarning
from catwarp.experiment import machine
from catwarp.experiment.lab.calibration import calibrated_screen
from catwarp.experiment.running import OpenScreen, SessionResult, conduct
from catwarp.experiment.session import now
from catwarp.experiment.session_files import sole_writer
from catwarp.plumbing.files import PathLike, writable_folder, write_new
from catwarp.plumbing.output import held

Ask = Callable[[str], str] | None


class Attempt(NamedTuple):
    """One participant in a slot."""

    slot: Slot
    number: int
    table: Path
    state: str  # done, excluded, unfinished or planned
    reason: str = ""

    @property
    def participant(self) -> str:
        return self.slot.participant(self.number)


@dataclass(frozen=True)
class StudyStatus:
    cells: pd.DataFrame  # counts for each cell
    roster: pd.DataFrame  # a row for each participant, past or planned


def new_study(path: PathLike) -> Path:
    """Write a commented study file, with a fresh seed."""
    template = (TEMPLATES / "study.toml").read_text("utf-8")
    return write_new(path, template.replace("seed = 1 ", f"seed = {secrets.randbelow(10**6)} "))


def attempts(study: Study, booth: str, data: Path) -> Iterator[Attempt]:
    """The booth's roster as the files under `data` fill it. Each slot ends with one who is not excluded."""
    found = {path.name.partition(".")[0]: path.parent for path in sorted(data.rglob(f"participant-P*-{booth}*"))}
    for slot in study.roster(booth):
        for number in count():
            stem = f"participant-{slot.participant(number)}"
            table = found.get(stem, data / booth) / f"{stem}.csv"
            attempt = Attempt(slot, number, table, *_state(study, table))
            yield attempt
            if attempt.state != "excluded":
                break


def _state(study: Study, table: Path) -> tuple[str, str]:
    if reason := excluded_by_hand(table):
        return "excluded", reason
    record = read_record(table)
    if record is None:
        return ("unfinished", "its JSON record is missing") if table.exists() else ("planned", "")
    if record["status"] == "declined":
        return "excluded", "declined consent"
    if not record.get("complete"):
        return "unfinished", record["status"]
    (source,) = Reader(None).read(table, named=True)
    _, copies = typed_sources([source], {source.design.name: source.design})
    reasons = [Exclusions(study).reason(found[0][0], [source]) for found in copies.values()]
    return ("excluded", reasons[0]) if any(reasons) else ("done", "")


def study_status(study: PathLike, *, data: PathLike | None = None) -> StudyStatus:
    """How far the study has come, by the sessions in its data folder or in `data`."""
    plan = load_study(study)
    if data is not None and not Path(data).is_dir():
        raise CatwarpError(f"There is no folder {data}. Check the name.")
    rows = [
        (each.participant, booth, each.slot.cell.name, each.state, each.reason)
        for booth in plan.booths
        for each in attempts(plan, booth, Path(data or plan.folder / plan.data))
    ]
    roster = pd.DataFrame(rows, columns=["participant", "booth", "cell", "state", "reason"])
    counts = pd.crosstab(roster["cell"], roster["state"]).rename_axis(columns=None)
    counts = counts.reindex(columns=["done", "unfinished", "planned", "excluded"], fill_value=0)
    return StudyStatus(counts.assign(wanted=plan.participants // len(plan.cells)).reset_index(), roster)


def exclude_participant(study: PathLike, participant: str, reason: str) -> Path:
    """Put a note beside the session, which keeps it out of analyses and frees its slot."""
    plan = load_study(study)
    if not reason.strip():
        raise CatwarpError("The reason is empty. Say why, for the report.")
    started = _memory(plan).get("started", [])
    for booth in plan.booths:
        for each in attempts(plan, booth, plan.folder / plan.data):
            has_begun = each.state != "planned" or each.participant in started
            if has_begun and each.participant.casefold() == participant.casefold():
                return _exclude(each, reason)
    raise CatwarpError(f"{plan.name} has no session of {participant!r} here. See `catwarp study status --roster`.")


def _exclude(attempt: Attempt, reason: str) -> Path:
    writable_folder(attempt.table.parent)
    with sole_writer(attempt.table):
        return write_new(exclusion_note(attempt.table), reason.strip() + "\n")


def run_next(
    study: PathLike,
    *,
    booth: str | None = None,
    resume: bool = False,
    abandon: bool = False,
    screen_width_cm: float | None = None,
    practice: bool = False,
    robot: bool = False,
    ask: Ask = None,
) -> SessionResult:
    """Run this booth's next participant. `ask`, such as `input`, settles what the arguments leave open."""
    plan, screen = load_study(study), calibrated_screen(screen_width_cm)
    if resume + abandon + practice > 1:
        raise CatwarpError("Give only one of --resume, --abandon and --practice.")
    if practice:
        name, folder = re.sub(r"\D", "", now()[:19]), plan.folder / plan.data / "practice"
        return conduct(plan.cells[0].design, f"practice-{name}", folder, screen, None, False, {"source": "practice"})
    booth = _this_booth(plan, booth, ask)
    lock = plan.folder / plan.data / booth / ".booth.lock"
    running = f"A session is still running in the booth {booth}. Let it finish, or stop it with Escape in its window."
    if lock.exists():  # or a running session would be taken for an interrupted one
        with held(lock, running):
            pass
    attempt, resume = choose_next(plan, booth, resume, abandon, ask)
    writable_folder(lock.parent)
    with held(lock, running):
        return seat(plan, Path(study).name, attempt, screen, "robot" if robot else "human", resume)


def _memory(plan: Study) -> dict[str, Any]:
    return dict(machine.recall("studies").get(f"{plan.name} {plan.seed}", {}))


def _remember(plan: Study, **fields: Any) -> None:
    studies = machine.recall("studies") | {f"{plan.name} {plan.seed}": _memory(plan) | fields}
    try:
        machine.remember("studies", studies)
    except CatwarpError as error:  # no reason to send a participant away
        consequence = "Until then, it forgets its booth, and cannot notice if sessions are moved away."
        warnings.warn(f"{error} {consequence}", CatwarpWarning, stacklevel=1)


def _this_booth(plan: Study, booth: str | None, ask: Ask) -> str:
    booth = booth or _memory(plan).get("booth") or (plan.booths[0] if len(plan.booths) == 1 else None)
    if not booth and not ask:
        raise CatwarpError(f"This computer has no booth yet. Give --booth once: {', '.join(plan.booths)}.")
    booth = plan.booth(booth or (ask(f"Which booth is this ({', '.join(plan.booths)})? ").strip() if ask else ""))
    _remember(plan, booth=booth)
    return booth


def choose_next(plan: Study, booth: str, resume: bool, abandon: bool, ask: Ask) -> tuple[Attempt, bool]:
    """Who sits next, and whether they are resuming."""
    roster = list(attempts(plan, booth, plan.folder / plan.data))
    closing = None
    for each in roster:
        record = read_record(each.table) or {}
        if record and record["seed"] != plan.session_seed(each.slot, each.number):
            raise CatwarpError(f"The study's seed or order of booths has changed since {each.table}. Restore it.")
        if record and record.get("study", {}).get("cell") != each.slot.cell.name:
            raise CatwarpError(f"The study's conditions have changed since {each.table}. Restore them.")
        if each.state == "planned" and each.participant in _memory(plan).get("started", []):
            raise CatwarpError(
                f"{each.participant} sat at this computer, but {each.table} is gone. Copy the session's files"
                " back; if they are lost, use `catwarp study exclude`."
            )
        if resume and each.state == "done":  # every trial is there, but the closing screen may be cut short
            closing = each if record["status"] != "finished" else None
    unfinished = next((each for each in roster if each.state == "unfinished"), None)
    if unfinished and ask and not (resume or abandon):
        question = f"{unfinished.participant} did not finish. Is the same person still here (yes or no)? "
        answer = ask(question).strip().casefold()
        resume, abandon = answer in ("y", "yes"), answer in ("n", "no")
    if unfinished and abandon:
        _exclude(unfinished, "abandoned")
        return choose_next(plan, booth, False, False, ask)
    if unfinished and not resume:
        raise CatwarpError(
            f"{unfinished.participant} did not finish. Add --resume if that person is here, or else --abandon."
        )
    if resume or abandon:
        if not (interrupted := unfinished or closing):
            raise CatwarpError(f"No session in {booth} is unfinished. Leave out --resume and --abandon.")
        return interrupted, True
    for each in roster:
        if each.state == "planned":
            return each, False
    raise CatwarpError(f"The booth {booth} has all its sessions. For more, raise `participants` in the study file.")


def seat(plan: Study, file: str, attempt: Attempt, screen: OpenScreen, source: str, resume: bool) -> SessionResult:
    slot, participant = attempt.slot, attempt.participant
    for other in attempt.table.parent.glob("participant-*.json"):
        if (read_record(other) or {}).get("source", source) != source:
            raise CatwarpError(f"{other} and this session would mix people and robots. Rehearse in another study.")
    about = {"name": plan.name, "file": file, "booth": slot.booth, "cell": slot.cell.name}
    fields = {
        "source": source,
        "condition": slot.cell.condition,
        "study": about | {"exclude": plan.exclude.model_dump()},
    }
    seed = plan.session_seed(slot, attempt.number)
    try:
        return conduct(slot.cell.design, participant, attempt.table.parent, screen, seed, resume, fields)
    finally:
        if attempt.table.exists():
            _remember(plan, started=sorted({*_memory(plan).get("started", []), participant}))
