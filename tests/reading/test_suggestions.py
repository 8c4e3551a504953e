"""A column that the reader does not know is suggested, never guessed, and each suggestion works. Tests are invented."""

import hashlib
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import frpbench
from frpbench.data.faults import BadCellsError
from frpbench.registry.dataset import Dataset

BOND, SHEAR = {"problem": "bar-bond"}, {"problem": "beam-shear"}
STUDIES = [f"Author {n // 4}" for n in range(24)]


@pytest.fixture
def bars():
    chance = np.random.default_rng(0)
    db, fc = chance.choice([10.0, 12.0, 16.0], 24), chance.uniform(30, 50, 24)
    lb, c = db * chance.choice([5, 8, 10], 24), chance.uniform(15, 45, 24)
    tau = 0.083 * np.sqrt(fc) * (4 + 3 * np.minimum(c / db, 3.5) + 100 * db / lb) * chance.lognormal(0, 0.03, 24)
    return pl.DataFrame({"Study": STUDIES, "db": db, "lb": lb, "c": c, "fc": fc, "tau": tau})


@pytest.fixture
def beams():
    chance = np.random.default_rng(0)
    spans = {"b": (150, 300), "d": (200, 400), "a_d": (2.5, 4), "fc": (30, 50), "rho": (0.005, 0.02), "Ef": (40, 60)}
    columns = {name: chance.uniform(*span, 24).round(3) for name, span in (spans | {"V": (30, 90)}).items()}
    return pl.DataFrame({"Study": STUDIES, **columns})


def together(*offered):
    options = {}
    for name, value in (pair for one in offered for pair in one.items()):
        options[name] = {**options.get(name, {}), **value} if isinstance(value, dict) else value
    return options


def test_a_size_and_a_length_are_suggested_for_a_diameter_and_a_ratio(bars, choices, load):
    table = bars.rename({"db": "Bar size", "lb": "Embedment lengths (mm)"})
    offered = choices(table, **BOND)
    assert offered[0] == {"map": {"Bar size": "db"}}
    assert {"map": {"Embedment lengths (mm)": "lb"}} in offered
    assert not any("l_db" in one.get("map", {}).values() for one in offered)
    assert (
        load(table, **BOND, **together(offered[0], {"map": {"Embedment lengths (mm)": "lb"}})).digest
        == load(bars, **BOND).digest
    )


def test_a_length_that_is_given_as_the_ratio_is_pointed_to_the_length(bars, choices):
    table = bars.rename({"lb": "Verbund (mm)"})
    assert choices(table, **BOND, map={"Verbund": "l_db"})[0] == {"map": {"Verbund (mm)": "lb"}}


@pytest.mark.parametrize(
    ("name", "header", "values"),
    [
        ("rho", "rohfl", pl.col("rho")),
        ("rho", "p", 100 * pl.col("rho")),
        ("rho", "Bewehrungsgrad (%)", 100 * pl.col("rho")),
        ("rho", "Area of the bars (mm2)", pl.col("rho") * pl.col("b") * pl.col("d")),
        ("a_d", "Shear spans (mm)", pl.col("a_d") * pl.col("d")),
        ("Ef", "Efrpp", 1000 * pl.col("Ef")),
        ("Ef", "弹性模量 (GPa)", pl.col("Ef")),
        ("fc", "Druckfestigkeit (psi)", pl.col("fc") / 0.006894757),
        ("V", "Vcf", pl.col("V")),
    ],
)
def test_the_first_suggestion_gives_the_right_values_among_other_columns(name, header, values, beams, choices, load):
    others = {"Year": 1990 + pl.int_range(24), "Age (days)": 28, "Slump (mm)": 80, "Stahl (MPa)": 500}
    table = beams.with_columns(**others).with_columns(values.alias(header)).drop(name)
    read = load(table, **SHEAR, **choices(table, **SHEAR)[0])
    assert read.frame[name].to_numpy() == pytest.approx(beams[name].to_numpy())


@pytest.mark.parametrize(("header", "value"), [("Width of the bars (MPa)", 200), ("Widht (mm)", 2), ("Note", "wide")])
def test_a_column_of_the_wrong_unit_or_size_is_not_suggested(header, value, beams, choices):
    table = beams.with_columns(pl.lit(value).alias(header)).drop("b")
    assert choices(table, **SHEAR)[0] == {"missing": {"b": ...}}


def test_two_columns_that_give_a_third_are_suggested_together(rows, save, choices, load, cylinders):
    rows = [[*rows[0], "Layer count"], *([*row[:2], row[2] / 2, *row[3:], 2] for row in rows[1:])]
    rows[0][2] = "Ply thicknes (mm)"
    both = {"map": {"Ply thicknes (mm)": "t_ply", "Layer count": "plies"}}
    assert both in choices(save(rows))
    assert load(save(rows), **both).columns["t"] == pytest.approx(cylinders.columns["t"])


@pytest.mark.parametrize(
    ("header", "values"),
    [("Cmin (mm)", pl.col("c")), ("c_d", pl.col("c") / pl.col("db")), ("Überdeckung (mm)", pl.col("c"))],
)
def test_a_cover_is_not_taken_as_ample_while_it_lies_unread(header, values, bars, choices, load):
    table = bars.with_columns(values.alias(header)).drop("c")
    offered = choices(table, **BOND)
    assert load(table, **BOND, **offered[0]).columns["c_db"] == pytest.approx((bars["c"] / bars["db"]).to_numpy())
    assert load(table, **BOND, **offered[-1]).estimated["c_db"].all()
    with pytest.raises(frpbench.InputError, match="may be c"):
        frpbench.predict(table.drop("tau"), "aci-440-11-22-bond", dataset=load(bars, **BOND))


