"""One input varied against a required strength."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any

import polars as pl
from nicegui import ui

from frpbench.app import charts
from frpbench.app.member_form import title_of
from frpbench.app.states import Sizing
from frpbench.app.widgets import Chart, annotate, box, field, part, text
from frpbench.commands.predict.form import Values, known_from, read_number
from frpbench.commands.predict.sizing import Sweep, least_values, steps, usual_range, varied
from frpbench.commands.predict.text import leading, texts_of
from frpbench.core.problem import Column, Problem
from frpbench.errors import InputError
from frpbench.formulas.typeset import unit_text
from frpbench.output.phrases import name_and_unit
from frpbench.output.tables import cell

RANGE = {"first": "From", "last": "To", "step": "Step"}


@dataclass(frozen=True)
class SizingQuestion:
    column: Column
    required: float
    sweep: Sweep


def read_sizing(problem: Problem, sizing: Sizing, member: Values) -> SizingQuestion | None:
    """None while a field is empty. An error's `option` names the field at fault."""
    column = next((own for own in problem.columns if own.name == sizing.name and own.categories is None), None)
    numbers = {}
    for name, quantity in {"required": problem.target, **dict.fromkeys(RANGE, column)}.items():
        if quantity and (typed := getattr(sizing, name)):
            try:
                numbers[name] = read_number(typed, quantity)
            except InputError as error:
                raise InputError(error.message, option=name) from None
    if numbers.get("required", 1) <= 0:
        raise InputError("Give a strength above 0.", option="required")
    if column is None or len(numbers) <= len(RANGE):
        return None
    required = numbers.pop("required")
    return SizingQuestion(column, required, varied(problem, member, column.name, steps(column, **numbers)))


class SweepPanel:
    def __init__(self, problem: Problem, sizing: Sizing, on_change: Callable[[Sizing], Awaitable[None]]) -> None:
        self._problem, self._sizing, self._on_change = problem, sizing, on_change
        self._columns = {column.name: column for column in problem.columns if column.categories is None}
        self.member: Values = {}  # around which a range is offered
        text("Find the least value whose characteristic strength is enough.")
        required = name_and_unit(f"Required {problem.target.name}", unit_text(problem.target.unit))
        with box("fields sweep"):
            inputs = {name: title_of(own) for name, own in self._columns.items()}
            self._fields = {
                "name": field("Input to vary", "vary-name", sizing.name if sizing.name in inputs else "", inputs)
            }
            for name, title in {"required": required, **RANGE}.items():
                self._fields[name] = field(title, f"vary-{name}", getattr(sizing, name))
        for name, entry in self._fields.items():
            entry.on_value_change(partial(self._edit, name))
        self.results = box("sweep-results")

    @property
    def typed(self) -> dict[str, str]:
        """What each field for text holds."""
        return {name: own for name, own in self._sizing.texts.items() if name != "vary-name"}

    async def _edit(self, name: str, event: Any) -> None:
        typed = (event.value or "").strip()
        if typed == getattr(self._sizing, name):
            return
        self._sizing = replace(self._sizing, **{name: typed})
        if name == "name" and typed:
            current = known_from(self._problem, self.member).get(typed)
            ends = usual_range(self._columns[typed], current if isinstance(current, float) else None)
            self._sizing = replace(self._sizing, **dict(zip(RANGE, map(cell, ends or [None] * 3), strict=True)))
            for own in RANGE:
                self._fields[own].value = getattr(self._sizing, own)
        await self._on_change(self._sizing)

    def refuse(self, error: Exception | None) -> None:
        """Empties the results, and puts the error at its field if it has one."""
        at_fault = error.option if isinstance(error, InputError) else ""
        message = error.message if isinstance(error, InputError) else str(error or "")
        for name in asdict(self._sizing):
            annotate(self._fields[name], message if name == at_fault else "")
        with self.results.clear():
            text("" if at_fault in self._fields else message, "question lines")

    def show(
        self, question: SizingQuestion, table: pl.DataFrame, titles: Mapping[str, str], printed: ui.element
    ) -> None:
        self.refuse(None)
        sweep, axes = question.sweep, (question.column, self._problem.target)
        leading_first = table.sort(pl.col("model") != leading(table)["model"][0], maintain_order=True)
        least = least_values(leading_first, sweep.values, question.required)
        found = [(own, list(texts_of(own.row, details=False)) if own.row else []) for own in least]
        # The advice may change along the range, so it is that at each model's own least value.
        advised = dict(table.drop_nulls("advised").select("model", "advised").rows())
        advised |= {own.model: own.row["advised"] for own in least if own.row}
        for place in (self.results, printed):
            with place:
                part("least", found, titles, advised, sweep, *axes, question.required)
        with self.results:
            chart = charts.sweep(table, sweep.values, titles, axes, question.required)
            Chart(chart, "Characteristic value against the input")
            text("A hollow dot has a status other than ok: its value promises nothing.", "caption")
