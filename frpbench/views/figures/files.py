"""A figure as SVG, PNG and PDF, drawn with no browser and no network."""

import io
import re
from collections.abc import Sequence

from frpbench.errors import unknown
from frpbench.views.figures.figure import Spec, standalone
from frpbench.views.figures.style import END, ITALIC, LOWERED, THEME

FORMATS = ("svg", "png", "pdf")
DOTS_PER_INCH = 300
SINGLE_MM, DOUBLE_MM = 90, 190
TALLEST_MM = 225  # which leaves room for a caption
PIXELS_IN_MM = 4  # at which the theme's smallest type is about 8 pt
SPANS = {ITALIC: 'font-style="italic"', LOWERED: 'baseline-shift="-25%" font-size="80%"'}


def figure_files(spec: Spec, stem: str, formats: Sequence[str] = FORMATS) -> dict[str, bytes]:
    """`STEM.FORMAT` -> content, in the project's theme."""
    import vl_convert

    writers = {
        "svg": str.encode,
        "png": lambda svg: vl_convert.svg_to_png(svg, ppi=DOTS_PER_INCH),
        "pdf": vl_convert.svg_to_pdf,
    }
    for form in formats:
        if form not in writers:
            raise unknown("figure format", form, writers)
    svg = vl_convert.vegalite_to_svg({**standalone(spec), "config": THEME}, allowed_base_urls=[])
    return {f"{stem}.{form}": writers[form](svg) for form in formats}


def printed(spec: Spec, formats: Sequence[str]) -> tuple[int, dict[str, bytes]]:
    """For a journal: the figure's width in mm, which is one column or two, and its file in each format."""
    import vl_convert

    svg = figure_files(spec, "", ["svg"])[".svg"].decode()
    svg = re.sub(r">[^<]+<", lambda text: _with_spans(text[0]), svg)
    size = re.search(r'width="([\d.]+)" height="([\d.]+)" viewBox="[^"]*"', svg)
    assert size
    width, height = float(size[1]), float(size[2])
    millimetres = SINGLE_MM if width <= 1.1 * SINGLE_MM * PIXELS_IN_MM else DOUBLE_MM
    padded = max(width, millimetres * PIXELS_IN_MM, height * millimetres / TALLEST_MM)
    box = f'viewBox="{(width - padded) / 2:g} 0 {padded:g} {height:g}" style="background-color: white"'

    def sized(scale: float, unit: str = "") -> str:
        across, down = millimetres * scale, millimetres * scale * height / padded
        return svg.replace(size[0], f'width="{across:.2f}{unit}" height="{down:.2f}{unit}" {box}', 1)

    points = sized(72 / 25.4)  # the converters take a pixel for a point
    writers = {
        "svg": lambda: sized(1, "mm").encode(),
        "png": lambda: vl_convert.svg_to_png(points, ppi=DOTS_PER_INCH),
        "pdf": lambda: _in_order(vl_convert.svg_to_pdf(points)),
    }
    return millimetres, {form: writers[form]() for form in formats}


def _in_order(pdf: bytes) -> bytes:
    """The converter lists and numbers its resources at random. They are sorted in place, and copied in that order."""
    import pypdf

    listed = re.sub(rb"(?m)(?:^ +/\w+ \d+ 0 R\n){2,}", lambda lines: b"".join(sorted(lines[0].splitlines(True))), pdf)
    # pypdf would copy the sRGB profile again for each use.
    plain = re.sub(rb"\[/ICCBased \d+ 0 R\]", lambda profile: b"/DeviceRGB".ljust(len(profile[0])), listed)
    writer, copied = pypdf.PdfWriter(), io.BytesIO()
    writer.add_page(pypdf.PdfReader(io.BytesIO(plain)).pages[0])
    writer.write(copied)
    return copied.getvalue()


def _with_spans(text: str) -> str:
    for mark, style in SPANS.items():
        text = re.sub(f"{mark}([^{ITALIC}-{END}<]*){END}", rf"<tspan {style}>\1</tspan>", text)
    return text
