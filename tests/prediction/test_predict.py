import json
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import frpbench
from frpbench import predict
from frpbench.commands.predict.applicability_domain import unlike
from frpbench.commands.predict.reading import read_new
from frpbench.core.reading import Reading
from frpbench.errors import InputError, ModelError, UnavailableError
from frpbench.registry.discovery import discover

CYLINDER = {"D": 150, "t": 1, "fco": 30, "Ef": 25}
MEASURED = {**CYLINDER, "eps_h": 0.012}
PAIRS = [f"{name}={value}" for name, value in MEASURED.items()]
COLUMNS = ["D", "t", "fco", "Ef", "eps_h"]
QUICK = {"repeats": 1, "jobs": 1}


def one(specimen, model="lam-teng-2003", dataset="gfrp-cylinders", **options):
    return predict(specimen, model, dataset, **QUICK, **options).row(0, named=True)


def own_tests(cylinders, *columns, **named):
    return frpbench.load(cylinders.frame.select(*columns, "fcc", **named), problem="confined-circular")


def test_without_a_dataset_the_official_one_serves():
    row = one(MEASURED, dataset=None)
    assert (row["prediction"], row["Ks"]) == pytest.approx((30 + 3.3 * 4, 1.44))
    assert row == one(MEASURED)


def test_a_problem_with_no_tests_is_not_benchmarked():
    prism = {"b": 300, "h": 400, "r": 25, "t": 1, "fco": 30, "Ef": 230, "ffu": 3500}
    with pytest.warns(frpbench.FrpbenchWarning, match="no dataset holds tests of confined-rectangular"):
        table = predict(prism)
    assert "aci-440-2r-17" in table["model"]
    assert (table["status"].unique().to_list(), table["lower"].count()) == (["not-benchmarked"], 0)


def test_a_learner_is_fitted_on_every_test(cylinders):
    logs = np.log(cylinders.frame.select(COLUMNS).to_numpy())
    slopes = np.linalg.lstsq(np.c_[np.ones(114), logs], np.log(cylinders.target))[0]
    row = one(MEASURED, "linear")
    assert row["prediction"] == pytest.approx(np.exp(slopes @ [1, *np.log(list(MEASURED.values()))]))


def test_without_a_rupture_strain_the_variant_gives_the_value_and_the_interval():
    table = predict({**CYLINDER, "eps_h": [0.015, None]}, "lam-teng-2003", "gfrp-cylinders", **QUICK)
    given, assumed = table.to_dicts()
    assert table["interval_from"].to_list() == ["gfrp-cylinders", "gfrp-cylinders-no-strain"]
    assert given["prediction"] == assumed["prediction"] == pytest.approx(46.5)
    assert assumed["lower"] < given["lower"]
    assert (given["assumed"], assumed["assumed"]) == ([], ["eps_h = 0.015 is assumed, as in gfrp-cylinders-no-strain"])


def test_a_coupon_strength_is_used_before_the_assumed_strain():
    row = one({**CYLINDER, "Ef": 230, "ffu": 3000, "fibre": "CFRP"})
    assert row["prediction"] == pytest.approx(30 + 3.3 * 2 * 0.586 * 3000 / 150)
    assert (row["interval_from"], row["status"]) == ("gfrp-cylinders-no-strain", "outside")


@pytest.mark.parametrize("carbon", [{"Ef": 230}, {"fibre": "CFRP"}])
def test_the_strain_of_glass_is_not_assumed_for_another_jacket(carbon):
    with pytest.raises(InputError, match="needs eps_h"):
        one({**CYLINDER, **carbon})


@pytest.mark.parametrize("source", ["dataset", "own file"])
def test_a_learner_is_refitted_without_an_input_that_the_specimen_lacks(cylinders, source):
    tests = "gfrp-cylinders" if source == "dataset" else own_tests(cylinders, *COLUMNS, study="group")
    row = one(CYLINDER, "linear", tests)
    blind = one(CYLINDER, "linear", own_tests(cylinders, *CYLINDER, study="group"))
    assert [row[key] for key in ("prediction", "lower")] == pytest.approx([blind["prediction"], blind["lower"]])
    assert row["assumed"] == ["the model is fitted without eps_h, not given here"]


