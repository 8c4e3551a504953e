"""Unread columns that could supply what would otherwise be estimated, such as a cover that is taken to be ample."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from frpbench.core.arrays import Array
from frpbench.data.faults import to_arrays
from frpbench.data.specimens import Specimens, unchecked
from frpbench.errors import InputError, Note, warning
from frpbench.reading.evidence import MIN_TESTS
from frpbench.reading.known_names import KnownNames
from frpbench.reading.matching import ignore_column
from frpbench.reading.plan import Plan, SelectedRows
from frpbench.reading.suggestions import NEAR, Candidate, choice_of, suggestions
from frpbench.reading.table import FileTable
from frpbench.reading.values import read_values

MUCH_LESS = 0.95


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


def spelt_like_estimates(plan: Plan) -> list[list[Candidate]]:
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
