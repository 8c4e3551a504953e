"""The tree of each formula against its Python function, and its printers."""

import ast
from dataclasses import replace
from functools import cache

import numpy as np
import polars as pl
import pytest
from pytest import approx

import frpbench
from frpbench import Column, Derived, Equation, Problem, at_most, bisect, optional
from frpbench.core.expression import CONSTANTS, value_of
from frpbench.data.faults import to_arrays
from frpbench.data.specimens import unchecked
from frpbench.formulas.evaluation import evaluate
from frpbench.formulas.excel import cell_formula
from frpbench.formulas.parsing import calculation_from, calculation_of
from frpbench.formulas.text import as_text, expression, parse
from frpbench.formulas.tree import UnprintableError
from frpbench.registry.discovery import discover

CATALOGUE = discover()
EQUATIONS = [m for m in CATALOGUE.models if isinstance(m, Equation) and CATALOGUE.offered_by(m).origin == "frpbench"]
TOY = Problem(
    "toy",
    "A toy",
    Column("P", "load", "kN"),
    [Column("x", "a length", "mm"), optional("y", "another", "mm"), Column("kind", "a kind", categories={})],
    derived=[
        Derived("square", "an area", "mm2", lambda x: x**2),
        Derived("rank", "a place", "", lambda x: np.argsort(x) + 1.0),
    ],
)
MEMBERS = {"x": np.array([1.0, 3.0, np.nan]), "y": np.array([np.nan, 5.0, 1.0]), "kind": np.array(["a", "b", "a"])}
CELLS = {"x": "A1", "y": "B1", "kind": "C1", "square": "D1", "c": "E1", "P": "F1"}

every_equation = pytest.mark.parametrize("equation", EQUATIONS, ids=lambda e: f"{e.problem}-{e.name}")


@pytest.fixture(scope="module")
def seeded_members(seeded_rows):
    return cache(lambda name: to_arrays(unchecked(CATALOGUE.problem(name), seeded_rows(name))[0]))


def members_of(equation, seeded_members):
    """Those for which it has a finite value."""
    columns = seeded_members(equation.problem)
    rows = np.flatnonzero(equation.covers(columns))[: 12 if equation.name == "section-analysis" else None]
    covered = {name: values[rows] for name, values in columns.items()}
    is_finite = np.isfinite(frpbench.call(equation.formula, covered, equation.params))
    return {name: values[is_finite] for name, values in covered.items()}


@every_equation
def test_the_tree_gives_the_functions_value_and_limits(equation, seeded_members):
    problem, members = CATALOGUE.problem(equation.problem), members_of(equation, seeded_members)
    calculation = calculation_of(equation, problem)
    worked = evaluate(calculation, {name: members[name] for name in calculation.inputs})
    predicted = equation.predict(members)
    assert len(predicted) > 3
    np.testing.assert_allclose(worked.values[problem.target.name], predicted, rtol=1e-9)
    np.testing.assert_equal(worked.governing, equation.governing(members))
    # A function's own step may have the name of a derived quantity that the formula does not read.
    derived = {(quantity.name, quantity.meaning) for quantity in problem.derived}
    for name in [step.name for step in calculation.steps if (step.name, step.meaning) in derived]:
        np.testing.assert_allclose(worked.values[name], members[name], rtol=1e-9)


def test_the_seeded_members_reach_both_sides_of_every_choice(seeded_members):
    one_sided = set()
    for equation in EQUATIONS:
        calculation, members = (
            calculation_of(equation, CATALOGUE.problem(equation.problem)),
            members_of(equation, seeded_members),
        )
        known = CONSTANTS | members | dict(evaluate(calculation, members).values)
        nodes = [node for step in calculation.steps for node in ast.walk(step.value)]
        for test in [node.test for node in nodes if isinstance(node, ast.IfExp)]:
            if len(np.unique(value_of(test, known.__getitem__))) < 2:
                one_sided.add((equation.name, ast.unparse(test)))
    assert one_sided == {("fib-90-shear", "r < 50")}  # r is a parameter, and no input


@every_equation
def test_its_text_is_read_back_as_the_same_tree(equation):
    calculation = calculation_of(equation, CATALOGUE.problem(equation.problem))

    def content(step):
        return step.name, step.remark, [ast.unparse(part) for part in (step.value, *(step.between or ()))]

    assert not equation.text
    assert list(map(content, parse(as_text(calculation.shown)))) == list(map(content, calculation.shown))


