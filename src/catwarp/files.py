"""Reading and writing files so that nothing of the user's is lost."""

import json
import os
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Any

from catwarp.errors import CatwarpError

if TYPE_CHECKING:
    import pandas as pd

PathLike = str | os.PathLike[str]
MANIFEST = ".catwarp-results.json"


def read_text(path: Path, limit_mb: int, encoding: str = "utf-8-sig") -> str:
    if not path.is_file():
        raise CatwarpError(f"There is no file {path}. Check the name and the folder.")
    if path.stat().st_size > limit_mb * 1e6:
        raise CatwarpError(f"{path} is larger than the limit of {limit_mb} MB. Split it, or check the name.")
    try:
        return path.read_text(encoding)
    except LookupError:
        raise CatwarpError(f"There is no encoding {encoding!r}. Try utf-8, utf-16 or cp1252.") from None
    except UnicodeError:
        raise CatwarpError(
            f"{path} is not {encoding.removesuffix('-sig').upper()} text. "
            "Save it again as UTF-8 (in Excel: 'CSV UTF-8')."
        ) from None


def write_atomically(path: Path, text: str) -> None:
    """After a crash or a power cut the file is either the old one or the new one."""
    draft = path.with_name(f".{path.name}.draft")
    with draft.open("w", encoding="utf-8", newline="") as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)
    if os.name == "posix":  # the new name is durable only once its folder is
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def write_new(path: PathLike, text: str) -> Path:
    path = Path(path)
    if path.exists():
        raise CatwarpError(f"{path} exists, and is left as it is. Choose another name, or remove it.")
    writable_folder(path.parent)
    write_atomically(path, text)
    return path


def to_json(content: Any) -> str:
    return json.dumps(content, indent=1, ensure_ascii=False, allow_nan=False) + "\n"


def writable_folder(folder: PathLike) -> Path:
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise CatwarpError(f"Cannot write in {folder}: {error.strerror}. Choose another folder.") from None
    return Path(folder)


def results_in(folder: Path) -> dict[str, str]:
    """The files in `folder` that catwarp computed, each with the command that did."""
    manifest = folder / MANIFEST
    return json.loads(manifest.read_text("utf-8")) if manifest.is_file() else {}


class Output:
    """A folder for one command's results. It replaces that command's earlier files and no others."""

    def __init__(self, folder: PathLike, command: str, *names: str) -> None:
        """`names` are checked at once, so that a refusal comes before long work."""
        self.folder, self.command = writable_folder(folder), command
        self.known = results_in(self.folder)
        for name in names:
            self._check(name)

    def _check(self, name: str) -> None:
        if (self.folder / name).exists() and self.known.get(name) != self.command:
            raise CatwarpError(
                f"{self.folder / name} exists and `catwarp {self.command}` did not write it. Choose another --out."
            )

    def _record(self, known: dict[str, str]) -> None:
        self.known = known
        write_atomically(self.folder / MANIFEST, to_json(known))

    def path(self, name: str) -> Path:
        self._check(name)
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        if self.known.get(name) != self.command:
            self._record(results_in(self.folder) | {name: self.command})
        return self.folder / name

    def begin(self, *names: str) -> None:
        """Make way for these files. The command's earlier ones go, or they could pass for part of the new."""
        self.known = results_in(self.folder)
        for name in names:
            self._check(name)
        for name, command in self.known.items():
            if command == self.command and (self.folder / name).resolve().is_relative_to(self.folder.resolve()):
                (self.folder / name).unlink(missing_ok=True)
        others = {name: command for name, command in self.known.items() if command != self.command}
        self._record(others | dict.fromkeys(names, self.command))

    def text(self, name: str, content: str) -> Path:
        path = self.path(name)
        path.write_text(content, encoding="utf-8", newline="")
        return path

    def table(self, name: str, table: "pd.DataFrame") -> Path:
        return self.text(name, to_csv(table))


def to_csv(table: "pd.DataFrame", header: bool = True) -> str:
    """Plain CSV, in which text that a spreadsheet would run as a formula starts with an apostrophe."""
    formula = r"^(?![-+]?[\d.]+$)(?=\s*[=+\-@])"
    texts = table.select_dtypes(["object", "string"]).columns
    safe = table.assign(**{name: table[name].replace(formula, "'", regex=True) for name in texts})
    return safe.to_csv(index=False, header=header, lineterminator="\n")
