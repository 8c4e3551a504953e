"""Beams, slabs and bars as a researcher tabulates them: ordinary headers, other units, and some inputs left out."""

import polars as pl
import pytest
from pytest import approx

import frpbench
from frpbench import InputError
from frpbench.core.limits import noting

BEAM = {"bw (mm)": 200, "d (cm)": 30, "a (m)": 0.9, "f'c (MPa)": 40, "ρf (%)": 1, "Ef (MPa)": 50000}
# Each is its problem's worked example, with a made-up result.
FILES = {
    "strengthened-flexure": {"b (mm)": 200, "h (mm)": 300, "d (mm)": 260, "f'c (MPa)": 35, "Shear span (m)": 1}
    | {"As (cm2)": 4, "fy (MPa)": 500, "As' (mm2)": 150, "d' (mm)": 40, "fy' (MPa)": 500, "Ef (GPa)": 230}
    | {"ffu (MPa)": 3500, "Ply thickness (mm)": 0.165, "Layers": 2, "bf (mm)": 150, "Mu (kN·m)": 75},
    "strengthened-shear": {"bw (mm)": 200, "h (mm)": 400, "d (mm)": 350, "a/d": 3, "f'c (MPa)": 35, "ρsv (%)": 0.15}
    | {"fyv (MPa)": 400, "Wrapping scheme": "U-wrap", "Ef (GPa)": 230, "ffu (MPa)": 3500, "tf (mm)": 0.167}
    | {"wf (mm)": 50, "sf (mm)": 100, "β (°)": 90, "Vexp (kN)": 200},
    "slab-punching": {"Column shape": "Square", "c (mm)": 300, "d (mm)": 150, "f'c (MPa)": 40, "ρ (%)": 1}
    | {"Ef (GPa)": 50, "Pu (kN)": 420},
    "beam-shear": BEAM | {"Vexp (kN)": 50},
    "beam-shear-stirrups": BEAM | {"Afv (mm2)": 90, "s (mm)": 150, "Efv (GPa)": 45, "ffuv (MPa)": 900, "Vexp (kN)": 85},
    "beam-flexure": {"b (mm)": 200, "d (mm)": 300, "f'c (MPa)": 40, "ρf (%)": 1, "Ef (GPa)": 50, "εfu (%)": 1.8}
    | {"Mexp (kN.m)": 105},
    "bar-bond": {"f'c (MPa)": 40, "db (mm)": 12, "Embedment length (mm)": 60, "Cover (mm)": 30, "τmax (MPa)": 10},
    "sheet-bond": {"bc": 150, "fc": 35, "Ef": 230, "tf": 0.167, "bf": 50, "lf": 150, "Pu": 12},
}


@pytest.fixture
def read(installed):
    """Reads a problem's file with some cells changed. None leaves a column out."""

    def load(problem, changes, given_as=None):
        row = {header: cell for header, cell in (FILES[problem] | changes).items() if cell is not None}
        return frpbench.load(pl.DataFrame([row] * 3), problem=given_as or problem, plugins=installed)

    return load


@pytest.mark.parametrize(
    ("problem", "name", "expected"),
    [
        ("strengthened-flexure", "aci-440-2r-17-flexure", 70.897),
        ("strengthened-shear", "gb-50608-shear", 235.513),
        ("slab-punching", "csa-s806-12-punching", 410.420),
        ("beam-shear-stirrups", "csa-s806-12-stirrups", 68.689),
        ("beam-flexure", "aci-440-11-22-flexure", 91.568),
        ("bar-bond", "aci-440-11-22-bond", 11.102),
    ],
)
def test_ordinary_headers_and_units_give_the_worked_example(read, predict, problem, name, expected):
    assert predict(name, read(problem, {}))[0] == approx(expected, abs=5e-4)


@pytest.mark.parametrize(
    ("problem", "left_out", "column", "value"),
    [
        ("strengthened-flexure", [], "a_end", 0),
        ("strengthened-flexure", ["As' (mm2)", "d' (mm)", "fy' (MPa)"], "As2", 0),
        ("strengthened-flexure", ["d' (mm)"], "d2", 40),
        ("strengthened-shear", [], "z_bot", 400),
        ("strengthened-shear", ["ρsv (%)", "fyv (MPa)"], "rho_fys", 0),
        ("slab-punching", [], "c2", 300),
        ("bar-bond", ["Cover (mm)"], "c_db", 3.5),
    ],
)
def test_a_default_is_marked_as_an_estimate(read, problem, left_out, column, value):
    tests = read(problem, dict.fromkeys(left_out))
    assert (tests.columns[column][0], column in tests.estimated) == (value, True)


