"""A member's answer as it is shown: on the screen, and on the printed sheet."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any

import polars as pl
from nicegui import ui

import frpbench
from frpbench.app import charts
from frpbench.app.checking_tasks import MemberAnswer
from frpbench.app.questions import Questions
from frpbench.app.widgets import Chart, box, part, section
from frpbench.commands.predict.text import CAUTION, model_text, not_covered, remarks_of, texts_of
from frpbench.core.model import is_recalled
from frpbench.core.problem import Problem
from frpbench.output.tables import Table
from frpbench.scoring.result import ModelInfo


@dataclass(frozen=True)
class AnswerView:
    answer: MemberAnswer
    problem: Problem
    infos: Mapping[str, ModelInfo]

    @cached_property
    def titles(self) -> dict[str, str]:
        return {name: model_title(info) for name, info in self.infos.items()}

    @cached_property
    def lead(self) -> dict[str, Any]:
        return self.answer.table.row(0, named=True)

    @cached_property
    def _titled(self) -> pl.DataFrame:
        return self.answer.table.with_columns(pl.col("model").replace(self.titles))

    @cached_property
    def _assumptions(self) -> list[str]:
        texts = [assumption.text for assumption in self.problem.assumptions]
        return [f"All assume: {' '.join(texts)}"] if texts else []

    def _verdict(self) -> None:
        title = self.infos[self.lead["model"]].title
        sentences = [model_text(self.lead | {"model": title}), not_covered(self.answer.table)]
        part("verdict", self.lead, self.problem.target, sentences, list(texts_of(self.lead, details=False)), CAUTION)

    def on_screen(self, questions: Questions) -> None:
        answer, target = self.answer, self.problem.target
        self._verdict()
        chart = charts.predictions(answer.table, self.titles, target)
        Chart(chart, "Each model's prediction and interval, and the characteristic value")
        part("key", self._titled)
        part("strengths", self._titled, target)
        with ui.expansion("Notes on every model"):
            part("remarks", [*remarks_of(self._titled), *self._assumptions])
        for note in answer.notes:
            if note.warns:
                questions.note(note)
        if answer.among_tests:
            with section("Your member among the tests"):
                Chart(answer.among_tests, "Each input among those of the tests")
        with box("line actions"):
            ui.button("Print the sheet").classes("print").on("click", js_handler="() => printWhenAnswered()")

    def on_paper(self, own_name: str, own_tests: Table | None) -> ui.element:
        """The first page holds the inputs, the answer and the warnings. Returns the place for a sizing."""
        answer = self.answer
        part("sheet_head", self.problem, answer.values, frpbench.__version__, date.today(), own_name)
        self._verdict()
        part("strengths", self._titled, self.problem.target)
        others = self._titled.slice(1)
        if "update" in others:  # the table has the value without them, and the worked steps say why it moved
            others = others.with_columns(pl.when(pl.col("own_tests") == 0).then("update"))
        warnings = remarks_of(others, details=False) if others.height else []
        part("sheet_warnings", [*warnings, *self._assumptions, *(note.text for note in answer.notes if note.warns)])
        with box("further"):
            sizing = ui.element()
            if own_tests:
                part("sheet_own_tests", own_name, own_tests)
            rows = {row["model"]: row for row in answer.table.to_dicts()}
            part(
                "sheet_steps",
                self.problem,
                answer.workings,
                rows,
                [note.text for note in answer.notes if not note.warns],
            )
        return sizing


def model_title(info: ModelInfo) -> str:
    return f"{info.title} (formula recalled)" if is_recalled(info) else info.title
