"""Each test's study, which decides the folds."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from frpbench.errors import Choice, InputError, warning
from frpbench.reading.body import DITTO
from frpbench.reading.grid import text_of
from frpbench.reading.headers import key
from frpbench.reading.inputs import describes_test
from frpbench.reading.known_names import KnownNames
from frpbench.reading.labels import folded
from frpbench.reading.layout import STUDY
from frpbench.reading.matching import ignore_column, is_study
from frpbench.reading.numbers import is_missing
from frpbench.reading.table import FileColumn, FileTable, rows_text

SAME_STUDY = re.compile(rf"{DITTO.pattern}|idem|ibid\.?|same( as above)?", re.I)
DEFUSED = re.compile(r"^'(?=\s*[=+\-@])")  # the apostrophe with which frpbench keeps a label from being a formula
CITATION = re.compile(r"[^\W\d_]{2}\D*(\bet al\b|[ (](19|20)\d\d[a-z]?\)?$)")  # "Lam et al. [7]", "Wu (2009)"
UNNAMED = "-"
MIN_STUDIES = 3
# On a scale from 0, for labels in a random order, to 1, where each label has one block.
TEXT_IN_BLOCKS = 0.4
NUMBERS_IN_BLOCKS = 0.85


def study_columns(table: FileTable, named: Sequence[str], taken: Sequence[FileColumn]) -> list[FileColumn]:
    if named:
        return [table.find(name, "study") for name in named]
    if table.exported_ids:
        return [table.find("group", "study")]
    spare = [column for column in table.columns if column not in taken]
    headed = [column for column in spare if is_study(column.text) and any(column.texts)]
    if exact := [column for column in headed if key(column.text) == STUDY]:
        return _one_of(table, exact)
    return _one_of(table, headed or [column for column in spare if _holds_citations(column)])


def study_in_blocks(
    table: FileTable, spare: Sequence[FileColumn], known_names: KnownNames
) -> tuple[list[FileColumn], list[str]]:
    """Where no header names the study, text that runs in blocks does: tables are compiled one paper after another."""
    texts = [column for column in spare if not column.is_numeric and not describes_test(column)]
    in_blocks = [column for column in texts if _runs_in_blocks(column, TEXT_IN_BLOCKS)]
    found = [column for column in in_blocks if not known_names.describes_member(column)]
    ignoring = {"map": {table.address(column): "-" for column in found}}
    studies = _one_of(table, found, Choice("If no column names the study", ignoring))
    if not studies:
        return [], []
    note = warning(
        f"The study is taken from {studies[0].label}, whose labels run in blocks.",
        Choice("If another column names the study", {"study": ...}),
        ignore_column(table, studies[0], "If none does"),
    )
    return studies, [note]


def possible_studies(table: FileTable, spare: Sequence[FileColumn]) -> list[Choice]:
    """Numbers that count up in blocks may as well be a year or a size, so they are only offered."""
    rising = [column for column in spare if _counts_up(column)]
    likely = [_as_study(table, column) for column in rising if _runs_in_blocks(column, NUMBERS_IN_BLOCKS)]
    return [*likely[:3], Choice("If it is in another column" if likely else "If there is one", {"study": ...})]


def _counts_up(column: FileColumn) -> bool:
    """Studies are numbered as they are added. A material's properties run in blocks too, but in no order."""
    labels = list(dict.fromkeys(filter(None, column.texts)))
    return all(map(str.isdecimal, labels)) and labels == sorted(labels, key=float)


def _as_study(table: FileTable, column: FileColumn) -> Choice:
    return Choice(f"If the study is in {column.label}", {"study": [table.address(column)]}, [column.letter])


def _one_of(table: FileTable, found: Sequence[FileColumn], *first_choices: Choice) -> list[FileColumn]:
    if len({_grouping(_filled_down(column)) for column in found}) > 1:
        raise InputError(
            f"The study could be {' or '.join(column.label for column in found)}, which group the tests differently.",
            *first_choices,
            *(_as_study(table, column) for column in found),
        )
    return list(found[:1])


def _runs_in_blocks(column: FileColumn, degree: float) -> bool:
    filled = _filled_down(column)
    labels = [folded(label) for label in filled if label and label != UNNAMED]
    counts = Counter(labels)
    if len(counts) < MIN_STUDIES or len(labels) < 0.9 * len(filled) or 3 * len(counts) > 2 * len(labels):
        return False
    repeats = sum(above == label for above, label in pairwise(labels))
    by_chance = sum(count * (count - 1) for count in counts.values()) / len(labels)
    at_most = len(labels) - len(counts)
    # A few dozen labels in a random order can repeat that often by luck.
    needed = by_chance + max(degree * (at_most - by_chance), 3 * math.sqrt(by_chance))
    return repeats >= min(needed, at_most)


def _holds_citations(column: FileColumn) -> bool:
    """Under any header. To miss the studies would put one laboratory's tests on both sides of a fold."""
    texts = [text for text in column.texts if text]
    cited = [text for text in texts if CITATION.match(text[:200])]
    groups_tests = bool(column.texts[0]) and len(set(texts)) < len(column.texts)
    return groups_tests and len(set(cited)) > 2 and len(cited) >= 0.8 * len(texts)


def _grouping(labels: Sequence[str | None]) -> tuple[int, ...]:
    first: dict[str | None, int] = {}
    return tuple(first.setdefault(label and folded(label), row) for row, label in enumerate(labels))


def _filled_down(column: FileColumn) -> list[str | None]:
    """A blank continues the study above only where studies are named once a block. Elsewhere it is a gap."""
    texts = [DEFUSED.sub("", text_of(cell)) for cell in column.cells]
    repeats = sum(above == text for above, text in pairwise(texts) if not is_missing(text))
    is_named_once = repeats < texts.count("")
    labels: list[str | None] = []
    for text in texts:
        above = labels[-1] if labels else None
        if SAME_STUDY.fullmatch(text):
            labels.append(above)
        elif not text:
            labels.append(above if is_named_once else None)
        elif is_missing(text):
            labels.append(UNNAMED)
        else:  # a sign such as an arrow may be one more ditto mark, and is no name
            labels.append(text if any(map(str.isalnum, text)) else None)
    return labels


def read_studies(
    table: FileTable, columns: Sequence[FileColumn], fill: str | None
) -> tuple[list[str | None], list[str]]:
    """Each row's study, or None where it has none, and notes on how they were read."""
    parts = [_filled_down(column) for column in columns]
    labels = [" ".join(filter(None, row)) if row[0] else fill for row in zip(*parts, strict=True)]
    notes: list[str] = []
    if continued := sum(cell == "" and bool(label) for cell, label in zip(columns[0].cells, parts[0], strict=True)):
        notes.append(warning(f"{continued} blank study cells take the study named above them."))
    if unnamed := [row for row, label in zip(table.rows, labels, strict=True) if label == UNNAMED]:
        notes.append(warning(f"The study is marked as unknown in {rows_text(unnamed)}: these count as one study."))
    first: dict[str, str] = {}
    usual = {label: first.setdefault(folded(label), label) for label in dict.fromkeys(labels) if label}
    if changed := [f'"{old}" as "{new}"' for old, new in usual.items() if old != new]:
        notes.append(warning(f"One study under two spellings: read {', '.join(changed[:10])}."))
    return [usual[label] if label else None for label in labels], notes
