"""The work of checking a member. It is done in a child, which keeps its fitted models between questions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from frpbench.app import charts
from frpbench.app.child import Progress
from frpbench.app.workspace import offline
from frpbench.commands.predict.applicability_domain import unlike
from frpbench.commands.predict.changed_inputs import measured
from frpbench.commands.predict.predicting import Predictor, official_tests
from frpbench.commands.predict.reading import read_new
from frpbench.commands.predict.sizing import varied
from frpbench.core.reading import Reading
from frpbench.data.specimens import Specimens
from frpbench.errors import Note
from frpbench.registry.discovery import discover
from frpbench.views.figures.figure import Spec


@dataclass(frozen=True)
class Subject:
    problem: str
    plugins: tuple[Path, ...]
    datasets: tuple[str, ...]  # those on this computer: after a download, the predictor is made anew


@dataclass(frozen=True)
class Question:
    subject: Subject
    inputs: Mapping[str, str]
    own_tests: Path | None = None
    own_reading: Reading = field(default_factory=Reading)


@dataclass(frozen=True)
class Answer:
    question: Question
    table: pl.DataFrame
    notes: Sequence[Note]
    values: Mapping[str, Any]  # the inputs as they were read, and what follows exactly from them
    among_tests: Spec | None


@dataclass
class _Relay:
    """A predictor is kept, while whoever waits for its progress changes."""

    listener: Progress | None = None

    def __call__(self, done: int, total: int) -> None:
        if self.listener:
            self.listener(done, total)


_relay = _Relay()


@cache
def _predictor(subject: Subject) -> Predictor:
    catalogue = offline(discover(subject.plugins))
    tests, _ = official_tests(catalogue.problem(subject.problem), catalogue)
    return Predictor.of(subject.problem, tests, plugins=catalogue, progress=_relay)


def example(subject: Subject, progress: Progress) -> dict[str, Any]:
    """What a designer would know of the problem's own example or, if that is unlike the tests, of a middling test."""
    predictor = _predictor(subject)
    problem, tests = predictor.problem, predictor.dataset
    names = [column.name for column in problem.columns if column.known_in_design]
    examples = [{name: value for name, value in own.items() if name in names} for own in problem.examples]
    if tests is None:
        return examples[0] if examples else {}
    for inputs in examples:
        if not unlike(_member(predictor, inputs), tests)[0]:
            return inputs
    is_unlike = [bool(remarks) for remarks in unlike(tests, tests)]
    row = int(np.lexsort([np.abs(tests.target - np.median(tests.target)), is_unlike])[0])
    values = {name: measured(tests, name)[row] for name in tests.learner_inputs if name in names}
    return {name: value for name, value in values.items() if value is not None}


def answer(question: Question, progress: Progress) -> Answer:
    predictor = _predictor(question.subject)
    notes: list[str] = []
    table = _predict(question, question.inputs, None, notes, progress)
    member = _member(predictor, question.inputs)
    values = {name: member.frame[name][0] for name in member.given}
    chart = charts.among_tests(values, predictor.dataset) if predictor.dataset else None
    return Answer(question, table, [note for note in notes if isinstance(note, Note)], values, chart)


def sweep(
    question: Question, name: str, values: Sequence[float], models: Sequence[str], progress: Progress
) -> pl.DataFrame:
    member = _member(_predictor(question.subject), question.inputs)
    return _predict(question, varied(member, list(question.inputs), name, values), models, [], progress)


def _as_named(inputs: Mapping[str, Any]) -> Reading:
    """Each field of the form is one column, so no name needs to be guessed."""
    return Reading(map={name: name for name in inputs})


def _member(predictor: Predictor, inputs: Mapping[str, Any]) -> Specimens:
    return read_new(inputs, predictor.problem, predictor.catalogue, _as_named(inputs))[0]


def _predict(
    question: Question, inputs: Mapping[str, Any], models: Sequence[str] | None, notes: list[str], progress: Progress
) -> pl.DataFrame:
    _relay.listener = progress
    return _predictor(question.subject).predict(
        inputs,
        models,
        question.own_tests,
        reading=_as_named(inputs),
        own_reading=question.own_reading,
        note=notes.append,
    )
