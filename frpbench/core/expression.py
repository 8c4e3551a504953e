"""The value of a mathematical expression, for all rows at once."""

import ast
import math
import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np

from frpbench.core.arrays import is_missing

CONSTANTS = {"pi": math.pi, "inf": math.inf, "nan": math.nan}
OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
    ast.USub: operator.neg,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.In: np.isin,
    ast.And: np.logical_and,
    ast.Or: np.logical_or,
    ast.Not: np.logical_not,
}
_OF_ANGLES = ("sin", "cos", "tan", "arcsin", "arccos", "arctan", "sinh", "cosh", "tanh", "radians")
AS_IN_NUMPY = ("sqrt", "exp", "log10", "floor", "ceil", "abs", *_OF_ANGLES)
FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(np, name) for name in AS_IN_NUMPY},
    "ln": np.log,
    "min": lambda *values: reduce(np.minimum, values),
    "max": lambda *values: reduce(np.maximum, values),
    "missing": lambda values: is_missing(np.asarray(values)),
}


def value_of(node: ast.expr, symbol: Callable[[str], Any]) -> Any:
    """`symbol` gives the value of a name."""
    match node:
        case ast.Constant(bool() | str() as value):
            return value
        case ast.Constant(int() | float() as value):
            return np.float64(value)  # so that dividing by zero gives infinity, as it does for a column
        case ast.Name(name):
            return symbol(name)
        case ast.Call(ast.Name(name), given):
            return FUNCTIONS[name](*(value_of(argument, symbol) for argument in given))
    parts = [value_of(part, symbol) for part in ast.iter_child_nodes(node) if isinstance(part, ast.expr)]
    match node:
        case ast.UnaryOp() | ast.BinOp():
            return OPERATORS[type(node.op)](*parts)
        case ast.BoolOp():
            return reduce(OPERATORS[type(node.op)], parts)
        case ast.Compare():
            links = [OPERATORS[type(sign)](*parts[at : at + 2]) for at, sign in enumerate(node.ops)]
            return reduce(np.logical_and, links)
        case ast.IfExp():
            return np.where(*parts)
    return parts
