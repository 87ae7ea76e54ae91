"""Guesses the separator and the header of a table that a person or another program saved."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence

from catwarp.plumbing.column_names import normalised

SEPARATORS = "\t;,|"
MAX_TITLE_ROWS = 50


def split_rows(text: str, separator: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)


def guess_separator(text: str, known: Iterable[str]) -> str:
    """The one that makes the best header of some line near the top."""
    names = {normalised(name) for name in known}
    lines = text.lstrip()[:100_000].split("\n")[:MAX_TITLE_ROWS]

    def best_score(separator: str) -> tuple[int, int, int]:
        return max(_header_score(row, names) for line in lines for row in split_rows(line + "\n", separator))

    return max(SEPARATORS, key=best_score)


def guess_header(rows: Sequence[Sequence[str]], known: Iterable[str]) -> int:
    """Which row is the header."""
    names = {normalised(name) for name in known}
    scores = [_header_score(row, names) for row in rows[:MAX_TITLE_ROWS]]
    return scores.index(max(scores))


def _header_score(row: Sequence[str], known: set[str]) -> tuple[int, int, int]:
    """Known names count first, then words, then cells."""
    cells = {normalised(cell) for cell in row if cell}
    words = [cell for cell in cells if cell[:1].isalpha()]
    return len(cells & known), len(words), len(row)
