"""Results go to standard output; notes and progress go to standard error."""

import re
import shlex
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from frpbench.core.options import flag_of
from frpbench.errors import InputError, Note, warning, with_choices
from frpbench.output.escaping import unset_in_latex
from frpbench.output.terminal import printable

# The keywords of the Python API whose flag is not spelt as they are.
FLAGS = {"params": "--set", "all_official": "--all", "plugins": "--plugin", "formats": "--figure-formats"}
NEGATIVE_FLAGS = {"cache": "--no-cache", "publish": "--local"}
NEEDS_NO_QUOTES = re.compile(r"[\w=.,:/+-]+")


def flag(keyword: str) -> str:
    return FLAGS.get(keyword, flag_of(keyword))


def as_flags(options: Mapping[str, Any]) -> str:
    """Keywords of the Python API, as one would type them after a command."""
    words = []
    for keyword, value in options.items():
        if value is True:
            words.append(flag(keyword))
        elif value is False:
            words.append(NEGATIVE_FLAGS[keyword])
        elif isinstance(value, Mapping):
            words += [f"{flag(keyword)} {quoted(pair)}" for pair in _pairs(value)]
        else:
            words.append(f"{flag(keyword)} {quoted(_typed(value))}")
    return " ".join(words)


def _pairs(values: Mapping[Any, Any]) -> Iterator[str]:
    for left, right in values.items():
        if isinstance(right, Mapping):
            yield from (f"{left}.{pair}" for pair in _pairs(right))
        else:
            yield f"{_typed(left)}={_typed(right)}"


def _typed(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list | tuple):
        return ",".join(map(_typed, value))
    return "..." if value is ... else str(value)


def quoted(text: str) -> str:
    """Double quotes serve every shell, Windows' too, unless the text holds what a shell reads inside them."""
    if NEEDS_NO_QUOTES.fullmatch(text):
        return text
    return shlex.quote(text) if set(text) & set('"$`!') else f'"{text}"'


def error_text(error: Exception) -> str:
    if not isinstance(error, InputError):
        return str(error)
    text = f"{flag(error.option)}: {error.message}" if error.option else error.message
    return with_choices(text, error.choices, as_flags)


def note(text: str) -> None:
    if isinstance(text, Note):
        text = with_choices(text.text, text.choices, as_flags)
    print(printable(text), file=sys.stderr)


def print_result(text: str) -> None:
    """Tables in any form, with a note if they are LaTeX that lacks some characters."""
    print(text, end="")
    if unset := unset_in_latex(text):
        note(warning(unset))


@contextmanager
def progress_bar(label: str = "Fitting") -> Iterator[Callable[[int, int], None]]:
    """Yields a function of jobs done and in all. The bar shows while some are left, and only on a terminal."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return

    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    columns = (label, BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    bar = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
    task = bar.add_task(label)

    def advance(done: int, total: int) -> None:
        if done < total:
            bar.start()
            bar.update(task, completed=done, total=total)
        elif bar.live.is_started:
            bar.stop()

    try:
        yield advance
    finally:
        advance(0, 0)
