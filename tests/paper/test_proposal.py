"""The path of an author who proposes an equation, on invented beams whose true law is known."""

import ast
import csv
import io
from dataclasses import replace

import docx
import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import frpbench
from frpbench.commands.report.paper.proposal import with_numbers
from frpbench.scoring.result import ModelInfo
from frpbench.views.document.elements import Paragraph
from frpbench.views.document.files import document_files
from frpbench.views.document.references import Bibliography

pytestmark = pytest.mark.usefixtures("blank_pictures")


def power_law(b, d, fc, c=0.5, q=0.0):
    return c * np.sqrt(fc) * d**q * b * d / 1000


def no_size_effect(b, d, fc):
    return 0.12 * np.sqrt(fc) * b * d / 1000


MINE = frpbench.Equation(
    "mine", power_law, "beam-shear", free=["c", "q"], validity=["a_d >= 2.5"], bounds={"c": (0, 9)}
)
CODE = frpbench.Equation("code", no_size_effect, "beam-shear", family="guide", citation="A code 2001")


@pytest.fixture(scope="module")
def beams():
    """The strength goes with d^-0.3. The first two beams of each study are deep, and three times as strong."""
    generator, count = np.random.default_rng(0), 120
    b, d, fc = (generator.uniform(*ends, count).round() for ends in ((150, 300), (150, 900), (25, 60)))
    is_deep = np.arange(count) % 10 < 2
    shear = power_law(b, d, fc, 0.8, -0.3) * generator.lognormal(0, 0.05, count) * np.where(is_deep, 3, 1)
    columns = {"study": np.repeat(list("ABCDEFGHIJKL"), 10), "b": b, "d": d, "fc": fc, "V": shear}
    return pl.DataFrame(columns).with_columns(a_d=np.where(is_deep, 1.5, 3.0), rho=0.01, Ef=50)


@pytest.fixture(scope="module")
def run(beams, private_cache):
    return frpbench.run(beams, problem="beam-shear", models=[MINE, CODE], protocol="grouped", repeats=1, jobs=1)


def written(run, out, **keywords):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("frpbench.commands.explain.constants.RESAMPLES", 40)
        frpbench.report(run, out, paper=True, **keywords)
    return out / "paper"


@pytest.fixture(scope="module")
def paper(run, tmp_path_factory):
    return written(run, tmp_path_factory.mktemp("proposal"), chosen="mine", plugins=[MINE, CODE])


def rows_of(paper, name):
    (path,) = paper.glob(f"tables/*-{name}.csv")
    return list(csv.DictReader(io.StringIO(path.read_text("utf-8-sig"))))


def test_the_equation_is_printed_with_the_regression_on_its_valid_tests(paper, beams):
    slender = beams.filter(pl.col("a_d") >= 2.5)
    b, d, fc, shear = slender.select("b", "d", "fc", "V").to_numpy().T
    q, log_c = np.polyfit(np.log(d), np.log(shear / power_law(b, d, fc, 1, 0)), 1)
    printed = {row["Constant"]: row["Value"] for row in rows_of(paper, "constants")}
    values = {name: float(text) for name, text in printed.items()}
    assert power_law(b, d, fc, **values) == pytest.approx(power_law(b, d, fc, np.exp(log_c), q), rel=0.005)
    text = (paper / "paper.tex").read_text("utf-8")
    display = text.partition(r"\begin{align*}")[2].partition(r"\end{align*}")[0]
    assert printed["c"] in display and f"d^{{- {printed['q'][1:]}}}" in display
    assert "ln(predicted/measured) with 0 " in text and "to 96 tests within its validity, in 12 groups" in text
    assert r"valid for a/d \ensuremath{\geq} 2.5" in text
    assert printed["c"] in docx.Document(paper / "paper.docx").element.xpath("//w:body/w:p/m:oMath//m:t/text()")
    assert "outside a model's validity: 24 for mine" in next(paper.glob("tables/*metrics.tex")).read_text("utf-8")


