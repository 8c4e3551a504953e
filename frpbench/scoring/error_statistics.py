"""The statistics of a model's error: measured over predicted, on held-out tests, within the model's validity.

Advice, figures and resistance factors read these statistics, and the error model is fitted to the same ratios.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from frpbench.core.arrays import Array
from frpbench.data.specimens import Specimens
from frpbench.scoring.result import Result

RATIO = "measured/predicted"
TAIL = 0.05  # also sets characteristic values and EN 1990's factors; labels of scores write out "5% fractile"
ROUNDING = 1e-9  # so that rounding does not decide a tail of exactly 5%
MIN_STUDIES = 8  # the intervals of fewer hold much less often than they claim
MIN_TESTS = 20  # fewer hold no 5% tail


def why_too_few(groups: Array) -> str:
    """Why these tests are too few for an interval, if they are."""
    studies = len(np.unique(groups))
    if studies >= MIN_STUDIES and len(groups) >= MIN_TESTS:
        return ""
    return f"it needs {MIN_TESTS} tests from {MIN_STUDIES} studies, and has {len(groups)} from {studies}"


@dataclass(frozen=True, eq=False)
class ErrorStatistics:
    """The errors of one model on some of the tests."""

    all_ratios: Array  # repeats x tests; infinite where the prediction is zero or less, which is safe however wrong
    all_studies: Array  # a number for each
    rows: Array  # which tests are counted

    @classmethod
    def of(cls, result: Result, tests: Specimens, within_validity: bool = True) -> Self:
        predicted = result.distinct_repeats
        with np.errstate(divide="ignore", over="ignore"):
            ratios = np.where(predicted > 0, tests.target / predicted, np.inf)
        rows = result.folds.held_out & result.covered
        if within_validity:
            rows = rows & result.is_valid
        return cls(ratios, tests.group_numbers, rows)

    def among(self, rows: Array) -> Self:
        return type(self)(self.all_ratios, self.all_studies, self.rows & rows)

    @cached_property
    def ratios(self) -> Array:
        return self.all_ratios[:, self.rows]

    @cached_property
    def studies(self) -> Array:
        return self.all_studies[self.rows]

    @property
    def tests(self) -> int:
        return int(np.count_nonzero(self.rows))

    @cached_property
    def study_count(self) -> int:
        return len(np.unique(self.studies))

    @property
    def bias(self) -> float:
        """The mean, with every test weighing the same, as papers give it. It is averaged over repeats."""
        return float(self.ratios.mean())

    @property
    def cov(self) -> float:
        """The sample coefficient of variation, likewise."""
        with np.errstate(invalid="ignore"):
            return float(np.mean(self.ratios.std(axis=1, ddof=1) / self.ratios.mean(axis=1)))

    @cached_property
    def low(self) -> float:
        """The 5% fractile in a new study."""
        return _fractile(self.ratios, self._study_weights)

    @cached_property
    def high(self) -> float:
        """The 95% fractile. It is counted from its own side, so that both round outwards."""
        return -_fractile(-self.ratios, self._study_weights)

    @cached_property
    def low_by_test(self) -> float:
        """The 5% fractile with every test weighing the same."""
        return float(np.sort(self.ratios, axis=None)[math.ceil((TAIL - ROUNDING) * self.ratios.size) - 1])

    @cached_property
    def _study_weights(self) -> Array:
        """A study's tests share its bias. Weighed by their number, a few large studies would set too short a tail."""
        _, study_of_test, sizes = np.unique(self.studies, return_inverse=True, return_counts=True)
        return 1 / sizes[study_of_test]


def _fractile(ratios: Array, weights: Array) -> float:
    """The least ratio at or below which lies a share of TAIL of the weight."""
    order = np.argsort(ratios, axis=None)
    up_to = weights[order % len(weights)].cumsum()
    return float(ratios.flat[order[up_to.searchsorted((TAIL - ROUNDING) * up_to[-1])]])
