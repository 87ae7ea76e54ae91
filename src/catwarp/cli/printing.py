"""Answers and tables on the terminal."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

    from catwarp import Report


def print_answer(report: "Report") -> None:
    """It comes last, where the eye is."""
    print(f"\n{report.answer}\n\nWrote {report.path}")


def print_table(table: "pd.DataFrame") -> None:
    with_gaps = {name: table[name].astype(object).fillna("") for name in table.select_dtypes("Int64")}  # not <NA>
    print(table.assign(**with_gaps).to_string(index=False, na_rep="", float_format=_number))


def _number(value: float) -> str:
    if value.is_integer():
        return f"{value:.0f}"
    is_small = 1e-12 < value < 0.001  # a small rate is not 0
    return f"{value:.1g}" if is_small else f"{value:.3f}"


def print_rows(table: "pd.DataFrame", template: str) -> None:
    for row in table.to_dict("records"):
        print(template.format_map(row))
