import re
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import frpbench
from frpbench import Equation, Reference, Result
from frpbench.core.expression import CONSTANTS, FUNCTIONS
from frpbench.formulas.model_info import describe_model
from frpbench.formulas.symbols import symbol_for
from frpbench.formulas.text import parse
from frpbench.formulas.tree import PROCEDURE, names_in
from frpbench.formulas.typeset import formula_of, latex_block, legend_of, spellings_of, steps_of, symbol_of, typeset
from frpbench.formulas.worked_example import worked_example, working_of
from frpbench.registry.discovery import discover
from frpbench.views.text.drawing import drawing_html
from frpbench.views.text.facts import info_facts

OLD_RESULT = Path(__file__).parents[1] / "harness/format-1/gfrp-cylinders/grouped/lam-teng-2003.json"
WITH_FUNCTIONS = """M = f(bisect(g, 0, h), k=1)^2
f(c, k=2) = 110.2e-6*c*a
    a, b = clip(c, 1, 2)
bisect(function, low, high)
    # The value at which the
    # function is zero."""
AWKWARD = r"</math><script>a</script> \input{x} 50% & $ # _ é 强"


@pytest.fixture(scope="module")
def described(installed):
    equations = [model for model in installed.models if isinstance(model, Equation)]
    return [(model, describe_model(model, installed.problem(model.problem))) for model in equations]


@pytest.mark.parametrize(
    ("reference", "short", "text"),
    [
        (Reference("Lam | Teng, J. G.", 2003, "J"), "Lam and Teng (2003)", "Lam, Teng 2003, J"),
        (
            Reference("A | B | C", 2000, "J", volume=3, issue=2, pages="1-9"),
            "A et al. (2000)",
            "A, B, C 2000, J 3(2):1-9",
        ),
        (Reference("Lu | others"), "Lu et al.", "Lu et al."),
        (Reference(code="CSA S6-14", year=2014), "CSA S6-14", "CSA S6-14"),
    ],
)
def test_a_reference_gives_the_title_and_the_citation(reference, short, text):
    info = describe_model(Equation("mine", lambda fco: fco, "confined-circular", reference=reference), None)
    assert (info.title, info.citation) == (short, text)


def test_each_equation_has_its_own_title_and_a_legend_of_all_that_it_shows(described):
    assert len({(model.problem, info.title) for model, info in described}) == len(described)
    for model, info in described:
        assert info.title != model.name
        assert not any(spelling.endswith(" ") for spelling in spellings_of(info).values()), model.name
        explained = {term.name for term in (*legend_of(info), *steps_of(info)) if term.meaning}
        assert names_in(parse(info.formula)) - set(CONSTANTS) <= explained, model.name


def test_no_formula_calls_a_function_of_ours(described):
    for model, info in described:
        assert set(re.findall(r"(\w+)\(", re.sub("#.*", "", info.formula))) <= {*FUNCTIONS, PROCEDURE}, model.name


def test_a_solved_depth_is_an_equation_of_equilibrium(installed):
    info = describe_model(installed.model("said-wu-2008", "strengthened-flexure"), None)
    (line,) = [line for line in formula_of(info) if line.text.startswith("solve")]
    assert line.text == "solve Cc + Cs = Ts + Tf for c between 0 and h"
    shown = "".join(ElementTree.fromstring(line.mathml).itertext()).replace("\xa0", " ")
    assert shown == "Cc+Cs=Ts+Tf, solved for c between 0 and h"


def test_a_stored_formula_with_functions_is_still_typeset():
    lines = typeset(WITH_FUNCTIONS)
    assert [(line.latex.replace(r"\,", "").replace(" ", ""), line.depth) for line in lines[:3]] == [
        (r"M=(f(\text{bisect}(g,0,h),k=1))^{2}", 0),
        (r"f(c,k=2)=110.2\times10^{-6}ca", 0),
        (r"a,b=\min(\max(c,1),2)", 1),
    ]
    assert lines[3].text == "bisect(function, low, high)  # The value at which the function is zero."


