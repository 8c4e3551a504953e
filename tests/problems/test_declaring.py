"""What an author writes a problem with: comparisons, the decorator, the printer and the shared arithmetic."""

import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import frpbench
from frpbench import Column, Derived, Equation, Equations, InputError, Problem, Range, Rule, bisect
from frpbench.formulas.model_info import describe_model

COLUMNS = {"x": np.array([1.0, 2.0, 3.0, np.nan]), "y": np.full(4, 4.0), "kind": np.array(["a", "b", "c", ""])}
PROBLEM = Problem(
    "toy",
    "A toy",
    Column("P", "load", "kN"),
    [Column("x", "a length", "mm"), Column("y", "another", "mm")],
    derived=[Derived("area", "an area", "mm2", lambda x, y: x * y)],
)
FACTOR = 0.50


@pytest.mark.parametrize(
    ("text", "met"),
    [
        ("x < 2", [True, False, False]),
        ("a remark, in mm: 1 < x <= 2", [False, True, False]),
        ("x^2 >= y", [False, True, True]),
        ("-x^2 < -y", [False, False, True]),
        ("x == 1 or sqrt(y) < x", [True, False, True]),
        ("min(x, y, 2.5)/2 > 1 and abs(x - y) != 2", [False, False, True]),
        ("kind in ('a', 'c')", [True, False, True]),
        ("kind == 'b'", [False, True, False]),
    ],
)
def test_a_comparison_is_its_own_words_and_test_and_passes_a_row_that_lacks_its_input(text, met):
    for condition in (Range(text), pickle.loads(pickle.dumps(Rule(text)))):
        assert (condition.text, condition.met(COLUMNS).tolist()) == (text, [*met, True])


@pytest.mark.parametrize("text", ["x < 70 MPa", "slender", "x + 1", "x < 2 and y", "x.real < 2", "round(x) < 2", ""])
def test_words_that_are_no_comparison_need_a_function(text):
    with pytest.raises(InputError, match="not a comparison"):
        Equation("mine", lambda x: x, "toy", validity=[text])


def test_a_range_takes_its_words_first():
    with pytest.raises(InputError, match="words first"):
        Range(lambda x: x < 60, "weak")


def test_scope_withholds_and_validity_and_plausible_only_flag():
    plausible = ("small", lambda prediction: prediction < 3)
    equation = Equation("mine", lambda x: 2 * x, "toy", scope="x < 3", validity=["x > 1"], plausible=plausible)
    predicted = equation.predict(COLUMNS)
    assert predicted == approx([2, 4, np.nan, np.nan], nan_ok=True)
    flagged = {text: rows.nonzero()[0].tolist() for text, rows in equation.flags(COLUMNS, predicted).items()}
    assert flagged == {"x > 1": [0], "small": [1]}


def test_only_the_equations_that_a_problem_names_are_its_priors_and_reference():
    equation = Equations("toy", example={"x": 1, "y": 2}, mark="R")

    @equation("first-halved", params={"k": 0.5}, mark="P")
    @equation(check=[1, frpbench.Check(3, {"x": 3})])
    def first_2001(x, k=1.0):
        return k * x

    assert [(e.name, e.mark) for e in equation] == [("first-2001", "R"), ("first-halved", "P")]
    assert [check.inputs for check in equation["first-2001"].checks] == [{"x": 1, "y": 2}, {"x": 3, "y": 2}]
    parts = (PROBLEM.name, PROBLEM.title, PROBLEM.target, PROBLEM.columns)
    assert Problem(*parts).reference is None
    priors = equation.named("first-halved | first-2001")
    assert Problem(*parts, priors=priors).reference.name == "first-halved"
    assert Problem(*parts, priors=priors, reference=equation["first-2001"]).reference.formula is first_2001
    with pytest.raises(InputError, match="Did you mean first-2001"):
        equation.named("first-2010")


def printed(formula, **keywords):
    return describe_model(Equation("mine", formula, "toy", **keywords), PROBLEM).formula


def halved(value, floor=1e-3):
    half = FACTOR * value
    return np.maximum(half, floor)


def test_a_formula_is_printed_with_all_that_it_uses_and_not_from_its_docstring():
    def formula(area, x, y=2.0, k=3.30, n=2):
        """P = 0.9*x"""
        u = np.where((x > 1) & ~(y > 5), np.cbrt(x + y), -(x**n))

        def excess(c):
            return c - np.log(u) / (x * np.pi)

        return k * halved(area) ** 2 * bisect(excess, 0, 110.2e-6)

    assert printed(formula, params={"n": 3}, free=["k"]).splitlines() == [
        "P = k*max(half, 0.001)^2*c",
        "k  # calibrated on the tests",
        "n = 3",
        "area = x*y",
        "u = (x + y)^(1/3) if x > 1 and (not y > 5) else -x^n",
        "FACTOR = 0.5",
        "half = FACTOR*area",
        "solve c = ln(u)/(x*pi) for c between 0 and 110.2e-6",
        "y = 2.0  # where it is not given",
    ]


def test_a_body_with_no_plain_form_is_shown_as_its_source_or_its_authors_words():
    def reassigns(x):
        x = 2 * x
        return x

    def loops(x):
        """P = 8*x

        By doubling."""
        for _ in range(3):
            x = 2 * x
        return x

    assert printed(reassigns) == "def reassigns(x):\n    x = 2 * x\n    return x"
    assert printed(loops) == "P = 8*x"
    assert printed(lambda x: 2 * x, text="twice x") == "twice x"
    assert printed(eval("lambda x: 2 * x")) == ""
    one, two = (lambda x: 1 * x), (lambda x: 2 * x)
    assert not printed(two).startswith("P = 1*x") and not printed(one).startswith("P = 2*x")


def test_a_file_that_was_edited_after_it_was_loaded_is_not_printed_as_the_formula(tmp_path):
    file = tmp_path / "mine.py"
    file.write_text("def mine(x):\n    return 0.4 * x\n")
    loaded = {}
    exec(compile(file.read_text(), str(file), "exec"), loaded)
    file.write_text("def mine(x):\n    return 0.9 * x\n")
    assert "0.9" not in printed(loaded["mine"])


@given(st.lists(st.floats(0.01, 999), min_size=1, max_size=5), st.sampled_from([1, -1]))
def test_bisect_finds_each_rows_root_whichever_way_the_function_runs(cubes, sign):
    assert bisect(lambda x: sign * (x**2 - np.array(cubes) / x), 0, 10) == approx(np.cbrt(cubes), rel=1e-12)


def test_bisect_gives_no_root_where_there_is_none():
    assert bisect(lambda x: x - np.array([1, 5, np.nan]), 0, 2) == approx([1, np.nan, np.nan], nan_ok=True)


def test_a_column_knows_its_spellings_bounds_and_label():
    ratio = frpbench.amount("rho", "a ratio", "fraction", high=0.1, aliases="rho_f | FRP ratio").also_spelt("p")
    assert (ratio.aliases, ratio.label, PROBLEM.target.label) == (["rho_f", "FRP ratio", "p"], "rho", "P (kN)")
    assert ratio.admits([-0.1, 0, 0.1, 0.2, np.nan]).tolist() == [False, True, True, False, False]
    assert PROBLEM.target.admits([0, 1, np.inf]).tolist() == [False, True, False]
    shape = frpbench.optional("shape", "a shape", categories={"circular": "C | round"})
    assert shape.categories == {"circular": ["C", "round"]}
    assert shape.admits(["circular", "round", ""]).tolist() == [True, False, False]
