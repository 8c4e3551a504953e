"""Asking a model about specimens that were never tested: the tests, with some inputs changed."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import polars as pl

from frpbench.commands.predict.applicability import predictable
from frpbench.commands.predict.changed_inputs import altered, columns_read, measured, unmeasured
from frpbench.core.arrays import Array, Arrays, arguments, is_text, levels, take
from frpbench.core.model import Model
from frpbench.data.specimens import Specimens, evaluate
from frpbench.engine.cross_validation import CrossValidation
from frpbench.engine.experiment import Experiment, call_model
from frpbench.engine.jobs import FoldId
from frpbench.training.fit import Fitted
from frpbench.training.job import Job


def inputs_of(model: Model, tests: Specimens) -> list[str]:
    """The measured columns that vary among the tests and reach the model, perhaps through an estimate."""
    read = set(columns_read(model, tests))
    for estimate in tests.problem.estimates:
        if estimate.column in read and estimate.column in tests.estimated:
            read.update(arguments(estimate.formula))
    names = [n for n in tests.given if n in read and len(levels(tests.columns[n][~unmeasured(tests, n)])) > 1]
    exact = [estimate for estimate in tests.problem.estimates if estimate.exact]
    for name in dict.fromkeys(estimate.column for estimate in exact if estimate.column in names):
        ways = [e.formula for e in exact if e.column == name and set(arguments(e.formula)) <= set(names)]
        # An area that follows from the sides or the diameter, in every test, is no input of its own.
        follows = [evaluate(name, way, tests.frame).is_not_null().to_numpy() for way in ways]
        if np.any(follows, axis=0).all():
            names.remove(name)
    return names


def changed(specimens: Specimens, changes: Mapping[str, pl.Series]) -> Specimens:
    """A column that is an exact function of a changed one, such as an area, changes with it."""
    changes = dict(changes)
    probed = altered(specimens, changes)
    for estimate in specimens.problem.estimates:
        if not estimate.exact or estimate.column in changes or is_text(specimens.columns[estimate.column]):
            continue
        # An argument may also have moved because it is estimated from a changed column.
        read = [name for name in arguments(estimate.formula) if name in specimens.columns]
        if not probed.frame[read].equals(specimens.frame[read]):
            before, after = (evaluate(estimate.column, estimate.formula, each.frame) for each in (specimens, probed))
            held = measured(specimens, estimate.column)
            changes[estimate.column] = (held * after / before).fill_nan(None).fill_null(held)
            probed = altered(specimens, changes)
    return probed


def possible(model: Model, specimens: Specimens, tests: Specimens) -> Array:
    """Which rows keep the problem's rules, as far as the model can tell."""
    read = set(columns_read(model, tests))
    rules = [rule for rule in specimens.problem.rules if set(arguments(rule.holds)) <= read]
    kept = [rule.met(specimens.columns) for rule in rules]
    return np.all([np.ones(len(specimens), dtype=bool), *kept], axis=0)


def probe(fitted: Fitted, specimens: Specimens, tests: Specimens, rows: Array | bool = True) -> Array:
    """Predictions for some rows, with NaN for the rest and wherever the model gives none."""
    predicted = np.full(len(specimens), np.nan)
    able = predictable(fitted.model, specimens, tests) & rows
    if able.any():
        predicted[able] = call_model(fitted.model, fitted.predict, take(specimens.columns, able))
    return predicted


@dataclass(eq=False)
class ProbeJobs(CrossValidation):
    """An entry whose fit on each training fold predicts given rows, in place of the held-out ones."""

    asked: Arrays = field(default_factory=dict)
    rows: Mapping[FoldId, Array] = field(default_factory=dict)

    @classmethod
    def of(cls, experiment: Experiment, model: Model, asked: Arrays, rows: Mapping[FoldId, Array]) -> Self:
        experiment.require(model)
        return cls(
            model,
            experiment.tests,
            experiment.protocol,
            experiment.settings.tuning_options,
            experiment.folds,
            asked=asked,
            rows=rows,
        )

    def places(self) -> list[FoldId]:
        return [place for place, rows in self.rows.items() if len(rows)]

    def job(self, place: FoldId) -> Job:
        job = super().job(place)
        return replace(job, columns={name: self.asked[name][self.rows[place]] for name in job.columns})

    def answer(self, place: FoldId) -> Array:
        return np.array(self.outcomes[place].predictions if place in self.outcomes else [], dtype=float)
