"""A formula as a flat list of steps, each a symbol and an expression.

An expression is a Python syntax tree that holds only symbols, numbers, labels, arithmetic, comparisons, choices and
the functions of core/expression.py. It names no library, and calls no function of the author's.
"""

import ast
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from frpbench.core.arrays import Formula
from frpbench.core.problem import Column

PROCEDURE = "function_of"  # stands for a procedure, such as a network, which its step's remark describes


class UnprintableError(Exception):
    """It has no plain mathematical form, or its source cannot be found."""


class Number(float):
    """Prints as it was typed: 110.2e-6, not 0.0001102."""

    typed: str

    def __new__(cls, typed: str) -> Self:
        number = super().__new__(cls, typed)
        number.typed = typed
        return number

    def __repr__(self) -> str:
        return self.typed


@dataclass(frozen=True)
class Step:
    """`name = value`. If `between` is given, `value` is an equation, and the step is its root between those ends."""

    name: str
    value: ast.expr | None = None  # None for a constant that is not yet calibrated
    remark: str = ""
    meaning: str = ""
    unit: str = ""
    symbol: str = ""  # where the name does not give it
    between: tuple[ast.expr, ast.expr] | None = None
    procedure: Formula | None = None  # takes the arguments of `value`
    # Results of formats 1 and 2 also define functions. The name is then a heading, with its own steps one level deeper.
    depth: int = 0

    @property
    def is_numerical(self) -> bool:
        """Whether it is solved or computed by a procedure, and so has no closed form."""
        return self.between is not None or self.procedure is not None


@dataclass(frozen=True)
class Limit:
    """A cap, floor or threshold, which governs where the condition holds."""

    words: str
    condition: ast.expr


@dataclass(frozen=True)
class Calculation:
    """From the measured inputs to the result."""

    steps: Sequence[Step]  # in the order of working, so the result is last
    inputs: Mapping[str, Column] = field(default_factory=dict)
    required: Sequence[str] = ()  # the inputs without which there is no result
    defaults: Mapping[str, Any] = field(default_factory=dict)  # for a quantity that is not given
    limits: Sequence[Limit] = ()

    @property
    def result(self) -> Step:
        return self.steps[-1]

    @property
    def assumed(self) -> list[Step]:
        """The defaults, as lines to show."""
        return [Step(name, literal(value), "where it is not given") for name, value in self.defaults.items()]

    def with_defaults(self, expression: ast.expr) -> ast.expr:
        """The expression, with each default written out as a choice."""
        choices: dict[str, ast.expr] = {
            name: ast.IfExp(called("missing", ast.Name(name)), literal(value), ast.Name(name))
            for name, value in self.defaults.items()
            if value == value  # a default of NaN changes nothing
        }
        return substituted(expression, choices)

    def in_one_line(self) -> ast.expr:
        """The result in terms of the inputs alone."""
        known: dict[str, ast.expr] = {}
        for step in self.steps:
            if step.is_numerical or not step.value:
                raise UnprintableError(f"{step.name} has no closed form")
            known[step.name] = substituted(self.with_defaults(step.value), known)
        return known[self.result.name]

    @property
    def shown(self) -> list[Step]:
        """As a paper gives them: the result, and then what it rests on."""
        return [self.result, *self.steps[:-1], *self.assumed]


def literal(value: Any) -> ast.expr:
    """A number, a label, or a list or table of them."""
    plain = value.tolist() if hasattr(value, "tolist") else value
    try:
        if not isinstance(plain, float):
            ast.literal_eval(repr(plain))
    except (ValueError, SyntaxError):
        raise UnprintableError(f"{value!r} is neither a number nor a table") from None
    return ast.parse(repr(plain), mode="eval").body


def called(function: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Name(function), list(arguments), [])


def symbols_in(expression: ast.expr) -> set[str]:
    nodes = list(ast.walk(expression))
    functions = {id(node.func) for node in nodes if isinstance(node, ast.Call)}
    return {node.id for node in nodes if isinstance(node, ast.Name) and id(node) not in functions}


def names_in(steps: Sequence[Step]) -> set[str]:
    """Every symbol that the steps define or use."""
    expressions = [part for step in steps for part in (step.value, *(step.between or ())) if part]
    return {step.name for step in steps if step.name.isidentifier()}.union(*map(symbols_in, expressions))


def substituted(expression: ast.expr, values: Mapping[str, ast.expr]) -> ast.expr:
    """A copy, with these expressions in place of their symbols."""
    match expression:
        case ast.Name(name):
            return values.get(name, expression)
        case ast.Call(function, given):
            return ast.Call(function, [substituted(argument, values) for argument in given], [])

    def within(part: Any) -> Any:
        if isinstance(part, list):
            return list(map(within, part))
        return substituted(part, values) if isinstance(part, ast.expr) else part

    return type(expression)(**{name: within(part) for name, part in ast.iter_fields(expression)})
