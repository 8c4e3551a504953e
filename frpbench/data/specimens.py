"""A dataset's tests once validated: the one form in which rows reach folds, models and scores."""

import hashlib
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from typing import Unpack

import numpy as np
import polars as pl

from frpbench.core.arrays import Array, call, complete_rows, is_missing, is_text, portable, take
from frpbench.core.card import Card
from frpbench.core.errata import ADDED_IN
from frpbench.core.keywords import CvKeywords
from frpbench.core.problem import Assumption, Column, Problem, Ratio
from frpbench.core.settings import SplitOptions
from frpbench.core.signatures import with_keywords
from frpbench.data.assumptions import broken_assumptions, refuse_broken_assumptions
from frpbench.data.design_matrix import Register, Splitter, design_matrix
from frpbench.data.faults import BadCell, BadCellsError, Fault, cell_lines, dtype_of, to_arrays
from frpbench.data.protocol import make_folds
from frpbench.data.read_report import ReadReport
from frpbench.data.repeats.records import Records
from frpbench.data.repeats.search import Repeat, find_repeats, joined_labels
from frpbench.errors import InputError
from frpbench.output.tables import to_figures
from frpbench.registry.dataset_rows import among


@dataclass(frozen=True, eq=False)
class Specimens:
    """`frame` holds `specimen`, `group`, every quantity of the problem (null where not given) and the target."""

    card: Card
    problem: Problem
    frame: pl.DataFrame
    has_studies: bool = True  # if not, a group is a set of rows with equal inputs
    estimated: Mapping[str, Array] = field(default_factory=dict)  # column -> which of its cells are estimates
    labels: Mapping[str, Array] = field(default_factory=dict)  # other text columns, such as a paper's split
    row_numbers: Sequence[int] = ()  # of each test in the user's file
    numbered_by_position: bool = False  # so a test's number changes when rows of its file are moved
    report: ReadReport = field(default_factory=ReadReport)
    breaches: Mapping[str, Array] = field(default_factory=dict)  # what assumptions.breaches found
    learnt: Ratio | None = None  # what learners learn, where it is not the target itself

    def __len__(self) -> int:
        return self.frame.height

    @property
    def name(self) -> str:
        return self.card.name

    @property
    def notes(self) -> tuple[str, ...]:
        """How the rows were read, for the user."""
        return self.report.worded()

    @cached_property
    def columns(self) -> dict[str, Array]:
        """Every quantity that a model may read. Never the target."""
        return to_arrays(pl.DataFrame([self.frame[name] for name in self.problem.quantities]))

    @cached_property
    def target(self) -> Array:
        return self.frame[self.problem.target.name].to_numpy()

    @cached_property
    def groups(self) -> Array:
        return np.array(self.frame["group"].to_list(), dtype=str)

    @cached_property
    def group_numbers(self) -> Array:
        """The groups as numbers from 0, in the order of their names. They are quicker to compare and to count."""
        return np.unique(self.groups, return_inverse=True)[1]

    @cached_property
    def X(self) -> pl.DataFrame:  # noqa: N802
        """The inputs, as numbers for scikit-learn."""
        return design_matrix(self)

    @property
    def y(self) -> Array:
        return self.target.copy()

    @with_keywords
    def cv(self, protocol: str | None = None, **options: Unpack[CvKeywords]) -> Splitter:
        """The folds of a run, for scikit-learn."""
        resolved = SplitOptions(protocol, **options).resolve_protocol(self.has_studies)
        register = Register.of(self)
        keeps_groups = resolved.name == "grouped" or not self.has_studies
        return Splitter(make_folds(self, resolved), register, register.keys(self.X), keeps_groups)

    @cached_property
    def ids(self) -> Array:
        return self.frame["specimen"].to_numpy()

    @cached_property
    def doubtful(self) -> Array:
        """Which tests the card names as doubtful."""
        return self.frame.select(among(self.card.doubtful)).to_series().to_numpy()

    @property
    def is_added(self) -> Array:
        """Which tests were added to those of the dataset's source file."""
        return np.asarray(self.labels.get(ADDED_IN, np.full(len(self), "")) != "")

    @cached_property
    def given(self) -> list[str]:
        """The columns that hold at least one measured value."""
        return [
            column.name
            for column in self.problem.columns
            if (~is_missing(self.columns[column.name]) & ~self.estimated.get(column.name, np.False_)).any()
        ]

    @cached_property
    def measured(self) -> dict[str, Array]:
        """The `given` columns, with each estimated cell missing."""
        columns = {}
        for name in self.given:
            missing = "" if is_text(self.columns[name]) else np.nan
            columns[name] = np.where(self.estimated.get(name, False), missing, self.columns[name])
        return columns

    @cached_property
    def repeats(self) -> list[Repeat]:
        """The pairs of rows that seem to be one test."""
        studies = self.groups if self.has_studies else np.zeros(len(self))
        return find_repeats(Records.of(self.measured, self.target, studies))

    @cached_property
    def group_blocks(self) -> Array:
        """Each row's group. Groups that share a test are joined."""
        return joined_labels(self.groups, self.repeats)

    @cached_property
    def test_blocks(self) -> Array:
        """A label for each row, which the copies of one test share."""
        return joined_labels(self.ids.astype(str), self.repeats)

    @property
    def learner_inputs(self) -> list[str]:
        return [name for name in self.problem.learner_inputs if name in self.given]

    def take(self, rows: Array) -> "Specimens":
        """The tests at which a mask is true."""
        estimated = take(self.estimated, rows)
        return replace(
            self,
            frame=self.frame.filter(rows),
            estimated={name: cells for name, cells in estimated.items() if cells.any()},
            labels=take(self.labels, rows),
            row_numbers=list(compress(self.row_numbers, rows)),
            breaches=take(self.breaches, rows),
        )

    def broken_assumptions(self) -> Iterator[tuple[Assumption, Column, Array]]:
        """Each with a column that shows it, and the rows in which it does. Only specimens to predict have any."""
        return broken_assumptions(self.problem, self.breaches)

    def estimates_behind(self, names: Iterable[str]) -> list[str]:
        return [name for name in self.problem.measured_behind(names) if name in self.estimated]

    @cached_property
    def reference_errors(self) -> Array:
        """The logarithm of measured over the reference equation's prediction; NaN where it gives none."""
        if self.problem.reference is None:
            return np.full(len(self), np.nan)
        predicted = self.problem.reference.predict(self.columns)
        return np.asarray(np.log(self.target / np.where(predicted > 0, predicted, np.nan)))

    @cached_property
    def digest(self) -> str:
        """Identifies the tests on any platform: single precision hides a last-bit difference in a unit conversion."""
        digest = hashlib.sha256(self.ids.astype("<i8").tobytes())
        measured = {name: self.columns[name] for name in sorted(self.given)}
        for name, values in {"group": self.groups, **measured, self.problem.target.name: self.target}.items():
            digest.update(name.encode())
            if is_text(values):
                digest.update("\0".join(values).encode())
            else:
                digest.update(portable(values).tobytes())
        return digest.hexdigest()


