"""From the cells that a user types to the inputs that equations read: units, labels, estimates and checks.

It follows `data/specimens.py` step by step, in cell formulas.
"""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from frpbench.commands.predict.workbook.cells import NONE, OK, Live, OneLine, all_hold, any_holds, choice, with_absent
from frpbench.commands.predict.workbook.sheets import ColumnHeading, Sheet
from frpbench.core.arrays import Array, Formula, is_missing, is_text
from frpbench.core.condition import ConditionText
from frpbench.core.problem import Column, Problem
from frpbench.data.specimens import tidy
from frpbench.formulas.excel import joined, quoted
from frpbench.formulas.tree import UnprintableError

FAULTS_IN_A_CELL = 20


@dataclass(frozen=True)
class Typed:
    """An input as the user gives it."""

    cell: Live  # its values are numbers, texts, or None for a blank
    unit: str = ""
    scale: float = 1.0  # from that unit to the problem's
    labels: Mapping[str, str] = field(default_factory=dict)  # by the user's spelling
    gaps: Sequence[str] = ()  # texts that say that there is no value
    fill: float | str | None = None  # for a gap, in the problem's unit


@dataclass
class Inputs:
    """It adds its steps to a sheet."""

    problem: Problem
    sheet: Sheet
    cells: dict[str, Live] = field(default_factory=dict)  # each input, as far as it has been worked out
    changed: dict[str, list[str]] = field(default_factory=dict)  # how each differs from what was typed
    faults: list[tuple[Live, str]] = field(default_factory=list)

    def read(self, column: Column, typed: Typed) -> None:
        cell, raw = typed.cell.formula, typed.cell.values.tolist()
        is_gap = Live(
            joined("OR", [f"TRIM({cell})={quoted(text)}" for text in ("", *typed.gaps)]),
            np.array([value is None or value in typed.gaps for value in raw]),
        )
        if column.categories is None:
            is_number = np.array([isinstance(value, float) for value in raw])
            numbers = np.array([value if isinstance(value, float) else np.nan for value in raw])
            factor = f"*{tidy(typed.scale)!r}".upper() if typed.scale != 1 else ""
            values = _tidied(numbers * typed.scale) if factor else numbers
            value = Live(f"IF(ISNUMBER({cell}),{cell}{factor},{NONE})", values)
            working = f"the value in {typed.unit} × {typed.scale:.6g}" if factor else "as given"
            is_unread = f"IFERROR(NOT(OR(ISNUMBER({cell}),{is_gap.formula})),TRUE)"
            self.faults.append((Live(is_unread, ~(is_number | is_gap.values)), f"{column.name} is not a number"))
        else:
            value, working = _label(typed, is_gap), "as given"
        if typed.fill is not None:
            value = choice([(is_gap, constant(typed.fill))], value)
            working += f", or {typed.fill} if blank"
        self.define(column.name, Live(f"IFERROR({value.formula},{NONE})", value.values), working)
        self.changed.pop(column.name)

    def define(self, name: str, value: Live, working: str, style: str = "live") -> None:
        column = self.problem.quantities[name]
        self.cells[name] = self.sheet.add(
            ColumnHeading(name, column.meaning, column.unit, working, style, width=16), value
        )
        self.changed.setdefault(name, []).append(working)

    def complete(self) -> Live:
        """Work out what was not given. It returns a cell that is OK, or names the first fault of the inputs."""
        self._estimate(exact=True)
        verdict = self._check()
        for first, second in self.problem.interchangeable:
            self._put_in_order(first, second)
        for name, (label, is_sure) in self.problem.presumed.items():
            if line := self._line(is_sure.holds):
                holds = all_hold([~line.lacks_inputs, line.holds])
                presumed = choice([(holds, label)], Live(NONE, np.array("")))
                self._fill(name, presumed, f"If not given: {label}, for {is_sure.text}.")
        self._estimate(exact=False)
        return verdict

    def _line(self, formula: Formula) -> OneLine | None:
        with suppress(UnprintableError):
            return OneLine.of(formula, self.problem, self.cells)
        return None

    def _estimate(self, exact: bool) -> None:
        for estimate in self.problem.estimates:
            if estimate.exact == exact and (line := self._line(estimate.formula)):
                values = line.value.values
                if is_text(values):
                    values = np.where(line.lacks_inputs.values, "", values)
                else:
                    values = np.where(line.lacks_inputs.values, np.nan, _tidied(values) if exact else values)
                formula = f"IF({line.lacks_inputs.formula},{NONE},IFERROR({line.value.formula},{NONE}))"
                opening = "If not given:" if exact else "If not given, it is estimated as"
                self._fill(estimate.column, Live(formula, values), f"{opening} {estimate.note}")

    def _fill(self, name: str, value: Live, working: str) -> None:
        given = self.cells.get(name)
        self.define(name, choice([(given.is_lacking, value)], given) if given else value, working)

    def _put_in_order(self, first: str, second: str) -> None:
        if first in self.cells and second in self.cells:
            one, other = self.cells[first], self.cells[second]
            formula = f"AND(COUNT({one.formula},{other.formula})=2,{one.formula}>{other.formula})"
            swap = Live(formula, one.values > other.values)
            self.define(first, choice([(swap, other)], one), f"The lesser of {first} and {second}.")
            self.define(second, choice([(swap, one)], other), f"The greater of {first} and {second}.")

    def _check(self) -> Live:
        faults = [*self.faults, *self._out_of_bounds()]
        for rule in self.problem.rules:
            if line := self._line(rule.holds):
                faults.append((~self.sheet.add(ColumnHeading("Rule", rule.text, width=22), line.holds), rule.text))
        # In parts, as Excel limits a formula's length and depth.
        verdict: Live | str = OK
        for start in reversed(range(0, len(faults) or 1, FAULTS_IN_A_CELL)):
            heading = ColumnHeading("Check of the inputs", "continued" if start else "the first fault", width=26)
            found = choice(faults[start : start + FAULTS_IN_A_CELL], verdict)
            verdict = self.sheet.add(heading, found)
        assert isinstance(verdict, Live)
        return verdict

    def _out_of_bounds(self) -> Iterator[tuple[Live, str]]:
        for column in self.problem.columns:
            cell = self.cells.get(column.name)
            if cell is None or column.categories == {}:
                continue
            if column.categories:
                tests = [cell.equals(label).formula for label in column.categories]
                admitted, text = joined("OR", tests), f"one of {', '.join(column.categories)}"
            else:
                sign, words = (">=", "at least") if column.low_allowed else (">", "above")
                ends = [(sign, words, column.low), ("<=", "at most", column.high)]
                ends = [end for end in ends if math.isfinite(end[2])]
                tests = [cell.formula + sign + constant(end).formula for sign, _, end in ends]
                admitted = joined("AND", tests or ["TRUE"])
                text = " and ".join(f"{words} {end:g}" for _, words, end in ends)
                text += f" {column.unit}" if column.unit not in ("", "fraction") else ""
            is_possible = any_holds([cell.is_lacking, Live(admitted, column.admits(cell.values))])
            yield ~is_possible, f"{column.name} must be {text}"

    def with_assumed(self, name: str, assumed: Live) -> None:
        """`assumed` holds a value where the prediction took one that no formula here gives."""
        cell = with_absent(self.cells, [name], self.problem)[name]
        working = "As the prediction assumed. It is a stored value."
        self.define(name, choice([(assumed.is_lacking, cell)], assumed), working, "stored")


