"""Making a learner's estimator, and showing it rows in the form that it asks for."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from frpbench.core.arrays import Array, Arrays, arguments, is_missing, row_count
from frpbench.core.model import Learner, checked_predictions
from frpbench.core.problem import Problem
from frpbench.training.encoding import ENCODING_PARAMS, Encoding, Scale
from frpbench.training.training_set import Sample
from frpbench.training.trend import Trend

ENSEMBLE = 4  # how many of its best trials a tuned learner averages


def is_instance(factory: Any) -> bool:
    return hasattr(factory, "fit") and not isinstance(factory, type)


def factory_params(learner: Learner) -> dict[str, Any]:
    """What the factory takes, with its defaults."""
    if not is_instance(learner.factory):
        return arguments(learner.factory)
    return learner.factory.get_params() if hasattr(learner.factory, "get_params") else {}


def harness_params(learner: Learner, params: Mapping[str, Any]) -> dict[str, Any]:
    """The parameters that frpbench acts on itself, as given in `params` or else by default."""
    values = {}
    if learner.sees == "matrix":
        values = {name: params.get(name, default) for name, default in ENCODING_PARAMS.items()}
    if learner.space is None:
        return values
    of_tuning: dict[str, Any] = {"ensemble": ENSEMBLE}
    if learner.sees == "matrix":
        of_tuning["trend"] = values["log_inputs"] and values["log_target"]  # or it would be no power law
    taken = factory_params(learner)
    return values | {name: params.get(name, default) for name, default in of_tuning.items() if name not in taken}


def make_estimator(learner: Learner, params: Mapping[str, Any], seed: int | None, problem: Problem | None) -> Any:
    """A new, unfitted estimator, seeded wherever it has a `random_state` of None."""
    ours = ENCODING_PARAMS | harness_params(learner, params)
    own = {name: value for name, value in params.items() if name not in ours}
    if is_instance(learner.factory):
        from sklearn.base import clone

        estimator = clone(learner.factory, safe=False)
        if own:
            estimator.set_params(**own)
    else:
        estimator = learner.factory(**own, **({"problem": problem} if learner.needs_problem else {}))
    if hasattr(estimator, "get_params") and hasattr(estimator, "set_params"):
        unset = [name for name, value in estimator.get_params().items() if value is None]
        estimator.set_params(**{name: seed for name in unset if name.split("__")[-1] == "random_state"})
    elif getattr(estimator, "random_state", seed) is None:
        estimator.random_state = seed
    return estimator


@dataclass(frozen=True, eq=False)
class Ensemble:
    """The mean of several fitted estimators, on the scale on which they see the target. The best comes first."""

    members: Sequence[Any]

    def predict(self, x: Any) -> Array:
        rows = row_count(x) if isinstance(x, Mapping) else len(x)
        return np.mean([checked_predictions(member.predict(deepcopy(x)), rows) for member in self.members], axis=0)


def estimators_in(estimator: Any) -> Sequence[Any]:
    return estimator.members if isinstance(estimator, Ensemble) else [estimator]


@dataclass(frozen=True)
class LearnerView:
    """Converts between physical columns and what one learner sees.

    Over a trend, the learner sees the ratio of the target to it, and no input beyond the range of the training rows.
    """

    sees: str
    names: tuple[str, ...]
    encoding: Encoding | None = None
    trend: Trend | None = None
    divisor: str = ""  # the column by which the predictions are multiplied

    @classmethod
    def fit(cls, learner: Learner, training: Sample, params: Mapping[str, Any]) -> Self:
        names = tuple(training.columns)
        if learner.sees != "matrix":
            return cls(learner.sees, names)
        options = harness_params(learner, params)
        log_target, scaling = options["log_target"], options["scaling"]
        encoding = Encoding.fit(training.columns, training.target, options["log_inputs"], log_target, scaling)
        if not (options.get("trend") and encoding.inputs and training.target.min() > 0):
            return cls(learner.sees, names, encoding)
        x = encoding.matrix(training.columns)
        trend = Trend.fit(encoding, x, training.target, training.studies)
        ratio = Scale.fit("target", training.target / trend.predict(x), log_target, scaling)
        return cls(learner.sees, names, replace(encoding, target=ratio), trend)

    def show(self, columns: Arrays) -> tuple[Any, Array]:
        """The inputs as the learner sees them, and each row's trend, which is 1 if there is none."""
        ones = np.ones(row_count(columns))
        if self.encoding:
            x = self.encoding.matrix(columns)
            return (self.trend.held(x), self.trend.predict(x)) if self.trend else (x, ones)
        if self.sees == "mechanics":
            return {name: columns[name].copy() for name in self.names}, ones
        import polars as pl

        series = [pl.Series(name, columns[name]).set(pl.Series(is_missing(columns[name])), None) for name in self.names]
        return pl.DataFrame(series), ones

    def target(self, measured: Array, trend: Array) -> Array:
        if not self.encoding:
            return measured.copy()
        scaled = self.encoding.target.apply(measured / trend)
        # Processors differ in the last digits of a logarithm, and those would decide a tree's tied splits.
        return scaled.astype(np.float32).astype(float) if self.trend else scaled

    def physical(self, returned: Any, trend: Array) -> Array:
        predicted = checked_predictions(returned, len(trend))
        if not self.encoding:
            return predicted
        return checked_predictions(trend * self.encoding.target.invert(predicted), len(trend))
