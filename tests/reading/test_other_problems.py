"""Invented tables of prisms, columns, beams and bonded sheets, under headers as papers write them."""

import json

import polars as pl
import pytest

import frpbench

N = pl.int_range(24)
STUDIES = pl.format("Author {}", N // 4).alias("Reference")
COLUMNS = {
    "confined-rectangular": {"b": 150, "h": 150 + 50 * (N % 3), "rc": 25, "f'co (MPa)": 25 + N, "tf (mm)": 0.167}
    | {"Ef": 230, "ffu": 3450, "f'cc (MPa)": (25 + N) * (1.25 + N % 2 / 4)},
    "column-axial": {"b": 200, "h": 300, "L": 1500, "fc": 25 + N, "ρl (%)": 2, "Ef": 50, "ffu": 900, "Pu": 1500 + N},
    "beam-shear": {"bw": 200, "d": 300, "a/d": 3, "fc": 25 + N, "ρf (%)": 1, "Ef": 50, "ffu": 900, "Vexp": 40 + N},
    "sheet-bond": {"bc": 150, "fc": 25 + N, "Ef": 230, "tf (mm)": 0.167, "bf": 50, "Lf": 150, "Pu": 10 + N / 10},
}
GAIN = pl.col("f'cc (MPa)") / pl.col("f'co (MPa)")
MEASURED = pl.col("f'cc (MPa)").alias("fcc")
PRISMS = "confined-rectangular"


def table(problem, more=None):
    return pl.select(STUDIES, **COLUMNS[problem]).with_columns(**(more or {}))


def every_other(one, other):
    return pl.when(N % 2 == 0).then(pl.lit(one)).otherwise(pl.lit(other))


@pytest.mark.parametrize("header", ["Ks", "f'cc/f'co", None])
@pytest.mark.parametrize("with_fcc", [True, False])
def test_a_ratio_named_as_the_target_is_not_taken_for_a_strength(header, with_fcc, load):
    tests = table(PRISMS, {header: GAIN} if header else {})
    read = load(tests if with_fcc or not header else tests.drop("f'cc (MPa)"), problem=PRISMS, target="Ks")
    assert read.target == pytest.approx(tests["f'cc (MPa)"].to_numpy())
    assert frpbench.run(read, models="unconfined").scores()["scored_on"][0] == "Ks"


def test_an_input_is_not_taken_for_the_target(refusal):
    assert "reads as fco" in refusal(table(PRISMS), problem=PRISMS, target="f'co")


@pytest.mark.parametrize(("header", "options"), [("ks", {}), ("εcu", {"target": "εcu", "unit": {"fcc": "MPa"}})])
def test_a_shape_factor_or_a_strain_is_not_taken_for_the_outcome(header, options, refusal):
    tests = table(PRISMS, {header: 0.5 + N / 100 + bool(options)}).drop("f'cc (MPa)")
    message = refusal(tests, problem=PRISMS, **options)
    assert f'"{header}"' in message
    assert "below fco in most tests" in message


@pytest.mark.parametrize(
    ("problem", "header", "values", "name"),
    [
        (PRISMS, "CFRP layer count", 1 + N % 3, "plies"),
        ("sheet-bond", "Plies of sheet", 1 + N % 3, "plies"),
        ("column-axial", "Initial ecc. (mm)", 25 * (N % 3), "e"),
        ("beam-shear", "Ratio of stirrups (%)", N % 2 / 4, "rho_v"),
        (PRISMS, "Type of wrapping", every_other("Full", "Strips"), "wrap"),
    ],
)
def test_a_column_that_matters_is_not_passed_over_for_its_wording(problem, header, values, name, refusal, load):
    tests = table(problem, {header: values})
    assert f'"{header}" may be {name} ' in refusal(tests, problem=problem)
    assert load(tests, problem=problem, map={header: "-"}).digest == load(table(problem), problem=problem).digest


@pytest.mark.parametrize(
    ("problem", "header", "values"),
    [
        (PRISMS, "CFRP layer count", 1),
        (PRISMS, "Strength of a layer (MPa)", 3450),
        ("column-axial", "Initial ecc. (mm)", 0),
        ("beam-shear", "Failure mode", every_other("DT", "Shear compression")),
    ],
)
def test_a_column_that_changes_nothing_is_not_asked_about(problem, header, values, load):
    assert (
        load(table(problem, {header: values}), problem=problem).digest == load(table(problem), problem=problem).digest
    )


@pytest.mark.parametrize(
    ("problem", "header", "values"),
    [
        ("beam-shear", "ρw (%)", N % 2 / 4),
        ("beam-shear", "Av (mm2)", N % 2 * 100),
        ("beam-shear", "Failure mode", every_other("DT", "Flexural")),
        ("sheet-bond", "Failure mode", every_other("Debonding", "FRP rupture")),
    ],
)
def test_the_advised_where_leaves_out_what_breaks_an_assumption(problem, header, values, choices, load):
    tests = table(problem, {header: values})
    where = choices(tests, problem=problem)[0]["where"]
    assert load(tests, problem=problem, where=where).ids.tolist() == list(range(1, 25, 2))


@pytest.mark.parametrize("problem", ["column-axial", "beam-shear"])
def test_steel_controls_are_not_scored_as_frp(problem, refusal):
    message = refusal(table(problem, {"Ef": every_other(50, 200), "ffu": every_other(900, 460)}), problem=problem)
    assert "12 bad cells" in message
    assert "steel bar" in message


def test_a_height_written_h_is_not_taken_for_a_side(refusal, load):
    tests = table("column-axial", {"D": 300, "h": 1500}).drop("b", "L")
    assert "if this is its height" in refusal(tests, problem="column-axial")
    assert set(load(tests, problem="column-axial", map={"h": "H"}).columns["H"]) == {1500}


def test_an_eccentricity_and_its_ratio_show_the_axis_of_bending(load):
    tests = table("column-axial", {"e": 60, "e/h": every_other(0.2, 0.3)})
    assert load(tests, problem="column-axial").columns["h_bend"][:2].tolist() == [300, 200]


def test_an_outcome_as_an_input_is_warned_of(load):
    tests = table("beam-shear", {"Failure mode": every_other("DT", "SC")})
    notes = load(tests, problem="beam-shear", inputs="fc,Failure mode").notes
    assert any("Failure mode is named like an outcome" in note for note in notes)


def test_notes_say_what_was_assumed_and_what_would_admit_more_equations(load):
    assert any("missing={'fibre'" in note for note in load(table(PRISMS), problem=PRISMS).notes)
    notes = "\n".join(load(table("column-axial"), problem="column-axial").notes)
    assert "taken as concentric" in notes
    assert "'shape'" not in notes


@pytest.mark.parametrize("header", ["prediction (Ks)", "Ks"])
def test_predicted_ratios_are_scored(header):
    theirs = table(PRISMS).select((N + 1).alias("specimen"), MEASURED, (1.1 * GAIN).alias(header))
    scores = frpbench.score(table(PRISMS), theirs, problem=PRISMS, models="doran-2015", jobs=1).scores()
    assert scores.filter(kind="self-reported")["mape"].item() == pytest.approx(10)


def test_score_can_rank_on_a_ratio(command, tmp_path):
    tests, theirs = tmp_path / "tests.csv", tmp_path / "mine.csv"
    table(PRISMS).write_csv(tests)
    table(PRISMS).select(MEASURED, specimen=N + 1, prediction=(GAIN + 0.1) * pl.col("f'co (MPa)")).write_csv(theirs)
    options = ["--problem", PRISMS, "--models", "doran-2015", "--score-on", "Ks", "--format", "json"]
    rows = json.loads(command("score", tests, theirs, *options).stdout)
    assert next(row["rmse"] for row in rows if row["model"] == "mine") == pytest.approx(0.1)


def test_a_typed_value_may_carry_its_unit():
    beam = {"b": 200, "d": 300, "a_d": 3, "rho": 0.01}
    plain = frpbench.predict({**beam, "fc": 34.47379, "Ef": 50}, "csa-s806-12-shear")
    typed = frpbench.predict({**beam, "fc": "5ksi", "Ef": "5e4 MPa"}, "csa-s806-12-shear")
    assert typed["prediction"].item() == pytest.approx(plain["prediction"].item())


def test_predictions_are_labelled_by_specimen_rather_than_study():
    tests = table(PRISMS, {"Name": pl.format("P{}", N)})
    assert frpbench.predict(tests, "doran-2015")["label"][1] == "P1"


def test_citations_are_the_studies_under_any_header(load):
    cited = {"Tested by": pl.format("Lam et al. ({})", 2000 + N // 4), "Beam": pl.format("Beam {}", 2000 + N)}
    read = load(table("beam-shear", cited).drop("Reference"), problem="beam-shear")
    assert read.groups[[0, 3, 4]].tolist() == ["Lam et al. (2000)", "Lam et al. (2000)", "Lam et al. (2001)"]


def test_a_broken_assumption_names_the_column_that_may_have_been_misread(refusal, load):
    tests = table("column-axial", {"ρs (%)": 1.5})
    assert 'If column J "ρs (%)" is not the ratio of longitudinal steel: --map "ρs (%)=-"' in refusal(
        tests, problem="column-axial"
    )
    assert len(load(tests, problem="column-axial", map={"J": "-"})) == 24


def test_a_missing_column_is_looked_for_among_the_words_of_other_headers(refusal):
    tests = table(PRISMS).rename({"rc": "Rounding of edges, rc (mm)"})
    assert 'is r (corner radius): --map "Rounding of edges, rc (mm)=r"' in refusal(tests, problem=PRISMS)


def test_a_fibre_may_be_named_with_its_form(load):
    tests = table(PRISMS, {"Fiber": every_other("CFRP sheet", "GFRP fabric")})
    assert load(tests, problem=PRISMS).columns["fibre"][:2].tolist() == ["CFRP", "GFRP"]
