"""A member's drawing as HTML that can run no script and fetch nothing."""

import base64
import html
import re
from pathlib import Path
from xml.etree import ElementTree

from frpbench.core.problem import Problem
from frpbench.core.reference import spelt

SVG = "{http://www.w3.org/2000/svg}"
LARGEST = 500_000  # bytes
SHAPES = spelt("svg | g | path | line | rect | circle | ellipse | polygon | polyline | text | tspan | title")
ATTRIBUTES = spelt(
    "viewBox | width | height | d | x | y | x1 | x2 | y1 | y2 | cx | cy | r | rx | ry | dx | dy | points | transform | "
    "opacity | fill | fill-opacity | fill-rule | stroke | stroke-width | stroke-opacity | stroke-dasharray | "
    "stroke-linecap | stroke-linejoin | font-family | font-size | font-style | font-weight | text-anchor"
)
PLAIN_VALUE = re.compile(r"(?:[\w\s#.,%+\-)]|(?<=var)\(|(?<=rotate)\(|(?<=translate)\(|(?<=scale)\()*")


def drawing_html(problem: Problem) -> str:
    """Empty where there is no drawing, or none that can be read.

    Plain shapes are set in the page, and take its colours. Anything more is shown as an image, which is inert.
    """
    try:
        source = _source(problem.drawing)
        root = ElementTree.fromstring(source)
    except (OSError, ValueError, LookupError, ElementTree.ParseError):
        return ""
    if root.tag.removeprefix(SVG) != "svg":
        return ""
    if all(map(_is_plain, root.iter())) and len(list(root.iter())) < 500:
        for element in root.iter():
            element.tag = element.tag.removeprefix(SVG)
        root.attrib |= {"class": "drawing", "role": "img", "aria-label": problem.title}
        return ElementTree.tostring(root, encoding="unicode", short_empty_elements=False)
    address = f"data:image/svg+xml;base64,{base64.b64encode(source).decode()}"
    return f'<img class="drawing" alt="{html.escape(problem.title)}" src="{address}">'


def _source(drawing: str | Path) -> bytes:
    if isinstance(drawing, str) and drawing.lstrip().startswith("<"):
        return drawing.strip().encode()
    with Path(drawing).open("rb") as file:
        return file.read(LARGEST)


def _is_plain(element: ElementTree.Element) -> bool:
    attributes = (name in ATTRIBUTES and PLAIN_VALUE.fullmatch(value) for name, value in element.attrib.items())
    return element.tag.removeprefix(SVG) in SHAPES and all(attributes)
