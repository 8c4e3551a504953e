from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from pytest import approx

import frpbench
from frpbench_members.columns.equations import csa_s806_02

COLUMN = {"fc": 40, "rho": 0.02, "Ef": 50, "H": 1500, "e": 0}


def test_identical_formulas_are_one_model_with_aliases(installed):
    aliases = {"xue-2018": "mohamed-2014", "samani-attard-2012": "as-3600", "mohamed-2014-b": "maranan-2016"}
    aliases["afifi-2014-gfrp"] = "tobbi-2012"
    assert {alias: installed.model(alias, "column-axial").name for alias in aliases} == aliases


def test_aroras_network_gives_the_check_values(reference, specimens, predict):
    table = reference("reference_bar_columns_single_valued_inputs.csv")
    materials = {1: "CFRP", 2: "GFRP", 3: "BFRP", 4: "steel"}
    names = {"H_mm": "H", "Ag_mm2": "Ag", "fc_MPa": "fc", "A_frp_mm2": "Af", "n": "n_bars", "d_m_mm": "d_bar"}
    rows = table.rename(names | {"E_frp_GPa": "Ef", "f_frp_MPa": "ffu", "d_s_mm": "d_tie", "S_v_mm": "s"}).with_columns(
        rho=pl.col("rho_pct") / 100,
        concrete=pl.col("C_type").replace_strict({1: "ordinary", 2: "geopolymer"}),
        fibre=pl.col("l_type").replace_strict(materials),
        tie_material=pl.col("t_type").replace_strict(materials),
        tie_layout=pl.col("C_s").replace_strict({1: "ties", 2: "spiral"}),
    )
    # Two printed rows contradict their bars' diameter, and would be refused. The network was given them as they stand.
    tests = specimens("column-axial", *rows.drop("d_bar").to_dicts())
    tests = replace(tests, frame=tests.frame.with_columns(rows["d_bar"].cast(pl.Float64)))
    assert predict("ann-arora-2022", tests) == approx(table["ann_kN"].to_numpy(), abs=0.005)
    assert predict("mohamed-2014", tests) == approx(table["mohamed_2014_kN"].to_numpy(), abs=0.005)


@pytest.mark.parametrize("section", [{"D": 300}, {"b": 300, "h": 400}])
def test_section_analysis_meets_the_squash_load_and_eulers_load(specimens, predict, section):
    tests = specimens("column-axial", COLUMN | section | {"H": 25}, COLUMN | section | {"H": 30000})
    stocky, slender = predict("section-analysis", tests, straightness=1e7)
    Ag, Ec = tests.columns["Ag"][0], 4700 * np.sqrt(40)
    assert stocky == approx((0.9 * 40 * 0.98 + 0.0035 * 50000 * 0.02) * Ag / 1000, rel=1e-3)
    gross, bars = (1 / 16, 0.38**2 / 2) if "D" in section else (1 / 12, 0.38**2)
    euler = np.pi**2 * (Ec * gross + (50000 - Ec) * 0.02 * bars) * Ag * 300**2 / 30000**2 / 1000
    assert 0.96 * euler < slender < euler  # the parabola has softened a little by then


@pytest.mark.parametrize(
    "case",
    [
        {"D": 300, "e": 50},
        {"D": 200, "e": 0, "H": 4000},
        {"b": 200, "h": 350, "e": 200, "fc": 90},
        {"b": 150, "h": 150, "e": 30, "H": 3000, "Ef": 140},
        {"b": 300, "h": 300, "e": 600, "rho": 0.003, "ffu": 400},  # the bars rupture first
    ],
)
def test_section_analysis_agrees_with_a_separate_fibre_analysis(specimens, predict, fibre_analysis, case):
    tests = specimens("column-axial", COLUMN | {"ffu": 1500} | case)
    names = ("circular", "h_bend", "Ag", "fc", "rho", "Ef", "H", "e", "ffu")
    circular, depth, Ag, fc, rho, Ef, H, e, ffu = (tests.columns[name][0] for name in names)
    eps_0 = 1.8 * fc / (4700 * np.sqrt(fc))
    concrete = (0.9 * fc, eps_0, max(0.0035, eps_0))
    expected = fibre_analysis(circular, Ag, rho * Ag, depth, 0.38, H, e + H / 1500, *concrete, 1000 * Ef, ffu)
    assert predict("section-analysis", tests)[0] == approx(expected / 1000, rel=0.01)


def test_section_analysis_falls_with_eccentricity_and_height_and_ignores_other_rows(specimens, predict):
    random = np.random.default_rng(0)
    low, high = (150, 20, 0.005, 40, 600, 1), (600, 120, 0.05, 150, 5000, 300)
    rows = [dict(zip(("D", "fc", "rho", "Ef", "H", "e"), v, strict=True)) for v in random.uniform(low, high, (100, 6))]
    loads = predict("section-analysis", specimens("column-axial", *rows))
    assert (loads > 0).all()
    for name in ("e", "H"):
        worse = specimens("column-axial", *(row | {name: 1.3 * row[name]} for row in rows))
        assert (predict("section-analysis", worse) < loads).all()
    assert predict("section-analysis", specimens("column-axial", rows[7]))[0] == loads[7]


def test_a_rectangle_bends_about_its_weak_axis_unless_told(specimens, predict):
    column = COLUMN | {"e": 40, "b": 200, "h": 400}
    tests = specimens("column-axial", column, column | {"b": 400, "h": 200}, column | {"h_bend": 400})
    weak, swapped, strong = predict("section-analysis", tests)
    assert weak == swapped < 0.8 * strong


def test_check_values_on_the_real_columns(dataset):
    tests = [dataset("frp-rc-columns-concentric"), dataset("frp-rc-columns")]
    models = ["csa-s806-02", "tobbi-2014", "section-analysis", "ann-arora-2022"]
    table = frpbench.run(*tests, models=models, repeats=1, jobs=1).scores()
    concentric, every = ({r["model"]: r for r in table.filter(dataset=t.name).to_dicts()} for t in tests)
    for name, mape, ns in (("csa-s806-02", 13.94, 0.952), ("tobbi-2014", 7.09, 0.984)):
        assert (round(concentric[name]["mape"], 2), round(concentric[name]["ns"], 3)) == (mape, ns)
        assert (concentric[name]["status"], every[name]["status"], every[name]["n"]) == ("ok", "partial", 117)
    assert {scores["ann-arora-2022"]["status"] for scores in (concentric, every)} == {"in-sample"}
    analysis = every["section-analysis"]
    assert (analysis["status"], analysis["n"]) == ("ok", 283)
    assert analysis["mape"] < 8.8 and analysis["ns"] > 0.987
    ignoring_eccentricity = frpbench.call(csa_s806_02, tests[1].columns)
    assert 100 * np.abs(ignoring_eccentricity / tests[1].target - 1).mean() == approx(138, abs=0.5)
