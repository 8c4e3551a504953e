"""Three ways from measured/predicted to a factor on the prediction: FORM, the closed form and EN 1990.

Each is taken with both fits of the ratios, and the lower result is the answer.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, stdtrit

from frpbench.commands.reliability.criteria import Criteria
from frpbench.commands.reliability.fits import Fit, lower_half, mirrored, moments, whole_sample
from frpbench.commands.reliability.form import Loads, Numbers, index, required_mean
from frpbench.core.arrays import Array
from frpbench.scoring.error_statistics import MIN_TESTS, TAIL, ErrorStatistics, why_too_few
from frpbench.scoring.ranking import DRAWS, interval

SENSITIVITY = 0.7  # the share of the index that the closed form lays on the resistance
EN_DESIGN_INDEX = 0.8 * 3.8
EN_TABLE_TESTS, EN_TABLE_TAIL = 30, 0.001  # as far as EN 1990 prints k_d,n, it rounds the tail to 0.1%
BATCH = 100


@dataclass(frozen=True)
class Factors:
    beta: float | None  # FORM, at the factor on trial; None beyond any index that means something
    phi_for_beta: float  # FORM, at the target
    phi_low: float | None  # its 95% interval; None where the studies are too few
    phi_high: float | None
    phi_closed_form: float
    characteristic_factor: float  # EN 1990, whatever the loads and the target
    design_factor: float
    below_design: int  # tests; the mean of the repeats, rounded up
    expected_below_design: float
    beta_whole_sample: float | None
    phi_whole_sample: float
    phi_closed_form_whole_sample: float
    characteristic_factor_whole_sample: float
    design_factor_whole_sample: float
    bias_lower_half: float
    cov_lower_half: float
    phi_lower_half: float


def why_no_factors(statistics: ErrorStatistics) -> str:
    if statistics.tests < MIN_TESTS:
        return f"it needs {MIN_TESTS} tests, and has {statistics.tests}"
    if not math.isfinite(statistics.cov):
        return "it predicts a strength of zero or less for some tests"
    if (statistics.ratios <= 0).any():
        return "some tests have a measured value of zero or less"
    return ""


def factors_of(statistics: ErrorStatistics, criteria: Criteria, seed: int = 0) -> Factors:
    """For statistics against which `why_no_factors` has nothing."""
    loads = Loads.factored_to_one(criteria.combination, criteria.live_to_dead)
    fits = whole, lower = fits_of(statistics)
    low = high = None
    if not why_too_few(statistics.studies):
        drawn = [bias / required_mean(criteria.target, cov, loads) for bias, cov in resampled(statistics, seed)]
        low, high = interval(np.min(drawn, axis=0))
    by_form = [float(fit.bias / required_mean(criteria.target, fit.cov, loads)) for fit in fits]
    closed = [closed_form(fit.bias, fit.cov, criteria.target) for fit in fits]
    characteristic = [en_1990(fit, statistics.tests, TAIL) for fit in fits]
    design = [en_1990(fit, statistics.tests, design_tail(statistics.tests)) for fit in fits]
    return Factors(
        beta=_unless_nan(lowest_index(fits, criteria.phi, loads)),
        phi_for_beta=min(by_form),
        phi_low=low,
        phi_high=high,
        phi_closed_form=min(closed),
        characteristic_factor=min(characteristic),
        design_factor=min(design),
        below_design=math.ceil((statistics.ratios < min(design)).sum(axis=1).mean()),
        expected_below_design=statistics.tests * design_tail(statistics.tests),
        beta_whole_sample=_unless_nan(lowest_index([whole], criteria.phi, loads)),
        phi_whole_sample=by_form[0],
        phi_closed_form_whole_sample=closed[0],
        characteristic_factor_whole_sample=characteristic[0],
        design_factor_whole_sample=design[0],
        bias_lower_half=lower.bias,
        cov_lower_half=lower.cov,
        phi_lower_half=by_form[1],
    )


def fits_of(statistics: ErrorStatistics) -> tuple[Fit, Fit]:
    return whole_sample(statistics.ratios), lower_half(statistics.ratios)


def lowest_index(fits: Sequence[Fit], phi: Numbers, loads: Loads) -> Array:
    """NaN where it is beyond any index that means something."""
    indices = []
    for fit in fits:
        found = index(fit.bias / phi, fit.cov, loads)
        beyond = np.where(fit.bias / phi > required_mean(0, fit.cov, loads), np.inf, -np.inf)
        indices.append(np.where(np.isnan(found), beyond, found))
    lowest = np.min(indices, axis=0)
    return np.where(np.isfinite(lowest), lowest, np.nan)


def _unless_nan(value: Array) -> float | None:
    return None if np.isnan(value) else float(value)


def closed_form(bias: float, cov: float, beta: float) -> float:
    return bias * math.exp(-SENSITIVITY * beta * cov)


def design_tail(tests: int) -> float:
    return EN_TABLE_TAIL if tests <= EN_TABLE_TESTS else float(ndtr(-EN_DESIGN_INDEX))


def fractile_factor(tests: int, tail: float) -> float:
    """k_n or k_d,n of EN 1990, Annex D, where the CoV is not known beforehand."""
    return float(stdtrit(tests - 1, 1 - tail)) * math.sqrt(1 + 1 / tests)


def en_1990(fit: Fit, tests: int, tail: float) -> float:
    """A fractile of the lognormal fit."""
    return math.exp(fit.log_mean - fractile_factor(tests, tail) * fit.log_sd)


def resampled(statistics: ErrorStatistics, seed: int) -> Array:
    """The bias and the CoV of both fits, in each draw of whole studies: fits x 2 x draws."""
    centred = statistics.ratios.T / statistics.bias - 1
    batches = []
    for counts in _draws(statistics.studies, seed):
        tests = counts.sum(axis=1, keepdims=True)
        sums, squares = counts @ centred, counts @ centred**2
        means = 1 + sums / tests
        variances = np.maximum(squares - sums**2 / tests, 0) / (tests - 1)
        whole = statistics.bias * means.mean(axis=1), np.mean(np.sqrt(variances) / means, axis=1)
        batches.append([whole, moments(*mirrored(statistics.ratios, counts))])
    return np.concatenate(batches, axis=2)


def _draws(studies: Array, seed: int) -> Iterator[Array]:
    """In batches: how often each test is drawn."""
    _, first_test, study_of_test = np.unique(studies, return_index=True, return_inverse=True)
    place_of_test = np.argsort(np.argsort(first_test))[study_of_test]  # so that the names of the studies change no draw
    generator = np.random.default_rng(seed % 2**32)
    chances = np.full(len(first_test), 1 / len(first_test))
    for _ in range(DRAWS // BATCH):
        yield generator.multinomial(len(first_test), chances, size=BATCH)[:, place_of_test]
