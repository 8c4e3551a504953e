import json
import sys
from types import SimpleNamespace
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest

import frpbench
from frpbench import Curves, explain
from frpbench.commands.explain.importance import garson
from frpbench.commands.explain.probing import changed
from frpbench.data.specimens import build
from frpbench.errors import InputError, ModelError
from frpbench.training.encoding import Scale


@pytest.fixture
def explained(command):
    return lambda *arguments: command("explain", "--dataset", "gfrp-cylinders", *arguments)


def test_importance_is_zero_for_an_unused_input_and_as_expected_for_a_used_one(cylinders):
    model = frpbench.Equation("double", lambda fco, t: 2 * fco + 0 * t, "confined-circular")
    table = explain(model, cylinders, only="importance")["importance"]
    fco, fcc = cylinders.columns["fco"], cylinders.target
    unshuffled, every_pair = (100 * np.abs(2 * values / fcc - 1).mean() for values in (fco, fco[:, None]))
    assert table["input"].to_list() == ["fco", "t"]
    assert table["mape"][0] == pytest.approx(unshuffled)
    assert table["mape_increase"].to_list() == [pytest.approx(every_pair - unshuffled, rel=0.15), 0]


def test_importance_is_taken_on_held_out_rows():
    """A learner that memorises noise seems to need it on its training rows, and not on others."""
    from sklearn.neighbors import KNeighborsRegressor

    generator = np.random.default_rng(1)
    frame = pl.DataFrame({"study": np.arange(200) // 10, "noise": generator.uniform(1, 2, 200)})
    tests = frpbench.load(frame.with_columns(y=generator.uniform(1, 2, 200)), target="y", study=["study"])
    learner = frpbench.Learner("memory", KNeighborsRegressor(n_neighbors=1))
    row = explain(learner, tests, only="importance", repeats=1, folds=2, jobs=1)["importance"].row(0, named=True)
    assert row["mape"] > 18
    assert abs(row["mape_increase"]) < 4


def test_garson_matches_a_hand_calculation():
    layers = [(np.array([[1.0, -2.0], [3.0, 2.0]]), np.zeros(2)), (np.array([[-4.0], [1.0]]), np.zeros(1))]
    view = SimpleNamespace(encoding=SimpleNamespace(inputs=[Scale("a"), Scale("b")]))
    table = garson(SimpleNamespace(view=view, estimator=SimpleNamespace(layers=lambda: layers)))
    # a: 1/4 of 4 and 1/2 of 1; b: 3/4 of 4 and 1/2 of 1; each over 5.
    assert dict(table.rows()) == pytest.approx({"a": 30, "b": 70})


def test_curves_follow_the_equation_and_mark_where_the_tests_end(cylinders):
    asked = Curves("t", [1, 2, 9], "fco", [30, 40], {"D": 150, "Ef": 25, "eps_h": 0.015})
    found = explain("lam-teng-2003,linear", cylinders, only="curves", curves=asked)
    table = found["curves"].filter(model="lam-teng-2003")
    assert table["prediction"].to_list() == pytest.approx([fco + 16.5 * t for fco in (30, 40) for t in (1, 2, 9)])
    assert table["outside_tests"].to_list() == [False, False, True] * 2
    assert found["curves"].filter(model="linear")["prediction"].count() == 6
    assert "D = 150 mm, Ef = 25 GPa" in found.held


def test_default_curves_sweep_an_input_that_can_move_alone(dataset):
    model = frpbench.Equation("gross", lambda Ag, fc, D=0.0: 0.85 * fc * Ag / 1000, "column-axial")
    tests = dataset("frp-rc-columns-concentric")
    table = explain(model, tests, only="curves", repeats=1)["curves"]
    assert table["input"][0] == "fc"
    with pytest.raises(InputError, match="impossible specimen"):
        explain(model, tests, only="curves", curves=Curves("Ag", [20000], "D", [400]))


def test_an_exact_function_of_a_changed_input_changes_with_it():
    columns = [frpbench.Column("side", "side"), frpbench.Column("area", "area")]
    exact = frpbench.Estimate("area", "side squared", lambda side: side**2, exact=True)
    problem = frpbench.Problem("squares", "Squares", frpbench.Column("y", "y"), columns, estimates=[exact])
    tests = build(frpbench.Card("squares"), problem, pl.DataFrame({"side": [2.0], "y": [1.0]}))
    assert changed(tests, {"side": pl.Series([3.0])}).columns["area"] == pytest.approx([9])


@pytest.mark.parametrize("protocol", ["grouped", "holdout"])
def test_a_sweep_scores_as_a_run_does(cylinders, protocol):
    shared = {"protocol": protocol, "repeats": 2 if protocol == "grouped" else None, "jobs": 1}
    table = explain("ridge", cylinders, only="sweep", sweep=("alpha", [1, 300]), **shared)["sweep"]
    run = frpbench.run(cylinders, models="ridge", params={"ridge": {"alpha": 300}}, **shared)
    scores = dict(table.filter(value="300").select("split", "rmse").rows())
    parts = run.contests[0].folds.parts()
    assert {p: scores[p] for p in parts} == pytest.approx({p: run.scores(part=p)["rmse"][0] for p in parts})
    assert table.filter(split="training")["mape"].diff()[1] > 0


def test_the_chosen_parameters_are_those_of_the_best_trial(cylinders):
    found = explain("ridge-tuned", cylinders, only=["tuning", "parameters"])
    best = found["tuning"].filter(state="complete").sort("error").row(0, named=True)
    chosen = found["parameters"].filter(source="tuned")
    assert found["tuning"].height == 9
    assert {chosen["parameter"][0]: float(chosen["value"][0])} == json.loads(best["parameters"])


def test_shap_values_of_an_additive_model_are_its_terms(cylinders):
    pytest.importorskip("shap", reason="needs the shap extra")
    model = frpbench.Equation("additive", lambda fco, t: fco + 10 * t, "confined-circular")
    table = explain(model, cylinders, only="shap")["shap"]
    for name, slope in (("fco", 1), ("t", 10)):
        rows = table.filter(input=name)
        assert (rows["shap"] - slope * rows["value"].cast(float)).std() == pytest.approx(0, abs=1e-8)
    totals = table.group_by("specimen").agg(pl.col("shap").sum() + (pl.col("base") - pl.col("prediction")).first())
    assert totals["shap"].abs().max() < 1e-8


def test_shap_never_asks_about_an_impossible_specimen():
    pytest.importorskip("shap", reason="needs the shap extra")
    columns = [frpbench.Column("inner", "inner width"), frpbench.Column("outer", "outer width")]
    rule = frpbench.Rule("must fit inside", lambda inner, outer: inner < outer)
    problem = frpbench.Problem("tubes", "Tubes", frpbench.Column("y", "y"), columns, rules=[rule])
    inner = np.arange(1.0, 13)
    tests = build(frpbench.Card("tubes"), problem, pl.DataFrame({"inner": inner, "outer": 1.5 * inner, "y": inner}))
    model = frpbench.Equation("wall", lambda inner, outer: np.sqrt(outer - inner), "tubes")
    table = explain(model, tests, only="shap", plugins=[problem])["shap"]
    totals = table.group_by("specimen", maintain_order=True).agg(pl.col("shap").sum() + pl.col("base").first())
    assert totals["shap"].to_list() == pytest.approx(np.sqrt(inner / 2))


def test_shap_says_how_to_install_it(cylinders, monkeypatch):
    monkeypatch.setitem(sys.modules, "shap", None)
    with pytest.raises(InputError, match=r"pip install .*\[shap\]"):
        explain("ridge", cylinders, shap=True)


def test_the_command_prints_each_topic_and_saves_its_plots(tmp_path, explained, monkeypatch):
    monkeypatch.setattr("frpbench.views.figures.files.DOTS_PER_INCH", 30)  # only to draw sooner
    printed = explained(
        *("--model", "ann-tuned", "--trials", "2", "--repeats", "1", "--folds", "2", "--jobs", "1"),
        *("--set", "ann-tuned.trend=false", "--set", "ann-tuned.ensemble=1"),
        *("--sweep", "neurons=2..3", "--out", str(tmp_path)),
    ).stdout
    topics = ["importance", "garson", "errors", "curves", "tuning", "sweep"]
    assert all(f"{topic}: " in printed for topic in [*topics, "parameters", "scaling"])
    for topic in topics:
        assert pl.read_csv(tmp_path / f"{topic}.csv").height > 0
        assert (tmp_path / f"{topic}.png").read_bytes().startswith(b"\x89PNG")
        drawn = ElementTree.parse(tmp_path / f"{topic}.svg").iter()
        assert any(mark.get("aria-roledescription") in ("bar", "point", "line mark") for mark in drawn)


def test_saving_leaves_a_users_file_alone(cylinders, tmp_path):
    (tmp_path / "parameters.csv").write_text("mine")
    with pytest.raises(InputError, match="left alone"):
        explain("ridge", cylinders, only="parameters").save(tmp_path)
    assert (tmp_path / "parameters.csv").read_text() == "mine"


def test_json_holds_every_table(explained):
    document = json.loads(explained("--model", "linear", "--only", "parameters,formula", "--format", "json").stdout)
    assert list(document) == ["parameters", "formula", "short_formula"]
    assert len(document["short_formula"]["linear"]) < len(document["formula"]["linear"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--only importence", "Did you mean importance"),
        ("--only garson", "Nothing applies to ridge"),
        ("--only sweep", "needs a parameter"),
        ("--sweep alpa=1,2", "Did you mean alpha"),
        ("--sweep alpha=0.1..2", "whole numbers"),
        ("--sweep alpha=1..500", "from 1 to 100 values"),
        ("--vary thickness", "Unknown input"),
        ("--vary fibre", "is a category"),
        ("--vary t=3..1", "the lower first"),
        ("--vary t --by t", "a different input"),
        ("--at eps_h=1.5", "a fraction"),
        ("--vary t --vary D", "--vary is given twice"),
        ("--sweep alpha=1,2 --set ridge.alpha=3", "both swept and fixed"),
        ("--at fco=high", "is refused"),
        ("--format csv", "one table"),
    ],
)
def test_bad_options_are_refused(arguments, message, explained):
    done = explained("--model", "ridge", *arguments.split())
    assert done.returncode == 2
    assert message in done.stderr


def test_a_model_that_raises_is_named(cylinders):
    with pytest.raises(ModelError, match=r"ann failed on gfrp-cylinders: .*at least 1"):
        explain("ann", cylinders, only="garson", params={"ann": {"neurons": 0}})
