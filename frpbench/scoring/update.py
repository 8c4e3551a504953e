"""Learning from own tests: they are one more study, on which the error model is conditioned."""

from dataclasses import dataclass, replace
from functools import cached_property
from statistics import NormalDist
from typing import Self

import numpy as np

from frpbench.core.arrays import Array
from frpbench.scoring.error_model import ErrorModel, Expected, batches, one_thread
from frpbench.scoring.input_space import Points

IMPLAUSIBLE = 0.01  # the chance that a sound laboratory is so far off, on one side
PRIOR_TESTS = 4  # the dataset's scatter counts as that of so many own tests
ROUNDING = 1e-6  # so that rounding never lifts a twin above its test


@one_thread()
def implausible(model: ErrorModel, own: Expected, errors: Array) -> Array:
    """Which own tests are further from the model than a laboratory can plausibly be, alone or all together."""
    return _implausible(errors - own.mean, _among_own(model, own))


@one_thread()
def laboratory_bias(model: ErrorModel, own: Expected, errors: Array) -> tuple[float, float]:
    """The tests' mean log error beyond what is expected of such members, and its deviation among laboratories."""
    return _bias(errors - own.mean, _among_own(model, own))


@one_thread()
def updated(model: ErrorModel, own: Expected, errors: Array, members: Points, suspect: Array) -> Array:
    """3 x members: what to add to the logarithm of the prediction, for the update and for its interval's ends."""
    parts = [Conditioning(model, own, model.expect(members.take(rows))) for rows in batches(len(members.z))]
    return np.hstack([[part.middle(errors, suspect), *part.ends(errors, suspect)] for part in parts])


@dataclass(frozen=True, eq=False)
class Conditioning:
    """How some own tests bear on members of their kind, whatever the tests' log errors turn out to be.

    If any of the tests is `suspect`, they raise nothing.
    """

    model: ErrorModel
    own: Expected
    members: Expected

    def implausible(self, errors: Array) -> Array:
        return _implausible(errors - self.own.mean, self._among_own)

    def middle(self, errors: Array, suspect: Array) -> Array:
        """What to add to the logarithm of each prediction."""
        if not suspect.any():
            return self._middle(errors)
        believed, errors = self._believed(errors, suspect)
        return np.asarray(np.minimum(0, believed._middle(errors)))

    def ends(self, errors: Array, suspect: Array) -> Array:
        """The same for the ends of each interval, as 2 x members."""
        if not suspect.any():
            return self._ends(errors)
        believed, errors = self._believed(errors, suspect)
        return np.asarray(np.minimum(self.model.ends(self.members), believed._ends(errors)))

    def _believed(self, errors: Array, suspect: Array) -> tuple[Self, Array]:
        believed = ~suspect | (errors < self.own.mean)
        return replace(self, own=self.own.take(believed)), errors[believed]

    def _middle(self, errors: Array) -> Array:
        return np.asarray((errors - self.own.mean) @ self._weights + self._offset)

    def _ends(self, errors: Array) -> Array:
        model, members = self.model, self.members
        if not len(errors):
            return model.ends(members)
        surprise = errors - self.own.mean
        pull = np.linalg.solve(self._among_own, surprise)
        # Tests that scatter more than the dataset's widen the interval. A few that agree do not narrow it further.
        disagreement = max((PRIOR_TESTS + surprise @ pull) / (PRIOR_TESTS + len(errors)), 1)
        mean = members.mean + surprise @ self._weights
        low, high = mean + np.outer(model.fractiles, np.sqrt(self._variance * disagreement))

        # Each own test, carried over to the member, is a ceiling: its twin is never promised more than it reached.
        of_own = self._among_own.diagonal() - model.scatter(self.own)
        of_difference = of_own[:, None] + members.deviation**2 - model.scatter(members) - 2 * self._towards
        carried_over = members.mean + surprise[:, None] + model.fractiles[1] * np.sqrt(np.maximum(of_difference, 0))
        return np.array([np.minimum(low, carried_over.min(axis=0) - ROUNDING), high])

    @cached_property
    def _among_own(self) -> Array:
        return _among_own(self.model, self.own)

    @cached_property
    def _towards(self) -> Array:
        return self.model.covariance(self.own, self.members)

    @cached_property
    def _weights(self) -> Array:
        """Own tests x members."""
        return np.asarray(np.linalg.solve(self._among_own, self._towards))

    @cached_property
    def _variance(self) -> Array:
        return np.asarray(self.members.deviation**2 - (self._weights * self._towards).sum(axis=0))

    @cached_property
    def _offset(self) -> Array:
        """Less the variance, a log-normal's mean logarithm gives the least percentage error.

        The dataset's own bias is corrected only as far as the own tests bear on the member: unlike ones move it little.
        """
        relevance = self._weights.sum(axis=0).clip(0, 1)
        return np.asarray(relevance * (self.members.mean - self._variance))


def _implausible(surprise: Array, among_own: Array) -> Array:
    alone = np.abs(surprise) > _limit(len(surprise)) * np.sqrt(among_own.diagonal())
    if alone.all():
        return np.asarray(alone)
    bias, deviation = _bias(surprise[~alone], among_own[~alone][:, ~alone])
    return np.asarray(alone | (abs(bias) > _limit(1) * deviation))


def _bias(surprise: Array, among_own: Array) -> tuple[float, float]:
    return float(surprise.mean()), float(np.sqrt(among_own.mean()))


def _among_own(model: ErrorModel, own: Expected) -> Array:
    return np.asarray(model.covariance(own, own) + np.diag(model.scatter(own)))


def _limit(count: int) -> float:
    """In deviations. The more tests there are, the further out the furthest may be (Bonferroni)."""
    return NormalDist().inv_cdf(1 - IMPLAUSIBLE / max(count, 1))
