"""The first-order reliability method (FORM) for R < D + L, with R lognormal, D normal and L Gumbel.

Every argument may be an array.
"""

import math
from typing import NamedTuple, Self, TypeAlias

import numpy as np
from scipy.special import log_ndtr

from frpbench.commands.reliability.criteria import DEAD_BIAS, DEAD_COV, LIVE_BIAS, LIVE_COV, Combination
from frpbench.core.arrays import Array

Numbers: TypeAlias = float | Array

INDICES = (-5.0, 30.0)  # the range in which an index is sought
USUAL_INDEX = 3.0  # where the search starts
MAX_STEPS = 500
TOLERANCE = 1e-6  # of the design point; the error of the answer goes with its square


class Loads(NamedTuple):
    dead_mean: Numbers
    dead_sd: Numbers
    live_mean: Numbers
    live_sd: Numbers

    @classmethod
    def factored_to_one(cls, combination: Combination, live_to_dead: Numbers) -> Self:
        """A member designed exactly to these loads has a mean resistance of bias/phi."""
        live_share = live_to_dead / (1 + live_to_dead)
        dead_share = 1 - live_share
        factored = combination.dead * dead_share + combination.live * live_share
        dead = DEAD_BIAS * dead_share / factored
        live = LIVE_BIAS * live_share / factored
        return cls(dead, DEAD_COV * dead, live, LIVE_COV * live)


def required_mean(beta: Numbers, cov: Numbers, loads: Loads) -> Array:
    """The mean resistance that reaches an index."""
    return _at_design_point(beta, cov, loads)[0]


def _at_design_point(beta: Numbers, cov: Numbers, loads: Loads) -> tuple[Array, Array]:
    """The required mean, and the slope of its logarithm with the index.

    In standard normal space, the design point is where ln((D + L)/R) is largest on the sphere of radius beta. There
    the point lies along that function's gradient, so each step turns it that way.
    """
    spread = np.sqrt(np.log1p(np.square(cov)))
    point = np.zeros((3, *np.broadcast(beta, cov, *loads).shape))
    for _ in range(MAX_STEPS):
        of_resistance, of_dead, of_live = point
        live, live_slope = _gumbel(of_live, loads.live_mean, loads.live_sd)
        load = loads.dead_mean + loads.dead_sd * of_dead + live
        gradient = np.array(np.broadcast_arrays(-spread, loads.dead_sd / load, live_slope / load))
        slope = np.linalg.norm(gradient, axis=0)
        turned = beta * gradient / slope
        if np.abs(turned - point).max() < TOLERANCE:
            median = load * np.exp(-spread * of_resistance)
            return np.asarray(median * np.exp(spread**2 / 2)), slope
        point = turned
    raise ArithmeticError("FORM found no design point.")


def index(mean: Numbers, cov: Numbers, loads: Loads) -> Array:
    """The reliability index of a resistance, by Newton's method; NaN where it lies outside INDICES."""
    beta: Numbers = USUAL_INDEX
    for _ in range(MAX_STEPS):
        required, slope = _at_design_point(beta, cov, loads)
        aim = beta + np.log(mean / required) / slope
        within = np.clip(aim, *INDICES)
        if np.abs(within - beta).max() < TOLERANCE:
            return np.where(within == aim, aim, np.nan)
        beta = within
    raise ArithmeticError("FORM found no index.")


def _gumbel(normal: Array, mean: Numbers, sd: Numbers) -> tuple[Array, Array]:
    """The value that is as likely to be exceeded as a standard normal one, and its slope."""
    scale = sd * math.sqrt(6) / math.pi
    mode = mean - np.euler_gamma * scale
    log_share = log_ndtr(normal)
    log_density = -(normal**2 + math.log(math.tau)) / 2
    return mode - scale * np.log(-log_share), scale * np.exp(log_density - log_share) / -log_share
