"""The unread columns of a file that could supply a column of the problem. They are only ever offered to the user.

A column is judged by how near its header is to one of the problem's spellings, by its unit, and by its values.
"""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

import numpy as np

from frpbench.core.arrays import Array
from frpbench.core.problem import Column, Problem
from frpbench.errors import Choice
from frpbench.reading.headers import key, words
from frpbench.reading.labels import labels_by_key
from frpbench.reading.table import FileColumn, FileTable
from frpbench.reading.units import alternatives, factor

# Likeness of spelling runs from 0 to 1.
NEAR = 0.8
ALIKE = 0.6
MIN_POSSIBLE = 0.8  # of a column's values, since some cells may be bad
USUAL_WITHIN = 3.0  # a factor from the typical value, for a column whose header gives no hint
MAX_OFFERED = 3
MAX_LABELS = 20
MAX_ABBREVIATION = 3  # letters
MERIT_WITHIN = 1.0  # of the best: beside a header that all but says so, a column of the right size is noise
FILLERS = {"of", "the", "to", "in", "at", "a", "over", "and", "s"}
QUALIFIERS = ("min", "max", "avg", "mean", "nom", "eff", "clear", "top", "bot", "side")


@dataclass(frozen=True)
class Candidate:
    """A column of the file, taken as one of the problem's."""

    source: FileColumn
    column: Column
    spelling: float
    distance: float  # of its median from the typical value, in powers of ten
    unit: str = ""  # where the file states none, and the values are impossible in the problem's

    @property
    def has_unit(self) -> bool:
        """Whether the file states a unit of the right kind."""
        return bool(self.source.unit and self.column.unit)

    @property
    def merit(self) -> float:
        needs_odd_unit = self.unit not in ("", "%")
        return 3 * self.spelling + 0.5 * self.has_unit - self.distance - needs_odd_unit

    @property
    def meaning(self) -> str:
        return described(self.column)

    @property
    def words(self) -> str:
        unit = f", in {self.unit}" if self.unit else ""
        return f"{self.source.label} is {self.meaning}{unit}"


def described(column: Column) -> str:
    return f"{column.name} ({column.meaning})"


def choice_of(table: FileTable, *candidates: Candidate) -> Choice:
    options = {"map": {table.address(own.source): own.column.name for own in candidates}}
    if units := {own.column.name: own.unit for own in candidates if own.unit}:
        options["unit"] = units
    letters = [own.source.letter for own in candidates]
    return Choice(f"If {' and '.join(own.words for own in candidates)}", options, letters)


def label_choices(source: FileColumn, column: Column, labels: Iterable[object]) -> list[Choice]:
    """For a column's labels that the problem does not know: the meanings that their words suggest, or a blank."""
    known = column.categories or {}
    unknown = [text for text in dict.fromkeys(labels) if known and isinstance(text, str) and text not in known]
    guesses = {text: _label_within(text, known) for text in unknown[:MAX_LABELS]}
    choices = []
    if likely := {text: label for text, label in guesses.items() if label}:
        meanings = ", and ".join(f'"{text}" means {label}' for text, label in likely.items())
        choices.append(Choice(f"If {meanings}", {"label": likely}, [source.letter]))
    for text in [text for text in guesses if text not in likely][:MAX_OFFERED]:
        choices.append(Choice(f'If "{text}" means one of {", ".join(known)}', {"label": {text: ...}}, [source.letter]))
    return choices


def _label_within(text: str, known: Mapping[str, Iterable[str]]) -> str | None:
    """The one label of which a text holds a spelling, as "Concrete splitting failure" holds "splitting"."""
    found = set()
    for label, others in known.items():
        spellings = [words(spelling) for spelling in (label, *others) if len(spelling) > MAX_ABBREVIATION]
        if any(spelling and spelling <= words(text) for spelling in spellings):
            found.add(label)
    return found.pop() if len(found) == 1 else None


def derivations(problem: Problem, name: str, present: Collection[str]) -> list[list[Column]]:
    """Each set of further columns from which one follows exactly. Required columns count as present."""
    optional = {column.name: column for column in problem.columns if not column.required}
    found = []
    for estimate in problem.estimates:
        if estimate.exact and estimate.column == name:
            further = [optional[own] for own in estimate.required if own in optional and own not in present]
            if further and further not in found:
                found.append(further)
    return found