def constant(value: float | str) -> Live:
    return Live(quoted(value) if isinstance(value, str) else repr(value).upper(), np.array(value))


def _tidied(values: Array) -> Array:
    return np.array([tidy(value) for value in values.tolist()])


def _label(typed: Typed, is_gap: Live) -> Live:
    texts = ["" if value is None else str(value) for value in typed.cell.values.tolist()]
    text = Live(f"TRIM({typed.cell.formula})", np.array(texts))
    spellings = [(text.equals(spelling), label) for spelling, label in typed.labels.items() if spelling != label]
    return choice([(is_gap, Live(NONE, np.array(""))), *spellings], text)


def differs(live: Array, expected: Array) -> Array:
    """Where a value is expected, and the cells give another."""
    is_same = live == expected if is_text(expected) else np.isclose(live, expected, rtol=1e-9, atol=0)
    return ~is_same & ~is_missing(expected)


def as_comparison(column: Column, sql: str) -> ConditionText | None:
    """The evidence of an assumption, if it is as plain as "sf = 0"."""
    if plain := re.fullmatch(rf'"?{re.escape(column.name)}"? (=|<>) (\d+(\.\d+)?)', sql):
        return ConditionText(f"{column.name} {'==' if plain[1] == '=' else '!='} {plain[2]}")
    return None
