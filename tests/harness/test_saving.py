import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import frpbench
from frpbench.core.settings import RankingOptions
from frpbench.output.files import OutputFolder
from frpbench.registry.discovery import discover
from frpbench.scoring.metric_names import RANK_BY
from frpbench.scoring.saving import Planned, check_saving, save_results
from frpbench.scoring.store import load_ranking, load_result_sets

FORMAT_1 = Path(__file__).with_name("format-1")


@pytest.fixture(scope="module")
def made(cylinders):
    """A contest on the cylinders as a user's own table."""
    table = cylinders.frame.select("D", "t", "fco", "Ef", "eps_h", "fcc", study=pl.col("group"))

    contests = {}

    def make(models, **options):
        key = repr((models, options))
        if key not in contests:
            run = frpbench.run(table, problem="confined-circular", models=models, repeats=1, **options)
            contests[key] = run.contests[0]
        return contests[key]

    return make


def save(folder, result_set, replace=False):
    notes = []
    save_results(folder, [result_set], RankingOptions(), replace, notes.append)
    return notes


def held(folder):
    contests = frpbench.load_results(folder).contests
    return sorted(f"{c.folds.protocol.name}/{r.model.name}" for c in contests for r in c.results)


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def failing(result_set, name, status="failed"):
    def fail(result):
        return replace(result, status=status, reason="timed out", predictions=result.predictions * np.nan, fits=[])

    return replace(result_set, results=[fail(r) if r.model.name == name else r for r in result_set.results])


GROUPED = ["grouped/linear", "grouped/ridge", "grouped/unconfined"]
RANDOM = ["random/linear", "random/unconfined"]


@pytest.fixture
def folder(made, tmp_path):
    save(tmp_path, made("linear,ridge,unconfined"))
    save(tmp_path, made("linear,unconfined", protocol="random"))
    return tmp_path


@pytest.mark.parametrize(
    ("options", "cause", "left"),
    [
        ({"where": "fco < 60"}, "tests", ["grouped/ridge"]),
        ({"seed": 1}, "folds", ["grouped/ridge", *RANDOM]),
        ({"inputs": "D"}, "inputs", ["grouped/ridge", "grouped/unconfined", "random/unconfined"]),
        ({"params": {"ridge": {"log_inputs": False}}}, "settings", GROUPED + RANDOM),
        ({"inner_folds": 2}, "numbers of trials or inner folds", GROUPED + RANDOM),
    ],
)
def test_other_results_need_replace_which_removes_just_what_no_longer_fits(made, folder, options, cause, left):
    result_set, before = made("ridge", **options), snapshot(folder)
    planned = [Planned(result.model, result.settings, result.provenance) for result in result_set.results]
    with pytest.raises(frpbench.InputError, match=f"other {cause}") as early:
        check_saving(folder, result_set.specimens, result_set.folds, planned)
    with pytest.raises(frpbench.InputError) as late:
        save(folder, result_set)
    assert str(early.value) == str(late.value)
    assert {"replace": True} in [choice.options for choice in early.value.choices]
    assert snapshot(folder) == before

    save(folder, result_set, replace=True)
    assert held(folder) == left
    opened = frpbench.load_results(folder).contests[0]
    assert opened.specimens.learner_inputs == result_set.specimens.learner_inputs
    assert opened.scores().filter(model="ridge")["mape"][0] == result_set.scores()["mape"][0]


def test_trials_count_only_for_a_model_that_is_tuned(made, tmp_path):
    save(tmp_path, made("linear,svr-tuned", trials=1))
    save(tmp_path, made("linear", trials=2))
    with pytest.raises(frpbench.InputError, match="other numbers of trials"):
        save(tmp_path, made("svr-tuned", trials=2))


def test_a_plain_rerun_and_a_further_model_need_no_leave(made, folder):
    assert save(folder, made("ridge,mean")) == []
    assert held(folder) == sorted([*GROUPED, *RANDOM, "grouped/mean"])


def test_equations_fit_beside_learners_of_any_inputs_and_do_not_hide_what_those_saw(made, tmp_path):
    save(tmp_path, made("linear", inputs="D"))
    save(tmp_path, made("unconfined"))
    assert frpbench.load_results(tmp_path).contests[0].specimens.learner_inputs == ["D"]
    with pytest.raises(frpbench.InputError, match="other inputs"):
        save(tmp_path, made("ridge"))


