"""One dataset's share of a paper: its text, tables and figures, in order."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import polars as pl

from frpbench.core.arrays import Array
from frpbench.core.metric import Metric
from frpbench.errors import ModelError
from frpbench.explanation.parameters import SplitScores
from frpbench.figures import journal_scores, journal_trends
from frpbench.figures.disclosure import discreet, fewest_tests
from frpbench.figures.figure import Spec
from frpbench.figures.journal import MOST_PANELS, MOST_SERIES, printed
from frpbench.output.files import file_name
from frpbench.output.phrases import listed, name_and_unit
from frpbench.output.tables import cell
from frpbench.paper import exhibits
from frpbench.paper.document import Block, Exhibit, Heading, Inline, Paragraph, Picture, Text
from frpbench.paper.methods import methods, verdict
from frpbench.paper.references import Bibliography
from frpbench.paper.refitting import NotAtHandError, Refit, curves
from frpbench.paper.request import Request
from frpbench.paper.views import PaperTests, PaperView
from frpbench.registry.catalogue import Catalogue
from frpbench.scoring.contest import Contest
from frpbench.scoring.metric_names import CORRELATION, MAPE, RANK_BY
from frpbench.scoring.model_error import RATIO
from frpbench.wording.score_table import label_of, shown_metrics
from frpbench.wording.standings import leniency
from frpbench.wording.typeset import symbol_of, unit_text

PLOTTED_METRICS = (MAPE, "rmse", CORRELATION)
SPLITS = ("training", "validation", "testing", "held-out")
MOST_BARS = 20
NEEDED_FORMATS = ("pdf", "png")  # by LaTeX and by Word
LABELS = f"Mean and CoV are of {RATIO}, on the n tests within the model's validity, or on all if those are too few."


class Section:
    """The most demanding protocol comes first. Its models are those of the formulas and the curves."""

    def __init__(
        self, contests: Sequence[Contest], published: bool, on: str | None, request: Request, catalogue: Catalogue
    ) -> None:
        self._request, self._catalogue = request, catalogue
        self._whole = sorted(contests, key=leniency)
        fewest = fewest_tests(contests[0].specimens.card, published)
        self._contests = discreet(self._whole, fewest)
        self._specimens = self._contests[0].specimens
        self._tests = PaperTests(self._specimens, fewest)
        on = on if on in [ratio.name for ratio in self._tests.problem.ratios] else None
        self._views = [
            PaperView(
                self._tests, contest, on, request.rank_by, request.band, asked=request.chosen, wanted=request.models
            )
            for contest in self._contests
        ]
        self._left_out: list[str] = []

    def blocks(self, sources: Bibliography) -> Iterator[Block]:
        tests, first = self._tests, self._views[0]
        yield Heading(tests.card.title or tests.card.name)
        for view, contest in zip(self._views, self._whole, strict=True):
            yield Heading(f"Methods and results: {view.protocol} protocol", 2)
            yield Paragraph(methods(self._specimens, view, contest, sources))
            yield Paragraph(verdict(view, sources))
            if view.other_leader:
                yield Paragraph([view.other_leader])
            if view.asked and view.asked != view.chosen:
                self._leave_out(f"The comparison of {view.asked} under {view.protocol}", "it is not ranked there")
            if view.scored:
                shown = shown_metrics(contest, view.rank_by, self._request.metrics or RANK_BY)
                yield self._placed(exhibits.metrics(view, shown), view)
                yield from self._results(view)
        yield Heading("The tests and the models", 2)
        yield self._placed(exhibits.statistics(tests))
        caption = ["The target, ", symbol_of(tests.problem.target), ", against each input.", *self._counted()]
        yield from self._pictures("inputs", journal_trends.target_against_inputs(tests), caption)
        if first.scored:
            yield self._placed(exhibits.formulas(first, self._specimens, self._catalogue, sources))
            yield from self._constants(first)
            yield from self._sensitivity(first)
        if not self._request.sweep:
            self._leave_out("Metrics against a swept parameter", "no sweep was asked for")
        if self._left_out:
            yield Heading("Left out", 2)
            yield from (Paragraph([text]) for text in dict.fromkeys(self._left_out))

    def _results(self, view: PaperView) -> Iterator[Block]:
        if view.ranked:
            yield self._placed(exhibits.ranks(view), view)
        yield from self._scatters(view)
        yield from self._splits(view)
        overlaid = [model for model in view.drawn if view.bias_and_cov(model)[0] > 0][:MOST_SERIES]
        if overlaid:
            caption = (
                f"Distributions of {RATIO} on {view.held_out}. To the left of 1 a prediction is unsafe. "
                f"Ratios beyond the axis are counted at its ends. {view.footnote(overlaid)}"
            )
            yield from self._pictures("ratios", [journal_scores.ratio_distributions(view, overlaid)], [caption], view)
        if view.ranked:
            caption = (
                "Taylor diagram. The cross stands for the tests. Dashed arcs are labelled with the centred RMS error, "
                "over the standard deviation of the tests. The diagram is blind to bias. The best are numbered by rank."
            )
            yield from self._pictures("taylor", [journal_scores.labelled_taylor(view)], [caption], view)
        if view.protocol == "own-tests":
            self._leave_out("Training bars and sweeps under own-tests", "only held-out predictions are updated")
        else:
            yield from self._bars(view)
            yield from self._sweeps(view)

    def _scatters(self, view: PaperView) -> Iterator[Picture]:
        held_out = view.folds.parts()[view.parts[0]]
        plots = [(view.marked(model), *view.plotted(model, held_out)) for model in view.drawn]
        repeats = " Points are of the first repeat, and labels of all repeats." if view.repeats > 1 else ""
        caption = (
            f"Predicted against measured on {view.held_out}. Above the solid line a prediction is unsafe, "
            f"and dashed lines are {view.band:g}% off. {LABELS}{repeats} {view.footnote(view.drawn)}"
        )
        yield from self._pictures("predicted", journal_scores.scatters(view, plots), [caption, *self._counted()], view)

    def _splits(self, view: PaperView) -> Iterator[Picture]:
        model, parts = view.drawn[0], view.folds.parts()
        if len(parts) > 1:
            about, sets = "each set and all tests", {part.capitalize(): parts[part] for part in (*view.splits, "all")}
        else:
            about, folds = "each held-out fold of the first repeat, and all of them", view.folds.assignment[0]
            sets = {f"Fold {fold}": folds == fold for fold in np.unique(folds)} | {"All": parts[view.parts[0]]}
        if len(sets) > MOST_PANELS:
            self._leave_out(f"A panel for each fold under {view.protocol}", "the folds are too many for a page")
            return
        plots = [(title, *view.plotted(model, rows, repeats=1)) for title, rows in sets.items()]
        caption = f"Predicted against measured by {view.marked(model, in_full=True)}, for {about}. {LABELS}"
        yield from self._pictures("splits", journal_scores.scatters(view, plots), [caption, *self._counted()], view)

    def _bars(self, view: PaperView) -> Iterator[Picture]:
        models = view.drawn[:MOST_BARS]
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
            spec = journal_scores.split_bars([view.marked(model) for model in scores], series)
            yield from self._pictures("bars", [spec], [f"{caption} {view.footnote(list(scores))}"], view)

    def _sweeps(self, view: PaperView) -> Iterator[Picture]:
        metrics = [metric.name for metric in self._plotted_metrics]
        for model, parameter, values in self._request.sweeps():
            if model not in view.scored:
                continue
            scored = []
            with self._attempt(f"The sweep of {model} under {view.protocol}"):
                scored = self._refit(view, model).sweep(parameter, values, metrics)
            if not scored:
                continue
            specs = journal_trends.swept(parameter, values, self._series(scored, self._tests.problem.target.unit))
            caption = (
                f"Metrics of {view.names[model]} on the target, against its parameter {parameter}. A value that is "
                "picked from this figure is picked on held-out tests, so its score is optimistic."
            )
            yield from self._pictures(f"sweep-{file_name(f'{model}-{parameter}')}", specs, [caption], view)

    def _constants(self, view: PaperView) -> Iterator[Exhibit]:
        frames, notes = {}, []
        for model, row in view.scored.items():
            name = view.names[model]
            if row["kind"] == "calibrated":
                with self._attempt(f"The intervals of the constants of {name}"):
                    frames[name], doubts = self._refit(view, model).constants(name)
                    notes += doubts
        if frames:
            yield self._placed(exhibits.constants(frames, notes))

    def _sensitivity(self, view: PaperView) -> Iterator[Picture]:
        if self._tests.withheld:
            self._leave_out("Sensitivity curves", "they go through a single test, and single tests are withheld")
            return
        fits = []
        for model in view.drawn[:MOST_SERIES]:
            with self._attempt(f"The sensitivity curves of {view.names[model]}"):
                fits.append(self._refit(view, model).fit())
        traced: Mapping[str, pl.DataFrame] = {}
        if fits:
            with self._attempt("Sensitivity curves"):
                traced, held = curves(fits, self._specimens)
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
        caption.append(f". No test need lie near the ends of a curve. {view.footnote(list(names))}")
        yield from self._pictures("sensitivity", journal_trends.sensitivity(self._tests, traced, names), caption)

    @property
    def _plotted_metrics(self) -> list[Metric]:
        return self._contests[0].metrics_named(self._request.metrics or PLOTTED_METRICS)

    def _series(self, scored: Sequence[SplitScores], target_unit: str) -> dict[str, Mapping[str, Array]]:
        """For each metric's title and each split, the scores in the order given. Training comes first."""
        splits = [split for split in SPLITS if split in scored[0]]
        series: dict[str, Mapping[str, Array]] = {}
        for metric in self._plotted_metrics:
            unit = unit_text(target_unit) if metric.unit == "target" else metric.unit
            title = name_and_unit(label_of(metric), unit)
            series[title] = {split: np.array([own[split][metric.name] for own in scored], float) for split in splits}
        return series

    def _refit(self, view: PaperView, model: str) -> Refit:
        contest = self._whole[self._views.index(view)]
        return Refit.of(view.results[model], contest.specimens, self._catalogue, self._request.execution)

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

    def _stem(self, name: str, view: PaperView | None) -> str:
        protocol = f"{view.protocol}-" if view else ""
        return f"{file_name(self._tests.card.name)}-{protocol}{name}"

    def _placed(self, exhibit: Exhibit, view: PaperView | None = None) -> Exhibit:
        return replace(exhibit, table=replace(exhibit.table, name=f"tables/{self._stem(exhibit.table.name, view)}"))

    def _pictures(
        self, name: str, pages: Sequence[Spec], caption: Text, view: PaperView | None = None
    ) -> Iterator[Picture]:
        formats = list(dict.fromkeys([*NEEDED_FORMATS, *self._request.formats]))
        for page, spec in enumerate(pages, 1):
            stem = self._stem(f"{name}-{page}" if len(pages) > 1 else name, view)
            yield Picture(f"figures/{stem}", caption, *printed(spec, formats))
