"""The one reader of tables, as spreadsheets, R and other programs really save them.

Everything is read as text, indexed by (file, row), so that nothing is retyped and every complaint has a place.
"""

import csv
import io
import re
import sys
import unicodedata
import zipfile
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd

from catwarp.errors import CatwarpError, unknown
from catwarp.plumbing.files import read_text, unescaped

LIMIT_MB = 300
MAX_COLUMNS = 2000
TITLE_ROWS = 50
NO_NAME = frozenset({"", "na", "n/a", "nan", "#n/a", "<na>"})  # a condition may well be called none or null
MISSING = NO_NAME | {"none", "null"}
SPREADSHEET_ERRORS = ("#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!")
SUFFIXES = (".csv", ".tsv", ".xlsx")


def folded(name: str) -> str:
    """`Square Size`, `square.size` and `square_size` are one name."""
    return re.sub(r"[\s._-]+", "_", name.strip()).casefold()


def read_table(
    path: Path,
    known: Iterable[str],
    *,
    header: Sequence[str] = (),
    encoding: str = "utf-8-sig",
    may_be_cut: bool = False,
    index_is_data: bool = False,
) -> pd.DataFrame:
    """The header is the row that has most of the `known` names, unless the file has none and it is given.

    With `may_be_cut`, a last row without a line end is left out, and noted in `attrs["cut"]`.
    """
    known = list(known)
    spelling = {folded(name) for name in known}
    cut = ""
    if path.suffix.lower() == ".xlsx" and path.is_file():
        rows = _sheet_rows(path)
    else:
        text = unicodedata.normalize("NFC", read_text(path, LIMIT_MB, encoding))
        unended = text[text.rfind("\n") + 1 :]
        rows = _text_rows(path, text, spelling)
        if unended.strip() and len(rows) > 1 and len(rows[-1]) < len(rows[-2]) + ("\0" in unended):
            if not may_be_cut:
                raise CatwarpError(f"{path}, row {len(rows)}: the file stops in mid-row. Complete or remove it.")
            cut = ",".join(rows.pop())
    numbered = [(number, row) for number, row in enumerate(rows, start=1) if any(row)]
    if not numbered:
        raise CatwarpError(f"{path} is empty. Check that it is the right file.")
    if not header:
        top = max(range(len(numbered[:TITLE_ROWS])), key=lambda n: _header_score(numbered[n][1], spelling))
        header = numbered[top][1]
        numbered = [(number, row) for number, row in numbered[top + 1 :] if row != header]
    table = _as_frame(path, spelt_as(header, known), numbered, index_is_data)
    table.attrs["cut"] = cut
    return table


def respelt(table: pd.DataFrame, known: Iterable[str]) -> pd.DataFrame:
    """The table with these names spelt as they are here."""
    return table.set_axis(spelt_as(list(table), known), axis=1)


def spelt_as(names: Sequence[str], known: Iterable[str]) -> list[str]:
    """Each name as `known` spells it. Known names that fold alike, such as `p_A B` and `p_A_B`, must be exact."""
    known = set(known)
    alike = Counter(map(folded, known))
    spelling = {folded(name): name for name in known if alike[folded(name)] == 1}
    return [spelling.get(folded(name), name) for name in names]


def _header_score(row: Sequence[str], spelling: set[str]) -> tuple[int, int, int]:
    """Known names count first, then words, then cells."""
    names = {folded(cell) for cell in row if cell}
    return len(names & spelling), sum(name[:1].isalpha() for name in names), len(row)


def _text_rows(path: Path, text: str, spelling: set[str]) -> list[list[str]]:
    def split(part: str, separator: str) -> Iterable[list[str]]:
        return csv.reader(io.StringIO(part), delimiter=separator, skipinitialspace=True)

    def best_score(separator: str) -> tuple[int, int, int]:
        return max(_header_score(row, spelling) for line in top for row in split(line + "\n", separator))

    top = text.lstrip()[:100_000].split("\n")[:TITLE_ROWS]
    try:
        separator = max("\t;,|", key=best_score)
        rows = [[sys.intern(unescaped(cell.strip())) for cell in row] for row in split(text, separator)]
    except csv.Error as error:
        raise CatwarpError(f"{path} is not a table ({error}). Look for an unclosed quote.") from None
    return rows


