"""Tests that break what their problem takes for granted, and the ways on."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import chain

import polars as pl

from frpbench.core.arrays import Array
from frpbench.core.problem import Assumption, Column, Problem
from frpbench.data.sql import narrowed, sql_label, sql_name
from frpbench.errors import Choice, InputError, first_few

MAX_SHOWN = 8
MAX_LABEL_SHOWN = 40


def _evidence(problem: Problem) -> Iterator[tuple[Assumption, Column, str, pl.Expr]]:
    """Each assumption with a column, the SQL that must hold of it, and the rows that the SQL judges.

    A problem also assumes that a category holds only the labels that it declares. So no unknown label can pass,
    even a condition that names only what is forbidden.
    """
    labels: dict[str, dict[str, None]] = {}
    columns = {}
    for column in problem.evidence:
        if column.categories:
            labels.setdefault(column.name, {}).update(dict.fromkeys(column.categories))
            columns[column.name] = column
    for assumption in problem.assumptions:
        for column, holds in assumption.evidence:
            judged = pl.col(column.name).is_in(list(labels[column.name])) if column.categories else pl.lit(True)
            yield assumption, column, holds, judged
    for name, known in labels.items():
        holds = f"{sql_name(name)} IN ({', '.join(map(sql_label, known))})"
        yield Assumption(f"{name} has a known label: {', '.join(known)}."), columns[name], holds, pl.lit(True)


def _broken(problem: Problem, rows: pl.DataFrame) -> Iterator[tuple[Assumption, Column, str, Array]]:
    for assumption, column, holds, judged in _evidence(problem):
        if column.name in rows.columns:
            breaking = rows.select(judged & ~pl.sql_expr(holds)).to_series().fill_null(False).to_numpy()
            if breaking.any():
                yield assumption, column, holds, breaking


def breaches(problem: Problem, rows: pl.DataFrame) -> dict[str, Array]:
    """Each condition of the assumptions that is broken, with the rows that break it."""
    return {holds: breaking for _, _, holds, breaking in _broken(problem, rows)}


def broken_assumptions(problem: Problem, found: Mapping[str, Array]) -> Iterator[tuple[Assumption, Column, Array]]:
    """What `breaches` found: each assumption, with a column that shows it to be broken and the rows."""
    for assumption, column, holds, _ in _evidence(problem):
        if holds in found:
            yield assumption, column, found[holds]


def refuse_broken_assumptions(
    problem: Problem,
    rows: pl.DataFrame,
    where: str | None,
    installed: Collection[str],
    row_numbers: Sequence[int] = (),
    if_misread: Mapping[str, Sequence[Choice]] | None = None,
) -> None:
    """Rows from a file are named by their `row_numbers`, and each of its columns may have been misread."""
    noun, places = ("rows", pl.Series(row_numbers)) if row_numbers else ("specimens", rows["specimen"])
    lines, conditions, broken, misread = [], [], [], {}
    for assumption, column, holds, breaking in _broken(problem, rows):
        shown = f"{noun} {first_few(places.filter(breaking).to_list(), MAX_SHOWN)}"
        if column.categories:
            labels = rows[column.name].filter(breaking).unique(maintain_order=True)
            shown += f", with {first_few([repr(label[:MAX_LABEL_SHOWN]) for label in labels], MAX_SHOWN)}"
        lines.append(
            f"{problem.name} assumes: {assumption.text} By the {column.meaning}, {breaking.sum()} of "
            f"{rows.height} tests break this ({shown})."
        )
        conditions.append(f"{sql_name(column.name)} IS NULL OR {holds}" if rows[column.name].has_nulls() else holds)
        broken.append(assumption)
        if if_misread and column.name in if_misread:
            misread[column.name] = if_misread[column.name]
    if not lines:
        return
    choices = [*other_problems(broken, installed), *chain(*misread.values())]
    if rows.filter(*map(pl.sql_expr, conditions)).height:
        choices.insert(0, Choice("To leave those tests out", narrowed(where, *conditions)))
    choices.sort(key=lambda choice: "label" not in choice.options)  # a test that is only spelt otherwise should stay
    raise InputError("\n".join(lines), *choices)


def other_problems(assumptions: Sequence[Assumption], installed: Collection[str]) -> list[Choice]:
    """The problems that cover what these assumptions rule out."""
    texts = {assumption.instead: assumption.text for assumption in assumptions if assumption.instead in installed}
    return [Choice(f'For tests that break "{text.rstrip(".")}"', {"problem": name}) for name, text in texts.items()]
