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
BATCH = 250  # members at a time: their distances to the tests then fit in a processor's cache
LARGEST_RATIO = 50.0  # stands for the ratio of a prediction of zero or less
LEAST_DEVIATION = 1e-3
USUAL_DEVIATION = 0.2  # where there are no tests
ROOT_3 = np.sqrt(3)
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


class Expected(NamedTuple):
    """The log errors of some members in a new laboratory, before any of its tests is known."""

    z: Array
    mean: Array  # beyond the tests, a trend goes on only if it is unfavourable
    deviation: Array  # it grows with a member's distance from the tests
    scale: Array  # the model's `unit`, times how much more or less than the others the tests near the member scatter
    explained: Array  # members x tests: the product of two rows is the covariance of the trend that the tests explain

    def take(self, rows: Array) -> Self:
        return type(self)(*(values[rows] for values in self))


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
    exponent = -ROOT_3 * distance
    return np.asarray((1 - exponent) * np.exp(exponent))


@dataclass(frozen=True, eq=False)
class ErrorModel:
    """Its variances are in units of `unit` squared. With no tests it is the prior alone."""

    space: InputSpace
    tests: Points
    studies: Array  # numbered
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
        studies = np.unique(studies, return_inverse=True)[1]
        errors = np.minimum(errors[rows], np.log(LARGEST_RATIO))
        space = InputSpace.of(columns, inputs, tests.problem.kinds)
        points = space.place(columns)
        centre = float(np.median(errors))
        ceiling = OUTLIER * SD_PER_MAD * max(np.median(np.abs(errors - centre)), LEAST_DEVIATION)
        limited = np.minimum(errors - centre, ceiling)
        unit = max(limited.std(), LEAST_DEVIATION)
        few = sample_of(studies, TESTS_FOR_VARIANCES)
        variances = _likeliest(points.z[few], studies[few], limited[few] / unit)
        kept = sample_of(studies, MOST_TESTS)
        residuals = (errors[kept] - centre) / unit
        return cls(space, points.take(kept), studies[kept], residuals, ceiling / unit, centre, unit, variances)

    @classmethod
    def without_tests(cls, space: InputSpace, like: Points) -> Self:
        return cls(space, like.take(np.arange(0)), np.arange(0), np.empty(0))

    @one_thread()
    def expect(self, members: Points) -> Expected:
        parts = [self._expect(members.take(rows)) for rows in batches(len(members.z)) or [np.arange(0)]]
        return Expected(*map(np.concatenate, zip(*parts, strict=True)))

    def _expect(self, members: Points) -> Expected:
        from scipy.linalg import solve_triangular

        z, v = members.z, self.variances
        distance = distances(z, self.tests.z)
        towards = self._trend(z, self.tests.z, distance)
        mean = towards @ self._weights
        scale = np.full(len(z), self.unit)
        if len(self.studies):
            # Beyond the tests' range, the scatter stays as at the edge, so that no interval narrows there.
            edge = np.clip(z, self.tests.z.min(axis=0), self.tests.z.max(axis=0))
            beyond = (edge != z).any(axis=1)
            distance[beyond] = distances(edge[beyond], self.tests.z)
            at_edge = self._trend(edge[beyond], self.tests.z, distance[beyond]) @ self._weights
            mean[beyond] = np.minimum(mean[beyond], at_edge)
            scale *= self._relative_scatter(members.kind, self._nearness(distance))
        explained = solve_triangular(self._factor, towards.T, lower=True, check_finite=False).T
        trend = 1 + v.linear * (z**2).sum(axis=1) + v.smooth
        unexplained = trend - np.einsum("mt,mt->m", explained, explained)
        deviation = scale * np.sqrt(unexplained + v.laboratory + v.series + v.scatter)
        return Expected(z, self.centre + self.unit * mean, deviation, scale, explained)

    def covariance(self, first: Expected, second: Expected) -> Array:
        """Of different specimens in one new laboratory."""
        distance = distances(first.z, second.z)
        shared = self._trend(first.z, second.z, distance) - first.explained @ second.explained.T
        shared += self._within_laboratory(distance)
        return np.asarray(first.scale[:, None] * second.scale * shared)

    def scatter(self, members: Expected) -> Array:
        """The variance of the log error between identical specimens of one laboratory."""
        return self.variances.scatter * members.scale**2

    @cached_property
    def fractiles(self) -> tuple[float, float]:
        """The ends of the 90% interval, in deviations. They are never narrower than a normal distribution's."""
        if not len(self.studies):
            return -NORMAL_FRACTILE, NORMAL_FRACTILE
        of_other_studies = self._nearness(self._distances) * ~self._same_study
        standardised = self._left_out / self._relative_scatter(self.tests.kind, of_other_studies)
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
            ends[:, rows] = self.ends(self._expect(members.take(rows)))
        return ends[0], ends[1]

    def ends(self, members: Expected) -> Array:
        """The same, as 2 x members."""
        return np.asarray(members.mean + np.outer(self.fractiles, members.deviation))

    @one_thread()
    def slopes(self) -> dict[str, Slope]:
        """For each numeric input that varies, with the others held: the plane that best fits the trend over the tests.

        The interval allows for the laboratories' biases.
        """
        z = self.tests.z
        to_slopes = np.linalg.pinv(z - z.mean(axis=0), rtol=1e-8)
        trend = self._trend(z, z, self._distances)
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

    def _trend(self, first: Array, second: Array, distance: Array) -> Array:
        """The prior covariance of what all laboratories share."""
        smooth = matern(distance / TREND_LENGTH)
        return np.asarray(1 + self.variances.linear * first @ second.T + self.variances.smooth * smooth)

    def _within_laboratory(self, distance: Array) -> Array:
        """The covariance of what only one laboratory's specimens share."""
        laboratory = self.variances.laboratory * matern(distance / LABORATORY_LENGTH)
        return np.asarray(laboratory + self.variances.series * matern(distance / SERIES_LENGTH))

    @cached_property
    def _distances(self) -> Array:
        return distances(self.tests.z, self.tests.z)

    @cached_property
    def _same_study(self) -> Array:
        return np.asarray(self.studies[:, None] == self.studies)

    @cached_property
    def _study_sizes(self) -> Array:
        """Of each test's study."""
        return np.bincount(self.studies)[self.studies]

    @cached_property
    def _factor(self) -> Array:
        """Cholesky's, of the tests' covariance."""
        covariance = self._trend(self.tests.z, self.tests.z, self._distances)
        covariance[self._same_study] += self._within_laboratory(self._distances[self._same_study])
        covariance[np.diag_indices_from(covariance)] += self.variances.scatter
        return _cholesky(covariance)

    @cached_property
    def _precision(self) -> Array:
        if not len(self.studies):
            return np.empty((0, 0))
        lower = _lower_inverse(self._factor)
        return np.asarray(lower + lower.T - np.diag(lower.diagonal()))

    @cached_property
    def _weights(self) -> Array:
        return np.asarray(self._precision @ np.minimum(self.residuals, self.ceiling))

    @cached_property
    def _left_out(self) -> Array:
        """Each test's residual in deviations, had its study been left out. The inverse covariance gives it at once."""
        above_ceiling = np.maximum(self.residuals - self.ceiling, 0)
        found = np.empty(len(self.studies))
        by_study = np.argsort(self.studies, kind="stable")
        for size in np.unique(self._study_sizes):
            rows = by_study[self._study_sizes[by_study] == size].reshape(-1, size)  # studies x their tests
            covariance = np.linalg.inv(self._precision[rows[:, :, None], rows[:, None, :]])
            residuals = np.einsum("sij,sj->si", covariance, self._weights[rows]) + above_ceiling[rows]
            found[rows] = residuals / np.sqrt(covariance.diagonal(axis1=1, axis2=2))
        return found

    @cached_property
    def _study_weights(self) -> Array:
        """A study's tests share its bias, so a large study counts for less than its size."""
        return np.asarray(1 / np.sqrt(self._study_sizes))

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

    def _nearness(self, distance: Array) -> Array:
        """Members x tests."""
        return np.asarray(np.exp(-((distance / SCATTER_LENGTH) ** 2)) * self._study_weights)

    def _relative_scatter(self, kind: Array, nearness: Array) -> Array:
        squares = self._squares / self._kind_variances[self.tests.kind]
        squares /= np.average(squares, weights=self._study_weights)
        local = (nearness @ squares + LOCAL_PRIOR_WEIGHT) / (nearness.sum(axis=1) + LOCAL_PRIOR_WEIGHT)
        return np.asarray(np.sqrt(self._kind_variances[kind] * local))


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


