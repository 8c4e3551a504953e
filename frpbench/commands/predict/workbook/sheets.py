"""The two layouts of a sheet of working, and how they are written."""

import io
import math
import re
import textwrap
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
import xlsxwriter
from xlsxwriter.utility import xl_col_to_name

from frpbench.commands.predict.workbook.cells import OUT_OF_DATE, Live
from frpbench.core.arrays import Array
from frpbench.formulas.excel import NO_VALUE, quoted
from frpbench.output.tables import decimals_for

ROW = "\0"  # stands for the row's number in a formula that serves every member
ROW_ABOVE = "\1"
NOTE_ROWS = 4  # under the title
FIRST_ROW = NOTE_ROWS + 3  # of the members, on every sheet that has a row for each
SMALLEST_PRINT = 75  # per cent, which gives type of 7.5 points
PAGE_WIDTH = 140  # characters across a landscape page, at that size
TALLEST = 400  # points, near Excel's limit for a row
LINE_HEIGHT = 13.5  # points
NOTE_WIDTH = 150  # characters, which a screen shows
FONT_SIZE = 10
A4 = 9
TRUTH = '"TRUE";"TRUE";"FALSE"'  # a number format, without which LibreOffice would show 1 and 0
STYLES: dict[str, dict[str, Any]] = {
    "title": {"bold": True, "font_size": 13, "text_wrap": True},
    "note": {"text_wrap": True},
    "header": {"bold": True, "text_wrap": True, "bg_color": "#E7ECF2", "border": 1, "valign": "bottom"},
    "section": {"bold": True, "bg_color": "#E7ECF2"},
    "text": {"text_wrap": True, "border": 1},
    "live": {"align": "right", "text_wrap": True, "border": 1},
    "result": {"align": "right", "text_wrap": True, "border": 1, "bold": True},
    "input": {"border": 1, "font_color": "#0033CC"},
    "stored": {"align": "right", "text_wrap": True, "border": 1, "italic": True, "bg_color": "#F0F0F0"},
}
ALERT = {"font_color": "#9C0006", "bg_color": "#FFC7CE"}
WARNING = {"font_color": "#6B4A00", "bg_color": "#FFEB9C"}


@dataclass(frozen=True)
class ColumnHeading:
    symbol: str
    meaning: str = ""
    unit: str = ""
    working: str = ""  # the formula, as a paper would print it
    style: str = "live"
    width: int = 13
    number_format: str = ""  # by default, one that suits the values
    options: Sequence[str] = ()  # the labels that an input offers

    @property
    def label(self) -> str:
        return self.symbol if self.unit in ("", "fraction") else f"{self.symbol} ({self.unit})"

    @property
    def in_full(self) -> str:
        """Over a column, where a long formula has no room."""
        working = self.working if len(self.working) <= 6 * self.width else ""
        return "\n".join(filter(None, [self.label, self.meaning, working]))


@dataclass(frozen=True)
class Entry:
    heading: ColumnHeading
    formula: str  # empty for plain values
    values: Array
    opening: Sequence[str] = ()  # the formulas of the first rows, where they differ

    @property
    def number_format(self) -> str:
        """The user's own numbers keep every digit. Those of a step show about five."""
        if self.heading.number_format or self.heading.style in ("text", "input") or self.values.dtype.kind in "iU":
            return self.heading.number_format or "General"
        if self.values.dtype.kind != "f":
            is_truth = any(isinstance(value, bool) for value in self.values.tolist())
            return TRUTH if is_truth else "General"
        sizes = np.abs(self.values[np.isfinite(self.values) & (self.values != 0)])
        typical = float(np.median(sizes)) if len(sizes) else 1.0
        return f"{0:.{decimals_for(typical, 5)}f}" if 1e-4 < typical < 1e8 else "0.000E+00"


@lru_cache(maxsize=4096)
def _height(text: str, width: int) -> float:
    """Of a row that shows all of a text. LibreOffice does not fit a row when it opens the file."""
    lines = sum(len(textwrap.wrap(part, max(int(width * 0.98), 1))) or 1 for part in text.split("\n"))
    return min(LINE_HEIGHT * lines + 2, TALLEST)


