import json

import numpy as np
import polars as pl
import pytest

import frpbench
from frpbench.cli.output import as_flags

SHEAR, BOND = "frp-rc-beam-shear-as-published", "frp-sheet-bond-as-published"
SLENDER = "a_d >= 2.5"
KEYS = [
    "n",
    "bias",
    "cov",
    "characteristic_factor_whole_sample",
    "design_factor_whole_sample",
    "phi_closed_form_whole_sample",
    "beta_whole_sample",
    "phi_whole_sample",
]
# Worked out apart from this code, with the mean and the deviation of the logarithm last.
CHECKS = [
    (SHEAR, None, "csa-s806-12-shear", "571 1.320 .478 .643 .373 .409 1.69 .317 .1956 .3868"),
    (SHEAR, SLENDER, "csa-s806-12-shear", "403 1.141 .313 .679 .451 .530 2.12 .468 .0898 .2892"),
    (SHEAR, SLENDER, "aci-440-1r-15", "403 1.992 .410 1.073 .667 .730 2.96 .597 .6269 .3370"),
    (SHEAR, SLENDER, "aci-440-11-22-shear", "403 1.737 .331 1.019 .671 .771 3.19 .671 .5071 .2955"),
    (BOND, None, "maeda-1997", "1539 1.114 .264 .681 .462 .583 2.37 .531 .0721 .2775"),
    (BOND, None, "chen-teng-2001", "1539 1.179 .269 .725 .494 .609 2.52 .552 .1284 .2737"),
    ("frp-rc-columns-concentric", None, "maranan-2016", "117 1.012 .086 .870 .765 .820 3.43 .739 .0082 .0886"),
]


def gain(fco):
    return 1.5 * fco


def lab(count=60, studies=12):
    """Made-up tests."""
    generator = np.random.default_rng(0)
    fco = np.linspace(20, 79, count)
    fcc = gain(fco) * generator.lognormal(0.05, 0.15, count)
    names = [f"Lab {row % studies}" for row in range(count)]
    return pl.DataFrame(
        {"study": names, "D": 150.0, "t": 1 + fco % 3, "Ef": 30.0, "eps_h": 0.015, "fco": fco, "fcc": fcc}
    )


def equation(formula=gain, **more):
    return frpbench.Equation("mine", formula, "confined-circular", **more)


def assessed(source, model, **keywords):
    problem = None if isinstance(source, str) else "confined-circular"
    return frpbench.reliability(source, models=model, problem=problem, jobs=1, **keywords)


def row_of(source, model, **keywords):
    return assessed(source, model, **keywords).table.row(0, named=True)


@pytest.mark.parametrize(("name", "where", "model", "printed"), CHECKS)
@pytest.mark.slow
def test_the_check_values_on_the_official_tests(dataset, name, where, model, printed):
    dataset(name)
    found = frpbench.reliability(name, models=model, where=where, ignore_validity=True, jobs=1)
    logs = np.log(found.assessments[name][0].statistics.ratios)
    values = [*found.table.select(KEYS).row(0), logs.mean(), logs.std(ddof=1)]
    for value, expected in zip(values, printed.split(), strict=True):
        assert round(value, len(expected.partition(".")[2])) == float(expected)


def test_the_canadian_rule_with_its_own_factors(dataset):
    dataset(SHEAR)
    row = row_of(SHEAR, "csa-s806-12-shear", where=SLENDER, loads="csa", phi=0.65)
    assert row["beta_whole_sample"] == pytest.approx(2.49, abs=0.005)


@pytest.mark.parametrize("name", ["frp-rc-beam-shear", "frp-rc-columns"])
@pytest.mark.slow
def test_mixed_kinds_are_named_and_each_offered_condition_keeps_one(dataset, name):
    tests, notes = dataset(name), []
    model = frpbench.Equation("mine", lambda fc: 10 * fc, tests.problem.name)
    assert "more than one kind" in row_of(name, model, note=notes.append)["remarks"]
    (mixed,) = (note for note in notes if "mixes kinds" in note)
    rows = [row_of(name, model, **choice.options) for choice in mixed.choices]
    assert sum(row["n"] for row in rows) == len(tests)
    assert not any("kind" in row["remarks"] for row in rows)
    assert all(as_flags(choice.options).startswith("--where") for choice in mixed.choices)


def test_only_tests_within_validity_count_unless_all_are_asked_for():
    model = equation(validity=["fco < 50"])
    valid = lab().filter(pl.col("fco") < 50)
    ratios = valid["fcc"] / gain(valid["fco"])
    row = row_of(lab(), model)
    assert (row["n"], row["outside_validity"], row["studies"]) == (30, 30, 12)
    assert (row["bias"], row["cov"]) == pytest.approx((ratios.mean(), ratios.std() / ratios.mean()))
    design = np.exp(ratios.log().mean() - 3.44 * ratios.log().std())
    assert row["design_factor_whole_sample"] == pytest.approx(design, abs=2e-3)
    everything = row_of(lab(), model, ignore_validity=True)
    assert (everything["n"], everything["outside_validity"]) == (60, 0)


@pytest.mark.parametrize(("loads", "target"), [("aci", 3.5), ("csa", 3.5), ("eurocode", 3.8)])
def test_the_factor_found_reaches_the_target_of_those_loads(loads, target):
    phi = row_of(lab(), equation(), loads=loads, live_to_dead=3)["phi_for_beta"]
    assert row_of(lab(), equation(), loads=loads, live_to_dead=3, phi=phi)["beta"] == pytest.approx(target)


