"""From a function that draws a figure to its files. Figures are independent, so workers can share them."""

import base64
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from catwarp.reports.charts.chart import POINTS_PER_INCH, Chart
from catwarp.reports.charts.pdf import as_pdf, has_letters_for
from catwarp.reports.charts.shapes import shapes_of
from catwarp.reports.charts.svg import as_svg
from catwarp.reports.figures.style import NARROW, WIDE

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PIXELS_PER_INCH = 145

Draw = Callable[[float], "Chart | Figure"]  # given the inches that there are across


class Rendering(NamedTuple):
    svg: str
    narrow_svg: str | None  # for phones, with its panels under each other; None if it is narrow anyway
    pdf: bytes  # empty unless it was asked for
    pixels_across: int
    cautions: list[str]

    @property
    def address(self) -> str:
        return _as_address(self.svg)

    @property
    def narrow_address(self) -> str | None:
        return _as_address(self.narrow_svg) if self.narrow_svg else None


class Files(NamedTuple):
    """Of a figure at one width."""

    svg: str
    pdf: bytes
    inches_across: float
    cautions: list[str]


def render(draw: Draw, with_pdf: bool) -> Rendering:
    wide = _files(draw(WIDE), with_pdf)
    is_narrow = round(wide.inches_across, 6) <= NARROW
    narrow_svg = None if is_narrow else _files(draw(NARROW), with_pdf=False).svg
    return Rendering(wide.svg, narrow_svg, wide.pdf, round(PIXELS_PER_INCH * wide.inches_across), wide.cautions)


def _files(drawing: "Chart | Figure", with_pdf: bool) -> Files:
    """matplotlib finds fonts for other scripts, and joins and orders their letters. It is slow, even to import."""
    if isinstance(drawing, Chart):
        shapes = shapes_of(drawing)
        if has_letters_for(shapes):
            svg = as_svg(shapes, drawing.width, drawing.height)
            pdf = as_pdf(shapes, drawing.width, drawing.height) if with_pdf else b""
            return Files(svg, pdf, drawing.width / POINTS_PER_INCH, cautions=[])

    from catwarp.reports.figures import with_matplotlib

    figure, cautions = with_matplotlib.with_fonts(drawing)
    pdf = with_matplotlib.as_pdf(figure) if with_pdf else b""
    return Files(with_matplotlib.as_svg(figure), pdf, figure.get_figwidth(), cautions)


def _as_address(svg: str) -> str:
    return f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"
