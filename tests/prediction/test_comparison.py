"""New tests against the models. They are made up: an equation's own predictions, times known factors."""

import io
import re
import statistics
from dataclasses import replace

import docx
import numpy as np
import polars as pl
import pytest

import frpbench
from frpbench.commands.context import Context
from frpbench.commands.predict import comparison_files
from frpbench.commands.predict.comparison import Comparison, findings_of
from frpbench.commands.predict.predicting import Predictor
from frpbench.errors import InputError
from frpbench.views.figures.figure import standalone

pytestmark = pytest.mark.filterwarnings("ignore::frpbench.FrpbenchWarning")

EQUATION, MODELS = "lam-teng-2003", "lam-teng-2003,fib-90,ridge"
FACTORS = [0.9, 0.998, 1.05, 1.1, 1.2]
INPUTS = ["D", "t", "fco", "Ef", "eps_h"]
QUICK = {"repeats": 1, "jobs": 1}


@pytest.fixture(scope="module")
def predictor(cylinders):
    return Predictor.of("confined-circular", cylinders, **QUICK)


def made_up(factors=FACTORS, **columns):
    inputs = {"D": 160, "t": np.linspace(1.1, 2.3, len(factors)), "fco": 33.7, "Ef": 27.3, "eps_h": 0.0143}
    frame = pl.DataFrame({**inputs, **columns})
    pressure = 2000 * frame["Ef"] * frame["t"] * frame["eps_h"] / frame["D"]
    return frame.with_columns(fcc=(frame["fco"] + 3.3 * pressure) * pl.Series(factors, dtype=pl.Float64))


def compared(answer):
    return Comparison(answer, {model.name: model.name for model in answer.models})


def test_the_statistics_are_those_of_a_hand_calculation(predictor):
    comparison = compared(predictor.answer(made_up(), MODELS))
    (summary,) = comparison.summaries()
    row = summary.frame.row(0, named=True)
    mean = statistics.mean(FACTORS)
    assert (row["Mean"], row["CoV"], row["Least"]) == pytest.approx((mean, statistics.stdev(FACTORS) / mean, 0.9))
    assert (row["n"], row["Unsafe"], row["Outside"]) == (5, 2, 0)
    assert summary.frame["Model"].to_list() == [EQUATION, "fib-90 (recalled)", "ridge"]
    assert comparison.ratios(comparison.names).texts(EQUATION) == ["0.90", "0.99", "1.05", "1.10", "1.20"]


def test_tests_outside_an_equations_validity_are_named(cylinders):
    equation = frpbench.Equation("thin", lambda fco: 1.5 * fco, "confined-circular", validity=["t < 2.1"])
    context = Context.open(QUICK, equation)
    predictor = Predictor(cylinders.problem, context.catalogue, context.settings, cylinders)
    comparison = compared(predictor.answer(made_up(), equation))
    assert [text[0] == "*" for text in comparison.ratios(comparison.names).texts("thin")] == [False] * 4 + [True]
    assert comparison.summaries()[0].frame["Outside"][0] == 1
    assert "# 5: outside the equation's range: t < 2.1." in comparison.remarks(None)


@pytest.mark.parametrize("as_source", [lambda frame: frame, lambda f: frpbench.load(f, problem="confined-circular")])
def test_the_measured_value_changes_no_prediction(predictor, as_source):
    without = predictor.predict(made_up().drop("fcc"), MODELS)
    for factors in (FACTORS, [2.0] * 5):
        answer = predictor.answer(as_source(made_up(factors)), MODELS)
        assert answer.table.select(without.columns).equals(without)
        assert "fcc" not in answer.filled.frame


def test_a_known_test_is_named_and_not_counted_as_new(predictor, cylinders):
    copy = cylinders.frame.select(pl.col(*INPUTS, "fcc").round_sig_figs(2))[40]
    answer = predictor.answer(pl.concat([made_up(), copy], how="vertical_relaxed"), MODELS)
    known = answer.table.filter(model="ridge")["already_known"]
    assert known.count() == 1 and f"gfrp-cylinders ({cylinders.groups[40]})" in known[5]
    comparison = compared(answer)
    new, with_known = comparison.summaries()
    assert new.frame.equals(compared(predictor.answer(made_up(), MODELS)).summaries()[0].frame)
    assert with_known.frame["Model"].to_list() == [EQUATION, "fib-90 (recalled)"] and with_known.frame["n"][0] == 6
    assert comparison.ratios(comparison.names).texts("ridge")[5] == "-"
    assert comparison.laboratories[0].tests == 5 and "# 6 is specimen" in comparison.findings[0]


