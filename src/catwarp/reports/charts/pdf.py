"""Shapes as a PDF file of one page, with its font embedded as TrueType (type 42), as journals want.

The numbers in comments are sections of the standard, ISO 32000-1.
"""

import zlib
from collections.abc import Sequence
from functools import cache

from catwarp.reports.charts import font
from catwarp.reports.charts.chart import SHARE_BEFORE_ANCHOR
from catwarp.reports.charts.shapes import Dot, Fill, Points, Shape, Stroke, Word

FONT_NAME = "/CATWRP+DejaVuSans"  # six letters and a plus say that it is only a part of that font
ROUNDING = 0.5523  # how far the handles of a Bézier curve reach in a quarter of a circle, in radii


def has_letters_for(shapes: Sequence[Shape]) -> bool:
    letters = set("".join(shape.text for shape in shapes if isinstance(shape, Word)))
    return letters <= font.glyphs().keys()


def as_pdf(shapes: Sequence[Shape], width: float, height: float) -> bytes:
    opacities = sorted({shape.opacity for shape in shapes if not isinstance(shape, Word)})
    states = " ".join(f"/Opacity{each:g} << /ca {each:g} /CA {each:g} >>" for each in opacities)
    page = (
        f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 {width:.2f} {height:.2f}] /Contents 4 0 R"
        f" /Resources << /Font << /Sans 5 0 R >> /ExtGState << {states} >> >> >>"
    )
    background = f"1 j 1 1 1 rg 0 0 {width:.2f} {height:.2f} re f"
    drawing = "\n".join([background, *(f"q {_operators(shape)} Q" for shape in shapes)])
    objects = [  # "2 0 R" refers to the second of these
        b"<< /Type /Catalog /Pages 2 0 R >>",
        b"<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        page.encode(),
        _stream(drawing.encode()),
        *_font_objects(),
    ]
    return _file(objects)


def _operators(shape: Shape) -> str:
    """Paths are in 8.5, and text in 9.4."""
    colour = _as_rgb(shape.colour)
    if isinstance(shape, Word):
        before = SHARE_BEFORE_ANCHOR[shape.align] * font.width_of(shape.text, shape.size)
        if shape.is_turned:
            matrix = f"0 1 -1 0 {shape.x:.2f} {shape.y - before:.2f}"
        else:
            matrix = f"1 0 0 1 {shape.x - before:.2f} {shape.y:.2f}"
        glyphs = "".join([f"{font.glyphs()[letter].number:04x}" for letter in shape.text])
        return f"{colour} rg BT /Sans {shape.size:.2f} Tf {matrix} Tm <{glyphs}> Tj ET"
    opacity = f"/Opacity{shape.opacity:g} gs " if shape.opacity < 1 else ""
    match shape:
        case Fill():
            return f"{opacity}{colour} rg {_path(shape.points)} h f"
        case Stroke():
            dashes = " ".join(f"{length:g}" for length in shape.dashes)
            paint = "s" if shape.is_closed else "S"
            return f"{opacity}{colour} RG {shape.width:g} w [{dashes}] 0 d {_path(shape.points)} {paint}"
        case Dot():
            r, k = f"{shape.radius:g}", ROUNDING
            circle = f"1 0 m 1 {k} {k} 1 0 1 c -{k} 1 -1 {k} -1 0 c -1 -{k} -{k} -1 0 -1 c {k} -1 1 -{k} 1 0 c"
            return f"{opacity}{colour} rg {r} 0 0 {r} {shape.x:.2f} {shape.y:.2f} cm {circle} f"


def _path(points: Points) -> str:
    first, *others = [f"{x:.2f} {y:.2f}" for x, y in points]
    return f"{first} m {' l '.join(others)} l"


@cache
def _as_rgb(colour: str) -> str:
    return " ".join(f"{part / 255:.3f}" for part in bytes.fromhex(colour[1:]))


@cache
def _font_objects() -> list[bytes]:
    """The fifth to the ninth of a file (9.7). Text is given as the numbers of glyphs."""
    widths = " ".join(f"{number} [{1000 * width:.0f}]" for number, width in font.glyphs().values())
    file = font.FILE.read_bytes()
    return [
        f"<< /Type /Font /Subtype /Type0 /BaseFont {FONT_NAME} /Encoding /Identity-H /DescendantFonts [6 0 R]"
        " /ToUnicode 9 0 R >>".encode(),
        f"<< /Type /Font /Subtype /CIDFontType2 /BaseFont {FONT_NAME} /FontDescriptor 7 0 R /CIDToGIDMap /Identity"
        f" /CIDSystemInfo << /Registry (Adobe) /Ordering (Identity) /Supplement 0 >> /W [{widths}] >>".encode(),
        f"<< /Type /FontDescriptor /FontName {FONT_NAME} /Flags 32 /FontBBox [-1021 -463 1794 1233] /ItalicAngle 0"
        " /Ascent 929 /Descent -236 /CapHeight 729 /StemV 0 /FontFile2 8 0 R >>".encode(),
        _stream(file, f"/Length1 {len(file)}"),
        _stream(_letters_of_glyphs().encode()),
    ]


def _letters_of_glyphs() -> str:
    """Lets a reader search and copy the text (9.10.3)."""
    pairs = [f"<{glyph.number:04x}> <{ord(letter):04x}>" for letter, glyph in font.glyphs().items()]
    lines = [
        "/CIDInit /ProcSet findresource begin 12 dict begin begincmap",
        "/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def",
        "/CMapName /Adobe-Identity-UCS def /CMapType 2 def",
        "1 begincodespacerange <0000> <ffff> endcodespacerange",
    ]
    for start in range(0, len(pairs), 100):  # the most that a block may hold
        block = pairs[start : start + 100]
        lines += [f"{len(block)} beginbfchar", *block, "endbfchar"]
    return "\n".join([*lines, "endcmap CMapName currentdict /CMap defineresource pop end end"])


def _stream(content: bytes, entries: str = "") -> bytes:
    packed = zlib.compress(content)
    return f"<< /Length {len(packed)} /Filter /FlateDecode {entries} >>\nstream\n".encode() + packed + b"\nendstream"


def _file(objects: Sequence[bytes]) -> bytes:
    """The objects, and then a table of where each starts (7.5)."""
    file = b"%PDF-1.4\n%\xe2\xe3\xcf\xd3\n"
    table = f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, start=1):
        table += f"{len(file):010} 00000 n \n"
        file += f"{number} 0 obj\n".encode() + content + b"\nendobj\n"
    trailer = f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R >>\nstartxref\n{len(file)}\n%%EOF\n"
    return file + (table + trailer).encode()
