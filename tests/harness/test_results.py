import json
from dataclasses import replace
from pathlib import Path

import polars as pl
import pytest

import frpbench
from frpbench.registry.discovery import discover
from frpbench.scoring.result import RESULT_FORMAT

MODELS = "lam-teng-2003,richart-1928,linear"


def test_saved_results_open_with_the_same_scores_and_hold_no_test(tmp_path):
    run = frpbench.run(models=MODELS, out=tmp_path)
    assert frpbench.load_results(tmp_path).scores().equals(run.scores())
    stored = json.loads((tmp_path / "gfrp-cylinders/grouped/linear.json").read_text())
    assert stored["format"] == 3
    assert [len(stored["specimen"]), len(stored["prediction"]), len(stored["fits"])] == [114, 3, 15]
    assert {"data", "folds", "source", "versions"} <= set(stored["provenance"])
    assert "298.9" not in (tmp_path / "gfrp-cylinders/grouped/lam-teng-2003.json").read_text()


@pytest.mark.parametrize("version", range(1, RESULT_FORMAT + 1))
def test_results_and_a_saved_table_of_every_format_open(version):
    """Each folder was written by the release that began its format. Never write one again."""
    folder = Path(__file__).with_name(f"format-{version}")
    assert {json.loads(path.read_text())["format"] for path in folder.glob("*/**/*.json")} == {version}
    scores = frpbench.load_results(folder).scores()
    assert scores.filter(model="lam-teng-2003")["mape"][0] == pytest.approx(14.7003, abs=5e-5)
    assert scores["status"].to_list() == ["ok", "ok"]


@pytest.mark.parametrize("version", range(1, RESULT_FORMAT + 1))
def test_a_leaderboard_of_every_format_opens_with_the_tests_and_scores_that_it_had(dataset, version):
    """Each folder holds two results of a released leaderboard, and their lines of its table."""
    dataset("frp-rc-beam-shear")
    folder = Path(__file__).with_name(f"leaderboard-format-{version}")
    opened = frpbench.load_results(folder)
    card = opened.contests[0].specimens.card
    assert (card.name, card.official) == ("frp-rc-beam-shear", True)
    assert (card.version, card.tests) == (("1", 571) if version < 3 else ("2", 451))  # before and after the errata
    had = pl.read_csv(folder / "frp-rc-beam-shear" / "scores.csv")
    names = ["n", "r", "mape", "rmse", "ns", "a20", "ia", "dw", "mape_low", "mape_high", "mape_by_study"]
    names += ["fractile-5"] if version > 1 else []  # its definition changed in 0.2.0
    assert opened.scores().sort("model")[names].to_numpy() == pytest.approx(had[names].to_numpy(), abs=6e-5)


@pytest.mark.parametrize("had_key", [True, False])
def test_a_saved_run_remembers_the_ratio_that_it_learnt(tmp_path, had_key):
    frpbench.run(models="linear", target="Ks", repeats=1, out=tmp_path)
    if not had_key:  # as format 2 saved it
        table = tmp_path / "gfrp-cylinders" / "dataset.json"
        table.write_text(table.read_text().replace('"learnt":"Ks",\n', ""))
    assert frpbench.load_results(tmp_path).contests[0].specimens.learnt.name == "Ks"
    if had_key:
        with pytest.raises(frpbench.InputError, match="made with other targets"):
            frpbench.run(models="ridge", repeats=1, out=tmp_path)
        frpbench.run(models="unconfined", repeats=1, out=tmp_path)
        assert frpbench.load_results(tmp_path).contests[0].specimens.learnt.name == "Ks"


def test_a_saved_run_remembers_the_tests_that_it_skipped(tmp_path, cylinders):
    rows = cylinders.frame.select(*cylinders.given, "fcc", study="group")
    rows = rows.with_columns(rows["fco"].scatter(6, -1))
    frpbench.run(rows, problem="confined-circular", models="unconfined", skip_bad_rows=True, out=tmp_path)
    skipped = frpbench.load_results(tmp_path).contests[0].specimens.report.skipped
    assert [(cell.specimen, cell.column) for cell in skipped] == [(7, "fco")]


