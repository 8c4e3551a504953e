"""A step as boxes, in pieces between which a line may break.

What is narrow enough is one piece, with built-up fractions and brackets that grow. What is wider is set flat.
"""

import ast
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import reduce

from frpbench.core.reference import spelt
from frpbench.formulas.boxes import (
    MEDIUM,
    THIN,
    WIDE,
    Box,
    Cases,
    Exponent,
    Fraction,
    Root,
    Row,
    Script,
    Token,
    is_tall,
    nested,
)
from frpbench.formulas.markup import COMMANDS
from frpbench.formulas.symbols import letters_of, symbol_for
from frpbench.formulas.text import expression
from frpbench.formulas.tree import PROCEDURE, Step, UnprintableError, called

WIDEST = 46  # of one piece, in widths of a digit
UNBROKEN = 20  # a term as short as this is never broken
SMALL = 0.75  # a subscript or a power, beside ordinary type

SIGNS: dict[type, str] = {
    ast.Add: "+",
    ast.Sub: "−",
    ast.Lt: "<",
    ast.LtE: "≤",
    ast.Gt: ">",
    ast.GtE: "≥",
    ast.Eq: "=",
    ast.NotEq: "≠",
    ast.In: "∈",
    ast.NotIn: "∉",
    ast.Is: "=",
    ast.IsNot: "≠",
}
OPERATORS = spelt("min | max | exp | ln | sin | cos | tan | arcsin | arccos | arctan | sinh | cosh | tanh")
FUNCTIONS: dict[str, Box] = {name: Token("function", name) for name in OPERATORS}
FUNCTIONS |= {"log": FUNCTIONS["ln"], "log10": Script(Token("function", "log"), [Token("number", "10")])}
BRACKETS = {"abs": ("|", "|"), "floor": ("⌊", "⌋"), "ceil": ("⌈", "⌉")}
PRIME, MINUS, TIMES = (Token("sign", text) for text in "′−×")


class Precedence(IntEnum):
    """How tightly an expression holds together, and so whether it needs brackets."""

    LIST = 0
    LOGIC = 1
    COMPARISON = 2
    SUM = 3
    SLASH = 4
    PRODUCT = 5
    POWER = 6
    ATOM = 7


@dataclass(frozen=True)
class Piece:
    boxes: Sequence[Box | Exponent]
    width: float

    def __add__(self, other: "Piece") -> "Piece":
        return Piece([*self.boxes, *other.boxes], self.width + other.width)


@dataclass(frozen=True)
class Maths:
    pieces: Sequence[Piece]
    binds: Precedence = Precedence.ATOM

    @property
    def boxes(self) -> list[Box | Exponent]:
        return [box for piece in self.pieces for box in piece.boxes]

    @property
    def row(self) -> Row:
        return nested(self.boxes)

    @property
    def width(self) -> float:
        return sum(piece.width for piece in self.pieces)

    def after(self, other: "Maths") -> "Maths":
        """With no break between the two."""
        first, *rest = self.pieces
        return replace(self, pieces=[Piece(other.boxes, other.width) + first, *rest])

    def before(self, other: "Maths") -> "Maths":
        *rest, last = self.pieces
        return replace(self, pieces=[*rest, last + Piece(other.boxes, other.width)])

    def rows(self, width: float) -> list[Row]:
        """Broken into lines of about this many digits' width."""
        lines = [self.pieces[0]]
        for piece in self.pieces[1:]:
            if lines[-1].width + piece.width <= width:
                lines[-1] += piece
            elif piece.boxes[0] == THIN:  # a product that is broken needs its sign
                lines.append(replace(piece, boxes=[TIMES, *piece.boxes[1:]]))
            else:
                lines.append(piece)
        return [nested(line.boxes) for line in lines]


def whole(box: Box | Exponent, width: float, binds: Precedence = Precedence.ATOM) -> Maths:
    return Maths([Piece([box], width)], binds)


def unbroken(parts: Iterable[Maths], binds: Precedence) -> Maths:
    joined = Maths([piece for part in parts for piece in part.pieces])
    return Maths([Piece(joined.boxes, joined.width)], binds)


