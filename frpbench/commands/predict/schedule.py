"""A user's table of members: their inputs, and the columns that no model may see, the demand and the measured value."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from frpbench.commands.predict.reading import frame_of, read_new
from frpbench.core.arrays import Array
from frpbench.core.problem import Column, Problem
from frpbench.core.reading import Reading
from frpbench.data.faults import BadCell, BadCellsError, bounds_text
from frpbench.data.read_report import ColumnRead, ReadReport
from frpbench.data.specimens import Specimens
from frpbench.errors import Choice, InputError, Note, warning
from frpbench.reading.grid import text_of
from frpbench.reading.known_names import KnownNames
from frpbench.reading.layout import STUDY, read_table
from frpbench.reading.matching import UNUSED, Vocabulary, ignore_column, is_study, match_columns, read_as
from frpbench.reading.plan import find_table, recogniser
from frpbench.reading.studies import read_studies
from frpbench.reading.table import FileColumn, FileTable, rows_text
from frpbench.reading.values import read_values, unit_advice
from frpbench.registry.catalogue import Catalogue

MOST_LISTED = 20  # bad cells
MOST_SHOWN = 60  # characters of one


@dataclass(frozen=True, eq=False)
class ExtraColumn:
    source: FileColumn | None  # None for tests that were loaded already
    values: Array  # for each specimen, in the target's unit; NaN where the cell is blank or bad
    scale: float = 1.0  # from the file's unit


@dataclass(frozen=True, eq=False)
class Schedule:
    specimens: Specimens  # never with the target
    notes: Sequence[str]  # on how it was read
    file: FileTable | None = None  # None for tests that were loaded already
    demand: ExtraColumn | None = None
    measured: ExtraColumn | None = None
    studies: Array | None = None  # each specimen's, where a column names them


def read_schedule(
    source: Any, problem: Problem, catalogue: Catalogue, reading: Reading, demand: str | None
) -> Schedule:
    """`demand` names a column, or one of the typed values."""
    if isinstance(source, Specimens):
        if demand is not None:
            raise InputError(f"names a column of a file, and {source.name} is loaded already.", option="demand")
        return _loaded(*read_new(source, problem, catalogue, reading))
    if isinstance(source, Mapping):
        return _typed(source, problem, catalogue, reading, demand)
    table = find_table(source, reading, problem, KnownNames(catalogue))
    try:
        return _from_table(source, _Finder(table, Vocabulary(problem), reading), catalogue, demand)
    except InputError as error:
        error.sheets = error.sheets or table.sheets  # the reader's own know what each column was read as
        raise


def _from_table(source: Any, finder: "_Finder", catalogue: Catalogue, demand: str | None) -> Schedule:
    loads = None if demand is None else finder.named(demand, "demand")
    outcome, warnings = finder.outcome(loads)
    new, _ = read_new(source, finder.vocabulary.problem, catalogue, finder.for_inputs(loads, outcome), finder.table)
    reader = _Reader(finder, new)
    demands = reader.demand(loads) if loads else None
    measured = reader.measured(*outcome) if outcome else None
    studies = reader.studies() if measured else None
    new = replace(new, report=reader.report(warnings))
    return Schedule(new, new.notes, finder.table, demands, measured, studies)


def _loaded(tests: Specimens, notes: Sequence[str]) -> Schedule:
    target = tests.problem.target.name
    if target not in tests.frame:
        return Schedule(tests, notes)
    new = replace(tests, frame=tests.frame.drop(target))
    studies = tests.groups if tests.has_studies else None
    return Schedule(new, notes, measured=ExtraColumn(None, tests.target), studies=studies)


def _typed(
    values: Mapping[str, Any], problem: Problem, catalogue: Catalogue, reading: Reading, demand: str | None
) -> Schedule:
    if demand is not None and demand not in values:
        raise InputError(f"{demand} is not among the values. Give it as one, as in V_Ed=120.", option="demand")
    frame, units = frame_of(values)
    table = read_table(frame, Reading(decimal=reading.decimal), recogniser(reading))
    if demand is None:
        return Schedule(*read_new(values, problem, catalogue, reading), table)
    finder = _Finder(table, Vocabulary(problem), replace(reading, unit={**reading.unit, **units}))
    loads = finder.named(demand, "demand")
    # The demand alone may be a list.
    inputs = {name: np.resize(np.array(values[name], dtype=object), len(frame)) for name in values if name != demand}
    of_inputs = {name: unit for name, unit in reading.unit.items() if name != demand}
    new, notes = read_new(inputs, problem, catalogue, replace(reading, unit=of_inputs))
    return Schedule(new, notes, table, _Reader(finder, new).demand(loads))


@dataclass(frozen=True, eq=False)
class _Finder:
    """Which columns of a table are the demand and the measured value."""

    table: FileTable
    vocabulary: Vocabulary
    reading: Reading

    def named(self, name: str, option: str) -> FileColumn:
        column = self.table.find(name, option)
        if inputs := self._as_input(column):
            raise InputError(
                f"{column.label} is the input {inputs[0]}.",
                ignore_column(self.table, column, "If it is not"),
                option=option,
            )
        return column

    def outcome(self, demand: FileColumn | None) -> tuple[tuple[str, FileColumn] | None, list[Note]]:
        """The target or one of its ratios, with its column. An unclear header is asked about, and is not read."""
        table, vocabulary = self.table, self.vocabulary
        found = self._told()
        if demand and demand in found.values():
            raise InputError(f"{demand.label} cannot be both the demand and the measured value.", option="demand")
        warnings = []
        if not found:
            taken = [c for c in table.columns if c is demand or self._as_input(c) or not any(c.texts)]
            taken += table.matching_any(self.reading.map)
            found, questions = match_columns(
                table, vocabulary, {}, taken, {*vocabulary.columns} - {*vocabulary.outcomes}
            )
            warnings = [_not_compared(question.message, *question.choices) for question in questions]
            for name, column in found.items():
                if vocabulary.has_remark(column):
                    choice = read_as(table, column, name, "If it is")
                    warnings.append(_not_compared(f"{column.label} may not be a measured value.", choice))
        outcomes = [(name, found[name]) for name in vocabulary.outcomes if name in found]
        return (outcomes[0] if outcomes and not warnings else None), warnings

    def for_inputs(self, demand: FileColumn | None, outcome: tuple[str, FileColumn] | None) -> Reading:
        """The options that are left, with which no model can come by these two columns."""
        own = [*filter(None, [demand]), *(outcome[1:] if outcome else ())]
        mapped = {
            header: name for header, name in self.reading.map.items() if self.table.find(header, "map") not in own
        }
        spent = {name for column in own for name in self._options_for(column, outcome)}
        return replace(
            self.reading,
            map=mapped | {self.table.address(column): "-" for column in own},
            unit={name: unit for name, unit in self.reading.unit.items() if name not in spent},
            missing={name: value for name, value in self.reading.missing.items() if name not in spent},
            target=None,
        )

    def unit_and_fill(
        self, column: FileColumn, outcome: tuple[str, FileColumn] | None
    ) -> tuple[str | None, str | None]:
        names = self._options_for(column, outcome)
        unit = next((self.reading.unit[name] for name in names if name in self.reading.unit), None)
        fill = next((str(self.reading.missing[name]) for name in names if name in self.reading.missing), None)
        return unit, fill

    def _options_for(self, column: FileColumn, outcome: tuple[str, FileColumn] | None) -> list[str]:
        """The names under which `unit` and `missing` speak of a column."""
        inputs = {*self.vocabulary.columns} - {*self.vocabulary.outcomes}
        names = []
        for name in (*self.reading.unit, *self.reading.missing):
            found = self.table.matching(name)
            if name not in inputs and (column in found if found else outcome == (name, column)):
                names.append(name)
        return names

    def _told(self) -> dict[str, FileColumn]:
        table, outcomes, target = self.table, self.vocabulary.outcomes, self.reading.target
        mapped = {column: self._mapped_to(column) for column in table.matching_any(self.reading.map)}
        told = {name: column for column, names in mapped.items() for name in names if name in outcomes}
        if not target or (target in outcomes and not table.matching(target)):
            return told
        column = self.named(target, "target")
        meanings = [name for name in mapped.get(column) or self.vocabulary.meanings(column.text) if name in outcomes]
        return {(meanings or outcomes)[0]: column}

    def _mapped_to(self, column: FileColumn) -> list[str]:
        name = self.table.given_for(column, self.reading.map)
        return [] if name is None or name in (STUDY, *UNUSED) else [self.vocabulary.named(name, "map")]

    def _as_input(self, column: FileColumn) -> list[str]:
        is_mapped = self.table.given_for(column, self.reading.map) is not None
        meanings = self._mapped_to(column) if is_mapped else self.vocabulary.meanings(column.text)
        return [name for name in meanings if name not in self.vocabulary.outcomes]


def _not_compared(why: str, *choices: Choice) -> Note:
    return warning(f"The predictions are not compared with measured values: {why}", *choices)


class _Reader:
    """Reads such columns for the rows that became specimens, and adds them to the report of the reading."""

    def __init__(self, finder: _Finder, new: Specimens) -> None:
        self._finder, self._table, self._new = finder, finder.table, new
        position_of = {row: position for position, row in enumerate(finder.table.rows)}
        self._positions = [position_of[row] for row in new.row_numbers]
        self._read: dict[FileColumn, ColumnRead] = {}
        self._notes: list[str] = []

    def demand(self, source: FileColumn) -> ExtraColumn:
        name, target = self._table.names[source], self._new.problem.target
        column = Column(name, "demand", target.unit, low_allowed=True)
        read, bad, advice = self._values(source, column, "demand", None)
        if bad and not self._finder.reading.skip_bad_rows:
            choice = Choice("To give those members no utilisation", {"skip_bad_rows": True})
            raise BadCellsError.listing("The demand", bad, _lines(source, bad), *advice, choice)
        if np.isnan(read.values).all():
            raise InputError(f"{source.label} holds no demand.", option="demand")
        self._tell_of_gaps(read, bad, "No demand, and so no utilisation", advice)
        return read

    def measured(self, name: str, source: FileColumn) -> ExtraColumn | None:
        """The predictions do not need it, so a fault in it only warns."""
        try:
            read, bad, advice = self._values(source, self._finder.vocabulary.columns[name], name, (name, source))
        except InputError as error:
            self._notes.append(_not_compared(error.message, *error.choices))
            return None
        for ratio in self._new.problem.ratios:
            if ratio.name == name:
                read = replace(read, values=read.values * self._new.columns[ratio.divisor])
        self._tell_of_gaps(read, bad, "No measured value, and so no comparison", advice)
        if advice:  # the column's few possible cells would be wrong too
            self._notes.append(_not_compared(f"the unit of {source.label} is unclear."))
        if advice or np.isnan(read.values).all():
            return None
        as_demand = Choice("If it is the load to be carried", {"demand": self._table.names[source]})
        self._notes.append(Note(f"The measured values are in {source.label}. No model sees them.", as_demand))
        return read

    def studies(self) -> Array | None:
        table, mapped = self._table, self._finder.reading.map
        told = [column for column in table.columns if table.given_for(column, mapped) == STUDY]
        headed = [c for c in table.columns if is_study(c.text) and any(c.texts) and table.given_for(c, mapped) is None]
        if not (told or headed):
            return None
        source = [*told, *headed][0]
        labels, _ = read_studies(table, [source], None)
        self._read[source] = ColumnRead(source.letter, source.text, STUDY)
        return np.array([labels[position] or "not named" for position in self._positions])

    def report(self, more_notes: Sequence[str]) -> ReadReport:
        report = self._new.report
        used = {self._table.names[source] for source in self._read}
        return replace(
            report,
            columns=[*report.columns, *self._read.values()],
            unused=[name for name in report.unused if name not in used],
            notes=[*report.notes, *self._notes, *more_notes],
        )

    def _values(
        self, source: FileColumn, column: Column, use: str, outcome: tuple[str, FileColumn] | None
    ) -> tuple[ExtraColumn, list[BadCell], Sequence[Choice]]:
        """With its bad cells, and the other units that the whole column may be in."""
        unit, fill = self._finder.unit_and_fill(source, outcome)
        values = read_values(self._table, source, column, unit, fill)
        numbers = values.series.to_numpy()
        is_possible = column.admits(numbers)
        rules = {
            position: f"must be {bounds_text(column)}"
            for position in np.flatnonzero(~np.isnan(numbers) & ~is_possible).tolist()
        }
        advice = unit_advice(values, source, column, list(rules))
        rules |= {fault.row: str(fault.rule) for fault in values.faults}
        bad = [
            BadCell(self._table.rows[position], source.letter, source.text, source.cells[position], rules[position])
            for position in self._positions
            if position in rules
        ]
        meaning = "" if use == column.meaning else column.meaning
        self._read[source] = ColumnRead(
            source.letter, source.text, use, meaning, unit or source.unit, tuple(values.how)
        )
        self._notes += values.notes
        if column.unit and not (unit or source.unit):
            choice = Choice(
                "If it is not, put the unit in the header, or give it", {"unit": {self._table.address(source): ...}}
            )
            self._notes.append(warning(f"The unit of {source.label} is assumed to be {column.unit}.", choice))
        read = ExtraColumn(source, np.where(is_possible, numbers, np.nan)[self._positions], values.scale)
        return read, bad, advice.choices if advice and not unit else ()

    def _tell_of_gaps(self, read: ExtraColumn, bad: Sequence[BadCell], opening: str, choices: Sequence[Choice]) -> None:
        assert read.source
        rows = [row for row, value in zip(self._new.row_numbers, read.values, strict=True) if np.isnan(value)]
        if rows:
            lines = [f"{opening}, in {rows_text(rows)}.", *_lines(read.source, bad)]
            self._notes.append(warning("\n".join(lines), *choices))


def _lines(source: FileColumn, bad: Sequence[BadCell]) -> list[str]:
    lines = [f"  row {c.row}, {source.label} = {text_of(c.value)[:MOST_SHOWN]}: {c.rule}" for c in bad[:MOST_LISTED]]
    if rest := bad[MOST_LISTED:]:
        lines.append(f"  likewise in {rows_text([cell.row for cell in rest])}")
    return lines
