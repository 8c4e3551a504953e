"""The comparison of new tests as a page, and for Word and LaTeX."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from frpbench.commands.predict.answer import Answer
from frpbench.commands.predict.comparison import RECALLED, Comparison
from frpbench.core.model import verification_words
from frpbench.errors import InputError, counted
from frpbench.formulas.model_info import describe_model
from frpbench.formulas.typeset import symbol_of
from frpbench.output.phrases import listed
from frpbench.output.tables import Table
from frpbench.scoring.error_statistics import RATIO
from frpbench.training.fit import needs_fitting
from frpbench.views.document.elements import Element, Heading, Inline, PaperTable, Paragraph, Picture, Text
from frpbench.views.document.files import NEEDED_FORMATS, document_files
from frpbench.views.document.html import html_file
from frpbench.views.document.references import Bibliography
from frpbench.views.figures.axes import Axis
from frpbench.views.figures.disclosure import PerTest, min_cell_size_of
from frpbench.views.figures.files import printed
from frpbench.views.figures.new_tests import NewTestsPanel, axis_around, new_over_known
from frpbench.views.figures.style import PRINT
from frpbench.views.figures.view import PublicData
from frpbench.views.text.members import condition_text
from frpbench.views.text.titles import is_whole

STEM = "comparison"
PAGE = f"{STEM}.html"
BAND = 20.0  # per cent
MOST_REMARKS = 30
NOT_ALWAYS_WRITTEN = ("figures/predicted", "tables/summary")  # an earlier comparison may have left more of these


def comparison_files(answer: Answer, note: Callable[[str], None] | None = None) -> dict[str, str | bytes]:
    """Each file by its path in the folder. They are made to be shared, so they obey the dataset's licence."""
    elements, sources = comparison_elements(answer)
    return document_files(STEM, elements, sources, note) | {PAGE: html_file(elements, sources.lines())}


def comparison_elements(answer: Answer) -> tuple[list[Element], Bibliography]:
    writer = _Writer(answer)
    return list(writer.elements()), writer.sources


