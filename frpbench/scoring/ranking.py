"""Rank analysis, and bootstrap intervals over groups."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from frpbench.core.arrays import Array

DRAWS = 2000
PERCENTILES = (2.5, 97.5)
MIN_BOOTSTRAP_GROUPS = 8
ROUNDING = 1e-9


def rank_points(values: ArrayLike, ideal: float) -> Array:
    """One point, plus one for each model that is strictly farther from the ideal. NaN is farthest of all."""
    distance = np.nan_to_num(np.abs(np.asarray(values, dtype=float) - ideal), nan=np.inf, posinf=np.inf)
    mine, theirs = distance[:, None], distance[None, :]
    return 1 + ((theirs > mine) & ~np.isclose(mine, theirs, rtol=ROUNDING, atol=ROUNDING / 100)).sum(axis=1)


def ranks_of(totals: Array) -> Array:
    """1 for the largest total. Equal totals share a rank."""
    return 1 + (totals[None, :] > totals[:, None]).sum(axis=1)


def percentage_errors(measured: Array, repeats: Array) -> Array:
    """Each test's absolute error in per cent, as a mean over repeats."""
    return 100 * np.abs(repeats / measured - 1).mean(axis=0)


def bootstrap_mape(measured: Array, predictions: Sequence[Array], groups: Array, seed: int) -> Array | None:
    """Each model's MAPE (models x draws) on the same draws of whole groups; None if the groups are too few.

    Each item of `predictions` is repeats x rows.
    """
    labels, first_row, group_of_row = np.unique(groups, return_index=True, return_inverse=True)
    if len(labels) < MIN_BOOTSTRAP_GROUPS or not predictions:
        return None
    errors = [percentage_errors(measured, predicted) for predicted in predictions]
    totals = np.array([np.bincount(group_of_row, weights) for weights in (*errors, None)])[:, np.argsort(first_row)]
    generator = np.random.default_rng(seed % 2**32)
    draws = np.empty((len(totals), DRAWS))
    for start in range(0, DRAWS, 100):  # in batches, because a file with no studies has a group for every row
        picks = generator.integers(len(labels), size=(100, len(labels))) + len(labels) * np.arange(100)[:, None]
        counts = np.bincount(picks.ravel(), minlength=picks.size).reshape(picks.shape)
        draws[:, start : start + 100] = totals @ counts.T
    return draws[:-1] / draws[-1]


def interval(draws: Array) -> tuple[float, float]:
    low, high = intervals(draws)
    return float(low), float(high)


def intervals(draws: Array) -> Array:
    """The low ends and the high ends, along the last axis: np.percentile's, in a fifth of its time."""
    ordered = np.sort(draws)
    places = np.array(PERCENTILES) / 100 * (ordered.shape[-1] - 1)
    below, above = ordered[..., np.floor(places).astype(int)], ordered[..., np.ceil(places).astype(int)]
    ends = below + (above - below) * (places % 1)
    return np.where(np.isnan(ordered[..., -1:]), np.nan, ends).T


class Paired(NamedTuple):
    """The 95% interval of a paired difference in error. The one rule for "tied" and "clearly better"."""

    low: float
    high: float

    @property
    def tied(self) -> bool:
        return self.low <= ROUNDING and self.high >= -ROUNDING

    def better(self, first: str, second: str) -> str | None:
        """The one whose error is clearly smaller, if either's is."""
        if self.tied:
            return None
        return first if self.high < 0 else second


def paired(draws: Array, others: Array) -> Paired:
    return Paired(*interval(draws - others))


def paired_with_each(draws: Array, others: Array) -> list[Paired]:
    """`others` has a row of draws for each model."""
    return [Paired(*ends) for ends in intervals(draws - others).T.tolist()]