def suggestions(
    problem: Problem, column: Column, present: Collection[str], spare: Sequence[FileColumn]
) -> list[list[Candidate]]:
    """The likeliest ways to supply a column, directly or by a derivation. Each is one or more columns of the file."""
    ways = []
    for needed in [[column], *derivations(problem, column.name, present)]:
        ranked = [_ranked(_candidates(problem, own, spare)) for own in needed]
        if len(needed) == 1:
            ways += [[candidate] for candidate in ranked[0]]
        elif all(ranked):
            best = [found[0] for found in ranked]
            if len({own.source for own in best}) == len(best) and all(own.spelling for own in best):
                ways.append(best)
    ways.sort(key=_merit, reverse=True)
    return [way for way in ways[:MAX_OFFERED] if _merit(way) > _merit(ways[0]) - MERIT_WITHIN]


def _merit(way: Sequence[Candidate]) -> float:
    return min(own.merit for own in way)


def _ranked(candidates: Iterable[Candidate]) -> list[Candidate]:
    return sorted(candidates, key=lambda own: own.merit, reverse=True)


def _candidates(problem: Problem, column: Column, spare: Sequence[FileColumn]) -> Iterator[Candidate]:
    for source in spare:
        spelling = likeness(source.header.name, column)
        if column.categories is not None:
            if _holds_labels(source, column):
                yield Candidate(source, column, spelling, 0.0)
        elif source.is_numeric and (candidate := _as_numbers(problem, source, column, spelling)):
            yield candidate


def _holds_labels(source: FileColumn, column: Column) -> bool:
    known = labels_by_key(column.categories or {})
    texts = [text for text in source.texts if text]
    return 2 * sum(key(text) in known for text in texts) > len(texts)


def _as_numbers(problem: Problem, source: FileColumn, column: Column, spelling: float) -> Candidate | None:
    numbers = np.array([number for number in source.numbers if number])  # a zero may mark a test of another kind
    if not len(numbers):
        return None
    if source.unit:
        stated = factor(source.unit, column.unit)
        scales = {"": stated} if stated else {}
    else:
        # Any numbers are possible in some unit, so a header must hint at the column. Per cent often goes unsaid.
        others = {unit: scale for unit, scale in alternatives(column.unit).items() if spelling or unit == "%"}
        scales = {"": 1.0, **others}
    for unit, scale in scales.items():
        if column.admits(numbers * scale).mean() >= MIN_POSSIBLE:
            distance = _distance(problem, column, numbers * scale)
            is_likely = spelling or distance <= math.log10(USUAL_WITHIN)
            return Candidate(source, column, spelling, distance, unit) if is_likely else None
    return None


def _distance(problem: Problem, column: Column, values: Array) -> float:
    """From the nearest of the problem's examples, or else from the middle of the column's bounds."""
    typical = [float(example[column.name]) for example in problem.examples if example.get(column.name)]
    if not typical and math.isfinite(column.high):
        typical = [math.sqrt(max(column.low, column.high / 1000) * column.high)]
    positive = values[values > 0]
    if not (typical and len(positive)):
        return 1.0
    return min(abs(math.log10(np.median(positive) / value)) for value in typical)


def likeness(header: str, column: Column) -> float:
    """To the nearest of a column's spellings, its meaning included; 0 where none is even `ALIKE`."""
    best = max(_likeness(header, spelling) for spelling in (column.name, *column.aliases, column.meaning))
    return best if best >= ALIKE else 0.0


def _likeness(header: str, spelling: str) -> float:
    written, known = (key(text).replace("/", "") for text in (header, spelling))
    if not (written and known):
        return 0.0
    if written == known:
        return 1.0
    own, wanted = singular_words(header) - FILLERS, singular_words(spelling) - FILLERS
    if wanted and wanted <= own and (len(known) > 1 or header.split()[-1] == spelling):
        return NEAR + (1 - NEAR) * len(wanted) / (len(own) + 1)  # "Rounding of edges, rc"
    subscript = written.removeprefix(known) if written.startswith(known) else ""
    if subscript in QUALIFIERS:
        return NEAR  # Cmin
    if len(own) > 1 and len(wanted) > 1 and len(known) > 8:  # phrases differ by whole words
        return min(2 * len(own & wanted) / (len(own) + len(wanted)) + 0.1, NEAR - 0.05)
    letters = SequenceMatcher(None, written, known).ratio()
    return max(letters, ALIKE) if 0 < len(subscript) <= 3 else letters


def singular_words(text: str) -> set[str]:
    return {word.removesuffix("s") if len(word) > 3 else word for word in words(text)}
