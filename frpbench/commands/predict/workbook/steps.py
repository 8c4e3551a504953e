"""One equation on a sheet: whether it applies, its steps, the limits that govern, and the result that may be used."""

import ast
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from frpbench.commands.predict.workbook.cells import (
    NONE,
    OK,
    Live,
    OneLine,
    all_hold,
    any_holds,
    choice,
    qualified,
    require_printable,
    with_absent,
)
from frpbench.commands.predict.workbook.inputs import as_comparison
from frpbench.commands.predict.workbook.sheets import TRUTH, ColumnHeading, Sheet
from frpbench.core.arrays import Array, take
from frpbench.core.condition import Condition
from frpbench.core.model import Equation, Model, verification_words
from frpbench.core.problem import Problem
from frpbench.formulas.evaluation import evaluate
from frpbench.formulas.excel import cell_formula, joined, quoted
from frpbench.formulas.parsing import calculation_from, calculation_of
from frpbench.formulas.text import line_of
from frpbench.formulas.tree import Calculation, Step, UnprintableError, symbols_in
from frpbench.output.tables import decimals_for

BAD_INPUT = "bad input"
NOT_COVERED = "not covered"
OUT_OF_SCOPE = "out of scope"
OUTSIDE_RANGE = "outside range"
UNRELIABLE = "unreliable"
NO_STRENGTH = "no value"
NOT_CHECKED = "not checked"


def title_of(model: Model) -> str:
    return model.title or (model.reference.short if model.reference else "") or model.name


def source_of(equation: Equation) -> str:
    source = equation.citation or "not stated"
    if equation.doi:
        source += f", doi:{equation.doi}"
    level = f"{equation.mark}, {verification_words(equation)}" if equation.mark else "not stated"
    return f"Source: {source.rstrip('.')}. Verification level: {level}. {equation.mark_note}".rstrip(". ") + "."


def decimals_of(values: Array) -> int:
    """Those that show the least of some strengths to three figures."""
    positive = values[values > 0]
    return decimals_for(float(positive.min()), 3) if len(positive) else 1


def live_calculation(equation: Equation, problem: Problem) -> Calculation | None:
    """None unless the formula and all its conditions can be cell formulas, and some step has a closed form."""
    try:
        calculation = calculation_of(equation, problem)
        for condition in [*filter(None, [equation.scope]), *equation.ranges, *problem.design_checks]:
            require_printable(calculation_from(condition.holds, problem).in_one_line())
        for step in calculation.steps:
            if step.value and not step.procedure:
                require_printable(calculation.with_defaults(step.value))
    except UnprintableError:
        return None
    is_known = all(step.value for step in calculation.steps)
    return calculation if is_known and not calculation.result.procedure else None


