"""Scores and ranks, always computed from results and their tests."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from frpbench.core.arrays import Array
from frpbench.core.condition import Range
from frpbench.core.metric import Metric, mean_scores
from frpbench.core.problem import Problem
from frpbench.data.protocol import MIN_ROWS, Folds
from frpbench.data.specimens import Specimens
from frpbench.errors import unknown
from frpbench.registry.catalogue import find_metric
from frpbench.scoring.error_statistics import MIN_TESTS, why_too_few
from frpbench.scoring.input_space import of_kind
from frpbench.scoring.metric_names import FRACTILE, MAPE, RANK_BY, WHICH_RATIOS
from frpbench.scoring.prediction_interval import PredictionInterval
from frpbench.scoring.ranking import (
    Paired,
    bootstrap_mape,
    interval,
    paired,
    paired_with_each,
    percentage_errors,
    rank_points,
    ranks_of,
)
from frpbench.scoring.result import Result

STATUS_ORDER = ("ok", "partial", "in-sample", "not-applicable", "failed")
LEADING: dict[str, Any] = {
    "dataset": pl.String,
    "protocol": pl.String,
    "part": pl.String,
    "scored_on": pl.String,
    "model": pl.String,
    "aliases": pl.List(pl.String),
    "kind": pl.String,
    "family": pl.String,
    "status": pl.String,
    "reason": pl.String,
    "n": pl.Int64,
    "rank": pl.Int64,
    "points": pl.Int64,
}
TRAILING: dict[str, Any] = {
    "mape_low": pl.Float64,
    "mape_high": pl.Float64,
    "tied_with_leader": pl.Boolean,
    "mape_by_study": pl.Float64,
    "not_predicted": pl.Int64,
    "outside_validity": pl.Int64,
    "non_positive": pl.Int64,
    "estimated": pl.List(pl.String),
    "seconds": pl.Float64,
    "verified": pl.String,
    "ratios": pl.String,
}
DIFFERENCES: dict[str, Any] = {
    **dict.fromkeys(("first", "second"), pl.String),
    **dict.fromkeys(("difference", "low", "high"), pl.Float64),
    "tied": pl.Boolean,
    "better": pl.String,
}


@dataclass(frozen=True, eq=False)
class ResultSet:
    """The results of several models on the same tests and folds."""

    specimens: Specimens
    folds: Folds
    results: Sequence[Result]
    metrics: Mapping[str, Metric]

    @cached_property
    def bounds(self) -> dict[str, PredictionInterval]:
        """Each model's error statistics and prediction interval, as `predict` reads it."""
        return {result.model.name: PredictionInterval.of(result, self.specimens) for result in self.results}

    @cached_property
    def ranked(self) -> dict[str, Result]:
        return {result.model.name: result for result in self.results if result.status == "ok"}

    @cached_property
    def without_doubtful(self) -> "ResultSet | None":
        """The same predictions, less the tests that the card names as doubtful. None if there are none, or too many."""
        kept = ~self.specimens.doubtful
        if kept.all() or (kept & self.folds.held_out).sum() < MIN_ROWS:
            return None
        return self._take(kept)

    @cached_property
    def by_kind(self) -> dict[Range | None, "ResultSet"]:
        """For each kind of member; or for None, which is all together, unless every kind has enough tests."""
        tests = self.specimens
        kinds = {kind: of_kind(kind, tests.columns) for kind in tests.problem.kinds}
        kinds = {kind: rows for kind, rows in kinds.items() if rows.any()}
        if not kinds or any(why_too_few(tests.groups[rows & self.folds.held_out]) for rows in kinds.values()):
            return {None: self}
        return {kind: self if rows.all() else self._take(rows) for kind, rows in kinds.items()}

    def _take(self, rows: Array) -> "ResultSet":
        """The models that predict all of these tests. Each is ranked here, though it may miss other tests."""
        folds = self.folds.take(rows)
        scored = np.any(list(folds.parts().values()), axis=0)
        results = []
        for result in self.results:
            predictions = result.predictions[:, rows]
            if result.status not in ("ok", "partial") or not np.isfinite(predictions[:, scored]).all():
                continue
            own = replace(result, folds=folds, specimens=result.specimens[rows], predictions=predictions)
            outside = {"any": int((~own.is_valid).sum())}
            results.append(replace(own, status="ok", reason="", outside_validity=outside))
        return ResultSet(self.specimens.take(rows), folds, results, self.metrics)

    def metric(self, name: str) -> Metric:
        return find_metric(name, self.metrics.values())

    def metrics_named(self, names: Iterable[str]) -> list[Metric]:
        """Each once, though it be named twice or by an alias."""
        return list({metric.name: metric for metric in map(self.metric, names)}.values())

    def divisor(self, on: str | None) -> Array:
        """What turns the target into the quantity that is scored."""
        column = _divisor_of(self.specimens.problem, on)
        return self.specimens.columns[column] if column else np.ones(len(self.specimens))

    def scores(self, rank_by: Sequence[str] = RANK_BY, on: str | None = None, part: str | None = None) -> pl.DataFrame:
        """One row a model, best first. `on` names a ratio such as Ks; `part` a part of a holdout split."""
        key = tuple(rank_by), on, part or self.folds.ranked_part
        if key not in self._scores:
            self._scores[key] = self._ranked_scores(*key)
        return self._scores[key].clone()

    @cached_property
    def _scores(self) -> dict[tuple[Sequence[str], str | None, str], pl.DataFrame]:
        return {}

    def _ranked_scores(self, rank_by: Sequence[str], on: str | None, part: str) -> pl.DataFrame:
        parts = self.folds.parts()
        if part not in parts:
            raise unknown("part", part, parts)
        divisor = self.divisor(on)
        rows = [self._score(result, part, parts[part], on, divisor) for result in self.results]
        ranked = [row for row in rows if row["status"] == "ok"]
        points = sum(self.points(ranked, rank_by).values(), np.zeros(len(ranked), dtype=int))
        for row, total, rank in zip(ranked, points, ranks_of(points), strict=True):
            row.update(points=int(total), rank=int(rank))
        rows.sort(key=_order)
        if draws := self.mape_draws(part):
            for row in ranked:
                row["mape_low"], row["mape_high"] = interval(draws[row["model"]])
                row["tied_with_leader"] = paired(draws[row["model"]], draws[rows[0]["model"]]).tied
        return pl.DataFrame(rows, schema=LEADING | dict.fromkeys(self.metrics, pl.Float64) | TRAILING)

    def points(self, rows: Sequence[Mapping[str, Any]], rank_by: Sequence[str]) -> dict[str, Array]:
        """For each ranking metric, the points that these rows of scores earn among themselves."""
        metrics = self.metrics_named(rank_by)
        return {metric.name: rank_points([row[metric.name] for row in rows], metric.ideal) for metric in metrics}

    def mape(self, predictions: Array) -> float:
        """Of repeats x tests of predictions, on the tests that rank."""
        rows = self.folds.held_out
        return float(percentage_errors(self.specimens.target[rows], predictions[:, rows]).mean())

    def differences(self, firsts: Sequence[str] | None = None) -> pl.DataFrame:
        """Each ranked model, or each of `firsts`, against every other: its held-out MAPE less the other's.

        `low` and `high` are the 95% interval of the paired difference, and `better` names the model that is clearly
        better, if one is. They and `tied` are null with too few groups.
        """
        mape = {name: self.mape(result.predictions) for name, result in self.ranked.items()}
        draws = self.mape_draws()
        pairs: dict[tuple[str, str], Paired] = {}
        rows = []
        for first in mape if firsts is None else firsts:
            if seconds := [second for second in draws if (first, second) not in pairs]:
                found = paired_with_each(draws[first], np.array([draws[second] for second in seconds]))
                for second, own in zip(seconds, found, strict=True):
                    pairs[second, first], pairs[first, second] = Paired(0 - own.high, 0 - own.low), own
            for second in mape:
                pair = pairs.get((first, second))
                verdict = (*pair, pair.tied, pair.better(first, second)) if pair else (None,) * 4
                if second != first:
                    rows.append((first, second, mape[first] - mape[second], *verdict))
        return pl.DataFrame(rows, schema=DIFFERENCES, orient="row")

    def mape_draws(self, part: str | None = None) -> dict[str, Array]:
        """Each ranked model's bootstrap draws of MAPE; empty if there are too few groups."""
        part = part or self.folds.ranked_part
        if part not in self._draws:
            rows = self.folds.parts()[part]
            predictions = [result.predictions[:, rows] for result in self.ranked.values()]
            measured, groups = self.specimens.target[rows], self.specimens.group_numbers[rows]
            draws = bootstrap_mape(measured, predictions, groups, self.folds.protocol.seed)
            self._draws[part] = {} if draws is None else dict(zip(self.ranked, draws, strict=True))
        return self._draws[part]

    @cached_property
    def _draws(self) -> dict[str, dict[str, Array]]:
        return {}

    def _score(self, result: Result, part: str, in_part: Array, on: str | None, divisor: Array) -> dict[str, Any]:
        rows = in_part & result.covered
        row: dict[str, Any] = {
            "dataset": self.specimens.name,
            "protocol": self.folds.protocol.name,
            "part": part,
            "scored_on": on or self.specimens.problem.target.name,
            "model": result.model.name,
            "aliases": list(result.model.aliases),
            "kind": result.model.kind,
            "family": result.model.family,
            "status": result.status,
            "reason": result.reason or None,
            "n": int(rows.sum()),
            "not_predicted": int((in_part & ~rows).sum()),
            "outside_validity": result.outside_validity.get("any", 0),
            "estimated": list(result.estimated),
            "seconds": result.seconds,
            "verified": result.model.mark or None,
            "ratios": WHICH_RATIOS,
        }
        if not rows.any():
            return row
        measured, repeats = (self.specimens.target / divisor)[rows], (result.distinct_repeats / divisor)[:, rows]
        group_of_row = np.unique(self.specimens.group_numbers[rows], return_inverse=True)[1]
        errors = percentage_errors(measured, repeats)
        row["mape_by_study"] = float((np.bincount(group_of_row, errors) / np.bincount(group_of_row)).mean())
        row["non_positive"] = int((repeats <= 0).any(axis=0).sum())
        row |= mean_scores([metric for metric in self.metrics.values() if metric.name != FRACTILE], measured, repeats)
        if FRACTILE in self.metrics:
            row[FRACTILE] = self.fractile(result, rows)
        return row

    def fractile(self, result: Result, rows: Array) -> float | None:
        """Of measured/predicted on some predicted tests. Unlike a metric, it knows their studies and validity.

        None for too few tests or studies, where it would say nothing of a new one.
        """
        bounds = self.bounds[result.model.name]
        counted = rows & result.is_valid if bounds.is_within_validity else rows
        if counted.sum() < MIN_TESTS or not self.folds.allow_fits:
            return None
        low = replace(bounds.statistics, rows=counted).low
        return low if math.isfinite(low) else None

    def predictions(self) -> pl.DataFrame:
        """One row for each model, repeat and specimen."""
        repeats, specimens = len(self.folds.assignment), self.specimens
        shared = pl.DataFrame(
            {
                "specimen": np.tile(specimens.ids, repeats),
                "group": np.tile(specimens.groups, repeats),
                "repeat": np.repeat(np.arange(1, repeats + 1), len(specimens)),
                "fold": self.folds.assignment.ravel(),
                "measured": np.tile(specimens.target, repeats),
            }
        )
        return pl.concat(
            shared.select(
                pl.lit(specimens.name).alias("dataset"),
                pl.lit(self.folds.protocol.name).alias("protocol"),
                pl.lit(result.model.name).alias("model"),
                pl.all(),
                pl.Series("prediction", result.predictions.ravel(), nan_to_null=True),
            )
            for result in self.results
        )


def check_scoring(problem: Problem, metrics: Mapping[str, Metric], rank_by: Sequence[str], on: str | None) -> None:
    """Refuse an unknown metric or ratio, before there is anything to score."""
    for name in rank_by:
        find_metric(name, metrics.values())
    _divisor_of(problem, on)


def _divisor_of(problem: Problem, on: str | None) -> str | None:
    divisors = {problem.target.name: None} | {ratio.name: ratio.divisor for ratio in problem.ratios}
    if on is not None and on not in divisors:
        raise unknown(f"quantity to score {problem.name} on:", on, divisors)
    return divisors[on or problem.target.name]


def _order(row: Mapping[str, Any]) -> tuple[int, int, float, str]:
    return STATUS_ORDER.index(row["status"]), row.get("rank", 0), row.get(MAPE) or 0, row["model"]
