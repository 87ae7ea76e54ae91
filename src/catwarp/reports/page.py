"""One self-contained HTML page, built from the top down."""

import base64
import io
import re
from collections.abc import Iterable, Sequence
from typing import Any

import jinja2
import pandas as pd
from matplotlib.figure import Figure

from catwarp import __version__
from catwarp.plumbing.files import short_enough
from catwarp.plumbing.output import Output
from catwarp.reports.figures.style import styled

MAX_ROWS_SHOWN = 200
PIXELS_PER_INCH = 145


class Page:
    def __init__(self, title: str, banners: Iterable[str] = ()) -> None:
        """`banners` are what a reader must know before anything else."""
        self.title = title
        self.banners = list(dict.fromkeys(banners))
        self.parts: list[dict[str, Any]] = []  # for templates/page.html
        self.figures: dict[str, Figure] = {}
        self.files: dict[str, str] = {}  # texts to save beside the page, by their names

    def add(self, kind: str, **content: Any) -> None:
        self.parts.append({"kind": kind} | content)

    def heading(self, text: str, level: int = 2) -> None:
        self.add("heading", text=text, level=level, id=f"part-{len(self.parts)}")

    def say(self, text: str) -> None:
        self.add("text", text=text)

    def bullets(self, texts: Iterable[str]) -> None:
        self.add("list", texts=list(texts))

    def table(self, name: str, table: pd.DataFrame, caption: str, columns: Sequence[str] | None = None) -> None:
        """`name` is that of the result's table which has all of it. Empty columns are not shown."""
        if table.empty:
            return
        shown = table[list(columns or table)].head(MAX_ROWS_SHOWN).dropna(axis=1, how="all")
        shown = shown.loc[:, (shown != "").any()]
        cells_by_column = [_as_text(shown[column]) for column in shown]
        self.add(
            "table",
            name=name,
            caption=caption,
            columns=list(shown),
            numeric=[dtype.kind in "iuf" for dtype in shown.dtypes],
            rows=list(zip(*cells_by_column, strict=True)),
            more=len(table) - len(shown),
        )

    @styled
    def figure(self, name: str, figure: Figure, caption: str) -> None:
        name = self._unused_file_name(name)
        drawing = io.StringIO()
        figure.savefig(drawing, format="svg", metadata={"Date": None})
        self.figures[name] = figure
        self.files[f"figures/{name}.svg"] = drawing.getvalue()
        encoded = base64.b64encode(drawing.getvalue().encode()).decode()
        self.add(
            "figure", name=name, svg=encoded, caption=caption, width=round(PIXELS_PER_INCH * figure.get_figwidth())
        )

    def _unused_file_name(self, wanted: str) -> str:
        stem = short_enough(re.sub(r"[^\w-]+", "-", wanted).lower())
        name = stem
        number = len(self.figures)
        while name in self.figures:
            name = f"{stem}-{number}"
            number += 1
        return name

    def html(self) -> str:
        loader = jinja2.PackageLoader("catwarp.reports")
        template = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True).get_template("page.html")
        return template.render(title=self.title, banners=self.banners, parts=self.parts, version=__version__)

    @styled
    def save_figures_and_files(self, output: Output) -> None:
        for name, text in self.files.items():
            output.text(name, text)
        for name, figure in self.figures.items():
            figure.savefig(output.draft(f"figures/{name}.pdf"), metadata={"CreationDate": None})


def _as_text(column: pd.Series) -> list[str]:
    if column.dtype.kind != "f":
        return ["" if pd.isna(cell) else str(cell) for cell in column]
    known = column.dropna()
    if (known == known.round()).all():
        decimals = 0
    elif known.abs().max() >= 20:
        decimals = 1
    else:
        decimals = 3
    return [_number_as_text(number, decimals) for number in column]


def _number_as_text(number: float, decimals: int) -> str:
    """A small number keeps two digits, even beside large ones."""
    if pd.isna(number):
        return ""
    is_small = 1e-12 < abs(number) < (0.001 if decimals == 3 else 1)
    return f"{number:.2g}" if is_small else f"{number:.{decimals}f}"
