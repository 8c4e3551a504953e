"""What a problem admits in a frame's columns, and a cell that breaks it."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import polars as pl

from frpbench.core.arrays import Array
from frpbench.core.condition import Rule
from frpbench.core.problem import Column
from frpbench.core.specimen_numbers import ranges_text
from frpbench.errors import Choice, InputError, counted

MAX_ALIKE_SHOWN = 50  # faults of one column and rule; the rest are given by row number alone
MAX_VALUE_SHOWN = 60


@dataclass(frozen=True)
class Fault:
    row: int  # position in the frame, from 0
    column: str
    value: Any
    rule: str


@dataclass(frozen=True)
class BadCell:
    """A fault where the user sees it. Rows that came from no file are numbered by specimen, and have no letter."""

    row: int
    letter: str
    column: str  # the header
    value: Any  # as it stands there; None for a blank
    rule: str
    text: str = field(default="", compare=False)  # the value as the sheet shows it, such as 1.74%
    read_as: float | None = None  # the value in the problem's unit, where that is another

    @property
    def label(self) -> str:
        if not self.letter:
            return self.column
        return f'column {self.letter} "{self.column}"' if self.column else f"column {self.letter}"

    @property
    def shown(self) -> str:
        value = "(blank)" if self.value is None else (self.text or str(self.value))[:MAX_VALUE_SHOWN]
        return value if self.read_as is None else f"{value} (read as {self.read_as:g})"


def cell_lines(cells: Sequence[BadCell], one_mistake: Collection[str] = (), noun: str = "row") -> list[str]:
    """A line for each cell, and one for the rest of many that are alike.

    `one_mistake` labels the columns that are wrong as a whole, as by their unit. They must not bury the others.
    """
    alike = Counter[tuple[str, str]]()
    lines, unlisted = [], defaultdict(list)
    for cell in cells:
        alike[cell.label, cell.rule] += 1
        if alike[cell.label, cell.rule] > (3 if cell.label in one_mistake else MAX_ALIKE_SHOWN):
            unlisted[cell.label, cell.rule].append(cell.row)
        else:
            lines.append(f"  {noun} {cell.row}, {cell.label} = {cell.shown}: {cell.rule}")
    for (label, rule), rows in unlisted.items():
        lines.append(f"  likewise {label} in {noun}s {ranges_text(rows)}: {rule}")
    return lines


class BadCellsError(InputError):
    """Holds every bad cell, however few of them the message lists."""

    def __init__(self, message: str, *choices: Choice, cells: Sequence[BadCell] = ()) -> None:
        super().__init__(message, *choices)
        self.cells = tuple(cells)

    @classmethod
    def listing(cls, name: str, cells: Sequence[BadCell], lines: Sequence[str], *choices: Choice) -> Self:
        return cls("\n".join([f"{name} has {counted(len(cells), 'bad cell')}:", *lines]), *choices, cells=cells)


def to_arrays(frame: pl.DataFrame) -> dict[str, Array]:
    return {
        column.name: np.array(column.fill_null("").to_list(), dtype=str)
        if column.dtype == pl.String
        else column.cast(pl.Float64).to_numpy()
        for column in frame
    }


def dtype_of(column: Column) -> type[pl.DataType]:
    return pl.Float64 if column.categories is None else pl.String


def bounds_text(column: Column) -> str:
    """What a column admits, in words."""
    if column.categories is not None:
        return f"one of {', '.join(column.categories)}" if column.categories else "any label"
    bounds = []
    if math.isfinite(column.low):
        bounds.append(f"at least {column.low:g}" if column.low_allowed else f"above {column.low:g}")
    if math.isfinite(column.high):
        bounds.append(f"at most {column.high:g}")
    unit = "(a fraction)" if column.unit == "fraction" else column.unit
    return f"{' and '.join(bounds)} {unit}".strip() if bounds else "a finite number"


def broken_rows(rule: Rule, frame: pl.DataFrame) -> Array:
    return np.flatnonzero(~rule.met(to_arrays(frame)))
