"""What results do not hold: training scores, curves and sweeps. The installed models are fitted again for them."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from frpbench.commands.explain.constants import constants_table, undetermined, warnings_of
from frpbench.commands.explain.curves import Curves, trace, typical_test
from frpbench.commands.explain.parameters import SplitScores, at_each_value, split_scores
from frpbench.commands.explain.probing import inputs_of
from frpbench.commands.predict.applicability import predictable
from frpbench.core.model import Equation, Model
from frpbench.core.settings import Execution, Settings, SplitOptions, TuningOptions
from frpbench.data.protocol import Folds
from frpbench.data.specimens import Specimens
from frpbench.engine.experiment import Experiment
from frpbench.errors import InputError
from frpbench.registry.catalogue import Catalogue
from frpbench.scoring.result import Result
from frpbench.training.calibration import calibrate, calibration_rows
from frpbench.training.fit import Fitted
from frpbench.training.parameters import with_params

SAME_FIT = 1e-3  # of a prediction; a search ends a little differently on another processor


class NotAtHandError(Exception):
    """The model that gave a result cannot be fitted again. The message says why."""


@dataclass(frozen=True, eq=False)
class _SavedExperiment(Experiment):
    """Folds are taken from the results, since a saved table lacks the column that named a split."""

    saved: Folds

    @cached_property
    def folds(self) -> Folds:
        return self.saved


@dataclass(frozen=True)
class Refit:
    """An installed model, with the settings under which it gave a result."""

    model: Model
    experiment: Experiment

    @classmethod
    def of(cls, result: Result, tests: Specimens, catalogue: Catalogue, execution: Execution) -> "Refit":
        if result.model.kind == "self-reported":
            raise NotAtHandError("its predictions were made elsewhere")
        installed = [model for model in catalogue.models_of(tests.problem.name) if model.name == result.model.name]
        if not installed:
            raise NotAtHandError("it is not installed")
        tuning_options = {
            field.name: result.provenance.get(field.name, field.default) for field in fields(TuningOptions)
        }
        protocol = result.folds.protocol
        if protocol.name == "own-tests":  # whose fits are those of grouped
            protocol = replace(protocol, name="grouped")
        settings = Settings(SplitOptions(protocol), TuningOptions(**tuning_options), execution)
        experiment = _SavedExperiment(catalogue, tests, settings, result.folds)
        try:
            model = with_params(installed[0], result.settings, tests.problem) if result.settings else installed[0]
        except InputError:
            raise NotAtHandError("the installed model does not take the settings of the run") from None
        now = experiment.entry(model).provenance
        if any(now[key] != result.provenance.get(key) for key in ("source", "inputs")):
            raise NotAtHandError("its code or inputs have changed since the run")
        refit = cls(model, experiment)
        if isinstance(model, Equation) and model.to_calibrate and not refit._calibrates_as_in(result):
            raise NotAtHandError("it is now calibrated in another way than in the run. Run it again")
        return refit

    def _calibrates_as_in(self, result: Result) -> bool:
        """A result does not hold its objective or its bounds, so its first fit is made again."""
        assert isinstance(self.model, Equation)
        saved, sample = result.fits[0], self.experiment.whole_fit(self.model).sample
        training = sample.take(result.folds.split(saved["repeat"], saved["fold"])[0])
        now, then = calibrate(self.model, training), saved["params"]
        columns = calibration_rows(self.model, training).columns
        return np.allclose(self.model.predict(columns, now), self.model.predict(columns, then), rtol=SAME_FIT)

    def scores(self, metrics: Sequence[str]) -> SplitScores:
        return split_scores([self.model], self.experiment, metrics)[0]

    def sweep(self, parameter: str, values: Sequence[Any], metrics: Sequence[str]) -> list[SplitScores]:
        models = at_each_value(self.model, parameter, values, self.experiment.tests.problem)
        return split_scores(models, self.experiment, metrics)

    def fit(self) -> Fitted:
        return self.experiment.fit(self.model)

    def constants(self) -> tuple[pl.DataFrame, list[str]]:
        """A calibrated equation's constants with their intervals, and the warnings about them."""
        notes: list[str] = []
        experiment = replace(self.experiment, settings=replace(self.experiment.settings, note=notes.append))
        fitted = self.fit()
        sets = undetermined(fitted, experiment)
        table = constants_table(fitted, experiment, sets)
        return table, [*warnings_of(self.model.name, sets), *notes]


def curves(fits: Sequence[Fitted], tests: Specimens) -> tuple[dict[str, pl.DataFrame], dict[str, Any]]:
    """The points of a curve for each numeric input that a model reads, and the typical test that they go through."""
    row = typical_test(tests, [predictable(fitted.model, tests, tests) for fitted in fits])
    read = {name for fitted in fits for name in inputs_of(fitted.model, tests)}
    held = {name: tests.frame[row, name] for name in tests.given if name in read}
    held = {name: value for name, value in held.items() if value is not None}
    traced = {}
    for name, value in held.items():
        if not isinstance(value, str):
            with suppress(InputError):  # no possible specimen lies on this curve
                traced[name], _ = trace(fits, tests, Curves(name), ranked=())
    return traced, held
