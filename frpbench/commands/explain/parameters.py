"""A model's parameters: those that were chosen, the trials behind them, and a sweep of one."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from frpbench.commands.explain.probing import ProbeJobs
from frpbench.core.model import Equation, Model
from frpbench.core.problem import Problem
from frpbench.engine.experiment import Experiment
from frpbench.errors import InputError
from frpbench.scoring.metric_names import OF_A_SWEEP
from frpbench.training.fit import Fitted
from frpbench.training.job import plain
from frpbench.training.parameters import parameters_of, with_params

MAX_SWEEP = 100

SplitScores = dict[str, dict[str, float]]  # split -> metric -> score, or NaN


def setting_text(value: Any) -> str:
    """As a user would type it, with every digit."""
    value = plain(value)
    return value if isinstance(value, str) else json.dumps(value)


def chosen(fitted: Fitted, problem: Problem) -> pl.DataFrame:
    model, rows = fitted.model, []
    for name, value in (parameters_of(model, problem) | dict(fitted.params)).items():
        if name != "random_state" or value is not None:
            rows.append((name, setting_text(value), _source(name, fitted)))
    rows += [(name, setting_text(value), "reported by the fit") for name, value in fitted.details().items()]
    return pl.DataFrame(rows, schema=dict.fromkeys(("parameter", "value", "source"), pl.String), orient="row")


def _source(parameter: str, fitted: Fitted) -> str:
    if parameter in fitted.model.params:
        return "fixed"
    if parameter not in fitted.params:
        return "default"
    return "calibrated" if isinstance(fitted.model, Equation) else "tuned"


def tuning_history(fitted: Fitted) -> pl.DataFrame:
    """`error` is the root mean square of ln(predicted/measured) on the inner folds that a trial ran.

    `used` marks the trials that were refitted to make the model.
    """
    rows, best = [], None
    for number, trial in enumerate(fitted.history, 1):
        if trial.state == "complete" and trial.error is not None:
            best = trial.error if best is None else min(best, trial.error)
        searched = {name: plain(value) for name, value in trial.params.items() if name not in fitted.model.params}
        rows.append((number, trial.state, trial.error, best, json.dumps(searched), trial.used))
    schema = {"trial": pl.Int64, "state": pl.String, "error": pl.Float64, "best": pl.Float64, "parameters": pl.String}
    return pl.DataFrame(rows, schema=schema | {"used": pl.Boolean}, orient="row")


def at_each_value(model: Model, parameter: str, values: Sequence[Any], problem: Problem) -> list[Model]:
    if not 0 < len(values) <= MAX_SWEEP:
        raise InputError(f"takes from 1 to {MAX_SWEEP} values.", option="sweep")
    return [with_params(model, {parameter: value}, problem) for value in values]


def sweep(model: Model, parameter: str, values: Sequence[Any], experiment: Experiment) -> pl.DataFrame:
    """`split_scores` at each value."""
    scored = split_scores(at_each_value(model, parameter, values, experiment.tests.problem), experiment)
    table = []
    for value, splits in zip(values, scored, strict=True):
        for split, scores in splits.items():
            table.append({"parameter": parameter, "value": setting_text(value), "split": split, **scores})
    return pl.DataFrame(table).fill_nan(None)


def split_scores(
    models: Sequence[Model], experiment: Experiment, metric_names: Sequence[str] = OF_A_SWEEP
) -> list[SplitScores]:
    """Each model's scores on held-out and training rows; under holdout, on each part."""
    tests, folds = experiment.tests, experiment.folds
    everything = dict.fromkeys(folds.places(), np.arange(len(tests)))
    probes = [ProbeJobs.of(experiment, model, tests.columns, everything) for model in models]
    experiment.execute(probes)
    if folds.protocol.name == "holdout":
        splits = {part: rows[None, None, :] for part, rows in folds.parts().items()}
    else:
        held_out = np.array([folds.split(*place)[1] for place in folds.places()])
        held_out = held_out.reshape(len(folds.assignment), -1, len(tests))
        splits = {"held-out": held_out, "training": ~held_out}
    metrics, scored = [experiment.catalogue.metric(name) for name in metric_names], []
    for entry in probes:
        predicted = np.array([entry.answer(place) for place in folds.places()])
        predicted = predicted.reshape(len(folds.assignment), -1, len(tests))
        scores: SplitScores = {}
        for split, masks in splits.items():
            # As in a run, a repeat's folds are pooled, and the repeats' scores averaged.
            pairs = zip(predicted, masks & ~np.isnan(predicted), strict=True)
            pooled = [(tests.target[np.nonzero(mask)[1]], repeat[mask]) for repeat, mask in pairs if mask.any()]
            scores[split] = {m.name: float(np.mean([m(*pair) for pair in pooled] or np.nan)) for m in metrics}
        scored.append(scores)
    return scored
