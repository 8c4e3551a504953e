"""An expression as a cell formula that Excel 2016 and LibreOffice read alike.

It is as a workbook's file holds it: English names, with commas between arguments.
"""

import ast
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum

from frpbench.formulas.tree import UnprintableError, symbols_in

NO_VALUE = "–"
LONGEST_TEXT = 255  # characters between two quotation marks
CONSTANTS = {"pi": "PI()", "inf": "1E+300", "nan": "NA()"}
FUNCTIONS = {"arcsin": "ASIN", "arccos": "ACOS", "arctan": "ATAN", "floor": "INT"}  # the others keep their names
COMPARISONS: dict[type, str] = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "=", ast.NotEq: "<>"}


class Precedence(IntEnum):
    COMPARISON = 0
    NEGATION = 1  # Excel reads -a^2 as (-a)^2, so a negation is always bracketed inside arithmetic
    SUM = 2
    PRODUCT = 3
    POWER = 4
    ATOM = 5


ARITHMETIC: dict[type, tuple[str, Precedence]] = {
    ast.Add: ("+", Precedence.SUM),
    ast.Sub: ("-", Precedence.SUM),
    ast.Mult: ("*", Precedence.PRODUCT),
    ast.Div: ("/", Precedence.PRODUCT),
    ast.Pow: ("^", Precedence.POWER),
}


def cell_formula(
    node: ast.expr, cells: Mapping[str, str], *, sure: Container[str] = (), optional: Container[str] = ()
) -> str:
    """An expression with no equals sign, given the address of each symbol. It is an error where a value is lacking.

    A cell with no value holds NO_VALUE. Those that are `sure` always have one. A comparison of an `optional` symbol
    is false where that has none, as it is in NumPy.
    """
    return _Printer(cells, sure, optional).formula(node)


def quoted(text: str) -> str:
    pieces = [text[start : start + LONGEST_TEXT] for start in range(0, len(text) or 1, LONGEST_TEXT)]
    return "&".join('"' + piece.replace('"', '""') + '"' for piece in pieces)


def joined(function: str, tests: Sequence[str]) -> str:
    return tests[0] if len(tests) == 1 else f"{function}({','.join(tests)})"


@dataclass(frozen=True)
class _Printer:
    cells: Mapping[str, str]
    sure: Container[str]
    optional: Container[str]

    def formula(self, node: ast.expr, binds: Precedence = Precedence.COMPARISON) -> str:
        text, own = self._printed(node)
        return text if own >= binds else f"({text})"

    def _number(self, node: ast.expr, binds: Precedence = Precedence.COMPARISON) -> str:
        """MIN, MAX, AND and OR ignore a cell of text, and it exceeds any number. A factor of 1 makes it an error."""
        match node:
            case ast.Name(name) if name not in self.sure and name not in CONSTANTS:
                return f"1*{self.cells[name]}"
            case ast.IfExp(test, if_true, if_false):
                return f"IF({self.formula(test)},{self._number(if_true)},{self._number(if_false)})"
        return self.formula(node, binds)

    def _comparison(self, left: ast.expr, sign: ast.cmpop, right: ast.expr) -> tuple[str, Precedence]:
        sides = (left, right)
        if any(isinstance(side, ast.Constant) and isinstance(side.value, str) for side in sides):
            return COMPARISONS[type(sign)].join(self.formula(side) for side in sides), Precedence.COMPARISON
        text = COMPARISONS[type(sign)].join(self._number(side, Precedence.NEGATION) for side in sides)
        if any(name in self.optional for side in sides for name in symbols_in(side)):
            return f"IFERROR({text},{'TRUE' if isinstance(sign, ast.NotEq) else 'FALSE'})", Precedence.ATOM
        return text, Precedence.COMPARISON

    def _printed(self, node: ast.expr) -> tuple[str, Precedence]:
        match node:
            case ast.UnaryOp(ast.USub(), operand):
                return f"-{self.formula(operand, Precedence.ATOM)}", Precedence.NEGATION
            case ast.BinOp(left, sign, right):
                text, binds = ARITHMETIC[type(sign)]
                first = self.formula(left, Precedence.ATOM if binds == Precedence.POWER else binds)
                return f"{first}{text}{self.formula(right, Precedence(binds + 1))}", binds
            case ast.Compare(left, [sign], [right]) if type(sign) in COMPARISONS:
                return self._comparison(left, sign, right)
        return self._atom(node), Precedence.ATOM

    def _atom(self, node: ast.expr) -> str:
        match node:
            case ast.Name(name):
                return CONSTANTS.get(name) or self.cells[name]
            case ast.Constant(bool(truth)):
                return "TRUE" if truth else "FALSE"
            case ast.Constant(str(label)):
                return quoted(label or NO_VALUE)
            case ast.Constant(int(value) | float(value)):
                return repr(float(value)).removesuffix(".0").upper()
            case ast.UnaryOp(ast.Not(), operand):
                return f"NOT({self.formula(operand)})"
            case ast.BoolOp(sign, values):
                return joined("AND" if isinstance(sign, ast.And) else "OR", list(map(self._number, values)))
            case ast.Compare(left, [ast.In()], [ast.Tuple(items) | ast.List(items)]):
                return f"OR({','.join(self.formula(ast.Compare(left, [ast.Eq()], [item])) for item in items)})"
            case ast.Compare(left, signs, others) if len(signs) > 1:
                links = zip([left, *others], signs, others, strict=False)
                return joined("AND", [self.formula(ast.Compare(one, [sign], [other])) for one, sign, other in links])
            case ast.IfExp(test, if_true, if_false):
                return f"IF({self.formula(test)},{self.formula(if_true)},{self.formula(if_false)})"
            case ast.Call(ast.Name("missing"), [ast.Name(name)]) if name in self.cells:
                return f"({self.cells[name]}={quoted(NO_VALUE)})"
            case ast.Call(ast.Name("missing"), [value]):
                return f"NOT(ISNUMBER({self.formula(value)}))"
            case ast.Call(ast.Name("min" | "max" as name), given):
                return f"{name.upper()}({','.join(map(self._number, given))})"
            case ast.Call(ast.Name("ceil"), [value]):  # CEILING treats negative numbers differently in each program
                return f"(-INT(-{self.formula(value, Precedence.ATOM)}))"
            case ast.Call(ast.Name(name), given):
                return f"{FUNCTIONS.get(name, name.upper())}({','.join(map(self.formula, given))})"
        raise UnprintableError(f"{ast.unparse(node)} has no form in a spreadsheet")
