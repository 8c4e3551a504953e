"""The three methods, against published results and against other ways of computing them."""

import numpy as np
import pytest
from scipy import integrate, optimize, stats

from frpbench.commands.reliability.criteria import COMBINATIONS, Criteria
from frpbench.commands.reliability.factors import closed_form, design_tail, factors_of, fractile_factor, resampled
from frpbench.commands.reliability.fits import lower_half, mirrored
from frpbench.commands.reliability.form import INDICES, Loads, index, required_mean
from frpbench.scoring.error_statistics import ErrorStatistics


def distributions(mean, cov, loads):
    spread = np.sqrt(np.log(1 + cov**2))
    scale = loads.live_sd / stats.gumbel_r.std()
    return (
        stats.lognorm(spread, scale=mean / stats.lognorm.mean(spread)),
        stats.norm(loads.dead_mean, loads.dead_sd),
        stats.gumbel_r(loads.live_mean - scale * stats.gumbel_r.mean(), scale),
    )


def integrated_index(mean, cov, loads):
    resistance, dead, live = distributions(mean, cov, loads)
    deads = np.linspace(dead.ppf(1e-13), dead.isf(1e-13), 201)[:, None]
    lives = np.linspace(live.ppf(1e-13), live.isf(1e-13), 601)
    density = resistance.cdf(deads + lives) * dead.pdf(deads) * live.pdf(lives)
    return stats.norm.isf(integrate.simpson(integrate.simpson(density, x=lives), x=deads[:, 0]))


def account_of(ratios, studies):
    return ErrorStatistics(np.atleast_2d(ratios), np.asarray(studies), np.ones(len(studies), dtype=bool))


@pytest.mark.parametrize(("beta", "phi"), [(3.0, 0.87745), (3.7, 0.83960)])
def test_the_closed_form_gives_the_factors_of_the_cirsoc_commentary(beta, phi):
    assert closed_form(1.06, 0.09, beta) == pytest.approx(phi, abs=5e-6)


@pytest.mark.parametrize(
    ("live_cov", "means"),
    [(0.2, [11.256, 12.747, 14.462]), (0.3, [13.367, 15.468, 17.890]), (0.4, [15.581, 18.295, 21.428])],
)
def test_form_gives_the_calibration_example_of_pystra(live_cov, means):
    loads, betas = Loads(2, 0.2, 3, 3 * live_cov), np.array([3.8, 4.3, 4.8])
    assert required_mean(betas, 0.15, loads) == pytest.approx(means, abs=1e-3)
    assert index(np.array(means), 0.15, loads) == pytest.approx(betas, abs=1e-3)


@pytest.mark.parametrize("seed", range(8))
def test_form_agrees_with_direct_minimisation_and_is_near_to_integration(seed):
    mean, cov, live_mean = np.random.default_rng(seed).uniform([2.8, 0.05, 0.1], [5, 0.5, 1.5])
    loads = Loads(1.05, 0.105, live_mean, 0.25 * live_mean)
    resistance, dead, live = distributions(mean, cov, loads)

    def margin(point):
        below, above = stats.norm.cdf(point), stats.norm.sf(point)  # each tail from its own side keeps its digits
        return resistance.ppf(below[0]) - dead.isf(above[1]) - live.isf(above[2])

    nearest = optimize.minimize(
        lambda point: point @ point, [-1, 0.5, 0.5], constraints={"type": "eq", "fun": margin}, tol=1e-10
    )
    beta = index(mean, cov, loads)
    assert abs(beta) == pytest.approx(np.sqrt(nearest.fun), abs=1e-4)
    assert beta == pytest.approx(integrated_index(mean, cov, loads), abs=0.09)


def test_the_integration_itself_gives_the_known_exact_index():
    assert integrated_index(11.256, 0.15, Loads(2, 0.2, 3, 0.6)) == pytest.approx(3.785, abs=1e-3)


def test_with_no_scatter_of_resistance_and_no_live_load_the_index_is_that_of_the_dead_load():
    loads = Loads.factored_to_one(COMBINATIONS["aci"], 0)
    assert index(1 / 0.75, 0, loads) == pytest.approx((1.2 / 0.75 - 1.05) / 0.105)


