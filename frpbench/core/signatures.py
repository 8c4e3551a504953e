"""Shows a function's shared keywords to `help()` and `inspect.signature`, and refuses any others."""

import inspect
import re
from collections.abc import Callable
from dataclasses import MISSING, Field, fields
from functools import wraps
from typing import Any, ParamSpec, TypeVar, get_args

from frpbench.core.settings import GROUPS, Settings
from frpbench.errors import unknown

Parameters = ParamSpec("Parameters")
Returned = TypeVar("Returned")

OPTIONS = {option.name: option for group in (*GROUPS, Settings) for option in fields(group) if option.metadata}


def with_keywords(function: Callable[Parameters, Returned]) -> Callable[Parameters, Returned]:
    """For a function that ends in `**keywords: Unpack[...]`, with a class of `core/keywords.py`."""
    signature = inspect.signature(function)
    *own, rest = signature.parameters.values()
    (declared,) = get_args(rest.annotation)
    options = [option for name, option in OPTIONS.items() if name in declared.__optional_keys__]
    parameters = [*own, *map(_parameter, options)]
    known = [parameter.name for parameter in parameters if parameter.kind != parameter.VAR_POSITIONAL]

    @wraps(function)
    def checked(*arguments: Parameters.args, **keywords: Parameters.kwargs) -> Returned:
        for name in keywords:
            if name not in known:
                raise unknown("keyword", name, known)
        return function(*arguments, **keywords)

    checked.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    checked.__doc__ = "\n".join([inspect.getdoc(function) or "", "", "Keywords:", *map(_described, options)])
    return checked


def type_text(option: Field[Any]) -> str:
    """As it is written in the source, with no module names."""
    return re.sub(r"(\w+\.)+", "", inspect.formatannotation(option.type))


def _default(option: Field[Any]) -> Any:
    return None if option.default is MISSING else option.default


def _parameter(option: Field[Any]) -> inspect.Parameter:
    kind = inspect.Parameter.KEYWORD_ONLY
    return inspect.Parameter(option.name, kind, default=_default(option), annotation=option.type)


def _described(option: Field[Any]) -> str:
    return f"    {option.name}: {type_text(option)} = {_default(option)!r}\n        {option.metadata['help']}"