@pytest.mark.parametrize(
    ("tests", "model", "keywords", "reason"),
    [
        (lab(), equation(validity=["fco < 25"]), {}, "has 5 within its validity"),
        (lab(), equation(validity=["fco < 5"]), {}, "has 0 within its validity"),
        (lab(), equation(lambda fco: fco - 20), {}, "zero or less"),
        (lab(), "mean", {"protocol": "random"}, "studies that it is tested on"),
        (lab(), "mean", {"test_size": 0.5}, "studies that it is tested on"),
        (lab().drop("study"), "mean", {}, "no studies"),
        ("gfrp-cylinders", "ann-gfrp-2023", {}, "trained on these tests"),
    ],
)
def test_no_factor_is_given_where_it_would_mislead(tests, model, keywords, reason):
    with pytest.warns(frpbench.FrpbenchWarning) as warned:
        row = row_of(tests, model, **keywords)
    assert {row[key] for key in ("beta", "phi_for_beta", "phi_low", "design_factor", "below_design")} == {None}
    assert reason in row["remarks"]
    assert any(reason in str(warning.message) for warning in warned)


def test_a_fitted_model_is_judged_on_studies_that_it_has_not_seen():
    tests = lab()
    predictions = (
        frpbench.run(tests, problem="confined-circular", models="mean", jobs=1).contests[0].results[0].predictions
    )
    assert row_of(tests, "mean")["bias"] == pytest.approx((tests["fcc"].to_numpy() / predictions).mean())
    by_study = tests.with_columns(part=pl.Series(["train" if row % 12 < 4 else "test" for row in range(60)]))
    row = row_of(by_study, "mean", split="part")
    assert (row["n"], row["studies"]) == (40, 8)
    assert row["phi_low"] < row["phi_for_beta"]


@pytest.mark.parametrize("tests", [lab(studies=4), lab().drop("study")])
def test_an_equation_with_few_or_no_studies_has_a_factor_but_no_interval(tests):
    row = row_of(tests, equation())
    assert row["phi_for_beta"] == pytest.approx(row_of(lab(), equation())["phi_for_beta"])
    assert row["phi_low"] is row["phi_high"] is None
    assert "no interval" in row["remarks"]


def test_a_factor_that_rests_on_the_strain_of_the_test_says_so():
    assert "eps_h from the test" in row_of("gfrp-cylinders", "youssef-2007")["remarks"]  # through the estimate of ffu
    assert "eps_h" not in row_of("gfrp-cylinders-no-strain", "youssef-2007")["remarks"]
    assert row_of("gfrp-cylinders", equation())["remarks"] == ""


@pytest.mark.parametrize(
    ("flag", "value"),
    [("--phi", bad) for bad in (0, -1, 1.3, "nan")]
    + [("--beta", bad) for bad in (0, 35, "nan")]
    + [("--live-to-dead", bad) for bad in (-1, "inf", "nan")]
    + [("--loads", "euro")],
)
def test_impossible_values_are_refused(command, flag, value):
    done = command("reliability", flag, value)
    assert (done.returncode, done.stdout) == (2, "")
    assert flag.lstrip("-") in done.stderr


def test_by_default_the_fixed_equations_of_the_default_dataset_fit_a_narrow_terminal(command):
    rows = json.loads(command("reliability", "--format", "json", "--jobs", 1).stdout)
    models = {row["model"] for row in rows}
    assert {row["dataset"] for row in rows} == {"gfrp-cylinders"}
    assert "lam-teng-2003" in models
    assert not models & {"mean", "ridge", "best-equation"}
    printed = command("reliability", "gfrp-cylinders", "gfrp-cylinders-no-strain", "--jobs", 1).stdout
    assert max(map(len, printed.splitlines())) <= 80
    assert [printed.count(words) for words in ("Loads:", "Method:", "no verdict on a standard")] == [1, 1, 1]


def test_saving_writes_the_table_and_both_plots_and_leaves_no_earlier_plot(tmp_path):
    found = assessed(lab(), equation(), out=tmp_path)
    assert pl.read_csv(tmp_path / "reliability.csv")["phi_for_beta"][0] == found.table["phi_for_beta"][0]
    assert sorted(path.suffix for path in tmp_path.glob("beta-*")) == [".pdf"] * 2 + [".png"] * 2 + [".svg"] * 2
    assert "Live load / dead load" in next(tmp_path.glob("beta-against-load-ratio*.svg")).read_text(encoding="utf-8")
    assessed(lab(), equation(validity=["fco < 25"]), out=tmp_path)
    assert not list(tmp_path.glob("beta-*"))


def test_the_plotted_curves_pass_through_the_numbers_of_the_table():
    from frpbench.commands.reliability.charts import against_factor, against_load_ratio

    long_lower_tail = lab().with_columns(pl.min_horizontal("fcc", 1.1 * gain(pl.col("fco"))))
    found = assessed(long_lower_tail, equation(), loads="csa", live_to_dead=2, phi=0.6)
    row = found.table.row(0, named=True)
    assert row["beta"] < row["beta_whole_sample"] - 0.1
    assert row["below_design"] == (long_lower_tail["fcc"] < row["design_factor"] * gain(lab()["fco"])).sum()
    assert f"{row['phi_for_beta']:.3f}" in found.render() and f"{row['phi_whole_sample']:.3f}" in found.render()
    (assessments,) = found.assessments.values()
    for draw, at in ((against_factor, 0.6), (against_load_ratio, 2)):
        layers = draw(assessments, found.criteria)["concat"][0]["layer"]
        for layer, key in zip(layers[-2:], ("beta_whole_sample", "beta"), strict=True):
            curve = layer["data"].columns
            assert np.interp(at, curve["step"], curve["beta"]) == pytest.approx(row[key], abs=1e-3)
