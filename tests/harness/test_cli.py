import json
import subprocess
import sys

import polars as pl
import pytest

import frpbench
from frpbench.views.text.score_table import summarise

MODELS = "lam-teng-2003,pham-hadi-2014-circular,ann-gfrp-2023,ann-kumar-2023,mean"


@pytest.mark.parametrize("group", [[], ["new"], ["leaderboard"]])
def test_no_summary_is_cut_short_in_a_list_of_commands(group, command, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    listed = command(*group, "--help").stdout.partition("Commands:")[2]
    assert listed.strip() and "..." not in listed


@pytest.mark.parametrize("columns", [80, 120])
def test_the_table_fits_and_says_what_it_shows(columns, monkeypatch):
    monkeypatch.setenv("COLUMNS", str(columns))
    text = summarise(frpbench.run(models=MODELS).contests[0])
    assert max(map(len, text.splitlines())) <= columns
    flat = " ".join(text.split())
    assert "1 lam-teng-2003= 0.951 14.70 13.85 0.898 0.79 0.974 0.84" in flat
    for words in ("grouped, 5 folds x 3 repeats", "% MPa", "pham-hadi-2014-circular*", "in-sample: ann-gfrp-2023"):
        assert words in flat
    assert "not-applicable: ann-kumar-2023 (the dataset lacks" in flat


def test_json_is_all_that_reaches_standard_output_and_a_failure_exits_1(cli, tmp_path):
    (tmp_path / "numpy.py").write_text("raise SystemExit('the working directory was imported')")
    (tmp_path / "noisy.py").write_text(
        "import frpbench\nprint('hello')\n@frpbench.hookimpl\ndef frpbench_models():\n"
        "    return [frpbench.Equation('noisy', lambda fco: print('x') or 1 / 0, problem='confined-circular')]\n"
    )
    arguments = ("run", "--plugin", "noisy.py", "--models", "noisy,lam-teng-2003", "--format", "json")
    done = cli(*arguments, cwd=tmp_path, env={"PYTHONSAFEPATH": "1"})
    good, bad = json.loads(done.stdout)
    assert done.returncode == 1
    assert [good[key] for key in ("dataset", "protocol", "status", "n", "rank")] == [
        "gfrp-cylinders",
        "grouped",
        "ok",
        114,
        1,
    ]
    assert (good["aliases"], good["reason"], round(good["dw"], 4)) == ([], None, 0.8393)
    assert (bad["status"], bad["r"]) == ("failed", None)


def test_set_fixes_a_parameter_even_of_a_tuned_model(command, tmp_path):
    settings = ("--set", "ann-tuned.neurons=2", "--set", "ann-tuned.log_inputs=false")
    done = command("run", "--models", "ann-tuned", "--trials", 2, "--repeats", 1, *settings, "--out", tmp_path)
    fits = frpbench.load_results(tmp_path).contests[0].results[0].fits
    assert done.returncode == 0 and "neurons=2" in done.stdout
    assert {(fit["params"]["neurons"], fit["params"]["log_inputs"]) for fit in fits} == {(2, False)}


def test_dw_earns_points_only_when_asked():
    run = frpbench.run(models="lam-teng-2003,samaan-1998", where="fco < 200")
    assert run.scores()["points"].sum() <= 18
    assert run.scores(rank_by=["dw"])["points"].to_list() == [2, 1]
    assert run.scores(rank_by=["dw"])["dw"].is_sorted(descending=True)


def test_a_ratio_can_be_scored(cylinders):
    scores = frpbench.run(models="unconfined", score_on="Ks").scores()
    assert scores["mae"][0] == pytest.approx(abs(cylinders.target / cylinders.columns["fco"] - 1).mean())
    assert scores["r"][0] is None


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "gfrp-cylinder"], "Did you mean gfrp-cylinders"),
        (["run", "--models", "lam-teng-203"], "Did you mean lam-teng-2003"),
        (["run", "--models", "chen-teng-2001"], "a model of sheet-bond"),
        (["run", "--protocol", "groupd"], "Did you mean grouped"),
        (["run", "--rank-by", "rmes"], "Did you mean rmse"),
        (["run", "--set", "ann.neuron=3"], "Did you mean neurons"),
        (["run", "--set", "ann.neurons=many"], "must be a number"),
        (["run", "--set", "neurons=3"], "MODEL.PARAM=VALUE"),
        (["run", "--where", "fco >"], "--where"),
        (["run", "--folds", "1"], "--folds"),
        (["run", "--jobs", "0"], "--jobs"),
        (["run", "--test-size", "30"], "a fraction"),
        (["run", "--seed", "1", "--seed", "2"], "--seed is given twice"),
        (["run", "--set", "ann.neurons=3", "--set", "ann.neurons=4"], "ann.neurons is given twice"),
        (["run", "--test-size", "0.2", "--folds", "4"], "--folds: a holdout split has no folds"),
        (["run", "--test-size", "0.2", "--protocol", "random"], "--test-size: belongs to the protocol holdout"),
        (["run", "--replace"], "--replace: needs a folder"),
        (["report", "--out", "site", "--publish", "--local"], "given twice"),
        (["leaderboard", "verify", "--dir", "a", "--dir", "b"], "--dir is given twice"),
        (["show", "xgbost"], "Did you mean xgboost"),
        (["list", "model"], "Did you mean models"),
    ],
)
def test_bad_input_exits_2_with_a_message(command, arguments, message):
    done = command(*arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr


def test_show_gives_formula_citation_units_range_and_mark(command):
    text = " ".join(command("show", "lam-teng-2003").stdout.split())
    for words in (
        "fcc = fco + k*fl_actual k = 3.3",
        "Lam, Teng 2003",
        "fco [MPa]",
        "0.07",
        "P2: as printed in two surveys",
    ):
        assert words in text
    assert "not checked against the original" in " ".join(command("show", "fib-90").stdout.split())


def test_export_writes_folds_and_keeps_an_existing_file(command, tmp_path):
    path = tmp_path / "table.csv"
    assert command("export", "gfrp-cylinders", "--out", path).returncode == 0
    table = pl.read_csv(path)
    assert table.columns[:2] == ["specimen", "group"]
    assert table.columns[-6:] == ["fcc", "fold_1", "fold_2", "fold_3", "ffu", "estimated"]
    assert set(table["estimated"]) == {"ffu"}  # it is not measured
    path.write_text("my work")
    assert command("export", "gfrp-cylinders", "--out", path).returncode == 2
    assert path.read_text() == "my work"
    assert command("export", "gfrp-cylinders", "--out", path, "--force").returncode == 0
    assert pl.read_csv(path).equals(table)


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], {"numpy", "polars"}),
        (["run", "--help"], {"numpy", "polars"}),
        (["list", "models"], {"sklearn", "xgboost", "optuna"}),
        (
            ["run", "--models", "svr", "--repeats", "1"],
            {"sklearn", "xgboost", "optuna"},
        ),
    ],
)
def test_heavy_libraries_stay_unloaded(arguments, unwanted):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "frpbench", *arguments], capture_output=True, text=True
    )
    loaded = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert done.returncode == 0 and "typer" in loaded
    assert not loaded & unwanted
