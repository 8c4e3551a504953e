from dataclasses import fields, replace

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import frpbench
from frpbench.core.equations import EquationKeywords
from frpbench.core.settings import TuningOptions
from frpbench.errors import ModelError
from frpbench.training.fit import fit
from frpbench.training.training_set import Sample

LINEAR = frpbench.Equation(
    "mine", lambda fco, fl_actual, k=1.0: fco + k * fl_actual, "confined-circular", free=["k"], objective="relative"
)
SCALED = frpbench.Equation("scaled", lambda fco, k=1.0: k * fco, LINEAR.problem, free=["k"])
POWER = frpbench.Equation(
    "power",
    lambda fco, fl_actual, k=3.0, n=1.0: fco * (1 + k * (fl_actual / fco) ** n),
    LINEAR.problem,
    free=["k", "n"],
)


def closed_form(tests, rows):
    """The k that minimises the sum of ((fco + k*fl)/fcc - 1)^2."""
    fco, fl, fcc = tests.columns["fco"][rows], tests.columns["fl_actual"][rows], tests.target[rows]
    return np.sum(fl / fcc * (1 - fco / fcc)) / np.sum((fl / fcc) ** 2)


def calibrated(equation, tests, target=None):
    sample = Sample(tests.columns, tests.target if target is None else target, tests.groups, tests.groups)
    return fit(equation, sample, 0, TuningOptions()).params


def result_on(tests):
    return frpbench.run(tests, models=[LINEAR], repeats=1, jobs=1).contests[0].results[0]


@pytest.fixture(scope="module")
def result(cylinders):
    return result_on(cylinders)


def test_each_fold_matches_the_closed_form_on_its_training_rows(cylinders, result):
    assert (result.model.kind, len(result.fits)) == ("calibrated", 5)
    for made in result.fits:
        held_out = result.folds.assignment[0] == made["fold"]
        k = closed_form(cylinders, ~held_out)
        assert made["params"]["k"] == pytest.approx(k, rel=1e-6)
        expected = cylinders.columns["fco"] + k * cylinders.columns["fl_actual"]
        assert result.predictions[0, held_out] == pytest.approx(expected[held_out], rel=1e-6)


def test_held_out_strengths_never_reach_the_coefficients(cylinders, result):
    first = result.folds.assignment[0] == 1
    tripled = cylinders.frame.with_columns(pl.col("fcc") * np.where(first, 3, 1))
    after = result_on(replace(cylinders, frame=tripled)).predictions[0]
    assert np.array_equal(after[first], result.predictions[0, first])
    assert not np.isclose(after[~first], result.predictions[0, ~first]).any()


@given(k=st.floats(1, 7), n=st.floats(0.5, 1.3))
def test_known_coefficients_are_recovered(cylinders, k, n):
    exact = POWER.predict(cylinders.columns, {"k": k, "n": n})
    assert calibrated(POWER, cylinders, exact) == pytest.approx({"k": k, "n": n}, rel=1e-5)


def test_rows_outside_the_scope_are_not_fitted(cylinders):
    weak = replace(LINEAR, scope=frpbench.Range("fco < 40", lambda fco: fco < 40))
    assert calibrated(weak, cylinders)["k"] == pytest.approx(closed_form(cylinders, cylinders.columns["fco"] < 40))


def test_a_fixed_coefficient_is_not_calibrated(cylinders):
    assert calibrated(replace(POWER, params={"n": 1.0}, objective="relative"), cylinders) == pytest.approx(
        {"n": 1.0, "k": closed_form(cylinders, slice(None))}
    )


@pytest.mark.parametrize("start", [1.0, 0.0, -2.0, 1e4])
def test_by_default_logarithms_are_fitted_from_any_start(cylinders, start):
    equation = replace(SCALED, formula=lambda fco, k=start: k * fco)
    geometric_mean = np.exp(np.log(cylinders.target / cylinders.columns["fco"]).mean())
    assert calibrated(equation, cylinders)["k"] == pytest.approx(geometric_mean, rel=1e-5)


def test_the_absolute_objective_is_ordinary_least_squares(cylinders):
    (k,) = np.linalg.lstsq(cylinders.columns["fco"][:, None], cylinders.target)[0]
    assert calibrated(replace(SCALED, objective="absolute"), cylinders)["k"] == pytest.approx(k, rel=1e-6)


def test_tests_outside_the_validity_are_predicted_and_not_fitted(cylinders):
    weak = replace(LINEAR, validity=["fco < 40", "prediction < 60"])
    found = calibrated(weak, cylinders)
    assert found["k"] == pytest.approx(closed_form(cylinders, cylinders.columns["fco"] < 40))
    assert np.isfinite(weak.predict(cylinders.columns, found)).all()


def test_a_run_keeps_to_a_range_of_an_input_that_the_formula_lacks(cylinders):
    small = replace(LINEAR, validity=["D < 152"])
    (result,) = frpbench.run(cylinders, models=[small], repeats=1, jobs=1).contests[0].results
    for made in result.fits:
        rows = (result.folds.assignment[0] != made["fold"]) & (cylinders.columns["D"] < 152)
        assert made["params"]["k"] == pytest.approx(closed_form(cylinders, rows), rel=1e-6)


@pytest.mark.parametrize(("ends", "expected"), [((None, 1.2), 1.2), ((0, 1), 1)])
def test_a_constant_stays_within_its_bounds(cylinders, ends, expected):
    assert calibrated(replace(SCALED, bounds={"k": ends}), cylinders)["k"] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"objective": "mape"}, "objective must be one of log, relative, absolute"),
        ({"bounds": [0, 1]}, "bounds must be a dict"),
        ({"bounds": {"k": (0, "2")}}, "bounds must be a dict"),
        ({"bounds": {"m": (0, 2)}}, "m, which is not in free"),
        ({"bounds": {"k": (2, 0)}}, "less than its upper bound"),
        ({"bounds": {"k": (2, 3)}}, "k starts at 1.0, which is outside its bounds"),
    ],
)
def test_a_slip_in_the_objective_or_the_bounds_is_refused(keywords, cause):
    with pytest.raises(frpbench.InputError, match=cause):
        replace(SCALED, **keywords)


@pytest.mark.parametrize("keywords", [{"scope": "fco < 0"}, {"validity": ["fco < 0"]}])
def test_too_few_valid_tests_are_refused_with_the_range_that_excludes_the_rest(cylinders, keywords):
    with pytest.raises(ModelError, match=r"too few tests to calibrate k, which needs 2: of 114 .* 0 have .* fco < 0"):
        calibrated(replace(LINEAR, **keywords), cylinders)


def test_editors_are_shown_every_keyword_of_an_equation():
    keywords = {field.name for field in fields(frpbench.Equation) if field.kw_only}
    assert EquationKeywords.__optional_keys__ == keywords - {"checks"}
