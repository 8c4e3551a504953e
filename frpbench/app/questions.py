"""The API's errors and notes, with each of their choices as a button."""

from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from nicegui import ui

from frpbench.app.sheet import LONGEST_TEXT
from frpbench.app.states import ANY_COLUMNS
from frpbench.app.widgets import box, quiet_button, text
from frpbench.core.problem import Column, Problem, Ratio
from frpbench.core.reading import Reading
from frpbench.core.settings import PROTOCOLS, as_list
from frpbench.data.faults import BadCellsError
from frpbench.data.read_report import SheetColumn
from frpbench.errors import Choice, InputError, Note
from frpbench.registry.catalogue import Catalogue

LINES_SHOWN = 12
BAD_CELLS_SHOWN = 4
BLANKS = {
    "problem": "Kind of member",
    "target": "Column",
    "demand": "Column",
    "study": "Column",
    "inputs": "Columns",
    "exclude": "Columns",
    "range": "Cells, such as A1:M50",
    "condition": "Condition, such as fco < 60",
    "map": "It is",
    "missing": "Value",
}
TITLES = {
    "problem": "Member",
    "map": "Column",
    "where": "Only tests where",
    "own": "Own tests",
    "exclude": "Hidden from learners",
    "missing": "Where it is empty or lacking",
}


