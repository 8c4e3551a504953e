"""Parametric curves: one input swept, at several values of a second, with the rest held."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl

from frpbench.commands.explain.probing import changed, inputs_of, possible, probe
from frpbench.commands.predict.applicability import predictable
from frpbench.commands.predict.changed_inputs import beyond, rows_of
from frpbench.commands.predict.input_notes import value_text
from frpbench.core.arrays import Array, arguments, is_missing, is_text, levels
from frpbench.data.faults import bounds_text
from frpbench.data.specimens import Specimens
from frpbench.errors import Choice, InputError, unknown
from frpbench.training.fit import Fitted

POINTS = 41
MAX_LEVELS = 6


@dataclass(frozen=True)
class Curves:
    """What to draw. By default `vary` and `by` are the most important inputs, and their values span the tests."""

    vary: str | None = None
    values: Sequence[float] = ()
    by: str | None = None
    by_values: Sequence[Any] = ()
    at: Mapping[str, Any] = field(default_factory=dict)  # inputs held at other values than the typical test's

    def check(self, tests: Specimens) -> None:
        named = [(self.vary, self.values), (self.by, self.by_values), *((n, [v]) for n, v in self.at.items())]
        names = [name for name, _ in named if name is not None]
        if len(set(names)) < len(names):
            raise InputError(
                "What is varied, what the curves differ by and what is held must each be a different input."
            )
        if len(self.by_values) > MAX_LEVELS:
            raise InputError(f"takes at most {MAX_LEVELS} values.", option="by")
        for name, values in named:
            if name is not None:
                _check_values(tests, name, values)
            elif len(values):
                raise InputError("Values were given with no input for them to belong to.")
        if self.vary and is_text(tests.columns[self.vary]):
            raise InputError(
                f"{self.vary} is a category, and only a number can be varied.",
                Choice("For a curve of each", {"by": self.vary}),
            )


def _check_values(tests: Specimens, name: str, values: Sequence[Any]) -> None:
    columns = {column.name: column for column in tests.problem.columns if len(levels(tests.columns[column.name]))}
    if name not in columns:
        raise unknown("input", name, columns)
    column = columns[name]
    for value in values:
        if column.categories is not None:
            admitted = str(value) in (column.categories or levels(tests.columns[name]))
        else:
            admitted = not isinstance(value, str | bool | None | list | dict) and bool(column.admits(value))
        if not admitted:
            raise InputError(f"{name} = {value} is refused: it must be {bounds_text(column)}.")


def typical_test(tests: Specimens, conditions: Sequence[Array]) -> int:
    """Of the tests that meet the most conditions, the one nearest to the medians.

    Unlike the medians themselves, its inputs are sure to fit together.
    """
    met = np.sum(conditions, axis=0)
    among = met == met.max()
    distance = np.zeros(len(tests))
    for name in tests.given:
        values = tests.frame[name]
        if is_text(tests.columns[name]):
            distance += (1 - values.to_frame().select(pl.len().over(values) / len(values)).to_numpy().ravel()) / 2
        else:
            distance += (values.rank() / (values.count() + 1) - 0.5).abs().fill_null(0.5).to_numpy()
    return int(np.flatnonzero(among)[distance[among].argmin()])


def trace(fits: Sequence[Fitted], tests: Specimens, asked: Curves, ranked: Sequence[str]) -> tuple[pl.DataFrame, str]:
    """The points of each curve, and in words what is held. `ranked` lists inputs, the most important first."""
    inputs = [inputs_of(fitted.model, tests) for fitted in fits]
    free = [name for name in ranked if name not in (asked.vary, asked.by, *asked.at)]
    free.sort(key=lambda name: not all(_moves_freely(name, own, tests) for own in inputs))
    vary = asked.vary or next((name for name in free if not is_text(tests.columns[name])), None)
    if vary is None:
        raise InputError("No numeric input is left to sweep.", Choice("Name one", {"vary": ...}))
    by = asked.by or next((name for name in free if name != vary), None)
    suitable = [predictable(fitted.model, tests, tests) for fitted in fits]
    suitable += [~is_missing(tests.columns[name]) for name in (vary, by) if name]
    base = rows_of(tests, np.array([typical_test(tests, suitable)]))
    base = changed(base, {name: _series(tests, name, [value]) for name, value in asked.at.items()})

    known = levels(tests.columns[vary])
    swept = np.unique(asked.values if len(asked.values) else np.linspace(known[0], known[-1], POINTS))
    seconds: list[Any] = [None]
    if by:
        seconds = list(dict.fromkeys(asked.by_values)) or _typical_values(tests.columns[by])
    changes = {vary: _series(tests, vary, np.tile(swept, len(seconds)).tolist())}
    if by:
        changes[by] = _series(tests, by, [value for value in seconds for _ in swept])
    grid = changed(rows_of(base, np.zeros(len(swept) * len(seconds), dtype=int)), changes)
    outside = np.any([beyond(grid, tests, name) for name in tests.problem.quantities], axis=0)
    points = pl.DataFrame(
        {
            "input": vary,
            "value": changes[vary],
            "by": pl.Series([by] * len(grid), dtype=pl.String),
            "by_value": changes[by] if by else pl.Series([None] * len(grid), dtype=pl.Float64),
            "outside_tests": outside,
        }
    )
    table = pl.concat(
        points.select(
            pl.lit(fitted.model.name).alias("model"),
            pl.exclude("outside_tests"),
            pl.Series("prediction", probe(fitted, grid, tests, possible(fitted.model, grid, tests)), nan_to_null=True),
            "outside_tests",
        )
        for fitted in fits
    )
    if not table["prediction"].count():
        raise InputError(
            f"Every point of the curves of {vary} is an impossible specimen, or one that the models do not cover. "
            "Choose other inputs or values."
        )
    read = {*asked.at, *(name for own in inputs for name in own)}
    held = [n for n in base.given if n in read and n not in changes and len(levels(grid.columns[n])) == 1]
    return table, ", ".join(value_text(base, name, 0) for name in held)


def _moves_freely(name: str, inputs: Sequence[str], tests: Specimens) -> bool:
    """Whether a model reads this input, every test has it, and none of the model's other inputs fixes it."""
    ways = [set(arguments(e.formula)) for e in tests.problem.estimates if e.exact and e.column == name]
    return name in inputs and not is_missing(tests.columns[name]).any() and not any(way <= set(inputs) for way in ways)


def _series(tests: Specimens, name: str, values: Sequence[Any]) -> pl.Series:
    return pl.Series(name, list(map(str if is_text(tests.columns[name]) else float, values)))


def _typical_values(values: Array) -> list[Any]:
    known, counts = np.unique(values[~is_missing(values)], return_counts=True)
    if is_text(values):
        return known[np.argsort(-counts, kind="stable")[:3]].tolist()
    spread = np.unique(np.quantile(values[~is_missing(values)], [0.1, 0.5, 0.9], method="nearest"))
    return (spread if len(spread) > 1 else np.unique(known[[0, -1]])).tolist()
