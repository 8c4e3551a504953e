"""The option `where`: a condition in SQL, which does what it says or is refused.

Polars computes the values. SQL's own reading of a comparison is not trusted, since it silently takes `30 <= fco <= 50`
for `(30 <= fco) <= 50`, and `fco = 30 OR 40` for true.
"""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any, ClassVar, TypeAlias

import polars as pl
from sqlglot import Parser, Tokenizer, TokenType, exp
from sqlglot.errors import ParseError, TokenError

from frpbench.core.arrays import Array
from frpbench.core.problem import Column
from frpbench.data.sql import KEYWORDS, sql_name
from frpbench.errors import Choice, InputError, counted, unknown, warning
from frpbench.reading.headers import key
from frpbench.reading.labels import folded, labels_by_key

Operators: TypeAlias = dict[type, Callable[[pl.Series, pl.Series], pl.Series]]

COMPARISONS: Operators = {
    exp.EQ: operator.eq,
    exp.NEQ: operator.ne,
    exp.LT: operator.lt,
    exp.LTE: operator.le,
    exp.GT: operator.gt,
    exp.GTE: operator.ge,
}
JOINTS: Operators = {exp.And: operator.and_, exp.Or: operator.or_}
# As in MATLAB. SQL would bind & and | alike, and tighter than a comparison.
JOINT_SIGNS = {
    TokenType.AMP: TokenType.AND,
    TokenType.DAMP: TokenType.AND,
    TokenType.PIPE: TokenType.OR,
    TokenType.DPIPE: TokenType.OR,
}
NO_NULL = "No value equals an empty cell. Write IS NULL or IS NOT NULL."
RESULT = "\0"  # a name that no header has
NUMBER = re.compile(r"[-+]?\d+(\.\d+)?")


class _Parser(Parser):
    FUNCTIONS: ClassVar[dict[str, Any]] = {}  # so that each reaches polars as it was typed, and not translated


def _refusal(message: str) -> InputError:
    return InputError(message, option="where")


@dataclass(frozen=True)
class Selection:
    met: pl.Series  # null where an empty cell leaves the condition undecided
    names: list[str]  # the columns that the condition reads
    notes: list[str]


def select(
    condition: str, frame: pl.DataFrame, columns: Mapping[str, Column], estimated: Mapping[str, Array]
) -> Selection:
    """Judge each row. `columns` know the other spellings of labels, and `estimated` marks cells that were empty."""
    try:
        tree = _parse(condition, frame.columns)
        _require_columns(tree, frame.columns)
        met = _Evaluator(frame, columns, estimated).met(tree)
    except RecursionError:
        raise _refusal("The condition has too many brackets inside each other.") from None
    used = list(tree.find_all(exp.Column, bfs=False))
    names = list(dict.fromkeys(node.name for node in used))
    empty = [name for name in names if frame[name].filter(met.is_null()).has_nulls()]
    gaps = f"{met.null_count()} of {len(met)} tests have no {' or no '.join(empty) or 'value to compare'}"
    if not met.any():
        raise _refusal(f"{condition} keeps no test." + (f" {gaps}." if met.has_nulls() else ""))
    notes = [f"The condition keeps {met.sum()} of {len(met)} tests."]
    if met.has_nulls():
        wider = " OR ".join([f"({condition})", *(f"{sql_name(name)} IS NULL" for name in empty)])
        choices = [Choice("To keep them", {"where": wider})] if empty else []
        notes.append(warning(f"{gaps}, so they cannot meet the condition and are left out.", *choices))
    compared = {node.name for node in used if not isinstance(node.parent, exp.Is)}
    for name in sorted(compared & estimated.keys()):
        judged = counted(int(estimated[name].sum()), "test")
        notes.append(warning(f"The condition judges {judged} by an estimate of {name}."))
    return Selection(met, names, notes)


