import pickle
import re
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import config_context
from sklearn.base import clone
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import frpbench
from frpbench.core.settings import Settings
from frpbench.engine.experiment import Experiment
from frpbench.registry.discovery import discover
from frpbench.registry.given_models import as_models

PROBLEM = "confined-circular"


@pytest.mark.parametrize("name", ["lam-teng-2003", "ridge-tuned", "hybrid-gpr"])
def test_a_fit_is_that_of_the_harness_and_survives_a_clone_and_a_pickle(cylinders, name):
    catalogue = discover()
    experiment = Experiment(catalogue, cylinders, Settings.of(jobs=1, trials=3))
    expected = experiment.fit(catalogue.model(name, PROBLEM)).predict(cylinders.columns)
    model = pickle.loads(pickle.dumps(clone(frpbench.estimator(name, PROBLEM, trials=3))))
    fitted = pickle.loads(pickle.dumps(model.fit(cylinders.X, cylinders.y)))
    assert fitted.predict(cylinders.X) == pytest.approx(expected, rel=1e-9)
    assert fitted.predict(pd.DataFrame(cylinders.X.to_dict(as_series=False))) == pytest.approx(expected, rel=1e-9)


def test_cross_validation_gives_the_predictions_of_a_run_where_there_are_categories_and_gaps(dataset):
    tests = dataset("frp-rc-columns")
    for result in frpbench.run(tests, models="linear,csa-s806-12", repeats=1, jobs=1).contests[0].results:
        predicted = cross_val_predict(
            frpbench.estimator(result.model.name, tests), tests.X, tests.y, cv=tests.cv(repeats=1)
        )
        assert predicted == pytest.approx(result.predictions[0], nan_ok=True)


class Witness:
    def fit(self, x, y, groups, inner_folds):
        self.seen = groups, inner_folds

    def predict(self, x):
        return np.zeros(len(x))


def test_inner_folds_keep_studies_whole_though_no_groups_are_given(cylinders):
    rows = np.random.default_rng(0).permutation(len(cylinders))[:80]
    X, y, studies = cylinders.X[rows], cylinders.y[rows], cylinders.groups[rows]
    model = frpbench.estimator(frpbench.Learner("witness", Witness, groups=True), PROBLEM)
    groups, inner_folds = model.fit(X, y).fitted_.estimator.seen
    assert groups.tolist() == studies.tolist()
    assert len(set(zip(studies, inner_folds, strict=True))) == len(set(studies))
    splits = list(cylinders.cv(repeats=1).split(X, y))
    assert sorted(np.concatenate([held_out for _, held_out in splits])) == list(range(80))
    assert not any(set(studies[training]) & set(studies[held_out]) for training, held_out in splits)
    with pytest.warns(frpbench.FrpbenchWarning, match="studies"):
        model.fit(X * 1.01, y)
    with pytest.raises(frpbench.InputError, match="groups"):
        cylinders.cv().split(X * 1.01, y)


@pytest.fixture(scope="module")
def beams():
    """Twelve invented studies. The last beams of neighbouring ones have the same inputs, in pairs."""
    generator = np.random.default_rng(0)
    bounds = {"b": (150, 300), "d": (200, 400), "a_d": (2.5, 5), "fc": (25, 60), "rho": (0.005, 0.02), "Ef": (40, 140)}
    columns = {name: generator.uniform(low, high, 48).round(4) for name, (low, high) in bounds.items()}
    for values in columns.values():
        values[7::8] = values[3::8]
    V = 1e-4 * columns["b"] * columns["d"] * np.sqrt(columns["fc"]) * generator.lognormal(0, 0.1, 48)
    frame = pl.DataFrame({"study": np.repeat([f"Lab {n}" for n in range(12)], 4), **columns, "V": V})
    return frpbench.load(frame, problem="beam-shear")


@given(
    order=st.permutations(range(48)),
    count=st.sampled_from([30, 48]),
    columns=st.sampled_from(["frame", "array", "fewer", "scaled"]),
    target=st.sampled_from(["measured", "logarithm", None]),
    labels=st.sampled_from(["studies", "numbers", None]),
)
def test_cv_splits_no_study_however_the_rows_arrive(beams, order, count, columns, target, labels):
    rows = np.array(order[:count])
    X, studies = beams.X[rows], beams.groups[rows]
    X = {"frame": X, "array": X.to_numpy(), "fewer": X.drop("Ef").to_numpy(), "scaled": X * 2}[columns]
    y = {"measured": beams.y[rows], "logarithm": np.log(beams.y[rows]), None: None}[target]
    groups = {"studies": studies, "numbers": np.unique(studies, return_inverse=True)[1], None: None}[labels]
    is_whole_target = np.array_equal(y, beams.y)
    if columns in ("fewer", "scaled") and groups is None and not is_whole_target:
        with pytest.raises(frpbench.InputError, match="give their studies as groups"):
            beams.cv().split(X, y, groups)
        return
    splits = list(beams.cv(repeats=1).split(X, y, groups))
    assert sorted(np.concatenate([held_out for _, held_out in splits])) == list(range(count))
    assert not any(set(studies[training]) & set(studies[held_out]) for training, held_out in splits)


