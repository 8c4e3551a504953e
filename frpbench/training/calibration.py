"""Fitting an equation's free constants to the tests within its validity."""

import numpy as np

from frpbench.core.arrays import Array, arguments, call
from frpbench.core.model import Equation, Objective
from frpbench.errors import ModelError, counted
from frpbench.training.training_set import Sample

# Below this predicted/measured, the logarithm goes on as its tangent, so that a search can start from zero.
LEAST_RATIO = 1e-3


def calibration_rows(equation: Equation, sample: Sample) -> Sample:
    """The tests that the equation covers, within its validity. A range of the prediction itself excludes none."""
    within = [condition.met(sample.columns) for condition in equation.validity]
    return sample.take(np.all([equation.covers(sample.columns), *within], axis=0))


def calibrate(equation: Equation, training: Sample) -> dict[str, float]:
    """Least squares on the equation's objective, by a local search from the formula's defaults."""
    names = equation.to_calibrate
    if not names:
        return {}
    from scipy.optimize import least_squares

    rows = calibration_rows(equation, training)
    if len(rows.target) <= len(names):
        raise ModelError(_too_few(equation, len(rows.target), len(training.target)))
    equation.predict(rows.columns)  # a fault at the starting values gets its own message

    def errors(values: Array) -> Array:
        predicted = call(equation.formula, rows.columns, {**equation.params, **dict(zip(names, values, strict=True))})
        return _errors(equation.objective, predicted.reshape(-1), rows.target)

    start = [float(arguments(equation.formula)[name]) for name in names]
    lows, highs = zip(*map(equation.bounds_of, names), strict=True)
    try:
        found = least_squares(errors, start, bounds=(lows, highs), x_scale="jac")
    except ValueError as error:
        raise ModelError(
            f"the search for {', '.join(names)} reached values where the formula has no result; give it bounds="
        ) from error
    return dict(zip(names, found.x.tolist(), strict=True))


def _errors(objective: Objective, predicted: Array, measured: Array) -> Array:
    if objective == "absolute":
        return (predicted - measured) / np.abs(measured).mean()  # the search's tolerances suit errors of about 1
    ratio = predicted / measured
    if objective == "relative":
        return ratio - 1
    floored = np.maximum(ratio, LEAST_RATIO)
    return np.log(floored) + (ratio - floored) / LEAST_RATIO


def _too_few(equation: Equation, valid: int, given: int) -> str:
    names = equation.to_calibrate
    ranges = [condition.text for condition in (equation.scope, *equation.validity) if condition]
    within = f" and lie within {' and '.join(ranges)}" if ranges else ""
    return (
        f"too few tests to calibrate {', '.join(names)}, which needs {len(names) + 1}: "
        f"of {counted(given, 'training test')}, {valid} have its inputs{within}"
    )
