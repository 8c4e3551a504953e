"""The user's own columns, as the first sheet holds them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from frpbench.commands.predict.workbook.cells import Live
from frpbench.commands.predict.workbook.inputs import Typed
from frpbench.commands.predict.workbook.sheets import ColumnHeading, RowSheet, in_row
from frpbench.core.arrays import Array, is_missing
from frpbench.core.problem import Column
from frpbench.core.reading import Reading
from frpbench.data.read_report import ColumnRead, ReadReport
from frpbench.data.specimens import Specimens, tidy
from frpbench.output.terminal import printable
from frpbench.reading.grid import Cell, Measure, text_of
from frpbench.reading.headers import Header
from frpbench.reading.numbers import is_missing as is_gap
from frpbench.reading.numbers import parse
from frpbench.reading.plan import Plan
from frpbench.reading.table import FileColumn, FileTable
from frpbench.reading.units import factor, unit_named
from frpbench.reading.values import read_values

CODE = re.compile(r"\+.*|0\d.*|\d{16,}")  # such as 007: as a number it would lose something
MOST_SPELLINGS = 20  # of a column's labels, or of its gaps
NARROWEST, WIDEST = 8, 24


@dataclass
class UserColumns:
    file: FileTable
    specimens: Specimens
    sheet: RowSheet
    cells: dict[FileColumn, Live]
    typed: dict[str, Typed]  # by the problem's name for each column that was read

    @classmethod
    def copied(
        cls, file: FileTable, specimens: Specimens, sheet: RowSheet, demand: tuple[FileColumn, float] | None
    ) -> Self:
        """`demand` is a column, and the factor from its unit to the target's."""
        report = {read.letter: read for read in specimens.report.columns}
        plan = _plan(file, specimens)
        names = {source: name for name, source in plan.sources.items()}
        fills = {plan.name_of(name, "missing"): str(value) for name, value in plan.reading.missing.items()}
        columns = plan.vocabulary.columns
        own = cls(file, specimens, sheet, {}, {})
        for source in file.columns:
            stated = report[source.letter].unit if source.letter in report else source.unit
            unit = unit_named(stated) or stated
            if name := names.get(source):
                own._add_input(source, columns[name], unit, fills.get(name))
            elif demand and source is demand[0]:
                own._add(source, own._numbers(source, specimens.problem.target.unit, demand[1]), unit, "input")
            else:
                own._add(source, [own._as_it_is(source, cell) for cell in source.cells])
        for name in [name for name in fills if name in columns and name not in own.typed]:
            blank = Live('""', np.full(len(file.rows), None))
            own.typed[name] = Typed(blank, fill=own._fill(columns[name], "", fills[name]))
        return own

    def _add(self, source: FileColumn, values: Sequence[Cell | None], unit: str = "", style: str = "text") -> Live:
        """A unit that only the cells or an option gave is added to the header."""
        is_stated = not unit or (unit_named(source.header.unit) or source.header.unit) == unit
        header = source.text if is_stated else f"{source.text} ({unit})"
        longest = max(len(f"{value:.6g}" if isinstance(value, float) else value or "") for value in values)
        width = min(max(NARROWEST, longest + 2, *(len(word) + 2 for word in header.split())), WIDEST)
        cells = np.array([None if value == "" else value for value in values], dtype=object)
        self.cells[source] = in_row(self.sheet.store(ColumnHeading(header, style=style, width=width), cells))
        return self.cells[source]

    def _add_input(self, source: FileColumn, column: Column, unit: str, fill: str | None) -> None:
        filler = self._fill(column, unit, fill) if fill else None
        if column.categories is None:
            scale = (factor(unit, column.unit) if unit else None) or 1.0
            cell = self._add(source, self._numbers(source, column.unit, scale), unit, "input")
            gaps = sorted({text for text in source.cells if isinstance(text, str) and text and is_gap(text)})
            self.typed[column.name] = Typed(cell, unit, scale, gaps=gaps[:MOST_SPELLINGS], fill=filler)
            return
        texts = [printable(text_of(cell)) for cell in source.cells]  # they become part of formulas
        read = dict(zip(texts, read_values(self.file, source, column, None, None).series.to_list(), strict=True))
        labels = dict([(text, label) for text, label in read.items() if label and label != text][:MOST_SPELLINGS])
        gaps = [text for text, label in read.items() if text and not label][:MOST_SPELLINGS]
        cell = self._add(source, texts, style="input")
        self.typed[column.name] = Typed(cell, labels=labels, gaps=gaps, fill=filler)

    def _fill(self, column: Column, unit: str, fill: str) -> float | str:
        blank = FileColumn(-1, "", Header(""), [""])
        return read_values(self.file, blank, column, unit, fill).series.item()

    def _numbers(self, source: FileColumn, unit: str, scale: float) -> list[Cell | None]:
        """In the column's one unit, which `scale` turns into `unit`. What is no number stays as it was typed."""
        mark = self.file.mark_of(source)

        def number(cell: Cell) -> Cell | None:
            with suppress(ValueError):
                value = parse(cell, mark)
                own = factor(value.unit, unit) if isinstance(value, Measure) else scale
                if value is not None and own:
                    return float(value) if own == scale else tidy(value * own / scale)
            return text_of(cell)

        return list(map(number, source.cells))

    def _as_it_is(self, source: FileColumn, cell: Cell) -> Cell:
        if isinstance(cell, Measure):
            return text_of(cell)
        if isinstance(cell, str) and source.is_numeric and not CODE.fullmatch(cell):
            with suppress(ValueError):
                value = parse(cell, self.file.mark_of(source))
                return cell if value is None or isinstance(value, Measure) else value
        return cell if isinstance(cell, str) or np.isfinite(cell) else text_of(cell)


def _plan(file: FileTable, specimens: Specimens) -> Plan:
    by_letter = {source.letter: source for source in file.columns}
    plan = Plan(file, specimens.card.read, specimens.problem, {}, ())
    known = plan.vocabulary.columns.keys() - specimens.problem.target_names
    sources = {
        read.use: by_letter[read.letter] for read in specimens.report.columns if read.letter and read.use in known
    }
    return replace(plan, sources=sources)


def as_file(specimens: Specimens) -> tuple[FileTable, Specimens]:
    """Specimens that were loaded earlier no longer have their file, so their own columns stand for it."""
    quantities, count = specimens.problem.quantities, len(specimens)
    given: dict[str, Array] = {"specimen": specimens.ids.astype(float), **specimens.labels, **specimens.measured}
    columns, read = [], []
    for index, (name, values) in enumerate(given.items()):
        cells = ["" if lacks else value for value, lacks in zip(values.tolist(), is_missing(values), strict=True)]
        columns.append(FileColumn(index, quantities[name].label if name in quantities else name, Header(name), cells))
        if name in quantities:
            read.append(ColumnRead(columns[-1].letter, name, name))
    card = replace(specimens.card, read=Reading())
    described = replace(specimens, card=card, report=ReadReport(columns=read), row_numbers=range(count))
    return FileTable(columns, range(count)), described