def test_a_hybrid_takes_the_assumed_strain_only_for_a_like_jacket():
    glass, carbon = predict({**CYLINDER, "Ef": [25, 230]}, "hybrid-gpr", "gfrp-cylinders", folds=2, **QUICK).to_dicts()
    assert 30 < glass["prediction"] < 60
    assert "eps_h = 0.015 is assumed, as in gfrp-cylinders-no-strain" in glass["assumed"]
    assert carbon["status"] == "not-predicted"
    assert "needs eps_h" in carbon["reason"]


def test_inputs_outside_the_tests_and_the_range_are_named():
    row = one({**MEASURED, "D": 600, "t": 0.5})
    assert row["status"] == "outside"
    assert [text.split(" (")[0] for text in row["outside_tests"]] == ["D = 600 mm", "fl_actual = 0.5 MPa"]
    assert row["outside_range"] == ["fl_actual/fco >= 0.07"]


@pytest.mark.parametrize(
    ("changes", "remark"),
    [
        ({"D": 300, "t": 2}, "D = 300 mm (two or more studies cover"),  # within the tests of one study
        ({"H": 9000}, "short column"),
        ({"fibre": "carbon"}, "fibre = CFRP"),
        ({"Ef": 75, "t": 0.4}, "fibre is not given, and every test has GFRP"),
    ],
)
def test_ok_needs_like_tests(changes, remark):
    row = one({**MEASURED, **changes}, dataset=None)
    assert row["status"] == "outside"
    assert remark in " ".join(row["outside_tests"])


def test_a_fibre_in_doubt_is_never_guessed():
    with pytest.raises(InputError, match="needs ffu"):
        one({"D": 400, "t": 3, "fco": 30, "Ef": 80}, "youssef-2007")


def test_the_inputs_that_a_model_ignored_are_named():
    table = predict({**CYLINDER, "ffu": [300, 900]}, "linear,lam-teng-2003", **QUICK)
    assert table["ignored"].to_list() == [["ffu"], [], ["ffu"], []]
    assert table["prediction"][0] == table["prediction"][2]


def test_the_limit_that_governed_is_named():
    jackets = {"D": 150, "t": [0.5, 1, 3], "fco": 30, "Ef": 25, "ffu": 500}
    thin, middling, thick = predict(jackets, "aci-440-2r-17", **QUICK).to_dicts()
    assert thin["prediction"] == 30 and "threshold" in thin["governed_by"][0]
    assert middling["prediction"] == pytest.approx(30 + 0.95 * 3.3 * 2 * 0.55 * 500 / 150)
    assert middling["governed_by"] == []
    assert "strain" in thick["governed_by"][0]


def test_a_guide_predicts_a_member_that_it_provides_for_and_no_other_model_does():
    column = {**CYLINDER, "ffu": 500, "rho_g": "2%"}
    guide, equation = predict(column, "aci-440-2r-17,lam-teng-2003", **QUICK).to_dicts()
    assert (guide["status"], guide["characteristic"]) == ("not-benchmarked", None)
    assert guide["prediction"] == one({**CYLINDER, "ffu": 500}, "aci-440-2r-17")["prediction"]
    assert equation["status"] == "not-predicted"


def test_a_formula_is_asked_only_for_what_it_reads():
    row = one({"fco": 30}, "unconfined")
    assert (row["prediction"], row["status"]) == (30, "outside")
    with pytest.raises(InputError, match="needs D"):
        one({"fco": 30, "t": 1, "Ef": 25}, "linear")


