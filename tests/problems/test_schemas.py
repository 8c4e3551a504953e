"""What each problem admits, fills in and refuses."""

import numpy as np
import polars as pl
import pytest
from pandera.errors import SchemaErrors
from pytest import approx

import frpbench
from frpbench import InputError
from frpbench.registry.discovery import discover

CIRCULAR, RECTANGULAR = "confined-circular", "confined-rectangular"
COLUMN, SHEAR, BOND = "column-axial", "beam-shear", "sheet-bond"

CATALOGUE = discover()
PROBLEMS = [name for name, problem in CATALOGUE.problems.items() if CATALOGUE.offered_by(problem).origin == "frpbench"]
# Pa or kPa for MPa, MPa for GPa, N for kN, and metres for millimetres.
SLIPS = {"MPa": 1000, "GPa": 1000, "kN": 1000, "kN m": 1e6, "mm": 0.001}


@pytest.fixture
def example(installed):
    return lambda problem, **changes: {**installed.problem(problem).examples[0], **changes}


@pytest.mark.parametrize(
    ("problem", "column", "value"),
    [
        (CIRCULAR, "eps_h", 1.7),
        (CIRCULAR, "D", 0.15),
        (CIRCULAR, "t", 0.0005),
        (CIRCULAR, "ffu", 3.45),
        (CIRCULAR, "fco", 5000),
        (CIRCULAR, "bf", 50),
        (RECTANGULAR, "r", 80),
        (RECTANGULAR, "r", 0.025),
        (COLUMN, "rho", 1.5),
        (COLUMN, "H", 1.5),
        (COLUMN, "e", 0.05),
        (COLUMN, "Pu", 400000),
        (COLUMN, "Ag", 40000),
        (COLUMN, "fibre", "steel"),
        (COLUMN, "shape", "rectangular"),
        (SHEAR, "rho", 1.5),
        (SHEAR, "d", 0.3),
        (SHEAR, "V", 45000),
        (BOND, "bf", 200),
        (BOND, "Pu", 1500),
    ],
)
def test_unit_slips_and_contradictions_are_refused(specimens, example, problem, column, value):
    with pytest.raises(InputError, match=f"specimen 2, {column} = "):
        specimens(problem, example(problem), example(problem, **{column: value}))


@pytest.mark.parametrize(
    ("problem", "header", "fine", "breaking"),
    [
        (CIRCULAR, "Eccentricity (mm)", 0, 25),
        (CIRCULAR, "Strip spacing (mm)", 0, 40),
        (CIRCULAR, "Wrapping scheme", "full", "Partial"),
        (CIRCULAR, "Fibre angle", 90, 45),
        (CIRCULAR, "Section shape", "circle", "square"),
        (RECTANGULAR, "ρs (%)", 0, 1.5),
        (RECTANGULAR, "As (mm2)", 0, 452),
        (RECTANGULAR, "Stirrup spacing (mm)", 0, 150),
        (COLUMN, "Steel ratio (%)", 0, 1.2),
        (COLUMN, "Inner diameter (mm)", 0, 90),
        (SHEAR, "ρv (%)", 0, 0.3),
        (SHEAR, "Stirrups", "No", "Yes"),
        (SHEAR, "Shape", "R", "C"),
        (BOND, "Groove depth (mm)", 0, 20),
        (BOND, "Anchored", "no", "yes"),
    ],
)
def test_a_row_that_breaks_an_assumption_is_refused_until_it_is_left_out(
    installed, example, problem, header, fine, breaking
):
    rows = pl.DataFrame([example(problem) | {header: value} for value in (fine, fine, breaking)], strict=False)
    with pytest.raises(InputError, match=f"{problem} assumes") as refusal:
        frpbench.load(rows, problem=problem, plugins=installed)
    advice = next(choice.options["where"] for choice in refusal.value.choices if "where" in choice.options)
    assert len(frpbench.load(rows, problem=problem, where=advice, plugins=installed)) == 2


@pytest.mark.parametrize(
    ("problem", "changes", "column", "value"),
    [
        (CIRCULAR, {"t": None, "t_ply": 0.2}, "t", 0.6),
        (CIRCULAR, {"ffu": None, "eps_fu": 0.01}, "ffu", 2300),
        (CIRCULAR, {"Ef": None, "eps_fu": 0.015}, "Ef", 230),
        (COLUMN, {}, "Af", 1413.717),
        (COLUMN, {"rho": None}, "Af", 1608.495),
        (COLUMN, {"rho": None, "n_bars": None, "Af": 706.858}, "rho", 0.01),
        (COLUMN, {"e": None, "e_ratio": 0.2}, "e", 60),
        (SHEAR, {"a_d": None, "a": 750}, "a_d", 2.5),
        (SHEAR, {"rho": None, "Af": 900}, "rho", 0.015),
        (BOND, {"tf": None, "t_ply": 0.2, "plies": 2}, "tf", 0.4),
    ],
)
def test_what_follows_exactly_is_filled_in_and_not_marked(specimens, example, problem, changes, column, value):
    tests = specimens(problem, example(problem, **changes))
    assert (tests.columns[column][0], dict(tests.estimated)) == (approx(value), {})