class Book:
    """A workbook that is written row by row, so that a long schedule needs little memory."""

    def __init__(self, file: xlsxwriter.Workbook) -> None:
        self.file = file
        self._formats: dict[tuple[str, str, str], Any] = {}

    def format(self, style: str, number_format: str = "General", align: str = "") -> Any:
        key = style, number_format, align
        if key not in self._formats:
            common = {"valign": "top", "font_size": FONT_SIZE, "border_color": "#BBBBBB", "num_format": number_format}
            aligned = {"align": align, "indent": int(align == "left")} if align else {}
            self._formats[key] = self.file.add_format(common | STYLES[style] | aligned)
        return self._formats[key]

    def page(self, name: str, footer: str) -> Any:
        page = self.file.add_worksheet(name)
        page.set_paper(A4)
        page.set_margins(0.4, 0.4, 0.5, 0.7)
        page.set_footer(f"&L&8{footer}&R&8&A, page &P of &N")
        page.hide_gridlines(2)
        return page

    def highlight(self, page: Any, area: Sequence[int], criteria: str, colours: dict[str, str]) -> None:
        """`criteria` is a formula in which {} is the cell."""
        formula = "=" + criteria.format(f"{xl_col_to_name(area[1])}{area[0] + 1}")
        page.conditional_format(
            *area, {"type": "formula", "criteria": formula, "format": self.file.add_format(colours)}
        )

    def note(self, page: Any, row: int, widths: Sequence[int], text: str, style: str = "note", first: int = 0) -> None:
        """Across some columns, from the `first`."""
        size = STYLES[style].get("font_size", FONT_SIZE) / FONT_SIZE
        page.set_row(row, size * _height(text, int(sum(widths) / size)))
        if len(widths) > 1:
            page.merge_range(row, first, row, first + len(widths) - 1, "", self.format(style))
        page.write_string(row, first, text, self.format(style))


@dataclass
class Sheet:
    name: str
    title: str = ""
    notes: list[str] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)

    def address(self, position: int) -> str:
        raise NotImplementedError

    def write(self, book: Book, footer: str) -> Any:
        raise NotImplementedError

    def add(self, heading: ColumnHeading, content: Live, opening: Sequence[str] = ()) -> Live:
        """It returns the new cell."""
        self.entries.append(Entry(heading, content.formula, content.values, opening))
        return Live(self.address(len(self.entries) - 1), content.values)

    def store(self, heading: ColumnHeading, values: Array) -> Live:
        return self.add(heading, Live("", values))

    def _writer(self, book: Book, page: Any, entry: Entry, align: str = "") -> Callable[[int, int, int], None]:
        """A function of a cell's row and column, and the member."""
        style = book.format(entry.heading.style, entry.number_format, align)
        *opening, usual = [text.replace(f"'{self.name}'!", "") for text in (*entry.opening, entry.formula)]
        values = entry.values.tolist()

        def write(row: int, column: int, member: int) -> None:
            value = values[member]
            if value == "" or (isinstance(value, float) and not math.isfinite(value)):
                value = NO_VALUE
            if formula := opening[member] if member < len(opening) else usual:
                formula = formula.replace(ROW, str(row + 1)).replace(ROW_ABOVE, str(row))
                page.write_formula(row, column, f"={formula}", style, value)
            elif value is None:
                page.write_blank(row, column, None, style)
            elif isinstance(value, str):  # never `write`, which takes =A1 for a formula
                page.write_string(row, column, value, style)
            else:
                page.write(row, column, value, style)

        return write


@dataclass
class RowSheet(Sheet):
    """A row for each member, and a column for each entry."""

    groups: list[int] = field(default_factory=list)  # the first of some columns that are best printed on one page

    def address(self, position: int) -> str:
        return f"'{self.name}'!{xl_col_to_name(position)}{ROW}"

    @property
    def last_row(self) -> int:
        return FIRST_ROW + len(self.entries[0].values) - 1

    def area(self, first: int, last: int) -> tuple[int, int, int, int]:
        """The members' cells in these columns."""
        return FIRST_ROW - 1, first, self.last_row - 1, last

    def write(self, book: Book, footer: str) -> Any:
        page = book.page(self.name, footer)
        widths = [entry.heading.width for entry in self.entries]
        for column, width in enumerate(widths):
            page.set_column(column, column, width)
        breaks = self._page_breaks(widths)
        # The first column is printed on every page, so the notes keep out of it, and end with the first page.
        beside = widths[1 : breaks[0] if breaks else None]
        across = [width for width, edge in zip(beside, accumulate(beside), strict=True) if edge <= NOTE_WIDTH]
        book.note(page, 0, across, self.title, "title", first=1)
        for row, note in enumerate(self.notes, 1):
            book.note(page, row, across, note, first=1)
        self._write_headers(book, page)
        writers = [self._writer(book, page, e, "left" if e.heading.width > 25 else "") for e in self.entries]
        texts = [(e.values.tolist(), e.heading.width - 2) for e in self.entries if e.values.dtype.kind in "UO"]
        for member, row in enumerate(range(FIRST_ROW - 1, self.last_row)):
            heights = [_height(own[member], width) for own, width in texts if isinstance(own[member], str)]
            page.set_row(row, max(heights, default=None))
            for column, write in enumerate(writers):
                write(row, column, member)
        book.highlight(page, self.area(0, len(widths) - 1), "{}=" + quoted(OUT_OF_DATE), ALERT)
        page.freeze_panes(FIRST_ROW - 1, 1)
        page.set_landscape()
        if breaks:
            page.set_print_scale(SMALLEST_PRINT)
            page.set_v_pagebreaks(breaks)
        else:
            page.fit_to_pages(1, 0)
        page.repeat_rows(FIRST_ROW - 2)
        page.repeat_columns(0)
        page.print_across()
        return page

    def _write_headers(self, book: Book, page: Any) -> None:
        headers = [(entry.heading.in_full, entry.heading.width) for entry in self.entries]
        page.set_row(FIRST_ROW - 2, max(_height(text, width - 1) for text, width in headers) + LINE_HEIGHT)
        for column, (text, _) in enumerate(headers):
            page.write_string(FIRST_ROW - 2, column, text, book.format("header"))

    def _page_breaks(self, widths: Sequence[int]) -> list[int]:
        """The columns that begin a new page."""
        if sum(widths) <= PAGE_WIDTH:
            return []
        ends = dict(pairwise([*self.groups, len(widths)]))
        breaks = [1]
        for column in range(2, len(widths)):
            if widths[0] + sum(widths[breaks[-1] : ends.get(column, column + 1)]) > PAGE_WIDTH:
                breaks.append(column)
        return breaks[1:]


