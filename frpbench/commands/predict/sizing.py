"""Varying one input of a member, to find the least value that gives a required strength."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from frpbench.commands.predict.form import Values, changed, is_count, known_from
from frpbench.core.problem import Column, Problem
from frpbench.data.specimens import checked, tidy
from frpbench.errors import InputError
from frpbench.output.tables import to_figures
from frpbench.views.figures.axes import Axis

MAX_STEPS = 500
LEAST_COUNT = 8


@dataclass(frozen=True)
class Sweep:
    """One member with a list of values for one input. `inputs` are as `predict` takes them."""

    inputs: Mapping[str, Any]
    values: Sequence[float]
    skipped: Mapping[str, Sequence[float]]  # impossible values, by the rule that they break


@dataclass(frozen=True)
class Least:
    """For one model. `value` is None where no value that was tried is enough."""

    model: str
    value: float | None = None
    has_effect: bool = True  # if not, the input does not change this model's prediction, and no value is the least
    short_above: Sequence[float] = ()  # larger values that are not enough: more is not always stronger
    reason: str | None = None  # why it has no characteristic value at all, if it has none
    row: Mapping[str, Any] = field(default_factory=dict)  # the prediction at that value, with its status and reasons
    nearest: float | None = None  # if no value is enough, the strongest one, which `row` is then of


def usual_range(column: Column, current: float | None) -> tuple[float, float, float] | None:
    """The first value, the last and the step: from about half the member's own value to twice it."""
    if is_count(column):
        return 1, min(max(2 * math.ceil(current or 0), LEAST_COUNT), column.high), 1
    if not current or current < 0:
        return None
    edges = Axis.linear("", current / 2, 2 * current).edges
    step = to_figures(edges[1] - edges[0], 3)
    possible = edges[column.admits(edges)]
    return (tidy(possible[0]), tidy(possible[-1]), step) if len(possible) > 1 else None


def steps(column: Column, first: float, last: float, step: float) -> list[float]:
    """An error's `option` names the argument at fault."""
    for name, value in (("first", first), ("step", step)):
        if is_count(column) and value != round(value):
            raise InputError(f"The {column.meaning} is a whole number.", option=name)
    if first >= last:
        raise InputError("Go from a lower value to a higher one.", option="last")
    if step <= 0 or (last - first) / step > MAX_STEPS:
        raise InputError(f"Give a step above 0 that makes at most {MAX_STEPS} values.", option="step")
    count = math.floor(tidy((last - first) / step))
    return [tidy(first + index * step) for index in range(count + 1)]


def varied(problem: Problem, member: Values, name: str, values: Sequence[float]) -> Sweep:
    """A total follows the part that is varied. Values that no member could have are skipped."""
    # One end may happen to agree with the total, and so keep it.
    inputs = min((changed(problem, member, name, end) for end in (values[0], values[-1])), key=len)
    _require_other_parts(problem, inputs, name)
    rows = pl.DataFrame([{**inputs, name: float(value)} for value in values])
    rules: dict[int, str] = {}
    for fault in checked(problem, rows, with_target=False)[1]:
        rules.setdefault(fault.row, f"{fault.column}: {fault.rule}")
    skipped: dict[str, list[float]] = {}
    for row, rule in rules.items():
        skipped.setdefault(rule, []).append(values[row])
    possible = [value for row, value in enumerate(values) if row not in rules]
    if not possible:
        raise InputError(f"No value from {values[0]:g} to {values[-1]:g} is possible ({'; '.join(skipped)}).")
    return Sweep({**inputs, name: possible}, possible, skipped)


def _require_other_parts(problem: Problem, inputs: Values, name: str) -> None:
    """Without them, the total that models read would stay as it is."""
    exact = [estimate for estimate in problem.estimates if estimate.exact]
    needed = {column.name for column in problem.columns if column.required} | {own.column for own in exact}
    totals = [estimate for estimate in exact if name in estimate.required]
    if name in needed or not totals:
        return
    known = known_from(problem, inputs)
    lacking = [[part for part in estimate.required if part not in known] for estimate in totals]
    if all(lacking):
        parts, others = " and ".join(totals[0].required), " and ".join(lacking[0])
        raise InputError(f"{totals[0].column} follows from {parts}. To vary {name}, give {others} too.")


def least_values(table: pl.DataFrame, values: Sequence[float], required: float) -> list[Least]:
    """`table` is the prediction for `values`. Each is judged by itself, since a characteristic value can step down."""
    found = []
    for (model,), rows in table.group_by("model", maintain_order=True):
        if rows["prediction"].count() > 1 and rows["prediction"].n_unique() == 1:
            found.append(Least(model, has_effect=False))
            continue
        tried = {values[row["specimen"] - 1]: row for row in rows.to_dicts()}
        strengths = {value: row["characteristic"] for value, row in tried.items() if row["characteristic"] is not None}
        if not strengths:
            found.append(Least(model, reason=rows["reason"][0]))
            continue
        enough = [value for value, strength in strengths.items() if strength >= required]
        if not enough:
            nearest = max(strengths, key=lambda value: strengths[value])
            found.append(Least(model, row=tried[nearest], nearest=nearest))
            continue
        least = min(enough)
        short = sorted(value for value in tried if value > least and value not in enough)
        found.append(Least(model, least, short_above=short, row=tried[least]))
    return found