def test_other_predictions_under_one_name_need_replace(made, tmp_path):
    result_set = made("unconfined")
    mine = replace(result_set.results[0], model=replace(result_set.results[0].model, name="mine", kind="self-reported"))
    for _ in range(2):
        save(tmp_path, replace(result_set, results=[mine]))
    doubled = replace(result_set, results=[replace(mine, predictions=2 * mine.predictions)])
    with pytest.raises(frpbench.InputError, match=r"other predictions \(mine\)"):
        save(tmp_path, doubled)
    save(tmp_path, doubled, replace=True)
    assert (frpbench.load_results(tmp_path).contests[0].results[0].predictions == 2 * mine.predictions).all()


@pytest.mark.parametrize("status", ["failed", "not-applicable"])
@pytest.mark.parametrize(("options", "leave"), [({}, False), ({}, True), ({"seed": 1}, True), ({"inputs": "D"}, True)])
def test_a_failure_never_replaces_a_good_result(made, folder, status, options, leave):
    before = snapshot(folder)
    with pytest.warns(frpbench.FrpbenchWarning, match="earlier result"):
        save(folder, failing(made("linear", **options), "linear", status), replace=leave)
    assert snapshot(folder) == before


def test_the_rest_of_a_run_is_saved_beside_a_kept_result(made, folder):
    (note,) = save(folder, failing(made("linear,mean"), "linear"))
    assert "linear gave no result" in note and "timed out" in note
    assert set(frpbench.load_results(folder).scores()["status"]) == {"ok"}
    assert "grouped/mean" in held(folder)


def test_a_stored_failure_gives_way_to_anything(made, tmp_path):
    save(tmp_path, failing(made("linear"), "linear"))
    save(tmp_path, made("mean", seed=1))
    assert held(tmp_path) == ["grouped/mean"]


def test_replace_removes_no_file_that_the_user_edited(made, folder):
    edited = folder / "table/random/linear.json"
    edited.write_text(edited.read_text() + "\n")
    before = snapshot(folder)
    with pytest.raises(frpbench.InputError, match="left alone"):
        save(folder, made("mean", where="fco < 60"), replace=True)
    assert snapshot(folder) == before


def test_contests_that_do_not_fit_each_other_are_not_saved_together(made, tmp_path):
    with pytest.raises(frpbench.InputError, match="Two sets of results"):
        save_results(tmp_path, [made("mean"), made("unconfined", seed=1)], RankingOptions())


def test_learners_that_were_mixed_earlier_open_with_a_mark_and_a_warning(made, folder):
    (ridge,) = made("ridge", inputs="D").results
    OutputFolder(folder).write({"table/grouped/ridge.json": ridge.to_json()})
    with pytest.warns(frpbench.FrpbenchWarning, match="different inputs"):
        opened = frpbench.load_results(folder)
    assert held(folder) == GROUPED + RANDOM
    assert "inputs=set 2 of 2" in str(opened)


def test_a_folder_of_the_first_release_takes_new_results(tmp_path):
    folder = shutil.copytree(FORMAT_1, tmp_path / "old")
    save(folder, frpbench.run(models="linear,mean", repeats=1).contests[0])
    assert held(folder) == ["grouped/lam-teng-2003", "grouped/linear", "grouped/mean"]


@pytest.mark.parametrize(
    ("saved", "opened"),
    [
        (RankingOptions(["dw"], "Ks"), RankingOptions(["dw"], "Ks")),
        (RankingOptions(["dw"], "gain"), RankingOptions(["dw"])),
        (RankingOptions(["gone"], "Ks"), RankingOptions(RANK_BY, "Ks")),
    ],
)
def test_the_order_of_a_run_is_kept_as_far_as_it_still_applies(made, tmp_path, saved, opened):
    save_results(tmp_path, [made("mean")], saved)
    notes = []
    assert load_ranking(tmp_path, load_result_sets(tmp_path, discover()), notes.append) == opened
    assert len(notes) == (saved != opened)
