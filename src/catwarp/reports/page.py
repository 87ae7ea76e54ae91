"""One self-contained HTML page, with every table also as CSV and every figure as PDF and SVG."""

import base64
import html
import io
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd
from matplotlib.figure import Figure

from catwarp import __version__
from catwarp.errors import CatwarpWarning
from catwarp.plumbing.files import PathLike, short_enough
from catwarp.plumbing.output import Output, open_output
from catwarp.plumbing.workers import Workers
from catwarp.reports.figures import styled

MAX_ROWS_SHOWN = 200


@dataclass(frozen=True, repr=False)
class Report:
    """What an analysis returns. Tables and figures have the names of their files."""

    html: str
    tables: dict[str, pd.DataFrame]
    figures: dict[str, Figure]
    path: Path | None  # of the page, if it was saved

    def __repr__(self) -> str:
        return f"<Report: tables {', '.join(self.tables)}; figures {', '.join(self.figures)}>"

    def _repr_html_(self) -> str:
        return f'<iframe sandbox srcdoc="{html.escape(self.html)}" width="100%" height="700"></iframe>'


class Page:
    """Get one from `open_page`."""

    def __init__(self, title: str, output: Output | None) -> None:
        self.title, self.output = title, output
        self._workers = Workers()
        self.banners: list[str] = []
        self.parts: list[dict[str, Any]] = []
        self.tables: dict[str, list[pd.DataFrame]] = {}
        self.figures: dict[str, Figure] = {}
        self.files: dict[str, str] = {}

    def workers(self, jobs: int, scheduler: str | None) -> Workers:
        """Their finished tasks wait beside the page until it is saved."""
        self._workers = Workers(jobs, scheduler, self.output)
        return self._workers

    def warn(self, cautions: Iterable[str]) -> None:
        """What could make a result mislead goes both to the terminal and to the top of the page."""
        for caution in cautions:
            if caution not in self.banners:
                self.banners.append(caution)
                warnings.warn(caution, CatwarpWarning, stacklevel=3)

    def add(self, kind: str, **content: Any) -> None:
        self.parts.append({"kind": kind} | content)

    def heading(self, text: str, level: int = 2) -> None:
        self.add("heading", text=text, level=level, id=f"part-{len(self.parts)}")

    def say(self, text: str) -> None:
        self.add("text", text=text)

    def bullets(self, texts: Iterable[str]) -> None:
        self.add("list", texts=list(texts))

    def table(
        self,
        name: str,
        table: pd.DataFrame,
        caption: str = "",
        of: Mapping[str, Any] | None = None,
        shown: list[str] | None = None,
    ) -> None:
        """Shown if it has a caption. Tables of one name share a file, told apart by the columns in `of`."""
        self.tables.setdefault(name, []).append(pd.concat([pd.DataFrame(of or {}, table.index), table], axis=1))
        if caption and len(table):
            part = table[shown or list(table)].head(MAX_ROWS_SHOWN).dropna(axis=1, how="all")
            part = part.loc[:, (part != "").any()]
            self.add(
                "table",
                name=name,
                caption=caption,
                columns=list(part),
                numeric=[kind.kind in "iuf" for kind in part.dtypes],
                rows=list(zip(*(_as_text(part[column]) for column in part), strict=True)),
                more=len(table) - len(part),
            )

    @styled
    def figure(self, name: str, figure: Figure, caption: str) -> None:
        name = stem = short_enough(re.sub(r"[^\w-]+", "-", name).lower())
        number = len(self.figures)
        while name in self.figures:
            name = f"{stem}-{number}"
            number += 1
        drawing = io.StringIO()
        figure.savefig(drawing, format="svg", metadata={"Date": None})
        self.figures[name], self.files[f"figures/{name}.svg"] = figure, drawing.getvalue()
        encoded = base64.b64encode(drawing.getvalue().encode()).decode()
        self.add("figure", name=name, svg=encoded, caption=caption, width=round(145 * figure.get_figwidth()))

    @styled
    def finish(self) -> Report:
        templates = jinja2.Environment(
            loader=jinja2.PackageLoader("catwarp.reports"), autoescape=True, trim_blocks=True
        )
        content = {"title": self.title, "banners": self.banners, "parts": self.parts, "version": __version__}
        text = templates.get_template("page.html").render(content)
        tables = {name: pd.concat(parts, ignore_index=True) for name, parts in self.tables.items()}
        tables = {name: table for name, table in tables.items() if len(table.columns)}
        if not self.output:
            return Report(text, tables, self.figures, None)
        for name, table in tables.items():
            self.output.table(f"{name}.csv", table)
        for name, file in self.files.items():
            self.output.text(name, file)
        for name, figure in self.figures.items():
            figure.savefig(self.output.draft(f"figures/{name}.pdf"), metadata={"CreationDate": None})
        self.output.text("report.html", text)
        self.output.publish()
        self._workers.forget()
        return Report(text, tables, self.figures, self.output.folder / "report.html")


@contextmanager
def open_page(title: str, command: str, out: PathLike | None) -> Iterator[Page]:
    with open_output(out, command, "report.html") as output:
        yield Page(title, output)


def _as_text(column: pd.Series) -> list[str]:
    if column.dtype.kind != "f":
        return ["" if pd.isna(cell) else str(cell) for cell in column]
    known = column.dropna()
    form = "{:.0f}" if (known == known.round()).all() else "{:.1f}" if known.abs().max() >= 20 else "{:.3f}"
    least = 0.001 if form == "{:.3f}" else 1  # a proportion keeps two digits, even beside large numbers
    return ["" if pd.isna(x) else f"{x:.2g}" if 1e-12 < abs(x) < least else form.format(x) for x in column]
