import numpy as np
import polars as pl
import pytest
from pytest import approx

import frpbench
from frpbench_members.confinement import circular_problem as circular
from frpbench_members.confinement import rectangular_problem as rectangular
from frpbench_members.confinement.learned_equations import kumar_network
from frpbench_members.confinement.rectangular_equations import corner_strain_factor

PRISM = {"b": 150, "h": 225, "r": 25, "t": 0.501, "plies": 3, "Ef": 230, "ffu": 3450, "fco": 35, "fibre": "CFRP"}
CYLINDER = {"D": 150, "t": 0.334, "plies": 2, "Ef": 230, "ffu": 3450, "fco": 35, "eps_h": 0.009}
# The reference table's columns that are not simply a metric's id in capitals.
METRIC_IDS = {
    "mean": "ratio-mean",
    "COV": "ratio-cov",
    "relMSE": "relative-mse",
    "SD_as_printed": "sd-ratio-as-printed",
}


def test_the_pressures_of_the_worked_cylinder(reference, specimens):
    example = reference("reference_worked_examples.json")["circular"]
    tests = specimens("confined-circular", example["inputs"])
    for pressure in ("fl_nominal", "fl_actual"):
        assert tests.columns[pressure][0] == approx(example[pressure])


@pytest.mark.parametrize(("pressure", "ffu", "eps_h"), [("nominal", 3450, 0.015), ("actual", 2070, 0.009)])
def test_circular_worked_examples_with_one_pressure(reference, specimens, predict, pressure, ffu, eps_h):
    expected = reference("reference_worked_examples.json")["circular"][f"MPa_with_{pressure}"]
    tests = specimens("confined-circular", CYLINDER | {"ffu": ffu, "eps_h": eps_h})
    assert {name: predict(name, tests)[0] for name in expected} == approx(expected, abs=5e-5)


@pytest.mark.parametrize("sides", [{"b": 150, "h": 225}, {"b": 225, "h": 150}])
def test_rectangular_worked_examples_with_the_sides_in_either_order(reference, specimens, predict, sides):
    examples = reference("reference_worked_examples.json")
    tests = specimens("confined-rectangular", examples["rectangular"]["inputs"] | sides)
    expected = {name: value for name, value in examples["rectangular"]["MPa"].items() if "misprint" not in name}
    assert {name: predict(name, tests)[0] for name in expected} == approx(expected, abs=5e-5)
    for name in ("xue-2023-gp", "doran-2015"):
        assert predict(name, tests)[0] / 35 == approx(examples["ks"][name], abs=5e-5)
    assert predict("richart-1928", tests)[0] == approx(35 + 4.1 * 2 * 0.586 * 3450 * 0.501 / 270.4163)
    assert (tests.columns["b"][0], tests.columns["h"][0]) == (150, 225)  # so learners agree too


def test_the_published_predictions_and_every_metric_are_reproduced(reference):
    table, rows = reference("reference_metrics_gfrp_114.csv"), reference("reference_predictions_gfrp_114.csv")
    run = frpbench.run("gfrp-cylinders-as-published", models=table["id"].to_list(), repeats=1, jobs=1)
    scores = {row["model"]: row for row in run.scores().iter_rows(named=True)}
    for expected in table.iter_rows(named=True):
        name = expected.pop("id")
        held_out = run.predictions().filter(model=name)
        assert held_out["prediction"].to_list() == approx(rows[name].to_list(), abs=1e-6)
        ratio = held_out["prediction"] / held_out["measured"]
        variants = {"cov-sample": ratio.std() / ratio.mean(), "a20-inverse": ratio.is_between(0.8, 1.2).mean()}
        found = scores[name] | variants
        assert len(expected) == 24
        got = {column: found[METRIC_IDS.get(column, column.lower().replace("_", "-"))] for column in expected}
        assert got == approx(expected, abs=5e-5), name
        assert found["status"] == ("in-sample" if name == "ann-gfrp-2023" else "ok")
    assert ((rows["ma-liu-2021"] / held_out["measured"] - 1).abs() <= 0.15).sum() == 65


def test_the_measured_strain_is_worth_five_points_of_mape(predict):
    for name, mape in (("gfrp-cylinders", 14.7), ("gfrp-cylinders-no-strain", 19.4)):
        tests = frpbench.load(name)
        assert 100 * np.abs(predict("lam-teng-2003", tests) / tests.target - 1).mean() == approx(mape, abs=0.05)


