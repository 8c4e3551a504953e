"""A paper's tables."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import polars as pl

from frpbench.core.metric import Metric
from frpbench.core.model import verification_words
from frpbench.formulas.typeset import Term, formula_of, legend_of, steps_of, symbol_of, unit_text
from frpbench.output.phrases import listed, name_and_unit
from frpbench.output.tables import Format, Table, decimals, ends_of, figures, span
from frpbench.scoring.error_statistics import RATIO
from frpbench.views.document.elements import Inline, PaperTable, Text, plain_text
from frpbench.views.document.references import Bibliography
from frpbench.views.figures.error_slopes import ErrorSlopes
from frpbench.views.figures.layers import MAX_CATEGORIES, OTHER
from frpbench.views.figures.tables import SHAPE, STATISTICS, TRIMMED, rank_points, rank_points_notes, statistics
from frpbench.views.figures.view import PublicData, View
from frpbench.views.text.marks import ESTIMATED, marks_of
from frpbench.views.text.score_table import INTERVAL, label_of, score_table

RECALLED = " (recalled)"  # in words, as a table may be read without its notes
SHORT_PARTS = {"training": "Train", "validation": "Val.", "testing": "Test", "all": "All"}
OF_ONE_FIT = "^φ by the .*$"  # columns that a paper leaves out, since the lower of the two is the factor
SIGN_MEANINGS = {
    "*": ESTIMATED,
    "+": "Self-reported: its predictions were made elsewhere.",
    RECALLED: "The formula was written from recall, and not checked against the standard or paper.",
}


def variables(tests: PublicData) -> PaperTable:
    frame = statistics(tests, in_full=True)
    quantities = [tests.quantity(name) for name in frame["Variable"]]
    frame = frame.insert_column(2, pl.Series("Unit", [unit_text(quantity.unit) for quantity in quantities]))
    formats = dict.fromkeys(STATISTICS.values(), figures(4)) | dict.fromkeys(SHAPE.values(), decimals(2))
    notes = [TRIMMED if tests.withheld else "SD, skewness and excess kurtosis are those of a sample."]
    for name, values in tests.inputs.items():
        if values.is_text and (groups := values.groups(MAX_CATEGORIES, OTHER)):
            counts = ", ".join(f"{label} {group.count:,}" for label, group in groups.items())
            notes.append(f"Tests by {tests.problem.quantities[name].meaning or name}: {counts}.")
    formats["Range"] = span(figures(4))
    table = Table(frame, "Statistics of the tests.", notes=notes, formats=formats, name="statistics")
    return PaperTable(table, typeset={"Variable": [[symbol_of(quantity)] for quantity in quantities]})


def formulas(view: View, fitted: Mapping[str, Mapping[str, float]], sources: Bibliography) -> PaperTable:
    """A row for each line, so that a long formula breaks across pages. A model with none is described in words.

    `fitted` holds each calibrated equation's constants.
    """
    models = [view.results[model].model for model in view.scored]
    rows = []
    typeset: dict[str, list[Text]] = {"Model": [], "Formula": []}
    for model in models:
        lines: list[Text] = [[line] for line in formula_of(model, fitted.get(model.name))]
        if own := steps_of(model):
            lines.append(explained(own))
        lines = lines or [[model.description]]
        if words := verification_words(model):
            lines.append([f"This formula is {words}."])
        name = view.names[model.name]
        rows += [{"Model": name, "Formula": plain_text(line)} for line in lines]
        typeset["Model"] += [[name, *sources.of_model(model)], *([] for _ in lines[1:])]
        typeset["Formula"] += lines
    terms = {term.name: term for model in models for term in legend_of(model) if term.meaning}
    table = Table(pl.DataFrame(rows), "The models and their formulas.", name="formulas")
    return PaperTable(table, typeset=typeset, legend=explained(terms.values()), widest="Formula")


def explained(terms: Iterable[Term]) -> list[Inline]:
    return [part for term in terms for part in (term.symbol, f": {name_and_unit(term.meaning, term.unit)}. ")]


def constants(frames: Mapping[str, pl.DataFrame], notes: Sequence[str]) -> PaperTable:
    """`frames` holds each calibrated equation's constants, by its name."""
    ends = ends_of("low", "high").alias("95% interval")
    verdict = pl.col("determined").replace_strict({True: "yes", False: "no"}).alias("Determined")
    columns = [pl.col("constant").alias("Constant"), pl.col("value").alias("Value"), ends, verdict]
    frame = pl.concat(own.select(pl.lit(name).alias("Model"), *columns) for name, own in frames.items())
    title = "The calibrated constants, with intervals from resampling whole groups."
    formats = {"Value": Format("{:.12g}".format), "Determined": Format(), "95% interval": span(Format())}
    table = Table(frame, title, notes=list(dict.fromkeys(notes)), formats=formats, name="constants")
    return PaperTable(table, typeset={"Constant": [[symbol_of(name)] for name in frame["Constant"]]})