def test_reordered_rows_get_the_folds_of_a_run(beams):
    order, cv = np.random.default_rng(1).permutation(48), beams.cv()
    X, y, studies = beams.X[order], beams.y[order], beams.groups[order]
    of_run = [held_out.tolist() for _, held_out in cv]
    for given_rows in ((X, y), (X.drop("Ef"), None, studies)):
        assert [sorted(order[held_out]) for _, held_out in cv.split(*given_rows)] == of_run
    with config_context(enable_metadata_routing=True):
        routed = cross_val_predict(Ridge(), X * 2, y, cv=beams.cv(repeats=1), params={"groups": studies})
    assert routed == pytest.approx(cross_val_predict(Ridge(), beams.X * 2, beams.y, cv=beams.cv(repeats=1))[order])
    with pytest.raises(frpbench.InputError, match="in the order of X"):
        cv.split(X, y, beams.groups)
    with pytest.raises(frpbench.InputError, match="in their order"):
        beams.cv("holdout").split(X.drop("Ef"), y, studies)


@pytest.mark.parametrize("name", ["ridge", "aci-440-1r-15"])
def test_the_headers_and_units_of_a_file_are_read(beams, name):
    as_published = beams.X.select(
        (pl.col("b") / 25.4).alias("bw (in)"),
        (pl.col("rho") * 100).alias("rho_f (%)"),
        pl.col("a_d").alias("a/d"),
        pl.Series("Vexp (kN)", beams.y),
        deff="d",
        Efrp="Ef",
        fc="fc",
        Reference=pl.Series(beams.groups),
    )
    expected = frpbench.estimator(name, beams).fit(beams.X, beams.y).predict(beams.X)
    fitted = frpbench.estimator(name, beams).fit(as_published, beams.y)
    assert fitted.predict(as_published) == pytest.approx(expected)
    assert fitted.predict(beams.X) == pytest.approx(expected)
    with pytest.raises(frpbench.InputError, match="both give d"):
        fitted.predict(as_published.with_columns(d=1.0))


def test_no_column_is_silently_left_out(beams):
    X = beams.X.rename({"b": "one", "d": "two"})
    assert frpbench.estimator("ridge", beams).fit(X, beams.y).inputs_ == X.columns
    with pytest.warns(frpbench.FrpbenchWarning, match="does not read mine"):
        frpbench.estimator("aci-440-1r-15").fit(beams.X.with_columns(mine=1.0), beams.y)


@pytest.mark.parametrize("width", [5, 7])
def test_an_array_of_another_width_is_refused(beams, width):
    fitted = frpbench.estimator("ridge").fit(beams.X.to_numpy(), beams.y)
    with pytest.raises(frpbench.InputError, match=f"X has {width} features"):
        fitted.predict(np.ones((3, width)))


@pytest.mark.parametrize("name", ["ridge", "decision-tree"])
def test_a_learner_passes_the_checks_of_scikit_learn(name):
    results = check_estimator(frpbench.estimator(name), on_fail=None, on_skip=None)
    not_passed = {result["check_name"]: result for result in results if result["status"] != "passed"}
    # It is for arrays on a GPU and their like, and scikit-learn runs it only where SCIPY_ARRAY_API is set.
    assert not_passed.pop("check_array_api_input", {}).get("status") != "failed"
    assert {check: result["exception"] for check, result in not_passed.items()} == {}
    assert len(results) > 45


def test_an_equation_fails_only_the_checks_that_fit_it_on_an_array_with_no_names():
    results = check_estimator(frpbench.estimator("lam-teng-2003"), on_fail=None, on_skip=None)
    failures = {result["check_name"]: result["exception"] for result in results if result["status"] == "failed"}
    causes = {check: f"{error} {error.__cause__}" for check, error in failures.items()}
    assert {check: cause for check, cause in causes.items() if "reads columns by name" not in cause} == {}
    assert sum(result["status"] == "passed" for result in results) > 15


def test_pipelines_and_searches(cylinders):
    X, y, cv = cylinders.X, cylinders.y, cylinders.cv(repeats=1)
    plain = {"log_inputs": False, "log_target": False}
    ours = make_pipeline(StandardScaler(), frpbench.estimator("linear", PROBLEM, **plain))
    theirs = make_pipeline(StandardScaler(), Ridge(1e-9))
    assert cross_val_predict(ours, X, y, cv=cv) == pytest.approx(cross_val_predict(theirs, X, y, cv=cv))
    assert GridSearchCV(frpbench.estimator("lam-teng-2003"), {"k": [0.1, 3, 30]}, cv=cv).fit(X, y).best_params_ == {
        "k": 3
    }


def test_an_equation_refuses_columns_without_names_or_in_other_units(cylinders):
    model = frpbench.estimator("lam-teng-2003")
    with pytest.raises(frpbench.InputError, match="by name"):
        model.fit(cylinders.X.to_numpy(), cylinders.y)
    with pytest.raises(frpbench.InputError, match="Ef = "):
        model.fit(cylinders.X, cylinders.y).predict(cylinders.X.with_columns(cylinders.X["Ef"] * 1000))


def test_bare_estimators_get_names_of_their_own():
    given = [Ridge(), "ridge", make_pipeline(StandardScaler(), Ridge()), RandomForestRegressor()]
    names = [getattr(model, "name", model) for model in as_models(given)]
    assert names == ["my-ridge", "ridge", "my-ridge-2", "my-random-forest-regressor"]


def test_the_example_of_the_manual_runs_and_scores_its_array(capsys):
    page = (Path(__file__).parents[2] / "docs/reference/scikit-learn.md").read_text("utf-8")
    names = {}
    exec(re.search(r"```python\n(.*?)```", page, re.S)[1], names)
    printed = capsys.readouterr().out
    mape = 100 * np.abs(names["predicted"] / names["tests"].y - 1).mean()
    assert re.search(rf"my-stack.* {mape:.1f}", printed)
    assert "my-ridge" in printed
    with pytest.raises(frpbench.InputError, match="114 tests"):
        frpbench.score(names["tests"], names["predicted"][1:])
