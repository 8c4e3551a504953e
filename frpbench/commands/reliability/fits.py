"""Two lognormal distributions for measured/predicted: one fits the whole sample, and one its lower half."""

from typing import NamedTuple

import numpy as np

from frpbench.commands.reliability.form import Numbers
from frpbench.core.arrays import Array

MAX_LOG_SD = 10.0  # every factor is zero long before this, and a larger one would overflow


class Fit(NamedTuple):
    """Of ratios with a row for each repeat, each number is the mean over the repeats."""

    bias: float
    cov: float
    log_mean: float
    log_sd: float


def whole_sample(ratios: Array) -> Fit:
    logs = np.log(ratios)
    cov = np.mean(ratios.std(axis=1, ddof=1) / ratios.mean(axis=1))
    return Fit(float(ratios.mean()), float(cov), float(logs.mean()), float(logs.std(axis=1, ddof=1).mean()))


def lower_half(ratios: Array) -> Fit:
    """The logarithms below the median, with their mirror image about it in place of those above."""
    (log_mean,), (log_sd,) = mirrored(ratios, np.ones((1, ratios.shape[1]), dtype=int))
    bias, cov = moments(log_mean, log_sd)
    return Fit(float(bias), float(cov), float(log_mean), float(log_sd))


def mirrored(ratios: Array, counts: Array) -> tuple[Array, Array]:
    """The mean and the deviation of the mirrored logarithms. Each row of `counts` says how often each test counts."""
    sizes = counts.sum(axis=1, keepdims=True)
    medians, deviations = [], []
    for logs in np.log(ratios):
        order = np.argsort(logs)
        ascending, times = logs[order], counts[:, order]
        up_to = times.cumsum(axis=1)
        middle = [ascending[(up_to > position).argmax(axis=1)] for position in ((sizes - 1) // 2, sizes // 2)]
        median = np.mean(middle, axis=0)
        shortfalls = np.maximum(median[:, None] - ascending, 0)
        squares = 2 * np.einsum("dt,dt,dt->d", times, shortfalls, shortfalls)
        medians.append(median)
        deviations.append(np.sqrt(squares / (sizes[:, 0] - 1)))
    return np.mean(medians, axis=0), np.minimum(np.mean(deviations, axis=0), MAX_LOG_SD)


def moments(log_mean: Numbers, log_sd: Numbers) -> tuple[Array, Array]:
    """The mean and the CoV of a lognormal distribution."""
    return np.exp(log_mean + log_sd**2 / 2), np.sqrt(np.expm1(log_sd**2))
