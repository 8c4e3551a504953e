"""Where a model fails: its held-out errors in each range of each input."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from frpbench.core.arrays import Array, is_missing, is_text
from frpbench.errors import unknown
from frpbench.scoring.error_statistics import MIN_TESTS
from frpbench.scoring.metric_names import MAPE, SAFETY
from frpbench.scoring.result import Result
from frpbench.scoring.result_set import ResultSet

RANGES = 4
METRICS = {name.replace("-", "_"): name for name in (MAPE, *SAFETY)}  # by their columns here
SCHEMA: dict[str, Any] = {
    **dict.fromkeys(("model", "input", "range"), pl.String),
    **dict.fromkeys(("low", "high"), pl.Float64),
    **dict.fromkeys(("n", "studies"), pl.Int64),
    **dict.fromkeys(METRICS, pl.Float64),
}


def span_text(low: float, high: float) -> str:
    return f"{low:.5g}" if low == high else f"{low:.5g} to {high:.5g}"


class Bin(NamedTuple):
    """Some tests of one input: in words, their extremes if it is a number, and which they are."""

    text: str
    low: float | None
    high: float | None
    rows: Array


def errors_by_range(result_set: ResultSet, model: str | None = None) -> pl.DataFrame:
    """Held-out scores in each quarter, or category, of each input that varies; for one model, or all.

    `low` and `high` are the extremes of a range's tests. `n` and `studies` count those that the model predicted.
    """
    results = [result for result in result_set.results if model in (None, result.model.name, *result.model.aliases)]
    if model is not None and not results:
        raise unknown("model", model, (result.model.name for result in result_set.results))
    tests = result_set.specimens
    return errors_in(result_set, results, {name: bins_of(tests.columns[name]) for name in tests.learner_inputs})


def errors_in(result_set: ResultSet, results: Sequence[Result], bins: Mapping[str, Iterable[Bin]]) -> pl.DataFrame:
    """As `errors_by_range`, in these bins of each input."""
    tests, held_out = result_set.specimens, result_set.folds.held_out
    ranges = [(name, *found) for name, own in bins.items() for found in own]
    members = np.array([rows for *_, rows in ranges], dtype=bool).reshape(len(ranges), len(tests))
    by_study = np.argsort(tests.group_numbers, kind="stable")
    study_starts = np.unique(tests.group_numbers[by_study], return_index=True)[1]
    has_fractile, rows = result_set.folds.allow_fits, []
    for result in results:
        predicted = held_out & result.covered
        inside = members & predicted
        studies = np.logical_or.reduceat(inside[:, by_study], study_starts, axis=1).sum(axis=1).tolist()
        means = _means(tests.target[predicted], result.distinct_repeats[:, predicted], inside[:, predicted])
        for (*described, _), own, study_count, scores in zip(ranges, inside, studies, means, strict=True):
            if study_count:
                fractile = _fractile(result_set, result, own) if has_fractile else None
                rows.append((result.model.name, *described, np.count_nonzero(own), study_count, *scores, fractile))
    return pl.DataFrame(rows, schema=SCHEMA, orient="row").fill_nan(None)


def _means(measured: Array, repeats: Array, inside: Array) -> list[list[float]]:
    """For each row of `inside`, the METRICS before the fractile. Each is a mean, so all ranges are summed at once."""
    with np.errstate(all="ignore"):
        ratios = repeats / measured
        of_each_test = np.array([100 * np.abs(ratios - 1), ratios, repeats > measured]).sum(axis=1)
        sums = np.where(inside[:, None], of_each_test, 0).sum(axis=2)
        means = sums / (len(repeats) * inside.sum(axis=1, keepdims=True))
    return np.where(np.isfinite(means), means, np.nan).tolist()


def _fractile(result_set: ResultSet, result: Result, rows: Array) -> float | None:
    """Every test weighs the same, as in the other columns. A range holds too few studies to weigh each alike."""
    statistics = result_set.bounds[result.model.name].statistics.among(rows)
    if statistics.tests < MIN_TESTS:
        return None
    return statistics.low_by_test if np.isfinite(statistics.low_by_test) else None


def bins_of(values: Array) -> Iterator[Bin]:
    """Quarters, or categories. Equal values are never parted."""
    known = ~is_missing(values)
    levels = np.unique(values[known])
    if len(levels) < 2:
        return
    if is_text(values):
        yield from (Bin(str(level), None, None, values == level) for level in levels)
    else:
        # Cutting on both sides of a value that fills a quarter keeps its neighbours from vanishing into it.
        cuts = np.quantile(values[known], np.arange(1, RANGES) / RANGES, method="inverted_cdf")
        crowded = [level for level in np.unique(cuts) if np.mean(values[known] == level) >= 1 / RANGES]
        edges = levels if len(levels) <= RANGES else np.union1d(cuts, np.nextafter(np.array(crowded), -np.inf))
        place = np.searchsorted(edges, values)
        for index in np.unique(place[known]):
            members = known & (place == index)
            low, high = float(values[members].min()), float(values[members].max())
            yield Bin(span_text(low, high), low, high, members)
    if not known.all():
        yield Bin("not given", None, None, ~known)
