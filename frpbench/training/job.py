"""The unit of work: fit one model on one training fold, and predict."""

import math
import time
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

import numpy as np

from frpbench.core.arrays import Arrays
from frpbench.core.model import Model
from frpbench.core.problem import Problem
from frpbench.core.settings import TuningOptions
from frpbench.training.fit import Fitted, fit, seed_global_generators
from frpbench.training.training_set import Sample

Purpose: TypeAlias = Literal["predict", "fit"]


@dataclass(frozen=True, eq=False)
class Job:
    """Holds no measured value of the rows to predict, so a model cannot read one."""

    model: Model
    training: Sample | None  # None for an equation with nothing to fit
    columns: Arrays
    seed: int
    tuning_options: TuningOptions
    problem: Problem | None = None
    purpose: Purpose = "predict"

    def __call__(self) -> "Outcome | Fitted":
        start = time.perf_counter()
        fitted = self.fit()
        if self.purpose == "fit":
            return fitted
        predictions = fitted.predict(self.columns)
        seconds = time.perf_counter() - start
        return Outcome(plain(predictions), plain(dict(fitted.params)), plain(fitted.details()), seconds)

    def fit(self) -> Fitted:
        if self.training is None:
            seed_global_generators(self.seed)
            return Fitted(self.model, self.model.params)
        return fit(self.model, self.training, self.seed, self.tuning_options, self.problem)


@dataclass(frozen=True)
class Outcome:
    """Plain values only, so that it can be cached as JSON."""

    predictions: list[float | None] = field(default_factory=list)
    params: dict[str, Any] = field(default_factory=dict)
    details: dict[str, Any] = field(default_factory=dict)
    seconds: float = 0.0
    error: str = ""
    fitted: str = ""  # a pickle in base 64, if the job asked for it and the estimator allows it


def plain(value: Any) -> Any:
    """A value as JSON can hold it."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if value is None or isinstance(value, bool | int | str):
        return value
    return getattr(value, "__name__", type(value).__name__)
