"""The base equation: a weighted mean of the problem's equations, on a log scale, fitted on the training rows."""

from dataclasses import dataclass

import numpy as np
import scipy

from frpbench import Array
from frpbench_learners.hybrid.rows import Rows, evidence_weights, study_weights

STUDY_CORRELATION = 0.3


@dataclass(frozen=True)
class Blend:
    weights: Array
    offsets: Array

    def predict(self, rows: Rows) -> Array:
        """Equations that do not cover a row give their weight to those that do."""
        covers = np.isfinite(rows.equations)
        if not covers.any(axis=1).all():
            raise ValueError("no equation of the problem gives a positive strength for some of these tests")
        weights = covers * (self.weights + 1e-12)
        return np.sum(weights * np.nan_to_num(rows.equations + self.offsets), axis=1) / weights.sum(axis=1)


def _errors(rows: Rows, measured: Array) -> tuple[Array, Array]:
    """Which equations cover every training row, and their errors."""
    usable = np.asarray(np.isfinite(rows.equations).all(axis=0))
    if not usable.any():
        raise ValueError("no equation of the problem gives a positive strength for every test")
    return usable, measured[:, None] - rows.equations[:, usable]


def _spread_over(usable: Array, values: Array) -> Array:
    spread = np.zeros(len(usable))
    spread[usable] = values
    return spread


def averaged(rows: Rows, measured: Array, studies: Array) -> Blend:
    """The equations as published, each weighted by how well it does alone."""
    usable, errors = _errors(rows, measured)
    weights = evidence_weights(study_weights(studies, STUDY_CORRELATION) @ np.abs(errors), studies)
    return Blend(_spread_over(usable, weights), np.zeros(len(usable)))


def stacked(rows: Rows, measured: Array, studies: Array) -> Blend:
    """The equations freed of their bias, with the weights that do best together. Outliers count for less."""
    usable, errors = _errors(rows, measured)
    by_study = row_weights = study_weights(studies, STUDY_CORRELATION)
    size, count = max(float(np.min(errors.std(axis=0))), 1e-9), errors.shape[1]
    for _ in range(4):
        shares = row_weights / row_weights.sum()
        offsets = shares @ errors
        # The row of ones makes the weights sum to one; the diagonal spreads them over equations that are alike.
        system = np.vstack([(errors - offsets) * np.sqrt(shares)[:, None], 0.07 * size * np.eye(count), np.ones(count)])
        weights = scipy.optimize.nnls(system, np.append(np.zeros(len(system) - 1), 1), maxiter=100 * count)[0]
        weights /= weights.sum()
        left = (errors - offsets) @ weights
        row_weights = by_study / (1 + (left / max(3 * np.median(np.abs(left)), 1e-9)) ** 2)
    return Blend(_spread_over(usable, weights), _spread_over(usable, offsets))
