"""Printing a run's scores in each format."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from frpbench.commands.run.run import Run
from frpbench.output.tables import Table, render
from frpbench.views.text.score_table import heading, other_leader, score_table, scored_unit, shown_metrics, summarise


def render_scores(run: Run, form: str, metrics: Sequence[str] = ()) -> str:
    if form == "table":
        return (
            "\n\n".join(summarise(result_set, run.rank_by, run.score_on, metrics) for result_set in run.contests) + "\n"
        )
    tables: list[Table] = []
    for result_set in run.contests:
        by_part = {part: result_set.scores(run.rank_by, run.score_on, part) for part in result_set.folds.parts()}
        if form == "json":
            tables.append(Table(_nested(by_part)))
        elif form == "csv":
            tables += map(Table, by_part.values())
        else:
            shown = shown_metrics(result_set, run.rank_by, metrics)
            unit = scored_unit(result_set.specimens.problem, run.score_on)
            about = heading(result_set.specimens, result_set.folds, run.score_on)
            for part, scores in by_part.items():
                captions = about if len(by_part) == 1 else [*about, f"Rows: {part}"]
                other = (
                    other_leader(result_set, run.rank_by, run.score_on) if part == result_set.folds.ranked_part else ""
                )
                notes = [other] if other else []
                tables.append(replace(score_table(scores, shown, unit), captions=captions, notes=notes))
    return render(tables, form)


def _nested(by_part: dict[str, pl.DataFrame]) -> pl.DataFrame:
    """One row a model, with its held-out scores; under holdout, every part's too."""
    ranked = next(iter(by_part.values()))
    if len(by_part) == 1:
        return ranked
    as_ranked = pl.col("model").cast(pl.Enum(ranked["model"]))
    parts = {part: scores.sort(as_ranked).to_struct() for part, scores in by_part.items()}
    return ranked.with_columns(parts=pl.DataFrame(parts).to_struct())
