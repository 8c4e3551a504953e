"""Printing predictions in each format."""

import polars as pl

from frpbench.commands.predict.text import LISTS, Paragraphs, for_reading
from frpbench.output.tables import Table, render


def render_predictions(table: pl.DataFrame, form: str, details: bool = False, comparison: Paragraphs = ()) -> str:
    if form == "json":
        return render([Table(table)], form)
    if form == "csv":
        return render([Table(table.with_columns(pl.col(LISTS).list.join("; ")))], form)
    # In a terminal the sentences of a paragraph stand line below line. Markdown would run such lines together.
    between = "\n" if form == "md" else ""
    paragraphs = for_reading(table, details, comparison, as_table=form != "table")
    return "\n".join(between.join(render([part], form) for part in parts) for parts in paragraphs if parts)
