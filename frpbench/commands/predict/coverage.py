"""How often the intervals hold, on studies that neither the model nor its interval has seen."""

from dataclasses import replace
from typing import Any, Unpack

import numpy as np
import polars as pl

from frpbench.commands.context import Context, Models
from frpbench.commands.predict.changed_inputs import rows_of
from frpbench.core.arrays import Array, take
from frpbench.core.keywords import ExperimentKeywords
from frpbench.core.signatures import with_keywords
from frpbench.data.protocol import Folds
from frpbench.engine.cross_validation import CrossValidation
from frpbench.engine.experiment import Experiment
from frpbench.errors import InputError
from frpbench.reading.loading import Source
from frpbench.scoring.error_model import log_errors
from frpbench.scoring.error_statistics import why_too_few
from frpbench.scoring.own_protocol import by_study, own_folds
from frpbench.scoring.prediction_interval import PredictionInterval

SCHEMA: dict[str, Any] = {
    **dict.fromkeys(("dataset", "model"), pl.String),
    "n": pl.Int64,
    **dict.fromkeys(("inside", "below", "above", "low", "high"), pl.Float64),
    "reason": pl.String,
}
WITHOUT = ("low_without", "high_without")


@with_keywords
def coverage(
    dataset: Source,
    models: Models,
    *,
    inner_repeats: int | None = None,
    own: int | None = None,
    **keywords: Unpack[ExperimentKeywords],
) -> pl.DataFrame:
    """For each model, the shares of held-out tests `inside`, `below` and `above` their 90% intervals.

    Each outer fold's intervals are made as `predict` makes them, from grouped folds of its training studies alone.
    `n` counts the tests that had an interval, in all repeats; `low` and `high` are the median factors. With `own`,
    each held-out study reveals that many tests, as under the protocol own-tests, and its scored tests are counted;
    `low_without` and `high_without` are then their factors with no update.
    """
    if keywords.get("protocol") not in (None, "grouped"):
        raise InputError("intervals are always made on grouped folds.", option="protocol")
    context = Context.open({**keywords, "protocol": "grouped"}, models)
    experiment = context.experiment(context.load(dataset))
    folds = experiment.folds if own is None else own_folds(experiment.tests, experiment.folds, own)
    nested = _nested(experiment, inner_repeats)
    plans = []
    for model in context.models(experiment.tests):
        plans.append((experiment.entry(model), {place: own.entry(model) for place, own in nested.items()}))
    experiment.execute([entry for outer, inner in plans for entry in (outer, *inner.values())])
    schema = SCHEMA | dict.fromkeys(WITHOUT if own else (), pl.Float64)
    return pl.DataFrame([_count(outer, inner, folds) for outer, inner in plans], schema=schema)


def _nested(experiment: Experiment, repeats: int | None) -> dict[tuple[int, int], Experiment]:
    """The training studies of each outer fold, where they are enough for an interval."""
    settings = replace(experiment.settings, splitting=replace(experiment.settings.splitting, repeats=repeats))
    nested = {}
    for place in experiment.folds.places():
        training = rows_of(experiment.tests, experiment.folds.split(*place)[0])
        if not why_too_few(training.groups):
            nested[place] = Experiment(experiment.catalogue, training, settings)
    return nested


def _count(outer: CrossValidation, inner: dict[tuple[int, int], CrossValidation], folds: Folds) -> dict[str, Any]:
    tests, predicted = outer.specimens, outer.result().predictions
    plain = np.full((2, *predicted.shape), np.nan)
    updated = np.full((3, *predicted.shape), np.nan)
    fault = "the training folds hold too few studies"
    for (repeat, fold), entry in inner.items():
        bounds, held_out = PredictionInterval.of(entry.result(), entry.specimens), outer.folds.split(repeat, fold)[1]
        fault = bounds.fault
        plain[:, repeat - 1, held_out] = bounds.factors(take(tests.columns, held_out))
        if folds.roles and not fault:
            errors = log_errors(tests.target, predicted[repeat - 1])
            found = np.exp(by_study(bounds.error_model(), tests, folds, held_out, errors))
            updated[:, repeat - 1, held_out] = found[:, held_out]
    low, high = plain
    if folds.roles:
        predicted, (low, high) = predicted * updated[0], updated[1:] / updated[0]
    row: dict[str, Any] = {"dataset": tests.name, "model": outer.model.name}
    counted: Array = np.isfinite(predicted) & np.isfinite(low)
    if not counted.any():
        return row | {"n": 0, "reason": fault}
    if folds.roles:
        row |= {name: np.median(factors[counted]) for name, factors in zip(WITHOUT, plain, strict=True)}
    # A prediction of zero or less has no interval, and counts as a miss.
    below = ((tests.target < predicted * low) & (predicted > 0))[counted].mean()
    above = ((tests.target > predicted * high) | (predicted <= 0))[counted].mean()
    shares = {"inside": 1 - below - above, "below": below, "above": above}
    return row | {"n": int(counted.sum()), **shares, "low": np.median(low[counted]), "high": np.median(high[counted])}