def test_with_no_model_the_advised_ones_and_the_guides_stand_side_by_side(command):
    pairs = ["D=150", "t_ply=0.5", "plies=2,3", "fco=30", "Ef=25", "ffu=500"]
    rows = json.loads(command("predict", *pairs, "--repeats", 1, "--folds", 2, "--format", "json").stdout)
    guides = frpbench.available("models", problem="confined-circular").filter(family="guide")["model"]
    assert {row["label"] for row in rows} == {"plies = 2", "plies = 3"}
    assert set(guides) < {row["model"] for row in rows}
    assert sorted(", ".join(filter(None, (row["advised"] for row in rows if row["specimen"] == 1))).split(", ")) == [
        "by hand",
        "most accurate",
    ]


def test_a_round_column_gets_one_answer_however_it_is_given(dataset):
    slab = {"d": 130, "fc": 35, "rho": 0.01, "Ef": 45}
    ways = [{"shape": "circular", "c1": 250, "c2": 250}, {"shape": "circular", "c1": 250}, {"Dc": 250}]
    tables = [frpbench.predict(slab | way, "el-gamal-2005", dataset("frp-slab-punching")) for way in ways]
    assert len({table.select("prediction", "lower", "upper").row(0) for table in tables}) == 1


@pytest.mark.parametrize(
    ("pairs", "message"),
    [
        ("D=150 t=1 fco=-30 Ef=25", "fco = -30: must be above 1"),
        ("D=150 t=1 fco=thirty Ef=25", "fco = thirty"),
        ("D=150 t=0.167 plies=1,2 fco=30 Ef=25", "t has more than one meaning"),
        ("D=150 diameter=160 t=1 fco=30 Ef=25", "both give D"),
        ("D=150 t=0,5 fco=30 Ef=25", "one number or two"),
        ("D=150 t=1 fco=30 Ef=25 eps_h=1,2%", "one number or two"),
        ("D=150 t=1 fco=4,35ksi Ef=25", "one number or two"),
    ],
)
def test_an_error_in_typed_values_speaks_of_no_row_or_column(command, pairs, message):
    done = command("predict", *pairs.split(), "--model", "lam-teng-2003")
    assert done.returncode == 2
    assert message in done.stderr
    assert "row" not in done.stderr and "column" not in done.stderr


def test_best_equation_is_chosen_on_each_training_fold(cylinders):
    result_set = frpbench.run(cylinders, models="best-equation", repeats=1).contests[0]
    candidates = {equation.name: equation.predict(cylinders.columns) for equation in cylinders.problem.candidates}
    for fit in result_set.results[0].fits:
        training, held_out = result_set.folds.split(1, fit["fold"])
        errors = {name: np.abs(made / cylinders.target - 1)[training].mean() for name, made in candidates.items()}
        best = min(errors, key=errors.get)
        assert fit["details"] == {"equation": best}
        assert result_set.results[0].predictions[0, held_out] == pytest.approx(candidates[best][held_out])


def test_rows_out_of_scope_or_with_no_strength_get_no_number():
    scope = frpbench.Range("D under 200 mm", lambda D: D < 200)
    model = frpbench.Equation("small", lambda fco: fco - 25, "confined-circular", scope=scope)
    table = predict({**CYLINDER, "D": [150, 300, 150], "fco": [30, 30, 20]}, model)
    assert table["prediction"].to_list() == [5, None, None]
    assert (table["status"] == "not-predicted").to_list() == [False, True, True]
    assert "D under 200 mm" in table["reason"][1]


def test_a_learner_refuses_a_change_in_an_input_that_never_varied():
    tests = frpbench.load("gfrp-cylinders", where="D = 152")
    with pytest.raises(InputError, match="the tests all have D = 152 mm"):
        one({**MEASURED, "D": 400}, "linear", tests)


def test_a_network_trained_on_the_tests_gets_no_interval():
    row = one(MEASURED, "ann-gfrp-2023")
    assert row["prediction"] > 30
    assert row["lower"] is row["characteristic"] is row["interval_from"] is None
    assert "trained on these tests" in row["reason"]