def tidy(value: float) -> float:
    """A product without the error in its last bits, so that 1.74 * 0.01 is the 0.0174 that one would type."""
    return to_figures(value, 14)


def build(
    card: Card, problem: Problem, rows: pl.DataFrame, *, with_target: bool = True, installed: Collection[str] = ()
) -> Specimens:
    """Validate rows that are in the problem's names and units, then add estimates and derived quantities.

    Rows that break an assumption are pointed to the problem that fits them, if it is among the `installed`.
    """
    rows = numbered(card.name, rows)
    refuse_broken_assumptions(problem, rows, card.read.where, installed)
    frame, faults = checked(problem, rows, with_target)
    if faults:
        cells = [BadCell(rows["specimen"][fault.row], "", fault.column, fault.value, fault.rule) for fault in faults]
        raise BadCellsError.listing(card.name, cells, cell_lines(cells, noun="specimen"))
    return from_checked(card, problem, rows, frame)


def numbered(name: str, rows: pl.DataFrame) -> pl.DataFrame:
    """The rows, each with a `specimen` number of its own."""
    if rows.is_empty():
        raise InputError(f"{name} holds no tests.")
    if "specimen" not in rows.columns:
        rows = rows.with_row_index("specimen", offset=1)
    ids = rows["specimen"].cast(pl.Int64)
    if ids.has_nulls() or ids.n_unique() < len(ids):
        raise InputError(f"{name}: each row needs a specimen number of its own.")
    return rows.with_columns(ids)


def checked(problem: Problem, rows: pl.DataFrame, with_target: bool) -> tuple[pl.DataFrame, list[Fault]]:
    """The problem's columns, with those that follow exactly from others, and the cells that break its schema."""
    from frpbench.data.schema import find_faults  # Pandera is slow to import, and `list` and `show` need none of it

    frame, _ = _fill(problem, _problem_columns(problem, rows, with_target), exact=True)
    return frame, find_faults(problem, frame, with_target)


def from_checked(card: Card, problem: Problem, rows: pl.DataFrame, frame: pl.DataFrame) -> Specimens:
    """`frame` is what `checked` gave for the numbered `rows`, and has no fault."""
    ids = rows["specimen"]
    frame = _in_order(problem, frame)
    has_studies = "study" in rows.columns and rows["study"].count() > 0
    if has_studies and rows["study"].has_nulls():
        raise InputError(f"{card.name}: specimen {ids.filter(rows['study'].is_null())[0]} names no study.")
    groups = rows["study"].cast(pl.String) if has_studies else equal_input_groups(problem, frame, ids)
    frame, estimated = complete(problem, frame)
    frame = pl.DataFrame([ids, groups.alias("group"), *frame])
    spare = [column for column in rows if column.dtype == pl.String and column.name not in {*frame.columns, "study"}]
    return Specimens(card, problem, frame, has_studies, estimated, labels=to_arrays(pl.DataFrame(spare)))


