"""A sheet's cells as the user sees them, and the limits on their number."""

import math
import unicodedata
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from numbers import Real
from typing import Any, Self, TypeAlias, TypeVar

from frpbench.errors import InputError

MAX_FILE_MB = 50
MAX_UNPACKED_MB = 200
MAX_PIECE_MB = 8  # of what a parser must hold at once, such as one row
MAX_SHEETS = 500
MAX_ROWS = 100_000  # of tests
SPARE_ROWS = 5_000  # for titles, headers and notes
LAST_ROW, LAST_COLUMN = 2**20, 2**14  # of a sheet in Excel
MAX_COLUMNS = 500
MAX_CELLS = 3_000_000
MAX_CELL_TEXT = 32_767  # characters, as in Excel
MAX_TEXT = 50_000_000  # characters

Cell: TypeAlias = str | float  # "" is a blank
NO_RESULT = "=..."  # stands for a formula that was saved without its result

Found = TypeVar("Found")


class Measure(float):
    """A cell that shows its own unit, as 160 mm and 1.74% do. It holds the number shown: 1.74, not 0.0174."""

    unit: str

    def __new__(cls, number: float | str, unit: str) -> Self:
        measure = super().__new__(cls, number)
        measure.unit = unit
        return measure

    def __reduce__(self) -> tuple[Any, ...]:
        return Measure, (float(self), self.unit)


class Date(str):
    """A cell that holds a date."""


@dataclass(frozen=True)
class Grid:
    """`rows[0][0]` is cell A1. A row ends at its last filled cell."""

    rows: list[list[Cell]]
    sheet: str = ""
    hidden: bool = False
    hidden_rows: Collection[int] = ()  # from 0, filtered ones too
    hidden_columns: Collection[int] = ()
    delimiter: str = ""
    encoding: str = ""  # where it had to be judged
    widths: tuple[int, ...] = ()  # of a text file: each line's fields, blank ones too
    is_frame: bool = False  # the first row is the header, and every other is a test

    @cached_property
    def filled(self) -> list[int]:
        return [index for index, row in enumerate(self.rows) if row]

    def column(self, index: int, rows: Iterable[int]) -> list[Cell]:
        return [row[index] if index < len(row) else "" for row in map(self.rows.__getitem__, rows)]


def cell_at(row: Sequence[Cell], index: int) -> Cell:
    return row[index] if index < len(row) else ""


def map_cells(function: Callable[[Cell], Found], cells: Sequence[Cell]) -> list[Found]:
    """As `map`, with one call for each distinct cell where those are few, as they mostly are in a long column."""
    distinct = set(cells)
    has_plain_cells = set(map(type, cells)) <= {str, float}  # 5 mm equals 5 in, and a date equals its text
    if not has_plain_cells or 2 * len(distinct) > len(cells):
        return list(map(function, cells))
    found = {cell: function(cell) for cell in distinct}
    return list(map(found.__getitem__, cells))


def put(row: list[Cell], index: int, cell: Cell) -> None:
    row.extend([""] * (index + 1 - len(row)))
    row[index] = cell


def to_cell(value: Any) -> Cell:
    if isinstance(value, str):
        return value.strip()
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, (float, Real, Decimal)):
        return "" if math.isnan(value) else float(value)
    if hasattr(value, "isoformat"):
        return Date(str(value).removesuffix(" 00:00:00"))
    return str(value)


def text_of(cell: Cell) -> str:
    if isinstance(cell, str):
        return " ".join(unicodedata.normalize("NFC", cell).split())
    if isinstance(cell, Measure):
        return f"{cell:.15g} {cell.unit}".replace(" %", "%")
    return f"{cell:.15g}"


def letter(index: int) -> str:
    """A column's name in Excel, from its position from 0."""
    leading = letter(index // 26 - 1) if index >= 26 else ""
    return leading + chr(ord("A") + index % 26)


def index_of(letters: str) -> int:
    number = 0
    for character in letters.upper():
        number = 26 * number + ord(character) - ord("A") + 1
    return number - 1


def check_size(rows: int = 0, columns: int = 0, cells: int = 0, text: int = 0) -> None:
    """`rows` counts titles and notes too, so the tests are counted again once they are known."""
    for count, limit, what in (
        (rows - SPARE_ROWS, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (cells, MAX_CELLS, "cells"),
        (text, MAX_TEXT, "characters of text"),
    ):
        if count > limit:
            raise InputError(f"it has more than {limit:,} {what}, the most that frpbench reads")


def check_unpacked(size: int) -> None:
    if size > MAX_UNPACKED_MB * 2**20:
        raise InputError(f"it unpacks to more than {MAX_UNPACKED_MB} MB, the most that frpbench reads")


@dataclass
class SizeCounter:
    """What has been read of a file, in all its sheets. A small file may repeat one long text in every cell."""

    cells: int = 0
    text: int = 0

    def add(self, cells: int, text: int) -> None:
        self.cells += cells
        self.text += text
        check_size(cells=self.cells, text=self.text)


def text_length(cell: Cell) -> int:
    return len(cell) if isinstance(cell, str) else 0


def gather(lines: Iterable[tuple[int, list[Cell]]], counter: SizeCounter) -> list[list[Cell]]:
    """Rows, each given with its position, without their trailing blanks. Stops as soon as a limit is passed."""
    rows: list[list[Cell]] = []
    filled = 0
    for position, row in lines:
        while row and row[-1] == "":
            row.pop()
        if not row:
            continue
        filled += 1
        check_size(filled, len(row))
        lengths = list(map(text_length, row))
        if (longest := max(lengths)) > MAX_CELL_TEXT:
            raise InputError(
                f"cell {letter(lengths.index(longest))}{position + 1} has more than {MAX_CELL_TEXT:,} characters, "
                "the most that frpbench reads"
            )
        blank_rows = max(position - len(rows), 0)
        counter.add(len(row) + blank_rows, sum(lengths))
        rows += [[] for _ in range(position + 1 - len(rows))]
        if rows[position]:
            raise InputError(f"it holds row {position + 1} twice")
        rows[position] = row
    return rows
