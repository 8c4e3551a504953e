"""The one place that decides what may be shown of a dataset's tests.

A page or a figure never holds the tests. It holds `PerTest` values, which answer only in ways that rest on
`min_cell_size` tests or more, and scores that went through `redact`. Where nothing is withheld, that size is 1.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
import polars as pl

from frpbench.core.arrays import Array, is_missing, is_text
from frpbench.core.card import Card
from frpbench.core.errata import WHOLE_ROW
from frpbench.core.reading import Reading
from frpbench.errors import Choice, InputError
from frpbench.output.tables import to_figures
from frpbench.scoring.by_range import METRICS, Bin, bins_of, span_text
from frpbench.scoring.metric_names import MAPE
from frpbench.scoring.result import Result
from frpbench.scoring.result_set import ResultSet
from frpbench.scoring.statistics import pearson
from frpbench.views.figures.axes import Axis

MIN_TESTS = 5
# What a card says of its dataset as a whole. Any other field, a new one too, is withheld.
CARD_FIELDS = (
    "problem title version source credit doi licence grouping url sha256 official default variant_of "
    "based_on stands_in_without part earlier_version_of doubtful confirmed tests"
)
CARD_REMARKS = ("left_out", "estimated", "doubts")


def min_cell_size_of(card: Card, published: bool) -> int:
    """The licence rule: on how many tests, at the least, whatever is shown must rest."""
    return MIN_TESTS if published and not card.licence.strip() else 1


def redact(result_sets: Sequence[ResultSet], min_cell_size: int) -> Sequence[ResultSet]:
    """One dataset's result sets, less every text that may quote a test and every score of too few tests."""
    if min_cell_size == 1:
        return result_sets
    tests = replace(result_sets[0].specimens, card=_redact_card(result_sets[0].specimens.card))
    safe = []
    for result_set in result_sets:
        parts = list(result_set.folds.parts().values())
        if any(rows.sum() < min_cell_size for rows in parts):
            raise InputError(
                f"A split of {tests.name} has under {min_cell_size} tests, so its scores would describe single tests, "
                "and the card states no licence. Use a larger split.",
                Choice("To keep the site to yourself", {"publish": False}),
            )
        safe.append(
            replace(result_set, specimens=tests, results=[_redact_result(r, parts) for r in result_set.results])
        )
    return safe


def _redact_card(card: Card) -> Card:
    kept: dict[str, Any] = {name: getattr(card, name) for name in CARD_FIELDS.split()}
    pointer = "withheld here; the dataset's card has it"
    for name in CARD_REMARKS:
        if remark := getattr(card, name):
            kept[name] = pointer if isinstance(remark, str) else [pointer]
    kept["errata"] = [
        replace(own, value=own.value if own.column in (WHOLE_ROW, "study") else "corrected", reason=f"It is {pointer}.")
        for own in card.errata
    ]
    return Card(card.name, read=Reading(where="a withheld condition holds" if card.read.where else None), **kept)


def _redact_result(result: Result, parts: Sequence[Array]) -> Result:
    """An error message, or a model's own account of a fit, may quote a row."""
    predictions = result.predictions.copy()
    for rows in parts:
        if np.isfinite(predictions[:, rows]).all(axis=0).sum() < MIN_TESTS:
            predictions[:, rows] = np.nan
    reason = "a local report gives the cause" if result.status == "failed" else result.reason
    return replace(result, predictions=predictions, reason=reason, fits=[{**f, "details": {}} for f in result.fits])


def redact_ranges(errors: pl.DataFrame, min_cell_size: int) -> pl.DataFrame:
    """`errors_in` the `public_bins`, less the ranges of too few tests."""
    if min_cell_size == 1 or errors.is_empty():
        return errors
    sizes = errors.group_by("model", "input", maintain_order=True).agg("n")["n"].to_list()
    errors = errors.filter(np.concatenate([_kept(np.array(own), min_cell_size) for own in sizes]))
    return errors.with_columns(pl.col(list(METRICS)).round(2)).with_columns(pl.col(MAPE).round(0))


