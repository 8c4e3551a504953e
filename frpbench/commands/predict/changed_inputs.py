"""Specimens with some rows or columns changed, and everything that follows from those columns worked out again."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np
import polars as pl

from frpbench.core.arrays import Array, arguments, is_missing, is_text, levels
from frpbench.core.model import Equation, Model
from frpbench.data.specimens import Specimens, complete
from frpbench.engine.jobs import names_seen

# A value that was converted between units may differ from the same value in the tests by rounding.
TOLERANCE = 1e-9


def rows_of(specimens: Specimens, rows: Array) -> Specimens:
    """`rows` is a mask, or positions, which may repeat."""
    return replace(
        specimens,
        frame=specimens.frame[np.arange(len(specimens))[rows]],
        estimated={name: cells[rows] for name, cells in specimens.estimated.items() if cells[rows].any()},
        breaches={name: cells[rows] for name, cells in specimens.breaches.items()},
        labels={name: values[rows] for name, values in specimens.labels.items()},
    )


def unmeasured(specimens: Specimens, name: str) -> Array:
    """Which cells of a column are missing, or estimated."""
    return is_missing(specimens.columns[name]) | specimens.estimated.get(name, np.False_)


def beyond(new: Specimens, tests: Specimens, name: str) -> Array:
    """Which specimens give a value that lies outside those of the tests."""
    values, known = new.columns[name], levels(tests.columns[name])
    if not len(known):
        return np.zeros(len(new), dtype=bool)
    if is_text(values):
        return ~is_missing(values) & ~np.isin(values, known)
    slack = TOLERANCE * np.abs(known).max()
    return (values < known[0] - slack) | (values > known[-1] + slack)


def measured(specimens: Specimens, name: str) -> pl.Series:
    return specimens.frame[name].set(pl.Series(unmeasured(specimens, name)), None)


def altered(specimens: Specimens, changes: Mapping[str, pl.Series]) -> Specimens:
    """Estimates and derived quantities follow the changed columns. Nothing is validated."""
    problem = specimens.problem
    columns = [
        changes[c.name].cast(specimens.frame[c.name].dtype).alias(c.name)
        if c.name in changes
        else measured(specimens, c.name)
        for c in problem.columns
    ]
    frame, estimated = complete(problem, pl.DataFrame(columns))
    return replace(specimens, frame=specimens.frame.with_columns(frame), estimated=estimated)


def without(specimens: Specimens, names: Iterable[str]) -> Specimens:
    return altered(specimens, {name: specimens.frame[name].clear(len(specimens)) for name in names})


def columns_read(model: Model, specimens: Specimens) -> list[str]:
    """The problem's columns that reach a model, as they are or through derived quantities."""
    problem, names = specimens.problem, names_seen(model, specimens)
    if not isinstance(model, Equation) and model.sees == "mechanics":
        formulas = [*(feature.formula for feature in problem.features), *filter(None, [problem.scale])]
        names = [*specimens.learner_inputs, *(name for formula in formulas for name in arguments(formula))]
        blended = [*base_equations_of(model, specimens), *problem.candidates]
        names += [name for equation in blended for name in equation.argument_names]
    return problem.measured_behind(names)


def base_equations_of(model: Model, tests: Specimens) -> list[Equation]:
    """The reference equations on which a learner that starts from mechanics may build."""
    if isinstance(model, Equation) or model.sees != "mechanics":
        return []
    return [base for base in tests.problem.priors if base.covers(tests.columns).all()]