def test_few_studies_give_no_interval_and_none_give_a_caveat(cylinders):
    few = one(MEASURED, dataset=own_tests(cylinders, *COLUMNS, study=pl.col("group").rank("dense") % 4))
    unnamed = one(MEASURED, dataset=own_tests(cylinders, *COLUMNS))
    assert (few["lower"], few["reason"]) == (None, "no interval: it needs 20 tests from 8 studies, and has 114 from 4")
    assert unnamed["lower"] > 0
    assert "too narrow" in unnamed["reason"]


def test_a_column_with_no_eccentricity_is_predicted_as_concentric(dataset):
    column = {"D": 300, "fc": 40, "rho": 0.02, "Ef": 55, "ffu": 1300}
    table = predict({**column, "e": [None, 0, 100]}, "linear", dataset("frp-rc-columns"), **QUICK)
    unstated, concentric, eccentric = table["prediction"]
    assert unstated == concentric > eccentric


def test_a_file_is_read_in_its_own_units(tmp_path, command):
    path = tmp_path / "new.csv"
    path.write_text("Name,D (in),t,fco,Ef,strain\n=A1,6,1,30,25,1.2\nB,6,2,30,25,1.2\n")
    done = command(
        "predict", path, *["--model", "lam-teng-2003", "--map", "strain=eps_h", "--unit", "eps_h=%", "--format", "csv"]
    )
    table = pl.read_csv(done.stdout.encode())
    assert table["prediction"].to_list() == pytest.approx([30 + 3.3 * 600 * t / 152.4 for t in (1, 2)])
    assert table["label"].to_list() == ["'=A1", "B"]
    assert "no safety factors" in done.stderr


def test_rows_that_are_skipped_keep_their_numbers(tmp_path):
    path = tmp_path / "new.csv"
    path.write_text("D,t,fco,Ef\n150,1,30,25\n150,x,30,25\n150,2,30,25\n")
    with pytest.warns(frpbench.FrpbenchWarning):
        table = predict(path, "lam-teng-2003", skip_bad_rows=True, **QUICK)
    assert table["specimen"].to_list() == [1, 3]


@pytest.mark.parametrize("option", ["--sheet A", "--range A1:B2", "--study a", "--missing t=1", "--skip-bad-rows"])
def test_an_option_with_no_file_to_read_is_refused(command, option):
    done = command("predict", *PAIRS, "--model", "lam-teng-2003", *option.split())
    assert done.returncode == 2 and done.stderr.startswith(f"Error: {option.split()[0]}: ")


def test_a_recalled_formula_is_named_in_every_format(command):
    line = ["predict", *PAIRS, "ffu=500", "--model", "csa-s806-12-wrap,fib-90,lam-teng-2003"]
    rows = json.loads(command(*line, "--format", "json").stdout)
    assert [row["verified"] == "R" for row in rows] == [True, True, False]
    lines = command(*line).stdout.splitlines()
    assert "recalled, not checked against the standard" in lines[1]
    assert [text.endswith("recalled") for text in lines if text.startswith(("fib-90 ", "lam-teng-2003 "))] == [
        True,
        False,
    ]


def test_notes_that_change_no_answer_wait_for_an_option(command):
    line = ["predict", *PAIRS, "ffu=500", "--model", "lam-teng-2003"]
    assert "ignores ffu" not in command(*line).stdout and "ignores ffu" in command(*line, "--details").stdout


def test_both_leaders_are_shown_where_the_card_has_doubtful_tests(invented, member, catalogue):
    tests = invented("slab-punching")
    first, second = (catalogue.model(name, "slab-punching") for name in ("csa-s806-12-punching", "el-gamal-2005"))
    strengths = np.where(tests.ids <= 50, first.predict(tests.columns), second.predict(tests.columns))
    tests = replace(tests, frame=tests.frame.with_columns(V=strengths), card=replace(tests.card, doubtful="1-50"))
    equations_alone = replace(catalogue, models=[first, second])
    table = predict(member("slab-punching"), None, tests, plugins=equations_alone, **QUICK)
    assert table["model"].to_list() == [first.name, second.name]
    assert "without the dataset's 50 doubtful tests, el-gamal-2005 would be advised" in table["warnings"][0][-1]


