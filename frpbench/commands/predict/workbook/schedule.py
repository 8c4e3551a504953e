"""A schedule of members with its results, for a checker who has no Python."""

import io
import math
import re
from collections.abc import Iterator
from dataclasses import replace
from importlib.metadata import version
from itertools import compress
from typing import Any

import numpy as np
import polars as pl

from frpbench.commands.predict.answer import Answer
from frpbench.commands.predict.schedule import ExtraColumn
from frpbench.commands.predict.text import CAUTION, CHARACTERISTIC, UTILISATION, leading, not_covered, texts_of
from frpbench.commands.predict.workbook.cells import (
    NONE,
    OK,
    OUT_OF_DATE,
    Live,
    all_hold,
    any_holds,
    choice,
    qualified,
    with_absent,
)
from frpbench.commands.predict.workbook.inputs import Inputs, as_comparison, differs
from frpbench.commands.predict.workbook.sheets import (
    ALERT,
    FIRST_ROW,
    PAGE_WIDTH,
    WARNING,
    ColumnHeading,
    Lines,
    RowSheet,
    in_row,
    new_book,
    sheet_name,
)
from frpbench.commands.predict.workbook.steps import (
    BAD_INPUT,
    NOT_COVERED,
    Steps,
    decimals_of,
    live_calculation,
    source_of,
    title_of,
)
from frpbench.commands.predict.workbook.user_columns import UserColumns, as_file
from frpbench.core.arrays import Array, any_of, is_text
from frpbench.core.model import Equation, Model, is_recalled
from frpbench.data.specimens import tidy
from frpbench.errors import InputError
from frpbench.formulas.excel import quoted
from frpbench.formulas.tree import Calculation, Step
from frpbench.reading.numbers import is_missing as is_gap
from frpbench.reading.table import FileColumn, FileTable

MOST_MEMBERS = 10_000
LEFT_OUT = "left out"
FIRST_RESULTS = re.compile(r"(Advised model|Model)\|(Advised|Predicted) strength[^|]*\|Characteristic value")
RESULT = re.compile(
    r"Advised model|Model|(Advised strength|Predicted strength|Characteristic value|Utilisation)\b.*|Status|Reason"
    r"|.* (live formula|stored value|solved value)(, recalled)?"
)
KEY = (
    "Blue cells are inputs. Grey cells in italics are stored values. They read “out of date” once their row's inputs "
    "change: then run frpbench predict on this file. The other results are live formulas, and the sheet “One member” "
    "shows each step, and each condition that was not checked for lack of an input. A recalled formula was not "
    "checked against its source."
)


def refuse_too_many(members: int) -> None:
    if members > MOST_MEMBERS:
        raise InputError(
            f"A workbook holds at most {MOST_MEMBERS:,} members, and there are {members:,}. Split the schedule, or "
            "use CSV."
        )


def schedule_workbook(answer: Answer) -> bytes:
    """The content of an .xlsx file."""
    return _Workbook(answer).content()


