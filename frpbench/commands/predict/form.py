"""One member as it is typed into a form: each field's value or fault, and totals that follow their parts."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np
import polars as pl

from frpbench.core.arrays import call
from frpbench.core.problem import Column, Estimate, Problem
from frpbench.data.faults import bounds_text, to_arrays
from frpbench.data.specimens import checked, evaluate, tidy, unchecked
from frpbench.errors import InputError, Note
from frpbench.output.tables import cell
from frpbench.reading.grid import Measure
from frpbench.reading.headers import key
from frpbench.reading.labels import labels_by_key
from frpbench.reading.numbers import parse
from frpbench.reading.units import factor

Values: TypeAlias = Mapping[str, float | str]  # in the problem's names and units


@dataclass(frozen=True)
class Form:
    values: Values  # of the fields that could be read
    following: Values  # of empty fields, where they follow exactly from the others
    faults: Mapping[str, str]  # by field


def is_count(column: Column) -> bool:
    return not column.unit and column.meaning.startswith("number of")


def read_value(text: str, column: Column) -> float | str:
    """As a cell is read: 5 ksi, 1.5% and 62,5 are understood."""
    if column.categories is not None:
        value: float | str = labels_by_key(column.categories).get(key(text), text)
    else:
        value = read_number(text, column)
    if not column.admits(value):
        converted = "" if cell(value) == text else f" is {cell(value)}, and"
        raise InputError(f"{text}{converted} must be {bounds_text(column)}.")
    return value


def read_number(text: str, column: Column) -> float:
    """In the column's unit, whatever its bounds."""
    try:
        number = parse(text, None if "," in text else ".")
    except ValueError as error:
        rule = error.args[0]
        raise InputError(f"{text} {rule.text if isinstance(rule, Note) else rule}.") from None
    if number is None:
        raise InputError(f"{text} is not a number.")
    if not isinstance(number, Measure):
        return number
    scale = factor(number.unit, column.unit)
    if scale is None:
        raise InputError(f"{number.unit} does not convert to {column.unit or 'a pure number'}.")
    return tidy(number * scale)


def read_form(problem: Problem, texts: Mapping[str, str]) -> Form:
    values, faults = _read_fields(problem, texts)
    if values and not faults:
        _, broken = checked(problem, pl.DataFrame([values]), with_target=False)
        for fault in broken:
            origin = "" if fault.column in values else " (it follows from other inputs)"
            faults.setdefault(fault.column, f"{cell(fault.value)}{origin}: {fault.rule}.")
    following = {name: value for name, value in known_from(problem, values).items() if name not in texts}
    return Form(values, following, faults)


def _read_fields(problem: Problem, texts: Mapping[str, str]) -> tuple[dict[str, float | str], dict[str, str]]:
    columns = {column.name: column for column in problem.columns}
    values, faults = {}, {}
    for name, text in texts.items():
        if name not in columns:
            faults[name] = f"is not an input of {problem.name}."
            continue
        try:
            values[name] = read_value(text, columns[name])
        except InputError as error:
            faults[name] = error.message
    return values, faults


def edited(problem: Problem, texts: Mapping[str, str], name: str, text: str) -> dict[str, str]:
    """The fields once one is changed. Those that would contradict it are emptied, as in `changed`."""
    others = {other: own for other, own in texts.items() if other != name}
    if not text:
        return others
    before, _ = _read_fields(problem, texts)
    new, _ = _read_fields(problem, {name: text})
    after = changed(problem, before, name, new[name]) if new else before
    kept = {other: own for other, own in others.items() if other in after or other not in before}
    added = {other: f"{value:.10g}" for other, value in after.items() if other not in texts and other != name}
    return {**kept, **added, name: text}


def changed(problem: Problem, values: Values, name: str, value: float | str) -> dict[str, float | str]:
    """The inputs once one has another value.

    Models read a total, such as a thickness, and not its plies. So a total that was given is left out when a part
    changes, and then follows from its parts. When the total itself changes, one part is left out.
    """
    before = _contradictions(problem, values)
    after = {**values, **_worked_back(problem, values, name), name: value}

    def caused(inputs: Values) -> int:
        return len(_contradictions(problem, inputs).items() - before.items())

    return _reconciled(problem, after, name, caused)


