"""Cell formulas together with their results, so that a viewer that does not calculate still shows every number."""

import ast
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from frpbench.core.arrays import Array, Formula, is_missing
from frpbench.core.expression import CONSTANTS, value_of
from frpbench.core.problem import Problem
from frpbench.formulas.excel import NO_VALUE, cell_formula, joined, quoted
from frpbench.formulas.parsing import calculation_from
from frpbench.formulas.tree import UnprintableError, symbols_in

OK = "ok"
OUT_OF_DATE = "out of date"
NONE = quoted(NO_VALUE)
LONGEST_FORMULA = 6000  # characters. Excel allows 8192, and guards are yet to be put around it.


@dataclass(frozen=True)
class Live:
    """A formula with no equals sign, or a cell's address, and its result for each member.

    NaN and an empty label stand for NO_VALUE.
    """

    formula: str
    values: Array

    def __invert__(self) -> Self:
        return type(self)(f"NOT({self.formula})", ~self.values)

    def equals(self, text: str) -> Self:
        return type(self)(f"{self.formula}={quoted(text)}", self.values == text)

    @property
    def is_lacking(self) -> Self:
        return type(self)(f"{self.formula}={NONE}", is_missing(self.values))


def all_hold(tests: Sequence[Live]) -> Live:
    return Live(joined("AND", [test.formula for test in tests]), np.all([test.values for test in tests], axis=0))


def any_holds(tests: Sequence[Live]) -> Live:
    return Live(joined("OR", [test.formula for test in tests]), np.any([test.values for test in tests], axis=0))


def choice(cases: Iterable[tuple[Live, Live | str]], otherwise: Live | str) -> Live:
    """The outcome of the first test that holds."""
    result = _as_live(otherwise)
    for test, given in reversed(list(cases)):
        outcome = _as_live(given)
        are_mixed = outcome.values.dtype.kind != result.values.dtype.kind
        sides = [side.values.astype(object) if are_mixed else side.values for side in (outcome, result)]
        result = Live(f"IF({test.formula},{outcome.formula},{result.formula})", np.where(test.values, *sides))
    return result


def _as_live(outcome: Live | str) -> Live:
    return Live(quoted(outcome), np.array(outcome)) if isinstance(outcome, str) else outcome


def qualified(value: Live, words: Live, decimals: int) -> Live:
    """A number that must not stand alone, as text that no formula can take for a strength: "(41.2) outside range"."""
    unit = 10.0**-decimals
    rounded = np.floor(value.values / unit + 0.5) * unit  # a spreadsheet rounds a half up
    texts = [f"({number:.{decimals}f}) {word}" for number, word in zip(rounded, words.values, strict=True)]
    return Live(f'"("&FIXED({value.formula},{decimals},TRUE)&") "&{words.formula}', np.array(texts))


def worked(node: ast.expr, known: Mapping[str, Live], sure: Container[str] = (), optional: Container[str] = ()) -> Live:
    """An expression of cells. See `cell_formula`."""
    formula = cell_formula(node, {name: cell.formula for name, cell in known.items()}, sure=sure, optional=optional)
    with np.errstate(all="ignore"):
        values = value_of(node, lambda name: CONSTANTS[name] if name in CONSTANTS else known[name].values)
    values = np.broadcast_to(values, next(iter(known.values())).values.shape)
    return Live(formula, np.where(np.isfinite(values), values, np.nan) if values.dtype.kind == "f" else values)


def require_printable(node: ast.expr) -> None:
    """It raises UnprintableError unless a cell can hold the expression, wherever its symbols stand."""
    if len(cell_formula(node, dict.fromkeys(symbols_in(node), "'Inputs'!AA10000"))) > LONGEST_FORMULA:
        raise UnprintableError("it is too long for a cell")


@dataclass(frozen=True)
class OneLine:
    """A condition or an estimate of the problem, as one formula of the inputs' cells."""

    value: Live
    lacks_inputs: Live
    reads: set[str]

    @classmethod
    def of(cls, formula: Formula, problem: Problem, known: Mapping[str, Live]) -> Self | None:
        """None if no cell holds something that it requires. It may raise UnprintableError."""
        calculation = calculation_from(formula, problem)
        node = calculation.in_one_line()
        require_printable(node)
        reads = symbols_in(node) - CONSTANTS.keys()
        # A name that is no input of the problem is its target, or a prediction.
        required = [*calculation.required, *sorted(reads - calculation.inputs.keys())]
        if not known.keys() >= set(required):
            return None
        cells = with_absent(known, reads, problem)
        lacking = [known[name].is_lacking for name in required]
        never = Live("FALSE", np.zeros(len(next(iter(known.values())).values), dtype=bool))
        value = worked(node, cells, required, reads - set(required))
        return cls(value, any_holds(lacking or [never]), reads)

    @property
    def holds(self) -> Live:
        """A member that lacks one of its inputs is not held against a condition."""
        formula = f"IF({self.lacks_inputs.formula},TRUE,IFERROR({self.value.formula},FALSE))"
        return Live(formula, self.lacks_inputs.values | self.value.values.astype(bool))


def with_absent(known: Mapping[str, Live], names: Iterable[str], problem: Problem) -> dict[str, Live]:
    """The cells, and NO_VALUE for each of these inputs that has none."""
    count = len(next(iter(known.values())).values)
    labels = {column.name for column in problem.columns if column.categories is not None}
    return {name: Live(NONE, np.full(count, "" if name in labels else np.nan)) for name in names} | dict(known)
