"""Inputs that say one thing twice must agree, and a category must hold a label that its problem allows."""

import numpy as np
import polars as pl
import pytest

import frpbench
from frpbench import Assumption, Card, Column, InputError, Problem, optional
from frpbench.commands.predict.reading import read_new
from frpbench.core.arrays import arguments
from frpbench.data.specimens import build
from frpbench.reading.headers import key

FRP = {"Ef": 200, "ffu": 3000, "eps_fu": 0.015}
BARS = {"Ef": 50, "ffu": 1000, "eps_fu": 0.02}
PLIES = {"t_ply": 0.2, "plies": 3}
BEAM = {"b": 200, "d": 300, "fc": 40, "rho": 0.01, "Af": 600}
SPAN = {"a": 900, "a_d": 3}
COLUMN = {"fc": 40, "rho": 0.02, "n_bars": 8, "d_bar": 15, "e": 60, "h_bend": 300, "e_ratio": 0.2, **BARS}
# Worked by hand: members that give every column which follows from others, and all of those others.
MEMBERS = [
    ("beam-shear", {**BEAM, **SPAN, **BARS}),
    ("beam-shear-stirrups", {**BEAM, **SPAN, "Ef": 50, "rho_v": 0.004, "Afv": 80, "s": 100, "Ev": 45, "ffv": 900}),
    ("beam-flexure", {**BEAM, **BARS, "n_bars": 3, "db": 16}),
    (
        "slab-punching",
        {"shape": "circular", "c1": 300, "c2": 300, "Dc": 300, "d": 150, "fc": 40, "rho": 0.01, "Ef": 50},
    ),
    ("sheet-bond", {"bc": 150, "fc": 35, "Ef": 230, "tf": 0.6, "bf": 50, "lf": 150, **PLIES}),
    (
        "bar-bond",
        {"fc": 40, "db": 10, "lb": 50, "l_db": 5, "c": 25, "c_db": 2.5, "c_capped": 2.5, "h_rib": 0.5, "rib": 0.05},
    ),
    ("column-axial", {**COLUMN, "shape": "circular", "D": 300, "Ag": 70686, "Af": 1414}),
    ("column-axial", {**COLUMN, "shape": "rectangular", "b": 236, "h": 300, "Ag": 70800, "Af": 1414}),
    ("confined-circular", {"D": 150, "fco": 35, "t": 0.6, **PLIES, **FRP}),
    ("confined-rectangular", {"b": 150, "h": 200, "r": 25, "fco": 35, "t": 0.6, **PLIES, **FRP}),
    (
        "strengthened-flexure",
        {"b": 200, "h": 350, "d": 300, "fc": 35, "As": 600, "rho_s": 0.01, "fy": 500, "As2": 150, "rho_s2": 0.0025}
        | {"tf": 0.6, "bf": 100, "Af": 60, **PLIES, **SPAN, **FRP},
    ),
    (
        "strengthened-shear",
        {"b": 200, "h": 350, "d": 300, "fc": 35, "Asv": 100, "s": 200, "rho_s": 0.0025, "fys": 400, "rho_fys": 1}
        | {"scheme": "U", "tf": 0.6, "wf": 50, "sf": 200, "wf_sf": 0.25, "beta": 90, "z_top": 50, "z_bot": 350}
        | {"hfe": 220, **PLIES, **SPAN, **FRP},
    ),
]


def test_the_members_here_give_every_exact_estimate_with_its_inputs(installed):
    for name, problem in installed.problems.items():
        members = [member for own, member in MEMBERS if own == name]
        for estimate in problem.estimates:
            names = {estimate.column, *arguments(estimate.formula)}
            assert not estimate.exact or any(names <= set(member) for member in members), (name, estimate.note)


@pytest.mark.parametrize(("name", "member"), MEMBERS)
def test_each_estimate_refuses_its_column_at_half_or_twice_the_value(installed, specimens, name, member):
    """Only that estimate's columns are redundant, so that no other rule can make the refusal for it."""
    problem = installed.problem(name)
    exact = [e for e in problem.estimates if e.exact and {e.column, *arguments(e.formula)} <= set(member)]
    required = {column.name for column in problem.columns if column.required} | {"rho_s", "fys"}  # given as a pair
    for estimate in exact:
        if isinstance(member[estimate.column], str):
            continue
        kept = {key: member[key] for key in {*required, estimate.column, *arguments(estimate.formula)} if key in member}
        specimens(name, kept)
        wrong = [kept | {estimate.column: factor * kept[estimate.column]} for factor in (0.5, 2)]
        with pytest.raises(InputError) as refusal:
            specimens(name, *wrong)
        assert {cell.row for cell in refusal.value.cells} == {1, 2}, estimate.note


@pytest.mark.parametrize(("name", "member"), MEMBERS)
def test_values_rounded_to_three_digits_agree(specimens, name, member):
    random = np.random.default_rng(0)
    exact = {"plies", "n_bars", "beta", "h", "z_bot"}
    rows = [
        {
            key: value if key in exact or isinstance(value, str) else value * random.uniform(0.997, 1.003)
            for key, value in member.items()
        }
        for _ in range(30)
    ]
    assert len(specimens(name, *rows)) == 30


