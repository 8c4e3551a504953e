"""Workbooks, recalculated by LibreOffice with their stored results removed, against the Python functions."""

import ast
import io
import shutil
import subprocess
from dataclasses import dataclass, replace

import numpy as np
import openpyxl
import polars as pl
import pytest
from pytest import approx

import frpbench
from frpbench import Equation, InputError
from frpbench.commands.predict.predicting import Predictor
from frpbench.commands.predict.text import leading
from frpbench.commands.predict.workbook.calculator import calculator
from frpbench.commands.predict.workbook.schedule import refuse_too_many, schedule_workbook
from frpbench.commands.predict.workbook.sheets import FIRST_ROW
from frpbench.core.arrays import take
from frpbench.core.expression import CONSTANTS, value_of
from frpbench.core.settings import Settings
from frpbench.data.faults import to_arrays
from frpbench.data.specimens import checked, unchecked
from frpbench.formulas.evaluation import evaluate
from frpbench.formulas.parsing import calculation_of
from frpbench.registry.discovery import discover

pytestmark = pytest.mark.slow

CATALOGUE = discover()
OURS = [m for m in CATALOGUE.models if isinstance(m, Equation) and CATALOGUE.offered_by(m).origin == "frpbench"]
PROBLEMS = sorted({equation.problem for equation in OURS})
PROCEDURES = {"section-analysis", "ann-arora-2022", "ann-gfrp-2023", "ann-kumar-2023"}
WRAPS = """\
Member,D (in),t_ply (mm),plies,fco (ksi),Ef (GPa),ffu (MPa),fibre,Remark,f_Ed (ksi)
=1+1,6,1.0,2,5,25,500,glass,@home,5
+C2,6,1.0,2,5,25,500,glass,007,5
C3,6,1.0,2,5,25,500,glass,<r>&</r>,5
C4,6,1.0,2,5,25,500,glass,,5
C5,6,1.0,2,5,25,500,glass,,5
C6,6,1.0,2,5,25,500,glass,,5
C7,6,1.0,2,5,25,500,glass,,5
C8,6,1.0,2,11,25,500,glass,,
C9,6,1.0,3,5,25,500,glass,,5
C10,6,1.0,2,five,25,500,glass,,5
"""
WRAP_EDITS = {"D8": 3, "J9": 10, "G10": None, "E11": "5 ksi", "E12": 11, "B13": -6}
BEAM = {"b": 200, "h": 300, "d": 260, "fc": 35, "a": 1000, "As": 400, "fy": 500}
BEAM |= {"Ef": 230, "ffu": 3500, "tf": 0.33, "bf": 150, "anchored": "yes"}
CALCULATORS = {  # with an input to change
    ("strengthened-flexure", "aci-440-2r-17-flexure"): ("tf", 0.99),
    ("beam-shear", "csa-s6-14"): ("d", 400),
    ("beam-shear-stirrups", "csa-s806-12-stirrups"): ("fc", 50),
    ("confined-rectangular", "lam-teng-2003-rect"): ("b", 500),
}


def equations_of(problem):
    return [equation for equation in OURS if equation.problem == problem]


def branches(equation, problem, columns):
    """For each side of each choice, limit and condition: the members that take it."""
    calculation, covered = calculation_of(equation, problem), equation.covers(columns)
    known = CONSTANTS | columns | dict(evaluate(calculation, columns).values)
    tests = [limit.condition for limit in calculation.limits]
    for node in (node for step in calculation.steps for node in ast.walk(step.value)):
        if isinstance(node, ast.IfExp):
            tests.append(node.test)
        elif isinstance(node, ast.Call) and node.func.id in ("min", "max"):
            tests.append(ast.Compare(node.args[0], [ast.Lt()], [node.args[1]]))
    with np.errstate(all="ignore"):
        sides = [np.broadcast_to(value_of(test, known.__getitem__), len(covered)) for test in tests]
    sides += equation.flags(columns, equation.predict(columns)).values()
    return [~covered, covered, *(covered & (side == truth) for side in sides for truth in (True, False))]


