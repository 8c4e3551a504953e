"""The rows below a header: which are tests, and what a ditto mark or an export's estimate in them stands for."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

from frpbench.errors import Note, warning
from frpbench.reading.grid import Cell, Grid, cell_at, map_cells, put, text_of
from frpbench.reading.numbers import is_missing, is_number, roughly
from frpbench.reading.table import FileColumn

_AVERAGE = r"mean|average|avg|(sub|grand )?totals?|mittelwert|moyenne|promedio|平均值?"
_STATISTIC = (
    r"min(imum)?|max(imum)?|median|sum|count|range|variance|skew(ness)?|kurtosis|s\.?d|std?\.? ?(dev)?|"
    r"standard deviation|c\.?o?\.?v|coefficient of variation|最[大小]值|标准差"
)
AVERAGE = re.compile(rf"(overall )?({_AVERAGE})( values?| of .*)?\W*", re.I)
SUMMARY = re.compile(rf"(overall )?({_AVERAGE}|{_STATISTIC})( values?| of .*)?\W*", re.I)
DITTO = re.compile(r"[-–— ]*([\"“”„‟〃〞″ʺ＂]|['‘’′,/]{2})[-–— ]*|ditto|同上", re.I)
ESTIMATED = "estimated"  # the column in which an export names each test's estimated columns


def sort_rows(
    grid: Grid, header: range, inside: Sequence[int], telling: Sequence[int], studies: Sequence[int]
) -> tuple[list[int], dict[int, str]]:
    """The rows of tests, and why each other row is none. A row in doubt is a test, so its cells get reported.

    `inside` are the table's columns, and `telling` those in which a test has numbers.
    A study that is named on a row of its own is moved down to its first test.
    """
    cells = {row: _cells(grid.rows[row], inside) for row in range(header.start, len(grid.rows))}
    heads = [_folded(cells.pop(row)) for row in header]
    cells = {row: found for row, found in cells.items() if set(found) - {""}}
    numbers = {row: sum(map(is_number, _cells(grid.rows[row], telling))) for row in cells}
    labels = {row: _label(found) for row, found in cells.items()}
    uses = Counter(labels.values())

    def is_summary(row: int, words: re.Pattern[str]) -> bool:
        label = labels[row]
        if not label and words is SUMMARY:  # the margin may label a row under the table, but never a test
            label = _label(grid.rows[row][: inside[0]])
        most_uses = len(cells) / 2 if AVERAGE.fullmatch(label) else 2
        return bool(words.fullmatch(label)) and uses[label] <= most_uses

    left_out = {}
    full = [row for row in cells if 2 * numbers[row] > len(telling) and not is_summary(row, SUMMARY)]
    if full and _sums_up(grid, full, telling):
        left_out[full.pop()] = "as the mean or sum of the rows above"
    rows = [row for row in cells if row not in left_out]
    last = full[-1] if full else math.inf
    stray_cells = 1 if len(telling) > 1 else 0  # that a heading may have among the numbers' columns
    is_apart = False  # by a blank row, under the last full one
    for position, row in enumerate(rows):
        is_apart = is_apart or (row > last and row - 1 not in cells)
        values = _cells(grid.rows[row], telling)
        if not numbers[row] and _folded(cells[row]) in heads:
            left_out[row] = "as a repeat of the header"
        elif is_summary(row, SUMMARY if row > last else AVERAGE):
            left_out[row] = "as a summary"
        elif not is_apart and labels[row] and 2 * _attempts(values) > len(telling):
            continue
        elif row > last and numbers[row] <= (1 if is_apart else 0):
            left_out[row] = "as notes under the table"
        elif not numbers[row] and sum(not is_missing(cell) for cell in values) <= stray_cells:
            left_out[row] = "as it holds no number"
            if position + 1 < len(rows):
                below = rows[position + 1]
                grid.rows[below] = _handed_down(grid.rows[row], grid.rows[below], studies)
    return [row for row in rows if row not in left_out], left_out


def looks_like_test(row: Sequence[Cell], telling: Sequence[int]) -> bool:
    numbers = sum(map(is_number, _cells(row, telling)))
    return 2 * numbers > len(telling) and not SUMMARY.fullmatch(_label(row))


def _cells(row: Sequence[Cell], columns: Sequence[int]) -> list[Cell]:
    width = len(row)
    return [row[index] if index < width else "" for index in columns]


def _attempts(cells: Sequence[Cell]) -> int:
    """How many cells were meant as values, though they may be no numbers: "38*", "-", "#REF!"."""
    return sum(text[0] in "#0123456789" or is_missing(text) for text in map(text_of, cells) if text)


def _label(cells: Sequence[Cell]) -> str:
    return next((str(cell) for cell in cells if not is_missing(cell) and not is_number(cell)), "")


def _folded(cells: Sequence[Cell]) -> list[str]:
    return [text_of(cell).casefold() for cell in cells]


def _handed_down(row: Sequence[Cell], below: Sequence[Cell], studies: Sequence[int]) -> list[Cell]:
    below = list(below)
    for index in studies:
        if cell_at(below, index) == "":
            put(below, index, cell_at(row, index))
    return below


def _sums_up(grid: Grid, rows: Sequence[int], telling: Sequence[int]) -> bool:
    """Whether the last row is an unlabelled mean or sum: so in each of its columns, of which three must vary."""
    agreeing = 0
    for index in telling:
        *above, last = map_cells(roughly, grid.column(index, rows))
        known = [value for value in above if value is not None]
        if last is not None and len(set(known)) > 2:
            if not any(math.isclose(last, sum(known) / count, rel_tol=0.005) for count in (1, len(known))):
                return False
            if last not in known:
                agreeing += 1
    return agreeing >= 3


def carry_dittos(column: FileColumn) -> tuple[FileColumn, list[Note]]:
    cells = list(column.cells)
    marked = [row for row in compress(range(len(cells)), map_cells(_is_ditto, cells)) if row]
    if not marked:
        return column, []
    for row in marked:
        cells[row] = cells[row - 1]
    note = warning(f"In {column.label}, each ditto mark takes the cell above it ({len(marked)} in all).")
    return replace(column, cells=cells), [note]


def _is_ditto(cell: Cell) -> bool:
    return isinstance(cell, str) and bool(DITTO.fullmatch(cell))


def without_estimates(columns: list[FileColumn]) -> list[FileColumn]:
    """An export's columns with its estimates blanked, so that they are estimated, and marked as such, again."""
    by_header = {column.text: column for column in columns}
    if not {"specimen", "group", ESTIMATED} <= set(by_header):
        return columns
    marks = [text_of(cell).split() for cell in by_header[ESTIMATED].cells]
    measured = []
    for column in columns:
        if column.text != ESTIMATED:
            cells = [
                "" if column.header.name in names else cell for cell, names in zip(column.cells, marks, strict=True)
            ]
            measured.append(replace(column, cells=cells))
    return measured
