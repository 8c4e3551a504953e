"""Three ways from measured/predicted to a factor on the prediction: FORM, the closed form and EN 1990.

Each is taken with both fits of the ratios, and the lower result is the answer.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.special import ndtr, stdtrit

from frpbench.commands.reliability.criteria import Combination, Criteria
from frpbench.commands.reliability.fits import MAX_LOG_SD, Fit, lower_half, mirrored, moments, whole_sample
from frpbench.commands.reliability.form import Loads, Numbers, index, required_mean
from frpbench.core.arrays import Array
from frpbench.scoring.error_model import one_thread
from frpbench.scoring.error_statistics import MIN_TESTS, TAIL, ErrorStatistics, why_too_few
from frpbench.scoring.ranking import DRAWS, interval

SENSITIVITY = 0.7  # the share of the index that the closed form lays on the resistance
EN_DESIGN_INDEX = 0.8 * 3.8
EN_TABLE_TESTS, EN_TABLE_TAIL = 30, 0.001  # as far as EN 1990 prints k_d,n, it rounds the tail to 0.1%
LOG_SDS = MAX_LOG_SD * np.linspace(0, 1, 8001) ** 2  # closest where the required mean bends most
BATCH = 2**20  # draws times studies at a time, which bounds the memory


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


def factors_of(statistics: ErrorStatistics, criteria: Criteria, seed: int | None = 0) -> Factors:
    """For statistics against which `why_no_factors` has nothing. With no `seed` there is no interval."""
    loads = Loads.factored_to_one(criteria.combination, criteria.live_to_dead)
    fits = _, lower = fits_of(statistics)
    low = high = None
    if seed is not None and not why_too_few(statistics.studies):
        biases, covs = resampled(statistics, seed).swapaxes(0, 1)
        low, high = interval((biases / _about_required_mean(criteria, covs)).min(axis=0))
    biases, covs = np.array([(fit.bias, fit.cov) for fit in fits]).T
    by_form = (biases / required_mean(criteria.target, covs, loads)).tolist()
    indices = _index_or_infinity(biases / criteria.phi, covs, loads)
    closed = [closed_form(fit.bias, fit.cov, criteria.target) for fit in fits]
    characteristic = [en_1990(fit, statistics.tests, TAIL) for fit in fits]
    design = [en_1990(fit, statistics.tests, design_tail(statistics.tests)) for fit in fits]
    return Factors(
        beta=_if_finite(indices.min()),
        phi_for_beta=min(by_form),
        phi_low=low,
        phi_high=high,
        phi_closed_form=min(closed),
        characteristic_factor=min(characteristic),
        design_factor=min(design),
        below_design=math.ceil((statistics.ratios < min(design)).sum(axis=1).mean()),
        expected_below_design=statistics.tests * design_tail(statistics.tests),
        beta_whole_sample=_if_finite(indices[0]),
        phi_whole_sample=by_form[0],
        phi_closed_form_whole_sample=closed[0],
        characteristic_factor_whole_sample=characteristic[0],
        design_factor_whole_sample=design[0],
        bias_lower_half=lower.bias,
        cov_lower_half=lower.cov,
        phi_lower_half=by_form[1],
    )


def _about_required_mean(criteria: Criteria, covs: Array) -> Array:
    """Read from a table, to six digits: that is far within the noise of the draws, and ten times as quick."""
    table = _log_required_means(criteria.target, criteria.combination, criteria.live_to_dead)
    return np.exp(np.interp(np.sqrt(np.log1p(covs**2)), LOG_SDS, table))


@lru_cache(maxsize=8)
def _log_required_means(beta: float, combination: Combination, live_to_dead: float) -> Array:
    loads = Loads.factored_to_one(combination, live_to_dead)
    return np.log(required_mean(beta, moments(0, LOG_SDS)[1], loads))


def fits_of(statistics: ErrorStatistics) -> tuple[Fit, Fit]:
    return whole_sample(statistics.ratios), lower_half(statistics.ratios)


def lowest_index(fits: Sequence[Fit], phi: Numbers, loads: Loads) -> Array:
    """NaN where it is beyond any index that means something."""
    lowest = np.min([_index_or_infinity(fit.bias / phi, fit.cov, loads) for fit in fits], axis=0)
    return np.where(np.isfinite(lowest), lowest, np.nan)


def _index_or_infinity(mean: Numbers, cov: Numbers, loads: Loads) -> Array:
    found = index(mean, cov, loads)
    if not np.isnan(found).any():
        return found
    beyond = np.where(mean > required_mean(0, cov, loads), np.inf, -np.inf)
    return np.where(np.isnan(found), beyond, found)


def _if_finite(value: float) -> float | None:
    return float(value) if np.isfinite(value) else None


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


@one_thread()
def resampled(statistics: ErrorStatistics, seed: int) -> Array:
    """The bias and the CoV of both fits, in each draw of whole studies: fits x 2 x draws."""
    _, first_test, study_of_test = np.unique(statistics.studies, return_index=True, return_inverse=True)
    studies = np.argsort(np.argsort(first_test))[study_of_test]  # so that the names of the studies change no draw
    centred = statistics.ratios / statistics.bias - 1
    by_study = [np.array([np.bincount(studies, repeat**power) for repeat in centred]) for power in (0, 1, 2)]
    draws = _draws(len(first_test), seed)
    batches = []
    for batch in np.array_split(draws, math.ceil(draws.size / BATCH)):
        counts = batch.astype(float)
        tests, sums, squares = (table @ counts.T for table in by_study)
        means = 1 + sums / tests
        variances = np.maximum(squares - sums**2 / tests, 0) / (tests - 1)
        whole = statistics.bias * means.mean(axis=0), np.mean(np.sqrt(variances) / means, axis=0)
        batches.append([whole, moments(*mirrored(statistics.ratios, studies, counts))])
    return np.concatenate(batches, axis=2)


@lru_cache(maxsize=32)
def _draws(studies: int, seed: int) -> Array:
    """Draws x studies: how often each is drawn. Most models of a dataset have as many studies, and so share them."""
    generator = np.random.default_rng(seed % 2**32)
    draws = np.empty((DRAWS, studies), dtype=np.int16)
    for batch in np.array_split(draws, math.ceil(draws.size / BATCH)):
        batch[:] = generator.multinomial(studies, np.full(studies, 1 / studies), size=len(batch))
    return draws