class Lines(Sheet):
    """One member, with a line for each entry, as in a calculation by hand."""

    HEADERS = ("Symbol", "Meaning", "Formula", "Value", "Unit")
    WIDTHS = (14, 36, 44, 22, 10)
    VALUE = 3

    def address(self, position: int) -> str:
        return f"'{self.name}'!${xl_col_to_name(self.VALUE)}${self._first_row + position + 1}"

    @property
    def _first_row(self) -> int:
        return len(self.notes) + 2

    def text(self, text: str, style: str = "section") -> None:
        """A line across the page."""
        self.add(ColumnHeading(text, style=style), Live("", np.array([None])))

    def write(self, book: Book, footer: str) -> Any:
        page = book.page(self.name, footer)
        for column, width in enumerate(self.WIDTHS):
            page.set_column(column, column, width)
        book.note(page, 0, self.WIDTHS, self.title, "title")
        for row, note in enumerate(self.notes, 1):
            book.note(page, row, self.WIDTHS, note)
        page.write_row(self._first_row - 1, 0, self.HEADERS, book.format("header"))
        for row, entry in enumerate(self.entries, self._first_row):
            heading = entry.heading
            if heading.style in ("section", "note"):
                book.note(page, row, self.WIDTHS, heading.symbol, heading.style)
                continue
            texts = [heading.symbol, heading.meaning, heading.working, str(entry.values[0]), heading.unit]
            heights = [_height(text, width - 2) for text, width in zip(texts, self.WIDTHS, strict=True)]
            page.set_row(row, max(*heights, 3 * LINE_HEIGHT if heading.width > 25 else 0))  # live words may grow
            for column, text in enumerate(texts):
                page.write_string(row, column, text, book.format("text", align="left"))
            self._writer(book, page, entry, "right")(row, self.VALUE, 0)
            if heading.options:
                options = {"validate": "list", "source": list(heading.options)}
                page.data_validation(row, self.VALUE, row, self.VALUE, options)
        area = self._first_row, self.VALUE, self._first_row + len(self.entries), self.VALUE
        book.highlight(page, area, "{}=" + quoted(OUT_OF_DATE), ALERT)
        page.set_landscape()  # upright, the type would shrink to under 6 points
        page.fit_to_pages(1, 0)
        page.repeat_rows(self._first_row - 1)
        return page


def in_row(cell: Live, row: str = "ROW()") -> Live:
    """A cell of a RowSheet, found by its position. Sorting or inserting rows then never mixes two members."""
    sheet, _, column = cell.formula.removesuffix(ROW).rpartition("!")
    return Live(f"INDEX({sheet}!${column}:${column},{row})", cell.values)


def sheet_name(text: str, taken: Sequence[Sheet]) -> str:
    """One that Excel allows."""
    stem = re.sub(r"[^\w .-]", "-", text)[:28]
    names = {sheet.name.lower() for sheet in taken} | {"history"}
    candidates = (stem, *(f"{stem} {number}" for number in range(2, len(names) + 2)))
    return next(name for name in candidates if name.lower() not in names)


@contextmanager
def new_book(content: io.BytesIO, title: str) -> Iterator[Book]:
    with xlsxwriter.Workbook(content, {"constant_memory": True}) as file:
        file.set_properties({"title": title, "created": datetime(2000, 1, 1)})  # the same input gives the same bytes
        yield Book(file)
