"""From a column of text, as `read_table` gives it, to numbers or choices. Every complaint names its cell."""

import re
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from catwarp.errors import CatwarpError, unknown
from catwarp.wording import joined

MISSING_NAME = frozenset({"", "na", "n/a", "nan", "#n/a", "<na>"})
MAY_BE_NAMES = frozenset({"none", "null"})  # of a condition or a category
MISSING = MISSING_NAME | MAY_BE_NAMES
SPREADSHEET_ERRORS = ("#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!")
NOT_A_NUMBER = "{value} is not a number. Correct it; an empty cell is a missing value."

NUMBER = r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?"
LIKE_812 = r"[-+]?\d{3}"
LIKE_1_COMMA_250 = r"[-+]?[1-9]\d{0,2}(,\d{3})+"
LIKE_1_POINT_250 = r"[-+]?[1-9]\d?\.\d{3}"
# The first group is the mark between thousands, and the second any decimals.
GROUPED = re.compile(r"[-+−]?[1-9]\d{0,2}([,.'’\s])\d{3}(?:\1\d{3})*((?!\1)[.,]\d+)?")


def refuse(column: pd.Series, bad: np.ndarray | pd.Series, problem: str) -> None:
    """Stop at the first bad cell, if there is one. `{value}` in `problem` stands for its content."""
    if np.any(bad):
        first = int(np.argmax(bad))
        file, row = column.index[first]
        message = problem.replace("{value}", repr(str(column.iloc[first])[:60]))
        raise CatwarpError(f"{file}, row {row}, column {column.name}: {message}")


def require(table: pd.DataFrame, names: Iterable[str], path: object, remedy: str = "Add or rename it.") -> None:
    for name in names:
        if name not in table:
            found = joined((name[:40] for name in table.columns), at_most=30)
            raise CatwarpError(f"{path} has no column {name!r} (it has: {found}). {remedy}")


def refuse_spreadsheet_errors(column: pd.Series) -> None:
    """Refuse a cell such as #REF! in a column of names, where it would pass for one."""
    problem = "{value} is a spreadsheet's error. Correct the formula or the cell."
    refuse(column, column.isin(SPREADSHEET_ERRORS), problem)


def is_missing(column: pd.Series, words: frozenset[str] = MISSING) -> np.ndarray:
    if column.dtype == float:
        return column.isna().to_numpy()
    return column.isin([value for value in column.unique() if value.casefold() in words]).to_numpy()


def without_zero_decimals(text: str) -> str:
    """Turn 1.0 back into 1, since pandas writes whole numbers so."""
    return re.sub(r"(?<=\d)[.,]0+$", "", text)


def each_without_zero_decimals(column: pd.Series) -> pd.Series:
    return column.map({cell: without_zero_decimals(cell) for cell in column.unique()}).astype(object)


def numbers(column: pd.Series) -> np.ndarray:
    """The cells as floats, NaN if missing. A comma or a point is a decimal mark unless it could mark thousands."""
    if column.dtype == float:
        refuse(column, np.isinf(column), NOT_A_NUMBER)
        return column.to_numpy()
    codes, values = pd.factorize(column)
    plain = column
    if any(map(_sure_mark_of_thousands, values)):
        plain = column.groupby(level=0).transform(_without_thousands)
        codes, values = pd.factorize(plain)
    has_doubtful_point = _any_is(LIKE_812, values) and _any_is(LIKE_1_POINT_250, values)
    if has_doubtful_point or any("," in value for value in values):
        for file, cells in plain.groupby(level=0):
            _refuse_thousands(cells, str(file))
    parsed = np.array([_number(value) for value in values], dtype=float)[codes]
    refuse(column, np.isinf(parsed), NOT_A_NUMBER)
    return parsed


def _any_is(pattern: str, texts: Iterable[str]) -> bool:
    return any(map(re.compile(pattern).fullmatch, texts))


