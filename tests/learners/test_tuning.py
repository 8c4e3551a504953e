"""What the harness adds to any learner with a space: the trend under it, and the ensemble of its best trials."""

import math
import pickle
from dataclasses import dataclass

import numpy as np
import polars as pl
import pytest
from sklearn.linear_model import Ridge
from sklearn.neighbors import KNeighborsRegressor

import frpbench
from frpbench import Encoding, InputError, Learner
from frpbench.core.settings import TuningOptions
from frpbench.registry.discovery import discover
from frpbench.training import trend
from frpbench.training.fit import fit
from frpbench.training.parameters import with_params
from frpbench.training.training_set import Sample

STUDIES = np.repeat(np.arange(12), 6).astype(str)
SINGLE = {"trend": False, "ensemble": 1}


def law(size, tilt):
    return 10 * size**1.5 * np.exp(0.2 * tilt)


def invented(noise=0.03):
    generator = np.random.default_rng(0)
    columns = {"size": generator.uniform(1, 9, 72), "tilt": generator.uniform(-1, 1, 72)}
    return Sample(columns, law(**columns) * generator.lognormal(0, noise, 72), STUDIES, STUDIES)


def table():
    rows = invented(0.1)
    return pl.DataFrame({**rows.columns, "load": rows.target, "study": STUDIES})


def grid(**values):
    def space(trial):
        return {name: trial.suggest_categorical(name, choices) for name, choices in values.items()}

    return {"space": space, "exhaustive": True}


@dataclass
class Constant:
    level: float = 0.0

    def fit(self, x, y):
        self.y_ = y
        return self

    def predict(self, x):
        return np.full(len(x), self.level)


def test_the_trend_is_generalised_ridge_regression(monkeypatch):
    monkeypatch.setattr(trend, "REWEIGHTINGS", 0)
    rows = invented(0.2).take(np.arange(72) % 7 > 0)
    encoding = Encoding.fit(rows.columns, rows.target)
    x = encoding.matrix(rows.columns)
    tilt = rows.columns["tilt"]
    terms = np.column_stack([np.log(rows.columns["size"]), tilt / tilt.std(), np.ones(len(x))])
    precision = np.linalg.inv(np.eye(len(x)) + 0.3 / 0.7 * (rows.studies[:, None] == rows.studies))
    normal = terms.T @ precision @ terms + np.diag([0.09, 3, 0])
    by_hand = np.exp(terms @ np.linalg.solve(normal, terms.T @ precision @ np.log(rows.target)))
    assert trend.Trend.fit(encoding, x, rows.target, rows.studies).predict(x) == pytest.approx(by_hand)


def test_an_outlier_hardly_moves_the_trend():
    rows = invented()
    rows.target[rows.columns["size"].argmin()] *= 1000
    encoding = Encoding.fit(rows.columns, rows.target)
    x = encoding.matrix(rows.columns)
    predicted = trend.Trend.fit(encoding, x, rows.target, STUDIES).predict(x)
    assert predicted == pytest.approx(law(**rows.columns), rel=0.1)


def test_a_contributor_s_learner_follows_a_power_beyond_the_tests_but_no_exponential():
    learner = Learner("near", KNeighborsRegressor(), **grid(n_neighbors=[3, 6, 12]))
    far = {"size": np.array([40.0, 5, 5]), "tilt": np.array([0, 1, 500.0])}
    predicted = fit(learner, invented(), 0, TuningOptions()).predict(far)
    assert predicted == pytest.approx([law(40, 0), law(5, 1), law(5, 1)], rel=0.1)
    without = fit(with_params(learner, {"trend": False}, None), invented(), 0, TuningOptions())
    assert "over_power_law" not in without.details()
    assert without.predict(far)[0] < 0.2 * law(40, 0)


def test_the_ensemble_is_the_geometric_mean_of_the_best_trials_that_are_close():
    learner = Learner("flat", Constant, **grid(level=[0.0, 0.05, 0.25, 3.0]), params={"trend": False})
    rows = invented()
    logs = np.log(rows.target)
    for size, levels in ((1, [0.0]), (2, [0.0, 0.05]), (4, [0.0, 0.05, 0.25])):
        fitted = fit(with_params(learner, {"ensemble": size}, None), rows, 0, TuningOptions())
        assert sorted(trial.params["level"] for trial in fitted.history if trial.used) == levels
        assert fitted.details().get("trials_averaged", 1) == len(levels)
        assert fitted.predict(rows.columns) == pytest.approx(np.exp(logs.mean() + logs.std() * np.mean(levels)))


def test_the_single_model_is_the_estimator_with_the_best_trial_s_parameters():
    learner = Learner("line", Ridge(), **grid(alpha=[0.1, 1.0, 30.0]))
    rows = invented(0.2)
    fitted = fit(with_params(learner, SINGLE, None), rows, 0, TuningOptions())
    x = np.column_stack([np.log(rows.columns["size"]), rows.columns["tilt"]])
    x = (x - x.mean(axis=0)) / x.std(axis=0)
    by_hand = Ridge(fitted.params["alpha"]).fit(x, np.log(rows.target)).predict(x)
    assert fitted.predict(rows.columns) == pytest.approx(np.exp(by_hand))


