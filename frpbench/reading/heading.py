"""Finding a table's heading: the row of names, and any row of units or second line of names."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

from frpbench.errors import InputError
from frpbench.reading.grid import Cell, Grid, cell_at, letter, text_of
from frpbench.reading.headers import Header, split_header
from frpbench.reading.numbers import is_missing, is_number
from frpbench.reading.units import unit_named

# Says which wanted column a header stands for: its name, or None.
Recognise: TypeAlias = Callable[[str], str | None]
HEADER_WITHIN = 100  # filled rows


@dataclass(frozen=True)
class HeaderRows:
    row: int  # of names
    span: range  # every row that it was read from
    texts: list[str]  # each column's header as written
    headers: list[Header]  # and as understood


def read_heading(grid: Grid, recognise: Recognise) -> HeaderRows:
    top = header_row(grid, recognise)
    names = grid.rows[top]
    start, end = top, top + 1
    above = grid.rows[top - 1] if top else []
    if sum(cell != "" for cell in above) < 2:  # a title says nothing of its column
        above = []
    after = next((index for index in grid.filled if index > top), None)
    units: list[Cell] = []
    if after and not grid.is_frame and _is_units(grid.rows[after], names):
        units, end = grid.rows[after], after + 1
    elif _is_units(above, names):
        units, above, start = above, [], top - 1

    texts, headers = [], []
    for index in range(max(map(len, grid.rows))):
        text, upper, stated = (text_of(cell_at(cells, index)) for cells in (names, above, units))
        lacks_name = not text or unit_named(_unbracketed(text))
        if upper and lacks_name and (recognise(upper) or _names_column(grid, upper, index, end)):
            text, start = f"{upper} {text}".strip(), top - 1
        header = _with_stated_unit(text, stated, index)
        if not header.unit and (shared := split_header(upper).unit):
            header, start = replace(header, unit=shared), top - 1
        texts.append(text)
        headers.append(header)
    return HeaderRows(top, range(start, end), texts, headers)


def _names_column(grid: Grid, upper: str, index: int, first_row: int) -> bool:
    """Whether a text above the row of names has cells below it, as a title over a blank column has not."""
    return not is_number(upper) and any(cell_at(row, index) != "" for row in grid.rows[first_row:][:HEADER_WITHIN])


def header_row(grid: Grid, recognise: Recognise) -> int:
    """The row with the most recognised headers; failing that, the fullest row of text above the numbers."""
    if grid.is_frame:
        return 0
    numbers = {index: sum(map(is_number, grid.rows[index])) for index in grid.filled[:HEADER_WITHIN]}
    first_test = next(index for index, count in numbers.items() if 2 * count >= max(numbers.values()))

    def merit(index: int) -> tuple[int, bool, int]:
        row = grid.rows[index]
        texts = sum(not is_number(cell) and not is_missing(cell) for cell in row)
        return recognised(row, recognise), index < first_test and not _is_units(row), texts

    best = max(numbers, key=merit)
    # Of equal rows that touch, such as a header merged down two rows, the lowest is the header.
    while best + 1 < first_test and merit(best + 1) >= merit(best):
        best += 1
    return best


def recognised(row: Sequence[Cell], recognise: Recognise) -> int:
    return len({recognise(cell) for cell in row if isinstance(cell, str) and cell} - {None})


def _with_stated_unit(text: str, stated: str, index: int) -> Header:
    header = split_header(text)
    stated = "" if stated in (text, "1") else _unbracketed(stated)
    unit = unit_named(stated)
    if not header.unit:
        return replace(header, unit=stated if unit is None else unit)
    if unit and unit != header.unit:
        raise InputError(f'Column {letter(index)} is headed "{text}", but its row of units says {stated}. Fix one.')
    return header


def _is_units(row: Sequence[Cell], names: Sequence[Cell] = ()) -> bool:
    own = [text_of(cell) for index, cell in enumerate(row) if cell not in ("", cell_at(names, index))]
    units = [unit_named(_unbracketed(text)) for text in own]
    named = [index for index, unit in enumerate(units) if unit]
    if len(named) > 2:  # a summary may stand to the right
        own, units = own[: named[-1] + 1], units[: named[-1] + 1]
    if not own or any(map(is_number, set(own) - {"1"})):
        return False
    return 2 * sum(unit is not None for unit in units) >= len(own)


def _unbracketed(text: str) -> str:
    return text.strip("()[]（） ")