def _sheet_rows(path: Path) -> list[list[str]]:
    try:
        sheets = _filled_sheets(path)
    except (CatwarpError, PermissionError):
        raise
    except Exception:  # a damaged workbook can fail anywhere: in its archive, its XML or its cells
        raise CatwarpError(f"{path} is damaged, or is not an Excel workbook. Save it again as .xlsx or CSV.") from None
    if len(sheets) > 1:
        raise CatwarpError(f"{path} has several sheets ({', '.join(sheets)}). Save the one with the data alone.")
    return next(iter(sheets.values()), [])


def _filled_sheets(path: Path) -> dict[str, list[list[str]]]:
    """By openpyxl itself, because pandas would turn #DIV/0! into an empty cell."""
    import openpyxl

    with zipfile.ZipFile(path) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > LIMIT_MB * 1e6:
            raise CatwarpError(f"{path} unpacks to more than the limit of {LIMIT_MB} MB. Save it as CSV.")
    sheets = {}
    with path.open("rb") as file, closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as workbook:
        for sheet in workbook.worksheets:
            sheet.reset_dimensions()  # some programs record a wrong size
            rows = [[_cell_text(cell) for cell in row] for row in sheet.iter_rows(values_only=True)]
            width = max((place for row in rows for place, cell in enumerate(row, start=1) if cell), default=0)
            if width:
                sheets[sheet.title] = [row[:width] + [""] * (width - len(row)) for row in rows]
    return sheets


def _cell_text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return unescaped(unicodedata.normalize("NFC", str(value).strip()))


def _as_frame(path: Path, names: list[str], numbered: list[tuple[int, list[str]]], index_is_data: bool) -> pd.DataFrame:
    if len(names) > MAX_COLUMNS:
        raise CatwarpError(f"{path} has more than the limit of {MAX_COLUMNS} columns. Remove some.")
    rows = [row for _, row in numbered]
    if rows and all(len(row) == len(names) + 1 and row[-1] and row[0].isdigit() for row in rows):
        names = ["", *names]  # R's write.table leaves its row names without a heading
    for number, row in numbered:
        if any(row[len(names) :]):
            raise CatwarpError(
                f"{path}, row {number}: {len(row)} cells under {len(names)} headings. "
                "Quote any text or number that has the separator in it."
            )
    cells = np.array([row[: len(names)] + [""] * (len(names) - len(row)) for row in rows], dtype=object)
    cells = cells.reshape(len(rows), len(names))
    for place, name in enumerate(names):
        if name and name in names[:place]:
            raise CatwarpError(f"{path} has two columns called {name!r}. Rename or remove one.")
    kept = {
        place: name or f"column_{place + 1}"
        for place, name in enumerate(names)
        if name
        or not (
            set(cells[:, place]) <= {""} or (place == 0 and not index_is_data and all(map(str.isdigit, cells[:, 0])))
        )
    }
    index = pd.MultiIndex.from_product([[str(path)], [number for number, _ in numbered]])
    return pd.DataFrame(cells[:, list(kept)], index, list(kept.values()), dtype=object)


def refuse(column: pd.Series, bad: "np.ndarray | pd.Series", problem: str) -> None:
    """Stop at the first bad cell. `{value}` in `problem` stands for its content."""
    if np.any(bad):
        first = int(np.argmax(bad))
        file, row = column.index[first]
        message = problem.replace("{value}", repr(str(column.iloc[first])[:60]))
        raise CatwarpError(f"{file}, row {row}, column {column.name}: {message}")


def require(table: pd.DataFrame, names: Iterable[str], path: object, remedy: str = "Add or rename it.") -> None:
    for name in names:
        if name not in table:
            found = ", ".join(table.columns[:12])[:200]
            raise CatwarpError(f"{path} has no column {name!r} (it has: {found}). {remedy}")