@dataclass
class Steps:
    equation: Equation
    calculation: Calculation
    problem: Problem
    sheet: Sheet
    inputs: Mapping[str, Live]
    solve: Callable[["Steps", Step], str]  # gives the formula of a step that has no closed form
    solved_style: str = "live"
    cells: dict[str, Live] = field(default_factory=dict)

    def add(self, barriers: Sequence[tuple[Live, Live | str]], decimals: int) -> Live:
        """`barriers` say where, and why, there can be no result. It returns the cell of the result."""
        self.cells = with_absent(self.inputs, self.calculation.inputs, self.problem)
        verdict = choice([*barriers, *self._barriers()], OK)
        applies = self.sheet.add(ColumnHeading("Applies", "whether the equation can be used"), verdict)
        is_worked = applies.equals(OK)
        governing = self._steps(is_worked)
        value = self.cells[self.calculation.result.name]
        is_strength = Live(f"N({value.formula})>0", value.values > 0)
        if governing:
            self._limits(governing, is_strength)
        warnings = list(self._warnings(value))
        status = choice([(~is_worked, applies), (~is_strength, NO_STRENGTH), *warnings], OK)
        status = self.sheet.add(ColumnHeading("Status"), status)
        has_value = all_hold([is_worked, is_strength])
        result = choice([(status.equals(OK), value), (has_value, qualified(value, status, decimals))], status)
        target = self.problem.target
        shown = f"{0:.{decimals}f}"
        heading = ColumnHeading("Result", f"{target.name}, with no safety factor", target.unit, "", "result", 20, shown)
        return self.sheet.add(heading, result)

    def _condition(self, kind: str, condition: Condition, known: Mapping[str, Live]) -> Live:
        """It returns where the condition is not broken. One that lacks an input is shown too, but never as TRUE."""
        if line := OneLine.of(condition.holds, self.problem, known):
            shown = choice([(line.lacks_inputs, NOT_CHECKED)], line.holds)
        else:
            shown = Live(quoted(NOT_CHECKED), np.full(len(next(iter(known.values())).values), NOT_CHECKED))
        cell = self.sheet.add(ColumnHeading(kind, condition.text, width=18, number_format=TRUTH), shown)
        return Live(f"{cell.formula}<>FALSE", np.array([value is not False for value in shown.values.tolist()]))

    def _barriers(self) -> Iterator[tuple[Live, str]]:
        for assumption in self.problem.assumptions:
            for column, sql in assumption.evidence:
                comparison = as_comparison(column, sql)
                if comparison and column.name in self.inputs and column.name not in self.equation.provides_for:
                    yield ~self._condition("Assumes", Condition(assumption.text, comparison), self.inputs), NOT_COVERED
        for name in self.calculation.required:
            yield self.cells[name].is_lacking, f"needs {name}"
        if self.equation.scope:
            yield ~self._condition("Scope", self.equation.scope, self.inputs), OUT_OF_SCOPE

    def _warnings(self, value: Live) -> Iterator[tuple[Live, str]]:
        known = {**self.inputs, "prediction": value, self.problem.target.name: value}
        for kind, conditions, status in (
            ("Design check", [_negated(rule) for rule in self.problem.design_checks], UNRELIABLE),
            ("Valid for", self.equation.ranges, OUTSIDE_RANGE),
        ):
            if broken := [~self._condition(kind, condition, known) for condition in conditions]:
                yield any_holds(broken), status

    def _steps(self, is_worked: Live) -> Mapping[str, Array]:
        """It returns where each limit governs."""
        calculation, rows = self.calculation, is_worked.values
        columns = {name: self.cells[name].values for name in self.cells}
        evaluation = evaluate(calculation, take(columns, rows))
        # A solved result is needed by the steps that stand before it, so every address is settled first.
        for position, step in enumerate(calculation.steps, len(self.sheet.entries)):
            self.cells[step.name] = Live(self.sheet.address(position), _spread(evaluation.values[step.name], rows))
        for step in calculation.steps:
            values = self.cells[step.name].values
            formula = self.solve(self, step) if step.is_numerical else self.formula(step.value, self.cells)
            working = line_of(step).removeprefix(f"{step.name} = ")
            style = self.solved_style if step.is_numerical else "live"
            heading = ColumnHeading(step.name, step.meaning, step.unit, working, style, width=15)
            self.sheet.add(heading, Live(f"IF({is_worked.formula},IFERROR({formula},{NONE}),{NONE})", values))
        return {words: _spread(governs, rows) == 1 for words, governs in evaluation.governing.items()}

    def formula(self, node: ast.expr | None, cells: Mapping[str, Live]) -> str:
        assert node is not None
        calculation = self.calculation
        defaults = {name for name, value in calculation.defaults.items() if value == value}
        optional = calculation.inputs.keys() - {*calculation.required, *defaults}
        sure = {*calculation.required, *defaults}
        for step in calculation.steps:
            if isinstance(step.value, ast.Constant):
                sure.add(step.name)
            elif step.value and symbols_in(step.value) & optional:
                optional.add(step.name)
        addresses = {name: cell.formula for name, cell in cells.items()}
        return cell_formula(calculation.with_defaults(node), addresses, sure=sure, optional=optional)

    def _limits(self, governing: Mapping[str, Array], has_value: Live) -> None:
        parts = []
        for words in governing:
            conditions = [limit.condition for limit in self.calculation.limits if limit.words == words]
            tests = [f"IFERROR({self.formula(condition, self.cells)},FALSE)" for condition in conditions]
            parts.append(f'IF({joined("OR", tests)},{quoted(f"; {words}")},"")')
        rows = range(len(has_value.values))
        texts = ["; ".join(words for words, governs in governing.items() if governs[row]) for row in rows]
        listed = Live(f"MID({'&'.join(parts)},3,2000)", np.array(texts))
        found = choice([(~has_value, Live(NONE, np.array(""))), (listed.equals(""), "no limit")], listed)
        self.sheet.add(ColumnHeading("Governed by", "the limits that govern", width=30), found)


def _negated(rule: Condition) -> Condition:
    """A design check's words say what is wrong where it fails."""
    return Condition(f"If false, {rule.text}", rule.holds)


def _spread(values: Array, rows: Array) -> Array:
    """The values of some members among all, with no value for the others."""
    if values.dtype.kind == "f":
        spread = np.full(len(rows), np.nan)
        spread[rows] = np.where(np.isfinite(values), values, np.nan)
        return spread
    spread = np.full(len(rows), "", dtype=object)
    spread[rows] = values
    return spread
