"""Fitting one model on training rows. Runs, predictions and explanations all come through `fit`."""

import hashlib
import random
import warnings
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from frpbench.core.arrays import Array, Arrays, arguments
from frpbench.core.model import Equation, Model
from frpbench.core.problem import Problem
from frpbench.core.settings import TuningOptions
from frpbench.training.calibration import calibrate
from frpbench.training.estimators import Ensemble, LearnerView, estimators_in, make_estimator
from frpbench.training.fold_assignment import assign_folds
from frpbench.training.training_set import Sample
from frpbench.training.tuning import Trial, tune


@dataclass(frozen=True, eq=False)
class Fitted:
    model: Model
    params: Mapping[str, Any]  # fixed, calibrated, and those of the best trial
    history: list[Trial] = field(default_factory=list)
    estimator: Any = None
    view: LearnerView | None = None

    def predict(self, columns: Arrays) -> Array:
        """Predictions in physical units; NaN for rows that an equation does not cover."""
        if isinstance(self.model, Equation):
            return self.model.predict(columns, self.params)
        assert self.view is not None
        x, trend = self.view.show(columns)
        predicted = self.view.physical(self.estimator.predict(x), trend)
        return predicted * columns[self.view.divisor] if self.view.divisor else predicted

    def details(self) -> dict[str, Any]:
        """Plain values that the best estimator reports, such as a probability bound, and what tuning added."""
        members = estimators_in(self.estimator)
        reported = dict(members[0].details()) if hasattr(members[0], "details") else {}
        if len(members) > 1:
            reported["trials_averaged"] = len(members)
        if self.view and self.view.trend:
            reported["over_power_law"] = True
        return reported


def needs_fitting(model: Model) -> bool:
    return not isinstance(model, Equation) or bool(model.to_calibrate)


def job_seed(seed: int, model: str, repeat: int = 0, fold: int = 0) -> int:
    """Leaves the dataset out, so that renaming a file or editing a held-out row changes no fit."""
    return int.from_bytes(hashlib.sha256(f"{seed},{model},{repeat},{fold}".encode()).digest()[:4]) >> 1


def seed_global_generators(seed: int) -> None:
    """For models that draw from them."""
    random.seed(seed)
    np.random.seed(seed)


def fit(
    model: Model, training: Sample, seed: int, tuning_options: TuningOptions, problem: Problem | None = None
) -> Fitted:
    """Calibrate or tune, then fit, on these rows alone. A learner that sees mechanics needs `problem`."""
    seed_global_generators(seed)
    with warnings.catch_warnings(action="ignore"):
        if isinstance(model, Equation):
            return Fitted(model, {**model.params, **calibrate(model, training)})
        if training.divisor:
            training = replace(training, target=training.target / training.columns[training.divisor])
        inner_folds = partial(assign_folds, training.blocks, tuning_options.inner_folds, seed)
        chosen, history = [dict(model.params)], list[Trial]()
        if model.space is not None:
            make = partial(make_estimator, model, seed=seed, problem=problem)
            chosen, history = tune(model, training, inner_folds(), make, tuning_options.trials, seed)
        view = replace(LearnerView.fit(model, training, chosen[0]), divisor=training.divisor)
        x, trend = view.show(training.columns)
        members = [make_estimator(model, params, seed + rank, problem) for rank, params in enumerate(chosen)]
        for member in members:
            extra = {"groups": training.studies.copy()} if model.groups else {}
            if "inner_folds" in arguments(member.fit):
                extra["inner_folds"] = inner_folds()
            member.fit(deepcopy(x), view.target(training.target, trend), **extra)
        estimator = Ensemble(members) if len(members) > 1 else members[0]
        return Fitted(model, chosen[0], history, estimator, view)
