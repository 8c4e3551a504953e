"""The value of every step of a calculation, for any number of members."""

import ast
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from frpbench.core.arrays import Array, Arrays, is_missing, row_count
from frpbench.core.expression import CONSTANTS, value_of
from frpbench.core.numerics import bisect
from frpbench.errors import InputError
from frpbench.formulas.tree import Calculation, Step


@dataclass(frozen=True)
class Evaluation:
    """Each array has a value for each member."""

    values: Mapping[str, Array]  # by step, in the order of working
    governing: Mapping[str, Array]  # by the words of a limit: where it governs


def evaluate(calculation: Calculation, columns: Arrays) -> Evaluation:
    """Only the measured inputs are read. A member that lacks a required one has NaN as its result.

    The equation's scope is not applied: see `Equation.covers`.
    """
    rows = row_count(columns)
    inputs = {
        name: columns.get(name, np.full(rows, np.nan if column.categories is None else ""))
        for name, column in calculation.inputs.items()
    }
    is_complete = np.ones(rows, dtype=bool)
    for name in calculation.required:
        is_complete &= ~is_missing(inputs[name])
    sheet = _Sheet({step.name: step for step in calculation.steps}, calculation.defaults, rows, CONSTANTS | inputs)
    governing: dict[str, Array] = {}
    with np.errstate(all="ignore"):  # both sides of a choice are worked out
        values = {step.name: sheet.value(step.name) for step in calculation.steps}
        for limit in calculation.limits:
            governing[limit.words] = governing.get(limit.words, False) | (sheet.of(limit.condition) & is_complete)
    result = calculation.result.name
    # A scope is not held against a member that lacks one of its inputs.
    values[result] = np.where(is_complete, values[result], True if values[result].dtype == bool else np.nan)
    return Evaluation(values, governing)


@dataclass(frozen=True)
class _Sheet:
    """Works a step out when it is first needed."""

    steps: Mapping[str, Step]
    defaults: Mapping[str, Any]
    rows: int
    known: dict[str, Any]

    def of(self, node: ast.expr) -> Array:
        return np.broadcast_to(value_of(node, self._symbol), self.rows)

    def value(self, name: str) -> Array:
        if name not in self.known:
            self.known[name] = self._worked(self.steps.get(name) or Step(name))
        return self.known[name]

    def _symbol(self, name: str) -> Array:
        value = self.value(name)
        return np.where(is_missing(value), self.defaults[name], value) if name in self.defaults else value

    def _worked(self, step: Step) -> Array:
        if step.value is None:
            raise InputError(f"{step.name} has no value: give it in the equation's params")
        if step.between and isinstance(step.value, ast.Compare):
            return self._root(step.name, step.value, *step.between)
        if step.procedure and isinstance(step.value, ast.Call):
            return np.broadcast_to(step.procedure(*(self._argument(one) for one in step.value.args)), self.rows)
        return self.of(step.value)

    def _argument(self, node: ast.expr) -> Any:
        """A procedure gets a constant as one number, as it does from the function."""
        values = self.of(node)
        return values[0] if self._is_constant(node) and self.rows else values.copy()

    def _is_constant(self, node: ast.expr) -> bool:
        names = [part.id for part in ast.walk(node) if isinstance(part, ast.Name)]
        steps = [self.steps.get(name) for name in names if name in self.known and name not in CONSTANTS]
        return all(step and step.value and not step.is_numerical and self._is_constant(step.value) for step in steps)

    def _root(self, name: str, equation: ast.Compare, low: ast.expr, high: ast.expr) -> Array:
        def residual(trial: Array) -> Array:
            sheet = _Sheet(self.steps, self.defaults, self.rows, self.known | {name: trial})
            return sheet.of(equation.left) - sheet.of(equation.comparators[0])

        return bisect(residual, self.of(low), self.of(high))
