"""Predictions as people read them: one model's answer first, and then the others for comparison."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import polars as pl

from frpbench.output.tables import Block, Format, Table, decimals_for, span

CAUTION = "These are research estimates with no safety factors. They are not design values."
CHARACTERISTIC = "About 19 tests in 20 exceed the characteristic value."
# The columns of remarks, with the words that open each. The first few qualify the answer; the others only describe it.
QUALIFYING = {
    "unreliable": "unreliable: ",
    "outside_tests": "unlike the tests: ",
    "outside_range": "outside the equation's range: ",
    "warnings": "",
    "assumed": "",
}
REMARKS = QUALIFYING | {"governed_by": "governed by ", "ignored": "ignores "}
LISTS = [*REMARKS, "not_covered"]
SPECIMENS_LISTED = 12
# More than any of these models can vouch for.
THREE_FIGURES = Format(lambda value: f"{value:.{decimals_for(value, 3)}f}")


def leading(table: pl.DataFrame) -> pl.DataFrame:
    """For each specimen, the row that answers for it: the advised model's, or else the first with a value."""
    advised = pl.col("advised").fill_null("")
    preferred = [
        pl.col("prediction").is_null(),
        ~advised.str.contains("most accurate"),
        advised == "",
        pl.col("characteristic").is_null(),
    ]
    ordered = table.with_row_index("row").sort(*preferred, "row")
    return ordered.unique("specimen", keep="first").sort("row").drop("row")


def for_reading(table: pl.DataFrame, details: bool = False) -> list[list[Block]]:
    """Paragraphs. Without `details`, models that were not asked for by name get no remarks."""
    lead = leading(table)
    others = table.join(lead, on=["specimen", "model"], how="anti", maintain_order="left")
    if lead.height == 1:
        paragraphs = [_headline(lead, details)]
    else:
        notes = [*remarks_of(lead, details), *_formulas(lead)]
        title = "The advised model's answers" if lead["advised"].count() else ""
        paragraphs = [[_grid(lead, table, title, [not_covered(lead), *notes], is_answer=True)]]
    are_named = not table["advised"].count()
    if others.height:
        notes = remarks_of(others, details) if details or are_named else []
        title = "Other models, for comparison"
        paragraphs.append([_grid(others, table, title, [*notes, *_formulas(others)], is_answer=details or are_named)])
    return [*paragraphs, [CHARACTERISTIC, CAUTION] if table["characteristic"].count() else [CAUTION]]


def model_text(row: Mapping[str, Any]) -> str:
    """Whose answer it is, and how well its formula was checked."""
    text = f"By {row['model']}, the advised model" if row["advised"] else f"By {row['model']}"
    return f"{text}. Its formula is {row['verification']}." if row["verification"] else f"{text}."


def not_covered(table: pl.DataFrame) -> str:
    failures = table["not_covered"][0].to_list()
    return f"Not covered: {'; '.join(failures)}." if failures else ""


def _headline(lead: pl.DataFrame, details: bool) -> list[Block]:
    row = lead.row(0, named=True)

    def amount(value: float) -> str:
        return f"{THREE_FIGURES(value)} {row['unit']}".strip()

    status = "Status: ok." if row["status"] == "ok" else f"Status: {row['status']}. Do not rely on it."
    predicted = amount(row["prediction"])
    predicted += "".join(f" ({name} = {THREE_FIGURES(row[name])})" for name in _ratios(lead))
    if row["characteristic"] is None:
        lines = [f"Predicted {row['target']} = {predicted}, with no characteristic value. {status}", model_text(row)]
    else:
        interval = f"{THREE_FIGURES(row['lower'])} to {amount(row['upper'])}"
        lines = [f"Characteristic {row['target']} = {amount(row['characteristic'])}. {status}", model_text(row)]
        lines.append(f"It predicts {predicted}, with a 90% interval of {interval}.")
    if row["label"]:
        lines[0] = f"{row['label']}: {lines[0]}"
    return [*lines, *filter(None, [not_covered(lead)]), *(f"- {text}." for text in texts_of(row, details))]


