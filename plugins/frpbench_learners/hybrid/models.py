"""The hybrid estimators. Each is a weighted mean, on a log scale, of some of four members."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from frpbench import Array, Arrays, Problem
from frpbench_learners.hybrid.blends import STUDY_CORRELATION, averaged, stacked
from frpbench_learners.hybrid.corrections import BoostedCorrection, ProcessCorrection
from frpbench_learners.hybrid.rows import Inputs, Rows, equations_of, evidence_weights, study_weights

BLENDS = {"averaged": averaged, "stacked": stacked}
CORRECTIONS: dict[str, Callable[..., Any]] = {"gpr": ProcessCorrection, "xgboost": BoostedCorrection}
LEAST_WEIGHT = 0.05


class Members:
    """Both blends, and the named corrections to their mean, fitted on one set of rows."""

    def __init__(self, rows: Rows, measured: Array, studies: Array, names: list[str]) -> None:
        self.names = names
        self.blends = {name: blend(rows, measured, studies) for name, blend in BLENDS.items()}
        base = np.mean([blend.predict(rows) for blend in self.blends.values()], axis=0)
        self.inputs = Inputs(rows, base)
        self.size = max(float(np.sqrt(np.mean((measured - base) ** 2))), 1e-9)
        given = (self.inputs.matrix(rows, base), (measured - base) / self.size, studies, self.inputs.trends)
        self.corrections = {name: CORRECTIONS[name](*given) for name in names if name in CORRECTIONS}

    def predict(self, rows: Rows) -> Array:
        """Rows x members."""
        predicted = {name: blend.predict(rows) for name, blend in self.blends.items()}
        base = np.mean(list(predicted.values()), axis=0)
        x = self.inputs.matrix(rows, base)
        for name, correction in self.corrections.items():
            # Under log-normal scatter, the least relative error lies one variance below the median.
            predicted[name] = base + self.size * correction.predict(x) - self.size**2 * correction.unexplained
        return np.column_stack([predicted[name] for name in self.names])


@dataclass
class HybridEnsemble:
    problem: Problem

    candidates: ClassVar[tuple[str, ...]] = (*BLENDS, *CORRECTIONS)

    def fit(self, columns: Arrays, y: Array, groups: Array, inner_folds: Array) -> Self:
        rows, studies = Rows.of(self.problem, columns), np.unique(groups, return_inverse=True)[1]
        measured = np.log(y / rows.scale)
        weights = self._weigh(rows, measured, studies, inner_folds)
        self.weights_ = {name: w for name, w in zip(self.candidates, weights, strict=True) if w >= LEAST_WEIGHT}
        self.members_ = Members(rows, measured, studies, list(self.weights_))
        return self

    def _weigh(self, rows: Rows, measured: Array, studies: Array, folds: Array) -> Array:
        """By each member's relative error on the inner folds."""
        if len(self.candidates) == 1 or folds.max() < 2:
            return np.full(len(self.candidates), 1 / len(self.candidates))
        predicted = np.empty((len(measured), len(self.candidates)))
        for held_out in (folds == fold for fold in np.unique(folds)):
            members = Members(rows.take(~held_out), measured[~held_out], studies[~held_out], list(self.candidates))
            predicted[held_out] = members.predict(rows.take(held_out))
        errors = np.abs(np.expm1(predicted - measured[:, None]))
        return evidence_weights(study_weights(studies, STUDY_CORRELATION) @ errors, studies)

    def predict(self, columns: Arrays) -> Array:
        rows = Rows.of(self.problem, columns)
        return rows.scale * np.exp(
            np.average(self.members_.predict(rows), axis=1, weights=list(self.weights_.values()))
        )

    def details(self) -> dict[str, dict[str, float]]:
        """The members' weights, and the equations that weigh most in the base equation."""
        shares = np.mean([blend.weights for blend in self.members_.blends.values()], axis=0)
        blended = zip(equations_of(self.problem), shares, strict=True)
        total = sum(self.weights_.values())
        return {
            "members": {name: round(weight / total, 2) for name, weight in self.weights_.items()},
            "prior": {equation.name: round(share, 2) for equation, share in blended if share >= LEAST_WEIGHT},
        }


class HybridProcess(HybridEnsemble):
    candidates = ("gpr",)


class HybridBoosting(HybridEnsemble):
    candidates = ("xgboost",)
