"""A form made from a problem's columns."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from nicegui import ui

from frpbench.app.widgets import box, part
from frpbench.core.arrays import arguments
from frpbench.core.problem import Column, Problem
from frpbench.formulas.typeset import symbol_of, unit_text
from frpbench.output.tables import cell

TYPING_PAUSE = 400  # ms


def title_of(column: Column) -> str:
    """With its symbol, unless that is a word of its meaning."""
    symbol = symbol_of(column).text
    return column.meaning if symbol in column.meaning.split() and len(symbol) > 2 else f"{symbol}: {column.meaning}"


class MemberForm:
    """Its values are text, read as the command line's are: 1.5% and 5 ksi are understood."""

    def __init__(self, problem: Problem, on_change: Callable[[], Awaitable[None]]) -> None:
        self._problem, self._on_change = problem, on_change
        self._fields: dict[str, ui.input | ui.select] = {}
        part("drawing", problem)
        self._place = box("form")

    @property
    def inputs(self) -> dict[str, str]:
        texts = {name: (field.value or "").strip() for name, field in self._fields.items()}
        return {name: value for name, value in texts.items() if value}

    def fill(self, values: Mapping[str, Any]) -> None:
        """A field that holds a value is never out of sight."""
        self._place.clear()
        with self._place:
            main = box("entries")
            with ui.expansion("More inputs") as more:
                others = box("entries")
        # A choice that a design check reads decides the status.
        checked = {name for rule in self._problem.design_checks for name in arguments(rule.holds)}
        for column in self._problem.columns:
            is_main = column.required or column.name in values or (column.categories and column.name in checked)
            with main if is_main else others:
                self._fields[column.name] = self._field(column, cell(values.get(column.name)))
        more.visible = bool(others.default_slot.children)

    def _field(self, column: Column, value: str) -> ui.input | ui.select:
        label = title_of(column)
        field: ui.input | ui.select
        if column.categories:
            chosen = value if value in column.categories else None
            field = ui.select(list(column.categories), label=label, value=chosen, clearable=True)
        else:
            unit = unit_text(column.unit) or column.unit
            field = ui.input(label, value=value, suffix=unit or None).props(f"debounce={TYPING_PAUSE}")
        field.props.update({"name": column.name, "title": label})
        ways = [own for own in self._problem.estimates if own.exact and own.column == column.name]
        if column.required and ways:
            optional = [own for own in self._problem.columns if own.name in ways[0].required and not own.required]
            parts = [symbol_of(own).text for own in optional]
            field.props["hint"] = f"Or leave it empty, and give {' and '.join(parts) or 'its parts'} below."
        return field.on_value_change(self._on_change)
