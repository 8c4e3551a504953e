"""Options that several commands share, and how they become the keywords of the Python API."""

from __future__ import annotations

import inspect
import json
import math
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import MISSING, Field, fields
from enum import StrEnum
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, get_args

import typer
from typer.core import TyperCommand, TyperOption

from frpbench.cli.output import NEGATIVE_FLAGS, flag, note, progress_bar
from frpbench.core.settings import Execution, TuningOptions, as_list
from frpbench.data.sql import narrowed
from frpbench.errors import InputError

if TYPE_CHECKING:
    from frpbench.registry.catalogue import Catalogue

Command = Callable[..., None]
MAX_VALUES = 1000


class OutputFormat(StrEnum):
    table = "table"
    json = "json"
    csv = "csv"
    md = "md"
    latex = "latex"


FormatOption = Annotated[OutputFormat, typer.Option("--format", help="How to print the results.")]
Plugins = Annotated[list[Path] | None, typer.Option("--plugin", metavar="FILE", help="Also load this plugin file.")]
Models = Annotated[list[str] | None, typer.Option(metavar="GLOB,...", help="The models to run; all by default.")]
Params = Annotated[
    list[str] | None, typer.Option("--set", metavar="MODEL.PARAM=VALUE", help="Fix a parameter; may be repeated.")
]
RankBy = Annotated[list[str] | None, typer.Option(metavar="METRIC,...", help="The metrics that earn points.")]


class StrictCommand(TyperCommand):
    """Refuses an option that holds one value and is given twice. Typer would drop the first without a word."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        *_, given = self.make_parser(ctx).parse_args(list(args))
        for option, count in Counter(given).items():
            if count == 1 or not isinstance(option, TyperOption) or option.multiple:
                continue
            if not option.is_flag or option.secondary_opts:
                raise InputError(f"{' or '.join([*option.opts, *option.secondary_opts])} is given twice. Give it once.")
        return super().parse_args(ctx, args)


def pairs(values: Iterable[str] | None, what: str) -> dict[str, str]:
    found: dict[str, str] = {}
    for value in values or ():
        left, equals, right = (part.strip() for part in value.rpartition("="))
        if not equals or not left:
            raise InputError(f"{what} takes NAME=VALUE, not {value!r}.")
        if found.setdefault(left, right) != right:
            raise InputError(f"{left} is given twice, as {found[left]} and as {right}.")
    return found


def parse_params(values: Iterable[str] | None) -> dict[str, dict[str, Any]]:
    params: dict[str, dict[str, Any]] = {}
    for name, text in pairs(values, "--set").items():
        model, dot, parameter = name.partition(".")
        if not dot:
            raise InputError(f"--set takes MODEL.PARAM=VALUE, such as ann.neurons=12, not {name}={text}.")
        params.setdefault(model, {})[parameter] = parse_value(text)
    return params


def parse_value(text: str) -> Any:
    """A number, true, false, none or a JSON list; otherwise the text itself."""
    for parse in (int, float, json.loads):
        try:
            return parse({"true": "true", "false": "false", "none": "null"}.get(text.lower(), text))
        except ValueError:
            continue
    return text


def series(text: str | None, flag: str, points: int | None) -> tuple[str | None, tuple[Any, ...]]:
    """NAME, NAME=A,B,C or NAME=LOW..HIGH. A span is cut into `points`, or else counted in whole numbers."""
    if text is None:
        return None, ()
    name, _, given = (part.strip() for part in text.partition("="))
    if ".." not in given:
        return name, tuple(map(parse_value, as_list([given])))
    low, _, high = map(parse_value, given.partition(".."))
    kinds = (int, float) if points else (int,)
    if not (type(low) in kinds and type(high) in kinds and 0 < high - low < (math.inf if points else MAX_VALUES)):
        wanted = "numbers" if points else f"whole numbers under {MAX_VALUES} apart"
        raise InputError(f"{flag} takes LOW..HIGH as two {wanted}, the lower first, not {given!r}.")
    if points:
        return name, tuple(low + (high - low) * step / (points - 1) for step in range(points))
    return name, tuple(range(low, high + 1))


def open_catalogue(files: Iterable[Path] | None) -> Catalogue:
    """The installed plugins and the given files. A broken one is reported, and the rest go on."""
    from frpbench.registry.discovery import discover

    catalogue = discover(files or ())
    for warning in catalogue.load_warnings():
        note(warning)
    return catalogue


def takes(*groups: type, but: Iterable[str] = ()) -> Callable[[Command], Command]:
    """Give a command an option for each setting of these groups, `but` for some, and --plugin.

    The command's `**keywords` get those that were given, with `plugins`, `note` and `progress`, for the Python API.
    """
    settings = [field for group in groups for field in fields(group) if "metavar" in field.metadata]
    settings = [field for field in settings if field.name not in but]
    added = {field.name: _annotation(field) for field in settings}
    if TuningOptions in groups and "params" not in but:
        added["params"] = Params
    if "plugins" not in but:
        added["plugins"] = Plugins

    def decorate(command: Command) -> Command:
        @wraps(command)
        def with_options(**given: Any) -> None:
            for field in settings:
                typed = given.pop(field.name)
                if typed is not None:
                    given[field.name] = _keyword_value(field, typed)
            if "params" in added:
                given["params"] = parse_params(given["params"])
            with progress_bar() as progress:
                if "plugins" in added:
                    given["plugins"] = open_catalogue(given["plugins"])
                if Execution in groups:
                    given["progress"] = progress
                command(**given, note=note)

        own = inspect.signature(command, eval_str=True).parameters.values()
        parameters = [parameter for parameter in own if parameter.kind != parameter.VAR_KEYWORD]
        for name, annotation in added.items():
            parameters.append(
                inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
            )
        with_options.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        with_options.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return with_options

    return decorate


def _holds_pairs(field: Field[Any]) -> bool:
    return field.default is MISSING


def _annotation(field: Field[Any]) -> Any:
    name, meaning = flag(field.name), field.metadata["help"]
    if isinstance(field.default, bool):
        if field.default:
            name, meaning = NEGATIVE_FLAGS[field.name], f"Do not {meaning[0].lower()}{meaning[1:]}"
        return Annotated[bool | None, typer.Option(name, help=meaning)]
    if _holds_pairs(field) or field.default == () or field.name == "where":
        kind: Any = list[str]
    else:
        admitted = get_args(field.type) or (field.type,)
        kind = next((number for number in (int, float) if number in admitted), str)
    shown = f"{field.default:g}" if isinstance(field.default, int | float) else None
    meaning = f"{meaning}  [default: {shown}]" if shown else meaning
    return Annotated[kind | None, typer.Option(name, metavar=field.metadata["metavar"], help=meaning)]


def _keyword_value(field: Field[Any], typed: Any) -> Any:
    if isinstance(field.default, bool):
        return not field.default
    if _holds_pairs(field):
        return pairs(typed, flag(field.name))
    if field.default == ():
        return tuple(as_list(typed))
    return narrowed(None, *typed)["where"] if field.name == "where" else typed
