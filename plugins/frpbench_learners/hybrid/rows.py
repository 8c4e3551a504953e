"""Tests as a hybrid sees them. Strengths are logarithms of the target over its natural scale."""

from dataclasses import dataclass
from typing import Self

import numpy as np

import frpbench
from frpbench import Array, Arrays, Equation, Problem


def equations_of(problem: Problem) -> list[Equation]:
    """The base equations, and then the problem's other published equations."""
    named = {base.name for base in problem.priors}
    others = [equation for equation in problem.candidates if equation.blended and equation.name not in named]
    return [*problem.priors, *others]


@dataclass(frozen=True)
class Rows:
    scale: Array
    equations: Array  # rows x equations; NaN where one gives no positive prediction
    inputs: dict[str, Array]  # the dimensionless features, then the measured inputs
    trends: dict[str, int]

    @classmethod
    def of(cls, problem: Problem, columns: Arrays) -> Self:
        count = len(next(iter(columns.values())))
        scale = frpbench.call(problem.scale, columns) if problem.scale else np.ones(count)
        predicted = np.column_stack([equation.predict(columns) for equation in equations_of(problem)])
        equations = np.log(np.where(predicted > 0, predicted, np.nan) / scale[:, None])
        features = {f"feature: {f.name}": frpbench.call(f.formula, columns).astype(float) for f in problem.features}
        inputs = {name: np.where(np.isfinite(values), values, np.nan) for name, values in features.items()}
        inputs |= {name: columns[name] for name in problem.learner_inputs}
        return cls(scale, equations, inputs, {f"feature: {f.name}": f.trend for f in problem.features})

    def take(self, rows: Array) -> Self:
        inputs = {name: values[rows] for name, values in self.inputs.items()}
        return type(self)(self.scale[rows], self.equations[rows], inputs, self.trends)


def study_weights(studies: Array, correlation: float) -> Array:
    """Row weights with a mean of 1. A study's tests are correlated, so a large one counts for less than its size."""
    weights = 1 / (1 + (np.bincount(studies)[studies] - 1) * correlation)
    return weights / weights.mean()


def evidence_weights(losses: Array, studies: Array) -> Array:
    """Weights that favour a low loss the more strongly, the more studies bear it out."""
    relative = np.maximum(losses, 1e-12) / max(losses.min(), 1e-12)
    weights = relative ** (-len(np.unique(studies)) / 3)
    return weights / weights.sum()


class Inputs:
    """Standardised inputs, and the base equation, held within the training range: no correction extrapolates."""

    def __init__(self, rows: Rows, base: Array) -> None:
        columns = {**rows.inputs, "prior": np.exp(base)}
        self.encoding = frpbench.Encoding.fit(columns, np.ones(len(base)))
        matrix = self.encoding.matrix(columns)
        self.low, self.high = matrix.min(axis=0), matrix.max(axis=0)
        self.trends = tuple(rows.trends.get(scale.name, 0) for scale in self.encoding.inputs) or (0,)

    def matrix(self, rows: Rows, base: Array) -> Array:
        return np.clip(self.encoding.matrix({**rows.inputs, "prior": np.exp(base)}), self.low, self.high)
