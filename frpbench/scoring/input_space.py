"""Members as points, so that the distance between two says how unlike they are."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from frpbench.core.arrays import Array, Arrays, complete_rows, is_missing, is_text, row_count
from frpbench.core.condition import Range
from frpbench.data.specimens import Specimens

MOST_LABELS = 20  # of one input; rarer ones share an axis
LEAST_SPREAD = 0.2  # of a logarithm, so that an input which hardly varies does not set like members far apart
UNKNOWN_KIND = -1


def of_kind(kind: Range | None, columns: Arrays) -> Array:
    """A specimen that lacks what tells the kinds apart is of none."""
    if kind is None:
        return np.ones(row_count(columns), dtype=bool)
    return complete_rows(kind.holds, columns) & kind.met(columns)


def inputs_of(tests: Specimens) -> list[str]:
    """The inputs that tell these tests apart. One that holds an assumed value does not."""
    return [name for name in tests.learner_inputs if name not in tests.card.stands_in_without]


def by_inputs_given(names: Sequence[str], columns: Arrays) -> Iterator[tuple[tuple[str, ...], Array]]:
    """Each set of these inputs that some members give, with those members' rows."""
    given = np.array([np.ones(row_count(columns), dtype=bool), *(~is_missing(columns[name]) for name in names)]).T
    for pattern in np.unique(given, axis=0):
        kept = tuple(name for name, is_given in zip(names, pattern[1:], strict=True) if is_given)
        yield kept, (given == pattern).all(axis=1)


def sample_of(studies: Array, size: int) -> Array:
    """The positions of at most `size` tests. A study's share goes with the square root of its size."""
    generator = np.random.default_rng(0)
    _, study, sizes = np.unique(studies, return_inverse=True, return_counts=True)
    by_study = np.lexsort([generator.random(len(study)), study])
    turn = np.empty(len(study))
    turn[by_study] = np.arange(len(study)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    priority = (turn + generator.random(len(sizes))[study]) / np.sqrt(sizes[study])
    return np.sort(np.argsort(priority, kind="stable")[:size])


class Points(NamedTuple):
    z: Array  # members x axes
    kind: Array  # each member's place among the problem's kinds

    def take(self, rows: Array) -> Self:
        return type(self)(self.z[rows], self.kind[rows])


@dataclass(frozen=True, eq=False)
class NumberAxis:
    """An input's logarithm, in standard deviations of the tests."""

    size: float  # arcsinh is a logarithm above this size, and unlike one it takes zero
    centre: float
    spread: float
    varying: int  # 1 if the tests differ in it

    @classmethod
    def of(cls, given: Array) -> Self:
        sizes = np.abs(given[given != 0]) if given.any() else np.ones(1)
        size = sizes.min() / 10 if (given > 0).all() else np.median(sizes)
        logs = np.arcsinh(given / size)
        return cls(size, logs.mean(), np.hypot(logs.std(), LEAST_SPREAD), int(np.ptp(given) > 0))

    def place(self, values: Array) -> Array:
        return np.asarray(np.nan_to_num((np.arcsinh(values / self.size) - self.centre) / self.spread)[:, None])


@dataclass(frozen=True, eq=False)
class LabelAxes:
    """0 or 1 for each label, less its share of the tests. The last axis stands for every other label."""

    labels: Array
    shares: Array

    @classmethod
    def of(cls, given: Array) -> Self:
        labels, counts = np.unique(given, return_counts=True)
        common = np.argsort(-counts, kind="stable")[:MOST_LABELS]
        return cls(labels[common], np.append(counts[common], len(given) - counts[common].sum()) / len(given))

    @property
    def varying(self) -> int:
        return int(((self.shares > 0) & (self.shares < 1)).sum())

    def place(self, values: Array) -> Array:
        has_label = values[:, None] == self.labels
        indicators = np.column_stack([has_label, ~has_label.any(axis=1)])
        return np.where(is_missing(values)[:, None], 0, indicators - self.shares)


@dataclass(frozen=True, eq=False)
class InputSpace:
    """A value that is not given lies at the tests' mean. Two unrelated tests are about 1.2 apart."""

    axes: dict[str, NumberAxis | LabelAxes]
    kinds: Sequence[Range]
    kind_axes: LabelAxes | None

    @classmethod
    def of(cls, columns: Arrays, inputs: Sequence[str], kinds: Sequence[Range]) -> Self:
        axes: dict[str, NumberAxis | LabelAxes] = {}
        for name in inputs:
            given = columns[name][~is_missing(columns[name])]
            if len(given):
                axes[name] = LabelAxes.of(given) if is_text(given) else NumberAxis.of(given)
        kind = kinds_of(kinds, columns)
        known = _kind_labels(kind[kind != UNKNOWN_KIND])
        return cls(axes, kinds, LabelAxes.of(known) if kinds and len(known) else None)

    @property
    def divisor(self) -> float:
        """It makes a distance the root mean square over the axes on which the tests differ."""
        every = [*self.axes.values(), *filter(None, [self.kind_axes])]
        return float(np.sqrt(max(sum(axis.varying for axis in every), 1)))

    def by_input(self, columns: Arrays) -> dict[str, Array]:
        """For each input, members x its axes."""
        return {name: axis.place(columns[name]) / self.divisor for name, axis in self.axes.items()}

    def place(self, columns: Arrays) -> Points:
        kind = kinds_of(self.kinds, columns)
        parts = [np.empty((len(kind), 0)), *self.by_input(columns).values()]
        if self.kind_axes:
            parts.append(self.kind_axes.place(_kind_labels(kind)) / self.divisor)
        return Points(np.hstack(parts), kind)


def distances(first: Array, second: Array) -> Array:
    from scipy.spatial.distance import cdist  # slow to import, and most commands need none of it

    return np.asarray(cdist(first, second))


def kinds_of(kinds: Sequence[Range], columns: Arrays) -> Array:
    """Each member's place among the kinds. Where the problem has none, every member is of the first."""
    found = np.full(row_count(columns), UNKNOWN_KIND if kinds else 0)
    for index, kind in enumerate(kinds):
        found[of_kind(kind, columns)] = index
    return found


def _kind_labels(kind: Array) -> Array:
    return np.where(kind == UNKNOWN_KIND, "", kind.astype(str))
