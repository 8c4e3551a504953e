"""The checks that run a plugin's code, in a worker. Each gives its fault in words, or "" if it found none."""

import inspect
import pickle
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import wraps
from typing import Any

import numpy as np

from frpbench.core.arrays import Array, Arrays, row_count, take
from frpbench.core.metric import Metric
from frpbench.core.model import Equation, Model
from frpbench.core.problem import Problem
from frpbench.data.check_values import check_fault, score_fault
from frpbench.data.specimens import Specimens
from frpbench.errors import explain_error
from frpbench.training.estimators import factory_params, make_estimator
from frpbench.training.fit import Fitted, fit
from frpbench.training.job import Job, Outcome
from frpbench.training.tuning import InnerFold

# Single precision, and a matrix product in batches of another size, differ by less than this.
ROUNDING = 1e-5
SINGLE_ROWS = 8
# No published equation is this far out in the median; psi, ksi, newtons and pascals all are.
MAX_MEDIAN_FACTOR = 5.0
# A unit that is wrong in one branch of a formula shows as a share of rows that are out by this much.
OUTLIER_FACTOR, MAX_OUTLIER_SHARE = 100.0, 0.05


@dataclass(frozen=True, eq=False)
class ModelChecks:
    job: Job
    measured: Array  # of the rows to predict
    target: str  # in words, with its unit

    NAMES = ("output", "repeatable", "independent", "unchanged", "magnitude")

    def faults(self) -> dict[str, str]:
        fitted = self._fit(self.job.model)
        predicted = fitted.predict(self.job.columns)
        fitted.details()
        if isinstance(self.job.model, Equation):
            self.job.model.flags(self.job.columns, predicted)
        changed: set[str] = set()
        try:
            gap = _gap(self._fit(_watched_model(self.job, changed)).predict(self.job.columns), predicted)
        except Exception as error:
            return {
                "output": "",
                "repeatable": f"a second run raised {explain_error(error)}; keep nothing between calls",
            }
        seeding = "draw random numbers from a random_state that defaults to None, and keep nothing between calls"
        return {
            "output": "",
            "repeatable": f"two runs with one seed differ {gap}; {seeding}" if gap else "",
            "independent": _dependence(fitted, self.job.columns, predicted),
            "unchanged": f"it changes {', '.join(sorted(changed))} in place; work on a copy" if changed else "",
            "magnitude": _magnitude_fault(predicted, self.measured, self.target),
        }

    def _fit(self, model: Model) -> Fitted:
        assert self.job.training is not None
        return fit(model, self.job.training, self.job.seed, self.job.tuning_options, self.job.problem)


@dataclass(frozen=True, eq=False)
class MetricChecks:
    metric: Metric

    NAMES = ("output", "repeatable", "ideal")

    def faults(self) -> dict[str, str]:
        generator = np.random.default_rng(0)
        measured = generator.uniform(20, 200, 50)
        predicted = measured * generator.uniform(0.7, 1.3, 50)
        value, again = self.metric(measured, predicted), self.metric(measured, predicted)
        if np.isnan(value):
            return {"output": "it is not finite for ordinary predictions; return one number"}
        perfect, ideal = self.metric(measured, measured), self.metric.ideal
        astray = not np.isnan(perfect) and not np.isclose(perfect, ideal, atol=1e-6)
        return {
            "output": "",
            "repeatable": f"two calls gave {value:g} and {again:g}; seed its random numbers" if value != again else "",
            "ideal": f"perfect predictions score {perfect:g}, so set ideal to that, not {ideal:g}" if astray else "",
        }


@dataclass(frozen=True, eq=False)
class ValueChecks:
    """An equation's check values, and the scores that it states for these tests."""

    equation: Equation
    problem: Problem
    scored: Sequence[Specimens]

    NAMES = ("values",)

    def faults(self) -> dict[str, str]:
        faults = [check_fault(self.equation, self.problem)]
        faults += [score_fault(self.equation, tests) for tests in self.scored]
        return {"values": "; ".join(filter(None, faults))}


WorkerChecks = ModelChecks | MetricChecks | ValueChecks


