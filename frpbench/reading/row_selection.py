"""The rows of a file that its errata and `where` keep."""

from collections.abc import Iterator, Sequence

import polars as pl

from frpbench.data.specimens import unchecked
from frpbench.errors import Note, warning
from frpbench.reading.cells import Cells
from frpbench.reading.plan import Plan, SelectedRows
from frpbench.reading.units import factor


def kept_rows(plan: Plan, cells: Cells) -> tuple[SelectedRows, set[str], list[str]]:
    """The rows that `where` keeps or, for a bad cell, cannot judge; the columns that it reads; and notes."""
    if not plan.reading.where:
        return SelectedRows(plan, [row for row in range(len(cells.rows)) if row not in cells.dropped]), set(), []
    from frpbench.reading.where import select

    frame, estimated = unchecked(plan.problem, cells.rows)
    headers = _headers(plan, cells.rows.columns, frame.columns)
    frame = frame.with_columns(_as_written(plan, cells, name).alias(header) for header, name in headers.items())
    columns = plan.vocabulary.columns
    columns = columns | {header: columns[name] for header, name in headers.items() if name in columns}
    selection = select(plan.reading.where, frame, columns, estimated)
    read = {headers.get(name, name) for name in selection.names}
    read |= set(plan.problem.measured_behind(read))
    unjudged = [fault.row for fault in cells.faults if fault.column in read and fault.value is not None]
    notes = [_in_other_unit(plan, cells, name) for name in selection.names if _scale(plan, cells, name) != 1]
    notes += _namesakes(plan, selection.names)
    positions = {*selection.met.arg_true(), *unjudged}.difference(cells.dropped)
    return SelectedRows(plan, sorted(positions)), read, [*selection.notes, *notes]


def _headers(plan: Plan, read: Sequence[str], taken: Sequence[str]) -> dict[str, str]:
    """The file's headers, with and without their units, each with the name under which its column was read."""
    headers = {}
    for source, name in plan.names.items():
        for header in (plan.table.names[source], source.text):
            if header and header not in taken and name in read:
                headers[header] = name
    return headers


def _namesakes(plan: Plan, names: Sequence[str]) -> Iterator[Note]:
    for source, name in plan.names.items():
        header = plan.table.names[source]
        if header in names and header in plan.problem.quantities and header != name:
            meaning = plan.problem.quantities[header].meaning
            yield warning(f"In the condition, {header} is the {meaning}. For {source.label}, write {name}.")


def _scale(plan: Plan, cells: Cells, name: str) -> float:
    """From the file's unit for a column to the problem's."""
    if not cells.units.get(name):
        return 1.0
    return factor(cells.units[name], plan.vocabulary.columns[name].unit) or 1.0


def _as_written(plan: Plan, cells: Cells, name: str) -> pl.Series:
    """A column in the file's own unit, rounded so that a cell equals the number that it shows."""
    scale = _scale(plan, cells, name)
    if scale == 1 or cells.rows[name].dtype == pl.String:
        return cells.rows[name]
    written = cells.rows[name] / scale
    return pl.Series([None if value is None else float(f"{value:.12g}") for value in written], dtype=pl.Float64)


def _in_other_unit(plan: Plan, cells: Cells, name: str) -> Note:
    unit = plan.vocabulary.columns[name].unit
    own = "is a fraction" if unit in ("", "fraction") else f"is in {unit}"
    text = f"In the condition, {name} {own}, though the file gives it in {cells.units[name]}."
    header = plan.sources[name].text
    return warning(text if header == name else f'{text} For that unit, write its header: "{header}".')
