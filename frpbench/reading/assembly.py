"""From a user's file to validated specimens, with an account of how each column was read."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np
import polars as pl

from frpbench.core.arrays import Array, any_of, arguments
from frpbench.core.card import Card
from frpbench.core.problem import Problem
from frpbench.core.reading import Reading
from frpbench.data.assumptions import breaches, refuse_broken_assumptions
from frpbench.data.faults import BadCellsError, Fault
from frpbench.data.specimens import Specimens, checked, from_checked
from frpbench.errors import Choice, InputError, Note
from frpbench.reading.bad_cells import BadCells
from frpbench.reading.cells import Cells, corrected, kept_rows, read_cells
from frpbench.reading.headers import key
from frpbench.reading.inputs import IDENTIFIER
from frpbench.reading.known_names import KnownNames
from frpbench.reading.layout import STUDY
from frpbench.reading.lookalikes import ask_of_lookalikes, sized_like_estimates
from frpbench.reading.matching import ignore_column
from frpbench.reading.missing_columns import ask_for_lacking, refuse_ratio_for_its_part
from frpbench.reading.plan import (
    Plan,
    SelectedRows,
    find_table,
    for_learners,
    plan_own_table,
    plan_problem,
    which_problem,
)
from frpbench.reading.report import assumed_units, report_of, scoring_notes, unread_inputs
from frpbench.reading.suggestions import label_choices
from frpbench.reading.table import FileTable
from frpbench.reading.unread import refuse_informative_columns
from frpbench.registry.catalogue import Catalogue


def read_specimens(
    source: Any,
    card: Card,
    catalogue: Catalogue,
    *,
    with_target: bool = True,
    to_score: bool = True,
    problem: Problem | None = None,
    table: FileTable | None = None,  # if it was found already
) -> Specimens:
    """Read a file, or a polars or pandas frame, with the options in `card.read`.

    Without the target, specimens to predict are read: one row is enough, any input may be lacking, and an assumption
    that they break is only recorded, since a design code may provide for it. Tests that are not `to_score` get no
    question or note about learners and folds.
    """
    if problem is None and (name := card.read.problem or card.problem):
        problem = catalogue.problem(name)
    known_names = KnownNames(catalogue)
    installed = known_names.datasets_from(source) if with_target and not card.file else []
    plan = None
    try:
        table = table or find_table(source, card.read, problem, known_names)
        plan = _plan(table, card.read, problem, known_names, with_target)
        specimens = _specimens(plan, card, catalogue, known_names, with_target, to_score)
    except InputError as error:
        if found := plan or table:
            error.sheets = found.sheets
        if installed:
            known = _source_file_note(installed)
            error.message, error.choices = f"{known.text}\n{error.message}", (*known.choices, *error.choices)
        raise
    if not installed:
        return specimens
    notes = (_source_file_note(installed), *specimens.report.notes)
    return replace(specimens, report=replace(specimens.report, notes=notes))


def _source_file_note(cards: Sequence[Card]) -> Note:
    names = " and of ".join(card.name for card in cards)
    choices = [Choice("To use that dataset in place of the file", {"dataset": c.name}, argument=c.name) for c in cards]
    return Note(f"This is the source file of {names}, which adds the studies and any corrections.", *choices)


def _specimens(
    plan: Plan, card: Card, catalogue: Catalogue, known_names: KnownNames, with_target: bool, to_score: bool
) -> Specimens:
    cells = read_cells(plan)
    if card.errata:
        cells = corrected(cells, card.errata)
    kept, judged_by, where_notes = kept_rows(plan, cells)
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
        kept = SelectedRows(plan, list(compress(kept.positions, is_sound)))
        rows, frame = rows.filter(is_sound), frame.filter(is_sound)
        notes.append(bad.warning())
    specimens = from_checked(replace(card, problem=plan.problem.name), plan.problem, rows, frame)
    specimens = replace(specimens, breaches=breaches(plan.problem, rows))
    notes += sized_like_estimates(specimens, kept, known_names)
    if with_target:
        notes += assumed_units(plan, cells.units)
    if with_target and to_score:
        refuse_informative_columns(specimens, kept, catalogue.problems)
        notes += unread_inputs(specimens, plan)
        notes += scoring_notes(specimens, plan)
    report = report_of(card.name, plan, cells.values, cells.units, notes)
    report = replace(report, skipped=tuple(bad.skipped(cells.rows["specimen"].to_list())))
    by_position = not plan.table.exported_ids
    if with_target and by_position:
        specimens = replace(specimens, labels={**_own_label(plan, kept), **specimens.labels})
    return replace(specimens, row_numbers=kept.row_numbers, numbered_by_position=by_position, report=report)


def _own_label(plan: Plan, kept: SelectedRows) -> dict[str, Array]:
    """What the file calls each test, if it says. A name says more than a serial number."""
    spare = [column for column in plan.names if column not in (*plan.sources.values(), *plan.studies)]
    naming = [column for column in spare if IDENTIFIER.fullmatch(key(column.header.name))]
    if not naming:
        return {}
    texts = min(naming, key=lambda column: column.is_numeric).texts
    return {"label": np.array([texts[position] or "" for position in kept.positions])}


def _plan(
    table: FileTable, reading: Reading, problem: Problem | None, known_names: KnownNames, with_target: bool
) -> Plan:
    if problem is None and reading.target:
        return plan_own_table(table, reading, known_names)
    if problem is None:
        raise which_problem(table, known_names)
    plan = plan_problem(table, reading, problem, with_target)
    refuse_ratio_for_its_part(plan, [plan.name_of(name, "unit") for name in reading.unit])
    # A prediction needs only what its model reads.
    lacking = ask_for_lacking(plan, known_names) if with_target else None
    if asked := [question for question in (*plan.questions, lacking, ask_of_lookalikes(plan)) if question]:
        choices = [choice for question in asked for choice in question.choices]  # one more command can answer all
        raise InputError("\n".join(question.message for question in asked), *choices)
    return for_learners(plan, known_names) if with_target else plan


def _refuse_other_members(name: str, rows: pl.DataFrame, bad: BadCells, catalogue: Catalogue) -> None:
    """Tests that break an assumption, together with the bad cells of the rest: one more command can answer both."""
    kept, plan = bad.kept, bad.kept.plan
    try:
        misread = _if_misread(plan, rows)
        refuse_broken_assumptions(plan.problem, rows, plan.reading.where, catalogue.problems, kept.row_numbers, misread)
    except InputError as broken:
        breaking = any_of(breaches(plan.problem, rows).values(), rows.height)
        rest = bad.among(list(compress(kept.positions, ~breaking)))
        if not rest.stop_the_reading:
            raise
        error = rest.error(f"The rest of {name}")
        message = f"{broken.message}\n{error.message}"
        raise BadCellsError(message, *broken.choices, *error.choices, cells=error.cells) from None


def _if_misread(plan: Plan, rows: pl.DataFrame) -> dict[str, list[Choice]]:
    choices = {}
    for name, source in plan.sources.items():
        column = plan.vocabulary.columns[name]
        ignoring = ignore_column(plan.table, source, f"If {source.label} is not the {column.meaning}")
        choices[name] = [*label_choices(source, column, rows[name]), ignoring]
    return choices


def _all_faults(kept: SelectedRows, cells: Cells, invalid: Sequence[Fault], judged_by: set[str]) -> list[Fault]:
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
