"""A command's results in the folder that --out names. They appear whole, and replace only its own earlier ones."""

import json
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import BaseFileLock, FileLock, Timeout

from catwarp.errors import CatwarpError
from catwarp.plumbing.files import PathLike, force_to_disk, to_csv, to_json, writable_folder, write_atomically

if TYPE_CHECKING:
    import pandas as pd

MANIFEST = ".catwarp-results.json"


def results_in(folder: Path) -> dict[str, str]:
    """The files in `folder` that catwarp computed, each with the command that did."""
    manifest = folder / MANIFEST
    if not manifest.is_file():
        return {}
    try:
        results = json.loads(manifest.read_text("utf-8-sig"))
    except ValueError:
        results = None
    if not isinstance(results, dict):
        raise CatwarpError(
            f"{manifest} is empty or damaged. It only lists the results that catwarp wrote in that folder, so delete"
            " it. catwarp will then not replace the files there, so give new results another --out."
        )
    return results


@contextmanager
def held(lock_file: Path, refusal: str) -> Iterator[None]:
    """Keep other processes out. The system frees the lock when this one dies, so a crash leaves no stale one."""
    lock = _lock(lock_file)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise CatwarpError(refusal) from None
    try:
        yield
    finally:
        lock.release()


def _lock(path: Path) -> BaseFileLock:
    return FileLock(path, mode=0o666)  # the file stays, and the next user of a shared folder must be able to open it


class Output:
    """Files wait in a hidden folder until `publish`. Get one from `open_output`."""

    def __init__(self, folder: Path, command: str) -> None:
        self.folder, self.command = folder, command
        self.drafts = folder / f".catwarp-{command}.draft"
        self.names: list[str] = []

    def draft(self, name: str) -> Path:
        """Where to write the file that will have this name."""
        self.names.append(name)
        (self.drafts / name).parent.mkdir(parents=True, exist_ok=True)
        return self.drafts / name

    def text(self, name: str, content: str) -> None:
        self.draft(name).write_text(content, encoding="utf-8", newline="")

    def table(self, name: str, table: "pd.DataFrame") -> None:
        self.text(name, to_csv(table))

    def publish(self) -> None:
        """Give the files their names, in order. Earlier ones go first, or they could pass for part of the new."""
        for name in self.names:
            force_to_disk(self.drafts / name)
        with _changing_results(self.folder):
            refuse_others_files(self.folder, self.command, self.names)
            results = results_in(self.folder)
            others = {name: command for name, command in results.items() if command != self.command}
            for name in reversed(results):
                if name not in others and (self.folder / name).resolve().is_relative_to(self.folder.resolve()):
                    (self.folder / name).unlink(missing_ok=True)
            write_atomically(self.folder / MANIFEST, to_json(others | dict.fromkeys(self.names, self.command)))
            for name in self.names:
                (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
                (self.drafts / name).replace(self.folder / name)


@contextmanager
def open_output(out: PathLike | None, command: str, *names: str) -> Iterator[Output | None]:
    """None without `out`. `names` are checked at once, so that a refusal comes before long work."""
    if out is None:
        yield None
        return
    output = Output(writable_folder(out), command)
    refuse_others_files(output.folder, command, names)
    busy = f"Another `catwarp {command}` is writing to {out}. Wait for it, or choose another --out."
    with held(output.folder / f".catwarp-{command}.lock", busy):
        shutil.rmtree(output.drafts, ignore_errors=True)  # a killed run leaves its drafts
        try:
            yield output
        finally:
            shutil.rmtree(output.drafts, ignore_errors=True)


def save_result(path: Path, command: str, text: str) -> None:
    """A result that is a single file. The command's other files in that folder stay."""
    with _changing_results(path.parent):
        refuse_others_files(path.parent, command, [path.name])
        write_atomically(path.parent / MANIFEST, to_json(results_in(path.parent) | {path.name: command}))
        write_atomically(path, text)


def refuse_others_files(folder: Path, command: str, names: Iterable[str]) -> None:
    results = results_in(folder)
    for name in names:
        if (folder / name).exists() and results.get(name) != command:
            raise CatwarpError(
                f"{folder / name} exists and `catwarp {command}` did not write it. Choose another --out."
            )


def _changing_results(folder: Path) -> BaseFileLock:
    """Commands take turns to change a folder's results."""
    return _lock(folder / ".catwarp-results.lock")
