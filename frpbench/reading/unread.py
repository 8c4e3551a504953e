"""Unread columns that matter, known by their cells under any header.

Such a column looks like a yes/no column (stirrups or none) or a count (of plies), and the reference equation's error
follows it by more than luck, given that the tests of one study err alike.
"""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import NormalDist

import numpy as np
import polars as pl

from frpbench.core.arrays import Array
from frpbench.data.assumptions import other_problems
from frpbench.data.specimens import Specimens
from frpbench.data.sql import narrowed, sql_label, sql_name
from frpbench.errors import Choice, InputError
from frpbench.reading.inputs import describes_test
from frpbench.reading.labels import folded
from frpbench.reading.lookalikes import MIN_TESTS, taken_for_granted
from frpbench.reading.matching import read_as
from frpbench.reading.plan import Plan, SelectedRows
from frpbench.reading.table import FileColumn

MAX_COUNT = 20
MAX_LABELS = 4
EXPORTED = re.compile(r"fold_\d+|part")
MIN_EACH_SIDE = 2
CHANCE = 0.001  # of so close a link with a column that means nothing
MIN_FACTOR = 1.1  # a smaller effect is not worth a question
LARGE_FACTOR = 1.6  # a yes/no column with this effect is asked about even if it could be the studies that differ


@dataclass(frozen=True)
class Link:
    """A column that the error follows."""

    source: FileColumn
    factor: float
    words: str  # where measured over predicted is `factor` times as large
    sides: Mapping[str, str] = field(default_factory=dict)  # of a yes/no column: each in words, and as a condition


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
    if factor := effect_of_yes_no(errors, present, studies, is_plain=True):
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
        if factor := effect_of_yes_no(errors, has_label.to_numpy(), studies, is_plain):
            return Link(source, factor, f"in the {has_label.sum()} tests where it is {side}", sides)
    return None


def _choices(plan: Plan, links: Sequence[Link], installed: Collection[str]) -> Iterator[Choice]:
    table, problem = plan.table, plan.problem
    counts = [name for name, neutral in taken_for_granted(plan.vocabulary, plan.sources) if neutral == 1]
    for source in (link.source for link in links if not link.sides):
        for name in counts:
            meaning = plan.vocabulary.columns[name].meaning
            yield read_as(table, source, name, f"If column {source.letter} is the {meaning}")
    if yes_no := next((link for link in links if link.sides), None):
        for side, condition in yes_no.sides.items():
            meaning = f"If {problem.name} covers only the tests where column {yes_no.source.letter} is {side}"
            yield Choice(meaning, narrowed(plan.reading.where, condition), [yes_no.source.letter])
        yield from other_problems(problem.assumptions, installed)
    yield read_as(table, links[0].source, ..., f"If it is another of the columns of {problem.name}")
    yield Choice("If none of this applies", {"map": {table.address(link.source): "-" for link in links}})


def effect_of_yes_no(errors: Array, present: Array, studies: Array | None, is_plain: bool) -> float | None:
    """The factor by which it changes measured over predicted; None if that is small, or may be luck.

    `errors` are logarithms. It `is_plain` unless it is one of several labels, any of which might mean "none".
    """
    errors, values, studies = _known(errors, present.astype(float), studies)
    effect = _slope(errors, values)
    if abs(effect) < math.log(MIN_FACTOR):
        return None
    scores = _normal_scores(errors)
    chance = _chance(*_allowing_for_studies(scores, values, studies))
    if is_plain and abs(effect) > math.log(LARGE_FACTOR):
        chance = min(chance, _chance(scores, values, np.ones(len(values))))
    return math.exp(effect) if chance < CHANCE else None


def effect_of_count(errors: Array, counts: Array, studies: Array | None) -> float | None:
    """Likewise, for a count that is doubled. More plies make no member weaker."""
    errors, values, studies = _known(errors, np.log2(counts), studies)
    effect = _slope(errors, values)
    if effect < math.log(MIN_FACTOR):
        return None
    # Neighbours with one number may be a batch of near copies, so they count as one test.
    _, first, run, sizes = np.unique(_runs(values, studies), return_index=True, return_inverse=True, return_counts=True)
    scores = _normal_scores(np.bincount(run, errors) / sizes)
    chance = _chance(*_allowing_for_studies(scores, values[first], studies[first]))
    return math.exp(effect) if chance / 2 < CHANCE else None


def _known(errors: Array, values: Array, studies: Array | None) -> tuple[Array, Array, Array]:
    if studies is None:  # a run of equal values may still be one study
        studies = _runs(values)
    is_known = ~np.isnan(errors + values)
    return errors[is_known], values[is_known], studies[is_known]


def _runs(*columns: Array) -> Array:
    """Numbers each stretch of rows in which no column changes."""
    changes = np.any([column[1:] != column[:-1] for column in columns], axis=0)
    return np.concatenate([[0], np.cumsum(changes)])


def _slope(errors: Array, values: Array) -> float:
    """0 where the tests are too few to tell."""
    if len(errors) < MIN_TESTS:
        return 0.0
    commonest = np.unique(values, return_counts=True)[1].max()
    return float(np.polyfit(values, errors, 1)[0]) if len(values) - commonest >= MIN_EACH_SIDE else 0.0


def _normal_scores(errors: Array) -> Array:
    """In the errors' order, so that a few outliers cannot make a link."""
    _, level, counts = np.unique(errors.round(9), return_inverse=True, return_counts=True)
    shares = (np.cumsum(counts) - counts / 2) / len(errors)
    return np.array([NormalDist().inv_cdf(share) for share in shares])[level]


def _allowing_for_studies(errors: Array, values: Array, studies: Array) -> tuple[Array, Array, Array]:
    """The errors, the values and a constant, less as much of each study's mean as makes the errors independent.

    This is least squares with a random effect for each study.
    """
    _, study, sizes = np.unique(studies, return_inverse=True, return_counts=True)
    ones = np.ones(len(errors))
    if len(sizes) == len(errors):
        return errors, values, ones

    def means(column: Array) -> Array:
        return np.asarray(np.bincount(study, column) / sizes)

    within = np.sum((errors - means(errors)[study]) ** 2) / (len(errors) - len(sizes)) + 1e-9
    between = max(means(errors).var() - within * np.mean(1 / sizes), 0)
    share = (1 - np.sqrt(within / (within + sizes * between)))[study]
    return errors - share * means(errors)[study], values - share * means(values)[study], ones - share


def _chance(errors: Array, values: Array, constant: Array) -> float:
    """Of so steep a slope, either way, by Student's test."""
    from scipy.special import stdtr

    freedom = len(errors) - 2
    if freedom < 1:
        return 1.0
    errors, values = (column - constant * (constant @ column) / (constant @ constant) for column in (errors, values))
    explained = (errors @ values) ** 2 / ((errors @ errors) * (values @ values) + 1e-30)
    t = math.sqrt(freedom * explained / max(1 - explained, 1e-12))
    return float(2 * stdtr(freedom, -t))