def missing_words(column: str) -> frozenset[str]:
    """What stands for an empty cell in this column of the trial table."""
    return NO_NAME if column == "condition" else MISSING


def is_missing(column: pd.Series, words: frozenset[str] = MISSING) -> np.ndarray:
    return column.isin([value for value in column.unique() if value.casefold() in words]).to_numpy()


def refuse_spreadsheet_errors(column: pd.Series) -> None:
    """For columns of names, where such a cell would pass for one."""
    refuse(
        column, column.isin(SPREADSHEET_ERRORS), "{value} is a spreadsheet's error. Correct the formula or the cell."
    )


def numbers(column: pd.Series) -> np.ndarray:
    """Floats, with NaN for missing. A comma or a point is a decimal mark unless it could mark thousands."""
    codes, values = pd.factorize(column)
    if any("," in value or re.fullmatch(r"[-+]?[1-9]\d?\.\d{3}", value) for value in values):
        for file, cells in column.groupby(level=0):
            _refuse_thousands(cells, str(file))
    parsed = np.array([_number(value) for value in values], dtype=float)[codes]
    refuse(column, np.isinf(parsed), "{value} is not a number. Correct it; an empty cell is a missing value.")
    return parsed


def _refuse_thousands(cells: pd.Series, file: str) -> None:
    """Beside 812, both 1,250 and 1.250 may well be 1250."""
    commas, points = cells.str.contains(","), cells.str.contains(".", regex=False)
    has_hundreds = cells.str.fullmatch(r"[-+]?\d{3}").any()
    if points.any() or (has_hundreds and cells[commas].str.fullmatch(r"[-+]?[1-9]\d{0,2}(,\d{3})+").all()):
        refuse(cells, commas, f"the comma in {{value}} may mark thousands. Remove such marks from {file}.")
    if has_hundreds and cells[points].str.fullmatch(r"[-+]?[1-9]\d?\.\d{3}").all():
        remedy = f"Remove such marks from {file}; if it is a decimal point, add a 0 at the end."
        refuse(cells, points, f"{{value}} is ambiguous, because its point may mark thousands. {remedy}")


def proportions(column: pd.Series, in_percent: bool = False) -> np.ndarray:
    """From 0 to 1. A cell with a percent sign is a percentage, whatever the column holds otherwise."""
    has_sign = column.str.endswith("%").to_numpy(bool)
    values = numbers(column.str.removesuffix("%").str.rstrip())
    values = np.where(has_sign | in_percent, values / 100, values)
    allowed = "a percentage from 0 to 100" if in_percent else "a proportion from 0 to 1"
    refuse(column, ~((values >= 0) & (values <= 1)), f"{{value}} must be {allowed}.")
    return values


def _number(text: str) -> float:
    if text.casefold() in MISSING:
        return np.nan
    text = text.replace(",", ".").replace("−", "-")
    return float(text) if re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", text) else np.inf


def whole_numbers(column: pd.Series) -> np.ndarray:
    values = numbers(column)
    refuse(column, ~((values >= 0) & (values < 1e15)) | (values % 1 > 0), "{value} must be a whole number, 0 or more.")
    return values.astype(np.int64)


def choices(column: pd.Series, valid: Sequence[str], also: Mapping[str, str] | None = None) -> np.ndarray:
    """Each cell's place in `valid`, in any letter case; -1 for missing. `also` gives other spellings."""
    places = {name.casefold(): place for place, name in enumerate(valid)}
    places |= {other: places[name.casefold()] for other, name in (also or {}).items()}
    codes, values = pd.factorize(column)
    found = []
    for value in values:
        spelt = value.casefold()
        spelt = spelt if spelt in places else re.sub(r"(?<=\d)[.,]0+$", "", spelt)  # pandas writes 1 as 1.0
        if spelt not in places and spelt not in MISSING:
            refuse(column, column == value, unknown(str(column.name), value, valid))
        found.append(places.get(spelt, -1))
    return np.array(found, np.int64)[codes]
