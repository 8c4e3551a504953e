"""The pairs of rows that are worth comparing, by the sorted-neighbourhood method. Its time grows as n log n."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from frpbench.core.arrays import Array
from frpbench.data.repeats.evidence import ROUNDED, are_equal_loads
from frpbench.data.repeats.records import Records

BIN = 0.08  # the width, on a log scale, within which values sort as equal
COMPARISONS = 400_000  # in each order: a small table gets a wide window
WINDOWS = (4, 40)  # the least and the most neighbours that a row is compared with


def candidate_pairs(records: Records) -> tuple[Array, Array]:
    """Positions of later rows and of earlier ones, which share half their inputs or two successive loads."""
    count = len(records)
    window = min(int(np.clip(COMPARISONS // count, *WINDOWS)), count - 1)
    found = [np.empty(0, dtype=np.int64)]
    for order in _orders(records):
        inputs = records.inputs[order].T.copy()  # NumPy sums whole rows far faster than along short ones
        for offset in range(1, window + 1):
            gaps = np.abs(inputs[:, offset:] - inputs[:, :-offset])
            are_alike = (gaps <= ROUNDED).sum(axis=0, dtype=np.int8) >= (gaps > ROUNDED).sum(axis=0, dtype=np.int8)
            found.append(_codes(order[offset:][are_alike], order[:-offset][are_alike], count))
    found += _successive_loads(records, window)
    codes = pl.Series(np.concatenate(found)).unique().sort()  # several times as fast as np.unique
    return np.divmod(codes.to_numpy(), count)


def _orders(records: Records) -> Iterator[Array]:
    """Each column leads one order, so that a wrong value parts two copies in only some of them."""
    values = np.nan_to_num(np.column_stack([records.inputs, records.load]), nan=1000)
    columns = values.shape[1]
    for first in range(columns):
        bins = np.floor(values / BIN + (first + 0.5) / columns).astype(np.int32)
        # Keys of 16 bits sort by radix. Only the codes of thousands of labels wrap round, and equal ones stay equal.
        keys = np.roll(bins.astype(np.int16), -first, axis=1).T[::-1]
        yield np.lexsort([records.load, *keys])
    yield np.lexsort([*values.T])


def _successive_loads(records: Records, window: int) -> Iterator[Array]:
    order = np.lexsort([records.load[1:], records.load[:-1]])
    for offset in range(1, window + 1):
        one, other = order[offset:], order[:-offset]
        both = are_equal_loads(records, one, other) & are_equal_loads(records, one + 1, other + 1)
        for step in (0, 1):
            yield _codes(one[both] + step, other[both] + step, len(records))


def _codes(one: Array, other: Array, count: int) -> Array:
    return np.asarray(np.maximum(one, other).astype(np.int64) * count + np.minimum(one, other))
