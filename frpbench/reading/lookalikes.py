"""Headers that are not recognised, but read like a column whose neglect would change the scores unseen."""

from collections.abc import Iterator, Mapping

from frpbench.core.arrays import arguments
from frpbench.core.problem import Column
from frpbench.errors import InputError
from frpbench.reading.estimates import question, spelt_like_estimates
from frpbench.reading.headers import key
from frpbench.reading.labels import labels_by_key
from frpbench.reading.matching import Vocabulary
from frpbench.reading.plan import Plan
from frpbench.reading.suggestions import NEAR, Candidate, singular_words
from frpbench.reading.table import FileColumn
from frpbench.reading.units import factor


def ask_of_lookalikes(plan: Plan) -> InputError | None:
    ways = [*spelt_like_estimates(plan), *([candidate] for candidate in _holding_words(plan))]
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
    for assumption in problem.assumptions:
        for column, _ in assumption.evidence:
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
