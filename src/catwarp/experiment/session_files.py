"""A person's trial table and record on disk, written so that no answered trial is lost."""

import csv
import errno
import io
import os
import re
import unicodedata
from contextlib import AbstractContextManager
from pathlib import Path

from catwarp.data.records import Record, checksum
from catwarp.design.columns import columns_with
from catwarp.design.design import Design
from catwarp.errors import CatwarpError
from catwarp.plumbing.files import force_to_disk, to_json, write_atomically
from catwarp.plumbing.output import held

Row = dict[str, object]


def checked_id(participant: str) -> str:
    participant = unicodedata.normalize("NFC", str(participant))
    if not re.fullmatch(r"[^\W_][\w-]{0,49}", participant):
        raise CatwarpError(
            f"{participant!r} cannot be a participant's ID. Use up to 50 letters, digits, - and _, "
            "starting with a letter or digit."
        )
    return participant


def table_of(participant: str, folder: Path) -> Path:
    """The participant's trial table: the existing one in any letter case, or else where it will be."""
    name = f"participant-{participant}"
    for path in sorted(folder.glob("participant-*")):
        if path.suffix in (".csv", ".json") and unicodedata.normalize("NFC", path.stem).casefold() == name.casefold():
            return path.with_suffix(".csv")
    return folder / f"{name}.csv"


def sole_writer(table: Path) -> AbstractContextManager[None]:
    refusal = f"{table} belongs to a session that is running now. Let it finish, or stop it with Escape."
    return held(table.with_name(f".{table.stem.casefold()}.lock"), refusal)


class SessionFiles:
    """Keeps everything in memory too, so that it can be written again after a failure."""

    def __init__(self, table: Path, design: Design, record: Record) -> None:
        self.table, self.record = table, record
        self.columns = columns_with(design.dimension_names)
        self.content = bytearray(_line(self.columns))
        self.rows: list[Row] = []

    def load(self) -> str:
        """Take over the rows on disk. Returns what a power cut left of a last row, if anything."""
        if not self.table.is_file():
            raise CatwarpError(f"{self.table} is missing. Restore it before you resume.")
        on_disk = self.table.read_bytes()
        whole = on_disk[: on_disk.partition(b"\0")[0].rfind(b"\n") + 1]
        header, *rows = list(csv.reader(io.StringIO(whole.decode("utf-8", "replace")))) or [[]]
        left = on_disk[len(whole) :]
        is_ours = header and set(header) <= set(self.columns) and all(len(row) == len(header) for row in rows)
        if not is_ours or left.count(b"\n") > 1:
            raise CatwarpError(f"{self.table} was edited or damaged, so it cannot be resumed. Restore it.")
        self.columns, self.content = header, bytearray(whole)
        self.rows = [dict(zip(header, row, strict=True)) for row in rows]
        return left.decode("utf-8", "replace")

    def append(self, row: Row) -> None:
        """Quick, and enough to survive a kill. `sync` then makes it survive a power cut."""
        line, before = _line([row.get(name, "") for name in self.columns]), len(self.content)
        self.content += line
        self.rows.append(row)
        with self.table.open("r+b") as file:  # by name each time, so that a lost folder is noticed
            if file.seek(0, os.SEEK_END) != before:
                raise OSError(errno.EIO, "Another program has changed the file")
            file.write(line)

    def sync(self) -> None:
        force_to_disk(self.table)

    def save_record(self) -> None:
        write_atomically(self.table.with_suffix(".json"), to_json(self.record))

    def seal(self) -> None:
        """Note what the table holds, so that `catwarp check` can tell if it changes."""
        self.record |= {"trials": len(self.rows), "sha256": checksum(bytes(self.content))}

    def save_all(self, discarding: str = "") -> None:
        """Write both files afresh, unless the table on disk holds something that memory does not."""
        self.table.parent.mkdir(parents=True, exist_ok=True)
        if self.table.exists() and not discarding and not self.content.startswith(self.table.read_bytes()):
            raise OSError(errno.EEXIST, "Another program has changed the file; move it away")
        write_atomically(self.table, self.content.decode("utf-8"))
        self.save_record()


def _line(cells: list[str] | list[object]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerow(cells)
    return text.getvalue().encode("utf-8")