def few_members(problem, rows):
    """The fewest of the seeded members, roughly, that take every branch which any of them takes."""
    faulty = {fault.row for fault in checked(problem, rows, False)[1]}
    rows = rows.filter([row not in faulty for row in range(rows.height)])
    columns = to_arrays(unchecked(problem, rows)[0])
    closed = [equation for equation in equations_of(problem.name) if equation.name not in PROCEDURES]
    is_finite = [~e.covers(columns) | np.isfinite(frpbench.call(e.formula, columns, e.params)) for e in closed]
    rows, columns = rows.filter(np.all(is_finite, axis=0)), take(columns, np.all(is_finite, axis=0))
    taken = np.array([side for equation in closed for side in branches(equation, problem, columns)])
    chosen = []
    while taken.any():
        chosen.append(int(taken.sum(axis=0).argmax()))
        taken = taken[~taken[:, chosen[-1]]]
    return rows[chosen]


@dataclass
class Case:
    content: bytes
    answer: object = None
    edits: object = None  # a function of the first sheet
    after: dict = None

    @property
    def before(self):
        return values_of(io.BytesIO(self.content))


def values_of(file):
    book = openpyxl.load_workbook(file, data_only=True)
    return {sheet.title: [list(row) for row in sheet.iter_rows(values_only=True)] for sheet in book}


def column(rows, opening):
    """The members' cells in the last column whose header opens so."""
    index = max(at for at, header in enumerate(rows[FIRST_ROW - 2]) if (header or "").startswith(opening))
    return [row[index] for row in rows[FIRST_ROW - 1 :]]


def nearly(value):
    return approx(value, rel=1e-8, abs=1e-10) if isinstance(value, float) else (None if value == "" else value)


def line(rows, symbol):
    return [row[3] for row in rows if row[0] == symbol][-1]


def typing(cells):
    def edit(sheet):
        for address, value in cells.items():
            sheet[address] = value

    return edit


def typing_input(name, value):
    return lambda sheet: setattr(next(row for row in sheet if row[0].value == name)[3], "value", value)


def swapping_rows(sheet):
    """As sorting does: whole rows change places, with their formulas."""
    for one, other in zip(sheet[FIRST_ROW], sheet[FIRST_ROW + 8], strict=True):
        one.value, other.value = other.value, one.value


def answer_with_no_tests(problem, members, models):
    predictor = Predictor(problem, CATALOGUE, Settings())
    predictor._source = None, "none are needed"
    return predictor.answer(members, models, reading=frpbench.Reading(map={name: name for name in members.columns}))


