"""Unread columns that matter, known by their cells under any header.

Such a column looks like a presence (stirrups or none) or a count (of plies), and the reference equation's error
follows it.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from frpbench.core.arrays import Array
from frpbench.data.assumptions import other_problems
from frpbench.data.specimens import Specimens
from frpbench.data.sql import narrowed, sql_label, sql_name
from frpbench.errors import Choice, InputError
from frpbench.reading.evidence import effect_of_count, effect_of_presence
from frpbench.reading.inputs import describes_test
from frpbench.reading.labels import folded
from frpbench.reading.lookalikes import taken_for_granted
from frpbench.reading.matching import read_as
from frpbench.reading.plan import Plan, SelectedRows
from frpbench.reading.table import FileColumn

MAX_COUNT = 20
MAX_LABELS = 4
EXPORTED = re.compile(r"fold_\d+|part")


@dataclass(frozen=True)
class Link:
    """A column that the error follows."""

    source: FileColumn
    factor: float
    words: str  # where measured over predicted is `factor` times as large
    sides: Mapping[str, str] = field(default_factory=dict)  # of a presence: each in words, and as a condition


def refuse_informative_columns(specimens: Specimens, kept: SelectedRows, installed: Collection[str]) -> None:
    plan = kept.plan
    excluded = plan.table.matching_any(plan.reading.exclude)
    unread = [column for column in plan.unread if column not in excluded and not _is_harmless(column)]
    reference = specimens.problem.reference
    if not unread or reference is None:
        return
    errors = specimens.reference_errors
    studies = specimens.groups if specimens.has_studies else None
    links = []
    for source in unread:
        values = plan.read_other(source).series.gather(list(kept.positions))
        search = _of_labels if values.dtype == pl.String else _of_numbers
        if link := search(source, values, errors, studies):
            links.append(link)
    if not links:
        return
    lines = [f"Ignoring these columns could make the results wrong, as the error of {reference.name} follows them:"]
    for link in links:
        lines.append(
            f"  {link.source.label}: measured over predicted is {link.factor:.2f} times as large {link.words}."
        )
    raise InputError("\n".join(lines), *_choices(plan, links, installed))


def _is_harmless(source: FileColumn) -> bool:
    """A fold from `export`, or a result such as a deflection, which only some studies report."""
    return bool(EXPORTED.fullmatch(source.text)) or (source.is_numeric and describes_test(source))


def _of_numbers(source: FileColumn, values: pl.Series, errors: Array, studies: Array | None) -> Link | None:
    name, present = sql_name(values.name), values.fill_null(0).to_numpy() != 0
    if factor := effect_of_presence(errors, present, studies, is_plain=True):
        absent = f"{name} IS NULL OR {name} = 0" if values.has_nulls() else f"{name} = 0"
        words = f"in the {present.sum()} tests where it is neither zero nor empty"
        return Link(source, factor, words, {"zero or empty": absent})
    is_count = np.isin(values.drop_nulls(), np.arange(1, MAX_COUNT + 1)).all()
    if is_count and (factor := effect_of_count(errors, values.to_numpy(), studies)):
        return Link(source, factor, "where it is doubled, as with a count of plies")
    return None


def _of_labels(source: FileColumn, labels: pl.Series, errors: Array, studies: Array | None) -> Link | None:
    """Which label means "none" is not known, so each is set against the rest."""
    name, spellings = sql_name(labels.name), defaultdict(list)
    for label in labels.drop_nulls().unique(maintain_order=True):
        spellings[folded(label)].append(label)
    if len(spellings) + labels.has_nulls() > MAX_LABELS:
        return None
    sides = {f'"{alike[0]}"': f"{name} = {sql_label(alike[0])}" for alike in spellings.values()}
    rows = [labels.is_in(alike).fill_null(False) for alike in spellings.values()]
    if labels.has_nulls():
        sides["empty"] = f"{name} IS NULL"
        rows.append(labels.is_null())
    for side, has_label in zip(sides, rows, strict=True):
        is_plain = len(sides) == 2 or side in ("empty", '"0"')
        if factor := effect_of_presence(errors, has_label.to_numpy(), studies, is_plain):
            return Link(source, factor, f"in the {has_label.sum()} tests where it is {side}", sides)
    return None


def _choices(plan: Plan, links: Sequence[Link], installed: Collection[str]) -> Iterator[Choice]:
    table, problem = plan.table, plan.problem
    counts = [name for name, neutral in taken_for_granted(plan.vocabulary, plan.sources) if neutral == 1]
    for source in (link.source for link in links if not link.sides):
        for name in counts:
            meaning = plan.vocabulary.columns[name].meaning
            yield read_as(table, source, name, f"If column {source.letter} is the {meaning}")
    if presence := next((link for link in links if link.sides), None):
        for side, condition in presence.sides.items():
            meaning = f"If {problem.name} covers only the tests where column {presence.source.letter} is {side}"
            yield Choice(meaning, narrowed(plan.reading.where, condition), [presence.source.letter])
        yield from other_problems(problem.assumptions, installed)
    yield read_as(table, links[0].source, ..., f"If it is another of the columns of {problem.name}")
    yield Choice("If none of this applies", {"map": {table.address(link.source): "-" for link in links}})
