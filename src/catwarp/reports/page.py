"""One self-contained HTML page.

It shows, in order: where the data come from, the answer, whatever was added before the first heading, the warnings,
and then the rest. So add first the figure that shows the answer.
"""

import base64
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import jinja2
from matplotlib import rc_context
from matplotlib.figure import Figure

from catwarp import __version__
from catwarp.errors import warn
from catwarp.plumbing.files import short_enough
from catwarp.plumbing.output import Output
from catwarp.plumbing.progress import with_progress
from catwarp.reports.figures.fonts import add_fallback_fonts, pdf_font_type, without_glyph_warnings
from catwarp.reports.figures.style import NARROW, WIDE, styled
from catwarp.reports.tables import LONGEST_UNBROKEN, Column, split_to_fit_paper

MAX_ROWS_SHOWN = 1000
PIXELS_PER_INCH = 145

Draw = Callable[[float], Figure]  # given the inches that there are across


class Page:
    def __init__(self, title: str, notices: Iterable[str] = (), cautions: Iterable[str] = ()) -> None:
        """`notices` say where the data come from. `cautions` are the warnings that the terminal showed."""
        self.title = title
        self.notices = list(notices)
        self.cautions = list(dict.fromkeys(cautions))
        self.opening: list[dict[str, Any]] = []  # the parts before the first heading, for templates/page.html
        self.body: list[dict[str, Any]] = []
        self.figures: dict[str, Figure] = {}
        self.files: dict[str, str] = {}  # texts to save beside the page, by their names
        self._parts = self.opening  # where the next part goes

    def add(self, kind: str, **content: Any) -> None:
        self._parts.append({"kind": kind} | content)

    def heading(self, text: str, level: int = 2) -> None:
        self._parts = self.body
        self.add("heading", text=text, level=level, id=f"part-{len(self.body)}")

    def say(self, text: str) -> None:
        self.add("text", text=text)

    def bullets(self, texts: Iterable[str]) -> None:
        self.add("list", texts=list(texts))

    @contextmanager
    def folded(self, summary: str, is_open: bool = False) -> Iterator[None]:
        """What is added within this is shown only after a click, and on paper. It cannot hold a heading."""
        outside = self._parts
        inside = self._parts = []
        yield
        self._parts = outside
        if inside:
            self.add("folded", summary=summary, is_open=is_open, parts=inside)

    def table(self, name: str, caption: str, labels: Sequence[Column], values: Sequence[Column]) -> None:
        """`name` is that of the CSV file, and `labels` tell the rows apart. Empty columns are left out."""
        labels = [column for column in labels if any(column.cells)]
        columns = labels + [column for column in values if any(column.cells)]
        if not columns:
            return
        n_rows = len(columns[0].cells)
        shown = [column._replace(cells=column.cells[:MAX_ROWS_SHOWN]) for column in columns]
        pieces = split_to_fit_paper(shown, len(labels))
        self.add("table", name=name, caption=caption, pieces=pieces, more=max(0, n_rows - MAX_ROWS_SHOWN))

    def figure(self, name: str, draw: Draw, caption: str) -> None:
        """A wide figure is drawn a second time for phones, with its panels under each other."""
        name = self._unused_file_name(name)
        figure = draw(WIDE)
        svg = self._as_svg(figure)
        narrow_svg = self._as_svg(draw(NARROW)) if figure.get_figwidth() > NARROW else None
        self.figures[name] = figure
        self.files[f"figures/{name}.svg"] = svg
        self.add(
            "figure",
            name=name,
            caption=caption,
            source=_as_address(svg),
            narrow_source=_as_address(narrow_svg) if narrow_svg else None,
            width=round(PIXELS_PER_INCH * figure.get_figwidth()),
        )

    @styled
    def _as_svg(self, figure: Figure) -> str:
        self.cautions += warn(caution for caution in add_fallback_fonts(figure) if caution not in self.cautions)
        drawing = io.StringIO()
        with without_glyph_warnings():
            figure.savefig(drawing, format="svg", metadata={"Date": None})
        return drawing.getvalue()

    def _unused_file_name(self, wanted: str) -> str:
        stem = short_enough(re.sub(r"[^\w-]+", "-", wanted).lower())
        name = stem
        number = len(self.figures)
        while name in self.figures:
            name = f"{stem}-{number}"
            number += 1
        return name

    def html(self, answer: Sequence[str]) -> str:
        loader = jinja2.PackageLoader("catwarp.reports")
        environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
        template = environment.get_template("page.html")
        return template.render(page=self, answer=answer, longest_unbroken=LONGEST_UNBROKEN, version=__version__)

    @styled
    def save_figures_and_files(self, output: Output) -> None:
        for name, text in self.files.items():
            output.text(name, text)
        with without_glyph_warnings():
            for name, figure in with_progress(self.figures.items(), len(self.figures), "Saving figures"):
                with rc_context({"pdf.fonttype": pdf_font_type(figure)}):
                    figure.savefig(output.draft(f"figures/{name}.pdf"), metadata={"CreationDate": None})


def _as_address(svg: str) -> str:
    return f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"