class _Writer:
    def __init__(self, answer: Answer) -> None:
        self._answer, self._problem = answer, answer.filled.problem
        self._models = {model.name: describe_model(model, self._problem) for model in answer.models}
        titles = [model.title for model in self._models.values()]
        names = {name: own.title if titles.count(own.title) == 1 else name for name, own in self._models.items()}
        self._comparison = Comparison(answer, names)
        self._known = None
        if answer.tests:
            self._min_cell_size = min_cell_size_of(answer.tests.card, published=True)
            self._known = PublicData(answer.tests, self._min_cell_size, PRINT)
        self.sources = Bibliography()

    def elements(self) -> Iterator[Element]:
        comparison = self._comparison
        if not comparison.fits:
            raise InputError("No model predicts a specimen that has a measured value, so there is nothing to compare.")
        yield Heading(f"New tests against the design codes: {self._problem.title}")
        yield from (Paragraph([finding.text]) for finding in comparison.findings)
        for summary in comparison.summaries():
            yield _placed(summary, summary.name)
        yield self._wide(comparison.ratios, "ratios")
        yield from self._pictures()
        yield self._wide(comparison.predictions, "predictions")
        if remarks := comparison.remarks(MOST_REMARKS, partial(condition_text, problem=self._problem)):
            yield Heading("Ranges and assumptions", 2)
            yield from (Paragraph([remark]) for remark in remarks)
        yield Heading("Method", 2)
        yield Paragraph(self._method())
        yield _placed(*self._sources())

    def _wide(self, by_model: Callable[[Mapping[str, str]], Table], name: str) -> PaperTable:
        """A table with a column for each model. Its headers are kept narrow, so that ten models fit a page."""
        comparison = self._comparison
        signs = {model: " (R)" if comparison.is_recalled(model) else "" for model in comparison.fits}
        table = by_model({model: comparison.names[model] + sign for model, sign in signs.items()})
        notes = [f"(R) Recalled: {RECALLED}."] if any(signs.values()) else []
        return _placed(replace(table, notes=[*table.notes, *notes]), name)

    def _pictures(self) -> Iterator[Picture]:
        comparison = self._comparison
        predicted = {name: comparison.predicted(name) for name in comparison.fits}
        axis = axis_around(np.concatenate([comparison.measured, *predicted.values()]))
        panels = [
            NewTestsPanel(comparison.marked(name), own, comparison.is_outside(name), self._known_within(name, axis))
            for name, own in predicted.items()
        ]
        caption = (
            "Predicted against measured. Diamonds are the tests of this report, and open ones lie outside the "
            f"equation's range. Above the solid line a prediction is unsafe, and dashed lines are {BAND:g}% off."
        )
        if self._known and any(panel.known for panel in panels):
            caption += f" Behind them, in blue, are the tests of {self._known.card.name} that fall within the axes"
            caption += " and the model's validity, each predicted with its study held out."
            if self._known.withheld:
                caption += " That dataset states no licence, so cells show counts in place of single tests."
        pages = new_over_known(self._problem.target, axis, comparison.measured, panels, self._known, BAND, PRINT)
        for page, spec in enumerate(pages, 1):
            stem = f"figures/predicted-{page}" if len(pages) > 1 else "figures/predicted"
            yield Picture(stem, [caption], *printed(spec, [*NEEDED_FORMATS, "svg"]))

    def _known_within(self, model: str, axis: Axis) -> PerTest | None:
        """A model's held-out predictions of the dataset's tests."""
        fit, _ = self._comparison.fits[model]
        if not fit.bounds:
            return None
        measured, predicted = fit.bounds.tests.target, fit.result.predictions[0]
        is_within = fit.bounds.statistics.rows & (axis.clip(measured) == measured) & (axis.clip(predicted) == predicted)
        if is_within.sum() < self._min_cell_size:
            return None
        return PerTest(np.where(is_within, predicted, np.nan), self._min_cell_size)

    def _method(self) -> Text:
        comparison, tests, target = self._comparison, self._answer.tests, self._problem.target
        count = counted(int((~np.isnan(comparison.measured)).sum()), "test")
        text: list[Inline] = [
            f"The {target.meaning}, ",
            symbol_of(target),
            f", of {count} was predicted with frpbench. No measured value of ",
            symbol_of(target),
            " was an input, and no safety factor was applied. CoV is the sample standard deviation over the mean.",
        ]
        if tests:
            studies = f" from {counted(len(np.unique(tests.groups)), 'study', 'studies')}" if tests.has_studies else ""
            text += [f" The known tests are the {len(tests):,} of {tests.name}{studies}"]
            text += [*self.sources.of_dataset(tests.card, is_whole(tests.card, len(tests))), "."]
            fitted = [comparison.names[name] for name, (fit, _) in comparison.fits.items() if needs_fitting(fit.model)]
            if fitted:
                text.append(f" {listed(fitted)} {'was' if len(fitted) == 1 else 'were'} fitted on those alone.")
        if comparison.laboratories:
            text.append(
                f" The laboratory was judged by a Gaussian-process model of ln({RATIO}) in the known tests, with a "
                "trend with the inputs, a bias for each laboratory, and scatter."
            )
        return [*text, " These are research estimates, not design values."]

    def _sources(self) -> tuple[Table, str, dict[str, list[Text]]]:
        names = [self._comparison.names[name] for name in self._comparison.fits]
        models = [self._models[name] for name in self._comparison.fits]
        frame = pl.DataFrame(
            {
                "Model": names,
                "Name in frpbench": [model.name for model in models],
                "Formula": [verification_words(model) for model in models],
            }
        )
        cited: list[Text] = [[name, *self.sources.of_model(model)] for name, model in zip(names, models, strict=True)]
        return Table(frame, "The models, and how well each formula was checked"), "models", {"Model": cited}


def _placed(table: Table, name: str, typeset: dict[str, list[Text]] | None = None) -> PaperTable:
    return PaperTable(replace(table, name=f"tables/{name}", title=f"{table.title}."), typeset=typeset or {})
