"""Python users are warned of all that the command line warns of."""

import warnings

import polars as pl
import pytest

import frpbench
from frpbench import FrpbenchWarning


@pytest.fixture
def leaking(cylinders, tmp_path):
    table = cylinders.frame.select("D", "fco", "fcc", study="group", fcc_pred=pl.col("fcc") * 1.01)
    table.write_csv(tmp_path / "leak.csv")
    return tmp_path / "leak.csv"


@pytest.mark.parametrize(
    "call",
    [
        lambda path, **reading: frpbench.run(path, models="mean", **reading),
        lambda path, **reading: frpbench.explain("linear", path, only="parameters", **reading),
        lambda path, **reading: frpbench.coverage(path, "mean", repeats=1, inner_repeats=1, folds=2, **reading),
        frpbench.load,
        frpbench.validate,
        frpbench.export,
    ],
)
def test_an_input_that_holds_the_answer_is_a_warning(leaking, call):
    with pytest.warns(FrpbenchWarning, match="fcc_pred"):
        call(leaking, target="fcc", inputs="D,fcc_pred")


def test_the_command_line_prints_a_warning_once(leaking, command, no_garbage):
    with pytest.warns(FrpbenchWarning) as caught:
        frpbench.run(leaking, target="fcc", inputs="D,fcc_pred", models="mean")
    printed = command("run", leaking, "--target", "fcc", "--inputs", "D,fcc_pred", "--models", "mean").stderr
    assert [printed.count(str(warning.message).splitlines()[0]) for warning in caught] == [1] * len(caught)


def test_a_warning_points_at_the_users_own_line(leaking, no_garbage):
    with pytest.warns(FrpbenchWarning) as caught:
        frpbench.run(leaking, target="fcc", inputs="D,fcc_pred", models="mean")
    assert {warning.filename for warning in caught} == {__file__}


def test_a_failed_model_is_a_warning():
    broken = frpbench.Equation("broken", lambda fco: 1 / 0, "confined-circular")
    with pytest.warns(FrpbenchWarning, match="broken failed on gfrp-cylinders: ZeroDivisionError"):
        frpbench.run(models=[broken])


def test_a_random_split_of_studies_is_a_warning():
    with pytest.warns(FrpbenchWarning, match="optimistic"):
        frpbench.run(models="mean", protocol="random")


def test_a_sound_run_warns_of_nothing():
    with warnings.catch_warnings(action="error", category=FrpbenchWarning):
        assert frpbench.run(models="lam-teng-2003,mean").ok