class _Workbook:
    def __init__(self, answer: Answer) -> None:
        schedule, self.answer = answer.schedule, answer
        file, self.specimens = (schedule.file, schedule.specimens) if schedule.file else as_file(schedule.specimens)
        refuse_too_many(len(file.rows))
        self.problem, self.count = self.specimens.problem, len(file.rows)
        places = {number: place for place, number in enumerate(file.rows)}
        self.places = np.array([places[number] for number in self.specimens.row_numbers])  # of the specimens
        self.first = RowSheet("Schedule", f"{self.problem.title}: checked schedule")
        self.member = Lines("One member", "The working for one member")
        self.input_sheet = RowSheet("Inputs", "The inputs, as the equations read them")
        self.stored = RowSheet("Stored", "Stored values, and the inputs for which they hold")
        self.equations: list[RowSheet] = []
        demand = schedule.demand
        self.demand: tuple[FileColumn, float] | None = None
        if demand and demand.source:
            file, self.demand = self._with_filled_demand(file, demand)
        file = _without_earlier_results(file)
        self.user = UserColumns.copied(file, self.specimens, self.first, self.demand)
        self.inputs = Inputs(self.problem, self.input_sheet)
        self.decimals = decimals_of(answer.table["prediction"].to_numpy())
        self.number_format = f"{0:.{self.decimals}f}"

    def content(self) -> bytes:
        self._read_inputs()
        first_advice = len(self.first.entries)
        status = self._add_advice()
        first_model = len(self.first.entries)
        self.first.groups = [first_advice, first_model]
        for model in self._compared():
            self._add_model(model)
        last_model = len(self.first.entries) - 1
        self._add_notes()
        self._add_member()
        content = io.BytesIO()
        with new_book(content, self.first.title) as book:
            sheets = [self.first, self.member, self.input_sheet, *self.equations, self.stored]
            page, member, *_ = [sheet.write(book, CAUTION) for sheet in sheets]
            book.highlight(page, self.first.area(status, status), "{}<>" + quoted(OK), WARNING)
            if self.demand:
                utilisation = self.first.area(status - 1, status - 1)
                book.highlight(page, utilisation, "N({})>1", ALERT)
                book.highlight(page, utilisation, "ISTEXT({})", WARNING)  # the member was not checked
            if last_model >= first_model:
                book.highlight(page, self.first.area(first_model, last_model), "ISTEXT({})", WARNING)
            page.autofilter(FIRST_ROW - 2, 0, self.first.last_row - 1, last_model)
            rows = {"validate": "integer", "criteria": "between", "minimum": FIRST_ROW, "maximum": self.first.last_row}
            member.data_validation(self.member.address(0).partition("!")[2].replace("$", ""), rows)
        return content.getvalue()

    def _spread(self, values: Any, lacking: Any = None) -> Array:
        """From the specimens to the file's rows, of which some may have been left out."""
        given = np.asarray(values)
        if lacking is None:
            lacking = "" if is_text(given) else np.nan
        positions = np.full(self.count, len(given))
        positions[self.places] = np.arange(len(given))
        return np.append(given, lacking)[positions]

    def _with_filled_demand(self, file: FileTable, demand: ExtraColumn) -> tuple[FileTable, tuple[FileColumn, float]]:
        """The option `missing` may have given a blank cell a demand, which the checker must see."""
        assert demand.source
        values = (self._spread(demand.values) / demand.scale).tolist()
        pairs = zip(demand.source.cells, values, strict=True)
        cells = [tidy(value) if is_gap(cell) and not math.isnan(value) else cell for cell, value in pairs]
        source = replace(demand.source, cells=cells)
        columns = [source if column.index == source.index else column for column in file.columns]
        return replace(file, columns=columns), (source, demand.scale)

    def _in_order(self, rows: pl.DataFrame) -> pl.DataFrame:
        """One model's rows of the prediction, in the order of the specimens."""
        return pl.DataFrame({"specimen": self.specimens.ids}).join(rows, "specimen", "left", maintain_order="left")

    def _named(self, sheet: RowSheet) -> RowSheet:
        """Each sheet opens with the user's first column, which usually names the member."""
        name = next(iter(self.user.cells.values()))
        shown = Live(f"IF(ISBLANK({name.formula}),{NONE},{name.formula})", _blank_as_none(name.values))
        first = self.first.entries[0].heading
        sheet.add(ColumnHeading(first.symbol, style="text", width=first.width), shown)
        return sheet

    def _read_inputs(self) -> None:
        self._named(self.input_sheet)
        self.stored.store(ColumnHeading("Row"), np.arange(FIRST_ROW, FIRST_ROW + self.count))
        own = {column.name: column for column in self.problem.columns}
        self.same: dict[str, Live] = {}
        for name, typed in self.user.typed.items():
            if name in own:
                self.inputs.read(own[name], typed)
            then = self.stored.store(ColumnHeading(name, "as it was typed", typed.unit), typed.cell.values)
            formula = f'IFERROR({typed.cell.formula}&""={then.formula}&"",FALSE)'  # as text, so that a blank is not 0
            self.same[name] = Live(formula, np.ones(self.count, dtype=bool))
        self.verdict = self.inputs.complete()
        self.assumed: dict[str, Live] = {}
        for name in own:
            expected = self._spread(self.answer.filled.columns[name])
            rows = differs(with_absent(self.inputs.cells, [name], self.problem)[name].values, expected)
            if rows.any():
                values = np.where(rows, expected, "" if is_text(expected) else np.nan)
                self.assumed[name] = self.stored.store(ColumnHeading(name, "as it was assumed", own[name].unit), values)
                self.inputs.with_assumed(name, self.assumed[name])
        heading = ColumnHeading("Unchanged", "whether the stored values still hold")
        self.unchanged = self.input_sheet.add(heading, all_hold(list(self.same.values())))

    def _add_stored(self, heading: ColumnHeading, values: Array) -> Live:
        """A column of the first sheet that shows a stored value for as long as it holds."""
        stored = self.stored.store(replace(heading, style="stored"), values)
        shown = choice([(in_row(self.unchanged), in_row(stored))], OUT_OF_DATE)
        return self.first.add(replace(heading, style="stored"), replace(shown, values=values))

    def _add_advice(self) -> int:
        """It returns the position of the status."""
        start = len(self.first.entries)
        lead, target = self._in_order(leading(self.answer.table)), self.problem.target
        rows = list(lead.iter_rows(named=True))
        is_advised = bool(lead["advised"].count())
        models = [row["model"] + (" (recalled formula)" if row["verified"] == "R" else "") for row in rows]
        self._add_stored(ColumnHeading("Advised model" if is_advised else "Model", width=18), self._spread(models))
        strength = ColumnHeading("Advised strength" if is_advised else "Predicted strength", unit=target.unit)
        strength = replace(strength, number_format=self.number_format, width=11)
        self._add_stored(strength, self._spread(lead["prediction"].to_numpy()))
        heading = replace(strength, symbol="Characteristic value", width=14)
        characteristic = self._add_stored(heading, self._spread(lead["characteristic"].to_numpy()))
        if self.demand:
            self._add_utilisation(characteristic, self.user.cells[self.demand[0]], self.demand[1])
        self._add_stored(ColumnHeading("Status", width=17), self._spread(lead["status"].to_list(), LEFT_OUT))
        reasons = self._spread(["; ".join(texts_of(row, False)) for row in rows], "it was not selected").astype(object)
        places = {number: place for place, number in enumerate(self.user.file.rows)}
        for cell in reversed(self.specimens.report.skipped):
            reasons[places[cell.row]] = f"{cell.column} {cell.reason}"
        beside = [self.first.entries[0], *self.first.entries[start:]]  # on the same printed page
        room = PAGE_WIDTH - sum(entry.heading.width for entry in beside)
        width = min(max(map(len, reasons)) + 4, room) if any(reasons) else 11
        self._add_stored(ColumnHeading("Reason", width=width), reasons)
        return len(self.first.entries) - 2

    def _add_utilisation(self, characteristic: Live, demand: Live, scale: float) -> None:
        """It follows the demand, on which no stored value depends."""
        demands = np.array([value if isinstance(value, float) else np.nan for value in demand.values.tolist()])
        factor = f"*{scale!r}".upper() if scale != 1 else ""
        # Rounded up as in the terminal and the app, so that a member has one utilisation, and 1.004 does not pass.
        formula = f"ROUNDUP(ROUND({demand.formula}{factor}/{characteristic.formula},8),2)"
        ratio = Live(formula, np.ceil(np.round(100 * demands * scale / characteristic.values, 6)) / 100)
        cases: list[tuple[Live, Live | str]] = [
            (Live(f"NOT(ISNUMBER({characteristic.formula}))", np.isnan(characteristic.values)), characteristic),
            (Live(f"NOT(ISNUMBER({demand.formula}))", np.isnan(demands)), "no demand"),
            (Live(f"{demand.formula}<0", demands < 0), "negative demand"),
        ]
        shown = '[>1]0.00" over";0.00'  # a print in black and white has no red
        heading = ColumnHeading(
            "Utilisation", "demand over characteristic", style="result", width=14, number_format=shown
        )
        self.first.add(heading, choice(cases, ratio))

    def _compared(self) -> Iterator[Model]:
        """Every equation, and each learner that the advised columns do not already show."""
        shown = leading(self.answer.table)["model"]
        for model in self.answer.models:
            if isinstance(model, Equation) or (shown != model.name).any():
                yield model

    def _add_model(self, model: Model) -> None:
        calculation = live_calculation(model, self.problem) if isinstance(model, Equation) else None
        remark = "live formula" if calculation else "stored value"
        if calculation and any(step.is_numerical for step in calculation.steps):
            remark = "solved value"
        if is_recalled(model):
            remark += ", recalled"
        heading = ColumnHeading(
            title_of(model), remark, self.problem.target.unit, width=16, number_format=self.number_format
        )
        if remark.startswith("solved"):
            heading = replace(heading, style="stored")
        if not (isinstance(model, Equation) and calculation):
            rows = self._in_order(self.answer.table.filter(pl.col("model") == model.name))
            value = Live("", self._spread(rows["prediction"].to_numpy()))
            status = Live("", self._spread(rows["status"].to_list(), LEFT_OUT))
            cases = [(status.equals(OK), value), (value.is_lacking, status)]
            self._add_stored(heading, choice(cases, qualified(value, status, self.decimals)).values)
            return
        name = sheet_name(model.name, [self.first, self.member, self.input_sheet, self.stored, *self.equations])
        notes = [
            source_of(model),
            f"{CAUTION} The sheet “One member” shows the formula of each step.",
        ]
        sheet = self._named(RowSheet(name, title_of(model), notes))
        self.equations.append(sheet)
        steps = Steps(model, calculation, self.problem, sheet, self.inputs.cells, self._solved, "stored")
        result = in_row(steps.add(self._barriers(model, calculation), self.decimals))
        is_new = Live(f"ISBLANK({result.formula})", np.zeros(self.count, dtype=bool))
        self.first.add(heading, choice([(is_new, OUT_OF_DATE)], result))

    def _solved(self, steps: Steps, step: Step) -> str:
        heading = ColumnHeading(step.name, f"of {steps.equation.name}", step.unit, style="stored")
        return self.stored.store(heading, steps.cells[step.name].values).formula

    def _barriers(self, equation: Equation, calculation: Calculation) -> list[tuple[Live, Live | str]]:
        """What only the reading of the file could tell holds for as long as the cells that it read are the same."""
        unread = [
            (column.name, sql)
            for assumption in self.problem.assumptions
            for column, sql in assumption.evidence
            if column.name not in equation.provides_for
            and not (column.name in self.inputs.cells and as_comparison(column, sql))
        ]
        names = {name for name, _ in unread}
        broken = [rows for _, column, rows in self.specimens.broken_assumptions() if column.name in names]
        is_broken = any_of(broken, len(self.specimens))
        barred = self._spread(np.where(is_broken, NOT_COVERED, ""), LEFT_OUT)
        stale = [~same for name, same in self.same.items() if name in names]
        assumed = [~cell.is_lacking for name, cell in self.assumed.items() if name in calculation.inputs]
        if any(step.is_numerical for step in calculation.steps):
            stale.append(~self.unchanged)
        elif assumed:
            stale.append(all_hold([~self.unchanged, any_holds(assumed)]))
        barriers: list[tuple[Live, Live | str]] = [(~self.verdict.equals(OK), BAD_INPUT)]
        if stale:
            barriers.append((any_holds(stale), OUT_OF_DATE))
        if (barred != "").any():
            cell = self.stored.store(ColumnHeading("No result", f"of {equation.name}"), barred)
            barriers.append((~cell.is_lacking, choice([(self.unchanged, cell)], OUT_OF_DATE)))
        return barriers

    def _add_notes(self) -> None:
        tests = self.answer.tests
        source = f"Made by frpbench {version('frpbench')}" + (f", with the tests of {tests.name}." if tests else ".")
        if "moved" in self.answer.table:
            source += " Your own tests have updated the stored values, but not the equations' live results."
        self.first.notes = [
            f"{CAUTION} {UTILISATION}" if self.demand else CAUTION,
            f"{CHARACTERISTIC} Do not rely on a row whose status is not ok, or on a number in brackets.",
            f"{not_covered(self.answer.table)} {source}".strip(),
            KEY,
        ]
        self.input_sheet.notes = [
            "Change an input on the first sheet, not here. Every sheet has a member in the same row."
        ]
        self.stored.notes = ["Do not edit this sheet. It holds what was fitted or solved, which no cell formula gives."]

    def _add_member(self) -> None:
        member = self.member
        member.notes = [CAUTION]
        row = member.store(
            ColumnHeading("Row", "Type a member's row on the first sheet", style="input"), np.array([FIRST_ROW])
        )
        for sheet in (self.input_sheet, *self.equations):
            member.text(sheet.title)
            if sheet is not self.input_sheet:
                member.text(sheet.notes[0], "note")
            for position, entry in enumerate(sheet.entries):
                is_rule = entry.heading.symbol == "Rule"
                if not is_rule and (position or sheet is self.input_sheet):
                    cell = Live(sheet.address(position), entry.values[:1])
                    member.add(replace(entry.heading, number_format=entry.number_format), in_row(cell, row.formula))


def _without_earlier_results(file: FileTable) -> FileTable:
    """A workbook may be checked again. Copied as the user's own cells, its old results would look current."""
    headers = [" ".join(column.text.split()) for column in file.columns]
    starts = [at for at in range(len(headers)) if FIRST_RESULTS.match("|".join(headers[at : at + 3]))]
    if not starts:
        return file
    kept = [at < starts[0] or not RESULT.fullmatch(header) for at, header in enumerate(headers)]
    return replace(file, columns=list(compress(file.columns, kept)))


def _blank_as_none(values: Array) -> Array:
    return np.array(["" if value is None else value for value in values.tolist()], dtype=object)