@pytest.mark.parametrize(
    ("name", "changes", "words"),
    [
        ("beam-flexure", {"Af": None, "n_bars": 2, "db": 10}, "n_bars bars"),
        ("sheet-bond", {"t_ply": None, "plies": 0}, "plies must be above 0"),
        ("sheet-bond", {"t_ply": 1.2, "plies": None}, "no less than t_ply"),
        ("confined-circular", {"t_ply": None, "plies": 0}, "plies must be 0 just where"),
        ("strengthened-shear", {"rho_s": 0, "fys": None, "Asv": None, "s": None}, "no stirrups"),
        ("column-axial", {"D": None, "h_bend": 400, "e_ratio": None}, "solid circle"),
    ],
)
def test_a_contradiction_is_refused_though_a_link_is_left_out(specimens, name, changes, words):
    member = next(member for own, member in MEMBERS if own == name) | changes
    with pytest.raises(InputError, match=words):
        specimens(name, {key: value for key, value in member.items() if value is not None})


def test_no_problem_accepts_an_unknown_label_or_forbids_all_that_it_knows(installed, specimens):
    for name, member in dict(MEMBERS).items():
        evidence = [pair for assumption in installed.problem(name).assumptions for pair in assumption.evidence]
        for column in {column.name: column for column, _ in evidence if column.categories}.values():
            conditions = [pl.sql_expr(holds) for own, holds in evidence if own.name == column.name]
            allowed = pl.DataFrame({column.name: list(column.categories)}).filter(conditions)[column.name]
            assert 0 < len(allowed) < len(column.categories), (name, column.name)
            specimens(name, member | {column.name: allowed[0]})
            with pytest.raises(InputError, match=f"{column.name} has a known label.*'perimeter'"):
                specimens(name, member | {column.name: "perimeter"})


def test_no_spelling_stands_for_two_labels(installed):
    for problem in installed.problems.values():
        for column, _ in (pair for assumption in problem.assumptions for pair in assumption.evidence):
            keys = [{key(one) for one in (label, *others)} for label, others in (column.categories or {}).items()]
            assert sum(map(len, keys)) == len(set().union(*keys)), (problem.name, column.name)


def test_a_plugin_that_names_only_the_forbidden_label_lets_no_unknown_one_through():
    end = optional("ends", "kind of end", categories={"pinned": "hinged", "fixed": "clamped"})
    assumptions = [Assumption("Pinned ends.", [(end, "ends <> 'fixed'")])]
    problem = Problem(
        "strut", "Strut", Column("P", "load", "kN"), [Column("L", "length", "mm")], assumptions=assumptions
    )

    def load(label):
        return build(Card("struts"), problem, pl.DataFrame({"L": [1.0], "P": [2.0], "ends": [label]}))

    assert len(load("pinned")) == 1
    with pytest.raises(InputError, match="Pinned ends"):
        load("fixed")
    with pytest.raises(InputError, match="known label: pinned, fixed"):
        load("welded")


@pytest.mark.parametrize(
    ("changes", "is_steel"),
    [
        ({"main_bars": "Steel bars"}, True),
        ({"Es": 200}, True),
        ({"Es": 205000}, True),
        ({"main_bars": "GFRP bars"}, False),
        ({"main_bars": "bamboo"}, False),
        ({"Es": 50}, False),
        ({"Es": 50000}, False),
    ],
)
def test_only_steel_main_bars_pass_for_steel(installed, changes, is_steel):
    table = pl.DataFrame([dict(MEMBERS)["strengthened-flexure"] | {"M": 100} | changes] * 3)
    if is_steel:
        assert len(frpbench.load(table, problem="strengthened-flexure", plugins=installed)) == 3
    else:
        with pytest.raises(InputError, match="strengthened-flexure assumes"):
            frpbench.load(table, problem="strengthened-flexure", plugins=installed)


def test_a_plate_end_failure_breaks_one_assumption_and_its_way_on_works(installed):
    beam = dict(MEMBERS)["strengthened-flexure"] | {"M": 100}
    table = pl.DataFrame([beam | {"Failure mode": label} for label in ("IC", "PE", "CC", None, "IC debonding", "?!x")])
    with pytest.raises(InputError) as refusal:
        frpbench.load(table, problem="strengthened-flexure", plugins=installed)
    lines = str(refusal.value).splitlines()
    assert "No failure in shear" not in str(refusal.value)
    assert "No failure at the FRP's end" in lines[0]
    assert len(set(lines)) == len(lines)
    way_on = next(choice.options for choice in refusal.value.choices if "where" in choice.options)
    assert len(frpbench.load(table, problem="strengthened-flexure", plugins=installed, **way_on)) == 4


@pytest.mark.parametrize(
    ("label", "words"),
    [("PE", "No failure at the FRP's end"), ("shear", "No failure in shear"), ("melted", "has a known label")],
)
def test_a_member_to_predict_is_refused_for_the_one_assumption_that_it_breaks(installed, label, words):
    beam = dict(MEMBERS)["strengthened-flexure"] | {"failure": label}
    new, _ = read_new(beam, installed.problem("strengthened-flexure"), installed, frpbench.Reading())
    ((assumption, _, rows),) = new.broken_assumptions()
    assert words in assumption.text and rows.all()
