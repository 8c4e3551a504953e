"""The API's errors and notes, with each of their choices as a button."""

import os
from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from nicegui import ui

from frpbench.app.widgets import box, quiet_button, text
from frpbench.core.problem import Column, Problem, Ratio
from frpbench.core.reading import Reading
from frpbench.core.settings import as_list
from frpbench.data.faults import BadCellsError
from frpbench.errors import Choice, InputError, Note

LINES_SHOWN = 12
BAD_CELLS_SHOWN = 4
BLANKS = {
    "problem": "Kind of member",
    "target": "Column",
    "study": "Column",
    "inputs": "Columns",
    "range": "Cells, such as A1:M50",
    "where": "Condition, such as fco < 60",
    "map": "It is",
    "missing": "Value",
}


@dataclass(frozen=True)
class Questions:
    """`answer` gets the keywords of the choice that was clicked. The rest are what a blank may be filled with."""

    answer: Callable[[Mapping[str, Any]], Awaitable[None] | None]
    problems: Mapping[str, str] = field(default_factory=dict)  # name -> title
    file_columns: Mapping[str, str] = field(default_factory=dict)  # address -> as the user sees it
    meanings: Mapping[str, str] = field(default_factory=dict)  # the problem's columns
    offers: Collection[str] | None = None  # the options that this page can act on; by default, all

    def error(self, error: Exception, folder: Path | None = None) -> None:
        """`folder` holds the uploads. Its path means nothing to the user, and is left out."""
        choices = error.choices if isinstance(error, InputError) else ()
        message = error.message if isinstance(error, InputError) else str(error)
        if isinstance(error, InputError) and error.option:
            message = f"{option_title(error.option)}: {message}"
        for uploads in folder.iterdir() if folder else ():
            message = message.replace(f"{uploads}{os.sep}", "")
        lines = message.splitlines()
        shown = BAD_CELLS_SHOWN if isinstance(error, BadCellsError) else LINES_SHOWN
        with box("question").props("role=alert"):
            text("\n".join(lines[:shown]), "lines")
            if lines[shown:]:
                with ui.expansion("The rest"):
                    text("\n".join(lines[shown:]), "lines")
            self.choices(choices)

    def note(self, note: str) -> None:
        if not isinstance(note, Note):
            text(note, "note")
            return
        with box("note caution" if note.warns else "note"):
            text(note.text, "lines")
            self.choices(note.choices)

    def choices(self, choices: Sequence[Choice]) -> None:
        for choice in choices:
            if self.offers is None or all(name in self.offers for name in choice.options):
                with box("line choice"):
                    self._choice(choice)

    def _choice(self, choice: Choice) -> None:
        if not _has_blank(choice.options):
            answer = partial(self.answer, choice.options)
            if member := self.problems.get(choice.options.get("problem", "")):
                quiet_button(f"{choice.meaning}: {member}", answer)
            else:
                quiet_button(choice.meaning, answer)
                ui.label(self.worded(choice.options)).classes("caption")
            return
        lists_problems = choice.options == {"problem": ...}  # by their names, where the field has their titles
        ui.label("Choose the kind of member:" if lists_problems else f"{choice.meaning}:")
        getters = {name: self._value(name, value) for name, value in choice.options.items()}

        def apply() -> Awaitable[None] | None:
            filled = {name: get() for name, get in getters.items() if get()}
            return self.answer(filled) if filled else None

        quiet_button("Apply", apply)

    def _value(self, option: str, value: Any) -> Callable[[], Any]:
        """Draws a field for each blank in an option's value, and returns the way to read it back."""
        if isinstance(value, Mapping):
            pairs = [(self._key(option, left), self._value(option, right)) for left, right in value.items()]
            return lambda: {left(): right() for left, right in pairs if left() and right()}
        if value is not ...:
            if option == "map":
                ui.label(f"→ {self.meanings.get(value, value)}")
            return lambda: value
        is_list = getattr(Reading(), option, None) == ()
        columns = self.file_columns if is_list or option == "target" else {}
        known = {"problem": self.problems, "map": self.meanings}.get(option, columns)
        blank = _blank(BLANKS.get(option, option_title(option)), known, is_list)
        if is_list:
            return lambda: as_list(blank.value)
        if option in ("folds", "seed"):
            return lambda: int(blank.value) if blank.value.isdecimal() else None
        return lambda: blank.value

    def _key(self, option: str, key: Any) -> Callable[[], Any]:
        if key is not ...:
            if option != "map":
                ui.label(key)
            return lambda: key
        blank = _blank("Column", self.file_columns)
        return lambda: blank.value

    def worded(self, options: Mapping[str, Any]) -> str:
        parts = []
        for name, value in options.items():
            if value is True:
                parts.append(option_title(name))
                continue
            if isinstance(value, Mapping):
                columns = self.file_columns if name == "map" else {}
                words = [f"{columns.get(left, left)} → {_shown(right)}" for left, right in value.items()]
            elif name == "problem":
                words = [self.problems.get(value, value)]
            else:
                words = list(map(str, value)) if isinstance(value, list | tuple) else [str(value)]
            parts.append(f"{option_title(name)}: {', '.join(words)}")
        return "; ".join(parts)


def _shown(meaning: Any) -> str:
    return "not used" if meaning == "-" else str(meaning)


def meanings_of(problem: Problem | None) -> dict[str, str]:
    """What a column of a file may be."""
    columns: list[Column | Ratio] = [*problem.columns, problem.target, *problem.ratios] if problem else []
    return {**{column.name: f"{column.name}: {column.meaning}" for column in columns}, "-": "not used"}


def option_title(keyword: str) -> str:
    titles = {"problem": "Member", "map": "Column", "where": "Only tests where", "own": "Own tests"}
    return titles.get(keyword, keyword.replace("_", " ").capitalize())


def _has_blank(value: Any) -> bool:
    if isinstance(value, Mapping):
        return any(map(_has_blank, [*value, *value.values()]))
    return value is ...


def _blank(label: str, known: Mapping[str, str], several: bool = False) -> ui.select | ui.input:
    return ui.select(dict(known), label=label, multiple=several) if known else ui.input(label)
