"""From a user's file to validated specimens, with an account of how each column was read."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

import numpy as np
import polars as pl

from frpbench.core.arrays import Array, any_of, arguments
from frpbench.core.card import Card
from frpbench.core.errata import DROP, ERRATA_FILE, Erratum
from frpbench.core.problem import Problem
from frpbench.core.reading import Reading
from frpbench.data.assumptions import breaches, refuse_broken_assumptions
from frpbench.data.faults import BadCellsError, Fault
from frpbench.data.specimens import Specimens, checked, from_checked, unchecked
from frpbench.errors import Choice, InputError, Note, caution, counted
from frpbench.reading.account import assumed_units, report_of, scoring_notes, unread_inputs
from frpbench.reading.bad_cells import BadCells
from frpbench.reading.estimates import sized_like_estimates
from frpbench.reading.grid import Measure
from frpbench.reading.headers import Header, key
from frpbench.reading.inputs import IDENTIFIER
from frpbench.reading.lacking import ask_for_lacking, refuse_ratio_for_its_part
from frpbench.reading.layout import STUDY
from frpbench.reading.lexicon import Lexicon
from frpbench.reading.lookalikes import ask_of_lookalikes
from frpbench.reading.matching import pass_over
from frpbench.reading.plan import Kept, Plan, for_learners, plan_own_table, plan_problem, which_problem
from frpbench.reading.studies import read_studies
from frpbench.reading.table import FileColumn
from frpbench.reading.units import factor
from frpbench.reading.unread import refuse_telling_columns
from frpbench.reading.values import Values, read_values
from frpbench.registry.catalogue import Catalogue
from frpbench.registry.corrections import among, marked, with_new_values

NO_STUDY = Note("names no study", Choice("To give the rows with no study one", {"missing": {STUDY: ...}}))


@dataclass(frozen=True)
class _Cells:
    """Every row of a table, before `where` and validation."""

    rows: pl.DataFrame  # in the problem's names and units, with the file's other columns
    values: Mapping[str, Values]  # the problem's columns
    units: Mapping[str, str]  # the file's, for each of those that it holds
    faults: Sequence[Fault]  # cells that could not be read
    notes: Sequence[str]
    dropped: Collection[int] = ()  # the positions of the rows that errata leave out


def read_specimens(
    source: Any,
    card: Card,
    catalogue: Catalogue,
    *,
    with_target: bool = True,
    to_score: bool = True,
    problem: Problem | None = None,
) -> Specimens:
    """Read a file, or a polars or pandas frame, with the options in `card.read`.

    Without the target, specimens to predict are read: one row is enough, any input may be lacking, and an assumption
    that they break is only recorded, since a guide may provide for it. Tests that are not `to_score` get no
    question or note about learners and folds.
    """
    if problem is None and (name := card.read.problem or card.problem):
        problem = catalogue.problem(name)
    lexicon = Lexicon(catalogue)
    try:
        plan = _plan(source, card.read, problem, lexicon, with_target)
    except InputError as error:
        if with_target and not card.file and (names := lexicon.datasets_from(source)):
            hint = f"This is the source file of {' and of '.join(names)}. Give that name in place of the file."
            raise InputError(f"{error.message}\n{hint}", *error.choices, option=error.option) from None
        raise
    cells = _read_cells(plan)
    if card.errata:
        cells = _corrected(cells, card.errata)
    kept, judged_by, where_notes = _kept(plan, cells)
    rows = cells.rows[list(kept.positions)]
    frame, faults = checked(plan.problem, rows, with_target)
    bad = BadCells(kept, cells.values, _all_faults(kept, cells, faults, judged_by))
    if with_target:
        _refuse_other_members(card.name, rows, bad, catalogue)
    notes = [*plan.notes, *cells.notes, *where_notes]
    if bad.stop_the_reading:
        raise bad.error(card.name)
    if bad.faults:
        is_sound = [position not in bad.positions for position in kept.positions]
        kept = Kept(plan, list(compress(kept.positions, is_sound)))
        rows, frame = rows.filter(is_sound), frame.filter(is_sound)
        notes.append(bad.warning())
    specimens = from_checked(replace(card, problem=plan.problem.name), plan.problem, rows, frame)
    specimens = replace(specimens, breaches=breaches(plan.problem, rows))
    notes += sized_like_estimates(specimens, kept, lexicon)
    if with_target:
        notes += assumed_units(plan, cells.units)
    if with_target and to_score:
        refuse_telling_columns(specimens, kept, catalogue.problems)
        notes += unread_inputs(specimens, plan)
        notes += scoring_notes(specimens, plan)
    report = report_of(card.name, plan, cells.values, cells.units, notes)
    report = replace(report, skipped=tuple(bad.skipped(cells.rows["specimen"].to_list())))
    by_position = not plan.table.exported_ids
    if with_target and by_position:
        specimens = replace(specimens, labels={**_own_label(plan, kept), **specimens.labels})
    return replace(specimens, row_numbers=kept.row_numbers, numbered_by_position=by_position, report=report)


def _own_label(plan: Plan, kept: Kept) -> dict[str, Array]:
    """What the file calls each test, if it says. A name says more than a serial number."""
    spare = [column for column in plan.names if column not in (*plan.sources.values(), *plan.studies)]
    naming = [column for column in spare if IDENTIFIER.fullmatch(key(column.header.name))]
    if not naming:
        return {}
    texts = min(naming, key=lambda column: column.is_numeric).texts
    return {"label": np.array([texts[position] or "" for position in kept.positions])}


def _plan(source: Any, reading: Reading, problem: Problem | None, lexicon: Lexicon, with_target: bool) -> Plan:
    if problem is None and reading.target:
        return plan_own_table(source, reading, lexicon)
    if problem is None:
        raise which_problem(source, reading, lexicon)
    plan = plan_problem(source, reading, problem, with_target)
    refuse_ratio_for_its_part(plan, [plan.name_of(name, "unit") for name in reading.unit])
    lacking = ask_for_lacking(plan, lexicon) if with_target else None  # a prediction needs only what its model reads
    if asked := [question for question in (*plan.questions, lacking, ask_of_lookalikes(plan)) if question]:
        choices = [choice for question in asked for choice in question.choices]  # one more command can answer all
        raise InputError("\n".join(question.message for question in asked), *choices)
    return for_learners(plan, lexicon) if with_target else plan


def _read_cells(plan: Plan) -> _Cells:
    table, columns = plan.table, plan.vocabulary.columns
    for name in plan.reading.categorical:
        source = table.find(name, "categorical")
        own = plan.names[source]
        if plan.sources.get(own) is source and columns[own].categories is None:
            message = f"{source.label} is {own}, which {plan.problem.name} takes as a number."
            raise InputError(message, option="categorical")
    fills = {plan.name_of(name, "missing"): str(value) for name, value in plan.reading.missing.items()}
    told_units = {**plan.units, **{plan.name_of(name, "unit"): unit for name, unit in plan.reading.unit.items()}}
    if idle := [name for name in told_units if name in columns and name not in plan.sources]:
        raise InputError(f"No column of the file was read as {idle[0]}.", option="unit")
    absent = FileColumn(-1, "", Header(""), [""] * len(table.rows))
    values = {
        name: read_values(table, plan.sources.get(name, absent), columns[name], told_units.get(name), fills.get(name))
        for name in dict.fromkeys([*plan.sources, *fills])
        if name in columns
    }
    every = values | _other_columns(plan)
    ids = table.exported_ids or list(range(1, len(table.rows) + 1))
    series = {"specimen": pl.Series(ids), **{name: read.series for name, read in every.items()}}
    faults = [fault for read in every.values() for fault in read.faults]
    notes: list[str] = [note for read in values.values() for note in read.notes]
    if plan.studies:
        labels, study_notes = read_studies(table, plan.studies, fills.get(STUDY))
        notes += study_notes
        if not (table.exported_ids and _are_stand_ins(labels, ids)):
            series[STUDY] = pl.Series(labels, dtype=pl.String)
            faults += [Fault(row, STUDY, None, NO_STUDY) for row, label in enumerate(labels) if label is None]
    units = {name: told_units.get(name) or _unit_shown(source) for name, source in plan.sources.items()}
    return _Cells(pl.DataFrame(series), values, units, faults, notes)


def _corrected(cells: _Cells, errata: Sequence[Erratum]) -> _Cells:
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


def _kept(plan: Plan, cells: _Cells) -> tuple[Kept, set[str], list[str]]:
    """The rows that `where` keeps or, for a bad cell, cannot judge; the columns that it reads; and notes."""
    if not plan.reading.where:
        return Kept(plan, [row for row in range(len(cells.rows)) if row not in cells.dropped]), set(), []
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
    return Kept(plan, sorted(positions)), read, [*selection.notes, *notes]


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
            yield caution(f"In the condition, {header} is the {meaning}. For {source.label}, write {name}.")


def _scale(plan: Plan, cells: _Cells, name: str) -> float:
    """From the file's unit for a column to the problem's."""
    if not cells.units.get(name):
        return 1.0
    return factor(cells.units[name], plan.vocabulary.columns[name].unit) or 1.0


def _as_written(plan: Plan, cells: _Cells, name: str) -> pl.Series:
    """A column in the file's own unit, rounded so that a cell equals the number that it shows."""
    scale = _scale(plan, cells, name)
    if scale == 1 or cells.rows[name].dtype == pl.String:
        return cells.rows[name]
    written = cells.rows[name] / scale
    return pl.Series([None if value is None else float(f"{value:.12g}") for value in written], dtype=pl.Float64)


