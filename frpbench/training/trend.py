"""The power law under a tuned learner. Trees and kernels cannot reach a new study's sizes, and a power law can."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from frpbench.core.arrays import Array
from frpbench.training.encoding import Encoding

STUDY_CORRELATION = 0.3  # of the errors of two tests from one study
EXPONENT_PENALTY = 0.09  # on the square of each exponent
OTHER_PENALTY = 3.0  # on the square of the effect of one standard deviation, for an input that is not logged
OUTLIER = 1.5  # a row counts for less once its error is this many times the median one
REWEIGHTINGS = 2


@dataclass(frozen=True, eq=False)
class Trend:
    """ln(target) = intercept + coefficients . x, on a learner's matrix."""

    coefficients: Array
    intercept: float
    low: Array  # each column's range in the training rows
    high: Array
    is_logged: Array

    @classmethod
    def fit(cls, encoding: Encoding, x: Array, target: Array, studies: Array) -> Self:
        """Ridge regression, in which neither a large study nor an outlier sets the exponents."""
        is_logged = np.array([scale.floor is not None for scale in encoding.inputs])
        spreads = np.array([scale.spread for scale in encoding.inputs])
        penalties = np.where(is_logged, EXPONENT_PENALTY / spreads**2, OTHER_PENALTY * x.var(axis=0))
        terms, logs = np.column_stack([x, np.ones(len(x))]), np.log(target)
        study_of_row = np.unique(studies, return_inverse=True)[1]
        weights = np.ones(len(x))
        for _ in range(REWEIGHTINGS + 1):
            solution = _ridge_by_study(terms, logs, study_of_row, weights, np.append(penalties, 0))
            errors = np.maximum(np.abs(logs - terms @ solution), 1e-9)
            weights = np.minimum(1, OUTLIER * np.median(errors) / errors)
        return cls(solution[:-1], float(solution[-1]), x.min(axis=0), x.max(axis=0), is_logged)

    def held(self, x: Array) -> Array:
        """The matrix, held within the range of the training rows."""
        return np.clip(x, self.low, self.high)

    def predict(self, x: Array) -> Array:
        """Only powers go on beyond the training rows: any other term would grow exponentially."""
        return np.exp(np.where(self.is_logged, x, self.held(x)) @ self.coefficients + self.intercept)


def _ridge_by_study(terms: Array, y: Array, study_of_row: Array, weights: Array, penalties: Array) -> Array:
    """Generalised least squares for errors that share a bias within each study."""
    weighted = np.column_stack([terms, y]) * weights[:, None]
    study_sums = np.column_stack([np.bincount(study_of_row, column) for column in weighted.T])
    shared = STUDY_CORRELATION / (1 - STUDY_CORRELATION + STUDY_CORRELATION * np.bincount(study_of_row, weights))
    moments = terms.T @ weighted - (study_sums[:, :-1].T * shared) @ study_sums
    return np.linalg.solve(moments[:, :-1] + np.diag(penalties), moments[:, -1])
