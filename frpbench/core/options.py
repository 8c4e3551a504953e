"""An option is one field of a dataclass. The command line, the app and `help()` all read it from there."""

from dataclasses import field
from typing import Any


def option(default: Any, metavar: str, meaning: str) -> Any:
    """A keyword of the Python API that is an option of the command line too."""
    return _field(default, {"metavar": metavar, "help": meaning})


def keyword(default: Any, meaning: str) -> Any:
    """A keyword that the command line lacks, or declares in a form of its own."""
    return _field(default, {"help": meaning})


def _field(default: Any, metadata: dict[str, str]) -> Any:
    if default == {}:
        return field(default_factory=dict, metadata=metadata)
    return field(default=default, metadata=metadata)


def flag_of(name: str) -> str:
    """How a keyword is typed on the command line, unless the command gives it another name."""
    return "--" + name.replace("_", "-")