def consistent(problem: Problem, values: Values) -> dict[str, float | str]:
    """The inputs without any total that its own parts contradict."""
    return _reconciled(problem, values, "", lambda inputs: len(_contradictions(problem, inputs)))


def contradicted(problem: Problem, texts: Mapping[str, str]) -> list[str]:
    """The fields that `consistent` would leave out."""
    values, _ = _read_fields(problem, texts)
    kept = consistent(problem, values)
    return [name for name in values if name not in kept]


def _reconciled(problem: Problem, values: Values, kept: str, count: Callable[[Values], int]) -> dict[str, float | str]:
    """Leaves out inputs while that lowers the `count` of contradictions, and nothing else becomes unknown."""
    totals = [estimate.column for estimate in _exact(problem)]
    parts = [column.name for column in problem.columns if not column.required and column.name not in totals]
    parts.sort(key=lambda name: name in problem.learner_inputs)
    inputs, left = dict(values), count(values)
    for name in dict.fromkeys([*parts, *totals] if kept in totals else [*totals, *parts]):
        if not left or name == kept or name not in inputs:
            continue
        rest = {other: value for other, value in inputs.items() if other != name}
        lost = known_from(problem, inputs).keys() - known_from(problem, rest).keys()
        if count(rest) < left and lost <= ({name} if name in parts else set()):
            inputs, left = rest, count(rest)
    return inputs


def _exact(problem: Problem) -> list[Estimate]:
    return [estimate for estimate in problem.estimates if estimate.exact]


def _exactly_filled(problem: Problem, values: Values) -> pl.DataFrame:
    bare = replace(problem, estimates=_exact(problem), derived=(), interchangeable=())
    return unchecked(bare, pl.DataFrame([dict(values)]))[0]


def known_from(problem: Problem, values: Values) -> dict[str, float | str]:
    """The values, and all that follows exactly from them."""
    if not values:
        return {}
    row = _exactly_filled(problem, values).row(0, named=True)
    return {name: value for name, value in row.items() if value is not None}


def _contradictions(problem: Problem, values: Values) -> dict[int, tuple[float, float]]:
    """By the position of an exact estimate: the total as it stands, and what its parts give."""
    if not values:
        return {}
    frame = _exactly_filled(problem, values)
    found = {}
    for position, estimate in enumerate(_exact(problem)):
        total, of_parts = frame[estimate.column][0], evaluate(estimate.column, estimate.formula, frame)[0]
        if isinstance(total, float) and of_parts is not None and not math.isclose(total, of_parts):
            found[position] = total, of_parts
    return found


def _worked_back(problem: Problem, values: Values, name: str) -> dict[str, float]:
    """Where `name` is a part of a total, a part that is lacking: one ply's thickness from that of three."""
    columns = {column.name: column for column in problem.columns}
    known = known_from(problem, values)
    if columns[name].required or name not in values or any(own.column == name for own in _exact(problem)):
        return {}
    for estimate in _exact(problem):
        lacking = [part for part in estimate.required if part not in known]
        if name in estimate.required and estimate.column in known and len(lacking) == 1:
            part = columns[lacking[0]]
            value = _solved(estimate, known, part.name)
            if part.admits(value) and (value.is_integer() or not is_count(part)):
                return {part.name: value}
    return {}


def _solved(estimate: Estimate, known: Values, part: str) -> float:
    """The part's value, if the total is proportional to a power of it; otherwise NaN."""

    def total(value: float) -> np.float64:
        return np.float64(call(estimate.formula, to_arrays(pl.DataFrame([{**known, part: value}])))[0])

    wanted = float(known[estimate.column])
    with np.errstate(all="ignore"):
        power = np.log2(total(2.0) / total(1.0))
        value = tidy((wanted / total(1.0)) ** (1 / power))
        return value if math.isclose(total(value), wanted) else math.nan