def test_the_forces_of_a_worked_section_are_in_the_units_shown(installed):
    problem = installed.problem("strengthened-flexure")
    example = worked_example(installed.model("said-wu-2008", problem.name), problem)
    steps = {step.name: (step.value, step.unit) for step in example.steps}
    assert steps["Ts"] == (400 * 500, "N")  # the steel yields
    assert steps["c"][1] == steps["z"][1] == "mm"


@pytest.mark.parametrize("meanings", [["Le"], {"Le": ("length",)}, {"Le": 3}])
def test_a_slip_in_the_meanings_is_refused(meanings):
    with pytest.raises(frpbench.InputError, match="meanings must"):
        Equation("mine", lambda fc: fc, "sheet-bond", meanings=meanings)


def test_symbols_follow_from_names_unless_they_are_declared(installed):
    names = ["Ef", "rho_f", "eps_h", "fctm", "k1", "fl_max", "gap", "age", "tie_code", "UCS", "Load (kN)"]
    symbols = ["E_f", "ρ_f", "ε_h", "f_ctm", "k_1", "f_l,max", "gap", "age", "tie code", "UCS", "Load (kN)"]
    assert list(map(symbol_for, names)) == symbols
    assert symbol_of(installed.problem("confined-circular").quantities["fco"]).text == "f′co"
    assert symbol_of(installed.problem("beam-shear").quantities["a_d"]).latex == "a / d"


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("a - (b - c)", "a-(b-c)"),
        ("(a + b)*c/d/e", r"\frac{(a+b)c}{de}"),
        ("a/(b/c)", r"\frac{a}{\frac{b}{c}}"),
        ("(-a)^2 - -a^2", "(-a)^{2}-(-a^{2})"),
        ("(a^b)^(1/3)", "(a^{b})^{1/3}"),
        ("a^(b/c*d)", "a^{(b/c)d}"),
        ("2*1000*a*r", r"2\times1000a(a/d)"),
        ("2*(1/3)", r"2\times\frac{1}{3}"),
        ("(2e-3)^2", r"(2\times10^{-3})^{2}"),
        ("a*-b", "a(-b)"),
        ("(-a + b)*c", "(-a+b)c"),
        ("clip(a, 1, 2)", r"\min(\max(a,1),2)"),
    ],
)
def test_brackets_keep_the_meaning(text, latex):
    (line,) = typeset(f"y = {text}", {"r": "a/d"})
    assert line.latex.replace(r"\,", "").replace(" ", "") == f"y={latex}"


def test_users_text_stays_text_in_mathml():
    for text in (AWKWARD, f"y = 1 if a == {AWKWARD!r} else 2", f"y = 1  # {AWKWARD}"):
        (line,) = typeset(text)
        root = ElementTree.fromstring(line.mathml)
        assert "<script>" in "".join(root.itertext())
        assert not [element for element in root.iter() if "script" in element.tag]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_every_formula_is_mathematics_that_compiles_and_fits_the_page(described, tmp_path):
    formulas = [formula_of(info) for _, info in described]
    assert not [lines[0].text for lines in formulas if lines[0].latex.startswith(r"\text")]
    for line in {line.text: line for lines in formulas for line in lines}.values():
        assert "\\" not in "".join(ElementTree.fromstring(line.mathml).itertext()), line.text
    long_sum = " + ".join(f"0.123456*z_{number}" for number in range(40))
    formulas += [typeset(AWKWARD), typeset(f"y = sqrt(tanh({long_sum}))/({long_sum})")]
    body = "\n".join(map(latex_block, formulas))
    (tmp_path / "all.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{amsmath}}\begin{{document}}{body}\end{{document}}"
    )
    made = subprocess.run(["pdflatex", "-draftmode", "-halt-on-error", "all.tex"], cwd=tmp_path, capture_output=True)
    assert made.returncode == 0, made.stdout[-600:]
    assert re.findall(rb"Overfull \\hbox.*", made.stdout) == []


def test_a_result_of_format_1_is_shown_plainly():
    info = Result.from_json(OLD_RESULT.read_bytes()).model
    assert (info.title, info.reference) == ("lam-teng-2003", None)
    assert [line.text for line in formula_of(info)] == [info.formula]
    assert [(term.name, term.unit) for term in legend_of(info)] == [("fco", "MPa"), ("fl_actual", "MPa")]


