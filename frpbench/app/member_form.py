"""A form made from a problem's columns."""

from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from typing import Any

from nicegui import ui

from frpbench.app.widgets import annotate, box, field, part
from frpbench.commands.predict.form import Form, edited, read_form
from frpbench.core.arrays import arguments
from frpbench.core.problem import Column, Problem
from frpbench.formulas.typeset import unit_text
from frpbench.output.phrases import name_and_unit
from frpbench.output.tables import cell


def title_of(column: Column) -> str:
    """It begins with the name that messages, files and the command line use."""
    unit = "fraction, or with %" if column.unit == "fraction" else unit_text(column.unit)
    return name_and_unit(f"{column.name}: {column.meaning}", unit)


class MemberForm:
    """It shows the texts that it is given, and tells `on_change` what they become after each edit."""

    def __init__(self, problem: Problem, on_change: Callable[[dict[str, str]], Awaitable[None]]) -> None:
        self._problem, self._on_change = problem, on_change
        self._fields: dict[str, ui.input | ui.select] = {}
        self._texts: Mapping[str, str] = {}
        # An edit starts from the texts before it began, so that a half-typed number leaves no trace in other fields.
        self._editing = ""
        self._before_editing: Mapping[str, str] = {}
        part("drawing", problem)
        self._place = box("form")

    @property
    def typed(self) -> dict[str, str]:
        """What each field for text holds."""
        return {name: self._texts.get(name, "") for name, own in self._fields.items() if isinstance(own, ui.input)}

    def fill(self, texts: Mapping[str, str]) -> None:
        self._texts, self._editing = texts, ""
        labels = read_form(self._problem, texts).values
        with self._place.clear():
            self._main = box("entries")
            with ui.expansion("More inputs") as self._more:
                others = box("entries")
        # A choice that a design check reads decides the status.
        checked = {name for rule in self._problem.design_checks for name in arguments(rule.holds)}
        for column in self._problem.columns:
            is_main = column.required or column.name in texts or (column.categories and column.name in checked)
            text = texts.get(column.name, "")
            with self._main if is_main else others:
                if column.categories:
                    label = str(labels.get(column.name, text))
                    known = {own: own for own in [*column.categories, label] if own}
                    entry = field(title_of(column), column.name, label, known)
                else:
                    entry = field(title_of(column), column.name, text)
            entry.on("focus", self._begin).on_value_change(partial(self._edit, column.name))
            self._fields[column.name] = entry
        self._more.visible = bool(others.default_slot.children)

    def _begin(self) -> None:
        self._editing = ""

    async def _edit(self, name: str, event: Any) -> None:
        text = (event.value or "").strip()
        if text == self._texts.get(name, ""):
            return
        if self._editing != name:
            self._editing, self._before_editing = name, self._texts
        earlier = self._texts
        self._texts = edited(self._problem, self._before_editing, name, text)
        for other, entry in self._fields.items():
            if other != name and earlier.get(other) != self._texts.get(other):
                entry.value = self._texts.get(other, "" if isinstance(entry, ui.input) else None)
                self._reveal(entry)
        await self._on_change(dict(self._texts))

    def _reveal(self, entry: ui.element) -> None:
        """A field that changes by itself, or is at fault, is never out of sight."""
        if self._main not in entry.ancestors():
            self._more.open()

    def annotate(self, form: Form, needed: bool = False) -> None:
        """Faults and conversions at their fields. With `needed`, so is each required input that is lacking."""
        for column in self._problem.columns:
            name, entry = column.name, self._fields[column.name]
            fault = form.faults.get(name, "")
            if needed and column.required and name not in {*self._texts, *form.following}:
                fault = "This input is needed."
            annotate(entry, fault, self._hint(column, form))
            entry.props["placeholder"] = cell(form.following.get(name))
            if fault:
                self._reveal(entry)

    def _hint(self, column: Column, form: Form) -> str:
        name, text = column.name, self._texts.get(column.name, "")
        ways = [own for own in self._problem.estimates if own.exact and own.column == name]
        if name in form.following:
            known = {*form.values, *form.following}
            parts = next(way.required for way in ways if known.issuperset(way.required))
            return f"Follows from {' and '.join(parts)}."
        if name in form.values and column.categories is None and not text.replace(".", "").isdecimal():
            return f"Read as {cell(form.values[name])} {unit_text(column.unit)}".strip() + "."
        if column.required and ways and not text:
            return f"Or give {' and '.join(ways[0].required)}."
        return ""
