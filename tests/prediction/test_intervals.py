from dataclasses import replace
from statistics import NormalDist

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, DotProduct, Matern, WhiteKernel

import frpbench
from frpbench import coverage
from frpbench.scoring.error_model import MOST_TESTS, ErrorModel
from frpbench.scoring.error_statistics import ErrorStatistics
from frpbench.scoring.input_space import distances, sample_of


def tails(ratios, studies):
    statistics = ErrorStatistics(ratios, studies, np.ones(len(studies), dtype=bool))
    return statistics.low, statistics.high


def simulated(ratio=lambda D, generator: 1, studies=40, each=5, seed=0, between=0.06):
    """Cylinders as strong as 2*fco, but for a bias of each study, some scatter, and a `ratio` of the diameter."""
    generator, count = np.random.default_rng(seed), studies * each
    study = np.arange(count) % studies
    D, fco = generator.uniform(100, 300, count), generator.uniform(20, 50, count)
    errors = generator.normal(0, between, studies)[study] + generator.normal(0, 0.04, count)
    fcc = 2 * fco * np.exp(errors) * ratio(D, generator)
    rows = pl.DataFrame({"study": study, "D": D, "t": 1, "Ef": 25, "fco": fco, "fcc": fcc})
    return frpbench.load(rows, problem="confined-circular")


def error_model(tests):
    errors = np.log(tests.target / (2 * tests.columns["fco"]))
    return ErrorModel.fit(tests, errors, np.ones(len(tests), dtype=bool), ["D", "fco"])


def at(model, D):
    return model.space.place({"D": np.array(D, dtype=float), "fco": np.full(len(D), 35.0)})


def test_with_one_test_a_study_it_is_scikit_learns_gaussian_process():
    model = error_model(simulated(lambda D, _: (D / 200) ** 0.3, studies=60, each=1))
    v, new = model.variances, at(model, [120, 200, 280])
    kernel = ConstantKernel(1) + v.linear * DotProduct(1e-9) + v.smooth * Matern(1, nu=1.5)
    kernel += WhiteKernel(v.laboratory + v.series + v.scatter)
    theirs = GaussianProcessRegressor(kernel, optimizer=None)
    mean, deviation = theirs.fit(model.tests.z, np.minimum(model.residuals, model.ceiling)).predict(new.z, True)
    expected = model.expect(new)
    assert expected.mean == pytest.approx(model.centre + model.unit * mean, abs=1e-6)
    assert expected.deviation == pytest.approx(expected.scale * deviation)


def test_the_closed_form_leaves_a_study_out_as_a_new_fit_would():
    model = error_model(simulated(studies=12))
    out = model.studies == model.studies[0]
    rest = replace(model, tests=model.tests.take(~out), studies=model.studies[~out], residuals=model.residuals[~out])
    asked = rest.expect(model.tests.take(out))
    mean = rest._trend(asked.z, rest.tests.z, distances(asked.z, rest.tests.z)) @ rest._weights
    assert model._left_out[out] == pytest.approx((model.residuals[out] - mean) * asked.scale / asked.deviation)


def test_the_fit_tells_the_laboratories_biases_from_the_scatter():
    model = error_model(simulated(between=0.1))
    deviations = model.unit * np.sqrt([model.variances.laboratory, model.variances.scatter])
    assert deviations == pytest.approx([0.1, 0.04], rel=0.3)


def test_a_slopes_interval_holds_the_true_slope():
    found = [error_model(simulated(lambda D, _: (D / 200) ** -0.3, 20, seed=seed)).slopes() for seed in range(10)]
    assert sum(slopes["D"].low < -0.3 < slopes["D"].high < 0 for slopes in found) >= 8
    assert sum(slopes["fco"].low < 0 < slopes["fco"].high for slopes in found) >= 8


def test_the_lower_end_follows_a_trend_and_extends_only_an_unfavourable_one():
    model = error_model(simulated(lambda D, _: (D / 200) ** -0.3))
    true = -0.3 * np.log(np.array([110, 290]) / 200) - 1.645 * np.hypot(0.06, 0.04)
    assert model.interval(at(model, [110, 290]))[0] == pytest.approx(true, abs=0.05)
    tiny, smallest, largest, huge = model.expect(at(model, [30, 100, 300, 900])).mean
    assert tiny == pytest.approx(smallest, abs=0.005) and huge < largest - 0.1


def test_the_interval_is_wider_where_the_tests_scatter_more():
    model = error_model(simulated(lambda D, generator: generator.lognormal(0, np.where(D > 200, 0.25, 0))))
    steady, scattered = model.expect(at(model, [120, 270])).deviation
    assert scattered > 1.8 * steady


def test_a_strong_outlier_counts_for_little_and_a_weak_one_in_full():
    def lower_end(outlier):
        model = error_model(simulated(lambda D, _: np.where(np.arange(len(D)) < 3, outlier, 1)))
        return model.interval(at(model, [200]))[0][0]

    assert lower_end(5) == pytest.approx(lower_end(1), abs=0.02)
    assert lower_end(0.4) < lower_end(1) - 0.03


def test_a_large_dataset_is_sampled_from_every_study():
    studies = np.repeat(np.arange(52), [5000, 5000, *[2] * 50])
    sample = sample_of(studies, MOST_TESTS)
    assert (len(set(sample)), len(set(studies[sample]))) == (MOST_TESTS, 52)