def chain(parts: Iterable[Maths], binds: Precedence) -> Maths:
    joined = Maths([piece for part in parts for piece in part.pieces], binds)
    return unbroken([joined], binds) if joined.width <= UNBROKEN else joined


def sign(text: str, width: float = 2.7) -> Maths:
    return whole(Token("sign", text), width)


def word(text: str) -> Maths:
    shown = "".join(character if character.isprintable() else " " for character in text)
    return whole(Token("word", shown), len(shown))


def words(text: str) -> Maths:
    return chain([word(f"{stretch} ") for stretch in textwrap.wrap(text, 16) or [""]], Precedence.LIST)


def symbol(spelling: str) -> Maths:
    sides = letters_of(spelling)
    if not sides or not all(letter.isascii() or letter in COMMANDS for letter, _, _ in sides):
        return word(spelling)
    first, *rest = (_letter(*side) for side in sides)
    return unbroken(
        [first, *(side.after(sign("/", 0)) for side in rest)], Precedence.SLASH if rest else Precedence.ATOM
    )


def _letter(letter: str, prime: str, subscript: str) -> Maths:
    box: Box = Token("letter", letter)
    if subscript or prime:
        below = [Token("letter" if subscript in COMMANDS else "word", subscript)] if subscript else []
        box = Script(box, below, [PRIME] if prime else [])
    return whole(box, 1.4 + SMALL * len(subscript))


def number(typed: str) -> Maths:
    digits, _, power = typed.lower().replace("_", "").partition("e")
    digits = digits.removesuffix(".0")
    factor = whole(Token("number", digits), len(digits))
    if not power:
        return factor
    size = Token("number", str(abs(int(power))))
    scale = whole(Script(Token("number", "10"), (), [MINUS, size] if int(power) < 0 else [size]), 4, Precedence.POWER)
    return scale if digits == "1" else unbroken([factor, whole(TIMES, 3), scale], Precedence.PRODUCT)


def bracketed(inner: Maths, left: str = "(", right: str = ")") -> Maths:
    grows = is_tall(inner.boxes) and inner.width <= WIDEST
    width = 1.5 if grows else 1
    fenced = inner.after(whole(Token("open", left), width)).before(whole(Token("close", right), width))
    return unbroken([fenced], Precedence.ATOM) if grows else replace(fenced, binds=Precedence.ATOM)


def with_commas(items: Sequence[Maths]) -> Maths:
    if not items:
        return word("")
    comma = sign(",", 0.9).before(whole(THIN, 0.4))
    return chain([*(item.before(comma) for item in items[:-1]), items[-1]], Precedence.LIST)


def _at_least(maths: Maths, binds: Precedence) -> Maths:
    return maths if maths.binds >= binds else bracketed(maths)


def _kind(box: Box | Exponent) -> str:
    """Of a token, or of the token that bears a script."""
    if isinstance(box, Script):
        return _kind(box.base)
    return box.kind if isinstance(box, Token) else ""


def _times(left: Maths, right: Maths) -> Maths:
    left, right = _at_least(left, Precedence.PRODUCT), _at_least(right, Precedence.PRODUCT)
    last, first = left.boxes[-1], right.boxes[0]
    if _kind(first) == "number" or (isinstance(first, Fraction) and _kind(last) == "number"):
        between = whole(TIMES, 2.5)
    elif "word" in (_kind(last), _kind(first)):
        between = sign("·", 1.5)
    else:
        between = whole(THIN, 0.4)
    return chain([left, right.after(between)], Precedence.PRODUCT)


def _slash(above: Maths, below: Maths) -> Maths:
    return chain(
        [_at_least(above, Precedence.PRODUCT), _at_least(below, Precedence.POWER).after(sign("/", 1))], Precedence.SLASH
    )


def _power(base: Maths, exponent: Maths) -> Maths:
    if SMALL * exponent.width > WIDEST / 2:
        return chain([word("pow"), bracketed(with_commas([base, exponent]))], Precedence.POWER)
    last = base.boxes[-1]
    if isinstance(last, Script) and last.above:
        base = bracketed(base)
    raised = _at_least(base, Precedence.ATOM).before(whole(Exponent(exponent.row), SMALL * exponent.width))
    return replace(raised, binds=Precedence.POWER)


