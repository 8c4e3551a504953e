"""From the evidence of pairs of rows, and of series of such pairs, to the repeats."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple, Self

import numpy as np

from frpbench.core.arrays import Array
from frpbench.data.repeats.candidates import candidate_pairs
from frpbench.data.repeats.evidence import Load, input_evidence, load_evidence
from frpbench.data.repeats.records import Records

PRIOR = 0.1  # the share of a table's rows that are expected to be copies
PRIOR_BETWEEN_TABLES = 0.5
LIKELY, SURE = 0.0, 4.0  # log odds
PROMISING = -8.0  # a pair below this is no part of a series
MIN_SERIES = 3
MAX_ENTRIES = 4  # a specimen in more studies than this is a standard one
NEIGHBOURHOOD = 30  # rows
NEAR_SHARE = 0.25  # of altered copies, how many stand in their original's neighbourhood
STEPS = (3, 12)  # how far apart a series' rows may stand, among the later rows and among the earlier


class Repeat(NamedTuple):
    row: int  # the later position
    other: int
    series: int  # how many pairs recur together; 1 for a pair that stands alone
    is_sure: bool


@dataclass(frozen=True, eq=False)
class _Pairs:
    row: Array
    other: Array
    load: Array
    differs: Array  # pairs x inputs
    weights: Array  # pairs x inputs; zero within a study, whose tests are meant to be alike
    load_weight: Array
    odds: Array  # the log odds of being one test

    def take(self, chosen: Array) -> Self:
        return type(self)(*(values[chosen] for values in vars(self).values()))


def find_repeats(records: Records) -> list[Repeat]:
    """Pairs within a study and pairs across studies are sought apart, so that neither hides the other."""
    row, other = candidate_pairs(records)
    pairs = _weighed(records, row, other, PRIOR)
    is_across = records.study[pairs.row] != records.study[pairs.other]
    found = [*_repeats(records, pairs.take(is_across)), *_repeats(records, pairs.take(~is_across))]
    return sorted(found)


def find_shared(records: Records, first_rows: int) -> list[Repeat]:
    """The tests that two tables share, one to one. The records hold one table's rows, and then the other's."""
    row, other = candidate_pairs(records)
    between = (row >= first_rows) & (other < first_rows)
    pairs = _weighed(records, row[between], other[between], PRIOR_BETWEEN_TABLES)
    return sorted(_repeats(records, pairs), key=lambda repeat: repeat.other)


def joined_labels(labels: Array, repeats: Sequence[Repeat]) -> Array:
    """The rows' labels, where those that a chain of sure repeats links become the first of them.

    SciPy's connected_components would do, but importing it would delay every command.
    """
    names, label_of_row = np.unique(labels, return_inverse=True)
    sure = [(repeat.row, repeat.other) for repeat in repeats if repeat.is_sure]
    links = label_of_row[np.array(sure, dtype=int).reshape(-1, 2)]
    first = np.arange(len(names))
    while (first[links[:, 0]] != first[links[:, 1]]).any():
        np.minimum.at(first, links, first[links[:, ::-1]])
    return np.asarray(names[first[label_of_row]])


def _weighed(records: Records, row: Array, other: Array, prior: float) -> _Pairs:
    differs, weights = input_evidence(records, row, other)
    load, load_weight = load_evidence(records, row, other, np.asarray(differs.any(axis=1)))
    is_within = (records.study[row] == records.study[other]) | _follow_one_plan(records, row, other, differs)
    weights[is_within] = 0
    rivals = np.full(len(row), float(len(records)))
    rivals[is_within] = _rivals(records, row[is_within], other[is_within], differs[is_within], load[is_within])
    odds = weights.sum(axis=1) + load_weight + np.log(prior / rivals)
    pairs = _Pairs(row, other, load, differs, weights, load_weight, odds)
    return pairs.take((odds > PROMISING) & (~is_within | (load != Load.OTHER)) | (load == Load.EQUAL))


def _follow_one_plan(records: Records, row: Array, other: Array, differs: Array) -> Array:
    """Pairs of a specimen that many studies tested, as in a round robin. Their like inputs are no evidence."""
    alike = ~differs.any(axis=1) & (records.study[row] != records.study[other])
    ends, partners = np.concatenate([row[alike], other[alike]]), np.concatenate([other[alike], row[alike]])
    row_and_study = np.unique(ends * len(records) + records.study[partners])
    studies = 1 + np.bincount(row_and_study // len(records), minlength=len(records))
    return np.asarray(np.maximum(studies[row], studies[other]) > MAX_ENTRIES)


def _rivals(records: Records, row: Array, other: Array, differs: Array, load: Array) -> Array:
    """For pairs within a study: how many other rows there are as like these two, and so might share a load by chance.

    Replicates have identical inputs, and stand together. Rows that are nearly alike, or far apart, are rarer.
    """
    wrong = differs.sum(axis=1)
    is_identical = ~(np.abs(records.inputs[row] - records.inputs[other]) > 0).any(axis=1)
    is_far = row - other > NEIGHBOURHOOD
    count = len(records)
    rivals = np.full(len(row), float(count))
    for likeness, distance in product((is_identical, ~is_identical & (wrong == 0), wrong == 1), (is_far, ~is_far)):
        alike = likeness & distance
        neighbours = np.bincount(np.concatenate([row[alike], other[alike]]), minlength=count)
        usual = (neighbours.sum() + 1) / count
        rivals[alike] = np.maximum(neighbours[row[alike]], neighbours[other[alike]]) - 1 + usual
    rivals[~is_far & ~is_identical] /= NEAR_SHARE
    rivals[is_identical & (load == Load.CLOSE)] = count  # replicates are meant to be close
    return rivals


def _repeats(records: Records, pairs: _Pairs) -> Iterator[Repeat]:
    pairs = pairs.take(_best_matches(records, pairs))
    for members in _series(pairs):
        if len(members) == 1 and pairs.odds[members[0]] <= LIKELY:
            continue
        series = pairs.take(np.array(members))
        together = _series_odds(records, series) if len(members) > 1 else -math.inf
        is_series = together > LIKELY and len(members) >= MIN_SERIES
        faults = series.differs.sum(axis=1) + np.isin(series.load, (Load.DOUBLED, Load.OTHER))
        allowed = max(1, np.median(faults) if is_series else 0)  # a series may have its own way of being wrong
        for at in range(len(members)):
            odds = max(series.odds[at], together)
            if odds > LIKELY and faults[at] <= allowed:
                inputs_agree = not series.differs[at].any()
                row, other = int(series.row[at]), int(series.other[at])
                if records.study[row] == records.study[other]:
                    is_sure = odds > SURE and series.load[at] <= Load.DOUBLED
                else:
                    is_sure = odds > SURE and (series.load[at] <= Load.CLOSE or (is_series and inputs_agree))
                size = len(members) if is_series else 1
                yield Repeat(row, other, size, bool(is_sure))


def _best_matches(records: Records, pairs: _Pairs) -> Array:
    """The likeliest pairs first. A row gets one earlier partner, which no other row of its study gets.

    A row that is left over may then share a partner whose load it has.
    """
    order = np.lexsort([pairs.other, pairs.row, -pairs.odds.round(3)]).tolist()
    rows, others, studies = pairs.row.tolist(), pairs.other.tolist(), records.study[pairs.row].tolist()
    matched: set[int] = set()
    taken: set[tuple[int, int]] = set()
    chosen = []
    for at in order:
        if rows[at] not in matched and (others[at], studies[at]) not in taken:
            matched.add(rows[at])
            taken.add((others[at], studies[at]))
            chosen.append(at)
    matched.update(other for other, _ in taken)
    is_copy = ((pairs.load == Load.EQUAL) & (pairs.odds > LIKELY)).tolist()
    for at in order:
        if is_copy[at] and not matched.issuperset((rows[at], others[at])):
            matched.update((rows[at], others[at]))
            chosen.append(at)
    return np.array(sorted(chosen), dtype=int)


def _series(pairs: _Pairs) -> list[list[int]]:
    """Runs of pairs that stand close together on both sides. The pairs come in the order of their later rows."""
    rows, others = pairs.row.tolist(), pairs.other.tolist()
    first = list(range(len(rows)))
    for at in range(len(rows)):
        for before in reversed(range(max(at - STEPS[0], 0), at)):
            is_near = rows[at] - rows[before] <= STEPS[0] and abs(others[at] - others[before]) <= STEPS[1]
            if is_near:
                first[at] = first[before]
                break
    members = defaultdict(list)
    for at, start in enumerate(first):
        members[start].append(at)
    return list(members.values())


def _series_odds(records: Records, series: _Pairs) -> float:
    """The best pair's odds, with what each of the others adds: a value that the series repeats counts once."""
    best = int(series.odds.argmax())
    odds = float(series.odds[best])
    order = [best, *(at for at in range(len(series.row)) if at != best)]
    columns = [*zip(records.inputs[series.row].T, series.weights.T.clip(min=0), strict=True)]
    for values, weights in [*columns, (records.load[series.row], series.load_weight)]:
        odds += _new_weight(values[order].tolist(), weights[order].tolist())
    # The further apart two pairs stand, the more ways there were for them to occur by chance.
    ways = 4 * (np.diff(series.row).clip(min=1) * np.abs(np.diff(series.other)).clip(min=1)) ** 1.5
    return odds - float(np.log(ways).sum())


def _new_weight(values: Sequence[float], weights: Sequence[float]) -> float:
    by_value = dict(zip(values[1:], weights[1:], strict=True))
    by_value.pop(values[0], None)
    return sum(by_value.values())
