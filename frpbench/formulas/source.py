"""Finding the syntax tree of a function, as it was when it was loaded."""

import ast
import linecache
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType

from frpbench.formulas.tree import UnprintableError


def source_lines(function: FunctionType) -> list[str]:
    """The lines of a function's file. There are none if it was typed at a prompt, or edited since it was loaded."""
    code = function.__code__
    try:
        linecache.checkcache(code.co_filename)
        lines = linecache.getlines(code.co_filename, function.__globals__)
        is_cell = not Path(code.co_filename).is_file()  # a notebook keeps each cell as it ran
        codes = _compiled("".join(lines))
        return lines if is_cell or code in codes else []
    except (OSError, SyntaxError):
        return []


def syntax_of(function: FunctionType) -> tuple[list[str], ast.FunctionDef | ast.Lambda]:
    lines, code = source_lines(function), function.__code__
    found = _functions_in("".join(lines)).get((code.co_name, code.co_firstlineno), [])
    if len(found) != 1:
        raise UnprintableError("its source was not found, or it shares a line with another lambda")
    return lines, found[0]


@cache
def _compiled(source: str) -> list[CodeType]:
    found = [compile(source, "", "exec", dont_inherit=True)]
    for code in found:
        found += [inner for inner in code.co_consts if isinstance(inner, CodeType)]
    return found


@cache
def _functions_in(source: str) -> dict[tuple[str, int], list[ast.FunctionDef | ast.Lambda]]:
    """By name and first line, as their code objects give them."""
    found: dict[tuple[str, int], list[ast.FunctionDef | ast.Lambda]] = {}
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Lambda):
            found.setdefault(("<lambda>", node.lineno), []).append(node)
        elif isinstance(node, ast.FunctionDef):
            first = node.decorator_list[0] if node.decorator_list else node
            found.setdefault((node.name, first.lineno), []).append(node)
    return found
