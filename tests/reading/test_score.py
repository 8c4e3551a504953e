import json

import polars as pl
import pytest

import frpbench
from frpbench.commands.run.self_reported import score

LAM_TENG = pl.col("fco") + 3.3 * 2000 * pl.col("Ef") * pl.col("t") * pl.col("eps_h") / pl.col("D")


@pytest.fixture(scope="module")
def exported(cylinders):
    return frpbench.export(cylinders)


def mine(predictions, **options):
    finished = score("gfrp-cylinders", predictions, models="lam-teng-2003", jobs=1, **options)
    return finished.scores().row(by_predicate=pl.col("kind") == "self-reported", named=True)


def test_an_equation_worked_in_a_sheet_ties_with_the_built_in(exported, save, cli, tmp_path):
    table = exported.with_columns(prediction=LAM_TENG).sample(fraction=1, shuffle=True, seed=1)
    path, out = save([table.columns, *table.rows()], "xlsx"), tmp_path / "out"
    done = cli("score", "gfrp-cylinders", path, "--models", "lam-teng-2003", "--format", "json", "--out", out)
    built_in, theirs = sorted(json.loads(done.stdout), key=lambda row: row["model"])
    assert (theirs["model"], theirs["kind"], theirs["rank"]) == ("tests", "self-reported", 1)
    assert [theirs[m] for m in ("mape", "ns", "dw")] == pytest.approx([built_in[m] for m in ("mape", "ns", "dw")])
    assert "+ Self-reported" in repr(frpbench.load_results(out))


def test_repeats_side_by_side_or_stacked(exported):
    wide = exported.select("specimen", prediction_2=pl.col("fcc") * 1.3, prediction_1=pl.col("fcc") * 0.9)
    long = pl.concat(wide.select("specimen", repeat=pl.lit(n), prediction=f"prediction_{n}") for n in (2, 1))
    assert mine(wide)["mape"] == mine(long)["mape"] == pytest.approx(20)


def test_a_unit_in_the_header_is_converted(exported):
    assert mine(exported.select("specimen", (pl.col("fcc") * 1100).alias("prediction (kPa)")))["mape"] == pytest.approx(
        10
    )


def test_a_holdout_split_cannot_pass_for_unseen_studies(cylinders):
    table = frpbench.export(cylinders, protocol="holdout").with_columns(prediction=LAM_TENG)
    assert mine(table, protocol="holdout")["n"] == (table["part"] == "testing").sum()
    with pytest.raises(frpbench.InputError, match="not those being scored"):
        mine(table)


def test_missing_repeated_unknown_and_blank_rows_come_at_once(save):
    rows = [["specimen", "prediction"], *([n, 50.0] for n in range(4, 114)), [4, 51.0], [200, 52.0], [114, ""]]
    with pytest.raises(frpbench.InputError) as raised:
        mine(save(rows))
    for fault in ("specimens 1-3", "rows 2, 112: specimen 4 is repeated", "200 is unknown", "row 114, column B"):
        assert fault in str(raised.value)


@pytest.mark.parametrize(
    ("change", "options", "cause"),
    [
        (lambda t: t.with_columns(prediction=LAM_TENG), {"seed": 1}, "not those being scored"),
        (lambda t: t.with_columns(prediction=LAM_TENG, fcc=pl.col("fcc").reverse()), {}, "not the measured fcc"),
        (lambda t: t.select("specimen", "fcc"), {}, "holds the measured values"),
        (lambda t: t, {}, "Give a header row"),
        (lambda t: t.select(prediction=LAM_TENG), {}, "no column named specimen"),
        (lambda t: t.select("specimen", prediction_1="fco", prediction_2="fco"), {"repeats": 3}, "cover 2 repeats"),
        (lambda t: t.select("specimen", prediction="fco"), {"name": "lam-teng-2003"}, "installed model"),
    ],
)
def test_predictions_that_do_not_fit(change, options, cause, exported):
    with pytest.raises(frpbench.InputError, match=cause):
        mine(change(exported), **options)


def test_a_test_moved_after_predicting_is_never_scored_as_another(rows, save, tmp_path):
    options = {"problem": "confined-circular", "models": "lam-teng-2003", "jobs": 1}
    table = frpbench.export(save(rows), problem="confined-circular").with_columns(prediction=LAM_TENG)
    bare, checkable = table.select("specimen", "prediction"), table.select("specimen", "fcc", "prediction")
    for tests, predictions in ((save(rows), checkable), (table.drop("prediction").reverse(), bare)):
        built_in, theirs = score(tests, predictions, **options).scores()["mape"]
        assert theirs == pytest.approx(built_in)

    rows.insert(40, rows.pop(3))
    with pytest.raises(frpbench.InputError, match=r"In rows 3-.* is not the measured fcc"):
        score(save(rows), checkable, **options)
    with pytest.raises(frpbench.InputError, match="Keep the exported column fcc"):
        score(save(rows), bare, **options)


def test_a_choice_of_sheet_is_for_the_predictions(save):
    table = [["specimen", "prediction"], *([n, 50.0] for n in range(1, 115))]
    path = save(None, "xlsx", sheets={"Old": table[:9], "New": table})
    with pytest.raises(frpbench.InputError) as raised:
        mine(path)
    assert mine(path, **raised.value.choices[1].options)["n"] == 114


def test_the_one_column_beside_specimen_and_target_is_the_prediction(exported):
    table = exported.select("specimen", "fcc", Ks=1.1 * pl.col("fcc") / pl.col("fco"))
    assert mine(table)["mape"] == pytest.approx(10)


def test_one_sheet_among_several_holds_the_predictions(exported, save):
    def sheet(factor):
        return [["specimen", "prediction"], *exported.select("specimen", pl.col("fcc") * factor).rows()]

    path = save([], "xlsx", sheets={"First try": sheet(1.3), "Final": sheet(1.1)})
    assert mine(path, predictions_sheet="Final")["mape"] == pytest.approx(10)
