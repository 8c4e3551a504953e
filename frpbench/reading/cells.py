"""Every row of a table, in the problem's names and units, and those of them that its errata and `where` keep."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import polars as pl

from frpbench.core.errata import DROP, ERRATA_FILE, Erratum
from frpbench.core.problem import Column
from frpbench.data.faults import Fault
from frpbench.data.specimens import unchecked
from frpbench.errors import Choice, InputError, Note, counted, unknown, warning
from frpbench.output.tables import to_figures
from frpbench.reading.grid import Cell, Measure, text_of
from frpbench.reading.headers import Header, key
from frpbench.reading.labels import labels_by_key
from frpbench.reading.layout import STUDY
from frpbench.reading.plan import Plan, SelectedRows
from frpbench.reading.studies import read_studies
from frpbench.reading.table import FileColumn
from frpbench.reading.units import factor
from frpbench.reading.values import Values, read_values
from frpbench.registry.dataset_rows import among, marked, with_new_values

NO_STUDY = Note("names no study", Choice("To give the rows with no study one", {"missing": {STUDY: ...}}))


@dataclass(frozen=True)
class Cells:
    """Every row of a table, before `where` and validation."""

    rows: pl.DataFrame  # in the problem's names and units, with the file's other columns
    values: Mapping[str, Values]  # the problem's columns
    units: Mapping[str, str]  # the file's, for each of those that it holds
    faults: Sequence[Fault]  # cells that could not be read
    notes: Sequence[str]
    dropped: Collection[int] = ()  # the positions of the rows that errata leave out


def read_cells(plan: Plan) -> Cells:
    table, columns = plan.table, plan.vocabulary.columns
    for name in plan.reading.categorical:
        source = table.find(name, "categorical")
        own = plan.names[source]
        if plan.sources.get(own) is source and columns[own].categories is None:
            message = f"{source.label} is {own}, which {plan.problem.name} takes as a number."
            raise InputError(message, option="categorical")
    fills = {plan.name_of(name, "missing"): str(value) for name, value in plan.reading.missing.items()}
    stated_units = {**plan.units, **{plan.name_of(name, "unit"): unit for name, unit in plan.reading.unit.items()}}
    if idle := [name for name in stated_units if name in columns and name not in plan.sources]:
        raise InputError(f"No column of the file was read as {idle[0]}.", option="unit")
    absent = FileColumn(-1, "", Header(""), [""] * len(table.rows))
    sources = {**plan.sources, **_relabelled(plan)}
    values = {
        name: read_values(table, sources.get(name, absent), columns[name], stated_units.get(name), fills.get(name))
        for name in dict.fromkeys([*plan.sources, *fills])
        if name in columns
    }
    every = values | _other_columns(plan)
    ids = table.exported_ids or list(range(1, len(table.rows) + 1))
    series = {"specimen": pl.Series(ids), **{name: read.series for name, read in every.items()}}
    faults = [fault for read in every.values() for fault in read.faults]
    notes: list[str] = [note for read in values.values() for note in read.notes]
    if meanings := [f'"{text}" as {label}' for text, label in plan.reading.label.items()]:
        notes.append(f"Read {', '.join(meanings)}.")
    if plan.studies:
        labels, study_notes = read_studies(table, plan.studies, fills.get(STUDY))
        notes += study_notes
        if not (table.exported_ids and _are_stand_ins(labels, ids)):
            series[STUDY] = pl.Series(labels, dtype=pl.String)
            faults += [Fault(row, STUDY, None, NO_STUDY) for row, label in enumerate(labels) if label is None]
    units = {name: stated_units.get(name) or _unit_shown(source) for name, source in plan.sources.items()}
    return Cells(pl.DataFrame(series), values, units, faults, notes)


def _relabelled(plan: Plan) -> dict[str, FileColumn]:
    """The columns of labels that hold a text whose meaning the user gave."""
    changed: dict[str, FileColumn] = {}
    for text, label in plan.reading.label.items():
        holders = [name for name in plan.sources if _holds_label(plan, name, text)]
        if not holders:
            raise InputError(f'no column of labels that is read holds "{text}".', option="label")
        fitting = [name for name in holders if _admits_label(plan.vocabulary.columns[name], label)]
        if not fitting:
            known = plan.vocabulary.columns[holders[0]].categories or ()
            raise InputError(unknown(f"label of {holders[0]}:", label, known).message, option="label")
        for name in fitting:
            source = changed.get(name, plan.sources[name])
            pairs = zip(plan.sources[name].cells, source.cells, strict=True)
            changed[name] = replace(source, cells=[label if _is_text(own, text) else cell for own, cell in pairs])
    return changed


def _is_text(cell: Cell, text: str) -> bool:
    return text_of(cell).casefold() == text_of(text).casefold()


def _holds_label(plan: Plan, name: str, text: str) -> bool:
    has_labels = plan.vocabulary.columns[name].categories is not None
    return has_labels and any(_is_text(cell, text) for cell in set(plan.sources[name].cells))


def _admits_label(column: Column, label: str) -> bool:
    return not column.categories or key(label) in labels_by_key(column.categories)


def corrected(cells: Cells, errata: Sequence[Erratum]) -> Cells:
    def positions(rows: pl.Expr) -> set[int]:
        return set(cells.rows.select(rows).to_series().arg_true())

    fixed = {(row, erratum.column) for erratum in errata for row in positions(among(erratum.specimen))}
    return replace(
        cells,
        rows=with_new_values(cells.rows, errata),
        faults=[fault for fault in cells.faults if (fault.row, fault.column) not in fixed],
        notes=[*cells.notes, f"Applied {counted(len(errata), 'erratum', 'errata')} from {ERRATA_FILE}."],
        dropped=positions(marked(errata, DROP)),
    )


def _unit_shown(source: FileColumn) -> str:
    are_percentages = all(isinstance(number, Measure) and number.unit == "%" for number in source.numbers)
    return "%" if source.numbers and are_percentages else source.unit


def _other_columns(plan: Plan) -> dict[str, Values]:
    """Those that the problem does not read. `where` may read any of them, and `split` a column of labels."""
    others = [source for source, name in plan.names.items() if name != STUDY and name not in plan.sources]
    if not plan.reading.where:
        named = plan.table.matching_any(plan.reading.categorical)
        others = [source for source in others if not source.is_numeric or source in named]
    return {plan.names[source]: plan.read_other(source) for source in others}


def _are_stand_ins(labels: Sequence[str | None], ids: Sequence[int]) -> bool:
    """Tests with no studies are exported in groups of equal inputs, each named for its first specimen."""
    first: dict[str | None, int] = {}
    for specimen, label in sorted(zip(ids, labels, strict=True)):
        first.setdefault(label, specimen)
    return all(label == str(specimen) for label, specimen in first.items())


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
    return pl.Series([None if value is None else to_figures(value, 12) for value in written], dtype=pl.Float64)


def _in_other_unit(plan: Plan, cells: Cells, name: str) -> Note:
    unit = plan.vocabulary.columns[name].unit
    own = "is a fraction" if unit in ("", "fraction") else f"is in {unit}"
    text = f"In the condition, {name} {own}, though the file gives it in {cells.units[name]}."
    header = plan.sources[name].text
    return warning(text if header == name else f'{text} For that unit, write its header: "{header}".')
