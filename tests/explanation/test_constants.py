import numpy as np
import polars as pl
import pytest

import frpbench
from frpbench import Equation


def one(fco, fl_nominal, k=1.0):
    return fco + k * fl_nominal


def tied(fco, fl_nominal, c=1.0, k1=1.0, k2=2.0, idle=5.0):
    return c * fco + k1 * k2 * np.minimum(fl_nominal, 1000 * idle)


@pytest.fixture(scope="module")
def tests():
    """Twenty studies of ten near copies. Each study has its own k, about 3."""
    generator = np.random.default_rng(0)
    ks = generator.normal(3, 0.3, 20)
    t = generator.uniform(0.9, 1.1, 200)
    rows = {"study": np.repeat([f"Study {letter}" for letter in "ABCDEFGHIJKLMNOPQRST"], 10), "t": t}
    rows["fcc"] = 40 + np.repeat(ks, 10) * 2 * 750 * t / 150
    frame = pl.DataFrame(rows).with_columns(D=150, fco=40, Ef=50, ffu=750)
    return frpbench.load(frame, problem="confined-circular"), ks


def test_an_interval_is_as_wide_as_the_scatter_between_studies_makes_it(tests):
    loaded, ks = tests
    found = frpbench.explain(Equation("one", one, "confined-circular", free=["k"]), loaded, only="constants", jobs=1)
    (row,) = found["constants"].to_dicts()
    assert row["value"] == round(row["value"], 2) == pytest.approx(ks.mean(), abs=0.04)
    assert (row["high"] - row["low"]) / 2 == pytest.approx(2.093 * ks.std(ddof=1) / np.sqrt(20), rel=0.2)


def test_constants_that_cannot_be_told_apart_are_named_and_get_no_interval(cylinders, monkeypatch):
    monkeypatch.setattr("frpbench.commands.explain.constants.RESAMPLES", 20)

    def formula(fco, fl_actual, c=1.0, k1=1.0, k2=2.0, idle=5.0):
        return tied(fco, fl_actual, c, k1, k2, idle)

    notes = []
    model = Equation("tied", formula, "confined-circular", free=["c", "k1", "k2", "idle"])
    table = frpbench.explain(model, cylinders, only="constants", jobs=1, note=notes.append)["constants"]
    assert table["determined"].to_list() == table["low"].is_not_null().to_list() == [True, False, False, False]
    assert sum("k1 and k2 cannot be told apart" in note or "idle changes no" in note for note in notes) == 2


def faint(fco, fl_nominal, k=3.0, x=0.1):
    """The tests hold no effect of the kind that x measures."""
    return fco + k * fl_nominal + x * np.sin(40 * fl_nominal)


@pytest.mark.parametrize(
    ("bounds", "determined", "reason"),
    [
        ({}, [True, False], "x is not determined: its interval includes zero"),
        ({"k": (None, 3.0), "x": (0.05, 0.2)}, [False, False], "bound of 3"),
    ],
)
def test_a_constant_that_the_tests_do_not_fix_is_not_determined(tests, monkeypatch, bounds, determined, reason):
    monkeypatch.setattr("frpbench.commands.explain.constants.RESAMPLES", 40)
    notes = []
    model = Equation("faint", faint, "confined-circular", free=["k", "x"], bounds=bounds)
    table = frpbench.explain(model, tests[0], only="constants", jobs=1, note=notes.append)["constants"]
    assert table["determined"].to_list() == determined
    assert any(reason in note for note in notes)


@pytest.mark.parametrize(("low", "high", "is_determined"), [(0.4, 2.7e7, False), (-900, -50, False), (90, 800, True)])
def test_an_interval_must_fix_the_order_of_magnitude(tests, monkeypatch, low, high, is_determined):
    monkeypatch.setattr("frpbench.commands.explain.constants._intervals", lambda *_: {"k": (low, high)})
    model = Equation("one", one, "confined-circular", free=["k"])
    table = frpbench.explain(model, tests[0], only="constants", jobs=1, note=[].append)["constants"]
    assert table["determined"].item() is is_determined


@pytest.mark.parametrize(
    "model", ["lam-teng-2003", "ann", "genetic-programming --set genetic-programming.population=30"]
)
def test_latex_is_mathematics_with_its_symbols_defined(command, model):
    options = ["--dataset=gfrp-cylinders", "--only=formula", "--format=latex", "--jobs=1"]
    printed = command("explain", "--model", *model.split(), *options).stdout
    mathematics = printed.partition(r"\begin{align*}")[2].partition(r"\end{align*}")[0]
    assert r"&f_{\text{cc}}^{\prime} =" in mathematics
    assert not set("%*") & set(mathematics)
    assert "unconfined strength (MPa)" in printed


def test_with_a_ratio_as_the_target_a_learner_learns_it(cylinders):
    ratio = cylinders.y / cylinders.columns["fco"]
    formula = frpbench.explain("linear", "gfrp-cylinders", target="Ks", only="formula", jobs=1).formulas["linear"]
    names = {name: values[0] for name, values in cylinders.columns.items()} | {"log": np.log, "exp": np.exp}
    exec(formula, names)
    inputs = np.column_stack([np.ones(len(ratio)), np.log(cylinders.X["D", "t", "fco", "Ef", "eps_h"].to_numpy())])
    assert names["Ks"] == pytest.approx(np.exp(inputs[0] @ np.linalg.lstsq(inputs, np.log(ratio))[0]))

    run = frpbench.run("gfrp-cylinders", models="mean", target="Ks", repeats=1, jobs=1)
    training, held_out = next(iter(cylinders.cv(repeats=1)))
    expected = ratio[training].mean() * cylinders.columns["fco"][held_out]
    assert run.contests[0].results[0].predictions[0, held_out] == pytest.approx(expected)
    assert run.score_on == "Ks"
    with pytest.raises(frpbench.InputError, match="fcc or Ks"):
        frpbench.load("gfrp-cylinders", target="fco")
