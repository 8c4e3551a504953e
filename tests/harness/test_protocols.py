from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LinearRegression

import frpbench
from frpbench.core.settings import TuningOptions
from frpbench.data.protocol import assign_folds, make_folds
from frpbench.engine.jobs import sample_for
from frpbench.training.fit import fit


@given(st.lists(st.integers(0, 30), min_size=1, max_size=200), st.integers(2, 7), st.integers(0, 99))
def test_dealing_keeps_blocks_whole_and_folds_level_in_any_row_order(labels, count, seed):
    blocks = np.array(labels).astype(str)
    folds = assign_folds(blocks, count, seed)
    assert all(len(set(folds[blocks == block])) == 1 for block in blocks)
    assert set(folds) == set(range(1, min(count, len(set(labels))) + 1))
    assert np.ptp(np.bincount(folds)[1:]) <= np.bincount(labels).max()
    assert (assign_folds(blocks[::-1], count, seed)[::-1] == folds).all()


def test_random_folds_split_studies_and_repeats_differ(cylinders):
    first, second, _ = make_folds(cylinders, frpbench.Protocol("random")).assignment
    assert sorted(np.bincount(first)[1:]) == [22, 23, 23, 23, 23]
    assert len(set(first[cylinders.groups == "ref-41"])) > 1
    assert (first != second).any()


@pytest.mark.parametrize(("protocol", "shared"), [("grouped", False), ("random", True)])
def test_inner_folds_follow_the_protocol(cylinders, protocol, shared):
    study_of = dict(zip(cylinders.ids, cylinders.groups, strict=True))
    overlaps = []

    class Spy:
        def __init__(self, unused=0):
            pass

        def fit(self, x, y, groups):
            self.seen = set(groups)

        def predict(self, x):
            overlaps.append(bool(self.seen & {study_of[number] for number in x["id"]}))
            return np.ones(len(x))

    spy = frpbench.Learner(
        "spy", Spy, sees="frame", groups=True, space=lambda t: {"unused": t.suggest_float("u", 0, 1)}
    )
    sample = replace(sample_for(spy, cylinders, frpbench.Protocol(protocol)), columns={"id": cylinders.ids * 1.0})
    fit(spy, sample, 0, TuningOptions(trials=1))
    assert overlaps == [shared] * 3


@pytest.mark.slow
def test_changing_a_held_out_fold_s_targets_changes_none_of_its_predictions(cylinders):
    held_out = make_folds(cylinders, frpbench.Protocol(repeats=1)).assignment[0] == 2
    changed = replace(cylinders, frame=cylinders.frame.with_columns(pl.col("fcc") * pl.Series(1.0 + held_out)))
    models = "mean,gpr,ann-tuned,svr-tuned,xgboost-tuned,hybrid-*"
    before, after = (
        frpbench.run(tests, models=models, repeats=1, trials=3, cache=False) for tests in (cylinders, changed)
    )
    for one, other in zip(before.contests[0].results, after.contests[0].results, strict=True):
        same = one.predictions[0] == other.predictions[0]
        assert same[held_out].all() and not same[~held_out].all(), one.model.name


def test_a_run_equals_scikit_learn_by_hand_on_the_exported_folds():
    table = frpbench.export("gfrp-cylinders")
    x, y = np.log(table["D", "t", "fco", "Ef", "eps_h"].to_numpy()), table["fcc"].to_numpy()
    errors = []
    for folds in table["fold_1", "fold_2", "fold_3"].to_numpy().T:
        predicted = np.empty(len(y))
        for test in (folds == fold for fold in range(1, 6)):
            predicted[test] = np.exp(LinearRegression().fit(x[~test], np.log(y[~test])).predict(x[test]))
        errors.append(np.sqrt(np.mean((predicted - y) ** 2)))
    assert frpbench.run(models="linear").scores()["rmse"][0] == pytest.approx(np.mean(errors))


def test_holdout_fits_on_the_training_part_alone_and_reports_each_part(cylinders):
    run = frpbench.run(models="mean", protocol=frpbench.Protocol("holdout", test_size=0.15, validation_size=0.15))
    sizes = {part: run.scores(part=part)["n"][0] for part in ("training", "validation", "testing", "all")}
    assert sizes == {"training": 80, "validation": 17, "testing": 17, "all": 114}
    assert run.scores()["part"][0] == "testing"
    rows = run.predictions()
    assert rows["prediction"].to_list() == pytest.approx([rows.filter(fold=1)["measured"].mean()] * 114)


def test_a_column_can_name_the_split(cylinders):
    labelled = replace(cylinders, labels={"set": np.array(["Train"] * 100 + ["test "] * 14)})
    assert (
        make_folds(labelled, frpbench.Protocol("holdout", split="set")).describe()
        == "holdout, 100 training / 14 testing, by set"
    )
    with pytest.raises(frpbench.InputError, match="specimen 1 has 'tune'"):
        make_folds(
            replace(cylinders, labels={"set": np.array(["tune"] * 114)}), frpbench.Protocol("holdout", split="set")
        )


def test_few_studies_get_fewer_folds_and_no_interval_and_two_are_refused():
    run = frpbench.run(models="ridge-tuned", where="study IN ('ref-36', 'ref-41', 'ref-46')", repeats=1)
    assert run.contests[0].folds.assignment.max() == 3
    assert run.scores().select("status", "mape_low").row(0) == ("ok", None)
    with pytest.raises(frpbench.InputError, match="2 studies"):
        frpbench.run(models="mean", where="study IN ('ref-36', 'ref-41')")
