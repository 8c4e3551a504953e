"""Predictions as people read them: one model's answer first, and then the others for comparison."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeAlias

import polars as pl

from frpbench.errors import counted
from frpbench.output.tables import Block, Format, Table, decimals_for, number, span
from frpbench.scoring.error_statistics import TAIL

CAUTION = "These are research estimates with no safety factors. They are not design values."
INTERVAL = f"{1 - 2 * TAIL:.0%} interval"
CHARACTERISTIC = (
    f"The characteristic value is meant as a {TAIL:.0%} fractile: {1 / TAIL - 1:.0f} tests in {1 / TAIL:.0f} should "
    "exceed it where the status is ok. The manual shows how often that held."
)
UTILISATION = (
    "Utilisation is the demand over the characteristic value, rounded up. A design needs a resistance factor too."
)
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
MOST_COMPARED = 4  # specimens, for which the other models are shown unasked
MOST_REMARKS = 12
# More than any of these models can vouch for.
THREE_FIGURES = Format(lambda value: f"{value:.{decimals_for(value, 3)}f}")
ROUNDED_UP = Format(lambda value: number(math.ceil(round(100 * value, 6)) / 100, 2))  # so that 1.004 does not pass

Paragraphs: TypeAlias = Sequence[Sequence[Block]]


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


def for_reading(
    table: pl.DataFrame, details: bool = False, comparison: Paragraphs = (), as_table: bool = False
) -> Paragraphs:
    """Without `details`, models that were not asked for by name get no remarks, and a long schedule leaves them out.

    A `comparison` with measured values takes their place. One specimen's answer is in sentences, unless `as_table`.
    """
    lead = leading(table)
    others = table.join(lead, on=["specimen", "model"], how="anti", maintain_order="left")
    most = None if details else MOST_REMARKS
    if lead.height == 1 and not as_table:
        paragraphs: list[Sequence[Block]] = [_headline(lead, details)]
    else:
        notes = [*_utilisation(lead), not_covered(lead), *remarks_of(lead, details, most)]
        title = "The advised model's answers" if lead["advised"].count() else ""
        paragraphs = [[_grid(lead, table, title, notes, is_answer=True)]]
    are_answers = details or not table["advised"].count()
    if others.height and (details or not comparison):
        if are_answers or lead.height <= MOST_COMPARED:
            notes = remarks_of(others, details, most) if are_answers else []
            paragraphs.append([_grid(others, table, "Other models, for comparison", notes, is_answer=are_answers)])
        else:
            paragraphs.append(["The other models' predictions are in the details, the CSV and the workbook."])
    closing = [CHARACTERISTIC] if table["characteristic"].count() else []
    closing += [UTILISATION] if "utilisation" in table else []
    return [*paragraphs, *comparison, [*closing, CAUTION]]


def _utilisation(lead: pl.DataFrame) -> list[str]:
    """The members that fail, and those of which it cannot be said."""
    if "utilisation" not in lead:
        return []
    cases = {
        "The demand exceeds the characteristic value": pl.col("utilisation") > 1,
        "Not checked, for lack of a demand": pl.col("demand").is_null(),
        "Not checked, for lack of a characteristic value": pl.col("characteristic").is_null(),
    }
    found = {text: lead.filter(case)["specimen"].to_list() for text, case in cases.items()}
    return [f"{text}: {specimens_text(ids)}." for text, ids in found.items() if ids]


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
        lines.append(f"It predicts {predicted}, with a {INTERVAL} of {interval}.")
    if row.get("utilisation") is not None:
        lines.insert(1, f"Utilisation = {ROUNDED_UP(row['utilisation'])}, under a demand of {amount(row['demand'])}.")
    if row["label"]:
        lines[0] = f"{row['label']}: {lines[0]}"
    return [*lines, *filter(None, [not_covered(lead)]), *(f"- {text}." for text in texts_of(row, details))]


def _grid(rows: pl.DataFrame, whole: pl.DataFrame, title: str, notes: Sequence[str], is_answer: bool) -> Table:
    """Rows that are only for comparison show no characteristic value and no interval, so that there is one to use."""
    target, unit = rows["target"][0], rows["unit"][0]
    predicted = target if unit else f"{target} predicted"
    columns, captions = [], []
    if whole["specimen"].n_unique() > 1:
        columns.append(pl.col("specimen").alias("#"))
        columns += [pl.col("label")] if rows["label"].count() else []
    is_by_hand = pl.col("advised").eq_missing("by hand")
    is_of_one_model = rows.height > 1 and rows["model"].n_unique() == 1 and is_answer
    if is_of_one_model:
        captions.append(model_text({**rows.row(0, named=True), "advised": None}))
    else:
        columns.append(pl.col("model") + pl.when(is_by_hand).then(pl.lit("+")).otherwise(pl.lit("")))
    has_interval = is_answer and rows["lower"].count() > 0
    if has_interval:
        columns.append(pl.col("characteristic"))
        notes = [*notes, f"{predicted} is the model's prediction. Compare a load with the characteristic value."]
    if is_answer and "utilisation" in rows:
        columns += [pl.col("demand"), pl.col("utilisation")]
    columns += [pl.col("prediction").alias(predicted), *map(pl.col, _ratios(rows))]
    if has_interval and "utilisation" not in rows:
        interval = pl.when(pl.col("lower").is_not_null()).then(pl.concat_list("lower", "upper"))
        columns.append(interval.alias(INTERVAL))
    if "moved" in rows:
        columns.append(pl.when(pl.col("own_tests") > 0).then("moved").alias("moved"))
    columns.append(pl.col("status"))
    if "R" in rows["verified"] and not is_of_one_model:
        is_recalled = pl.col("verified").eq_missing("R")
        columns.append(pl.when(is_recalled).then(pl.lit("recalled")).otherwise(pl.lit("")).alias("formula"))
        notes = [*notes, "A recalled formula was not checked against its source."]
    if rows.select(is_by_hand.any()).item() and not is_of_one_model:
        notes = [*notes, "+ The advised model for work by hand."]
    if is_answer and (rows["characteristic"].is_not_null() & (rows["status"] != "ok")).any():
        notes = ["Do not rely on a value whose status is not ok.", *notes]
    frame = rows.select(columns)
    amounts = [name for name in ("characteristic", "demand", predicted, INTERVAL) if name in frame]
    formats = dict.fromkeys([*amounts, *_ratios(rows)], THREE_FIGURES)
    formats |= {INTERVAL: span(THREE_FIGURES), "moved": Format("{:+.1%}".format, "+0.0%;-0.0%")}
    formats["utilisation"] = ROUNDED_UP
    return Table(frame, title, captions, notes, formats, units=dict.fromkeys(amounts, unit))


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


def remarks_of(table: pl.DataFrame, details: bool = True, most: int | None = None) -> list[str]:
    """Each remark once, with the specimens and models that it concerns, unless that is all of them.

    Of more than `most`, those stay that concern most rows; but those on reliability and validity come first.
    """
    if "update" in table:
        table = table.with_columns(update=_update_in_short())
    concerned: dict[str, dict[str, list[int]]] = {}
    predicting: dict[int, set[str]] = defaultdict(set)
    for row in table.iter_rows(named=True):
        for text in texts_of(row, details):
            concerned.setdefault(text, {}).setdefault(row["model"], []).append(row["specimen"])
        if row["prediction"] is not None:
            predicting[row["specimen"]].add(row["model"])
    kept = set(sorted(concerned, key=lambda text: _weight(text, concerned[text]), reverse=True)[:most])
    models, specimen_count = set(table["model"]), table["specimen"].n_unique()
    everyone = "All" if table.height > 1 else table["model"][0]
    general, particular = [], []
    for text, by_model in concerned.items():
        alike: dict[tuple[int, ...], list[str]] = {}
        for model, specimens in by_model.items() if text in kept else ():
            alike.setdefault(tuple(specimens), []).append(model)
        for ids, names in alike.items():
            could_apply = models
            if text.startswith(REMARKS["outside_tests"]):  # a model with no prediction has no remarks
                could_apply = set().union(*(predicting[specimen] for specimen in ids))
            whose = [] if could_apply <= set(names) else [", ".join(names)]
            which = [] if len(ids) == specimen_count else [specimens_text(ids)]
            subject = ", ".join([*whose, *which])
            if subject:
                particular.append(f"{subject}: {text}.")
            else:
                general.append(f"{everyone}: {text}.")
    if len(kept) < len(concerned):
        particular.append(f"{counted(len(concerned) - len(kept), 'more remark')}: see the details.")
    return [*general, *particular]


def _weight(text: str, by_model: Mapping[str, Sequence[int]]) -> tuple[int, ...]:
    is_grave = [text.startswith(REMARKS[column]) for column in ("unreliable", "outside_range")]
    return *is_grave, sum(map(len, by_model.values()))


def _update_in_short() -> pl.Expr:
    """One sentence for a model, where its specimens were moved by different amounts."""
    is_updated = pl.col("own_tests") > 0
    moved = pl.col("moved").filter(is_updated)
    least, most = ((100 * end.over("model")).round(1) for end in (moved.min(), moved.max()))
    in_short = pl.format("own tests moved it by {}% to {}%", least, most)
    return pl.when(is_updated & (least < most)).then(in_short).otherwise("update")


def specimens_text(ids: Sequence[int]) -> str:
    listed = ", ".join(map(str, ids[:SPECIMENS_LISTED]))
    more = f" and {len(ids) - SPECIMENS_LISTED:,} more" if len(ids) > SPECIMENS_LISTED else ""
    return f"# {listed}{more}"
