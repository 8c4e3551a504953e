"""Ranking predictions that were made elsewhere beside the installed models."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from frpbench.commands.context import Context, Models
from frpbench.commands.run.run import Run, run_experiments
from frpbench.core.arrays import Array
from frpbench.core.keywords import ScoreKeywords
from frpbench.core.model import Model
from frpbench.core.settings import Settings
from frpbench.core.signatures import with_keywords
from frpbench.data.protocol import Folds
from frpbench.engine.experiment import Experiment
from frpbench.engine.selection import check_selection
from frpbench.errors import InputError, Note, warning
from frpbench.reading.loading import Source
from frpbench.reading.predictions import as_table, read_predictions
from frpbench.registry.catalogue import check_spelling, matches
from frpbench.scoring.result import ModelInfo, Result

MAX_STEM = 50
DESCRIPTION = "Predictions made elsewhere. Nothing shows that the folds were respected."


@with_keywords
def score(
    dataset: Source,
    predictions: Any,
    *,
    name: str | None = None,
    models: Models | None = None,
    predictions_sheet: str | None = None,
    **keywords: Unpack[ScoreKeywords],
) -> Run:
    """Rank a file, frame or array of predictions, made on the folds of `export`, as a self-reported model.

    By default every model is scored on as many repeats as the predictions cover.
    """
    context = Context.open(keywords, models)
    settings, catalogue, wanted = context.settings, context.catalogue, context.wanted
    tests = context.load(dataset)
    check_selection(catalogue, [tests.problem.name], wanted, settings.params)
    name = _model_name(name, predictions, catalogue.models_of(tests.problem.name))
    values, experiment, notes = checked_predictions(
        Experiment(catalogue, tests, settings), predictions, predictions_sheet
    )
    settings.notify(*notes)
    return run_experiments([experiment], wanted, [_result(name, values, experiment)])


def checked_predictions(asked: Experiment, predictions: Any, sheet: str | None) -> tuple[Array, Experiment, list[Note]]:
    """The values, repeats x tests; the experiment on as many repeats as they cover; and notes on how they were read."""
    tests, settings = asked.tests, asked.settings
    settings.splitting.refuse_own_tests()
    theirs = read_predictions(as_table(predictions, tests), tests, sheet, settings.reading.decimal)
    experiment = replace(asked, settings=_with_repeats(settings, len(theirs.values)))
    notes = _repeat_notes(len(theirs.values), experiment.folds)
    theirs.check_folds(experiment.folds)
    return theirs.values, experiment, [*theirs.notes, *notes]


def _with_repeats(settings: Settings, covered: int) -> Settings:
    splitting = settings.splitting
    if splitting.repeats is not None or splitting.resolve_protocol(has_studies=True).name == "holdout":
        return settings
    return replace(settings, splitting=replace(splitting, repeats=covered))


def _repeat_notes(covered: int, folds: Folds) -> list[Note]:
    scored = len(folds.assignment)
    if covered == scored:
        return []
    if covered > 1:
        raise InputError(f"The predictions cover {covered} repeats, but the protocol is {folds.describe()}.")
    text = f"The one column of predictions stands for all {scored} repeats, which is right only if nothing was fitted."
    return [warning(text)]


def _result(name: str, values: Array, experiment: Experiment) -> Result:
    tests, folds = experiment.tests, experiment.folds
    return Result(
        tests.name,
        ModelInfo(name, "self-reported", "self-reported", description=DESCRIPTION, origin="given by the user"),
        folds,
        tests.ids,
        np.broadcast_to(values, folds.assignment.shape).copy(),
        provenance={"data": tests.digest, "folds": folds.digest, "source": "", "versions": {}},
    )


def _model_name(name: str | None, predictions: Any, installed: Sequence[Model]) -> str:
    if name is None:
        name = _name_of_file(Path(predictions).stem) if isinstance(predictions, str | Path) else "my-model"
        if any(matches(model, name) for model in installed):
            name = f"my-{name}"
    check_spelling(name)
    if any(matches(model, name) for model in installed):
        raise InputError(f"{name} is the name of an installed model. Choose another.", option="name")
    return name


def _name_of_file(stem: str) -> str:
    """What a name cannot spell is kept as a digest, so that two files are never one model."""
    name = "-".join(re.findall("[a-z0-9]+", stem.lower()[:MAX_STEM])) or "my-model"
    if stem.isascii() and len(stem) <= MAX_STEM:
        return name
    return f"{name}-{hashlib.sha256(stem.encode()).hexdigest()[:6]}"
