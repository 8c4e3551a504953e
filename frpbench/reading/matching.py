"""Which column of a file is which column of a problem. Where a header has two meanings, the user is asked."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from frpbench.core.arrays import arguments
from frpbench.core.problem import Column, Problem
from frpbench.errors import Choice, InputError, unknown
from frpbench.reading.headers import key, split_header, symbol
from frpbench.reading.layout import STUDY
from frpbench.reading.numbers import roughly
from frpbench.reading.table import FileColumn, FileTable
from frpbench.reading.units import factor

STUDY_HEADER = re.compile(
    r"(data|literature|nameof)?(study|studies|ref|refs|references?|sources?|authors?|research(ers?)?|investigators?|"
    r"paper|publication|citation|literature|quelle|autor(e[ns])?|auteurs?|referencias?|fuente|(参考)?文献)"
    r"(id|name|no|number|(and|/)?year)?"
)
MEASURED = re.compile(r"^(experimental|measured|test|exp)|(experiment(al)?|measured|tested|test|expt?)$")
PRIME = re.compile(r"['′’ʹʼ]|\\prime")
UNUSED = ("", "-")  # what `map` takes for a column that is not to be read


def is_study(header: str) -> bool:
    return bool(STUDY_HEADER.fullmatch(key(split_header(header).stem)))


def _has_prime(spelling: str) -> bool:
    return bool(PRIME.search(spelling))


def read_as(table: FileTable, source: FileColumn, name: object, meaning: str) -> Choice:
    return Choice(meaning, {"map": {table.address(source): name}}, [source.letter])


def ignore_column(table: FileTable, source: FileColumn, meaning: str) -> Choice:
    return read_as(table, source, "-", meaning)


class Vocabulary:
    """Every column that a file may hold for a problem, under each of its spellings."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        ratios = [Column(ratio.name, ratio.meaning, aliases=ratio.aliases) for ratio in problem.ratios]
        self.outcomes = [problem.target.name, *(ratio.name for ratio in ratios)]
        self.columns = {c.name: c for c in (*problem.evidence, *ratios, problem.target, *problem.columns)}
        self._spellings: dict[str, list[tuple[str, str]]] = defaultdict(list)  # each with its column
        for column in (*problem.columns, problem.target, *ratios, *problem.evidence):
            for spelling in (column.name, *column.aliases):
                self._spellings[key(spelling)].append((spelling, column.name))
        self._spellings.pop("", None)

    def meanings(self, header: str) -> list[str]:
        """The columns that a header may stand for. A prime, then case, decides between spellings otherwise alike."""
        parts = split_header(header)
        return self._whole(parts.name) or self._spelled(parts.stem)

    def named_by(self, table: FileTable) -> set[str]:
        """Every column that one of a table's headers may stand for."""
        return {name for column in table.columns for name in self.meanings(column.text)}

    def has_remark(self, column: FileColumn) -> bool:
        """Whether a header was matched only by leaving out a bracket, which may change what it means."""
        return bool(column.header.remark) and not self._whole(column.header.name)

    def _whole(self, name: str) -> list[str]:
        """A header may give both words and a symbol, as in "Diameter D", if they agree."""
        if spelled := self._spelled(name):
            return spelled
        for gap in re.finditer(r"[\s(]+", name):
            left, right = self._spelled(name[: gap.start()]), self._spelled(name[gap.end() :])
            if agreed := [column for column in left if column in right]:
                return agreed
        return []

    def _spelled(self, name: str) -> list[str]:
        if found := self._spellings.get(key(name)):
            for likeness in (_has_prime, symbol):
                found = [pair for pair in found if likeness(pair[0]) == likeness(name)] or found
            return list(dict.fromkeys(column for _, column in found))
        without_measured = self._spellings.get(MEASURED.sub("", key(name)), ())
        return [column for _, column in without_measured if column in self.outcomes][:1]

    def named(self, name: str, option: str) -> str:
        """The column that an option's value names."""
        found = [name] if name in self.columns else self.meanings(name)
        if len(found) != 1:
            error = unknown(f"column of {self.problem.name}", name, [*self.columns, STUDY])
            raise InputError(error.message, option=option)
        return found[0]

    def total_among(self, meanings: Sequence[str]) -> tuple[str, list[str]] | None:
        """Where a header may be a total or one part of it, as t or t_ply: the total, and the counts that link them."""
        for estimate in self.problem.estimates:
            factors = list(arguments(estimate.formula))
            if estimate.exact and estimate.column in meanings and set(meanings) <= {estimate.column, *factors}:
                return estimate.column, [name for name in factors if name not in meanings]
        return None

    def missing(self, present: Iterable[str], with_target: bool = True) -> list[Column]:
        have = set(present)
        for estimate in self.problem.estimates:
            if estimate.exact and have.issuperset(estimate.required):
                have.add(estimate.column)
        wanted = list(self.problem.columns)
        if with_target and have.isdisjoint(self.outcomes):
            wanted.append(self.problem.target)
        return [column for column in wanted if column.required and column.name not in have]


