"""Bad cells by the row, letter and header that the user sees, with their likely causes."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import polars as pl

from frpbench.data.faults import BadCell, BadCellsError, Fault, cell_lines
from frpbench.data.read_report import SkippedCell
from frpbench.errors import Choice, Note, counted, warning
from frpbench.reading.grid import text_of
from frpbench.reading.layout import STUDY
from frpbench.reading.matching import ignore_column
from frpbench.reading.plan import Plan, SelectedRows
from frpbench.reading.suggestions import label_choices
from frpbench.reading.table import FileColumn
from frpbench.reading.values import Values, unit_advice

MIN_FOR_ONE_MISTAKE = 10


@dataclass(frozen=True)
class BadCells:
    """Those of the tests that are `kept`. Each fault's `row` is a position in the plan's table."""

    kept: SelectedRows
    values: Mapping[str, Values]
    faults: Sequence[Fault]

    @cached_property
    def positions(self) -> set[int]:
        return {fault.row for fault in self.faults}

    @cached_property
    def can_be_skipped(self) -> bool:
        """Not where a whole column seems to be in another unit: its few possible cells would be wrong too."""
        plan = self.kept.plan
        stated = {plan.name_of(name, "unit") for name in plan.reading.unit}
        may_be_other_unit = any(note.choices for name, note in self._advice.items() if name not in stated)
        return not may_be_other_unit and len(self.positions) < len(self.kept.positions)

    @property
    def stop_the_reading(self) -> bool:
        return bool(self.faults) and not (self.kept.plan.reading.skip_bad_rows and self.can_be_skipped)

    def among(self, positions: Sequence[int]) -> "BadCells":
        rows = set(positions)
        return BadCells(SelectedRows(self.kept.plan, positions), self.values, [f for f in self.faults if f.row in rows])

    def error(self, name: str) -> BadCellsError:
        plan = self.kept.plan
        notes = dict.fromkeys([*(fault.rule for fault in self.faults), *self._advice.values()])
        choices = [choice for note in notes if isinstance(note, Note) for choice in note.choices]
        choices += self._ignoring_columns()
        choices += self._label_choices()
        choices += _ending_sooner(plan, self.values, self.faults)
        lines = self._lines()
        if self.can_be_skipped:
            choices.append(Choice(f"To leave out {self._share}", {"skip_bad_rows": True}))
        elif plan.reading.skip_bad_rows and len(self.positions) == len(self.kept.positions):
            lines.append("Every test has a bad cell, so none would be left.")
        elif plan.reading.skip_bad_rows:
            lines.append("No test is left out until the unit is known, since the other tests may be wrong too.")
        return BadCellsError.listing(name, [cell for _, cell in self._cells], lines, *choices)

    def skipped(self, ids: Sequence[int]) -> list[SkippedCell]:
        """`ids` are the specimen numbers of the whole table."""
        return [SkippedCell(cell.row, ids[fault.row], cell.column, cell.rule) for fault, cell in self._cells]

    def warning(self) -> Note:
        return warning("\n".join([f"Left out, for bad cells: {self._share}.", *self._lines()]))

    def _label_choices(self) -> Iterator[Choice]:
        plan = self.kept.plan
        for name, source in plan.sources.items():
            refused = [fault.value for fault in self.faults if fault.column == name]
            yield from label_choices(source, plan.vocabulary.columns[name], refused)

    def _ignoring_columns(self) -> list[Choice]:
        plan = self.kept.plan
        needed = {column.name for column in plan.vocabulary.missing(())}
        have_a_fix = {*self._advice, *(fault.column for fault in self.faults if isinstance(fault.rule, Note))}
        return [
            ignore_column(plan.table, source, f"To ignore {source.label}")
            for name, source in plan.sources.items()
            if name in self._mostly_bad and name not in needed | have_a_fix
        ]

    @cached_property
    def _mostly_bad(self) -> set[str]:
        counts = Counter(fault.column for fault in self.faults)
        return {name for name, count in counts.items() if 2 * count > len(self.kept.positions) > MIN_FOR_ONE_MISTAKE}

    @property
    def _share(self) -> str:
        return f"{len(self.positions):,} of {counted(len(self.kept.positions), 'test')}"

    @cached_property
    def _advice(self) -> dict[str, Note]:
        return _unit_advice(self.kept.plan, self.values, self.faults)

    @cached_property
    def _cells(self) -> list[tuple[Fault, BadCell]]:
        sources = _sources(self.kept.plan)
        faults = sorted(self.faults, key=lambda f: (f.row, sources[f.column].index if f.column in sources else -1))
        return [(fault, self._cell(sources.get(fault.column), fault)) for fault in faults]

    def _cell(self, source: FileColumn | None, fault: Fault) -> BadCell:
        row, rule = self.kept.plan.table.rows[fault.row], _text(fault.rule)
        cell = bad_cell(row, source, fault.row, rule) if source else BadCell(row, "", fault.column, fault.value, rule)
        if isinstance(fault.value, float) and fault.column in self.values and self.values[fault.column].scale != 1:
            return replace(cell, read_as=fault.value)
        return cell

    def _lines(self) -> list[str]:
        counts = Counter(fault.column for fault in self.faults)
        in_other_unit = {name for name in self._advice if counts[name] > MIN_FOR_ONE_MISTAKE}
        one_mistake = {cell.label for fault, cell in self._cells if fault.column in in_other_unit | self._mostly_bad}
        lines = cell_lines([cell for _, cell in self._cells], one_mistake)
        return [*lines, *(note.text for note in self._advice.values())]


def bad_cell(row: int, source: FileColumn, position: int, rule: str) -> BadCell:
    value = source.cells[position]
    return BadCell(row, source.letter, source.text, None if value == "" else value, rule, text_of(value))


def _text(note: str) -> str:
    return note.text if isinstance(note, Note) else note


def _sources(plan: Plan) -> dict[str, FileColumn]:
    """The file's column behind each name that a fault may bear."""
    sources = {name: source for source, name in plan.names.items()}
    if plan.studies:
        sources[STUDY] = plan.studies[0]
    for ratio in plan.problem.ratios:
        if ratio.name in plan.sources:  # the target came from it, so its cells are the ones to fix
            sources[plan.problem.target.name] = plan.sources[ratio.name]
    return sources


def _unit_advice(plan: Plan, values: Mapping[str, Values], faults: Sequence[Fault]) -> dict[str, Note]:
    refused = defaultdict(list)
    for fault in faults:
        if fault.column in plan.sources and values[fault.column].series.dtype != pl.String:
            refused[fault.column].append(fault.row)
    columns = plan.vocabulary.columns
    advice = {
        name: unit_advice(values[name], plan.sources[name], columns[name], rows) for name, rows in refused.items()
    }
    return {name: text for name, text in advice.items() if text}


def _ending_sooner(plan: Plan, values: Mapping[str, Values], faults: Sequence[Fault]) -> list[Choice]:
    """A row of mostly bad cells may be the start of something else."""
    faults_in = Counter(fault.row for fault in faults)
    spoilt = [row for row, count in faults_in.items() if 2 * count > len(values) > 2]
    if not spoilt or min(spoilt) == 0:
        return []
    return [Choice(f"If the tests end above row {plan.table.rows[min(spoilt)]}, give their cells", {"range": ...})]
