"""A command's results in the folder that --out names. They appear whole, and replace only its own earlier ones."""

import json
import shutil
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path

import pandas as pd
from filelock import BaseFileLock

from catwarp.errors import CatwarpError
from catwarp.plumbing.files import (
    PathLike,
    file_lock,
    force_to_disk,
    lock_or_refuse,
    to_json,
    writable_folder,
    write_atomically,
)
from catwarp.plumbing.table_writing import to_csv

MANIFEST = ".catwarp-results.json"
UNFINISHED = ".unfinished"


class Output:
    """Files wait in a hidden folder until `publish`. Get one from `open_output`."""

    def __init__(self, folder: Path, command: str) -> None:
        self.folder = folder
        self.command = command
        self.drafts = folder / f".catwarp-{command}.draft"
        self.names: list[str] = []

    def draft(self, name: str) -> Path:
        """Where to write the file that will have this name."""
        self.names.append(name)
        path = self.drafts / name
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def text(self, name: str, content: str) -> None:
        self.draft(name).write_text(content, encoding="utf-8", newline="")

    def table(self, name: str, table: pd.DataFrame) -> None:
        self.text(name, to_csv(table))

    def task_file(self, digest: str) -> Path:
        """Where a finished task waits until `publish`, so that an interrupted command can continue."""
        return self.folder / UNFINISHED / f"{self.command}-{digest}"

    def publish(self) -> None:
        """Give the files their names, in the order in which they were drafted."""
        for name in self.names:
            force_to_disk(self.drafts / name)
        with _turn_to_change(self.folder):
            refuse_others_files(self.folder, self.command, self.names)
            others = self._remove_earlier_results()  # first, or they could pass for part of the new ones
            write_atomically(self.folder / MANIFEST, to_json(others | dict.fromkeys(self.names, self.command)))
            for name in self.names:
                (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
                (self.drafts / name).replace(self.folder / name)
        self._remove_task_files()

    def _remove_earlier_results(self) -> dict[str, str]:
        """Returns the results of other commands, which stay."""
        results = results_in(self.folder)
        for name in reversed(results):
            path = self.folder / name
            if results[name] == self.command and path.resolve().is_relative_to(self.folder.resolve()):
                path.unlink(missing_ok=True)
        return {name: command for name, command in results.items() if command != self.command}

    def _remove_task_files(self) -> None:
        folder = self.folder / UNFINISHED
        for path in folder.glob(f"{self.command}-*"):
            path.unlink()
        with suppress(OSError):  # there is no such folder, or another command has work in it
            folder.rmdir()


@contextmanager
def open_output(out: PathLike, command: str, *names: str) -> Iterator[Output]:
    """`names` are checked at once, so that a refusal comes before long work."""
    output = Output(writable_folder(out), command)
    refuse_others_files(output.folder, command, names)
    busy = f"Another `catwarp {command}` is writing to {out}. Wait for it, or choose another --out."
    with lock_or_refuse(output.folder / f".catwarp-{command}.lock", busy):
        shutil.rmtree(output.drafts, ignore_errors=True)  # a killed run leaves its drafts
        try:
            yield output
        finally:
            shutil.rmtree(output.drafts, ignore_errors=True)


def optional_output(out: PathLike | None, command: str, *names: str) -> AbstractContextManager[Output | None]:
    """Like `open_output`, but gives None if no folder was named."""
    if out is None:
        return nullcontext()
    return open_output(out, command, *names)


def save_result(path: Path, command: str, text: str) -> None:
    """A result that is a single file. The command's other files in that folder stay."""
    with _turn_to_change(path.parent):
        refuse_others_files(path.parent, command, [path.name])
        write_atomically(path.parent / MANIFEST, to_json(results_in(path.parent) | {path.name: command}))
        write_atomically(path, text)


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


def refuse_others_files(folder: Path, command: str, names: Iterable[str]) -> None:
    results = results_in(folder)
    for name in names:
        if (folder / name).exists() and results.get(name) != command:
            raise CatwarpError(
                f"{folder / name} exists and `catwarp {command}` did not write it. Choose another --out."
            )


def _turn_to_change(folder: Path) -> BaseFileLock:
    """Commands take turns to change a folder's results."""
    return file_lock(folder / ".catwarp-results.lock")