@pytest.mark.parametrize(
    ("problem", "changes", "words"),
    [
        ("strengthened-flexure", {"Mu (kN·m)": 75000}, "M must be in kNm"),
        ("strengthened-flexure", {"As (cm2)": None, "As": 4}, "As must be in mm2"),
        ("strengthened-flexure", {"a_end (mm)": 1000}, "within the shear span"),
        ("strengthened-flexure", {"bf (mm)": 250}, "no wider than the beam"),
        ("strengthened-flexure", {"d (mm)": 310}, "less than the overall depth"),
        ("strengthened-shear", {"fyv (MPa)": None}, "need a yield strength"),
        ("strengthened-shear", {"ρsv (%)": None}, "give their ratio"),
        ("strengthened-shear", {"wf (mm)": 100, "β (°)": 45}, "at most sin"),
        ("strengthened-shear", {"z_top (mm)": 320}, "hfe must be above 0"),
        ("strengthened-shear", {"hfe (mm)": 200}, "give z_top and z_bot"),
        ("slab-punching", {"Column shape": "circle", "c2 (mm)": 400}, "one diameter"),
        ("slab-punching", {"Column position": "Edge"}, "An interior column"),
        ("beam-shear-stirrups", {"Efv (GPa)": 200, "ffuv (MPa)": 420}, "steel stirrup"),
        ("beam-flexure", {"ρf (%)": None, "Af": 6}, "Af must be in mm2"),
        ("bar-bond", {"l/d": 60}, "within 25% of lb/db"),
    ],
)
def test_slips_and_contradictions_are_refused(read, problem, changes, words):
    with pytest.raises(InputError, match=words):
        read(problem, changes)


@pytest.mark.parametrize(
    ("problem", "changes", "fitting"),
    [
        ("beam-shear", {"ρfv (%)": 0.3}, "beam-shear-stirrups"),
        ("beam-shear-stirrups", {"Afv (mm2)": 0}, "beam-shear"),
        ("beam-shear", {"Failure mode": "Flexural"}, "beam-flexure"),
        ("beam-flexure", {"Failure mode": "Shear"}, "beam-shear"),
        ("beam-flexure", {"FRP thickness (mm)": 1.2}, "strengthened-flexure"),
        ("strengthened-flexure", {"Failure mode": "shear"}, "strengthened-shear"),
        ("strengthened-shear", {"Failure mode": "flexure"}, "strengthened-flexure"),
        ("sheet-bond", {"Bar diameter (mm)": 12}, "bar-bond"),
        ("bar-bond", {"Sheet width (mm)": 50}, "sheet-bond"),
    ],
)
def test_a_file_that_breaks_an_assumption_is_pointed_to_the_problem_that_fits(read, problem, changes, fitting):
    with pytest.raises(InputError, match=f"{problem} assumes") as refusal:
        read(problem, changes)
    assert {"problem": fitting} in [choice.options for choice in refusal.value.choices]


@pytest.mark.parametrize(
    ("problem", "name", "changes", "limits"),
    [
        ("beam-flexure", "aci-440-11-22-flexure", {}, ["crushing of the concrete"]),
        ("beam-flexure", "aci-440-11-22-flexure", {"ρf (%)": 0.25}, ["rupture of the bars"]),
        ("strengthened-flexure", "tr55-flexure", {}, []),
        ("strengthened-flexure", "tr55-flexure", {"ffu (MPa)": 1500}, ["rupture of the FRP"]),
        ("strengthened-flexure", "tr55-flexure", {"ffu (MPa)": 1500, "As (cm2)": 25}, ["crushing of the concrete"]),
        ("strengthened-shear", "aci-440-2r-17-shear", {}, ["the cap on the FRP's strain"]),
        ("slab-punching", "csa-s806-12-punching", {"f'c (MPa)": 80}, ["the cap on fc"]),
    ],
)
def test_only_the_limit_that_decides_is_named(read, predict, problem, name, changes, limits):
    tests = read(problem, changes)
    with noting() as noted:
        predict(name, tests)
    assert [words for words, rows in noted.items() if rows.all()] == limits
