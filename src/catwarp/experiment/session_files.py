"""A person's trial table and record on disk, written so that no answered trial is lost."""

import csv
import errno
import io
import os
import re
import unicodedata
from collections.abc import Iterable
from contextlib import AbstractContextManager
from pathlib import Path

from catwarp.data.session_record import SessionRecord
from catwarp.design.columns import columns_of
from catwarp.design.design import Design
from catwarp.design.study.study_file import file_stem
from catwarp.errors import CatwarpError
from catwarp.files.disk import checksum, force_to_disk, lock_or_refuse, split_at_last_whole_line, write_atomically
from catwarp.files.tables.writing import escaped

Row = dict[str, object]


def checked_id(participant: str) -> str:
    participant = unicodedata.normalize("NFC", str(participant))
    if not re.fullmatch(r"[^\W_][\w-]{0,49}", participant):
        raise CatwarpError(
            f"{participant!r} cannot be a participant's ID. Use up to 50 letters, digits, - and _, "
            "starting with a letter or digit."
        )
    return participant


def table_of(participant: str, folder: Path, position: int = 1) -> Path:
    """The participant's trial table: the existing one in any letter case, or else where it will be."""
    name = file_stem(participant, position)
    for path in sorted(folder.glob("participant-*")):
        if path.suffix in (".csv", ".json") and unicodedata.normalize("NFC", path.stem).casefold() == name.casefold():
            return path.with_suffix(".csv")
    return folder / f"{name}.csv"


def sole_writer(table: Path) -> AbstractContextManager[None]:
    refusal = f"{table} belongs to a session that is running now. Let it finish, or stop it with Escape."
    return lock_or_refuse(table.with_name(f".{table.stem.casefold()}.lock"), refusal)


class SessionFiles:
    """A session's table and record. It keeps them in memory too, so that they can be written again after a failure."""

    def __init__(self, table: Path, design: Design, record: SessionRecord) -> None:
        self.table = table
        self.design = design
        self.record = record
        self.columns = columns_of(design)
        self.content = bytearray(csv_line(self.columns))
        self.rows: list[Row] = []
        self.torn_row = ""  # what a power cut left of the last row on disk
        self.rewritten_from: int | None = None  # where a row starts that is being written again

    def load(self) -> None:
        """Take over the rows on disk."""
        if not self.table.is_file():
            raise CatwarpError(f"{self.table} is missing. Restore it before you resume.")
        whole_lines, rest = split_at_last_whole_line(self.table.read_bytes())
        lines = list(csv.reader(io.StringIO(whole_lines.decode("utf-8", "replace"))))
        header = lines[0] if lines else []
        is_ours = header and set(header) <= set(self.columns) and all(len(line) == len(header) for line in lines)
        if not is_ours or rest.count(b"\n") > 1:
            raise CatwarpError(f"{self.table} was edited or damaged, so it cannot be resumed. Restore it.")
        self.columns = header
        self.content = bytearray(whole_lines)
        self.rows = [dict(zip(header, line, strict=True)) for line in lines[1:]]
        self.torn_row = rest.decode("utf-8", "replace")

    def append(self, row: Row) -> None:
        """Add a row. That is quick, and enough to survive a kill; `sync` then makes it survive a power cut."""
        line = row_line(row, self.columns)
        size_before = len(self.content)
        self.content += line
        self.rows.append(row)
        self._write(line, at=size_before, expected_size=size_before)

    def replace_last(self, row: Row) -> None:
        """Write the last row again, with more of its cells filled. The line only grows, so one write covers it."""
        old_line = row_line(self.rows[-1], self.columns)
        line = row_line(row, self.columns)
        if line == old_line:
            return
        size_before = len(self.content)
        self.rewritten_from = size_before - len(old_line)
        self.content[self.rewritten_from :] = line
        self.rows[-1] = row
        self._write(line, at=self.rewritten_from, expected_size=size_before)
        self.rewritten_from = None

    def _write(self, line: bytes, at: int, expected_size: int) -> None:
        with self.table.open("r+b") as file:  # by name each time, so that a lost folder is noticed
            if file.seek(0, os.SEEK_END) != expected_size:
                raise OSError(errno.EIO, "Another program has changed the file")
            file.seek(at)
            file.write(line)

    def sync(self) -> None:
        force_to_disk(self.table)

    def save_record(self) -> None:
        write_atomically(self.table.with_suffix(".json"), self.record.as_json())

    def seal(self) -> None:
        """Note what the table holds, so that `catwarp check` can tell if it changes."""
        self.record.trials = len(self.rows)
        self.record.sha256 = checksum(bytes(self.content))

    def save_all(self) -> None:
        """Write both files afresh, unless the table on disk holds something that memory does not."""
        self.table.parent.mkdir(parents=True, exist_ok=True)
        if self.table.exists() and not self.torn_row and not self._holds_all_of(self.table.read_bytes()):
            raise OSError(errno.EEXIST, "Another program has changed the file; move it away")
        write_atomically(self.table, bytes(self.content))
        self.torn_row = ""
        self.rewritten_from = None
        self.save_record()

    def _holds_all_of(self, on_disk: bytes) -> bool:
        """Whether memory has all that is on disk. A row that was being written again may be there in either form."""
        return len(on_disk) <= len(self.content) and self.content.startswith(on_disk[: self.rewritten_from])


def row_line(row: Row, columns: list[str]) -> bytes:
    cells = (row.get(name) for name in columns)
    return csv_line(escaped(cell) if isinstance(cell, str) else cell for cell in cells)


def csv_line(cells: Iterable[object]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerow(cells)
    return text.getvalue().encode("utf-8")