def test_the_slopes_find_the_size_effect_that_the_code_lacks(paper):
    (of_depth,) = [row for row in rows_of(paper, "slopes") if row["Input"] == "d"]
    assert float(of_depth["code, slope"]) == pytest.approx(-0.3, abs=0.05)
    assert float(of_depth["mine, slope"]) == pytest.approx(0, abs=0.03)
    assert {path.stem.rpartition("-")[2] for path in paper.glob("figures/*-errors-*.pdf")} == {"mine", "code"}


def test_the_factors_are_those_of_the_reliability_command(paper, beams):
    options = {"problem": "beam-shear", "models": [MINE, CODE], "repeats": 1, "jobs": 1}
    expected = dict(frpbench.reliability(beams, **options).table.select("model", "phi_for_beta").iter_rows())
    whole = [row for row in rows_of(paper, "factors") if row["Model"] in expected]
    assert {row["Model"]: float(row["φ for β = 3.5"]) for row in whole} == pytest.approx(expected)
    assert "code: Deep beams (a/d < 2.5)" in [row["Model"] for row in rows_of(paper, "factors")]


def test_constants_are_not_fitted_again_in_another_way_than_the_scores(run, tmp_path):
    paper = written(run, tmp_path, plugins=[replace(MINE, validity=["a_d >= 1"])], models=["mine"])
    text = (paper / "paper.tex").read_text("utf-8")
    assert "now calibrated in another way" in text and "those of the most typical training set" in text
    assert not list(paper.glob("tables/*constants*"))


@given(st.lists(st.floats(-3, 3).filter(lambda value: abs(value) > 0.01), min_size=3, max_size=3))
def test_a_formula_with_its_numbers_has_the_same_value_and_no_double_sign(values):
    formula = "y = x^(-p) + q*x/2 - k - k^2"
    constants = dict(zip("pqk", values, strict=True))
    (line,) = with_numbers(ModelInfo("m", formula=formula + "".join(f"\n{name}  # free" for name in "pqk")), constants)

    def value(text, names):
        return eval(ast.unparse(ast.parse(text.partition("=")[2].strip().replace("^", "**"))), names)

    assert value(line.text, {"x": 1.7}) == pytest.approx(value(formula, {"x": 1.7, **constants}))
    assert not any(signs in line.text.replace(" ", "") for signs in ("--", "+-"))


def test_a_selection_is_counted_as_it_was_run(tmp_path, private_cache):
    run = frpbench.run("gfrp-cylinders", where="fco < 40", models="mander-1988", protocol="grouped", repeats=1, jobs=1)
    paper = written(run, tmp_path)
    text = "\n".join(paragraph.text for paragraph in docx.Document(paper / "paper.docx").paragraphs)
    assert text.startswith("53 tests of gfrp-cylinders, where fco < 40")
    body, _, references = text.partition("References")
    assert not [count for count in ("114", "20 studies", "48 tests") if count in body]
    assert "114 concrete cylinders" not in references


def test_a_paper_of_one_study_claims_no_cross_validation(beams, tmp_path, private_cache):
    with pytest.warns(frpbench.FrpbenchWarning):
        run = frpbench.run(beams.filter(study="A"), problem="beam-shear", models=[MINE, CODE], jobs=1)
    paper = written(run, tmp_path, chosen="code")
    text = "".join(path.read_text("utf-8") for path in paper.rglob("*.tex"))
    assert "too few to split" in text and "ross-validation" not in text
    assert not [*paper.glob("figures/*-splits.*"), *paper.glob("figures/*-bars.*")]


def test_characters_that_latex_cannot_set_are_announced():
    notes = []
    with pytest.warns(frpbench.FrpbenchWarning):
        files = document_files("paper", [Paragraph(["宽 Ш Öz ρ"])], Bibliography(), notes.append)
    assert notes[0].startswith("pdfLaTeX cannot set 宽 Ш, so") and "[U+5BBD]" in notes[0]
    assert files["paper.tex"].startswith("% pdfLaTeX cannot set") and files["paper.tex"].isascii()
    document_files("paper", [Paragraph(["Öz ρ [U+5BBD"])], Bibliography(), notes.append)
    assert len(notes) == 1
