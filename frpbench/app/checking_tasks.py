"""The work of predicting. It is done in a child, which keeps its fitted models between questions."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import polars as pl

from frpbench.app import charts
from frpbench.app.child import Progress
from frpbench.app.workspace import offline
from frpbench.commands.predict.answer import Answer
from frpbench.commands.predict.example import example_member
from frpbench.commands.predict.forecasts import Preview
from frpbench.commands.predict.form import Values
from frpbench.commands.predict.libraries import import_for_advice
from frpbench.commands.predict.own_tests import read_own
from frpbench.commands.predict.predicting import Predictor, official_tests
from frpbench.commands.predict.sizing import Sweep
from frpbench.commands.predict.text import leading
from frpbench.commands.predict.worked_steps import Working, worked_steps
from frpbench.core.reading import Reading
from frpbench.data.read_report import ReadReport
from frpbench.engine.kept_workers import keeping_workers
from frpbench.errors import Note
from frpbench.output.tables import Table
from frpbench.registry.discovery import discover
from frpbench.views.figures.figure import Spec


@dataclass(frozen=True)
class Subject:
    problem: str
    plugins: tuple[Path, ...]
    datasets: tuple[str, ...]  # those on this computer: after a download, the predictor is made anew


@dataclass(frozen=True)
class TableFile:
    path: Path
    reading: Reading


@dataclass(frozen=True)
class Question:
    subject: Subject
    values: Values
    own_tests: TableFile | None = None


@dataclass(frozen=True)
class MemberAnswer:
    question: Question
    table: pl.DataFrame  # the row that answers for the member comes first
    notes: Sequence[Note]
    values: Mapping[str, Any]  # the inputs as they were read, and what follows exactly from them
    among_tests: Spec | None
    workings: Sequence[Working]


@dataclass
class _Relay:
    """A predictor is kept, while whoever waits for its progress changes."""

    listener: Progress | None = None

    def __call__(self, done: int, total: int) -> None:
        if self.listener:
            self.listener(done, total)


_relay = _Relay()


_catalogue = cache(discover)
_first_workers = ExitStack()  # kept until the first answer, and no longer: idle workers hold much memory


def get_ready(plugins: tuple[Path, ...], progress: Progress) -> None:
    """All that can be done before the member is known."""
    _first_workers.enter_context(keeping_workers())
    import_for_advice(_catalogue(plugins))


def chart_script(progress: Progress) -> str:
    from frpbench.commands.report.site.pages import vega_script  # no other task needs the site

    return vega_script()


@cache
def _kept_predictor(subject: Subject) -> Predictor:
    catalogue = offline(_catalogue(subject.plugins))
    tests, _ = official_tests(catalogue.problem(subject.problem), catalogue)
    return Predictor.of(subject.problem, tests, plugins=catalogue, progress=_relay)


def predictor_of(subject: Subject, progress: Progress) -> Predictor:
    _relay.listener = progress
    return _kept_predictor(subject)


def ask(subject: Subject, progress: Progress, specimens: Any, **options: Any) -> Answer:
    with _first_workers:
        return predictor_of(subject, progress).answer(specimens, **options)


def example(subject: Subject, progress: Progress) -> Values:
    predictor = predictor_of(subject, progress)
    return example_member(predictor.problem, predictor.dataset)


def own_tests(subject: Subject, file: TableFile, progress: Progress) -> tuple[ReadReport, Table]:
    """How they were read, and their values."""
    predictor = predictor_of(subject, progress)
    tests = read_own(file.path, predictor.problem, predictor.catalogue, file.reading)
    columns = [*(tests.problem.quantities[name] for name in tests.given), tests.problem.target]
    labels = [pl.col(column.name).alias(column.label) for column in columns]
    return tests.report, Table(tests.frame.select(pl.col("specimen").alias("#"), *labels))


def answer(question: Question, progress: Progress) -> MemberAnswer:
    notes: list[str] = []
    found = _answer(question, question.values, notes, progress, progress.preview)
    lead = leading(found.table)["model"][0]
    table = found.table.sort(pl.col("model") != lead, maintain_order=True)
    member = found.schedule.specimens
    values = {name: member.frame[name][0] for name in member.given}
    chart = charts.among_tests(values, found.tests) if found.tests else None
    told = [note for note in notes if isinstance(note, Note)]
    return MemberAnswer(question, table, told, values, chart, worked_steps(found, table["model"].to_list()))


def sweep(question: Question, varied: Sweep, progress: Progress) -> pl.DataFrame:
    return _answer(question, varied.inputs, [], progress).table


def _answer(
    question: Question, inputs: Mapping[str, Any], notes: list[str], progress: Progress, preview: Preview | None = None
) -> Answer:
    own = question.own_tests
    return ask(
        question.subject,
        progress,
        inputs,
        own_tests=own.path if own else None,
        reading=Reading(map={name: name for name in inputs}),  # each field is one column, so no name is guessed
        own_reading=own.reading if own else None,
        note=notes.append,
        preview=preview,
    )
