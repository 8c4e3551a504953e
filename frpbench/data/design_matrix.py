"""Tests as scikit-learn passes them round: a table of numbers, whose rows can be traced back to their studies."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import polars as pl

from frpbench.core.arrays import Array, levels, portable
from frpbench.core.problem import Problem
from frpbench.core.settings import Protocol
from frpbench.data.protocol import Folds, assign_repeats, blocks_of
from frpbench.errors import InputError

if TYPE_CHECKING:
    from frpbench.data.specimens import Specimens


def design_matrix(tests: Specimens) -> pl.DataFrame:
    """The measured columns. A category becomes a column of 0 and 1 for each label, as in "fibre=GFRP"."""
    columns = []
    for name in tests.given:
        values = tests.columns[name]
        if tests.frame[name].dtype == pl.String:
            columns += [pl.Series(f"{name}={label}", values == label).cast(pl.Float64) for label in levels(values)]
        else:
            columns.append(tests.frame[name].cast(pl.Float64))
    return pl.DataFrame(columns)


def as_frame(X: Any) -> pl.DataFrame:
    """From a polars or pandas frame, or an array, whose columns are then x0, x1 and so on."""
    if not hasattr(X, "columns"):
        if np.ndim(X) != 2:
            raise InputError("X must be a table, with one row a test.")
        X = pl.DataFrame({f"x{index}": column for index, column in enumerate(np.asarray(X, dtype=float).T)})
    elif not isinstance(X, pl.DataFrame):
        cells = X.astype(object).where(X.notna(), None)
        X = pl.DataFrame({str(name): cells[name].tolist() for name in X.columns}, strict=False)
    return X.with_columns(pl.selectors.numeric().cast(pl.Float64).fill_nan(None))


def with_labels(frame: pl.DataFrame, problem: Problem) -> pl.DataFrame:
    """Each category as one column of labels again."""
    for column in problem.columns:
        start = f"{column.name}="
        indicators = [name for name in frame.columns if name.startswith(start)]
        if indicators and column.categories is not None:
            labels = [pl.when(frame[name] > 0.5).then(pl.lit(name.removeprefix(start))) for name in indicators]
            frame = frame.with_columns(pl.coalesce(labels).alias(column.name)).drop(indicators)
    return frame


@dataclass(frozen=True, eq=False)
class Register:
    """The study of each row of a design matrix. scikit-learn hands on rows alone, so they are known by their values."""

    name: str
    columns: Sequence[str] = field(repr=False)
    positions: Mapping[bytes, Sequence[int]] = field(repr=False)  # among the tests, by row with its target and without
    target: Array = field(repr=False)
    studies: Array = field(repr=False)
    blocks: Array = field(repr=False)  # the sets of studies that no fold may split

    @classmethod
    def of(cls, tests: Specimens) -> Self:
        positions: dict[bytes, list[int]] = {}
        for target in (None, tests.target):
            for position, key in enumerate(_keys(tests.X.to_numpy(), target)):
                positions.setdefault(key, []).append(position)
        return cls(tests.name, tests.X.columns, positions, tests.target, tests.groups, blocks_of(tests, Protocol()))

    def keys(self, X: Any, y: Any = None) -> list[bytes]:
        """There are none if X has other columns."""
        frame = as_frame(X)
        if set(self.columns) <= set(frame.columns):
            frame = pl.DataFrame([frame[name] for name in self.columns])
        if frame.width != len(self.columns) or pl.String in frame.dtypes:
            return []
        return _keys(frame.to_numpy().astype(float), y)

    def matches(self, X: Any, y: Any = None) -> list[Sequence[int]]:
        """For each row, the tests that it may be. The target tells apart tests that have the same inputs."""
        keys = zip(self.keys(X, y), self.keys(X), strict=True)
        found = [self.positions.get(whole) or self.positions.get(inputs, ()) for whole, inputs in keys]
        return found or [()] * len(X)

    def trace(self, X: Any, y: Any = None) -> Array:
        """Each row's study, or "". Rows that are alike take the studies of their tests in turn."""
        found, met = [], Counter[tuple[int, ...]]()
        for tests in map(tuple, self.matches(X, y)):
            found.append(self.studies[tests[min(met[tests], len(tests) - 1)]] if tests else "")
            met[tests] += 1
        return np.array(found, dtype=str)