def test_validity_ranges_flag_the_known_rows(installed, cylinders, predict):
    def inside(name):
        flags = installed.model(name, "confined-circular").flags(cylinders.columns, predict(name, cylinders))
        return ~np.any(list(flags.values()), axis=0)

    assert (~inside("lam-teng-2003")).sum() == 15
    ratio = (predict("ozbakkaloglu-lim-2013", cylinders) / cylinders.target)[inside("ozbakkaloglu-lim-2013")]
    assert (len(ratio), ratio.mean(), ratio.std() / ratio.mean()) == approx((54, 1.04, 0.21), abs=0.005)


def test_acis_strain_limit_can_be_switched_off(specimens, predict):
    tests = specimens("confined-circular", CYLINDER)
    assert predict("aci-440-2r-17", tests, strain_limit=False)[0] == approx(61.5, abs=0.05)


def test_fib_by_hand_with_many_plies_and_with_none_given(specimens, predict):
    square = PRISM | {"h": 150, "t": 1.0, "plies": 6}
    tests = specimens("confined-rectangular", square, square | {"plies": None})
    # ke = 1 - 2*100^2/67500 = 0.7037; eta = 0.375; fl = 0.7037*2*0.375*3450/150 = 12.139; 6^0.85/6 = 0.7643
    predicted = predict("fib-90", tests)
    assert predicted == approx([35 + 3.3 * 12.139 * 0.7643, 35 + 3.3 * 12.139], abs=0.005)


def test_sharp_corners(specimens, predict):
    tests = specimens("confined-rectangular", PRISM | {"r": 0})
    assert [predict(name, tests)[0] for name in ("wei-wu-2012", "toutanji-2010", "fib-90")] == [35, 35, 35]
    assert [e.name for e in tests.problem.priors if np.isnan(predict(e.name, tests)[0])] == ["pham-hadi-2014-rect"]


def test_pham_hadis_strain_factor():
    kp = corner_strain_factor(35, 150, np.array([5, 15, 25, 60]), 0.501, 230)
    assert kp == approx([0.31, 0.45, 0.51, 0.63], abs=0.005)


def test_a_negative_shape_factor_is_held_at_zero_and_flagged(installed, specimens, predict):
    tests = specimens("confined-rectangular", PRISM | {"h": 450, "r": 0})
    for name, bare in (("harajli-2006", 35), ("ilki-kumbasar-2003", 35 * (0.6 + 0.2 / 3))):
        predicted = predict(name, tests)
        assert predicted[0] == approx(bare)
        assert all(
            rows[0] for rows in installed.model(name, tests.problem.name).flags(tests.columns, predicted).values()
        )


def test_with_no_jacket_only_the_formulas_with_an_offset_leave_fco(specimens, predict):
    offsets = {
        "confined-circular": {"spoelstra-monti-1999": 7, "wei-wu-2012-ultimate": 17.5, "wu-wei-2015": 26.25}
        | {"pham-hadi-2014-circular": 37.5, "ma-liu-2021": 39, "mark-sofi": 38.5, "csa-s806-12-wrap": 29.75},
        "confined-rectangular": {"ilki-kumbasar-2003": 25.6667, "pham-hadi-2014-rect": 23.8}
        | {"csa-s806-12-wrap": 29.75, "doran-2015": 35 * 1.3034 / np.exp(0.493 * 0.501)},
    }
    for (problem, expected), row in zip(offsets.items(), (CYLINDER, PRISM), strict=True):
        tests = specimens(problem, row | {"t": 0, "plies": 0})
        predicted = {e.name: predict(e.name, tests)[0] for e in tests.problem.priors}
        assert predicted == approx(dict.fromkeys(predicted, 35) | expected, abs=0.002)


def test_strip_pressure_and_shape_factor():
    strips = {"bf": np.array([50, 50, np.nan]), "sf": np.array([50, 0, np.nan]), "fl_nominal": np.full(3, 16.0)}
    assert frpbench.call(circular.PROBLEM.quantities["fl_strips"].formula, strips) == approx([8, 16, 16])
    strips |= {"rho_f": np.full(3, 0.01), "ffu": np.full(3, 3000.0)}
    assert frpbench.call(rectangular.PROBLEM.quantities["fl_strips"].formula, strips) == approx([7.5, 15, 15])
    assert rectangular.shape_factor(200, 200, np.array([0, 100])) == approx([1 / 3, 1])
    assert rectangular.shape_factor(200, 200, 0, rho_g=0.02) == approx(1 - 2 / 2.94)


def test_the_gp_equation_at_its_mean_inputs_and_beside_a_pole(installed, specimens, predict):
    means = {"b": 167.15, "h": 277.07, "r": 25.16, "t": 0.55, "Ef": 187.8529, "fco": 30.54}
    jacket = {"b": 150, "h": 300, "r": 25, "t": 0.33, "Ef": 230}
    rows = [means, *(jacket | {"fco": fco} for fco in (15.40, 15.45, 15.50)), jacket | {"b": 300, "fco": 30}]
    tests = specimens("confined-rectangular", *rows)
    predicted = predict("xue-2023-gp", tests)
    assert predicted / tests.columns["fco"] == approx([1.5994, -3.1, 260, 6.6, 0.61], rel=0.015)
    assert predicted[0] / 30.54 == approx(1.5994, abs=5e-5)
    flags = installed.model("xue-2023-gp", "confined-rectangular").flags(tests.columns, predicted)
    assert flags["a gain like those of its tests: 0.94 <= prediction/fco <= 4.79"].tolist() == [
        False,
        True,
        True,
        True,
        True,
    ]


def test_kumars_network_on_the_cylinders_with_guessed_heights_and_plies(installed, specimens, predict):
    means = [48.35, 144.4, 297.48, 48.16, 1.36, 2.43, 263.81, 0.65, 1.02, 171.1, 3025.64]
    assert kumar_network(*means)[0] == approx(91.7, abs=0.05)
    rows = frpbench.load("gfrp-cylinders-as-published").frame.with_columns(H=2 * pl.col("D"), plies=2)
    tests = specimens("confined-circular", *rows.to_dicts())
    predicted = predict("ann-kumar-2023", tests)
    (outside,) = installed.model("ann-kumar-2023", "confined-circular").flags(tests.columns, predicted).values()
    ratio = (predicted / tests.target)[~outside]
    assert (len(ratio), ratio.mean(), ratio.std() / ratio.mean()) == approx((70, 0.98, 0.33), abs=0.005)
    assert 100 * np.abs(ratio - 1).mean() == approx(24.8, abs=0.05)


def test_the_cylinders_recast_as_squares_run_from_a_file_on_fcc_and_on_ks(cylinders, predict, tmp_path):
    D = pl.col("D")
    squares = cylinders.frame.select("t", "fco", "Ef", "eps_h", "fibre", study="group", b=D, h=D, r=D / 2)
    squares.with_columns(cylinders.frame["fcc"]).write_csv(tmp_path / "fcc.csv")
    squares.with_columns(Ks=cylinders.target / cylinders.columns["fco"]).write_csv(tmp_path / "ks.csv")
    models = [equation.name for equation in rectangular.PROBLEM.priors]
    on_fcc, on_ks = (
        frpbench.run(tmp_path / file, problem="confined-rectangular", models=models, repeats=1, jobs=1, score_on=on)
        for file, on in (("fcc.csv", "fcc"), ("ks.csv", "Ks"))
    )
    by_fcc, by_ks = on_fcc.scores().sort("model"), on_ks.scores().sort("model")
    assert by_fcc["status"].to_list() == ["ok"] * len(models)
    assert by_ks["mape"].to_list() == approx(by_fcc["mape"].to_list())
    assert (by_ks["rmse"] < by_fcc["rmse"] / 10).all()
    # With r = b/2 these guides' rectangular forms are their circular ones; fib's corner factor is full from 50 mm.
    for name in ("cnr-dt200-r1", "fib-90"):
        recast = on_fcc.predictions().filter(model=name)["prediction"].to_numpy()
        wide = cylinders.columns["D"] >= 100
        assert recast[wide] == approx(predict(name, cylinders)[wide])


def test_aci_gives_another_programs_value_for_a_reinforced_square_column(installed):
    column = {"b": 300, "h": 300, "r": 25, "t": 0.99, "Ef": 227.527, "ffu": 1654.742, "fco": 21, "rho_g": 0.0382}
    table = frpbench.predict(column, "aci-440-2r-17", problem="confined-rectangular", plugins=installed)
    assert table["prediction"][0] == approx(27.906, abs=5e-4)
