"""A column's cells as values in the problem's unit, and the likely cause when they are out of bounds."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from frpbench.core.problem import Column
from frpbench.data.faults import Fault
from frpbench.data.specimens import tidy
from frpbench.errors import Choice, InputError, Note, warning
from frpbench.reading.grid import Cell, Measure, map_cells, text_of
from frpbench.reading.headers import key
from frpbench.reading.labels import labels_by_key
from frpbench.reading.matching import ignore_column
from frpbench.reading.numbers import OTHER_MARK, is_missing, is_missing_label, parse, readings
from frpbench.reading.table import FileColumn, FileTable
from frpbench.reading.units import alternatives, factor, unit_named


@dataclass
class Values:
    series: pl.Series
    how: list[str] = field(default_factory=list)  # for the user
    faults: list[Fault] = field(default_factory=list)
    scale: float = 1.0
    notes: list[Note] = field(default_factory=list)


def read_values(table: FileTable, source: FileColumn, column: Column, unit: str | None, fill: str | None) -> Values:
    """`unit` and `fill` are the user's own. The fill is in the file's unit, like any other cell."""
    admits_any_label = column.categories == {}
    is_gap = is_missing_label if admits_any_label else is_missing
    gaps = sum(map_cells(is_gap, source.cells))
    cells = source.cells
    if fill:
        cells = [_filler(fill, column) if is_gap(cell) else cell for cell in cells]
    if column.categories is None:
        values = _numbers(table, source, column, cells, source.header.unit if unit is None else unit)
    else:
        known = labels_by_key(column.categories)
        texts = map_cells(text_of, cells)
        label_of = {text: known.get(key(text), None if is_gap(text) else text) for text in set(texts)}
        labels = [label_of[text] for text in texts]
        values = Values(pl.Series(column.name, labels, dtype=pl.String), ["labels"])
    if gaps:
        values.how.append(f"{gaps} missing, set to {fill}" if fill else f"{gaps} missing")
    return values


def _filler(fill: str, column: Column) -> Cell:
    if column.categories is not None:
        return fill
    if not (values := readings(fill)):
        raise InputError(f"{column.name} needs a number, and not {fill}.", option="missing")
    return next(iter(values.values()))


def _numbers(table: FileTable, source: FileColumn, column: Column, cells: Sequence[Cell], unit: str) -> Values:
    """`unit` is that of the bare numbers, and is "" where nothing states it."""
    if (named := unit_named(unit)) is not None:
        unit = named
    scale = factor(unit, column.unit) if unit else 1.0
    if scale is None:
        raise InputError(
            f"{source.label} is read as {column.name} ({column.meaning}), and its unit, {unit}, does not convert to "
            f"{column.unit or 'a pure number'}.",
            Choice(f"To give the unit of {source.label}", {"unit": {column.name: ...}}, [source.letter]),
            ignore_column(table, source, "To ignore the column"),
        )
    mark = table.mark_of(source)
    shown = set()  # the units that cells show, and "" for a bare number

    def number_or_error(cell: Cell) -> float | ValueError | None:
        try:
            number = parse(cell, mark)
            if number is None:
                return None
            converted = _converted(number, scale, column)
        except ValueError as error:
            return error.with_traceback(None)
        shown.add(number.unit if isinstance(number, Measure) else "")
        return converted

    read = map_cells(number_or_error, cells)
    errors = [(row, error) for row, error in enumerate(read) if isinstance(error, ValueError)]
    faults = [Fault(row, column.name, cells[row], error.args[0]) for row, error in errors]
    numbers = [number if isinstance(number, float) else None for number in read]
    values = Values(pl.Series(column.name, numbers, dtype=pl.Float64), faults=faults, scale=scale)

    is_assumed = not unit and shown <= {""}
    if not unit and "" in shown:
        _refuse_bare_among(shown - {"", "%"}, source, column)  # bounds tell a fraction from a percentage
    stated = {own_unit or unit for own_unit in shown} - {""}
    if converted := sorted(other for other in stated if factor(other, column.unit) != 1):
        values.how.append(f"{' and '.join(converted)} to {column.unit or 'fraction'}")
    elif column.unit:
        values.how.append(f"{column.unit} (assumed)" if is_assumed else column.unit)
    unmarked = [cell for cell in dict.fromkeys(cells) if mark and isinstance(cell, str) and mark not in cell]
    if mark and (grouped := [cell for cell in unmarked if len(set(readings(cell).values())) > 1]):
        text = f"In {source.label}, {grouped[0]} is read as {readings(grouped[0])[mark]:g}."
        values.notes.append(warning(text, Choice("For the other decimal mark", {"decimal": OTHER_MARK[mark]})))
    return values


def _converted(number: float, scale: float, column: Column) -> float:
    """A cell's own unit comes before the column's `scale`."""
    if isinstance(number, Measure):
        own_scale = factor(number.unit, column.unit)
        if own_scale is None:
            raise ValueError(f"is in {number.unit}, and {column.name} is in {column.unit or 'no stated unit'}")
        scale = own_scale
    return float(number) if scale == 1 else tidy(number * scale)


def _refuse_bare_among(units: set[str], source: FileColumn, column: Column) -> None:
    if others := sorted(unit for unit in units if factor(unit, column.unit) != 1):
        choices = [_in_unit(source, column, unit) for unit in (column.unit, *others) if unit]
        raise InputError(f"Some cells of {source.label} are in {others[0]}, and others have no unit.", *choices)


def _in_unit(source: FileColumn, column: Column, unit: str) -> Choice:
    return Choice(f"If {source.label} is in {unit}", {"unit": {column.name: unit}}, [source.letter])


def unit_advice(values: Values, source: FileColumn, column: Column, refused: list[int]) -> Note | None:
    """The unit in which a column's refused cells would be possible."""
    numbers = values.series.to_numpy() / values.scale
    is_telling = ~np.isnan(numbers) & (numbers != 0)
    is_bad = is_telling & ~column.admits(numbers * values.scale)
    known = numbers[is_telling]
    bad = numbers[[row for row in refused if is_bad[row]]]
    if not len(bad):
        return None
    scales = alternatives(column.unit)
    if values.scale != 1:
        scales = {column.unit: 1.0, **scales}
    fit = {unit: column.admits(known * scale).mean() for unit, scale in scales.items()}
    best = max(fit.values(), default=0)
    if best >= 0.9 and best > column.admits(known * values.scale).mean() and 5 * len(bad) >= len(known):
        fitting = [unit for unit in fit if fit[unit] == best][:3]
        choices = [_in_unit(source, column, unit) for unit in fitting]
        return Note(f"{column.name} looks as if it is in {' or '.join(fitting)}. Say so in its header.", *choices)
    if likely := [unit for unit, scale in scales.items() if column.admits(bad * scale).all()]:
        return Note(f"{column.name}: the refused values would be possible in {likely[0]}. Does the column mix units?")
    return None
