"""A table of no known problem. Its rows are invented."""

import numpy as np
import polars as pl
import pytest

import frpbench
from frpbench.errors import FrpbenchWarning
from frpbench.reading.assembly import read_specimens
from frpbench.registry.discovery import discover


@pytest.fixture
def beams():
    chance = np.random.default_rng(0)
    b, d, fc = chance.uniform(150, 400, 60), chance.uniform(200, 500, 60), chance.uniform(25, 60, 60)
    return pl.DataFrame(
        {
            "No.": range(1, 61),
            "Order": chance.permutation(60) + 100,
            "Source": [f"paper {n // 6}" for n in range(60)],
            "Beam": [f"B{n}" for n in range(60)],
            "b (mm)": b,
            "d (mm)": d,
            "fc": fc,
            "Bars": chance.choice(["glass", "carbon"], 60),
            "Failure mode": chance.choice(["shear", "flexure"], 60),
            "V (kN)": b * d * np.sqrt(fc) / 6000 * chance.lognormal(0, 0.2, 60),
        }
    )


def test_inputs_are_chosen_and_listed(beams):
    tests = frpbench.load(beams, target="V")
    assert tests.learner_inputs == ["b", "d", "fc", "Bars"]
    assert (tests.problem.target.unit, len(set(tests.groups))) == ("kN", 10)
    assert "Learners see: b, d, fc, Bars." in tests.notes
    assert "Kept out, as outcomes of the test: Failure mode." in tests.notes


GUESS = pl.col("b (mm)") * pl.col("d (mm)") / 1000


@pytest.mark.parametrize(
    "leaks",
    [
        {"x": (pl.col("V (kN)") / 4.448).round(1)},
        {"x": GUESS.round(1), "y": (pl.col("V (kN)") / GUESS).round(2)},
        {"x": GUESS, "y": pl.col("V (kN)") - GUESS},
        {"x": (pl.col("V (kN)") / GUESS).round(3)},
        {"V_pred": GUESS},
    ],
    ids=["another unit", "a prediction and its ratio", "a prediction and its error", "a stress", "by name"],
)
def test_columns_that_give_the_target_away_stop_the_run(leaks, beams):
    table = beams.with_columns(**leaks)
    with pytest.raises(frpbench.InputError, match="may give V away") as raised:
        frpbench.load(table, target="V")
    assert all(f"\n  {name} " in str(raised.value) for name in leaks)
    advised = frpbench.load(table, target="V", **raised.value.choices[0].options)
    assert advised.learner_inputs == ["b", "d", "fc", "Bars"]


def test_categorical_and_missing(beams):
    table = beams.with_columns(kind=pl.col("No.") % 3, stirrups=pl.when(pl.col("No.") % 4 == 0).then(pl.col("fc") % 1))
    tests = frpbench.load(table, target="V", categorical=["kind"], missing={"stirrups": "0"})
    assert tests.columns["kind"][:3].tolist() == ["1", "2", "0"]
    assert tests.columns["stirrups"][:3].tolist() == [0, 0, 0]


def test_learners_run_on_a_saved_table(beams, save):
    path = save([["Beams"], beams.columns, *beams.rows()], delimiter=";", decimal=",")
    scores = frpbench.run(path, target="V", models="ridge", repeats=1, trials=2, jobs=1).scores()
    assert scores.select("protocol", "status", "n").row(0) == ("grouped", "ok", 60)
    assert scores["ns"][0] > 0.5


def test_one_new_specimen_is_read_in_the_tables_units(beams):
    problem = frpbench.load(beams, target="V").problem
    row = pl.DataFrame({"B (cm)": ["20"], "d": ["1.234"], "V": ["?!"]})
    new = read_specimens(row, frpbench.Card("new"), discover(), with_target=False, problem=problem)
    assert (new.columns["b"][0], new.columns["d"][0]) == (200, 1.234)


def refused(table, **options):
    with pytest.raises(frpbench.InputError) as raised:
        frpbench.load(table, target="V", **options)
    return raised.value


@pytest.mark.parametrize("header", ["Lam-Teng", "Mander et al. (1988)", "V_Richart", "XGBoost", "V random forest"])
def test_a_column_named_for_a_model_is_no_input_unless_it_is_asked_for(header, beams):
    table = beams.with_columns(GUESS.alias(header))
    assert frpbench.load(table, target="V").learner_inputs == ["b", "d", "fc", "Bars"]
    with pytest.warns(FrpbenchWarning, match="may be optimistic"):
        frpbench.load(table, target="V", inputs=["b", header])


@pytest.mark.parametrize("header", ["Wu", "unconfined strength", "section area", "mean slump"])
def test_a_word_of_a_models_name_is_not_enough(header, beams):
    table = beams.with_columns((pl.col("No.") % 7).alias(header))
    assert header in frpbench.load(table, target="V").learner_inputs


def test_a_loose_prediction_under_a_plain_name_is_asked_about(beams):
    assert refused(beams.with_columns(Ansatz=GUESS)).choices[0].options == {"inputs": ["b", "d", "fc", "Bars"]}


@pytest.mark.parametrize("strength", ["fc", "Festigkeit"])
def test_an_input_is_not_blamed_for_a_guide_that_is_computed_from_it(strength, beams):
    guide = 2.1 * pl.col("fc").sqrt()
    table = beams.with_columns(Guide=guide, Quotient=pl.col("V (kN)") / guide).rename({"fc": strength})
    assert refused(table).choices[0].options == {"inputs": ["b", "d", strength, "Bars"]}


def test_a_header_with_a_comma_can_be_named(beams, command, tmp_path):
    beams.rename({"fc": "fc,cyl"}).with_columns(V_pred=GUESS).write_csv(path := tmp_path / "beams.csv")
    advised = command("validate", path, "--target", "V").stderr.split("--inputs ")[1].strip()
    for inputs in (advised, "b,d,fc,cyl,Bars"):
        assert "Learners see: b, d, fc,cyl, Bars." in command("validate", path, "--target=V", "--inputs", inputs).stderr
    both = beams.with_columns(pl.col("No.").alias("b,d"))
    assert "one column or 2" in refused(both, inputs="b,d").message


@pytest.mark.parametrize("header", ["Ec", "Ec (GPa)", "Concrete modulus Ec"])
def test_the_concretes_modulus_is_no_eurocode(header, beams):
    modulus = 4.7 * pl.col("fc").sqrt()
    assert len(frpbench.load(beams.with_columns(modulus.alias(header)), target="V").learner_inputs) == 5
    assert "named like a prediction" in refused(beams.with_columns(V_EC2=modulus)).message
