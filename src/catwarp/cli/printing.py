"""Answers and tables on the terminal."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

    from catwarp import Report


def print_answer(report: "Report") -> None:
    """It comes last, where the eye is."""
    print(f"\n{report.answer}\n\nWrote {report.path}")


def print_table(table: "pd.DataFrame") -> None:
    numbers = table.select_dtypes("number")
    whole = [name for name in numbers if (numbers[name].dropna() % 1 == 0).all()]
    with_gaps = {name: numbers[name].astype(float).map("{:.0f}".format).replace("nan", "") for name in whole}
    print(table.assign(**with_gaps).to_string(index=False, na_rep="", float_format=_number))


def _number(value: float) -> str:
    is_small = 1e-12 < value < 0.001  # a small rate is not 0
    return f"{value:.1g}" if is_small else f"{value:.3f}"


def print_rows(table: "pd.DataFrame", template: str) -> None:
    for row in table.to_dict("records"):
        print(template.format_map(row))
