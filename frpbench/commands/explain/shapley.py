"""SHAP values, in the target's units and by measured input."""

from types import ModuleType

import numpy as np
import polars as pl

from frpbench.commands.explain.probing import changed, inputs_of, possible, probe
from frpbench.commands.predict.applicability import predictable
from frpbench.commands.predict.changed_inputs import measured, rows_of
from frpbench.core.arrays import Array
from frpbench.data.specimens import Specimens
from frpbench.errors import InputError
from frpbench.training.fit import Fitted

EXPLAINED = 60
BACKGROUND = 20
COALITIONS = 254  # all that there are of eight inputs, so up to there the values are exact


def import_shap() -> ModuleType:
    try:
        import shap
    except ImportError:
        raise InputError('needs the shap library. In the clone, run: pip install ".[shap]"', option="shap") from None
    return shap


def shap_values(fitted: Fitted, tests: Specimens, seed: int) -> pl.DataFrame:
    """For a sample of tests, what each input adds to `base`, the mean prediction, to make `prediction`."""
    model, names = fitted.model, inputs_of(fitted.model, tests)
    covered = np.flatnonzero(predictable(model, tests, tests))
    generator = np.random.default_rng(abs(seed))
    explained, background = (np.sort(generator.permutation(covered)[:size]) for size in (EXPLAINED, BACKGROUND))
    values = {name: measured(tests, name) for name in names}

    own = probe(fitted, tests, tests, np.isin(np.arange(len(tests)), explained))

    def worth(coalitions: Array) -> Array:
        """The mean prediction when some inputs are a test's and the rest (-1) come from the background.

        Cells are positions of tests, which serves categories and empty cells too. Mixtures that are impossible, or out
        of the model's scope, are left out; if all are, the inputs that are known settle the prediction.
        """
        known = coalitions.astype(int)[:, None, :]
        donors = np.where(known < 0, background[:, None], known).reshape(-1, len(names))
        mixed = changed(rows_of(tests, donors[:, 0]), {n: values[n][donors[:, i]] for i, n in enumerate(names)})
        predicted = probe(fitted, mixed, tests, possible(model, mixed, tests)).reshape(len(coalitions), -1)
        counts = np.isfinite(predicted).sum(axis=1)
        return np.where(counts, np.nansum(predicted, axis=1) / np.maximum(counts, 1), own[known.max(axis=2)[:, 0]])

    explainer = import_shap().KernelExplainer(worth, np.full((1, len(names)), -1.0))
    np.random.seed(generator.integers(2**32))  # shap draws coalitions from the global generator
    positions = np.repeat(explained[:, None], len(names), axis=1).astype(float)
    found = explainer.shap_values(positions, nsamples=COALITIONS, l1_reg=False, silent=True)
    return pl.concat(
        pl.DataFrame(
            {
                "specimen": tests.ids[explained],
                "input": name,
                "value": values[name][explained].cast(pl.String),
                "shap": found[:, index],
                "base": float(explainer.expected_value),
                "prediction": own[explained],
            }
        )
        for index, name in enumerate(names)
    ).sort("specimen", maintain_order=True)
