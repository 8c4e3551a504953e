"""The tables that describe a dataset's tests."""

import polars as pl

from frpbench.core.card import Card
from frpbench.figures.residuals import OTHER_STUDIES
from frpbench.figures.view import Shown
from frpbench.output.tables import Format, Table
from frpbench.scoring.by_range import span_text
from frpbench.site.table import Listing
from frpbench.wording.facts import change_text

MAX_ROWS = 500
RANGE = Format(lambda ends: span_text(*ends))
ENDS = pl.List(pl.Float64)


def _range_remarks(tests: Shown) -> list[str]:
    return ["Ranges leave out the most extreme tests, and end on round numbers."] if tests.withheld else []


def statistics(tests: Shown) -> Listing:
    rows = []
    for name, axis in tests.axes.items():
        values, meaning = tests.variables[name], tests.quantity(name).meaning
        rows.append((axis.title, meaning, values.count, values.span(axis), *values.mean_and_sd()))
    schema = {"Variable": pl.String, "Meaning": pl.String, "Tests": pl.Int64, "Range": ENDS, "Mean": float, "SD": float}
    frame = pl.DataFrame(rows, schema=schema, orient="row")  # type: ignore[arg-type]
    frame = frame.select("Variable", "Range", pl.exclude("Variable", "Range"))  # a phone shows little more
    captions = ["No score says how a model does outside these ranges.", *_range_remarks(tests)]
    formats = {"Range": RANGE, "Mean": Format(), "SD": Format()}
    return Listing(Table(frame, "Variables", captions, formats=formats, name="variables"))


def errata(card: Card) -> Listing:
    rows = [(erratum.specimen, change_text(erratum), erratum.reason) for erratum in card.errata]
    frame = pl.DataFrame(rows, schema=["Specimens", "Correction", "Reason"], orient="row")
    caption = "Corrections to the source file, which is itself unchanged. Ratios and strains are fractions."
    return Listing(Table(frame, "Errata", [caption], name="errata"))


def ranges_by_study(tests: Shown) -> Listing:
    studies = tests.studies.groups(MAX_ROWS, OTHER_STUDIES, with_spans=True)
    ranges = {}
    for name, axis in tests.axes.items():
        spans = [tests.variables[name].among(study).span(axis) for study in studies.values()]
        ranges[axis.title] = pl.Series(spans, dtype=ENDS)
    frame = pl.DataFrame({"Study": list(studies), "Tests": [study.count for study in studies.values()], **ranges})
    captions = _range_remarks(tests)
    if OTHER_STUDIES in studies:
        captions.append("The smallest studies are pooled.")
    return Listing(Table(frame, "Ranges by study", captions, formats=dict.fromkeys(ranges, RANGE), name="studies"))
