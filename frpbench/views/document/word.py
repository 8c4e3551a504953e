"""A paper as a Word file, with real tables, captions and equations."""

import io
import zipfile
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.table import WD_TABLE_ALIGNMENT
from docx.enum.text import WD_ALIGN_PARAGRAPH as ALIGN
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Mm, Pt, RGBColor

from frpbench.formulas.typeset import PHONE, Typeset
from frpbench.output.page_fit import GAP, SMALL_POINTS
from frpbench.output.tables import cell
from frpbench.views.document.elements import (
    PAGE_MM,
    TEXT_MM,
    Cite,
    Display,
    Element,
    Heading,
    PaperTable,
    Paragraph,
    Picture,
    Text,
)
from frpbench.views.document.word_maths import equation

TABLE_TEXT = "Table Text"
TYPE_SIZES = {"Normal": 10, "Heading 1": 14, "Heading 2": 12, "Caption": 9, TABLE_TEXT: SMALL_POINTS}


def word_file(elements: Sequence[Element], references: Mapping[str, str]) -> bytes:
    """`references` holds each source's line by its key, in the order in which they are numbered."""
    writer = _Writer(list(references))
    for element in elements:
        writer.add(element)
    if references:
        writer.add(Heading("References"))
    for number, line in enumerate(references.values(), 1):
        writer.add(Paragraph([f"[{number}] {line}"]))
    saved = io.BytesIO()
    writer.document.save(saved)
    return _undated(saved)


def _undated(saved: io.BytesIO) -> bytes:
    """The archive without the time of writing, so that the same paper is the same bytes."""
    undated = io.BytesIO()
    with zipfile.ZipFile(saved) as source, zipfile.ZipFile(undated, "w") as copy:
        for name in source.namelist():
            copy.writestr(zipfile.ZipInfo(name), source.read(name), zipfile.ZIP_DEFLATED)
    return undated.getvalue()


def _element(name: str, *children: Any, **attributes: object) -> Any:
    element = OxmlElement(f"w:{name}", {qn(f"w:{key}"): str(value) for key, value in attributes.items()})
    element.extend(children)
    return element


def _blank_document() -> Any:
    document = docx.Document()
    document.core_properties.author = document.core_properties.comments = ""
    page = document.sections[0]
    page.page_width, page.page_height = map(Mm, PAGE_MM)
    page.left_margin = page.right_margin = Mm((PAGE_MM[0] - TEXT_MM) / 2)
    page.top_margin = page.bottom_margin = Mm(20)
    document.styles.add_style(TABLE_TEXT, WD_STYLE_TYPE.PARAGRAPH)
    for name, size in TYPE_SIZES.items():
        style = document.styles[name]
        style.element.get_or_add_rPr().clear()
        style.font.name = "Times New Roman"
        style.font.size = Pt(size)
        style.font.bold = name.startswith("Heading")
        style.font.color.rgb = RGBColor(0, 0, 0)
        style.paragraph_format.line_spacing = 1
        style.paragraph_format.space_after = Pt(2 if name == TABLE_TEXT else 6)
    document.styles["Caption"].paragraph_format.space_before = Pt(10)
    return document