def test_a_length_that_the_tests_do_not_bear_out_as_the_cover_is_only_named(bars, load):
    ample = bars.with_columns(tau=0.083 * pl.col("fc").sqrt() * (15 + 100 * pl.col("db") / pl.col("lb")))
    (note,) = [note for note in load(ample.rename({"c": "Korn (mm)"}), **BOND).notes if "unit and size" in note]
    assert note.choices[0].options == {"map": {"Korn (mm)": "c"}}


def test_nothing_is_asked_once_the_cover_is_known(bars, load):
    assert "c_db" not in load(bars.with_columns(Cmax=2 * pl.col("c")), **BOND).estimated


def test_an_optional_input_under_a_near_header_is_offered(bars, load):
    table = bars.with_columns(pl.lit(50).alias("Bar tensile elastic modulus (GPa)"))
    (note,) = [note for note in load(table, **BOND).notes if "may be inputs" in note]
    assert load(table, **BOND, **note.choices[0].options).columns["Ef"][0] == 50


def test_a_header_in_the_wrong_unit_is_no_rival(beams, load):
    assert load(beams.with_columns(pl.lit(1.2).alias("V (%)")), **SHEAR).digest == load(beams, **SHEAR).digest


def test_an_optional_column_of_codes_can_be_ignored(beams, choices, load):
    table = beams.with_columns(pl.lit(3).alias("FRP type"))
    assert load(table, **SHEAR, **choices(table, **SHEAR)[0]).digest == load(beams, **SHEAR).digest


def test_other_members_and_bad_cells_are_answered_in_one_command(beams, load):
    row = pl.int_range(24)
    table = beams.with_columns(rho_v=0.004 * (row < 4), V=pl.when(row % 8 > 0).then("V"))
    with pytest.raises(BadCellsError, match="4 of 24 tests break this") as raised:
        load(table, **SHEAR)
    assert [cell.row for cell in raised.value.cells] == [9, 17]
    first, *_, last = (choice.options for choice in raised.value.choices)
    assert len(load(table, **SHEAR, **first, **last)) == 18


def test_an_impossible_cell_is_not_also_blamed_on_another(rows, save, refusal):
    rows[5][1] = -150.0
    assert "has 1 bad cell" in refusal(save(rows))


def test_the_nearest_problem_is_named(beams, choices):
    assert choices(beams.rename({"rho": "p", "V": "Vcf"}), problem=None)[0] == SHEAR


def test_the_source_file_of_a_dataset_is_known(beams, installed, tmp_path, refusal):
    beams.drop("b").write_csv(path := tmp_path / "download.csv")
    card = frpbench.Card("known-beams", "beam-shear", sha256=hashlib.sha256(path.read_bytes()).hexdigest())
    catalogue = replace(installed, datasets={card.name: Dataset(card, tmp_path)})
    assert "source file of known-beams" in refusal(path, **SHEAR, plugins=catalogue)


def test_a_matlab_file_is_told_from_text(tmp_path, refusal):
    from scipy.io import savemat

    savemat(path := tmp_path / "tests.mat", {"X": np.ones((3, 3))})
    assert "writetable" in refusal(path)


MODES = ["Pull-out", "Concrete splitting failure", "Pull-out failure of the bar", "Typ 3"]


def test_an_unknown_mode_of_failure_leads_to_its_meaning(bars, load, choices):
    table = bars.with_columns(pl.Series("Failure mode", MODES * 6))
    likely = {"label": {MODES[1]: "splitting", MODES[2]: "pull-out"}}
    assert choices(table, **BOND)[:2] == [likely, {"label": {"Typ 3": ...}}]
    assert choices(table, **BOND, **likely)[0] == {"label": {"Typ 3": ...}}
    assert len(load(table, **BOND, **together(likely, {"label": {"typ 3": "slip"}}))) == 24


def test_a_label_that_is_explained_is_still_checked(bars, refusal):
    table = bars.with_columns(pl.Series("Failure mode", ["Pull-out", "Typ 3"] * 12))
    assert "12 of 24 tests break this" in refusal(table, **BOND, label={"Typ 3": "rupture"})
    assert "--label: Unknown label of failure: 'fine'" in refusal(table, **BOND, label={"Typ 3": "fine"})
    assert 'holds "Typ 4"' in refusal(table, **BOND, label={"Typ 4": "splitting"})


def test_an_unknown_label_of_an_input_leads_to_its_meaning(rows, save, choices, load, cylinders):
    for row in rows[1:4]:
        row[6] = "Woven glass cloth"
    offered = choices(save(rows))[0]
    assert offered == {"label": {"Woven glass cloth": "GFRP"}}
    assert load(save(rows), **offered).digest == cylinders.digest


def test_one_value_can_fill_a_lacking_column_beside_any_suggestion(bars, choices, load):
    table = bars.rename({"db": "Bar size"})
    assert {"missing": {"db": ...}} in choices(table, **BOND)
    assert set(load(table, **BOND, missing={"db": "12"}, map={"Bar size": "-"}).columns["db"]) == {12}
