"""What an author tells the printer of formulas about a function."""

import inspect
from typing import TypeVar

from frpbench.core.arrays import Formula

Function = TypeVar("Function", bound=Formula)


def in_words(procedure: Function) -> Function:
    """Mark a function that is a procedure, such as a search. A formula shows its docstring's first paragraph."""
    paragraph = inspect.cleandoc(procedure.__doc__ or "").split("\n\n")[0]
    procedure.in_words = " ".join(paragraph.split())  # type: ignore[attr-defined]
    return procedure