@dataclass(frozen=True)
class Questions:
    """`answer` gets the keywords of the choice that was clicked. The rest are what a blank may be filled with."""

    answer: Callable[[Mapping[str, Any]], Awaitable[None] | None]
    catalogue: Catalogue
    offers: Collection[str]  # the options that this page can act on
    problem: Problem | None = None
    columns: Sequence[SheetColumn] = ()  # of the user's file
    headers: Mapping[str, str] = field(default_factory=dict)  # by the problem's name for each that was read
    as_named: Callable[[str], str] = str  # puts the user's names for their files into a message

    def error(self, error: Exception) -> ui.element:
        lines = self.as_named(error_text(error)).splitlines()
        shown = BAD_CELLS_SHOWN if isinstance(error, BadCellsError) else LINES_SHOWN
        with box("question").props("role=alert") as question:
            text("\n".join(lines[:shown]), "lines")
            if lines[shown:]:
                with ui.expansion("The rest"):
                    text("\n".join(lines[shown:]), "lines")
            self.choices(error.choices if isinstance(error, InputError) else ())
        return question

    def note(self, note: str) -> None:
        if not isinstance(note, Note):
            text(self.as_named(note), "note")
            return
        with box("note caution" if note.warns else "note"):
            text(self.as_named(note.text), "lines")
            self.choices(note.choices)

    def choices(self, choices: Sequence[Choice]) -> None:
        for choice in choices:
            if all(name in self.offers for name in choice.options):
                with box("line choice"):
                    if _has_blank(choice.options):
                        self._with_blanks(choice)
                    else:
                        self._button(choice)
                    for column in self.columns:
                        if column.letter in choice.columns:
                            ui.label(_with_samples(column)).classes("caption")

    def _button(self, choice: Choice) -> None:
        options = choice.options
        if "problem" in options:
            words = f"{choice.meaning}: {self._problems.get(options['problem'])}"
        elif "dataset" in options:
            words = f"{choice.meaning}: {self.catalogue.dataset(options['dataset']).card.title}"
        else:
            words = choice.meaning
        quiet_button(words, partial(self.answer, options))

    def _with_blanks(self, choice: Choice) -> None:
        def apply() -> Awaitable[None] | None:
            filled = {name: get() for name, get in getters.items() if get()}
            return self.answer(filled) if filled else None

        lists_problems = choice.options == {"problem": ...}  # by their names, where the field has their titles
        ui.label("Choose the kind of member:" if lists_problems else f"{choice.meaning}:")
        blanks = {_blank_option(name, value): value for name, value in choice.options.items()}
        with box("line blanks") as line:
            getters = {name: self._value(name, value) for name, value in blanks.items()}
            quiet_button("Apply", apply)
        for entry in line.default_slot.children:
            if isinstance(entry, ui.input):
                entry.on("keydown.enter", apply)

    def _value(self, option: str, value: Any, column: Any = None) -> Callable[[], Any]:
        """Draws a field for each blank in an option's value, and returns the way to read it back."""
        if isinstance(value, Mapping):
            pairs = [(self._key(option, left), self._value(option, right, left)) for left, right in value.items()]
            return lambda: {left(): right() for left, right in pairs if left() and right()}
        if value is not ...:
            if option == "map":
                ui.label(f"→ {self._meanings.get(value, value)}")
            return lambda: value
        is_list = getattr(Reading(), option, None) == ()
        known = self._values_of(option, is_list, column)
        blank = _blank(BLANKS.get(option, option_title(option)), known, is_list)
        if is_list and not known:
            return lambda: as_list(blank.value)
        return lambda: blank.value.strip() if isinstance(blank, ui.input) else blank.value

    def _values_of(self, option: str, is_list: bool, column: Any) -> Mapping[str, str]:
        """What a blank may be filled with, where that is known."""
        if option == "problem":
            return self._problems
        if option == "protocol":
            return {name: name for name in PROTOCOLS}
        if option == "map":
            return self._meanings
        if option == "label" and self.problem:
            labelled = [own for own in self.problem.columns if own.categories]
            return {label: f"{label} ({own.name})" for own in labelled for label in own.categories or ()}
        if option == "missing" and self.problem:
            labels = next((own.categories for own in self.problem.columns if own.name == column), None)
            return {label: label for label in labels or ()}
        return self._file_columns(option) if is_list or option in ("target", "demand") else {}

    def _key(self, option: str, key: Any) -> Callable[[], Any]:
        known = self._file_columns(option)
        if key is not ... and not (option == "unit" and key in known):  # that column may be only an example
            if option != "map":
                ui.label(self._header(option, key))
            return lambda: key
        if option == "missing" and self.problem:
            lacking = [own for own in self.problem.columns if own.name not in self.headers]
            known |= {own.name: f"{own.name}: {own.meaning}" for own in lacking}
        blank = _blank("Column", known)
        if key is not ...:
            blank.value = key
        return lambda: blank.value

    def _file_columns(self, option: str) -> dict[str, str]:
        """One that was read goes by the problem's name where the option takes it, as in the reader's own choices."""
        names = {header: name for name, header in self.headers.items()} if option in ANY_COLUMNS else {}
        return {names.get(own.header, own.address): _with_samples(own) for own in self.columns}

    @property
    def _problems(self) -> dict[str, str]:
        return {name: problem.title for name, problem in self.catalogue.problems.items()}

    @property
    def _meanings(self) -> dict[str, str]:
        """What a column of a file may be."""
        problem = self.problem
        columns: list[Column | Ratio] = [*problem.columns, problem.target, *problem.ratios] if problem else []
        return {**{column.name: f"{column.name}: {column.meaning}" for column in columns}, "-": "not used"}

    def worded(self, option: str, value: Any) -> str:
        """An answer, with the sheet's own headers."""
        if value is True:
            return option_title(option)
        if isinstance(value, Mapping):
            uses = {left: "not used" if right == "-" else right for left, right in value.items()}
            words = ", ".join(f"{self._header(option, left)} → {right}" for left, right in uses.items())
        elif option == "problem":
            words = self._problems.get(value, value)
        else:
            words = self._header(option, value)
        return f"{option_title(option)}: {words}"

    def _header(self, option: str, name: str) -> str:
        if option in ANY_COLUMNS and name in self.headers:
            return self.headers[name]
        if option in ANY_COLUMNS and self.problem and name in self.problem.quantities:
            return name
        by_letter = {own.letter: f"{own.letter} {own.header}".strip() for own in self.columns}
        is_header = any(own.header == name for own in self.columns)
        return name if is_header else by_letter.get(name, name)


def error_text(error: Exception) -> str:
    if not isinstance(error, InputError):
        return str(error)
    return f"{option_title(error.option)}: {error.message}" if error.option else error.message


def option_title(keyword: str) -> str:
    return TITLES.get(keyword, keyword.replace("_", " ").capitalize())


def _with_samples(column: SheetColumn) -> str:
    samples = "; ".join(sample[: LONGEST_TEXT // 2] for sample in column.samples)
    return f"{column.letter} {column.header[:LONGEST_TEXT]}: {samples or 'empty'}"


def _blank_option(option: str, value: Any) -> str:
    """A condition that the user types is added to the earlier ones."""
    return "condition" if option == "where" and value is ... else option


def _has_blank(value: Any) -> bool:
    if isinstance(value, Mapping):
        return any(map(_has_blank, [*value, *value.values()]))
    return value is ...


def _blank(label: str, known: Mapping[str, str], several: bool = False) -> ui.select | ui.input:
    return ui.select(dict(known), label=label, multiple=several) if known else ui.input(label)