def public_bins(values: Array, axis: Axis | None, min_cell_size: int) -> Iterator[Bin]:
    """Where tests are withheld, a number is cut only at the round edges of its axis, and the end bins are open."""
    if min_cell_size == 1 or axis is None:
        yield from bins_of(values)
        return
    for text, first, last, rows in bins_of(np.where(is_missing(values), np.nan, axis.class_of(values))):
        if first is not None and last is not None:
            text = _bin_text(values[rows], axis.edges[int(first)], axis.edges[int(last) + 1])
        yield Bin(text, None, None, rows)


def _bin_text(values: Array, start: float, end: float) -> str:
    low, high = values.min(), values.max()
    if low == high:  # a value that all the bin's tests share
        return span_text(low, high)
    if low < start:
        return f"under {end:.5g}"
    return f"{start:.5g} and above" if high >= end else f"{start:.5g} to under {end:.5g}"


def count_text(count: int, min_cell_size: int) -> str:
    return f"under {min_cell_size}" if 0 < count < min_cell_size else f"{count:,}"


def _kept(sizes: Array, min_cell_size: int, most: int | None = None) -> Array:
    """Which groups may stand alone. The rest are never too few together, or a subtraction would describe them."""
    largest_first = np.argsort(-sizes, kind="stable")
    count = np.count_nonzero(sizes[largest_first[:most]] >= min_cell_size)
    if count and 0 < sizes[largest_first[count:]].sum() < min_cell_size:
        count -= 1
    kept = np.zeros(len(sizes), dtype=bool)
    kept[largest_first[:count]] = True
    return kept