def complete(problem: Problem, frame: pl.DataFrame) -> tuple[pl.DataFrame, dict[str, Array]]:
    """The problem's columns with estimates and derived quantities added, and which cells are estimates."""
    frame, estimated = _fill(problem, frame, exact=False)
    for quantity in problem.derived:
        frame = frame.with_columns(evaluate(quantity.name, quantity.formula, frame))
    return frame, estimated


def unchecked(problem: Problem, rows: pl.DataFrame) -> tuple[pl.DataFrame, dict[str, Array]]:
    """Rows not yet validated, with every quantity and ratio of the problem, and which cells are estimates."""
    target = problem.target.name
    has_target = target in _with_target(problem, rows)
    frame, _ = _fill(problem, _problem_columns(problem, rows, has_target), exact=True)
    frame, estimated = complete(problem, _in_order(problem, frame))
    if has_target:
        frame = frame.with_columns((frame[target] / frame[ratio.divisor]).alias(ratio.name) for ratio in problem.ratios)
    return rows.with_columns(*frame), estimated


def _in_order(problem: Problem, frame: pl.DataFrame) -> pl.DataFrame:
    """Of two interchangeable columns, such as a rectangle's sides, the first holds the smaller value."""
    for first, second in problem.interchangeable:
        swap = pl.when(pl.col(first) > pl.col(second))
        smaller = swap.then(second).otherwise(first)
        larger = swap.then(first).otherwise(second)
        frame = frame.with_columns(smaller.alias(first), larger.alias(second))
    return frame


def _tidied(values: pl.Series) -> pl.Series:
    return pl.Series(values.name, [None if value is None else tidy(value) for value in values], dtype=pl.Float64)


def _with_target(problem: Problem, rows: pl.DataFrame) -> pl.DataFrame:
    """A ratio may stand in for the target."""
    target = problem.target.name
    for ratio in problem.ratios:
        if target not in rows.columns and {ratio.name, ratio.divisor} <= set(rows.columns):
            rows = rows.with_columns(_tidied(rows[ratio.name] * rows[ratio.divisor]).alias(target))
    return rows


def _problem_columns(problem: Problem, rows: pl.DataFrame, with_target: bool) -> pl.DataFrame:
    rows = _with_target(problem, rows)
    wanted = [*problem.columns, problem.target] if with_target else problem.columns
    fillable = {estimate.column for estimate in problem.estimates if estimate.exact}
    if absent := [c for c in wanted if with_target and c.required and c.name not in {*rows.columns, *fillable}]:
        raise InputError(f"{problem.name} needs {', '.join(f'{c.name} ({c.meaning})' for c in absent)}.")
    blank = pl.repeat(None, len(rows), eager=True)
    return pl.DataFrame([rows.get_column(c.name, default=blank).cast(dtype_of(c)).alias(c.name) for c in wanted])


def evaluate(name: str, formula: Callable[..., Array], frame: pl.DataFrame) -> pl.Series:
    """A formula's values: null where it lacks a column or is undefined."""
    columns = to_arrays(frame)
    has_inputs = complete_rows(formula, columns)
    is_label = frame.schema.get(name) == pl.String
    values = np.full(len(frame), None if is_label else np.nan)
    if has_inputs.any():
        values[has_inputs] = call(formula, take(columns, has_inputs))
    if is_label:
        return pl.Series(name, values.tolist(), dtype=pl.String)
    return pl.Series(name, np.where(np.isfinite(values), values, np.nan), nan_to_null=True)


def _fill(problem: Problem, frame: pl.DataFrame, exact: bool) -> tuple[pl.DataFrame, dict[str, Array]]:
    filled: dict[str, Array] = {}
    for estimate in problem.estimates:
        if estimate.exact == exact and frame[estimate.column].null_count():
            before = frame[estimate.column]
            values = evaluate(estimate.column, estimate.formula, frame)
            after = before.fill_null(_tidied(values) if exact and values.dtype.is_numeric() else values)
            cells = (before.is_null() & after.is_not_null()).to_numpy()
            if cells.any():
                filled[estimate.column] = cells | filled.get(estimate.column, np.False_)
            frame = frame.with_columns(after)
    return frame, filled


def equal_input_groups(problem: Problem, frame: pl.DataFrame, ids: pl.Series) -> pl.Series:
    first: dict[tuple[object, ...], int] = {}
    inputs = zip(*(frame[name] for name in problem.learner_inputs), strict=True)
    return pl.Series([str(first.setdefault(row, specimen)) for row, specimen in zip(inputs, ids, strict=True)])