def slopes(view: View, found: Mapping[str, ErrorSlopes]) -> PaperTable:
    """A row for each input. Each model of `found` has some slopes."""
    inputs = list(dict.fromkeys(name for own in found.values() for name in own.by_input))
    columns: dict[str, Any] = {"Input": inputs}
    formats: dict[str, Format] = {}
    groups: dict[str, tuple[str, str]] = {}
    for model, own in found.items():
        of_inputs = [own.by_input.get(name) for name in inputs]
        name = _signed_name(view, model)
        slope, interval = f"{name}, slope", f"{name}, 95% interval"
        columns[slope] = [one and one.value for one in of_inputs]
        columns[interval] = [one and [one.low, one.high] for one in of_inputs]
        formats |= {slope: decimals(2), interval: span(decimals(2))}
        groups |= {slope: (name, "Slope"), interval: (name, "95% interval")}
    title = f"Slopes of ln({RATIO}) with the logarithm of each input, the others being held."
    meaning = (
        f"A slope of s means that doubling the input multiplies {RATIO} by 2 to the power s. Below zero, the model "
        "grows less safe as the input grows. Where the interval includes zero, the tests show no trend. The slopes are "
        "from a Gaussian-process regression of the held-out errors, which allows for a bias in each study. Tests "
        "within a model's validity count, if they are enough."
    )
    notes = [meaning, *_sign_notes(view, list(found))]
    table = Table(pl.DataFrame(columns), title, notes=notes, formats=formats, name="slopes")
    return PaperTable(table, groups, {"Input": [[symbol_of(view.tests.quantity(name))] for name in inputs]})


def factors(view: View, found: Mapping[str, Table]) -> PaperTable:
    """`found` holds the `factors_by_kind` of each model that has any. Its first row is of all members."""
    frames, remarks = [], []
    for model, own in found.items():
        # One column names a row, so that each part of a table too wide for the page has the whole name.
        name = _signed_name(view, model)
        names = pl.Series("Model", [name, *(f"{name}: {kind}" for kind in own.frame["Members"][1:])])
        frames.append(own.frame.select(names, pl.exclude("Members", OF_ONE_FIT)))
        remarks += [f"{view.names[model]}: {remark}" for remark in own.captions[1:]]
    frame, first = pl.concat(frames, how="vertical_relaxed"), next(iter(found.values()))
    notes = [" ".join([first.captions[0], *first.notes]), *remarks, *_sign_notes(view, list(found))]
    return PaperTable(Table(frame, "Resistance factors.", notes=notes, formats=first.formats, name="factors"))


