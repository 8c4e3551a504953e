"""A table holds real numbers and a format for each column. `render` writes tables in any form."""

import json
import math
import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import polars as pl

from frpbench.errors import InputError, unknown
from frpbench.output.escaping import latex_text, markdown_text, spreadsheet_text, unset_in_latex
from frpbench.output.page_fit import SMALL_POINTS, Need, breakable_latex, fit, text_width
from frpbench.output.phrases import name_and_unit
from frpbench.output.terminal import printable, width, wrapped

DATA_FORMS = ("csv", "json")  # for programs: every digit, and no captions
# The page of LaTeX's plain article is 345 pt wide. These are in ems of 10 pt type, and then of small type.
LATEX_ROOM, LATEX_GAP = 34.5, 1.2
SMALL_LATEX_ROOM = 344 / SMALL_POINTS
LATEX_LINES = 40
LATEX_BREAK = r"\par\medskip"


def cell(value: Any) -> str:
    """Any value as one line of text."""
    if isinstance(value, float):
        return f"{value:.6g}"
    if isinstance(value, list):
        return ", ".join(map(cell, value))
    return "" if value is None else " ".join(printable(str(value)).splitlines())


def number(value: float | None, places: int = 3) -> str:
    if value is None:
        return "-"
    return f"{value:.{places}f}" if abs(value) < 1e5 else f"{value:.1e}"


@dataclass(frozen=True)
class Format:
    """How a column's values are printed, and how Excel shows them. A missing value is a dash."""

    text: Callable[[Any], str] = cell
    excel: str = "General"

    def __call__(self, value: Any) -> str:
        return "-" if value is None else self.text(value)


def decimals(places: int) -> Format:
    return Format(lambda value: number(value, places), f"{0:.{places}f}")


def to_figures(value: float, count: int) -> float:
    """Rounded to this many significant figures."""
    return float(f"{value:.{count}g}")


def figures(count: int) -> Format:
    """Significant figures, with no trailing zeros."""
    return Format(lambda value: f"{to_figures(value, count):g}")


def decimals_for(value: float, count: int) -> int:
    """The decimals that show a value to `count` significant figures."""
    magnitude = math.floor(math.log10(abs(value))) if value else 0
    return min(max(count - 1 - magnitude, 0), 12)


def span(each: Format) -> Format:
    """Of a column whose values are [low, high]."""
    return Format(lambda ends: " to ".join(map(each, ends)))


def ends_of(low: str, high: str) -> pl.Expr:
    """Two columns as one, for `span`. It is missing where they are."""
    return pl.when(pl.col(low).is_not_null()).then(pl.concat_list(low, high))


@dataclass(frozen=True, eq=False)
class Table:
    """`captions` go above it and `notes` below. `name` is its key in JSON, and the stem of its files."""

    frame: pl.DataFrame
    title: str = ""
    captions: Sequence[str] = ()
    notes: Sequence[str] = ()
    formats: Mapping[str, Format] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)
    name: str = ""

    @property
    def headers(self) -> list[str]:
        return [name_and_unit(name, self.units.get(name)) for name in self.frame.columns]

    @property
    def numeric(self) -> list[bool]:
        """Which columns are set to the right."""
        return [
            kind.is_numeric() or name in self.formats
            for name, kind in zip(self.frame.columns, self.frame.dtypes, strict=True)
        ]

    def texts(self, name: str) -> list[str]:
        return list(map(self.formats.get(name, cell), self.frame.get_column(name).to_list()))

    def cells(self) -> list[Sequence[str]]:
        """The headers, and then each row, as they are printed."""
        return [list(map(cell, self.headers)), *zip(*map(self.texts, self.frame.columns), strict=True)]

    def bare(self) -> "Table":
        """With no title, captions or notes."""
        return Table(self.frame, formats=self.formats, units=self.units)

    def flat(self) -> pl.DataFrame:
        """For a spreadsheet: numbers stay numbers, and what else has a format, such as a span, becomes its text."""
        worded = [column.name for column in self.frame if column.name in self.formats and not column.dtype.is_numeric()]
        frame = self.frame.with_columns(pl.Series(name, self.texts(name), dtype=pl.String) for name in worded)
        return frame.rename(dict(zip(frame.columns, self.headers, strict=True)))


@dataclass(frozen=True)
class Verbatim:
    """Lines that are kept as they are, such as a formula."""

    title: str
    text: str


Block: TypeAlias = Table | Verbatim | str


def render(blocks: Sequence[Block], form: str, extra_keys: Mapping[str, Any] | None = None) -> str:
    """Tables and paragraphs as table, md, latex, csv or json. The last two hold the tables alone.

    There, tables with no names are one list of rows. Named ones are the keys of a JSON object, beside `extra_keys`.
    """
    if form in LAYOUTS:
        text = "\n".join(LAYOUTS[form].block(block) for block in blocks)
        return f"% {unset}\n{text}" if form == "latex" and (unset := unset_in_latex(text, quoting=False)) else text
    if form not in DATA_FORMS:
        raise unknown("format", form, [*LAYOUTS, *DATA_FORMS])
    tables = [block for block in blocks if isinstance(block, Table)]
    named = {table.name: table for table in tables if table.name}
    if form == "csv":
        if len(named) > 1:
            raise InputError(f"CSV holds one table, and there are {len(named)}: {', '.join(named)}.")
        return to_csv(pl.concat(table.flat() for table in tables))
    if named or extra_keys:
        document: Any = {name: _records(table) for name, table in named.items()} | dict(extra_keys or {})
    else:
        document = [record for table in tables for record in _records(table)]
    return json.dumps(document, indent=1) + "\n"


