"""Reading a function's body into a Calculation, so that the formula that users read is the one that runs.

A body can be read if it is a docstring, assignments to new names, inner functions and one return. The functions that
it calls are written out where they are called. A call, or an argument, gets its own step if its name has a meaning.
"""

import ast
import builtins
import inspect
from collections import ChainMap
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from frpbench.core.arrays import REQUIRED, Formula, arguments, call
from frpbench.core.condition import ConditionText
from frpbench.core.expression import AS_IN_NUMPY, CONSTANTS, OPERATORS
from frpbench.core.limits import at_least, at_most, governs
from frpbench.core.model import Equation, Meanings, required_arguments
from frpbench.core.numerics import bisect, numbered
from frpbench.core.problem import Column, Derived, Problem
from frpbench.formulas.source import syntax_of
from frpbench.formulas.tree import (
    PROCEDURE,
    Calculation,
    Limit,
    Number,
    Step,
    UnprintableError,
    called,
    literal,
    substituted,
)

# A library's function, and the expression that stands for it, with its arguments as a, b and c.
SPELLINGS: dict[Any, str] = {
    **{getattr(np, name): f"{name}(a)" for name in AS_IN_NUMPY},
    np.clip: "min(max(a, b), c)",
    np.log: "ln(a)",
    abs: "abs(a)",
    np.minimum: "min(a, b)",
    np.maximum: "max(a, b)",
    np.cbrt: "a ** (1 / 3)",
    np.square: "a ** 2",
    np.power: "a ** b",
    np.hypot: "sqrt(a ** 2 + b ** 2)",
    np.where: "b if a else c",
    np.isin: "a in b",
    np.isnan: "missing(a)",
    at_most: "min(a, b)",
    at_least: "max(a, b)",
    governs: "a",
}
# Where each kind of limit governs. Its last argument is words for the user.
LIMITS: dict[Any, str] = {at_most: "a > b", at_least: "a < b", governs: "a"}


def calculation_of(equation: Equation, problem: Problem | None) -> Calculation:
    """It raises UnprintableError, with the reason, if the function has no plain mathematical form."""
    result = _step_of(problem.target) if problem else Step("result")
    return _Parser(problem, equation.meanings, equation.params, equation.free).parse(equation.formula, result)


def calculation_from(formula: Formula, problem: Problem) -> Calculation:
    """Of any other function of a problem's quantities, such as a condition or an estimate."""
    return _Parser(problem, {}).parse(formula, Step("result"))


def derivation_of(quantity: Derived) -> Calculation:
    """From the quantities that it names, which are not worked out in their turn."""
    return _Parser(None, {}).parse(quantity.formula, _step_of(quantity))


def described(name: str, meanings: Meanings) -> Step:
    """A step that has its name and meaning, and no value yet."""
    given = meanings.get(name, "")
    meaning, unit, *own_name = (given, "") if isinstance(given, str) else given
    return Step(own_name[0] if own_name else name, meaning=meaning, unit=unit)


def _step_of(quantity: Column | Derived) -> Step:
    return Step(quantity.name, meaning=quantity.meaning, unit=quantity.unit, symbol=quantity.symbol)


@dataclass(frozen=True, eq=False)
class _Function:
    """A function's syntax, and what its names stand for."""

    node: ast.FunctionDef | ast.Lambda
    lines: Sequence[str]
    outside: Mapping[str, Any]
    signature: inspect.Signature
    symbols: ChainMap[str, Any] = field(default_factory=ChainMap)  # each an expression, or an inner function

    @classmethod
    def of(cls, function: Any) -> "_Function":
        if isinstance(function, _Function):
            return function
        if not isinstance(function, FunctionType):
            raise UnprintableError(f"{function!r} is not a plain function")
        lines, node = syntax_of(function)
        if node.args.vararg or node.args.kwarg:
            raise UnprintableError("its arguments have no names")
        outside = ChainMap(dict(inspect.getclosurevars(function).nonlocals), function.__globals__, vars(builtins))
        return cls(node, lines, outside, inspect.signature(function))

    def given(self, symbols: dict[str, Any]) -> "_Function":
        return replace(self, symbols=self.symbols.new_child(symbols))

    def introduce(self, name: str, meaning: Any) -> None:
        if name in self.symbols.maps[0]:
            raise UnprintableError(f"{name} is given a value twice")
        self.symbols[name] = meaning

    def look_up(self, node: ast.expr) -> Any:
        """What a name stands for, through any modules."""
        if isinstance(node, ast.Name) and (node.id in self.symbols or node.id in self.outside):
            return self.symbols[node.id] if node.id in self.symbols else self.outside[node.id]
        if isinstance(node, ast.Attribute):
            module = self.look_up(node.value)
            if isinstance(module, ModuleType) and hasattr(module, node.attr):
                return getattr(module, node.attr)
        raise _no_form(node)