def _keys(matrix: Array, target: Any) -> list[bytes]:
    rows = matrix if target is None else np.column_stack([matrix, np.asarray(target, dtype=float)])
    return [row.tobytes() for row in portable(rows)]


@dataclass(frozen=True, eq=False)
class Splitter:
    """The folds of a run, as a scikit-learn `cv`. Other rows, as inside a stack, are assigned by the same rule."""

    folds: Folds = field(repr=False)
    register: Register
    rows: Sequence[bytes] = field(repr=False)
    keeps_groups: bool

    def __iter__(self) -> Iterator[tuple[Array, Array]]:
        return _splits(self.folds)

    def __len__(self) -> int:
        return len(self.folds.places())

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return len(self) if X is None else len(self._folds_for(X, y, groups).places())

    def split(self, X: Any = None, y: Any = None, groups: Any = None) -> Iterator[tuple[Array, Array]]:
        return _splits(self.folds if X is None else self._folds_for(X, y, groups))

    def get_metadata_routing(self) -> Any:
        """With scikit-learn's metadata routing on, this asks for `groups`."""
        from sklearn.model_selection import GroupKFold

        return GroupKFold().get_metadata_routing()

    def _folds_for(self, X: Any, y: Any, groups: Any) -> Folds:
        protocol, name = self.folds.protocol, self.register.name
        if any(values is not None and len(values) != len(X) for values in (y, groups)):
            raise InputError("y and groups must hold one value for each row of X.")
        matches = self._matches(X, y)
        is_in_order = len(X) == len(self.rows) and all(row in tests for row, tests in enumerate(matches))
        if protocol.name in ("holdout", "own-tests"):
            if not is_in_order:
                raise InputError(f"A split under {protocol.name} is of all the tests of {name}, in their order.")
            return self.folds
        if not self.keeps_groups:
            return self.folds if len(X) == len(self.rows) else _assigned(np.arange(len(X)).astype(str), protocol)
        if groups is None and not all(matches):
            raise InputError(f"These rows are not those of {name}, so give their studies as groups.")
        if is_in_order:
            matches = [[row] for row in range(len(X))]
        return _assigned(self._blocks(matches, groups), protocol)

    def _matches(self, X: Any, y: Any) -> list[Sequence[int]]:
        """Columns of the user's own making cannot be traced, but the whole target in its order can."""
        matches = self.register.matches(X, y)
        if not all(matches) and y is not None and np.array_equal(np.ravel(y), self.register.target):
            return [[row] for row in range(len(X))]
        return matches

    def _blocks(self, matches: Sequence[Sequence[int]], groups: Any) -> Array:
        """A row that may be of several studies, by its values or by `groups`, keeps them all in one fold."""
        register = self.register
        choices = [set(register.blocks[list(tests)].tolist()) for tests in matches]
        if groups is not None:
            block_of = dict(zip(register.studies.tolist(), register.blocks.tolist(), strict=True))
            named = [block_of.get(group, group) for group in np.asarray(groups, dtype=str).ravel().tolist()]
            choices = [{one} if one in traced else {one, *traced} for one, traced in zip(named, choices, strict=True)]
        return _joined(choices)


def _joined(choices: Sequence[set[str]]) -> Array:
    """One label for each set, which all sets that overlap share."""
    from scipy.cluster.hierarchy import DisjointSet

    labels = DisjointSet(sorted(set().union(*choices)))
    for first, *others in map(sorted, choices):
        for other in others:
            labels.merge(first, other)
    return np.array([labels[min(choice)] for choice in choices])


def _assigned(blocks: Array, protocol: Protocol) -> Folds:
    if len(np.unique(blocks)) < 2:
        raise InputError("These rows cannot be split without splitting a study. Are the groups in the order of X?")
    return Folds(protocol, assign_repeats(blocks, protocol))


def _splits(folds: Folds) -> Iterator[tuple[Array, Array]]:
    scored = folds.held_out
    for place in folds.places():
        training, predicted = folds.split(*place)
        yield np.flatnonzero(training), np.flatnonzero(predicted & scored)