def metrics(view: View, shown: Sequence[Metric]) -> PaperTable:
    """Under holdout, each metric has a column for each part."""
    models = list(view.scored)
    parts = [*view.splits, "all"] if len(view.parts) > 1 else view.parts
    columns: dict[str, Any] = {"Model": [_signed_name(view, model) for model in models]}
    formats, groups = {}, {}
    tables = {part: score_table(_in_order(view, part), shown, unit_text(view.unit)) for part in parts}
    ranking = tables[view.parts[0]]
    for metric in shown:
        label = label_of(metric)
        header = ranking.headers[ranking.frame.columns.index(label)]
        for part in parts:
            name = f"{header}, {part}" if len(parts) > 1 else header
            columns[name] = tables[part].frame[label]
            formats[name] = ranking.formats[label]
            if len(parts) > 1:
                groups[name] = (header, SHORT_PARTS[part])
    intervals = _in_order(view, view.parts[0]).select(INTERVAL).to_series()
    if intervals.count():
        name = f"{view.parts[0].capitalize()} MAPE (%), 95% interval"
        columns[name] = intervals
        formats[name], groups[name] = span(decimals(1)), (f"{view.parts[0].capitalize()} MAPE (%)", "95% interval")
    held_out = view.folds.held_out
    ratios = [view.subset(model, held_out)[1] for model in models]
    for header, field in (("Mean", "bias"), ("CoV", "cov")):
        name = f"{header} of {RATIO}"
        values = pl.Series([getattr(own, field, None) for own in ratios], dtype=pl.Float64)
        columns[name] = values.set(~values.is_finite(), None)
        formats[name], groups[name] = decimals(2), (RATIO.replace("/", " / ").capitalize(), header)
    if len(parts) > 1:
        title = f"Metrics of the {listed(view.splits)} sets and of all tests, in order of rank on the testing set."
    elif not view.folds.allow_fits:
        title = "Metrics on all the tests, in order of rank."
    else:
        title = "Metrics of the held-out predictions, in order of rank. Cross-validation keeps no training predictions."
    notes = [
        f"The mean and CoV of {RATIO} are of {view.held_out}, within a model's validity if enough are.",
        *(f"{label_of(metric)}: {metric.meaning}." for metric in shown if metric.meaning),
    ]
    notes = [" ".join(notes), *_remarks(view, models), *filter(None, [view.other_leader])]
    return PaperTable(Table(pl.DataFrame(columns), title, notes=notes, formats=formats, name="metrics"), groups)


def _in_order(view: View, part: str) -> pl.DataFrame:
    return pl.DataFrame({"model": list(view.scored)}).join(view.scores(part), on="model", maintain_order="left")


def _signs(view: View, model: str) -> list[str]:
    """One for each thing that qualifies a model's scores. The table's notes explain them."""
    return [RECALLED if mark.word == "recalled" else mark.symbol for mark in marks_of(view.scored[model])]


def _signed_name(view: View, model: str) -> str:
    return view.names[model] + "".join(_signs(view, model))


def _sign_notes(view: View, models: Sequence[str]) -> list[str]:
    signs = {sign for model in models for sign in _signs(view, model)}
    return [f"{sign.strip()} {meaning}" for sign, meaning in SIGN_MEANINGS.items() if sign in signs]


def _remarks(view: View, models: Sequence[str]) -> list[str]:
    remarks = _sign_notes(view, models)
    outside = {view.names[model]: len(view.results[model].invalid) for model in models}
    if counts := [f"{view.tests.count_text(count)} for {name}" for name, count in outside.items() if count]:
        remarks.append(f"The metrics include tests outside a model's validity: {listed(counts)}.")
    unranked: dict[str, list[str]] = {}
    for model, row in view.rows().items():
        if row["status"] != "ok":
            unranked.setdefault(f"{row['status']}: {row['reason']}", []).append(view.names[model])
    return remarks + [f"Not ranked: {listed(names)} ({reason})." for reason, names in unranked.items()]


def ranks(view: View) -> PaperTable:
    frame, groups = rank_points(view)
    frame = frame.with_columns(
        Model=pl.Series([_signed_name(view, model) for model in view.ranked]),
        Rank=pl.Series([view.scored[model]["rank"] for model in view.ranked]),
    )
    return PaperTable(Table(frame, "Rank analysis.", notes=[" ".join(rank_points_notes(view))], name="ranks"), groups)
