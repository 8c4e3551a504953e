"""Gaussian process regression with a length scale for each input."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import scipy

from frpbench import Array, InnerFold, Learner
from frpbench_learners.kernels import KERNELS, squared_distances
from frpbench_learners.replicates import Merged, merge_replicates
from frpbench_learners.trial_rows import trial_rows

MAX_ROWS = 4000  # time grows as the cube of the rows, and memory as their square
LEAST_GAIN = 0.1  # in nats: so little evidence tells no two fits apart
LONGEST_STEP, FARTHEST = 2.0, 9.0  # for the logarithm of a parameter
MOST_STEPS, MOST_HALVINGS = 50, 5


class Evidence:
    """The log marginal likelihood, up to a constant. No array is larger than rows x rows.

    `theta` holds the logarithms of the length scales, the signal variance and the noise variance.
    """

    def __init__(self, theta: Array, rows: Merged, kernel: str) -> None:
        self.theta, self.rows = theta, rows
        self.signal, self.noise = np.exp(theta[-2:])
        self.z = rows.x / np.exp(theta[:-2])
        self.repeats = rows.counts.sum() - len(self.z)
        covariance, self.slope = KERNELS[kernel](squared_distances(self.z, self.z))
        covariance = self.signal * covariance
        covariance.flat[:: len(self.z) + 1] += self.noise / rows.counts
        self.factor, failed = scipy.linalg.lapack.dpotrf(covariance.T, lower=True, overwrite_a=True)
        self.value = -np.inf
        if not failed:
            self.weights = scipy.linalg.lapack.dpotrs(self.factor, rows.y, lower=True)[0]
            self.misfit = rows.y @ self.weights + rows.scatter / self.noise
            self.value = -0.5 * (self.misfit + self.repeats * np.log(self.noise)) - np.log(self.factor.diagonal()).sum()

    def derivatives(self) -> tuple[Array, Array]:
        """The gradient, and the average information, which stands for the curvature and costs little more."""
        z, rows, weights = self.z, self.rows, self.weights
        noises = self.noise / rows.counts
        # Each column is the covariance's derivative by one parameter, times the weights.
        sums = self.slope @ (weights[:, None] * np.column_stack([z, z**2]))
        firsts, seconds = np.hsplit(sums, 2)
        by_lengths = self.signal * (z**2 * (self.slope @ weights)[:, None] - 2 * z * firsts + seconds)
        effects = np.column_stack([by_lengths, rows.y - noises * weights, noises * weights])

        # The trace of the inverse times each derivative. The inverse fills one triangle, with zeros in the other.
        inverse = scipy.linalg.lapack.dpotri(self.factor, lower=True)[0].T
        information = 0.5 * effects.T @ scipy.linalg.blas.dsymm(1.0, inverse.T, effects, lower=True)
        of_noise = inverse.diagonal() @ noises
        inverse *= self.slope
        margins = inverse.sum(axis=0) + inverse.sum(axis=1)
        of_lengths = 2 * self.signal * (margins @ z**2 - 2 * np.sum(z * (inverse @ z), axis=0))
        gradient = 0.5 * (weights @ effects - [*of_lengths, len(z) - of_noise, of_noise])

        gradient[-1] += 0.5 * (rows.scatter / self.noise - self.repeats)
        information[-1, -1] += 0.5 * rows.scatter / self.noise
        return gradient, information


def most_probable(rows: Merged, kernel: str, centre: Array, spread: Array) -> Evidence:
    """The greatest evidence under independent normal priors, by Newton's steps on the average information."""

    def posterior(evidence: Evidence) -> float:
        return evidence.value - 0.5 * np.sum(((evidence.theta - centre) / spread) ** 2)

    # A common factor on both variances has its best value in closed form, which saves the first steps.
    start = centre.copy()
    start[-2:] += np.log(max(Evidence(centre, rows, kernel).misfit / rows.counts.sum(), 1))
    best = Evidence(start, rows, kernel)
    stretch = 1.0
    for _ in range(MOST_STEPS):
        gradient, information = best.derivatives()
        gradient -= (best.theta - centre) / spread**2
        step = np.linalg.solve(information + np.diag(spread**-2.0), gradient)
        expected = gradient @ step / 2
        step *= stretch
        step /= max(1, np.abs(step).max() / LONGEST_STEP)
        for halvings in range(MOST_HALVINGS):
            theta = np.clip(best.theta + step / 2**halvings, centre - FARTHEST, centre + FARTHEST)
            trial = Evidence(theta, rows, kernel)
            if (gain := posterior(trial) - posterior(best)) > 0:
                best = trial
                break
        if gain <= 0 or max(gain, expected) < LEAST_GAIN:
            break
        # The information can overstate the curvature, and then each step gains more than was expected of it.
        stretch = 2 * stretch if gain > 1.5 * stretch * expected and not halvings else max(stretch / 2, 1)
    return best


@dataclass
class GaussianProcess:
    kernel: str = "matern32"
    prior_spread: float = 1.0  # of each log length scale; large values give plain maximum likelihood

    def fit(self, x: Array, y: Array) -> Self:
        if self.kernel not in KERNELS:
            raise ValueError(f"kernel must be one of {', '.join(KERNELS)}")
        # Scaled here too, so that the priors mean the same under any scaling of the harness.
        self.mean_, self.size_, inputs = y.mean(), y.std() or 1.0, x.shape[1]
        self.units_ = np.where(x.std(axis=0) > 0, x.std(axis=0), 1.0)
        rows = merge_replicates(x / self.units_, (y - self.mean_) / self.size_)
        centre = np.log([*[4 * np.sqrt(inputs)] * inputs, 2.0, 0.05])
        spread = np.array([*[self.prior_spread] * inputs, 3.0, 3.0])
        best = most_probable(rows, self.kernel, centre, spread)
        self.lengths_ = self.units_ * np.exp(best.theta[:-2])
        self.signal_, self.noise_, self.z_, self.weights_ = best.signal, best.noise, best.z, best.weights
        return self

    def _covariance(self, z: Array) -> Array:
        return self.signal_ * KERNELS[self.kernel](squared_distances(z, self.z_))[0]

    def predict(self, x: Array) -> Array:
        return self.mean_ + self.size_ * self._covariance(x / self.lengths_) @ self.weights_

    def tune(self, fold: InnerFold, fixed: set[str]) -> tuple[Array, dict[str, Any]]:
        return self.fit(*trial_rows(fold)).predict(fold.x_valid), {}


LEARNERS = [
    Learner(
        "gpr",
        GaussianProcess,
        title="Gaussian process",
        family="gaussian-process",
        description="Gaussian process: Matern 3/2 kernel, a length scale for each input, fitted by its evidence.",
        max_rows=MAX_ROWS,
        cost=2,
    ),
    Learner(
        "gpr-tuned",
        GaussianProcess,
        title="Gaussian process, tuned",
        family="gaussian-process",
        space=lambda trial: {"kernel": trial.suggest_categorical("kernel", list(KERNELS))},
        exhaustive=True,
        params={"ensemble": 2},
        description="Gaussian process, with each of five kernels tried once.",
        max_rows=MAX_ROWS,
        cost=10,
    ),
]
