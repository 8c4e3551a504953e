"""A paper: which text, tables and figures it has, in what order, and its files."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl

from frpbench.commands.explain.parameters import SplitScores
from frpbench.commands.reliability.by_kind import factors_by_kind
from frpbench.commands.report.paper import tables
from frpbench.commands.report.paper.comparison import ChosenModels, verdict
from frpbench.commands.report.paper.methods import methods
from frpbench.commands.report.paper.proposal import Calibration, proposal
from frpbench.commands.report.paper.refitting import NotAtHandError, Refit, curves
from frpbench.commands.report.paper.request import Request
from frpbench.core.arrays import Array
from frpbench.engine.kept_workers import keeping_workers
from frpbench.errors import ModelError
from frpbench.formulas.typeset import symbol_of, unit_text
from frpbench.output.files import file_name
from frpbench.output.phrases import listed, name_and_unit
from frpbench.output.tables import cell, number
from frpbench.registry.catalogue import Catalogue
from frpbench.scoring.error_statistics import RATIO
from frpbench.scoring.metric_names import CORRELATION, MAPE, RANK_BY
from frpbench.scoring.result_set import ResultSet
from frpbench.views.document.elements import Element, Heading, Inline, PaperTable, Paragraph, Picture, Text
from frpbench.views.document.files import NEEDED_FORMATS, document_files
from frpbench.views.document.references import Bibliography
from frpbench.views.figures.all_models import split_bars
from frpbench.views.figures.curves import parameter_sweep, sensitivity_curves
from frpbench.views.figures.disclosure import PerTest
from frpbench.views.figures.error_slopes import ErrorSlopes, ratios_against_inputs
from frpbench.views.figures.figure import Spec
from frpbench.views.figures.files import printed
from frpbench.views.figures.one_model import ParityPanel, parity_plot, ratio_densities
from frpbench.views.figures.report import DatasetReport
from frpbench.views.figures.style import MOST_PANELS, MOST_SERIES, PRINT
from frpbench.views.figures.taylor import taylor
from frpbench.views.figures.variables import target_against_inputs
from frpbench.views.figures.view import RatioStatistics, View
from frpbench.views.text.rankings import by_dataset
from frpbench.views.text.score_table import label_of, shown_metrics
from frpbench.views.text.titles import dataset_title

PLOTTED_METRICS = (MAPE, "rmse", CORRELATION)
SPLITS = ("training", "validation", "testing", "held-out")
MOST_BARS = 20
LABELS = f"Mean and CoV are of {RATIO}, on the n tests within the model's validity, or on all if those are too few."
SLOPE_LINES = (
    " A line shows the slope with the other inputs held, and its band the 95% interval. Where inputs vary together, "
    "it need not follow the points."
)


class _StartedPicture(NamedTuple):
    stem: str
    caption: Text
    printed: Callable[[], tuple[int, dict[str, bytes]]]


@keeping_workers()
def start_paper(
    result_sets: Sequence[ResultSet], withheld: Collection[str], on: str | None, request: Request, catalogue: Catalogue
) -> Callable[[], dict[str, str | bytes]]:
    """What waits for the figures, and gives each file by its path in the paper's folder.

    `withheld` names the datasets of which no test may show.
    """
    request.check(result_sets, catalogue)
    sources = Bibliography()
    elements: list[Element | _StartedPicture] = []
    for name, own in sorted(by_dataset(result_sets).items()):
        report = DatasetReport(own, name in withheld, request.rank_by, on, request.band, PRINT)
        elements += _SectionWriter(report, own, request, catalogue).elements(sources)

    def finished() -> dict[str, str | bytes]:
        whole = [
            Picture(own.stem, own.caption, *own.printed()) if isinstance(own, _StartedPicture) else own
            for own in elements
        ]
        return document_files("paper", whole, sources, request.note)

    return finished


class _SectionWriter:
    """Writes out one dataset's report. The formulas and the curves are those of its most demanding protocol."""

    def __init__(
        self, report: DatasetReport, result_sets: Sequence[ResultSet], request: Request, catalogue: Catalogue
    ) -> None:
        """`result_sets` are the report's own with nothing withheld, for the methods and to fit models again."""
        self._request, self._catalogue = request, catalogue
        self._tests = report.tests
        self._views = [view for view in report.views if view.on == report.headline.on]
        self._whole = {result_set.folds.protocol.name: result_set for result_set in result_sets}
        self._plotted_metrics = result_sets[0].metrics_named(request.metrics or PLOTTED_METRICS)
        self._left_out: list[str] = []

    def elements(self, sources: Bibliography) -> Iterator[Element | _StartedPicture]:
        tests, first = self._tests, self._views[0]
        yield Heading(dataset_title(tests.card, tests.count))
        for view in self._views:
            result_set, comparison = self._whole[view.protocol], self._comparison(view)
            yield Heading(f"Methods and results: {view.protocol} protocol", 2)
            yield Paragraph(methods(view, result_set, sources))
            yield Paragraph(verdict(comparison, sources))
            if view.other_leader:
                yield Paragraph([view.other_leader])
            if comparison.asked and comparison.asked != comparison.chosen:
                self._leave_out(f"The comparison of {comparison.asked} under {view.protocol}", "it is not ranked there")
            if view.scored:
                shown = shown_metrics(result_set, view.rank_by, self._request.metrics or RANK_BY)
                yield self._placed(tables.metrics(view, shown), view)
                yield from self._results(view, comparison.drawn)
        calibrations = self._calibrations(first)
        yield from self._proposals(first, calibrations)
        yield from self._errors_against_inputs(first)
        yield from self._factors(first)
        yield Heading("The tests and the models", 2)
        yield self._placed(tables.variables(tests))
        caption = ["The target, ", symbol_of(tests.problem.target), ", against each input.", *self._counted()]
        yield from self._pictures("inputs", target_against_inputs(tests), caption)
        if first.scored:
            fitted = {model: own.constants for model, own in calibrations.items()}
            yield self._placed(tables.formulas(first, fitted, sources))
            yield from self._sensitivity(first)
        if not self._request.sweep:
            self._leave_out("Metrics against a swept parameter", "no sweep was asked for")
        elif not first.folds.allow_fits:
            self._leave_out("Metrics against a swept parameter", "the tests are too few to split")
        if self._left_out:
            yield Heading("Left out", 2)
            yield from (Paragraph([text]) for text in dict.fromkeys(self._left_out))

    def _results(self, view: View, drawn: Sequence[str]) -> Iterator[Element | _StartedPicture]:
        if view.ranked:
            yield self._placed(tables.ranks(view), view)
        yield from self._parity_of_models(view, drawn)
        if view.folds.allow_fits:
            yield from self._parity_of_splits(view, drawn[0])
        overlaid = [model for model in drawn if view.bias_and_cov(model)[0] > 0][:MOST_SERIES]
        if overlaid:
            caption = (
                f"Distributions of {RATIO} on {view.held_out}. To the left of 1 a prediction is unsafe. "
                f"Ratios beyond the axis are counted at its ends. {view.footnote(overlaid)}"
            )
            yield from self._pictures("ratios", [ratio_densities(view, overlaid)], [caption], view)
        if diagram := taylor(view):
            yield from self._pictures("taylor", [diagram.spec], [f"{diagram.title}. {diagram.caption}"], view)
        if view.protocol == "own-tests":
            self._leave_out("Training bars and sweeps under own-tests", "only held-out predictions are updated")
        elif view.folds.allow_fits:
            yield from self._bars(view, drawn[:MOST_BARS])
            yield from self._sweeps(view)

    def _parity_of_models(self, view: View, drawn: Sequence[str]) -> Iterator[_StartedPicture]:
        held_out = view.folds.held_out
        plots = [_parity_panel(view.marked(model), *view.subset(model, held_out)) for model in drawn]
        repeats = " Points are of the first repeat, and labels of all repeats." if view.repeats > 1 else ""
        caption = (
            f"Predicted against measured on {view.held_out}. Above the solid line a prediction is unsafe, "
            f"and dashed lines are {view.band:g}% off. {LABELS}{repeats} {view.footnote(drawn)}"
        )
        yield from self._pictures("predicted", parity_plot(view, plots), [caption, *self._counted()], view)

    def _parity_of_splits(self, view: View, model: str) -> Iterator[_StartedPicture]:
        parts = view.folds.parts()
        if len(parts) > 1:
            about, sets = "each set and all tests", {part.capitalize(): parts[part] for part in (*view.splits, "all")}
        else:
            about, folds = "each held-out fold of the first repeat, and all of them", view.folds.assignment[0]
            sets = {f"Fold {fold}": folds == fold for fold in np.unique(folds)} | {"All": parts[view.parts[0]]}
        if len(sets) > MOST_PANELS:
            self._leave_out(f"A panel for each fold under {view.protocol}", "the folds are too many for a page")
            return
        plots = [_parity_panel(title, *view.subset(model, rows, repeats=1)) for title, rows in sets.items()]
        caption = f"Predicted against measured by {view.marked(model, in_full=True)}, for {about}. {LABELS}"
        yield from self._pictures("splits", parity_plot(view, plots), [caption, *self._counted()], view)

    def _bars(self, view: View, models: Sequence[str]) -> Iterator[_StartedPicture]:
        scores: dict[str, SplitScores] = {}
        if len(view.splits) > 1:
            unit, caption = view.unit, f"Metrics of the {listed(view.splits)} sets."
            rows = {split: view.rows(split) for split in view.splits}
            for model in models:
                scores[model] = {split: rows[split][model] for split in view.splits}
        else:
            unit = self._tests.problem.target.unit
            caption = (
                "Metrics of the target on the training folds and on the held-out folds. The models were fitted again "
                "on the same folds for this figure."
            )
            names = [metric.name for metric in self._plotted_metrics]
            for model in models:
                with self._attempt(f"The training bars of {view.names[model]} under {view.protocol}"):
                    scores[model] = self._refit(view, model).scores(names)
        if scores:
            series = self._series(list(scores.values()), unit)
            spec = split_bars([view.marked(model) for model in scores], series)
            yield from self._pictures("bars", [spec], [f"{caption} {view.footnote(list(scores))}"], view)

    def _sweeps(self, view: View) -> Iterator[_StartedPicture]:
        metrics = [metric.name for metric in self._plotted_metrics]
        for model, parameter, values in self._request.sweeps():
            if model not in view.scored:
                continue
            scored = []
            with self._attempt(f"The sweep of {model} under {view.protocol}"):
                scored = self._refit(view, model).sweep(parameter, values, metrics)
            if not scored:
                continue
            series = self._series(scored, self._tests.problem.target.unit)
            specs = parameter_sweep(parameter, values, [("", *metric) for metric in series.items()], PRINT)
            caption = (
                f"Metrics of {view.names[model]} on the target, against its parameter {parameter}. A value that is "
                "picked from this figure is picked on held-out tests, so its score is optimistic."
            )
            yield from self._pictures(f"sweep-{file_name(f'{model}-{parameter}')}", specs, [caption], view)

    def _calibrations(self, view: View) -> dict[str, Calibration]:
        found = {}
        for model, row in view.scored.items():
            if row["kind"] == "calibrated":
                found[model] = view.summary(model, Calibration.as_saved)
                with self._attempt(f"The constants of {view.names[model]} on all tests, with their intervals"):
                    found[model] = Calibration.on_all_tests(self._refit(view, model))
        return found

    def _proposals(self, view: View, calibrations: Mapping[str, Calibration]) -> Iterator[Element]:
        frames, notes = {}, list[str]()
        for model in self._comparison(view).proposed:
            calibration = calibrations.get(model)
            yield Heading(f"Equation: {view.names[model]}", 2)
            yield from proposal(view.results[model].model, self._tests.problem, calibration)
            if calibration and calibration.intervals is not None:
                frames[view.names[model]] = calibration.intervals
                notes += calibration.warnings
        if frames:
            yield self._placed(tables.constants(frames, notes))

    def _errors_against_inputs(self, view: View) -> Iterator[Element | _StartedPicture]:
        models = [model for model in self._comparison(view).examined if view.bias_and_cov(model)[0] > 0]
        if not models or not self._tests.inputs:
            return
        found = {model: view.summary(model, ErrorSlopes.of) for model in models}
        yield Heading("Errors against each input", 2)
        if sloped := {model: slopes for model, slopes in found.items() if slopes.by_input}:
            yield self._placed(tables.slopes(view, sloped))
        for model, slopes in found.items():
            if slopes.fault:
                self._leave_out(f"The slopes of the errors of {view.names[model]}", slopes.fault)
            repeat = ", in the first repeat" if view.repeats > 1 else ""
            caption = [
                f"{RATIO.capitalize()} by {view.marked(model, in_full=True)} against each input, for "
                f"{slopes.tests:,} tests{repeat}. Below 1 a prediction is unsafe. "
                "Ratios beyond the axis are drawn at its end.",
                SLOPE_LINES if slopes.by_input else "",
                *self._counted(),
            ]
            pages = ratios_against_inputs(view, model, slopes, models)
            yield from self._pictures(f"errors-{file_name(model)}", pages, caption)

    def _factors(self, view: View) -> Iterator[Element]:
        found = {}
        for model in self._comparison(view).examined:
            table = view.summary(model, factors_by_kind)
            if table.frame.is_empty():
                why = " ".join(table.captions).removeprefix("No factor: ")
                self._leave_out(f"The resistance factors of {view.names[model]}", why)
            else:
                found[model] = table
        if found:
            yield Heading("Resistance factors", 2)
            yield self._placed(tables.factors(view, found))

    def _sensitivity(self, view: View) -> Iterator[_StartedPicture]:
        if self._tests.withheld:
            self._leave_out("Sensitivity curves", "they go through a single test, and single tests are withheld")
            return
        fits = []
        for model in self._comparison(view).drawn[:MOST_SERIES]:
            with self._attempt(f"The sensitivity curves of {view.names[model]}"):
                fits.append(self._refit(view, model).fit())
        traced: Mapping[str, pl.DataFrame] = {}
        if fits:
            with self._attempt("Sensitivity curves"):
                traced, held = curves(fits, self._whole[view.protocol].specimens)
        if not traced:
            self._leave_out("Sensitivity curves", "no model could be followed along a numeric input")
            return
        names = {fitted.model.name: view.marked(fitted.model.name) for fitted in fits}
        caption: list[Inline] = [
            "Sensitivity of the models, each fitted on all tests. One input goes through its range in the tests, and "
            "the others are those of a typical test"
        ]
        for index, (name, value) in enumerate(held.items()):
            quantity = self._tests.problem.quantities[name]
            caption += [
                ", " if index else ": ",
                symbol_of(quantity),
                f" = {cell(value)} {unit_text(quantity.unit)}".rstrip(),
            ]
        caption.append(
            ". No test need lie near the ends of a curve. A line is thin where a derived quantity leaves the range of "
            f"the tests. {view.footnote(list(names))}"
        )
        plots = [("", points) for points in traced.values()]
        yield from self._pictures("sensitivity", sensitivity_curves(plots, self._tests.problem, names, PRINT), caption)

    def _comparison(self, view: View) -> ChosenModels:
        return ChosenModels(view, self._request.chosen, self._request.models)

    def _series(self, scored: Sequence[SplitScores], target_unit: str) -> dict[str, Mapping[str, Array]]:
        """For each metric's title and each split, the scores in the order given. Training comes first."""
        splits = [split for split in SPLITS if split in scored[0]]
        series: dict[str, Mapping[str, Array]] = {}
        for metric in self._plotted_metrics:
            unit = unit_text(target_unit) if metric.unit == "target" else metric.unit
            title = name_and_unit(label_of(metric), unit)
            series[title] = {split: np.array([own[split][metric.name] for own in scored], float) for split in splits}
        return series

    def _refit(self, view: View, model: str) -> Refit:
        tests = self._whole[view.protocol].specimens
        return Refit.of(view.results[model], tests, self._catalogue, self._request.execution)

    @contextmanager
    def _attempt(self, what: str) -> Iterator[None]:
        """A model that cannot be fitted again costs its own figure. Its error may quote a test."""
        try:
            yield
        except NotAtHandError as error:
            self._leave_out(what, str(error))
        except ModelError as error:
            self._leave_out(what, "a fit failed" if self._tests.withheld else str(error))

    def _leave_out(self, what: str, why: str) -> None:
        self._left_out.append(f"{what}: {why.rstrip('.')}.")

    def _counted(self) -> Text:
        return [" Single tests are withheld, so cells show counts."] if self._tests.withheld else []

    def _stem(self, name: str, view: View | None) -> str:
        protocol = f"{view.protocol}-" if view else ""
        return f"{file_name(self._tests.card.name)}-{protocol}{name}"

    def _placed(self, paper_table: PaperTable, view: View | None = None) -> PaperTable:
        return replace(
            paper_table, table=replace(paper_table.table, name=f"tables/{self._stem(paper_table.table.name, view)}")
        )

    def _pictures(
        self, name: str, pages: Sequence[Spec], caption: Text, view: View | None = None
    ) -> Iterator[_StartedPicture]:
        formats = list(dict.fromkeys([*NEEDED_FORMATS, *self._request.formats]))
        for page, spec in enumerate(pages, 1):
            stem = self._stem(f"{name}-{page}" if len(pages) > 1 else name, view)
            yield _StartedPicture(f"figures/{stem}", caption, self._request.start(partial(printed, spec, formats)))


def _parity_panel(title: str, predicted: PerTest, ratios: RatioStatistics | None) -> ParityPanel:
    if ratios is None:
        notes = ["Too few tests for a mean"]
    elif not np.isfinite(ratios.bias):
        notes = ["No mean: a prediction ≤ 0"]
    else:
        notes = [f"Mean {number(ratios.bias, 2)}, CoV {number(ratios.cov, 2)}", f"n = {ratios.tests:,}"]
    return ParityPanel(title, predicted, notes)