@pytest.fixture(scope="module")
def cases(tmp_path_factory, seeded_rows):
    """Every workbook of this file, so that LibreOffice starts once."""
    if not shutil.which("soffice"):
        pytest.skip("LibreOffice is not installed")
    folder, cases = tmp_path_factory.mktemp("workbooks"), {}
    for name in PROBLEMS:
        problem = replace(CATALOGUE.problem(name), rules=())  # scattered numbers break them
        models = [equation for equation in equations_of(name) if equation.name not in PROCEDURES]
        answer = answer_with_no_tests(problem, few_members(problem, seeded_rows(name)), models)
        cases[name] = Case(schedule_workbook(answer), answer)
    (folder / "wraps.csv").write_text(WRAPS)
    wraps = Predictor.of("confined-circular", "gfrp-cylinders", jobs=1, repeats=1).answer(
        folder / "wraps.csv",
        ["lam-teng-2003", "aci-440-2r-17", "ann-gfrp-2023"],
        reading=frpbench.Reading(skip_bad_rows=True),
        demand="f_Ed",
    )
    content = schedule_workbook(wraps)
    cases["wraps"] = Case(content, wraps)
    cases["edited"] = Case(content, wraps, typing(WRAP_EDITS))
    cases["sorted"] = Case(content, wraps, swapping_rows)
    beams = pl.DataFrame([BEAM] * 3)
    answer = answer_with_no_tests(CATALOGUE.problem("strengthened-flexure"), beams, ["tr55-flexure"])
    cases["solved"] = Case(schedule_workbook(answer), answer, typing({"D8": 40, "C9": 350}))
    wrap = {"D": 150, "t": 2, "fco": 30, "Ef": 25, "ffu": [None, None, 500, 500], "fibre": "GFRP", "As": [0, 0, 0, 300]}
    problem = CATALOGUE.problem("confined-circular")
    unprintable = frpbench.Estimate("ffu", "500.", lambda D: np.full_like(D, 500))
    problem = replace(problem, estimates=[unprintable, *problem.estimates])
    answer = answer_with_no_tests(problem, pl.DataFrame(wrap), ["aci-440-2r-17", "lam-teng-2003"])
    cases["stored"] = Case(schedule_workbook(answer), answer, typing({"C8": 35, "G9": 300}))
    for (problem, name), change in CALCULATORS.items():
        content = calculator(CATALOGUE.model(name, problem), CATALOGUE.problem(problem))
        cases[name] = Case(content)
        cases[f"{name}-edited"] = Case(content, edits=typing_input(*change))
    for name, case in cases.items():
        book = openpyxl.load_workbook(io.BytesIO(case.content))  # it keeps the formulas, and drops their results
        if case.edits:
            case.edits(book.worksheets[0])
        book.save(folder / f"{name}.xlsx")
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", folder / "after"]
    subprocess.run([*command, *sorted(folder.glob("*.xlsx"))], check=True, capture_output=True, timeout=600)
    for name, case in cases.items():
        case.after = values_of(folder / "after" / f"{name}.xlsx")
    return cases


@pytest.mark.parametrize("problem", PROBLEMS)
def test_every_equation_equals_its_function_and_shows_no_bare_number_where_it_does_not_hold(cases, problem):
    case = cases[problem]
    members = case.answer.filled.columns
    assert not any("assumed" in (header or "") for header in case.after["Stored"][FIRST_ROW - 2])
    first = case.after["Schedule"][FIRST_ROW - 1 :]
    for position, equation in enumerate(case.answer.models, -len(case.answer.models)):
        sheet = case.after[equation.name[:28]]
        rows = case.answer.table.filter(model=equation.name)
        expected = rows["prediction"].to_numpy()
        assert np.isfinite(expected).any()
        np.testing.assert_allclose(expected, np.where(np.isnan(expected), np.nan, equation.predict(members)))
        target = case.answer.filled.problem.target.name
        worked = [value if value != "–" and value > 0 else np.nan for value in column(sheet, f"{target} (")]
        np.testing.assert_allclose(worked, expected, rtol=1e-9, err_msg=equation.name)
        is_sound = np.array([not (own or other) for own, other in rows["outside_range", "unreliable"].rows()])
        shown = [np.nan if isinstance(row[position], str) else row[position] for row in first]
        np.testing.assert_allclose(shown, np.where(is_sound, expected, np.nan), rtol=1e-9, err_msg=equation.name)
        for words, governs in equation.governing(members).items():
            listed = [words in text for text in column(sheet, "Governed by")]
            assert listed == (governs & np.isfinite(expected)).tolist()


def test_the_stored_result_of_every_cell_is_the_recalculated_one_and_none_is_an_error(cases):
    for name, case in cases.items():
        for title, rows in ({} if case.edits else case.before).items():
            for number, (stored, recalculated) in enumerate(zip(rows, case.after[title], strict=True), 1):
                assert not any(str(value).startswith(("#", "Err:")) for value in recalculated)
                if title != "Solver" or number < FIRST_ROW + 15:  # later residuals are mostly rounding
                    assert recalculated == list(map(nearly, stored)), (name, title, number)


