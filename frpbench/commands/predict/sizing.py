"""Varying one input of a member, to find the least value that gives a required strength."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from frpbench.core.arrays import call
from frpbench.core.problem import Estimate
from frpbench.data.specimens import Specimens, tidy
from frpbench.errors import InputError

MAX_STEPS = 500


@dataclass(frozen=True)
class Least:
    """For one model. `value` is None where no value that was tried is enough."""

    model: str
    value: float | None = None
    characteristic: float | None = None
    status: str = ""
    has_effect: bool = True  # if not, the input does not change this model's prediction, and no value is the least
    short_above: Sequence[float] = ()  # larger values that are not enough: more is not always stronger


def steps(first: float, last: float, step: float) -> list[float]:
    if not (step > 0 and first < last and (last - first) / step <= MAX_STEPS):
        raise InputError(f"Go from a lower value to a higher one, in up to {MAX_STEPS} steps.")
    count = math.floor(tidy((last - first) / step))
    return [tidy(first + index * step) for index in range(count + 1)]


def varied(member: Specimens, typed: Sequence[str], name: str, values: Sequence[float]) -> dict[str, Any]:
    """The inputs that were `typed`, with a list of values for one, as `predict` takes them.

    Models read a total thickness, and not the plies. So a total that was typed follows the part that is varied.
    """
    problem = member.problem
    inputs = {own: member.frame[own][0] for own in typed}
    exact = [estimate for estimate in problem.estimates if estimate.exact]
    required = {column.name for column in problem.columns if column.required}
    total, followed = name, None
    if name not in required and not any(estimate.column == name for estimate in exact):
        followed = next((own for own in exact if name in own.required and own.column in member.given), None)
    if followed:
        total = followed.column
        inputs |= _other_parts(member, followed, name)
        inputs.pop(total, None)
    # Whatever else would fix the total gives way: one part, and by choice one that learners do not see.
    for estimate in exact:
        if estimate.column == total and estimate is not followed and set(estimate.required) <= set(member.given):
            optional = [own for own in estimate.required if own not in required]
            optional.sort(key=lambda own: own in problem.learner_inputs)
            for own in optional[:1]:
                inputs.pop(own, None)
    return {**inputs, name: list(values)}


def _other_parts(member: Specimens, estimate: Estimate, name: str) -> dict[str, float]:
    """One that is lacking is worked back from the total, as one ply's thickness is from that of three."""
    parts = {own: member.frame[own][0] for own in estimate.required}
    lacking = [own for own, value in parts.items() if value is None]
    if lacking in ([], [name]):
        return parts
    if len(lacking) == 1:
        total = member.frame[estimate.column][0]
        unknown = lacking[0]
        parts[unknown] = tidy(total / _total(estimate, {**parts, unknown: 1.0}))
        if math.isclose(_total(estimate, parts), total):
            return parts
    others = " and ".join(own for own in lacking if own != name)
    raise InputError(f"{estimate.column} follows from {' and '.join(parts)}. To vary {name}, give {others} too.")


def _total(estimate: Estimate, parts: Mapping[str, float]) -> float:
    return float(call(estimate.formula, {name: np.array([value]) for name, value in parts.items()})[0])


def least_values(table: pl.DataFrame, values: Sequence[float], required: float) -> list[Least]:
    """`table` is the prediction for `values`. Each is judged by itself, since a characteristic value can step down."""
    found = []
    for (model,), rows in table.group_by("model", maintain_order=True):
        if rows["prediction"].count() > 1 and rows["prediction"].n_unique() == 1:
            found.append(Least(model, has_effect=False))
            continue
        tried = sorted((values[row["specimen"] - 1], row["characteristic"], row["status"]) for row in rows.to_dicts())
        enough = [(value, reached, status) for value, reached, status in tried if (reached or 0) >= required]
        if not enough:
            found.append(Least(model))
            continue
        least = enough[0][0]
        short = [value for value, reached, _ in tried if value > least and (reached or 0) < required]
        found.append(Least(model, *enough[0], short_above=short))
    return found
