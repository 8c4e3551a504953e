"""Columns as NumPy arrays, and calling a formula with the ones that it names.

A numeric column is float64 with NaN for a missing cell. A text column is a string array with "" for one.
"""

import inspect
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from types import FunctionType
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from frpbench.core.plugin_output import prints_to_stderr

Array: TypeAlias = NDArray[Any]
Arrays: TypeAlias = Mapping[str, Array]
Formula: TypeAlias = Callable[..., Any]

REQUIRED: Any = inspect.Parameter.empty


def is_text(values: Array) -> bool:
    return values.dtype.kind == "U"


def is_missing(values: Array) -> Array:
    return values == "" if is_text(values) else np.isnan(values)


def levels(values: Array) -> Array:
    """The distinct values that are given, in order."""
    return np.unique(values[~is_missing(values)])


def portable(values: Array) -> Array:
    """A column to hash: without the last bits, in which processors and unit conversions differ."""
    return values if is_text(values) else np.where(np.isnan(values), np.inf, values).astype("<f4")


def row_count(columns: Arrays) -> int:
    return len(next(iter(columns.values())))


def any_of(masks: Iterable[Array], rows: int) -> Array:
    """The rows that are in any of the masks, of which there may be none."""
    return np.any([np.zeros(rows, dtype=bool), *masks], axis=0)


def take(columns: Arrays, rows: Array) -> dict[str, Array]:
    return {name: values[rows] for name, values in columns.items()}


def arguments(formula: Formula) -> dict[str, Any]:
    """Each named argument with its default, which is REQUIRED where it has none."""
    is_lasting = isinstance(formula, FunctionType | type)  # a bound method would keep its object alive
    return dict(_remembered_arguments(formula)) if is_lasting else _arguments(formula)


def _arguments(formula: Formula) -> dict[str, Any]:
    return {
        name: parameter.default
        for name, parameter in inspect.signature(formula).parameters.items()
        if parameter.kind not in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL)
    }


# Reading a signature takes longer than most formulas do.
_remembered_arguments = lru_cache(maxsize=1024)(_arguments)


def call(formula: Formula, columns: Arrays, params: Mapping[str, Any] | None = None) -> Array:
    """Call a formula with copies of the columns that it names. An argument's default fills its missing cells."""
    given: dict[str, Any] = {}
    for name, default in arguments(formula).items():
        if name in columns:
            values = columns[name]
            fills = default is not REQUIRED and default is not None
            given[name] = np.where(is_missing(values), default, values) if fills else values.copy()
        elif params and name in params:
            given[name] = params[name]
    # np.where evaluates both branches, so a correct formula may divide by zero. Callers check what comes out.
    with np.errstate(all="ignore"), prints_to_stderr():
        return np.asarray(formula(**given))


def complete_rows(formula: Formula, columns: Arrays) -> Array:
    """Which rows hold every column that the formula requires."""
    complete = np.ones(row_count(columns), dtype=bool)
    for name, default in arguments(formula).items():
        if default is REQUIRED:
            complete &= ~is_missing(columns[name]) if name in columns else False
    return complete
