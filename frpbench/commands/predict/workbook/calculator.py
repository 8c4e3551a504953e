"""One equation as a workbook: type a member's inputs, and read each step."""

import ast
import io
from dataclasses import dataclass, field, replace

import numpy as np
from xlsxwriter.utility import xl_col_to_name

from frpbench.commands.predict.text import CAUTION
from frpbench.commands.predict.workbook.cells import NONE, OK, Live
from frpbench.commands.predict.workbook.inputs import Inputs, Typed
from frpbench.commands.predict.workbook.sheets import (
    FIRST_ROW,
    ROW,
    ROW_ABOVE,
    ColumnHeading,
    Lines,
    RowSheet,
    Sheet,
    new_book,
)
from frpbench.commands.predict.workbook.steps import BAD_INPUT, Steps, live_calculation, source_of, title_of
from frpbench.core.arrays import Array, arguments
from frpbench.core.model import Equation
from frpbench.core.numerics import HALVINGS
from frpbench.core.problem import Problem
from frpbench.formulas.evaluation import evaluate
from frpbench.formulas.tree import Calculation, Step, names_in
from frpbench.formulas.worked_example import Example, example_member

MARGIN = 1e-12  # of the interval: its ends themselves may be poles


def calculator(equation: Equation, problem: Problem, shown: Example | None = None) -> bytes | None:
    """The content of an .xlsx file. None for what cell formulas cannot do, such as a network or a calibration.

    It opens on the member of the worked example, which is `shown` if it is at hand.
    """
    calculation = live_calculation(equation, problem)
    if not calculation or sum(bool(step.between) for step in calculation.steps) > 1:
        return None
    if any(step.procedure for step in calculation.steps):
        return None
    notes = [source_of(equation), CAUTION]
    if problem.assumptions:
        notes.append("It assumes: " + " ".join(assumption.text for assumption in problem.assumptions))
    if problem.not_covered:
        notes.append(f"Not covered: {'; '.join(problem.not_covered)}.")
    sheet = Lines("Calculator", f"{title_of(equation)}: {problem.title}", notes)
    inputs = Inputs(problem, Lines("Inputs", "The inputs, as the equation reads them"))
    sheet.text("Inputs: change the blue values")
    example = shown.given if shown else example_member(equation, problem)[0]
    wanted = _wanted(equation, problem)
    needed = {*calculation.required} - {estimate.column for estimate in problem.estimates if not estimate.exact}
    for column in problem.columns:
        value = example.get(column.name)
        if column.name in wanted or value is not None:
            need = "" if column.required or column.name in needed else "may be left blank"
            labels = list(column.categories or ())
            heading = ColumnHeading(column.name, column.meaning, column.unit, need, "input", options=labels)
            typed = float(value) if isinstance(value, int | float) else value or None
            inputs.read(column, Typed(sheet.store(heading, np.array([typed], dtype=object))))
    verdict = inputs.complete()
    sheet.add(ColumnHeading("Check", "the first fault of the inputs", width=26), verdict)
    sheet.text("Steps")
    for name, ways in inputs.changed.items():
        if name in calculation.inputs:
            column = calculation.inputs[name]
            sheet.add(ColumnHeading(name, "as it is used", column.unit, " ".join(ways)), inputs.cells[name])
    bisection = _Bisection()
    steps = Steps(equation, calculation, problem, sheet, inputs.cells, bisection.root)
    steps.add([(~verdict.equals(OK), BAD_INPUT)], decimals=2)
    content = io.BytesIO()
    with new_book(content, sheet.title) as book:
        for each in (sheet, inputs.sheet, *bisection.sheets):
            each.write(book, CAUTION)
    return content.getvalue()


def _wanted(equation: Equation, problem: Problem) -> set[str]:
    """The inputs of the equation and its conditions, and those from which they may be estimated."""
    conditions = [*equation.ranges, *problem.design_checks]
    names = [*equation.argument_names, *(name for condition in conditions for name in arguments(condition.holds))]
    wanted = set(problem.measured_behind(names))
    estimates = [estimate for estimate in problem.estimates if estimate.column in wanted and not estimate.exact]
    return wanted.union(*(estimate.required for estimate in estimates))


