"""A table once found: its columns with their headers, and the row numbers that the user sees."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from frpbench.core.specimen_numbers import ranges_text
from frpbench.data.read_report import SheetColumn, SheetLayout
from frpbench.errors import Choice, InputError, Note, unknown
from frpbench.reading.grid import Cell, Grid, Measure, index_of, letter, map_cells, text_of
from frpbench.reading.headers import Header, key, symbol
from frpbench.reading.numbers import is_missing, is_missing_label, marks_shown, mostly_numbers, roughly

PAIRED_OPTIONS = ("map", "unit", "missing")
MAX_SAMPLES = 4
MAX_RANGES = 12  # of numbers, in a message
HARD_TO_TYPE = set('"$`!')  # no one way to quote these serves every shell


@dataclass(frozen=True, eq=False)
class FileColumn:
    index: int
    text: str  # the header as written
    header: Header
    cells: Sequence[Cell]

    @property
    def letter(self) -> str:
        return letter(self.index)

    @property
    def label(self) -> str:
        return f'column {self.letter} "{self.text}"' if self.text else f"column {self.letter}"

    @cached_property
    def is_numeric(self) -> bool:
        return mostly_numbers(self.cells)

    @cached_property
    def numbers(self) -> list[float]:
        """Of the cells that hold one, roughly: the decimal mark is not yet known."""
        return [number for number in map_cells(roughly, self.cells) if number is not None]

    @cached_property
    def marks(self) -> Counter[str]:
        return marks_shown(self.cells)

    @cached_property
    def texts(self) -> list[str | None]:
        holds_labels = not self.is_numeric and not all(map(is_missing, self.cells))
        is_gap = is_missing_label if holds_labels else is_missing
        return map_cells(lambda cell: None if is_gap(cell) else text_of(cell), self.cells)

    @cached_property
    def unit(self) -> str:
        """The header's unit, or else the one that cells spell out, if any bare numbers are of their size."""
        if self.header.unit:
            return self.header.unit
        with_unit = [number for number in self.numbers if isinstance(number, Measure) and number.unit != "%"]
        if not with_unit:
            return ""
        bare = [number for number in self.numbers if not isinstance(number, Measure)]
        if bare and not min(bare) / 2 <= with_unit[0] <= 2 * max(bare):
            return ""
        return with_unit[0].unit


@dataclass(frozen=True, eq=False)
class FileTable:
    columns: list[FileColumn]
    rows: Sequence[int]  # each test's row number
    notes: Sequence[Note] = ()  # the first says where the table is
    decimal: str | None = None  # as the user named it
    usual_decimal: str | None = None  # that of the file's kind, where no cell shows one
    encoding: str = ""  # where it is a guess
    sheets: Sequence[SheetLayout] = ()

    @property
    def encoding_choices(self) -> list[Choice]:
        """For an error about a header that was not found, where a wrong guess may have garbled it."""
        foreign = [column.text for column in self.columns if not column.text.isascii()]
        if not (self.encoding and foreign):
            return []
        return [
            Choice(f'If the header "{foreign[0]}" is garbled, name the encoding, such as cp1251', {"encoding": ...})
        ]

    @cached_property
    def names(self) -> dict[FileColumn, str]:
        """A distinct name for each column: its header without the unit, and its letter where that is not enough."""
        counts = Counter(column.header.name for column in self.columns)
        names = {}
        for column in self.columns:
            name = column.header.name
            is_pattern = name == "*" or name.startswith("^")  # to polars
            if counts[name] > 1 or not name or is_pattern:
                name = f"{name.strip('^*') or 'column'}_{column.letter}"
            names[column] = name
        return names

    @cached_property
    def exported_ids(self) -> list[int] | None:
        """The specimen numbers, if the table is one that `export` wrote."""
        by_header = {column.text: column for column in self.columns}
        if {"specimen", "group"} <= set(by_header) and {"fold_1", "part"} & set(by_header):
            ids = [
                int(number) for number in by_header["specimen"].numbers if abs(number) < 1e15 and number.is_integer()
            ]
            if len(set(ids)) == len(self.rows):
                return ids
        return None

    def mark_of(self, column: FileColumn) -> str | None:
        """The decimal mark that a column shows, or else the one that the whole table agrees on."""
        if self.decimal:
            return self.decimal
        if column.marks:
            return column.marks.most_common(1)[0][0]
        shown = {mark for other in self.columns if other.is_numeric for mark in other.marks}
        if len(shown) == 1:
            return shown.pop()
        # A comma in a column of a comma-separated file was quoted on purpose, and may be either mark.
        return None if any("," in cell for cell in column.cells if isinstance(cell, str)) else self.usual_decimal

    def matching(self, name: str) -> list[FileColumn]:
        """The columns that the user may mean by a header, with or without its unit, or by a letter."""
        if explicit := re.fullmatch(r"\$([A-Za-z]{1,3})|([A-Za-z]{1,3}):\2", name):
            return [column for column in self.columns if column.index == index_of(explicit[1] or explicit[2])]
        exact = [c for c in self.columns if name in (c.text, self.names[c], c.header.name)]
        if exact or not key(name):
            return exact
        by_symbol = [c for c in self.columns if symbol(name) in (symbol(c.text), symbol(c.header.name))]
        by_key = [c for c in self.columns if key(name) in (key(c.text), key(c.header.name), key(c.header.stem))]
        by_letter = [c for c in self.columns if c.letter == name]
        return by_symbol or by_key or by_letter

    def matching_any(self, names: Iterable[str]) -> list[FileColumn]:
        return [column for name in names for column in self.matching(name)]

    def find(self, name: str, option: str) -> FileColumn:
        """The one column that the value of the keyword `option` names."""
        found = self.matching(name)
        if not found:
            raise InputError(
                unknown("column", name, self.names.values()).message, *self.encoding_choices, option=option
            )
        if len(found) > 1:
            choices = []
            for column in found:
                value = {self.address(column): ...} if option in PAIRED_OPTIONS else self.address(column)
                choices.append(Choice(f"For {column.label}", {option: value}, [column.letter]))
            raise InputError(f"{len(found)} columns have the header {name}. Use a letter.", *choices, option=option)
        return found[0]

    def given_for(self, column: FileColumn, option: Mapping[str, object]) -> str | None:
        """What an option of the form COLUMN=VALUE says of a column."""
        return next((str(value) for name, value in option.items() if column in self.matching(name)), None)

    def address(self, column: FileColumn) -> str:
        """What an option can call a column. Its header still holds when columns are moved, so that comes first."""
        is_plain = column.text.isprintable() and HARD_TO_TYPE.isdisjoint(column.text)
        if column.text and is_plain and self.matching(column.text) == [column]:
            return column.text
        return self.by_letter(column)

    def by_letter(self, column: FileColumn) -> str:
        """D, or D:D where a header is also D."""
        return column.letter if self.matching(column.letter) == [column] else f"{column.letter}:{column.letter}"

    def layout(self, sheet: Grid, header: int) -> SheetLayout:
        columns = [SheetColumn(own.letter, own.text, self.address(own), _samples(own)) for own in self.columns]
        return SheetLayout(sheet.sheet, sheet.rows, header, columns)


def _samples(column: FileColumn) -> list[str]:
    distinct = islice(filter(None, map(text_of, dict.fromkeys(column.cells))), MAX_SAMPLES)
    return list(distinct)


def rows_text(numbers: Sequence[int], most: int | None = MAX_RANGES) -> str:
    noun = "rows" if len(numbers) > 1 else "row"
    return f"{noun} {ranges_text(numbers, most)}"
