"""Own tests here are made up: a model's own predictions, times known factors."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import frpbench
from frpbench.commands.predict.predicting import Predictor
from frpbench.errors import InputError
from frpbench.views.text.own_tests import own_tests_table

MODEL = "lam-teng-2003"
SPECIMEN = {"D": 150, "t": 1.5, "fco": 33, "Ef": 26, "eps_h": 0.015}
QUICK = {"repeats": 1, "jobs": 1, "seed": 11}


@pytest.fixture(scope="module")
def predictor(cylinders):
    return Predictor.of("confined-circular", cylinders, **QUICK)


def made_up(*factors, **inputs):
    frame = pl.DataFrame({**SPECIMEN, "t": [1.2, 1.7, 2.1][: len(factors)], **inputs})
    pressure = 2000 * frame["Ef"] * frame["t"] * frame["eps_h"] / frame["D"]
    return frame.with_columns(fcc=(frame["fco"] + 3.3 * pressure) * pl.Series(factors, dtype=pl.Float64))


def ask(predictor, own, specimen=SPECIMEN, model=MODEL):
    return predictor.predict(specimen, model, own).row(0, named=True)


@pytest.mark.parametrize("factor", [0.85, 1.2])
def test_tests_that_agree_move_the_prediction_and_its_interval(predictor, factor):
    before, after = ask(predictor, None), ask(predictor, made_up(factor, factor, factor))
    assert after["prediction"] == pytest.approx(factor * before["prediction"], rel=0.04)
    assert (after["own_tests"], after["without_own"], after["status"]) == (3, before["prediction"], "ok")
    assert after["moved"] == pytest.approx(after["prediction"] / before["prediction"] - 1)
    assert f"{abs(after['moved']):.1%}" in after["update"]
    assert after["lower"] < after["prediction"] < after["upper"]
    assert after["upper"] / after["lower"] < before["upper"] / before["lower"]


@pytest.mark.filterwarnings("ignore::frpbench.FrpbenchWarning")
def test_a_strong_outlier_is_left_out_and_the_weak_tests_beside_it_still_lower_the_value(predictor):
    alone, beside = ask(predictor, made_up(0.8, 0.8)), ask(predictor, made_up(0.8, 0.8, 3))
    assert beside["characteristic"] == pytest.approx(alone["characteristic"])
    assert beside["characteristic"] < ask(predictor, None)["characteristic"]
    assert beside["status"] == "unreliable" and beside["unreliable"][0].startswith("own test 3:")


@pytest.mark.filterwarnings("ignore::frpbench.FrpbenchWarning")
def test_an_implausibly_weak_test_is_followed_and_named(predictor):
    row = ask(predictor, made_up(0.1, t=[1.5]))
    assert row["status"] == "unreliable" and "decimal mark" in row["unreliable"][0]
    assert row["characteristic"] <= 0.1 * row["without_own"]


def test_own_tests_are_audited_as_any_file_is(predictor):
    doubted = made_up(1.15, 1.15, 1.15, H=[300, 300, 2000])
    (finding,) = frpbench.validate(doubted, problem="confined-circular").findings["detail"]
    row = ask(predictor, doubted)
    assert row["unreliable"] == [f"own test 3: {finding}"] and row["moved"] <= 0
    with pytest.warns(frpbench.FrpbenchWarning, match=r"Check own test 2 \(duplicate\)"):
        assert ask(predictor, made_up(1.1, 1.1, t=[1.5, 1.5]))["status"] == "ok"


def test_own_tests_that_disagree_widen_the_interval(predictor):
    agreeing, disagreeing = ask(predictor, made_up(1, 1, 1)), ask(predictor, made_up(0.87, 1.15, 1))
    assert disagreeing["upper"] > 1.03 * agreeing["upper"] and disagreeing["lower"] < agreeing["lower"]


def test_an_unlike_test_counts_for_less(predictor):
    near, far = (ask(predictor, made_up(1.2, **inputs)) for inputs in ({}, {"D": 400, "fco": 90, "t": [9.0]}))
    assert 0 < far["moved"] < near["moved"] / 2
    assert far["upper"] / far["lower"] > near["upper"] / near["lower"]


def test_own_tests_do_not_make_a_specimen_ok(predictor):
    assert ask(predictor, made_up(1, 1, 1, D=900), SPECIMEN | {"D": 900})["status"] == "outside"


def test_tests_of_the_dataset_are_refused_however_they_are_written(predictor, cylinders):
    known = cylinders.frame.select(*SPECIMEN, "fcc")[[40]]
    in_ksi = known.with_columns(pl.col("fco", "fcc") / 6.894757, pl.col("D") / 25.4)
    in_ksi = in_ksi.rename({"fco": "fco (ksi)", "fcc": "fcc (ksi)", "D": "D (in)"})
    rounded = [frame.select(pl.all().round_sig_figs(figures)) for frame in (known, in_ksi) for figures in (2, 3)]
    for copy in (known, in_ksi, *rounded):
        with pytest.raises(InputError, match="already holds 1 of the 1 test") as refusal:
            ask(predictor, copy)
        assert refusal.value.option == "own_tests"
    assert ask(predictor, known.with_columns(pl.col("fcc") * 1.3))["own_tests"] == 1


def test_own_tests_are_predicted_on_the_specimens_terms(predictor):
    own = made_up(1.1, 1.1, 1.1, eps_h=0.01)
    in_design = {name: value for name, value in SPECIMEN.items() if name != "eps_h"}
    assert ask(predictor, own, in_design) == ask(predictor, own.drop("eps_h"), in_design)
    with pytest.warns(frpbench.FrpbenchWarning, match="leaves out own test 2: eps_h is given for the member"):
        row = ask(predictor, own.with_columns(eps_h=pl.Series([0.01, None, 0.01])))
    assert row["own_tests"] == 2
    unused = ask(predictor, own.drop("eps_h"))
    assert (unused["own_tests"], unused["moved"], unused["lower"]) == (0, 0, ask(predictor, None)["lower"])
    assert unused["update"].startswith("own tests were not used: ") and "eps_h" in unused["update"]


def test_the_command_reads_one_row_with_its_options_and_needs_no_dataset(command, tmp_path):
    (tmp_path / "own.csv").write_text("b,h,r,t,fco,Ef,ffu,peak\n300,400,25,1,30,230,3500,39\n")
    prism = "b=300 h=400 r=25 t=1 fco=30 Ef=230 ffu=3500 --model aci-440-2r-17 --map peak=fcc --format csv"
    done = command("predict", *prism.split(), "--own-tests", tmp_path / "own.csv")
    row = pl.read_csv(done.stdout.encode()).row(0, named=True)
    assert abs(row["prediction"] - 39) < abs(row["without_own"] - 39) / 2
    assert (row["lower"], row["status"]) == (None, "not-benchmarked")
    assert "usual constants" in done.stderr
    assert "study column" not in done.stderr


@pytest.mark.parametrize("dataset", [[], ["--dataset", "gfrp-cylinders"]])
def test_the_options_of_reading_reach_the_own_tests(command, tmp_path, dataset):
    path = tmp_path / "own.csv"
    lines = made_up(0.9, 0.9, 1.2).write_csv().splitlines()
    path.write_text("\n".join([*lines, "150,1.3,x,26,0.015,50"]), encoding="utf-16")
    pairs = [f"{name}={value}" for name, value in SPECIMEN.items()]
    line = ["predict", *pairs, "--model", MODEL, "--own-tests", path, "--encoding", "utf-16", *dataset]
    assert command(*line).returncode == 2
    for option, count in ((["--range", "A1:F3"], 2), (["--skip-bad-rows"], 3)):
        assert json.loads(command(*line, *option, "--format", "json").stdout)[0]["own_tests"] == count
    in_python = frpbench.predict(SPECIMEN, MODEL, *dataset[1:], own_tests=path, range="A1:F3", encoding="utf-16")
    assert in_python["own_tests"].to_list() == [2]


def test_an_optional_input_that_is_not_given_is_named(predictor):
    specimen = SPECIMEN | {"ffu": 500}
    assert "plies = 1 is assumed, as it is not given" in ask(predictor, None, specimen, "fib-90")["assumed"]
    assert "plies" not in " ".join(ask(predictor, None, specimen | {"plies": 2}, "fib-90")["assumed"])


def contest_of(tests, **options):
    return frpbench.run(tests, models=[MODEL, "linear"], **QUICK, **options).contests[0]


@pytest.fixture(scope="module")
def result_set(cylinders):
    return contest_of(cylinders, protocol="own-tests")


def test_each_study_reveals_distinct_tests_and_only_its_others_are_scored(result_set, cylinders):
    rows = cylinders.frame.select(
        "group", inputs=pl.struct(cylinders.learner_inputs), role=pl.Series(result_set.folds.roles)
    )
    for _, study in rows.group_by("group"):
        revealed = study.filter(role="revealed")["inputs"].to_list()
        is_large = study["inputs"].n_unique() > 3
        assert len({str(inputs) for inputs in revealed}) == len(revealed) == (3 if is_large else 0)
        expected = [is_large and inputs not in revealed for inputs in study["inputs"]]
        assert (study["role"] == "scored").to_list() == expected
    scored = result_set.folds.with_role("scored")
    assert result_set.scores()["n"].to_list() == [scored.sum()] * 2
    assert all((np.isfinite(result.predictions[0]) == scored).all() for result in result_set.results)


def test_no_unrevealed_test_of_a_study_reaches_its_predictions(result_set, cylinders):
    scored = result_set.folds.with_role("scored")
    in_study = cylinders.groups == cylinders.groups[scored][0]

    def predictions(changed):
        tests = replace(cylinders, frame=cylinders.frame.with_columns(fcc=cylinders.target * np.where(changed, 1.3, 1)))
        return np.array([result.predictions[0, in_study & scored] for result in contest_of(tests, own=3).results])

    before, revealed = predictions(False), result_set.folds.with_role("revealed")
    assert np.array_equal(predictions(in_study & ~revealed), before)
    assert (predictions(in_study & revealed) > 1.1 * before).all()


def test_the_grouped_fits_serve_and_the_boards_table_is_the_protocols(result_set, cylinders):
    grouped = contest_of(cylinders)
    assert [result.fits for result in grouped.results] == [result.fits for result in result_set.results]  # cached times
    name, without, _, updated = own_tests_table(grouped).frame.row(0)
    assert updated == pytest.approx(result_set.scores().filter(model=name)["mape"].item())
    assert updated < without


def test_a_run_says_what_it_scored_and_opens_again(result_set, command, tmp_path):
    options = f"run gfrp-cylinders --models {MODEL},linear --repeats 1 --jobs 1 --seed 11 --out {tmp_path}".split()
    printed = " ".join(command(*options, "--own", 3).stdout.split())
    assert f"{result_set.folds.roles.count('scored')} of the 114 tests" in printed
    assert "optimistic" not in printed
    assert frpbench.load_results(tmp_path).scores().equals(result_set.scores())
    assert command(*options, "--own", 2).returncode == 2


def test_what_cannot_use_the_protocol_refuses_it(cylinders):
    for refused in (
        lambda: frpbench.export(cylinders, protocol="own-tests"),
        lambda: frpbench.score(cylinders, "predictions.csv", protocol="own-tests"),
        lambda: frpbench.run(cylinders, protocol="random", own=3),
        lambda: frpbench.run(cylinders, models=MODEL, own=40),
    ):
        with pytest.raises(InputError) as refusal:
            refused()
        assert refusal.value.option in ("protocol", "own")


def test_updated_intervals_hold_on_unseen_studies_and_are_narrower(dataset):
    row = frpbench.coverage(dataset("frp-rc-beam-shear"), "csa-s806-12-shear", own=3, **QUICK).row(0, named=True)
    assert 0.85 < row["inside"] < 0.95
    assert row["high"] / row["low"] < row["high_without"] / row["low_without"]


def test_a_result_of_the_protocol_that_release_0_2_0_saved_opens_with_the_scores_that_it_had():
    """That release's own code wrote the folder, with its own method of updating. Never write it again."""
    (row,) = frpbench.load_results(Path(__file__).with_name("own-tests-format-2")).scores().to_dicts()
    assert (row["n"], row["mape"], row["r"]) == pytest.approx((77, 9.319268, 0.965520), abs=1e-6)
