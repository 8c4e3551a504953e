"""What users are meant to read: errors, warnings and notes.

None of their sentences names a command-line flag. What the user can do is held as choices, which the command line words
as flags and Python as keywords.
"""

import sys
import traceback
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any, Self


@dataclass(frozen=True)
class Choice:
    """One way on, as in Choice("If it is the thickness", {"map": {"C": "t"}}).

    `options` holds keywords of the Python API. A value of ... is one that only the user can give.
    """

    meaning: str
    options: Mapping[str, Any]
    columns: Sequence[str] = field(default=(), compare=False)  # the letters of the file's columns that it is about
    argument: str = ""  # what to give in place of the command's argument, where the way on is no option


def as_keywords(options: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={value!r}".replace("Ellipsis", "...") for name, value in options.items())


def with_choices(text: str, choices: Sequence[Choice], word: Callable[[Mapping[str, Any]], str] = as_keywords) -> str:
    lines = [f"  {choice.meaning}: {choice.argument or word(choice.options)}" for choice in choices]
    return "\n".join([text, *lines])


class InputError(Exception):
    """Bad input. The command line prints the message, with no traceback, and exits 2.

    `option` is the keyword whose value is at fault, if one is. An ambiguity carries its `choices`.
    """

    sheets: Sequence[Any] = ()  # of an error in reading a file: the SheetLayout of its sheet, or of each that may be it

    def __init__(self, message: str, *choices: Choice, option: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.choices = choices
        self.option = option

    def __str__(self) -> str:
        text = f"{self.option}: {self.message}" if self.option else self.message
        return with_choices(text, self.choices)


class FrpbenchWarning(UserWarning):
    """Something that may make a number mislead. The command line prints the same on standard error."""


class Note(str):
    """A sentence for the user, with the choices that go with it. One that `warns` is also a Python warning."""

    text: str
    choices: Sequence[Choice]
    warns: bool

    def __new__(cls, text: str, *choices: Choice, warns: bool = False) -> Self:
        note = super().__new__(cls, with_choices(text, choices))
        note.text = text
        note.choices = choices
        note.warns = warns
        return note


def warning(text: str, *choices: Choice) -> Note:
    """A note of anything that was guessed, estimated, left out or doubted, and so may change a number."""
    return Note(text, *choices, warns=True)


def notify(notes: Iterable[str], listener: Callable[[str], None] | None = None) -> None:
    """The one way by which a note reaches the user."""
    for note in notes:
        if listener:
            listener(note)
        if isinstance(note, Note) and note.warns:
            warnings.warn(str(note), FrpbenchWarning, stacklevel=_depth_of_caller())


def _depth_of_caller() -> int:
    """A warning names the user's own line, and so is shown again for each line that earns it."""
    modules = (frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_stack(sys._getframe(1)))
    return next((depth for depth, name in enumerate(modules, 1) if name.partition(".")[0] != __package__), 1)


class UnavailableError(InputError):
    """A dataset's file is not here and could not be downloaded."""


class ModelError(Exception):
    """A model broke its contract, such as by returning the wrong shape. The command line exits 1."""


def counted(count: int, noun: str, plural: str = "") -> str:
    """As in "1 test" and "1,539 tests"."""
    return f"1 {noun}" if count == 1 else f"{count:,} {plural or noun + 's'}"


def first_few(items: Sequence[object], most: int | None, separator: str = ", ") -> str:
    """As in "a, b, ...". With no `most`, all of them."""
    shown = list(map(str, items[:most]))
    return separator.join(shown if len(shown) == len(items) else [*shown, "..."])


def unknown(kind: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a mistyped name, which suggests the nearest."""
    by_lower_case = {option.lower(): option for option in sorted(known)}
    near = get_close_matches(name.lower(), by_lower_case, n=3, cutoff=0.6)
    near = near or [option for option in by_lower_case if name and name.lower() in option][:3]
    if near:
        return InputError(f"Unknown {kind} {name!r}. Did you mean {' or '.join(by_lower_case[n] for n in near)}?")
    return InputError(f"Unknown {kind} {name!r}. Known: {first_few(list(by_lower_case.values()), 20) or 'none'}.")


def explain_error(error: BaseException) -> str:
    """One line for an exception raised by a plugin."""
    message = " ".join(str(error).split())[:400]
    if isinstance(error, InputError | ModelError):
        return message
    return f"{type(error).__name__}: {message}" if message else type(error).__name__