def _records(table: Table) -> list[dict[str, Any]]:
    return json.loads(table.frame.write_json())  # polars writes NaN as null, which JSON can hold


def to_csv(frame: pl.DataFrame) -> str:
    columns = []
    for column in frame:
        values = column.list.join(" ") if column.dtype == pl.List(pl.String) else column
        if values.dtype == pl.String:
            values = pl.Series([text and spreadsheet_text(text) for text in values], dtype=pl.String)
        columns.append(values.alias(spreadsheet_text(column.name)))
    return pl.DataFrame(columns).write_csv()


def for_excel(text: str) -> bytes:
    """Without a byte order mark, Excel misreads accents in a CSV file."""
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")


def aligned(rows: Sequence[Sequence[str]], numeric: Sequence[bool], gap: str = "  ") -> list[str]:
    widths = [max(len(row[index]) for row in rows) for index in range(len(numeric))]
    lines = []
    for row in rows:
        cells = zip(row, widths, numeric, strict=True)
        lines.append(gap.join(text.rjust(size) if right else text.ljust(size) for text, size, right in cells).rstrip())
    return lines


def _text_grid(table: Table) -> list[str]:
    """Units have a line of their own, and the gaps narrow where that makes the table fit."""
    names = table.frame.columns
    headers = [list(map(cell, names))]
    if any(table.units.values()):
        headers.append([cell(table.units.get(name)) for name in names])
    rows = [*headers, *table.cells()[1:]]
    roomy = aligned(rows, table.numeric)
    narrow = aligned(rows, table.numeric, gap=" ")
    return narrow if max(map(len, narrow)) <= width() < max(map(len, roomy)) else roomy


def _markdown_grid(table: Table) -> list[str]:
    header, *rows = (list(map(markdown_text, row)) for row in table.cells())
    rule = ["---:" if right else "---" for right in table.numeric]
    return [f"| {' | '.join(line)} |" for line in (header, rule, *rows)]


def _latex_grid(table: Table) -> list[str]:
    """Tabulars that need no package and fit the page. A wide table is set small and wrapped, and a large one is cut."""
    header, *rows = table.cells()
    columns = list(zip(header, *rows, strict=True))
    natural = {index: max(map(text_width, column)) for index, column in enumerate(columns)}
    if sum(natural.values()) + LATEX_GAP * len(columns) <= LATEX_ROOM:
        return _tabulars(table, natural)
    needs = [Need.of(column[0], column[1:], right) for column, right in zip(columns, table.numeric, strict=True)]
    lines = [r"\begingroup\fontsize{8}{10}\selectfont\setlength{\tabcolsep}{3pt}"]
    for widths in fit(needs, table.numeric, SMALL_LATEX_ROOM):
        lines += [*_tabulars(table, widths), LATEX_BREAK]
    return [*lines[:-1], r"\par\endgroup"]


def _tabulars(table: Table, widths: Mapping[int, float]) -> list[str]:
    """Some of a table's columns, with a new tabular for each page."""
    numeric = table.numeric
    sides = "".join("r" if numeric[index] else "l" for index in widths)
    header, *rows = table.cells()

    def line(row: Sequence[str]) -> str:
        return " & ".join(_latex_cell(row[index], width, numeric[index]) for index, width in widths.items()) + r" \\"

    opening = [r"\noindent", rf"\begin{{tabular}}{{{sides}}}", r"\hline", line(header), r"\hline"]
    closing = [r"\hline", r"\end{tabular}"]
    lines, filled = list(opening), 0
    for row in rows:
        height = max(math.ceil(text_width(row[index]) / (width or 1)) for index, width in widths.items())
        if filled and filled + height > LATEX_LINES:
            lines += [*closing, LATEX_BREAK, *opening]
            filled = 0
        lines.append(line(row))
        filled += height
    return lines + closing


def _latex_cell(text: str, width: float, right: bool) -> str:
    if text_width(text) <= width:
        return latex_text(text)
    side = r"\raggedleft" if right else r"\raggedright"
    return rf"\parbox[t]{{{width * SMALL_POINTS:.1f}pt}}{{{side} {breakable_latex(text, width)}\strut}}"


@dataclass(frozen=True)
class Layout:
    """How one form sets a grid, a line of prose and lines that are kept as they are."""

    grid: Callable[[Table], list[str]]
    prose: Callable[[str], str]
    indent: str = "    "
    title_mark: str = ""
    between: str = "\n"

    def block(self, block: Block) -> str:
        if isinstance(block, str):
            parts = self._lines([block])
        elif isinstance(block, Verbatim):
            parts = [*self._lines([block.title], self.title_mark), textwrap.indent(printable(block.text), self.indent)]
        else:
            parts = [*self._lines([block.title], self.title_mark), *self._lines(block.captions)]
            parts.append("\n".join(self.grid(block)))
        text = self.between.join(parts).rstrip("\n") + "\n"
        if isinstance(block, Table) and any(block.notes):
            text += "\n" + self.between.join(self._lines(block.notes)) + "\n"
        return text

    def _lines(self, texts: Sequence[str], mark: str = "") -> list[str]:
        return [mark + self.prose(cell(text)) for text in texts if text]


LAYOUTS = {
    "table": Layout(_text_grid, wrapped),
    "md": Layout(_markdown_grid, markdown_text, title_mark="### ", between="\n\n"),
    "latex": Layout(_latex_grid, "% {}".format, indent="% "),
}