def includes(whole: str, part: str, names: Sequence[str]) -> bool:
    """Whether `whole` is `part`, or joins all its terms to others with AND. `names` are those of the columns."""
    try:
        return whole == part or _terms(_parse(part, names)) <= _terms(_parse(whole, names))
    except (InputError, RecursionError):
        return False


def _terms(node: exp.Expr) -> set[str]:
    node = node.unnest()
    if isinstance(node, exp.And):
        return {term for side in node.flatten() for term in _terms(side)}
    return {node.sql(identify=True)}


def _parse(condition: str, names: Sequence[str]) -> exp.Expr:
    try:
        tokens = Tokenizer().tokenize(condition)
    except TokenError:
        raise _refusal(f"{condition} leaves a quotation mark or a comment open.") from None
    if not tokens or any(token.comments or token.token_type == TokenType.SEMICOLON for token in tokens):
        raise _refusal(f"{condition!r} must be one condition, with no comment or semicolon.")
    for token, following in zip(tokens, [*tokens[1:], tokens[-1]], strict=True):
        token.token_type = JOINT_SIGNS.get(token.token_type, token.token_type)
        is_word = token.token_type != TokenType.STRING and token.text.isidentifier()
        is_call = following.token_type == TokenType.L_PAREN
        if token.text in names and is_word and not is_call and token.text.upper() not in KEYWORDS:
            token.token_type = TokenType.IDENTIFIER  # "As" and "group" are also words of SQL
    try:
        (tree,) = _Parser().parse_into(exp.Condition, tokens, condition)
    except ParseError as error:
        raise _refusal(
            f"{condition} cannot be read at {error.errors[0]['highlight']!r}. Write numbers without units, join "
            "comparisons with AND or OR, and put a header with spaces or brackets in double quotes."
        ) from None
    assert tree is not None
    if tree.find(exp.Query, exp.Table):  # polars would open any file that a query names
        raise _refusal("A condition reads only the tests' own columns, and holds no SELECT or FROM.")
    if tree.find(exp.BitwiseXor):
        raise _refusal("In SQL, ^ is no power. Write pow(D, 2).")
    return tree


def _require_columns(tree: exp.Expr, names: Sequence[str]) -> None:
    for node in tree.find_all(exp.Column):
        if node.name not in names or node.table:
            advice = f" A label goes in single quotes, as in '{node.name}'."
            is_compared = isinstance(node.parent, exp.EQ | exp.NEQ | exp.In) and node.arg_key != "this"
            error_text = unknown("column", ".".join(part.name for part in node.parts), names).message
            raise _refusal(error_text + advice if is_compared else error_text)


