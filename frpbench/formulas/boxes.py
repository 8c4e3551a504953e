"""Mathematics as it stands on the page. LaTeX, MathML and Word's equations are printed from these boxes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias


@dataclass(frozen=True)
class Token:
    kind: Literal["letter", "number", "sign", "function", "word", "space", "open", "close"]
    text: str


@dataclass(frozen=True)
class Script:
    base: "Box"
    below: "Row" = ()
    above: "Row" = ()


@dataclass(frozen=True)
class Fraction:
    above: "Row"
    below: "Row"


@dataclass(frozen=True)
class Root:
    inside: "Row"


@dataclass(frozen=True)
class Fenced:
    left: str
    inside: "Row"
    right: str


@dataclass(frozen=True)
class Cases:
    rows: Sequence[tuple["Row", "Row"]]  # each a value and its condition


@dataclass(frozen=True)
class Exponent:
    """Of whatever stands before it. That may be a bracket which opens on an earlier line."""

    above: "Row"


Box: TypeAlias = Token | Script | Fraction | Root | Fenced | Cases
Row: TypeAlias = Sequence[Box]

THIN, MEDIUM, WIDE = (Token("space", space) for space in ("\u2009", "\u2005", "\u2003"))


def nested(flat: Iterable[Box | Exponent]) -> Row:
    """Pair the brackets of one line, and put each exponent on its base. A bracket with no partner stays a token."""
    row: list[Box] = []
    opened: list[tuple[int, str]] = []
    for box in flat:
        match box:
            case Exponent(above):
                row.append(_raised(row.pop(), above))
            case Token("close", right) if opened:
                start, left = opened.pop()
                row[start:] = [Fenced(left, row[start + 1 :], right)]
            case Token("open", left):
                opened.append((len(row), left))
                row.append(box)
            case _:
                row.append(box)
    return row


def _raised(base: Box, above: Row) -> Script:
    if isinstance(base, Script) and not base.above:
        return replace(base, above=above)
    return Script(base, (), above)


def is_tall(boxes: Iterable[Box | Exponent]) -> bool:
    return any(map(_is_tall, boxes))


def _is_tall(box: Box | Exponent) -> bool:
    match box:
        case Fenced(inside=inside):
            return is_tall(inside)
        case Script(base):
            return _is_tall(base)
    return isinstance(box, Fraction | Root | Cases)
