"""The bounds that statics sets on a measured strength, and the other declarations of each problem."""

import numpy as np
import pytest

from frpbench.core.arrays import arguments


def broken(tests, strength):
    columns = {**tests.columns, tests.problem.target.name: np.full(len(tests), float(strength))}
    return [rule.text for rule in tests.problem.statics if not rule.met(columns).all()]


def test_every_problem_passes_its_examples_and_bounds_their_strength(installed, specimens):
    for name, problem in installed.problems.items():
        target = problem.target.name
        assert {next(iter(arguments(rule.holds))) for rule in problem.statics} == {target}
        for example in problem.examples:
            tests = specimens(name, example)
            assert broken(tests, example[target]) == [], name
            assert broken(tests, 20 * example[target]), name


BEAM = {"b": 200, "d": 300, "fc": 40, "Ef": 50, "ffu": 900}
PLATED = {"b": 200, "h": 300, "d": 260, "fc": 35, "a": 1000, "As": 400, "fy": 500, "Ef": 230, "ffu": 3500}
PLATED |= {"tf": 0.2, "bf": 100}
COLUMN = {"b": 300, "h": 300, "fc": 40, "Af": 1000, "Ef": 50, "ffu": 1000}


@pytest.mark.parametrize(
    ("problem", "member", "bound", "words"),
    [
        ("beam-shear", BEAM | {"rho": 0.005, "a_d": 3}, 90.0, "bars can carry"),  # 300 mm2 * 900 MPa / 3
        ("beam-flexure", BEAM | {"Af": 200}, 67.5, "bars can carry"),  # 1.25 * 180 kN * 0.3 m
        ("beam-flexure", BEAM | {"Af": 2000}, 432.0, "concrete can carry"),  # 48 MPa * 60,000 mm2 * 0.15 m
        ("beam-flexure", BEAM | {"Af": 200}, 5.882, "to crack"),  # 1.961 MPa * 3,000,000 mm3
        ("strengthened-flexure", PLATED, 91.25, "steel and FRP"),  # 1.25 * (200 kN * 0.26 m + 70 kN * 0.3 m)
        ("strengthened-flexure", PLATED, 41.343, "bare beam"),  # 0.85 * 200 kN * (0.26 m - 0.0168 m)
        ("sheet-bond", {"bc": 150, "fc": 35, "Ef": 230, "tf": 0.2, "bf": 50, "lf": 150, "ffu": 3000}, 37.5, "breaks"),
        ("bar-bond", {"fc": 40, "db": 12, "l_db": 20, "ffu": 800}, 12.5, "breaks the bar"),  # 1000 MPa / (4 * 20)
        ("column-axial", COLUMN | {"e": 0}, 8450.0, "Pu is over"),  # 7200 kN + 1250 kN
        ("column-axial", COLUMN | {"e": 250}, 1830.0, "the moment"),  # (270 kNm + 187.5 kNm) / 0.25 m
        ("confined-circular", {"D": 150, "t": 0.3, "fco": 30, "Ef": 230, "ffu": 3000}, 148.5, "more pressure"),
    ],
)
def test_a_bound_lies_where_a_hand_calculation_puts_it(specimens, problem, member, bound, words):
    tests = specimens(problem, member)
    sides = [any(words in text for text in broken(tests, factor * bound)) for factor in (0.999, 1.001)]
    assert sorted(sides) == [False, True]


@pytest.mark.parametrize(
    ("problem", "member", "bound"),
    [
        ("beam-flexure", BEAM | {"Af": 200}, 54),
        ("sheet-bond", {"bc": 150, "fc": 35, "Ef": 230, "tf": 0.2, "bf": 50, "lf": 150, "ffu": 3000}, 30),
        ("bar-bond", {"fc": 40, "db": 12, "l_db": 20, "ffu": 800}, 10),
    ],
)
def test_a_prediction_gets_no_margin_over_the_frps_strength(specimens, problem, member, bound):
    tests = specimens(problem, member, member)
    (rule,) = tests.problem.design_checks
    predicted = {tests.problem.target.name: bound * np.array([0.999, 1.001])}
    assert rule.met(tests.columns | predicted).tolist() == [True, False]


@pytest.mark.parametrize(("name", "count"), [("frp-rc-beam-shear-as-published", 33), ("frp-rc-beam-shear", 3)])
def test_the_bars_moment_finds_the_slips_in_the_real_beams(dataset, name, count):
    tests = dataset(name)
    columns = {**tests.columns, "V": tests.target}
    assert sum((~rule.met(columns)).sum() for rule in tests.problem.statics) == count


def test_every_problem_names_what_it_does_not_cover_and_what_only_strengthens(installed):
    for problem in installed.problems.values():
        assert problem.not_covered
        assert set() < set(problem.stronger_with) <= {column.name for column in problem.columns}
    assert list(installed.problem("strengthened-shear").quantities["scheme"].categories) == ["side", "U", "wrap"]
