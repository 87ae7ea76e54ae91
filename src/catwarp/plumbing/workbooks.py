"""The cells of an Excel workbook, as text."""

import unicodedata
import zipfile
from contextlib import closing
from pathlib import Path

from catwarp.errors import CatwarpError
from catwarp.plumbing.table_writing import unescaped


def sheet_rows(path: Path, limit_mb: int) -> list[list[str]]:
    """The rows of the one sheet that is not empty."""
    try:
        _check_unpacked_size(path, limit_mb)
        sheets = _filled_sheets(path)
    except (CatwarpError, PermissionError):
        raise
    except Exception:  # a damaged workbook can fail anywhere: in its archive, its XML or its cells
        raise CatwarpError(f"{path} is damaged, or is not an Excel workbook. Save it again as .xlsx or CSV.") from None
    if len(sheets) > 1:
        raise CatwarpError(f"{path} has several sheets ({', '.join(sheets)}). Save the one with the data alone.")
    return next(iter(sheets.values()), [])


def _check_unpacked_size(path: Path, limit_mb: int) -> None:
    with zipfile.ZipFile(path) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > limit_mb * 1e6:
            raise CatwarpError(f"{path} unpacks to more than the limit of {limit_mb} MB. Save it as CSV.")


def _filled_sheets(path: Path) -> dict[str, list[list[str]]]:
    """By openpyxl itself, because pandas would turn #DIV/0! into an empty cell."""
    import openpyxl

    sheets = {}
    with path.open("rb") as file, closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as workbook:
        for sheet in workbook.worksheets:
            sheet.reset_dimensions()  # some programs record a wrong size
            rows = [[cell_text(cell) for cell in row] for row in sheet.iter_rows(values_only=True)]
            width = max((place for row in rows for place, cell in enumerate(row, start=1) if cell), default=0)
            if width:
                sheets[sheet.title] = [row[:width] + [""] * (width - len(row)) for row in rows]
    return sheets


def cell_text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return unescaped(unicodedata.normalize("NFC", str(value).strip()))
