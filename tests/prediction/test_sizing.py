"""Varying one input against a required strength."""

import polars as pl
import pytest

from frpbench import InputError, Reading
from frpbench.commands.predict.reading import read_new
from frpbench.commands.predict.sizing import Least, least_values, steps, varied
from frpbench.registry.discovery import discover

CYLINDER = {"D": 150, "fco": 30, "Ef": 25}


@pytest.fixture(scope="module")
def vary():
    catalogue = discover()
    problem = catalogue.problem("confined-circular")

    def read(inputs):
        return read_new(inputs, problem, catalogue, Reading(map={name: name for name in inputs}))[0]

    return lambda inputs, name, values: read(varied(read(inputs), list(inputs), name, values)).frame


@pytest.mark.parametrize(
    "jacket",
    [{"t": 1.5, "plies": 3}, {"t": 1.5, "t_ply": 0.5}, {"t_ply": 0.5, "plies": 3}, {"t": "1.5 mm", "plies": 3}],
)
def test_the_total_thickness_follows_the_plies(vary, jacket):
    assert vary(CYLINDER | jacket, "plies", [1, 2, 4])["t"].to_list() == pytest.approx([0.5, 1, 2])


def test_a_total_may_be_varied_whatever_gave_it(vary):
    assert vary(CYLINDER | {"t_ply": 0.5, "plies": 3}, "t", [1, 2])["t"].to_list() == [1, 2]


def test_the_modulus_and_the_strength_are_varied_apart(vary):
    frame = vary(CYLINDER | {"t": 1, "ffu": 500}, "Ef", [20, 40])
    assert frame["ffu"].to_list() == [500, 500]
    assert vary(CYLINDER | {"t": 1, "ffu": 500}, "ffu", [400, 600])["Ef"].to_list() == [25, 25]
    by_strain = vary(CYLINDER | {"t": 1, "ffu": 500}, "eps_fu", [0.01, 0.02])
    assert by_strain.select("Ef", "ffu").rows() == [(25, 250), (25, 500)]


def test_plies_of_unknown_thickness_are_refused(vary):
    with pytest.raises(InputError, match="give t_ply too"):
        vary(CYLINDER | {"t": 1.5}, "plies", [1, 2])


def test_the_least_value_is_found_where_more_is_not_always_stronger():
    table = pl.DataFrame(
        {
            "specimen": [1, 2, 3, 4, 5] * 3,
            "model": ["steps-down"] * 5 + ["no-interval"] * 5 + ["flat"] * 5,
            "prediction": [60.0, 70.0, 75.0, None, 90.0] * 2 + [80.0] * 5,
            "characteristic": [40.0, 50.0, 47.0, None, 60.0] + [None] * 5 + [55.0] * 5,
            "status": ["ok", "outside", "ok", "not-predicted", "ok"] + ["not-benchmarked"] * 5 + ["ok"] * 5,
        }
    )
    assert least_values(table, [2, 4, 6, 8, 10], 50) == [
        Least("steps-down", 4, 50, "outside", short_above=[6, 8]),
        Least("no-interval"),
        Least("flat", has_effect=False),
    ]


def test_steps_end_on_the_last_value_and_are_limited():
    assert steps(0.1, 0.4, 0.1) == [0.1, 0.2, 0.3, 0.4]
    for wrong in ((2, 1, 1), (1, 2, 0), (1, 2, 1e-9)):
        with pytest.raises(InputError):
            steps(*wrong)
