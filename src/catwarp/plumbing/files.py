"""Reading and writing files so that nothing of the user's is lost."""

import json
import os
import re
import secrets
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Any

from catwarp.errors import CatwarpError

if TYPE_CHECKING:
    import pandas as pd

PathLike = str | os.PathLike[str]
FORMULA = re.compile(r"'*\s*[=+\-@]")  # with any apostrophes that the text has already, so that one can be undone
SIGNED_NUMBER = re.compile(r"[-+][\d.,]+([eE][-+]?\d+)?")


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
    draft = path.with_name(f".{secrets.token_hex(8)}.draft")
    try:
        draft.write_text(text, encoding="utf-8", newline="")
        force_to_disk(draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    if os.name == "posix":  # the new name is durable only once its folder is
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def force_to_disk(path: Path) -> None:
    with path.open("r+b") as file:
        os.fsync(file.fileno())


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


def short_enough(name: str) -> str:
    """For a file's name. File systems count bytes, and a Chinese character takes three."""
    return name.encode()[:120].decode(errors="ignore")


def to_csv(table: "pd.DataFrame") -> str:
    """Plain CSV, in which text that a spreadsheet would run as a formula starts with an apostrophe."""
    safe = table.copy()
    for name in table.select_dtypes(["object", "string"]).columns:
        changes = {text: escaped(text) for text in table[name].unique() if isinstance(text, str) and _is_formula(text)}
        if changes:
            safe[name] = table[name].where(~table[name].isin(changes), table[name].map(changes))
    return safe.rename(columns=lambda name: escaped(str(name))).to_csv(index=False, lineterminator="\n")


def _is_formula(text: str) -> bool:
    return bool(FORMULA.match(text)) and not SIGNED_NUMBER.fullmatch(text)


def escaped(text: str) -> str:
    return f"'{text}" if _is_formula(text) else text


def unescaped(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell
