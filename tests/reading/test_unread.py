"""A column that matters is known by its cells, and a harmless one raises no question. The beams are invented."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import frpbench
from frpbench.reading.matching import Vocabulary
from frpbench.reading.unread import effect_of_count, effect_of_yes_no
from frpbench.registry.discovery import discover

HAS_STIRRUPS = np.arange(24) % 4 >= 2


@pytest.fixture
def beams():
    chance = np.random.default_rng(0)
    b, d, fc = chance.uniform(150, 300, 24), chance.uniform(200, 290, 24), chance.uniform(25, 55, 24)
    concrete = b * d * np.cbrt(fc) / 4000 * chance.lognormal(0, 0.1, 24)
    columns = {"Study": [f"Author {n // 4}" for n in range(24)], "b": b, "d": d, "fc": fc}
    return pl.DataFrame(columns | {"V": concrete * (1 + HAS_STIRRUPS)}).with_columns(a_d=3, rho=0.01, Ef=50)


def either(present, absent):
    return pl.Series([present if has else absent for has in HAS_STIRRUPS])


@pytest.mark.parametrize(
    ("header", "values"),
    [
        ("rohfw", either(0.004, 0.0)),
        ("Bügelabstand (mm)", either(150, None)),
        ("Bügel", either("ja", "nein")),
        ("箍筋", either("有", "无")),
        ("cadres", either("x", None)),
        ("web bar", either("GFRP", "0")),
    ],
)
def test_a_presence_under_any_header_is_asked_about_and_each_answer_works(header, values, beams, choices, load):
    tests = beams.with_columns(values.alias(header))
    offered = choices(tests, problem="beam-shear")
    kept = [load(tests, problem="beam-shear", **options).ids.tolist() for options in offered if "where" in options]
    assert (np.flatnonzero(~HAS_STIRRUPS) + 1).tolist() in kept
    assert len(load(tests, problem="beam-shear", **offered[-1])) == 24


def test_the_question_gives_the_size_of_the_effect(beams, refusal):
    message = refusal(beams.with_columns(pfv=either(0.004, 0.0)), problem="beam-shear")
    assert float(message.split("predicted is ")[1].split()[0]) == pytest.approx(2, rel=0.1)


def test_a_ply_count_under_any_header_leads_to_the_whole_thickness(rows, save, choices, load, cylinders):
    rows = [[*rows[0], "Lagen"], *([*r[:2], r[2] / (1 + n % 3), *r[3:], 1 + n % 3] for n, r in enumerate(rows[1:]))]
    path = save(rows)
    assert choices(path)[0] == {"map": {"Lagen": "plies"}}
    assert {"map": {"t": "t_ply"}} in choices(path, map={"Lagen": "plies"})
    assert load(path, map={"I": "plies", "C": "t_ply"}).columns["t"] == pytest.approx(cylinders.columns["t"])


def test_harmless_columns_pass(rows, load, cylinders):
    tests = pl.DataFrame(rows[1:], schema=rows[0], orient="row")
    row, study = pl.int_range(pl.len()), pl.col("study").rle_id()
    extras = {"Batch": 1 + row // 20, "Charge": 1 + study % 4, "Alter": 7 * (1 + 3 * (row % 2)), "Jahr": 1995 + study}
    extras |= {"Probe": pl.format("P{}", row), "Checked": row % 2, "Slump": pl.when(study % 3 == 0).then(80)}
    assert load(tests.with_columns(**extras)).digest == cylinders.digest


def test_numbers_dealt_at_random_to_studies_seldom_raise_a_question(cylinders):
    chance, errors, groups = np.random.default_rng(0), cylinders.reference_errors, cylinders.groups
    study = np.unique(groups, return_inverse=True)[1]
    alarms = 0
    for _ in range(200):
        batch = chance.integers(1, 5, study.max() + 1)[study]
        alarms += effect_of_count(errors, batch, groups) is not None
        alarms += effect_of_yes_no(errors, batch == 1, groups, is_plain=True) is not None
    assert alarms <= 2


@pytest.mark.parametrize("header", ["rho_v", "pfv"])
@pytest.mark.parametrize(("instead", "offered"), [("column-axial", True), ("not-installed", False)])
def test_a_broken_assumption_points_to_the_problem_that_fits(header, instead, offered, beams, choices):
    catalogue = discover()
    shear = catalogue.problem("beam-shear")
    assumptions = [replace(shear.assumptions[0], instead=instead)]
    catalogue = replace(catalogue, problems=catalogue.problems | {shear.name: replace(shear, assumptions=assumptions)})
    found = choices(beams.with_columns(either(0.004, 0.0).alias(header)), problem=shear.name, plugins=catalogue)
    assert ({"problem": instead} in found) == offered


def test_a_table_of_another_problem_is_pointed_to_it(beams, choices):
    assert {"problem": "beam-shear"} in choices(beams, problem="sheet-bond")


def test_a_prime_tells_two_columns_apart():

    columns = [frpbench.Column("d", "depth"), frpbench.Column("d2", "cover", aliases=["d'"]), frpbench.Column("fc", "")]
    vocabulary = Vocabulary(frpbench.Problem("beams", "Beams", frpbench.Column("M", "moment"), columns))
    assert [vocabulary.meanings(header) for header in ("d", "D", "d′", "f'c")] == [["d"], ["d"], ["d2"], ["fc"]]
