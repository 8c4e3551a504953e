"""A condition on a specimen's quantities: a range of validity, a scope or a rule."""

import ast
import inspect
from dataclasses import dataclass
from functools import cache

import numpy as np

from frpbench.core.arrays import Array, Arrays, Formula, call, complete_rows, take
from frpbench.core.expression import OPERATORS, value_of
from frpbench.errors import InputError

FUNCTIONS = ("abs", "sqrt", "min", "max")
_SYNTAX = (ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.Compare, ast.Name, ast.Load, ast.Constant, ast.Tuple, *OPERATORS)


@dataclass(frozen=True)
class ConditionText:
    """Text such as "25 <= fco < 70", as a function of the quantities that it names."""

    text: str

    @property
    def tree(self) -> ast.expr:
        return _parsed(self.text)

    @property
    def __signature__(self) -> inspect.Signature:
        names = [node for node in ast.walk(self.tree) if isinstance(node, ast.Name)]
        names.sort(key=lambda node: node.col_offset)
        quantities = dict.fromkeys(node.id for node in names if node.id not in FUNCTIONS)
        return inspect.Signature([inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY) for name in quantities])

    def __call__(self, /, **columns: Array) -> Array:
        return value_of(self.tree, columns.__getitem__)


@cache
def _parsed(text: str) -> ast.expr:
    refusal = InputError(f"{text!r} is not a comparison such as 'fco < 70'. Give words and then a function instead")
    try:
        tree = ast.parse(text.replace("^", "**"), mode="eval").body
    except SyntaxError:
        raise refusal from None
    for node in ast.walk(tree):
        is_known_call = isinstance(node, ast.Call) and ast.unparse(node.func) in FUNCTIONS
        if not (is_known_call or isinstance(node, _SYNTAX)):
            raise refusal
    if not _is_test(tree):
        raise refusal
    return tree


def _is_test(node: ast.expr) -> bool:
    return all(map(_is_test, node.values)) if isinstance(node, ast.BoolOp) else isinstance(node, ast.Compare)


@dataclass(frozen=True, init=False)
class Condition:
    """Words, and a function of columns that is true where they hold.

    A comparison needs no function, and may follow a remark and a colon: "a slender beam: a_d >= 2.5".
    """

    text: str
    holds: Formula

    def __init__(self, text: str, holds: Formula | None = None) -> None:
        if not isinstance(text, str) or not (holds is None or callable(holds)):
            raise InputError(f"a {type(self).__name__} takes words first, and then a function")
        object.__setattr__(self, "text", text)
        if holds is None:
            _parsed(self.statement)
            holds = ConditionText(self.statement)
        object.__setattr__(self, "holds", holds)

    @property
    def remark(self) -> str:
        """What stands before the colon, if there is one."""
        return self.text.rpartition(":")[0]

    @property
    def statement(self) -> str:
        """The text without its remark."""
        return self.text.rpartition(":")[2].strip()

    def met(self, columns: Arrays) -> Array:
        """A row that lacks one of the condition's columns is not held against it."""
        judged = complete_rows(self.holds, columns)
        met = np.ones(len(judged), dtype=bool)
        if judged.any():
            met[judged] = call(self.holds, take(columns, judged))
        return met


class Range(Condition):
    """Where an equation is valid, or its scope."""


class Rule(Condition):
    """A test across a problem's columns. A fault names its first argument."""