def test_estimates_are_marked_and_need_a_fibre_of_known_efficiency(specimens, example):
    rows = [example(CIRCULAR, eps_h=None, fibre=fibre) for fibre in ("CFRP", "AFRP", "BFRP", None)]
    tests = specimens(CIRCULAR, *rows, example(CIRCULAR, ffu=None, fibre="GFRP"))
    assert tests.columns["eps_h"] == approx([0.00879, 0.012765, np.nan, np.nan, 0.009], nan_ok=True)
    assert tests.columns["ffu"][4] == approx(2070 / 0.624)
    assert {name: rows.nonzero()[0].tolist() for name, rows in tests.estimated.items()} == {"eps_h": [0, 1], "ffu": [4]}
    assert list(specimens(COLUMN, example(COLUMN, e=None)).estimated) == ["e"]


def test_an_eccentricity_ratio_with_no_depth_is_not_taken_as_concentric(specimens, example):
    with pytest.raises(InputError, match="needs e"):
        specimens(COLUMN, example(COLUMN, D=None, Ag=70000, e=None, e_ratio=0.2))


@pytest.mark.parametrize("name", PROBLEMS)
def test_every_equation_feature_and_scale_works_on_the_examples(installed, specimens, name):
    problem = installed.problem(name)
    tests = specimens(name, *problem.examples)
    assert set(problem.inputs) <= {column.name for column in problem.columns}
    assert problem.reference.covers(tests.columns).all()
    for equation in problem.priors:
        assert 0.2 < np.nanmean(equation.predict(tests.columns) / tests.target) < 3, equation.name
    assert all(np.isfinite(frpbench.call(feature.formula, tests.columns)).all() for feature in problem.features)
    assert 0.1 < np.mean(tests.target / frpbench.call(problem.scale, tests.columns)) < 10


@pytest.mark.parametrize("name", PROBLEMS)
def test_a_required_value_in_the_wrong_unit_is_refused(installed, specimens, example, name):
    problem, sound = installed.problem(name), example(name)
    columns = [c for c in (problem.target, *problem.columns) if c.required and c.unit in SLIPS and sound.get(c.name)]
    assert columns
    for column in columns:
        with pytest.raises(InputError, match="specimen 2"):
            specimens(name, sound, sound | {column.name: sound[column.name] * SLIPS[column.unit]})
            pytest.fail(f"{column.name} was taken")


@pytest.mark.parametrize("name", PROBLEMS)
@pytest.mark.slow
def test_each_piece_of_evidence_can_break_its_assumption_and_can_keep_it(installed, specimens, example, name):
    def refusal(column, value):
        try:
            specimens(name, example(name, **{column.name: value}))
        except InputError as error:
            return str(error)
        return ""

    for assumption in installed.problem(name).assumptions:
        assert assumption.instead in ("", *installed.problems)
        for column, _ in assumption.evidence:
            if column.categories is None:
                values = [value for value in (0, 0.01, 1, 2, 45, 90, 1000) if column.admits(value)]
            else:
                values = [*column.categories, None]
            assert any(assumption.text in refusal(column, value) for value in values), column.name
            assert any(not refusal(column, value) for value in [*values, None]), column.name


@pytest.mark.parametrize("problem", PROBLEMS)
def test_a_contributor_validates_a_frame_with_the_problems_schema(specimens, example, problem):
    tests = specimens(problem, example(problem))
    frame = tests.frame.select(*tests.given, tests.problem.target.name, note=pl.lit("any other column"))
    assert frpbench.schema(problem).validate(frame).height == 1
    for impossible in (-1.0, np.inf, np.nan, None):
        with pytest.raises(SchemaErrors, match=tests.problem.target.name):
            wrong = frame.with_columns(pl.lit(impossible, pl.Float64).alias(tests.problem.target.name))
            frpbench.schema(problem).validate(wrong, lazy=True)


def test_a_schema_shows_its_bounds_and_holds_the_rules_across_columns():
    schema = frpbench.schema(BOND)
    assert [check.name for check in schema.columns["fc"].checks] == ["in_range"]
    frame = pl.DataFrame({"bc": 150, "fc": 30, "Ef": 230, "tf": 0.17, "bf": [50, 200], "lf": 150, "Pu": 12})
    with pytest.raises(SchemaErrors) as refusal:
        schema.validate(frame, lazy=True)
    assert refusal.value.failure_cases["index"].to_list() == [1]
