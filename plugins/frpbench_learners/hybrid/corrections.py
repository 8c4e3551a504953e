"""Corrections to the base equation, which learn only what different studies agree on.

Each is fitted to residuals of unit mean square, and leaves `unexplained`: the variance of a test from a new study.
"""

import numpy as np
import scipy

from frpbench import Array
from frpbench_learners.boosting import Boosting
from frpbench_learners.hybrid.rows import study_weights
from frpbench_learners.kernels import matern52, squared_distances
from frpbench_learners.replicates import merge_replicates


class ProcessCorrection:
    """A Gaussian process of six parts. Three are shared by all studies, and only they predict: a constant, a linear
    trend and a smooth surface. Three are not: a study's own bias, its own surface, and noise.

    The parts' variances follow MacKay's fixed point for the evidence, drawn towards EXPECTED. Each study's parts and
    each row's noise have a scale of their own, as under Student's t, so one bad laboratory or row bends nothing.
    """

    EXPECTED = np.array([0.05, 0.02, 0.05, 0.3, 0.3, 0.2])
    ROW_FREEDOM, STUDY_FREEDOM, ROUNDS = 4, 3, 5

    def __init__(self, x: Array, residuals: Array, studies: Array, trends: tuple[int, ...]) -> None:
        merged = merge_replicates(np.column_stack([x, studies]), residuals)
        self.x, study = merged.x[:, :-1], merged.x[:, -1].astype(int)
        replicates = 2 * merged.counts / (1 + merged.counts)  # copies of a test never count for more than two
        distances = squared_distances(self.x, self.x)
        shared = self._shared(self.x, distances)
        # A study's own parts are zero between studies, so only the pairs of rows from one study are held.
        pairs = first, second = np.nonzero(study[:, None] == study)
        own_surface = self._surface(distances[pairs], 0.5)
        variances, precision, study_scale = self.EXPECTED, replicates, np.ones(study.max() + 1)
        for _ in range(self.ROUNDS + 1):
            self.variances = variances
            own_parts = np.array([np.ones(len(first)), own_surface]) * study_scale[study[first]]
            own = variances[3:5] @ own_parts
            noise = variances[5] / precision
            covariance = np.tensordot(variances[:3], shared, 1)
            covariance[pairs] += own
            covariance.flat[:: len(study) + 1] += noise
            inverse = scipy.linalg.inv(covariance, assume_a="pos", overwrite_a=True, check_finite=False)
            self.weights = weights = inverse @ merged.y

            products, own_inverse = weights[first] * weights[second], inverse[pairs]
            explained = [*(shared @ weights @ weights), *(own_parts @ products), weights**2 @ (1 / precision)]
            freedom = [*np.tensordot(shared, inverse), *(own_parts @ own_inverse), inverse.diagonal() @ (1 / precision)]
            squared_errors = (weights * noise) ** 2 + noise - noise**2 * inverse.diagonal()
            precision = (
                replicates * (self.ROW_FREEDOM + 1) / (self.ROW_FREEDOM + squared_errors * replicates / variances[5])
            )
            study_scale = (study_scale * np.bincount(study[first], own * products) + self.STUDY_FREEDOM) / (
                np.bincount(study[first], own * own_inverse) + self.STUDY_FREEDOM
            )
            variances = (variances**2 * explained + self.EXPECTED) / (variances * freedom + 1)
        self.unexplained = float(self.variances[3:].sum())

    def _surface(self, distances: Array, length: float) -> Array:
        return matern52(distances / (length**2 * self.x.shape[1]))[0]

    def _shared(self, x: Array, distances: Array) -> Array:
        return np.array([np.ones_like(distances), x @ self.x.T / x.shape[1], self._surface(distances, 0.7)])

    def predict(self, x: Array) -> Array:
        return self.variances[:3] @ (self._shared(x, squared_distances(x, self.x)) @ self.weights)


class BoostedCorrection:
    """Shallow trees under a Huber loss, monotone in the features whose trend is sure.

    Their number is the one that best predicts other studies. A first pass then finds each study's own bias, and
    the second is fitted without it.
    """

    ROUNDS = (50, 100, 200)

    def __init__(self, x: Array, residuals: Array, studies: Array, trends: tuple[int, ...]) -> None:
        self.trends, weights = trends, study_weights(studies, 0.05)
        rounds = self._choose_rounds(x, residuals, studies, weights)
        bias = np.zeros(len(x))
        for _ in range(2):
            self.trees = self._grow(rounds, x, residuals - bias, weights)
            left = residuals - self.trees.predict(x)
            bias = (np.bincount(studies, left) / (np.bincount(studies) + 2))[studies]
        self.unexplained = float(left.var())

    def _grow(self, rounds: int, x: Array, residuals: Array, weights: Array) -> Boosting:
        trees = Boosting(
            rounds, max_depth=3, learning_rate=0.04, colsample_bytree=0.4, min_child_weight=10, reg_lambda=20
        )
        loss = {"objective": "reg:pseudohubererror", "huber_slope": 1.5, "base_score": 0}
        return trees.fit(x, residuals, weights, monotone_constraints=self.trends, **loss)

    def _choose_rounds(self, x: Array, residuals: Array, studies: Array, weights: Array) -> int:
        """The fewest trees are usually best, so the most are tried only if that is not so."""
        folds = np.unique(studies, return_inverse=True)[1] % 3
        for tried in (self.ROUNDS[:-1], self.ROUNDS):
            errors = np.zeros(len(tried))
            for out in (folds == fold for fold in range(folds.max() + 1) if folds.any()):
                booster = self._grow(tried[-1], x[~out], residuals[~out], weights[~out]).booster_
                predicted = [booster.inplace_predict(x[out], iteration_range=(0, rounds)) for rounds in tried]
                errors += np.abs(predicted - residuals[out]) @ weights[out]
            if errors.argmin() == 0:
                break
        return tried[errors.argmin()]

    def predict(self, x: Array) -> Array:
        return self.trees.predict(x)
