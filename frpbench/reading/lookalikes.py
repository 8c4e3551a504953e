"""Unread columns whose header or size is like that of a column whose neglect would change the scores unseen.

Such a column is one that an assumption takes for granted, or one that would be estimated, such as a cover.
"""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import polars as pl

from frpbench.core.arrays import Array, arguments
from frpbench.core.problem import Column
from frpbench.data.faults import to_arrays
from frpbench.data.specimens import Specimens, unchecked
from frpbench.errors import InputError, Note, warning
from frpbench.reading.headers import key
from frpbench.reading.known_names import KnownNames
from frpbench.reading.labels import labels_by_key
from frpbench.reading.matching import Vocabulary, ignore_column
from frpbench.reading.plan import Plan, SelectedRows
from frpbench.reading.suggestions import NEAR, Candidate, choice_of, singular_words, suggestions
from frpbench.reading.table import FileColumn, FileTable
from frpbench.reading.units import factor
from frpbench.reading.values import read_values

MIN_TESTS = 8  # with fewer, the errors say nothing of a column
MUCH_LESS = 0.95


def ask_of_lookalikes(plan: Plan) -> InputError | None:
    ways = [*named_like_estimates(plan), *([candidate] for candidate in _holding_words(plan))]
    return question(plan.table, ways) if ways else None


def _holding_words(plan: Plan) -> Iterator[Candidate]:
    """Each unread column whose header holds every word of a spelling, as "Layer count" holds "layers"."""
    neutral = dict(taken_for_granted(plan.vocabulary, plan.sources))
    wanted = [plan.vocabulary.columns[name] for name in neutral if name not in plan.sources]
    for source in plan.unread:
        for column in wanted:
            if _reads_like(source, column) and _could_hold(source, column, neutral[column.name]):
                yield Candidate(source, column, spelling=NEAR, distance=0)
                break


def taken_for_granted(vocabulary: Vocabulary, sources: Mapping[str, FileColumn]) -> Iterator[tuple[str, float]]:
    """Each column that is taken for granted when absent, with the number at which it changes nothing."""
    problem = vocabulary.problem
    for column in problem.evidence:
        yield column.name, 0
    for estimate in problem.estimates:
        if not estimate.exact:
            yield estimate.column, 0
        elif total := sources.get(estimate.column):
            # A header that may mean a total or its part was read as the total only for want of a count.
            factors, meanings = set(arguments(estimate.formula)), set(vocabulary.meanings(total.text))
            if factors & meanings:
                yield from ((name, 1) for name in sorted(factors - meanings) if name in vocabulary.columns)


def _reads_like(source: FileColumn, column: Column) -> bool:
    header = singular_words(source.header.name)
    spellings = map(singular_words, (column.name, *column.aliases))
    return any(spelling <= header for spelling in spellings if any(len(word) > 2 for word in spelling))


def _could_hold(source: FileColumn, column: Column, neutral: float) -> bool:
    if column.categories is not None:
        labels = labels_by_key(column.categories)
        return any(key(text) in labels for text in source.texts if text)
    if source.header.unit and factor(source.header.unit, column.unit) is None:
        return False
    return source.is_numeric and any(number != neutral for number in source.numbers)


def question(table: FileTable, ways: Sequence[Sequence[Candidate]]) -> InputError:
    """Each way is one or more columns of the file, taken together."""
    candidates = [candidate for way in ways for candidate in way]
    sources = list(dict.fromkeys(candidate.source for candidate in candidates))
    lines = ["Ignoring these columns could make the results wrong:"]
    for source in sources:
        meanings = dict.fromkeys(own.meaning for own in candidates if own.source is source)
        lines.append(f"  {source.label} may be {' or '.join(meanings)}.")
    choices = {str(choice.options): choice for choice in (choice_of(table, *way) for way in ways)}
    ignoring = [ignore_column(table, source, f"If column {source.letter} is something else") for source in sources]
    return InputError("\n".join(lines), *choices.values(), *ignoring)


def named_like_estimates(plan: Plan) -> list[list[Candidate]]:
    """The ways to read the columns whose headers are near: c_d may be a cover, or its ratio."""
    ways = _ways(plan)
    near = {own.source for way in ways if all(own.spelling >= NEAR for own in way) for own in way}
    return [way for way in ways if all(own.source in near for own in way)]


def sized_like_estimates(specimens: Specimens, kept: SelectedRows, known_names: KnownNames) -> list[Note]:
    """Columns that have only the right unit and size. Those that change the answer are refused, the rest named."""
    table = kept.plan.table
    stated = [way[0] for way in _ways(kept.plan) if len(way) == 1 and way[0].has_unit]
    candidates = [own for own in stated if not known_names.is_input(own.source)]
    if telling := [[own] for own in candidates if _changes_answer(specimens, kept, own)]:
        raise question(table, telling)
    choices = [choice_of(table, own) for own in candidates]
    return [warning("Some unread columns have the unit and size of what is estimated.", *choices)] if choices else []


def _ways(plan: Plan) -> list[list[Candidate]]:
    problem = plan.problem
    required = {column.name for column in problem.columns if column.required}
    estimated = list(dict.fromkeys(estimate.column for estimate in problem.estimates if not estimate.exact))
    known = set(plan.supplied)
    for estimate in problem.estimates:
        further = set(estimate.required) - required
        # One that follows from another estimate is asked about as that one.
        if estimate.exact and further and further <= {*known, *estimated}:
            known.add(estimate.column)
    spare = [source for source in plan.unread if any(source.numbers)]
    wanted = [plan.vocabulary.columns[name] for name in estimated if name not in known]
    return [way for column in wanted for way in suggestions(problem, column, plan.supplied, spare)]


def _changes_answer(specimens: Specimens, kept: SelectedRows, candidate: Candidate) -> bool:
    """Whether one of the problem's base equations then fits the tests better or, with few or none, predicts less."""
    problem, frame = specimens.problem, specimens.frame
    values = read_values(kept.plan.table, candidate.source, candidate.column, candidate.source.unit, None).series
    rows = frame.with_columns(pl.when(~pl.Series(cells)).then(name) for name, cells in specimens.estimated.items())
    changed, _ = unchecked(problem, rows.with_columns(values.gather(list(kept.positions))))
    columns = to_arrays(changed.select(list(problem.quantities)))
    measured = specimens.target if problem.target.name in frame.columns else None
    return any(_matters(own.predict(specimens.columns), own.predict(columns), measured) for own in problem.priors)


def _matters(before: Array, after: Array, measured: Array | None) -> bool:
    both = (before > 0) & (after > 0)
    if measured is None or both.sum() < MIN_TESTS:
        return bool((after < MUCH_LESS * before)[both].any())
    scatter_before, scatter_after = (np.log(measured[both] / own[both]).std() for own in (before, after))
    return bool(scatter_after < MUCH_LESS * scatter_before)