class _Parser:
    def __init__(
        self,
        problem: Problem | None,
        meanings: Meanings,
        params: Mapping[str, Any] | None = None,
        free: Sequence[str] = (),
    ) -> None:
        self.quantities = problem.quantities if problem else {}
        self.meanings, self.params, self.free = meanings, params or {}, free
        self.steps: list[Step] = []
        self.limits: list[Limit] = []
        self.defaults: dict[str, Any] = {}
        self.taken = set(CONSTANTS)
        self.reserved: dict[str, Step] = {}  # the quantities, which keep their own names
        self.known: dict[Any, ast.expr] = {}  # so that nothing is worked out twice

    def parse(self, formula: Formula, result: Step) -> Calculation:
        behind = self._behind(formula, arguments)
        if CONSTANTS.keys() & {*behind, *arguments(formula)}:
            raise UnprintableError("one of its arguments has the name of a constant")
        self.reserved = {name: _step_of(self.quantities[name]) for name in behind} | {result.name: result}
        self.taken |= {*self.reserved, *arguments(formula)}
        try:
            self._quantity(formula, result, self.params)
        except RecursionError:
            raise UnprintableError("it calls itself") from None
        # A result that is solved for stands before the steps that depend on it.
        steps = sorted(self.steps, key=lambda step: step.name == result.name)
        inputs = {name: one for name, one in self.quantities.items() if name in behind and isinstance(one, Column)}
        needed = self._behind(formula, required_arguments)
        defaults = {name: value for name, value in self.defaults.items() if value is not None}
        return Calculation(steps, inputs, [name for name in inputs if name in needed], defaults, self.limits)

    def _behind(self, formula: Formula, names_of: Callable[[Formula], Iterable[str]]) -> set[str]:
        """The quantities that a formula names, and those from which they are derived."""
        named = [self.quantities[name] for name in names_of(formula) if name in self.quantities]
        deeper = [self._behind(one.formula, names_of) for one in named if isinstance(one, Derived)]
        return {one.name for one in named}.union(*deeper)

    def _quantity(self, formula: Formula, step: Step, params: Mapping[str, Any]) -> None:
        """Work out the result or a derived quantity, whose function takes its arguments by name."""
        function = None if isinstance(formula, ConditionText) else _Function.of(formula)
        coefficients_first = sorted(arguments(formula).items(), key=lambda argument: argument[0] in self.quantities)
        given = {name: self._argument(name, default, params) for name, default in coefficients_first}
        if function:
            self._returned(function.given(given), step)
        elif isinstance(formula, ConditionText):
            self._define(step, formula.tree)

    def _argument(self, name: str, default: Any, params: Mapping[str, Any]) -> ast.expr:
        if name not in self.quantities:
            return self._parameter(name, params.get(name, default), name in self.free and name not in params)
        if default is not REQUIRED and not _is_same(self.defaults.setdefault(name, default), default):
            raise UnprintableError(f"{name} has two defaults")
        quantity = self.quantities[name]
        if isinstance(quantity, Derived) and name not in self.known:
            self.known[name] = ast.Name(name)
            self._derive(quantity)
        return ast.Name(name)

    def _parameter(self, name: str, value: Any, is_free: bool) -> ast.expr:
        if value is REQUIRED and not is_free:  # an input, where the problem is not known
            return ast.Name(name)
        expression = None if is_free else literal(value)
        if expression and not _is_quantity(expression):
            return expression
        remark = "calibrated on the tests" if is_free else ""
        if name not in self.reserved and all(step.name != name for step in self.steps):
            self.taken.discard(name)  # it was kept for this parameter, which users set by its name
        return self._define(replace(described(name, self.meanings), name=name, remark=remark), expression)

    def _derive(self, quantity: Derived) -> None:
        """One that cannot be read is a procedure, so that it does not cost the whole formula."""
        step = self.reserved[quantity.name]
        with suppress(UnprintableError):
            trial = copy(self)
            vars(trial).update({name: copy(held) for name, held in vars(self).items()})
            trial._quantity(quantity.formula, step, {})
            vars(self).update(vars(trial))
            return
        names = [name for name in arguments(quantity.formula) if name in self.quantities]
        given = [self._argument(name, REQUIRED, {}) for name in names]
        procedure = partial(_call_by_name, quantity.formula, names)
        self._define(replace(step, procedure=procedure), called(PROCEDURE, *given), step)

    def _define(self, step: Step, value: ast.expr | None, place: Step | None = None) -> ast.Name:
        """Add a step. Its name gets a number if it is taken, unless it is the quantity for which it was reserved."""
        name = step.name
        if self.reserved.get(name) is not (place or step):
            numbered_names = (f"{step.name}_{number}" for number in count(2))
            while name in self.taken:
                name = next(numbered_names)
        self.taken.add(name)
        self.steps.append(replace(step, name=name, value=value))
        return ast.Name(name)

    def _returned(self, function: _Function, step: Step | None) -> ast.expr:
        """Read a body whose arguments are given. What it returns becomes `step`, if there is one."""
        node = function.node
        *statements, last = [ast.Return(node.body)] if isinstance(node, ast.Lambda) else node.body
        if isinstance(node, ast.FunctionDef) and ast.get_docstring(node):
            statements = statements[1:]
        for statement in statements:
            self._statement(statement, function)
        if not isinstance(last, ast.Return) or last.value is None:
            raise UnprintableError("it must end by returning an expression")
        return self._expression(last.value, function, step)

    def _statement(self, statement: ast.stmt, within: _Function) -> None:
        match statement:
            case ast.Assign(targets=[ast.Name(name)], value=value):
                within.introduce(name, self._expression(value, within, described(name, self.meanings)))
            case ast.Assign(targets=[ast.Tuple(targets)], value=value):
                values = self._expression(value, within)
                if not isinstance(values, ast.Tuple | ast.List) or len(values.elts) != len(targets):
                    raise _no_form(statement)
                for name, item in zip(map(ast.unparse, targets), values.elts, strict=True):
                    if name != "_":
                        is_named = isinstance(item, ast.Name)
                        within.introduce(name, item if is_named else self._named(described(name, self.meanings), item))
            case ast.FunctionDef(
                decorator_list=[], args=ast.arguments(defaults=[], kwonlyargs=[], posonlyargs=[], vararg=None)
            ):
                kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
                signature = inspect.Signature([inspect.Parameter(one.arg, kind) for one in statement.args.args])
                within.introduce(statement.name, replace(within, node=statement, signature=signature))
            case _:
                raise UnprintableError(f"line {statement.lineno} is not a plain assignment")

    def _named(self, step: Step | None, value: ast.expr) -> ast.expr:
        """A list, a table or a switch gets no step: it stands where it is used."""
        is_due = step is not None and (_is_quantity(value) or self.reserved.get(step.name) is step)
        return self._define(step, value) if step and is_due else value

    def _expression(self, node: ast.expr, within: _Function, step: Step | None = None) -> ast.expr:
        if isinstance(node, ast.Call):
            return self._call(node, within, step)
        if isinstance(node, ast.IfExp):  # only the branch that a switch chooses is run
            test = self._expression(node.test, within)
            if isinstance(test, ast.Constant):
                return self._expression(node.body if test.value else node.orelse, within, step)
            branches = [self._expression(branch, within) for branch in (node.body, node.orelse)]
            return self._named(step, ast.IfExp(test, *branches))
        return self._named(step, self._plain(node, within))

    def _plain(self, node: ast.expr, within: _Function) -> ast.expr:
        read = partial(self._expression, within=within)
        match node:
            case ast.Name() | ast.Attribute():
                return self._symbol(node.id if isinstance(node, ast.Name) else node.attr, within.look_up(node))
            case ast.Constant(float()):
                line = within.lines[node.lineno - 1].encode()  # offsets count bytes
                return ast.Constant(Number(line[node.col_offset : node.end_col_offset].decode()))
            case ast.Constant(int() | str() | None):
                return node
            case ast.Tuple(items) | ast.List(items):
                return ast.Tuple(list(map(read, items)))
            case ast.Dict(keys, values) if all(keys):
                return ast.Dict([read(key) for key in keys if key], list(map(read, values)))
            case ast.BinOp(left, ast.BitAnd() | ast.BitOr() as sign, right):
                return ast.BoolOp(ast.And() if isinstance(sign, ast.BitAnd) else ast.Or(), [read(left), read(right)])
            case ast.BinOp(op=ast.BitXor()):  # it would read as a power
                raise UnprintableError("^ is not a power in Python: write **")
            case ast.BinOp(left, sign, right) if type(sign) in OPERATORS:
                return _arithmetic(read(left), sign, read(right))
            case ast.UnaryOp(ast.UAdd(), operand):
                return read(operand)
            case ast.UnaryOp(sign, operand):
                return ast.UnaryOp(sign if isinstance(sign, ast.USub) else ast.Not(), read(operand))
            case ast.BoolOp(sign, values):
                return ast.BoolOp(sign, list(map(read, values)))
            case ast.Compare(left, [ast.Is() | ast.IsNot() as sign], [ast.Constant(None)]):
                value = read(left)
                is_none = isinstance(value, ast.Constant) and value.value is None
                return ast.Constant(is_none == isinstance(sign, ast.Is))
            case ast.Compare(left, signs, others) if all(type(sign) in OPERATORS for sign in signs):
                return ast.Compare(read(left), signs, list(map(read, others)))
        raise _no_form(node)

    def _symbol(self, name: str, value: Any) -> ast.expr:
        if isinstance(value, ast.expr):
            return value
        if name in CONSTANTS and repr(value) == repr(CONSTANTS[name]):
            return ast.Name(name)
        key = (name, repr(value))
        if key not in self.known:
            self.known[key] = self._named(described(name, self.meanings), literal(value))
        return self.known[key]

    def _call(self, node: ast.Call, within: _Function, step: Step | None) -> ast.expr:
        function = within.look_up(node.func)
        name = ast.unparse(node.func).rpartition(".")[2]
        if isinstance(function, FunctionType | _Function) and not _is_primitive(function):
            return self._written_out(function, name, node, within, step)
        if node.keywords:
            raise UnprintableError(f"{ast.unparse(node)} must have only plain arguments")
        if function is bisect and len(node.args) == 3:
            return self._solved(node, within, step)
        if hasattr(function, "in_words"):
            return self._procedure(function, node, within, step or described(name, self.meanings))
        if any(function is limit for limit in LIMITS):
            return self._named(step, self._limited(function, node, within))
        given = [self._expression(argument, within) for argument in node.args]
        match given:
            case [ast.Dict(keys)] if function is list:
                return ast.Tuple([key for key in keys if key])
            case [label, ast.Dict(keys, values)] if function is numbered:
                table = step or self._table_step(node.args[1])
                return self._named(table, _looked_up(label, keys, values))
        spelling = next((text for known, text in SPELLINGS.items() if known is function), None)
        if spelling is None:
            raise _no_form(node)
        return self._named(step, _filled(spelling, given))

    def _table_step(self, table: ast.expr) -> Step | None:
        name = ast.unparse(table)
        return described(name, self.meanings) if name in self.meanings else None

    def _limited(self, function: Any, node: ast.Call, within: _Function) -> ast.expr:
        *values, words = node.args
        given = [self._expression(value, within) for value in values]
        text = words if isinstance(words, ast.Constant) else within.look_up(words)
        text = text.value if isinstance(text, ast.Constant) else text
        if not isinstance(text, str):
            raise UnprintableError(f"the words of {ast.unparse(node)} must be plain text")
        self.limits.append(Limit(text, _filled(LIMITS[function], given)))
        return _filled(SPELLINGS[function], given)

    def _written_out(self, callee: Any, name: str, node: ast.Call, within: _Function, step: Step | None) -> ast.expr:
        function = _Function.of(callee)
        in_order = [self._expression(argument, within) for argument in node.args]
        by_name = {keyword.arg or "": self._expression(keyword.value, within) for keyword in node.keywords}
        try:
            bound = function.signature.bind(*in_order, **by_name)
        except TypeError as error:
            raise UnprintableError(f"{ast.unparse(node)}: {error}") from None
        bound.apply_defaults()
        given = {key: one if isinstance(one, ast.expr) else literal(one) for key, one in bound.arguments.items()}
        key = (callee, *map(ast.unparse, given.values()))
        if key in self.known:
            return self._named(step, self.known[key])
        if not step and name in self.meanings:
            step = described(name, self.meanings)
        symbols = {parameter: self._passed(parameter, value) for parameter, value in given.items()}
        self.known[key] = self._returned(function.given(symbols), step)
        return self.known[key]

    def _passed(self, parameter: str, value: ast.expr) -> ast.expr:
        has_step = parameter in self.meanings and parameter not in self.taken and not isinstance(value, ast.Name)
        return self._named(described(parameter, self.meanings), value) if has_step else value

    def _solved(self, node: ast.Call, within: _Function, step: Step | None) -> ast.expr:
        """The root of a function, as the equation that it meets. A difference gives the equation's two sides."""
        function = _Function.of(within.look_up(node.args[0]))
        if len(function.signature.parameters) != 1:
            raise _no_form(node)
        (parameter,) = function.signature.parameters
        low, high = (self._expression(end, within) for end in node.args[1:])
        position = len(self.steps)
        unknown = self._define(step or described(parameter, self.meanings), None)
        match self._returned(function.given({parameter: unknown}), None):
            case ast.BinOp(left, ast.Sub(), right):
                equation = ast.Compare(left, [ast.Eq()], [right])
            case residual:
                equation = ast.Compare(residual, [ast.Eq()], [ast.Constant(0)])
        self.steps[position] = replace(self.steps[position], value=equation, between=(low, high))
        return unknown

    def _procedure(self, function: Any, node: ast.Call, within: _Function, step: Step) -> ast.expr:
        given = [self._expression(argument, within) for argument in node.args]
        for position, parameter in enumerate(list(arguments(function))[: len(given)]):
            given[position] = self._passed(parameter, given[position])
        told = replace(step, remark=function.in_words, procedure=function)
        return self._define(told, called(PROCEDURE, *given), step)


