"""Which inputs matter: by shuffling them in held-out tests, and by Garson's reading of a network's weights."""

from functools import reduce

import numpy as np
import polars as pl

from frpbench.commands.explain.probing import ProbeJobs, changed, inputs_of, possible
from frpbench.commands.predict.applicability import predictable
from frpbench.commands.predict.changed_inputs import measured, rows_of, unmeasured
from frpbench.core.model import Model
from frpbench.data.specimens import Specimens
from frpbench.engine.experiment import Experiment
from frpbench.training.fit import Fitted

SHUFFLES = 3  # in each repeat
SCHEMA = {"input": pl.String, "mape_increase": pl.Float64, "sd": pl.Float64, "mape": pl.Float64, "n": pl.Int64}


def permutation_importance(model: Model, experiment: Experiment) -> pl.DataFrame:
    """The rise in held-out MAPE, in points, when each test takes one input from another test.

    The other test is drawn from the whole dataset: a fold's few studies may all share one value. A shuffled row that
    is impossible, or out of the model's scope, is left out of both scores; `n` is the mean number of rows kept.
    """
    tests, folds = experiment.tests, experiment.folds
    names, count = inputs_of(model, tests), len(tests)
    held_out, generator = folds.held_out, np.random.default_rng(abs(experiment.protocol.seed))
    copies = rows_of(tests, np.tile(np.arange(count), SHUFFLES))
    probes = []
    for repeat in range(1, len(folds.assignment) + 1):
        versions = [tests, *(changed(copies, {name: _shuffled(tests, name, generator)}) for name in names)]
        asked = {name: np.concatenate([version.columns[name] for version in versions]) for name in tests.columns}
        allowed = [possible(model, version, tests) & predictable(model, version, tests) for version in versions]
        usable = np.concatenate(allowed).reshape(-1, count)
        rows = {
            place: np.flatnonzero(usable & held_out & folds.split(*place)[1])
            for place in folds.places()
            if place[0] == repeat
        }
        probes.append(ProbeJobs.of(experiment, model, asked, rows))
    experiment.execute(probes)

    errors = np.full((len(probes), 1 + len(names) * SHUFFLES, count), np.nan)
    for own, entry in zip(errors, probes, strict=True):
        for place, positions in entry.rows.items():
            own.flat[positions] = 100 * np.abs(entry.answer(place) / tests.target[positions % count] - 1)
    rises = (errors[:, 1:] - errors[:, :1]).reshape(len(probes), len(names), SHUFFLES, count)
    table = []
    for index, name in enumerate(names):
        shuffles = [rise[~np.isnan(rise)] for rise in rises[:, index].reshape(-1, count)]
        if means := [rise.mean() for rise in shuffles if len(rise)]:
            counted = round(np.mean([len(rise) for rise in shuffles]))
            spread = np.std(means, ddof=1) if len(means) > 1 else None
            table.append((name, np.mean(means), spread, np.nanmean(errors[:, 0]), counted))
    return pl.DataFrame(table, schema=SCHEMA, orient="row").sort("mape_increase", descending=True, maintain_order=True)


def _shuffled(tests: Specimens, name: str, generator: np.random.Generator) -> pl.Series:
    """Several shuffles of a column, end to end. A test that lacks it goes on lacking it."""
    donors, giving = np.tile(np.arange(len(tests)), (SHUFFLES, 1)), ~unmeasured(tests, name)
    donors[:, giving] = generator.permuted(donors[:, giving], axis=1)
    return measured(tests, name)[donors.ravel()]


def garson(fitted: Fitted) -> pl.DataFrame:
    """Each input's share, in per cent, of the absolute weights on the paths to the output.

    Each hidden unit divides its weight to the output among its inputs, in proportion to their absolute weights.
    """
    assert fitted.view and fitted.view.encoding
    magnitudes = [np.abs(matrix) for matrix, _ in fitted.estimator.layers()]
    shares = reduce(np.matmul, [m / np.maximum(m.sum(axis=0), np.finfo(float).tiny) for m in magnitudes]).ravel()
    names = [scale.name for scale in fitted.view.encoding.inputs]
    table = pl.DataFrame({"input": names, "share": 100 * shares / shares.sum()})
    return table.group_by("input", maintain_order=True).sum().sort("share", descending=True, maintain_order=True)
