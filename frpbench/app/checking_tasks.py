"""The work of predicting. It is done in a child, which keeps its fitted models between questions."""

from collections.abc import Mapping, Sequence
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
from frpbench.commands.predict.form import Values
from frpbench.commands.predict.own_tests import read_own
from frpbench.commands.predict.predicting import Predictor, official_tests
from frpbench.commands.predict.sizing import Sweep
from frpbench.commands.predict.text import leading
from frpbench.commands.predict.worked_steps import Working, worked_steps
from frpbench.core.reading import Reading
from frpbench.data.read_report import ReadReport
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


@cache
def _kept_predictor(subject: Subject) -> Predictor:
    catalogue = offline(discover(subject.plugins))
    tests, _ = official_tests(catalogue.problem(subject.problem), catalogue)
    return Predictor.of(subject.problem, tests, plugins=catalogue, progress=_relay)


def predictor_of(subject: Subject, progress: Progress) -> Predictor:
    _relay.listener = progress
    return _kept_predictor(subject)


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
    found = _answer(question, question.values, notes, progress)
    lead = leading(found.table)["model"][0]
    table = found.table.sort(pl.col("model") != lead, maintain_order=True)
    member = found.schedule.specimens
    values = {name: member.frame[name][0] for name in member.given}
    chart = charts.among_tests(values, found.tests) if found.tests else None
    told = [note for note in notes if isinstance(note, Note)]
    return MemberAnswer(question, table, told, values, chart, worked_steps(found, table["model"].to_list()))


def sweep(question: Question, varied: Sweep, progress: Progress) -> pl.DataFrame:
    return _answer(question, varied.inputs, [], progress).table


def _answer(question: Question, inputs: Mapping[str, Any], notes: list[str], progress: Progress) -> Answer:
    own = question.own_tests
    return predictor_of(question.subject, progress).answer(
        inputs,
        None,
        own.path if own else None,
        reading=Reading(map={name: name for name in inputs}),  # each field is one column, so no name is guessed
        own_reading=own.reading if own else None,
        note=notes.append,
    )
