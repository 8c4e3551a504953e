from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import frpbench
from frpbench.core.settings import TuningOptions
from frpbench.errors import ModelError
from frpbench.training.fit import fit
from frpbench.training.training_set import Sample

LINEAR = frpbench.Equation("mine", lambda fco, fl_actual, k=1.0: fco + k * fl_actual, "confined-circular", free=["k"])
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
    assert calibrated(replace(POWER, params={"n": 1.0}), cylinders) == pytest.approx(
        {"n": 1.0, "k": closed_form(cylinders, slice(None))}
    )


def test_too_few_rows_is_an_error(cylinders):
    with pytest.raises(ModelError, match="too few"):
        calibrated(replace(LINEAR, scope=frpbench.Range("none", lambda fco: fco < 0)), cylinders)