def _in_other_unit(plan: Plan, cells: _Cells, name: str) -> Note:
    unit = plan.vocabulary.columns[name].unit
    own = "is a fraction" if unit in ("", "fraction") else f"is in {unit}"
    text = f"In the condition, {name} {own}, though the file gives it in {cells.units[name]}."
    header = plan.sources[name].text
    return caution(text if header == name else f'{text} For that unit, write its header: "{header}".')


def _refuse_other_members(name: str, rows: pl.DataFrame, bad: BadCells, catalogue: Catalogue) -> None:
    """Tests that break an assumption, together with the bad cells of the rest: one more command can answer both."""
    kept, plan = bad.kept, bad.kept.plan
    try:
        misread = _if_misread(plan)
        refuse_broken_assumptions(plan.problem, rows, plan.reading.where, catalogue.problems, kept.row_numbers, misread)
    except InputError as broken:
        breaking = any_of(breaches(plan.problem, rows).values(), rows.height)
        rest = bad.among(list(compress(kept.positions, ~breaking)))
        if not rest.stop_the_reading:
            raise
        error = rest.error(f"The rest of {name}")
        message = f"{broken.message}\n{error.message}"
        raise BadCellsError(message, *broken.choices, *error.choices, cells=error.cells) from None


def _if_misread(plan: Plan) -> dict[str, Choice]:
    columns = plan.vocabulary.columns
    return {
        name: pass_over(plan.table, source, f"If {source.label} is not the {columns[name].meaning}")
        for name, source in plan.sources.items()
    }


def _all_faults(kept: Kept, cells: _Cells, invalid: Sequence[Fault], judged_by: set[str]) -> list[Fault]:
    """The cells of the kept rows that could not be read, and those that are `invalid`, by position in the table."""
    positions, columns = set(kept.positions), {*cells.values, STUDY, *judged_by}
    faults = [fault for fault in cells.faults if fault.row in positions and fault.column in columns]
    reported = {(fault.row, fault.column) for fault in faults}
    compared = {rule.text: arguments(rule.holds) for rule in kept.plan.problem.rules}
    impossible = {(fault.row, fault.column) for fault in invalid if fault.rule not in compared}
    for fault in invalid:
        row = kept.positions[fault.row]
        follows_from_another = any((fault.row, name) in impossible for name in compared.get(fault.rule, ()))
        if (row, fault.column) not in reported and not follows_from_another:
            faults.append(replace(fault, row=row))
    return faults
