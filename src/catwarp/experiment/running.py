"""Starts or resumes a session: every check comes before the window, and every ending is recorded."""

import platform
import signal
import tempfile
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from catwarp.data.misread_designs import as_misread, was_misread
from catwarp.data.records import Record, checksum, new_record, read_record, software
from catwarp.design.design import Design
from catwarp.design.design_file import DesignLike, load_design
from catwarp.design.randomness import checked_seed
from catwarp.errors import CatwarpError, CatwarpWarning
from catwarp.experiment import machine
from catwarp.experiment.lab.calibration import calibrated_screen
from catwarp.experiment.screen import Screen, Stopped
from catwarp.experiment.session import Session, now
from catwarp.experiment.session_files import SessionFiles, checked_id, sole_writer, table_of
from catwarp.plumbing.files import PathLike, writable_folder

OpenScreen = Callable[[Design], AbstractContextManager[Screen]]


@dataclass(frozen=True)
class SessionResult:
    path: Path  # of the trial table
    status: str  # finished, quit, terminated or declined
    trials: int


def run_session(
    design: DesignLike,
    participant: str,
    data: PathLike,
    *,
    screen_width_cm: float | None = None,
    seed: int | None = None,
    resume: bool = False,
    keys: Sequence[str] = (),
    features: Sequence[str] = (),
    practice: bool = False,
    robot: bool = False,
) -> SessionResult:
    """Run one person in a PsychoPy window. `robot` marks a program's key presses as simulated."""
    design = load_design(design).counterbalanced(keys, features)
    source = "practice" if practice else "robot" if robot else "human"
    folder = Path(data) / "practice" if practice else Path(data)
    return conduct(design, participant, folder, calibrated_screen(screen_width_cm), seed, resume, {"source": source})


def conduct(
    design: Design,
    participant: str,
    folder: Path,
    open_screen: OpenScreen,
    seed: int | None,
    resume: bool,
    fields: dict[str, Any],
) -> SessionResult:
    """`fields` go into a new session's record."""
    stimuli = [design.stimulus(item) for item in range(len(design.items))]
    images = checksum(b"".join(checksum(each.read_bytes()).encode() for each in stimuli if isinstance(each, Path)))
    table = table_of(checked_id(participant), writable_folder(folder))
    with sole_writer(table):
        if resume:
            record = _resumable(table, seed)
            design = _design_to_resume(record, table, design, images)
            files = SessionFiles(table, design, record)
            discarded = files.load()
        else:
            if table.exists() or table.with_suffix(".json").exists():
                raise CatwarpError(f"{table} exists. Use another ID, or add --resume to continue that session.")
            start = {"participant": checked_id(participant), "condition": design.name} | fields
            start |= {"seed": checked_seed(seed), "status": "running", "complete": False, "runs": []}
            files = SessionFiles(table, design, new_record("session", design, **start, images=images))
            discarded = ""
        session = Session(design, files)
        session.check_recorded_rows()
        with open_screen(design) as screen:
            _begin_run(files, screen, discarded)
            with _recorded_ending(files):
                session.run(screen)
    return SessionResult(table, files.record["status"], len(files.rows))


def _resumable(table: Path, seed: int | None) -> Record:
    record = read_record(table)
    if record is None or record["catwarp"] != "session":
        raise CatwarpError(f"There is no session {table.with_suffix('.json')} to resume. Check the ID and the folder.")
    if record["status"] in ("finished", "declined"):
        raise CatwarpError(f"{table} ended as {record['status']}, so there is nothing to resume. Use another ID.")
    if seed not in (None, record["seed"]):
        raise CatwarpError(f"{table} was started with seed {record['seed']}, not {seed}. Leave out --seed.")
    return record


def _design_to_resume(record: Record, table: Path, design: Design, images: str) -> Design:
    recorded = Design.parse(record["design"], table)
    if was_misread(record, recorded, design):
        design = as_misread(design, recorded)
        warnings.warn(
            f'{table} was begun by catwarp 0.1, which misread the training phase of {design.name} (kind = "Training",'
            f" or an empty criterion). It goes on with the design in its record, which allows"
            f" {design.most_training_blocks} training block(s). New sessions follow the file.",
            CatwarpWarning,
            stacklevel=2,
        )
    then, today = recorded.model_dump(), design.model_dump()
    if changed := [key for key in today if then[key] != today[key]] + ["images"] * (images != record["images"]):
        raise CatwarpError(f"The design has changed since {table} began ({', '.join(changed)}). Restore it to resume.")
    return design


def _begin_run(files: SessionFiles, screen: Screen, discarded: str) -> None:
    run = {"started": now(), "status": "running", "first_trial": len(files.rows) + 1, "machine": platform.node()}
    run |= {"screen": screen.description, "software": software()} | ({"discarded": discarded} if discarded else {})
    if files.record["runs"] and files.record["runs"][-1]["status"] == "running":
        files.record["runs"][-1]["status"] = "killed"
    files.record["runs"].append(run)
    files.record["status"] = "running"
    files.record.pop("sha256", None)
    files.record.pop("trials", None)
    files.save_all(discarded)


@contextmanager
def _recorded_ending(files: SessionFiles) -> Iterator[None]:
    def terminate(*_: object) -> None:
        raise Stopped("terminated")

    in_main_thread = threading.current_thread() is threading.main_thread()
    previous = signal.signal(signal.SIGTERM, terminate) if in_main_thread else None
    try:
        yield
    except Stopped as stop:
        _end(files, str(stop))
    except KeyboardInterrupt:
        _end(files, "terminated")
    except Exception as error:
        files.record["runs"][-1]["error"] = repr(error)
        _end(files, "failed")
        raise
    finally:
        if previous is not None:
            signal.signal(signal.SIGTERM, previous)


def _end(files: SessionFiles, status: str) -> None:
    if files.record["status"] != "finished":
        files.record["status"] = status
        files.record["runs"][-1] |= {"ended": now(), "status": status}
    files.seal()
    try:
        files.save_all()
    except OSError as error:
        proper = files.table
        files.table = _rescue_folder() / proper.name
        files.save_all()
        raise CatwarpError(
            f"Could not save {proper}: {error.strerror}. All trials are in {files.table.parent}; "
            "copy its two files back, then resume."
        ) from None


def _rescue_folder() -> Path:
    try:
        return writable_folder(machine.home() / "rescued" / now().replace(":", ""))
    except CatwarpError:
        return Path(tempfile.mkdtemp(prefix="catwarp-rescued-"))
