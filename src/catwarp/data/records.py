"""The JSON file that stands beside a trial table. docs/data.md lists its fields."""

import hashlib
import json
import platform
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

from catwarp import __version__
from catwarp.design.design import Design
from catwarp.errors import CatwarpError
from catwarp.plumbing.files import read_text

FORMAT = 1
EXPORTED_RECORDS = "materials/records"  # in Psych-DS, a JSON beside a table means something else
Record = dict[str, Any]


@cache
def software() -> dict[str, str]:
    found = {"catwarp": __version__, "python": platform.python_version(), "system": platform.platform()}
    for package in ("numpy", "numba", "scipy", "pandas", "psychopy"):
        try:
            found[package] = version(package)
        except PackageNotFoundError:
            continue
    return found


def new_record(kind: str, design: Design, **fields: Any) -> Record:
    head = {"catwarp": kind, "format": FORMAT}
    return head | fields | {"software": software(), "design": design.model_dump(mode="json", exclude_none=True)}


def record_path(table: Path) -> Path:
    exported = table.absolute().parent.parent / EXPORTED_RECORDS / f"{table.stem}.json"
    return exported if table.stem.endswith("_data") and exported.is_file() else table.with_suffix(".json")


def read_record(table: Path) -> Record | None:
    """The record of a trial table, if it has one."""
    path = record_path(table)
    if not path.is_file():
        return None
    try:
        record = json.loads(read_text(path, 50))
    except json.JSONDecodeError as error:
        raise CatwarpError(f"{path} is damaged ({error}). Restore it from a copy.") from None
    if not isinstance(record, dict) or "catwarp" not in record:
        return None  # another program's
    if record.get("format") != FORMAT:
        raise CatwarpError(f"{path} has format {record.get('format')}; this catwarp reads {FORMAT}. Upgrade it.")
    needed = ["design", *(["participant", "source", "seed", "status", "runs"] * (record["catwarp"] == "session"))]
    for field in needed:
        if field not in record:
            raise CatwarpError(f"{path} is damaged: it has no {field!r}. Restore it from a copy.")
    return record


def checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
