"""What xlsx and xls workbooks share: sheets, units in formats, raised digits and merged cells."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any

from frpbench.errors import Choice, InputError, unknown
from frpbench.reading.grid import MAX_SHEETS, Cell, Grid, Measure, SizeCounter, put, text_length, to_cell
from frpbench.reading.units import unit_after_number

LITERAL = re.compile(r'"[^"]*"|[\\_*].')  # in a number format
SUFFIX = re.compile(r"[0#?](,*)([^0#?]+)$")  # each comma after the digits divides by 1,000
SHIFTED_DIGITS = {
    "superscript": str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹"),
    "subscript": str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉"),
}
MAX_OFFERED = 10
DAMAGED = "it is damaged or cut short. Open the workbook in Excel and save it"


def read_sheets(names: list[str], wanted: str | None, read: Callable[[str], Grid]) -> list[Grid]:
    chosen = names
    if wanted is not None:
        chosen = [name for name in names if name.strip().casefold() == wanted.strip().casefold()][:1]
        if not chosen:
            raise unknown("sheet", wanted, names)
    if len(chosen) > MAX_SHEETS:
        choice = Choice("To read one of them", {"sheet": ...})
        raise InputError(f"it has more than {MAX_SHEETS} sheets, the most that frpbench reads", choice)
    grids = []
    for name in chosen:
        try:
            grids.append(read(name))
        except InputError as error:
            others = [other for other in chosen if other != name][:MAX_OFFERED]
            choices = [Choice("If the tests are in another sheet", {"sheet": other}) for other in others]
            if grids:  # the limits count the sheets before it too
                choices.append(Choice("To read that sheet alone", {"sheet": name}))
            raise InputError(f'in sheet "{name}", {error.message}', *choices) from None
    return grids


def shown(value: Any, number_format: str | None) -> Cell:
    cell = to_cell(value)
    scale, unit = _unit_shown(number_format or "")
    if isinstance(cell, float) and unit:
        return Measure(f"{scale * cell:.15g}", unit)
    return cell


@lru_cache(maxsize=2**10)
def _unit_shown(number_format: str) -> tuple[float, str | None]:
    """What a format multiplies a number by, and the unit that it writes after it. A quoted % scales nothing."""
    if "%" in LITERAL.sub("", number_format):
        return 100, "%"
    for_positives = number_format.split(";")[0].replace("General", "0")
    suffix = SUFFIX.search(re.sub(r'[_*].|["\\]', "", for_positives))
    if not suffix:
        return 1, None
    return 0.001 ** len(suffix[1]), unit_after_number(suffix[2])


def shifted(text: str, position: str | None) -> str:
    """A run of text as it looks, so that 20 with a raised footnote mark 1 is not 201."""
    return text.translate(SHIFTED_DIGITS.get(position or "", {}))


def unmerge(rows: list[list[Cell]], spans: Iterable[tuple[int, int, int]], counter: SizeCounter) -> None:
    """A cell merged down several rows belongs to each of them. A span is its first row, end row and column."""
    for top, end, column in spans:
        if top < len(rows) and column < len(rows[top]):
            cell = rows[top][column]
            for row in rows[top + 1 : end]:
                counter.add(max(column + 1 - len(row), 1) if row else 1, text_length(cell))
                if row:
                    put(row, column, cell)
