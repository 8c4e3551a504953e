"""The problem's best equation, by nested selection: it is chosen on the training tests alone."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from frpbench import Array, Arrays, Learner, Problem


@dataclass
class BestEquation:
    problem: Problem

    def fit(self, columns: Arrays, y: Array) -> Self:
        """An equation that leaves out a training test has no error, and comes last."""
        errors = [np.abs(equation.predict(columns) / y - 1).mean() for equation in self.problem.candidates]
        self.ranked_ = [self.problem.candidates[place] for place in np.argsort(errors, kind="stable")]
        return self

    def predict(self, columns: Arrays) -> Array:
        """A specimen outside the best equation's scope goes to the next."""
        predicted = self.ranked_[0].predict(columns)
        for equation in self.ranked_[1:]:
            if np.isnan(predicted).any():
                predicted = np.where(np.isnan(predicted), equation.predict(columns), predicted)
        return predicted

    def details(self) -> dict[str, str]:
        return {"equation": self.ranked_[0].name}


LEARNERS = [
    Learner(
        "best-equation",
        BestEquation,
        title="Best equation of each fold",
        family="selection",
        description="Whichever of the problem's equations has the least MAPE on the training tests.",
        sees="mechanics",
        cost=0.1,
    )
]
