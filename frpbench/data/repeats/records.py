"""Tests in the form in which they are compared."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from frpbench.core.arrays import Array, is_text

MAX_INPUTS = 20  # of a wider table, those with the most different values are compared
MAX_DIGITS = 5
ZERO = -100.0  # stands for the logarithm of 0


@dataclass(frozen=True, eq=False)
class Records:
    inputs: Array  # rows x inputs, on a log scale; labels are whole numbers; NaN where missing
    load: Array  # the logarithm of the target
    rounding: Array  # of the target
    study: Array  # a number for each row's study

    def __len__(self) -> int:
        return len(self.load)

    @classmethod
    def of(cls, inputs: Mapping[str, Array], target: Array, studies: Array) -> Self:
        varied = sorted(inputs, key=lambda name: -len(np.unique(inputs[name])))[:MAX_INPUTS]
        inputs = {name: values for name, values in inputs.items() if name in varied}
        scaled = [_codes(values) if is_text(values) else _logarithms(values) for values in inputs.values()]
        table = np.array(scaled, dtype=np.float32).reshape(len(inputs), len(target)).T
        study = np.unique(studies, return_inverse=True)[1]
        return cls(np.ascontiguousarray(table), _logarithms(target), rounding_of(target), study)


def _logarithms(values: Array) -> Array:
    """A negative value lies far from every positive one."""
    with np.errstate(divide="ignore"):
        logs = np.maximum(np.log(np.abs(values.astype(float))), ZERO)
    return np.where(values < 0, 3 * ZERO + logs, logs)


def _codes(labels: Array) -> Array:
    return np.where(labels == "", np.nan, np.unique(labels, return_inverse=True)[1])


def rounding_of(values: Array, coarsest: float = 1) -> Array:
    """Half a unit of each value's last digit, over the value.

    At least two digits count, and so do zeros down to the `coarsest` unit: by default, those in 200.
    """
    size = np.where(values == 0, 1.0, np.abs(values))
    leading = 10.0 ** np.floor(np.log10(size))
    unit = leading / 10.0 ** (MAX_DIGITS - 1)
    for digits in range(MAX_DIGITS - 1, 1, -1):
        coarser = leading / 10.0 ** (digits - 1)
        is_whole = np.abs(size / coarser - np.round(size / coarser)) < 1e-6
        unit = np.where(is_whole & (coarser <= coarsest), coarser, unit)
    return np.asarray(unit / 2 / size)