def _grid(rows: pl.DataFrame, whole: pl.DataFrame, title: str, notes: Sequence[str], is_answer: bool) -> Table:
    """Rows that are only for comparison show no characteristic value and no interval, so that there is one to use."""
    target, unit = rows["target"][0], rows["unit"][0]
    predicted = f"{target} ({unit})" if unit else f"{target} predicted"
    columns = []
    if whole["specimen"].n_unique() > 1:
        columns.append(pl.col("specimen").alias("#"))
        columns += [pl.col("label")] if rows["label"].count() else []
    is_recalled = pl.col("verified").eq_missing("R")
    is_by_hand = pl.col("advised").eq_missing("by hand")
    marks = pl.when(is_by_hand).then(pl.lit("+")).otherwise(pl.lit(""))
    columns.append(pl.col("model") + marks)
    has_interval = is_answer and rows["lower"].count() > 0
    if has_interval:
        columns.append(pl.col("characteristic"))
    columns += [pl.col("prediction").alias(predicted), *map(pl.col, _ratios(rows))]
    if has_interval:
        interval = pl.when(pl.col("lower").is_not_null()).then(pl.concat_list("lower", "upper"))
        columns.append(interval.alias("90% interval"))
    if "moved" in rows:
        columns.append(pl.col("moved"))
    columns.append(pl.col("status"))
    if rows.select(is_recalled.any()).item():
        columns.append(pl.when(is_recalled).then(pl.lit("recalled")).otherwise(pl.lit("")).alias("formula"))
    if rows.select(is_by_hand.any()).item():
        notes = [*notes, "+ The advised model for work by hand."]
    if is_answer and (rows["characteristic"].is_not_null() & (rows["status"] != "ok")).any():
        notes = ["Do not rely on a value whose status is not ok.", *notes]
    formats = dict.fromkeys([predicted, *_ratios(rows), "characteristic"], THREE_FIGURES)
    formats |= {"90% interval": span(THREE_FIGURES), "moved": Format("{:+.1%}".format, "+0.0%;-0.0%")}
    return Table(rows.select(columns), title, notes=notes, formats=formats)


def _formulas(rows: pl.DataFrame) -> list[str]:
    return ["A recalled formula was not checked against its source."] if "R" in rows["verified"] else []


def _ratios(table: pl.DataFrame) -> list[str]:
    return table.columns[table.columns.index("prediction") + 1 : table.columns.index("lower")]


def texts_of(row: Mapping[str, Any], details: bool) -> Iterator[str]:
    """All that qualifies one row."""
    yield from filter(None, [row.get("update"), row["reason"]])
    for column, opening in (REMARKS if details else QUALIFYING).items():
        texts = [", ".join(row[column])] if column == "ignored" and row[column] else row[column]
        yield from (opening + text for text in texts)
    if details and row["interval_from"]:
        yield f"the interval comes from {row['interval_from']}"


def remarks_of(table: pl.DataFrame, details: bool = True) -> list[str]:
    """Each remark once, with the specimens and models that it concerns, unless that is all of them."""
    if "update" in table:
        table = table.with_columns(update=_update_in_short())
    concerned: dict[str, dict[str, list[int]]] = {}
    for row in table.iter_rows(named=True):
        for text in texts_of(row, details):
            concerned.setdefault(text, {}).setdefault(row["model"], []).append(row["specimen"])
    predicted = table.drop_nulls("prediction")
    of_specimens = {REMARKS["outside_tests"] + text for texts in table["outside_tests"] for text in texts}
    everyone = "All" if table.height > 1 else table["model"][0]
    general, particular = [], []
    for text, by_model in concerned.items():
        alike: dict[tuple[int, ...], list[str]] = {}
        for model, specimens in by_model.items():
            alike.setdefault(tuple(specimens), []).append(model)
        for ids, names in alike.items():
            is_of_all = len(names) == table["model"].n_unique()
            if text in of_specimens:  # a model with no prediction has no remarks
                is_of_all = set(names) >= set(predicted.filter(pl.col("specimen").is_in(ids))["model"])
            whose = [] if is_of_all else [", ".join(names)]
            which = [] if len(ids) == table["specimen"].n_unique() else [_specimens(ids)]
            subject = ", ".join([*whose, *which])
            if subject:
                particular.append(f"{subject}: {text}.")
            else:
                general.append(f"{everyone}: {text}.")
    return [*general, *particular]


def _update_in_short() -> pl.Expr:
    """One sentence for a model, where its specimens were moved by different amounts."""
    is_updated = pl.col("own_tests") > 0
    moved = pl.col("moved").filter(is_updated)
    least, most = ((100 * end.over("model")).round(1) for end in (moved.min(), moved.max()))
    in_short = pl.format("own tests moved it by {}% to {}%", least, most)
    return pl.when(is_updated & (least < most)).then(in_short).otherwise("update")


def _specimens(ids: Sequence[int]) -> str:
    listed = ", ".join(map(str, ids[:SPECIMENS_LISTED]))
    more = f" and {len(ids) - SPECIMENS_LISTED} more" if len(ids) > SPECIMENS_LISTED else ""
    return f"# {listed}{more}"
