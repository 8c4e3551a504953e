"""The error model: a Gaussian-process regression of a model's log error, ln(measured/predicted).

The error is a bias, a trend with the inputs, a laboratory's bias, a part that like specimens of one laboratory share,
and scatter. docs/methods/error-model.md explains each step. Every constant was chosen on the development datasets.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache, cached_property
from statistics import NormalDist
from typing import Any, NamedTuple, Self

import numpy as np

from frpbench.core.arrays import Array, take
from frpbench.core.settings import Protocol
from frpbench.data.protocol import blocks_of
from frpbench.data.specimens import Specimens
from frpbench.scoring.error_statistics import TAIL
from frpbench.scoring.input_space import InputSpace, NumberAxis, Points, distances, sample_of

# The distances over which correlations fade.
TREND_LENGTH = 1.0
LABORATORY_LENGTH = 4.0
SERIES_LENGTH = 0.5
SCATTER_LENGTH = 0.5

PRIOR_VARIANCE = 0.2  # the median of each variance's log-normal prior, as a share of the errors' variance
KIND_PRIOR_STUDIES = 4  # a kind's scatter is drawn towards that of all kinds, as if by so many studies
LOCAL_PRIOR_WEIGHT = 2  # likewise, the scatter near a member towards that of its kind
OUTLIER = 3.0  # standard deviations
MOST_TESTS = 600  # more take longer, and were no more accurate
TESTS_FOR_VARIANCES = 250
BATCH = 2000  # members at a time, which bounds the memory
LARGEST_RATIO = 50.0  # stands for the ratio of a prediction of zero or less
LEAST_DEVIATION = 1e-3
USUAL_DEVIATION = 0.2  # where there are no tests
NORMAL_FRACTILE = NormalDist().inv_cdf(1 - TAIL)
NORMAL_95 = NormalDist().inv_cdf(0.975)
SD_PER_MAD = 1 / NormalDist().inv_cdf(0.75)


class Variances(NamedTuple):
    linear: float = PRIOR_VARIANCE  # a slope with each input
    smooth: float = PRIOR_VARIANCE  # the rest of the trend
    laboratory: float = PRIOR_VARIANCE
    series: float = PRIOR_VARIANCE  # shared by like specimens of one laboratory
    scatter: float = PRIOR_VARIANCE


class Slope(NamedTuple):
    """The change in log error for a unit change in an input's logarithm, with its 95% interval.

    At 0.2, doubling the input multiplies measured/predicted by 2**0.2.
    """

    value: float
    low: float
    high: float


@contextmanager
def one_thread() -> Iterator[None]:
    """On matrices this small, threads only wait for each other: on busy cores, two took fifteen times as long."""
    with _thread_pools().limit(limits=1, user_api="blas"):
        yield


@cache
def _thread_pools() -> Any:
    import scipy.linalg  # noqa: F401  (it brings a BLAS of its own, which must be loaded to be found)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def log_errors(measured: Array, predicted: Array) -> Array:
    """Of measured over predicted; NaN where the prediction is no strength."""
    return np.asarray(np.log(measured / np.where(predicted > 0, predicted, np.nan)))


def matern(distance: Array) -> Array:
    """The Matern 3/2 correlation."""
    scaled = np.sqrt(3) * distance
    return np.asarray((1 + scaled) * np.exp(-scaled))


@dataclass(frozen=True, eq=False)
class ErrorModel:
    """Its variances are in units of `unit` squared. With no tests it is the prior alone."""

    space: InputSpace
    tests: Points
    studies: Array
    residuals: Array  # (log error - centre) / unit
    ceiling: float = np.inf  # a stronger residual counts as this. A weak one always counts in full.
    centre: float = 0.0
    unit: float = USUAL_DEVIATION
    variances: Variances = Variances()  # noqa: RUF009

    @classmethod
    @one_thread()
    def fit(cls, tests: Specimens, errors: Array, rows: Array, inputs: Sequence[str]) -> Self:
        """From held-out log errors. Nothing outside `rows` has any part in it."""
        columns, studies = take(tests.columns, rows), blocks_of(tests, Protocol("grouped"))[rows]
        errors = np.minimum(errors[rows], np.log(LARGEST_RATIO))
        space = InputSpace.of(columns, inputs, tests.problem.kinds)
        points = space.place(columns)
        centre = float(np.median(errors))
        ceiling = OUTLIER * SD_PER_MAD * max(np.median(np.abs(errors - centre)), LEAST_DEVIATION)
        limited = np.minimum(errors - centre, ceiling)
        unit = max(limited.std(), LEAST_DEVIATION)
        few = sample_of(studies, TESTS_FOR_VARIANCES)
        variances = _likeliest(_correlations(points.z[few], studies[few]), limited[few] / unit)
        kept = sample_of(studies, MOST_TESTS)
        residuals = (errors[kept] - centre) / unit
        return cls(space, points.take(kept), studies[kept], residuals, ceiling / unit, centre, unit, variances)

    @classmethod
    def without_tests(cls, space: InputSpace, like: Points) -> Self:
        return cls(space, like.take(np.arange(0)), np.empty(0), np.empty(0))

    def mean(self, members: Points) -> Array:
        """Of the log error in a new laboratory. Beyond the tests, a trend goes on only if it is unfavourable."""
        trends = [self._trend(z, self.tests.z) @ self._weights for z in (members.z, self._within_tests(members.z))]
        return np.asarray(self.centre + self.unit * np.minimum(*trends))

    def deviation(self, members: Points) -> Array:
        """Likewise. It grows with a member's distance from the tests."""
        towards = self._trend(members.z, self.tests.z)
        v = self.variances
        trend = 1 + v.linear * (members.z**2).sum(axis=1) + v.smooth
        unexplained = trend - ((towards @ self._precision) * towards).sum(axis=1)
        return np.asarray(self.scale(members) * np.sqrt(unexplained + v.laboratory + v.series + v.scatter))

    def covariance(self, first: Points, second: Points) -> Array:
        """Of different specimens in one new laboratory."""
        explained = self._trend(first.z, self.tests.z) @ self._precision @ self._trend(self.tests.z, second.z)
        distance = distances(first.z, second.z)
        shared = self._trend(first.z, second.z) - explained
        shared += self.variances.laboratory * matern(distance / LABORATORY_LENGTH)
        shared += self.variances.series * matern(distance / SERIES_LENGTH)
        return np.asarray(np.outer(self.scale(first), self.scale(second)) * shared)

    def scatter(self, members: Points) -> Array:
        """The variance of the log error between identical specimens of one laboratory."""
        return self.variances.scatter * self.scale(members) ** 2

    def scale(self, members: Points) -> Array:
        """`unit`, times how much more or less than the others the tests near each member scatter."""
        if not len(self.studies):
            return np.full(len(members.z), self.unit)
        return self.unit * self._relative_scatter(members, self._nearness(members))

    @cached_property
    def fractiles(self) -> tuple[float, float]:
        """The ends of the 90% interval, in deviations. They are never narrower than a normal distribution's."""
        if not len(self.studies):
            return -NORMAL_FRACTILE, NORMAL_FRACTILE
        of_other_studies = self._nearness(self.tests) * (self.studies[:, None] != self.studies)
        standardised = self._left_out / self._relative_scatter(self.tests, of_other_studies)
        order = np.argsort(standardised)
        weights = self._study_weights[order]
        shares = (np.cumsum(weights) - weights / 2) / weights.sum()
        low, high = np.interp([TAIL, 1 - TAIL], shares, standardised[order])
        return min(low, -NORMAL_FRACTILE), max(high, NORMAL_FRACTILE)

    @one_thread()
    def interval(self, members: Points) -> tuple[Array, Array]:
        """The 5% and 95% fractiles of the log error."""
        ends = np.empty((2, len(members.z)))
        for rows in batches(len(members.z)):
            batch = members.take(rows)
            ends[:, rows] = self.mean(batch) + np.outer(self.fractiles, self.deviation(batch))
        return ends[0], ends[1]

    @one_thread()
    def slopes(self) -> dict[str, Slope]:
        """For each numeric input that varies, with the others held: the plane that best fits the trend over the tests.

        The interval allows for the laboratories' biases.
        """
        z = self.tests.z
        to_slopes = np.linalg.pinv(z - z.mean(axis=0), rtol=1e-8)
        trend = self._trend(z, z)
        towards = to_slopes @ trend
        values = towards @ self._weights
        variances = (towards * to_slopes).sum(axis=1) - ((towards @ self._precision) * towards).sum(axis=1)
        slopes, at = {}, 0
        for name, axis in self.space.axes.items():
            if isinstance(axis, NumberAxis) and axis.varying:
                per_log = self.unit / (axis.spread * self.space.divisor)
                value, margin = values[at] * per_log, NORMAL_95 * np.sqrt(max(variances[at], 0)) * per_log
                slopes[name] = Slope(float(value), float(value - margin), float(value + margin))
            at += 1 if isinstance(axis, NumberAxis) else len(axis.shares)
        return slopes

    def without_trend(self) -> Self:
        """For another model of the same tests, whose own errors may not be used: only the variances carry over."""
        return replace(self, centre=0.0, residuals=np.zeros(len(self.residuals)))

    def _trend(self, first: Array, second: Array) -> Array:
        """The prior covariance of what all laboratories share."""
        smooth = matern(distances(first, second) / TREND_LENGTH)
        return np.asarray(1 + self.variances.linear * first @ second.T + self.variances.smooth * smooth)

    def _within_tests(self, z: Array) -> Array:
        return np.clip(z, self.tests.z.min(axis=0), self.tests.z.max(axis=0)) if len(self.studies) else z

    @cached_property
    def _precision(self) -> Array:
        if not len(self.studies):
            return np.empty((0, 0))
        return _inverse(1 + np.tensordot(self.variances, _correlations(self.tests.z, self.studies), 1))[0]

    @cached_property
    def _weights(self) -> Array:
        return np.asarray(self._precision @ np.minimum(self.residuals, self.ceiling))

    @cached_property
    def _left_out(self) -> Array:
        """Each test's residual in deviations, had its study been left out. The inverse covariance gives it at once."""
        above_ceiling = np.maximum(self.residuals - self.ceiling, 0)
        found = np.empty(len(self.studies))
        for study in np.unique(self.studies):
            rows = np.flatnonzero(self.studies == study)
            covariance = np.linalg.inv(self._precision[np.ix_(rows, rows)])
            found[rows] = (covariance @ self._weights[rows] + above_ceiling[rows]) / np.sqrt(np.diag(covariance))
        return found

    @cached_property
    def _study_weights(self) -> Array:
        """A study's tests share its bias, so a large study counts for less than its size."""
        _, study, sizes = np.unique(self.studies, return_inverse=True, return_counts=True)
        return np.asarray(1 / np.sqrt(sizes[study]))

    @cached_property
    def _squares(self) -> Array:
        """Of `_left_out`, over their mean."""
        squares = np.clip(self._left_out**2, LEAST_DEVIATION, OUTLIER**2)
        return np.asarray(squares / np.average(squares, weights=self._study_weights))

    @cached_property
    def _kind_variances(self) -> Array:
        """The last, for a member of unknown kind, is the largest."""
        variances = []
        for kind in range(max(len(self.space.kinds), 1)):
            rows = self.tests.kind == kind
            count = len(np.unique(self.studies[rows]))
            own = np.average(self._squares[rows], weights=self._study_weights[rows]) if count else 1
            variances.append((count * own + KIND_PRIOR_STUDIES) / (count + KIND_PRIOR_STUDIES))
        return np.array([*variances, max(variances)])

    def _nearness(self, members: Points) -> Array:
        """Members x tests. Beyond the tests' range it stays as at the edge, so that no interval narrows there."""
        distance = distances(self._within_tests(members.z), self.tests.z)
        return np.asarray(np.exp(-((distance / SCATTER_LENGTH) ** 2)) * self._study_weights)

    def _relative_scatter(self, members: Points, nearness: Array) -> Array:
        squares = self._squares / self._kind_variances[self.tests.kind]
        squares /= np.average(squares, weights=self._study_weights)
        local = (nearness @ squares + LOCAL_PRIOR_WEIGHT) / (nearness.sum(axis=1) + LOCAL_PRIOR_WEIGHT)
        return np.asarray(np.sqrt(self._kind_variances[members.kind] * local))


