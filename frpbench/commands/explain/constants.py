"""A calibrated equation's constants: how well the tests fix each, and which of them they cannot tell apart."""

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import polars as pl

from frpbench.core.arrays import Array, arguments, call
from frpbench.core.model import Equation
from frpbench.data.protocol import MIN_GROUPS
from frpbench.engine.experiment import Experiment
from frpbench.errors import ModelError, Note, warning
from frpbench.output.phrases import listed
from frpbench.output.tables import to_figures
from frpbench.training.calibration import calibrate, calibration_rows
from frpbench.training.fit import Fitted
from frpbench.training.training_set import Sample

RESAMPLES = 400
LEVEL = 0.95
STEP = 1e-5  # of a constant, to find its effect
SAME_EFFECT = 1e-5  # a singular value that is only the error of that step
WIDEST_RATIO = 10  # of the ends of a determined constant's interval
AT_BOUND = 1e-3  # of a constant's size; a search stops just short of a bound


def calibrated(fitted: Fitted) -> dict[str, float]:
    if not isinstance(fitted.model, Equation):
        return {}
    return {name: fitted.params[name] for name in fitted.model.to_calibrate}


def calibration_tests(fitted: Fitted, experiment: Experiment) -> Sample:
    assert isinstance(fitted.model, Equation)
    return calibration_rows(fitted.model, experiment.whole_fit(fitted.model).sample)


def undetermined(fitted: Fitted, experiment: Experiment) -> list[list[str]]:
    """Each set of constants in which one can make up for another. A set of one changes no prediction."""
    names = list(calibrated(fitted))
    if not names:
        return []
    sample = calibration_tests(fitted, experiment)
    effects = np.column_stack([_effect(name, fitted, sample) for name in names])
    sizes = np.linalg.norm(effects, axis=0)
    _, strengths, directions = np.linalg.svd(effects / np.where(sizes > 0, sizes, 1), full_matrices=False)
    idle = directions[strengths < SAME_EFFECT]
    linked = np.abs(idle.T @ idle) > 1e-4
    linked = np.linalg.matrix_power(linked, len(names))
    sets = dict.fromkeys(tuple(np.flatnonzero(row)) for row in linked if row.any())
    return [[names[index] for index in indices] for indices in sets]


def _effect(name: str, fitted: Fitted, sample: Sample) -> Array:
    equation, value = fitted.model, fitted.params[name]
    assert isinstance(equation, Equation)
    step = STEP * _size(name, value, equation)
    above, below = (call(equation.formula, sample.columns, {**fitted.params, name: value + s}) for s in (step, -step))
    return np.nan_to_num((above - below).reshape(-1) / sample.target)


def _size(name: str, value: float, equation: Equation) -> float:
    return max(abs(value), abs(arguments(equation.formula)[name])) or 1


def warnings_of(model: str, sets: Sequence[Sequence[str]]) -> Iterator[Note]:
    for names in sets:
        if len(names) == 1:
            yield warning(f"In {model}, {names[0]} changes no prediction for these tests, so its value means nothing.")
            continue
        yield warning(
            f"In {model}, {listed(names)} cannot be told apart: other values fit these tests just as "
            "well, so only their joint effect means anything. Fix one of them, or merge them."
        )


def constants_table(fitted: Fitted, experiment: Experiment, sets: Sequence[Sequence[str]]) -> pl.DataFrame:
    """A constant of `sets` has no interval. `determined` is null where there is no interval to judge it by."""
    equation, values = fitted.model, calibrated(fitted)
    loose = {name for names in sets for name in names}
    intervals = _intervals(fitted, experiment) if set(values) - loose else {}
    rows: list[tuple[str, float, float | None, float | None, bool | None]] = []
    for name, value in values.items():
        assert isinstance(equation, Equation)
        if name in loose:
            rows.append((name, to_figures(value, 4), None, None, False))
            continue
        interval = intervals.get(name)
        if reason := _why_undetermined(name, value, interval, equation):
            experiment.settings.notify(warning(f"In {equation.name}, {name} is not determined: {reason}."))
        if interval is None:
            rows.append((name, to_figures(value, 4), None, None, False if reason else None))
        elif reason:
            rows.append((name, to_figures(value, 4), to_figures(interval[0], 2), to_figures(interval[1], 2), False))
        else:
            rows.append((name, *_rounded(value, *interval), True))
    schema = {"constant": pl.String, "value": pl.Float64, "low": pl.Float64, "high": pl.Float64}
    return pl.DataFrame(rows, schema=schema | {"determined": pl.Boolean}, orient="row")


def _why_undetermined(name: str, value: float, interval: tuple[float, float] | None, equation: Equation) -> str:
    """Empty if the tests fix the constant's sign and its order of magnitude, with no help from its bounds."""
    nearness = AT_BOUND * _size(name, value, equation)
    for bound in equation.bounds_of(name):
        if abs(value - bound) <= nearness:
            return f"its bound of {bound:g} sets it, and not the tests"
        if any(abs(end - bound) <= nearness for end in interval or ()):
            return f"its interval reaches its bound of {bound:g}"
    if interval is None:
        return ""
    low, high = interval
    if low <= 0 <= high:
        return "its interval includes zero, so the tests do not fix even its sign"
    if max(low / high, high / low) > WIDEST_RATIO:
        return f"the ends of its interval differ by a factor of over {WIDEST_RATIO}"
    return ""


def _rounded(value: float, low: float, high: float) -> tuple[float, float, float]:
    """To the second digit of half the interval."""
    half = max((high - low) / 2, abs(value) * 1e-5)
    places = 1 - math.floor(math.log10(half)) if half else 0
    return round(value, max(places, _first_place(value))), round(low, places), round(high, places)


def _first_place(value: float) -> int:
    """The decimal place that keeps three digits of a value, however wide its interval."""
    return 2 - math.floor(math.log10(abs(value))) if value else 0


def _intervals(fitted: Fitted, experiment: Experiment) -> Mapping[str, tuple[float, float]]:
    """From fits on studies drawn with replacement. The percentiles are widened for few studies, as Student's t is."""
    from scipy.stats import norm, t

    equation, names = fitted.model, list(calibrated(fitted))
    assert isinstance(equation, Equation)
    sample = calibration_tests(fitted, experiment)
    studies = [np.flatnonzero(sample.studies == study) for study in np.unique(sample.studies)]
    count = len(studies)
    if count < MIN_GROUPS:
        experiment.settings.notify(
            warning(f"The constants of {equation.name} have no intervals: there are too few studies.")
        )
        return {}
    if not experiment.tests.has_studies:
        experiment.settings.notify(
            warning("No study is named, so tests were resampled and the intervals may be too narrow.")
        )
    generator, fits = np.random.default_rng(abs(experiment.protocol.seed)), []
    for drawn in generator.integers(count, size=(RESAMPLES, count)):
        rows = sample.take(np.concatenate([studies[index] for index in drawn]))
        try:
            fits.append(calibrate(equation, rows))
        except ModelError:  # too few rows were drawn, or the search left the formula's domain
            continue
    if len(fits) < LEVEL * RESAMPLES:
        experiment.settings.notify(
            warning(f"The constants of {equation.name} have no intervals: many resampled fits failed.")
        )
        return {}
    tail = norm.cdf(math.sqrt(count / (count - 1)) * t.ppf((1 - LEVEL) / 2, count - 1))
    ends = {name: np.quantile([params[name] for params in fits], [tail, 1 - tail]) for name in names}
    return {name: (float(low), float(high)) for name, (low, high) in ends.items()}
