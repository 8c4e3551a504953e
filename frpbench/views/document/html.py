"""A document as one web page, with its figures inside it and no script."""

import base64
from collections import Counter
from collections.abc import Mapping, Sequence
from html import escape

from frpbench.output.tables import cell
from frpbench.views.document.elements import Cite, Element, Heading, PaperTable, Paragraph, Picture, Text

STYLE = """
body { max-width: 66rem; margin: 2rem auto; padding: 0 1rem; color: #1a1a1a; background: white;
  font: 16px/1.5 system-ui, "Segoe UI", Arial, "Liberation Sans", sans-serif; overflow-wrap: break-word; }
h1, h2 { color: #12344a; line-height: 1.2; }
h1 { font-size: 1.6rem; }
h2 { font-size: 1.2rem; margin-top: 2rem; }
figure { margin: 2rem 0; break-inside: avoid-page; }
figcaption { margin: 0.5rem 0; }
figure p { margin: 0.3rem 0; color: #565b61; font-size: 0.85rem; }
figure div { overflow-x: auto; }
img { max-width: 100%; }
table { border-collapse: collapse; border-block: 2px solid; font-size: 0.8rem; font-variant-numeric: tabular-nums; }
th, td { padding: 0.2rem 0.35rem; text-align: left; }
th { vertical-align: bottom; border-bottom: 1px solid; }
tbody tr:nth-child(even) { background: #f0f6fa; }
.number { text-align: right; }
"""
PIXELS_IN_MM = 5


def html_file(elements: Sequence[Element], references: Mapping[str, str]) -> str:
    """`references` are as for `word_file`. Each picture must have an SVG file."""
    writer = _Writer(list(references))
    body = [writer.element(element) for element in elements]
    if references:
        body += ["<h2>References</h2><ol>", *(f"<li>{_plain(line)}</li>" for line in references.values()), "</ol>"]
    title = next((element.text for element in elements if isinstance(element, Heading)), "")
    head = [
        '<!doctype html><html lang="en"><head><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f'<title>{_plain(title)}</title><link rel="icon" href="data:,"><style>{STYLE}</style></head><body>',
    ]
    return "\n".join([*head, *body, "</body></html>\n"])


def _plain(text: str) -> str:
    return escape(cell(text))


class _Writer:
    def __init__(self, keys: Sequence[str]) -> None:
        self._keys = keys
        self._numbers: Counter[str] = Counter()

    def element(self, element: Element) -> str:
        if isinstance(element, Heading):
            return f"<h{element.level}>{_plain(element.text)}</h{element.level}>"
        if isinstance(element, Paragraph):
            return f"<p>{self._text(element.text)}</p>"
        if isinstance(element, Picture):
            source = "data:image/svg+xml;base64," + base64.b64encode(element.files["svg"]).decode()
            image = f'<img src="{source}" width="{PIXELS_IN_MM * element.width_mm}" alt="The figure described below">'
            return f"<figure>{image}{self._caption('Figure', element.caption)}</figure>"
        assert isinstance(element, PaperTable)
        notes = "".join(f"<p>{self._text(note)}</p>" for note in element.notes)
        return f"<figure>{self._caption('Table', [element.table.title])}{self._table(element)}{notes}</figure>"

    def _text(self, text: Text) -> str:
        pieces = []
        for piece in text:
            if isinstance(piece, str):
                pieces.append(_plain(piece))
            elif isinstance(piece, Cite):
                pieces.append(f"[{self._keys.index(piece.key) + 1}]")
            else:
                pieces.append(piece.html)
        return "".join(pieces)

    def _caption(self, kind: str, text: Text) -> str:
        self._numbers[kind] += 1
        return f"<figcaption><b>{kind} {self._numbers[kind]}.</b> {self._text(text)}</figcaption>"

    def _table(self, table: PaperTable) -> str:
        sides = [' class="number"' if is_numeric else "" for is_numeric in table.table.numeric]

        def row(tag: str, cells: Sequence[Text]) -> str:
            placed = (f"<{tag}{side}>{self._text(text)}</{tag}>" for side, text in zip(sides, cells, strict=True))
            return f"<tr>{''.join(placed)}</tr>"

        head = row("th", [[header] for header in table.table.headers])
        body = "\n".join(row("td", cells) for cells in table.rows())
        return f"<div><table><thead>{head}</thead>\n<tbody>{body}</tbody></table></div>"