def _cholesky(covariance: Array) -> Array:
    """The lower factor. The covariance is used up."""
    from scipy.linalg import cholesky

    # It is symmetric, and its transpose lies in memory as LAPACK wants it.
    return np.asarray(cholesky(covariance.T, lower=True, overwrite_a=True, check_finite=False))


def _lower_inverse(factor: Array) -> Array:
    """The lower triangle of the inverse covariance, with zeros above it."""
    from scipy.linalg import lapack

    return np.asarray(lapack.dpotri(factor, lower=True)[0])


def _likeliest(z: Array, studies: Array, residuals: Array) -> Variances:
    """The mode of the posterior. Each variance's logarithm has a normal prior, with a deviation of 1."""
    from scipy.linalg import cho_solve
    from scipy.optimize import minimize

    prior = np.log(Variances())
    correlations = _correlations(z, studies)
    flattened = correlations.reshape(len(prior), -1)
    diagonals = correlations.diagonal(axis1=1, axis2=2)

    def cost_and_gradient(logs: Array) -> tuple[float, Array]:
        variances = np.exp(logs)
        factor = _cholesky(1 + (variances @ flattened).reshape(len(z), len(z)))
        weights = cho_solve((factor, True), residuals, check_finite=False)
        log_determinant = 2 * np.log(factor.diagonal()).sum()
        cost = (residuals @ weights + log_determinant + ((logs - prior) ** 2).sum()) / 2
        # The trace of the inverse times each correlation, from one triangle of the inverse.
        lower = _lower_inverse(factor)
        traces = 2 * (flattened @ lower.ravel("K")) - diagonals @ lower.diagonal()
        gradient = variances * (traces - correlations @ weights @ weights) / 2 + logs - prior
        return cost, gradient

    limits = [(np.log(1e-4), np.log(1e2))] * len(prior)  # they keep the covariance invertible
    found = minimize(cost_and_gradient, prior, jac=True, method="L-BFGS-B", bounds=limits, options={"ftol": 1e-6})
    return Variances(*np.exp(found.x).tolist())