def run_checks(checks: WorkerChecks) -> Outcome:
    """Runs in a worker. The outcome's details are the faults, by check."""
    try:
        return Outcome(details=checks.faults())
    except Exception as error:
        fault = explain_error(error)
        if "truth value of an array" in fault:  # NumPy's own advice, any() or all(), would give wrong predictions
            fault = "it uses if, min or max on whole columns; write np.where, np.minimum or np.maximum"
        return Outcome(error=fault)


def _gap(one: Array, other: Array) -> str:
    """How two sets of predictions differ beyond rounding, if they do."""
    close = np.isclose(one, other, rtol=ROUNDING, atol=ROUNDING * np.nanmedian(np.abs(other)), equal_nan=True)
    return "" if close.all() else f"({one[~close][0]:.6g} against {other[~close][0]:.6g})"


def _dependence(fitted: Fitted, columns: Arrays, predicted: Array) -> str:
    shuffled = np.random.default_rng(0).permutation(row_count(columns))
    by_size = np.argsort(predicted)[: (~np.isnan(predicted)).sum()]
    alone = by_size[np.linspace(0, len(by_size) - 1, SINGLE_ROWS).astype(int)]
    trials = [("the rows are shuffled", shuffled), ("half of the rows are left out", by_size[: len(by_size) // 2])]
    trials += [("a row is predicted alone", np.array([row])) for row in alone]
    for change, rows in trials:
        try:
            gap = _gap(fitted.predict(take(columns, rows)), predicted[rows])
        except Exception as error:
            return f"it fails when {change}: {explain_error(error)}; it must take any number of rows"
        if gap:
            return (
                f"a prediction changes when {change} {gap}; use no mean, maximum, sort or position "
                "over the rows to predict, and learn any scaling in fit"
            )
    return ""


def _magnitude_fault(predicted: Array, measured: Array, target: str) -> str:
    ratios = (predicted / measured)[~np.isnan(predicted)]
    median = float(np.median(ratios))
    outliers = (ratios > OUTLIER_FACTOR) | ((ratios > 0) & (ratios < 1 / OUTLIER_FACTOR))
    fix = f"return {target}, and take each input in the unit that `frpbench show` gives for the problem"
    if not 1 / MAX_MEDIAN_FACTOR < median < MAX_MEDIAN_FACTOR:
        return f"the median prediction is {median:.3g} times the measured value; {fix}"
    if outliers.mean() > MAX_OUTLIER_SHARE:
        return f"{outliers.sum()} of {len(outliers)} predictions are out by a factor above {OUTLIER_FACTOR:g}; {fix}"
    return ""


def _contents(value: Any) -> Any:
    """A snapshot that differs if the value is changed in place."""
    if isinstance(value, InnerFold):
        return [_contents(part) for part in (value.x, value.y, value.x_valid, value.y_valid)]
    if isinstance(value, Mapping):
        return {name: _contents(item) for name, item in value.items()}
    if isinstance(value, np.ndarray):
        return value.shape, value.tobytes()
    return pickle.dumps(value.to_dict(as_series=False)) if hasattr(value, "to_dict") else None


def _watched(function: Callable[..., Any], changed: set[str], label: str = "") -> Callable[..., Any]:
    """Adds to `changed` each argument that a call alters."""

    @wraps(function)
    def watching(*args: Any, **kwargs: Any) -> Any:
        given = dict(zip(inspect.signature(function).parameters, args, strict=False)) | kwargs
        before = _contents(given)
        returned = function(*args, **kwargs)
        changed.update(name + label for name in given if _contents(given[name]) != before[name])
        return returned

    return watching


class _WatchedEstimator:
    def __init__(self, estimator: Any, changed: set[str]) -> None:
        vars(self).update(_estimator=estimator, _changed=changed)

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self._estimator, name, value)

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._estimator, name)
        return _watched(found, self._changed, f" of {name}") if name in ("fit", "predict", "tune") else found


def _watched_model(job: Job, changed: set[str]) -> Model:
    """The harness hands out copies, so a change to an input shows only from inside the call."""
    model = job.model
    if isinstance(model, Equation):
        return replace(model, formula=_watched(model.formula, changed))

    def factory(problem: Any = None, **params: Any) -> Any:
        return _WatchedEstimator(make_estimator(model, params, None, problem), changed)

    # The harness seeds what this returns, and reads from its signature which parameters are the estimator's own.
    own = [inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY) for name in factory_params(model)]
    vars(factory)["__signature__"] = inspect.Signature(own)
    return replace(model, factory=factory)
