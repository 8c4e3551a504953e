"""A run on one dataset in short: its leader in a sentence, and its scores and predictions as a workbook."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from frpbench.output.excel import to_xlsx
from frpbench.output.tables import Table
from frpbench.scoring.metric_names import MAPE
from frpbench.scoring.result_set import ResultSet
from frpbench.views.text.marks import marks_of
from frpbench.views.text.score_table import PART_TITLES, heading, other_leader, score_table, scored_unit


def leader_text(result_set: ResultSet, rank_by: Sequence[str], on: str | None) -> str:
    first = result_set.scores(rank_by, on).row(0, named=True)
    if first["rank"] is None:
        return "No model was ranked."
    qualifiers = "".join(f" ({mark.in_full})" for mark in marks_of(first))
    leader = f"{first['model']}{qualifiers} leads, with a MAPE of {first[MAPE]:.1f}%."
    return f"{leader} {other_leader(result_set, rank_by, on)}".strip()


def results_workbook(result_set: ResultSet, rank_by: Sequence[str], on: str | None) -> bytes:
    """The ranking by every metric, each prediction, the tests, and the protocol."""
    tests, folds = result_set.specimens, result_set.folds
    metrics, unit = list(result_set.metrics.values()), scored_unit(tests.problem, on)
    rankings = [
        replace(score_table(result_set.scores(rank_by, on, part), metrics, unit), title=_sheet_name(part))
        for part in folds.parts()
    ]
    predictions = result_set.predictions().drop("dataset", "protocol")
    wide = predictions.with_columns(pl.format("by {}", "model").alias("model")).pivot("model", values="prediction")
    predicted = ["measured", *(name for name in wide.columns if name not in predictions.columns)]
    quantities = [*(tests.problem.quantities[name] for name in tests.given), tests.problem.target]
    units = {quantity.name: quantity.unit for quantity in quantities if quantity.unit}
    notes = [*heading(tests, folds, on), leader_text(result_set, rank_by, on)]
    return to_xlsx(
        *rankings,
        Table(wide, "Predictions", units=dict.fromkeys(predicted, tests.problem.target.unit)),
        Table(tests.frame.select("specimen", "group", *(own.name for own in quantities)), "Tests", units=units),
        Table(pl.DataFrame({"Notes": notes}), "Notes"),
    )


def _sheet_name(part: str) -> str:
    return PART_TITLES.get(part, "Ranking")
