"""The demand and the measured value, which are read beside the inputs and never reach a model."""

import json

import numpy as np
import polars as pl
import pytest

from frpbench.commands.predict.predicting import Predictor
from frpbench.commands.predict.text import ROUNDED_UP
from frpbench.core.reading import Reading
from frpbench.errors import InputError

pytestmark = pytest.mark.filterwarnings("ignore::frpbench.FrpbenchWarning")

MODEL = "lam-teng-2003"
INPUTS = {"D": 150, "t": [1.0, 1.3, 2.0], "fco": 33, "Ef": 26, "eps_h": 0.015}
BY_HAND = [33 + 3.3 * 2000 * 26 * t * 0.015 / 150 for t in INPUTS["t"]]
KSI = 6.894757


@pytest.fixture(scope="module")
def ask(cylinders):
    predictor = Predictor.of("confined-circular", cylinders, repeats=1, jobs=1)

    def answer(columns, demand=None, **reading):
        notes = []
        frame = pl.DataFrame({**INPUTS, **columns}, strict=False)
        table = predictor.predict(frame, MODEL, demand=demand, reading=Reading(**reading), note=notes.append)
        assert table["prediction"].to_list() == pytest.approx(BY_HAND[-table.height :])
        return table, "\n".join(notes)

    return answer


@pytest.mark.parametrize(
    ("header", "reading", "scale"),
    [("f_Ed (MPa)", {}, 1), ("f_Ed [ksi]", {}, KSI), ("f_Ed", {"unit": {"f_Ed": "ksi"}}, KSI)],
)
def test_utilisation_is_the_demand_over_the_characteristic_value(ask, header, reading, scale):
    table, _ = ask({header: [0, 5, 40]}, "f_Ed", **reading)
    assert table["demand"].to_list() == pytest.approx([0, 5 * scale, 40 * scale])
    assert table["utilisation"].to_list() == pytest.approx((table["demand"] / table["characteristic"]).to_list())


def test_a_blank_demand_is_not_zero_and_an_assumed_unit_is_said(ask):
    table, notes = ask({"load": [10, None, 30]}, "load")
    assert table["utilisation"].is_null().to_list() == [False, True, False]
    assert "no utilisation, in row 2" in notes and "assumed to be MPa" in notes


@pytest.mark.parametrize("cell", ["-20", "about 20", "20 kN"])
def test_a_bad_demand_is_refused_or_gives_no_utilisation(ask, cell):
    columns = {"load (MPa)": ["10", cell, "30"]}
    with pytest.raises(InputError, match=f"row 2.*{cell}"):
        ask(columns, "load")
    table, _ = ask(columns, "load", skip_bad_rows=True)
    assert table["utilisation"].is_null().to_list() == [False, True, False]


@pytest.mark.parametrize(
    ("columns", "demand", "reading", "message"),
    [
        ({}, "fco", {}, "is the input fco"),
        ({"load": 1}, "lode", {}, "Did you mean load"),
        ({"load (kN)": 1}, "load", {}, "does not convert to MPa"),
        ({"load": 1}, "load", {"target": "load"}, "both the demand and the measured"),
        ({}, None, {"target": "fco"}, "is the input fco"),
    ],
)
def test_a_column_that_cannot_serve_is_refused(ask, columns, demand, reading, message):
    with pytest.raises(InputError, match=message):
        ask(columns, demand, **reading)


def test_a_demand_under_the_targets_header_is_no_measured_value(ask):
    table, _ = ask({"fcc": [1, 2, 3]}, "fcc", unit={"fcc": "ksi"})
    assert "measured" not in table and table["demand"][0] == pytest.approx(KSI)


def test_both_columns_keep_to_their_rows_when_rows_are_left_out(ask):
    table, _ = ask({"load": [10, 20, 30], "fcc": [51, 52, 53]}, "load", where="t > 1")
    assert table.select("specimen", "demand", "measured").rows() == [(2, 20, 52), (3, 30, 53)]


@pytest.mark.parametrize(
    ("columns", "reading", "measured"),
    [
        ({"f'cc (ksi)": [7, 8, 9]}, {}, [7 * KSI, 8 * KSI, 9 * KSI]),
        ({"fcc,exp": [7, 8, 9]}, {"unit": {"fcc": "ksi"}}, [7 * KSI, 8 * KSI, 9 * KSI]),
        ({"Ks": [1.5, 2, 2.5]}, {}, [49.5, 66, 82.5]),
        ({"Peak": [50, 60, 70], "fcc": 1}, {"target": "Peak"}, [50, 60, 70]),
        ({"Peak": [50, 60, 70]}, {"map": {"Peak": "fcc"}}, [50, 60, 70]),
        ({"fcc": ["50", "broke early", "0"]}, {}, [50, np.nan, np.nan]),
    ],
)
def test_the_ratio_is_measured_over_predicted(ask, columns, reading, measured):
    table, _ = ask(columns, **reading)
    assert table["ratio"].to_numpy() == pytest.approx(np.divide(measured, BY_HAND), nan_ok=True)


@pytest.mark.parametrize(
    "columns",
    [
        {"fcc (predicted)": [50, 60, 70]},
        {"fcc,exp": [50, 60, 70], "fcc,test": [51, 61, 71]},
        {"fcc": [900, 8000, 9000]},
        {"fcc (kN)": [50, 60, 70]},
    ],
)
def test_a_doubtful_measured_column_is_not_compared_and_the_predictions_stand(ask, columns):
    table, notes = ask(columns)
    assert "ratio" not in table and "not compared with measured values" in notes


def test_a_utilisation_above_one_is_never_printed_as_one():
    assert [ROUNDED_UP(value) for value in (1.004, 1.0, 0.07)] == ["1.01", "1.00", "0.07"]


def test_a_typed_demand_may_be_a_list_with_a_unit(command):
    member = ["D=150", "t=1", "fco=33", "Ef=26", "f_Ed=2.0,8.5ksi", "--demand", "f_Ed", "--model", MODEL]
    rows = json.loads(command("predict", *member, "--repeats", 1, "--format", "json").stdout)
    assert [row["demand"] for row in rows] == pytest.approx([2 * KSI, 8.5 * KSI])
    assert "The demand exceeds the characteristic value: # 2." in command("predict", *member, "--repeats", 1).stdout


def test_a_long_schedule_prints_a_line_a_member(command, tmp_path):
    count = 200
    members = {**INPUTS, "t": 1, "D": np.linspace(150, 900, count), "load (MPa)": 20}
    pl.DataFrame(members).write_csv(tmp_path / "schedule.csv")
    done = command("predict", tmp_path / "schedule.csv", "--demand", "load", "--model", MODEL, "--repeats", 1)
    assert count < len(done.stdout.splitlines()) < count + 50 and "more remarks" in done.stdout