@dataclass
class _Bisection:
    """`core.numerics.bisect` on a sheet: the first two rows try the ends, and each further row halves the interval."""

    sheets: list[Sheet] = field(default_factory=list)

    def root(self, steps: Steps, step: Step) -> str:
        assert step.between and isinstance(step.value, ast.Compare)
        residual = Step("residual_", ast.BinOp(step.value.left, ast.Sub(), step.value.comparators[0]))
        tried = [*_between(step, residual, steps.calculation), residual]
        sheet = RowSheet("Solver", f"Solving for {step.name} by bisection", [f"Each row tries a value of {step.name}."])
        self.sheets.append(sheet)
        values = self._trials(steps, step, tried)
        low, high = (f"({steps.formula(end, steps.cells)})" for end in step.between)
        margin = f"{MARGIN:G}*({high}-{low})"
        last = xl_col_to_name(2 + len(tried))
        at_low, at_high = f"${last}${FIRST_ROW}", f"${last}${FIRST_ROW + 1}"
        lies_right = f"SIGN({last}{ROW_ABOVE})*SIGN({at_low})>0"
        formulas = {  # for the rows in general, and for the first few
            "from": (f"IF({lies_right},C{ROW_ABOVE},A{ROW_ABOVE})", [f"{low}+{margin}"] * 3),
            "to": (f"IF({lies_right},B{ROW_ABOVE},C{ROW_ABOVE})", [f"{high}-{margin}"] * 3),
            step.name: (f"(A{ROW}+B{ROW})/2", [f"A{ROW}", f"B{ROW}"]),
        }
        cells = dict(steps.cells)
        for name, (formula, opening) in formulas.items():
            content = Live(_or_none(formula), values[name])
            cells[name] = sheet.add(ColumnHeading(name, unit=step.unit), content, list(map(_or_none, opening)))
        for one in tried:
            heading = ColumnHeading(one.name.rstrip("_"), one.meaning, one.unit)
            cells[one.name] = sheet.add(heading, Live(_or_none(steps.formula(one.value, cells)), values[one.name]))
        ends = f"SIGN('Solver'!{at_low})*SIGN('Solver'!{at_high})"
        return f"IF({ends}<=0,'Solver'!$C${sheet.last_row},NA())"

    def _trials(self, steps: Steps, step: Step, tried: list[Step]) -> dict[str, Array]:
        assert step.between
        known = {name: cell.values for name, cell in steps.cells.items()}
        calculation = steps.calculation

        def worked(trial: float) -> dict[str, float]:
            given = [Step(step.name, ast.Constant(trial)) if one is step else one for one in calculation.steps]
            ends = [Step(name, end) for name, end in zip(("from", "to"), step.between or (), strict=True)]
            values = evaluate(replace(calculation, steps=[*given, *ends, tried[-1]]), known).values
            return {name: value.item() for name, value in values.items()}

        first = worked(1.0)
        margin = MARGIN * (first["to"] - first["from"])
        low, high = first["from"] + margin, first["to"] - margin
        rows = [worked(end) | {"from": low, "to": high} for end in (low, high)]
        for _ in range(HALVINGS):
            rows.append(worked((low + high) / 2) | {"from": low, "to": high})
            lies_right = np.sign(rows[-1][tried[-1].name]) * np.sign(rows[0][tried[-1].name]) > 0
            low, high = (rows[-1][step.name], high) if lies_right else (low, rows[-1][step.name])
        return {name: np.array([row[name] for row in rows]) for name in rows[0]}


def _between(unknown: Step, residual: Step, calculation: Calculation) -> list[Step]:
    """The steps that lead from the unknown to the residual."""
    moving, found = {unknown.name}, []
    for step in calculation.steps:
        if step is not unknown and names_in([step]) & moving:
            moving.add(step.name)
            found.append(step)
    needed = names_in([residual])
    for step in reversed(found):
        if step.name in needed:
            needed |= names_in([step])
    return [step for step in found if step.name in needed]


def _or_none(formula: str) -> str:
    return f"IFERROR({formula},{NONE})"