class PerTest:
    """A number or a label for each test, or a number for each repeat and test. Some may be missing."""

    def __init__(self, values: Array, min_cell_size: int) -> None:
        self._values = values if values.ndim == 2 else values[None]
        self._given = ~is_missing(self._values[0])
        self._min_cell_size = min_cell_size
        self.is_text = is_text(values)
        self.count = int(np.count_nonzero(self._given))

    def each(self) -> Array | None:
        """Every test's value in the first repeat. None if they are withheld."""
        return self._values[0] if self._min_cell_size == 1 else None

    def first_repeat(self) -> Self:
        return type(self)(self._values[0], self._min_cell_size)

    def among(self, others: "PerTest") -> Self:
        """Only the tests that `others` has."""
        return type(self)(np.where(others._given, self._values, "" if self.is_text else np.nan), self._min_cell_size)

    def filled(self, label: str) -> Self:
        return type(self)(np.where(self._given, self._values, label), self._min_cell_size)

    def groups(self, most: int, rest: str, with_spans: bool = False) -> dict[str, Self]:
        """The tests of each label. Those too rare, or not among the `most` commonest, come last and together."""
        names, label_of_given, sizes = np.unique(self._values[0][self._given], return_inverse=True, return_counts=True)
        kept = _kept(sizes, self._min_span_size if with_spans else self._min_cell_size, most) & (names != rest)
        group_of_test = np.full(len(self._given), -1)
        group_of_test[self._given] = np.where(kept, kept.cumsum() - 1, kept.sum())[label_of_given]
        groups = {}
        for number, name in enumerate([*names[kept].tolist(), rest]):
            groups[name] = type(self)(np.where(group_of_test == number, 1.0, np.nan), self._min_cell_size)
        return {name: group for name, group in groups.items() if group.count >= self._min_cell_size}

    def axis(self, title: str, below: float = 1, above: float = 1) -> Axis:
        """`below` and `above` are factors that leave room at its ends."""
        return Axis.spanning(title, np.multiply(self._ends(), [below, above]))

    def span(self, axis: Axis) -> list[float] | None:
        if self.count < self._min_span_size:
            return None
        low, high = self._ends()
        if self._min_cell_size == 1:
            return [low, high]
        start, end = axis.around(low, high)
        if start == 0 < low:  # no test has a thickness of zero
            start = to_figures(low, 1)
        return [start, end]

    def mean_and_sd(self) -> tuple[float | None, float | None]:
        if self.count < self._min_cell_size or self._is_dominated():
            return None, None
        known = self._known()
        mean = known.sum() / len(known)
        sd = np.sqrt(np.square(known - mean).sum() / (len(known) - 1)) if len(known) > 1 else None
        return self._rounded(mean), self._rounded(sd)

    def correlation(self, other: "PerTest") -> float | None:
        is_enough = (self._given & other._given).sum() >= max(3, self._min_cell_size)
        return pearson(self._values[0], other._values[0]) if is_enough else None

    def beyond(self, axis: Axis) -> str:
        """Owns up to the values that are drawn on the frame."""
        count = int((axis.clip(self._values) != self._values)[:, self._given].any(axis=0).sum())
        return (
            f"{count_text(count, self._min_cell_size).capitalize()} beyond the axis, drawn at its end" if count else ""
        )

    def bins(self, edges: Array) -> tuple[Array, Array]:
        """A histogram whose end classes are open: the indices of the edges that remain, and the tests between them.

        Classes with too few tests are joined. Stray tests before a full class are counted in it, which keeps its shape.
        """
        counts = np.bincount(Axis("", edges).class_of(self._known()), minlength=len(edges) - 1)
        if self._min_cell_size == 1:
            return np.arange(len(edges)), counts / len(self._values)
        least = self._min_cell_size * len(self._values)
        cuts, sizes = [0], [counts[0]]
        for edge in range(1, len(counts)):
            is_closed = sizes[-1] >= least and not 0 < counts[edge:].sum() < least
            if is_closed or counts[edge] >= least:
                strays = 0 if is_closed else sizes[-1]
                sizes[-1] -= strays
                cuts.append(edge)
                sizes.append(strays)
            sizes[-1] += counts[edge]
        return np.array([*cuts, len(counts)]), np.array(sizes) / len(self._values)

    def cells(self, across: Axis, other: "PerTest", up: Axis) -> list[tuple[int, int, int, int]]:
        """The tests in square cells, the largest first: each one's first class across and up, side and count.

        The tests of a cell with too few are counted in one of twice the side, and so on.
        """
        both = self._given & other._given
        columns, rows = across.class_of(self._values[0][both]), up.class_of(other._values[0][both])
        cells, side, height = [], 1, len(up.edges)
        while len(columns) >= self._min_cell_size:
            corner_of_test = (columns // side * height + rows // side) * side
            sizes = np.bincount(corner_of_test)
            kept = _kept(sizes, self._min_cell_size)
            cells += [(*divmod(corner, height), side, int(sizes[corner])) for corner in np.flatnonzero(kept).tolist()]
            left = ~kept[corner_of_test]
            columns, rows, side = columns[left], rows[left], 2 * side
        return cells[::-1]

    @property
    def _min_span_size(self) -> int:
        return 1 if self._min_cell_size == 1 else 2 * self._min_cell_size

    def _known(self) -> Array:
        return self._values.compress(self._given, axis=1).ravel()

    def _ends(self) -> tuple[float, float]:
        """The values that `min_cell_size` tests reach at each end: the extremes, where nothing is withheld."""
        ordered = np.sort(self._known())
        depth = (
            0 if self._min_cell_size == 1 else min(self._min_cell_size * len(self._values) - 1, (len(ordered) - 1) // 2)
        )
        return float(ordered[depth]), float(ordered[-1 - depth])

    def _is_dominated(self) -> bool:
        """Whether one withheld test holds most of the variance, so that the mean and SD would give its value."""
        if self._min_cell_size == 1:
            return False
        known = self._known()
        squares = (known - known.mean()) ** 2
        return bool(squares.max() > squares.sum() / 2)

    def _rounded(self, value: float | None) -> float | None:
        return value if value is None else to_figures(value, 3)


class Errors(PerTest):
    """Predicted less measured, in per cent of measured."""

    @staticmethod
    def common_axis(errors: Sequence["Errors"]) -> Axis:
        return Axis.of_errors(np.concatenate([np.clip(each._known(), *each._ends()) for each in errors]))

    def quartiles(self) -> list[float | None]:
        return [self._rounded(value) for value in np.percentile(np.clip(self._known(), *self._ends()), [25, 50, 75])]

    def _is_dominated(self) -> bool:
        return False  # to leave out a study with one large error would make the model look better

    def _rounded(self, value: float | None) -> float | None:
        # Predictions are public: exact means of many models on a few tests could be solved for the measured values.
        return value if value is None else float(round(value, 2 if self._min_cell_size == 1 else 0))