def test_a_higher_index_always_needs_more_resistance():
    loads = Loads.factored_to_one(COMBINATIONS["eurocode"], np.array([0, 0.01, 0.2, 1, 1e300])[:, None, None])
    means = required_mean(np.linspace(*INDICES, 15)[:, None], np.array([0, 0.01, 0.3, 50]), loads)
    assert (np.diff(means, axis=1) > 0).all()


def test_the_fractile_factors_are_those_printed_in_en_1990():
    characteristic = {3: 3.37, 4: 2.63, 5: 2.33, 6: 2.18, 8: 2.00, 10: 1.92, 20: 1.76, 30: 1.73, 10**9: 1.64}
    design = {4: 11.40, 5: 7.85, 6: 6.36, 8: 5.07, 10: 4.51, 20: 3.64, 30: 3.44, 10**9: 3.04}
    assert {n: fractile_factor(n, 0.05) for n in characteristic} == pytest.approx(characteristic, abs=0.015)
    assert {n: fractile_factor(n, design_tail(n)) for n in design} == pytest.approx(design, abs=0.03)


def mirrored_by_hand(ratios):
    """The bias and the CoV, from a mirrored sample that is written out."""
    samples = []
    for logs in np.sort(np.log(ratios)):
        median, lower = np.median(logs), logs[: len(logs) // 2]
        samples.append([*lower, *[median] * (len(logs) % 2), *(2 * median - lower)])
    mean, deviation = np.mean(samples), np.std(samples, axis=1, ddof=1).mean()
    return np.exp(mean + deviation**2 / 2), np.sqrt(np.exp(deviation**2) - 1)


def test_the_lower_half_by_hand():
    # The logarithms become -0.3, 0, 0.1, 0.2, 0.5. Their mean is 0.1, and their variance 2*(0.16 + 0.01)/4 = 0.085.
    fit = lower_half(np.exp([[0.15, -0.3, 2.0, 0.1, 0.0]]))
    assert fit == pytest.approx((1.15315, 0.29786, 0.1, 0.29155), abs=1e-5)


@pytest.mark.parametrize("count", [20, 21])
def test_the_lower_half_is_that_of_a_mirrored_sample_and_ignores_the_upper_half(count):
    ratios = np.random.default_rng(count).lognormal(0, 0.3, (3, count))
    assert lower_half(ratios)[:2] == pytest.approx(mirrored_by_hand(ratios))
    is_high = ratios > np.quantile(ratios, 0.6, axis=1, keepdims=True)
    assert lower_half(np.where(is_high, 5 * ratios, ratios)) == lower_half(ratios)


def two_sided(below, above, count):
    """Ratios whose logarithm has one deviation below its median, and another above."""
    normal = np.random.default_rng(0).normal(size=count)
    return np.exp(normal * np.where(normal < 0, below, above))


def simulated_index(ratios, phi, criteria):
    """Each ratio is a member under a drawn dead load. It fails with the chance that the live load is too large."""
    _, dead, live = distributions(1, 0.1, Loads.factored_to_one(criteria.combination, criteria.live_to_dead))
    return stats.norm.isf(live.sf(ratios / phi - dead.rvs(len(ratios), random_state=1)).mean())


@pytest.mark.parametrize(("below", "above"), [(0.25, 0.1), (0.2, 0.2), (0.1, 0.3)])
def test_simulated_members_reach_the_target_whichever_tail_is_longer(below, above):
    criteria = Criteria(beta=3)
    found = factors_of(account_of(two_sided(below, above, 5000), np.zeros(5000)), criteria)
    members = two_sided(below, above, 400_000)
    reached = simulated_index(members, found.phi_for_beta, criteria)
    assert found.phi_for_beta == min(found.phi_whole_sample, found.phi_lower_half)
    assert reached > 2.9
    assert (members < found.design_factor).mean() < 0.0016
    assert (members < found.characteristic_factor).mean() < 0.055
    if below >= above:
        assert reached < 3.1
    if below > above:
        assert simulated_index(members, found.phi_whole_sample, criteria) < 2.6
        assert found.beta < found.beta_whole_sample
        assert found.phi_closed_form < found.phi_closed_form_whole_sample


@pytest.mark.parametrize("outlier", [1e-200, 1e-9, 1, 1e9])
def test_one_absurd_ratio_gives_factors_that_are_numbers(outlier):
    found = factors_of(account_of([outlier, *[1.0] * 23], np.arange(24)), Criteria())
    assert 0 <= found.phi_low <= found.phi_high < 2
    assert 0 <= found.phi_for_beta <= found.phi_whole_sample


def test_resampling_agrees_with_a_plain_loop_over_studies():
    generator = np.random.default_rng(1)
    studies = np.repeat(np.arange(15), generator.integers(2, 12, 15))
    ratios = np.exp(generator.normal(0, 0.2, 15)[studies] + generator.normal(0, 0.1, (2, len(studies))))
    by_study = [ratios[:, studies == study] for study in range(15)]
    plain = []
    for picks in generator.integers(15, size=(2000, 15)):
        drawn = np.hstack([by_study[pick] for pick in picks])
        whole = drawn.mean(), np.mean(drawn.std(axis=1, ddof=1) / drawn.mean(axis=1))
        plain.append((whole, mirrored_by_hand(drawn)))
    found = np.percentile(resampled(account_of(ratios, studies), 0), [5, 50, 95], axis=2)
    assert found == pytest.approx(np.percentile(plain, [5, 50, 95], axis=0), rel=0.03)


@pytest.mark.parametrize("tests", [2, 3, 20, 57, 400])
def test_each_draw_is_mirrored_as_if_its_tests_were_written_out(tests):
    generator = np.random.default_rng(tests)
    studies = np.unique(generator.integers(9, size=tests), return_inverse=True)[1]
    ratios = generator.lognormal(0, 0.3, (2, tests)).round(1)  # with many ties
    counts = generator.integers(4, size=(200, studies.max() + 1))
    counts = counts[counts[:, studies].sum(axis=1) > 1]
    logs = [np.repeat(np.log(ratios), own[studies], axis=1) for own in counts]
    medians = [np.median(own, axis=1, keepdims=True) for own in logs]
    squares = [(np.minimum(own - median, 0) ** 2).sum(axis=1) for own, median in zip(logs, medians, strict=True)]
    deviations = [np.sqrt(2 * total / (own.shape[1] - 1)).mean() for own, total in zip(logs, squares, strict=True)]
    found = mirrored(ratios, studies, counts.astype(float))
    assert found[0] == pytest.approx(np.mean(medians, axis=(1, 2)), abs=1e-12)
    assert found[1] == pytest.approx(deviations, abs=1e-7)


@pytest.mark.parametrize("scatter", [0.01, 0.2, 2])
def test_the_interval_is_that_of_form_on_each_draw(scatter):
    statistics = account_of(np.random.default_rng(3).lognormal(0, scatter, 60), np.arange(60) // 4)
    criteria = Criteria()
    loads = Loads.factored_to_one(criteria.combination, criteria.live_to_dead)
    drawn = [bias / required_mean(criteria.target, cov, loads) for bias, cov in resampled(statistics, 0)]
    found = factors_of(statistics, criteria)
    assert [found.phi_low, found.phi_high] == pytest.approx(np.percentile(np.minimum(*drawn), [2.5, 97.5]), rel=1e-6)


def test_copies_of_a_test_or_new_names_of_studies_do_not_narrow_the_interval():
    ratios = np.random.default_rng(2).lognormal(0, 0.2, 40)
    once = factors_of(account_of(ratios, np.arange(40)), Criteria())
    renamed = factors_of(account_of(ratios, -np.arange(40)), Criteria())
    copied = factors_of(account_of(np.repeat(ratios, 10), np.repeat(np.arange(40), 10)), Criteria())
    assert renamed == once
    assert once.phi_low < once.phi_for_beta < once.phi_high
    assert copied.phi_high - copied.phi_low == pytest.approx(once.phi_high - once.phi_low, rel=0.03)
    assert factors_of(account_of(ratios, np.arange(40)), Criteria(), seed=1).phi_low != once.phi_low
