"""Numbers as people type them: either decimal mark, thousands separators, units, and marks for none."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from frpbench.errors import Choice, Note
from frpbench.reading.grid import NO_RESULT, Cell, Date, Measure, map_cells
from frpbench.reading.units import unit_after_number

MISSING = re.compile(
    r"[-‐‑‒–—―−_]+|/|\?|#?n[./ ]?a\.?|nan|null|none|n[./]?[dr]\.?|unknown|not (given|reported|available)"
)
ALSO_LABELS = re.compile("n[adr]|none", re.I)  # natural aggregate, no debonding, no coating
UNIT_AFTER = re.compile(r"(.*?\d\.?)( *(?![eE][-+]?\d)(?:[^\W\d]|[%％‰\"″]).*)")
PLAIN_DECIMAL = re.compile(r"-?\d+\.(\d{1,2}|\d{4,})", re.A)  # three digits might be thousands
OTHER_MARK = {".": ",", ",": "."}
SPELLINGS = {
    mark: re.compile(
        rf"[-+]?(?=[{mark}]?\d)(\d*|[1-9]\d{{0,2}}([{other} '’])\d{{3}}(\2\d{{3}})*)([{mark}]\d*)?(e[-+]?\d+)?",
        re.I | re.A,
    )
    for mark, other in OTHER_MARK.items()
}


def is_missing(cell: Cell) -> bool:
    if not isinstance(cell, str) or cell[-1:].isdigit():
        return False
    return not cell or bool(MISSING.fullmatch(cell.lower()))


def is_missing_label(cell: Cell) -> bool:
    """Among labels, a word such as NA or None is one more label."""
    return is_missing(cell) and not ALSO_LABELS.fullmatch(str(cell))


def readings(text: str) -> dict[str, float]:
    """What a text is worth under each decimal mark that fits it."""
    if len(text) > 60:
        return {}
    return {".": float(text)} if PLAIN_DECIMAL.fullmatch(text) else _any_readings(text)


@lru_cache(maxsize=2**16)
def _any_readings(text: str) -> dict[str, float]:
    digits, unit = re.sub(r"\s", " ", text), None
    if parts := UNIT_AFTER.fullmatch(digits):
        digits, unit = parts[1], unit_after_number(parts[2].replace("％", "%"))
        if not unit:
            return {}
    if re.search("[²³¹⁰-₟]", digits):  # a raised digit is a footnote mark, and no digit of the number
        return {}
    digits = unicodedata.normalize("NFKC", digits).replace("−", "-").removeprefix("'").strip()
    values = {}
    for mark, spelling in SPELLINGS.items():
        if spelling.fullmatch(digits):
            plain = re.sub(f"[{OTHER_MARK[mark]} '’]", "", digits).replace(mark, ".")
            values[mark] = Measure(plain, unit) if unit else float(plain)
    return values


def is_number(cell: Cell) -> bool:
    return not isinstance(cell, str) or bool(readings(cell))


def roughly(cell: Cell) -> float | None:
    """A cell's number before the decimal mark is known: enough to judge a layout by, and never kept."""
    return min(readings(cell).values(), key=abs, default=None) if isinstance(cell, str) else cell


def mostly_numbers(cells: Sequence[Cell]) -> bool:
    kinds = map_cells(lambda cell: None if is_missing(cell) else is_number(cell), cells)
    return kinds.count(True) > kinds.count(False)


def marks_shown(cells: Sequence[Cell]) -> Counter[str]:
    """How many cells can be read with one decimal mark only."""
    return Counter(filter(None, map_cells(_only_mark, cells)))


def _only_mark(cell: Cell) -> str:
    marks = list(readings(cell)) if isinstance(cell, str) else []
    return marks[0] if len(marks) == 1 else ""


def parse(cell: Cell, mark: str | None) -> float | None:
    """A cell's number, or None if it is missing. The ValueError's argument is the rule that it breaks."""
    if is_missing(cell):
        return None
    values = readings(cell) if isinstance(cell, str) else dict.fromkeys(OTHER_MARK, cell)
    if not values:
        raise ValueError(_why_no_number(cell))
    if mark is None and len(set(values.values())) > 1:
        low, high = sorted(values.values(), key=abs)
        point = Choice("If the decimal mark is a point", {"decimal": "."})
        comma = Choice("If it is a comma", {"decimal": ","})
        raise ValueError(Note(f"could be {low:g} or {high:g}", point, comma))
    if mark is not None and mark not in values:
        raise ValueError(f'does not fit the decimal mark "{mark}" that this column uses')
    value = values[mark or next(iter(values))]
    if not math.isfinite(value):
        raise ValueError("is not a finite number")
    return value


def _why_no_number(cell: Cell) -> str:
    if cell == NO_RESULT:
        return "is a formula with no saved result; open the workbook in Excel and save it"
    if isinstance(cell, Date):
        return "is a date; Excel may have turned a number into one"
    return "is an Excel error" if str(cell).startswith("#") else "is not a number"