def test_the_command_gives_units_an_interval_and_the_caution(cli):
    done = cli("predict", *PAIRS, "--model", "lam-teng-2003", "--dataset", "gfrp-cylinders")
    assert done.returncode == 0
    assert all(
        text in done.stdout for text in ("Characteristic fcc", "43.2 MPa", "1.44", "90% interval", "no safety factors")
    )


def test_json_has_an_object_for_each_model(command):
    rows = json.loads(command("predict", *PAIRS, "--model", "unconfined,lam-teng-2003", "--format", "json").stdout)
    assert [(row["model"], row["prediction"]) for row in rows] == [("unconfined", 30), ("lam-teng-2003", 43.2)]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--model lam-teng-2030", "Did you mean lam-teng-2003"),
        ("--model lam-teng-2003 strian=0.01", "strian: not an input"),
        ("--model lam-teng-2003 t=2", "t is given twice"),
        ("--model lam-teng-2003 new.csv", "takes NAME=VALUE"),
        ("--model lam-teng-2003 ffu=-5", "must be above"),
        ("--model lam-teng-2003 --dataset gfrp-cylinders --problem beam-shear", "the dataset is of confined-circular"),
    ],
)
def test_bad_input_is_refused(arguments, message, command):
    done = command("predict", *PAIRS, *arguments.split())
    assert done.returncode == 2
    assert message in done.stderr


