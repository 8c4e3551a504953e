"""A metric: one number from measured and predicted values."""

import math
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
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
        y, p = _comparable(measured, np.asarray(predicted, dtype=float)[None])
        with np.errstate(all="ignore"), prints_to_stderr():
            return _mean_over(self, y, p)


def mean_scores(metrics: Collection[Metric], measured: Array, repeats: Array) -> dict[str, float | None]:
    """Each metric's mean over repeats x tests of predictions. None where it is undefined."""
    scores: dict[str, float | None] = {metric.name: None for metric in metrics}
    with suppress(InputError), np.errstate(all="ignore"), prints_to_stderr():
        y, p = _comparable(measured, repeats)
        for metric in metrics:
            with suppress(Exception):  # a contributed metric that raises is undefined here, and the others still stand
                value = _mean_over(metric, y, p)
                scores[metric.name] = None if math.isnan(value) else value
    return scores


def _comparable(measured: ArrayLike, repeats: ArrayLike) -> tuple[Array, Array]:
    y, p = np.asarray(measured, dtype=float), np.asarray(repeats, dtype=float)
    if y.ndim != 1 or y.shape != p.shape[1:] or not len(y):
        raise InputError("A metric needs measured and predicted values of one length, and at least one of each.")
    if not (np.isfinite(y).all() and np.isfinite(p).all() and (y > 0).all()):
        raise InputError("A metric needs finite values, and measured values above zero.")
    return y, p


def _mean_over(metric: Metric, measured: Array, repeats: Array) -> float:
    """The metric gets copies, which it may change."""
    value = sum(float(metric.compute(measured.copy(), predicted.copy())) for predicted in repeats) / len(repeats)
    return value if math.isfinite(value) else math.nan
