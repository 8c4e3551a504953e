import csv
import io
import re
import shutil
import subprocess

import numpy as np
import openpyxl
import pytest

import frpbench
from frpbench.output.escaping import latex_text

FORMS = ("csv", "xlsx", "md", "tex")


def test_a_site_may_share_the_folder_of_its_results_unless_it_is_published(result_set_of, tmp_path):
    frpbench.Run([result_set_of({"a": 1.1})]).save(tmp_path)
    frpbench.report(tmp_path, tmp_path)
    assert frpbench.load_results(tmp_path).scores()["model"].to_list() == ["a"]
    with pytest.raises(frpbench.InputError, match="holds the tests"):
        frpbench.report(tmp_path, tmp_path, publish=True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"band": 0}, "per cent"),
        ({"figures": ["tailor"]}, "Did you mean taylor"),
        ({"figures": "all", "formats": ["jpg"]}, "figure format"),
        ({"figures": "all", "models": ["nobody"]}, "Unknown model"),
        ({"models": ["half"]}, "none is asked for"),
        ({"rank_by": ["mope"]}, "Did you mean mape"),
    ],
)
def test_bad_options_write_nothing(run, tmp_path, options, message):
    with pytest.raises(frpbench.InputError, match=message):
        frpbench.report(run, tmp_path, **options)
    assert not list(tmp_path.iterdir())


def test_somebody_elses_page_is_left_alone(run, tmp_path):
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(frpbench.InputError, match="left alone"):
        frpbench.report(run, tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_every_link_stays_inside_the_site_and_leads_somewhere(local_site):
    assert list(local_site.parent.iterdir()) == [local_site]
    for page in local_site.rglob("*.html"):
        for link in re.findall(r'(?:href|src)="(?!https://doi.org/|data:)(.*?)"', page.read_text(encoding="utf-8")):
            target = (page.parent / link.partition("#")[0]).resolve()
            assert target.is_file() and target.is_relative_to(local_site.resolve()), (page, link)


def test_only_rankings_and_pairs_are_files_and_their_names_hold_the_dataset(local_site):
    exports = [path.name for form in FORMS for path in local_site.rglob(f"*.{form}")]
    assert all(re.fullmatch(r"invented-.*(ranking|pairs).*", name) for name in exports)
    assert {f"invented-grouped-ranking.{form}" for form in FORMS} < set(exports)


def test_a_report_of_saved_results_keeps_the_order_of_the_run(result_set_of, specimens, tmp_path):
    """One model errs where fco is high and the other where it is low, so RMSE on fcc and on Ks disagree."""
    fco = specimens.columns["fco"]
    high = fco > np.median(fco)
    result_set = result_set_of({"errs-low": np.where(high, 1, 1.1), "errs-high": np.where(high, 1.1, 1), "biased": 1.3})
    for on, expected in ((None, "errs-low"), ("Ks", "errs-high")):
        folder = tmp_path / str(on)
        frpbench.Run([result_set], rank_by=["rmse"], score_on=on).save(folder)
        frpbench.report(folder, folder)
        page = (folder / "pages/invented/scores.html").read_text(encoding="utf-8")
        order = result_set.scores(["rmse"], on)["model"].to_list()
        assert re.findall(r'data-model="(.*?)"', page)[:3] == order and order[0] == expected
        assert re.search(r'<select name="on">\s*<option value="(.*?)"', page)[1] == (on or "")


def test_spreadsheets_keep_names_as_text_and_scores_as_numbers(local_site, run, awkward):
    stem = local_site / "pages/invented/invented-grouped-ranking"
    rows = list(openpyxl.load_workbook(stem.with_suffix(".xlsx")).active.iter_rows())
    assert {cell.data_type for row in rows for cell in row} == {"s", "n"}
    header, *lines = ([cell.value for cell in row] for row in rows)
    mape = {line[1]: line[header.index("MAPE (%)")] for line in lines}
    expected = dict(run.contests[0].scores().select("model", "mape").rows())
    assert [mape[name] for name in awkward] == pytest.approx([expected[name] for name in awkward], rel=1e-12)
    assert rows[1][header.index("MAPE (%)")].number_format == "0.00"
    names = [row["Model"] for row in csv.DictReader(io.StringIO(stem.with_suffix(".csv").read_text("utf-8-sig")))]
    assert "'=1+1" in names and "=1+1" not in names
    assert "<script>" not in stem.with_suffix(".md").read_text(encoding="utf-8")


@pytest.mark.skipif(not (shutil.which("pdflatex") and shutil.which("bibtex")), reason="needs pdflatex and bibtex")
def test_every_table_and_the_references_compile(local_site, tmp_path):
    tables = "\n\n".join(path.read_text(encoding="ascii") for path in local_site.rglob("*.tex"))
    letters = latex_text("".join(map(chr, [*range(32, 0x180), *range(0x391, 0x3CA), *range(0x2010, 0x2040)])))
    shutil.copy(local_site / "pages/references.bib", tmp_path)
    body = rf"{tables} {letters} \nocite{{*}}\bibliographystyle{{plain}}\bibliography{{references}}"
    (tmp_path / "paper.tex").write_text(rf"\documentclass{{article}}\begin{{document}}{body}\end{{document}}")
    latex = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "-draftmode", "paper"]
    for command in (latex, ["bibtex", "paper"], latex):
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
        assert done.returncode == 0, done.stdout[-1500:]
    assert (tmp_path / "paper.bbl").read_text().count(r"\bibitem") == 3
    assert latex_text("Öz ε") == r"{\"{O}}z \ensuremath{\epsilon}"


@pytest.mark.slow
def test_the_command_writes_figures_in_three_formats(command, monkeypatch, tmp_path):
    frpbench.run(models="lam-teng-2003,unconfined", repeats=1, out=tmp_path / "leaderboard")
    monkeypatch.chdir(tmp_path)
    done = command("report", "--out", "site", "--figures", "taylor,ratio")
    assert done.returncode == 0 and (tmp_path / done.stdout.strip()).is_file(), done.stderr
    for stem in ("taylor", "lam-teng-2003/ratio"):
        for suffix, start in (("svg", b"<svg"), ("png", b"\x89PNG"), ("pdf", b"%PDF")):
            assert (tmp_path / f"site/figures/gfrp-cylinders/grouped/{stem}.{suffix}").read_bytes().startswith(start)


@pytest.mark.slow
def test_an_alias_serves_wherever_a_report_takes_a_models_name(cylinders, tmp_path, monkeypatch):
    monkeypatch.setattr("frpbench.views.figures.files.DOTS_PER_INCH", 20)  # only to draw sooner
    mine = frpbench.Equation("mine", lambda fco, k=2.0: k * fco, "confined-circular", aliases=["other-name"])
    run = frpbench.run(cylinders, models=[mine, "mean"], repeats=1, folds=2, jobs=1)
    named = {"models": "other-*", "chosen": "other-name", "sweep": {"other-name.k": [1, 2]}}
    frpbench.report(run, tmp_path, figures="predicted", formats="svg", paper=True, plugins=[mine], **named)
    assert {path.parent.name for path in tmp_path.glob("figures/*/*/*/predicted.svg")} == {"mine"}
    assert "against its parameter k" in (tmp_path / "paper/paper.tex").read_text(encoding="utf-8")
