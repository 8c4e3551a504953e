"""Varying one input against a required strength."""

import polars as pl
import pytest

from frpbench import Column, InputError, Reading
from frpbench.commands.predict.reading import read_new
from frpbench.commands.predict.sizing import least_values, steps, usual_range, varied

CYLINDER = {"D": 150.0, "fco": 30.0, "Ef": 25.0}
DEPTH, PLIES = Column("d", "depth", "mm"), Column("plies", "number of plies")


@pytest.fixture(scope="module")
def vary(catalogue):
    problem = catalogue.problem("confined-circular")

    def read(member, name, values):
        inputs = varied(problem, member, name, values).inputs
        return read_new(inputs, problem, catalogue, Reading(map={own: own for own in inputs}))[0].frame

    return read


@pytest.mark.parametrize("jacket", [{"t": 1.5, "plies": 3.0}, {"t": 1.5, "t_ply": 0.5}, {"t_ply": 0.5, "plies": 3.0}])
def test_the_total_thickness_follows_the_plies(vary, jacket):
    assert vary(CYLINDER | jacket, "plies", [1, 2, 3])["t"].to_list() == pytest.approx([0.5, 1, 1.5])


def test_a_total_may_be_varied_whatever_gave_it(vary):
    assert vary(CYLINDER | {"t_ply": 0.5, "plies": 3.0}, "t", [1, 2])["t"].to_list() == [1, 2]


def test_the_modulus_and_the_strength_are_varied_apart(vary):
    member = CYLINDER | {"t": 1.0, "ffu": 500.0}
    assert vary(member, "Ef", [20, 40])["ffu"].to_list() == [500, 500]
    assert vary(member, "ffu", [400, 600])["Ef"].to_list() == [25, 25]
    assert vary(member, "eps_fu", [0.01, 0.02]).select("Ef", "ffu").rows() == [(25, 250), (25, 500)]


def test_plies_of_unknown_thickness_are_refused(vary):
    with pytest.raises(InputError, match="give t_ply too"):
        vary(CYLINDER | {"t": 1.5}, "plies", [1, 2])


def test_impossible_values_are_skipped_with_their_rule(catalogue):
    problem = catalogue.problem("strengthened-flexure")
    member = {name: value for name, value in problem.examples[0].items() if name != "M"}
    sweep = varied(problem, member, "d", [200, 250, 350, 400])  # the overall depth is 300
    assert sweep.values == sweep.inputs["d"] == [200, 250]
    assert list(sweep.skipped.values()) == [[350, 400]]
    with pytest.raises(InputError, match="No value from 350 to 400 is possible"):
        varied(problem, member, "d", [350, 400])


def test_the_least_value_is_found_where_more_is_not_always_stronger():
    table = pl.DataFrame(
        {
            "specimen": [1, 2, 3, 4, 5] * 3,
            "model": ["steps-down"] * 5 + ["no-interval"] * 5 + ["flat"] * 5,
            "prediction": [60.0, 70.0, 75.0, None, 90.0] * 2 + [80.0] * 5,
            "characteristic": [40.0, 50.0, 47.0, None, 60.0] + [None] * 5 + [55.0] * 5,
            "status": ["ok", "outside", "ok", "not-predicted", "ok"] + ["not-benchmarked"] * 5 + ["ok"] * 5,
            "reason": [None] * 5 + ["no tests"] * 5 + [None] * 5,
        }
    )
    down, without, flat = least_values(table, [2, 4, 6, 8, 10], 50)
    assert (down.value, down.row["status"], down.short_above) == (4, "outside", [6, 8])
    assert (without.value, without.reason) == (None, "no tests")
    assert (flat.value, flat.has_effect) == (None, False)
    short = least_values(table.head(3), [2, 4, 6], 51)[0]
    assert (short.value, short.nearest, short.row["characteristic"]) == (None, 4, 50)


def test_steps_end_on_the_last_value_and_are_limited():
    assert steps(DEPTH, 0.1, 0.4, 0.1) == [0.1, 0.2, 0.3, 0.4]
    for column, ends, at_fault in [
        (DEPTH, (2, 1, 1), "last"),
        (DEPTH, (1, 2, 0), "step"),
        (DEPTH, (1, 2, 1e-9), "step"),
        (PLIES, (1, 8, 0.5), "step"),
        (PLIES, (0.5, 8, 1), "first"),
    ]:
        with pytest.raises(InputError) as refused:
            steps(column, *ends)
        assert refused.value.option == at_fault


def test_the_usual_range_holds_the_member_and_only_a_count_goes_in_ones():
    assert usual_range(PLIES, 3) == (1, 8, 1)
    first, last, step = usual_range(Column("a_d", "shear span over depth"), 3)
    assert first <= 1.5 and last >= 6 and step < 1