def test_results_open_after_their_problem_has_changed_or_gone(tmp_path):
    run, catalogue = frpbench.run(models=MODELS, out=tmp_path), discover()
    problem = catalogue.problem("confined-circular")
    grown = replace(problem, columns=[*problem.columns, frpbench.Column("new", "a later input", required=False)])
    for problems in ({problem.name: grown}, {}):
        opened = frpbench.load_results(tmp_path, plugins=replace(catalogue, problems=problems))
        assert opened.scores().equals(run.scores())
        assert "* Rests on ffu, estimated for 114 tests" in str(opened)


def test_a_run_overwrites_only_its_own_unedited_files(tmp_path):
    notes = tmp_path / "notes.txt"
    notes.write_text("mine")
    frpbench.run(models=MODELS, out=tmp_path)
    frpbench.run(models=MODELS, out=tmp_path)
    edited = tmp_path / "gfrp-cylinders/grouped/linear.json"
    edited.write_text("my edit")
    with pytest.raises(frpbench.InputError, match="left alone"):
        frpbench.run(models=MODELS, out=tmp_path)
    assert (notes.read_text(), edited.read_text()) == ("mine", "my edit")


def test_results_add_up_in_a_folder_and_other_folds_are_refused_before_any_work(tmp_path):
    frpbench.run(models="mean", out=tmp_path)
    frpbench.run(models="unconfined", out=tmp_path)
    jobs = []
    with pytest.raises(frpbench.InputError, match=r"other folds \(mean, unconfined\)"):
        frpbench.run(
            models="mean,unconfined", seed=1, out=tmp_path, cache=False, progress=lambda *job: jobs.append(job)
        )
    assert not jobs
    assert sorted(frpbench.load_results(tmp_path).scores()["model"]) == ["mean", "unconfined"]


def test_two_files_of_one_name_need_replace(tmp_path, cylinders, command):
    table = cylinders.frame.select("D", "t", "fco", "Ef", "eps_h", "fcc", study="group")
    options = ["--problem", "confined-circular", "--models", "unconfined", "--out", tmp_path / "results"]
    for lab, rows in (("a", table), ("b", table.head(60))):
        (tmp_path / lab).mkdir()
        rows.write_csv(tmp_path / lab / "tests.csv")
    assert command("run", tmp_path / "a/tests.csv", *options).returncode == 0
    refused = command("run", tmp_path / "b/tests.csv", *options)
    assert refused.returncode == 2 and "To replace them: --replace" in refused.stderr
    assert frpbench.load_results(tmp_path / "results").scores()["n"].to_list() == [114]
    assert command("run", tmp_path / "b/tests.csv", *options, "--replace").returncode == 0
    assert frpbench.load_results(tmp_path / "results").scores()["n"].to_list() == [60]


def test_saved_results_open_in_the_order_of_their_run(tmp_path):
    run = frpbench.run(models=MODELS + ",mean", rank_by="r", score_on="Ks", out=tmp_path)
    assert run.scores()["model"].to_list() != run.scores(rank_by="mape", on="fcc")["model"].to_list()
    assert frpbench.load_results(tmp_path).scores().equals(run.scores())


def test_a_damaged_manifest_stops_saving_but_not_reading(tmp_path):
    frpbench.run(models="unconfined", out=tmp_path)
    (tmp_path / ".frpbench-files.json").write_text('{"gfrp')
    with pytest.raises(frpbench.InputError, match="is damaged"):
        frpbench.run(models="mean", out=tmp_path)
    assert frpbench.load_results(tmp_path).scores()["model"].to_list() == ["unconfined"]


@pytest.mark.parametrize(
    ("old", "new", "cause"), [('"format":3', '"format":4', "format 4"), ("]]\n}", "", "cannot be read")]
)
def test_an_unreadable_result_is_named(tmp_path, old, new, cause):
    frpbench.run(models="unconfined", out=tmp_path)
    path = tmp_path / "gfrp-cylinders/grouped/unconfined.json"
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(frpbench.InputError, match=f"unconfined.json.*{cause}"):
        frpbench.load_results(tmp_path)


def test_lists_may_be_written_as_on_the_command_line():
    run = frpbench.run(models="unconfined, lam-teng-2003", rank_by="mape, rmse")
    assert run.scores()["points"].to_list() == [4, 2]
    assert run.scores(rank_by="mape")["points"].to_list() == [2, 1]
