"""A metric: one number from measured and predicted values."""

import math
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import SupportsFloat

import numpy as np
from numpy.typing import ArrayLike

from frpbench.core.arrays import Array
from frpbench.core.plugin_output import prints_to_stderr
from frpbench.errors import InputError


@dataclass(frozen=True)
class Metric:
    """`compute(measured, predicted)` gets finite arrays in physical units, in the dataset's row order."""

    name: str
    compute: Callable[[Array, Array], SupportsFloat]
    ideal: float
    _: KW_ONLY
    label: str = ""
    unit: str = ""  # "target" stands for the target's unit
    meaning: str = ""
    aliases: Sequence[str] = ()

    def __call__(self, measured: ArrayLike, predicted: ArrayLike) -> float:
        """The metric's value, or NaN where it is undefined."""
        y, p = np.array(measured, dtype=float), np.array(predicted, dtype=float)
        if y.ndim != 1 or y.shape != p.shape or not len(y):
            raise InputError("A metric needs measured and predicted values of one length, and at least one of each.")
        if not (np.isfinite(y).all() and np.isfinite(p).all() and (y > 0).all()):
            raise InputError("A metric needs finite values, and measured values above zero.")
        with np.errstate(all="ignore"), prints_to_stderr():
            value = float(self.compute(y, p))
        return value if math.isfinite(value) else math.nan
