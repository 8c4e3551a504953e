"""What stood in for each input that a new specimen does not give, and which of its inputs a model ignored."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

import numpy as np

from frpbench.commands.predict.changed_inputs import columns_read, rows_of, unmeasured
from frpbench.core.arrays import Array, any_of, arguments, is_missing, levels
from frpbench.core.model import Equation, Model
from frpbench.core.problem import Problem
from frpbench.data.specimens import Specimens

if TYPE_CHECKING:
    from frpbench.commands.predict.missing_inputs import MissingInputs

Remarks = list[list[str]]  # some lines for each specimen


def with_unit(text: str, name: str, problem: Problem) -> str:
    unit = problem.quantities[name].unit
    return text if unit in ("", "fraction") else f"{text} {unit}"


def value_text(specimens: Specimens, name: str, row: int) -> str:
    value = specimens.columns[name][row]
    if isinstance(value, str):
        return f"{name} = {value or 'not given'}"
    return f"{name} = {'not given' if np.isnan(value) else with_unit(f'{value:.5g}', name, specimens.problem)}"


def gathered(count: int, causes: Iterable[tuple[str, Array]]) -> Remarks:
    """Each text, once, for the rows that it applies to."""
    remarks: Remarks = [[] for _ in range(count)]
    for text, rows in causes:
        for row in np.flatnonzero(rows):
            if text not in remarks[row]:
                remarks[row].append(text)
    return remarks


def _heeded(model: Model, tests: Specimens) -> list[str]:
    """The columns that a model reads. A learner learns nothing of one that never varies."""
    read = columns_read(model, tests)
    if isinstance(model, Equation):
        return read
    fewest = 1 if model.sees == "mechanics" else 2
    return [name for name in read if len(levels(tests.columns[name])) >= fewest]


def _reaching(new: Specimens, read: Iterable[str]) -> dict[str, Array]:
    """For each column, the rows in which it reaches a model: as it is, or through one that is worked out from it."""
    reaching = {column.name: np.full(len(new), column.name in read) for column in new.problem.columns}
    supplied = {column.use for column in new.report.columns}
    for estimate in reversed(new.problem.estimates):
        if estimate.exact:
            lacking = any_of((is_missing(new.columns[name]) for name in estimate.required), len(new))
            worked_out = ~lacking & (estimate.column not in supplied)
        else:
            worked_out = new.estimated.get(estimate.column, np.zeros(len(new), dtype=bool))
        for name in arguments(estimate.formula):
            if name in reaching:
                reaching[name] = reaching[name] | (reaching[estimate.column] & worked_out)
    return reaching


def ignored(model: Model, gaps: MissingInputs, rows: Array, tests: Specimens | None) -> Iterator[tuple[str, Array]]:
    """The inputs that were given, and have no part in the prediction."""
    given, new = rows_of(gaps.given, rows), rows_of(gaps.filled, rows)
    reaching = _reaching(new, _heeded(model, tests or new))
    # Such an input, as whether a plate is anchored, decides the status.
    checked = {name for rule in new.problem.design_checks for name in arguments(rule.holds)}
    for name in [column.use for column in given.report.columns] or given.given:
        if name in reaching and (name not in checked or name in new.problem.learner_inputs):
            yield name, ~unmeasured(given, name) & ~reaching[name]
    for _, column, breaking in given.broken_assumptions():
        if column.name not in reaching:
            yield column.name, breaking


def assumptions(model: Model, gaps: MissingInputs, rows: Array, tests: Specimens | None) -> Remarks:
    """For some rows of the specimens, which `tests` serve."""
    new = rows_of(gaps.filled, rows)
    read = _heeded(model, tests or new)
    causes = list(_left_out(model, gaps, rows, tests)) if tests and not isinstance(model, Equation) else []
    reaching = _reaching(new, read)
    for name, (takes, why) in gaps.assumed.items():
        concerned = takes[rows] & reaching[name]
        if concerned.any():
            causes.append((f"{value_text(new, name, int(concerned.argmax()))} is assumed, {why}", concerned))
    if isinstance(model, Equation):
        causes += [*_defaults(model, new), *_unchecked(model, new)]
    remarks = gathered(len(new), causes)
    for name in read:
        how = "; ".join(e.note.rstrip(".") for e in new.problem.estimates if e.column == name and not e.exact)
        for row in np.flatnonzero(new.estimated.get(name, [])).tolist():
            remarks[row].append(f"{value_text(new, name, row)} is estimated ({how})")
    return remarks


def _defaults(equation: Equation, new: Specimens) -> Iterator[tuple[str, Array]]:
    """The formula's optional inputs that are not given. One with no default value is simply done without."""
    for name, default in arguments(equation.formula).items():
        if name not in new.columns or not isinstance(default, str | int | float):
            continue
        if default == np.inf:
            yield f"{name} is not given, and is assumed to set no limit", is_missing(new.columns[name])
        elif not is_missing(np.array(default)):
            value = default if isinstance(default, str) else with_unit(f"{default:.5g}", name, new.problem)
            yield f"{name} = {value} is assumed, as it is not given", is_missing(new.columns[name])


def _unchecked(equation: Equation, new: Specimens) -> Iterator[tuple[str, Array]]:
    """The conditions of an equation's range that cannot be checked, for lack of an input."""
    for condition in equation.ranges:
        known = [name for name in arguments(condition.holds) if name in new.columns]
        unknown = any_of((is_missing(new.columns[name]) for name in known), len(new))
        yield f"assumed, as the inputs do not show it: {condition.text}", unknown


def _left_out(model: Model, gaps: MissingInputs, rows: Array, tests: Specimens) -> Iterator[tuple[str, Array]]:
    """What a learner does about the inputs that the specimens lack."""
    assert gaps.tests
    new, read = rows_of(gaps.filled, rows), _heeded(model, tests)
    lacked = [name for name in _heeded(model, gaps.tests) if unmeasured(gaps.given, name)[rows].any()]
    dropped = [name for name in lacked if name not in read and len(levels(gaps.tests.columns[name])) > 1]
    if dropped:
        yield f"the model is fitted without {', '.join(dropped)}, not given here", np.ones(len(new), dtype=bool)
    for name in read:
        if name in tests.learner_inputs and len(levels(tests.columns[name])) > 1:
            yield f"{name} is not given, and is treated as in the tests that lack it", is_missing(new.columns[name])