def test_a_test_that_is_among_the_own_tests_is_not_new(predictor):
    answer = predictor.answer(made_up(), EQUATION, made_up()[:2])
    assert answer.table["already_known"].is_not_null().to_list() == [True, True, False, False, False]
    assert [table.frame["n"][0] for table in compared(answer).summaries()] == [3]


@pytest.mark.parametrize(
    ("factor", "words"), [(1.0, "is not unusual"), (1.6, "is unusually strong"), (0.6, "is unusually weak")]
)
def test_an_unusual_laboratory_is_told_so(predictor, factor, words):
    verdict = findings_of(predictor.answer(made_up([factor] * 4), EQUATION))[0]
    assert words in verdict and verdict.warns == (factor != 1)


def test_each_study_of_a_file_is_judged_apart_and_a_slip_is_named(predictor):
    tests = made_up([1, 1, 10, 10], study=["North", "North", "South", "South"])
    verdict, *others = findings_of(predictor.answer(tests, EQUATION))
    assert "1 of these 2 studies" in verdict and "South" in verdict and "North" not in verdict
    assert any(note.startswith("# 3, 4:") and "decimal mark" in note for note in others)


@pytest.mark.slow
def test_the_page_the_word_file_and_latex_hold_the_same_table(command, tmp_path):
    made_up(Specimen=["<b>A&1</b>", "50%_x", "C", "D", "E"]).write_csv(tmp_path / "mine.csv")
    out = tmp_path / "out"
    done = command("predict", tmp_path / "mine.csv", "--model", EQUATION, "--repeats", 1, "--out", out)
    assert done.returncode == 0 and "is not unusual" in done.stdout
    ratios = ["0.90", "0.99", "1.05", "1.10", "1.20"]
    page = (out / "comparison.html").read_text(encoding="utf-8")
    assert re.findall(r">([\d.]+)</td></tr>", page)[:5] == ratios
    assert "&lt;b&gt;A&amp;1" in page and "<script" not in page and "data:image/svg+xml" in page
    word = docx.Document(io.BytesIO((out / "comparison.docx").read_bytes()))
    assert [cell.text for cell in word.tables[1].columns[-1].cells][1:] == ratios and len(word.inline_shapes) == 1
    latex = (out / "tables/ratios.tex").read_text()
    assert re.findall(r"& ([\d.]+) \\\\", latex) == ratios and r"50\%\_x" in latex


@pytest.mark.parametrize("licence", ["CC BY 4.0", ""])
def test_the_figure_shows_no_single_test_of_a_dataset_without_a_licence(cylinders, monkeypatch, licence):
    specs = []
    monkeypatch.setattr(comparison_files, "printed", lambda spec, formats: (specs.append(standalone(spec)), {}))
    tests = replace(cylinders, card=replace(cylinders.card, licence=licence))
    answer = Predictor.of("confined-circular", tests, **QUICK).answer(made_up(), EQUATION)
    comparison_files.comparison_elements(answer)
    known, _, _, new = (layer["data"]["values"] for layer in specs[0]["concat"][0]["layer"])
    assert [point["x"] / point["y"] for point in new] == pytest.approx(FACTORS, rel=1e-4)
    if licence:
        assert {point["x"] for point in known} >= {cylinders.target[40]}
    else:
        assert min(cell["tests"] for cell in known) >= 5


def test_a_bad_out_is_refused_and_nothing_is_lost(predictor, tmp_path):
    with pytest.raises(InputError, match="no column was read as fcc"):
        predictor.predict(made_up().drop("fcc"), EQUATION, out=tmp_path / "out")
    with pytest.raises(InputError, match=r"neither FILE\.xlsx nor a folder"):
        predictor.predict(made_up(), EQUATION, out=tmp_path / "out.docx")
    (tmp_path / "comparison.docx").write_text("mine")
    with pytest.raises(InputError, match="was not written by frpbench"):
        predictor.predict(made_up(), EQUATION, out=tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
