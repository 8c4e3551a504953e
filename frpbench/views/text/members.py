"""Which members a score is of, and conditions and ranges in an engineer's symbols and units."""

import ast
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from frpbench.core.condition import Condition, ConditionText, Range
from frpbench.core.problem import Column, Derived, Problem
from frpbench.errors import InputError, counted
from frpbench.formulas.typeset import symbol_of, unit_text
from frpbench.output.files import file_name
from frpbench.output.phrases import listed
from frpbench.scoring.result_set import ResultSet

SIGNS = {">=": "≥", "<=": "≤", "==": "=", "!=": "≠", "**": "^", "*": "·", "sqrt": "√", "in": "is"}
LABEL = r"""'[^']*'|"[^"]*\""""
TOKEN = re.compile(rf"\((?:\s*(?:{LABEL})\s*,?)+\s*\)|{LABEL}|not in\b|\w+|[<>=!]=|\*\*?")


@dataclass(frozen=True)
class Members:
    """Some of a dataset's tests. `key` names them in an address, and is empty where they are all of its tests."""

    key: str
    title: str


ALL = Members("", "")


def members_of(source: ResultSet, kind: Range | None, doubtful: int = 0) -> Members:
    """One kind of `source.by_kind`, or all its tests. `doubtful` counts those that `source` leaves out."""
    titles, keys = [kind_text(kind, source.specimens.problem)], []
    if kind and source.by_kind[kind] is not source:
        keys.append(file_name((kind.remark or kind.text).lower().replace(" ", "-")))
    if doubtful:
        titles.append(f"without the {counted(doubtful, 'doubtful test')}")
        keys.append("without-doubtful")
    title = ", ".join(filter(None, titles))
    return Members("-".join(keys), title if kind else title.capitalize())


def subsets_of(whole: ResultSet) -> dict[Members, ResultSet]:
    """Each set of tests that gets advice of its own, but for the whole dataset."""
    found = {members_of(whole, kind): own for kind, own in whole.by_kind.items() if own is not whole}
    if rest := whole.without_doubtful:
        doubtful = len(whole.specimens) - len(rest.specimens)
        found |= {members_of(rest, kind, doubtful): own for kind, own in rest.by_kind.items()}
    return found


def kind_text(kind: Range | None, problem: Problem) -> str:
    if kind is None:
        return ""
    if not kind.remark:
        return condition_text(kind.text, problem)
    words = kind.remark[0].upper() + kind.remark[1:]
    if re.search(LABEL, kind.statement):  # the words say it better than a list of labels
        return words
    return f"{words} ({condition_text(kind.statement, problem)})"


def condition_text(text: str, problem: Problem) -> str:
    """ "a slender beam: a_d >= 2.5" as "a slender beam (a/d ≥ 2.5)". Text that is no comparison stays as it is."""
    try:
        condition = Condition(text)
    except InputError:
        return text
    quantities = {**problem.quantities, "prediction": problem.target}
    clauses = re.split(r" (and|or) ", condition.statement)
    printed = " ".join(_clause(clause, quantities) for clause in clauses)
    return f"{condition.remark} ({printed})" if condition.remark else printed


def _clause(text: str, quantities: Mapping[str, Column | Derived]) -> str:
    symbols = {name: symbol_of(quantity).text for name, quantity in quantities.items() if name != "prediction"}
    words = symbols | SIGNS | {"not in": "is not"}

    def printed(token: re.Match[str]) -> str:
        labels = [label[1:-1] for label in re.findall(LABEL, token[0])]
        return " or ".join(labels) if labels else words.get(token[0], token[0])

    return f"{TOKEN.sub(printed, text)} {_unit(text, quantities)}".strip()


def _unit(clause: str, quantities: Mapping[str, Column | Derived]) -> str:
    """That of the numbers with which one quantity is compared. Empty for any other clause."""
    try:
        tree = ConditionText(clause).tree
    except InputError:
        return ""
    sides = [tree.left, *tree.comparators] if isinstance(tree, ast.Compare) else []
    named = [side for side in sides if not isinstance(side, ast.Constant)]
    if len(named) != 1 or not isinstance(named[0], ast.Name) or named[0].id not in quantities:
        return ""
    is_zero = all(side.value == 0 for side in sides if isinstance(side, ast.Constant))
    return "" if is_zero else unit_text(quantities[named[0].id].unit)


def quantities_text(names: Iterable[str], problem: Problem) -> str:
    """As in "the hoop strain (εh) and the jacket's strength (ffu)"."""
    known = problem.quantities
    return listed(
        f"the {known[name].meaning} ({symbol_of(known[name]).text})" if name in known else name for name in names
    )


def ranges_text(label: str, ranges: Mapping[str, str], problem: Problem) -> str:
    """A sentence of each input's symbol, range and unit. Empty with no range."""
    parts = []
    for name, span in ranges.items():
        quantity = problem.quantities[name]
        parts.append(f"{symbol_of(quantity).text} {span} {unit_text(quantity.unit)}".strip())
    return f"{label}: {'; '.join(parts)}." if parts else ""
