"""Choosing where the table is: the sheet, and the range of its cells."""

import re
from dataclasses import replace

from frpbench.core.reading import Reading
from frpbench.errors import Choice, InputError, Note, counted, warning
from frpbench.reading.grid import LAST_ROW, Cell, Grid, index_of
from frpbench.reading.heading import Recognise, header_row, recognised
from frpbench.reading.numbers import is_number

RANGE = re.compile(r"\$?([A-Z]{1,3})\$?([1-9]\d{0,6})?:\$?([A-Z]{1,3})\$?([1-9]\d{0,6})?")


def choose_sheet(sheets: list[Grid], reading: Reading, recognise: Recognise, name: str) -> tuple[Grid, list[Note]]:
    """The cells that hold the table, and a note of the sheets that were not read."""
    if reading.sheet and not sheets[0].sheet:
        raise InputError(f"{name} is no workbook, and has no sheets.", option="sheet")
    if reading.range:
        sheets = [_within(sheet, reading.range) for sheet in sheets]
    filled = [grid for grid in sheets if grid.filled]
    if not filled:
        raise InputError(f"{name} is empty within {reading.range}." if reading.range else f"{name} is empty.")
    visible = [grid for grid in filled if not grid.hidden or reading.sheet]
    if not visible:
        raise InputError(f"{name} has cells only in hidden sheets.", *map(_choice, filled))
    numeric = list(filter(_holds_numbers, visible)) or visible
    fits = [recognised(grid.rows[header_row(grid, recognise)], recognise) for grid in numeric]
    likely = [grid for grid, fit in zip(numeric, fits, strict=True) if 2 * fit > max(fits)] or numeric
    if len(likely) > 1:
        raise InputError(f"{name} has {len(likely)} sheets that may hold the tests.", *map(_choice, likely))
    others = [_title(grid) for grid in filled if grid is not likely[0]]
    return likely[0], [warning(f"Other sheets, not read: {', '.join(others)}.")] if others else []


def _within(grid: Grid, cells: str) -> Grid:
    """The grid with every cell outside a range blanked, so that rows and letters stay as the user sees them."""
    if not (found := RANGE.fullmatch(cells.strip().upper())):
        raise InputError(f"Give cells such as A1:M729, not {cells!r}.", option="range")
    left, right = index_of(found[1]), index_of(found[3])
    top, bottom = int(found[2] or 1), int(found[4] or LAST_ROW)
    if left > right or top > bottom:
        raise InputError(f"{cells} must go from the top left cell to the bottom right one.", option="range")
    blanks: list[Cell] = [""] * left
    rows = []
    for number, row in enumerate(grid.rows[:bottom], 1):
        part = row[left : right + 1]
        is_kept = number >= top and any(cell != "" for cell in part)
        rows.append(blanks + part if is_kept else [])
    return replace(grid, rows=rows)


def _holds_numbers(grid: Grid) -> bool:
    return any(sum(map(is_number, row)) > 1 for row in grid.rows)


def _title(grid: Grid) -> str:
    return f'"{grid.sheet}" (hidden)' if grid.hidden else f'"{grid.sheet}"'


def _choice(grid: Grid) -> Choice:
    return Choice(f"To read {_title(grid)}, of {counted(len(grid.filled), 'row')}", {"sheet": grid.sheet})