def test_a_worked_example_gives_each_step_as_by_hand(installed):
    example = worked_example(
        installed.model("aci-440-2r-17", "confined-circular"), installed.problem("confined-circular")
    )
    steps = {step.name: step.value for step in example.steps}
    strain = 0.55 * 3450 / 230_000
    assert steps["eps_fe"] == pytest.approx(strain)
    assert steps["fl"] == pytest.approx(2 * 230_000 * 0.334 / 150 * strain)
    assert list(steps).index("K") < list(steps).index("fl") < list(steps).index("Delta_f")
    assert {value.name: value.unit for value in example.inputs}["Ef"] == "GPa"


def test_each_worked_example_ends_in_its_check_value(installed, described):
    for model, _ in described:
        example = worked_example(model, installed.problem(model.problem))
        assert example.result.value == pytest.approx(model.checks[0].expected, rel=0.01), model.name
        assert all(step.meaning for step in example.steps), model.name


def test_a_calibrated_equation_shows_fitted_constants_and_no_starting_guess(cylinders):
    def formula(fco, fl_actual, k=77.0):
        return fco + k * fl_actual

    mine = Equation("mine", formula, "confined-circular", free=["k"], reference=Reference("Me", 2027))
    (made,) = frpbench.run(cylinders, models=mine, repeats=1, jobs=1).contests[0].results
    result = Result.from_json(made.to_json())
    trials = np.linspace(2, 4, 20_001)[:, None]
    predicted = cylinders.columns["fco"] + trials * cylinders.columns["fl_actual"]
    by_hand = trials[(np.log(predicted / cylinders.y) ** 2).sum(axis=1).argmin()].item()
    working = working_of(result, cylinders, discover([mine]))
    assert working.constants == {"k": pytest.approx(by_hand, rel=1e-4)}
    assert working.example.result.value == pytest.approx(35 + by_hand * 2 * 230 * 0.501 / 150 * 9, rel=1e-4)
    assert f"k = {working.constants['k']}" in formula_of(result.model, working.constants)[1].text
    assert working_of(result, cylinders).constants == {"k": pytest.approx(by_hand, rel=0.2)}
    assert "77" not in str(info_facts(result.model))
    assert result.model.reference == mine.reference


def test_a_stored_result_keeps_its_example_for_as_long_as_the_equation_gives_its_predictions(installed, cylinders):
    stored = Path(__file__).parents[1] / "harness/format-2/gfrp-cylinders/grouped/lam-teng-2003.json"
    result = Result.from_json(stored.read_text(encoding="utf-8"))
    today = installed.model("lam-teng-2003", "confined-circular")
    assert describe_model(today, cylinders.problem).formula != result.model.formula
    assert working_of(result, cylinders, installed).example == worked_example(today, cylinders.problem)
    assert working_of(replace(result, predictions=1.001 * result.predictions), cylinders, installed).example is None


def test_each_member_has_a_drawing_that_takes_the_colours_of_the_page(installed):
    for problem in installed.problems.values():
        markup = drawing_html(problem)
        assert markup.startswith("<svg"), problem.name
        assert min(map(int, re.findall(r'font-size="(\d+)"', markup))) >= 11
    assert len({problem.drawing for problem in installed.problems.values()}) == len(installed.problems)


@pytest.mark.parametrize(
    "inside", ["<script>1</script>", '<g onload="1"/>', '<a href="x"/>', '<path fill="url(x)"/>', "<style>*{}</style>"]
)
def test_a_drawing_with_more_than_shapes_is_an_image(installed, inside):
    drawn = replace(installed.problem("sheet-bond"), drawing=f'<svg xmlns="http://www.w3.org/2000/svg">{inside}</svg>')
    assert re.fullmatch(r'<img [^<>]*src="data:image/svg\+xml;base64,[\w+/=]+">', drawing_html(drawn))
    assert drawing_html(replace(drawn, drawing="<svg")) == drawing_html(replace(drawn, drawing="absent.svg")) == ""
