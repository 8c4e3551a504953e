"""A problem's Pandera schema, and the faults that it finds in a frame."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import pandera.polars as pandera
import polars as pl
from pandera.config import ValidationDepth, config_context, get_config_global, set_config
from pandera.errors import SchemaErrors

from frpbench.core.arrays import arguments
from frpbench.core.condition import Rule
from frpbench.core.problem import Column, Problem
from frpbench.data.faults import Fault, bounds_text, dtype_of, to_arrays
from frpbench.registry.discovery import catalogue_with


def schema(problem: str | Problem, *, with_target: bool = True, plugins: Iterable[Any] = ()) -> pandera.DataFrameSchema:
    """The Pandera schema of a polars frame of tests, in the problem's column names and units.

    Optional columns may be absent, and other columns are ignored. Without the target, it is the schema of members
    to predict, which may lack any input.
    """
    if isinstance(problem, str):
        problem = catalogue_with(plugins).problem(problem)
    columns = [*problem.columns, problem.target] if with_target else problem.columns
    return pandera.DataFrameSchema(
        {column.name: _column_schema(column, column.required and with_target) for column in columns},
        checks=[_rule_check(rule, columns) for rule in problem.rules],
        name=problem.name,
        title=problem.title,
    )


def _column_schema(column: Column, is_required: bool) -> pandera.Column:
    return pandera.Column(
        dtype_of(column),
        _value_checks(column),
        nullable=not is_required,
        required=is_required,
        coerce=True,  # whole numbers, as in b = 200
        title=column.label,
        description=column.meaning,
    )


def _value_checks(column: Column) -> list[pandera.Check]:
    if column.categories is not None:
        return [pandera.Check.isin(list(column.categories)) if column.categories else pandera.Check.ne("")]
    include_min = column.low_allowed and math.isfinite(column.low)
    include_max = math.isfinite(column.high)
    return [pandera.Check.in_range(column.low, column.high, include_min=include_min, include_max=include_max)]


def _rule_check(rule: Rule, columns: Sequence[Column]) -> pandera.Check:
    """A rule across columns is a function of the plugin's, so no built-in check can stand for it."""

    def holds(data: pandera.PolarsData) -> pl.LazyFrame:
        frame = data.lazyframe.collect()
        read = [column for column in columns if column.name in arguments(rule.holds)] or columns
        blank = pl.repeat(None, len(frame), eager=True)
        cells = [frame.get_column(own.name, default=blank).cast(dtype_of(own)).alias(own.name) for own in read]
        return pl.LazyFrame({"holds": rule.met(to_arrays(pl.DataFrame(cells)))})

    return pandera.Check(holds, name=rule.text, error=rule.text)


@contextmanager
def _every_check() -> Iterator[None]:
    """The environment, or the user's own use of Pandera, may have switched checks off or chosen another backend."""
    users_choice = get_config_global().use_narwhals_backend
    set_config(use_narwhals_backend=False)
    try:
        with config_context(validation_enabled=True, validation_depth=ValidationDepth.SCHEMA_AND_DATA):
            yield
    finally:
        set_config(use_narwhals_backend=users_choice)


def find_faults(problem: Problem, frame: pl.DataFrame, with_target: bool) -> list[Fault]:
    """Every cell that breaks the schema, in row order."""
    try:
        with _every_check():
            schema(problem, with_target=with_target).validate(frame, lazy=True)
    except SchemaErrors as errors:
        cases = errors.failure_cases
    else:
        return []
    first_argument = {rule.text: next(iter(arguments(rule.holds))) for rule in problem.rules}
    columns = {column.name: column for column in (*problem.columns, problem.target)}
    faults: dict[tuple[int, str, str], Fault] = {}
    for name, check, row in cases.select("column", "check", "index").iter_rows():
        if row is None:
            raise ValueError(f"The schema of {problem.name} could not be applied: {cases['failure_case'][0]}")
        name = first_argument.get(check, name)
        value = frame[row, name] if name in frame.columns else None
        if check in first_argument:
            rule = check
        else:
            rule = "is required" if value is None else f"must be {bounds_text(columns[name])}"
        faults[row, name, rule] = Fault(row, name, value, rule)
    return sorted(faults.values(), key=lambda fault: fault.row)
