"""The site's tables: of the scores, of one model, and of the tests."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import polars as pl

from frpbench.commands.report.site.items import HtmlTable
from frpbench.core.card import Card
from frpbench.output.tables import Format, Table, cell, decimals, figures
from frpbench.scoring.by_range import METRICS, span_text
from frpbench.scoring.metric_names import MAPE, SAFETY
from frpbench.views.figures.layers import OTHER_STUDIES
from frpbench.views.figures.tables import ENDS, TRIMMED, rank_points, rank_points_notes, statistics
from frpbench.views.figures.view import PublicData, View
from frpbench.views.text.facts import change_text
from frpbench.views.text.marks import settings_text
from frpbench.views.text.score_table import label_of, score_table

SAFETY_FORMATS = dict.fromkeys(SAFETY.values(), decimals(2))
MAX_CELL = 300
MAX_STUDIES = 500
WORST = 10
RANGE = Format(lambda ends: span_text(*ends))
# A phone shows the first columns alone. On the page, badges beside a name stand for the last two.
LEADING = ("Rank", "Model", "MAPE", "MAPE 95% interval", "Grouped-split MAPE (%)", "Random-split MAPE (%)")
TRAILING = ("Family", "Tied with leader", "Note")


def rankings(view: View) -> Iterator[HtmlTable]:
    """Under holdout, one for each part, and their rank points summed."""
    yield from (ranking(view, part) for part in view.parts)
    if len(view.parts) > 1 and view.ranked:
        yield points_table(view)


def ranking(view: View, part: str | None = None) -> HtmlTable:
    """By default, of the tests that rank."""
    part = part or view.parts[0]
    about = " ".join(line.rstrip(".") + "." for line in view.heading[:2])
    if view.members.key:
        about += " Fitted models also learnt from the dataset's other tests."
    if len(view.parts) == 1:
        name, title, caption = "ranking", "Ranking", about
    else:
        name, title = f"ranking-{part}", f"{part.capitalize()} rows"
        captions = {"testing": about, "validation": "Also held out."}
        caption = captions.get(part, "Not held out, so these scores are optimistic.")
    table = view.ranking(part)
    leading = [column for column in LEADING if column in table.frame.columns]
    frame = table.frame.select(*leading, pl.exclude(*leading, *TRAILING), *TRAILING)
    table = replace(table, frame=frame, name=name, title=_titled(title, view), captions=[caption, *table.captions])
    settings = {model: settings_text(result) for model, result in view.results.items()}
    is_folded = part != view.parts[0]
    return HtmlTable(table, view.rows(part), is_folded, is_ranking=True, unshown=TRAILING[1:], settings=settings)


def _titled(title: str, view: View) -> str:
    return ": ".join(filter(None, (title, view.members.title)))


def compared(view: View) -> HtmlTable:
    """The ranking, less all that sets a model against the leader: the page shows two of its rows."""
    whole = ranking(view)
    frame = whole.table.frame.drop("Rank", "Points", "Tied with leader")
    table = replace(whole.table, frame=frame, name="scores", title=_titled("Scores", view))
    return replace(whole, table=replace(table, captions=table.captions[:1]), is_ranking=False, with_ties=False)


def points_table(view: View) -> HtmlTable:
    frame, _ = rank_points(view)
    frame = frame.sort(frame.columns[-1], descending=True, maintain_order=True)
    table = Table(frame, "Rank points", rank_points_notes(view), name="points")
    return HtmlTable(table, view.scored, folded=len(view.splits) == 1)


def appendix(view: View) -> Iterator[HtmlTable]:
    if len(view.parts) == 1 and view.ranked:
        yield points_table(view)
    table = score_table(view.scores(), view.all_metrics, view.unit)
    caption = "frpbench list metrics says what each means."
    yield HtmlTable(replace(table, name="metrics", title="Every metric", captions=[caption]), view.rows(), folded=True)


def pairs(differences: pl.DataFrame) -> HtmlTable:
    numbers = {"difference": "MAPE of first less second", "low": "95% interval from", "high": "95% interval to"}
    frame = (
        differences.drop("better")
        .with_columns(pl.col(pl.Float64).round(4))
        .rename({"first": "First", "second": "Second", **numbers, "tied": "Tied"})
    )
    formats = dict.fromkeys(numbers.values(), decimals(2)) | {"Tied": Format(lambda tied: "yes" if tied else "no")}
    return HtmlTable(Table(frame, "Every pair", formats=formats, name="pairs"))


def variants(main: View, others: Sequence[View]) -> HtmlTable:
    columns = {}
    for view in (main, *others):
        mape = [view.scored.get(model, {}).get(MAPE) for model in main.scored]
        columns[f"{view.tests.card.name} MAPE (%)"] = pl.Series(mape, dtype=pl.Float64)
    captions = [f"{view.tests.card.name}: {view.tests.card.title.rstrip('.')}." for view in others]
    frame, formats = pl.DataFrame({"Model": list(main.scored), **columns}), dict.fromkeys(columns, decimals(2))
    table = Table(frame, "The same tests, read another way", captions, formats=formats, name="variants")
    return HtmlTable(table, main.scored)


def model_scores(views: Sequence[View]) -> dict[str, HtmlTable]:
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
    return {model: HtmlTable(replace(table, frame=frame), unshown=unshown) for (model,), frame in by_model.items()}


def by_range(view: View, model: str) -> HtmlTable | None:
    if model not in view.by_range:
        return None
    titles = {"range": "Range", "n": "Tests", "studies": "Groups"}
    titles |= {column: SAFETY.get(metric, "MAPE (%)") for column, metric in METRICS.items()}
    errors = view.by_range[model]
    inputs = pl.Series("Input", [view.tests.title(name) for name in errors["input"].to_list()], dtype=pl.String)
    frame = pl.DataFrame([inputs, *(errors[name].alias(title) for name, title in titles.items())])
    captions = [f"Held-out errors under {view.protocol}, in each quarter or category of each input."]
    formats = {"MAPE (%)": Format(lambda mape: cell(round(mape, 1))), **SAFETY_FORMATS}
    return HtmlTable(Table(frame, "Where it fails", captions, formats=formats, name="ranges"))


def fits(view: View, model: str) -> HtmlTable | None:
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
    return HtmlTable(Table(pl.DataFrame(columns), "Parameters by fold", [caption], name="fits"), folded=True)


def worst_tests(view: View, model: str) -> HtmlTable | None:
    """None where the tests are withheld."""
    tests, errors = view.tests, view.errors(model).each()
    if errors is None:
        return None
    quantities = {
        f"Measured {view.quantity}": view.measured,
        f"Predicted {view.quantity}": view.predicted(model, view.parts[0]),
    }
    inputs = {tests.title(name): values for name, values in tests.inputs.items()}
    columns = {title: values.each() for title, values in (tests.names | quantities).items()}
    columns |= {"Error (%)": errors} | {title: values.each() for title, values in inputs.items()}
    frame = pl.DataFrame(columns, nan_to_null=True).drop_nulls("Error (%)")
    frame = frame.sort(pl.col("Error (%)").abs(), descending=True, maintain_order=True).head(WORST)
    formats = {column.name: figures(4) for column in frame if column.dtype.is_float()} | {"Error (%)": decimals(1)}
    caption = "The largest held-out errors of the first repeat. Above zero is unsafe. Check them against their source."
    return HtmlTable(Table(frame, "The worst tests", [caption], formats=formats, name="worst"))


def _range_remarks(tests: PublicData) -> list[str]:
    return [TRIMMED] if tests.withheld else []


def variables(tests: PublicData) -> HtmlTable:
    frame = statistics(tests)
    titles = pl.Series("Variable", [tests.title(name) for name in frame["Variable"]])
    frame = frame.select(titles, "Range", pl.exclude("Variable", "Range"))  # a phone shows little more
    span = "Range of most tests" if tests.withheld else "Range"
    captions = ["No score says how a model does outside these ranges.", *_range_remarks(tests)]
    formats = {span: RANGE, "Mean": Format(), "SD": Format()}
    return HtmlTable(Table(frame.rename({"Range": span}), "Variables", captions, formats=formats, name="variables"))


def errata(card: Card) -> HtmlTable:
    rows = [(erratum.specimen, change_text(erratum), erratum.reason) for erratum in card.errata]
    frame = pl.DataFrame(rows, schema=["Specimens", "Correction", "Reason"], orient="row")
    caption = "Corrections to the source file, which is itself unchanged. Ratios and strains are fractions."
    return HtmlTable(Table(frame, "Errata", [caption], name="errata"))


def ranges_by_study(tests: PublicData) -> HtmlTable:
    studies = tests.studies.groups(MAX_STUDIES, OTHER_STUDIES, with_spans=True)
    ranges = {}
    for name, axis in tests.axes.items():
        spans = [tests.variables[name].among(study).span(axis) for study in studies.values()]
        ranges[axis.title] = pl.Series(spans, dtype=ENDS)
    frame = pl.DataFrame({"Study": list(studies), "Tests": [study.count for study in studies.values()], **ranges})
    captions = _range_remarks(tests)
    if OTHER_STUDIES in studies:
        captions.append("The smallest studies are pooled.")
    return HtmlTable(Table(frame, "Ranges by study", captions, formats=dict.fromkeys(ranges, RANGE), name="studies"))
