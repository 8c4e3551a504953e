import csv
import io
import re
import shutil
import subprocess
import zipfile
from dataclasses import replace

import docx
import numpy as np
import polars as pl
import pypdf
import pytest

import frpbench
from frpbench.commands.report.paper.refitting import Refit
from frpbench.commands.report.paper.tables import constants
from frpbench.core.settings import Execution
from frpbench.formulas.typeset import typeset
from frpbench.output.tables import Table, render
from frpbench.registry.discovery import catalogue_with
from frpbench.scoring.result import ModelInfo
from frpbench.views.document.elements import Paragraph
from frpbench.views.document.word import word_file
from frpbench.views.document.word_maths import equation
from frpbench.views.figures.figure import Rows, amount, layer, panel
from frpbench.views.figures.files import printed
from frpbench.views.figures.style import END, ITALIC, LOWERED

AWKWARD = r"\input{x} & 5% <b> Öz 王 " + "W" * 60
needs_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex and bibtex")


@pytest.fixture(scope="module", autouse=True)
def coarse_pictures():
    """No test reads a PNG's pixels, and they are slow to draw."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("frpbench.views.figures.files.DOTS_PER_INCH", 30)
        yield


@pytest.fixture(scope="module")
def run(private_cache):
    """A real holdout run, and beside it a model that is not installed."""
    options = {"test_size": 0.2, "validation_size": 0.2, "jobs": 1}
    (result_set,) = frpbench.run(models="lam-teng-2003,aci-440-2r-17,mander-1988,ridge", **options).contests
    long = "\n".join(f"x{n} = sqrt({' + '.join(['fco*D'] * 25)})/2" for n in range(30))
    info = ModelInfo(AWKWARD, citation="Łuk_a & Ng {2001", formula=long)
    stranger = replace(
        result_set.results[0], model=info, predictions=1.25 * result_set.specimens.target[None, :], invalid=()
    )
    return frpbench.Run([replace(result_set, results=[*result_set.results, stranger])])


@pytest.fixture(scope="module")
def paper(run, tmp_path_factory):
    out = tmp_path_factory.mktemp("paper")
    frpbench.report(run, out, paper=True, chosen="ridge", sweep={"ridge.alpha": [0.1, 10]})
    return out / "paper"


def table_of(paper, name):
    (path,) = paper.glob(f"tables/*-{name}.csv")
    return {next(iter(row.values())): row for row in csv.DictReader(io.StringIO(path.read_text("utf-8-sig")))}


def compiled(folder, *commands):
    for command in commands:
        done = subprocess.run(command.split(), cwd=folder, capture_output=True, text=True, errors="replace")
        assert done.returncode == 0, done.stdout[-1500:]
    return (folder / "paper.log").read_text(errors="replace")


LATEX = "pdflatex -halt-on-error -interaction=nonstopmode -draftmode paper"


@needs_latex
@pytest.mark.slow
def test_the_paper_compiles_and_nothing_overflows(paper, tmp_path):
    shutil.copytree(paper, tmp_path, dirs_exist_ok=True)
    log = compiled(tmp_path, LATEX, "bibtex paper", LATEX, LATEX)
    assert "Overfull" not in log and "undefined" not in log
    assert (tmp_path / "paper.bbl").read_text().count(r"\bibitem") == 5


@needs_latex
def test_a_bare_table_of_any_size_fits_a_plain_article(tmp_path):
    numbers = {f"Metric number {n} (MPa)": np.linspace(-1e4, 1e4, 70) for n in range(12)}
    frame = pl.DataFrame({"Rank": range(70), "Model": [AWKWARD, *["m"] * 69], **numbers, "Note": "so it goes " * 9})
    body = render([Table(frame)], "latex")
    (tmp_path / "paper.tex").write_text(f"\\documentclass{{article}}\\begin{{document}}\n{body}\\end{{document}}")
    assert "Overfull" not in compiled(tmp_path, LATEX)
    assert body.count("& -10000") == 12


def test_the_tables_hold_hand_calculations(paper, run):
    result_set = run.contests[0]
    target = result_set.specimens.target
    stranger = table_of(paper, "metrics")[AWKWARD]
    assert float(stranger["Mean of measured/predicted"]) == pytest.approx(0.8)
    for part, rows in result_set.folds.parts().items():
        assert float(stranger[f"RMSE (MPa), {part}"]) == pytest.approx(0.25 * np.mean(target[rows] ** 2) ** 0.5)
    assert float(table_of(paper, "statistics")["fcc"]["SD"]) == pytest.approx(target.std(ddof=1))


def test_constants_that_cannot_be_told_apart_get_no_interval(private_cache):
    def strength(fco, fl_actual, k=2.0, m=1.5):
        return fco + k * m * fl_actual

    mine = frpbench.Equation("mine", strength, "confined-circular", free=["k", "m"])
    (result_set,) = frpbench.run(models=[mine], test_size=0.3, jobs=1).contests
    refit = Refit.of(result_set.results[0], result_set.specimens, catalogue_with((), [mine]), Execution(jobs=1))
    frame, notes = refit.constants()
    table = constants({"Mine": frame}, notes).table
    assert table.texts("Constant") == ["k", "m"] and table.texts("95% interval") == ["-", "-"]
    assert table.texts("Determined") == ["no", "no"]
    assert "k and m cannot be told apart" in table.notes[0]


def test_a_scatter_plot_holds_no_layer_for_each_point(paper):
    (path,) = paper.glob("figures/*-predicted.pdf")
    (page,) = pypdf.PdfReader(path).pages
    assert len(page["/Resources"].get("/XObject", {})) < 10


def test_every_figure_is_one_or_two_columns_wide(paper):
    widths = {}
    for path in paper.glob("figures/*.svg"):
        kind = path.stem.removeprefix("gfrp-cylinders-").removeprefix("holdout-")
        widths[kind] = float(re.search(r'width="([\d.]+)mm"', path.read_text("utf-8"))[1])
    double = ["predicted", "splits", "bars", "taylor", "inputs", "sensitivity", "sweep-ridge-alpha"]
    double += [f"errors-{model}" for model in ("ridge", "aci-440-2r-17", "lam-teng-2003")]
    assert widths == {"ratios": 90} | dict.fromkeys(double, 190)
    assert "Mean 0.80, CoV 0.00" in next(paper.glob("figures/*predicted.svg")).read_text("utf-8")


def test_no_figure_has_type_under_seven_points(paper):
    for path in paper.glob("figures/*.svg"):
        drawn = path.read_text("utf-8")
        millimetres, pixels = re.search(r'width="([\d.]+)mm".*?viewBox="\S+ \S+ (\S+)', drawn).groups()
        least = min(map(float, re.findall(r'font-size="([\d.]+)px"', drawn)))
        assert least * float(millimetres) / float(pixels) * 72 / 25.4 >= 7, path.name


def test_word_has_tables_pictures_equations_and_references(paper):
    document = docx.Document(paper / "paper.docx")
    text = [paragraph.text for paragraph in document.paragraphs]
    assert len(document.inline_shapes) == 11
    assert AWKWARD in [cell.text for cell in document.tables[0].columns[0].cells]
    assert all(sum(column.width.mm for column in table.columns) < 190.1 for table in document.tables)
    assert document.element.xpath("//w:tc//m:oMath//m:f")
    assert len(text) - text.index("References") == 6
    assert f"The sensitivity curves of {AWKWARD}: it is not installed." in text


def test_a_word_file_holds_no_time_of_writing():
    archive = zipfile.ZipFile(io.BytesIO(word_file([Paragraph(["a\x00\uffff"])], {})))
    assert {entry.date_time[0] for entry in archive.infolist()} == {1980}


def test_a_figure_is_the_same_bytes_each_time():
    title = f"{ITALIC}f{END}{LOWERED}cc{END}"
    dots = layer(Rows(x=[1, 2, 3]), {"type": "circle"}, x=amount("x", title=title))
    drawn = [printed(panel([dots], 100, 100, "Bold"), ["pdf", "svg"])[1] for _ in range(4)]
    assert all(files == drawn[0] for files in drawn)
    assert re.search(rb"<tspan baseline-shift[^>]*>cc</tspan>", drawn[0]["svg"])
    assert pypdf.PdfReader(io.BytesIO(drawn[0]["pdf"])).pages[0].mediabox.width == pytest.approx(90 / 25.4 * 72, abs=1)


def test_a_root_of_a_fraction_becomes_words_own():
    root = equation(typeset("y = sqrt(a/2)")[0].maths.row)
    assert root.xpath("m:rad/m:e/m:f/*/m:r/m:t/text()", namespaces=root.nsmap) == ["a", "2"]


def test_an_exponent_in_word_stands_on_the_whole_bracket():
    root = equation(typeset("k = 1 + (a*b)^(1/3)")[0].maths.row)
    assert root.xpath("m:sSup/m:e/m:d/m:e/m:r/m:t/text()", namespaces=root.nsmap) == ["a", "\u2009", "b"]


def test_a_bracket_or_sign_that_a_break_leaves_alone_is_text_in_word():
    (line,) = typeset(f"y = ({' + '.join('abcdefghijklmnopqrst')})^2")
    first, *_, last = map(equation, line.maths.rows(24))
    as_text = ".//m:r[m:rPr/m:nor]/m:t/text()"
    assert [row.xpath(as_text, namespaces=row.nsmap) for row in (first, last)] == [["("], ["+", ")"]]


def test_an_edited_paper_is_left_alone(paper, run, tmp_path):
    shutil.copytree(paper.parent, tmp_path, dirs_exist_ok=True)
    (tmp_path / "paper/paper.docx").write_bytes(b"my own words")
    with pytest.raises(frpbench.InputError, match="edited"):
        frpbench.report(run, tmp_path, paper=True)
    assert (tmp_path / "paper/paper.docx").read_bytes() == b"my own words"


def test_a_published_paper_shows_no_single_test(command, rows, tmp_path):
    rows = rows.rename({"span": "宽"})
    frpbench.run(rows, target="load", models="linear", repeats=1, folds=3, jobs=1, out=tmp_path / "results")
    done = command("report", tmp_path / "results", "--out", tmp_path / "site", "--paper", "--publish")
    assert done.returncode == 0, done.stderr
    assert "pdfLaTeX cannot set 宽" in done.stderr
    paper = tmp_path / "site/paper"
    assert list(table_of(paper, "statistics")["宽"])[4:] == ["Range", "Mean", "SD"]
    text = "".join(path.read_text("utf-8") for path in paper.rglob("*") if path.suffix in (".tex", ".csv", ".svg"))
    assert not [value for value in (*rows["宽"], *rows["load"]) if f"{value:.4f}" in text]
    for kind in ("inputs", "errors-linear", "predicted", "splits"):
        drawn = next(paper.glob(f"figures/*{kind}.svg")).read_text("utf-8")
        assert "mark-rect role-mark" in drawn and "mark-symbol role-mark" not in drawn
    assert "Sensitivity curves: they go through a single test" in text
    assert "Held-out" in next(paper.glob("figures/*bars.svg")).read_text("utf-8")