def batches(count: int) -> list[Array]:
    return [np.arange(start, min(start + BATCH, count)) for start in range(0, count, BATCH)]


def _correlations(z: Array, studies: Array) -> Array:
    """Among tests, for each of the Variances in turn."""
    distance = distances(z, z)
    same_study = studies[:, None] == studies
    laboratory, series = np.zeros((2, *distance.shape))
    laboratory[same_study] = matern(distance[same_study] / LABORATORY_LENGTH)
    series[same_study] = matern(distance[same_study] / SERIES_LENGTH)
    return np.array([z @ z.T, matern(distance / TREND_LENGTH), laboratory, series, np.eye(len(z))])


def _inverse(covariance: Array) -> tuple[Array, float]:
    """With the logarithm of the determinant."""
    from scipy.linalg import cholesky, lapack

    factor = cholesky(covariance, lower=True)
    lower = lapack.dpotri(factor, lower=True)[0]
    return lower + np.tril(lower, -1).T, float(2 * np.log(np.diag(factor)).sum())


def _likeliest(correlations: Array, residuals: Array) -> Variances:
    """The mode of the posterior. Each variance's logarithm has a normal prior, with a deviation of 1."""
    from scipy.optimize import minimize

    prior = np.log(Variances())

    def cost_and_gradient(logs: Array) -> tuple[float, Array]:
        variances = np.exp(logs)
        precision, log_determinant = _inverse(1 + np.tensordot(variances, correlations, 1))
        weights = precision @ residuals
        cost = (residuals @ weights + log_determinant + ((logs - prior) ** 2).sum()) / 2
        gradient = variances * np.tensordot(correlations, precision - np.outer(weights, weights)) / 2 + logs - prior
        return cost, gradient

    limits = [(np.log(1e-4), np.log(1e2))] * len(prior)  # they keep the covariance invertible
    found = minimize(cost_and_gradient, prior, jac=True, method="L-BFGS-B", bounds=limits, options={"ftol": 1e-6})
    return Variances(*np.exp(found.x).tolist())