def _is_same(one: Any, other: Any) -> bool:
    return bool(one == other or (one != one and other != other))  # NaN does not equal itself


def _is_primitive(function: Any) -> bool:
    return hasattr(function, "in_words") or any(function is known for known in (bisect, numbered, *SPELLINGS))


def _is_quantity(value: ast.expr) -> bool:
    is_switch = isinstance(value, ast.Constant) and isinstance(value.value, bool | None)
    return not is_switch and not isinstance(value, ast.Tuple | ast.List | ast.Dict)


def _arithmetic(left: ast.expr, sign: ast.operator, right: ast.expr) -> ast.expr:
    """A factor of 1, which a shared function's default leaves, is not shown."""
    match left, sign, right:
        case (ast.Constant(1), ast.Mult(), ast.Name() as other) | (ast.Name() as other, ast.Mult(), ast.Constant(1)):
            return other
    return ast.BinOp(left, sign, right)


def _call_by_name(formula: Formula, names: Sequence[str], *columns: Any) -> Any:
    return call(formula, dict(zip(names, columns, strict=True)))


def _looked_up(label: ast.expr, keys: Sequence[ast.expr | None], values: Sequence[ast.expr]) -> ast.expr:
    choice: ast.expr = ast.Name("nan")
    for key, value in reversed(list(zip(keys, values, strict=True))):
        choice = ast.IfExp(ast.Compare(label, [ast.Eq()], [key or ast.Constant(None)]), value, choice)
    return choice


def _filled(spelling: str, given: Sequence[ast.expr]) -> ast.expr:
    template = ast.parse(spelling, mode="eval").body
    places = sorted({part.id for part in ast.walk(template) if isinstance(part, ast.Name)} & set("abc"))
    if len(given) != len(places) or any(isinstance(one, ast.Constant) and one.value is None for one in given):
        raise UnprintableError(f"{spelling} must have just {len(places)} values")
    match substituted(template, dict(zip(places, given, strict=True))):
        case ast.IfExp(ast.Constant(switch), if_on, if_off):
            return if_on if switch else if_off
        case filled:
            return filled


def _no_form(node: ast.AST) -> UnprintableError:
    return UnprintableError(f"{ast.unparse(node)} has no mathematical form")