def match_columns(
    table: FileTable,
    vocabulary: Vocabulary,
    stated: Mapping[str, FileColumn],
    taken: Sequence[FileColumn],
    ignored: set[str],
) -> tuple[dict[str, FileColumn], list[InputError]]:
    """The file's column for each of the problem's, and a question for each that has rivals.

    `stated` are the user's own, and `ignored` are not looked for.
    """
    senses = {}
    for column in table.columns:
        if column not in taken and column not in stated.values():
            own = [table.names[column]] if table.names[column] in vocabulary.columns else []
            meanings = list(dict.fromkeys(own + vocabulary.meanings(column.text)))
            if meanings := [name for name in meanings if name not in stated and name not in ignored]:
                senses[column] = meanings
    plain = {name for column, names in senses.items() if not vocabulary.has_remark(column) for name in names}
    # "t (per layer)" gives way to a plain "t".
    senses = {c: names for c, names in senses.items() if not (vocabulary.has_remark(c) and plain >= set(names))}

    claims: dict[str, list[FileColumn]] = defaultdict(list, {name: [column] for name, column in stated.items()})
    # Headers with one meaning go first, then those that are a column's own name: what they take, the rest cannot be.
    for column in sorted(senses, key=lambda c: (len(senses[c]), c.header.name not in senses[c])):
        free = [name for name in senses[column] if name not in claims] or senses[column][:1]
        name = free[0] if len(free) == 1 else _choose_meaning(table, vocabulary, column, free, claims)
        claims[name].append(column)
    rivals = {name: _rivals(vocabulary.columns[name], columns) for name, columns in claims.items()}
    questions = [_which(table, vocabulary.columns[name], found) for name, found in rivals.items() if len(found) > 1]
    return {name: columns[0] for name, columns in rivals.items()}, questions


def _choose_meaning(
    table: FileTable,
    vocabulary: Vocabulary,
    column: FileColumn,
    names: list[str],
    claims: Mapping[str, list[FileColumn]],
) -> str:
    """A total and its part, such as a thickness and that of one ply, can be confused only beside a count."""
    if found := vocabulary.total_among(names):
        total, count_names = found
        counts = [claims[name][0] for name in count_names if name in claims]
        if all(set(count.texts) <= {"1", None} for count in counts):
            return total
        is_our_wording = column.header.name == total and all(count.header.name in count_names for count in counts)
        if is_our_wording and not any(_is_per_item(column, count) for count in counts):
            return total
    choices = [read_as(table, column, name, f"If it is the {vocabulary.columns[name].meaning}") for name in names]
    raise InputError(f"In this table, {column.label} has more than one meaning.", *choices)


def _is_per_item(column: FileColumn, count: FileColumn) -> bool:
    """Items are of few sizes, so dividing totals by their counts leaves fewer distinct values, and not more."""
    pairs = {(roughly(value), roughly(n)) for value, n in zip(column.cells, count.cells, strict=True)}
    known = [(value, n) for value, n in pairs if value and n]
    return len({f"{value / n:.3g}" for value, n in known}) > len({f"{value:.3g}" for value, _ in known})


def _rivals(wanted: Column, columns: list[FileColumn]) -> list[FileColumn]:
    """Of the columns whose headers stand for one quantity, those between which only the user can choose."""
    columns = [column for column in columns if any(column.texts)] or columns[:1]
    columns = [c for c in columns if not c.header.unit or factor(c.header.unit, wanted.unit)] or columns
    exact = [column for column in columns if column.header.name == wanted.name]
    if len(exact) == 1 and all(c.header.name.lower() == wanted.name.lower() for c in columns):
        return exact
    are_alike = len({(column.header.unit, *column.texts) for column in columns}) == 1
    return columns[:1] if are_alike else columns


def _which(table: FileTable, wanted: Column, columns: Sequence[FileColumn]) -> InputError:
    labels = " or ".join(column.label for column in columns)
    choices = [read_as(table, column, wanted.name, f"If {wanted.name} is {column.label}") for column in columns]
    return InputError(f"{wanted.name} ({wanted.meaning}) could be {labels}.", *choices)
