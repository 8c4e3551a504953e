"""A calculation as cell formulas that Excel 2016 and LibreOffice read alike.

They are as a workbook's file holds them: English names, with commas between arguments.
"""

import ast
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum

from frpbench.formulas.tree import Calculation, UnprintableError, literal

CONSTANTS = {"pi": "PI()", "inf": "1E+300", "nan": "NA()"}
FUNCTIONS = {"arcsin": "ASIN", "arccos": "ACOS", "arctan": "ATAN", "floor": "INT"}  # the others keep their names
COMPARISONS: dict[type, str] = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "=", ast.NotEq: "<>"}


class Binds(IntEnum):
    COMPARISON = 0
    NEGATION = 1  # Excel reads -a^2 as (-a)^2, so a negation is always bracketed inside arithmetic
    SUM = 2
    PRODUCT = 3
    POWER = 4
    ATOM = 5


ARITHMETIC: dict[type, tuple[str, Binds]] = {
    ast.Add: ("+", Binds.SUM),
    ast.Sub: ("-", Binds.SUM),
    ast.Mult: ("*", Binds.PRODUCT),
    ast.Div: ("/", Binds.PRODUCT),
    ast.Pow: ("^", Binds.POWER),
}


def cell_formulas(calculation: Calculation, cells: Mapping[str, str]) -> dict[str, str | None]:
    """Each step's formula, given the address of each input and step. A numerical step has None: write its value.

    Excel reads an empty cell as zero. So the result is #N/A unless every required input is given.
    """
    printer = _Printer(calculation, cells)
    formulas = {
        step.name: None if step.is_numerical or not step.value else printer.formula(step.value)
        for step in calculation.steps
    }
    result = calculation.result.name
    if formulas[result] and calculation.required:
        formulas[result] = f"IF({printer.are_given(calculation.required)},{formulas[result]},NA())"
    return {name: formula and f"={formula}" for name, formula in formulas.items()}


def limit_formulas(calculation: Calculation, cells: Mapping[str, str]) -> dict[str, str]:
    """By the words of each limit: a formula that is TRUE where it governs."""
    printer = _Printer(calculation, cells)
    conditions: dict[str, list[str]] = {}
    for limit in calculation.limits:
        conditions.setdefault(limit.words, []).append(printer.formula(limit.condition))
    return {words: f"={_joined('OR', tests)}" for words, tests in conditions.items()}


@dataclass(frozen=True)
class _Printer:
    calculation: Calculation
    cells: Mapping[str, str]

    def formula(self, node: ast.expr, binds: Binds = Binds.COMPARISON) -> str:
        text, own = self._printed(node)
        return text if own >= binds else f"({text})"

    def are_given(self, names: Sequence[str]) -> str:
        numbers = [self.cells[name] for name in names if not self._is_label(name)]
        tests = [f'{self.cells[name]}<>""' for name in names if self._is_label(name)]
        if numbers:
            tests.insert(0, f"COUNT({','.join(numbers)})={len(numbers)}")
        return _joined("AND", tests)

    def _is_label(self, name: str) -> bool:
        return name in self.calculation.inputs and self.calculation.inputs[name].categories is not None

    def _symbol(self, name: str) -> str:
        if name in CONSTANTS:
            return CONSTANTS[name]
        cell, defaults = self.cells[name], self.calculation.defaults
        if name in self.calculation.required:
            return cell
        if name in defaults:
            return f"IF({self.are_given([name])},{cell},{self.formula(literal(defaults[name]))})"
        if name in self.calculation.inputs and not self._is_label(name):
            return f"IF({self.are_given([name])},{cell},NA())"
        return cell

    def _printed(self, node: ast.expr) -> tuple[str, Binds]:
        match node:
            case ast.UnaryOp(ast.USub(), operand):
                return f"-{self.formula(operand, Binds.ATOM)}", Binds.NEGATION
            case ast.BinOp(left, sign, right):
                text, binds = ARITHMETIC[type(sign)]
                first = self.formula(left, Binds.ATOM if binds == Binds.POWER else binds)
                return f"{first}{text}{self.formula(right, Binds(binds + 1))}", binds
            case ast.Compare(left, [sign], [right]) if type(sign) in COMPARISONS:
                sides = [self.formula(side, Binds.NEGATION) for side in (left, right)]
                return COMPARISONS[type(sign)].join(sides), Binds.COMPARISON
        return self._atom(node), Binds.ATOM

    def _atom(self, node: ast.expr) -> str:
        match node:
            case ast.Name(name):
                return self._symbol(name)
            case ast.Constant(bool(truth)):
                return "TRUE" if truth else "FALSE"
            case ast.Constant(str(label)):
                return '"' + label.replace('"', '""') + '"'
            case ast.Constant(int(value) | float(value)):
                return repr(float(value)).removesuffix(".0").upper()
            case ast.UnaryOp(ast.Not(), operand):
                return f"NOT({self.formula(operand)})"
            case ast.BoolOp(sign, values):
                return _joined("AND" if isinstance(sign, ast.And) else "OR", list(map(self.formula, values)))
            case ast.Compare(left, [ast.In()], [ast.Tuple(items) | ast.List(items)]):
                return f"OR({','.join(self.formula(ast.Compare(left, [ast.Eq()], [item])) for item in items)})"
            case ast.Compare(left, signs, others) if len(signs) > 1:
                links = zip([left, *others], signs, others, strict=False)
                return _joined("AND", [self.formula(ast.Compare(one, [sign], [other])) for one, sign, other in links])
            case ast.IfExp(test, if_true, if_false):
                return f"IF({self.formula(test)},{self.formula(if_true)},{self.formula(if_false)})"
            case ast.Call(ast.Name("missing"), [value]):
                return f"ISERROR({self.formula(value)})"
            case ast.Call(ast.Name("ceil"), [value]):  # CEILING treats negative numbers differently in each program
                return f"(-INT(-{self.formula(value, Binds.ATOM)}))"
            case ast.Call(ast.Name(name), given):
                return f"{FUNCTIONS.get(name, name.upper())}({','.join(map(self.formula, given))})"
        raise UnprintableError(f"{ast.unparse(node)} has no form in a spreadsheet")


def _joined(function: str, tests: Sequence[str]) -> str:
    return tests[0] if len(tests) == 1 else f"{function}({','.join(tests)})"
