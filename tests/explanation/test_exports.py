"""What is exported must give the model's predictions to someone who has nothing else."""

import csv
import math
import re

import numpy as np
import polars as pl
import pytest

import frpbench
from frpbench import explain, predict

MATH = {"sqrt": math.sqrt, "log": math.log, "exp": math.exp, "tanh": math.tanh}
INPUTS = ["D", "t", "fco", "Ef", "eps_h", "fibre"]
SMALL = {"genetic-programming": {"population": 30, "generations": 4, "genes": 2}}


def predictions(tests, model, params=None, inputs=INPUTS):
    return predict(tests.frame.select(inputs), model, tests, params=params, folds=2, repeats=1)["prediction"].to_list()


def run_formula(text, row, target):
    names = {**MATH, **row}
    exec(text, names)
    return names[target]


def read(path):
    with path.open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def few(cylinders):
    """Four studies give no interval, so no cross-validation runs."""
    studies = cylinders.frame["group"].value_counts().sort("count", "group", descending=True)["group"][:4]
    rows = cylinders.frame.filter(pl.col("group").is_in(studies.to_list()))
    return frpbench.load(rows.select(*INPUTS, "fcc", study="group"), problem="confined-circular")


@pytest.mark.parametrize(("model", "settings"), [("ann", {}), ("mlp", {"scaling": "minmax", "log_inputs": False})])
def test_a_network_is_recomputed_from_its_saved_tables(few, tmp_path, model, settings):
    params = {model: {"neurons": 4, **settings}}
    explain(model, few, only="weights", params=params).save(tmp_path)
    *inputs, output = read(tmp_path / "scaling.csv")
    layers = [read(path) for path in sorted(tmp_path.glob("weights-*.csv"))]
    recomputed = []
    for test in few.frame.iter_rows(named=True):
        values = {}
        for row in inputs:
            plain = math.log(test[row["input"]]) if row["transform"] == "ln" else test[row["input"]]
            values[row["symbol"]] = (plain - float(row["centre"])) / float(row["spread"])
        for layer in layers:
            sums = {u["unit"]: float(u["bias"]) + sum(float(u[s]) * v for s, v in values.items()) for u in layer}
            values = {unit: math.tanh(total) for unit, total in sums.items()}
        recomputed.append(math.exp(sums["z_out"] * float(output["spread"]) + float(output["centre"])))
    assert len(layers) == {"ann": 2, "mlp": 3}[model]
    assert recomputed == pytest.approx(predictions(few, model, params), rel=1e-9)


@pytest.mark.parametrize("model", ["ann", "linear", "genetic-programming"])
def test_a_saved_formula_gives_the_predictions(few, tmp_path, model):
    params = {model: SMALL.get(model, {})}
    explain(model, few, only="formula", params=params).save(tmp_path)
    text = (tmp_path / f"formula-{model}.txt").read_text(encoding="utf-8")
    recomputed = [run_formula(text, row, "fcc") for row in few.frame.select(INPUTS).iter_rows(named=True)]
    assert recomputed == pytest.approx(predictions(few, model, params), rel=1e-9)


@pytest.mark.parametrize("model", ["linear", "genetic-programming"])
@pytest.mark.parametrize("params", [{}, {"log_inputs": False}, {"log_target": False, "scaling": "minmax"}])
def test_a_short_formula_is_as_near_to_the_model_as_it_says(few, tmp_path, model, params):
    params = {model: params}
    explain(model, few, only="formula", params=params).save(tmp_path)
    text = (tmp_path / f"short-formula-{model}.txt").read_text(encoding="utf-8")
    stated = float(re.search(r"within ([\d.]+)%", text)[1])
    recomputed = [run_formula(text, row, "fcc") for row in few.frame.select(INPUTS).iter_rows(named=True)]
    assert recomputed == pytest.approx(predictions(few, model, params), rel=stated / 100)
    assert stated <= 1


def test_genetic_programming_is_printed_short(command):
    options = ["--model=genetic-programming", "--dataset=gfrp-cylinders", "--only=formula", "--jobs=1"]
    lines = [line for line in command("explain", *options).stdout.splitlines() if " = " in line]
    assert len(lines) <= 5
    assert len("".join(lines)) < 600
    assert not re.search(r"[1-9]\d{4}", "".join(lines).replace(".", ""))


def test_a_linear_model_is_printed_as_its_power_law(few):
    rows = few.frame.select(INPUTS).with_columns(fcc=2 * pl.col("fco") * pl.col("t") ** 0.25)
    tests = frpbench.load(rows, problem="confined-circular")
    line = explain("linear", tests, only="formula").short_formulas["linear"].splitlines()[-1]
    assert re.search(r"\(t/[\d.]+\)\*\*0.25\*\(fco/[\d.]+\)\*\*1\*", line)


def power_law(fco, fl_actual, k=3.0, m=1.0):
    """fcc = fco*(1 + k*(fl_actual/fco)**m)"""
    return fco * (1 + k * (fl_actual / fco) ** m)


def test_a_calibrated_equation_is_printed_with_its_fitted_coefficients(few):
    model = frpbench.Equation("power-law", power_law, "confined-circular", free=["k", "m"])
    text = explain(model, few, only="formula").formulas["power-law"]
    rows = few.frame.select(INPUTS)
    assert "k = 3.0\n" not in text
    assert [run_formula(text, row, "fcc") for row in rows.to_dicts()] == pytest.approx(predictions(few, model))


def test_a_printed_formula_that_hides_a_fitted_coefficient_gives_way_to_the_function(few):
    model = frpbench.Equation("hidden", power_law, "confined-circular", free=["k"], text="fcc = fco + 3.0*fl_actual")
    text = explain(model, few, only="formula").formulas["hidden"]
    assert "fcc = fco*(1 + k*(fl_actual/fco)**m)" in text
    assert "3.0*fl_actual" not in text


def test_any_header_and_category_makes_a_formula_that_runs():
    generator = np.random.default_rng(0)
    kinds = generator.choice(["it's", 'a "b"'], 30)
    span, tilt = generator.uniform(1, 5, 30), generator.uniform(-1, 1, 30)
    frame = pl.DataFrame({"clear span": span, "log": tilt, "kind": kinds, "load": span + 2 + (kinds == "it's")})
    tests = frpbench.load(frame, target="load")
    text = explain("linear", tests, only="formula").formulas["linear"]
    recomputed = [run_formula(text, {"x_1": a, "x_2": b, "x_3": c}, "y") for a, b, c, _ in frame.rows()]
    assert recomputed == pytest.approx(predictions(tests, "linear", inputs=list(tests.problem.quantities)))