@pytest.mark.parametrize("asks", [{"sees": "frame"}, {"params": {"log_target": False, "scaling": "none"}}])
def test_a_learner_that_asks_for_the_raw_target_gets_it(asks):
    rows = invented()
    middle = float(np.median(rows.target))
    fitted = fit(Learner("raw", Constant, **grid(level=[0.9 * middle, middle]), **asks), rows, 0, TuningOptions())
    assert all(member.y_ == pytest.approx(rows.target) for member in fitted.estimator.members)
    assert fitted.predict(rows.columns) == pytest.approx(0.95 * middle)


def test_a_factory_s_own_trend_parameter_stays_its_own():
    learner = Learner("kriging", lambda trend=0.0: Constant(trend), **grid(trend=[0.1]))
    fitted = fit(learner, invented(), 0, TuningOptions())
    assert (fitted.estimator.level, fitted.view.trend) == (0.1, None)
    assert frpbench.check(learner)


@pytest.mark.parametrize("params", [{"ensemble": 0}, {"ensemble": 2.5}, {"ensemble": True}, {"trend": "yes"}])
def test_a_bad_trend_or_ensemble_is_refused(params):
    with pytest.raises(InputError, match="must be"):
        with_params(discover().model("svr-tuned", ""), params, None)


@pytest.mark.parametrize("name", [model.name for model in discover().models if getattr(model, "space", None)])
def test_a_tuned_fit_is_small_and_predicts_alike_after_pickling(name):
    rows = invented()
    fitted = fit(discover().model(name, ""), rows, 0, TuningOptions(trials=4))
    saved = pickle.dumps(fitted.estimator)
    x, _ = fitted.view.show(rows.columns)
    assert len(saved) < 1_000_000
    assert pickle.loads(saved).predict(x) == pytest.approx(fitted.estimator.predict(x))


def test_changing_a_study_s_strengths_changes_none_of_its_own_predictions():
    def predicted(frame):
        models = "ann-tuned,extra-trees-tuned"
        run = frpbench.run(frpbench.load(frame, target="load"), models=models, repeats=1, folds=3, trials=5, jobs=1)
        return np.array([result.predictions[0] for result in run.contests[0].results])

    is_changed = STUDIES == "3"
    before = predicted(table())
    after = predicted(table().with_columns(pl.col("load") * np.where(is_changed, 3, 1)))
    assert (before[:, is_changed] == after[:, is_changed]).all()
    assert (before != after).any(axis=1).all()


@pytest.mark.parametrize(
    "params", [{}, {"ensemble": 1}, {"trend": False}, {"trend": True, "log_target": False}, SINGLE]
)
def test_a_tuned_network_s_formula_is_its_prediction_and_only_a_single_one_has_weights(params):
    tests, notes = frpbench.load(table(), target="load"), []
    options = {"params": {"ann-tuned": params}, "trials": 8, "folds": 2, "repeats": 1, "jobs": 1}
    found = frpbench.explain("ann-tuned", tests, only="formula,weights,garson", note=notes.append, **options)
    new = pl.DataFrame({"size": [0.5, 4.0, 12.0], "tilt": [0.0, -0.4, 1.5]})
    by_formula = []
    for row in new.to_dicts():
        names = vars(math) | row
        exec(found.formulas["ann-tuned"], names)
        by_formula.append(names["load"])
    assert by_formula == pytest.approx(frpbench.predict(new, "ann-tuned", tests, **options)["prediction"].to_list())
    offered = [choice.options for note in notes for choice in getattr(note, "choices", ())]
    is_single = params == SINGLE
    assert ({"garson", "scaling", "weights-ann-tuned-1"} <= set(found.tables)) if is_single else not found.tables
    assert ({"params": {"ann-tuned": SINGLE}} in offered) != is_single


@pytest.mark.parametrize("name", ["decision-tree-tuned", "extra-trees-tuned"])
def test_the_last_digits_of_another_processor_move_no_tuned_tree(cylinders, name):
    """A study's inputs change together, so many splits of real tests are tied."""
    columns = {column.name: column.to_numpy() for column in cylinders.X}
    strengths, studies = np.asarray(cylinders.y), np.asarray(cylinders.groups)
    generator = np.random.default_rng(0)
    nudged = strengths * (1 + 1e-15 * generator.standard_normal(len(strengths)))
    unseen = {column: generator.permutation(values) for column, values in columns.items()}
    model = discover().model(name, "")
    for seed in range(3):
        here, there = (
            fit(model, Sample(columns, y, studies, studies), seed, TuningOptions()) for y in (strengths, nudged)
        )
        assert there.predict(unseen) == pytest.approx(here.predict(unseen), rel=1e-9)
