"""A linear or symbolic model as a paper would print it: in the physical inputs, with rounded constants."""

import ast
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from frpbench.commands.explain.constants import to_figures
from frpbench.commands.explain.formulas import as_learnt, encoding_of, is_single, legend, python_names, symbols
from frpbench.core.expression import AS_IN_NUMPY, value_of
from frpbench.data.specimens import Specimens
from frpbench.formulas.text import expression, parse
from frpbench.formulas.tree import UnprintableError
from frpbench.training.encoding import Encoding, Scale
from frpbench.training.fit import Fitted

FIGURES = (3, 4, 5, 6)
TOLERANCE = 0.01  # the most that rounding may change a test's prediction

# A sum, as the coefficient of each term's text. The constant's text is empty.
Sum: TypeAlias = dict[str, float]


def short_formula(fitted: Fitted, tests: Specimens) -> str | None:
    """Lines of Python, with the fewest figures that keep the tests' predictions. None if there is no such form."""
    encoding = encoding_of(fitted, "formula")
    if not encoding or not is_single(fitted):
        return None
    problem = as_learnt(tests.problem, tests.learnt)
    names = python_names(problem)
    inputs = list(dict.fromkeys(scale.name for scale in encoding.inputs))
    exact = fitted.predict(tests.columns) / (tests.columns[tests.learnt.divisor] if tests.learnt else 1)
    scaled = symbols("z", len(encoding.inputs))
    for figures in FIGURES:
        try:
            writer = _Writer(encoding, names, figures)
            lines = writer.lines(expression(fitted.estimator.formula(scaled)), names[problem.target.name])
        except (UnprintableError, SyntaxError):  # a contributed learner's formula may be any Python
            return None
        rounded = _value(lines, {names[name]: tests.columns[name] for name in inputs})
        changes = np.abs(rounded / exact - 1)[~np.isnan(rounded)]  # it has no value for a test with an empty input
        if changes.size and changes.max() <= TOLERANCE:
            remark = f"# Rounded: on the tests, it is within {math.ceil(1000 * changes.max()) / 10:g}% of the model."
            return "\n".join([*legend(inputs, names, problem), remark, *lines, ""])
    return None


def _value(lines: list[str], columns: Mapping[str, np.ndarray]) -> np.ndarray:
    known = dict(columns)
    for step in parse("\n".join(lines)):
        assert step.value
        for node in ast.walk(step.value):
            if isinstance(node, ast.Name) and node.id == "log":
                node.id = "ln"
        with np.errstate(all="ignore"):
            known[step.name] = value_of(step.value, known.__getitem__)
    return np.broadcast_to(known[step.name], len(next(iter(columns.values()))))


def _scaled(total: Sum, factor: float) -> Sum:
    return {term: factor * coefficient for term, coefficient in total.items()}


def _added(one: Sum, other: Sum) -> Sum:
    total = {term: one.get(term, 0) + other.get(term, 0) for term in one | other}
    return {term: coefficient for term, coefficient in total.items() if coefficient} or {"": 0.0}


@dataclass(frozen=True)
class _Writer:
    encoding: Encoding
    names: Mapping[str, str]
    figures: int

    def lines(self, output: ast.expr, target: str) -> list[str]:
        """Each nonlinear term has a line. On log scales, the linear terms become a power law."""
        scale = self.encoding.target
        total = _added(_scaled(self._sum(output), scale.spread), {"": scale.centre})
        linear = {"", *(term for own in self.encoding.inputs for term in self._input(own))}
        nonlinear = [term for term in total if term not in linear]
        short = dict(zip(nonlinear, symbols("g", len(nonlinear)), strict=True))
        total = {short.get(term, term): coefficient for term, coefficient in total.items()}
        result = self._text(total) if scale.floor is None else self._exponential(total)
        return [*(f"{symbol} = {term}" for term, symbol in short.items()), f"{target} = {result}"]

    def _exponential(self, total: Sum) -> str:
        factors, rest = [self._number(math.exp(total.get("", 0)))], {}
        for term, coefficient in total.items():
            if term.startswith("log("):
                factors.append(f"{term.removeprefix('log')}**{self._number(coefficient)}")
            elif term:
                rest[term] = coefficient
        return "*".join([*factors, f"exp({self._text(rest)})"] if rest else factors)

    def _input(self, scale: Scale) -> Sum:
        name = self.names[scale.name]
        if scale.floor is not None:
            return {f"log({name}/{self._number(math.exp(scale.centre))})": 1 / scale.spread}
        term = name if scale.category is None else f"({name} == {scale.category!r})"
        return _scaled(_added({term: 1}, {"": -scale.centre}), 1 / scale.spread)

    def _sum(self, node: ast.expr) -> Sum:
        """The expression of the scaled inputs, with its like terms collected."""
        inputs = dict(zip(symbols("z", len(self.encoding.inputs)), self.encoding.inputs, strict=True))
        match node:
            case ast.Constant(int() | float() as value):
                return {"": float(value)}
            case ast.Name(name) if name in inputs:
                return self._input(inputs[name])
            case ast.UnaryOp(ast.USub(), operand):
                return _scaled(self._sum(operand), -1)
            case ast.BinOp(left, ast.Add(), right):
                return _added(self._sum(left), self._sum(right))
            case ast.BinOp(left, ast.Sub(), right):
                return _added(self._sum(left), _scaled(self._sum(right), -1))
            case ast.BinOp(left, ast.Mult(), right):
                return self._product(self._sum(left), self._sum(right))
            case ast.BinOp(left, ast.Div(), ast.Constant(int() | float() as divisor)) if divisor:
                return _scaled(self._sum(left), 1 / divisor)
            case ast.Call(ast.Name(function), [argument]) if function in AS_IN_NUMPY:
                return self._call(function, self._sum(argument))
        raise UnprintableError(f"{ast.unparse(node)} has no short form")

    def _call(self, function: str, argument: Sum) -> Sum:
        if list(argument) == [""]:
            return {"": float(getattr(np, function)(argument[""]))}
        if function in ("abs", "sqrt") and len(argument) == 1:  # a factor can stand outside these
            ((term, coefficient),) = argument.items()
            if function == "abs" or coefficient > 0:
                return {f"{function}({term})": float(getattr(np, function)(coefficient))}
        return {f"{function}({self._text(argument)})": 1}

    def _product(self, *factors: Sum) -> Sum:
        for constant, other in (factors, factors[::-1]):
            if list(constant) == [""]:
                return _scaled(other, constant[""])
        terms = [
            next(iter(factor.items())) if len(factor) == 1 else (f"({self._text(factor)})", 1) for factor in factors
        ]
        return {"*".join(term for term, _ in terms): math.prod(coefficient for _, coefficient in terms)}

    def _text(self, total: Sum) -> str:
        text = ""
        for term, coefficient in sorted(total.items(), key=lambda item: not item[0]):
            size = self._number(abs(coefficient))
            factors = [term] if size == "1" and term else filter(None, [size, term])
            text += f" {'-' if coefficient < 0 else '+'} {'*'.join(factors)}"
        return text.removeprefix(" + ") if text.startswith(" + ") else f"-{text.removeprefix(' - ')}"

    def _number(self, value: float) -> str:
        return f"{to_figures(value, self.figures):.{max(FIGURES)}g}"
