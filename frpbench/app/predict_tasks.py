"""The work of checking a schedule, and of comparing tests with the codes. It is done in a problem's child."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import polars as pl

from frpbench.app.checking_tasks import Subject, TableFile, ask
from frpbench.app.child import Progress
from frpbench.commands.predict.answer import Answer
from frpbench.commands.predict.comparison_files import comparison_files
from frpbench.commands.predict.workbook.schedule import schedule_workbook
from frpbench.data.read_report import ReadReport
from frpbench.errors import Note


@dataclass(frozen=True)
class TableQuestion:
    subject: Subject
    file: TableFile
    demand: str | None


@dataclass(frozen=True)
class TableAnswer:
    question: TableQuestion
    table: pl.DataFrame
    report: ReadReport
    notes: Sequence[str]  # on the reading, and every other warning
    comparison: Mapping[str, bytes]  # its files, if it was asked for and there are measured values


def answer(question: TableQuestion, compare: bool, progress: Progress) -> TableAnswer:
    heard: list[str] = []
    found = _answer(question, heard, progress)
    report = found.schedule.specimens.report
    notes = dict.fromkeys([*report.notes, *(note for note in heard if isinstance(note, Note) and note.warns)])
    files = comparison_files(found) if compare and found.schedule.measured else {}
    contents = {name: own.encode() if isinstance(own, str) else own for name, own in files.items()}
    return TableAnswer(question, found.table, report, list(notes), contents)


def workbook(question: TableQuestion, progress: Progress) -> bytes:
    return schedule_workbook(_answer(question, [], progress))


def _answer(question: TableQuestion, notes: list[str], progress: Progress) -> Answer:
    file = question.file
    return ask(question.subject, progress, file.path, reading=file.reading, demand=question.demand, note=notes.append)