def test_a_member_that_lacks_an_input_is_judged_without_it():
    """The tests show a strong trend with the height, which is unknown for the second member."""
    tests = simulated()
    H = np.random.default_rng(1).uniform(200, 500, len(tests))
    rows = tests.frame.select("D", "t", "Ef", "fco", study="group").with_columns(H=H, fcc=tests.target * H / 350)
    doubling = frpbench.Equation("doubling", lambda fco: 2 * fco, "confined-circular")
    member = {"D": 200, "t": 1, "Ef": 25, "fco": 35, "H": [350, None]}
    given, lacking = frpbench.predict(member, doubling, frpbench.load(rows, problem="confined-circular"))["lower"]
    assert lacking < 0.7 * 70 < 0.8 * 70 < given


def test_inputs_that_are_each_usual_may_be_unlike_the_tests_together():
    tests = simulated()
    rows = tests.frame.select("D", "Ef", "fco", "fcc", study="group").with_columns(t=pl.col("D") ** 2 / 20_000)
    doubling = frpbench.Equation("doubling", lambda fco: 2 * fco, "confined-circular")
    member = {"D": 280, "t": [3.9, 0.6], "Ef": 25, "fco": 35}
    table = frpbench.predict(member, doubling, frpbench.load(rows, problem="confined-circular"))
    assert table["status"].to_list() == ["ok", "outside"]
    assert table["outside_tests"][1][0].endswith(("differ most in t and D", "differ most in D and t", "most in t"))


def test_the_large_slender_beams_stay_above_their_characteristic_values(dataset):
    tests = dataset("frp-rc-beam-shear")
    large = tests.frame.filter(pl.col("d") >= 500, pl.col("a_d") >= 2.5)
    table = frpbench.predict(large.select("b", "d", "a_d", "fc", "rho", "Ef"), "aci-440-1r-15", tests)
    assert len(large) >= 20
    assert (large["V"] < table["characteristic"]).mean() <= 0.1


@pytest.mark.parametrize("own_count", [0, 3])
def test_leaving_an_input_out_never_raises_the_characteristic_value(own_count):
    """Every tested column is oblong, so taking it as a square is very safe for the tests, and not for a true square."""
    generator = np.random.default_rng(0)
    c1 = generator.uniform(150, 400, 203)
    c2 = c1 * generator.uniform(1.5, 2, 203)
    slab = {"shape": "rectangular", "d": 150, "fc": 40, "rho": 0.01, "Ef": 50}
    rows = pl.DataFrame({**slab, "c1": c1, "c2": c2, "V": (c1 + c2) * generator.lognormal(-0.7, 0.05, 203)})
    tests = frpbench.load(rows[:200].with_columns(study=np.arange(200) % 20), problem="slab-punching")
    model = frpbench.Equation("sides", lambda c1, c2: (c1 + c2) / 2, "slab-punching")
    own = rows[200:] if own_count else None
    typed = frpbench.predict({**slab, "c1": 300, "c2": 300}, model, tests, own_tests=own).row(0, named=True)
    left_out = frpbench.predict({**slab, "c1": 300}, model, tests, own_tests=own).row(0, named=True)
    assert 250 < typed["characteristic"] < 300
    assert left_out["characteristic"] == pytest.approx(typed["characteristic"])
    assert left_out["upper"] > 1.2 * typed["upper"]
    assert "if its estimated inputs were given" in left_out["governed_by"][-1]


def test_the_tails_of_studies_of_one_test_are_order_statistics():
    assert tails(np.arange(1.0, 51)[None], np.arange(50)) == (3, 48)


@given(st.integers(0, 10**6), st.integers(2, 30))
def test_a_study_gains_no_weight_by_repeating_its_tests(seed, copies):
    generator = np.random.default_rng(seed)
    studies, ratios = generator.integers(0, 25, 80), generator.lognormal(0, 0.2, (2, 80))
    rows = np.repeat(np.arange(80), np.where(studies == studies[0], copies, 1))
    assert tails(ratios[:, rows], studies[rows]) == tails(ratios, studies)


def test_intervals_hold_for_a_new_study_when_errors_cluster():
    generator, inside = np.random.default_rng(0), []
    for _ in range(300):
        studies = np.repeat(np.arange(20), generator.geometric(0.15, 20))
        errors = generator.normal(0, 0.8, 20)[studies] + generator.normal(0, 0.6, len(studies))
        ends = [tails(errors[None], studies), np.quantile(errors, [0.05, 0.95])]
        inside.append([NormalDist().cdf(high) - NormalDist().cdf(low) for low, high in ends])
    by_study, pooled = np.mean(inside, axis=0)
    assert max(pooled, 0.85) < by_study < 0.95


def test_coverage_counts_a_study_against_intervals_that_never_saw_it():
    """One study in ten is twice as strong: inside any interval that it helped to set, and above every other."""
    study = np.repeat(np.arange(10), 5)
    fco = 20.0 + np.arange(50)
    rows = {"study": study, "D": 150, "t": 1, "Ef": 25, "fco": fco, "fcc": fco * np.where(study == 0, 4, 2)}
    tests = frpbench.load(pl.DataFrame(rows), problem="confined-circular")
    row = coverage(tests, frpbench.Equation("plain", lambda fco: fco, "confined-circular"), repeats=1).row(
        0, named=True
    )
    assert (row["n"], row["below"], row["above"], row["inside"]) == (50, 0, pytest.approx(0.1), pytest.approx(0.9))


def test_coverage_on_the_cylinders_is_near_its_claim(cylinders):
    table = coverage(cylinders, "lam-teng-2003,ridge,ann-gfrp-2023", jobs=1)
    assert table["n"].to_list() == [342, 342, 0]
    assert table["inside"][:2].is_between(0.85, 0.95).all()
    assert "trained on these tests" in table["reason"][2]
