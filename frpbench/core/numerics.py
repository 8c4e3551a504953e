"""Arithmetic that formulas and rules share. Each function works on all rows at once."""

import inspect
from collections.abc import Callable, Mapping
from typing import TypeVar

import numpy as np

from frpbench.core.arrays import Array, Formula

HALVINGS = 60  # enough to reach the last digit of a float

Function = TypeVar("Function", bound=Formula)


def agree(one: Array, other: Array, tolerance: float) -> Array:
    """Whether two values differ by no more than `tolerance` of the larger."""
    return np.abs(one - other) <= tolerance * np.maximum(np.abs(one), np.abs(other))


def numbered(labels: Array, table: Mapping[str, float]) -> Array:
    """The number that the table gives each label.

    It is NaN for a label that has none.
    """
    return np.array([table.get(label, np.nan) for label in labels], dtype=float)


def bisect(function: Callable[[Array], Array], low: Array | float, high: Array | float) -> Array:
    """The value between low and high at which the function is zero.

    It is NaN where the function has one sign at both ends. The ends themselves are not tried, so they may be poles.
    """
    margin = 1e-12 * (high - low)
    left, right = np.asarray(low + margin), np.asarray(high - margin)
    left_sign = np.sign(function(left))
    is_bracketed = left_sign * np.sign(function(right)) <= 0
    for _ in range(HALVINGS):
        middle = (left + right) / 2
        lies_right = np.sign(function(middle)) * left_sign > 0
        left = np.where(lies_right, middle, left)
        right = np.where(lies_right, right, middle)
    return np.where(is_bracketed, (left + right) / 2, np.nan)


def in_words(procedure: Function) -> Function:
    """Mark a function that is a procedure, such as a search. A formula shows its docstring's first paragraph."""
    paragraph = inspect.cleandoc(procedure.__doc__ or "").split("\n\n")[0]
    procedure.in_words = " ".join(paragraph.split())  # type: ignore[attr-defined]
    return procedure
