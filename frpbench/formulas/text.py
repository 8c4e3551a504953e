"""Steps as plain text, which a saved result holds, and that text as steps again."""

import ast
import io
import textwrap
import tokenize
from collections.abc import Iterator, Sequence
from dataclasses import replace

from frpbench.formulas.tree import Number, Step, UnprintableError

LONGEST_REMARK = 60  # characters on one line
INDENT = "    "


def as_text(steps: Sequence[Step], power: str = "^") -> str:
    lines = []
    for step in steps:
        indent = INDENT * step.depth
        if len(step.remark) > LONGEST_REMARK:
            remark = textwrap.fill(step.remark, LONGEST_REMARK, break_on_hyphens=False, break_long_words=False)
            lines += [indent + _statement(step, power), textwrap.indent(remark, f"{indent}{INDENT}# ")]
        else:
            lines.append(indent + line_of(step, power))
    return "\n".join(lines)


def line_of(step: Step, power: str = "^") -> str:
    return f"{_statement(step, power)}  # {step.remark}" if step.remark else _statement(step, power)


def _statement(step: Step, power: str) -> str:
    if step.between and isinstance(step.value, ast.Compare):
        parts = (step.value.left, *step.value.comparators, *step.between)
        left, right, low, high = (_written(part, power) for part in parts)
        return f"solve {left} = {right} for {step.name} between {low} and {high}"
    return f"{step.name} = {_written(step.value, power)}" if step.value else step.name


def _written(node: ast.expr, power: str) -> str:
    """Products and powers stand close, as they do in print."""
    code = ast.unparse(node)
    for sign in reversed(_tokens(code)):
        if sign.string in ("*", "/", "**"):
            before, after = code[: sign.start[1]], code[sign.end[1] :]
            code = before.rstrip() + (power if sign.string == "**" else sign.string) + after.lstrip()
    return code


def parse(text: str) -> list[Step]:
    """It raises UnprintableError for text that is not lines of `name = expression`."""
    try:
        return list(_steps(text))
    except (SyntaxError, ValueError, tokenize.TokenError, RecursionError, MemoryError) as error:
        raise UnprintableError(f"it is not a formula: {error}") from None


def _steps(text: str) -> Iterator[Step]:
    """A long remark stands in the lines beneath its step. One above the first step belongs to none."""
    entries: list[tuple[str, list[str]]] = []
    for line in text.strip().splitlines():
        if not line.lstrip().startswith("#"):
            entries += [(line, [])] if line.strip() else []
        elif entries:
            entries[-1][1].append(line.lstrip().removeprefix("#").strip())
    for line, beneath in entries:
        code = line.strip()
        for token in reversed(_tokens(code)):
            if token.type == tokenize.COMMENT:
                code, beneath = code[: token.start[1]].rstrip(), [token.string.removeprefix("#").strip(), *beneath]
            elif token.string == "^":
                code = f"{code[: token.start[1]]}**{code[token.end[1] :]}"
        step = _step(code)
        if not step.value and not beneath:
            raise UnprintableError(f"{code} defines nothing")
        yield replace(step, remark=" ".join(beneath), depth=(len(line) - len(line.lstrip())) // len(INDENT))


def _step(code: str) -> Step:
    left, equals, right = code.partition(" = ")
    if left.startswith("solve "):
        right, _, unknown = right.rpartition(" for ")
        name, _, ends = unknown.partition(" between ")
        low, _, high = ends.partition(" and ")
        equation = ast.Compare(expression(left.removeprefix("solve ")), [ast.Eq()], [expression(right)])
        return Step(name, equation, between=(expression(low), expression(high)))
    expression(left)  # it raises for a sentence
    return Step(left, expression(right) if equals else None)


def expression(code: str) -> ast.expr:
    """Its numbers keep the form in which they were typed."""
    tree = ast.parse(code, mode="eval").body
    encoded = code.encode()  # offsets count bytes
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and isinstance(node.value, float):
            node.value = Number(encoded[node.col_offset : node.end_col_offset].decode())
    return tree


def _tokens(code: str) -> list[tokenize.TokenInfo]:
    """So that a sign inside a label is left alone."""
    return list(tokenize.generate_tokens(io.StringIO(code).readline))
