"""One input varied against a required strength."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from nicegui import ui

from frpbench.app import charts, checking_tasks
from frpbench.app.checking_tasks import Answer
from frpbench.app.member_form import TYPING_PAUSE, title_of
from frpbench.app.widgets import Chart, box, part, text
from frpbench.commands.predict.sizing import least_values, steps
from frpbench.core.problem import Column, Problem
from frpbench.errors import InputError, ModelError
from frpbench.formulas.typeset import axis_label
from frpbench.views.figures.axes import Axis

LEAST_COUNT = 8


class SweepPanel:
    def __init__(self, problem: Problem, titles: Mapping[str, str], call: Callable[..., Awaitable[Any]]) -> None:
        self._problem, self._titles, self._call = problem, titles, call
        self._columns = {column.name: column for column in problem.columns if column.categories is None}
        self._answer: Answer | None = None
        self._asked = 0
        self._is_filling = False
        self.printed: ui.element | None = None  # its place on the sheet
        text("Find the least value whose characteristic strength is enough.")
        with box("fields sweep"):
            names = {name: title_of(own) for name, own in self._columns.items()}
            self._name = ui.select(names, label="Input to vary", on_change=self._choose)
            self._required = self._number(f"Required {axis_label(problem.target)}")
            self._range = [self._number(words) for words in ("From", "To", "Step")]
        self.results = box("sweep-results")

    def _number(self, label: str) -> ui.number:
        field = ui.number(label, on_change=lambda: None if self._is_filling else self._draw())
        return field.props(f"debounce={TYPING_PAUSE}")

    async def follow(self, answer: Answer) -> None:
        self._answer = answer
        await self._draw()

    def withdraw(self) -> None:
        """The member has changed, so what is shown holds no more."""
        self._answer = self.printed = None
        self._asked += 1
        self.results.classes("stale")

    async def _choose(self) -> None:
        current = self._answer.values.get(self._name.value) if self._answer else None
        self._is_filling = True
        for field, value in zip(self._range, _range_around(self._columns[self._name.value], current), strict=True):
            field.value = value
        self._is_filling = False
        await self._draw()

    async def _draw(self) -> None:
        self._asked += 1
        turn, answer = self._asked, self._answer
        name, required = self._name.value, self._required.value
        ends = [field.value for field in self._range]
        self.results.classes("stale")
        if self.printed:
            self.printed.clear()
        if answer is None or name is None or None in ends or not required or required < 0:
            self.results.clear()
            return
        try:
            if not answer.table["characteristic"].count():
                raise InputError("This needs a characteristic value, and no model has one for this member.")
            values = steps(*ends)
            models = answer.table["model"].to_list()
            table = await self._call(checking_tasks.sweep, answer.question, name, values, models)
        except (InputError, ModelError) as error:
            if turn == self._asked:
                self.results.clear()
                with self.results.classes(remove="stale"):
                    text(error.message if isinstance(error, InputError) else str(error), "question lines")
            return
        if turn != self._asked:
            return
        axes = self._columns[name], self._problem.target
        found = least_values(table, values, required)
        self.results.classes(remove="stale").clear()
        for place in filter(None, (self.results, self.printed)):
            with place:
                part("least", found, self._titles, values, *axes, required)
        with self.results:
            Chart(charts.sweep(table, values, self._titles, axes, required), "Characteristic value against the input")
            text("A hollow dot has a status other than ok: its value promises nothing.", "caption")


def _range_around(column: Column, current: float | None) -> tuple[float | None, float | None, float | None]:
    """The first value, the last and the step. A whole number with no unit is taken for a count."""
    if not column.unit and (current is None or current == round(current)):
        return 1, min(max(2 * (current or 0), LEAST_COUNT), column.high), 1
    if not current:
        return None, None, None
    edges = Axis.linear("", current / 2, 2 * current).edges
    edges = edges[column.admits(edges)]
    return float(edges[0]), float(edges[-1]), float(f"{edges[1] - edges[0]:.3g}")