def test_a_model_that_raises_is_named():
    model = frpbench.Equation("broken", lambda fco: 1 // 0, "confined-circular")
    with pytest.raises(ModelError, match="broken failed on gfrp-cylinders: ZeroDivisionError"):
        predict(MEASURED, model)


STIRRUPS = {"b": 200, "d": 300, "a_d": 3, "fc": 35, "rho": 0.01, "Ef": 50, "Afv": 300, "Ev": 45, "ffv": 700}
STRIPS = {"b": 200, "h": 400, "d": 350, "a_d": 3, "fc": 35, "scheme": "U", "Ef": 230, "ffu": 3500, "tf": 0.2}


@pytest.mark.parametrize(
    ("problem", "member", "remark"),
    [
        ("beam-shear-stirrups", {**STIRRUPS, "s": [150, 400]}, "between the stirrups"),
        ("strengthened-shear", {**STRIPS, "beta": 90, "wf": 300, "sf": [450, 900]}, "between the strips"),
    ],
)
def test_a_beam_whose_crack_can_miss_its_shear_reinforcement_is_unlike_the_tests(problem, member, remark):
    catalogue = discover()
    new, _ = read_new(member, catalogue.problem(problem), catalogue, Reading())
    assert [remark in " ".join(own) for own in unlike(new, None)] == [False, True]


def test_a_predicted_load_that_would_break_the_sheet_is_not_ok(invented):
    joint = {"bc": 150, "fc": 30, "Ef": 230, "tf": 0.2, "bf": 50, "lf": 200, "ffu": [900, 1100]}
    steady = frpbench.Equation("steady", lambda bf: bf / 5, "sheet-bond")  # they break at 9 and 11 kN
    weak, strong = predict(joint, steady, invented("sheet-bond"), **QUICK).to_dicts()
    assert (weak["status"], "breaks the FRP" in weak["unreliable"][0], strong["unreliable"]) == ("unreliable", True, [])


def test_a_typed_thickness_beside_plies_is_spelt_out_and_doubted(invented):
    notes = []
    sheet = {"bc": 150, "fc": 30, "Ef": 230, "tf": 0.165, "plies": 2, "bf": 50, "lf": 200}
    table = predict(sheet, "maeda-1997", invented("sheet-bond"), note=notes.append, **QUICK)
    assert "tf = 0.165 mm (total FRP thickness)" in notes[0]
    assert "one ply's thickness" in " ".join(table["outside_tests"][0])


def test_the_characteristic_value_is_the_lesser_of_the_lower_end_and_the_prediction():
    timid = frpbench.Equation("timid", lambda fco: fco / 2, problem="confined-circular")
    row = one(MEASURED, timid)
    assert row["lower"] > row["characteristic"] == row["prediction"] == 15


def test_a_range_that_the_inputs_do_not_show_is_named_as_assumed():
    short = frpbench.Equation("short", lambda fco: 1.5 * fco, problem="confined-circular", validity=["H/D <= 3"])
    assert "H/D <= 3" in " ".join(one(MEASURED, short)["assumed"])
    assert "H/D <= 3" not in " ".join(one({**MEASURED, "H": 300}, short)["assumed"])


def test_a_depth_is_not_taken_for_a_diameter_to_choose_the_problem():
    with pytest.raises(InputError) as refusal:
        predict({"b": 200, "d": 300, "fc": 40})
    assert "fit more than one problem" in str(refusal.value)
    assert "beam-shear" in str(refusal.value)


def test_a_name_that_is_no_input_does_not_lead_to_a_problem_that_needs_much_more():
    with pytest.raises(InputError, match=r"h: not an input of beam-shear[.]"):
        predict({"b": 300, "h": 500, "d": 445, "a": 1335, "fc": 35, "Af": 1500, "Ef": 60})


def test_no_input_that_was_given_is_asked_for(invented):
    beam = {"b": 300, "h": 500, "d": 445, "a": 1335, "fc": 35, "Af": 150, "Ef": 60}
    with pytest.raises(InputError, match=r"needs tf .* or bf") as refusal:
        predict(beam, "fib-mc2010-flexure", invented("strengthened-flexure"))
    assert "Af" not in str(refusal.value)


def test_a_table_of_no_known_problem_gets_an_advised_learner(monkeypatch):
    monkeypatch.setattr("frpbench.engine.model_choice.QUICK_COST", 0.05)
    draw = np.random.default_rng(0)
    x, z = draw.uniform(1, 3, (2, 60))
    frame = pl.DataFrame({"study": [f"Lab {row // 5}" for row in range(60)], "x": x, "z": z})
    frame = frame.with_columns(y=10 * x * z * draw.lognormal(0, 0.1, 60))
    row = one({"x": 2, "z": 2}, None, frpbench.load(frame, target="y"))
    assert (row["advised"], row["prediction"]) == ("most accurate", pytest.approx(40, rel=0.15))
    with pytest.raises(InputError, match="too few tests or studies"):
        one({"x": 2, "z": 2}, None, frpbench.load(frame.head(20), target="y"))


def test_a_dataset_that_cannot_be_had_says_how_to_get_it_and_doubts_still_count(monkeypatch):
    def refuse(*_):
        raise UnavailableError("Save it as beams.xlsx.")

    monkeypatch.setattr("frpbench.commands.predict.predicting.load_source", refuse)
    notes = []
    table = predict({**STIRRUPS, "s": [150, 400]}, "csa-s806-12-stirrups", note=notes.append)
    assert (table["status"].to_list(), table["lower"].count()) == (["not-benchmarked", "outside"], 0)
    assert "Save it as beams.xlsx." in notes


def test_too_many_sets_of_missing_inputs_are_refused(cylinders, monkeypatch):
    monkeypatch.setattr("frpbench.commands.predict.missing_inputs.MAX_PATTERNS", 1)
    tests = own_tests(cylinders, *COLUMNS, study="group")
    with pytest.raises(InputError, match="over 1 different sets of inputs"):
        predict(pl.DataFrame([MEASURED, CYLINDER]), "linear", tests, **QUICK)
