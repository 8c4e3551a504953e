"""Two lognormal distributions for measured/predicted: one fits the whole sample, and one its lower half."""

import math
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
    (log_mean,), (log_sd,) = mirrored(ratios, np.zeros(ratios.shape[1], dtype=int), np.ones((1, 1)))
    bias, cov = moments(log_mean, log_sd)
    return Fit(float(bias), float(cov), float(log_mean), float(log_sd))


def mirrored(ratios: Array, studies: Array, counts: Array) -> tuple[Array, Array]:
    """The mean and the deviation of the mirrored logarithms, in each draw.

    `studies` numbers the tests' studies from 0. Each row of `counts` is a draw: how often each study counts.
    """
    sizes = counts @ np.bincount(studies)
    medians, deviations = [], []
    for logs in np.log(ratios):
        median, squares = _median_and_shortfall(logs, studies, counts, sizes)
        medians.append(median)
        deviations.append(np.sqrt(2 * squares / (sizes - 1)))
    return np.mean(medians, axis=0), np.minimum(np.mean(deviations, axis=0), MAX_LOG_SD)


def _median_and_shortfall(values: Array, studies: Array, counts: Array, sizes: Array) -> tuple[Array, Array]:
    """Each draw's median, and the sum of the squares by which its values fall short of that.

    The sorted values are cut into blocks, which are summed by study. A draw then reads only the block of its median.
    """
    width = math.isqrt(len(values) // 4) + 1
    order = np.argsort(values)
    centre = values[order[len(order) // 2]]  # sums about it lose no digits
    # Copies of the largest value fill the last block. They lie above every median.
    blocks = order[np.minimum(np.arange(-(-len(order) // width) * width), len(order) - 1)].reshape(-1, width)
    ascending, study = values[blocks] - centre, studies[blocks]

    study_count = counts.shape[1]
    cells = (study + study_count * np.arange(1, len(blocks) + 1)[:, None]).ravel()
    before = []  # the number, the sum and the sum of squares of the values before each block: blocks x studies
    for power in (0, 1, 2):
        in_block = np.bincount(cells, ascending.ravel() ** power, study_count * (len(blocks) + 1))
        before.append(in_block.reshape(-1, study_count).cumsum(axis=0))
    number_before = before[0] @ counts.T

    def at_rank(ranks: Array, draws: Array) -> tuple[Array, Array, Array, Array]:
        """In some draws: the value, the last rank that it takes, its block, and how often each value there is drawn."""
        block = (number_before.take(draws, axis=1) <= ranks).sum(axis=0, dtype=np.int32) - 1
        times = counts.take(study.take(block, axis=0) + study_count * draws[:, None])
        up_to = np.tri(width) @ times.T + number_before[block, draws]
        place = (up_to <= ranks).sum(axis=0, dtype=np.int32)
        return ascending[block, place], up_to[place, np.arange(len(draws))] - 1, block, times

    draws = np.arange(len(counts))
    median, last_rank, block, times = at_rank((sizes - 1) // 2, draws)
    if len(between := np.flatnonzero(last_rank < sizes // 2)):  # two values share the middle
        median[between] = (median[between] + at_rank(sizes[between] // 2, between)[0]) / 2
    sums, squares = (np.vecdot(table.take(block, axis=0), counts) for table in before[1:])
    in_earlier_blocks = number_before[block, draws] * median**2 - 2 * median * sums + squares
    in_own_block = np.vecdot(times, np.maximum(median[:, None] - ascending.take(block, axis=0), 0) ** 2)
    return centre + median, np.maximum(in_earlier_blocks, 0) + in_own_block


def moments(log_mean: Numbers, log_sd: Numbers) -> tuple[Array, Array]:
    """The mean and the CoV of a lognormal distribution."""
    return np.exp(log_mean + log_sd**2 / 2), np.sqrt(np.expm1(log_sd**2))
