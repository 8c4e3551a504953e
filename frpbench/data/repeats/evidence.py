"""How much more likely two rows' agreement is if they are one test than if they are two (Fellegi and Sunter's weights).

Each weight is the logarithm of that ratio. A rare value in common weighs more than a usual one.
"""

import math
from enum import IntEnum

import numpy as np

from frpbench.core.arrays import Array
from frpbench.data.repeats.records import Records

EQUAL, ROUNDED, NEAR = 0.005, 0.03, 0.1  # gaps between two inputs, on a log scale
INPUT_SHARES = np.array([0.7, 0.15, 0.07, 0.08])  # of copies, how many have each of those gaps, or a wider one
SCATTER = 0.2  # of ln(load), between two laboratories' tests of like specimens
REPLICATE_SCATTER = 0.1  # the same within one study
LOAD_ROUNDING = (0.0003, 0.01)  # the least, as a conversion of units hides it, and the most
DOUBLED_WITHIN = 0.003


class Load(IntEnum):
    """How the loads of two rows compare."""

    EQUAL = 0  # to their rounding
    DOUBLED = 1
    CLOSE = 2
    OTHER = 3


LOAD_SHARES = np.array([0.6, 0.05, 0.2, 0.15])  # of copies, how many compare in each way


def _rounding(records: Records, one: Array, other: Array) -> Array:
    coarser = np.maximum(records.rounding[one], records.rounding[other])
    return np.asarray(np.clip(1.02 * coarser, *LOAD_ROUNDING))


def are_equal_loads(records: Records, one: Array, other: Array) -> Array:
    return np.asarray(np.abs(records.load[one] - records.load[other]) <= _rounding(records, one, other))


def load_evidence(records: Records, one: Array, other: Array, are_unlike: Array) -> tuple[Array, Array]:
    """For each pair, its `Load` and the weight of that."""
    gap = np.abs(records.load[one] - records.load[other])
    rounding = _rounding(records, one, other)
    halving = np.maximum(rounding, DOUBLED_WITHIN)
    outcomes = [gap <= rounding, np.abs(gap - math.log(2)) <= halving, gap <= ROUNDED]
    kind = np.select(outcomes, [Load.EQUAL, Load.DOUBLED, Load.CLOSE], Load.OTHER)
    scatter = np.where(records.study[one] == records.study[other], REPLICATE_SCATTER, SCATTER)
    density = 2 / (scatter * math.sqrt(2 * math.pi))  # of small gaps between two tests
    doubling = halving * np.where(are_unlike, 1, 0.01)  # twice the width may carry twice the load; a twin does not
    by_chance = density * np.select(outcomes, [rounding, doubling, ROUNDED], 1 / density - ROUNDED)
    return kind, np.log(LOAD_SHARES[kind] / by_chance)


def input_evidence(records: Records, one: Array, other: Array) -> tuple[Array, Array]:
    """Pairs x inputs: whether each input differs by more than rounding could explain, and its weight."""
    differs = np.zeros((len(one), records.inputs.shape[1]), dtype=bool)
    weights = np.zeros(differs.shape, dtype=np.float32)
    others = len(records) - np.bincount(records.study)[records.study] + 1
    # A value's chance is best known from the row that has more others to go by, as when a few tests meet a dataset.
    share = others[one] / (others[one] + others[other])
    for column, independence in enumerate(_independence(records.inputs)):
        values = records.inputs[:, column]
        gap = np.abs(values[one] - values[other])
        level = np.searchsorted([EQUAL, ROUNDED, NEAR], gap)
        by_row = _weights_by_level(values.astype(float), records.study)
        by_row[:, :-1] *= independence
        mean = share * by_row[one, level] + (1 - share) * by_row[other, level]
        weights[:, column] = np.where(np.isnan(gap), 0, mean)
        differs[:, column] = gap > NEAR
    return differs, weights


def _weights_by_level(values: Array, study: Array) -> Array:
    """Rows x levels. The chance of a gap is the share of other studies' rows that lie so close."""
    known = ~np.isnan(values)
    values = np.where(known, values, np.inf)
    by_study = np.where(known, values + 1e6 * study, np.inf)
    others = known.sum() - np.bincount(study, known)[study]
    near = _count_near(values) - _count_near(by_study)
    shares = (near + 1) / (others[:, None] + 1)
    agreeing = np.log(INPUT_SHARES[:-1] / shares).clip(min=0)
    differing = np.log(INPUT_SHARES[-1] / (1 - shares[:, -1]).clip(min=INPUT_SHARES[-1]))
    return np.column_stack([agreeing, differing])


def _count_near(values: Array) -> Array:
    """Rows x levels: how many values lie within each level's gap of the row's own."""
    distinct, position, counts = np.unique(values, return_inverse=True, return_counts=True)
    below = np.concatenate([[0], np.cumsum(counts)])
    gaps = np.array([[EQUAL], [ROUNDED], [NEAR]])
    near = (
        below[np.searchsorted(distinct, distinct + gaps, "right")] - below[np.searchsorted(distinct, distinct - gaps)]
    )
    return np.asarray(near.T[position])


def _independence(inputs: Array) -> Array:
    """1 for an input that tells what no other does; 1/2 for each of two that go together, as an area and a diameter."""
    ranks = np.zeros(inputs.shape)
    for column, values in enumerate(inputs.T):
        known = ~np.isnan(values)
        _, position, counts = np.unique(values[known], return_inverse=True, return_counts=True)
        doubled_rank = 2 * np.cumsum(counts) - counts  # equal values share their mean rank
        ranks[known, column] = doubled_rank[position] - known.sum()
    ranks /= np.linalg.norm(ranks, axis=0).clip(min=1)
    return np.asarray(1 / ((ranks.T @ ranks) ** 2).sum(axis=0).clip(min=1))