def test_the_tree_of_a_scope_covers_the_same_members(seeded_members):
    for equation in [equation for equation in EQUATIONS if equation.scope]:
        members = seeded_members(equation.problem)
        scope = calculation_from(equation.scope.holds, CATALOGUE.problem(equation.problem))
        assert evaluate(scope, members).values["result"].tolist() == equation.scope.met(members).tolist()


def test_the_section_analysis_is_given_what_its_words_say(fibre_analysis):
    equation = CATALOGUE.model("section-analysis", "column-axial")
    calculation = calculation_of(equation, CATALOGUE.problem("column-axial"))
    other = np.vectorize(fibre_analysis)  # it steps the curvature, so it is a little coarse
    steps = [replace(step, procedure=other) if step.name == "N" else step for step in calculation.steps]
    rows = pl.DataFrame([check.inputs for check in equation.checks], infer_schema_length=None)
    members = to_arrays(unchecked(CATALOGUE.problem("column-axial"), rows)[0])
    found = evaluate(replace(calculation, steps=steps), members).values["Pu"]
    assert found == approx(equation.predict(members), rel=0.01)


def toy(formula, **keywords):
    return calculation_of(Equation("mine", formula, "toy", **keywords), TOY)


def capped_root(square, kind, y=2.0):
    def excess(c):
        return c**3 - square

    c = bisect(excess, 0, 100)
    return at_most(c * y, 4, "the cap") * np.where(kind == "a", 1, 10)


def test_steps_defaults_and_limits_for_several_members():
    worked = evaluate(toy(capped_root), MEMBERS)
    assert worked.values["c"] == approx([1, 9 ** (1 / 3), np.nan], nan_ok=True)
    assert worked.values["P"] == approx([2, 40, np.nan], nan_ok=True)
    assert worked.governing["the cap"].tolist() == [False, True, False]


def test_a_cell_with_no_value_is_never_ignored_or_taken_for_a_large_number():
    node = expression("min(x, y) if y > 2 else x")
    assert cell_formula(node, CELLS, sure={"x"}) == "IF(1*B1>2,MIN(A1,1*B1),A1)"
    assert cell_formula(node, CELLS, sure={"x"}, optional={"y"}) == "IF(IFERROR(1*B1>2,FALSE),MIN(A1,1*B1),A1)"


@pytest.mark.parametrize(
    ("code", "formula"),
    [
        ("-x**2", "-(A1^2)"),
        ("(-x)**2", "(-A1)^2"),
        ("x**y**2", "A1^(B1^2)"),
        ("x**-0.5", "A1^(-0.5)"),
        ("x - (y - 1e-6)/(x*y)", "A1-(B1-1E-06)/(A1*B1)"),
        ("ln(x) + log10(y)*arctan(radians(pi))", "LN(A1)+LOG10(B1)*ATAN(RADIANS(PI()))"),
        ("floor(x) + ceil(y)", "INT(A1)+(-INT(-B1))"),
        ("1 < x <= 2 or not y != 3", "OR(AND(1<A1,A1<=2),NOT(B1<>3))"),
        ("""kind in ('a', 'say "b"')""", 'OR(C1="a",C1="say ""b""")'),
    ],
)
def test_a_cell_formula_keeps_the_meaning(code, formula):
    assert cell_formula(expression(code), CELLS, sure=CELLS) == formula


def test_a_derived_quantity_with_no_plain_form_is_a_numerical_step():
    calculation = toy(lambda rank: 2 * rank)
    assert [step.is_numerical for step in calculation.steps] == [True, False]
    assert evaluate(calculation, {"x": np.array([5.0, 4.0])}).values["P"].tolist() == [4, 2]


def test_two_calls_of_one_function_keep_their_steps_apart():
    def halved(value):
        x = value / 2
        return x + 1

    def formula(x, square):
        return halved(x) * halved(square) * halved(x)

    assert as_text(toy(formula).steps[1:]) == "x_2 = x/2\nx_3 = square/2\nP = (x_2 + 1)*(x_3 + 1)*(x_2 + 1)"


def test_a_function_that_calls_itself_is_refused():
    def formula(x):
        return formula(x / 2)

    with pytest.raises(UnprintableError, match="calls itself"):
        toy(formula)


def test_signs_inside_a_label_are_left_alone():
    text = "P = x^2 if kind == 'a^b * c  # d' else 1  # a remark"
    (step,) = parse(text)
    assert (as_text([step]), step.value.test.comparators[0].value) == (text, "a^b * c  # d")