def test_the_first_sheet_keeps_the_users_cells_and_adds_the_answer(cases):
    case = cases["wraps"]
    rows, lead = case.after["Schedule"], leading(case.answer.table)
    assert rows[FIRST_ROW - 2][:10] == WRAPS.partition("\n")[0].split(",")
    assert rows[FIRST_ROW - 1][:10] == ["=1+1", 6, 1, 2, 5, 25, 500, "glass", "@home", 5]
    assert column(rows, "Remark")[1:3] == ["007", "<r>&</r>"]
    assert "no safety factors" in rows[1][1]
    assert column(rows, "Characteristic")[:9] == approx(lead["characteristic"].to_list())
    assert column(rows, "Utilisation")[0] == approx(np.ceil(100 * 5 * 6.894757 / lead["characteristic"][0]) / 100)
    assert column(rows, "Utilisation")[7] == "no demand"
    assert column(rows, "Status") == [*lead["status"], "left out"]
    assert column(rows, "Reason")[9] == "fco (ksi) is not a number"
    assert column(rows, "ACI")[9] == "bad input"
    # By hand: fl = 2*25000*2*0.55*0.02/152.4 = 7.218, eps_ccu = 0.01382, fcc = 34.47 + 0.95*3.3*fl*0.01/eps_ccu.
    assert column(rows, "ACI")[0] == approx(50.85, abs=0.01)
    assert line(case.after["One member"], "Result") == column(rows, "ACI")[0]


def test_live_cells_follow_a_changed_input_and_stored_values_go_out_of_date(cases):
    before, after = cases["wraps"].after["Schedule"], cases["edited"].after["Schedule"]
    code, unedited = column(after, "ACI"), column(before, "ACI")
    assert code[1] == approx(unedited[8])  # three plies
    assert code[3:5] == ["needs ffu", "bad input"]
    assert code[5] == unedited[7] and code[5].endswith(") outside range")
    assert code[6] == "bad input"
    for header in ("Model", "Predicted", "Characteristic", "Utilisation", "Status", "Reason"):
        assert [row for row, value in enumerate(column(after, header)) if value == "out of date"] == [1, 3, 4, 5, 6]
    exact = 10 * 6.894757 / column(before, "Characteristic")[2]  # twice the demand
    assert exact <= column(after, "Utilisation")[2] < exact + 0.01
    assert after[FIRST_ROW][-1] == "out of date"  # the network


def test_the_schedule_prints_legibly_with_each_status_beside_its_reason(cases):
    book = openpyxl.load_workbook(io.BytesIO(cases["wraps"].content))
    assert {page.page_setup.orientation for page in book} == {"landscape"}
    page = book["Schedule"]
    headers = [cell.value for cell in page[FIRST_ROW - 1]]
    assert page.cell(FIRST_ROW, 2).font.size * page.page_setup.scale / 100 >= 7.5
    together = range(headers.index("Model") + 1, headers.index("Reason") + 1)
    assert not [edge.id for edge in page.col_breaks.brk if edge.id in together]


def test_a_member_with_no_utilisation_is_highlighted(cases):
    page = openpyxl.load_workbook(io.BytesIO(cases["wraps"].content))["Schedule"]
    letter = next(cell.column_letter for cell in page[FIRST_ROW - 1] if cell.value.startswith("Utilisation"))
    formulas = [rule.formula for area in page.conditional_formatting for rule in area.rules]
    assert [f"ISTEXT({letter}{FIRST_ROW})"] in formulas