def _number(text: str) -> float:
    """A cell's number: NaN if it is missing, and infinity if it is not a number."""
    if text.casefold() in MISSING:
        return np.nan
    text = text.replace(",", ".").replace("−", "-")
    return float(text) if re.fullmatch(NUMBER, text) else np.inf


def _sure_mark_of_thousands(text: str) -> str:
    """The mark between thousands, as in 1,383.0, 1.250.000 and 1 250. It is empty for 1,250, which is ambiguous."""
    match = GROUPED.fullmatch(text)
    if match and (match[2] or match[1] not in ",." or text.count(match[1]) > 1):
        return match[1]
    return ""


def _without_thousands(cells: pd.Series) -> pd.Series:
    """Remove a file's marks between thousands. One unambiguous cell settles the mark, and any other use is refused."""
    for mark in sorted({_sure_mark_of_thousands(value) for value in cells.unique()} - {""}):
        plain = {}
        for value in cells.unique():
            match = GROUPED.fullmatch(value)
            plain[value] = value.replace(mark, "") if match and match[1] == mark else value
        problem = f"{{value}} has {mark!r} where other numbers have it between thousands. Write them all in one way."
        refuse(cells, cells.isin([value for value in plain if mark in plain[value]]), problem)
        cells = cells.map(plain).astype(object)
    return cells


def _refuse_thousands(cells: pd.Series, file: str) -> None:
    """Refuse a comma or a point that may mark thousands. Beside 812, both 1,250 and 1.250 may well be 1250."""
    has_comma = cells.str.contains(",")
    has_point = cells.str.contains(".", regex=False)
    any_hundreds = cells.str.fullmatch(LIKE_812).any()
    if has_point.any() or (any_hundreds and cells[has_comma].str.fullmatch(LIKE_1_COMMA_250).all()):
        remedy = f"Remove such marks from {file}; if it is a decimal comma, write a point."
        refuse(cells, has_comma, f"the comma in {{value}} may mark thousands. {remedy}")
    if any_hundreds and cells[has_point].str.fullmatch(LIKE_1_POINT_250).all():
        remedy = f"Remove such marks from {file}; if it is a decimal point, add a 0 at the end."
        refuse(cells, has_point, f"{{value}} is ambiguous, because its point may mark thousands. {remedy}")


def whole_numbers(column: pd.Series) -> np.ndarray:
    values = numbers(column)
    is_whole = (values >= 0) & (values < 1e15) & (values % 1 == 0)
    refuse(column, ~is_whole, "{value} must be a whole number, 0 or more.")
    return values.astype(np.int64)


def proportions(column: pd.Series, in_percent: bool = False) -> np.ndarray:
    """The cells as numbers from 0 to 1. One with a percent sign is a percentage, whatever the others are."""
    has_sign = column.str.endswith("%").to_numpy(bool)
    values = numbers(column.str.removesuffix("%").str.rstrip())
    values = np.where(has_sign | in_percent, values / 100, values)
    allowed = "a percentage from 0 to 100" if in_percent else "a proportion from 0 to 1"
    refuse(column, ~((values >= 0) & (values <= 1)), f"{{value}} must be {allowed}.")
    return values


def choices(column: pd.Series, valid: Sequence[str], other_spellings: Mapping[str, str] | None = None) -> np.ndarray:
    """Each cell's place in `valid`, in any letter case; -1 for missing."""
    places = {name.casefold(): place for place, name in enumerate(valid)}
    for spelling, name in (other_spellings or {}).items():
        places[spelling] = places[name.casefold()]
    codes, values = pd.factorize(column)
    found = []
    for value in values:
        word = value.casefold()
        if word not in places:
            word = without_zero_decimals(word)
        if word not in places and word not in MISSING:
            refuse(column, column == value, unknown(str(column.name), value, valid))
        found.append(places.get(word, -1))
    return np.array(found, np.int64)[codes]
