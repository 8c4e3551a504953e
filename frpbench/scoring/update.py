"""Learning from own tests: they are one more study, on which the error model is conditioned."""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from frpbench.core.arrays import Array
from frpbench.scoring.error_model import ErrorModel, batches, one_thread
from frpbench.scoring.input_space import Points

IMPLAUSIBLE = 0.01  # the chance that a sound laboratory is so far off, on one side
PRIOR_TESTS = 4  # the dataset's scatter counts as that of so many own tests
ROUNDING = 1e-6  # so that rounding never lifts a twin above its test


class Updated(NamedTuple):
    """For each member, what to add to the logarithm of the model's prediction."""

    middle: Array
    low: Array
    high: Array


@one_thread()
def implausible(model: ErrorModel, own: Points, errors: Array) -> Array:
    """Which own tests are further from the model than a laboratory can plausibly be, alone or all together."""
    surprise = errors - model.mean(own)
    alone = np.abs(surprise) > _limit(len(errors)) * np.sqrt(np.diag(_among_own(model, own)))
    if alone.all():
        return np.asarray(alone)
    bias, deviation = laboratory_bias(model, own.take(~alone), errors[~alone])
    return np.asarray(alone | (abs(bias) > _limit(1) * deviation))


@one_thread()
def laboratory_bias(model: ErrorModel, own: Points, errors: Array) -> tuple[float, float]:
    """The tests' mean log error beyond what is expected of such members, and its deviation among laboratories."""
    return float((errors - model.mean(own)).mean()), float(np.sqrt(_among_own(model, own).mean()))


@one_thread()
def updated(model: ErrorModel, own: Points, errors: Array, members: Points, suspect: Array) -> Updated:
    """Own tests of the members' kind, with their log errors. If any is `suspect`, they raise nothing."""
    before = Updated(np.zeros(len(members.z)), *model.interval(members))
    believed = ~suspect | (errors < model.mean(own))
    if not believed.any():
        return before
    own, errors = own.take(believed), errors[believed]
    parts = [_conditioned(model, own, errors, members.take(rows)) for rows in batches(len(members.z))]
    after = np.hstack(parts)
    return Updated(*(np.minimum(before, after) if suspect.any() else after))


def _conditioned(model: ErrorModel, own: Points, errors: Array, members: Points) -> Updated:
    surprise = errors - model.mean(own)
    among_own, towards = _among_own(model, own), model.covariance(own, members)
    weights = np.linalg.solve(among_own, towards)
    pull = np.linalg.solve(among_own, surprise)
    shift = surprise @ weights
    mean_before, variance_before = model.mean(members), model.deviation(members) ** 2
    variance = variance_before - (weights * towards).sum(axis=0)
    # Tests that scatter more than the dataset's widen the interval. A few that agree do not narrow it further.
    disagreement = max((PRIOR_TESTS + surprise @ pull) / (PRIOR_TESTS + len(errors)), 1)
    low, high = mean_before + shift + np.outer(model.fractiles, np.sqrt(variance * disagreement))

    # Each own test, carried over to the member, is a ceiling: its twin is never promised more than it reached.
    scatter = model.scatter(own)
    of_difference = (np.diag(among_own) - scatter)[:, None] + variance_before - model.scatter(members) - 2 * towards
    carried_over = mean_before + surprise[:, None] + model.fractiles[1] * np.sqrt(np.maximum(of_difference, 0))
    low = np.minimum(low, carried_over.min(axis=0) - ROUNDING)

    # Less the variance, a log-normal's mean logarithm gives the least percentage error. The dataset's own bias is
    # corrected only as far as the own tests bear on the member, so that unlike ones move little.
    relevance = np.clip(weights.sum(axis=0), 0, 1)
    return Updated(shift + relevance * (mean_before - variance), low, high)


def _among_own(model: ErrorModel, own: Points) -> Array:
    return np.asarray(model.covariance(own, own) + np.diag(model.scatter(own)))


def _limit(count: int) -> float:
    """In deviations. The more tests there are, the further out the furthest may be (Bonferroni)."""
    return NormalDist().inv_cdf(1 - IMPLAUSIBLE / max(count, 1))