@pytest.mark.parametrize(
    ("fibres", "shown"), [({}, ["not checked"] * 3), ({"fibre": ["GFRP", None, "CFRP"]}, [True, "not checked", False])]
)
def test_a_condition_that_lacks_an_input_is_shown_as_not_checked(fibres, shown, tmp_path):
    beams = pl.DataFrame({"b": [200, 250, 300], "d": 300, "a_d": 3, "fc": 40, "rho": 0.01, "Ef": 50} | fibres)
    frpbench.predict(beams, "aci-440-11-22-shear", repeats=1, jobs=1, out=tmp_path / "beams.xlsx")
    assert column(values_of(tmp_path / "beams.xlsx")["aci-440-11-22-shear"], "Valid for\nGFRP") == shown


def test_sorting_never_gives_a_member_the_numbers_of_another(cases):
    before, after = cases["wraps"].after["Schedule"], cases["sorted"].after["Schedule"]
    assert column(after, "ACI")[0] == approx(column(before, "ACI")[8])
    assert column(after, "Characteristic")[0] == "out of date"


def test_a_workbook_that_is_checked_again_loses_its_old_results(cases, tmp_path):
    (tmp_path / "checked.xlsx").write_bytes(cases["wraps"].content)
    options = {"demand": "f_Ed", "skip_bad_rows": True, "repeats": 1, "jobs": 1, "out": tmp_path / "again.xlsx"}
    table = frpbench.predict(tmp_path / "checked.xlsx", "lam-teng-2003", "gfrp-cylinders", **options)
    before, again = cases["wraps"].before["Schedule"], values_of(tmp_path / "again.xlsx")["Schedule"]
    assert "measured" not in table
    assert again[FIRST_ROW - 2] == before[FIRST_ROW - 2][:17]
    assert [row[:10] for row in again[FIRST_ROW - 1 :]] == [row[:10] for row in before[FIRST_ROW - 1 :]]


def test_a_solved_section_goes_out_of_date_and_a_broken_rule_is_named(cases):
    case = cases["solved"]
    results = [row[-1] for row in case.after["Schedule"][FIRST_ROW - 1 :]]
    assert results == [approx(case.answer.table["prediction"][0]), "out of date", "bad input"]
    assert "d must be less than the overall depth h" in case.after["Inputs"][FIRST_ROW + 1]


def test_what_no_formula_could_read_holds_only_until_it_is_changed(cases):
    """An estimate with no closed form, and steel bars, for which only the design code provides."""
    case = cases["stored"]
    code, paper = map(approx, case.answer.table["prediction"][:2])
    assert column(case.after["Schedule"], "ACI") == [code, "out of date", code, code]
    assert column(case.after["Schedule"], "Lam") == [paper, "out of date", "out of date", "not covered"]


@pytest.mark.parametrize(("problem", "name"), CALCULATORS)
def test_a_calculator_solves_again_for_a_changed_input(cases, problem, name):
    equation, (changed, value) = CATALOGUE.model(name, problem), CALCULATORS[problem, name]
    check = equation.checks[0]
    target = CATALOGUE.problem(problem).target.name
    assert line(cases[name].after["Calculator"], target) == approx(check.expected, rel=1e-3)
    columns = to_arrays(unchecked(CATALOGUE.problem(problem), pl.DataFrame([{**check.inputs, changed: value}]))[0])
    after = cases[f"{name}-edited"].after["Calculator"]
    assert line(after, target) == approx(equation.predict(columns)[0], rel=1e-9)


def test_every_equation_but_a_procedure_has_a_small_calculator_that_is_the_same_each_time():
    made = {(e.problem, e.name): calculator(e, CATALOGUE.problem(e.problem)) for e in OURS}
    assert {name for (_, name), content in made.items() if content is None} == PROCEDURES
    assert max(len(content or b"") for content in made.values()) < 50_000
    assert calculator(OURS[0], CATALOGUE.problem(OURS[0].problem)) == made[OURS[0].problem, OURS[0].name]


def test_a_schedule_past_the_limit_is_refused():
    with pytest.raises(InputError, match="at most 10,000 members"):
        refuse_too_many(10_001)