@dataclass(frozen=True)
class Setter:
    """Sets steps and expressions. `symbols` spells the names that the usual rule does not."""

    symbols: Mapping[str, str]
    digits: int | None = None
    in_power: bool = False

    def step(self, step: Step) -> Maths:
        heading = expression(step.name)
        name = with_commas([self.set(one) for one in (heading.elts if isinstance(heading, ast.Tuple) else [heading])])
        if step.value is None:
            parts = [name]
        elif step.between:
            low, high = (self.set(end) for end in step.between)
            ends = [low.after(word(" between ")), high.after(word(" and "))]
            parts = [self.set(step.value).before(word(",")), name.after(word(" solved for ")), *ends]
        else:
            value = self.set(step.value)
            is_test = value.binds in (Precedence.LOGIC, Precedence.COMPARISON)
            parts = [name, (bracketed(value) if is_test else value).after(sign("="))]
        if step.remark:
            parts.append(words(step.remark).after(whole(WIDE, 2)))
        return chain(parts, Precedence.LIST)

    def set(self, node: ast.expr) -> Maths:
        match node:
            case ast.Name("inf"):
                return whole(Token("letter", "∞"), 2)
            case ast.Name("nan"):
                return word("undefined")
            case ast.Name(name):
                return symbol(self.symbols.get(name) or symbol_for(name))
            case ast.Constant(None):
                return word("not given")
            case ast.Constant(bool(truth)):
                return word(str(truth).lower())
            case ast.Constant(str(label)):
                return word(f"“{label}”")
            case ast.Constant(float(value)) if self.digits:
                return number(f"{value:.{self.digits}g}")
            case ast.Constant(int(value) | float(value)):
                return number(repr(value))
            case ast.UnaryOp(ast.USub(), operand):
                return replace(self._part(operand, Precedence.SLASH).after(whole(MINUS, 1.5)), binds=Precedence.SUM)
            case ast.UnaryOp(ast.Not(), operand):
                return chain([word("not "), self._part(operand, Precedence.POWER)], Precedence.COMPARISON)
            case ast.BinOp(left, ast.Add() | ast.Sub() as operator, right):
                term = self._part(right, Precedence.SLASH).after(sign(SIGNS[type(operator)], 2.5))
                return chain([self._part(left, Precedence.SUM), term], Precedence.SUM)
            case ast.BinOp(left, ast.Mult(), right):
                return self._product(left, right)
            case ast.BinOp(left, ast.Div(), right):
                return self._fraction(left, right)
            case ast.BinOp(left, ast.Pow(), right):
                return _power(self.set(left), replace(self, in_power=True).set(right))
            case ast.Compare(left, [ast.Is()], [ast.Constant(None)]) | ast.Call(ast.Name("missing"), [left]):
                return chain([self.set(left), word(" is not given")], Precedence.COMPARISON)
            case ast.Compare(left, operators, others):
                links = zip(operators, others, strict=True)
                sides = [self._part(other, Precedence.SUM).after(sign(SIGNS[type(one)])) for one, other in links]
                return chain([self._part(left, Precedence.SUM), *sides], Precedence.COMPARISON)
            case ast.BoolOp(operator, [first, *others]):
                link = word(" and " if isinstance(operator, ast.And) else " or ")
                rest = [self._part(other, Precedence.COMPARISON).after(link) for other in others]
                return chain([self._part(first, Precedence.COMPARISON), *rest], Precedence.LOGIC)
            case ast.IfExp():
                return self._cases(node)
            case ast.Call(ast.Name("clip"), [value, low, high]):
                return self.set(called("min", called("max", value, low), high))
            case ast.Call(ast.Name("radians"), [angle]):
                return _power(self.set(angle), sign("∘", 1))
            case ast.Call(ast.Name("where"), [condition, if_true, if_false]):
                return self._cases(ast.IfExp(condition, if_true, if_false))
            case ast.Call(ast.Name(name)):
                return self._call(name, node)
            case ast.Tuple(items) | ast.List(items):
                return bracketed(with_commas([self._part(item, Precedence.LOGIC) for item in items]))
            case ast.Dict(keys, values):
                pairs = [(self.set(key), self.set(value)) for key, value in zip(keys, values, strict=True) if key]
                return with_commas([value.after(key.before(sign("→", 3))) for key, value in pairs])
        raise UnprintableError(f"{ast.unparse(node)} has no mathematical form")

    def _part(self, node: ast.expr, binds: Precedence) -> Maths:
        return _at_least(self.set(node), binds)

    def _product(self, left: ast.expr, right: ast.expr) -> Maths:
        first = self.set(left)
        is_negated = first.boxes[0] == MINUS and not _is_sum(left)
        if is_negated:  # -2 x needs no brackets round its -2
            return replace(_times(replace(first, binds=Precedence.PRODUCT), self.set(right)), binds=Precedence.SUM)
        return _times(first, self.set(right))

    def _fraction(self, left: ast.expr, right: ast.expr) -> Maths:
        factors, divisors = _factors(left)
        above, below = self.set(_multiplied(factors)), self.set(_multiplied([*divisors, right]))
        width = max(above.width, below.width) + 0.5
        if self.in_power or width > WIDEST:
            return _slash(above, below)
        return whole(Fraction(above.row, below.row), width, Precedence.POWER)

    def _cases(self, node: ast.expr) -> Maths:
        rows = []
        while isinstance(node, ast.IfExp):
            rows.append(
                (self._part(node.body, Precedence.LOGIC), self._part(node.test, Precedence.LOGIC).after(word("if ")))
            )
            node = node.orelse
        if not (isinstance(node, ast.Name) and node.id == "nan"):
            rows.append((self._part(node, Precedence.LOGIC), word("otherwise")))
        width = max(value.width for value, _ in rows) + max(condition.width for _, condition in rows) + 4
        if width > WIDEST:
            return with_commas([chain([value, when.after(whole(MEDIUM, 1))], Precedence.LIST) for value, when in rows])
        return whole(Cases([(value.row, condition.row) for value, condition in rows]), width, Precedence.LIST)

    def _call(self, name: str, node: ast.Call) -> Maths:
        given = [self.set(argument) for argument in node.args]
        for keyword in node.keywords:
            given.append(self.set(keyword.value).after(self.set(ast.Name(keyword.arg or "")).before(sign("="))))
        if len(given) > 1:
            given = [_at_least(argument, Precedence.LOGIC) for argument in given]
        inner = with_commas(given)
        if name == PROCEDURE:
            return inner.after(word("a function of ")).before(word("."))
        if name in BRACKETS:
            return bracketed(inner, *BRACKETS[name])
        if name == "sqrt" and inner.width > WIDEST:
            return _power(inner, _slash(number("1"), number("2")))
        if name == "sqrt":
            return whole(Root(inner.row), inner.width + 2, Precedence.POWER)
        head = whole(FUNCTIONS[name], len(name)) if name in FUNCTIONS else symbol(symbol_for(name))
        return replace(bracketed(inner).after(head), binds=Precedence.POWER)


def _factors(node: ast.expr) -> tuple[list[ast.expr], list[ast.expr]]:
    """What a run of * and / multiplies by, and what it divides by."""
    if not isinstance(node, ast.BinOp) or not isinstance(node.op, ast.Mult | ast.Div):
        return [node], []
    factors, divisors = _factors(node.left)
    if isinstance(node.op, ast.Mult):
        return [*factors, node.right], divisors
    return factors, [*divisors, node.right]


def _multiplied(factors: Sequence[ast.expr]) -> ast.expr:
    return reduce(lambda product, factor: ast.BinOp(product, ast.Mult(), factor), factors)


def _is_sum(node: ast.expr) -> bool:
    """Whether it is anything looser than a product."""
    if isinstance(node, ast.BinOp):
        return not isinstance(node.op, ast.Mult)
    return not isinstance(node, ast.UnaryOp)