@dataclass(frozen=True)
class _Evaluator:
    frame: pl.DataFrame
    columns: Mapping[str, Column]
    estimated: Mapping[str, Array]

    def met(self, node: exp.Expr) -> pl.Series:
        """True, false or null for each row."""
        node = node.unnest()
        if type(node) in JOINTS:
            return reduce(JOINTS[type(node)], map(self.met, node.flatten()))
        if isinstance(node, exp.Not):
            return ~self.met(node.this)
        if type(node) in COMPARISONS:
            return self._chain(node)
        if isinstance(node, exp.Between):
            from_low = self._compare(exp.GTE, node.this, node.args["low"])
            return from_low & self._compare(exp.LTE, node.this, node.args["high"])
        if isinstance(node, exp.In) and node.expressions:
            return reduce(operator.or_, (self._compare(exp.EQ, node.this, item) for item in node.expressions))
        if isinstance(node, exp.Like | exp.ILike):
            return self._like(node)
        if isinstance(node, exp.Is) and isinstance(node.expression, exp.Null):
            is_empty = self._values(node.this).is_null()
            if node.this.name in self.estimated:
                is_empty |= pl.Series(self.estimated[node.this.name])
            return ~is_empty if node.args.get("negate") else is_empty
        values = self._values(node)
        if values.dtype != pl.Boolean:
            raise _refusal(f"{_shown(node)} is no condition. Each part needs a comparison of its own, as in fco < 60.")
        return values

    def _chain(self, node: exp.Expr) -> pl.Series:
        """As in mathematics, a < b < c says both a < b and b < c."""
        links = [node]
        met = []
        while links:
            link = links.pop()
            met.append(self._compare(type(link), _end(link.this, "expression"), _end(link.expression, "this")))
            links += [side for side in (link.this, link.expression) if type(side) in COMPARISONS]
        return reduce(operator.and_, met)

    def _compare(self, kind: type, left: exp.Expr, right: exp.Expr) -> pl.Series:
        left, right = left.unnest(), right.unnest()
        one, other = self._values(left), self._values(right)
        if pl.Null in (one.dtype, other.dtype):
            raise _refusal(NO_NULL)
        if _sort_of(one) != _sort_of(other):
            raise _refusal(
                f"{_shown(left)} is {_sort_of(one)}, and {_shown(right)} is {_sort_of(other)}: they cannot be "
                "compared. A label goes in single quotes, and a number in none."
            )
        if one.dtype != pl.String:
            return COMPARISONS[kind](one, other)
        literal, subject, texts = (left, right, other) if left.is_string else (right, left, one)
        if literal.is_string and kind in (exp.EQ, exp.NEQ):
            is_label = texts.is_in(self._spellings(literal.name, subject, texts))
            return is_label if kind is exp.EQ else ~is_label
        if literal.is_string and NUMBER.fullmatch(literal.name):
            raise _refusal(f"{_shown(subject)} is text, in whose order '9' comes after '10'.")
        return COMPARISONS[kind](one.str.to_lowercase(), other.str.to_lowercase())

    def _spellings(self, label: str, subject: exp.Expr, texts: pl.Series) -> list[str]:
        """The texts that the reader takes for this label. One that neither it nor the table knows is a slip."""
        present = texts.drop_nulls().unique(maintain_order=True).to_list()
        column = self.columns.get(subject.name)
        if column and (own := labels_by_key(column.categories or {}).get(key(label))):
            return [own]
        if found := [text for text in present if folded(text) == folded(label)]:
            return found
        if not label.strip():
            raise _refusal(NO_NULL)
        raise _refusal(f"No test has this {_shown(subject)}. {unknown('label', label, present).message}")

    def _like(self, node: exp.Expr) -> pl.Series:
        matches = self._values(exp.ILike(this=node.this.copy(), expression=node.expression.copy()))
        if not matches.any():
            raise _refusal(f"No test has a {_shown(node.this)} like {_shown(node.expression)}. % stands for any text.")
        return ~matches if node.args.get("negate") else matches

    def _values(self, node: exp.Expr) -> pl.Series:
        for part in node.walk():
            if type(part) in COMPARISONS and COMPARISONS.keys() & {type(part.this), type(part.expression)}:
                raise _refusal(f"Write {_shown(part)} as two comparisons, joined with AND.")
        try:
            # Beside the frame's columns, a constant or a mean is repeated for each row.
            values = self.frame.with_columns(pl.sql_expr(node.sql(identify=True)).alias(RESULT))[RESULT]
        except pl.exceptions.PolarsError as error:
            raise _refusal(f"{_shown(node)} cannot be computed: {str(error).splitlines()[0]}") from None
        return values.fill_nan(None) if values.dtype.is_float() else values  # polars takes NaN for the largest number


def _end(node: exp.Expr, side: str) -> exp.Expr:
    """The value at one end of a chain of comparisons."""
    while type(node) in COMPARISONS:
        node = node.args[side]
    return node


def _sort_of(values: pl.Series) -> str:
    if values.dtype.is_numeric():
        return "a number"
    return "a condition" if values.dtype == pl.Boolean else "text"


def _shown(node: exp.Expr) -> str:
    return node.name if isinstance(node, exp.Column) else node.sql()
