"""The tables of scores: of a contest, and of one model."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import polars as pl

from frpbench.figures.chapter import Chapter
from frpbench.figures.view import View
from frpbench.output.tables import Format, Table, cell, decimals, figures
from frpbench.scoring.by_range import METRICS
from frpbench.scoring.metric_names import MAPE, SAFETY
from frpbench.site.table import Listing
from frpbench.wording.score_table import label_of, score_table

SAFETY_FORMATS = dict.fromkeys(SAFETY.values(), decimals(2))
MAX_CELL = 300
# A phone shows the first columns alone. On the page, marks beside a name stand for the last two.
LEADING = ("Rank", "Model", "MAPE", "MAPE 95% interval", "Grouped-split MAPE (%)", "Random-split MAPE (%)")
TRAILING = ("Family", "Tied with leader", "Note")


def rankings(chapter: Chapter, view: View) -> Iterator[Listing]:
    """Under holdout, one for each part, and their rank points summed."""
    about = " ".join(line.rstrip(".") + "." for line in view.heading[:2])
    for part in view.parts:
        if len(view.parts) == 1:
            name, title, caption = "ranking", "Ranking", about
        else:
            name, title = f"ranking-{part}", f"{part.capitalize()} rows"
            caption = {"testing": about, "validation": "Also held out."}.get(part, "Not held out: these flatter.")
        table = chapter.ranking(view, part)
        leading = [column for column in LEADING if column in table.frame.columns]
        frame = table.frame.select(*leading, pl.exclude(*leading, *TRAILING), *TRAILING)
        table = replace(table, frame=frame, name=name, title=title, captions=[caption, *table.captions])
        yield Listing(table, view.rows(part), folded=part != view.parts[0], is_ranking=True, unshown=TRAILING[1:])
    if len(view.parts) > 1 and view.ranked:
        yield points_table(view)


def points_table(view: View) -> Listing:
    is_split = len(view.splits) > 1
    columns = {"Model": pl.Series(view.ranked)}
    for title, points in view.points.items():
        for column in points:
            has_prefix = is_split and column.name != "Sum"
            columns[f"{title} {column.name}" if has_prefix else column.name] = column
    frame = pl.DataFrame(columns).sort(list(columns)[-1], descending=True, maintain_order=True)
    captions = ["More is better."]
    if is_split:
        captions.append("The sum counts training rows, so it does not set the rank.")
    return Listing(Table(frame, "Rank points", captions, name="points"), view.scored, folded=not is_split)


def appendix(view: View) -> Iterator[Listing]:
    if len(view.parts) == 1 and view.ranked:
        yield points_table(view)
    table = score_table(view.scores(), view.all_metrics, view.unit)
    caption = "frpbench list metrics says what each means."
    yield Listing(replace(table, name="metrics", title="Every metric", captions=[caption]), view.rows(), folded=True)


def pairs(differences: pl.DataFrame) -> Listing:
    numbers = {"difference": "MAPE of first less second", "low": "95% interval from", "high": "95% interval to"}
    frame = differences.with_columns(pl.col(pl.Float64).round(4)).rename(
        {"first": "First", "second": "Second", **numbers, "tied": "Tied"}
    )
    formats = dict.fromkeys(numbers.values(), decimals(2)) | {"Tied": Format(lambda tied: "yes" if tied else "no")}
    return Listing(Table(frame, "Every pair", formats=formats, name="pairs"))


def variants(main: View, others: Sequence[View]) -> Listing:
    columns = {}
    for view in (main, *others):
        mape = [view.scored.get(model, {}).get(MAPE) for model in main.scored]
        columns[f"{view.tests.card.name} MAPE (%)"] = pl.Series(mape, dtype=pl.Float64)
    captions = [f"{view.tests.card.name}: {view.tests.card.title.rstrip('.')}." for view in others]
    frame, formats = pl.DataFrame({"Model": list(main.scored), **columns}), dict.fromkeys(columns, decimals(2))
    table = Table(frame, "The same tests, read another way", captions, formats=formats, name="variants")
    return Listing(table, main.scored)


def model_scores(views: Sequence[View]) -> dict[str, Listing]:
    """For each model: a row for each protocol, quantity and part. The unit goes with the quantity."""
    frames = []
    for view in views:
        for part in view.parts:
            scores = view.scores(part)
            table = score_table(scores, view.metrics)
            where = {"Protocol": view.protocol, "Rows": part, "Scored on": view.quantity}
            leading = [pl.lit(text).alias(title) for title, text in where.items()]
            tested = scores["n"].alias("Tests")
            safety = [scores[name].alias(title) for name, title in SAFETY.items()]
            frames.append(
                table.frame.select(*leading, "MAPE", tested, pl.exclude("MAPE", "Points", "Note"), *safety, "Note")
            )
    # Quantities differ in size from row to row, so their decimals cannot be those of the column.
    sized = {label_of(metric): figures(4) for metric in views[0].metrics if metric.unit == "target"}
    caption = "One test in twenty fails below the fractile times the prediction. It counts the tests within validity."
    table = replace(table, name="scores", title="Scores", captions=[caption])
    table = replace(table, formats={**table.formats, **sized, **SAFETY_FORMATS})
    unshown = ["Note"] if any(len(view.parts) > 1 for view in views) else ["Rows", "Note"]
    by_model = pl.concat(frames).partition_by("Model", as_dict=True, include_key=False)
    return {model: Listing(replace(table, frame=frame), unshown=unshown) for (model,), frame in by_model.items()}


def by_range(view: View, model: str) -> Listing | None:
    if model not in view.by_range:
        return None
    titles = {"range": "Range", "n": "Tests", "studies": "Groups"}
    titles |= {column: SAFETY.get(metric, "MAPE (%)") for column, metric in METRICS.items()}
    errors = view.by_range[model]
    inputs = pl.Series("Input", [view.tests.title(name) for name in errors["input"]], dtype=pl.String)
    frame = errors.select(inputs, *titles).rename(titles)
    captions = [f"Held-out errors under {view.protocol}, in each quarter or category of each input."]
    formats = {"MAPE (%)": Format(lambda mape: cell(round(mape, 1))), **SAFETY_FORMATS}
    return Listing(Table(frame, "Where it fails", captions, formats=formats, name="ranges"))


def fits(view: View, model: str) -> Listing | None:
    """None where nothing was chosen."""
    result = view.results[model]
    chosen = [{**fit["params"], **fit.get("details", {})} for fit in result.fits]
    if not any(chosen):
        return None
    columns = {title: pl.Series([fit[title.lower()] for fit in result.fits]) for title in ("Repeat", "Fold")}
    for name in dict.fromkeys(name for values in chosen for name in values):
        given = [values.get(name) for values in chosen]
        if all(value is None or type(value) in (int, float) for value in given):
            columns[str(name)] = pl.Series(given, dtype=pl.Float64, strict=False)
        else:
            columns[str(name)] = pl.Series([cell(value)[:MAX_CELL] for value in given])
    caption = f"What each training fold chose under {view.protocol}."
    return Listing(Table(pl.DataFrame(columns), "Parameters by fold", [caption], name="fits"), folded=True)
