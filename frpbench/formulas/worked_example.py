"""What one needs to work an equation by hand: its fitted constants, and an example with the value of each step."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import polars as pl

from frpbench.core.arrays import Array, Arrays
from frpbench.core.model import Equation
from frpbench.core.problem import Problem
from frpbench.core.settings import TuningOptions
from frpbench.data.faults import to_arrays
from frpbench.data.specimens import Specimens, unchecked
from frpbench.formulas.evaluation import evaluate
from frpbench.formulas.model_info import describe_model
from frpbench.formulas.parsing import calculation_of
from frpbench.formulas.tree import UnprintableError
from frpbench.formulas.typeset import Typeset, legend_of, spellings_of, steps_of, symbol_of, typeset_symbol
from frpbench.output.tables import to_figures
from frpbench.registry.catalogue import Catalogue
from frpbench.scoring.result import Result
from frpbench.training.fit import fit
from frpbench.training.training_set import Sample

DIGITS = 6  # of a fitted constant, so that a formula typed from the page gives the model's own predictions
SAME = 1e-6  # the share by which a stored prediction may differ from today's


@dataclass(frozen=True)
class Value:
    name: str
    symbol: Typeset
    value: float | str
    unit: str = ""
    meaning: str = ""

    @property
    def text(self) -> str:
        if isinstance(self.value, str):
            return self.value
        rounded = round(self.value, 12) + 0.0  # cos(90°) is 0
        return np.format_float_positional(rounded, precision=5, fractional=False, trim="-")


@dataclass(frozen=True)
class Example:
    inputs: Sequence[Value]
    steps: Sequence[Value]  # in the order of working
    result: Value
    governing: Sequence[str] = ()  # the limits that govern, in words
    given: Mapping[str, Any] = field(default_factory=dict)  # the member, as it was declared


@dataclass(frozen=True)
class WorkedEquation:
    constants: Mapping[str, float] = field(default_factory=dict)  # of a calibrated equation
    fitted_on: str = ""  # a sentence on where they come from
    example: Example | None = None
    equation: Equation | None = None  # the installed one, if it still gives the result's predictions


def working_of(result: Result, tests: Specimens, catalogue: Catalogue | None = None) -> WorkedEquation:
    """Without the equation's plugin there is no example, and the constants are those of one saved fit."""
    working = _of_a_fold(result)
    # A plugin's fault is reported where it is run. Here it costs only the example.
    with suppress(Exception, SystemExit):
        equation = _installed(result, tests, catalogue)
        if equation is None:
            return working
        if working.constants:
            everything = Sample(tests.columns, tests.target, tests.ids, tests.ids)
            fitted = fit(equation, everything, 0, TuningOptions()).params
            constants = _rounded({name: fitted[name] for name in working.constants})
            working = WorkedEquation(constants, "Fitted on all the tests within its validity.")
        fixed = replace(equation, params={**equation.params, **working.constants})
        working = replace(working, example=worked_example(fixed, tests.problem), equation=equation)
    return working


def _installed(result: Result, tests: Specimens, catalogue: Catalogue | None) -> Equation | None:
    """The equation that made the result, unless it now predicts something else. Its wording may have changed."""
    for model in catalogue.models_of(tests.problem.name) if catalogue else ():
        if isinstance(model, Equation) and model.name == result.model.name:
            equation = replace(model, params=result.model.fixed)
            return equation if _gives(equation, result, tests) else None
    return None


def _gives(equation: Equation, result: Result, tests: Specimens) -> bool:
    """Whether each stored prediction is the equation's own, with the constants of one of the stored fits."""
    position = {specimen: row for row, specimen in enumerate(tests.ids.tolist())}
    rows = [position[specimen] for specimen in result.specimens.tolist()]
    is_stored = ~np.isnan(result.predictions)
    is_given = ~is_stored
    for params in [fold["params"] for fold in result.fits] if equation.to_calibrate else [{}]:
        is_given |= np.isclose(equation.predict(tests.columns, params)[rows], result.predictions, rtol=SAME, atol=0)
    return bool(is_stored.any() and is_given.all())


def _of_a_fold(result: Result) -> WorkedEquation:
    """The most typical fit. A median of each constant could be a set that fits nothing."""
    if result.model.kind != "calibrated" or not result.fits:
        return WorkedEquation()
    names = [name for name in result.fits[0]["params"] if name not in result.model.fixed]
    values = np.array([[fold["params"][name] for name in names] for fold in result.fits], dtype=float)
    spread = np.where(np.ptp(values, axis=0) > 0, np.ptp(values, axis=0), 1)
    distances = (np.abs(values - np.median(values, axis=0)) / spread).sum(axis=1)
    typical = dict(zip(names, values[distances.argmin()].tolist(), strict=True))
    return WorkedEquation(_rounded(typical), "Fitted on the training tests of the most typical fold.")


def _rounded(constants: Mapping[str, float]) -> dict[str, float]:
    return {name: to_figures(value, DIGITS) for name, value in constants.items()}


def worked_example(equation: Equation, problem: Problem) -> Example | None:
    info = describe_model(equation, problem)
    terms = {term.name: term for term in (*legend_of(info), *steps_of(info))}
    spellings = spellings_of(info)

    def shown(values: Arrays) -> list[Value]:
        singles = {name: _single(value) for name, value in values.items()}
        return [described(name, value) for name, value in singles.items() if value is not None]

    def described(name: str, value: float | str) -> Value:
        if name in terms:
            return Value(name, terms[name].symbol, value, terms[name].unit, terms[name].meaning)
        return Value(name, typeset_symbol(spellings[name]) if name in spellings else symbol_of(name), value)

    given, columns = example_member(equation, problem)
    if not columns:
        return None
    inputs = {one.name: columns[one.name] for one in problem.columns if one.name in info.symbols}
    try:
        worked = evaluate(calculation_of(equation, problem), columns)
        steps = {name: values for name, values in worked.values.items() if name != problem.target.name}
        governing = worked.governing
    except UnprintableError:
        steps = {one.name: columns[one.name] for one in problem.derived if one.name in info.symbols}
        governing = equation.governing(columns)
    limits = [words for words, rows in governing.items() if rows[0]]
    result = described(problem.target.name, float(equation.predict(columns)[0]))
    return Example(shown(inputs), shown(steps), result, limits, given)


def example_member(equation: Equation, problem: Problem) -> tuple[Mapping[str, Any], Arrays]:
    """The inputs and the columns of its first check value, or else of the first of the problem's examples that it
    covers. Both are empty if there is none.
    """
    for given in (*(check.inputs for check in equation.checks), *problem.examples):
        columns = _columns(given, problem)
        if not np.isnan(equation.predict(columns)[0]):
            return given, columns
    return {}, {}


def _columns(inputs: Mapping[str, Any], problem: Problem) -> Arrays:
    """`check` has validated them, and doing so again would take most of a page's time."""
    row = {name: value for name, value in inputs.items() if value is not None}
    return to_arrays(unchecked(problem, pl.DataFrame([row]))[0])


def _single(values: Array) -> float | str | None:
    """The one member's number, label or truth, if it has one."""
    value = values.item()
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, str):
        return value or None
    return None if np.isnan(value) else float(value)