class _Writer:
    def __init__(self, keys: Sequence[str]) -> None:
        self.document = _blank_document()
        self._keys = keys
        self._numbers: Counter[str] = Counter()
        self._table_style = self.document.styles[TABLE_TEXT].style_id

    def add(self, element: Element) -> None:
        if isinstance(element, Heading):
            self._write(self.document.add_heading(level=element.level), [element.text])
        elif isinstance(element, Paragraph):
            self._write(self.document.add_paragraph(), element.text)
        elif isinstance(element, Display):
            for line in element.lines:
                paragraph = self.document.add_paragraph()
                paragraph.alignment = ALIGN.CENTER
                self._write(paragraph, [line])
        elif isinstance(element, Picture):
            self._picture(element)
        else:
            self._paper_table(element)

    def _write(self, paragraph: Any, text: Text) -> None:
        for piece in text:
            if isinstance(piece, str):
                paragraph.add_run(cell(piece))
            elif isinstance(piece, Cite):
                paragraph.add_run(f"[{self._keys.index(piece.key) + 1}]")
            else:
                _add_maths(paragraph, piece)

    def _caption(self, kind: str, text: Text) -> Any:
        """Its number is a field, which Word updates and can refer to."""
        self._numbers[kind] += 1
        paragraph = self.document.add_paragraph(f"{kind} ", "Caption")
        number = paragraph.add_run(str(self._numbers[kind]))
        paragraph._p.append(_element("fldSimple", number._r, instr=rf"SEQ {kind} \* ARABIC"))
        self._write(paragraph, [". ", *text])
        return paragraph

    def _picture(self, picture: Picture) -> None:
        paragraph = self.document.add_paragraph()
        paragraph.alignment = ALIGN.CENTER
        paragraph.paragraph_format.keep_with_next = True
        paragraph.add_run().add_picture(io.BytesIO(picture.files["png"]), width=Mm(picture.width_mm))
        self._caption("Figure", picture.caption)

    def _paper_table(self, paper_table: PaperTable) -> None:
        for index, widths in enumerate(paper_table.parts()):
            if index:
                caption = self.document.add_paragraph(f"Table {self._numbers['Table']} (continued)", "Caption")
            else:
                caption = self._caption("Table", [paper_table.table.title])
            caption.paragraph_format.keep_with_next = True
            self._table(paper_table, widths)
        for note in paper_table.notes:
            self._write(self.document.add_paragraph(style=TABLE_TEXT), note)

    def _table(self, paper_table: PaperTable, widths: Mapping[int, float]) -> None:
        table = self.document.add_table(0, len(widths))
        table.alignment = WD_TABLE_ALIGNMENT.CENTER
        table.autofit = False
        for column, width in zip(table.columns, widths.values(), strict=True):
            column.width = Pt((width + GAP) * SMALL_POINTS)
        layout = table._tbl.tblPr.find(qn("w:tblLayout"))
        layout.addprevious(_element("tblBorders", _rule("top"), _rule("bottom")))
        # With no margins a number has room to spare, should a wider font stand in for ours.
        layout.addnext(_element("tblCellMar", *(_element(side, w=0, type="dxa") for side in ("left", "right"))))

        headers, numeric = paper_table.headers, paper_table.table.numeric
        sides = {index: ALIGN.RIGHT if numeric[index] else ALIGN.LEFT for index in widths}
        groups = [headers[index][0] for index in widths]
        if any(groups):
            self._group_row(table, groups)
        for place, index in zip(_new_row(table, is_header=True), widths, strict=True):
            self._fill(place, [headers[index][1]], sides[index], is_header=True)
        rows = paper_table.rows()
        for row in rows:
            for place, index in zip(_new_row(table), widths, strict=True):
                setting = self._fill(place, row[index], sides[index])
                if paper_table.is_short and row is not rows[-1]:
                    setting.keep_with_next = True
                if paper_table.has_runovers and row[0]:
                    setting.space_before = Pt(6)

    def _group_row(self, table: Any, groups: Sequence[str]) -> None:
        places = zip(groups, _new_row(table, is_header=True), strict=True)
        for group, members in groupby(places, lambda pair: pair[0]):
            spanned = [place for _, place in members]
            self._fill(spanned[0].merge(spanned[-1]), [group], ALIGN.CENTER, is_header=bool(group))

    def _fill(self, place: Any, text: Text, side: Any, is_header: bool = False) -> Any:
        """Returns the format of the cell's paragraph."""
        paragraph = place.paragraphs[0]
        paragraph._p.style = self._table_style  # by its id: a look-up by name for every cell is slow
        paragraph.alignment = side
        if side == ALIGN.LEFT:
            paragraph.paragraph_format.right_indent = Pt(GAP * SMALL_POINTS)
        elif is_header:  # in a wide font it then wraps, and does not touch its neighbour
            paragraph.paragraph_format.left_indent = Pt(GAP * SMALL_POINTS / 2)
        self._write(paragraph, text)
        if is_header:
            paragraph.paragraph_format.keep_with_next = True
            place._tc.get_or_add_tcPr().append(_element("tcBorders", _rule("bottom")))
        return paragraph.paragraph_format


def _add_maths(paragraph: Any, maths: Typeset) -> None:
    """A long line is several equations, between which it may break."""
    if len(maths.broken()) == 1:
        paragraph._p.append(equation(maths.maths.row))
        return
    for row in maths.maths.rows(PHONE):
        paragraph._p.append(equation(row))
        paragraph.add_run(" ")


def _rule(side: str) -> Any:
    return _element(side, val="single", sz=6, color="000000")


def _new_row(table: Any, is_header: bool = False) -> Sequence[Any]:
    """A row stays on one page, and a header is repeated on each."""
    row = table.add_row()
    properties = row._tr.get_or_add_trPr()
    properties.append(_element("cantSplit"))
    if is_header:
        properties.append(_element("tblHeader"))
    return row.cells
